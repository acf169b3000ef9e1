from dataclasses import replace

import pytest

import wsui
from tests.methods.subsets.oracles import dependent
from tests.support import planted, true_error
from wsui.analysis.voting import majority, with_flips
from wsui.methods.table import title


def numbers(app):
    return {metric.label.partition(" :gray")[0]: metric.value for metric in app.metric}


def words(app):
    return " ".join(
        part.value for kind in (app.markdown, app.caption, app.info, app.warning, app.error) for part in kind
    )


def box(app, name):
    return next(box for box in app.checkbox if box.key.endswith(f"-{name}"))


def ticked(app, data):
    return {name for name in data.sources if box(app, name).value}


def rerun(widget):
    app = widget.run()
    assert not app.exception, app.exception
    return app


def press(app, label):
    return rerun(next(button for button in app.button if button.label == label).click())


def open_tab(app, name):
    app.session_state["subset-tab"] = name
    return rerun(app)


def trail(app):
    (selection,) = app.session_state["subset_selections"].values()
    return [step.change for step in selection.trail]


@pytest.mark.parametrize(
    ("shape", "method"), [({}, "pgmv-p"), ({"classes": 4}, "pgmv-d"), ({"coverage": 0.6}, "pgmv-d")]
)
def test_the_page_opens_on_the_lowest_certified_error_and_every_tab_draws(open_page, shape, method):
    data = dependent(**shape)
    app, result, opening = open_page("subsets", data), wsui.fit(data, method), wsui.fit(data, "pgmv-certified")
    assert ticked(app, data) == set(opening.sources)
    assert opening.bound.certified <= wsui.bound(data, data.sources).certified
    app = open_tab(press(app, title(method)), "Compared")
    assert ticked(app, data) == set(result.sources)
    assert numbers(app)["Certified error"] == f"{result.bound.certified:.1%}"
    assert numbers(app)["Plug-in worst case"] == f"{result.bound.plug_in:.1%}"
    assert numbers(app)["Estimated error"] == f"{true_error(data, result.labels):.1%}"
    assert "minimax floor" in words(app)
    assert next(button for button in app.button if button.label == "PGMV (pairwise)").disabled == (method == "pgmv-d")
    assert trail(app)[0] == "All sources" and len(app.metric) == 3
    assert len(open_tab(app, "Add or drop").dataframe[0].value) == len(data.sources)
    assert f"It makes **{result.bound.plug_in:.1%}** of the items wrong" in words(open_tab(app, "Adversary"))
    assert list(open_tab(app, "Searches").dataframe[0].value.index) == [title(method), "PGMV (certified)"]


def test_a_tick_moves_the_numbers_the_url_and_the_trail_and_can_be_undone(open_page):
    data = dependent()
    a, b, c, d = data.sources[:4]
    app = open_page("subsets", data, source=[a, b, c])
    before, promised = numbers(app), open_tab(app, "Add or drop").dataframe[0].value.loc[f"Add {d}"]
    rerun(box(app, d).check())
    bound, labels = wsui.bound(data, [a, b, c, d]), majority(data, with_flips(data, range(4)))
    assert numbers(app)["Certified error"] == f"{bound.certified:.1%}" == f"{promised['Certified error']:.1%}"
    assert numbers(app)["Plug-in worst case"] == f"{bound.plug_in:.1%}"
    assert numbers(app)["Estimated error"] == f"{true_error(data, labels):.1%}"
    assert app.query_params["source"] == [a, b, c, d]
    assert trail(app) == ["link", f"+ {d}"]
    assert numbers(press(app, "Undo")) == before
    assert ticked(app, data) == {a, b, c}


def test_the_sliders_and_the_program_move_the_bounds_and_keep_the_subset(open_page):
    data = dependent()
    names = list(data.sources[:3])
    app = open_page("subsets", data, source=names)
    rerun(app.select_slider(key="confidence").set_value(0.8))
    assert numbers(app)["Certified error"] == f"{wsui.bound(data, names, confidence=0.8).certified:.1%}"
    rerun(app.select_slider(key="gold_budget").set_value(200))
    rerun(app.toggle(key="subset-program").set_value(True))
    assert numbers(app)["Plug-in worst case"] == f"{wsui.bound(data.reveal(200), names, 'distribution').plug_in:.1%}"
    assert trail(app) == ["link", "80% confidence", "200 gold", "distribution"]


def test_each_search_ticks_its_pick_and_all_are_compared(open_page):
    data, methods = dependent(sources=9), ["pgmv", "pgmv-p", "pgmv-d", "pgmv-certified"]
    app = open_page("subsets", data, ticked="none")
    assert "No source is ticked" in words(app) and not app.metric
    for method in methods:
        result = wsui.fit(data, method)
        assert ticked(press(app, title(method)), data) == set(result.sources)
        assert result.bound.plug_in is None or numbers(app)["Plug-in worst case"] == f"{result.bound.plug_in:.1%}"
    table = app.dataframe[0].value
    assert list(table.index) == [*map(title, methods)] and "Accuracy on hidden truth" in table
    assert table["Certified error"].min() == table.loc["PGMV (certified)", "Certified error"]


def test_without_hidden_truth_the_searches_can_be_cross_validated(open_page):
    app = open_tab(open_page("subsets", replace(dependent(), truth=None)), "Searches")
    assert "Accuracy on gold" in app.dataframe[0].value
    rerun(next(toggle for toggle in app.toggle if "Cross" in toggle.label).set_value(True))
    app.session_state["subset-tab"] = "Searches"
    assert 0.5 < rerun(app).dataframe[0].value["Accuracy, cross-validated"].iloc[0] < 1


