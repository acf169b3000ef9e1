"""The table of jobs. A stored job names only its kind, so no file can choose the code that runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Kind:
    """``home`` is the ``module:function`` that takes a ``Task``. Jobs of one ``queue`` run in turn, oldest first."""

    home: str
    queue: str = "device"


KINDS = {
    "train": Kind("wsui.jobs.training:run"),
    "diagnostics": Kind("wsui.jobs.training:diagnose"),
    "features": Kind("wsui.jobs.datasets:add_features"),
    "attribute-sources": Kind("wsui.jobs.datasets:attribute_sources"),
    "domain-sources": Kind("wsui.jobs.datasets:domain_sources"),
    "download": Kind("wsui.jobs.datasets:download", queue="network"),
    "sweep": Kind("wsui.jobs.sweep:run", queue="cores"),
}
