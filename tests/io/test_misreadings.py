"""Files that invite a wrong guess are read rightly, or asked about. Each answer then gives the right reading."""

import json

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.io.files import answered, asked, load, picture, refused, tricky_cases, votes, warned, write
from tests.support import planted
from wsui.data.provenance import Origin
from wsui.io.writing import table_bytes
from wsui.workspace.export import save_labels

DATA = planted(120, 3, gold=30, accuracy=(0.75, 0.85))
NAMES = np.array(["ham", "spam", ""])
VOTES, TRUTH = DATA.votes.dense(), DATA.truth
IDS = [f"m{number}" for number in range(len(DATA))]
TEXTS = [f"a note about parcel {number}" for number in range(len(DATA))]
WIDE = pd.DataFrame({"id": IDS, **dict(zip("abc", NAMES[VOTES.T], strict=True)), "gold": NAMES[DATA.gold]})
LONG = WIDE.drop(columns="gold").melt("id", var_name="worker", value_name="answer")
MODEL = pd.DataFrame({"id": IDS, "label": NAMES[1 - TRUTH]})


@pytest.fixture
def rng():
    return np.random.default_rng(1)


def saved(path, frame, **how):
    return write(path, frame.to_csv(index=False, **how))


def assert_has_votes(data, gold=DATA.gold):
    assert (votes(data), data.gold.tolist()) == (VOTES.tolist(), np.broadcast_to(gold, len(DATA)).tolist())


@pytest.mark.parametrize("name", ["gaps-as-na.csv", "gaps-as-unknown.csv", "predictions", "probabilities",
    "stray-quotes.tsv", "descriptive-columns.csv", "two-readers", "long-own-names.csv", "text-without-header.csv",
    "by-source.json", "label-studio-data-field.csv", "long-answer-and-label.csv", "toloka.tsv", "zero-abstains.npz",
    "chatty-model.csv", "yes-true-y.csv"])  # fmt: skip
def test_the_tricky_files(name):
    paths, answer, check = tricky_cases()[name]
    check(answered(refused(paths, match=None), answer, paths) if answer else load(paths))


@pytest.mark.parametrize("gap", ["NA", "unknown", "?", "to be done"])
def test_a_placeholder_in_the_gold_is_asked_about(gap):
    frame = WIDE.replace({"gold": {"": gap}})
    error = refused(frame, match="Set abstain")
    assert_has_votes(answered(error, "empty cell", frame))
    assert gap in answered(error, "A class", frame).classes


def test_na_in_every_column_is_asked_about_where_no_cell_is_empty():
    frame = WIDE.replace("", "NA").assign(a=lambda frame: frame["a"].mask(frame.index < 9, "NA"))
    assert answered(refused(frame, match="No cell is empty"), "empty cell", frame).classes == ("ham", "spam")


@pytest.mark.parametrize("name", ["model_labels", "y_pred", "labels", "y", "second opinion"])
def test_a_file_of_labels_never_overrides_the_gold(tmp_path, name):
    main, model = saved(tmp_path / "votes.csv", WIDE), saved(tmp_path / f"{name}.csv", MODEL)
    for data in (load([main, model]), load(main, votes=model), load(tmp_path)):
        assert (set(data.sources), data.gold.tolist()) == ({"a", "b", "c", name}, DATA.gold.tolist())


def test_labels_beside_votes_without_gold_are_asked_about(tmp_path):
    paths = [saved(tmp_path / "votes.csv", WIDE.drop(columns="gold")), saved(tmp_path / "labels.csv", MODEL)]
    error = refused(paths, match="What is 'label' in 'labels.csv'")
    assert [len(answered(error, words, paths).gold_items) for words in ("votes", "true classes")] == [0, 120]
    np.savez(path := tmp_path / "a.npz", votes=VOTES, model_labels=TRUTH)
    assert "model_labels" in asked(path).text


