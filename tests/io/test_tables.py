"""Tables as spreadsheets, Windows and people write them."""

import csv
import io

import numpy as np
import pandas as pd
import pytest

from tests.io.files import WIDE, answered, assert_is_wide, load, refused, votes, warned, write
from tests.support import planted
from wsui.io import blocks, read_frame
from wsui.io.options import Options
from wsui.io.reading import Report

ROWS = list(csv.reader(io.StringIO(WIDE)))
FRAME = pd.DataFrame(ROWS[1:], columns=ROWS[0]).replace("", None)


def text(rows=ROWS, **dialect):
    file = io.StringIO()
    csv.writer(file, **dialect).writerows(rows)
    return file.getvalue()


SAVED = {
    "semicolons": text(delimiter=";"),
    "tabs in UTF-16": text(delimiter="\t").encode("utf-16"),
    "bars": text(delimiter="|"),
    "Windows-1252": WIDE.encode("cp1252"),
    "byte-order mark": WIDE.encode("utf-8-sig"),
    "old Mac line ends": text(lineterminator="\r"),
    "all quoted": text(quoting=csv.QUOTE_ALL),
    "space after each comma": "\n".join(", ".join(f'"{c}"' if "," in c else c for c in row) for row in ROWS),
    "title": "Spam check, March\n\n" + WIDE,
    "separator line": "sep=;\n" + text(delimiter=";"),
    "export details": "Exported,2024-05-01\nBy,a script\n" + WIDE,
    "empty rows and columns": text([["", *row, ""] for row in [[""] * 6, *ROWS[:3], [""] * 6, *ROWS[3:], [""] * 6]]),
    "blank lines": WIDE.replace("\n009", "\n\n  \n009") + "\n\n",
    "case and spaces": text(
        [[f" {c.upper()} " if j != 1 and i % 2 == 0 else c for j, c in enumerate(row)] for i, row in enumerate(ROWS)]
    ),
    "full stop": WIDE.replace("ham,,ham", "ham.,,ham"),
    "pandas index": FRAME.to_csv(),
    "pandas index, read and saved again": FRAME.rename_axis("Unnamed: 0").to_csv(),
    "R row names": text([ROWS[0], *([str(i), *row] for i, row in enumerate(ROWS[1:], 1))]),
    "reversed columns": text([row[::-1] for row in ROWS]),
    "a remark column": text([[*ROWS[0], "checked by"], *([*row, "the night shift"] for row in ROWS[1:])]),
    "a row of totals": WIDE + "Total,,4,3,4,3\n",
}


@pytest.mark.parametrize("form", SAVED)
def test_a_saved_file_reads_like_the_clean_one(tmp_path, form):
    data = load(write(tmp_path / "votes.CSV", SAVED[form]))
    assert_is_wide(data)
    assert data.texts[0] == "café, 5 € only"


@pytest.mark.parametrize("suffix", ["xlsx", "parquet", "jsonl", "json", "columns.json", "csv.gz"])
def test_other_table_formats(tmp_path, suffix):
    path = tmp_path / f"votes.{suffix}"
    {
        "xlsx": lambda: FRAME.to_excel(path, startrow=2, startcol=1, index=False),
        "parquet": lambda: FRAME.set_index("id").astype({"rule": "category"}).to_parquet(path),
        "jsonl": lambda: FRAME.to_json(path, orient="records", lines=True),
        "json": lambda: FRAME.to_json(path, orient="records"),
        "columns.json": lambda: FRAME.to_json(path),
        "csv.gz": lambda: FRAME.to_csv(path, index=False),
    }[suffix]()
    assert_is_wide(load(path))


def test_a_dataframe_with_its_ids_in_the_index():
    assert_is_wide(load(FRAME.set_index("id")))


@pytest.mark.parametrize("suffix", ["parquet", "xlsx"])
def test_evenly_spaced_ids_stay_numbers(tmp_path, suffix):
    frame = FRAME.drop(columns="id").set_axis(pd.RangeIndex(1000, 1010, 2, name="id"))
    (frame.to_parquet if suffix == "parquet" else frame.to_excel)(path := tmp_path / f"a.{suffix}")
    assert load(path).to_frame()["id"].tolist() == [1000, 1002, 1004, 1006, 1008]


def test_blocks_of_parquet_keep_evenly_spaced_ids(tmp_path, monkeypatch):
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 24)
    FRAME.drop(columns="id").set_axis(pd.RangeIndex(10, 20, 2, name="id")).to_parquet(path := tmp_path / "a.parquet")
    parts = blocks.read_blocks(path, Report(Options(classes=["ham", "spam"])))
    assert [list(part.ids) for part in parts] == [["10", "12"], ["14", "16"], ["18"]]


