"""The checks that every array passes on its way into a Dataset. Each returns the array in its stored form."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse as sp
from numpy.typing import ArrayLike

from wsui.data.limits import check_limit
from wsui.data.votes import Votes
from wsui.errors import InputError, listed

ROUNDING = 0.02
"""How far from 1 shares may add up, having been rounded."""


def _numbers(values: Any, what: str) -> np.ndarray:
    try:
        array = np.asarray(values)
        return array if array.dtype.kind in "biuf" else array.astype(float, casting="unsafe")
    except (TypeError, ValueError) as error:
        raise InputError(f"{what} must be a rectangular array of numbers. wsui.load reads class names.") from error


def _class_numbers(array: np.ndarray, what: str) -> np.ndarray:
    if array.dtype.kind == "f":
        array = np.where(np.isnan(array), -1, array)
        if (array != np.round(array)).any():
            raise InputError(f"{what} must hold whole numbers, but holds {array[array != np.round(array)][0]:g}.")
    if array.size and not -1 <= array.min() <= array.max() < 2**31:
        odd = array.min() if array.min() < -1 else array.max()
        raise InputError(f"{what} holds {odd:g}. Number from 0, and write -1 for none.")
    return array if array.dtype.kind == "i" else array.astype(np.int32)


def votes(values: Any) -> Any:
    """Dense class numbers, a canonical sparse array of class + 1, or probabilities."""
    if values is None:
        return None
    array = values if sp.issparse(values) else _numbers(values, "votes")
    if array.ndim not in (2, 3):
        raise InputError(f"votes must be items x sources, or items x sources x classes, not of shape {array.shape}.")
    check_limit("items", array.shape[0])
    check_limit("sources", array.shape[1], "Are the items and the sources swapped?")
    if sp.issparse(array):
        return _sparse_votes(array)
    return _soft_votes(array) if array.ndim == 3 else _class_numbers(array, "votes")


def _sparse_votes(values: Any) -> sp.csr_array:
    matrix = sp.csr_array(values, copy=True)
    matrix.sum_duplicates()
    if matrix.nnz < values.nnz:
        raise InputError("The sparse votes have several entries for one item and source. Keep one vote for each.")
    matrix.data = _class_numbers(matrix.data, "votes")
    if matrix.nnz and matrix.data.min() < 0:
        raise InputError("Sparse votes hold class + 1, and nothing to abstain, but these hold -1.")
    matrix.eliminate_zeros()
    return matrix


def _soft_votes(array: np.ndarray) -> np.ndarray:
    soft = np.nan_to_num(array.astype(np.float32), copy=False)
    soft[(soft == -1).all(axis=2)] = 0
    totals = soft.sum(axis=2, keepdims=True)
    wrong = (soft < 0).any(axis=2) | ((totals > 0) & (abs(totals - 1) > ROUNDING))[..., 0]
    if wrong.any():
        item, source = np.argwhere(wrong)[0]
        raise InputError(
            f"Soft votes must be probabilities that add up to 1, or all 0 to abstain; those of source {source} "
            f"on item {item} are not. The axes are items x sources x classes."
        )
    return np.divide(soft, totals, out=soft, where=(totals > 0) & (abs(totals - 1) > 1e-5))


def hold_votes(checked: Any, n_items: int, n_classes: int) -> Votes:
    """Checked votes as ``Votes``."""
    check_limit("items times classes", n_items * n_classes)
    if checked is None:
        return Votes.from_sparse(sp.csr_array((n_items, 0), dtype=np.int16), n_classes)
    if sp.issparse(checked):
        index = np.int32 if checked.nnz < 2**31 else np.int64
        entries = (checked.data.astype(np.int16), checked.indices.astype(index), checked.indptr.astype(index))
        return Votes.from_sparse(sp.csr_array(entries, shape=checked.shape), n_classes)
    if checked.ndim == 2:
        return Votes.from_dense(checked, n_classes)
    return Votes.from_dense(np.where(checked.any(axis=2), checked.argmax(axis=2), -1), n_classes, checked)


def labels(values: ArrayLike | None, what: str) -> np.ndarray | None:
    """One number per item, or -1."""
    if values is None:
        return None
    array = _numbers(values, what)
    if array.ndim == 2 and array.shape[1] == 1:
        array = array[:, 0]
    if array.ndim != 1:
        raise InputError(f"{what} must hold one number per item, not an array of shape {array.shape}.")
    return _class_numbers(array, what).astype(np.int32)


def features(values: ArrayLike | None) -> np.ndarray | None:
    """Items x features, all finite."""
    if values is None:
        return None
    with np.errstate(over="ignore"):
        array = _numbers(values, "features").astype(np.float32, copy=False)
    if array.ndim == 1:
        array = array[:, None]
    if array.ndim != 2 or not array.shape[1]:
        raise InputError(f"features must be items x features, not of shape {array.shape}.")
    if not np.isfinite(array).all():
        item, column = np.argwhere(~np.isfinite(array))[0]
        raise InputError(f"Feature {column} of item {item} is missing or infinite. Fill it in, or drop the feature.")
    return array


def strings(values: Any, what: str) -> np.ndarray | None:
    """One string per item, empty where missing."""
    if values is None:
        return None
    array = np.asarray(values, dtype=object)
    if array.ndim != 1:
        raise InputError(f"{what} must be a list with one string per item.")
    return pd.Series(array, dtype=object).fillna("").map(str).to_numpy(dtype=object)


def columns(table: pd.DataFrame | None) -> pd.DataFrame | None:
    """A table of numbers and text, with a different name for each column."""
    if table is None:
        return None
    if not isinstance(table, pd.DataFrame):
        raise InputError("columns must be a DataFrame with a row per item.")
    table = table.set_axis(names(list(table.columns), table.shape[1], "columns", ""), axis=1).reset_index(drop=True)
    text = [name for name, cells in table.items() if not pd.api.types.is_numeric_dtype(cells)]
    return table.astype(dict.fromkeys(text, "str")) if table.shape[1] else None


def images(values: ArrayLike | None) -> np.ndarray | None:
    """N x H x W or N x H x W x 3 bytes."""
    if values is None:
        return None
    array = _numbers(values, "images")
    if array.ndim == 4 and array.shape[3] == 1:
        array = array[..., 0]
    if array.dtype != np.uint8 or not (array.ndim == 3 or (array.ndim == 4 and array.shape[3] == 3)):
        raise InputError(f"images must be uint8, N x H x W or N x H x W x 3, not {array.dtype} {array.shape}.")
    check_limit("pixels in an image", array.shape[1] * array.shape[2])
    return array


def ids(values: ArrayLike | None) -> pd.Index | None:
    """A different string for each item."""
    if values is None:
        return None
    index = pd.Index(values).astype(str).rename(None)
    if index.hasnans:
        raise InputError(f"Item {np.flatnonzero(index.isna())[0] + 1:,} has no id. Give every item one.")
    if not index.is_unique:
        raise InputError(f"Each item needs its own id, but these repeat: {listed(index[index.duplicated()].unique())}.")
    return index


def names(values: Sequence[object] | None, count: int, what: str, prefix: str) -> tuple[str, ...]:
    """``count`` different names; without any, ``prefix`` and a number."""
    given = tuple(f"{prefix}{number}" for number in range(count)) if values is None else tuple(map(str, values))
    if len(given) != count:
        raise InputError(f"{what} has {len(given):,} names, but the data has {count:,}.")
    if len(set(given)) < count:
        index = pd.Index(given)
        raise InputError(f"The names of {what} must differ, but these repeat: {listed(index[index.duplicated()])}.")
    return given


def item_count(arrays: Mapping[str, Any]) -> int:
    """The number of items, on which all the arrays must agree."""
    lengths = {name: array.shape[0] for name, array in arrays.items() if array is not None}
    if len(set(lengths.values())) > 1:
        sizes = ", ".join(f"{name} has {length:,}" for name, length in lengths.items())
        raise InputError(f"Every array needs one row per item, but {sizes}.")
    count = max(lengths.values(), default=0)
    if not count:
        raise InputError("There are no items. Give at least one row of data.")
    check_limit("items", count)
    return count


def classes(
    given: Sequence[object] | None, cast: Any, arrays: Mapping[str, np.ndarray | None], shares: np.ndarray | None
) -> tuple[str, ...]:
    """The class names, which must cover every class number in use."""
    needed, widths = {}, {}
    for name, array in {"votes": cast, **{key: arrays[key] for key in ("gold", "truth", "complementary")}}.items():
        if array is None or not array.size:
            continue
        if array.ndim == 3 or array.dtype == bool:
            widths[name] = array.shape[-1]
        else:
            needed[name] = int(array.max()) + (not sp.issparse(array))
    if shares is not None:
        widths["proportions"] = shares.shape[1]
    count = max([2, *needed.values(), *widths.values()]) if given is None else len(given)
    check_limit("classes", count, "Was a column of ids or free text taken for labels?")
    if count < 2:
        raise InputError("A task needs at least two classes. Name them all with classes=.")
    for name, size in needed.items():
        if size > count:
            raise InputError(f"{name} holds class {size - 1}, but the {count} classes are numbered 0 to {count - 1}.")
    for name, size in widths.items():
        if size != count:
            raise InputError(f"{name} has a column for {size} classes, but there are {count}.")
    return names(given, count, "classes", "")


def complementary(values: ArrayLike | None) -> np.ndarray | None:
    """A mask of items x classes, or columns of class numbers."""
    if values is None:
        return None
    array = _numbers(values, "complementary")
    if array.ndim not in (1, 2):
        raise InputError(f"complementary must hold one or several classes per item, not be of shape {array.shape}.")
    if array.dtype == bool and array.ndim == 2:
        return array
    return _class_numbers(array if array.ndim == 2 else array[:, None], "complementary")


def complementary_mask(checked: np.ndarray | None, n_classes: int) -> np.ndarray | None:
    """Checked complementary labels as a mask that leaves each item a class."""
    if checked is None:
        return None
    mask = checked
    if checked.dtype != bool:
        mask = np.zeros((len(checked), n_classes), bool)
        item, column = np.nonzero(checked >= 0)
        mask[item, checked[item, column]] = True
    if mask.all(axis=1).any():
        raise InputError(f"The complementary labels of item {mask.all(axis=1).argmax()} rule out every class.")
    return mask


def proportions(
    values: ArrayLike | None, bags: np.ndarray | None, bag_names: Sequence[object] | None = None
) -> np.ndarray | None:
    """Shares per bag, from rows that add up to 1, to 100 or to the bag's size."""
    if values is None and bags is None:
        return None
    if values is None or bags is None:
        raise InputError("bags and proportions go together: a bag number per item, and a row of classes per bag.")
    array = _numbers(values, "proportions").astype(float)
    if array.ndim != 2 or bags.max() >= len(array):
        raise InputError(f"proportions needs a row for each of the {bags.max() + 1:,} bags, not shape {array.shape}.")
    totals, sizes = array.sum(axis=1), np.bincount(bags[bags >= 0], minlength=len(array))
    readings = [abs(totals - 1) <= ROUNDING, abs(totals - 100) <= 100 * ROUNDING, totals == sizes]
    wrong = (~max(readings, key=np.count_nonzero) | (array < 0).any(axis=1)) & (sizes > 0)
    if wrong.any():
        bag = int(wrong.argmax())
        raise InputError(
            f"The proportions of bag {listed([bag if bag_names is None else bag_names[bag]])} add up to "
            f"{totals[bag]:g}. They must not be negative, and must add up to 1, to 100 or to its {sizes[bag]:,} "
            "items, in the same way for every bag."
        )
    return np.divide(array, totals[:, None], out=np.full_like(array, 1 / array.shape[1]), where=totals[:, None] > 0)