def test_a_models_labels_or_probabilities_can_be_added_as_a_source(tmp_path, rng):
    spam = rng.random(len(DATA)).round(2)
    scores = pd.DataFrame({"id": IDS, "label": NAMES[(spam > 0.5) * 1], "p_spam": spam, "p_ham": (1 - spam).round(2)})
    data = load(WIDE)
    added = wsui.add_sources(
        data, load(saved(tmp_path / "model.csv", MODEL.assign(confidence=spam)), classes=data.classes)
    )
    assert (added.sources[3], added.votes.dense()[:, 3].tolist()) == ("model", (1 - TRUTH).tolist())
    for frame in (
        scores,
        scores[["id", "p_spam"]],
        scores[["id", "p_ham", "p_spam"]].set_axis(["id", *NAMES[:2]], axis=1),
    ):
        added = wsui.add_sources(data, load(saved(tmp_path / "net.csv", frame[::-1]), classes=data.classes))
        assert added.sources[3:] == ("net",) and np.allclose(added.votes.soft[:, 3, 1], spam)
    gap = load(scores[["id", "p_ham", "p_spam"]].assign(p_ham=scores["p_ham"].mask(scores.index == 0)))
    assert gap.votes.per_item.tolist() == [0] + [1] * 119
    both = load(WIDE.assign(x_ham=1 - spam, x_spam=spam, z_ham=spam, z_spam=1 - spam))
    assert both.sources[3:] == ("x", "z") and np.allclose(both.votes.soft[:, 4, 0], spam) and both.features is None


@pytest.mark.parametrize("whole", [1, 100])
def test_a_confidence_makes_its_sources_votes_soft(tmp_path, whole):
    sure = np.resize([0.9, 0.2, np.nan, 1], len(DATA))
    expected, confidence = np.resize([0.9, 0.5005, 1, 1], len(DATA)), sure * whole
    model = saved(tmp_path / "net.csv", WIDE[["id"]].assign(label=WIDE["c"], confidence=confidence)[::-1])
    for data in (
        load(WIDE.assign(c_confidence=confidence)),
        load(WIDE.rename(columns={"c": "model"}).assign(confidence=confidence)),
        load(LONG.assign(confidence=np.r_[np.full(240, np.nan), confidence])),
        load(WIDE.drop(columns="c"), votes=model),
    ):
        assert votes(data) == VOTES.tolist() and data.features is None and "votes soft" in " ".join(data.notes)
        assert np.allclose(data.votes.soft.max(axis=2), np.c_[np.ones((120, 2)), expected])


def test_only_a_score_that_follows_the_answer_is_a_confidence(rng):
    sure = rng.uniform(0.5, 1, len(DATA))
    assert np.allclose(load(WIDE.assign(c_score=sure)).votes.soft[:, 2].max(axis=1), sure)
    assert load(WIDE.assign(c_score=np.where(VOTES[:, 2], sure, 1 - sure))).votes.soft is None
    rated = load(frame := WIDE.assign(c_confidence=rng.integers(1, 6, len(DATA))))
    assert (rated.votes.soft, rated.features, list(rated.columns)) == (None, None, ["c_confidence"])
    refused(frame, roles={"c_confidence": "confidence"}, match="from 0 to 1")


def test_new_items_confidences_are_read_like_the_first(rng):
    frame = WIDE.assign(c_score=rng.uniform(0.5, 1, len(DATA)))
    frame.loc[0, "c_score"] = 1
    result = wsui.fit(load(frame), "mv")
    for row in (0, 1):
        assert np.allclose(
            result.model.predict_proba(frame.drop(columns="gold")[row : row + 1]),
            result.model.predict_proba(frame)[row],
        )


@pytest.mark.parametrize("prefix", ["", "label_"])
def test_ticks_for_several_labels_are_asked_about(prefix, rng):
    rude = rng.random(len(DATA))
    ticks = {f"{prefix}{name}": (rude < share) * 1 for name, share in (("rude", 0.5), ("insult", 0.3), ("threat", 0.1))}
    error = refused(frame := pd.DataFrame({"text": TEXTS, **ticks}), match="a label of its own")
    assert answered(error, "one question", frame).sources == tuple(ticks)
    one = answered(error, f"take '{prefix}insult'", frame)
    assert (one.sources, one.gold.tolist()) == ((), ticks[f"{prefix}insult"].tolist())


