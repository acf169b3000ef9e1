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
from wsui.plots import theme, typeset
from wsui.plots.spec import Edits, edited, spec_of, title_of
from wsui.plots.styles import STYLES, style_named, styled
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
class Exhibit:
    """A figure on its way into a file, with a line on where it is from."""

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
    """A copy with other texts, and with series renamed, put first in ``order``, or ``hidden``."""
    return theme.from_spec(edited(spec_of(figure), Edits(title, x_label, y_label, names or {}, order, hidden)))


def restyle(figure: Figure, style: str) -> Figure:
    """A copy laid out as "slide", "paper", "paper-wide", "poster" or "dark"."""
    return theme.from_spec(styled(spec_of(figure), style))


def plotted_numbers(figure: Figure) -> pd.DataFrame:
    """A row per plotted point: its series, a column per axis, and the ends of its interval."""
    return specs.numbers(spec_of(figure))


def save(content: Figure | pd.DataFrame, path: str | PathLike[str], style: str = "slide") -> None:
    """Write a figure as .png, .svg, .pdf or .html; or its numbers, or a table, as .csv, .tex or .md."""
    if isinstance(content, pd.DataFrame):
        Path(path).write_bytes(table_file(content, _kind(path, TABLES)))
    else:
        Path(path).write_bytes(figure_file(Exhibit(spec_of(content), style), _kind(path, FORMATS)))


def save_all(figures: Sequence[Figure], path: str | PathLike[str], style: str = "slide") -> None:
    """Write figures as a PowerPoint deck (.pptx) or as one offline report (.html)."""
    write = deck if _kind(path, ("pptx", "html")) == "pptx" else report
    Path(path).write_bytes(write([Exhibit(spec_of(figure), style) for figure in figures]))


def figure_file(exhibit: Exhibit, kind: str) -> bytes:
    """A figure as a file of one of the ``FORMATS``."""
    if kind in TABLES:
        return table_file(specs.numbers(exhibit.spec), kind)
    if kind == "html":
        return _page(exhibit.title, _interactive(exhibit, first=True))
    return images([exhibit], kind)[0]


def table_file(frame: pd.DataFrame, kind: str, percent: Collection[str] = ()) -> bytes:
    """A table as a file of one of the ``TABLES`` formats."""
    if kind == "csv":
        return table_bytes(typeset.with_index(frame), "csv")
    return (typeset.latex if kind == "tex" else typeset.markdown)(frame, percent).encode()


def images(exhibits: Sequence[Exhibit], kind: str) -> list[bytes]:
    """Figures as files of one of the ``IMAGES`` formats: vectors at their printed size, pixels at 2,000 or more."""
    from wsui.plots.browser import draw

    orders = []
    for exhibit in exhibits:
        style = style_named(exhibit.style)
        pixels = max(2000, 192 * style.inches) if kind == "png" else 96 * style.inches
        orders.append((styled(exhibit.spec, exhibit.style), kind, pixels / style.width))
    return draw(orders)


def deck(exhibits: Sequence[Exhibit]) -> bytes:
    """A 16:9 PowerPoint file with a slide per figure, whose notes say where it is from."""
    from pptx import Presentation
    from pptx.dml.color import RGBColor
    from pptx.util import Emu, Inches

    slides, width, height = Presentation(), Inches(STYLES["slide"].inches), Inches(7.5)
    slides.slide_width, slides.slide_height = width, height
    for exhibit, image in zip(exhibits, images(exhibits, "png"), strict=True):
        slide = slides.slides.add_slide(slides.slide_layouts.get_by_name("Blank"))
        slide.background.fill.solid()
        paper = theme.darkened(theme.PAPER, coloured=True) if STYLES[exhibit.style].dark else theme.PAPER
        slide.background.fill.fore_color.rgb = RGBColor.from_string(paper[1:])
        picture = slide.shapes.add_picture(io.BytesIO(image), Emu(0), Emu(0))
        scale = min(width / picture.width, height / picture.height)
        picture.width, picture.height = Emu(int(picture.width * scale)), Emu(int(picture.height * scale))
        picture.left, picture.top = Emu((width - picture.width) // 2), Emu((height - picture.height) // 2)
        slide.notes_slide.notes_text_frame.text = f"{exhibit.title}\n{exhibit.note}".strip()
    slides.save(file := io.BytesIO())
    return file.getvalue()


def report(exhibits: Sequence[Exhibit]) -> bytes:
    """One HTML file with every figure, interactive, above its numbers."""
    sections = [
        f"<section>{_interactive(exhibit, first=not place)}<p>{html.escape(exhibit.note)}</p><details>"
        f"<summary>The numbers</summary>{specs.numbers(exhibit.spec).to_html(index=False, border=0, na_rep='')}"
        "</details></section>"
        for place, exhibit in enumerate(exhibits)
    ]
    return _page("Figures", "<h1>Figures</h1>" + "\n".join(sections))


def _interactive(exhibit: Exhibit, first: bool) -> str:
    spec = styled(exhibit.spec, exhibit.style)
    return plotly.io.to_html(spec, config=theme.TOOLBAR, include_plotlyjs=first, full_html=False, validate=False)


def _page(title: str, body: str) -> bytes:
    return _PAGE.format(title=html.escape(title), body=body).encode()


def _kind(path: str | PathLike[str], kinds: Sequence[str]) -> str:
    kind = Path(path).suffix[1:].lower()
    if kind not in kinds:
        raise InputError(f"Cannot write {Path(path).name!r}. End the name in one of {listed(kinds, most=9)}.")
    return kind
