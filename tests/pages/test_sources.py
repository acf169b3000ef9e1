import json

import numpy as np
import pytest

import wsui
from tests.support import planted
from wsui.cli import main
from wsui.data.dataset import Dataset


def words(app):
    return " ".join(element.value for kind in (app.markdown, app.caption, app.info) for element in kind)


def cards(app):
    return " ".join(element.proto.body for element in app.get("html") if 'class="wsui-item' in element.proto.body)


def test_the_page_names_the_best_source_and_flags_a_copy(open_page):
    base = planted(sources=4, accuracy=(0.6, 0.7))
    votes = np.column_stack([base.votes.dense(), base.truth, base.votes.dense()[:, 0]])
    app = open_page("sources", Dataset.from_arrays(votes, base.gold, sources=[*"abcd", "oracle", "twin"]))
    assert "**oracle**, right on 100 of 100 votes" in words(app)
    assert "badge[copy] twin (see a)" in words(app)
    assert app.dataframe[0].value.loc["twin", "flags"] == "copy of a"
    for view in ("Repeats", "Overlap", "Shared errors"):
        assert not app.segmented_control[0].set_value(view).run().exception


def test_a_source_opens_with_its_wrong_items_and_text_stays_text(open_page):
    data = Dataset.from_arrays(
        [[0, 1], [1, 1], [0, -1]], [1, 1, -1], sources=["*a*", "b"], texts=["<b>x</b>", "y", "z"]
    )
    app = open_page("sources", data)
    app.main.selectbox[0].select("*a*").run()
    assert not app.exception
    assert "&lt;b&gt;x&lt;/b&gt;" in cards(app) and "<p>y</p>" not in cards(app)


@pytest.mark.parametrize(
    ("data", "says"),
    [
        (planted(gold=0), "There is no gold yet"),
        (planted(sources=1), "The only source is"),
        (planted(coverage=0), "No source votes on a gold item"),
        (planted(items=900, sources=800, classes=4, gold=300, coverage=0.02), "25 of 800 sources"),
        (planted(sources=100, gold=0, coverage=0.1), "25 of 100 sources"),
        (Dataset.from_arrays(None, [0, 1, -1]), "has no sources"),
        (wsui.demo("pixel-rules"), "Of 30 sources"),
    ],
)
def test_the_page_works_on_any_shape_of_data(open_page, data, says):
    app = open_page("sources", data)
    assert says in words(app)
    if data.sources:
        assert not app.main.selectbox[-1].select(data.sources[0]).run().exception


def test_the_command_prints_a_table_or_json(tmp_path, capsys):
    path = tmp_path / "votes.csv"
    path.write_text("id,gold,a,b,c\n1,x,x,y,\n2,y,y,y,\n3,,x,,x\n4,x,y,x,\n")
    assert main(["sources", str(path), "--json"]) == 0
    rows = {row["source"]: row for row in json.loads(capsys.readouterr().out)["sources"]}
    assert (rows["a"]["coverage"], rows["b"]["gold_right"], rows["c"]["accuracy"]) == (1, 2, None)
    assert main(["sources", str(path)]) == 0
    assert "66.7%" in (printed := capsys.readouterr().out) and "no data" in printed
    assert main(["sources", str(tmp_path / "missing.csv")]) == 2
