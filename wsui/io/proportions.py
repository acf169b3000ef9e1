"""A table of counts, shares or percentages of each class per bag."""

import re
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa

from wsui.data import validation
from wsui.data.ids import locate
from wsui.errors import InputError, counted, listed
from wsui.io.classes import Classes
from wsui.io.reading import Reading
from wsui.io.roles import Roles
from wsui.io.table import Column

_UNIT = r"(p|n|count|share|prop|proportion|percent|pct|class)"
_AROUND_A_CLASS = re.compile(rf"(?i)^{_UNIT}[_ ]|[_ ](count|share|percent|pct)$|\s*\(?%\)?$|^%\s*")


@dataclass(frozen=True, eq=False)
class Proportions:
    """``amounts`` has a row for each of the ``bags`` and a column for each of the ``words``."""

    file: str
    bags: pd.Index
    words: np.ndarray
    amounts: np.ndarray


def read_proportions(roles: Roles, reading: Reading) -> Proportions:
    roles.table = roles.table.take(np.setdiff1d(np.arange(len(roles.table)), roles.table.empty_rows()))
    file, bag, columns = roles.table.file, roles.one("bag"), roles.having("proportion")
    if bag is None or not columns or not len(bag):
        raise InputError(f"{file!r} needs a column 'bag', a column for each class, and a row for each bag.")
    if len(bag.values) < len(bag):
        repeated = bag.values[np.bincount(bag.codes[bag.codes >= 0], minlength=len(bag.values)) > 1]
        cause = f"{listed(repeated)} has several" if len(repeated) else "a row names no bag"
        raise InputError(f"{file!r} needs one row for each bag, with a column for each class, but {cause}.")
    amounts = np.stack([column.numbers(file, reading.options.decimal) for column in columns], axis=1)
    names = [_AROUND_A_CLASS.sub("", column.name) or column.name for column in columns]
    return proportions_of(file, bag.values, names, np.nan_to_num(amounts), reading)


def proportions_of(file: str, bags: pd.Index, classes: list[str], amounts: np.ndarray, reading: Reading) -> Proportions:
    words = reading.vocabulary.encode(Column("the classes", pa.array(classes, pa.string())), file)
    return Proportions(file, bags, words, amounts)


def bag_numbers(
    names: np.ndarray, table: Proportions, classes: Classes, reading: Reading
) -> tuple[np.ndarray, np.ndarray]:
    """Each item's bag, or -1, and each bag's shares of the classes."""
    codes, distinct = pd.factorize(pd.Series(names, dtype="str").where(names != ""))
    place = locate(pd.Index(distinct, dtype="str"), table.bags)
    if not (place >= 0).any():
        raise InputError(f"None of the bags of {table.file!r} ({listed(table.bags, 3)}) is an item's bag.")
    if (place < 0).any():
        reading.warn(f"{table.file!r} lacks the bags {listed(distinct[place < 0])}, so their items are in no bag.")
    used = np.unique(place[place >= 0])
    if len(idle := table.bags.delete(used)):
        reading.warn(f"Left out {counted(len(idle), 'bag')} of {table.file!r} without items: {listed(idle)}.")
    bags = np.append(np.where(place >= 0, np.searchsorted(used, place), -1), -1)[codes]
    amounts, class_of = np.zeros((len(used), len(classes.names))), classes.of_label[table.words]
    np.add.at(amounts.T, class_of[class_of >= 0], table.amounts[used][:, class_of >= 0].T)
    if len(table.words) == 1 and len(classes.names) == 2 and amounts.max() <= 1 and class_of[0] >= 0:
        amounts[:, 1 - class_of[0]] = 1 - amounts[:, class_of[0]]
    shares = validation.proportions(amounts, bags, table.bags[used].tolist())
    assert shares is not None
    return bags, shares
