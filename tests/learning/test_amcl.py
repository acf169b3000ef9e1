import re

import numpy as np
import pytest
from scipy.optimize import linprog

import wsui
from tests.support import planted


def test_the_reported_worst_case_falls_to_the_value_of_the_inner_program():
    base = planted(items=240, sources=3, classes=3, gold=120, accuracy=(0.7, 0.8))
    votes = base.votes.dense()
    data = wsui.Dataset.from_arrays(votes, base.gold, features=np.eye(3)[votes].reshape(240, -1))
    model = wsui.train(data, "amcl", model="linear", device="cpu", epochs=150)

    pool = data.gold < 0
    loss = -np.log(model.predict_proba(data)[pool])
    agreement = np.eye(3)[votes[pool]].transpose(1, 0, 2).reshape(3, -1) / 120
    measured = (votes[~pool] == data.gold[~pool, None]).mean(axis=0)
    rows = np.vstack([agreement, np.kron(np.eye(120), np.ones(3))])
    inner = -linprog(-loss.ravel() / 120, A_eq=rows, b_eq=np.r_[measured, np.ones(120)]).fun

    curve = model.history["worst_case"]
    assert inner - 1e-5 <= curve.iloc[-1] < inner + 0.02
    assert curve.iloc[-1] < 0.8 * curve.iloc[0]
    assert float(re.search(r"cross-entropy is ([\d.]+)", model.record["notes"][-1])[1]) == pytest.approx(
        inner, abs=1e-3
    )
