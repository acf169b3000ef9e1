"""The Rules page's tabs for embeddings, zero-shot and an LLM, with their jobs."""

import numpy as np
import pytest

import wsui
from tests.pages.test_rules import labeled, stored, words
from tests.sources.chat_server import chat_server, completion
from tests.sources.test_llm import KEY, stored_bytes
from tests.sources.text_model import TOPICS, stand_in, topical
from tests.support import true_error
from wsui import jobs


@pytest.fixture
def data(monkeypatch, tmp_path):
    """Texts whose vectors, and those of their class names, are in the cache."""
    stand_in(monkeypatch, tmp_path)
    for name in ("WSUI_LLM_URL", "OPENAI_API_KEY"):
        monkeypatch.delenv(name, raising=False)
    wsui.add_sources(topical(40), [wsui.ZeroShot()])
    return topical(40)


def on(app, tab):
    app.session_state["rules-tab"] = tab
    return app.run()


def finish(app, workspace, tab, button):
    labeled(app.button, button).click()
    on(app, tab)
    for job in jobs.list_jobs(workspace, workspace.datasets()[-1].id):
        assert jobs.wait(job).state == "done", job.refreshed().message
    return words(on(app, tab))


def test_one_click_embeds_the_texts(open_page, workspace, data):
    app = on(open_page("rules", data), "Embeddings")
    assert "no embeddings yet" in words(app)
    assert "embedded by multilingual" in finish(app, workspace, "Embeddings", "Embed 40 items")
    assert stored(workspace).embeddings.vectors.shape == (40, 24) and labeled(app.button, "Embed 40 items").disabled


def test_zero_shot_embeds_and_votes_and_a_second_run_replaces_it(open_page, workspace, data):
    app = on(open_page("rules", data), "Zero-shot")
    assert "1 source votes on every item" in finish(app, workspace, "Zero-shot", "Add the zero-shot source")
    finish(app, workspace, "Zero-shot", "Update the zero-shot source")
    now = stored(workspace)
    assert now.sources == ("zero-shot",) and now.embeddings and true_error(now, now.votes.dense().ravel()) < 0.25


def test_a_prompt_is_tried_sized_and_run_on_the_doubtful_items(open_page, workspace, data, tmp_path, monkeypatch):
    def answer(request):
        return completion(next(topic for topic in TOPICS if f"Text: {topic}" in request.prompt))

    monkeypatch.setattr("wsui.ui.rules.effect.computed_once", lambda key, compute, caption: compute())
    rules = [wsui.Rule(topic, topic, f"{topic}*") for topic in TOPICS[:2]]
    app = on(open_page("rules", wsui.add_sources(data, rules)), "LLM")
    assert labeled(app.button, "Try it on 20 items").disabled
    with chat_server(answer) as chat:
        for label, value in (("Endpoint", chat.url), ("Key", KEY), ("Model", "small")):
            labeled(app.text_input, label).input(value)
        assert "The run sends **40 requests**" in words(on(app, "LLM")) and not chat.requests
        labeled(app.button, "Try it on 20 items").click()
        assert "The run sends **20 requests**" in words(on(app, "LLM")) and len(chat.requests) == 20
        labeled(app.radio, "Run it on").set_value("Only the most doubtful")
        finish(on(app, "LLM"), workspace, "LLM", "Start on 4 items")
    assert any("Model-labelled by small" in one.proto.body for one in app.get("html"))
    items, votes = stored(workspace).votes.of_source(2)
    assert len(items) == 4 and votes.tolist() == data.truth[items].tolist()
    sureness = wsui.fit(wsui.add_sources(data, rules)).proba.max(axis=1)
    assert sureness[items].max() <= np.sort(sureness)[3] + 1e-6
    assert {request.key for request in chat.requests} == {f"Bearer {KEY}"} and len(chat.requests) <= 24
    assert KEY.encode() not in stored_bytes(workspace.root, tmp_path)


def test_on_a_shared_server_only_the_owner_names_the_endpoint(open_page, data, monkeypatch):
    monkeypatch.setattr("wsui.ui.rules.llm.allowed_folders", list)
    app = on(open_page("rules", data), "LLM")
    assert "only its owner can name an endpoint" in words(app)
    with chat_server() as chat:
        monkeypatch.setenv("WSUI_LLM_URL", chat.url)
        assert not {"Endpoint", "Key"} & {field.label for field in on(app, "LLM").text_input}
        labeled(app.text_input, "Model").input("small")
        labeled(on(app, "LLM").button, "Try it on 20 items").click()
        assert not on(app, "LLM").exception and len(chat.requests) == 20
