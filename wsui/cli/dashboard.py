"""``wsui``: open the dashboard, from a checkout or from an installed wheel."""

import argparse
import os
from pathlib import Path


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--port", type=int, help="the port to listen on (default: the first free one from 8501)")
    parser.add_argument("--workspace", type=Path, help="the folder that holds datasets, gold, runs and figures")
    parser.add_argument("--no-browser", action="store_true", help="don't open a browser tab")
    parser.add_argument("--serve", metavar="HOST", help="let others in, by this name or address of this machine")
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
        options += [f"--server.address={args.serve}", f"--server.allowedHosts={args.serve}"]
    if args.folder:
        os.environ["WSUI_FOLDER"] = str(args.folder.resolve(strict=True))
    if args.workspace:
        os.environ["WSUI_WORKSPACE"] = str(args.workspace.resolve())
    cli.main(options, prog_name="streamlit")
