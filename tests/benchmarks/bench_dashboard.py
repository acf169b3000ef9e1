"""In Chromium: start-up, each page on 100,000 items, and the server's memory over 1,000 interactions."""

import tempfile
import time

import psutil

from tests.live import browse, serve, settle
from tests.support import planted
from wsui.workspace import Workspace

PAGES = ("Sources", "Subsets", "Labels", "Annotate", "Train", "Budgets", "Figures", "Data")
# Clicks, and answers with the milliseconds until the page first changes and until the script has finished.
CLICK = """element => new Promise(done => {
    const app = document.querySelector('[data-testid=stApp]'), start = performance.now();
    const text = () => document.querySelector('[data-testid=stMain]').textContent, before = text();
    let first = null, started = false;
    const observer = new MutationObserver(() => {
        const running = app.dataset.testScriptState !== 'notRunning';
        started ||= running;
        if (first === null && text() !== before) first = performance.now() - start;
        if (!started || running) return;
        observer.disconnect();
        done([first ?? performance.now() - start, performance.now() - start]);
    });
    observer.observe(app, {subtree: true, childList: true, characterData: true, attributes: true});
    element.click();
})"""


def link(page, name):
    return page.get_by_test_id("stSidebarNavLink").filter(has_text=name)


def start_up(page):
    page.wait_for_timeout(1500)  # Chromium's own start is not the dashboard's.
    with tempfile.TemporaryDirectory() as folder:
        start = time.perf_counter()
        with serve(folder) as server:
            page.goto(server.url)
            page.locator(".js-plotly-plot .main-svg").first.wait_for()
            print(f"from the command to the first plot: {time.perf_counter() - start:.1f} s")


def clicks(page, server, workspace):
    page.goto(f"{server.url}/?data={workspace.add(planted(100_000, 30, 3, gold=200, coverage=0.4))}")
    settle(page)
    print("100,000 items x 30 sources: ms to the first change / to the end")
    for visit in ("first visit", "again"):
        for name in PAGES:
            first, last = link(page, name).evaluate(CLICK)
            settle(page)
            print(f"  {name:9} {visit:12} {first:5.0f} / {last:.0f}")


def memory(page, server, workspace):
    page.goto(f"{server.url}/subsets?data={workspace.add(planted(5_000, 14))}")
    settle(page)
    resident = []
    for step in range(1, 1001):
        if step % 50 == 0:
            link(page, PAGES[step // 50 % len(PAGES)].replace("Subsets", "Labels")).evaluate(CLICK)
            link(page, "Subsets").evaluate(CLICK)
        page.locator("[class*=st-key-tick-] input").nth((step & -step).bit_length()).evaluate(CLICK)
        if step % 200 == 0:
            resident.append(psutil.Process(server.pid).memory_info().rss >> 20)
    print("server MiB after each 200 interactions, all on new subsets:", *resident)


def main():
    with browse() as page:
        for _ in range(3):
            start_up(page)
        for part in (clicks, memory):
            with tempfile.TemporaryDirectory() as folder, serve(folder) as server:
                part(page, server, Workspace(folder))


if __name__ == "__main__":
    main()
