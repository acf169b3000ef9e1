"""The lines of Python, and the command, that give the labels on the page."""

import shlex

import streamlit as st

from wsui.ui import state
from wsui.ui.labels.selection import Selection


def show(chosen: Selection) -> None:
    settings = "".join(f", {name}={value!r}" for name, value in chosen.candidate.settings)
    lines = [
        "import wsui",
        "",
        f"data = wsui.Workspace({str(state.workspace().root)!r}).load({state.dataset_id()!r})",
        *([f"data = wsui.embed(data, {chosen.backbone!r})"] if chosen.backbone else []),
        f"result = wsui.fit(data, {chosen.method!r}, seed=0, confidence={chosen.fits.confidence!r}{settings})",
        "print(result.bound)",
        f"if scored := wsui.estimate(result, {chosen.basis!r}):",
        "    print(scored.accuracy, scored.description)",
        "wsui.save_labels(result, 'labels.csv')",
    ]
    st.markdown("These lines give the same labels, certificate and estimate.")
    st.code("\n".join(lines), wrap_lines=True)
    st.caption(
        "`load` gives the dataset as it stands: with its gold budget and every label added on the Annotate page. "
        "`wsui.leaderboard(data)` gives the leaderboard, and `result.predict(votes)` labels "
        "new votes."
    )
    st.markdown("This command gives the same labels and certificate.")
    st.code(_command(chosen), "bash", wrap_lines=True)


def _command(chosen: Selection) -> str:
    words = ["wsui", "label", f"workspace:{state.dataset_id()}", "-m", chosen.method]
    for name, value in chosen.candidate.settings:
        words += ["--set", f"{name}={value}"]
    if chosen.backbone:
        words += ["--backbone", chosen.backbone]
    words += ["--confidence", str(chosen.fits.confidence), "-o", "labels.csv"]
    return f"WSUI_WORKSPACE={shlex.quote(str(state.workspace().root))} {shlex.join(words)}"
