import inspect
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
import torch

import wsui
from tests.learning.cases import Stop, accuracy, blobs, patches, stop_after
from wsui.data.weak import transition_matrix, with_bags, with_complementary, with_noisy_labels, with_positives
from wsui.learning import inputs, loop, steps
from wsui.learning.options import MODELS
from wsui.learning.settings import SETTINGS
from wsui.methods.table import ON_LOSSES, TRAINING_METHODS, Method

QUICK = {"model": "linear", "device": "cpu", "epochs": 15, "learning_rate": 0.05}


def with_votes(data, gold=30):
    rng = np.random.default_rng(1)
    votes = np.where(rng.random((len(data), 5)) < 0.6, data.truth[:, None], rng.integers(-1, 3, (len(data), 5)))
    return wsui.Dataset.from_arrays(votes, truth=data.truth, features=data.features).reveal(gold)


SUPERVISE = {
    "votes": with_votes,
    "bags": lambda data: with_bags(data, 8),
    "complementary": with_complementary,
    "noisy": with_noisy_labels,
    "positives": lambda data: with_positives(data, 60),
    "gold": lambda data: data.reveal(30),
}


def task(supervision, **settings):
    return blobs(classes=2 if supervision == "positives" else 3, **settings)


@pytest.mark.parametrize(
    ("method", "supervision"),
    [(name, m.supervision) for name, m in TRAINING_METHODS.items() if name != "auto"]
    + [("auto", kind) for kind in SUPERVISE],
)
def test_each_method_recovers_planted_classes(method, supervision):
    model = wsui.train(SUPERVISE[supervision](task(supervision)), method, **QUICK)
    assert accuracy(model, task(supervision, seed=1)) > (0.8 if method.startswith("ure") else 0.93)


@pytest.mark.parametrize("name", MODELS)
def test_each_model_trains_on_images(name):
    data = patches(32, (5, 7, 3)).reveal(32)
    model = wsui.train(data, "supervised", model=name, device="cpu", epochs=4, batch_size=16)
    assert model.history["loss"].iloc[-1] < model.history["loss"].iloc[0]
    assert model.predict_proba(data.images).shape == (32, 3)


def test_text_trains_and_predicts_from_strings():
    texts = ["cheap pills now", "lunch at noon?", "cheap watches now", "see you at lunch"] * 10
    data = wsui.Dataset.from_arrays(None, texts=texts, complementary=[0, 1] * 20)
    assert wsui.train(data, "scl-nl", device="cpu").predict(["cheap!", "lunch", "cheap pills"]).tolist() == [1, 0, 1]


@pytest.mark.parametrize("method", ["amcl", "end-model"])
def test_networks_beat_the_majority_vote_on_unseen_items(method):
    demo = wsui.demo("shifted-domains")
    order = np.random.default_rng(0).permutation(len(demo))
    seen, unseen = demo.take(order[:450]).reveal(100), demo.take(order[450:])
    vote = (wsui.fit(seen, "mv").predict(unseen) == unseen.truth).mean()
    assert accuracy(wsui.train(seen, method, model="mlp", device="cpu"), unseen) > vote + 0.02


def test_bags_of_unequal_size_and_items_outside_any():
    data = blobs(400)
    bags = np.repeat(np.arange(-1, 27), np.r_[22, np.arange(1, 28)])
    counts = pd.crosstab(bags[bags >= 0], data.truth[bags >= 0]).to_numpy()
    data = wsui.Dataset.from_arrays(None, features=data.features, truth=data.truth, bags=bags, proportions=counts)
    for method in ("llp", "llp-ot"):
        assert accuracy(wsui.train(data, method, **QUICK, batch_size=16), data) > 0.9


def test_forward_undoes_a_bias_that_misleads_scl():
    data = blobs(1500, spread=0.5)
    transition = np.array([[0.2, 0.7, 0.1], [0.1, 0.2, 0.7], [0.7, 0.1, 0.2]])
    named = (np.random.default_rng(1).random((1500, 1)) > transition.cumsum(axis=1)[data.truth]).sum(axis=1)
    data = wsui.Dataset.from_arrays(None, features=data.features, truth=data.truth, complementary=named)
    assert accuracy(wsui.train(data, "scl-nl", **QUICK), data) < 0.5
    assert accuracy(wsui.train(data, "forward", transition=transition, **QUICK), data) > 0.95