def test_a_source_with_its_own_word_for_a_class_is_asked_about():
    frame = FRAME.assign(other=["junk", "ham", "junk", "junk", "ham"])
    assert "other" in answered(refused(frame, match="other values too"), "votes", frame).sources


def test_several_sheets_are_asked_about(tmp_path):
    with pd.ExcelWriter(path := tmp_path / "book.xlsx") as book:
        pd.DataFrame({"Read me": ["hello"]}).to_excel(book, sheet_name="Notes")
        FRAME.to_excel(book, sheet_name="Votes", index=False)
    assert_is_wide(answered(refused(path, match="Set sheet"), "Votes", path))
    refused(path, sheet="Vote", match="Did you mean 'Votes'")


def test_an_encoding_can_be_named(tmp_path):
    path = write(tmp_path / "a.csv", "id,a,b\n1,żółw,łoś\n2,łoś,żółw\n".encode("cp1250"))
    assert "set encoding" in warned(load(path))
    assert load(path, encoding="cp1250").classes == ("łoś", "żółw")


def test_columns_are_sorted_into_sources_and_features(tmp_path):
    rng = np.random.default_rng(0)
    gold = rng.integers(0, 2, 60)
    frame = pd.DataFrame({"row": range(60), "price": rng.random(60), "age": rng.integers(18, 80, 60)})
    frame = frame.assign(links=np.arange(60) % 9, words=np.arange(60) % 8, country=rng.choice(["fr", "de"], 60))
    frame = frame.assign(rule=np.where(gold, 1, -1), model=gold, label=gold)
    data = load(write(tmp_path / "a.csv", frame.to_csv(index=False, sep=";", decimal=",")))
    assert (data.sources, data.feature_names) == (("rule", "model"), ("price", "age", "links", "words"))
    assert np.allclose(data.features[:, 0], frame["price"]) and data.gold.tolist() == gold.tolist()
    assert "'country'" in " ".join(data.notes)


@pytest.mark.parametrize("gold", [["gold"], []])
def test_columns_that_share_other_words_are_no_sources(gold):
    frame = FRAME.assign(reply=["yes", "no"] * 2 + ["no"], linked=["no", "yes"] * 2 + ["no"])
    frame = frame[["reply", "linked", "rule", "model", "crowd", *gold]]
    data = load(frame) if gold else answered(refused(frame, match="Which columns"), "'rule'", frame)
    assert (data.sources, list(data.columns)) == (("rule", "model", "crowd"), ["reply", "linked"])


@pytest.mark.parametrize("names", [np.arange(30), np.array([f"breed {number}" for number in range(30)])])
def test_sources_of_many_classes_beside_gold_of_two(names):
    data = planted(900, 3, 30, gold=0)
    frame = pd.DataFrame(names[data.votes.dense()]).add_prefix("model ")
    read = load(frame.assign(gold=pd.Series(names[data.truth]).where(data.truth < 2)))
    assert (len(read.sources), len(read.classes)) == (3, 30)


def test_rules_for_a_class_that_the_gold_lacks(tmp_path):
    data = load(write(tmp_path / "a.csv", "id,a,b,c,to do,gold\n1,ham,,,,ham\n2,,spam,,check,\n3,,spam,spam,,\n"))
    assert (data.sources, data.classes) == (("a", "b", "c"), ("ham", "spam"))


@pytest.mark.parametrize("cells", [("1.234,5", "2,5"), ("1,234.5", "2.5"), ("1 234,5", "2,5"), ("1234.5", "2.5%")])
def test_numbers_as_people_write_them(tmp_path, cells):
    path = write(tmp_path / "a.csv", f"id;feature 1;gold\na;{cells[0]};x\nb;{cells[1]};y\n")
    assert load(path).features[:, 0].tolist() == [1234.5, 2.5]


def test_a_comma_that_may_mark_thousands_is_asked_about(tmp_path):
    path = write(tmp_path / "a.csv", "id;feature 1;gold\na;1,250;x\nb;3;y\n")
    error = refused(path, match="'1,250'")
    assert [answered(error, word, path).features[0, 0] for word in ("decimal", "thousands")] == [1.25, 1250]


def test_a_missing_feature_is_filled_and_reported(tmp_path):
    data = load(write(tmp_path / "a.csv", "id,size,gold\na,1.5,x\nb,n/a,y\nc,2.5,y\n"))
    assert data.features[:, 0].tolist() == [1.5, 2, 2.5] and "'b'" in warned(data)


def test_roles_correct_a_guess(tmp_path):
    path = write(tmp_path / "a.csv", WIDE)
    data = load(path, roles={"crowd": "gold", "a.csv:model": "ignore"})
    assert data.sources == ("rule",) and data.gold.tolist() == [0, 0, 1, -1, 1]
    refused(path, roles={"crwod": "gold"}, match="Did you mean 'crowd'")
    refused(path, roles={"crowd": "golden"}, match="Did you mean 'gold'")
    refused(path, roles={"crowd": "gold", "rule": "gold"}, match="Only one column")