@pytest.mark.parametrize(("corner", "size"), [("rater", 5), ("Timestamp", 12)])
def test_a_row_per_source_is_asked_about(tmp_path, corner, size):
    path = write(tmp_path / "a.csv", WIDE[:size].set_index("id")[["a", "b", "c"]].T.rename_axis(corner).to_csv())
    data = answered(error := refused(path, match="What is a row"), "A source", path)
    assert (data.sources, list(data.ids), votes(data)) == (("a", "b", "c"), IDS[:size], VOTES[:size].tolist())
    assert len(answered(error, "An item", path)) == 3


def test_a_list_of_labels_never_becomes_part_of_the_text():
    frame = WIDE[["id", "gold"]].assign(premise=TEXTS, annotator_labels=NAMES[VOTES].tolist())
    assert_has_votes(data := load(frame))
    assert data.texts.tolist() == load(frame.rename(columns={"annotator_labels": "all"})).texts.tolist() == TEXTS


@pytest.mark.parametrize("quoted", [[5, 90], [5]])
def test_stray_quotes_swallow_no_rows(tmp_path, quoted):
    texts = ['"Call me' if row == 5 else 'a 15"' if row in quoted else text for row, text in enumerate(TEXTS)]
    rows = [[*WIDE.columns, "text"], *WIDE.assign(text=texts).to_numpy()]
    path = write(tmp_path / "a.tsv", "\n".join(map("\t".join, rows)))
    data = answered(refused(path, match="Set quotes"), "each line is a row", path)
    assert_has_votes(data)
    assert data.texts[5] == '"Call me'
    assert len(load(saved(path, WIDE.assign(text="two\nlines"), sep="\t"))) == len(DATA)


def test_a_text_file_without_a_header_keeps_its_first_row_and_its_body(tmp_path):
    frame = pd.DataFrame({"a": NAMES[TRUTH], "title": [f"On the parcel {n}" for n in IDS], "body": TEXTS})
    path = saved(tmp_path / "a.csv", frame, header=False)
    data = answered(refused(path, match="hold labels"), "true labels", path)
    assert data.gold.tolist() == TRUTH.tolist() and data.texts[0] == f"On the parcel m0\n{TEXTS[0]}"


def test_columns_that_describe_the_items_are_kept_and_are_no_sources(rng):
    about = {"lang": rng.choice(["en", "fr"], 120), "zip": "007", "checked": np.where(TRUTH, "x", "")}
    data = load(WIDE.assign(text=TEXTS, **about, likes=rng.poisson(2, 120)))
    assert_has_votes(data)
    assert (list(data.columns), data.columns["zip"][0], data.feature_names) == (list(about), "007", ("likes",))
    raw = pd.DataFrame(
        {"text": TEXTS, "lang": about["lang"], "likes": rng.poisson(3, 120), "shares": rng.poisson(1, 120)}
    )
    assert "hold labels" in asked(raw).text and not load(raw.assign(label=TRUTH)).sources
    assert load(raw.assign(label=TRUTH), roles={"likes": "ignore"}).columns["likes"].tolist() == raw["likes"].tolist()


def test_columns_that_share_values_but_agree_only_by_chance_are_asked_about():
    frame = pd.DataFrame({"from": ["en", "fr", "de"] * 40, "to": np.repeat(["en", "fr", "de"], 40), "text": TEXTS})
    assert answered(refused(frame, match="only by chance"), "Sources", frame).sources == ("from", "to")


@pytest.mark.parametrize("seed", range(5))
def test_weak_sources_raise_no_question(seed):
    assert (
        len(load(pd.DataFrame(planted(120, 3, seed=seed, accuracy=(0.5, 0.6)).votes.dense()).add_prefix("s")).sources)
        == 3
    )


@pytest.mark.parametrize("name", ["majority", "topic_gold"])
def test_a_name_that_hints_at_gold_is_asked_about(name):
    frame = WIDE.rename(columns={"gold": name})
    assert_has_votes(answered(refused(frame, match=name), "true classes", frame))


