"""The dashboard's datasets as a command's input, with the gold and the audits of the Annotate page."""

import atexit
import shutil
from tempfile import mkdtemp

from wsui.data.dataset import Dataset
from wsui.errors import InputError, listed, unknown
from wsui.workspace import Workspace
from wsui.workspace.bundle import import_bundle


def from_workspace(wanted: str) -> Dataset:
    """The dataset with this id, or the only one with this name."""
    store = Workspace()
    names = {entry.id: entry.name for entry in store.datasets()}
    if not names:
        raise InputError(f"The workspace {str(store.root)!r} is empty. Set WSUI_WORKSPACE to name another.")
    found = [wanted] if wanted in names else [identifier for identifier, name in names.items() if name == wanted]
    if not found:
        raise unknown("dataset", wanted, dict.fromkeys([*names.values(), *names]))
    if len(found) > 1:
        raise InputError(f"Several datasets are named {listed([wanted])}. Give one's id: {listed(found, 20)}.")
    return store.load(found[0])


def from_bundle(path: str) -> Dataset:
    """A bundle's dataset. The workspace is left alone, and the unpacked images last until the command ends."""
    folder = mkdtemp(prefix="wsui-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    store = Workspace(folder)
    return store.load(import_bundle(store, path))
