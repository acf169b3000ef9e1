import io
import json
import re
import shutil
import subprocess
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import plotly.graph_objects as go
import pytest
from PIL import Image
from pptx import Presentation

import wsui
from tests.experiments.test_sweep_answers import rows_of
from tests.support import planted
from wsui.methods.table import TABLE, title
from wsui.plots import browser, export, kept, theme
from wsui.plots.spec import Edits, series, spec_of
from wsui.plots.styles import STYLES

AWKWARD = "=<b>a</b> & $x_1$ %{y} </script>"
needs_chrome = pytest.mark.skipif(not browser.has_chrome(), reason="Chrome is not installed")


@pytest.fixture(scope="module")
def rows():
    return wsui.sweep(planted(200, 5, name=AWKWARD), ["mv-flip", "best-source"], [5, 20, 80], 3, workers=1)


@pytest.fixture
def figure(rows):
    return wsui.plots.budget_curves(rows)


def drawn_traces(page):
    """The traces of each figure in an HTML file."""
    starts = [match.end() for match in re.finditer(r'Plotly\.newPlot\(\s+"[\w-]+",\s+', page)]
    return [json.JSONDecoder().raw_decode(page, start)[0] for start in starts]


def test_the_csv_holds_the_means_and_their_standard_errors(rows, figure, tmp_path):
    wsui.plots.save(figure, tmp_path / "a.csv")
    saved = pd.read_csv(tmp_path / "a.csv").set_index(["series", "Gold labels"])
    assert len(saved) == 6
    for (method, budget), cells in rows.groupby(["method", "budget"]):
        mean, error = np.mean(cells["accuracy"]), np.std(cells["accuracy"], ddof=1) / np.sqrt(3)
        assert saved.loc[title(method), budget].tolist() == pytest.approx([mean, mean - error, mean + error])


def test_the_numbers_of_a_heatmap_keep_whole_names():
    names = [AWKWARD * 3, "10"]
    cells = {"type": "heatmap", "z": np.array([[1, 2], [3, np.nan]]), "x": theme.names(names), "y": ["a", "b"]}
    numbers = wsui.plots.plotted_numbers(theme.figure([cells], "t", xaxis=theme.category_axis(names, "source")))
    assert numbers["source"].tolist() == names * 2
    assert numbers["value"].tolist() == pytest.approx([1, 2, 3, np.nan], nan_ok=True)


def test_html_holds_the_numbers_and_loads_nothing(figure, tmp_path):
    wsui.plots.save(figure, tmp_path / "one.html")
    wsui.plots.save_all([figure, figure], tmp_path / "all.html", "dark")
    for name, count in (("one.html", 1), ("all.html", 2)):
        page = (tmp_path / name).read_text(encoding="utf-8")
        assert [[trace["y"] for trace in traces] for traces in drawn_traces(page)] == [
            [list(trace.y) for trace in figure.data]
        ] * count
        assert not re.search(r"<script[^>]* src=|<link ", page) and AWKWARD not in page


@needs_chrome
def test_images_open_at_their_size(figure):
    paper = export.styled(spec_of(figure), "paper")
    svg, pdf = browser.draw([(paper, "svg", 1), (paper, "pdf", 3.3 * 96 / 480)])
    tree = ElementTree.fromstring(svg)
    assert "<b>a</b> & $x_1$" in " ".join(tree.itertext()) and "Best source" in set(tree.itertext())
    layer = tree.find(".//*[@class='scatterlayer mlayer']")
    heights = [float(re.findall(r"[\d.]+", n.get("transform"))[1]) for n in layer.iterfind(".//*[@class='points']/*")]
    assert np.corrcoef(heights, wsui.plots.plotted_numbers(figure)["Accuracy"])[0, 1] < -0.9999
    assert float(re.search(rb"/MediaBox \[0 0 ([\d.]+)", pdf)[1]) == pytest.approx(3.3 * 72, abs=1)


@needs_chrome
def test_the_deck_has_a_whole_picture_on_each_slide(figure):
    styles = ("dark", "paper")
    deck = Presentation(
        io.BytesIO(export.deck([export.StyledFigure(spec_of(figure), style, "note") for style in styles]))
    )
    corners = []
    for slide in deck.slides:
        (picture,) = slide.shapes
        assert min(picture.left, picture.top) >= 0 and picture.top + picture.height <= deck.slide_height
        assert slide.notes_slide.notes_text_frame.text.endswith(f"{AWKWARD}\nnote")
        corners.append(Image.open(io.BytesIO(picture.image.blob)).convert("RGB").getpixel((1, 1)))
    assert corners == [(14, 17, 23), (255, 255, 255)]