def test_a_long_table_is_known_by_its_values(tmp_path, rng):
    frame = LONG.set_axis(["doc", "who", "said"], axis=1).assign(seconds=rng.random(360), row=range(360))
    assert_has_votes(answered(refused(frame, match="What is a row"), "of 'who'", frame), -1)
    assert_has_votes(load(frame.rename(columns={"who": "rater_name", "row": "id"})), -1)
    unnamed_last = frame.rename(columns={"who": "rater_name", "row": ""}).drop(columns="seconds")
    assert_has_votes(load(saved(tmp_path / "a.csv", unnamed_last)), -1)
    by_text = load(frame[["who", "said"]].rename(columns={"who": "coder"}).assign(sentence=TEXTS * 3))
    assert by_text.texts.tolist() == TEXTS and votes(by_text) == VOTES.tolist()


def test_json_by_source_by_item_and_with_lists_of_answers(tmp_path):
    frame = WIDE.set_index("id")[["a", "b", "c"]]
    for orient in ("columns", "index"):
        assert_has_votes(load(write(tmp_path / "a.json", frame.to_json(orient=orient))), -1)
    assert_has_votes(load(write(tmp_path / "a.json", frame.to_dict() | {"version": 2})), -1)
    items = [{"answers": [{"rater": who, "label": it} for who, it in row.items()]} for row in frame.to_dict("records")]
    assert_has_votes(load(write(tmp_path / "a.json", items)), -1)
    path = write(tmp_path / "a.json", frame[:3].to_json())
    assert answered(refused(path, match="an item or a source"), "A source", path).sources == ("a", "b", "c")


@pytest.mark.parametrize("column", ["label", "Annotation", "feeling"])
@pytest.mark.parametrize("key", [["id"], []])
def test_a_copy_of_one_sheet_per_annotator_is_a_source_each(tmp_path, column, key, rng):
    lang = rng.choice(["en", "fr"], 120)
    for step, name in zip((1, -1, 1), "abc", strict=True):
        sheet = WIDE[key].assign(text=TEXTS, lang=lang, **{column: WIDE[name]})
        saved(tmp_path / "flat" / f"{name}.csv", sheet[::step]), saved(tmp_path / "deep" / name / "x.csv", sheet)
    assert_has_votes(data := load(tmp_path / "flat"), -1)
    assert (data.sources, load(tmp_path / "deep").sources) == (("a", "b", "c"), ("a/x", "b/x", "c/x"))


def test_copies_may_have_a_further_column_or_share_out_the_items(tmp_path):
    sheet = MODEL.assign(text=TEXTS)
    halves = [sheet.assign(label=sheet["label"].where(sheet.index % 2 == half)) for half in (0, 1)]
    for pair in ([sheet, sheet.assign(remark="fine")], halves):
        data = load([saved(tmp_path / f"{name}.csv", frame) for name, frame in zip("ab", pair, strict=True)])
        assert (data.sources, len(data.gold_items)) == (("a", "b"), 0)


def test_labels_with_their_texts_are_no_gold_by_their_name_alone(tmp_path):
    other = saved(tmp_path / "other.csv", MODEL.assign(text=TEXTS))
    assert load([other, saved(tmp_path / "a.csv", WIDE)]).gold.tolist() == DATA.gold.tolist()
    main = saved(tmp_path / "a.csv", WIDE.drop(columns="gold"))
    assert "What is 'label'" in asked([main, other]).text and len(load(other, votes=main).gold_items) == len(DATA)


def test_a_file_of_class_numbers_beside_names_is_asked_about(tmp_path, rng):
    spam = rng.random(len(DATA))
    for frame in (pd.DataFrame({"y_pred": TRUTH}), pd.DataFrame({"id": IDS, "0": 100 - 100 * spam, "1": 100 * spam})):
        paths = [saved(tmp_path / "a.csv", WIDE), saved(tmp_path / "net.csv", frame)]
        data = answered(refused(paths, match="share no class"), "0 is ham", paths)
        assert (len(data.sources), data.classes) == (4, ("ham", "spam"))
    assert np.allclose(data.votes.soft[:, 3, 1], spam, atol=1e-6)


