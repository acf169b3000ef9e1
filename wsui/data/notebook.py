"""How datasets and results show in a notebook. Users' text stays text."""

from collections.abc import Iterable
from html import escape

import pandas as pd


def summary_html(heading: str, sentences: Iterable[str], first_rows: pd.DataFrame) -> str:
    """A heading, a few sentences, and the first rows of a table."""
    lines = "".join(f"<p>{escape(sentence)}</p>" for sentence in sentences if sentence)
    short = first_rows.map(lambda cell: f"{cell[:80]}…" if isinstance(cell, str) and len(cell) > 80 else cell)
    table = short.to_html(index=False, max_cols=12, na_rep="", float_format="{:.3g}".format)
    return f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(heading)}</b></p>{lines}{table}</div>'
