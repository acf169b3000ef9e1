"""The manual, which ships with the package."""

from pathlib import Path

from wsui.ui import manual

manual.show(Path(__file__).resolve().parents[1] / "docs")
