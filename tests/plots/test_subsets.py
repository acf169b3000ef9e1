from dataclasses import replace

import plotly.graph_objects as go
import pytest

import wsui
from tests.methods.subsets.oracles import dependent
from wsui.experiments.subsets import assess, effects, side_by_side
from wsui.plots import subsets


@pytest.mark.parametrize("shape", [{}, {"classes": 3, "coverage": 0.7}])
def test_every_figure_is_valid_shows_its_numbers_and_escapes_names(shape):
    data = dependent(sources=5, **shape)
    data = wsui.rename_sources(data, {name: f"<i>{name}" for name in data.sources})
    data = replace(data, classes=tuple(f"<i>{name}" for name in data.classes))
    now, results = assess(data, data.sources[:3]), {name: wsui.fit(data, name) for name in ("pgmv", "pgmv-certified")}
    table = side_by_side({"<i>now": now, "all": assess(data, data.sources)})
    figures = [
        subsets.subset_comparison(table),
        subsets.bound_trail(table),
        subsets.adversary_patterns(now),
        subsets.search_paths(results),
        subsets.search_picks(results),
        subsets.source_effects(effects(now)),
    ]
    for figure in figures:
        assert "<i>" not in str(go.Figure(figure.to_dict()).to_dict())
    comparison, trail, adversary, paths = figures[:4]
    assert comparison.data[0].x[0] == trail.data[0].y[0] == now.bound.certified
    assert sum(adversary.data[1].x) == pytest.approx(now.worst_case.errors.wrong[: subsets.MOST_PATTERNS].sum())
    assert paths.data[0].y[-1] == results["pgmv"].bound.plug_in
