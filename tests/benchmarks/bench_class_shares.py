"""The 95% interval for a class's share on real votes: coverage and width, beside ppi_py and the gold alone.

Every method gets the same fixed model, `auto` without gold, and the same random gold.
"""

import numpy as np
import pandas as pd
from ppi_py import ppi_mean_ci

import wsui
from tests.support import real
from wsui.analysis.intervals import exact_interval
from wsui.analysis.metrics import confusion
from wsui.experiments.per_class import corrected_shares

DRAWS = 200


def intervals(truth, proba, items):
    labels, size = proba.argmax(axis=1), proba.shape[1]
    counts, known = confusion(labels[items], truth[items], size), (truth[items] == 1).astype(float)
    ours = corrected_shares(counts, np.bincount(labels, minlength=size) / len(labels), 0.95)
    yield "wsui", *ours.loc[1, ["low", "high"]]
    for name, predicted in (("ppi_py, labels", (labels == 1).astype(float)), ("ppi_py, probabilities", proba[:, 1])):
        yield name, *np.ravel(ppi_mean_ci(known, predicted[items], np.delete(predicted, items), alpha=0.05))
    yield "gold alone", *map(float, exact_interval(known.sum(), len(items)))


def main():
    rows, rng = [], np.random.default_rng(0)
    for name in ("crowd_product", "crowd_web", "wrench_sms", "wrench_youtube", "wrench_trec"):
        data = real(f"votes/{name}", gold=0)
        proba, share = wsui.fit(data).proba, np.mean(data.truth == 1)
        for gold in np.repeat([30, 100, 400], DRAWS):
            for method, low, high in intervals(data.truth, proba, rng.choice(len(data), gold, replace=False)):
                rows.append((name, gold, method, 100 * (low <= share <= high), 100 * (high - low)))
    runs = pd.DataFrame(rows, columns=["data", "gold", "method", "coverage", "width"])
    per_set = runs.groupby(["gold", "method", "data"]).mean().groupby(["gold", "method"])
    print(per_set.mean().assign(worst_coverage=per_set["coverage"].min()).round(1).to_string())


if __name__ == "__main__":
    main()
