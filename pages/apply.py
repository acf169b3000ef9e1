"""How do I label next month's items, and are they like the old ones?"""

import streamlit as st

from wsui.errors import InputError, counted
from wsui.ui import state
from wsui.ui.apply import keeping, labeling, models, new_items, runs
from wsui.ui.jobs import follow

st.title("Apply")
data, new = state.dataset(), new_items.current()
if count := st.session_state.pop(keeping.APPENDED, 0):
    st.success(f"Appended {counted(count, 'item')}. The gold is as it was.")
    state.page_link("annotate", "Certify the larger set with an audit or a target")
follow(state.dataset_id(), "append")
answer = st.container()
if new is None:
    answer.markdown("Give a model new items. It labels them, and says whether they look like the old ones.")
chosen = models.choose(data)
if new is None or chosen is None:
    runs.show_limit(data)
    if chosen is not None:
        new_items.take_in()
    st.stop()

made = None
with answer:
    given = new_items.read(new, chosen.model)
    if given is not None:
        try:
            made = labeling.batch(new, chosen, given, data)
        except InputError as error:
            new_items.ask_for(new, error, chosen.model)
        if made is not None:
            labeling.show_answer(made, chosen, new)
        new_items.show_warnings(given)
if made is not None:
    labeling.show_detail(made, chosen)
new_items.show_reading(new, expanded=new.outcome is None)
if made is not None and given is not None:
    keeping.show(new, made, chosen, given, data)
st.button("Label other items", on_click=new_items.clear, icon=":material/restart_alt:")
