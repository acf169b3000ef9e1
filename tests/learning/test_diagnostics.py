from dataclasses import replace

import pytest
import torch

import wsui
from wsui.data.weak import with_complementary
from wsui.learning.diagnostics import compare_gradients, gradient_errors, risk_curves

SETTINGS = {"model": "mlp", "device": "cpu"}


@pytest.fixture(scope="module")
def digits():
    return with_complementary(wsui.demo("pixel-rules"))


def test_ure_goes_negative_and_overfits_while_scl_does_not(digits):
    last = risk_curves(digits, epochs=8, **SETTINGS).query("epoch == 8").set_index("method")
    assert last.loc["ure", "risk"] < 0 < last.loc["scl-nl", "risk"]
    assert last.loc["scl-nl", "accuracy"] > last.loc["ure", "accuracy"] + 0.05


def test_scl_trades_a_small_bias_for_far_less_variance(digits):
    errors = gradient_errors(digits, epochs=2, **SETTINGS).groupby("method").mean()
    assert errors.loc["ure", "bias"] < 1e-8 < errors.loc["scl-nl", "bias"]
    assert errors.loc["scl-nl", "variance"] < errors.loc["ure", "variance"] / 100
    assert errors.loc["scl-nl", "mse"] < errors.loc["ure", "mse"]


def test_gradient_errors_by_hand():
    network = torch.nn.Linear(1, 3, bias=False)
    torch.nn.init.zeros_(network.weight)
    ure, scl, _ = compare_gradients(network, torch.ones(1, 1), torch.tensor([0]))
    # The true gradient is (-2, 1, 1) / 3. For "not 1", URE's is (-2, 4, -2) / 3 and SCL-NL's is (-1, 2, -1) / 6.
    assert (ure["bias"], ure["variance"], ure["cosine"]) == pytest.approx((0, 2, 0.5), abs=1e-6)
    assert (scl["bias"], scl["variance"], scl["cosine"]) == pytest.approx((3 / 8, 1 / 8, 0.5), abs=1e-6)


def test_gradients_need_true_labels(digits):
    with pytest.raises(wsui.InputError, match="true labels"):
        gradient_errors(replace(digits.reveal(0), truth=None), **SETTINGS)
