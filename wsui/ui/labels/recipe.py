"""The lines of Python, and the command, that give the labels on the page."""

import shlex

import streamlit as st

from wsui.ui import state
from wsui.ui.labels.choice import Choice


def show(chosen: Choice) -> None:
    run, confidence = chosen.run, chosen.board.confidence
    settings = "".join(f", {name}={value!r}" for name, value in run.settings)
    lines = [
        "import wsui",
        "from wsui.experiments.estimate import estimate",
        *(["from wsui.learning.embedding import embed"] if chosen.backbone else []),
        "from wsui.workspace import Workspace",
        "from wsui.workspace.export import save_labels",
        "",
        f"data = Workspace({str(state.workspace().root)!r}).load({state.dataset_id()!r})",
        *([f"data = embed(data, {chosen.backbone!r})"] if chosen.backbone else []),
        f"result = wsui.fit(data, {run.method!r}, seed=0, confidence={confidence!r}{settings})",
        "print(result.bound)",
        f"if scored := estimate(result, {run.basis!r}):",
        "    print(scored.accuracy, scored.description)",
        "save_labels(result, 'labels.csv')",
    ]
    st.markdown("These lines give the same labels, certificate and estimate.")
    st.code("\n".join(lines), wrap_lines=True)
    st.caption(
        "`load` gives the dataset as it stands: with its gold budget and every label added on the Annotate page. "
        "`wsui.experiments.leaderboard.leaderboard(data)` gives the leaderboard, and `result.predict(votes)` labels "
        "new votes."
    )
    st.markdown("This command gives the same labels and certificate.")
    st.code(_command(chosen), "bash", wrap_lines=True)


def _command(chosen: Choice) -> str:
    words = ["wsui", "label", f"workspace:{state.dataset_id()}", "-m", chosen.run.method]
    for name, value in chosen.run.settings:
        words += ["--set", f"{name}={value}"]
    if chosen.backbone:
        words += ["--backbone", chosen.backbone]
    words += ["--confidence", str(chosen.board.confidence), "-o", "labels.csv"]
    return f"WSUI_WORKSPACE={shlex.quote(str(state.workspace().root))} {shlex.join(words)}"
