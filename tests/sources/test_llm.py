import logging
import subprocess
import sys
import threading
import time
from contextlib import suppress
from math import log
from pathlib import Path
from urllib.request import urlopen
from zipfile import ZipFile, is_zipfile

import numpy as np
import pandas as pd
import pytest

import wsui
from tests.live import free_port
from tests.sources.chat_server import by_keyword, chat_server, completion, failure
from wsui import LLM, Dataset, InputError, jobs
from wsui.jobs.sources import ANSWERS, launch_llm
from wsui.sources.kinds import definition_of, vote_on
from wsui.workspace.bundle import export_bundle, import_bundle

KEY = "sk-test-0123456789"


@pytest.fixture(autouse=True)
def private_settings(tmp_path, monkeypatch):
    monkeypatch.setenv("WSUI_CACHE", str(tmp_path / "cache"))
    for name in ("WSUI_LLM_URL", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def chat():
    with chat_server() as server:
        yield server


def comments(count=12, **more):
    texts = [f"{'cash' if number % 2 else 'hello'} #{number}#" for number in range(count)]
    return Dataset.from_arrays(None, classes=["ham", "spam"], texts=texts, **more)


def votes(data, url, **settings):
    return wsui.add_sources(data, [LLM("Is it spam?", "small", url, **settings)]).votes.dense().ravel().tolist()


def test_each_prompt_is_sent_once_and_only_for_the_chosen_items(chat):
    data, source = comments(), LLM("Is it spam?", "small", chat.url)
    assert source.size(data)[0] == 12 and not chat.requests
    assert votes(data, chat.url, items=[1, 2]) == [-1, 1, 0] + [-1] * 9
    assert source.size(data)[0] == 10
    assert votes(data.take(np.arange(24) % 12), chat.url) == [0, 1] * 12
    assert len(chat.requests) == 12


def test_requests_run_side_by_side_up_to_the_limit(chat):
    together, inside, most = threading.Barrier(4, timeout=60), [], []

    def answer(request):
        inside.append(1)
        together.wait()
        most.append(len(inside))
        inside.pop()
        return by_keyword(request)

    chat.answer = answer
    assert votes(comments(), chat.url, concurrency=4) == [0, 1] * 6 and max(most) == 4


def test_a_server_that_limits_the_rate_fails_hangs_and_rambles(chat):
    def answer(request):
        number = int(request.prompt.split("#")[1])
        if number < 4 and request.attempt < 4:
            return failure(429) if number < 2 else failure(503)
        if number == 4 and not request.attempt:
            chat.closing.wait()
        if number == 5 and not request.attempt:
            return 200, b"<html>Busy</html>", {}
        rambles = {6: "Well, ham and spam are both foods.", 7: "Surely, this one is SPAM!", 8: None}
        return completion(rambles[number]) if number in rambles else by_keyword(request)

    chat.answer = answer
    assert votes(comments(), chat.url, timeout=2) == [0, 1, 0, 1, 0, 1, -1, 1, -1, 1, 0, 1]
    read = LLM("Is it spam?", "small", chat.url).answers(comments(), [6]).iloc[0]
    assert read["answer"] == "Well, ham and spam are both foods." and pd.isna(read["label"])


def test_an_outage_stops_the_run_and_the_next_one_asks_only_for_the_rest(chat):
    chat.answer = lambda request: by_keyword(request) if len(chat.requests) <= 30 else failure(500, "down")
    with pytest.raises(InputError, match=r"no answer for 170 items.*500 \(down\).*kept"):
        votes(comments(200), chat.url, concurrency=1)
    assert len(chat.requests) < 150
    chat.answer, chat.requests[:] = by_keyword, []
    assert votes(comments(200), chat.url) == [0, 1] * 100 and len(chat.requests) == 170


def test_an_item_that_is_always_refused_abstains_with_a_warning(chat):
    chat.answer = lambda request: failure(400, "too long") if "#3#" in request.prompt else by_keyword(request)
    with pytest.warns(UserWarning, match="abstains on 1 item .*too long"):
        assert votes(comments(6), chat.url) == [0, 1, 0, -1, 0, 1]
    assert all(request.body["logprobs"] for request in chat.requests if "#3#" not in request.prompt)


def test_settings_that_the_server_refuses_are_dropped(chat):
    chat.answer = lambda request: failure(400) if "max_tokens" in request.body else by_keyword(request)
    assert votes(comments(), chat.url, concurrency=1) == [0, 1] * 6 and len(chat.requests) == 3 + 12


def test_probabilities_become_soft_votes(chat):
    def answer(request):
        rivals = {"spam": log(0.6), "ham": log(0.2), "The": log(0.2)}
        return completion("spam", tokens=[("spam", rivals)]) if "cash" in request.prompt else completion("ham")

    chat.answer = answer
    soft = wsui.add_sources(comments(2), [LLM("Is it spam?", "small", chat.url)]).votes.soft
    np.testing.assert_allclose(soft[:, 0], [[1, 0], [0.25, 0.75]])


def test_a_prompt_holds_the_columns_that_it_names_and_nothing_else():
    columns = pd.DataFrame({"likes": [7], "email": ["a@b.c"]})
    data = Dataset.from_arrays(None, classes=["ham", "spam"], texts=["{email}"], columns=columns, truth=[1])
    source = LLM('{text} has {likes} likes. Say {"label": ...}', "small", descriptions={"SPAM": "an advert"})
    (prompt,) = source.prompts(data)
    assert prompt.startswith('{email} has 7 likes. Say {"label": ...}\n') and prompt.endswith("ham\nspam: an advert")
    assert LLM("It has {likes} likes.", "small").prompts(data)[0].startswith("It has 7 likes.\n\nText: {email}")
    with pytest.raises(InputError, match="asks for 'stars'"):
        LLM("{stars}", "small").prompts(data)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"base_url": None}, "no endpoint is named"),
        ({"base_url": KEY}, "starts with http"),
        ({"base_url": f"http://me:{KEY}@127.0.0.1/v1"}, "no password"),
        ({"api_key": f"{KEY}\nx"}, "Paste it again"),
        ({"items": [12]}, "from 0 to 11"),
        ({"concurrency": 0}, "whole number"),
        ({"descriptions": {"eggs": "round"}}, "no class named 'eggs'"),
    ],
)
def test_bad_settings_are_refused_before_anything_is_sent(chat, settings, message):
    with pytest.raises(InputError, match=message) as refusal:
        wsui.add_sources(comments(), [LLM("Is it spam?", "small", **{"base_url": chat.url, **settings})])
    assert KEY not in str(refusal.value) and not chat.requests


