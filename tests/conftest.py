import pytest

from tests.support import ROOT
from wsui.workspace import Workspace


@pytest.fixture(autouse=True)
def private_workspace(tmp_path_factory, monkeypatch):
    """No test touches the user's own workspace."""
    monkeypatch.setenv("WSUI_WORKSPACE", str(tmp_path_factory.mktemp("workspace")))


@pytest.fixture
def workspace():
    return Workspace()


@pytest.fixture
def open_page(workspace):
    """Run a page under AppTest, on a dataset if one is given. A traceback fails the test."""
    from streamlit.testing.v1 import AppTest

    def run(name, data=None, **query):
        if data is not None:
            query["data"] = workspace.add(data)
        app = AppTest.from_file(str(ROOT / "tests" / "entry.py"), default_timeout=180)
        app.query_params.update(query)
        app.switch_page(f"../pages/{name}.py").run()
        assert not app.exception, app.exception
        return app

    return run


@pytest.fixture
def server(workspace):
    """The dashboard, serving this test's workspace at `server.url`."""
    from tests.live import serve

    with serve(workspace.root) as process:
        yield process


@pytest.fixture
def page():
    """A Chromium page."""
    from tests.live import browse, chromium_path

    if not chromium_path():
        pytest.skip("Chromium is not installed")
    with browse() as opened:
        yield opened
