import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.learning.test_image_sources import animals, domains, paint  # noqa: F401
from tests.support import planted, shared
from wsui.cli import main
from wsui.experiments.papers import running
from wsui.experiments.papers.table import EXPERIMENTS, TABLE_1, UNSEEN
from wsui.experiments.papers.tasks import figure_number, find_tasks
from wsui.experiments.sweep.draws import Replay
from wsui.experiments.sweep.series import series_named
from wsui.plots import browser
from wsui.plots.spec import spec_of
from wsui.plots.styles import styled
from wsui.progress import silent

RATES = (0.9, 0.6, 0.8, 0.7, 0.97)
TINY = {"model": "linear", "epochs": 2, "device": "cpu"}


def task_folder(folder):
    """Five tasks, each named by its sources' accuracy."""
    folder.mkdir()
    (folder / "README.md").write_text("No task.")
    for rate in RATES:
        data = planted(200, 3, accuracy=(rate, rate))
        np.savez(folder / f"{rate}.npz", votes=data.votes.dense(), gold=data.truth)
    return folder


def blobs(items=120, classes=3):
    truth = np.arange(items) % classes
    features = 4 * np.eye(classes)[truth] + np.random.default_rng(0).normal(size=(items, classes))
    return wsui.Dataset.from_arrays(None, truth=truth, features=features, name="blobs")


def test_the_published_values_are_those_of_the_papers():
    thesis = shared("papers/thesis-sam-2021.txt").read_text(encoding="utf-8")
    rows = re.findall(r"^AwA2 ?\((\d)\)\t(.*)", thesis, re.MULTILINE)
    assert {int(n): tuple(tuple(map(float, c.split("±"))) for c in row.split("\t")) for n, row in rows} == TABLE_1
    slides = re.sub(r"</?mark>( (?=\d))?", "", shared("papers/slides-lin-2022.txt").read_text(encoding="utf-8"))
    rows = re.findall(r"(?:vanilla|LLP-VAT)\t(.*)", slides)
    assert [*EXPERIMENTS["bag-size"].published.values()] == [tuple(map(float, row.split("\t"))) for row in rows]
    printed = {
        (data, model.lower()): (round(100 * float(ure), 1), round(100 * float(scl), 1))
        for data, model, ure, scl in re.findall(r"^(\w+) \+ (\w+)\t(\S+)\t(\S+)", slides, re.MULTILINE)
    }
    assert {(d.replace("-", ""), m): row for (d, m), row in EXPERIMENTS["ure-scl"].published.items()} == printed
    assert set(UNSEEN) == set(shared("data/files/awa2/testclasses.txt").read_text().split())


