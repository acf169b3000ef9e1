import pandas as pd

import wsui
from tests.support import planted
from wsui import jobs
from wsui.jobs.sweep import rows_of
from wsui.plots.kept import keep, kept_figures
from wsui.workspace import Workspace
from wsui.workspace.bundle import export_bundle, import_bundle


def test_a_job_gives_the_rows_of_the_function_and_moves_with_its_dataset(workspace, tmp_path):
    home, other = (workspace.add(planted(100, 3, seed=seed, name=f"task {seed}")) for seed in range(2))
    asked = {"methods": ["mv", "best-source"], "budgets": [0, "half"], "repeats": 2, "groups": 1}
    job = jobs.wait(jobs.submit(workspace, "sweep", {**asked, "others": [other]}, title="t", dataset_id=home))
    expected = wsui.sweep([workspace.load(home), workspace.load(other)], **asked, workers=1)
    figure = keep(workspace, home, wsui.plots.budget_curves(rows_of(job)))
    export_bundle(workspace, home, tmp_path / "a.wsui")
    theirs = Workspace(tmp_path / "theirs")
    (moved,) = jobs.list_jobs(theirs, import_bundle(theirs, tmp_path / "a.wsui"), "sweep")
    pd.testing.assert_frame_equal(rows_of(moved), expected, check_exact=True)
    assert [kept.spec for kept in kept_figures(theirs)[0]] == [figure.spec]