def test_a_redirect_is_not_followed(chat):
    with chat_server() as other:
        chat.answer = lambda request: failure(307, location=f"{other.url}/chat/completions")
        with pytest.raises(InputError, match="another address"):
            votes(comments(), chat.url)
        assert not other.requests


def test_a_wrong_key_stops_the_run_at_once_and_is_not_repeated(chat, caplog):
    caplog.set_level(logging.DEBUG)
    chat.answer = lambda request: failure(401, f"Incorrect key: {request.key}")
    with pytest.raises(InputError, match="Give the key") as refusal:
        votes(comments(100), chat.url, api_key=KEY)
    assert chat.requests[0].key == f"Bearer {KEY}" and len(chat.requests) <= 8
    assert KEY not in f"{refusal.value} {caplog.text} {LLM('Spam?', 'small', api_key=KEY)}"


def test_the_key_in_the_environment_goes_only_where_it_is_meant_to(monkeypatch):
    from wsui.sources.llm_client import _key_from_environment

    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    urls = ["https://api.openai.com/v1", "http://localhost:1/v1", "https://other.invalid/v1"]
    assert list(map(_key_from_environment, urls)) == [KEY, KEY, ""]
    monkeypatch.setenv("WSUI_LLM_URL", urls[2])
    assert _key_from_environment(urls[2]) == KEY


