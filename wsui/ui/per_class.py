"""Each class's share, precision and recall, for a label model or a trained one."""

import pandas as pd
import streamlit as st

from wsui.certificates.result import Result
from wsui.experiments.estimate import BIASED, Estimate
from wsui.experiments.per_class import class_accuracy, class_shares
from wsui.plots.labels import shares_of_classes
from wsui.ui.chart import chart, table
from wsui.ui.text import literal, percent

_F1 = {"F1": st.column_config.NumberColumn(format="%.3f")}


def show_shares(result: Result, on_gold: Estimate, key: str) -> None:
    shares = class_shares(result, on_gold)
    top = shares.loc[name := shares["share"].idxmax()]
    st.markdown(
        f"The commonest class is {literal(name)}, with about **{percent(top['share'])}** of all the items "
        f"({percent(top['low'])} to {percent(top['high'])})."
    )
    chart(shares_of_classes(shares), f"shares-{key}")
    st.caption(
        f"The model's count of each class, corrected by its mistakes on {len(on_gold.items):,} random gold labels "
        "(prediction-powered inference)."
    )


def show_accuracy(result: Result, measured: Estimate, key: str) -> None:
    found = class_accuracy(result, measured)
    rows = pd.DataFrame({"Items": found["items"]}).rename_axis("Class")
    for name in ("precision", "recall"):
        rows[name.capitalize()] = found[name]
        if measured.basis != BIASED:
            limits = zip(found[f"{name}_low"], found[f"{name}_high"], strict=True)
            rows[f"{name.capitalize()} interval"] = [f"{a:.1%} to {b:.1%}" if a <= b else None for a, b in limits]
    rows["F1"] = found["f1"]
    table(rows, key, "Each class", percent=("Recall", "Precision"), column_config=_F1, placeholder="no data")
    st.caption(
        "Precision is the share of a class's labels that are right; recall, of its items that get its label. Both are "
        f"{measured.description}."
    )
