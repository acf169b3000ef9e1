"""How many times the CPU time a search of an AwA2 task takes with one of its shortcuts switched off."""

from unittest.mock import patch

import numpy as np

from tests.benchmarks.bench_pgmv import seconds
from tests.support import real
from wsui.methods.subsets import closed_form, lower_bounds, steps
from wsui.methods.subsets.screen import plausible_pairs
from wsui.methods.table import fit_model


def unscreened(correlation, members):
    """The closed form holds only for feasible subsets, so those of three and five sources stay screened."""
    return plausible_pairs(correlation, members) if len(members) < 5 else np.ones_like(correlation[1:, 1:], bool)


WITHOUT = {
    "screen": ("pgmv-p", patch.object(steps, "plausible_pairs", unscreened)),
    "closed_form": ("pgmv-p", patch.object(closed_form, "VERTICES", {})),
    "lower_bounds": ("pgmv-p", patch.object(lower_bounds, "exceed", lambda _, rows, __: np.zeros(len(rows), bool))),
    "bulk": ("pgmv-d", patch.object(steps, "FEW", np.inf)),
}


def main():
    for task, gold in (("seal_vs_bluewhale", 581), ("bluewhale_vs_giraffe", 688), ("dolphin_vs_bobcat", 788)):
        data, ratios = real(f"awa2_pairs/awa2_{task}", gold=gold), {}
        usual = {method: min(seconds(fit_model, data, method) for _ in range(2)) for method in ("pgmv-p", "pgmv-d")}
        for name, (method, switched_off) in WITHOUT.items():
            with switched_off:
                ratios[name] = round(seconds(fit_model, data, method) / usual[method], 1)
        print(f"{task}, {len(data.sources)} sources: {ratios}")


if __name__ == "__main__":
    main()
