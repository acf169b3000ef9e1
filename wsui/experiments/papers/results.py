"""What a reproduction found, as a table and a sentence, beside what was published."""

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import pandas as pd

from wsui.errors import counted
from wsui.experiments.papers.table import BAG_SIZES, EXPERIMENTS, TABLE_1, Experiment, table_1
from wsui.experiments.sweep.series import series_named
from wsui.experiments.sweep.summary import failures, mean_and_error, mean_curves
from wsui.methods.table import title

HERE, PUBLISHED = "here", "published"
_AT_THE_END = "accuracy in % at the largest budget"
GRADIENT_COLUMNS = {"bias": "Squared bias", "variance": "Variance", "mse": "Mean squared error", "cosine": "Cosine"}


@dataclass(frozen=True, eq=False)
class Reproduction:
    """The ``rows`` of an experiment: those of its sweeps or, for "gradients", of ``gradient_errors``.

    Attributes
    ----------
    table : DataFrame
        The result as text, with the published values in rows of their own.
    finding : str
    notes : list of str
        What it ran on, how that differs from the paper, and what failed.
    """

    name: str
    rows: pd.DataFrame = field(repr=False)

    @property
    def experiment(self) -> Experiment:
        return EXPERIMENTS[self.name]

    @property
    def table(self) -> pd.DataFrame:
        return self._summary[0]

    @property
    def finding(self) -> str:
        return self._summary[1]

    @property
    def caption(self) -> str:
        """The table's title."""
        what = {"gradients": "means over the epochs", "groups": _AT_THE_END, "tasks": _AT_THE_END}
        theirs = ", published on AwA2" * (self.experiment.shows in ("table", "groups"))
        measure = what.get(self.experiment.shows, "accuracy in %")
        return f"{self.experiment.title}, here on {self._data}{theirs} ({measure})"

    @property
    def _data(self) -> str:
        names = self.rows["dataset"].unique()
        return str(names[0]) if len(names) == 1 else counted(len(names), "task")

    @property
    def notes(self) -> list[str]:
        rows = self.rows
        ran = f"Run here on {self._data}" + f", such as {rows['dataset'].iloc[0]}" * (rows["dataset"].nunique() > 1)
        if "repeat" in rows and (repeats := rows["repeat"].nunique()) > 1:
            ran += f", as the mean ± standard error of {repeats} repeats"
        notes = [f"{ran}. Published by {self.experiment.paper}, on {_PUBLISHED_ON[self.experiment.reads]}."]
        if self.experiment.reads == "pairs" and "content" in rows and not rows["content"].all():
            notes.append("Some tasks have no features, so there the logistic models learn from the votes instead.")
        if "cosine" in rows:
            notes.append(
                "The cosine is with the true labels' gradient. The slides speak of the 0/1 loss as the target."
            )
        return notes + [f"{which} {reason}" for reason, which in (failures(rows) if "failure" in rows else {}).items()]

    @cached_property
    def points(self) -> pd.DataFrame:
        """Per group or model, and method: the ``mean``, its ``error`` and both as ``text``, at the largest budget."""
        rows = self.rows.assign(group=self.rows["model"]) if "model" in self.rows else self.rows
        last = mean_curves(rows).drop_duplicates(["group", "method"], keep="last")
        texts = [mean_and_error(*point) for point in last[["mean", "error", "failed"]].itertuples(index=False)]
        series = last["method"].map(series_named)
        return last.assign(text=texts, method=[one.method for one in series], size=[one.bag_size for one in series])

    @cached_property
    def _summary(self) -> tuple[pd.DataFrame, str]:
        table, finding = _SUMMARIES[self.experiment.shows](self)
        failed = "accuracy" in self.rows and self.rows["accuracy"].isna().all()
        return table.fillna(""), "Every cell failed." if failed else finding


def task_names(rows: pd.DataFrame) -> dict[int, str]:
    """Each task's name by its group, after the number of the thesis's figure where it has one."""
    tasks = rows.drop_duplicates("group")[["group", "figure", "dataset"]].itertuples(index=False)
    return {group: f"Figure {figure}: {name}" if figure else str(name) for group, figure, name in tasks}


def _table(rows: dict[tuple, dict], *labels: str) -> pd.DataFrame:
    index = pd.MultiIndex.from_tuples(list(rows), names=labels)
    return pd.DataFrame(list(rows.values()), index)


def _texts(points: pd.DataFrame) -> dict[str, str]:
    return dict(zip(points["method"].map(title), points["text"], strict=True))


def _means(result: Reproduction, index: str = "group") -> pd.DataFrame:
    return result.points.pivot(index=index, columns="method", values="mean")


