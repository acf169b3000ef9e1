"""The dashboard. Start it with ``streamlit run app.py``."""

from pathlib import Path

import streamlit as st

from wsui.ui import shell

HERE = Path(__file__).resolve().parent


def main() -> None:
    """Draw the navigation, the sidebar and the page that was asked for."""
    st.set_page_config(page_icon=str(HERE / "assets" / "icon.svg"), layout="wide", initial_sidebar_state=250)
    st.logo(str(HERE / "assets" / "logo.svg"), size="large")
    shell.show(HERE / "pages")


app = st.App(main)
