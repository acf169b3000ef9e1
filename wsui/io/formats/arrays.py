"""Tables from arrays, whose names say what they hold and of which split: "votes", "L_train", "ul_labels"..."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from wsui.data import validation
from wsui.data.limits import check_limit
from wsui.errors import InputError, listed
from wsui.io.access import parsing
from wsui.io.names import UNLABELED, VALIDATION, split_of, tokens
from wsui.io.options import ask
from wsui.io.reading import Arrays, Preview, Report
from wsui.io.table import Column, Matrix, Table
from wsui.io.words import several_labels

_KINDS = {
    "class names": "classes class_names classnames label_names",
    "source names": "sources source_names lf_names workers",
    "feature names": "feature_names",
    "vote": "votes vote l lf lfs weak_labels pred preds predictions probs probabilities soft_votes answers",
    "gold": "gold labels label y truth true_labels targets target gt ground_truth",
    "truth": "hidden_truth",
    "id": "ids id",
    "text": "text texts",
    "image": "images image imgs",
    "feature": "features feature feats x embeddings",
    "split": "split splits",
    "bag": "bags bag bag_ids",
    "proportion": "proportions",
    "complementary": "complementary complementary_labels",
}
_KIND_OF = {name: kind for kind, names in _KINDS.items() for name in names.split()}
_ROLE_IN = {"gold": "gold", "features": "feature", "bags": "bag", "proportions": "proportion", "images": "image"}


def read(arrays: Arrays, report: Report) -> list[Table]:
    """A table for each split, and one for the proportions."""
    file, roles = arrays.file, _roles(arrays.named, arrays.file, report)
    groups: dict[int | None, dict[str, Any]] = {}
    for name, role in roles.items():
        if role != "ignore":
            group = groups.setdefault(None if "names" in role else _split(name), {})
            if role in group:
                rivals = [other for other in roles if roles[other] == role]
                choices = {one: {f"{file}:{it}": role if it == one else "ignore" for it in rivals} for one in rivals}
                raise ask(f"Several arrays of {file!r} seem to have the role {role!r}. Which has?", "roles", choices)
            group[role] = arrays.named[name]
    common = groups.get(None, {})
    names = {kind: _column(common.pop(kind), kind, file).strings().tolist() for kind in list(common) if "names" in kind}
    proportions = [_proportions(common.pop("proportion"), file)] if "proportion" in common else []
    groups = {split: group for split, group in groups.items() if group}
    if None in groups and len(groups) > 1:
        raise InputError(f"Some arrays of {file!r} are named after a split and some are not: {listed(roles, 10)}.")
    tables = [
        replace(table_of(group, file, report), names=names, split=split if len(groups) > 1 else None)
        for split, group in groups.items()
    ]
    if len({votes.shape[1] for table in tables if isinstance(votes := table.columns.get("vote"), Matrix)}) > 1:
        raise InputError(f"Every split of {file!r} needs the same sources, but their votes differ in width.")
    return tables + proportions


def _split(name: str) -> int | None:
    words = tokens(name)
    if len(words) > 1 and words[0] in ("l", "u") and split_of(name) is None:
        return VALIDATION if words[0] == "l" else UNLABELED
    return split_of(name)


def _kind(name: str, array: Any, alone: bool) -> str:
    words = [word for word in tokens(name) if split_of(word) is None]
    spellings = ["_".join(words), "_".join(words[1:])] + [word for word in words[::-1] if len(word) > 1]
    kind = next((_KIND_OF[spelling] for spelling in spellings if spelling in _KIND_OF), None)
    table = array.ndim > 1 and min(array.shape[:2]) > 1
    if alone and (table or kind is None) and kind in (None, "gold"):
        return "image" if _is_images(array) else "vote"
    if kind is None and re.fullmatch(r"arr_\d+", name):
        return "vote" if table else "gold"
    return "image" if kind == "feature" and _is_images(array) else kind or "ignore"


def _is_images(array: Any) -> bool:
    return bool(array.dtype == np.uint8 and array.ndim in (3, 4) and array.size and array.max() > 1)


def _roles(arrays: Mapping[str, Any], file: str, report: Report) -> dict[str, str]:
    roles = {name: _kind(name, array, len(arrays) == 1) for name, array in arrays.items()}
    part, unsure = report.parts.get(file), []
    if len(arrays) == 1 and part in _ROLE_IN:
        roles = dict.fromkeys(roles, _ROLE_IN[str(part)])
    elif len(arrays) == 1 and set(roles.values()) == {"gold"} and part == "votes":
        roles = dict.fromkeys(roles, "vote")
    for name, role in roles.items():
        rivals = [other for other in roles if roles[other] == role and _split(other) == _split(name)]
        if role == "gold" and len(rivals) == 2 and "truth" in tokens(name):
            roles[name] = "truth"
        if role == "vote" and arrays[name].ndim == 2 and any(arrays[other].ndim == 3 for other in rivals):
            roles[name] = "ignore"  # The soft votes say more.
    given = report.options.roles
    roles = {name: given.get(f"{file}:{name}") or given.get(name, role) for name, role in roles.items()}
    for name, role in roles.items():
        vague = set(tokens(name)) - {"l", "u", "data", *_KINDS["gold"].replace("_", " ").split()}
        strong = {"gold", "truth", "true", "gt"} & set(tokens(name))
        if (
            role == "gold"
            and not (strong or part or {name, f"{file}:{name}"} & given.keys())
            and any(split_of(word) is None for word in vague)
        ):
            unsure.append(name)
    rows = {name: [" x ".join(map(str, array.shape)), str(array.dtype)] for name, array in arrays.items()}
    report.previews[file] = Preview(file, pd.DataFrame(rows, index=["shape", "type"]), roles)
    for name in unsure:
        choices = {"True labels": {f"{file}:{name}": "gold"}, "A source's votes": {f"{file}:{name}": "vote"}}
        raise ask(f"What is the array {name!r} of {file!r}?", "roles", choices)
    if not set(roles.values()) - {"ignore", "class names", "source names", "feature names"}:
        raise InputError(f"No array of {file!r} is named 'votes' or 'gold': {listed(arrays)}. Set roles for them.")
    shown = ", ".join(f"{name!r} ({role})" for name, role in list(roles.items())[:12])
    report.describe(f"{file!r} holds arrays: {shown}.")
    return roles


def table_of(group: Mapping[str, Any], file: str, report: Report) -> Table:
    """The table of arrays that are keyed by their roles."""
    held = {role: _per_item(role, array, file) for role, array in group.items() if role != "vote"}
    if "vote" in group:
        held["vote"] = _upright(group["vote"], {len(array) for array in held.values()}, file, report)
    size = validation.item_count({f"{role} in {file!r}": array for role, array in held.items()})
    columns: dict[str, Column] = {}
    arrays, coding = {}, None
    for role, array in held.items():
        if role == "vote" and array.ndim == 3:
            arrays["soft"], coding = validation.votes(array), "snorkel"
        elif role == "vote" and sp.issparse(array):
            columns[role], coding = _sparse_votes(array, file, report)
        elif role in ("vote", "complementary"):
            if role == "complementary" and array.dtype == bool and array.ndim == 2:
                array = np.where(array, np.arange(array.shape[1]), -1)
            columns[role] = Matrix(role, _labels(array, role, file).cells, shape=array.reshape(size, -1).shape)
        elif role in ("gold", "truth"):
            columns[role] = _labels(array, role, file)
        elif role == "feature":
            if array.dtype.kind not in "biuf" or not array.size:
                raise InputError(f"The features of {file!r} must be numbers, not {array.dtype} {array.shape}.")
            with np.errstate(over="ignore"):
                arrays["features"] = array.reshape(size, -1).astype(np.float32)
        elif role == "image" and array.dtype.kind not in "US":
            channels_first = array.ndim == 4 and array.shape[1] in (1, 3) and array.shape[3] not in (1, 3)
            arrays["images"] = np.ascontiguousarray(
                validation.images(np.moveaxis(array, 1, 3) if channels_first else array)
            )
        elif role in ("id", "split", "text", "image", "bag"):
            cells = _column(array, role, file).strings()
            columns[role] = Column(role, pa.array(np.where(cells == "-1", "", cells) if role == "bag" else cells))
        else:
            raise InputError(f"An array of {file!r} can't have the role {role!r}. Choose another.")
    roles = {role: role for role in columns}
    return Table(file, columns, size, roles=roles, arrays=arrays, numbered=True, coding=coding)


def _per_item(role: str, array: Any, file: str) -> np.ndarray:
    if sp.issparse(array):
        check_limit("cells in a table", int(np.prod(array.shape, dtype=float)))
        array = array.toarray()
    if array.ndim == 2 and 1 in array.shape and role not in ("feature", "complementary"):
        return array.ravel()
    if array.ndim == 2 and role in ("gold", "truth") and array.dtype.kind in "biuf" and np.isin(array, (0, 1)).all():
        if (several := array.sum(axis=1) > 1).any():
            raise several_labels(f"The {role} of {file!r}", array[several.argmax()].tolist())
        return np.where(array.any(axis=1), array.argmax(axis=1), -1) if array.size else array[:0].ravel()
    if not array.ndim or (array.ndim > 1 and role not in ("feature", "complementary", "image")):
        raise InputError(f"The {role} of {file!r} needs one value per item, but has the shape {array.shape}.")
    return array


def _upright(votes: Any, sizes: set[int], file: str, report: Report) -> Any:
    if votes.ndim == 1:
        return votes.reshape(-1, 1)
    if votes.ndim == 2 and not sp.issparse(votes) and votes.dtype.kind == "f" and _are_probabilities(votes):
        return votes[:, None, :]
    if votes.ndim not in (2, 3) or not votes.shape[1]:
        raise InputError(f"The votes of {file!r} must be items x sources, not of the shape {votes.shape}.")
    if votes.shape[0] not in sizes and votes.shape[1] in sizes:
        report.note(f"The votes of {file!r} had a row per source, and were turned to have a row per item.")
        return votes.T if votes.ndim == 2 else votes.swapaxes(0, 1)
    return votes


def _are_probabilities(rows: np.ndarray) -> bool:
    """Whether a matrix is one source's probabilities, items x classes."""
    return bool(((rows > 0) & (rows < 1)).any() and (abs(rows.sum(axis=1) - 1) <= validation.ROUNDING).all())