@needs_chrome
@pytest.mark.skipif(not shutil.which("pdftoppm"), reason="Poppler is not installed")
def test_a_pdf_shows_what_the_png_does_from_edge_to_edge(figure):
    dark = export.styled(spec_of(figure), "dark")
    png, pdf = browser.draw([(dark, "png", 1), (dark, "pdf", 1)])
    printed = subprocess.run(["pdftoppm", "-r", "96", "-png"], input=pdf, capture_output=True, check=True).stdout
    drawn, printed = (np.asarray(Image.open(io.BytesIO(file)).convert("L")) for file in (png, printed))
    assert drawn.shape == printed.shape
    for axis in (0, 1):
        ends = [np.flatnonzero(pixels.max(axis) > 100)[[0, -1]] for pixels in (drawn, printed)]
        assert abs(ends[0] - ends[1]).max() <= 2


@pytest.mark.parametrize(("hidden", "stays"), [("auto", False), ("gold-only", False), ("mv", True)])
def test_a_guide_goes_with_either_series_that_it_joins(hidden, stays):
    rows = rows_of({"gold-only": [0.5, 0.6, 0.7, 0.8, 0.9], "auto": [0.75] * 5, "mv": [0.4] * 5})
    left = series(spec_of(wsui.plots.edit(wsui.plots.budget_curves(rows), hidden=[hidden])))
    assert ("Gold alone catches up" in left) == stays


def test_lines_between_two_series_go_with_one_of_them():
    rows = pd.DataFrame({"kind": ["Class share"], "name": "a", "old": 0.2, "new": 0.4, "differs": True})
    figure = wsui.plots.item_differences(rows)
    assert wsui.plots.edit(figure).layout.shapes and not wsui.plots.edit(figure, hidden=["Old items"]).layout.shapes


def test_without_chrome_the_rest_works(figure, tmp_path, monkeypatch):
    monkeypatch.setattr(browser.Chromium, "find_browser", lambda **_: None)
    with pytest.raises(wsui.InputError, match="plotly_get_chrome"):
        wsui.plots.save(figure, tmp_path / "a.png")
    wsui.plots.save(figure, tmp_path / "a.html")
    assert [path.name for path in tmp_path.iterdir()] == ["a.html"]


def test_tables_keep_text_as_text(tmp_path):
    frame = pd.DataFrame({"a|b": [0.5], "n": [None]}, index=pd.Index([AWKWARD], name="source"))
    lines = export.table_file(frame, "md", ["a|b"]).decode().splitlines()
    assert [" ".join(line.split()) for line in lines[::2]] == [
        r"| source | a\|b | n |",
        r"| =\<b\>a\</b\> \& \$x\_1\$ %{y} \</script\> | 50.0% | |",
    ]
    row = export.table_file(frame, "tex").decode().splitlines()[4]
    assert len(re.findall(r"(?<!\\)&", row)) == 2 and not re.search(r"(?<!\\)[$%_<]", row)
    assert export.table_file(frame, "csv").splitlines()[1].startswith(b"'=")
    with pytest.raises(wsui.InputError, match="'tex'"):
        wsui.plots.save(frame, tmp_path / "a.png")


@pytest.mark.parametrize("kind", ["md", "tex"])
def test_codes_stay_as_typed_and_odd_tables_are_written(kind):
    codes = pd.DataFrame([["007", "1e3"], ["250.00", "nan"]], columns=["code", "code"])
    assert re.findall(r"007|1e3|250\.00|nan", export.table_file(codes, kind).decode()) == [*codes.to_numpy().flat]
    assert export.table_file(codes[:0], kind).count(b"code") == 2
    assert b"0" not in export.table_file(pd.DataFrame(), kind)


def test_edits_reach_the_figure_and_its_numbers(figure):
    changed = wsui.plots.edit(figure, title="<i>", y_label="Right", names={"mv-flip": "Ours"}, order=["best-source"])
    assert changed.layout.title.text == "&lt;i&gt;" and series(spec_of(changed)) == ["Best source", "Ours"]
    alone = wsui.plots.edit(changed, hidden=["Best source"])
    assert len(alone.data) == 2, "the band goes with its curve"
    assert set(wsui.plots.plotted_numbers(alone).dropna(subset="Right")["series"]) == {"Ours"}
    with pytest.raises(wsui.InputError, match="series"):
        wsui.plots.edit(figure, hidden=["nothing"])


@pytest.mark.parametrize("style", STYLES)
def test_a_styled_figure_is_valid_and_plots_the_same_numbers(figure, style):
    restyled = go.Figure(spec_of(wsui.plots.restyle(figure, style)))
    pd.testing.assert_frame_equal(wsui.plots.plotted_numbers(restyled), wsui.plots.plotted_numbers(figure))


def test_methods_are_distinct_in_grey():
    looks = [theme.look(name) for name in TABLE]
    assert len({look.marker for look in looks}) == len(looks)


def test_a_damaged_kept_figure_spares_the_others(workspace, figure):
    home = workspace.add(planted(50, gold=5))
    good = kept.keep(workspace, home, figure)
    bad = kept.keep(workspace, home, wsui.plots.edit(figure, title="Bad"))
    kept.update(workspace, bad, lambda stored: replace(stored, edits=Edits(hidden=["nothing"])))
    figures, problems = kept.kept_figures(workspace)
    assert [one.spec for one in figures] == [good.spec] and len(problems) == 1
