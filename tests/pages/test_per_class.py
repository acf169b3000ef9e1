"""The answers per class, and the accepted labels, as the pages give them."""

import io
from dataclasses import replace

import pandas as pd

import wsui
from tests.pages.test_certificates import downloads  # noqa: F401
from tests.pages.test_labels import filled, words
from tests.pages.test_train import stored_run
from tests.support import planted
from wsui.jobs import runs


def test_the_download_marks_what_the_threshold_keeps(open_page, downloads):  # noqa: F811
    app = filled(open_page("labels", planted(200, 4, gold=40), method="mv"), "Threshold")
    app.main.select_slider[0].set_value(0.7)
    shown = words(filled(app, "Threshold"))
    accepted = pd.read_csv(io.BytesIO(downloads("-mv-labels.csv")))["accepted"]
    assert f"keeps **{accepted.sum() - 40} labels**" in shown and not accepted.all()


def test_a_trained_model_has_intervals_from_the_gold_that_it_did_not_train_on(open_page, workspace):
    data = planted(300, 3, gold=80)
    data = replace(data, features=data.votes.dense().astype("float32"), feature_names=tuple("xyz"))
    model = wsui.train(wsui.hold_out(data), "supervised", model="linear", epochs=3)
    folder = stored_run(workspace, workspace.add(data), 1, 0.9)
    model.save(folder / runs.MODEL)
    model.to_frame(data).to_parquet(folder / runs.PREDICTIONS)
    app = open_page("train")
    app.session_state["classes-train-1"] = True
    (table,) = (each.value for each in app.run().dataframe if "Recall interval" in each.value)
    assert table["Items"].sum() == 80 - len(wsui.hold_out(data).gold_items) and table["Recall interval"].notna().all()
    assert "The commonest class is" in words(app)
