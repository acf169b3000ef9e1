"""Files on their way in: uploaded or named, read with the user's corrections, and not yet kept."""

import shutil
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import count
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, Question
from wsui.io.archives import safe_parts
from wsui.io.loading import read_dataset
from wsui.io.options import Options, reworded
from wsui.io.reading import Report
from wsui.progress import Progress
from wsui.ui.paths import allowed_folders
from wsui.workspace.files import writing

_KEY = "data-pending"
_CONTROLS = {
    "roles": "the columns' roles",
    "files": "“What this file holds”",
    "coding": "“What -1 and 0 mean”",
    "classes": "“The classes”",
    "abstain": "“Values that mean no vote”",
    "merge": "“Merge the value”",
    "header": "“Column names” under “Layout”",
    "separator": "“Separator” under “Layout”",
    "encoding": "“Encoding” under “Layout”",
    "images": "a further upload",
}
"""What messages call the page's control for each keyword of ``wsui.load``."""


@dataclass(frozen=True, eq=False)
class LoadResult:
    """The report on a load, with its dataset or its refusal."""

    report: Report
    data: Dataset | None
    error: InputError | None


@dataclass(eq=False)
class PendingFiles:
    """``target`` is the id of the dataset that gets these files' sources, or None to make a new one."""

    target: str | None = None
    options: Options = field(default_factory=Options)
    paths: list[Path] = field(default_factory=list)
    answers: dict[str, tuple[Question, str | None]] = field(default_factory=dict)
    """Every question that was asked, by its text, with the chosen answer."""
    result: LoadResult | None = None
    scratch: TemporaryDirectory[str] = field(default_factory=lambda: TemporaryDirectory(prefix="wsui-"))

    @property
    def key(self) -> str:
        """Keeps these files' widgets apart from those of earlier files."""
        return Path(self.scratch.name).name

    def add_uploads(self, uploads: Sequence[Any]) -> None:
        """Write uploads to disk at once, as Streamlit forgets them on a change of page. None replaces another."""
        folder, tops = Path(self.scratch.name) / "uploads", dict[str, Path]()
        with writing(folder):
            for upload in uploads:
                top, *below = safe_parts(upload.name, "The upload")
                if top not in tops or not below:
                    stem, dot, suffix = top.partition(".")
                    names = (top if number == 1 else f"{stem} ({number}){dot}{suffix}" for number in count(1))
                    tops[top] = next(folder / name for name in names if not (folder / name).exists())
                    self.paths, self.result = [*self.paths, tops[top]], None
                (path := tops[top].joinpath(*below)).parent.mkdir(parents=True, exist_ok=True)
                with path.open("wb") as file:
                    shutil.copyfileobj(upload, file)

    def set(self, option: str, value: Any) -> None:
        self.options, self.result = self.options.answered(option, value), None

    def answer(self, question: Question, choice: str) -> None:
        """Another answer takes back what the earlier one said about columns or files."""
        earlier, now = self.answers[question.text][1], getattr(self.options, question.option)
        if earlier is not None and isinstance(now, dict):
            rest = {key: value for key, value in now.items() if key not in question.choices[earlier]}
            changes: dict[str, Any] = {question.option: rest}
            self.options = replace(self.options, **changes)
        self.answers[question.text] = (question, choice)
        self.set(question.option, question.choices[choice])

    def read(self, progress: Progress) -> LoadResult:
        """The load under the present options. It is repeated only after a change."""
        if self.result is None:
            within, scratch = allowed_folders(), Path(self.scratch.name)
            within = None if within is None else (scratch, *within)
            report = Report(replace(self.options, within=within, adds_sources=self.target is not None), progress)
            data = problem = None
            try:
                data = read_dataset(self.paths, report, scratch=scratch)
                data = replace(data, notes=tuple(map(_in_page_words, data.notes)))
            except InputError as error:
                problem = InputError(_in_page_words(str(error)), error.question)
                if error.question:
                    self.answers[error.question.text] = (error.question, None)
            report.notes = list(map(_in_page_words, report.notes))
            self.result = LoadResult(report, data, problem)
        return self.result


def _in_page_words(message: str) -> str:
    return reworded(message, lambda option: _CONTROLS.get(option, option))


def current() -> PendingFiles | None:
    return st.session_state.get(_KEY)


def begin(pending: PendingFiles, uploads: Sequence[Any]) -> None:
    """From the next run, show the review of these files in place of the rest of the page."""
    pending.add_uploads(uploads)
    st.session_state[_KEY] = pending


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
