"""Turning figures into images, in a headless browser of the Chrome family that reaches no network."""

import asyncio
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

import kaleido
from choreographer.browsers import Chromium

from wsui.errors import InputError
from wsui.plots.theme import Spec

NO_CHROME = (
    "PNG, SVG, PDF and PowerPoint files are drawn by Chrome, Chromium or Edge, and none was found. "
    "Install one, run plotly_get_chrome, or set BROWSER_PATH to yours."
)


class _Offline(Chromium):
    def get_cli(self) -> Sequence[str]:
        quiet = ("--disable-background-networking", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND")
        return [*super().get_cli(), *quiet]


def has_chrome() -> bool:
    """Whether images can be drawn on this machine."""
    return Chromium.find_browser(skip_local=False) is not None


def draw(orders: Sequence[tuple[Spec, str, float]]) -> list[bytes]:
    """An image for each sized figure, file format and scale. One browser draws them all."""
    if not has_chrome():
        raise InputError(NO_CHROME)

    async def all_images() -> list[bytes]:
        async with kaleido.Kaleido(mathjax=False, browser_cls=_Offline) as browser:
            return [await browser.calc_fig(spec, opts={"format": kind, "scale": scale}) for spec, kind, scale in orders]

    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
        return thread.submit(asyncio.run, all_images()).result()
