"""Figures and tables as files: one by one, as a PowerPoint deck, or as an HTML report that needs no network."""

import html
import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path

import pandas as pd
import plotly.io

from wsui.errors import InputError, listed
from wsui.io.writing import table_bytes
from wsui.plots import spec as specs
from wsui.plots import tables, theme
from wsui.plots.spec import Edits, edited, spec_of, title_of
from wsui.plots.styles import STYLES, style_named, styled
from wsui.plots.table_figures import on_screen
from wsui.plots.theme import Figure, Spec

__all__ = ["edit", "plotted_numbers", "restyle", "save", "save_all"]

IMAGES = ("png", "svg", "pdf")
TABLES = ("csv", "tex", "md")
FORMATS = (*IMAGES, "html", *TABLES)

_PAGE = """<!doctype html>
<html lang="en"><head><meta charset="utf-8"><title>{title}</title><style>
body {{ font-family: Helvetica, Arial, sans-serif; color: #31333F; margin: 24px auto; width: fit-content }}
section {{ margin-bottom: 48px; break-inside: avoid }} summary {{ cursor: pointer }} p {{ color: #5A5F6B }}
table {{ border-collapse: collapse }} td, th {{ padding: 2px 12px; border-bottom: 1px solid #DDD; text-align: right }}
</style></head><body>{body}</body></html>
"""


@dataclass(frozen=True)
class StyledFigure:
    """A figure to export, with the name of its style and a note on where it is from."""

    spec: Spec = field(repr=False)
    style: str = "slide"
    note: str = ""

    @property
    def title(self) -> str:
        return title_of(self.spec["layout"])


def edit(
    figure: Figure,
    *,
    title: str | None = None,
    x_label: str | None = None,
    y_label: str | None = None,
    names: Mapping[str, str] | None = None,
    order: Sequence[str] = (),
    hidden: Sequence[str] = (),
) -> Figure:
    """Change a figure's texts and series. A method's series goes by its name ("mv") or its title.

    Parameters
    ----------
    figure : Figure
    title, x_label, y_label : str, optional
    names : dict, optional
        New names of series.
    order, hidden : sequence of str
        The series to put first, and those to leave out.

    Returns
    -------
    Figure
        A copy.

    Examples
    --------
    >>> edit(theme.figure([theme.scatter("a", [1], [2])], "Title"), names={"a": "Ours"}).data[0].name
    'Ours'
    """
    spec = edited(spec_of(figure), Edits(title, x_label, y_label, names or {}, order, hidden))
    return on_screen(spec) if specs.is_table(spec) else theme.from_spec(spec)


def restyle(figure: Figure, style: str) -> Figure:
    """Lay a figure out for a slide, a paper or a poster.

    Parameters
    ----------
    figure : Figure
    style : {"slide", "paper", "paper-wide", "poster", "dark"}

    Returns
    -------
    Figure
        A copy, with its size and its type set.
    """
    return theme.from_spec(styled(spec_of(figure), style))


def plotted_numbers(figure: Figure) -> pd.DataFrame:
    """The numbers that a figure shows.

    Returns
    -------
    DataFrame
        A row per point: its series as the legend names it, a column per axis, and the ends of its interval.
    """
    return specs.numbers(spec_of(figure))


def save(content: Figure | pd.DataFrame, path: str | PathLike[str], style: str = "slide") -> None:
    """Write a figure or a table to a file.

    Parameters
    ----------
    content : Figure or DataFrame
    path : path
        Ends in .png, .svg, .pdf or .html for a figure, or in .csv, .tex or .md for its numbers or a table.
    style : str
        As for ``restyle``.
    """
    if isinstance(content, pd.DataFrame):
        Path(path).write_bytes(table_file(content, _kind(path, TABLES)))
    else:
        Path(path).write_bytes(figure_file(StyledFigure(spec_of(content), style), _kind(path, FORMATS)))


