"""I have only the items. How do I get first labels?"""

from functools import partial

import streamlit as st

from wsui.content.fitting import content_kinds
from wsui.ui import state
from wsui.ui.items import EXAMPLE
from wsui.ui.rules import drafts, editor, effect, embeddings, listing, llm, suggested, zero_shot

st.title("Rules")
data = state.dataset()
if (example := st.session_state.pop(EXAMPLE, None)) is not None:
    drafts.begin_like(data, example)

with st.container():
    listing.show_lead(data)
    listing.show(data)
tabs = st.container()
with st.container():
    labels = effect.current_labels(data)

has_text, has_content = data.texts is not None, bool(content_kinds(data))
views = {
    drafts.WRITE: (True, partial(editor.write, labels)),
    "Suggestions": (has_text, partial(suggested.show, data, labels)),
    drafts.SIMILAR: (has_content, partial(editor.similar, labels)),
    "Zero-shot": (has_text, partial(zero_shot.show, data)),
    "LLM": (has_text or data.features is not None or data.columns is not None, partial(llm.show, data, labels)),
    "Embeddings": (has_text or data.has_images, partial(embeddings.show, data)),
}
offered = {name: view for name, (applies, view) in views.items() if applies}
for tab, view in zip(tabs.tabs(list(offered), key=drafts.TAB, on_change="rerun"), offered.values(), strict=True):
    if tab.open:
        with tab:
            view()
