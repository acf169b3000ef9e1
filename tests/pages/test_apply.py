from dataclasses import replace

import numpy as np
import pytest

import wsui
from tests.certificates.test_ways_of_working import answer_next
from tests.support import ROOT, planted
from wsui import jobs

NEW = b"id,source 2,source 1,source 0\nx,class 1,class 1,\ny,class 0,,\nz,class 0,class 0,class 1\n"


def words(app):
    assert not app.exception
    parts = (*app.markdown, *app.caption, *app.warning, *app.error, *app.success)
    return " ".join(part.value for part in parts)


def click(app, label):
    return next(button for button in app.button if button.label.startswith(label)).click().run()


def upload(app, content, name="new.csv"):
    app.file_uploader[-1].set_value([(name, content, "text/csv")])
    return app.run()


def choose(app, label, value):
    return next(box for box in app.selectbox if box.label == label).select(value).run()


def test_files_are_labeled_and_appended_with_the_gold_intact(open_page, workspace):
    app = upload(open_page("apply", data := planted(200, 3, gold=40)), NEW)
    assert "Auto labels 3 new items" in words(app) and "It takes 20 new items" in words(app)
    assert "Appended 3 items" in words(click(app, "Append for good"))
    longer = workspace.load(workspace.datasets()[0].id)
    assert longer.ids[-3:].tolist() == ["x", "y", "z"] and np.array_equal(longer.gold[:200], data.gold)


def test_missing_votes_are_asked_for(open_page):
    app = upload(open_page("apply", planted(200, 4, gold=40)), NEW)
    assert "lack the votes of 'source 3'" in words(app) and "labels 3 new items" not in words(app)
    assert "labels 3 new items" in words(click(app, "Let them abstain"))


def test_another_dataset_is_compared_kept_and_audited(open_page, workspace):
    other = workspace.add(replace(planted(300, 3, gold=0, coverage=0.5, seed=3), name="june"))
    app = choose(open_page("apply", planted(200, 3, gold=40)), "Or another dataset", other)
    assert "They differ from the old items. There is a vote on" in words(app)
    click(app, "Keep, and audit 100")
    annotator = wsui.Annotator(workspace, workspace.datasets()[-1].id)
    assert annotator.data.sources[-1] == "Auto" and annotator.audit.planned == 100
    answer_next(annotator, "audit", 100)
    assert "of new items that are drawn like these, with 95%" in words(open_page("apply", annotator.data))


@pytest.mark.parametrize(("content", "expected"), [(None, "New items need their texts"), (b"?" * 99, "damaged")])
def test_a_model_file_is_opened_or_refused(open_page, tmp_path, content, expected):
    wsui.fit(wsui.Dataset.from_arrays(None, [0, 1] * 9, texts=["a b", "c d"] * 9)).save(tmp_path / "model")
    app = choose(open_page("apply", planted(200, 3)), "Model", "file")
    assert expected in words(upload(app, content or (tmp_path / "model").read_bytes(), "mine.model"))


def test_a_model_file_that_names_a_new_network_waits_for_a_click(open_page, tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path))
    app = choose(open_page("apply", planted(200, 3)), "Model", "file")
    upload(app, (ROOT / "tests/methods/format-2/image-embedding.model").read_bytes(), "theirs.model")
    assert "has not been used on this machine" in words(app) and "New items need" not in words(app)
    assert "New items need their images" in words(click(app, "Download it from"))


def test_a_run_is_applied_as_a_job_ranked_and_made_a_source(open_page, workspace):
    data = planted(400, 3, gold=100)
    features = data.truth[:, None] + np.random.default_rng(0).normal(0, 0.3, (400, 1))
    data = wsui.Dataset.from_arrays(
        data.votes.dense(), data.gold, features=features, ids=np.arange(400.0), random_gold=True
    )
    dataset_id = workspace.add(data)
    run = jobs.wait(jobs.launch_run(workspace, dataset_id, jobs.Recipe("end-model", model="linear", epochs=20)))
    assert "random gold labels that it did not train on" in jobs.summary_of(run).sentence

    app = upload(choose(open_page("apply"), "Model", run.id), b"id,feature 0\na,1.2\nb,0.9\n")
    jobs.wait(*jobs.list_jobs(workspace, dataset_id, "apply"))
    assert "Run 1 labels 2 new items: 100% '1'" in words(app.run())
    assert not jobs.list_jobs(workspace, dataset_id, "apply")

    assert "Run 1" in open_page("labels", method="mv").dataframe[0].value["Label model"].tolist()
    app = open_page("train")
    assert "of the random gold labels that it did not train on (Run 1" in words(app) and "Its label model" in words(app)
    assert next(box for box in app.checkbox if box.label == "Hold out some random gold").value
    click(app, "Use as a source")
    assert workspace.load(dataset_id).sources[-1] == "Run 1"
    click(open_page("train"), "Start the audit")
    assert wsui.Annotator(workspace, dataset_id).audit.method == "Run 1"
