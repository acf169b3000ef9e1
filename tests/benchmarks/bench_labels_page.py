"""The Labels page on 100,000 items: the first answer, the whole leaderboard, and each click's script."""

import os
import tempfile
import time
from dataclasses import replace

from streamlit.logger import set_log_level
from streamlit.testing.v1 import AppTest

from tests.support import ROOT, planted
from wsui.workspace import Workspace


def timed(name, action):
    wall, cpu = time.perf_counter(), time.process_time()
    action()
    print(f"{name:36} {time.perf_counter() - wall:7.3f} s ({time.process_time() - cpu:.3f} s CPU)", flush=True)


def main():
    with tempfile.TemporaryDirectory() as folder:
        os.environ["WSUI_WORKSPACE"] = folder
        Workspace().add(replace(planted(100_000, 12, 3, gold=400, accuracy=(0.4, 0.8), coverage=0.6), truth=None))
        app = AppTest.from_file(str(ROOT / "tests" / "entry.py"), default_timeout=600).switch_page("../pages/labels.py")

        def click(view):
            set_log_level("error")
            app.session_state["view"] = view
            assert not app.run().exception

        def fill():
            while app.get("progress"):
                time.sleep(0.7)
                click("Leaderboard")

        timed("first answer, with imports", lambda: click("Leaderboard"))
        timed("all methods, cross-validated", fill)
        for view in ("Weights", "Mistakes", "Threshold", "Least certain", "Python", "Leaderboard"):
            timed(f"click on {view}", lambda view=view: click(view))
        timed("choose another method", app.selectbox(key="method").select("amcl-lr").run)
        print(app.dataframe[0].value[["Label model", "Accuracy", "Certified error", "Seconds"]].to_string(index=False))


if __name__ == "__main__":
    main()
