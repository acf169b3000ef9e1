from pathlib import Path

import numpy as np
import pytest
from streamlit import config

from tests.io.files import WIDE, assert_is_wide, picture, tricky_cases, write
from tests.support import planted
from wsui.data.demos import DEMOS
from wsui.data.images import item_image
from wsui.io.options import Options
from wsui.ui.data.pending import PendingFiles
from wsui.workspace.bundle import export_bundle


@pytest.fixture
def served_at():
    """Set the address that the server listens on."""
    before = config.get_option("server.address")
    yield lambda address: config.set_option("server.address", address)
    config.set_option("server.address", before)


@pytest.fixture
def app(open_page, served_at):
    served_at("127.0.0.1")
    return open_page("data", planted(name="first"))


def widget(app, kind, label):
    return next(found for found in getattr(app, kind) if found.label == label)


def ran(changed):
    app = changed.run()
    assert not app.exception, app.exception
    return app


def click(app, label):
    return ran(widget(app, "button", label).click())


def upload(app, files, place=0):
    uploads = [
        (name, content.encode() if isinstance(content, str) else content, "text/plain")
        for name, content in files.items()
    ]
    return ran(app.file_uploader[place].set_value(uploads))


def said(app):
    return " ".join(element.value for kind in ("markdown", "error", "warning") for element in getattr(app.main, kind))


def newest(app, workspace):
    return workspace.load(app.session_state["open_dataset"])


def test_a_fresh_install_shows_a_demo_with_a_plot_and_opens_the_others(open_page, workspace):
    app = open_page("data")
    assert "odd-even has 1,397 items" in said(app) and app.get("plotly_chart")
    for name in [*DEMOS, "odd-even"]:
        assert f"{name} has" in said(click(app, DEMOS[name].title))
    assert len(workspace.datasets()) == len(DEMOS)


def test_nothing_is_kept_until_the_user_says_so(app, workspace):
    assert "Read 5 items, 3 sources, 2 classes and 3 gold labels" in said(upload(app, {"a.csv": WIDE}))
    assert app.dataframe[0].value["id"][0] == "007"
    assert "first has" in said(click(app, "Discard")) and len(workspace.datasets()) == 1
    assert "a has 5 items" in said(click(upload(app, {"a.csv": WIDE}), "Keep this dataset"))
    assert_is_wide(newest(app, workspace))


def test_roles_are_corrected_before_keeping(app, workspace):
    ran(widget(upload(app, {"a.csv": WIDE}), "selectbox", "Role of crowd").select("gold"))
    assert widget(app, "selectbox", "Role of gold").value == "ignore"
    data = newest(click(app, "Keep this dataset"), workspace)
    assert (data.sources, data.gold.tolist()) == (("rule", "model"), [0, 0, 1, -1, 1])


def test_an_ambiguity_is_a_question_with_a_preview_and_the_answer_can_change(app):
    upload(app, {"a.csv": "a,b\n1,-1\n0,1\n"})
    assert widget(app, "button", "Keep this dataset").disabled and app.dataframe[0].value.shape == (2, 2)
    assert "3 classes" in said(ran(app.radio[0].set_value("Every value is a class, -1 too")))
    assert "2 classes" in said(ran(app.radio[0].set_value("-1 abstains, or is unknown gold (Snorkel's coding)")))


def test_a_refusal_leaves_the_controls_that_fix_it(app):
    upload(app, {"a.csv": "id,who,what\n1,*a*,x\n1,b,y\n2,*a*,y\n2,b,y\n"})
    assert "ids repeat" in app.error[0].value
    assert "Read 2 items, 2 sources" in said(ran(widget(app, "selectbox", "Role of who").select("worker")))


@pytest.mark.parametrize("hide", [True, False])
def test_true_labels_for_every_item_become_hidden_truth_unless_declined(app, workspace, hide):
    upload(app, {"votes.csv": "id,a\n" + "".join(f"{i},{'xy'[i % 2]}\n" for i in range(10))})
    upload(app, {"truth.csv": "id,label\n" + "".join(f"{i},{'xy'[i % 2]}\n" for i in range(10))})
    assert app.radio[0].value == "True: hide most of them"
    use = app.radio[0].value if hide else "True: keep them all"
    data = newest(click(ran(app.radio[0].set_value(use)), "Keep this dataset"), workspace)
    assert (len(data.gold_items), data.truth is not None) == (5 if hide else 10, hide)


def test_uploaded_images_are_stored_in_the_workspace(app, workspace, tmp_path):
    content = picture(tmp_path / "a.png", 9).read_bytes()
    upload(app, {"pets/cat/1.png": content, "pets/dog/1.png": content}, place=1)
    data = newest(click(ran(app.radio[0].set_value("True: keep them all")), "Keep this dataset"), workspace)
    assert (data.name, data.classes, item_image(data, 1).getpixel((0, 0))) == ("pets", ("cat", "dog"), (9, 9, 9))
    assert all(path.startswith(str(workspace.root)) for path in data.image_paths)


