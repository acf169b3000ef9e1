"""What is stored on disk: datasets, and all that belongs to each."""

from wsui.workspace.store import Entry, Revision, Workspace

__all__ = ["Entry", "Revision", "Workspace"]
