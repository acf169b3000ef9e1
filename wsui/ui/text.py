"""Putting words and numbers on a page. Streamlit reads most strings as Markdown, and users' text must stay text."""

import re

import streamlit as st

from wsui.certificates.certificate import OUTSIDE_PAGES, Bound

_PLAIN = re.compile(r"[^\W_]+(?:(?:[ '_/-]|[,:] )[^\W_]+)*")
_MARKUP = re.compile(r"[\\`*_~$<>\[\]{}|#&@=+]|--|:\S|www\.")


def literal(name: object) -> str:
    """A name as Markdown that shows it exactly: as it is where that is safe, otherwise in a code span.

    >>> literal("has stripes"), literal("*bold*"), literal("a`b")
    ('has stripes', '` *bold* `', '`` a`b ``')
    """
    text = " ".join(str(name).splitlines())
    if not text or _PLAIN.fullmatch(text):
        return text
    fence = "`" * (1 + max(map(len, re.findall("`+", text)), default=0))
    return f"{fence} {text} {fence}"


def sentence(text: object) -> str:
    """Plain sentences that may quote users' text, as Markdown: only the words that could be markup are fenced.

    >>> sentence("No source is named '*a*'.")
    "No source is named ` '*a*'. `"
    """
    line = " ".join(literal(word) if _MARKUP.search(word) else word for word in str(text).split())
    return re.sub(r"^(\d*)([-.)] )", r"\1\\\2", line)


def reason(bound: Bound) -> str:
    """What a certificate rests on, or why there is none, without the advice for Python and the command line."""
    return sentence(bound.reason.replace(OUTSIDE_PAGES, ""))


def percent(share: float | None, missing: str = "no data") -> str:
    """A share as a percentage with one decimal.

    >>> percent(0.1234), percent(None), percent(float("nan"), "infeasible")
    ('12.3%', 'no data', 'infeasible')
    """
    return missing if share is None or share != share else f"{share:.1%}"


def refusal(error: Exception) -> None:
    """Show why something that the user asked for was not done."""
    st.error(sentence(error), icon=":material/error:")