def _lead(*gaps: float) -> str:
    """Differences of accuracy, in words.

    >>> _lead(0.012), _lead(-0.02, 0.004), _lead(0, 0.0001)
    ('1.2 points ahead', 'between 2.0 points behind and 0.4 points ahead', 'level')
    """
    if not (points := sorted({round(100 * gap, 1) for gap in gaps if pd.notna(gap)})):
        return "without a result"
    ends = [f"{abs(end)} points {'ahead' if end > 0 else 'behind'}" if end else "level" for end in points]
    return ends[0] if len(ends) == 1 else f"between {ends[0]} and {ends[-1]}"


def _groups(result: Reproduction) -> tuple[pd.DataFrame, str]:
    rows: dict[tuple, dict] = {}
    for group, points in result.points.groupby("group"):
        name = {1: "1, hardest", len(TABLE_1): f"{group}, easiest"}.get(group, str(group))
        theirs = {method: values for method, values in table_1(group).items() if method in result.experiment.methods}
        rows[name, HERE] = _texts(points)
        rows[name, PUBLISHED] = {title(method): f"{mean} ± {error}" for method, (mean, error) in theirs.items()}
    hardest = _means(result).iloc[0].fillna(0).sort_values(ascending=False, kind="stable")
    first, second = hardest.index[:2]
    finding = f"On the hardest fifth of the tasks, {title(first)} leads with {hardest[first]:.1%}."
    if first not in table_1(1):
        finding += f" Of the thesis's methods, {title(second)} does, with {hardest[second]:.1%}."
    return _table(rows, "Group", "Result"), finding


def _tasks(result: Reproduction) -> tuple[pd.DataFrame, str]:
    names, means, ours = task_names(result.rows), _means(result), result.experiment.methods[0]
    rows = {(names[group], f"{one['labels'].max():,.0f}"): _texts(one) for group, one in result.points.groupby("group")}
    gaps = means[ours] - means.drop(columns=ours).max(axis=1)
    finding = f"At the largest budget, against the best other method, {title(ours)} is {_lead(*gaps)}."
    return _table(rows, "Task", "Gold"), finding


def _bags(result: Reproduction) -> tuple[pd.DataFrame, str]:
    rows: dict[tuple, dict] = {}
    for method, points in result.points.groupby("method", sort=False):
        here = f"{result.rows['dataset'].iloc[0]}, {points['group'].iloc[0]}, {HERE}"
        rows[here, title(method)] = dict(zip(points["size"], points["text"], strict=True))
    for (data, method), values in result.experiment.published.items():
        rows[f"{data}, {PUBLISHED}", title(method)] = {n: f"{v:.1f}" for n, v in zip(BAG_SIZES, values, strict=True)}
    plain, vat = (_means(result, "size")[method] for method in result.experiment.methods)
    table = _table(rows, "Data", "Method").rename(columns="Bags of {}".format)
    return table, f"Across {counted(len(vat), 'bag size')}, VAT is {_lead(*(vat - plain))}."


def _losses(result: Reproduction) -> tuple[pd.DataFrame, str]:
    methods, here = result.experiment.methods, f"{result.rows['dataset'].iloc[0]}, {HERE}"
    rows = {(here, model): _texts(points) for model, points in result.points.groupby("group")}
    for (data, model), values in result.experiment.published.items():
        rows[f"{data}, {PUBLISHED}", model] = {title(m): f"{v:.1f}" for m, v in zip(methods, values, strict=True)}
    gains = _means(result)[methods[1]] - _means(result)[methods[0]]
    words = (f"{_lead(gain)} with {model}" for model, gain in gains.items())
    return _table(rows, "Data", "Model"), f"Against the unbiased risk, the surrogate loss is {' and '.join(words)}."


def _gradients(result: Reproduction) -> tuple[pd.DataFrame, str]:
    means = result.rows.groupby("method", sort=False)[list(GRADIENT_COLUMNS)].mean()
    shown = means.round(9).map("{:.3g}".format).rename(columns=GRADIENT_COLUMNS)
    rows = {(HERE, title(method)): dict(values) for method, values in shown.iterrows()}
    for (method,), words in result.experiment.published.items():
        rows[PUBLISHED, title(method)] = dict(zip(GRADIENT_COLUMNS.values(), words, strict=True))
    unbiased, surrogate = (means.loc[method] for method in result.experiment.methods[:2])
    ratio = unbiased["variance"] / surrogate["variance"]
    return _table(rows, "Result", "Loss"), (
        f"The unbiased risk's gradient has {ratio:,.{0 if ratio >= 10 else 1}f} times the variance of "
        f"the surrogate loss's. Their cosines with the true gradient are {unbiased['cosine']:.2f} and "
        f"{surrogate['cosine']:.2f}."
    )


_PUBLISHED_ON = {
    "pairs": "pairs of AwA2's unseen classes",
    "domains": "five classes of DomainNet",
    "items": "its own data, networks and schedules",
}
_SUMMARIES: dict[str, Callable[[Reproduction], tuple[pd.DataFrame, str]]] = {
    "table": _groups,
    "groups": _groups,
    "tasks": _tasks,
    "bags": _bags,
    "losses": _losses,
    "gradients": _gradients,
}
