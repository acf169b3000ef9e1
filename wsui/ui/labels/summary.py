"""The answer that leads the page: the most accurate labels beside the best certified ones."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from operator import itemgetter

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from wsui.analysis.metrics import class_scores
from wsui.certificates.betting import target_outcome
from wsui.certificates.certificate import Bound
from wsui.certificates.evidence import Evidence
from wsui.certificates.result import Result
from wsui.data.dataset import Dataset
from wsui.errors import counted, listed
from wsui.experiments.advice import audit_advice
from wsui.experiments.estimate import BIASED, GOLD, TRUTH, Estimate
from wsui.experiments.leaderboard import BASELINES, Score, beyond_noise, coverage, plug_in_loss
from wsui.experiments.target import target_result
from wsui.methods.table import DEFAULT_METHOD, LABEL_MODELS, title
from wsui.progress import silent
from wsui.ui import state
from wsui.ui.labels import download
from wsui.ui.labels.selection import Candidate, Selection
from wsui.ui.text import percent, reason, sentence

CERTIFIED = (
    "A guarantee: at most this share of the items without gold is labeled wrong. It holds with the confidence in the "
    "sidebar, however many label models you try."
)
PLUG_IN = "The worst case if the error rates measured on the gold were exact. They are not, so this is no guarantee."
NO_ESTIMATE = "Measuring accuracy takes at least 5 gold labels that were drawn at random after the sources were made."
_ESTIMATED = "An estimate with its likely range. It is not a guarantee."
_ACCURACY_NAMES = {GOLD: "Estimated accuracy", TRUTH: "True accuracy", BIASED: "Accuracy on the gold"}
_AUDITED = "Audited"
_VISIBLY_LOWER = 0.001


def show(lead: DeltaGenerator, chosen: Selection, result: Result, scores: Mapping[str, Score], kind: str) -> None:
    """The answer goes in ``lead``. ``scores`` are those that are ready, and ``kind`` is the downloads' format."""
    data, bound = result.data, result.bound
    if len(data.gold_items) == len(data):
        lead.markdown("##### Every item has gold, so nothing was checked.", anchors=False)
        state.page_link("data", "If these labels may be wrong, treat them as a source on the Data page")
        with st.container(horizontal=True):
            download.buttons(lambda: result, data.name, "labels", kind)
        return
    with lead:
        is_reached = bool(bound.target) and _target_labels(data, kind)
    fold = f"The labels that {title(result.method)} gives now, which may differ from those"
    with st.expander(fold) if is_reached else st.container():
        _fitted_labels(st.container() if is_reached else lead, chosen, result, scores, kind)


def _fitted_labels(
    lead: DeltaGenerator, chosen: Selection, result: Result, scores: Mapping[str, Score], kind: str
) -> None:
    bound = result.bound
    score = scores.get(result.method) or Score(result.method, bound, None, coverage(result), 0, plug_in_loss(result))
    audits = _audits() if bound.audit else []
    # Each audit has its own share of the failure probability, so the lowest of their certificates holds.
    audited = min(audits, key=lambda each: each.bound.certified, default=None)
    lead.markdown(
        f"##### {_audit_headline(audits[-1]) if audits else _headline(result, score.estimate)}", anchors=False
    )
    if bound.withdrawn:
        st.warning(sentence(bound.withdrawn), icon=":material/warning:")
    own, other = st.columns(2, border=True)[:: -1 if audited else 1]
    with own:
        role = "Most accurate" if _is_most_accurate(score, scores) else "Chosen"
        _card(role, score, lambda: result, "labels", kind, primary=not audited, pending=result.method not in scores)
    best, so_far = _better_certified(bound, scores), " so far" * (len(scores) < len(LABEL_MODELS))
    with other:
        if audited:
            _card(_AUDITED, Score(audited.method, audited.bound), lambda: audited, "audited labels", kind, primary=True)
        elif best:
            fitted = partial(chosen.fits.result, Candidate(best.method), silent)
            _card(f"Best certified{so_far}", best, fitted, "certified labels", kind)
        elif bound.beats_guessing:
            _how_to_certify(result, score.estimate, f"These are also the best certified labels{so_far}")
    if not bound.beats_guessing:
        with st.container() if audited or best else other:
            _how_to_certify(result, score.estimate, f"To certify the labels of {title(result.method)}")
    if score.estimate:
        _warnings(score.estimate, scores, result.data.classes)


def _target_labels(data: Dataset, kind: str) -> bool:
    """Offer the labels that were tested for a target, if it is reached, and say whether it is."""
    outcome = state.cached("target outcome", lambda: target_outcome(data))
    if not (outcome.reached and outcome.size):
        st.caption(f"Your target of {outcome.target} is not reached yet. Go on labeling on the Annotate page.")
        return False
    st.markdown(f"##### Your target is reached. {outcome}", anchors=False)
    with st.container(horizontal=True):
        download.buttons(lambda: target_result(data), data.name, "these labels", kind)
    return True


def _headline(result: Result, estimate: Estimate | None) -> str:
    unlabeled, bound = len(result.data) - len(result.data.gold_items), result.bound
    right = f", about {percent(estimate.accuracy)} of them right" if estimate and estimate.basis != BIASED else ""
    promise = _promise(bound) or "Their error is not certified yet."
    return f"{title(result.method)} labels {counted(unlabeled, 'item')}{right}. {promise}"


