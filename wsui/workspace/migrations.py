"""Brings the parts of a stored dataset from an earlier format to the present one. The files stay as they are."""

from typing import Any

import numpy as np

from wsui.errors import listed

Parts = dict[str, Any]


def upgraded_content(parts: Parts) -> Parts:
    """The parts of a content file, in format 2.

    Format 1 does not say whether a source or the gold came first. So where sources were added or left out, or
    features were computed, all the gold so far needs the user's word, and the added sources count as newer than it.
    """
    about = parts["about"]
    if "format" in about:
        return parts
    names, notes = about["sources"], [str(note) for note in about["notes"]]
    additions = [note.partition("': ")[2] for note in notes if note.startswith("Added ") and " source" in note]
    first_added = min(
        (at for at, name in enumerate(names) for note in additions if listed([name]) in note), default=None
    )
    changed = bool(additions or about.get("left_out") or any("features come from the pretrained" in n for n in notes))
    made = [int(first_added is not None and place >= first_added) for place in range(len(names))]
    return upgraded_labels(parts) | {
        "about": about | {"has_ids": True, "versions": {"current": int(changed), "restart": int(changed)}},
        "sources": {
            "name": names,
            "id": names,
            "made": made,
            "switched": [()] * len(names),
            "definition": [None] * len(names),
        },
    }


def upgraded_labels(parts: Parts) -> Parts:
    """The parts that hold the gold, in format 2. Format 1 took imported gold for random without asking."""
    none = np.empty(0, np.intp)
    return {
        "gold_versions": np.zeros(len(parts["gold"]), np.int32),
        "sampling": {"random_gold": None, "revealed": False},
        **dict.fromkeys(("draw_versions", "postponed", "removed"), none),
    } | parts
