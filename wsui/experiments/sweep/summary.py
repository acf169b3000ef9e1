"""From a sweep's rows to mean curves and the table of methods by group."""

from collections.abc import Mapping

import pandas as pd

from wsui.errors import InputError, counted, unknown
from wsui.experiments.sweep.plan import full_prices
from wsui.experiments.sweep.series import NOUNS, series_named

MEASURES = {"accuracy": "Accuracy", "f1": "Macro F1", "certified": "Certified error"}


def measure_title(rows: pd.DataFrame, measure: str) -> str:
    """A measure's name, with the confidence where it has one."""
    if measure == "certified" and "confidence" in rows and len(rows):
        return f"{MEASURES[measure]} at {100 * rows['confidence'].iloc[0]:g}% confidence"
    return MEASURES[measure]


def one_group(rows: pd.DataFrame, group: int | None = None) -> pd.DataFrame:
    """The rows of a group of datasets, which need not be named where there is one."""
    groups = sorted(set(rows["group"]))
    if group is None and len(groups) == 1:
        return rows
    if group not in groups:
        raise InputError(f"Name one of this sweep's groups, from 1 to {len(groups)}." if groups else "No cell is done.")
    return rows[rows["group"] == group]


def group_names(rows: pd.DataFrame) -> dict[int, str]:
    """Each group's name: its dataset's, or its size and its range of committee potential."""
    names = {}
    for group, part in rows.drop_duplicates(["group", "dataset", "potential"]).groupby("group"):
        low, high = part["potential"].agg(["min", "max"])
        many = f"{counted(len(part), 'task')}, committee potential {low:.1f} to {high:.1f}"
        names[int(group)] = many if len(part) > 1 else str(part["dataset"].iloc[0])
    return names


def mean_curves(
    rows: pd.DataFrame, measure: str = "accuracy", prices: Mapping[str, float] | None = None
) -> pd.DataFrame:
    """Per group, method and budget: the ``mean`` over the repeats, its standard ``error``, and the cells ``failed``.

    Within a repeat, the datasets of a group are averaged first. ``prices`` replace those of the sweep in ``cost``.
    """
    if measure not in MEASURES:
        raise unknown("measure", measure, MEASURES)
    if prices is not None:
        rows = rows.assign(cost=rows["labels"] * rows["buys"].map(full_prices(prices)))
    point = ["group", "method", "budget"]
    by_point = rows.assign(failed=rows["failure"].fillna("") != "").groupby(point, sort=False)
    curves = by_point.agg(labels=("labels", "mean"), cost=("cost", "mean"), failed=("failed", "sum"))
    repeats = rows.groupby([*point, "repeat"], sort=False)[measure].mean().groupby(point, sort=False)
    curves = curves.assign(mean=repeats.mean(), error=repeats.sem(), repeats=repeats.count()).reset_index()
    order = {method: place for place, method in enumerate(rows["method"].unique())}
    curves = curves.sort_values(point, key=lambda column: column.map(order) if column.name == "method" else column)
    return curves.drop_duplicates(["group", "method", "labels"]).reset_index(drop=True)


def summary_table(rows: pd.DataFrame, measure: str = "accuracy", *, titles: bool = False) -> pd.DataFrame:
    """Tabulate a sweep as percentages, mean ± standard error.

    Parameters
    ----------
    rows : DataFrame
        What ``sweep`` returned.
    measure : {"accuracy", "f1", "certified"}
    titles : bool
        Head the columns with the methods' titles, such as "Majority vote", and not their names.

    Returns
    -------
    DataFrame
        A column per method, and a row per budget or, with several groups, per group at its largest budget.

    Examples
    --------
    >>> import wsui
    >>> data = wsui.Dataset.from_arrays([[0], [1]] * 10, truth=[0, 1] * 10)
    >>> summary_table(wsui.sweep(data, ["mv"], [2, 5]))["mv"].to_dict()
    {2: '100.0 ± 0.0', 5: '100.0 ± 0.0'}
    """
    curves, names = mean_curves(rows, measure), group_names(rows)
    curves["text"] = [mean_and_error(*point) for point in curves[["mean", "error", "failed"]].itertuples(index=False)]
    curves["text"] += [_bought(*point) for point in curves[["method", "labels"]].itertuples(index=False)]
    if len(names) > 1:
        curves, index = curves.drop_duplicates(["group", "method"], keep="last"), "group"
    else:
        index = "budget"
    table = curves.pivot(index=index, columns="method", values="text")[curves["method"].unique()].fillna("")
    table.columns = pd.Index([series.title if titles else series.label for series in map(series_named, table.columns)])
    return table.rename(index=names).rename_axis("Datasets") if len(names) > 1 else table.rename_axis("Budget")


def failures(rows: pd.DataFrame) -> dict[str, str]:
    """For each reason that cells failed with, a sentence on which ones."""
    found = {}
    for reason, cells in rows[rows["failure"].fillna("") != ""].groupby("failure", sort=False):
        methods = ", ".join(series_named(method).title for method in cells["method"].unique())
        budgets = sorted({int(budget) for budget in cells["budget"]})
        where = f"{'budgets' if len(budgets) > 1 else 'budget'} {', '.join(map(str, budgets))}"
        found[str(reason)] = f"{methods} failed in {counted(len(cells), 'cell')}, at {where}."
    return found


def _bought(method: str, labels: float) -> str:
    """Weak labels may run out before the budget does, so their cells say how many there were."""
    buys = series_named(method).buys
    return "" if buys == "gold" else f" ({counted(round(labels), NOUNS[buys])})"


def mean_and_error(mean: float, error: float, failed: int) -> str:
    """A cell of a table, in percent."""
    if pd.isna(mean):
        return "failed" if failed else ""
    text = f"{100 * mean:.1f}" if pd.isna(error) else f"{100 * mean:.1f} ± {100 * error:.1f}"
    return f"{text} ({failed} failed)" if failed else text
