import json

import pandas as pd
import plotly.graph_objects as go
import plotly.offline
import pytest

from tests.gallery import gallery
from tests.live import settle
from tests.support import planted
from wsui import plots
from wsui.plots import export, theme
from wsui.plots.kept import kept_figures
from wsui.plots.spec import numbers, series, spec_of
from wsui.plots.styles import STYLES, styled

DEFECTS = """async spec => {
    const plot = await Plotly.newPlot(document.getElementById('plot'), JSON.parse(spec));
    const frame = plot.querySelector('.main-svg').getBoundingClientRect(), defects = [];
    const texts = [...plot.querySelectorAll('text')].filter(text => text.textContent.trim()).map(text => {
        const box = text.getBoundingClientRect(), turn = text.getCTM(), slack = 0.1 * parseFloat(text.style.fontSize);
        const slanted = Math.abs(turn.a * turn.b) > 0.01;
        const [left, right, top, bottom] = [box.left + slack, box.right - slack, box.top + slack, box.bottom - slack];
        return {words: text.textContent, slanted, left, right, top, bottom};
    }).filter(text => text.right > text.left);
    texts.forEach((a, place) => {
        if (a.left < frame.left || a.right > frame.right || a.top < frame.top || a.bottom > frame.bottom)
            defects.push(`${a.words} is clipped`);
        for (const b of texts.slice(0, place))
            if (!(a.slanted && b.slanted)
                && a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom)
                defects.push(`${a.words} overlaps ${b.words}`);
    });
    if (plot.querySelector('.legend .scrollbar')?.getAttribute('height') > 0) defects.push('the legend scrolls');
    return defects;
}"""


@pytest.fixture
def defects(page):
    """Draws a figure as an export does, and lists its clipped and overlapping texts."""
    page.set_content('<div id="plot"></div>')
    page.add_script_tag(content=plotly.offline.get_plotlyjs())
    return lambda spec: page.evaluate(DEFECTS, json.dumps(spec))


def test_no_text_is_clipped_or_overlaps_with_50_long_names(defects):
    figures = gallery(crowded=True)
    assert {name.split(",")[0] for name in figures} == set(dir(plots)) - set(export.__all__), "add it to the gallery"
    found = {}
    for name, figure in figures.items():
        spec = spec_of(figure)
        go.Figure(spec)  # Plotly's validation, which the product skips.
        assert len(numbers(spec)), name
        for style in (style for style in STYLES if not STYLES[style].dark):
            found[name, style] = defects(styled(spec, style))[:3]
    assert not {place: texts for place, texts in found.items() if texts}
    spec["layout"].update(width=150, height=150)
    assert defects(spec), "the check must be able to fail"


def test_names_that_are_numbers_label_their_own_rows(defects, page):
    names = ["2", "17", "0", "1"]
    bars = {"type": "bar", "orientation": "h", "y": theme.names(names), "x": [1, 2, 3, 4]}
    spec = spec_of(theme.figure([bars], "Workers", yaxis=theme.category_axis(names, autorange="reversed")))
    for drawn in (spec, styled(spec, "paper")):
        assert not defects(drawn)
        ticks = page.locator(".ytick text").all()
        assert [tick.text_content() for tick in sorted(ticks, key=lambda tick: tick.bounding_box()["y"])] == names


def test_a_chart_is_kept_edited_and_downloaded(workspace, server, page):
    workspace.add(planted(100, 4, gold=50))
    page.goto(f"{server.url}/sources")
    settle(page)
    page.get_by_role("button", name="Export").first.click()
    page.get_by_role("button", name="Keep on the Figures page").click()
    page.get_by_text("Kept. Restyle it").click()
    page.get_by_role("textbox", name="Title").fill("My <talk>")
    with page.expect_download() as download:  # Without Enter.
        page.get_by_role("button", name="HTML", exact=True).click()
    assert (
        download.value.suggested_filename == "my-talk.html"
        and "<title>My &lt;talk" in download.value.path().read_text()
    )
    settle(page)
    grid = page.get_by_test_id("stDataFrame")
    grid.hover(position=(cell := {"x": grid.bounding_box()["width"] - 15, "y": 52}))
    settle(page)
    grid.click(position=cell, delay=100)
    page.locator("[data-testid=glide-cell-3-0][aria-selected=true]").wait_for(state="attached")
    for keys in (["Space"], ["ArrowLeft", "2", "Enter"], ["2", "Enter"]):  # The table keeps the focus.
        for key in keys:
            page.keyboard.press(key)
            page.wait_for_timeout(300)
        settle(page)
    with page.expect_download() as download:
        page.get_by_role("button", name="CSV", exact=True).click()
    (kept,), _ = kept_figures(workspace)
    first, *others = series(kept.spec)
    assert kept.edited.title == "My <talk>" and kept.edits.order[:2] == [first, others[0]]
    assert [page.get_by_test_id(f"glide-cell-2-{row}").text_content() for row in (0, 1)] == ["1", "2"]
    assert kept.edits.hidden == [first] and set(pd.read_csv(download.value.path())["series"]) == set(others)
