"""How often a user who skips hard items, mixes the queues and stops at a target is misled by the certificate."""

import tempfile

from tests.simulated_user import impatient_run
from wsui.workspace import Workspace

CASES = (
    ("mv", 0.0, -0.005, 100),
    ("mv", 0.0, 0.08, 100),
    ("mv", 0.7, 0.12, 100),
    ("auto", 0.7, 0.12, 30),
)


def main():
    with tempfile.TemporaryDirectory() as folder:
        workspace = Workspace(folder)
        for case, (method, skipping, margin, count) in enumerate(CASES):
            runs = [impatient_run(workspace, 1000 * case + run, margin, method, 30, skipping) for run in range(count)]
            print(
                f"{method}, skipping {skipping:.0%} of the hard items, target {100 * margin:+g} points from the true "
                f"error, {count} runs: stopped {sum(run.stopped for run in runs)}, "
                f"misled {sum(run.misled for run in runs)}, "
                f"certificate ever wrong {sum(run.ever_wrong for run in runs)}, "
                f"naive bound ever wrong {sum(run.naive_wrong for run in runs)}",
                flush=True,
            )


if __name__ == "__main__":
    main()
