import json
from dataclasses import replace

from tests.experiments.test_sweep import with_features
from tests.experiments.test_sweep_answers import weak_rows
from tests.support import planted
from wsui import add_sources, demo, jobs
from wsui.jobs.sweep import ROWS


def labeled(elements, label):
    return next(element for element in elements if element.label == label)


def test_a_sweep_runs_as_a_job_and_every_view_of_it_draws(open_page, workspace):
    app = open_page("budgets", replace(planted(400, 5, gold=80, name="*mine*"), truth=None))
    labeled(app.multiselect, "Methods").set_value(["pgmv"])
    labeled(app.text_input, "Budgets").set_value("0, 10 20 half")
    labeled(app.number_input, "Repeats").set_value(2)
    labeled(app.button, "Run the sweep").click().run()
    (job,) = jobs.list_jobs(workspace, workspace.datasets()[0].id, "sweep")
    assert jobs.wait(job).state == "done"
    app.run()
    assert "Gold only" in app.markdown[0].value and "PGMV (three sources) with 10 labels" in app.markdown[0].value
    assert any(warning.value.startswith("PGMV") and "at budget 0." in warning.value for warning in app.warning)
    assert any("80 of your gold labels" in caption.value for caption in app.caption)
    assert app.dataframe[1].value.index.tolist() == [0, 10, 20, 40]
    for measure in ("f1", "certified", "plug_in"):
        app.session_state["measure"] = measure
        assert not app.run().exception and len(app.get("plotly_chart")) == 1


def test_a_sweep_of_trained_models_leads_with_equal_cost_and_offers_no_certificate(open_page, workspace):
    rows = weak_rows().assign(f1=0.5, certified=None, plug_in=None, true_error=None, basis="hidden truth")
    folder = workspace.folder(workspace.add(demo())) / "jobs" / "sweep-1"
    folder.mkdir(parents=True)
    spec = {"kind": "sweep", "title": "Weak", "created": "2026-01-01T00:00:00+00:00", "fingerprint": None}
    (folder / "job.json").write_text(json.dumps(spec | {"params": {"methods": list(rows["method"].unique())}}))
    (folder / "status.json").write_text(json.dumps({"state": "done", "done": 1, "message": "", "seconds": 1}))
    (folder / ROWS).write_text(json.dumps(rows.to_dict("list")))
    app = open_page("budgets")
    assert app.markdown[0].value.startswith("**A cost of 60 buys")
    assert labeled(app.get("button_group"), "Measure").options == ["Accuracy", "Macro F1"]


def test_a_second_click_on_run_starts_no_second_sweep(open_page, workspace):
    one, stale = open_page("budgets", planted(100, 3)), open_page("budgets")
    for app in (one, stale):
        labeled(app.multiselect, "Methods").set_value(["mv"])
        labeled(app.button, "Run the sweep").click().run()
    (job,) = jobs.list_jobs(workspace, workspace.datasets()[0].id, "sweep")
    assert jobs.wait(job).state == "done"


def test_trained_methods_get_their_settings(open_page, monkeypatch):
    asked = []
    monkeypatch.setattr(jobs, "submit", lambda workspace, kind, params, **_: asked.append(params))
    app = open_page("budgets", with_features())
    labeled(app.multiselect, "Methods").set_value(["llp"]).run()
    labeled(app.selectbox, "Device").set_value("cpu")
    labeled(app.selectbox, "Model").set_value("linear")
    labeled(app.button, "Run the sweep").click().run()
    assert asked[0]["training"] == {"backbone": None, "model": "linear", "device": "cpu", "epochs": None}
    assert asked[0]["methods"] == ["llp:16", "gold-only"]


def test_noisy_labels_and_positives_are_offered_with_their_prices(open_page, monkeypatch):
    asked = []
    monkeypatch.setattr(jobs, "submit", lambda workspace, kind, params, **_: asked.append(params))
    app = open_page("budgets", with_features(classes=2))
    labeled(app.multiselect, "Methods").set_value(["gce", "nnpu"]).run()
    labeled(app.number_input, "Wrong labels, in %").set_value(30)
    labeled(app.number_input, "Of a positive").set_value(0.75)
    labeled(app.button, "Run the sweep").click().run()
    assert asked[0]["methods"][:2] == ["gce:30%", "nnpu"] and asked[0]["prices"]["positives"] == 0.75


def test_bad_budgets_start_no_job(open_page, workspace):
    app = open_page("budgets", planted(100, 3, gold=10))
    for typed, words in (("ten", "whole number"), ("5000", "at most 90"), ("1,000", "not 1,000"), ("", "at least one")):
        labeled(app.text_input, "Budgets").set_value(typed)
        labeled(app.button, "Run the sweep").click().run()
        assert words in app.error[0].value
    assert not jobs.list_jobs(workspace, workspace.datasets()[0].id)


def test_without_gold_the_page_says_what_to_do(open_page):
    app = open_page("budgets", replace(planted(100, 3, gold=0), truth=None))
    assert "at least 10" in app.info[0].value and not app.multiselect


def finished(workspace, monkeypatch, rows):
    """Make `jobs.submit` store a sweep that is done at once, with these rows."""

    def submit(workspace, kind, params, title, dataset_id):
        (folder := workspace.folder(dataset_id) / "jobs" / "sweep-1").mkdir(parents=True)
        spec = {"kind": kind, "title": title, "created": "2026-01-01T00:00", "fingerprint": None, "params": params}
        (folder / "job.json").write_text(json.dumps(spec))
        (folder / "status.json").write_text(json.dumps({"state": "done", "done": 1, "message": "", "seconds": 1}))
        (folder / ROWS).write_text(json.dumps(rows.assign(f1=0.5, plug_in=None, true_error=None).to_dict("list")))

    monkeypatch.setattr(jobs, "submit", submit)


def test_a_sweep_names_its_methods_and_confidence_keeps_prices_and_is_outdated_by_sources(
    open_page, workspace, monkeypatch
):
    finished(workspace, monkeypatch, weak_rows())
    app = open_page("budgets", planted(100, 3))
    app.select_slider(key="confidence").set_value(0.9)
    labeled(app.multiselect, "Methods").set_value(["mv"])
    labeled(app.button, "Run the sweep").click().run()
    assert any("Majority vote, Gold only: " in line.value for line in app.markdown)
    labeled(app.number_input, "Of a bag's proportions").set_value(0.5).run()
    home = workspace.datasets()[0].id
    workspace.set_gold_budget(home, 25)
    app = open_page("budgets")
    assert labeled(app.number_input, "Of a bag's proportions").value == 0.5 and not app.warning
    assert app.dataframe[0].value.columns[1] == "To certify 90%, at 90% confidence"
    workspace.update(home, lambda data: add_sources(data, [lambda row: 0]))
    assert "have changed since" in app.run().warning[0].value
