import pytest

from tests.support import planted
from wsui.plots import browser, theme
from wsui.plots.kept import keep, kept_figures
from wsui.plots.spec import Edits


@pytest.fixture
def two_kept(workspace):
    home = workspace.add(planted(50, gold=5))
    for title in ("First", "Second"):
        keep(workspace, home, theme.figure([{"type": "bar", "name": name, "y": [1, 2]} for name in "ab"], title))


def titles(workspace):
    return [(kept.edited.title, kept.style) for kept in kept_figures(workspace)[0]]


def test_the_empty_page_says_how_to_keep_a_figure(open_page):
    assert "Keep on the Figures page" in open_page("figures").info[0].value


def test_changes_outlast_the_session(open_page, workspace, two_kept):
    app = open_page("figures")
    app.text_input[0].set_value("*Mine* <b>").run()
    app.segmented_control[0].set_value("poster").run()
    button(app, "Earlier").click().run()
    assert titles(workspace) == [("*Mine* <b>", "poster"), ("First", "slide")]
    assert app.text_input[0].value == "*Mine* <b>"
    app = open_page("figures")
    button(app, "Remove for good").click().run()
    assert titles(workspace) == [("*Mine* <b>", "poster")] and app.text_input[0].value == "*Mine* <b>"


def button(app, label):
    return next(button for button in app.button if button.label == label)


def test_two_tabs_keep_each_others_changes(open_page, workspace, two_kept):
    one, stale = open_page("figures"), open_page("figures")
    one.text_input[0].set_value("Mine").run()
    one.text_input[1].set_value("Across").run()
    stale.segmented_control[0].set_value("poster").run()
    one.text_input[2].set_value("Up").run()
    kept = kept_figures(workspace)[0][1]
    assert (kept.style, kept.edits) == ("poster", Edits("Mine", "Across", "Up", {}, [], []))
    assert (stale.text_input[0].value, one.segmented_control[0].value) == ("Mine", "poster")


def test_a_change_to_a_figure_that_another_tab_removed_is_refused(open_page, workspace, two_kept):
    stale = open_page("figures")
    button(open_page("figures"), "Remove for good").click().run()
    stale.text_input[0].set_value("Mine").run()
    assert "removed in another tab" in stale.error[0].value and titles(workspace) == [("First", "slide")]


def test_a_click_on_remove_never_reaches_another_figure(open_page, workspace, two_kept):
    one, stale = open_page("figures"), open_page("figures")
    for app in (one, stale):
        button(app, "Remove for good").click().run()
    assert titles(workspace) == [("First", "slide")]


def test_without_chrome_the_page_offers_what_works(open_page, two_kept, monkeypatch):
    monkeypatch.setattr(browser, "has_chrome", lambda: False)
    app = open_page("figures")
    offered = {button.label for button in app.button if not button.disabled}
    assert offered >= {"Offline HTML report", "HTML", "CSV", "LaTeX"} and not offered & {"PNG", "PowerPoint deck"}
    assert any("plotly_get_chrome" in caption.value for caption in app.caption)
