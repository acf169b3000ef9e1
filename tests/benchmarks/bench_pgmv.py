"""CPU seconds of one bound and of each search, without the certificate, on real tasks and on large planted ones."""

import time
from contextlib import suppress

from tests.support import planted, real
from wsui.analysis.voting import with_flips
from wsui.errors import InputError
from wsui.methods.subsets.worst_case import worst_case
from wsui.methods.table import fit_model

TASKS = {
    "AwA2 bat/rat, 26 sources": lambda: real("awa2_pairs/awa2_bat_vs_rat", gold=346),
    "AwA2 walrus/bobcat, 51 sources": lambda: real("awa2_pairs/awa2_walrus_vs_bobcat", gold=422),
    "TREC rules, 68 sources, 6 classes": lambda: real("votes/wrench_trec", gold=400),
    "RTE crowd, 164 sources": lambda: real("votes/crowd_rte", gold=400),
    "3,000 sources": lambda: planted(items=3000, sources=3000),
    "100 classes, 20 sources": lambda: planted(items=5000, sources=20, classes=100, gold=400),
    "40 sources that abstain": lambda: planted(items=8000, sources=40, gold=3000, coverage=0.7),
    "1,000,000 items, 50 sources": lambda: planted(items=1_000_000, sources=50, gold=400),
}


def seconds(function, *arguments):
    start = time.process_time()
    function(*arguments)
    return time.process_time() - start


def main():
    fit_model(planted(), "pgmv-p")
    for name, make in TASKS.items():
        data, times = make(), {}
        for method in ("pgmv", "pgmv-p", "pgmv-d"):
            with suppress(InputError):
                times[method] = seconds(fit_model, data, method)
        times["plug-in of 5"] = seconds(worst_case, data, with_flips(data, range(5)))
        print(f"{name}: " + ", ".join(f"{what} {taken:.3f} s" for what, taken in times.items()))


if __name__ == "__main__":
    main()
