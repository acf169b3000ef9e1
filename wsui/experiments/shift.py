"""How new items differ from those that a model was fitted on."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import mannwhitneyu

from wsui.content.encoders import Encoder, Features, Matrix, has_content, term_counter, unit_rows
from wsui.content.fitting import first_content
from wsui.data.dataset import Dataset
from wsui.errors import listed
from wsui.methods.model import Model
from wsui.progress import Progress, part, silent

COMPARED = 2000
"""The most items on either side."""
LEAST_ITEMS = 20
FALSE_ALARM = 0.01
"""About how often items that are drawn alike are said to differ, in any measure."""
LEAST_GAP = 0.02
CONTENT = "Content"
_SOURCES_COMPARED = 50


class _Measure(NamedTuple):
    kind: str
    name: str
    old: float
    new: float
    p_value: float
    note: str = ""


def compare_items(model: Model, old: Any, new: Any, progress: Progress = silent) -> pd.DataFrame:
    """Compare new items with old ones in coverage, class shares, confidence and content. It needs no gold.

    Parameters
    ----------
    model
        A fitted or trained model, such as ``result.model``.
    old, new
        The items that it was fitted on, and others, in any form that it takes. Up to 2,000 of each are compared.
    progress
        Called with the share done and a few words.

    Returns
    -------
    DataFrame
        A row per measure: its ``kind`` and ``name``, the shares ``old`` and ``new``, whether it ``differs`` by more
        than chance and two points, and a ``note``. For the content, ``new`` is how often a classifier tells a new item
        from an old one, against 50% by chance.

    Examples
    --------
    >>> import wsui
    >>> old = Dataset.from_arrays([[0], [1]] * 50, classes=["ham", "spam"])
    >>> compare_items(wsui.fit(old, "mv").model, old, [[1]] * 50).query("differs")["name"].tolist()
    ['ham', 'spam']
    """
    sides = [model.as_dataset(_sample(model.read(items))) for items in (old, new)]
    probas = [model.apply(data, part(progress, 0.4 * side, 0.4 * (side + 1))) for side, data in enumerate(sides)]
    labels, measures = [model.decide(proba) for proba in probas], []
    if sides[0].sources and sides[0].sources == sides[1].sources:
        measures.append(_measure("Coverage", "Any vote", *(data.votes.per_item > 0 for data in sides)))
        for source in np.sort(np.argsort(-sides[0].votes.cast)[:_SOURCES_COMPARED]):
            votes = (data.votes.dense(sources=[source])[:, 0] >= 0 for data in sides)
            measures.append(_measure("Source coverage", sides[0].sources[source], *votes))
    for number, name in enumerate(model.classes):
        measures.append(_measure("Class share", name, *(given == number for given in labels)))
    measures.append(_measure("Confidence", "Mean confidence", *(proba.max(axis=1) for proba in probas)))
    progress(0.8, "Comparing the content")
    enough = min(map(len, sides)) >= LEAST_ITEMS
    table = pd.DataFrame([*measures, *(_content(model, *sides) if enough else ())])
    differs = (table["p_value"] < FALSE_ALARM / len(table)) & ((table["new"] - table["old"]).abs() >= LEAST_GAP)
    if model.content_encoders:  # It is surer of the content that it learned from than of any other, however alike.
        differs &= differs[table["kind"] != "Confidence"].any()
    return table.drop(columns="p_value").assign(differs=differs & enough)


def verdict(table: pd.DataFrame, n_new: int) -> str:
    """The table of ``compare_items`` in plain sentences, the largest difference of each kind first."""
    if n_new < LEAST_ITEMS:
        return f"It takes {LEAST_ITEMS} new items to tell whether they differ from the old."
    found = table.assign(gap=(table["new"] - table["old"]).abs().round(6))[table["differs"]]
    if found.empty:
        return "They look like the old items."
    worst = found.sort_values(["gap", "new"], ascending=False).drop_duplicates("kind").sort_index()
    return " ".join(["They differ from the old items.", *(_sentence(row) for row in worst.itertuples())])


def _sentence(row: Any) -> str:
    shares = f"{row.new:.0%} of them, against {row.old:.0%}."
    return {
        "Coverage": f"There is a vote on {shares}",
        "Source coverage": f"{listed([row.name])} votes on {shares}",
        "Class share": f"{listed([row.name])} is the label of {shares}",
        "Confidence": f"The model's mean confidence is {row.new:.0%}, against {row.old:.0%}.",
        CONTENT: f"By their content, they can be told from the old ones {row.new:.0%} of the time. {row.note}".strip(),
    }[row.kind]


def _sample(data: Dataset) -> Dataset:
    if len(data) <= COMPARED:
        return data
    return data.take(np.sort(np.random.default_rng(0).choice(len(data), COMPARED, replace=False)))


def _measure(kind: str, name: str, old: np.ndarray, new: np.ndarray) -> _Measure:
    old, new = old.astype(float), new.astype(float)
    p_value = mannwhitneyu(old, new, method="asymptotic").pvalue if np.ptp(np.r_[old, new]) else 1.0
    return _Measure(kind, name, old.mean(), new.mean(), float(p_value))


def _content(model: Model, old: Dataset, new: Dataset) -> Iterator[_Measure]:
    """A test for the features or images, and one for the words."""
    if encoder := _encoder_of_other_content(model, old, new):
        measure, slopes = _told_apart(encoder.kind, np.vstack([encoder.vectors(old), encoder.vectors(new)]), len(old))
        most = isinstance(encoder, Features) and encoder.names[np.abs(slopes).argmax()]
        yield measure._replace(note=f"{listed([most])} differs most." if most else "")
    if old.texts is None or new.texts is None:
        return
    counter = term_counter(min_df=2, binary=True)  # Of both sides, as the model knows none of the new words.
    try:
        counts = counter.fit_transform(np.concatenate([old.texts, new.texts]))
    except ValueError:  # No term occurs twice.
        return
    measure, slopes = _told_apart("words", unit_rows(counts), len(old))
    terms = pd.Series(slopes, counter.get_feature_names_out())
    words = terms[terms.index.str.fullmatch(r"\w+")].nlargest(3)
    telling = words.index[words > words.max() / 2]
    yield measure._replace(note=f"They use {listed(telling)} more." if len(telling) else "")


def _encoder_of_other_content(model: Model, old: Dataset, new: Dataset) -> Encoder | None:
    """The model's own; or else the old items', unless that would run a pretrained network."""
    if own := [encoder for encoder in model.content_encoders if encoder.kind != "texts"]:
        return own[0]
    if old.features is None and not old.has_images:
        return None
    content = first_content(old)
    if content and content.kind in ("features", "images") and has_content(new, content.kind):
        return content.encoder
    return None


def _told_apart(by: str, vectors: Matrix, n_old: int) -> tuple[_Measure, np.ndarray]:
    """A classifier two-sample test, fitted on half of each side and scored by its AUC on the rest; and its slopes."""
    from sklearn.linear_model import LogisticRegression

    is_new = np.arange(vectors.shape[0]) >= n_old
    tested = np.concatenate([np.random.default_rng(0).permutation(size) % 2 == 0 for size in np.bincount(is_new)])
    classifier = LogisticRegression(class_weight="balanced", max_iter=300).fit(vectors[~tested], is_new[~tested])
    scores, new_tested = classifier.decision_function(vectors[tested]), is_new[tested]
    test = mannwhitneyu(scores[new_tested], scores[~new_tested], alternative="greater", method="asymptotic")
    apart = test.statistic / (new_tested.sum() * (~new_tested).sum())
    return _Measure(CONTENT, f"Told apart by {by}", 0.5, float(apart), float(test.pvalue)), classifier.coef_[0]
