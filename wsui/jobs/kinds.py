"""The table of jobs. A stored job names only its kind, so no file can choose the code that runs."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from wsui.methods.table import TABLE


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
    "apply": Kind("wsui.jobs.apply:label", queue="new-items"),
    "append": Kind("wsui.jobs.apply:append", queue="new-items"),
    "zero-shot": Kind("wsui.jobs.sources:zero_shot"),
    "llm": Kind("wsui.jobs.sources:llm", queue="llm"),
    "download": Kind("wsui.jobs.datasets:download", queue="network"),
    "paper": Kind("wsui.jobs.papers:run", queue="cores"),
    "sweep": Kind("wsui.jobs.sweep:run", queue="cores"),
}


def queue_for(kind: str, params: Mapping[str, Any]) -> str:
    """The kind's own queue, or the device's for a sweep that may train on this machine's GPU."""
    methods = (str(name).partition(":")[0] for name in params.get("methods", ()))
    trains = any(TABLE[name].trained for name in methods if name in TABLE)
    elsewhere = params.get("dask") or (params.get("training") or {}).get("device") == "cpu"
    return "device" if trains and not elsewhere else KINDS[kind].queue
