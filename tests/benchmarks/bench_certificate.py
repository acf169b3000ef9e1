"""How tight the certificate is on the 45 AwA2 tasks, and how often it and the plug-in value are exceeded."""

import pandas as pd

import wsui
from tests.support import real, shared, true_error


def main():
    tasks = [real(f"awa2_pairs/{path.stem}") for path in sorted(shared("data/awa2_pairs").glob("*.npz"))]
    rows = []
    for data in (task.reveal(gold, seed) for task in tasks for gold in (25, 100) for seed in range(3)):
        for method in ("pgmv-certified", "pgmv", "auto", "auto-certified"):
            result = wsui.fit(data, method)
            error, bound = true_error(data, result.labels), result.bound
            figures = {"true": error, "certified": bound.certified, "certificate exceeded": error > bound.certified}
            if method == "pgmv" and bound.plug_in is not None:
                figures |= {"plug-in": bound.plug_in, "plug-in exceeded": float(error > bound.plug_in)}
            rows.append({"gold": len(data.gold_items), "method": method, **figures})
    print((100 * pd.DataFrame(rows).groupby(["gold", "method"]).mean()).round(1).to_string())


if __name__ == "__main__":
    main()
