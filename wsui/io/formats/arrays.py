"""Tables from arrays, whose names say what they hold and of which split: "votes", "L_train", "ul_labels"..."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
import scipy.sparse as sp

from wsui.data import validation
from wsui.data.limits import check_limit
from wsui.errors import InputError, listed
from wsui.io.access import parsing
from wsui.io.names import UNLABELED, VALIDATION, mentions, split_of, tokens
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
    file, groups = arrays.file, dict[int | None, dict[str, Any]]()
    for name, role in (roles := _roles(arrays.named, file, report)).items():
        if role != "ignore":
            groups.setdefault(None if "names" in role else _split(name), {})[role] = arrays.named[name]
    common = groups.get(None, {})
    names = {kind: _column(common.pop(kind), kind, file).strings().tolist() for kind in list(common) if "names" in kind}
    proportions = [_proportions(common.pop("proportion"), file)] if "proportion" in common else []
    tables = {split: replace(table_of(it, file, report), names=names) for split, it in groups.items() if it}
    if not tables and not proportions:
        raise InputError(f"No array of {file!r} is named 'votes' or 'gold': {listed(roles)}. Set roles for them.")
    if None in tables and len(tables) > 1:
        raise InputError(f"Some arrays of {file!r} are named after a split and some are not: {listed(roles, 10)}.")
    if len({table.n_sources for table in tables.values()} - {0}) > 1:
        raise InputError(f"Every split of {file!r} needs the same sources, but their votes differ in width.")
    shown = ", ".join(f"{name!r} ({role})" for name, role in list(roles.items())[:12])
    report.describe(f"{file!r} holds arrays: {shown}.")
    return [replace(table, split=split if len(tables) > 1 else None) for split, table in tables.items()] + proportions


def _split(name: str) -> int | None:
    words = tokens(name)
    if len(words) > 1 and words[0] in ("l", "u") and split_of(name) is None:
        return VALIDATION if words[0] == "l" else UNLABELED
    return split_of(name)


def _kind(name: str, array: Any, is_alone: bool) -> str:
    words = [word for word in tokens(name) if split_of(word) is None]
    spellings = ["_".join(words), "_".join(words[1:])] + [word for word in words[::-1] if len(word) > 1]
    kind = next((_KIND_OF[spelling] for spelling in spellings if spelling in _KIND_OF), None)
    is_matrix = array.ndim > 1 and min(array.shape[:2]) > 1
    is_images = array.dtype == np.uint8 and array.ndim in (3, 4) and array.max(initial=0) > 1
    if is_alone and (kind is None or (kind == "gold" and is_matrix)):
        return "image" if is_images else "vote"
    if kind is None and re.fullmatch(r"arr_\d+", name):
        return "vote" if is_matrix else "gold"
    return "image" if kind == "feature" and is_images else kind or "ignore"


def _roles(arrays: Mapping[str, Any], file: str, report: Report) -> dict[str, str]:
    """The role of each array. Asks where two have one role, or where labels may be a model's."""
    roles, part = {name: _kind(name, it, len(arrays) == 1) for name, it in arrays.items()}, report.parts.get(file)
    if len(arrays) == 1 and part is not None:
        roles = {name: _ROLE_IN.get(part, "vote" if role == "gold" else role) for name, role in roles.items()}

    def rivals(name: str) -> list[str]:
        return [other for other in roles if roles[other] == roles[name] and _split(other) == _split(name)]

    for name, role in roles.items():
        if role == "gold" and len(rivals(name)) == 2 and "truth" in tokens(name):
            roles[name] = "truth"
        if role == "vote" and arrays[name].ndim == 2 and any(arrays[other].ndim == 3 for other in rivals(name)):
            roles[name] = "ignore"  # The soft votes say more.
    given = report.options.roles
    roles |= (chosen := {name: given[key] for name in roles for key in (name, f"{file}:{name}") if key in given})
    rows = {name: {"shape": " x ".join(map(str, it.shape)), "type": it.dtype.name} for name, it in arrays.items()}
    report.previews[file] = Preview(file, rows, roles)
    for name, role in roles.items():
        if role != "ignore" and len(both := rivals(name)) > 1:
            choices = {one: {f"{file}:{it}": role if it == one else "ignore" for it in both} for one in both}
            raise ask(f"Several arrays of {file!r} seem to have the role {role!r}. Which has?", "roles", choices)
        words = {word for word in tokens(name) if split_of(word) is None} - {"l", "u", "data", *_KINDS["gold"].split()}
        if role == "gold" and words and not (part or name in chosen or mentions(name, "gold file")):
            choices = {"True labels": {f"{file}:{name}": "gold"}, "A source's votes": {f"{file}:{name}": "vote"}}
            raise ask(f"What is the array {name!r} of {file!r}?", "roles", choices)
    return roles


