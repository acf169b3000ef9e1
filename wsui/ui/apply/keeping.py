"""The next step with labeled items: keep them as a dataset, append them, or check their labels."""

from functools import partial
from typing import Any

import streamlit as st

from wsui.certificates.fitting import as_result
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.experiments.batch import Batch
from wsui.jobs import apply
from wsui.methods.model import FixedLabels
from wsui.sources.new_items import ASK, check_votes
from wsui.ui import state
from wsui.ui.apply import new_items
from wsui.ui.apply.labeling import are_only_rules
from wsui.ui.apply.models import ChosenModel
from wsui.ui.apply.new_items import NewItems
from wsui.ui.apply.runs import AUDIT_SIZE, ON_NEW_ITEMS, start_audit
from wsui.ui.text import literal, sentence

APPENDED = "apply-appended"


def show(new: NewItems, made: Batch, chosen: ChosenModel, given: Dataset, old: Dataset) -> None:
    st.subheader("Check these labels", anchor=False)
    own, together = st.columns(2, border=True)
    with own:
        st.markdown("**Keep them as a dataset**, with the model's labels as a source. Nothing certifies them yet.")
        with st.container(horizontal=True):
            size = min(AUDIT_SIZE, int((given.gold < 0).sum()))
            if size and st.button(f"Keep, and audit {size:,}", type="primary", help="Check these very labels."):
                data = _keep(made, chosen, given)
                labels = FixedLabels().fitted_to(data.for_fit(), made.proba)
                start_audit(as_result(data, labels, chosen.title + ON_NEW_ITEMS), size)
            if st.button("Keep, and label to a target", help="Label by hand until your target error is certified."):
                _keep(made, chosen, given)
                st.switch_page(state.page("annotate"), query_params={"data": state.dataset_id()})
    with together:
        st.markdown(
            f"**Append them to {literal(old.name)}.** Its gold stays, but the larger set has to be certified again."
        )
        with st.popover("Append", icon=":material/playlist_add:"):
            st.write(f"Add {counted(len(given), 'item')} to this dataset? This can't be undone.")
            confirmed = st.button("Append for good", type="primary")
        if confirmed:
            try:
                _append(new, given, old)
            except InputError as error:
                cause = error.question.text if error.question else error
                st.error(sentence(f"Nothing was appended. {cause}"), icon=":material/error:")


def _keep(made: Batch, chosen: ChosenModel, given: Dataset) -> Dataset:
    with state.progress("Keeping the items") as progress:
        kept = state.workspace().add(made.dataset(chosen.model, given, chosen.title), progress)
    new_items.clear()
    state.open_dataset(kept)
    return state.dataset()


def _append(new: NewItems, given: Dataset, old: Dataset) -> None:
    store = state.workspace()
    choices: dict[str, Any] = {"missing": new.missing, "endpoint": new.endpoint}
    if old.embeddings is None and are_only_rules(source.definition for source in old.all_sources):
        with state.progress("Appending") as progress:
            store.update(state.dataset_id(), partial(apply.appended, given=given, progress=progress, **choices))
        st.session_state[APPENDED] = len(given)
    else:
        if new.missing == ASK:
            in_use = [source for source in old.all_sources if source.in_use]
            check_votes(given, in_use, old.classes, old.sources, sends=bool(new.endpoint))
        apply.launch(store, state.dataset_id(), given, None, f"Appending {counted(len(given), 'item')}", **choices)
        st.session_state["apply-files-in-use"] = new  # Its folder holds the images until the job has copied them.
    new_items.clear()
    st.rerun()
