"""The errors of AMCL, ALL and minimax on real votes, and ALL's row of the thesis's Table 1."""

import numpy as np

from tests.support import real, shared, true_error
from wsui.analysis.sources import committee_potential
from wsui.certificates.fitting import own_labels
from wsui.data.dataset import Dataset
from wsui.methods.table import fit_model

METHODS = ("mv", "amcl-cc", "amcl-lr", "all", "minimax")


def error(data, method):
    return 100 * true_error(data, own_labels(data, fit_model(data, method)))


def with_validation_as_gold(name):
    arrays = np.load(shared(f"data/votes/{name}.npz"))
    votes, truth, split = (arrays[key][arrays["split"] < 2] for key in ("votes", "gold", "split"))
    return Dataset.from_arrays(votes, np.where(split == 1, truth, -1), truth=truth)


def row(title, draws):
    print(f"| {title} |", *(f"{np.mean([error(data, method) for data in draws]):.1f} |" for method in METHODS))


def main():
    print("| Error, % |", *(f"`{method}` |" for method in METHODS))
    for name in ("domainnet_an2024", "all_cardio"):
        row(f"{name}, validation split as gold", [with_validation_as_gold(name)])
    for name, text in (("domainnet_an2024", False), ("crowd_rte", False), ("wrench_youtube", True)):
        row(f"{name}, 100 gold", [real(f"votes/{name}", 100, seed, text) for seed in range(5)])
    tasks = [real(f"awa2_pairs/{path.stem}") for path in sorted(shared("data/awa2_pairs").glob("*.npz"))]
    tasks.sort(key=lambda data: committee_potential(data, data.truth))
    errors = [error(data.reveal(len(data) // 2), "all") for data in tasks]
    print("ALL on AwA2, accuracy per fifth:", (100 - np.reshape(errors, (5, -1)).mean(axis=1)).round(1))


if __name__ == "__main__":
    main()
