"""A real dashboard server and a real browser, for browser tests, benchmarks and screenshots."""

import os
import shutil
import socket
import subprocess
import sys
import time
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

from tests.support import ROOT

QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking", "--disable-component-update"]


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


@contextmanager
def serve(workspace, command=(sys.executable, "-m", "streamlit", "run", "app.py"), cwd=ROOT, port=None, **variables):
    """Start the dashboard on a workspace folder. Yields the process, whose `url` is where it listens."""
    port = port or free_port()
    settings = {"WSUI_WORKSPACE": str(workspace), "STREAMLIT_SERVER_PORT": str(port), "STREAMLIT_SERVER_HEADLESS": "1"}
    process = subprocess.Popen(command, cwd=cwd, env=os.environ | settings | variables, stdout=subprocess.DEVNULL)
    process.url = f"http://127.0.0.1:{port}"
    try:
        for _ in range(6000):
            assert process.poll() is None, "the dashboard did not start"
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.02)
        yield process
    finally:
        process.kill()
        process.wait()


def chromium_path():
    return next(filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome"))), None)


@contextmanager
def browse(theme="light", height=900):
    """A Playwright page, 1280 px wide."""
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium_path(), args=QUIET)
        context = browser.new_context(viewport={"width": 1280, "height": height}, color_scheme=theme)
        context.set_default_timeout(90_000)
        yield context.new_page()
        browser.close()


def settle(page):
    """Wait until the script has run to its end and all that it drew has loaded; a traceback fails."""
    idle = """() => document.querySelector('[data-testid=stApp][data-test-script-state=notRunning]')
        && !document.querySelector('[data-testid=stSkeleton], [data-testid=stAppSkeleton]')"""
    for _ in range(2):
        page.wait_for_timeout(250)
        page.wait_for_function(idle)
    assert not page.get_by_test_id("stException").all_inner_texts()
