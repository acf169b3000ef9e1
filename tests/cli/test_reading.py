import argparse

import pytest

from tests.data.readers.files import WIDE, assert_is_wide, write
from wsui.cli import main
from wsui.cli.reading import add_reading_arguments, read


def read_with(path, *flags):
    add_reading_arguments(parser := argparse.ArgumentParser())
    return read(parser.parse_args([str(flag) for flag in flags]), path)


def test_flags_say_how_each_file_is_read(tmp_path, capsys):
    votes = write(tmp_path / "a.csv", "a,b,c,d,e,f\n" + WIDE.replace("rule", "old").replace(",,,,", ",?,,,"))
    gold = write(tmp_path / "g.csv", "row:verdict\n007:spam\nzz:ham\n")
    flags = ["--header", 2, "--abstain", "?", "--gold", gold, "--separator", "g.csv=:", "--role", "g.csv:row=id"]
    assert_is_wide(read_with(votes, *flags, "--rename", "old=rule"))
    assert capsys.readouterr().err == "Warning: Left out 1 id of 'g.csv' that no item has: 'zz'.\n"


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
    (line,) = capsys.readouterr().err.splitlines()
    assert said in line
