"""What a job's function is handed, and the copy of the dataset that it works on."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from wsui.data.dataset import Dataset
from wsui.errors import InputError
from wsui.progress import Progress
from wsui.workspace import Workspace
from wsui.workspace.content import read_dataset, read_labels, write_labels
from wsui.workspace.entry import read_manifest
from wsui.workspace.files import link_or_copy
from wsui.workspace.images import locate_images

INPUT = "input"
"""The folder, within a job's, for its dataset and whatever else is not needed once it is done."""


@dataclass(frozen=True)
class Task:
    """The function writes its files into ``folder``, and finds them there again when it is resumed after a kill."""

    workspace: Workspace
    dataset_id: str | None
    folder: Path
    params: Mapping[str, Any]
    progress: Progress

    def data(self) -> Dataset:
        """The dataset as it was when the job was submitted, whatever has happened to it since."""
        if self.dataset_id is None:
            raise InputError("This job needs a dataset.")
        frozen, home = self.folder / INPUT, self.workspace.folder(self.dataset_id)
        data = replace(read_dataset(frozen / "content.zip"), name=read_manifest(home)["name"])
        return locate_images(read_labels(frozen / "labels.zip", data), home)


def freeze_dataset(workspace: Workspace, dataset_id: str, folder: Path) -> str:
    """Keep the dataset as it is now for the job in ``folder``, and give its fingerprint."""
    with workspace.lock(dataset_id):
        home, data = workspace.folder(dataset_id), workspace.load(dataset_id)
        (folder / INPUT).mkdir()
        link_or_copy(home / read_manifest(home)["content"], folder / INPUT / "content.zip")
    write_labels(folder / INPUT / "labels.zip", data)
    return data.fingerprint
