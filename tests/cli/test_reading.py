import argparse
import re
import shlex

import pytest

import wsui
from tests.io.files import WIDE, assert_is_wide, load, tricky_cases, write
from tests.support import planted
from wsui.cli import main
from wsui.cli.reading import add_reading_arguments, read
from wsui.workspace.annotator import Annotator
from wsui.workspace.bundle import export_bundle


def read_with(path, *flags):
    add_reading_arguments(parser := argparse.ArgumentParser())
    return read(parser.parse_args([str(flag) for flag in flags]), path)


def test_flags_say_how_each_file_is_read(tmp_path, capsys):
    votes = write(tmp_path / "a.csv", "a,b,c,d,e,f\n" + WIDE.replace("rule", "old").replace(",,,,", ",?,,,"))
    gold = write(tmp_path / "g.csv", "row:verdict\n007:spam\nzz:ham\n")
    flags = ["--header", 2, "--abstain", "?", "--gold", gold, "--separator", "g.csv=:", "--role", "g.csv:row=id"]
    assert_is_wide(read_with(votes, *flags, "--rename", "old=rule"))
    summary, warning = capsys.readouterr().err.splitlines()
    assert "'a.csv' has a row per item (ids: 'id'; text: 'text'; sources: 'old', 'model', 'crowd';" in summary
    assert warning == "Warning: Left out 1 id of 'g.csv' that no item has: 'zz'."


def test_a_budget_hides_the_rest_and_sources_can_be_left_out(tmp_path):
    more = write(tmp_path / "new.csv", "id,label\n008,ham\n")
    data = read_with(write(tmp_path / "a.csv", WIDE), "--budget", 2, "--without", "model", "--votes", more)
    assert (len(data.gold_items), (data.truth >= 0).sum(), data.sources) == (2, 3, ("rule", "crowd", "new"))
    assert len(read_with("demo:odd-even", "--budget", 25).gold_items) == 25


@pytest.mark.parametrize(
    ("flags", "said"),
    [([], "Set --coding to"), (["--coding", "snorkel", "--budget", "5"], "no true labels"), (["--header", "x"], "row")],
)
def test_a_refusal_is_one_line_that_names_the_flag(tmp_path, capsys, flags, said):
    assert main(["sources", str(write(tmp_path / "a.csv", "a,b\n1,-1\n-1,1\n")), *flags]) == 2
    *summary, line = capsys.readouterr().err.splitlines()
    assert said in line and len(summary) == ("--budget" in flags)


def test_a_stored_dataset_and_a_bundle_bring_their_answers(workspace, tmp_path):
    data = planted(gold=0, name="my: crowd")
    annotator = Annotator(workspace, identifier := workspace.add(data))
    annotator.answer("random", items := annotator.upcoming("random", 9), data.truth[items])
    export_bundle(workspace, identifier, tmp_path / "sent.wsui")
    for path in ("workspace:my: crowd", f"workspace:{identifier}", tmp_path / "sent.wsui"):
        assert read_with(path).annotation.draws.tolist() == items.tolist()
    assert len(workspace.datasets()) == 1
    with pytest.raises(wsui.InputError, match="import_bundle"):
        wsui.load(tmp_path / "sent.wsui")


@pytest.mark.parametrize(
    ("names", "words", "said"),
    [
        ([], ["workspace:crowd"], "is empty"),
        (["crowd"], ["workspace:crowds"], "Did you mean 'crowd'"),
        (["crowd", "crowd"], ["workspace:crowd"], "Give one's id"),
        (["crowd"], ["workspace:crowd", "--gold", "gold.csv"], "--gold is for reading files"),
        (["crowd"], ["workspace:crowd", "--audit", "1"], "has 0 audits"),
        (["crowd"], ["workspace:crowd", "--audit", "1", "-m", "mv"], "fits nothing"),
        ([], ["demo:odd-even", "--header", "0"], "--header is for reading files"),
        ([], ["missing.wsui"], "missing.wsui"),
    ],
)
def test_a_whole_dataset_that_cannot_be_used_is_refused(workspace, capsys, names, words, said):
    for name in names:
        workspace.add(planted(40, gold=0, name=name))
    assert main(["label", *words]) == 2
    assert said in capsys.readouterr().err


def test_each_question_names_flags_that_answer_it():
    for (path, *_), answer, check in (case for case in tricky_cases().values() if case[1]):
        with pytest.raises(wsui.InputError) as caught:
            read_with(path)
        flag, values = re.fullmatch(r".* Set (--\w+) to (.*)", str(caught.value)).groups()
        (typed,) = [way.partition(" (")[0] for way in values.split(", or to ") if answer in way]
        check(read_with(path, flag, *shlex.split(typed)))


def test_random_gold_is_the_users_word_for_any_input(workspace, tmp_path):
    identifier = workspace.add(load(path := write(tmp_path / "a.csv", WIDE)))
    export_bundle(workspace, identifier, tmp_path / "sent.wsui")
    for given in (path, f"workspace:{identifier}", tmp_path / "sent.wsui"):
        assert (read_with(given).random_gold, read_with(given, "--random-gold").random_gold) == (None, True)
