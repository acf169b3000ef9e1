"""First visits: by a deep link, and to a dashboard installed from a wheel."""

import subprocess
import sys

import psutil

from tests.live import serve, settle
from tests.support import ROOT


def test_a_first_visit_by_deep_link_is_whole_and_stays_on_this_machine(server, page):
    asked = []
    page.on("request", lambda request: asked.append(request.url))
    page.goto(f"{server.url}/subsets")
    page.locator(".js-plotly-plot").first.wait_for()
    settle(page)
    assert page.get_by_role("heading", level=1).inner_text() == "Subsets"
    assert page.get_by_test_id("stSidebarNavLink").count() == 10
    assert "Gold budget" in page.get_by_test_id("stSidebar").inner_text()
    assert not [url for url in asked if url.startswith("http") and not url.startswith(server.url)]
    sockets = psutil.Process(server.pid).net_connections()
    assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}


def test_the_wheel_opens_the_dashboard_from_any_folder(tmp_path, workspace, page):
    quietly = {"check": True, "capture_output": True}
    subprocess.run([sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path], cwd=ROOT, **quietly)
    site, wheel = tmp_path / "site", next(tmp_path.glob("*.whl"))
    subprocess.run([sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "-t", site, wheel], **quietly)
    with serve(workspace.root, [sys.executable, site / "bin" / "wsui"], cwd=tmp_path, PYTHONPATH=str(site)) as server:
        page.goto(server.url)
        page.locator(".js-plotly-plot").first.wait_for()
        settle(page)
        page.get_by_role("link", name="Help with Data").click()
        page.get_by_role("button", name="All topics").wait_for()
        sockets = psutil.Process(server.pid).net_connections()
        assert {socket.laddr.ip for socket in sockets if socket.status == "LISTEN"} == {"127.0.0.1"}
    assert len(workspace.datasets()) == 1
