"""The form that starts a sweep."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import streamlit as st

from wsui import jobs
from wsui.content.embeddings import backbones_for
from wsui.data.dataset import Dataset
from wsui.errors import InputError, counted
from wsui.experiments.sweep.draws import replayed
from wsui.experiments.sweep.plan import HALF, Plan, default_budgets, full_prices, read_budgets
from wsui.experiments.sweep.series import BAG_SIZE, NOISE_PERCENT, PRICES, default_methods, series_named
from wsui.learning import options
from wsui.learning.settings import SETTINGS
from wsui.methods.table import DEFAULT_METHOD, TABLE, Method, title
from wsui.ui import state
from wsui.ui.text import refusal
from wsui.ui.train.device import show_device
from wsui.workspace import entry

_PRICES = "prices"
_MOST_NAMED = 4
_PRICED = {
    "gold": "Price of a gold label",
    "complementary": "Of a complementary label",
    "bags": "Of a bag's proportions",
    "noisy": "Of a noisy label",
    "positives": "Of a positive",
}
_LEARNS_FROM = {
    "any": "trained",
    "votes": "trained on votes",
    "gold": "trained on gold",
    "bags": "bags",
    "complementary": "complementary",
    "noisy": "noisy labels",
    "positives": "positives only",
}


def price_inputs(key: str, start: Mapping[str, float], bought: Iterable[str]) -> dict[str, float]:
    """The dataset's prices, which are stored as they change. Only gold and the ``bought`` kinds are asked for."""
    settings = state.workspace().records(state.dataset_id(), entry.SETTINGS)
    prices = full_prices({**start, **(settings.get(_PRICES) or {})})

    def save(kind: str) -> None:
        settings.save(_PRICES, {**(settings.get(_PRICES) or {}), kind: st.session_state[f"{key}-{kind}"]})

    with st.container(horizontal=True):
        for kind in filter({"gold", *bought}.__contains__, _PRICED):
            st.session_state[name := f"{key}-{kind}"] = float(prices[kind])
            st.number_input(_PRICED[kind], 0.001, 1e6, step=0.25, format="%g", key=name, on_change=save, args=(kind,))
    return prices


def setup_form(data: Dataset, shown: jobs.Job | None = None) -> None:
    """Start from the settings of the sweep on show, so that widening it is one change and a click."""
    last: Mapping[str, Any] = shown.params if shown else {}
    baseline, pair = default_methods(data)[-1], [DEFAULT_METHOD, f"{DEFAULT_METHOD}:targeted"]
    before = [str(name) for name in last.get("methods", default_methods(data))]
    key = f"sweep-{state.dataset_id()}-{shown and shown.id}"
    methods = _methods(data, baseline, before, key)
    with st.container(horizontal=True, vertical_alignment="bottom"):
        budgets = st.text_input(
            "Budgets",
            " ".join(map(str, last.get("budgets") or default_budgets(data))),
            key=f"{key}-budgets",
            persist_state="session",
            help=f"Numbers of gold labels, such as 10 25 1000. `{HALF}` stands for half of the known labels.",
        )
        repeats = st.number_input(
            "Repeats", 1, 1000, last.get("repeats", 5), key=f"{key}-repeats", width=140, help="Each draws other gold."
        )
    with st.container(horizontal=True, gap="medium"):
        plain = st.checkbox(
            "Add the gold-only curve",
            baseline in before,
            key=f"{key}-baseline",
            help="It learns from the gold items alone. The gap to it is what weak labels save.",
        )
        targeted = bool(data.sources) and st.checkbox(
            "Compare targeted with random labeling",
            pair[1] in before,
            key=f"{key}-targeted",
            help=f"Replays the Annotate page's targeted queue, with {title(DEFAULT_METHOD)}, against the known labels.",
        )
    params = {"budgets": read_budgets(budgets), "repeats": repeats, "confidence": state.confidence()}
    if any(TABLE[method].trained for method in methods):
        methods, trained = _trained(data, methods, before, last, key)
        params |= trained
    params["methods"] = list(dict.fromkeys(methods + pair * targeted + [baseline] * plain))
    others, more = _more(last, key)
    _warn_of_work(params)
    if st.button("Run the sweep", key=f"{key}-run", type="primary", icon=":material/play_arrow:"):
        try:
            _submit(data, params | more, others)
        except InputError as error:
            refusal(error)


def _warn_of_work(params: Mapping[str, Any]) -> None:
    if params.get("training", {}).get("model") not in (None, *options.FLAT_MODELS):
        trained = sum(series_named(method).trained for method in params["methods"])
        models = counted(trained * len(params["budgets"]) * params["repeats"], "model")
        st.caption(
            f"This trains up to {models}, and without a GPU each can take minutes. For a first look, choose MLP."
        )


