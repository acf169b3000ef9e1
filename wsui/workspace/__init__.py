"""What is stored on disk: datasets, and all that belongs to each."""

from wsui.workspace.entry import Entry
from wsui.workspace.store import Revision, Workspace

__all__ = ["Entry", "Revision", "Workspace"]
