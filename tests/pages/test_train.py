import json
import os
import subprocess
import sys
import time
from dataclasses import asdict, replace

import numpy as np
import pandas as pd
import pytest

from tests.jobs.test_datasets import domain_folder
from tests.support import ROOT, planted
from wsui import jobs
from wsui.data.dataset import Dataset
from wsui.data.demos import demo
from wsui.experiments.first_look import learning_curve
from wsui.jobs import runs
from wsui.jobs.kinds import KINDS, Kind
from wsui.jobs.recipe import Recipe
from wsui.methods.table import TRAINING_METHODS

TABS = ["Runs", "Compare", "Diagnostics", "From images"]


@pytest.fixture(autouse=True)
def quick(monkeypatch, workspace):
    """No torch: the device has a made-up name, and what is launched only waits to be cancelled."""
    from wsui.ui.train import device

    monkeypatch.setattr(device, "computed_once", lambda key, compute, caption: f"Test {key[1]}")
    for kind in list(KINDS):
        monkeypatch.setitem(KINDS, kind, Kind("tests.jobs.functions:hold"))
    yield
    for dataset_id in (None, *(entry.id for entry in workspace.datasets())):
        for job in jobs.list_jobs(workspace, dataset_id):
            jobs.cancel(job)


def labeled(widgets, label):
    return next(widget for widget in widgets if widget.label == label)


def words(app):
    assert not app.exception
    return " ".join(part.value for part in (*app.markdown, *app.caption, *app.info, *app.warning, *app.error))


def titles(*methods):
    return [TRAINING_METHODS[name].title for name in methods]


def stored_run(workspace, dataset_id, number, accuracy, state="done", message="", **made):
    data = workspace.load(dataset_id)
    folder = workspace.folder(dataset_id) / "jobs" / f"train-{number}"
    folder.mkdir(parents=True)
    params = {"number": number, "recipe": asdict(Recipe("end-model", model="linear", seed=number, **made))}
    spec = {"kind": "train", "title": f"Run {number}", "created": f"2026-01-0{number}T00:00:00+00:00", "params": params}
    (folder / "job.json").write_text(json.dumps(spec | {"fingerprint": data.fingerprint}))
    result = asdict(runs.RunSummary("CPU", 100, 600, accuracy, 0.5, ("A *note*.",)))
    status = {"state": state, "done": 1, "message": message, "seconds": 3, "result": result}
    (folder / "status.json").write_text(json.dumps(status))
    rows = ({"stage": "fit", "epoch": epoch, "loss": 1 / epoch, "accuracy": accuracy} for epoch in (1, 2))
    (folder / runs.HISTORY).write_text("".join(f"{json.dumps(row)}\n" for row in rows) + '{"stage": "torn')
    (folder / runs.MODEL).write_bytes(b"model")
    columns = {"id": data.ids, "label": data.classes[0], **{f"p_{name}": 0.2 for name in data.classes}}
    pd.DataFrame(columns).to_parquet(folder / runs.PREDICTIONS)
    return folder


