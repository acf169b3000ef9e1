"""The leaderboard's thread."""

import threading

import pytest

from tests.support import planted
from wsui.experiments import board as boards
from wsui.experiments.board import Board, Run
from wsui.progress import silent


def finished(board, runs):
    while board.missing(runs):
        board.watch(runs)
        board.wait(runs, 0.5)
    return [board.entries[run] for run in runs]


def test_entries_fill_in_and_a_fit_is_made_once():
    board = Board(planted(classes=3), 0.9)
    runs = [Run("mv", "gold"), Run("pgmv-p", "gold"), Run("amcl-cc", "hidden truth", (("risk_confidence", 0.9),))]
    result = board.result(runs[2], silent)
    majority, refused, widened = finished(board, runs)
    assert (majority.estimate.basis, majority.bound.confidence) == ("gold", 0.9)
    assert "does not apply" in refused.problem
    assert widened.bound is result.bound
    assert result.settings == {"risk_confidence": 0.9}


def test_a_fault_in_one_method_does_not_stop_the_others(monkeypatch):
    monkeypatch.setattr("wsui.methods.majority.fit_best_source", lambda data: 1 / 0)
    failed, fine = finished(Board(planted(), 0.95), [Run("best-source", "gold"), Run("mv", "gold")])
    assert "ZeroDivisionError" in failed.problem
    assert fine.estimate.accuracy == pytest.approx(0.9, abs=0.1)


def test_unwatched_work_ends_and_starts_again_when_watched(monkeypatch):
    board, runs, before = Board(planted(), 0.95), [Run("mv", "gold")], set(threading.enumerate())
    with monkeypatch.context() as patch:
        patch.setattr(boards, "PAUSE_SECONDS", 0)
        patch.setattr(boards, "QUIT_SECONDS", 0.05)
        board.watch(runs)
        for thread in set(threading.enumerate()) - before:
            thread.join()
    assert not board.entries
    assert finished(board, runs)[0].method == "mv"