def _methods(data: Dataset, baseline: str, before: list[str], key: str) -> list[str]:
    def applies(method: Method) -> bool:
        if not method.trained:
            return bool(data.sources)
        if "positives" in method.needs and len(data.classes) != 2:
            return False
        return bool(options.input_kind(data) and (data.sources or "votes" not in method.needs))

    offered = {
        name: f"{method.title} · {_LEARNS_FROM[method.supervision]}" if method.trained else method.title
        for name, method in TABLE.items()
        if name != baseline and applies(method) and (not method.trained or method.supervision in _LEARNS_FROM)
    }
    return st.multiselect(
        "Methods",
        offered,
        [name for name in dict.fromkeys(name.partition(":")[0] for name in before) if name in offered],
        format_func=offered.__getitem__,
        key=f"{key}-methods",
        persist_state="session",
        help="Label models, and models that are trained on the items. A **bag** is a group of items of which only the "
        "class proportions are known. A **complementary label** names a class that an item is not. A **noisy label** "
        "may be wrong. **Positives** are items of the second class, with no label on the others.",
    )


def _trained(
    data: Dataset, methods: list[str], before: list[str], last: Mapping[str, Any], key: str
) -> tuple[list[str], dict[str, Any]]:
    """The methods with their bag sizes and noise, and the parameters that trained ones need."""
    earlier, training = last.get("training", {}), dict[str, Any]()

    def shown(choice: str | None) -> str:
        return options.MODEL_TITLES.get(choice or "", choice or "none")

    def choose(name: str, choices: Sequence[str | None]) -> None:
        place = choices.index(earlier.get(name)) if earlier.get(name) in choices else 0
        setting, own = SETTINGS[name], f"{key}-{name}-{choices}"
        training[name] = st.selectbox(setting.title, choices, place, shown, own, setting.help)

    with st.container(horizontal=True):
        choose("backbone", [None, *backbones_for(data)])
        choose("model", options.models_for(data, training["backbone"]))
        choose("device", SETTINGS["device"].choices)
        training["epochs"] = st.number_input(
            "Epochs", 1, None, earlier.get("epochs"), placeholder="Automatic", key=f"{key}-epochs"
        )
        if bagged := [method for method in methods if series_named(method).bag_size]:
            sizes = sorted({series_named(name).bag_size for name in before} - {0}) or [BAG_SIZE]
            typed = read_budgets(st.text_input("Bag sizes", " ".join(map(str, sizes)), key=f"{key}-sizes"))
            methods = [name for name in methods if name not in bagged]
            methods += [f"{name}:{size}" for name in bagged for size in typed or [BAG_SIZE]]
        if noisy := [method for method in methods if series_named(method).buys == "noisy"]:
            rates = [series_named(name).noise_percent for name in before if series_named(name).buys == "noisy"]
            rate = st.number_input("Wrong labels, in %", 0, 95, (*rates, NOISE_PERCENT)[0], 5, key=f"{key}-noise")
            methods = [f"{name}:{rate}%" if name in noisy else name for name in methods]
    show_device(training["device"])
    prices = {**PRICES, **last.get("prices", {})}
    if weak := {series_named(method).buys for method in methods} - {"gold"}:
        st.caption("A budget buys as many weak labels as its gold labels would cost:")
        prices = price_inputs(key, prices, weak)
    return methods, {"training": training, "prices": prices}


def _more(last: Mapping[str, Any], key: str) -> tuple[list[str], dict[str, Any]]:
    names = {one.id: one.name for one in state.workspace().datasets() if one.id != state.dataset_id()}
    with st.expander("More datasets, seed and cluster"):
        others = st.multiselect(
            "Also sweep these datasets",
            names,
            [other for other in last.get("others", ()) if other in names],
            format_func=names.__getitem__,
            key=f"{key}-others",
            help="They are grouped by committee potential: how much a weighted vote of their sources could gain.",
        )
        with st.container(horizontal=True):
            groups = st.number_input("Groups", 1, 100, last.get("groups", 5), key=f"{key}-groups")
            seed = st.number_input("Seed", 0, 10**9, last.get("seed", 0), key=f"{key}-seed")
            dask = st.text_input("Dask scheduler", key="sweep-dask", placeholder="none: use this machine's cores")
    return others, {"groups": groups, "seed": seed, "dask": dask.strip() or None}


def _submit(data: Dataset, params: dict[str, Any], others: list[str]) -> None:
    workspace = state.workspace()
    settings = {name: value for name, value in params.items() if name != "dask"}
    datasets = {state.dataset_id(): data, **{other: workspace.load(other) for other in others}}
    Plan(list(datasets.values()), **settings).replays()
    titles = [series_named(method).title for method in params["methods"]]
    named = ", ".join(titles[:_MOST_NAMED]) + f" and {len(titles) - _MOST_NAMED} more" * (len(titles) > _MOST_NAMED)
    sizes = [counted(len(params["budgets"]), "budget"), counted(params["repeats"], "repeat")]
    name = f"{named}: {', '.join([*sizes, *[f'{len(datasets)} datasets'] * bool(others)])}"
    params |= {"others": others, "replayed": {identifier: replayed(one) for identifier, one in datasets.items()}}
    jobs.submit(workspace, "sweep", params, title=name, dataset_id=state.dataset_id())
    st.rerun()
