"""All of a dataset's runs: the best in a sentence, their curves overlaid, and a row for each."""

import streamlit as st

from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.jobs import Job, runs
from wsui.plots.training import QUANTITIES, run_comparison
from wsui.ui.chart import table
from wsui.ui.jobs import POLL_SECONDS
from wsui.ui.text import percent, refusal, sentence
from wsui.ui.train.form import widget
from wsui.ui.train.live import curves

MOST_OVERLAID = 10


def show_answer(data: Dataset, listed: list[Job]) -> None:
    """The page's first sentence."""
    rows = runs.run_table(listed, data)
    done, scored = rows[rows["state"] == "done"], rows.dropna(subset="accuracy")
    if len(scored):
        best = scored.loc[place := int(scored["accuracy"].idxmax())]
        items = runs.summary_of(listed[place]).measured_on
        older = " It used older gold or data." if best["outdated"] else ""
        st.markdown(
            f"The best model so far is right on **{percent(best['accuracy'])}** of the {items} "
            f"({sentence(best['run'])}).{older}"
        )
    elif len(done):
        st.markdown(f"{counted(len(done), 'model')} trained, to label new items from their content alone.")
    else:
        st.markdown("Train a model on the items themselves. It can then label new items, which need no votes.")


def show_history(data: Dataset, listed: list[Job]) -> None:
    """Redrawn while any run is active."""
    if not listed:
        st.info("There are no runs to compare yet. Train some under Runs.", icon=":material/info:")
        return

    @st.fragment(run_every=2 * POLL_SECONDS if any(job.active for job in listed) else None)
    def history() -> None:
        current = [job.refreshed() for job in listed]
        if [job.active for job in current] != [job.active for job in listed]:
            st.rerun()
        _overlay(current)
        rows = runs.run_table(current, data)
        rows = rows.loc[:, ~(rows.isna() | (rows == "")).all()]
        table(
            rows,
            "train-history",
            "All runs",
            percent=tuple(rows.filter(like="accuracy")),
            hide_index=True,
            placeholder="",
            column_config=_columns(),
        )

    history()


def _overlay(listed: list[Job]) -> None:
    by_id = {job.id: job for job in listed}
    choice = widget("overlay")
    known = st.session_state.get(listed_before := f"{choice['key']} listed", ())
    kept = [name for name in st.session_state.get(choice["key"], ()) if name in by_id]
    if list(by_id) != known:  # The choice stays, and new runs join it.
        new = [name for name in by_id if name not in known][:4]
        st.session_state[choice["key"]], st.session_state[listed_before] = (kept + new)[:MOST_OVERLAID], list(by_id)
    chosen = st.multiselect(
        "Runs to overlay", by_id, format_func=lambda job: by_id[job].title, max_selections=MOST_OVERLAID, **choice
    )
    histories = {}
    for job in reversed([job for job in listed if job.id in chosen]):
        try:
            histories[job.title] = runs.history_of(job)
        except InputError as error:
            refusal(error)
    drawn = [name for name in QUANTITIES if any(rows[name].notna().any() for rows in histories.values())]
    if not drawn:
        st.caption("The curves appear here once a chosen run has finished an epoch.")
        return
    quantity = st.segmented_control(
        "Curve",
        drawn,
        default=drawn[0],
        required=True,
        format_func=QUANTITIES.__getitem__,
        label_visibility="collapsed",
        **widget(f"curve {drawn}"),
    )
    curves(run_comparison(histories, quantity), "train-overlay", any(by_id[job].active for job in chosen))
    if quantity == "loss":
        st.caption("Each method has its own loss, so compare their shapes and not their heights.")


def _columns() -> dict[str, object]:
    return {
        **{name: name.capitalize() for name in ("run", "state", "interval", "device")},
        "accuracy": st.column_config.NumberColumn("Accuracy", format="percent", step=0.001),
        "label_model_accuracy": st.column_config.NumberColumn(
            "Its label model", format="percent", step=0.001, help="The accuracy of the labels that it learned from."
        ),
        "seconds": st.column_config.NumberColumn("Seconds", format="%.0f"),
        "gold": st.column_config.NumberColumn("Gold", help="How many gold labels it used."),
        "outdated": st.column_config.CheckboxColumn("Outdated", help="The gold or the data have changed since."),
        "started": st.column_config.DatetimeColumn("Started", format="distance"),
    }
