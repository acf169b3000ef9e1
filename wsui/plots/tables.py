"""Tables as LaTeX and Markdown, in which users' text stays text."""

import re
from collections.abc import Callable, Collection

import pandas as pd

_LATEX = str.maketrans(
    {
        **{letter: f"\\{letter}" for letter in "&%$#_{}"},
        **{letter: f"{{{letter}}}" for letter in "[]*"},
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
        "±": r"$\pm$",
        "≤": r"$\leq$",
        "≥": r"$\geq$",
    }
)


def with_index(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its index as columns if that has a name, and without it otherwise."""
    return frame.reset_index(drop=not any(frame.index.names), allow_duplicates=True)


def latex(frame: pd.DataFrame, percent: Collection[str] = ()) -> str:
    r"""A ``booktabs`` table. The ``percent`` columns hold shares from 0 to 1.

    >>> latex(pd.DataFrame({"source": ["a_b"], "accuracy": [0.913]}), ["accuracy"]).splitlines()[4]
    'a\\_b & 91.3\\% \\\\'
    """
    texts, sides = cells(frame, percent, lambda text: text.translate(_LATEX))
    return texts.to_latex(index=False, escape=False, column_format="".join(side[0] for side in sides))


def markdown(frame: pd.DataFrame, percent: Collection[str] = ()) -> str:
    r"""A pipe table. The ``percent`` columns hold shares from 0 to 1.

    >>> markdown(pd.DataFrame({"source": ["a|b"], "votes": [1200]})).splitlines()
    ['| source   |   votes |', '|:---------|--------:|', '| a\\|b     |    1200 |']
    """
    texts, sides = cells(frame, percent, lambda text: re.sub(r"([\\`*_~$<>\[\]|&])", r"\\\1", text))
    return texts.to_markdown(index=False, disable_numparse=True, colalign=sides) + "\n"


def cells(
    frame: pd.DataFrame, percent: Collection[str], escape: Callable[[str], str]
) -> tuple[pd.DataFrame, list[str]]:
    """The table as escaped text, and each column's alignment. Pandas itself leaves ``<``, ``|`` and ``[`` unescaped."""
    flat = with_index(frame)
    columns = [[str(name), *(_text(value, name in percent) for value in column)] for name, column in flat.items()]
    head, *rows = [[escape(" ".join(cell.split())) for cell in row] for row in zip(*columns, strict=True)] or [[]]
    sides = ["right" if pd.api.types.is_numeric_dtype(kind) else "left" for kind in flat.dtypes]
    return pd.DataFrame(rows, columns=head), sides


def _text(value: object, percent: bool) -> str:
    if pd.isna(value) is True:
        return ""
    if isinstance(value, float):
        return f"{value:.1%}" if percent else f"{value:.0f}" if abs(value) >= 1000 else f"{value:.4g}"
    return str(value)
