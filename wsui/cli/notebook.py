"""Opens a notebook's dataset in the dashboard."""

import atexit
import socket
import subprocess
import sys
import time
import webbrowser
from pathlib import Path

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.workspace import Workspace

_START_SECONDS = 120
_servers: dict[Path, tuple[subprocess.Popen, str]] = {}


def open_dashboard(data: Dataset, workspace: Workspace | None = None, *, browser: bool = True) -> str:
    """Keep a dataset in the workspace, and open it in the dashboard, which runs until this Python ends.

    Parameters
    ----------
    data
        A dataset, a DataFrame or a matrix of votes. Each call keeps a new copy.
    workspace
        By default the dashboard's own.
    browser
        Whether to open a tab.

    Returns
    -------
    str
        The address. It ends in the dataset's id, with which ``workspace.load`` gives it back with the gold you add.

    Examples
    --------
    >>> address = open_dashboard(Dataset.from_arrays([[0], [1]]))  # doctest: +SKIP
    >>> Workspace().load(address.rpartition("=")[2])  # doctest: +SKIP
    """
    workspace = workspace or Workspace()
    dataset_id = workspace.add(data)
    if workspace.root not in _servers or _servers[workspace.root][0].poll() is not None:
        _servers[workspace.root] = _start(workspace.root)
    address = f"{_servers[workspace.root][1]}/?data={dataset_id}"
    if browser:
        webbrowser.open(address)
    return address


def _start(root: Path) -> tuple[subprocess.Popen, str]:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    options = ["--no-browser", f"--port={port}", f"--workspace={root}"]
    server = subprocess.Popen(
        [sys.executable, "-m", "wsui", "dashboard", *options],
        cwd=Path(__file__).resolve().parents[2],
        stdout=subprocess.DEVNULL,
        start_new_session=True,  # Or interrupting a cell would stop it.
    )
    atexit.register(server.terminate)
    deadline = time.monotonic() + _START_SECONDS
    while server.poll() is None and time.monotonic() < deadline:
        with socket.socket() as probe:
            if probe.connect_ex(("127.0.0.1", port)) == 0:
                return server, f"http://127.0.0.1:{port}"
        time.sleep(0.05)
    server.terminate()
    raise InputError("The dataset is kept, but the dashboard did not start. Run `wsui` in a terminal to see why.")