def save_all(figures: Sequence[Figure], path: str | PathLike[str], style: str = "slide") -> None:
    """Write figures to one file.

    Parameters
    ----------
    figures : sequence of Figure
    path : path
        Ends in .pptx for a PowerPoint deck, or in .html for a report that needs no network.
    style : str
        As for ``restyle``.
    """
    write = deck if _kind(path, ("pptx", "html")) == "pptx" else report
    Path(path).write_bytes(write([StyledFigure(spec_of(figure), style) for figure in figures]))


def figure_file(figure: StyledFigure, kind: str) -> bytes:
    """A figure as a file of one of the ``FORMATS``."""
    if kind in TABLES:
        return table_file(specs.numbers(figure.spec), kind)
    if kind == "html":
        return _page(figure.title, _interactive(figure, first=True))
    return images([figure], kind)[0]


def table_file(frame: pd.DataFrame, kind: str, percent: Collection[str] = ()) -> bytes:
    """A table as a file of one of the ``TABLES`` formats."""
    if kind == "csv":
        return table_bytes(tables.with_index(frame), "csv")
    return (tables.latex if kind == "tex" else tables.markdown)(frame, percent).encode()


def images(figures: Sequence[StyledFigure], kind: str) -> list[bytes]:
    """Figures as files of one of the ``IMAGES`` formats: vectors at their printed size, pixels at 2,000 or more."""
    from wsui.plots.browser import draw

    orders = []
    for figure in figures:
        style = style_named(figure.style)
        pixels = max(2000, 192 * style.inches) if kind == "png" else 96 * style.inches
        orders.append((styled(figure.spec, figure.style), kind, pixels / style.width))
    return draw(orders)


def deck(figures: Sequence[StyledFigure]) -> bytes:
    """A 16:9 PowerPoint file with a slide per figure, whose notes say where it is from."""
    from pptx import Presentation
    from pptx.dml.color import RGBColor
    from pptx.util import Emu, Inches

    slides, width, height = Presentation(), Inches(STYLES["slide"].inches), Inches(7.5)
    slides.slide_width, slides.slide_height = width, height
    for figure, image in zip(figures, images(figures, "png"), strict=True):
        slide = slides.slides.add_slide(slides.slide_layouts.get_by_name("Blank"))
        slide.background.fill.solid()
        paper = theme.darkened(theme.PAPER, coloured=True) if STYLES[figure.style].dark else theme.PAPER
        slide.background.fill.fore_color.rgb = RGBColor.from_string(paper[1:])
        picture = slide.shapes.add_picture(io.BytesIO(image), Emu(0), Emu(0))
        scale = min(width / picture.width, height / picture.height)
        picture.width, picture.height = Emu(int(picture.width * scale)), Emu(int(picture.height * scale))
        picture.left, picture.top = Emu((width - picture.width) // 2), Emu((height - picture.height) // 2)
        slide.notes_slide.notes_text_frame.text = f"{figure.title}\n{figure.note}".strip()
    slides.save(file := io.BytesIO())
    return file.getvalue()


def report(figures: Sequence[StyledFigure]) -> bytes:
    """One HTML file with every figure, interactive, above its numbers."""
    sections = [
        f"<section>{_interactive(figure, first=not place)}<p>{html.escape(figure.note)}</p><details>"
        f"<summary>The numbers</summary>{specs.numbers(figure.spec).to_html(index=False, border=0, na_rep='')}"
        "</details></section>"
        for place, figure in enumerate(figures)
    ]
    return _page("Figures", "<h1>Figures</h1>" + "\n".join(sections))


def _interactive(figure: StyledFigure, first: bool) -> str:
    spec = styled(figure.spec, figure.style)
    return plotly.io.to_html(spec, config=theme.TOOLBAR, include_plotlyjs=first, full_html=False, validate=False)


def _page(title: str, body: str) -> bytes:
    return _PAGE.format(title=html.escape(title), body=body).encode()


def _kind(path: str | PathLike[str], kinds: Sequence[str]) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in kinds:
        raise InputError(f"Cannot write {Path(path).name!r}. End the name in one of {listed(kinds, most=9)}.")
    return kind
