import numpy as np
import pandas as pd

from wsui.plots.training import gradient_error, run_comparison, training_curve, training_risk

HISTORY = pd.DataFrame(
    {"stage": ["a", "a", "b"], "epoch": [1, 2, 3], "loss": [3.0, 2.0, 9.0], "held_out": [0.1, 0.2, np.nan]}
)


def lines(figure):
    return [(trace.name, list(trace.x), list(trace.y)) for trace in figure.data]


def test_a_curve_has_a_line_for_each_stage_that_measured_it():
    assert lines(training_curve(HISTORY)) == [("a", [1, 2], [3, 2]), ("b", [3], [9])]
    assert lines(training_curve(HISTORY, "held_out")) == [("a", [1, 2], [0.1, 0.2])]


def test_each_overlaid_run_is_named_once_and_literally():
    figure = run_comparison({"<b>": HISTORY, "two": HISTORY[:1]}, "loss")
    assert [trace.name for trace in figure.data if trace.showlegend] == ["&lt;b&gt;", "two"]
    assert len({trace.line.color for trace in figure.data}) == 2


def test_the_diagnostics_draw_a_line_per_method():
    rows = pd.DataFrame({"method": ["ure", "scl-nl"], "epoch": 1, "risk": [-1.0, 0.1], "bias": [0.0, 2.0]})
    assert lines(training_risk(rows)) == [("Unbiased risk", [1], [-1]), ("Surrogate loss (log)", [1], [0.1])]
    assert lines(gradient_error(rows, "bias")) == [("Unbiased risk", [1], [0]), ("Surrogate loss (log)", [1], [2])]
