"""Text embeddings, zero-shot and what ``auto`` makes of them: with a stand-in model, and last with the real one."""

import numpy as np
import pytest

import wsui
from tests.sources.text_model import ENDINGS, TOPICS, stand_in, topical
from tests.support import true_error
from wsui import Dataset, InputError, Rule, ZeroShot
from wsui.content import text_embeddings
from wsui.content.text_embeddings import text_vectors


@pytest.fixture
def texts_read(monkeypatch, tmp_path):
    return stand_in(monkeypatch, tmp_path)


def with_zero_shot(data, **settings):
    return wsui.add_sources(wsui.embed(data, "minilm"), [ZeroShot(**settings)])


def test_a_stopped_embedding_goes_on_and_reads_each_text_once(texts_read):
    def stop(share, doing):
        if share:
            raise KeyboardInterrupt

    data = topical(700)
    with pytest.raises(KeyboardInterrupt):
        wsui.embed(data, "minilm", progress=stop)
    assert len(texts_read) == 512
    vectors = wsui.embed(data, "minilm").embeddings.vectors
    np.testing.assert_array_equal(text_vectors(data.texts[[5, 2, 5]].tolist(), "minilm"), vectors[[5, 2, 5]])
    assert sorted(texts_read) == sorted(set(data.texts))


def test_names_or_descriptions_vote_alike_on_new_items_after_a_renaming(texts_read):
    data = topical(classes=["0", "1", "2"])
    with pytest.raises(InputError, match="needs words for each class"):
        with_zero_shot(data)
    data = with_zero_shot(data, descriptions=dict(zip(data.classes, TOPICS, strict=True)))
    votes = data.votes.dense().ravel()
    assert true_error(data, votes) < 0.15
    model = wsui.fit(wsui.rename_classes(data, {"0": "eating"}), "mv")
    assert model.predict(data.texts[:50].tolist()).tolist() == votes[:50].tolist()


def test_a_blank_text_gets_no_vote(texts_read):
    data = Dataset.from_arrays(None, classes=TOPICS, texts=["food", " ", "music"])
    assert with_zero_shot(data).votes.dense().ravel().tolist() == [0, -1, 2]


@pytest.mark.parametrize("names", [TOPICS, ["sport", "music", "food"], ["sport", "food", "music"], ["x", "y", "z"]])
def test_a_little_gold_overrules_names_that_mislead_also_for_new_items(texts_read, tmp_path, names):
    data, new = with_zero_shot(topical(classes=names)).reveal(25), topical(200, seed=1)
    result = wsui.fit(data)
    assert true_error(data, result.labels) < 0.08
    result.save(tmp_path / "model")
    proba = wsui.load_model(tmp_path / "model").predict_proba(new.texts.tolist())
    np.testing.assert_allclose(proba, result.predict_proba(new.texts.tolist()), atol=1e-5)
    assert true_error(new, proba.argmax(axis=1)) < 0.12


@pytest.mark.parametrize("by_class", [False, True])
def test_rare_classes_stay_rare_however_the_gold_was_picked(texts_read, by_class):
    data = with_zero_shot(topical(500, shares=[0.85, 0.1, 0.05]))
    picked = np.concatenate([np.flatnonzero(data.truth == label)[:10] for label in range(3)])
    data = data.with_gold(np.where(np.isin(np.arange(500), picked), data.truth, -1)) if by_class else data.reveal(30)
    assert true_error(data, wsui.fit(data).labels) < 0.06


def test_auto_follows_classes_that_are_merged_or_added(texts_read):
    data = with_zero_shot(topical())
    merged = wsui.rename_classes(data, {"sport": "fun", "music": "fun"})
    for changed in (merged, wsui.add_classes(data, ["other"]).reveal(20)):
        assert true_error(changed, wsui.fit(changed).labels) < 0.1


@pytest.mark.parametrize("texts", [["food", "sport"], ["food", "food", "music", ""], ["food"] * 3, ["sport", "a", "b"]])
@pytest.mark.parametrize("gold", [0, 1, 2])
def test_a_few_odd_texts_are_fitted_and_new_ones_labeled(texts_read, texts, gold):
    labels = np.where(np.arange(len(texts)) < gold, np.arange(len(texts)), -1)
    result = wsui.fit(with_zero_shot(Dataset.from_arrays(None, labels, classes=TOPICS, texts=texts)))
    for proba in (result.proba, result.predict_proba(["", "music"])):
        np.testing.assert_allclose(proba.sum(axis=1), 1, atol=1e-5)


def test_training_and_targeting_read_the_embeddings(texts_read):
    data, new = wsui.embed(topical(), "minilm").reveal(20), topical(100, seed=1)
    model = wsui.train(data, "supervised", model="linear")
    assert [encoder.backbone for encoder in model.content_encoders] == ["minilm"]
    assert true_error(new, model.predict(new.texts.tolist())) < 0.25
    assert set(wsui.targeted_items(data, 10)) != set(wsui.targeted_items(topical().reveal(20), 10))


def test_rules_and_gold_gain_from_embeddings(texts_read):
    rules = [Rule(topic, topic, [topic + ending for ending in ENDINGS[:3]]) for topic in TOPICS]
    data = wsui.add_sources(topical(), rules)
    plain, embedded = data.reveal(20), wsui.embed(data, "minilm").reveal(20)
    assert true_error(plain, wsui.fit(embedded).labels) < true_error(plain, wsui.fit(plain).labels) / 2


def test_without_embeddings_thai_is_learned_offline():
    rng, words = np.random.default_rng(0), [["อาหาร", "ข้าวผัด", "ต้มยำ"], ["ฟุตบอล", "นักกีฬา", "แข่งขัน"]]
    truth = rng.integers(0, 2, 200)
    texts = ["".join(rng.permutation([*rng.choice(words[label], 2), "วันนี้", "มาก", "ครับ", "เรา"])) for label in truth]
    data = Dataset.from_arrays(None, classes=["food", "sport"], texts=texts, truth=truth).reveal(20)
    assert true_error(data, wsui.fit(data).labels) < 0.05


def test_entailment_asks_about_each_text_and_claim_once(texts_read, monkeypatch):
    asked = []

    def entailment(pairs):
        asked.extend(pairs)
        return np.array([3.0 * (claim.split()[-1][:-1] in text) for text, claim in pairs])

    monkeypatch.setattr(text_embeddings, "_entailment", lambda *settings: entailment)
    data = topical(20)
    for described in ({}, {"food": "about food"}):
        votes = wsui.add_sources(data, [ZeroShot(described, entailment=True)]).votes
        assert votes.dense().ravel().tolist() == data.truth.tolist()
    assert len(asked) == 4 * 20 and not texts_read


def test_the_real_model_gives_the_vectors_of_sentence_transformers(tmp_path, monkeypatch):
    from sentence_transformers import SentenceTransformer

    monkeypatch.setenv("WSUI_CACHE", str(tmp_path))
    texts = ["A late goal won the match", "Boil the pasta in salted water", "The violin plays a slow tune"]
    try:
        data = with_zero_shot(Dataset.from_arrays(None, classes=TOPICS, texts=texts))
    except InputError as refusal:
        pytest.skip(str(refusal))
    direct = SentenceTransformer(text_embeddings.weights_of("minilm"), device="cpu", local_files_only=True)
    assert ((data.embeddings.vectors * direct.encode(texts)).sum(axis=1) > 0.999).all()
    assert data.votes.dense().ravel().tolist() == [1, 0, 2]
