"""Finding and correcting wrong labels, beside cleanlab on the same features. Needs the extra "bench".

cleanlab gets out-of-fold probabilities of logistic regression, at the penalty that best predicts the given labels.
"""

import time
import warnings

import numpy as np
import pandas as pd
from cleanlab.count import estimate_cv_predicted_probabilities
from cleanlab.filter import find_label_issues
from cleanlab.rank import get_label_quality_scores
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import average_precision_score, log_loss

import wsui
from tests.support import real, shared

NOISES = (("uniform", 0.1), ("uniform", 0.3), ("pair", 0.2), ("one class", 0.2))
PENALTIES = (1, 10)


def datasets():
    """Texts with their true classes, and the features that cleanlab's classifier reads."""
    for path in sorted(shared("data/texts").glob("*.csv")):
        table = pd.read_csv(path, keep_default_na=False)
        truth = np.unique(table["label"], return_inverse=True)[1]
        data = wsui.embed(wsui.Dataset.from_arrays(None, truth=truth, texts=table["text"].tolist()), "minilm")
        yield path.stem, data, data.embeddings.vectors
    sms = real("votes/wrench_sms", gold=0, text=True).take(np.arange(2000)).take_sources([])
    yield "sms, no embeddings", sms, TfidfVectorizer(sublinear_tf=True).fit_transform(sms.texts)


def corrupted(truth, kind, share):
    """Wrong labels are any other class, or the next one. With "one class", only the last class gets them."""
    rng, n_classes = np.random.default_rng(1), truth.max() + 1
    wrong = (rng.random(len(truth)) < share) & ((truth == n_classes - 1) | (kind != "one class"))
    return (truth + wrong * (rng.integers(1, n_classes, len(truth)) if kind == "uniform" else 1)) % n_classes


def by_wsui(data, given):
    data = wsui.add_sources(data, wsui.Dataset.from_arrays(given[:, None], classes=data.classes))
    return wsui.label_issues(data, 0)["p_wrong"].sort_index(), wsui.fit(data).labels


def by_cleanlab(features, given):
    fits = (estimate_cv_predicted_probabilities(features, given, LogisticRegression(C=C), seed=0) for C in PENALTIES)
    proba = min(fits, key=lambda proba: log_loss(given, proba))
    flagged = find_label_issues(given, proba, n_jobs=1)
    return -get_label_quality_scores(given, proba), np.where(flagged, proba.argmax(axis=1), given)


def main():
    warnings.simplefilter("ignore")
    rows = {}
    for name, data, features in datasets():
        for kind, share in NOISES:
            given = corrupted(data.truth, kind, share)
            row = rows[name, f"{share:.0%} {kind}"] = {("error", "given"): 100 * np.mean(given != data.truth)}
            for tool, find, items in (("wsui", by_wsui, data), ("cleanlab", by_cleanlab, features)):
                start = time.process_time()
                doubt, labels = find(items, given)
                row["CPU seconds", tool] = time.process_time() - start
                row["average precision", tool] = 100 * average_precision_score(given != data.truth, doubt)
                row["error", tool] = 100 * np.mean(labels != data.truth)
    table = pd.DataFrame(rows).T[["average precision", "error", "CPU seconds"]]
    print(table.round(1).to_string(), table.groupby(level=1, sort=False).mean().round(1).to_string(), sep="\n")


if __name__ == "__main__":
    main()
