"""Files on their way in: uploaded or named, read with the user's corrections, and not yet kept."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, Question
from wsui.io.archives import safe_parts
from wsui.io.loading import read_dataset
from wsui.io.options import Options
from wsui.io.reading import Reading
from wsui.progress import Progress
from wsui.ui.paths import allowed_folders
from wsui.workspace.files import writing

_KEY = "data-intake"


@dataclass(frozen=True, eq=False)
class Outcome:
    """A reading, with its dataset or its refusal."""

    reading: Reading
    data: Dataset | None
    error: InputError | None


@dataclass(eq=False)
class Intake:
    """``target`` is the id of the dataset that gets these files' sources, or None to make a new one."""

    target: str | None = None
    options: Options = field(default_factory=Options)
    paths: list[Path] = field(default_factory=list)
    answers: dict[str, tuple[Question, str | None]] = field(default_factory=dict)
    """Every question that was asked, by its text, with the chosen answer."""
    outcome: Outcome | None = None
    scratch: TemporaryDirectory[str] = field(default_factory=lambda: TemporaryDirectory(prefix="wsui-"))

    @property
    def key(self) -> str:
        """Keeps these files' widgets apart from those of earlier files."""
        return Path(self.scratch.name).name

    def add_uploads(self, uploads: Sequence[Any]) -> None:
        """Write uploads to disk at once, as Streamlit forgets them on a change of page."""
        folder = Path(self.scratch.name) / "uploads"
        with writing(folder):
            for upload in uploads:
                parts = safe_parts(upload.name, "The upload")
                folder.joinpath(*parts[:-1]).mkdir(parents=True, exist_ok=True)
                with folder.joinpath(*parts).open("wb") as file:
                    shutil.copyfileobj(upload, file)
                self.paths, self.outcome = list(dict.fromkeys([*self.paths, folder / parts[0]])), None

    def set(self, option: str, value: Any) -> None:
        self.options, self.outcome = self.options.answered(option, value), None

    def answer(self, question: Question, choice: str) -> None:
        self.answers[question.text] = (question, choice)
        self.set(question.option, question.choices[choice])

    def read(self, progress: Progress) -> Outcome:
        """The reading under the present options. It is repeated only after a change."""
        if self.outcome is None:
            within, scratch = allowed_folders(), Path(self.scratch.name)
            reading = Reading(replace(self.options, within=None if within is None else (scratch, *within)), progress)
            try:
                self.outcome = Outcome(reading, read_dataset(self.paths, reading, scratch=scratch), None)
            except InputError as error:
                self.outcome = Outcome(reading, None, InputError(str(error), error.question))
                if error.question:
                    self.answers[error.question.text] = (error.question, None)
        return self.outcome


def pending() -> Intake | None:
    return st.session_state.get(_KEY)


def begin(intake: Intake, uploads: Sequence[Any]) -> None:
    """From the next run, show the review of these files in place of the rest of the page."""
    intake.add_uploads(uploads)
    st.session_state[_KEY] = intake


def end() -> None:
    st.session_state.pop(_KEY).scratch.cleanup()
    st.rerun()


def uploader(label: str, key: str, *, folder: bool = False, help: str | None = None) -> list[Any]:
    """Files that were just uploaded. The field is empty again on the next run."""
    round_ = st.session_state.setdefault(f"{key}-round", 0)
    uploads = st.file_uploader(
        label, accept_multiple_files="directory" if folder else True, key=f"{key}-{round_}", help=help
    )
    if uploads:
        st.session_state[f"{key}-round"] += 1
    return uploads or []
