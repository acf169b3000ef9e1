import json

import pytest

from wsui.cli import main
from wsui.learning import device_check
from wsui.methods.table import TRAINING_METHODS


@pytest.fixture(autouse=True)
def few_checks(monkeypatch):
    monkeypatch.setattr(device_check, "MODELS", ["linear"])
    monkeypatch.setattr(device_check, "MOST_STEPS", 2)
    monkeypatch.setattr(device_check, "TRAINING_METHODS", {name: TRAINING_METHODS[name] for name in ("llp", "scl-nl")})


def results(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def test_it_checks_and_times_the_device(tmp_path, capsys):
    assert main(["device", "--device", "cpu", "-o", str(tmp_path / "found")]) == 0
    rows = results(tmp_path / "found")
    assert [row["part"] for row in rows] == ["device", "model", "method", "method", "speed"]
    assert rows[1]["difference"] == 0
    assert f"times the plain loop's {rows[-1]['plain']:,.0f}\nEvery check passed." in capsys.readouterr().out


def test_wrong_arithmetic_and_errors_fail_their_own_check_only(tmp_path, capsys, monkeypatch):
    monkeypatch.setattr("wsui.learning.losses.scl_nl", lambda logits, ruled_out: -(logits * ruled_out).sum(1))
    monkeypatch.setattr("wsui.learning.losses.proportion", None)
    assert main(["device", "-o", str(tmp_path / "found")]) == 2
    assert [row.get("passed") for row in results(tmp_path / "found")] == [None, True, False, False, None]
    assert "method llp, method scl-nl" in capsys.readouterr().err


def test_an_interruption_keeps_the_results_so_far(tmp_path, monkeypatch):
    def interrupt(model, device):
        raise KeyboardInterrupt

    monkeypatch.setattr(device_check, "time_model", interrupt)
    assert main(["device", "-o", str(tmp_path / "found")]) == 130
    assert len(results(tmp_path / "found")) == 4