def test_forward_measures_the_bias_on_the_gold():
    def note(kind):
        data = with_complementary(blobs(), kind).reveal(150)
        return wsui.train(data, "forward", **QUICK | {"epochs": 1}).record["notes"][0]

    assert "bias was measured" in note("biased")
    assert "noise" in note("noisy")
    assert note("uniform").endswith("taken as uniform.")


@pytest.mark.parametrize("method", ["llp", "scl-exp", "ure"])
def test_gold_is_used_beside_the_weak_labels(method):
    data = blobs()
    # Two items carry a weak label, which tells nothing; the gold must do the rest.
    weak = {"bags": np.r_[0, 0, np.full(298, -1)], "proportions": [[1 / 3] * 3], "complementary": np.full(300, -1)}
    weak["complementary"][0] = (data.truth[0] + 1) % 3
    data = wsui.Dataset.from_arrays(None, features=data.features, truth=data.truth, **weak).reveal(30)
    assert accuracy(wsui.train(data, method, **QUICK), data) > 0.93


@pytest.mark.parametrize("supervision", SUPERVISE)
def test_hidden_truth_changes_only_the_accuracy_curve(supervision):
    data = SUPERVISE[supervision](task(supervision, spread=2))
    models = [wsui.train(replace(data, truth=truth), **QUICK | {"epochs": 3}) for truth in (data.truth, None)]
    np.testing.assert_array_equal(*(model.predict_proba(data) for model in models))
    assert models[0].history["accuracy"].notna().all() and models[1].history["accuracy"].isna().all()


def test_the_seed_decides_and_the_callers_generator_is_left_alone():
    data, before = with_complementary(blobs()), torch.random.get_rng_state()
    first, again, other = (
        wsui.train(data, "scl-nl", device="cpu", epochs=1, seed=s).predict_proba(data) for s in (1, 1, 2)
    )
    assert (first == again).all() and (first != other).any()
    assert torch.equal(before, torch.random.get_rng_state())


@pytest.mark.parametrize(
    ("method", "supervision", "epoch"),
    [("auto", "bags", 5), ("auto", "votes", 9), ("auto", "noisy", 7), ("auto", "positives", 3), ("amcl", "votes", 2)],
)
def test_a_resumed_run_equals_an_unbroken_one(method, supervision, epoch, tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "CHECKPOINT_SECONDS", 0)
    data, settings, rows = SUPERVISE[supervision](task(supervision, items=150)), {"device": "cpu", "epochs": 4}, []
    unbroken = wsui.train(data, method, **settings)
    with pytest.raises(Stop):
        wsui.train(data, method, report=stop_after(epoch), checkpoint=tmp_path / "kept", **settings)
    shares = []
    watchers = {"report": rows.append, "progress": lambda done, words: "epoch" in words and shares.append(done)}
    resumed = wsui.train(data, method, checkpoint=tmp_path / "kept", **watchers, **settings)
    np.testing.assert_array_equal(resumed.predict_proba(data), unbroken.predict_proba(data))
    assert [row["loss"] for row in rows] == unbroken.history["loss"].tolist()
    assert shares[0] == epoch / len(rows) and shares == sorted(shares) and shares[-1] < 1


def test_a_checkpoint_of_another_run_is_refused_and_kept(tmp_path):
    data, path = with_complementary(blobs()), tmp_path / "kept"
    wsui.train(data, "scl-nl", checkpoint=path, **QUICK)
    content = path.read_bytes()
    with pytest.raises(wsui.InputError, match="other data or settings"):
        wsui.train(data, "scl-nl", checkpoint=path, seed=1, **QUICK)
    assert path.read_bytes() == content


