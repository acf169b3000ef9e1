"""In Chromium, on the 51-source AwA2 task: from a tick to the new bound, and from a search's button to its result."""

import tempfile

import numpy as np

from tests.live import browse, serve, settle
from tests.support import real
from wsui.workspace import Workspace

# Clicks in the page, and answers with the milliseconds until the frame after the first change of the watched text.
CLICK = """(element, watched) => new Promise(done => {
    const text = () => [...document.querySelectorAll(watched)].map(part => part.textContent).join();
    const before = text(), start = performance.now();
    const observer = new MutationObserver(() => {
        if (text() === before) return;
        observer.disconnect();
        requestAnimationFrame(() => done(performance.now() - start));
    });
    observer.observe(document.body, {subtree: true, childList: true, characterData: true});
    element.click();
})"""
NUMBERS = ".st-key-subset-numbers"


def main():
    task = real("awa2_pairs/awa2_walrus_vs_bobcat")
    with tempfile.TemporaryDirectory() as folder, serve(folder) as server, browse() as page:
        for gold in (100, len(task) // 2):
            page.goto(f"{server.url}/subsets?data={Workspace(folder).add(task.reveal(gold))}&source=source+1")
            settle(page)
            print(f"{len(task.sources)} sources, {gold} gold")
            ticks = []
            for place in [*range(10), *range(0, 10, 2)]:
                ticks.append(page.locator("[class*=st-key-tick-] input").nth(place).evaluate(CLICK, NUMBERS))
                settle(page)
            print(f"  tick to bound: median {np.median(ticks):.0f} ms, slowest {max(ticks):.0f} ms of {len(ticks)}")
            for method in ("pgmv", "pgmv-p", "pgmv-d", "pgmv-certified"):
                page.get_by_role("button", name="None", exact=True).click()
                settle(page)
                button = page.locator(f".st-key-search-{method} button:visible")
                print(f"  {method} to its bound: {button.evaluate(CLICK, NUMBERS) / 1000:.2f} s")
                settle(page)


if __name__ == "__main__":
    main()
