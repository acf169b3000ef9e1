import threading
from concurrent.futures import wait

import pytest
from streamlit.testing.v1 import AppTest

from wsui.errors import InputError
from wsui.ui import background
from wsui.ui.background import Worker


def refuse(progress):
    raise InputError("It does not apply.")


def test_each_value_is_computed_once_in_order_and_a_fault_stops_no_other():
    worker, calls = Worker(), []
    computations = {
        "first": lambda progress: calls.append(1) or "one",
        "refused": refuse,
        "faulty": lambda progress: 1 / 0,
        "last": lambda progress: calls.append(2) or "two",
    }
    for _ in range(2):
        futures = worker.request(computations)
        assert (futures["last"].result(60), futures["first"].result(0), calls) == ("two", "one", [1, 2])
    with pytest.raises(InputError, match="does not apply"):
        futures["refused"].result()
    with pytest.raises(InputError, match="ZeroDivisionError"):
        futures["faulty"].result()


def test_work_that_nobody_asks_for_ends_and_starts_again(monkeypatch):
    worker, computations, before = Worker(), {"key": lambda progress: 1}, set(threading.enumerate())
    with monkeypatch.context() as patch:
        patch.setattr(background, "PAUSE_SECONDS", 0)
        patch.setattr(background, "QUIT_SECONDS", 0.05)
        future = worker.request(computations)["key"]
        for thread in set(threading.enumerate()) - before:
            thread.join()
    assert not future.done()
    assert worker.request(computations)["key"].result(60) == 1


def test_a_pause_holds_the_work_back():
    worker, computations = Worker(), {"key": lambda progress: 1}
    worker.pause(600)
    assert not wait(worker.request(computations).values(), 0.2).done
    worker.pause(0)
    assert worker.request(computations)["key"].result(60) == 1


def test_a_page_shows_a_caption_until_its_value_is_ready():
    def page(gate):
        import streamlit as st

        from wsui.ui.background import computed_once

        st.text(computed_once(gate, lambda: gate.wait(60) and "ready", "Waiting"))

    app = AppTest.from_function(page, args=(gate := threading.Event(),)).run()
    assert (app.caption[0].value, app.text[0].value) == ("Waiting", "None")
    gate.set()
    background._worker(gate).futures[gate].result(60)
    assert app.run().text[0].value == "ready" and not app.caption
