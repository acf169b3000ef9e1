import time

import numpy as np
import pytest

import wsui
from tests.methods.test_noisy_labels import noisy
from tests.support import planted
from wsui.data.dataset import Dataset
from wsui.data.provenance import Origin
from wsui.ui.annotate import import_export
from wsui.ui.annotate.keyboard import SCREEN
from wsui.ui.annotate.refits import Refitter
from wsui.workspace.annotator import Annotator


def screen_of(app):
    return app.session_state[SCREEN][1]


def press(app, kind, label=0, **changes):
    """Send what the browser sends for a key."""
    view = screen_of(app).view()
    action = {"kind": kind, "label": label, "serial": view["serial"], "ids": [card["id"] for card in view["cards"][:1]]}
    screen_of(app).act(action | changes)
    return action


def rerun(app, tab=None):
    if tab:
        app.session_state["annotate-tab"] = tab
    assert not app.run().exception
    return app


def button(app, label):
    return next(each for each in app.button if each.label == label)


def metric(app, label):
    return next(each.value for each in app.metric if each.label == label)


def test_an_answer_is_saved_once_and_only_on_the_item_shown(open_page):
    app = open_page("annotate", planted(gold=10))
    app.radio[0].set_value("random").run()
    screen = screen_of(app)
    (item,) = screen.shown
    assert screen.view()["cards"][0]["notes"] == []
    action = press(app, "answer", 1)
    screen.act(action)
    press(app, "answer", 0, ids=action["ids"])
    assert screen.failed and screen.annotator.data.gold[item] == 1
    assert metric(rerun(app), "Gold") == "11"
    app.toggle(key="annotate-votes").set_value(True).run()
    assert screen_of(app).view()["cards"][0]["notes"][0].startswith("Votes: ")


def test_skipped_items_can_be_answered_later(open_page):
    app = open_page("annotate", planted(gold=0))
    app.radio[0].set_value("random").run()
    (item,) = screen_of(app).shown
    press(app, "skip")
    button(rerun(app), "Answer the skipped").click().run()
    assert screen_of(app).shown == [item]
    press(app, "answer")
    assert screen_of(rerun(app)).shown not in ([], [item])


def test_a_target_is_forecast_labeled_to_and_tightened(open_page):
    data = planted(items=300, accuracy=(0.85, 0.95), gold=0)
    app = open_page("annotate", data)
    app.number_input[0].set_value(20).run()
    assert "To get at most 20% of all the labels wrong, you label about" in app.main.markdown[0].value
    button(app, "Start labeling").click().run()
    while shown := screen_of(app).shown:
        press(app, "answer", int(data.truth[shown[0]]))
    assert "Done. With 95% confidence" in rerun(app).main.markdown[0].value
    assert any("Your target is reached" in text.value for text in open_page("labels").markdown)
    screen_of(app).annotator.set_target(0.05)
    assert "at most 5%" in rerun(app).get("progress")[0].proto.text and screen_of(app).shown


def test_the_choice_of_queue_outlasts_a_reload(open_page):
    open_page("annotate", planted(gold=40)).radio[0].set_value("random").run()
    assert open_page("annotate").radio[0].value == "random"


def test_a_double_click_lends_once_and_a_later_sheet_is_another(open_page, monkeypatch):
    app = rerun(open_page("annotate", planted()), "Import and export")
    for seconds, sheets in ((0, 1), (1e6, 2), (1e6, 2)):
        monkeypatch.setattr(import_export, "_DOUBLE_CLICK_SECONDS", seconds)
        button(app, "Set aside").click()
        assert [text.value for text in rerun(app, "Import and export").text] == ["50 items out from random"] * sheets
    assert any("count its items as wrong" in text.value for text in app.caption)


def test_budgets_replays_a_target(open_page):
    app = open_page("budgets", planted(items=300), view="To a target")
    app.multiselect[0].set_value([10])
    button(app, "Replay").click().run()
    while app.get("progress"):
        time.sleep(0.3)
        app.run()
    assert (
        "At most 10% wrong took" in app.main.markdown[0].value and "missed in 0 of 3 runs" in app.main.markdown[0].value
    )


def test_the_targeted_queue_gives_targeted_gold(open_page):
    app = open_page("annotate", planted(gold=10))
    app.radio[0].set_value("targeted").run()
    for _ in range(3):
        press(app, "answer")
    data = screen_of(app).annotator.data
    assert np.count_nonzero(data.origin == Origin.TARGETED) == 3 and not len(data.annotation.draws)


