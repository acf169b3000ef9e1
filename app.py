"""The dashboard. Start it with ``streamlit run app.py``."""

from pathlib import Path

import streamlit as st

from wsui.ui import shell

HERE = Path(__file__).resolve().parent
PAGES = {
    "data": ":material/database:",
    "rules": ":material/rule:",
    "sources": ":material/groups:",
    "subsets": ":material/checklist:",
    "labels": ":material/label:",
    "annotate": ":material/keyboard:",
    "train": ":material/model_training:",
    "apply": ":material/rocket_launch:",
    "budgets": ":material/trending_up:",
    "figures": ":material/slideshow:",
}


def main() -> None:
    """Draw the navigation, the sidebar and the page that was asked for."""
    st.set_page_config(page_icon=str(HERE / "assets" / "icon.svg"), layout="wide", initial_sidebar_state=250)
    st.logo(str(HERE / "assets" / "logo.svg"), size="large")
    shell.show(
        {name: st.Page(HERE / "pages" / f"{name}.py", title=name.title(), icon=icon) for name, icon in PAGES.items()}
    )


app = st.App(main)