def test_flipped_sources_are_named(open_page):
    base = planted(sources=3)
    votes = base.votes.dense()
    votes[:, 1] = 1 - votes[:, 1]
    app = open_page("subsets", wsui.Dataset.from_arrays(votes, base.gold, sources=["a", "liar", "c"]), ticked="all")
    assert "flipped" in box(app, "liar").label and "flipped" not in box(app, "a").label
    assert "voting the other way: 'liar'" in words(app)
    votes[:, 1] = 1 - base.truth
    app = open_page("subsets", wsui.Dataset.from_arrays(votes, base.gold, sources=["a", "liar", "c"]), ticked="all")
    assert "best single source on the gold is “liar” (flipped)" in words(app)


def test_an_infeasible_bound_is_explained_and_has_no_floor(open_page):
    data = wsui.Dataset.from_arrays([[0, 0, 0], [1, 1, 0], [0, 1, 0], [1, 1, 1]], [0, 1, -1, -1], sources=list("abc"))
    app = open_page("subsets", data, ticked="all")
    assert "Plug-in worst case" not in numbers(app) and "infeasible" not in words(app)
    assert "'a' and 'b' differ on 50.0%" in words(app) and "floor" not in words(app)
    assert "no adversary to show" in words(open_tab(app, "Adversary"))


def test_without_gold_the_page_says_what_to_do(open_page):
    app = open_page("subsets", planted(gold=0))
    assert list(numbers(app)) == ["Estimated error"] and "Nothing can be certified" in words(app)
    assert "there is no gold" in app.warning[0].value
    assert [button.disabled for button in app.button if button.label.startswith("PGMV")] == [True] * 4
    assert "needs gold" in words(open_tab(app, "Searches"))
    blind = open_tab(open_page("subsets", planted(gold=0).for_fit()), "Saved")
    assert not blind.get("plotly_chart")


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (planted(sources=1), "the source “source 0”"),
        (planted(items=40, gold=40), "Every item has gold"),
        (wsui.Dataset.from_arrays(None, [0, 1, -1], texts=list("abc")), "no sources"),
    ],
)
def test_odd_datasets_are_explained(open_page, data, expected):
    assert expected in words(open_page("subsets", data))


def test_a_crowd_is_shortlisted_and_any_source_can_be_found(open_page):
    data = planted(items=300, sources=200, classes=3, coverage=0.05)
    app = press(open_page("subsets", data), "PGMV (distribution)")
    assert len(app.checkbox) < 80 and "went untried" in words(open_tab(app, "Add or drop"))
    assert "shortlist" in words(app) and "shortlist" in words(open_tab(app, "Searches"))
    rerun(next(field for field in app.text_input if field.label == "Find a source").set_value("source 199"))
    assert len(app.checkbox) == 1 and box(app, "source 199")


def test_a_link_with_unknown_sources_is_explained(open_page):
    data = planted()
    app = open_page("subsets", data, source=["source 1", "nobody"])
    assert "'nobody'" in app.warning[0].value and ticked(app, data) == {"source 1"}


def test_a_rename_keeps_the_ticks_the_links_and_the_saved_subsets(open_page, workspace):
    identifier = workspace.add(planted(sources=4))
    workspace.records(identifier, "subsets").save("pair", {"sources": ["source 0", "source 1"]})
    app = open_page("subsets", source=["source 0", "source 2"])
    workspace.replace(identifier, wsui.rename_sources(workspace.load(identifier), {"source 0": "rule"}))
    data = workspace.load(identifier)
    assert ticked(open_tab(app, "Saved"), data) == {"rule", "source 2"} and trail(app) == ["link"]
    assert app.dataframe[0].value.loc["pair", "Sources"] == "rule, source 1"
    assert app.query_params["source"] == ["rule", "source 2"]
    assert ticked(open_page("subsets", source="source 0"), data) == {"rule"}

    workspace.replace(identifier, data.take_sources(data.sources[1:]))
    assert "'pair' cannot be used now: you have left out 'rule'" in words(open_tab(app, "Saved"))


def test_a_second_click_on_delete_removes_no_other_subset(open_page, workspace):
    records = workspace.records(workspace.add(planted(sources=3)), "subsets")
    for name in "abc":
        records.save(name, {"sources": ["source 0"]})
    one, stale = (open_tab(open_page("subsets", ticked="all"), "Saved") for _ in range(2))
    for app in (one, stale):
        app.session_state["subset-tab"] = "Saved"
        press(app, "Delete")
    assert list(records.all()) == ["b", "c"]
    assert next(button for button in one.button if button.label == "Delete").disabled


def test_subsets_are_saved_by_name_and_never_overwritten(open_page, workspace):
    base = planted(sources=4)
    data = wsui.Dataset.from_arrays(base.votes.dense(), base.gold, sources=["*a*", "b & c", "[d](e)", "f"])

    def save(app, name):
        next(field for field in app.text_input if field.label == "Name of this subset").set_value(name)
        return press(app, "Save subset")

    app = save(open_page("subsets", data, source=["*a*", "f"]), "../mine")
    assert "Give it a name" in save(app, " ").error[0].value
    assert "Another subset" in save(press(app, "All"), "../mine").error[0].value
    identifier = workspace.datasets()[0].id
    assert workspace.records(identifier, "subsets").all() == {"../mine": {"sources": ["*a*", "f"]}}

    later = open_tab(open_page("subsets"), "Saved")
    assert later.dataframe[0].value.loc["../mine", "Size"] == 2
    later.session_state["subset-tab"] = "Saved"
    assert ticked(press(later, "Tick its sources"), data) == {"*a*", "f"}
    later.session_state["subset-tab"] = "Saved"
    press(later, "Delete")
    assert not workspace.records(identifier, "subsets").all()
