"""The tabs on the chosen label model: its weights, its mistakes, a threshold, and its least certain items."""

import numpy as np
import pandas as pd
import streamlit as st

from wsui.analysis.metrics import calibration, calibration_error, confusion
from wsui.analysis.voting import TIE_RULE, tied
from wsui.certificates.result import Result
from wsui.errors import counted
from wsui.experiments.estimate import GOLD, Estimate
from wsui.experiments.estimate import estimate as estimate_for
from wsui.experiments.explain import THRESHOLDS, least_certain, threshold_table, votes_behind
from wsui.experiments.leaderboard import Score
from wsui.methods.table import LABEL_MODELS
from wsui.plots import labels as plots
from wsui.ui import per_class, state
from wsui.ui.chart import chart
from wsui.ui.item_filters import Shown
from wsui.ui.items import show_items
from wsui.ui.labels import mistaken_items
from wsui.ui.labels.summary import NO_ESTIMATE
from wsui.ui.text import literal, percent, sentence

_NAMED_VOTERS = 3
_NAMED_CLASSES = 4
_THRESHOLD, _FIRST_THRESHOLD = "threshold", 0.9


def weights(result: Result, score: Score | None) -> None:
    weighted, converging = result.weights is not None and result.weights.any(), plots.has_convergence(result)
    used = len(result.sources)
    rests = f"It uses **{used:,} of {counted(len(result.data.sources), 'source')}**."
    if used > plots.MOST_SOURCES:
        rests += f" The {plots.MOST_SOURCES} heaviest are drawn."
    st.markdown(f"{LABEL_MODELS[result.method].summary} {rests if weighted else 'It gives the sources no weights.'}")
    columns = st.columns(2 if weighted and converging else 1, gap="medium")
    if weighted:
        with columns[0]:
            chart(plots.source_weights(result), "source-weights")
    if converging:
        with columns[-1]:
            chart(plots.convergence(result), "convergence")
            st.caption(
                "The adversary labels the items without gold as badly for the model as the sources' measured error "
                "rates allow. The fit lowers the objective, a smoothed form of that worst case that can fall below 0."
            )
    if result.notes:
        st.markdown("\n".join(f"- {sentence(note)}" for note in result.notes))


def mistakes(result: Result, score: Score | None) -> None:
    if not (estimate := _estimate(score)):
        return
    classes = result.data.classes
    counts = confusion(estimate.labels, estimate.truth, len(classes))
    np.fill_diagonal(counts, 0)
    true, given = np.unravel_index(counts.argmax(), counts.shape)
    commonest = (
        f"The commonest mistake is to label {literal(classes[true])} as {literal(classes[given])}: "
        f"**{counts.max():,} of {counted(counts.sum(), 'mistake')}**."
    )
    gap = calibration_error(calibration(estimate.probability, estimate.right))
    st.markdown(
        f"{commonest if counts.any() else 'No mistake was found.'} "
        f"The probabilities that it gives are off by {100 * gap:.1f} points on average."
    )
    left, right = st.columns(2, gap="medium")
    with left:
        clicked = chart(plots.confusion_matrix(estimate, classes), mistaken_items.matrix_key(), select=True)
    with right:
        chart(plots.calibration_curve(estimate), "calibration")
    st.caption(f"Both are {estimate.description}. Larger dots hold more labels; those under the line are too sure.")
    mistaken_items.show(result.data, estimate, clicked)


def classes(result: Result, score: Score | None) -> None:
    if not (estimate := _estimate(score)):
        return
    with state.progress("Counting the classes") as report:
        key = ("estimate on gold", result.method, result.seed, *sorted(result.settings.items()))
        on_gold = estimate if estimate.basis == GOLD else state.cached(key, lambda: estimate_for(result, GOLD, report))
    if on_gold:
        per_class.show_shares(result, on_gold, "labels")
    per_class.show_accuracy(result, estimate, "classes")


def with_threshold(result: Result) -> Result:
    """The result with its ``accepted`` column, once a threshold has been shown."""
    key = f"{_THRESHOLD}-{len(result.data.classes)}"
    shown = key in st.session_state or st.session_state.get("view") == "Threshold"
    return result.accept(st.session_state.get(key, _FIRST_THRESHOLD)) if shown else result


def threshold(result: Result, score: Score | None) -> None:
    if not (estimate := _estimate(score)):
        return
    rows = threshold_table(result, estimate)
    answer = st.container()
    levels = THRESHOLDS[1 / len(result.data.classes) - 0.01 < THRESHOLDS].tolist()
    level = st.select_slider(
        "Keep only the labels with a probability of at least",
        levels,
        value=_FIRST_THRESHOLD,
        format_func=lambda share: f"{100 * share:g}%",
        key=f"{_THRESHOLD}-{len(result.data.classes)}",
        persist_state="session",
    )
    answer.markdown(_kept(rows[rows["threshold"] == level].iloc[0]))
    chart(plots.accuracy_by_coverage(rows, level), "accuracy-by-coverage")
    st.caption(f"Accuracy is {estimate.description}; the band is its interval. The certificate is for all the labels.")


def _kept(row: pd.Series) -> str:
    if not row["kept"]:
        return "No label is that probable. Lower the threshold."
    words = f"This keeps **{counted(int(row['kept']), 'label')}**, {percent(row['coverage'])} of the items without gold"
    if row["items"]:
        words += f", about **{percent(row['accuracy'])}** of them right ({row['low']:.1%} to {row['high']:.1%})"
    return f"{words}. The download marks them, and the gold, in its column `accepted`."


def uncertain(result: Result, score: Score | None) -> None:
    st.markdown("The labels that this model is least sure of, each with the votes behind it, heaviest first.")
    items, shown = least_certain(result), Shown.of(result.labels, result.proba)
    show_items(result.data, items, f"uncertain-{result.method}", lambda item: _explained(result, item), shown=shown)
    if score and score.coverage < 1:
        st.caption(TIE_RULE)


def _explained(result: Result, item: int) -> dict[str, str]:
    label = result.labels[item]
    by_rule = ", by the tie rule" if tied(result.proba[[item]])[0] else ""
    notes = {"Label": f"{result.data.classes[label]} ({result.proba[item, label]:.0%}{by_rule})"}
    votes = list(votes_behind(result, item).items())
    for name, voters in votes[:_NAMED_CLASSES]:
        more = f" and {len(voters) - _NAMED_VOTERS:,} more" if len(voters) > _NAMED_VOTERS else ""
        notes[f"Votes for {name}"] = "; ".join(voters[:_NAMED_VOTERS]) + more
    if others := sum(len(voters) for _, voters in votes[_NAMED_CLASSES:]):
        notes["Votes for other classes"] = f"{others:,}"
    return notes if votes else {**notes, "Votes": "none from the sources in use"}


def _estimate(score: Score | None) -> Estimate | None:
    """The score's estimate. Where there will be none, the page says what it takes."""
    if score and not score.estimate:
        st.info(sentence(score.problem) or NO_ESTIMATE)
    return score.estimate if score else None
