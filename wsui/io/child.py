"""Runs one of wsui's modules as a process of its own."""

import subprocess
import sys
from pathlib import Path


def run_module(module: str, *arguments: str | Path) -> str:
    """What the module prints. If it fails, ``ChildProcessError`` has the last line of its complaint."""
    command = [sys.executable, "-m", module, *map(str, arguments)]
    child = subprocess.run(command, capture_output=True, text=True, errors="replace", cwd=Path(__file__).parents[3])
    if child.returncode:
        complaint = child.stderr.strip().splitlines()[-1:] if child.returncode > 0 else []
        raise ChildProcessError(complaint[0].split(": ", 1)[-1][:200] if complaint else "its reader crashed")
    return child.stdout