def fail_above(monkeypatch, limit):
    step = steps.Stepper._step

    def limited(self, raw, batch):
        if len(raw) > limit:
            raise torch.OutOfMemoryError("out of memory")
        step(self, raw, batch)

    monkeypatch.setattr(steps.Stepper, "_step", limited)


def test_running_out_of_memory_gives_a_smaller_batch(monkeypatch):
    fail_above(monkeypatch, 20)
    data = with_bags(blobs(), 20)
    model = wsui.train(data, "llp", batch_size=64, **QUICK)
    assert accuracy(model, data) > 0.8
    assert "cut to 16 items" in model.record["notes"][-1]


def test_running_out_of_memory_for_good_gives_a_clear_message(monkeypatch):
    fail_above(monkeypatch, 0)
    with pytest.raises(wsui.InputError, match="ran out of memory, even with batches of 4"):
        wsui.train(with_bags(blobs(), 20), "llp", batch_size=64, **QUICK)


def test_data_that_does_not_fit_the_device_trains_alike(monkeypatch):
    data = with_complementary(blobs())
    resident = wsui.train(data, **QUICK).predict_proba(data)
    monkeypatch.setattr(inputs, "has_room", lambda device, size: False)
    np.testing.assert_array_equal(wsui.train(data, **QUICK).predict_proba(data), resident)


def test_end_model_takes_a_result_or_probabilities():
    data = with_votes(blobs())
    result = wsui.fit(data, "mv")
    given = [wsui.train(data, "end-model", label_model=m, **QUICK).predict_proba(data) for m in (result, result.proba)]
    np.testing.assert_array_equal(*given)
    wrong = np.roll(result.proba, 1, axis=1)
    assert accuracy(wsui.train(data, "end-model", label_model=wrong, **QUICK), data) < 0.2


@pytest.mark.parametrize("items", [1, 2, 5])
def test_tiny_datasets_train(items):
    data = with_bags(patches(items, (1, 1)), items)
    assert wsui.train(data, device="cpu", epochs=2).predict(data).shape == (items,)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"method": "scl"}, "Did you mean"),
        ({"method": "llp"}, "needs bag proportions"),
        ({"model": "cnn"}, "reads images"),
        ({"backbone": "dinov2"}, "reads images"),
        ({"epoch": 3}, "Did you mean 'epochs'"),
        ({"label_model": "nv"}, "no label model named"),
        ({"epochs": 0}, "epochs must be"),
        ({"seed": -1}, "seed must be"),
        ({"learning_rate": float("nan")}, "positive number"),
        ({"learning_rate": 1e30, "method": "ure"}, "Lower the learning rate"),
        ({"device": "tpu"}, "no device named"),
        ({"method": "forward", "transition": transition_matrix(4)}, "3 x 3"),
        ({"checkpoint": "/no/such/folder/kept", "epochs": 1}, "cannot be written"),
    ],
)
def test_refusals(settings, message):
    with pytest.raises(wsui.InputError, match=message):
        wsui.train(with_complementary(blobs()), **{"device": "cpu"} | settings)


def ruled_out_squared(logits, ruled_out):
    return (logits.softmax(1) * ruled_out).sum(1).square()


def test_a_new_loss_needs_only_a_function_and_a_line_of_the_table(monkeypatch):
    monkeypatch.setattr("wsui.learning.losses.new", lambda *parts: -ruled_out_squared(*parts), raising=False)
    line = Method("new", "New", "", ON_LOSSES, ("complementary",), colour="red", loss="learning.losses:new")
    monkeypatch.setitem(TRAINING_METHODS, "new", line)
    data = with_complementary(blobs())
    assert accuracy(wsui.train(data, "new", **QUICK), data) < 0.1
    monkeypatch.setattr("wsui.learning.losses.new", ruled_out_squared)
    assert accuracy(wsui.train(data, "new", **QUICK), data) > 0.9


def test_train_spells_out_its_settings():
    assert inspect.signature(wsui.train).parameters["device"].default == "auto"
    assert all(f"\n{name} : " in wsui.train.__doc__ for name in SETTINGS)