def test_batches_of_other_items_keep_their_sources(tmp_path):
    assert_has_votes(load([saved(tmp_path / "1.csv", WIDE[:50]), saved(tmp_path / "2.csv", WIDE[50:])]))


def test_the_answers_are_the_column_that_differs_within_an_item(rng):
    truth = np.tile(NAMES[TRUTH], 3)
    frame = LONG.assign(label=truth)
    assert_has_votes(answered(refused(frame, match="What is 'label'"), "true classes", frame), TRUTH)
    data = load(LONG.rename(columns={"answer": "verdict", "worker": "annotator"}).assign(category=truth))
    assert_has_votes(data, -1)
    assert data.columns["category"].tolist() == NAMES[TRUTH].tolist()
    assert "holds the answers" in asked(LONG.assign(label=rng.permutation(truth))).text


@pytest.mark.parametrize("task_ids", [True, False])
def test_toloka(tmp_path, task_ids):
    frame = LONG.set_axis(["ASSIGNMENT:task_id", "ASSIGNMENT:worker_id", "OUTPUT:kind"], axis=1)
    frame = frame.assign(
        **{"INPUT:text": TEXTS * 3, "GOLDEN:kind": np.tile(WIDE["gold"], 3), "ASSIGNMENT:status": "APPROVED"}
    )
    frame.loc[360] = ["m0", "d", "junk", TEXTS[0], "", "REJECTED"]
    assert_has_votes(data := load(saved(tmp_path / "a.tsv", frame.iloc[:, 1 - task_ids :], sep="\t")))
    assert data.texts.tolist() == TEXTS


def test_mturks_reject_column():
    frame = LONG.set_axis(["HITId", "WorkerId", "Answer.kind"], axis=1).assign(AssignmentStatus="Submitted", Reject="")
    frame.loc[360] = ["m0", "d", "spam", "Submitted", "Too quick"]
    assert_has_votes(load(frame), -1)


@pytest.mark.parametrize("gold", [True, False])
def test_zero_beside_classes_from_one_is_asked_about(gold):
    data = planted(600, 4, coverage=0.6)
    frame = pd.DataFrame(data.votes.dense() + 1).add_prefix("s").assign(**{"gold": data.truth + 1} if gold else {})
    read = answered(refused(frame, match="numbered from 1"), "empty cell", frame)
    assert (read.classes, votes(read)) == (("1", "2"), votes(data))
    assert len(load(pd.DataFrame(planted(600, 4, 3).votes.dense()).add_prefix("s")).classes) == 3


def test_yes_and_no_in_several_spellings():
    ways = {"a": ["no", "yes"], "b": [False, True], "c": ["N", "Y"]}
    frame = WIDE.assign(**{name: np.array(way)[VOTES[:, place]] for place, (name, way) in enumerate(ways.items())})
    assert_has_votes(load(frame.replace({"ham": "no", "spam": "yes"})))
    numbers = pd.DataFrame(VOTES).add_prefix("s").assign(is_reply=["yes", "yes", "no", "no"] * 30)
    assert load(numbers).sources == ("s0", "s1", "s2")


def test_a_models_sentences_abstain():
    chatter = {
        3: "I would say that it is spam.",
        4: "Label: ham",
        **dict.fromkeys(range(5, 12), "Sorry, I can't help with that."),
    }
    data = load(WIDE.assign(c=[chatter.get(row, vote) for row, vote in enumerate(WIDE["c"])]))
    assert data.classes == ("ham", "spam") and "9 answers in a sentence abstain" in warned(data)
    assert np.flatnonzero(data.votes.dense()[:, 2] < 0).tolist() == list(chatter)


@pytest.mark.parametrize("codes", [("01", "1"), ("250.0", "250.00")])
def test_codes_that_one_column_tells_apart_stay_apart(codes):
    data = load(WIDE.replace(dict(zip(["ham", "spam"], codes, strict=True))))
    assert sorted(data.classes) == sorted(codes)
    assert np.array_equal(np.array(data.classes)[data.votes.dense()], np.array(codes)[VOTES])


