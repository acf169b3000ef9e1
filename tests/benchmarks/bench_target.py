"""Labeling to at most 5% wrong on real data: the share labeled by hand, and how good its forecast is."""

import numpy as np
import pandas as pd

import wsui
from tests.support import SHARED, real
from wsui.experiments.target import labels_after

SEEDS = (0, 1)


def datasets():
    peers = pd.read_csv(SHARED / "peers.csv").query("inputs == 'target' and method == 'pac-labeling'")
    for name, pac in zip(peers["data"], peers["error"], strict=True):
        yield name, pac, real(f"votes/{name}", gold=0, text="text" in np.load(SHARED / f"data/votes/{name}.npz"))
    yield "misinfo", 82, wsui.hide_gold(wsui.load(SHARED / "data/llm/misinfo.csv"))


def one_run(data, seed):
    result = wsui.label_to_target(data, 0.05, seed=seed)
    rounds, taken = result.data.annotation.rounds, len(result.data.gold_items)
    drawn = np.cumsum([len(one.draws) for one in rounds])
    forecasts = drawn + [labels_after(rounds[: end + 1]) for end in range(len(rounds))]
    later = forecasts[np.searchsorted(drawn, [100, taken / 4, taken / 2]).clip(max=len(rounds) - 1)]
    return taken / len(data), np.mean(result.labels != data.truth), forecasts[0] / taken, *(later / taken)


def main():
    forecasts = ["forecast at 0", "at 100 labels", "at a quarter", "at half"]
    rows = [(name, pac / 100, *one_run(data, seed)) for name, pac, data in datasets() for seed in SEEDS]
    runs = pd.DataFrame(rows, columns=["data", "PAC labeling", "by hand", "error", *forecasts])
    print(runs.groupby("data", sort=False).mean().round(3).to_string())
    print(f"By hand, without misinfo: {runs.loc[runs['data'] != 'misinfo', 'by hand'].mean():.1%}")
    print(f"Target missed in {(runs['error'] > 0.05).sum()} of {len(runs)} runs")
    print("Forecasts within a third of the cost:", ((runs[forecasts] - 1).abs() <= 1 / 3).mean().round(2).to_dict())


if __name__ == "__main__":
    main()
