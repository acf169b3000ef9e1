"""Replays labeling to a target against known labels, to show what each target would have cost."""

from functools import lru_cache, partial

import pandas as pd
import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.experiments.target.replay import replay_target, with_known_labels
from wsui.plots.annotate import replayed_costs
from wsui.progress import Progress
from wsui.ui import state
from wsui.ui.background import Worker, rerun_when_ready
from wsui.ui.chart import chart, table
from wsui.ui.text import percent, sentence

_PERCENTS = (1, 2, 3, 5, 10, 15, 20)
_COLUMNS = {
    "max_error": "Target",
    "labels": "Labels by hand",
    "share": "Of the items",
    "forecast": "Forecast",
    "error": "True error",
}


def show_replay() -> None:
    try:
        data = state.cached("known labels", lambda: with_known_labels(state.dataset()))
    except InputError as error:
        st.info(sentence(error))
        state.page_link("annotate", "The Annotate page forecasts the cost without them")
        return
    with st.container(horizontal=True, vertical_alignment="bottom"):
        chosen = st.multiselect("Wrong labels, at most", _PERCENTS, (2, 5, 10), "{}%".format, width=380)
        repeats = st.number_input("Repeats", 1, 20, 3, width=130)
        if st.button("Replay", type="primary", disabled=not chosen):
            st.session_state[f"replay-{state.version()}"] = sorted(chosen), repeats
    if not (asked := st.session_state.get(f"replay-{state.version()}")):
        st.caption("Starts from no gold, lets the known labels answer, and counts how many are asked for.")
        return
    _follow(data, [(whole / 100, seed) for seed in range(asked[1]) for whole in asked[0]])


def _follow(data: Dataset, runs: list[tuple[float, int]]) -> None:
    confidence = state.confidence()
    worker = _worker(state.version(), confidence)
    wanted = {run: partial(_replay, data, *run, confidence) for run in runs}
    futures = worker.request(wanted).values()
    done, waiting = [one for one in futures if one.done()], [one for one in futures if not one.done()]

    def tick() -> None:
        worker.request(wanted)
        st.progress(min((len(done) + worker.status[1]) / len(runs), 1.0), f"Replay {len(done) + 1} of {len(runs)}")

    rerun_when_ready(waiting, tick)
    if done:
        _results(pd.concat([one.result() for one in done]), len(data))


def _results(rows: pd.DataFrame, items: int) -> None:
    means = rows.groupby("max_error", as_index=False)[["labels", "share", "forecast", "error"]].mean()
    middle, missed = means.iloc[len(means) // 2], int((rows["error"] > rows["max_error"] + 1e-9).sum())
    st.markdown(
        f"##### At most {100 * middle['max_error']:g}% wrong took {counted(round(middle['labels']), 'label')} by hand, "
        f"{percent(middle['share'])} of the {items:,} items. The target was missed in {missed} of "
        f"{counted(len(rows), 'run')}.",
        anchors=False,
    )
    chart(replayed_costs(rows), "replayed-costs")
    shown = means.round({"labels": 0, "forecast": 0}).rename(columns=_COLUMNS)
    table(shown, "replays", "Means of the runs", percent=("Target", "Of the items", "True error"), hide_index=True)


def _replay(data: Dataset, max_error: float, seed: int, confidence: float, progress: Progress) -> pd.DataFrame:
    return replay_target(data, [max_error], [seed], confidence=confidence, progress=progress)


@lru_cache(maxsize=4)
def _worker(version: object, confidence: float) -> Worker[tuple[float, int], pd.DataFrame]:
    return Worker()
