"""Turning figures into images, in a headless browser of the Chrome family that reaches no network."""

import asyncio
import base64
import json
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
            return [await _image(browser, *order) for order in orders]

    with ThreadPoolExecutor(1) as thread:  # A notebook's own thread already runs an event loop.
        return thread.submit(asyncio.run, all_images()).result()


async def _image(browser: kaleido.Kaleido, spec: Spec, kind: str, scale: float) -> bytes:
    if kind != "pdf":
        return await browser.calc_fig(spec, opts={"format": kind, "scale": scale})
    # Kaleido's own PDF has white margins, and loses what they push off the page. So its SVG is printed without any.
    svg, layout = base64.b64encode(await _image(browser, spec, "svg", 1)).decode(), spec["layout"]
    width, height = (round(layout[side] * scale) for side in ("width", "height"))
    paper = layout.get("paper_bgcolor") or layout.get("template", {}).get("layout", {}).get("paper_bgcolor", "white")
    show = f"""const page = document.head.appendChild(document.createElement("style")), image = new Image();
        page.textContent = "@page {{ size: {width}px {height}px; margin: 0 }} img {{ position: fixed; inset: 0 }}";
        document.documentElement.style.backgroundColor = {json.dumps(paper)};
        Object.assign(image, {{width: {width}, height: {height}, src: "data:image/svg+xml;base64,{svg}"}});
        document.body.appendChild(image).decode()"""
    tab = await browser.create_tab("about:blank")
    await tab.send_command("Runtime.evaluate", {"expression": show, "awaitPromise": True})
    printed = await tab.send_command("Page.printToPDF", {"printBackground": True, "preferCSSPageSize": True})
    await browser.close_tab(tab)
    return base64.b64decode(printed["result"]["data"])
