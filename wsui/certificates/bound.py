"""The two numbers of a subset: its certified error and its plug-in worst case."""

from collections.abc import Sequence
from dataclasses import replace

from wsui.analysis.intervals import alpha_of
from wsui.analysis.voting import Subset, majority, with_flips
from wsui.certificates.certificate import Bound, certify
from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.methods.subsets.worst_case import worst_case


def named_subset(data: Dataset, names: Sequence[str]) -> Subset:
    """The named sources, with the flips that the gold suggests."""
    if not isinstance(data, Dataset):
        raise InputError("A subset needs a Dataset. Make one with wsui.load or wsui.Dataset.from_arrays.")
    members = data.source_numbers([names] if isinstance(names, str) else list(names))
    if not members:
        raise InputError("Name at least one source.")
    return with_flips(data.for_fit(), members)


def bound(data: Dataset, names: Sequence[str], kind: str | None = None, confidence: float = 0.95) -> Bound:
    """How wrong the majority vote of the named sources can be on the items without gold.

    Parameters
    ----------
    data
        A dataset with sources and gold.
    names
        The sources that vote. With two classes, one that is mostly wrong on the gold is flipped.
    kind
        The program behind the plug-in value, "pairwise" or "distribution". By default it is pairwise for an odd
        number of two-class sources that never abstain.
    confidence
        The probability with which the certificate holds.

    Returns
    -------
    Bound
        The certified error and the plug-in worst case.

    Examples
    --------
    >>> data = Dataset.from_arrays([[0], [1], [1], [1], [0]], [0, 1, 1, 0, -1], sources=["rule"])
    >>> bound(data, ["rule"]).plug_in
    0.25
    """
    alpha_of(confidence)
    subset, visible = named_subset(data, names), data.for_fit()
    plug_in = worst_case(visible, subset, kind).value
    return replace(certify(data, majority(visible, subset), confidence, subset=subset), plug_in=plug_in)
