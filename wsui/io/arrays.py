"""Drafts from arrays, whose names say what they hold and of which split: "votes", "L_train", "ul_labels"..."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import scipy.sparse as sp

from wsui.data import validation
from wsui.data.limits import check_limit
from wsui.errors import InputError, Question, listed
from wsui.io.access import parsing
from wsui.io.draft import Draft
from wsui.io.joining import stack
from wsui.io.names import TEST, TRAIN, UNLABELED, VALIDATION, split_of, tokens
from wsui.io.proportions import Proportions, proportions_of
from wsui.io.reading import Preview, Reading
from wsui.io.rows import sparse_words, splits
from wsui.io.table import Column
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
_SPLIT_NAMES = {TRAIN: "train", VALIDATION: "valid", TEST: "test", UNLABELED: "unlabeled", None: "items"}


def arrays_draft(
    arrays: Mapping[str, Any], file: str, part: str, reading: Reading
) -> tuple[Draft | None, Proportions | None]:
    """The items that some arrays describe, and the proportions among them."""
    roles = _roles(arrays, file, part, reading)
    groups: dict[int | None, dict[str, Any]] = {}
    for name, role in roles.items():
        if role != "ignore":
            group = groups.setdefault(None if "names" in role else _split(name), {})
            if role in group:
                raise _several(file, role, [other for other in roles if roles[other] == role])
            group[role] = arrays[name]
    common = groups.get(None, {})
    names = {
        kind: _strings(common.pop(kind), kind, file).tolist() for kind in _KINDS if "names" in kind and kind in common
    }
    proportions = _proportions(common.pop("proportion"), file, reading) if "proportion" in common else None
    groups = {split: groups[split] for split in _SPLIT_NAMES if groups.get(split)}
    if not groups:
        return None, proportions
    if None in groups and len(groups) > 1:
        raise InputError(f"Some arrays of {file!r} are named after a split and some are not: {listed(roles, 10)}.")
    drafts = [
        _draft(group, split if len(groups) > 1 else None, names, file, reading) for split, group in groups.items()
    ]
    return stack(drafts, [_SPLIT_NAMES[split] for split in groups], reading), proportions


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


def _roles(arrays: Mapping[str, Any], file: str, part: str, reading: Reading) -> dict[str, str]:
    roles = {name: _kind(name, array, len(arrays) == 1) for name, array in arrays.items()}
    if len(arrays) == 1 and part in _ROLE_IN:
        roles = dict.fromkeys(roles, _ROLE_IN[part])
    for name, role in roles.items():
        rivals = [other for other in roles if roles[other] == role and _split(other) == _split(name)]
        if role == "gold" and len(rivals) == 2 and "truth" in tokens(name):
            roles[name] = "truth"
        if role == "vote" and arrays[name].ndim == 2 and any(arrays[other].ndim == 3 for other in rivals):
            roles[name] = "ignore"  # The soft votes say more.
    given = reading.options.roles
    roles = {name: given.get(f"{file}:{name}") or given.get(name, role) for name, role in roles.items()}
    rows = {name: [" x ".join(map(str, array.shape)), str(array.dtype)] for name, array in arrays.items()}
    reading.previews.append(Preview(file, pd.DataFrame(rows, index=["shape", "type"]), roles))
    if not set(roles.values()) - {"ignore", "class names", "source names", "feature names"}:
        raise InputError(f"No array of {file!r} is named 'votes' or 'gold': {listed(arrays)}. Set roles for them.")
    reading.note(
        f"{file!r} holds arrays: {', '.join(f'{name!r} ({role})' for name, role in list(roles.items())[:12])}."
    )
    return roles


def _several(file: str, role: str, names: list[str]) -> InputError:
    choices = {name: {f"{file}:{other}": role if other == name else "ignore" for other in names} for name in names}
    return InputError(
        f"Several arrays of {file!r} have the role {role!r}: {listed(names)}. Set roles to ignore all but one.",
        Question(f"Which array of {file!r} has the role {role!r}?", "roles", choices),
    )


def _draft(group: dict[str, Any], split: int | None, names: dict[str, list[str]], file: str, reading: Reading) -> Draft:
    votes = group.pop("vote", None)
    group = {role: _per_item(role, array, file) for role, array in group.items()}
    if votes is not None:
        votes = _upright(votes, {len(array) for array in group.values()}, file, reading)
    size = validation.item_count({f"{role} in {file!r}": array for role, array in {"votes": votes, **group}.items()})
    draft = Draft(file, size, classes=names.get("class names"), feature_names=names.get("feature names"), numbered=True)
    if votes is not None:
        draft.sources = list(validation.names(names.get("source names"), votes.shape[1], "sources", "source "))
        _set_votes(draft, votes, reading)
    if split is not None:
        draft.columns["split"] = np.full(size, split, np.int8)
    for role, array in group.items():
        _set(draft, role, array, reading)
    return draft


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


def _upright(votes: Any, sizes: set[int], file: str, reading: Reading) -> Any:
    if votes.ndim == 1:
        return votes.reshape(-1, 1)
    if votes.ndim not in (2, 3) or not votes.shape[1]:
        raise InputError(f"The votes of {file!r} must be items x sources, not of the shape {votes.shape}.")
    if votes.shape[0] not in sizes and votes.shape[1] in sizes:
        reading.note(f"The votes of {file!r} had a row per source, and were turned to have a row per item.")
        return votes.T if votes.ndim == 2 else votes.swapaxes(0, 1)
    return votes


def _set_votes(draft: Draft, votes: Any, reading: Reading) -> None:
    check_limit("sources", votes.shape[1], "Are the items and the sources swapped?")
    if votes.ndim == 3:
        draft.soft, draft.coding = validation.votes(votes), "snorkel"
    elif not sp.issparse(votes):
        draft.votes = sparse_words(_words(votes, "votes", draft, reading))
    else:
        signed = bool(votes.nnz) and votes.data.dtype.kind in "if" and votes.data.min() < 0
        matrix = sp.csr_array(votes) if signed else validation.votes(votes)
        matrix.data = _words(matrix.data - (not signed), "votes", draft, reading) + np.int16(1)
        matrix.eliminate_zeros()
        draft.votes, draft.coding = matrix, "flyingsquid" if signed else "snorkel"
        if not signed:
            reading.note("Sparse votes hold class + 1, and nothing where a source abstains.")


def _set(draft: Draft, role: str, array: np.ndarray, reading: Reading) -> None:
    if role in ("gold", "truth"):
        draft.columns[role] = _words(array, role, draft, reading)
    elif role == "complementary":
        if array.dtype == bool and array.ndim == 2:
            array = np.where(array, np.arange(array.shape[1]), -1)
        draft.columns[role] = _words(array, role, draft, reading).reshape(draft.size, -1)
    elif role == "id":
        draft.ids = validation.ids(_strings(array, role, draft.file))
    elif role == "split":
        draft.columns[role] = splits(_column(array, role, draft.file), draft.file)
    elif role == "feature":
        if array.dtype.kind not in "biuf" or not array.size:
            raise InputError(f"The features of {draft.file!r} must be numbers, not {array.dtype} {array.shape}.")
        with np.errstate(over="ignore"):
            draft.columns["features"] = array.reshape(draft.size, -1).astype(np.float32)
    elif role == "image" and array.dtype.kind not in "US":
        channels_first = array.ndim == 4 and array.shape[1] in (1, 3) and array.shape[3] not in (1, 3)
        pixels = validation.images(np.moveaxis(array, 1, 3) if channels_first else array)
        draft.columns["images"] = np.ascontiguousarray(pixels)
    elif key := {"text": "texts", "image": "image_paths", "bag": "bags"}.get(role):
        strings = _strings(array, role, draft.file)
        draft.columns[key] = np.where(strings == "-1", "", strings) if role == "bag" else strings
    else:
        raise InputError(f"An array of {draft.file!r} can't have the role {role!r}. Choose another.")


def _column(array: Any, what: str, file: str) -> Column:
    if sp.issparse(array) or array.dtype.kind not in "biufUS" or (array.dtype.itemsize > 8 and array.dtype.kind == "f"):
        raise InputError(f"The {what} of {file!r} must be plain numbers or text, not {array.dtype}.")
    flat = array.ravel()
    if flat.dtype.kind in "US":
        with parsing(file, "text"):
            return Column(what, pa.array(flat.astype(str).tolist(), pa.large_string()))
    kind = np.int8 if flat.dtype == bool else np.float64 if flat.dtype.kind == "f" else flat.dtype.newbyteorder("=")
    return Column(what, pa.array(flat.astype(kind, copy=False)))


def _strings(array: Any, what: str, file: str) -> np.ndarray:
    return _column(array, what, file).strings()


def _words(array: np.ndarray, what: str, draft: Draft, reading: Reading) -> np.ndarray:
    if (
        array.dtype.kind == "f"
        and (odd := np.isinf(array) | (np.nan_to_num(array) != np.round(np.nan_to_num(array)))).any()
    ):
        raise InputError(
            f"The {what} of {draft.file!r} must be class numbers, but one is {array[odd][0]:g}. Save probabilities as "
            "items x sources x classes."
        )
    return reading.vocabulary.encode(_column(array, what, draft.file), draft.file).reshape(array.shape)


def _proportions(array: Any, file: str, reading: Reading) -> Proportions:
    if sp.issparse(array) or array.ndim != 2 or array.dtype.kind not in "biuf" or not array.size:
        raise InputError(f"The proportions of {file!r} must be numbers, bags x classes, not {array.shape}.")
    bags, classes = pd.RangeIndex(len(array)).astype(str), [str(number) for number in range(array.shape[1])]
    return proportions_of(file, bags, classes, array.astype(float), reading)
