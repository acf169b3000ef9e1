"""Errors of auto: on 12 real sets beside the peers, with text, on the 45 AwA2 tasks, and on planted hard cases."""

import numpy as np
import pandas as pd

from tests.support import real, shared, true_error
from wsui.certificates.fitting import own_labels
from wsui.data.dataset import Dataset
from wsui.methods.table import fit_model

SEEDS = range(1000, 1010)
BUDGETS = (0, 25, 100, 400)
BEST_IN_THESIS = [85.5, 94.7, 96.7, 97.0, 99.0]


def peers(inputs):
    return pd.read_csv(shared("peers.csv")).query("inputs == @inputs")


def error(data, method="auto"):
    return 100 * true_error(data, own_labels(data, fit_model(data, method)))


def by_budget(data, method="auto", seeds=SEEDS):
    return {budget: np.mean([error(data.reveal(budget, seed), method) for seed in seeds]) for budget in BUDGETS}


def calibration_gap(data):
    proba, rest = fit_model(data, "auto").proba, data.gold < 0
    confidence, right = proba.max(axis=1)[rest], (proba.argmax(axis=1) == data.truth)[rest]
    return 100 * np.abs(np.bincount((confidence * 10).astype(int), confidence - right)).sum() / rest.sum()


def on_votes():
    theirs = peers("votes").query("method != 'prototype'")
    sets = {name: real(f"votes/{name}") for name in theirs["data"].unique()}
    table = pd.DataFrame({name: by_budget(data) for name, data in sets.items()}).T
    table.loc["mean"] = table.mean()
    for method in ("mv", "dawid-skene"):
        table.loc[f"mean of {method}"] = pd.DataFrame([by_budget(data, method) for data in sets.values()]).mean()
    for method, errors in theirs.groupby("method"):
        table.loc[f"mean of the peer {method}"] = errors.groupby("budget")["error"].mean()
    table.loc["best peer per set"] = theirs.groupby(["budget", "data"])["error"].min().groupby("budget").mean()
    print("Error in % by gold budget, from votes", table.round(1).to_string(), sep="\n")
    gaps = [calibration_gap(data.reveal(100, seed)) for data in sets.values() for seed in SEEDS]
    print(f"Mean gap between confidence and accuracy at 100 gold: {np.mean(gaps):.1f} points")


def with_text():
    names = peers("text")["data"].unique()
    table = pd.DataFrame({name: by_budget(real(f"votes/{name}", text=True), seeds=SEEDS[:5]) for name in names}).T
    print("\nError in % by gold budget, from votes and text", table.round(1).to_string(), sep="\n")


def on_awa2():
    def committee_potential(data):
        accuracy = np.clip((data.votes.dense() == data.truth[:, None]).mean(axis=0), 1e-3, 1 - 1e-3)
        return ((accuracy - 0.5) * np.log(accuracy / (1 - accuracy))).sum()

    tasks = sorted(
        (real(f"awa2_pairs/{path.stem}") for path in shared("data/awa2_pairs").iterdir()), key=committee_potential
    )
    table = pd.DataFrame({"best in the thesis": BEST_IN_THESIS}, index=range(1, 6))
    for method in ("auto", "gold-only"):
        errors = [[error(data.reveal(len(data) // 2, seed), method) for seed in SEEDS[:3]] for data in tasks]
        table[method] = 100 - np.reshape(errors, (5, -1)).mean(axis=1)
    table["auto's error over the thesis's"] = (100 - table["auto"]) / (100 - table["best in the thesis"])
    print("\nAwA2 accuracy in % per fifth, with half the items as gold", table.T.round(2).to_string(), sep="\n")


def on_hard_cases():
    rng = np.random.default_rng(SEEDS[0])

    def around(truth, accuracies):
        return truth[:, None] ^ (rng.random((len(truth), len(accuracies))) > np.array(accuracies))

    truth, rare = rng.integers(0, 2, 4000), (rng.random(4000) < 0.05).astype(int)
    good, weak = around(truth, [0.9, 0.85, 0.8]), around(truth, [0.6])
    cases = {
        "three good sources and a weak one": (np.c_[good, weak], truth),
        "the weak one four times": (np.c_[good, weak.repeat(4, axis=1)], truth),
        "four near copies of it": (np.c_[good, around(weak[:, 0], [0.97] * 4)], truth),
        "five loose copies of it": (np.c_[good, around(weak[:, 0], [0.85] * 5)], truth),
        "two of the three flipped": (np.c_[good ^ [1, 1, 0], weak], truth),
        "95/5 balance": (around(rare, [0.8] * 5), rare),
    }
    sets = {name: Dataset.from_arrays(votes, truth=labels) for name, (votes, labels) in cases.items()}
    table = pd.DataFrame({name: {"mv": error(data, "mv"), **by_budget(data)} for name, data in sets.items()}).T
    print("\nError in % on planted votes: majority vote, then auto by budget", table.round(1).to_string(), sep="\n")


def main():
    on_votes()
    with_text()
    on_awa2()
    on_hard_cases()


if __name__ == "__main__":
    main()
