"""The leaderboard, which fills in as the methods finish."""

from collections.abc import Mapping

import pandas as pd
import streamlit as st

from wsui.errors import counted
from wsui.experiments.estimate import BIASED
from wsui.experiments.leaderboard import BASELINES, NOISE, Entry, standings
from wsui.methods.table import METHODS
from wsui.plots.labels import ranking
from wsui.ui.chart import chart, table
from wsui.ui.labels.choice import Choice
from wsui.ui.labels.summary import BASELINE_NAMES, CERTIFIED, COVERAGE, PLUG_IN, plug_in_text
from wsui.ui.text import percent, sentence

_FIRST_WAIT = 0.2
_POLL_SECONDS = 0.7
_COLUMNS = {
    "Label model": st.column_config.TextColumn(width=110),
    "Against the best": st.column_config.TextColumn(
        help="A paired test on the same items, at the sidebar's confidence."
    ),
    "F1": st.column_config.NumberColumn(format="%.3f", help="The mean over the classes."),
    "Coverage": st.column_config.NumberColumn(format="percent", step=0.001, help=COVERAGE),
    "Certified error": st.column_config.NumberColumn(format="percent", step=0.001, help=CERTIFIED),
    "Plug-in": st.column_config.TextColumn(help=PLUG_IN, width=135),
    "Seconds": st.column_config.NumberColumn(format="%.2f", help="To fit and certify. Label models share some work."),
}


def start(chosen: Choice) -> dict[str, Entry]:
    """Set the methods going, and give the entries that there are, by method."""
    board, runs = chosen.board, chosen.runs
    board.watch(runs)
    board.wait([run for run in runs if run.method in (*BASELINES, chosen.run.method)], _FIRST_WAIT)
    return {run.method: board.entries[run] for run in runs if run in board.entries}


def follow(chosen: Choice, entries: Mapping[str, Entry], every_method: bool) -> None:
    """While an entry that the page needs is missing, show progress, and rerun the page whenever one arrives."""
    runs = chosen.runs if every_method else [chosen.run]
    waiting = [run for run in runs if run.method not in entries]
    first = True

    @st.fragment(run_every=_POLL_SECONDS)
    def poll() -> None:
        nonlocal first
        chosen.board.watch(chosen.runs)
        if not first and len(chosen.board.missing(waiting)) < len(waiting):
            st.rerun()
        first, done = False, len(runs) - len(waiting)
        method, share, words = chosen.board.doing
        count = f"{done} of {len(runs)} label models done. " if every_method else ""
        st.progress(
            (done + min(max(share, 0), 1)) / len(runs), count + (f"**{method}**: {sentence(words)}" if method else "")
        )

    if waiting:
        poll()


def show(chosen: Choice, entries: Mapping[str, Entry]) -> None:
    with st.container():
        follow(chosen, entries, every_method=True)
    fitted = [entry for entry in entries.values() if entry.bound is not None]
    if not fitted:
        return
    rows = standings(fitted)
    estimate = next((entry.estimate for entry in fitted if entry.estimate), None)
    with st.container():
        if estimate:
            caveat = " The other items may rank them differently." * (estimate.basis == BIASED)
            st.markdown(verdict(rows, so_far=len(entries) < len(METHODS)) + caveat)
        else:
            st.info("Comparing the label models takes hidden truth, or at least 5 gold labels drawn at random.")
        if estimate or (rows["certified"] < 1).any():
            chart(ranking(rows, chosen.run.method), "ranking")
    _table(rows, f"Leaderboard, {estimate.description}" if estimate else "Leaderboard")
    if problems := [entry for entry in entries.values() if entry.problem]:
        with st.expander(f"Why {counted(len(problems), 'label model')} could not be scored"):
            st.markdown("\n".join(f"- **{entry.method}**: {sentence(entry.problem)}" for entry in problems))


def verdict(rows: pd.DataFrame, so_far: bool = False) -> str:
    """Who leads, and whether by more than noise."""
    leader, close = rows.index[0], rows.index[rows["standing"] == NOISE]
    best = rows["accuracy"].iloc[0]
    words = f"**{leader}** leads{' so far' if so_far else ''}, with {percent(best)}"
    if len(close):
        names = [f"**{method}**" for method in close]
        rivals = " and ".join(names) if len(names) < 3 else f"{names[0]}, {names[1]} and {len(names) - 2} more"
        words += f", but its lead over the model{'s' * (len(names) > 1)} {rivals} is within the noise."
    else:
        words += ", ahead of every other model by more than noise." if rows["accuracy"].count() > 1 else "."
    for method, name in BASELINE_NAMES.items():
        if method != leader and method in rows.index and rows.loc[method, "standing"]:
            noise = ", which is within the noise" if method in close else ""
            words += f" {name.capitalize()} has {percent(rows['accuracy'][method])}{noise}."
    return words


def _table(rows: pd.DataFrame, title: str) -> None:
    rows = rows.round(dict.fromkeys(("accuracy", "f1", "coverage", "certified"), 3))  # The grid would truncate.
    limits = zip(rows["accuracy_low"], rows["accuracy_high"], strict=True)
    frame = pd.DataFrame(
        {
            "Label model": rows.index,
            "Accuracy": rows["accuracy"],
            "Interval": [f"{low:.1%} to {high:.1%}" if low == low else "" for low, high in limits],
            "Against the best": rows["standing"],
            "F1": rows["f1"],
            "Coverage": rows["coverage"],
            "Certified error": rows["certified"].where(rows["certified"] < 1),
            "Plug-in": list(map(plug_in_text, rows["plug_in"], rows["plug_in_loss"])),
            "Seconds": rows["seconds"],
        }
    ).reset_index(drop=True)
    frame = frame.loc[:, ~(frame.isna() | frame.isin(["", plug_in_text(None, "")])).all()]

    def pick() -> None:
        for row, _ in st.session_state["leaderboard"]["selection"]["cells"]:
            st.session_state["method"] = rows.index[row]

    options = {"on_select": pick, "selection_mode": "single-cell", "height": "content", "placeholder": "no value"}
    table(
        frame,
        "leaderboard",
        title,
        percent=tuple(frame.columns.intersection(["Accuracy", "Coverage", "Certified error"])),
        column_config=_COLUMNS,
        hide_index=True,
        **options,
    )
    st.caption("Click a row to choose its label model. The best of many estimates flatters; a certificate never does.")
