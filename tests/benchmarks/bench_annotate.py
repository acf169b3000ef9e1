"""Key presses in Chromium on 100,000 items: the time to the next item, and that each answer met the right item."""

import tempfile

import numpy as np

from tests.live import browse, serve, settle
from tests.support import planted
from wsui.workspace import Workspace

OBSERVE = """keyboard => {
    window.presses = [];
    new MutationObserver(changes => {
        const last = presses.findLast(press => press.used);
        if (changes.some(change => change.attributeName === "data-serial"))
            requestAnimationFrame(() => { last.wait = performance.now() - last.at; });
    }).observe(keyboard, {attributes: true});
    window.note = event => presses.push({
        id: keyboard.querySelector(".card").dataset.id, key: event.key, at: event.timeStamp,
        used: !keyboard.classList.contains("waiting"),
    });
}"""
LISTEN = 'addEventListener("keydown", event => window.note?.(event), true)'


def run(page, workspace, identifier, count, gap):
    """Press on a fixed beat, whatever the page is doing. The page notes which item each press saw."""
    page.locator(".keyboard").evaluate(OBSERVE)
    start = page.evaluate("performance.now()")
    for number, key in enumerate(np.random.default_rng(count).choice(list("1234"), count)):
        page.wait_for_timeout(max(0, start + number * gap - page.evaluate("performance.now()")))
        start = max(start, page.evaluate("performance.now()") - number * gap - 5)
        page.keyboard.press(str(key))
    page.wait_for_timeout(1500)
    presses, data = page.evaluate("presses"), workspace.load(identifier)
    saved = {press["id"] for press in presses if data.gold[data.ids.get_loc(press["id"])] == int(press["key"]) - 1}
    waits = [press["wait"] for press in presses if "wait" in press]
    median, high, most = np.percentile(waits, [50, 95, 100])
    print(
        f"{count} presses {gap} ms apart: {len(saved)} recorded on the right items; "
        f"next item in {median:.0f} ms (median), {high:.0f} (95%), {most:.0f} (most)"
    )


def main():
    rng = np.random.default_rng(0)
    texts = [" ".join(f"word{word}" for word in row) for row in rng.integers(0, 2_000, (100_000, 12))]
    data = planted(items=100_000, sources=20, classes=4, coverage=0.5, texts=texts)
    with tempfile.TemporaryDirectory() as folder, serve(folder) as server, browse() as page:
        workspace = Workspace(folder)
        identifier = workspace.add(data)
        page.add_init_script(LISTEN)
        page.goto(f"{server.url}/annotate?data={identifier}")
        page.get_by_role("button", name="Start labeling").click()
        page.get_by_text("Choose the items another way").click()
        for queue, beats in (
            ("To a target", [(60, 600)]),
            ("Random", [(200, 150), (40, 600)]),
            ("Targeted", [(40, 600)]),
        ):
            page.get_by_role("radiogroup").get_by_text(queue, exact=True).click()
            settle(page)
            page.locator(".card").click()
            page.get_by_text("Fitting the label model").wait_for(state="hidden")
            for count, gap in beats:
                print(queue, end=" queue, ")
                run(page, workspace, identifier, count, gap)


if __name__ == "__main__":
    main()
