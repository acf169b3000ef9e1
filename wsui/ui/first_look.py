"""What Budgets and Train show of a small dataset before anything has been run. It is computed behind the page."""

from contextlib import suppress

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.experiments.first_look import learning_curve
from wsui.experiments.sweep import answers, sweep
from wsui.experiments.sweep.plan import default_budgets
from wsui.experiments.sweep.series import default_methods
from wsui.methods.table import DEFAULT_SWEEP
from wsui.plots.budgets import budget_curves
from wsui.plots.training import training_gain
from wsui.ui import state
from wsui.ui.background import computed_once
from wsui.ui.chart import chart

_MOST_CELLS = 30_000
"""Of items times classes, up to which a first look takes a few seconds."""
_REPEATS = 2
_WAITING = ":material/hourglass_top: Working out a first look, which takes a few seconds."


def _is_small(data: Dataset) -> bool:
    return len(data) * len(data.classes) <= _MOST_CELLS


def first_sweep(data: Dataset) -> None:
    """The default methods that train no network, at every other default budget."""
    if not _is_small(data):
        return
    with suppress(InputError):  # The form below gives the reason, if it is run.
        budgets = default_budgets(data)[::-2]
        methods = default_methods(data) if data.sources else DEFAULT_SWEEP[-1:]
        rows = computed_once(
            ("first sweep", state.version()),
            lambda: sweep(data, methods, budgets, _REPEATS, workers=1),
            _WAITING,
        )
        if rows is not None and rows["accuracy"].notna().any():
            st.markdown(f"**{answers.findings(rows)[0]}**")
            chart(budget_curves(rows), "first-sweep")
            st.caption(f"A first look, from {_REPEATS} repeats. A sweep gives steadier curves, and the labels needed.")


def first_model(data: Dataset) -> None:
    """A small model with and without the weak labels."""
    if not _is_small(data) or data.truth is None:
        return
    with suppress(InputError):
        curve = computed_once(("first model", state.version()), lambda: learning_curve(data), _WAITING)
        if curve is not None:
            alone, most = curve.iloc[0], curve.iloc[-1]
            if alone["items"]:
                words = f"From the weak labels of {most['items']:,.0f} items and no gold, a small model gets"
            else:
                words = (
                    f"From your {alone['gold']:,.0f} gold labels, a small model gets {alone['accuracy']:.1%} of new "
                    f"items right. With the weak labels of {most['items']:,.0f} more items, it gets"
                )
            st.markdown(f"{words} **{most['accuracy']:.1%}** right.")
            chart(training_gain(curve), "first-model")
            st.caption(f"A first look, scored on {most['scored']:,.0f} other items. Train a network below to keep one.")
