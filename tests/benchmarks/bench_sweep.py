"""5 methods x 6 budgets x 5 repeats on a 26-source AwA2 task: in Python, then from the click on the Budgets page."""

import tempfile
import time

import wsui
from tests.live import browse, serve, settle
from tests.support import real
from wsui.methods.table import title
from wsui.workspace import Workspace

TASK = "awa2_pairs/awa2_bat_vs_rat"
ADDED = ["pgmv-p", "amcl-cc"]
METHODS = ["auto", "dawid-skene", *ADDED, "gold-only"]
BUDGETS = [10, 25, 50, 100, 200, 346]


def in_python():
    data, start = real(TASK), time.perf_counter()
    rows = wsui.sweep(data, METHODS, BUDGETS, repeats=5)
    failed = (rows["failure"] != "").sum()
    print(f"wsui.sweep: {len(rows)} cells, {failed} failed, in {time.perf_counter() - start:.1f} s (target 30)")


def on_the_page(folder):
    Workspace(folder).add(real(TASK))
    with serve(folder) as server, browse() as page:
        page.goto(f"{server.url}/budgets")
        settle(page)
        page.get_by_role("button", name="Remove Majority vote").click()
        for method in map(title, ADDED):
            settle(page)
            page.get_by_role("combobox", name="Methods").fill(method)
            page.get_by_role("option", name=method, exact=True).click()
        page.keyboard.press("Escape")
        settle(page)
        start = time.perf_counter()
        page.get_by_role("button", name="Run the sweep").click()
        whole_curve = "n => [...document.querySelectorAll('.scatterlayer .points')].some(p => p.children.length >= n)"
        page.wait_for_function(whole_curve, arg=len(BUDGETS), polling=50)
        print(f"Budgets page: first whole curve on screen after {time.perf_counter() - start:.1f} s (target 3)")
        page.wait_for_function("document.body.innerText.includes('How many labels do I need?')", polling=100)
        print(f"Budgets page: finished after {time.perf_counter() - start:.1f} s (target 30)")
        page.get_by_text("more: 6 budgets, 5 repeats").first.wait_for()


def main():
    with tempfile.TemporaryDirectory() as folder:
        on_the_page(folder)
    in_python()


if __name__ == "__main__":
    main()
