"""Correcting doubtful labels by keyboard on the Labels page."""

import wsui
from tests.browser.test_annotate import press
from tests.live import settle
from tests.methods.test_noisy_labels import noisy


def test_enter_accepts_the_suggestion_and_a_class_key_overrules_it(server, page, workspace):
    data, _ = noisy(items=400)
    identifier, issues = workspace.add(data), wsui.label_issues(data)
    first, second = issues.index[:2]
    page.goto(f"{server.url}/labels?data={identifier}")
    page.get_by_role("tab", name="Doubtful labels").click()
    page.get_by_text(f"Given: {issues['given'][first]}. Suggested: {issues['suggested'][first]}").wait_for()
    settle(page)
    page.locator(".keyboard .card").click()
    assert [press(page, "Enter"), press(page, issues["given"][second])] == [str(first), str(second)]

    now = workspace.load(identifier)
    assert sorted(now.gold_items) == sorted([first, second])
    assert [now.classes[now.gold[item]] for item in (first, second)] == [
        issues["suggested"][first],
        issues["given"][second],
    ]
    assert wsui.fit(now).bound.certified == 1
