"""The leaderboard, which fills in as the methods finish."""

from collections.abc import Collection, Mapping
from concurrent.futures import wait

import pandas as pd
import streamlit as st

from wsui.errors import counted
from wsui.experiments.estimate import BIASED
from wsui.experiments.leaderboard import BASELINES, NOISE, Score, rank_methods
from wsui.methods.table import LABEL_MODELS, title
from wsui.plots.labels import ranking
from wsui.ui.apply import runs
from wsui.ui.background import rerun_when_ready
from wsui.ui.chart import chart, table
from wsui.ui.labels.selection import Selection
from wsui.ui.labels.summary import CERTIFIED, NO_ESTIMATE, PLUG_IN, plug_in_text
from wsui.ui.text import percent, sentence

_FIRST_WAIT = 0.2
_COVERAGE = "The share of the items without gold whose label the model decides. It guesses the others."
_COLUMNS = {
    "Label model": st.column_config.TextColumn(width=190),
    "Against the best": st.column_config.TextColumn(
        help="Whether the gap to the best model is more than luck, by a paired test on the same items."
    ),
    "F1": st.column_config.NumberColumn(format="%.3f", help="The mean over the classes."),
    "Coverage": st.column_config.NumberColumn(format="percent", step=0.001, help=_COVERAGE),
    "Certified error": st.column_config.NumberColumn(format="percent", step=0.001, help=CERTIFIED),
    "Plug-in": st.column_config.TextColumn(help=PLUG_IN, width=135),
    "Seconds": st.column_config.NumberColumn(format="%.2f", help="To fit and certify. Label models share some work."),
}


def start(chosen: Selection) -> dict[str, Score]:
    """Start scoring the label models, and give the scores that are ready, by method."""
    futures = chosen.request_scores()
    wait([futures[method] for method in (*BASELINES, chosen.method)], _FIRST_WAIT)
    return {
        method: Score(method, problem=str(error)) if (error := future.exception()) else future.result()
        for method, future in futures.items()
        if future.done()
    }


def follow(chosen: Selection, scores: Mapping[str, Score], needed: Collection[str]) -> None:
    """While the page lacks the score of a ``needed`` method, show progress, and rerun whenever one arrives."""
    waiting = [
        future for method, future in chosen.request_scores().items() if method in needed and method not in scores
    ]

    def draw() -> None:
        chosen.request_scores()
        key, share, words = chosen.fits.worker.status
        done = len(needed) - len(waiting)
        doing = f" **{title(key[0].method)}**: {sentence(words)}" if key else ""
        st.progress((done + share) / len(needed), f"{done} of {counted(len(needed), 'label model')} done.{doing}")

    rerun_when_ready(waiting, draw)


def show(chosen: Selection, scores: Mapping[str, Score]) -> None:
    with st.container():
        follow(chosen, scores, LABEL_MODELS)
    fitted = [score for score in scores.values() if score.bound is not None]
    if not fitted:
        return
    rows = rank_methods([*fitted, *runs.scores(chosen.basis)])
    if (chosen.fits.data.gold >= 0).all():  # These two describe the items without gold.
        rows[["plug_in", "coverage"]] = float("nan")
    estimate = next((score.estimate for score in fitted if score.estimate), None)
    with st.container():
        if estimate:
            caveat = " The other items may rank them differently." * (estimate.basis == BIASED)
            st.markdown(verdict(rows, so_far=len(scores) < len(LABEL_MODELS)) + caveat)
        else:
            st.markdown(NO_ESTIMATE)
        if estimate or (rows["certified"] < 1).any():
            chart(ranking(rows, chosen.method), "ranking")
    _table(rows, f"Leaderboard, {estimate.description}" if estimate else "Leaderboard")
    if problems := [score for score in scores.values() if score.problem]:
        with st.expander(f"Why {counted(len(problems), 'label model')} could not be scored"):
            st.markdown("\n".join(f"- **{title(score.method)}**: {sentence(score.problem)}" for score in problems))


def verdict(rows: pd.DataFrame, so_far: bool = False) -> str:
    """Who leads, and whether by more than noise."""
    leader, close = rows.index[0], rows.index[rows["standing"] == NOISE]
    best = rows["accuracy"].iloc[0]
    words = f"**{title(leader)}** leads{' so far' if so_far else ''}, with {percent(best)}"
    if len(close):
        names = [f"**{title(method)}**" for method in close]
        rivals = " and ".join(names) if len(names) < 3 else f"{names[0]}, {names[1]} and {len(names) - 2} more"
        words += f", but its lead over {rivals} is within the noise."
    else:
        words += ", ahead of every other model by more than noise." if rows["accuracy"].count() > 1 else "."
    for method in BASELINES:
        if method != leader and method in rows.index and rows.loc[method, "standing"]:
            noise = ", which is within the noise" if method in close else ""
            words += f" {title(method)} has {percent(rows['accuracy'][method])}{noise}."
    return words


def _table(rows: pd.DataFrame, heading: str) -> None:
    rows = rows.round(dict.fromkeys(("accuracy", "f1", "coverage", "certified"), 3))  # The grid would truncate.
    limits = zip(rows["accuracy_low"], rows["accuracy_high"], strict=True)
    frame = pd.DataFrame(
        {
            "Label model": rows.index.map(title),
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
    frame = frame.loc[:, ~(frame.isna() | (frame == "")).all()]

    def pick() -> None:
        for row, _ in st.session_state["leaderboard"]["selection"]["cells"]:
            if rows.index[row] in LABEL_MODELS:
                st.session_state["method"] = rows.index[row]

    options = {"on_select": pick, "selection_mode": "single-cell", "height": "content", "placeholder": ""}
    table(
        frame,
        "leaderboard",
        heading,
        percent=tuple(frame.columns.intersection(["Accuracy", "Coverage", "Certified error"])),
        column_config=_COLUMNS,
        hide_index=True,
        **options,
    )
    st.caption("Click a row to choose its label model.")