def table_of(group: Mapping[str, Any], file: str, report: Report) -> Table:
    """The table of arrays that are keyed by their roles."""
    held = {role: _per_item(role, array, file) for role, array in group.items() if role != "vote"}
    if "vote" in group:
        held["vote"] = _upright(group["vote"], {len(array) for array in held.values()}, file, report)
    size = validation.item_count({f"{role} in {file!r}": array for role, array in held.items()})
    columns, arrays, coding = dict[str, Column](), {}, None
    for role, array in held.items():
        if role == "vote" and array.ndim == 3:
            arrays["soft"], coding = validation.votes(array), "snorkel"
        elif role == "vote" and sp.issparse(array):  # They hold class + 1, or else -1 and 1.
            is_signed = array.dtype.kind in "if" and np.min(array.data, initial=0) < 0
            cast = (sp.csr_array(array) if is_signed else validation.votes(array)).tocoo()
            cells = _column(cast.data - (not is_signed), role, file).cells
            columns[role] = Matrix(role, cells, shape=cast.shape, places=cast.coords)
            coding = "flyingsquid" if is_signed else "snorkel"
        elif role in ("vote", "complementary"):
            columns[role] = Matrix(role, _column(array, role, file).cells, shape=array.reshape(size, -1).shape)
        elif role == "feature":
            with parsing(file, "numbers for the features"), np.errstate(over="ignore"):
                arrays["features"] = array.reshape(size, array[0].size or -1).astype(np.float32, casting="same_kind")
        elif role == "image" and array.dtype.kind not in "US":
            channels_first = array.ndim == 4 and array.shape[1] in (1, 3) and array.shape[3] not in (1, 3)
            images = validation.images(np.moveaxis(array, 1, 3) if channels_first else array)
            arrays["images"] = np.ascontiguousarray(images)
        elif role in ("gold", "truth", "id", "split", "text", "image", "bag"):
            is_bags = role == "bag" and array.dtype.kind in "if"
            columns[role] = _column(np.where(array == -1, np.nan, array) if is_bags else array, role, file)
        else:
            raise InputError(f"An array of {file!r} can't have the role {role!r}. Choose another.")
    roles = {role: role for role in columns}
    return Table(file, columns, size, roles=roles, arrays=arrays, numbered=True, coding=coding)


def _per_item(role: str, array: Any, file: str) -> np.ndarray:
    if sp.issparse(array):
        check_limit("cells in a table", int(np.prod(array.shape, dtype=float)))
        array = array.toarray()
    if array.ndim == 2 and role == "complementary" and array.dtype == bool:
        return np.where(array, np.arange(array.shape[1]), -1)
    if array.ndim == 2 and 1 in array.shape and role not in ("feature", "complementary"):
        return array.ravel()
    is_one_hot = array.ndim == 2 and array.size and array.dtype.kind in "biuf" and role in ("gold", "truth")
    if is_one_hot and np.isin(array, (0, 1)).all():
        if (several := array.sum(axis=1) > 1).any():
            raise several_labels(f"The {role} of {file!r}", array[several.argmax()].tolist())
        return np.where(array.any(axis=1), array.argmax(axis=1), -1)
    if not array.ndim or (array.ndim > 1 and role not in ("feature", "complementary", "image")):
        raise InputError(f"The {role} of {file!r} needs one value per item, but has the shape {array.shape}.")
    return array


def _upright(votes: Any, sizes: set[int], file: str, report: Report) -> Any:
    """Items x sources (x classes). A matrix whose rows add up to 1 is one source's probabilities."""
    if votes.ndim == 1:
        return votes.reshape(-1, 1)
    if votes.ndim not in (2, 3) or not votes.shape[1]:
        raise InputError(f"The votes of {file!r} must be items x sources, not of the shape {votes.shape}.")
    has_shares = votes.ndim == 2 and not sp.issparse(votes) and votes.dtype.kind == "f" and (votes % 1 > 0).any()
    if has_shares and (abs(votes.sum(axis=1) - 1) <= validation.ROUNDING).all():
        return votes[:, None, :]
    if votes.shape[0] not in sizes and votes.shape[1] in sizes:
        report.note(f"The votes of {file!r} had a row per source, and were turned to have a row per item.")
        return votes.T if votes.ndim == 2 else votes.swapaxes(0, 1)
    return votes


def _column(array: Any, role: str, file: str) -> Column:
    with parsing(file, f"plain numbers or text for the {role}"):
        flat = array.ravel()
        if flat.dtype.kind in "UST":
            return Column(role, pa.array(flat.tolist(), pa.large_string()))
        kind = {"b": np.int8, "f": float}.get(flat.dtype.kind, flat.dtype.newbyteorder("="))
        if kind is float and role != "id" and len(odd := flat[np.isinf(flat) | (np.nan_to_num(flat) % 1 > 0)]):
            advice = "Save probabilities as items x sources x classes."
            raise InputError(f"The {role} of {file!r} must be whole numbers, but one is {odd[0]:g}. {advice}")
        return Column(role, pa.array(flat.astype(kind if flat.dtype.kind in "biuf" else str, copy=False)))


def _proportions(array: Any, file: str) -> Table:
    with parsing(file, "proportions, bags x classes"):
        names = list(map(str, range(array.shape[1])))
        table = Table.of(file, ["bag", *names], list(map(pa.array, [np.arange(len(array)), *array.astype(float).T])))
    return replace(table, roles=dict.fromkeys(names, "proportion") | {"bag": "bag"}, holds="proportions", numbered=True)