def test_table_1_from_a_folder_on_the_command_line(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(browser, "has_chrome", lambda: False)
    command = ["reproduce", "table-1", str(task_folder(tmp_path / "tasks")), "--repeats", "1", "--workers", "1"]
    assert main([*command, "-o", str(tmp_path / "out")]) == 0
    table, rows = (pd.read_csv(tmp_path / "out" / name) for name in ("table.csv", "rows.csv"))
    votes = rows[rows["method"] == "mv"].sort_values("group")
    assert votes["dataset"].tolist() == sorted(RATES) and set(rows["labels"]) == {100}
    assert table["Majority vote"][::2].tolist() == [f"{100 * accuracy:.1f}" for accuracy in votes["accuracy"]]
    assert table["PGMV (pairwise)"][1] == "85.5 ± 0.9" and "On the hardest fifth" in capsys.readouterr().out
    assert main([*command, "-o", str(tmp_path / "out")]) == 2
    assert main([*command, "--json", "-o", str(tmp_path / "out"), "--overwrite"]) == 0
    assert len(json.loads(capsys.readouterr().out)["table"]) == 10


def test_pgmv_sees_only_votes_and_its_figures_end_at_the_published_values(monkeypatch):
    def votes_alone(data, methods, **settings):
        assert not any(task.has_images for task in data)
        return wsui.sweep(data, ["dawid-skene", "pgmv"], **settings)

    monkeypatch.setattr(running, "sweep", votes_alone)
    figures = wsui.plots.paper_figures(wsui.reproduce("pgmv-curves", repeats=1, workers=1))
    assert figures[1].layout.title.text.startswith("Figure 2: group 4") and len(figures) == 6
    numbers = wsui.plots.plotted_numbers(figures[1]).set_index("series")
    assert numbers.loc["Adversarial label learning, published", "Accuracy"] == pytest.approx(0.938)


def test_amcl_runs_on_the_four_hardest_pairs_and_on_their_features():
    tasks = [planted(60, 3, gold=0, accuracy=(rate, rate), name=str(rate)) for rate in RATES]
    chosen = find_tasks(EXPERIMENTS["amcl-pairs"], tasks).make(None)
    assert {task.name for task in chosen} == {"0.6", "0.7", "0.8", "0.9"}
    data = planted(100, 3, accuracy=(0.7, 0.7))
    bare, featured = (
        wsui.reproduce("amcl-pairs", task, repeats=1, workers=1)
        for task in (data, data.with_features(np.eye(2, dtype=np.float32)[data.truth], ["a", "b"]))
    )
    assert float(bare.table["AMCL (logistic)"].iloc[0]) < 90 and featured.table["AMCL (logistic)"].iloc[0] == "100.0"
    assert ["no features" in " ".join(result.notes) for result in (bare, featured)] == [True, False]


def test_the_thesis_pairs_are_known_by_their_classes():
    tasks = find_tasks(EXPERIMENTS["amcl-pairs"], shared("data/awa2_pairs")).make(None)
    assert [figure_number(task) for task in tasks] == [4, 5, 9, 10] and tasks[0].classes == ("bat", "rat")


def test_folders_of_images_become_tasks(animals, domains):  # noqa: F811
    for name, colour in (("bee", [200, 200, 0]), ("jay", [0, 200, 200])):
        shutil.rmtree(animals / "JPEGImages" / name)
        paint(animals / "JPEGImages" / name, colour, 6)
    tasks = find_tasks(EXPERIMENTS["amcl-pairs"], animals, backbone=None, device="cpu")
    assert tasks.sizes == [12] and [task.sources for task in tasks.make(silent)] == [("red", "blue")]
    for name in ("real", "sketch"):
        shutil.copytree(domains / name, domains / "net" / name)
    tasks = find_tasks(EXPERIMENTS["amcl-domains"], domains / "net", backbone=None, device="cpu")
    made = tasks.make(silent)
    assert [(figure_number(task), task.sources) for task in made] == [(13, ("sketch",)), (14, ("real",))]


def test_a_test_split_is_scored_and_never_bought():
    data = blobs()
    split = data.with_gold(np.where(np.arange(120) < 96, data.truth, -1))
    rows = wsui.reproduce("bag-size", split, training=TINY, workers=1).rows
    assert rows["labels"].tolist() == [6, 3, 6, 3] and set(rows["scored"]) == {24} and not rows["failure"].any()
    replay = Replay.of(split, test_items=np.arange(96, 120))
    assert np.flatnonzero(replay.bought(series_named("llp:16"), 6, 1).bags >= 0).tolist() == list(range(96))
    assert replay.key != Replay.of(split, test_items=np.arange(24)).key


@pytest.mark.parametrize(("name", "published"), [("bag-size", "88.8"), ("ure-scl", "90.2"), ("gradients", "large")])
def test_the_slides_experiments_stand_beside_their_published_values(name, published):
    result = wsui.reproduce(name, blobs(), training=TINY, workers=1)
    drawn = wsui.plots.plotted_numbers(wsui.plots.paper_figures(result)[-1])
    assert drawn.to_numpy().tolist() == result.table.reset_index().to_numpy().tolist()
    assert published in drawn.to_numpy() and "nan" not in result.finding and "failed" not in drawn.to_numpy()


@pytest.mark.parametrize(
    ("name", "data", "words"),
    [
        ("table-2", None, "Did you mean 'table-1'"),
        ("table-1", planted(50, gold=0), "5 groups"),
        ("amcl-pairs", planted(50, classes=3, gold=0), "two classes"),
        ("amcl-domains", blobs(), "combines votes"),
        ("ure-scl", planted(50, gold=0), "images, features or text"),
        ("gradients", blobs(classes=2), "two classes"),
        ("table-1", "no such folder", "no file or folder"),
    ],
)
def test_what_does_not_suit_is_refused(name, data, words):
    with pytest.raises(wsui.InputError, match=words):
        wsui.reproduce(name, data)


def test_a_drawn_table_is_edited_by_column_and_keeps_text_as_text():
    frame = pd.DataFrame({"<b>a</b>": ["%{x}"], "b": [0.5], "c": [1]}, pd.Index(["<i>"], name="row"))
    figure = wsui.plots.edit(wsui.plots.table_figure(frame, percent=["b"]), hidden=["c"], names={"b": "B"})
    assert wsui.plots.plotted_numbers(figure).to_dict("records") == [{"row": "<i>", "<b>a</b>": "%{x}", "B": "50.0%"}]
    heads = [head["text"] for head in styled(spec_of(figure), "dark")["layout"]["annotations"]]
    assert heads == ["row", "&lt;b&gt;a&lt;/b&gt;", "B"]