def test_a_path_is_read_on_loopback(app, tmp_path):
    assert "no file or folder" in said(ran(app.text_input("data-path").input(str(tmp_path / "a.csv"))))
    assert "Read 5 items" in said(ran(app.text_input("data-path").input(f'"{write(tmp_path / "a.csv", WIDE)}"')))
    assert click(app, "Discard").text_input("data-path").value == ""


def test_a_server_for_others_reads_only_the_named_folder(app, served_at, monkeypatch, tmp_path):
    served_at("0.0.0.0")
    assert ran(app).text_input("data-path").disabled
    table = f"id,image,a\n1,{picture(tmp_path / 'private.png')},x\n2,,y\n"
    assert "No image was found" in said(upload(app, {"a.csv": table}))
    monkeypatch.setenv("WSUI_FOLDER", str(write(tmp_path / "shared" / "a.csv", WIDE).parent))
    click(app, "Discard")
    assert "outside the folder" in said(ran(app.text_input("data-path").input("../private.png")))
    assert "Read 5 items" in said(ran(app.text_input("data-path").input("a.csv")))


def test_renaming_and_deleting_which_asks_first(app, workspace):
    widget(click(app, "Rename"), "text_input", "New name").input("*second*")
    assert "` *second* ` has" in said(click(app, "Save"))
    assert "can't be undone" in said(click(app, "Delete")) and workspace.datasets()
    click(click(app, "Keep it"), "Delete")
    assert "What do you have?" in said(click(app, "Delete for good")) and not workspace.datasets()


def test_a_bundle_is_imported_and_a_damaged_one_refused(app, workspace, tmp_path):
    export_bundle(workspace, app.session_state["open_dataset"], path := tmp_path / "a.wsui")
    assert upload(app, {"a.wsui": path.read_bytes()[:-50]}).error and len(workspace.datasets()) == 1
    upload(ran(app), {"a.wsui": path.read_bytes()})
    assert app.session_state["open_dataset"] == workspace.datasets()[1].id


def test_a_damaged_dataset_can_be_deleted(app, workspace):
    for path in workspace.folder(workspace.add(planted(name="broken"))).glob("*.json"):
        path.write_text("{")
    assert [button.label for button in ran(app).button].count("Delete") == 2 and "first has" in said(app)


def test_each_question_is_answered_with_a_click(app, workspace):
    for paths, answer, check in (case for case in tricky_cases().values() if case[1]):
        upload(app, {path.name: path.read_bytes() for path in paths})
        assert app.dataframe and "Set " not in said(app)
        ran(
            app.radio[0].set_value(
                next(words for words in app.radio[0].options if answer in words.replace("` ", "").replace(" `", ""))
            )
        )
        check(app.session_state["data-pending"].result.data)
        click(app, "Discard")


def test_raw_texts_ask_for_their_classes(app):
    upload(app, {"a.csv": "text\nsee you soon\nwin a prize now\n"})
    assert not app.error and "Read 2 items, 2 classes" in said(ran(app.text_input[0].input("spam, ham")))


def test_messages_name_the_pages_controls(app):
    upload(app, {"a.csv": "a,b\n" + "spam,ham\nham,spam\n" * 5 + "spma,ham\n"})
    assert "set “Merge the value”" in said(app)


def test_a_second_upload_of_the_same_name_is_another_file(app, workspace):
    for labels in ("xy", "xx"):
        upload(app, {"sheet.csv": f"id,label\n1,{labels[0]}\n2,{labels[1]}\n"})
    data = newest(click(app, "Keep this dataset"), workspace)
    assert (data.sources, data.votes.dense().tolist()) == (("sheet", "sheet (2)"), [[0, 0], [1, 0]])


def test_added_sources_may_be_a_models_labels_and_bring_gold(app, workspace):
    first = app.session_state["open_dataset"]
    item = int(np.argmin(workspace.load(first).gold))
    files = {
        "net.csv": "id,text,label\n0,a b c,class 1\n1,d e f,class 0\n",
        "more.csv": f"id,rule,gold\n{item},class 0,class 1\n",
    }
    app.session_state["data-pending"] = pending = PendingFiles(first, Options(classes=["class 0", "class 1"]))
    pending.paths = [write(Path(pending.scratch.name) / name, content) for name, content in files.items()]
    assert "also adds the 1 gold label" in said(ran(app))
    data = newest(click(app, "Add these sources"), workspace)
    assert (data.sources[-2:], data.gold[item], data.seen_gold[-1]) == (("net", "rule"), 1, 101)


def test_another_answer_takes_the_first_back(app):
    upload(app, {"a.csv": "text,lang,mood\na b c,en,up\nd e f,fr,up\ng h i,en,down\n"})
    for name in ("lang", "mood"):
        ran(app.radio[0].set_value(f"'{name}': votes"))
        assert app.session_state["data-pending"].result.data.sources == (name,)
