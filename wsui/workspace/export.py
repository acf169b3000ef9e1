"""Labels as files: the user's ids and class names, the probabilities, and a record of how they were made."""

import json
from dataclasses import asdict, replace
from pathlib import Path
from typing import Any

from wsui.analysis.voting import TIE_RULE
from wsui.certificates.betting import TargetOutcome
from wsui.certificates.certificate import Bound
from wsui.certificates.result import Result
from wsui.errors import WARNING, InputError, listed
from wsui.experiments.batch import NOT_COVERED
from wsui.experiments.leaderboard import plug_in_loss
from wsui.io.writing import MEDIA_TYPES, table_bytes
from wsui.progress import silent
from wsui.sources.new_items import ABSTAIN, absent_sources, are_numbered
from wsui.workspace.files import write_atomically


def label_record(result: Result) -> dict[str, Any]:
    """Method, settings and certificate, as values that JSON can hold."""
    data, bound = result.data, result.bound
    return {
        "dataset": data.name,
        "fingerprint": result.fingerprint,
        "items": len(data),
        "gold": len(data.gold_items),
        "method": result.method,
        "settings": dict(result.settings),
        "seed": result.seed,
        "certified_error": float(bound.certified),
        "confidence": bound.confidence,
        "certificate": bound.reason,
        "derivation": bound.derivation,
        "audit": bound.audit and asdict(bound.audit),
        "withdrawn": bound.withdrawn,
        **({"target": _target_record(bound.target)} if bound.target else {}),
        "plug_in_worst_case": None if bound.plug_in is None else float(bound.plug_in),
        "plug_in_loss": plug_in_loss(result),
        "tie_rule": TIE_RULE,
        "notes": [*data.notes, *result.notes],
    }


def _target_record(outcome: TargetOutcome) -> dict[str, Any]:
    found = {"reached": outcome.reached, "certified_error": outcome.certified, "statement": str(outcome)}
    return asdict(outcome.target) | found | {"labels": outcome.size, "answered": outcome.answered}


def record_bytes(result: Result) -> bytes:
    return json.dumps(label_record(result), indent=2, default=str).encode()


def labels_bytes(result: Result, kind: str) -> bytes:
    """The labels as "csv", "parquet" or "xlsx". The last two hold the record; CSV has no place for it."""
    return table_bytes(result.to_frame(), kind, None if kind == "csv" else label_record(result))


def kind_of(path: Path) -> str:
    """The table format that a file's name asks for."""
    if (kind := path.suffix.lower().lstrip(".")) not in MEDIA_TYPES:
        raise InputError(f"The name {listed([path.name])} must end in .csv, .parquet or .xlsx.")
    return kind


def label_paths(path: Path) -> list[Path]:
    """The files that ``save_labels`` writes."""
    return [path, path.with_suffix(".record.json")] if kind_of(path) == "csv" else [path]


def save_labels(result: Result, path: str | Path) -> list[Path]:
    """Write the labels, with a record of the method and the certificate.

    Parameters
    ----------
    result : Result
    path : str or Path
        Ends in .csv, .parquet or .xlsx. CSV has no place for the record, which goes to ``<name>.record.json``.

    Returns
    -------
    list of Path
        The files written.

    Examples
    --------
    >>> import tempfile, wsui
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     paths = save_labels(wsui.fit([[0], [1]], "mv"), f"{folder}/labels.csv")
    >>> [path.name for path in paths]
    ['labels.csv', 'labels.record.json']
    """
    table, *beside = paths = label_paths(Path(path))
    write_atomically(table, labels_bytes(result, kind_of(table)))
    for record in beside:
        write_atomically(record, record_bytes(result))
    return paths


def label_new(result: Result, items: Any) -> Result:
    """Label other items with a result's model. Nothing is certified.

    Parameters
    ----------
    result : Result
    items
        As for ``Model.predict_proba``. A source that they lack, and that cannot vote by itself, abstains.

    Returns
    -------
    Result
        Of the new items, with notes on the sources that did not match.

    Examples
    --------
    >>> import wsui
    >>> result = wsui.fit([[0, 0], [1, 1]], "mv")
    >>> label_new(result, [[1, 1], [0, -1]]).labels.tolist()
    [1, 0]
    """
    fitted_on, model, given = result.data, result.model, result.model.read(items)
    data = model.as_dataset(given, missing=ABSTAIN)
    proba = model.apply(data, silent)
    notes = [f"Labeled by a model fitted on {fitted_on.name!r} (fingerprint {result.fingerprint})."]
    if missing := [source.name for source in absent_sources(given, model.own_sources, model.classes, model.needed)]:
        notes.append(f"{WARNING}The new votes lack {listed(missing)}, which count as abstaining.")
    if strange := [name for name in given.sources if name not in model.sources and not are_numbered(given.sources)]:
        notes.append(f"{WARNING}The model does not know {listed(strange)}, which are ignored.")
    return replace(
        result,
        data=data,
        model=replace(result.model, proba=proba, notes=tuple(notes)),
        proba=proba,
        labels=result.model.decide(proba),
        bound=Bound(1.0, None, result.bound.confidence, NOT_COVERED),
        accepted=None,
    )