def test_a_second_column_of_true_labels_is_never_a_source(tmp_path):
    data = load(write(tmp_path / "a.csv", "id,a,gold,truth,true label\n1,x,x,x,x\n2,y,,y,y\n"))
    assert (data.sources, data.gold.tolist(), data.truth.tolist()) == (("a",), [0, -1], [0, 1])


def test_exported_labels_are_a_source_and_no_gold(tmp_path):
    data = load(write(tmp_path / "a.csv", "id,label,p_x,p_y,from\n1,x,0.9,0.1,model\n2,y,0.2,0.8,model\n"))
    assert data.sources == ("a",) and not len(data.gold_items) and data.features is None


def test_a_matrix_without_column_names(tmp_path):
    np.savetxt(tmp_path / "a.txt", [[0, 2, -1], [1, 1, 0], [2, 2, 1]])
    assert votes(load(tmp_path / "a.txt")) == [[0, 2, -1], [1, 1, 0], [2, 2, 1]]
    assert votes(load(write(tmp_path / "b.csv", "0,1,2\n1,1,0\n2,2,1\n"))) == [[1, 1, 0], [2, 2, 1]]
    path = write(tmp_path / "c.csv", "x,y\nx,x\ny,y\n")
    error = refused(path, match="column names or data")
    assert (len(answered(error, "Yes", path)), len(answered(error, "No", path))) == (2, 3)


def test_rows_without_votes_stay_where_there_are_no_ids(tmp_path):
    assert votes(load(write(tmp_path / "a.csv", "a,b\nx,y\n,\ny,x\n,\n"))) == [[0, 1], [-1, -1], [1, 0], [-1, -1]]


def test_a_split_column_hides_all_but_the_validation_labels(tmp_path):
    data = load(write(tmp_path / "a.csv", "a,label,split\nx,x,train\ny,y,valid\nx,y,test\n"))
    assert (data.gold.tolist(), data.truth.tolist()) == ([-1, 1, -1], [0, 1, 1])


def test_a_wide_table_with_a_task_and_a_source_column_is_not_long(tmp_path):
    rows = "".join(f"{i},t{i % 2},web,{'xy'[i % 2]},{'xy'[i % 3 % 2]}\n" for i in range(30))
    data = load(write(tmp_path / "a.csv", "id,task,source,rule,label\n" + rows))
    assert (len(data), data.sources, len(data.gold_items)) == (30, ("rule",), 30)


def test_a_long_table_with_unfamiliar_names(tmp_path):
    path = write(tmp_path / "a.csv", "id,who,what,mood\n1,a,x,up\n1,b,y,down\n2,a,y,down\n2,b,y,down\n")
    refused(path, match="role 'worker'")
    error = refused(path, roles={"who": "worker"}, match="holds the answers")
    assert votes(load(path, roles={"who": "worker", **error.question.choices["what"]})) == [[0, 1], [1, 1]]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        ("id,a,b\n", "no rows of data"),
        ("id,a,b\n,,\n", "no rows of data"),
        (WIDE[:-14], "Data row 5 .* cut short"),
        (WIDE.replace("lunch at", "lunch, at"), "Data row 2 .* 7 cells"),
        (WIDE.replace("ham,ham\n009", 'ham,"ham\n009'), "never closes"),
        (WIDE.replace("009", ""), "Data row 3 .* no id"),
        (WIDE.replace("009", "007"), "ids repeat .* '007'"),
        (WIDE.replace("model", "rule"), "two columns named 'rule'"),
        ("task,worker,label\n1,a,x\n1,,y\n2,a,y\n2,b,x\n", "Data row 2 .* no 'worker'"),
        ("id,gold\n1,x\n2,y\n", "Found no votes"),
    ],
)
def test_refusals_name_their_cause(tmp_path, content, cause):
    refused(write(tmp_path / "a.csv", content), match=cause)


def test_read_frame_gives_trimmed_strings():
    frame = read_frame("sheet.csv", b"Title\n\nid;label\n007; spam \n;\n'=1;\n")
    assert frame.to_dict("list") == {"id": ["007", "=1"], "label": ["spam", ""]}


@pytest.mark.parametrize("mark", [";", "|"])
def test_punctuation_in_a_single_column_of_texts_is_no_separator(mark):
    texts = [f"add me &lt{mark}3 &lt{mark}3", "a nice song", f"I&#39{mark}m here", "well, who else", "so good to hear"]
    content = text([["text"], *([each] for each in texts * 3)]).encode()
    assert read_frame("texts.csv", content)["text"].tolist() == texts * 3
