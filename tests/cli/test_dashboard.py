import shutil
import socket
import subprocess
import sys
from types import SimpleNamespace

import psutil
import pytest
from streamlit import config
from streamlit.web import cli
from streamlit.web.server.starlette.starlette_websocket import is_host_allowed

from tests.support import ROOT
from wsui.cli import main


@pytest.mark.parametrize(
    ("serve", "admitted"),
    [
        ("0.0.0.0", {"localhost", "192.0.2.7", "[fe80::1]", "lab", "lab.local"}),
        ("0.0.0.0 lab.example", {"localhost", "192.0.2.7", "[fe80::1]", "lab", "lab.local", "lab.example"}),
        ("192.0.2.7", {"192.0.2.7"}),
    ],
)
def test_serving_admits_the_names_of_this_machine_and_no_other(serve, admitted, monkeypatch):
    """No socket is opened: the options are put to Streamlit's own check of the Host header."""
    addresses = [(socket.AF_INET, "192.0.2.7"), (socket.AF_INET6, "fe80::1%eth0")]
    interfaces = {"eth0": [SimpleNamespace(family=family, address=address) for family, address in addresses]}
    monkeypatch.setattr(psutil, "net_if_addrs", lambda: interfaces)
    monkeypatch.setattr(socket, "gethostname", lambda: "lab")
    given = {}
    monkeypatch.setattr(cli.main_run, "callback", lambda **options: given.update(options))
    with pytest.raises(SystemExit, match="0"):
        main(["--serve", *serve.split()])
    assert given["server_address"] == serve.split()[0]
    monkeypatch.setattr(config, "get_option", {"server.allowedHosts": given["server_allowedHosts"]}.get)
    hosts = ("localhost", "192.0.2.7", "[fe80::1]", "lab", "lab.local", "lab.example", "other.example")
    assert {host for host in hosts if is_host_allowed(f"{host}:8501")} == admitted


@pytest.mark.skipif(not shutil.which("make"), reason="make is not installed")
def test_make_refuses_an_old_python_before_it_makes_an_environment(tmp_path):
    (tmp_path / "sitecustomize.py").write_text("import sys; sys.version_info = (3, 10, 14)")
    old = f"PYTHON=env PYTHONPATH={tmp_path} {sys.executable}"
    command = ["make", "-f", ROOT / "Makefile", old, ".venv/bin/python"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert done.returncode and "needs Python 3.11" in done.stderr
    assert not (tmp_path / ".venv").exists()
