"""The preview of each file, with the controls that correct its columns' roles and how it is parsed."""

from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import streamlit as st

from wsui.errors import counted
from wsui.io.formats import array_files, excel, records
from wsui.io.options import CODINGS, ONE_COLUMN, PARTS, ROLES
from wsui.io.reading import Preview, Report
from wsui.ui.data.pending import PendingFiles
from wsui.ui.text import literal

MOST_FILES = 12
MOST_PICKERS = 12
MOST_COLUMNS = 60
_PER_ROW = 6
_ROLES_HELP = "\n".join(f"- **{role}**: {meaning}" for role, meaning in ROLES.items())
_SEPARATORS = {None: "Detect", ",": "Comma", ";": "Semicolon", "\t": "Tab", "|": "Bar", " ": "Space"}
_ENCODINGS = "utf-8 utf-16 cp1252 cp1250 cp1251 cp1253 cp1254 mac-roman cp932 gb18030 big5 cp949"
_WITHOUT_LAYOUT = (*array_files.SUFFIXES, *records.PARQUET_SUFFIXES, *records.JSON_SUFFIXES)


def show(pending: PendingFiles, report: Report) -> None:
    for file in list(dict.fromkeys([*report.parts, *report.previews]))[:MOST_FILES]:
        with st.container(border=True):
            _heading(pending, file, report)
            if file in report.previews:
                _preview(pending, report.previews[file])
    with st.expander("Classes and abstentions"):
        _words(pending, report)


def _choose(
    pending: PendingFiles,
    label: str,
    name: str,
    values: Sequence[Any],
    now: Any,
    apply: Callable[[Any], None],
    **more: Any,
) -> None:
    """A select box that always shows ``now``, so that an old choice never hides a new reading."""
    key = f"{pending.key}-{name}"
    st.session_state[key] = now
    st.selectbox(label, values, key=key, on_change=lambda: apply(st.session_state[key]), **more)


def _heading(pending: PendingFiles, file: str, report: Report) -> None:
    with st.container(horizontal=True, vertical_alignment="center"):
        st.markdown(f":material/description: **{literal(file)}**", width="stretch", help=_ROLES_HELP)
        if file in report.parts and (len(report.parts) > 1 or file in pending.options.files):
            _choose(
                pending,
                "What this file holds",
                f"part-{file}",
                list(PARTS),
                report.parts[file] or "votes",
                lambda part: pending.set("files", {file: part}),
                format_func=lambda part: PARTS[part].capitalize(),
                label_visibility="collapsed",
                width=250,
            )
        if file in report.parts and not file.lower().endswith(_WITHOUT_LAYOUT):
            with st.popover("Layout", icon=":material/tune:"):
                _layout(pending, file, report)


def _layout(pending: PendingFiles, file: str, report: Report) -> None:
    rows = {None: "Detect", 0: "There are none"} | {row: f"Row {row}" for row in range(1, 31)}
    settings: list[tuple[str, str, dict[Any, str]]] = [("header", "Column names", rows)]
    if not file.lower().endswith(excel.SUFFIXES):
        encodings = {None: "Detect"} | {name: name for name in _ENCODINGS.split()}
        settings += [("separator", "Separator", _SEPARATORS), ("encoding", "Encoding", encodings)]
    for option, label, names in settings:
        values = {name: value for value, name in names.items()}

        def apply(name: str, option: str = option, values: dict[str, Any] = values) -> None:
            pending.set(option, {file: values[name]})

        _choose(
            pending, label, f"{option}-{file}", list(values), names.get(report.option(option, file), "Detect"), apply
        )


def _preview(pending: PendingFiles, preview: Preview) -> None:
    roles = preview.roles
    if not roles:  # The file's first rows, as they are before its columns are known.
        st.dataframe(preview.rows.iloc[:, :MOST_COLUMNS], hide_index=True, row_height=28)
        return
    usual = Counter(roles.values()).most_common(1)[0][0]
    unusual = [name for name in roles if roles[name] != usual]
    first = set([*unusual, *(name for name in roles if roles[name] == usual)][:MOST_COLUMNS])
    shown = [name for name in roles if name in first]
    st.dataframe(preview.rows[shown], hide_index=preview.rows.index[0] == 0, row_height=28)
    picked = shown if len(roles) <= MOST_PICKERS else unusual[:MOST_PICKERS]
    for start in range(0, len(picked), _PER_ROW):
        for cell, name in zip(st.columns(min(len(picked), _PER_ROW)), picked[start : start + _PER_ROW], strict=False):
            with cell:
                _role_picker(pending, preview, name)
    if len(picked) < len(roles):
        _many_roles(pending, preview, [name for name in roles if name not in picked])


def _role_picker(pending: PendingFiles, preview: Preview, name: str) -> None:
    column, role = f"{preview.file}:{name}", preview.roles[name]
    choices = list(dict.fromkeys([*ROLES, role]))

    def apply(chosen: str) -> None:
        if chosen in ROLES:
            rivals = [other for other, held in preview.roles.items() if held == chosen and chosen in ONE_COLUMN]
            rivals = [f"{preview.file}:{other}" for other in rivals]
            pending.set("roles", dict.fromkeys(rivals, "ignore") | {column: chosen})

    _choose(pending, f"Role of {literal(name[:40])}", f"role-{column}", choices, role, apply)


def _many_roles(pending: PendingFiles, preview: Preview, others: list[str]) -> None:
    counts = Counter(preview.roles[name] for name in others)
    st.caption(
        f"{counted(len(others), 'more column')}: {', '.join(f'{count:,} as {role}' for role, count in counts.items())}."
    )
    with st.form(f"{pending.key}-many-{preview.file}", border=False, clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            names = st.multiselect("Change some of them", others, placeholder="Choose columns")
            role = st.selectbox("To the role", list(ROLES), index=list(ROLES).index("ignore"), width=170)
            changed = st.form_submit_button("Change")
        if changed and names:
            pending.set("roles", {f"{preview.file}:{name}": role for name in names})
            st.rerun()


def _words(pending: PendingFiles, report: Report) -> None:
    options, seen = pending.options, report.labels
    codings = {"Detect": None} | {meaning: name for name, meaning in CODINGS.items()}
    now = CODINGS.get(options.coding or "", "Detect")
    _choose(
        pending, "What -1 and 0 mean", "coding", list(codings), now, lambda name: pending.set("coding", codings[name])
    )
    _choose_several(pending, "Values that mean no vote", "abstain", seen)
    if pending.target is None:
        _choose_several(pending, "The classes, in the order of their numbers", "classes", seen)
    with st.form(f"{pending.key}-merge", border=False, clear_on_submit=True):
        with st.container(horizontal=True, vertical_alignment="bottom"):
            value = st.selectbox("Merge the value", seen, index=None)
            target = st.selectbox("Into the class", seen, index=None, accept_new_options=True)
            merged = st.form_submit_button("Merge")
        if merged and value and target:
            pending.set("merge", {value: target})
            st.rerun()


def _choose_several(pending: PendingFiles, label: str, option: str, seen: list[str]) -> None:
    now, key = (
        [str(value) for value in getattr(pending.options, option) or () if value != ""],
        f"{pending.key}-{option}",
    )
    st.session_state[key] = now
    st.multiselect(
        label,
        list(dict.fromkeys([*now, *seen])),
        key=key,
        accept_new_options=True,
        placeholder="As found in the files. Choose or type to change that",
        on_change=lambda: pending.set(option, st.session_state[key] or None),
    )
