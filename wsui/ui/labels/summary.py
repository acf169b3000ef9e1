"""The answer that leads the page: how good the chosen labels look, and how wrong they can be."""

from collections.abc import Mapping, Sequence

import streamlit as st

from wsui.analysis.metrics import class_scores
from wsui.certificates.result import Result
from wsui.errors import counted, listed
from wsui.experiments.estimate import BIASED, GOLD, TRUTH, Estimate
from wsui.experiments.leaderboard import BASELINES, Score, beyond_noise, coverage, plug_in_loss
from wsui.methods.table import title
from wsui.ui import state
from wsui.ui.labels import download
from wsui.ui.text import percent, sentence

CERTIFIED = (
    "With the sidebar's confidence over the random choice of the gold, at most this share of the labels of the items "
    "without gold is wrong. It assumes nothing about the sources, and holds however many label models you try."
)
PLUG_IN = "The worst case if the error rates measured on the gold were exact. They are not, so this is no guarantee."
COVERAGE = "The share of the items without gold whose label the model decides. The tie rule labels the others."
_ACCURACY_NAMES = {GOLD: "Estimated accuracy", TRUTH: "Accuracy on hidden truth", BIASED: "Accuracy on imported gold"}


def show(result: Result, scores: Mapping[str, Score]) -> None:
    score = scores.get(result.method)
    estimate = score.estimate if score else None
    st.markdown(f"##### {headline(result, estimate)}", anchors=False)
    _figures(result, score)
    basis = f"Accuracy is {estimate.description}. " if estimate else ""
    st.caption(basis + sentence(result.bound.reason))
    for method in BASELINES:
        other = scores[method].estimate if method in scores else None
        if estimate and other and other.accuracy > estimate.accuracy and beyond_noise(other, estimate):
            st.warning(
                f"This model does worse here than {title(method)} ({percent(other.accuracy)}), beyond the noise."
            )
            break
    if estimate and (missed := _missed_classes(estimate, result.data.classes)):
        st.warning(
            sentence(f"Accuracy hides that most items of class {listed(missed)} get another label. See Mistakes.")
        )
    if result.bound.certified >= 1 - 1 / len(result.data.classes):
        state.page_link("annotate", "Add gold on the Annotate page")
    _tighter_audit(result)


def _tighter_audit(result: Result) -> None:
    """Offer an audit's frozen labels where more is certified of them than of the chosen ones."""
    data = state.dataset()
    frozen = {number: download.audited(data, number) for number in range(1, len(data.annotation.audits) + 1)}
    number = min(frozen, key=lambda number: frozen[number].bound.certified, default=None)
    if number is None or (certified := frozen[number].bound.certified) > result.bound.certified - 0.001:
        return
    label = f"The labels that audit {number} froze have a lower certified error: **{percent(certified)}**"
    with st.expander(label), st.container(horizontal=True, vertical_alignment="center"):
        download.buttons(frozen[number], "audited labels")


def _missed_classes(estimate: Estimate, classes: Sequence[str]) -> list[str]:
    """Where the labels are mostly right: the classes with enough scored items to show that they are mostly missed."""
    if estimate.accuracy < 0.75:
        return []
    report = class_scores(estimate.labels, estimate.truth, classes)
    return report.index[(report["items"] >= 5) & (report["recall"] < 0.5)].tolist()


def headline(result: Result, estimate: Estimate | None) -> str:
    unlabeled, bound = len(result.data) - len(result.data.gold_items), result.bound
    if not unlabeled:
        return "Every item has gold, so there is nothing left to label."
    right = f", about {percent(estimate.accuracy)} of them right" if estimate and estimate.basis != BIASED else ""
    promise = f"With {100 * bound.confidence:g}% confidence, at most {percent(bound.certified)} are wrong."
    return (
        f"{title(result.method)} labels {counted(unlabeled, 'item')}{right}. "
        f"{promise if bound.certified < 1 else 'Nothing is certified yet.'}"
    )


def plug_in_text(value: float | None, loss: str) -> str:
    """A plug-in value: a percentage where it is an error rate, and else a number with the name of its loss.

    >>> plug_in_text(0.25, "error"), plug_in_text(1.2, "cross-entropy"), plug_in_text(None, "error")
    ('25.0%', '1.200 cross-entropy', 'no value')
    """
    if value is None or value != value:
        return "no value"
    return percent(value) if loss.endswith("error") else f"{value:.3f} {loss}"


def _figures(result: Result, score: Score | None) -> None:
    accuracy, certified, plug_in, covered = st.columns(4)
    estimate, bound = score.estimate if score else None, result.bound
    if estimate:
        value, below = percent(estimate.accuracy), " to ".join(map(percent, estimate.interval))
    else:
        value, below = ("unknown", "too little random gold") if score else ("…", "being estimated")
    with accuracy:
        _metric(
            _ACCURACY_NAMES[estimate.basis if estimate else GOLD],
            value,
            below,
            "With its interval, which is approximate where it is cross-validated. An estimate, and no guarantee.",
        )
    with certified:
        value = percent(bound.certified) if bound.certified < 1 else "not certified"
        below = f"at {100 * bound.confidence:g}% confidence" if bound.certified < 1 else "too little random gold"
        _metric("Certified error", value, below, CERTIFIED)
    with plug_in:
        loss = plug_in_loss(result)
        value = plug_in_text(bound.plug_in, loss).removesuffix(f" {loss}")
        below = _why_no_plug_in(result) if bound.plug_in is None else f"{loss}, no guarantee"
        _metric("Plug-in worst case", value, below, PLUG_IN)
    with covered:
        share = score.coverage if score else coverage(result)
        below = "no ties" if share == 1 else "the rest by the tie rule"
        _metric("Coverage", percent(share), below, COVERAGE)


def _why_no_plug_in(result: Result) -> str:
    if result.model.worst_case is not None:
        return "the risks were widened"
    return "not defined for this model" if result.model.subset is None else "infeasible, or too large"


def _metric(label: str, value: str, below: str, help_text: str) -> None:
    st.metric(label, value, below, delta_color="off", delta_arrow="off", help=help_text, border=True)