def _sparse_votes(votes: Any, file: str, report: Report) -> tuple[Matrix, str]:
    """The votes and their coding. Sparse votes hold class + 1, or else -1 and 1."""
    signed = bool(votes.nnz) and votes.data.dtype.kind in "if" and votes.data.min() < 0
    cast = (sp.csr_array(votes) if signed else validation.votes(votes)).tocoo()
    if not signed:
        report.note("Sparse votes hold class + 1, and nothing where a source abstains.")
    cells = _labels(cast.data - (not signed), "votes", file).cells
    return Matrix("vote", cells, shape=cast.shape, places=cast.coords), "flyingsquid" if signed else "snorkel"


def _column(array: Any, what: str, file: str) -> Column:
    if (
        sp.issparse(array)
        or array.dtype.kind not in "biufUST"
        or (array.dtype.itemsize > 8 and array.dtype.kind == "f")
    ):
        raise InputError(f"The {what} of {file!r} must be plain numbers or text, not {array.dtype}.")
    flat = array.ravel()
    if flat.dtype.kind in "UST":
        with parsing(file, "text"):
            return Column(what, pa.array(flat.tolist(), pa.large_string()))
    kind = np.int8 if flat.dtype == bool else np.float64 if flat.dtype.kind == "f" else flat.dtype.newbyteorder("=")
    return Column(what, pa.array(flat.astype(kind, copy=False)))


def _labels(array: np.ndarray, what: str, file: str) -> Column:
    if array.dtype.kind == "f" and len(odd := array[~np.isnan(array) & (np.isinf(array) | (array != array.round()))]):
        raise InputError(
            f"The {what} of {file!r} must be class numbers, but one is {odd[0]:g}. Save probabilities as "
            "items x sources x classes."
        )
    return _column(array, what, file)


def _proportions(array: Any, file: str) -> Table:
    if sp.issparse(array) or array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"The proportions of {file!r} must be numbers, bags x classes, not {array.shape}.")
    names = list(map(str, range(array.shape[1])))
    table = Table.of(file, ["bag", *names], list(map(pa.array, [np.arange(len(array)), *array.astype(float).T])))
    return replace(table, roles=dict.fromkeys(names, "proportion") | {"bag": "bag"}, holds="proportions", numbered=True)
