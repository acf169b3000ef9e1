"""``wsui``: open the dashboard, from a checkout or from an installed wheel."""

import argparse
import os
import socket
from pathlib import Path

import psutil


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8501)")
    parser.add_argument("--workspace", type=Path, help="the folder that holds datasets, gold, runs and figures")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser tab")
    parser.add_argument(
        "--serve",
        metavar="HOST",
        nargs="+",
        help="let others in at this name or address (0.0.0.0: all that this machine has), then any further names",
    )
    parser.add_argument("--folder", type=Path, help="with --serve: the only folder that visitors can read by path")


def run(args: argparse.Namespace) -> None:
    from streamlit.web import cli

    package = Path(__file__).resolve().parents[1]
    packaged = package / "dashboard" / "app.py"
    options = ["run", str(packaged if packaged.exists() else package.parent / "app.py")]
    if args.port:
        options.append(f"--server.port={args.port}")
    if args.no_browser:
        options.append("--server.headless=true")
    if args.serve:
        options.append(f"--server.address={args.serve[0]}")
        options += (f"--server.allowedHosts={host}" for host in _allowed_hosts(*args.serve))
    if args.folder:
        os.environ["WSUI_FOLDER"] = str(args.folder.resolve(strict=True))
    if args.workspace:
        os.environ["WSUI_WORKSPACE"] = str(args.workspace.resolve())
    cli.main(options, prog_name="streamlit")


def _allowed_hosts(address: str, *aliases: str) -> list[str]:
    """The hosts that a visitor's address bar may name. Any other could be a web site that points at this machine."""
    if address not in ("0.0.0.0", "::"):
        return [address, *aliases]
    interfaces = (each for addresses in psutil.net_if_addrs().values() for each in addresses)
    own = [each.address.partition("%")[0] for each in interfaces if each.family in (socket.AF_INET, socket.AF_INET6)]
    name = socket.gethostname()
    return [address, "localhost", name, f"{name.partition('.')[0]}.local", *own, *aliases]