def test_the_refits_follow_the_answers_and_the_budget(workspace):
    annotator = Annotator(workspace, workspace.add(planted(gold=20)))
    refitter = Refitter(str(workspace.root), annotator.dataset_id, "targeted", 0.95)
    assert refitter.refresh(60)
    annotator.answer("targeted", items := annotator.upcoming("targeted", 5), annotator.data.truth[items])
    assert refitter.refresh(60)
    assert [error.gold for error in refitter.errors] == [20, 25]
    assert (annotator.data.gold[refitter.targets] == -1).all()
    for budget in (50, None):
        workspace.set_gold_budget(annotator.dataset_id, budget)
        assert refitter.refresh(60)
        assert refitter.latest.bound == wsui.fit(annotator.data).bound


def test_an_audit_is_planned_run_and_closed(open_page):
    app = open_page("annotate", planted(gold=30))
    app.radio[0].set_value("audit").run()
    assert any("is likely to take" in text.value for text in app.markdown)
    app.number_input[-1].set_value(3)
    button(app, "Start the audit").click().run()
    for _ in range(3):
        press(app, "answer")
    assert screen_of(app).shown == [] and metric(rerun(app), "Audited") == "3/3"
    button(app, "Close the audit").click().run()
    assert app.dataframe[0].value["Drawn"].tolist() == [3]


def test_a_saved_subset_can_be_audited(open_page, workspace):
    data = planted(gold=30)
    identifier = workspace.add(data)
    workspace.records(identifier, "subsets").save("one", {"sources": ["source 2"]})
    app = open_page("annotate")
    app.radio[0].set_value("audit").run()
    app.selectbox(key="audit-method").select("subset: one").run()
    button(app, "Start the audit").click().run()
    assert np.array_equal(workspace.load(identifier).annotation.audits[0].labels, data.votes.dense()[:, 2])


def test_contradicted_gold_is_offered_until_it_is_reviewed(open_page):
    data = planted(sources=9, gold=60, accuracy=(0.93, 0.99))
    slip, gold = data.gold_items[7], data.gold.copy()
    gold[slip] = 1 - gold[slip]
    app = rerun(open_page("annotate", data.with_gold(gold)), "Review")
    assert screen_of(app).shown == [slip]
    press(app, "answer", int(data.truth[slip]))
    assert screen_of(app).annotator.data.annotation.superseded.tolist() == [[slip, gold[slip]]]
    assert any("contradict 0 gold labels" in text.value for text in rerun(app, "Review").markdown)


def test_second_look_finds_wrong_gold_from_the_content_alone(open_page):
    data, given = noisy(items=300)
    app = rerun(open_page("annotate", Dataset.from_arrays(None, given, features=data.features)), "Review")
    (first,) = screen_of(app).shown
    assert app.session_state["review-which"] == "Second look" and given[first] != data.truth[first]


@pytest.mark.parametrize(
    "data",
    [
        Dataset.from_arrays(None, texts=["a", "b", "c"]),
        Dataset.from_arrays([[0], [1]], [0, 1]),
        Dataset.from_arrays(None, features=np.eye(8), classes=list("abcdefghijkl")),
        wsui.demo("pixel-rules"),
    ],
)
def test_every_tab_and_queue_works_on_any_shape_of_data(open_page, data):
    app = open_page("annotate", data)
    for queue in ("random", "targeted", "audit", "target"):
        assert not app.radio[0].set_value(queue).run().exception
    rerun(app, "Review")
    button(rerun(app, "Import and export"), "Set aside").click()
    rerun(app, "Import and export")
    assert any("out from random" in text.value for text in app.text) == bool((data.gold < 0).any())


def test_a_target_on_the_accepted_labels_ends_with_their_count(open_page):
    data = planted(items=400, accuracy=(0.85, 0.95), gold=0)
    app = open_page("annotate", data)
    app.number_input[0].set_value(20)
    app.get("button_group")[0].set_value("accepted").run()
    button(app, "Start labeling").click().run()
    while shown := screen_of(app).shown:
        press(app, "answer", int(data.truth[shown[0]]))
    assert f"of the {metric(rerun(app), 'Accepted from the model')} accepted labels" in app.main.markdown[0].value
