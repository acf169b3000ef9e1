"""What every page that measures on the gold must say of it."""

import streamlit as st

from wsui.certificates.representative import sample_bias
from wsui.data.dataset import Dataset
from wsui.ui.text import sentence


def bias_warning(data: Dataset) -> None:
    """Warn where the imported gold is plainly no random sample."""
    if bias := sample_bias(data):
        st.warning(
            sentence(
                f"The imported gold is no random sample: {bias}. It still helps the fits, but what is measured on it "
                "need not hold for the other items, so it certifies nothing. An audit on the Annotate page does."
            ),
            icon=":material/warning:",
        )