def _audit_headline(audited: Result) -> str:
    audit = audited.bound.audit
    assert audit
    promise = _promise(audited.bound) or "That certifies no more than guessing."
    found = f"found {audit.errors:,} of {counted(audit.size, 'label')} wrong{'' if audit.finished else ' so far'}"
    return f"Audit {audit.number} of {sentence(title(audited.method))} {found}. {promise}"


def _promise(bound: Bound) -> str:
    promise = f"With {100 * bound.confidence:g}% confidence, at most {percent(bound.certified)} are wrong."
    return promise if bound.beats_guessing else ""


def _audits() -> list[Result]:
    """The labels of the finished audits, oldest first, or of all the audits while none has finished."""
    results = [download.audited(audit.number) for audit in state.dataset().annotation.audits]
    return [result for result in results if result.bound.audit and result.bound.audit.finished] or results


def _better_certified(bound: Bound, scores: Mapping[str, Score]) -> Score | None:
    """The label model with the lowest certified error, if that is worth having and below this bound."""
    useful = [(each.bound.certified, each) for each in scores.values() if each.bound and each.bound.beats_guessing]
    lowest, best = min(useful, key=itemgetter(0), default=(1.0, None))
    return best if lowest < bound.certified - _VISIBLY_LOWER else None


def _is_most_accurate(score: Score, scores: Mapping[str, Score]) -> bool:
    """The default label model keeps that title against a lead that is only noise."""
    if (own := score.estimate) is None or own.basis == BIASED:
        return False
    ahead = [each.estimate for each in scores.values() if each.estimate and each.estimate.accuracy > own.accuracy]
    return not any(score.method != DEFAULT_METHOD or beyond_noise(other, own) for other in ahead)


def _card(
    role: str,
    score: Score,
    result: Callable[[], Result],
    what: str,
    kind: str,
    primary: bool = False,
    pending: bool = False,
) -> None:
    """One set of labels: its figures, its downloads, and what its certificate rests on."""
    bound, estimate = score.bound, score.estimate
    assert bound
    st.markdown(f"**{role}:** {sentence(title(score.method))}")
    with st.container(horizontal=True, gap="medium"):
        if estimate:
            interval = " to ".join(map(percent, estimate.interval))
            _metric(_ACCURACY_NAMES[estimate.basis], percent(estimate.accuracy), interval, _ESTIMATED)
        elif pending:
            _metric(_ACCURACY_NAMES[GOLD], "…", "being estimated", _ESTIMATED)
        elif role == _AUDITED and (audit := bound.audit) and audit.size:
            found = f"{audit.errors:,} of {audit.size:,}"
            _metric("Wrong in the audit", percent(audit.errors / audit.size), found, "A skipped item counts as wrong.")
        if bound.beats_guessing:
            _metric(
                "Certified error", percent(bound.certified), f"at {100 * bound.confidence:g}% confidence", CERTIFIED
            )
        if bound.plug_in is not None:
            value = plug_in_text(bound.plug_in, score.plug_in_loss).removesuffix(f" {score.plug_in_loss}")
            _metric("Plug-in worst case", value, f"{score.plug_in_loss}, no guarantee", PLUG_IN)
    st.caption(reason(bound))
    record = "Certificate" if bound.certified < 1 else "Record"
    with st.container(horizontal=True):
        download.buttons(result, f"{state.dataset().name} {score.method}", what, kind, primary, record)
    details = [
        f"Accuracy is {estimate.description}." if estimate else "",
        bound.derivation,
        f"It cannot decide {percent(1 - score.coverage)} of the items without gold, and guesses there."
        if score.coverage < 1
        else "",
    ]
    if any(details):
        st.expander("How this was worked out", type="compact").markdown(sentence(" ".join(details)))


def _how_to_certify(result: Result, estimate: Estimate | None, heading: str) -> None:
    st.markdown(f"**{heading}**")
    st.markdown(audit_advice(result, estimate) or "An audit is unlikely to lower the certified error much.")
    st.caption("An audit is a check of random items by hand. Run one, or label to a target, on the Annotate page.")
    if result.data.random_gold is None and Evidence(result.data).needs_word:
        state.page_link("data", "Say how the gold was chosen, on the Data page")


def _warnings(estimate: Estimate, scores: Mapping[str, Score], classes: Sequence[str]) -> None:
    for method in BASELINES:
        other = scores[method].estimate if method in scores else None
        if other and other.accuracy > estimate.accuracy and beyond_noise(other, estimate):
            st.warning(
                f"This model does worse here than {title(method)} ({percent(other.accuracy)}), beyond the noise."
            )
            break
    report = class_scores(estimate.labels, estimate.truth, classes)
    missed = report.index[(report["items"] >= 5) & (report["recall"] < 0.5)]
    if estimate.accuracy >= 0.75 and len(missed):
        st.warning(
            sentence(f"Accuracy hides that most items of class {listed(missed)} get another label. See Classes.")
        )


def plug_in_text(value: float | None, loss: str) -> str:
    """A plug-in value: a percentage where it is an error rate, and else a number with the name of its loss.

    >>> plug_in_text(0.25, "error"), plug_in_text(1.2, "cross-entropy"), plug_in_text(None, "error")
    ('25.0%', '1.200 cross-entropy', '')
    """
    if value is None or value != value:
        return ""
    return percent(value) if loss.endswith("error") else f"{value:.3f} {loss}"


def _metric(label: str, value: str, below: str, help_text: str) -> None:
    st.metric(label, value, below, delta_color="off", delta_arrow="off", help=help_text, width="content")