def test_one_click_launches_a_run_that_can_be_cancelled_resumed_and_deleted(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    app = open_page("train")
    assert "Device: Test auto" in words(app)
    labeled(app.button, "Train").click().run()
    (job,) = jobs.list_jobs(workspace, dataset_id)
    assert job.active and job.title.startswith("Run 1: Auto (network), CNN")
    labeled(app.button, "Cancel").click().run()
    assert job.refreshed().state == "cancelled"
    labeled(app.button, "Resume").click().run()
    assert job.refreshed().active
    labeled(app.button, "Cancel").click().run()
    labeled(app.button, "Delete for good").click().run()
    assert not app.exception and not jobs.list_jobs(workspace, dataset_id)


def test_the_methods_follow_the_labels_that_are_made(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    app = open_page("train")
    assert labeled(app.selectbox, "Method").options == titles("auto", "end-model", "amcl", "supervised")
    labeled(app.selectbox, "Learn from").select("Simulated complementary labels").run()
    assert set(titles("ure", "scl-nl", "forward")) <= set(labeled(app.selectbox, "Method").options)
    labeled(app.selectbox, "Learn from").select("Simulated bags").run()
    labeled(app.checkbox, "Use the 100 gold labels too").uncheck().run()
    assert labeled(app.selectbox, "Method").options == titles("auto", "llp", "llp-vat", "llp-ot")
    labeled(app.selectbox, "Method").select("llp-vat")
    labeled(app.selectbox, "Kind of bag").select("k-means")
    labeled(app.button, "Train").click().run()
    recipe = runs.recipe_of(jobs.list_jobs(workspace, dataset_id)[0])
    assert (recipe.method, recipe.bags, recipe.use_gold) == ("llp-vat", {"kind": "k-means", "size": 16}, False)


def test_noisy_labels_and_positives_are_simulated_with_their_own_methods(open_page, workspace):
    truth = (np.arange(200) % 4 == 0).astype(int)
    data = Dataset.from_arrays(None, truth=truth, features=np.eye(2)[truth], classes=["ham", "spam"])
    dataset_id = workspace.add(data.reveal(20))
    app = open_page("train")
    labeled(app.selectbox, "Learn from").select("Simulated noisy labels").run()
    assert set(titles("gce", "forward-noisy")) <= set(labeled(app.selectbox, "Method").options)
    labeled(app.button, "Train").click().run()
    labeled(app.selectbox, "Learn from").select("Simulated positives only").run()
    assert set(titles("upu", "nnpu")) <= set(labeled(app.selectbox, "Method").options)
    labeled(app.button, "Train").click().run()
    positives, noisy = (runs.recipe_of(job) for job in jobs.list_jobs(workspace, dataset_id))
    assert (noisy.made_labels, positives.made_labels) == ("20% uniform noise", "10 positives")
    stored = workspace.load(dataset_id)
    assert 0.1 < np.mean(noisy.prepare(stored).votes.dense()[:, 0] != truth) < 0.3
    assert positives.prepare(stored).gold[positives.prepare(stored).gold_items].tolist() == [1] * 10


def test_a_finished_run_shows_its_results_and_says_when_the_gold_has_changed(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    stored_run(workspace, dataset_id, 1, 0.9)
    stored_run(workspace, dataset_id, 2, 0.8)
    app = open_page("train")
    assert "right on **90.0%** of the items without gold (Run 1)" in words(app)
    assert "right on 80.0% of the 600 items without gold" in words(app)
    assert "The majority vote gets 50.0%" in words(app)
    assert {"Predictions", "Model"} <= {button.proto.label for button in app.get("download_button")}
    assert len(app.get("plotly_chart")) == 2 and not app.warning
    workspace.set_gold_budget(dataset_id, 25)
    assert "older gold" in app.run().warning[0].value
    labeled(app.button, "Train again").click().run()
    newest = jobs.list_jobs(workspace, dataset_id)[0]
    assert (newest.title, newest.fingerprint) == (
        "Run 3: End model, Linear, seed 2",
        workspace.load(dataset_id).fingerprint,
    )


def test_a_run_on_labels_made_from_the_gold_shows_its_mistakes_on_that_gold(open_page, workspace):
    data = demo("shifted-domains")
    dataset_id = workspace.add(replace(data.with_gold(data.truth), truth=None))
    stored_run(workspace, dataset_id, 1, 0.9, bags={"size": 8, "kind": "random"})
    assert "Mistakes" in labeled(open_page("train").get("button_group"), "Which items").options


def test_runs_are_overlaid_and_a_damaged_one_leaves_the_rest(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    stored_run(workspace, dataset_id, 1, 0.9)
    stored_run(workspace, dataset_id, 2, 0.8, "failed", "Out of *memory*.")
    (stored_run(workspace, dataset_id, 3, 0.7) / "status.json").write_text("{")
    (stored_run(workspace, dataset_id, 4, 0.7) / runs.HISTORY).write_text("no\n")
    app = open_page("train", tab="Compare")
    traces = json.loads(app.get("plotly_chart")[0].proto.spec)["data"]
    assert [trace["name"] for trace in traces] == ["Run 1", "Run 2", "Run 3"]
    assert app.dataframe[0].value["state"].tolist() == ["done", "damaged", "failed", "done"]
    app = open_page("train")
    assert "damaged" in app.error[0].value
    labeled(app.selectbox, "Run").select("train-2").run()
    assert app.error[0].value == "Out of ` *memory*. `"


@pytest.mark.parametrize("tab", TABS)
def test_votes_alone_get_advice(open_page, tab):
    app = open_page("train", planted(), tab=tab)
    assert app.info or labeled(app.text_input, "Folder of images")
    assert not app.error and not [button for button in app.button if button.label == "Train"]


def test_the_page_loads_no_torch():
    parts = ", ".join(f"wsui.ui.train.{path.stem}" for path in (ROOT / "wsui/ui/train").glob("[a-z]*.py"))
    subprocess.run([sys.executable, "-c", f"import sys, {parts}; sys.exit('torch' in sys.modules)"], check=True)


def test_the_diagnostics_lead_with_their_findings(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    app = open_page("train", tab="Diagnostics")
    labeled(app.button, "Compare URE and SCL").click().run()
    (job,) = jobs.list_jobs(workspace, dataset_id, "diagnostics")
    risks = [{"method": "ure", "epoch": epoch, "risk": 2.5 - epoch} for epoch in (1, 2, 3, 4)]
    gradients = [{"method": name, "epoch": 1, "variance": size} for name, size in (("ure", 6), ("scl-nl", 0.5))]
    (job.folder / runs.DIAGNOSTICS).write_text(json.dumps({"risks": risks, "gradients": gradients}))
    assert "goes negative at epoch 3" in words(app.run())
    assert "12 times the variance" in words(app)
    assert len(app.get("plotly_chart")) == 3


def test_a_folder_of_domains_becomes_a_job_whose_dataset_opens(open_page, workspace, tmp_path):
    app = open_page("train", demo(), tab="From images")
    labeled(app.text_input, "Folder of images").set_value(str(domain_folder(tmp_path / "domains"))).run()
    assert app.error, "it is not in the layout of attributes"
    app.radio[0].set_value("A classifier per domain").run()
    labeled(app.selectbox, "Held-out domain").select("vivid")
    labeled(app.button, "Make sources").click().run()
    job = jobs.cancel(jobs.list_jobs(workspace)[0])
    assert (job.kind, job.params["held_out"], job.params["backbone"]) == ("domain-sources", "vivid", "resnet18")
    made = workspace.add(planted())
    status = {"state": "done", "done": 1, "message": "", "seconds": 1, "result": {"dataset": made}}
    (job.folder / "status.json").write_text(json.dumps(status))
    labeled(app.run().button, "Open the dataset").click().run()
    assert app.session_state["open_dataset"] == made
    assert not jobs.list_jobs(workspace)


@pytest.mark.parametrize(
    ("recipe", "title"),
    [
        (
            Recipe("forward", complementary={"kind": "noisy", "noise": 0.3}),
            "Forward correction, complementary, 30% noise",
        ),
        (Recipe("supervised", bags={"size": 8}, label_model="mv"), "Gold only (network)"),
        (
            Recipe("end-model", noisy={"noise": 0.4}, label_model="mv"),
            "End model, 40% uniform noise, label model Majority vote",
        ),
    ],
)
def test_a_run_is_named_by_the_labels_that_it_learns_from(recipe, title):
    assert recipe.title == title


def test_compare_keeps_the_chosen_runs_and_growing_curves_export(open_page, workspace):
    dataset_id = workspace.add(demo("shifted-domains"))
    for number in (1, 2):
        stored_run(workspace, dataset_id, number, 0.9)
    app = open_page("train", tab="Compare")
    labeled(app.multiselect, "Runs to overlay").set_value(["train-1"]).run()
    app.switch_page("../pages/figures.py").run()
    status = stored_run(workspace, dataset_id, 3, 0.9) / "status.json"
    status.write_text(json.dumps({"state": "running", "pid": None, "done": 0.5, "message": "", "seconds": 1}))
    os.utime(status, (time.time() + 9,) * 2)  # It has only just been submitted.
    app.session_state["train-overlay-export"] = True
    app.switch_page("../pages/train.py").query_params["tab"] = "Compare"
    assert labeled(app.run().multiselect, "Runs to overlay").value == ["train-1", "train-3"]
    assert app.get("vega_lite_chart") and "CSV" in {button.proto.label for button in app.get("download_button")}


@pytest.mark.parametrize("name", ["odd-even", "noisy", "bags", "complementary"])
def test_a_demo_has_a_first_look_in_which_the_weak_labels_help(name):
    curve = learning_curve(data := demo(name))
    assert curve["accuracy"].iloc[-1] > max(curve["accuracy"].iloc[0], 3 / (2 + len(data.classes)))
    assert curve["items"].iloc[-1] + curve["scored"].iloc[0] + len(data.gold_items) <= len(data)
    assert learning_curve(replace(demo(), truth=None)) is None