def test_a_stored_definition_sends_only_on_request_and_to_the_users_own_endpoint(chat, monkeypatch):
    (source,) = wsui.add_sources(comments(2), [LLM("Is it spam?", "small", chat.url)]).all_sources
    source.definition["values"] |= {"base_url": chat.url, "api_key": KEY}
    new, chat.requests[:] = comments(4), []
    assert vote_on(new, [source]).sources == () and definition_of(source).summary.startswith("Model-labelled")
    with pytest.raises(InputError, match="no endpoint is named"):
        vote_on(new, [source], send=True)
    with chat_server() as own:
        monkeypatch.setenv("WSUI_LLM_URL", own.url)
        assert vote_on(new, [source], send=True).votes.dense().ravel().tolist() == [0, 1, 0, 1]
    assert not chat.requests


def stored_bytes(*folders):
    def contents(file):
        if not is_zipfile(file):
            return b""
        with ZipFile(file) as archive:
            return b"".join(archive.read(name) for name in archive.namelist())

    files = [path for folder in folders for path in Path(folder).rglob("*") if path.is_file()]
    return b"".join(path.read_bytes() + contents(path) for path in files)


def test_a_job_is_cancelled_and_resumed_and_leaves_the_key_and_the_endpoint_in_no_file(chat, workspace, tmp_path):
    def answer(request):
        if len(chat.requests) == 6:
            chat.closing.wait()
        return completion(f"Thanks for {request.key}") if "#0#" in request.prompt else by_keyword(request)

    chat.answer, name = answer, workspace.add(comments())
    job = launch_llm(workspace, name, LLM("Is it spam?", "small", chat.url, api_key=KEY, concurrency=1))
    while len(chat.requests) < 6:
        assert job.refreshed().active, job.refreshed().message
        time.sleep(0.05)
    job = jobs.wait(jobs.resume(workspace, jobs.cancel(job)))
    assert (job.state, len(chat.requests), chat.requests[-1].key) == ("done", 13, f"Bearer {KEY}")
    assert workspace.load(name).votes.dense().ravel().tolist() == [-1, 1] + [0, 1] * 5
    assert pd.read_parquet(job.folder / ANSWERS)["answer"][0] == "Thanks for Bearer [key]"

    export_bundle(workspace, name, tmp_path / "sent.wsui")
    wsui.fit(workspace.load(import_bundle(workspace, tmp_path / "sent.wsui")), "mv").save(tmp_path / "spam.model")
    wsui.load_model(tmp_path / "spam.model")
    stored = stored_bytes(workspace.root, tmp_path)
    assert b"Is it spam?" in stored and KEY.encode() not in stored and chat.url.encode() not in stored
    assert len(chat.requests) == 13


def test_a_real_transformers_server():
    pytest.importorskip("fastapi", reason="transformers[serving] is not installed")
    from transformers import AutoTokenizer
    from transformers.utils import cached_file

    model, port = "HuggingFaceTB/SmolLM2-135M-Instruct", free_port()
    try:
        AutoTokenizer.from_pretrained(model), cached_file(model, "model.safetensors")
    except OSError as refusal:
        pytest.skip(str(refusal))
    command = [Path(sys.executable).with_name("transformers"), "serve", "--host", "127.0.0.1", "--port", str(port)]
    server = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    try:
        while True:
            assert server.poll() is None, "the server did not start"
            with suppress(OSError), urlopen(f"http://127.0.0.1:{port}/health"):
                break
            time.sleep(0.2)
        texts = ["WIN free cash now, click here", "See you at lunch"]
        data = Dataset.from_arrays(None, classes=["ham", "spam"], texts=texts)
        source = LLM("Is this message spam or ham?", model, f"http://127.0.0.1:{port}/v1", max_tokens=12, timeout=300)
        answers = source.answers(data)
    finally:
        server.kill()
        server.wait()
    assert answers["error"].isna().all() and answers["answer"].str.len().min() > 0
    assert source.answers(data).equals(answers)
    for answer, label in answers.dropna(subset="label")[["answer", "label"]].itertuples(index=False):
        assert label in answer.lower()
