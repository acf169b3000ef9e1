"""How many targeted labels match the error of 100 random ones, scored on a half of the items that is never bought."""

import numpy as np
import pandas as pd

from tests.benchmarks.bench_auto import SEEDS, peers
from tests.support import real
from wsui.certificates.fitting import own_labels
from wsui.experiments.replay import replay_targeted
from wsui.methods.table import fit_model
from wsui.methods.targeting import targeting_advice

BUDGETS = [10, 20, 30, 40, 50, 60, 80, 100]
RANDOM_DRAWS = 4


def errors(data, seed):
    rng = np.random.default_rng(seed)
    scored, rest = np.array_split(rng.permutation(len(data)), 2)

    def error(labeled):
        return 100 * (own_labels(labeled, fit_model(labeled, "auto")) != data.truth)[scored].mean()

    draws = [data.with_gold(data.truth).keep_gold(rng.permutation(rest)[:100]) for _ in range(RANDOM_DRAWS)]
    targeted = map(error, replay_targeted(data, BUDGETS, seed, scored))
    return {"100 random": np.mean([error(draw) for draw in draws]), **dict(zip(BUDGETS, targeted, strict=True))}


def matching_budget(row):
    """The least budget from which targeted labels stay at least as good as 100 random ones."""
    worse = [budget for budget in BUDGETS if row[budget] > row["100 random"] + 1e-9]
    return next((str(budget) for budget in BUDGETS if budget > max(worse, default=0)), "over 100")


def report(inputs, seeds):
    sets = {name: real(f"votes/{name}", text=inputs == "text") for name in peers(inputs)["data"].unique()}
    table = pd.DataFrame(
        {name: pd.DataFrame([errors(data, seed) for seed in seeds]).mean() for name, data in sets.items()}
    ).T
    advised = pd.Series({name: targeting_advice(data)[0] for name, data in sets.items()})
    means = {"mean": table.mean()} | {f"mean, recommended: {yes}": part.mean() for yes, part in table.groupby(advised)}
    table = pd.concat([table, pd.DataFrame(means).T])
    shown = table.round(1).assign(matched_by=table.apply(matching_budget, axis=1), recommended=advised)
    print(f"Error in % of auto by targeted labels, from {inputs}", shown.to_string(na_rep=""), "", sep="\n")


def main():
    report("votes", SEEDS)
    report("text", SEEDS[:4])


if __name__ == "__main__":
    main()
