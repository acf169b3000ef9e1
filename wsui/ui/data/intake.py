"""The earlier names of ``pending``, until its users have switched."""

from wsui.ui.data.pending import PendingFiles as Intake
from wsui.ui.data.pending import begin, uploader
from wsui.ui.data.pending import current as pending

__all__ = ["Intake", "begin", "pending", "uploader"]