@pytest.mark.parametrize("labels", [["a#b", "b#a"], ["a", "b", "a+b"]])
def test_joined_labels_are_refused(labels, rng):
    refused(LONG.assign(answer=rng.choice(labels, 360)), match="several labels")


def test_a_file_without_ids_is_not_joined_by_row_number(tmp_path, rng):
    shuffled = WIDE.assign(id=rng.permutation(len(DATA)))
    added = wsui.add_sources(load(shuffled), load(WIDE[["a"]], classes=["ham", "spam"]))
    assert added.votes.dense()[:, 3].tolist() == VOTES[:, 0].tolist()
    main, gold = saved(tmp_path / "a.csv", WIDE[["a", "b", "c"]]), saved(tmp_path / "g.csv", shuffled[["id", "gold"]])
    assert_has_votes(load(main, gold=gold, roles=asked(main, gold=gold).choices["Row by row, in order"]))


@pytest.mark.parametrize("header", ["doc", "tweet_id"])
@pytest.mark.parametrize("name", ["m7", "17"])
def test_a_file_of_one_row_keeps_its_id(tmp_path, header, name):
    data = load(write(tmp_path / "a.csv", f"{header},a,b\n{name},spam,ham\n"), classes=["ham", "spam"])
    assert (list(data.ids), votes(data)) == ([name], [[1, 0]])


def test_an_ignored_source_is_left_out_and_adds_no_class():
    frame = WIDE.assign(d=WIDE["a"].mask(WIDE.index == 0, "eggs"), lang="en")
    data = load(frame, roles={"d": "ignore", "b": "ignore", "lang": "ignore"}, random_gold=True)
    assert (data.sources, data.left_out, data.classes) == (("a", "c"), ("b", "d"), ("ham", "spam"))
    assert data.random_gold and list(data.columns) == ["lang"] and load(frame).random_gold is None


@pytest.mark.parametrize("kind", ["csv", "parquet", "xlsx"])
def test_labels_that_wsui_wrote_never_make_a_models_labels_gold(tmp_path, kind):
    result = wsui.fit(load(main := saved(tmp_path / "votes.csv", WIDE)), "mv")
    path = save_labels(result, tmp_path / f"labels.{kind}")[0]
    for data in (load(path, random_gold=True), load(WIDE.drop(columns="gold"), gold=path, random_gold=True)):
        assert data.gold.tolist() == DATA.gold.tolist() and set(data.origin[data.gold_items]) == {Origin.TARGETED}
        assert data.votes.dense()[:, -1].tolist() == np.where(DATA.gold < 0, result.labels, -1).tolist()
    assert set(load([main, path]).origin[DATA.gold_items]) == {Origin.IMPORTED}
    refused(path, roles={"label": "gold"}, match="never gold")


def test_a_folder_still_loads_after_labels_were_written_into_it(tmp_path):
    result = wsui.fit(load(saved(tmp_path / "votes.csv", WIDE)), "mv")
    save_labels(result, tmp_path / "labels.csv"), save_labels(result, tmp_path / "a.xlsx")
    write(tmp_path / "predictions.csv", table_bytes(result.to_frame().drop(columns="from"), "csv"))
    assert_has_votes(data := load(tmp_path))
    assert "which wsui wrote" in " ".join(data.notes) and json.loads((tmp_path / "labels.record.json").read_text())


def test_items_without_labels_ask_for_the_classes(tmp_path):
    for number in range(4):
        write(tmp_path / "texts" / f"{number}.txt", TEXTS[number]), picture(tmp_path / "images" / f"{number}.png")
    for path in (pd.DataFrame({"text": TEXTS[:4]}), tmp_path / "texts", tmp_path / "images"):
        data = load(path, classes=["ham", "spam"])
        assert (asked(path).option, len(data), data.sources, data.classes) == ("classes", 4, (), ("ham", "spam"))
        assert data.has_images or data.texts.tolist() == TEXTS[:4]
