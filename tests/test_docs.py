"""The manual's examples run, as do those of the released manual, and its links lead somewhere."""

import ast
import inspect
import re

import pytest

import wsui
from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
TEXTS = {page.relative_to(ROOT).as_posix(): page.read_text("utf-8") for page in PAGES}
RELEASED = (ROOT / "tests" / "manual-0.1.md").read_text("utf-8").split("\n## ")[1:]
EXAMPLES = {
    name: examples
    for name, text in (TEXTS | {f"0.1 {part.split()[0]}": part for part in RELEASED}).items()
    if (examples := re.findall(r"^```python\n(.*?)^```", text, re.S | re.M))
}


def prose(page):
    return re.sub(r"^```.*?^```", "", page.read_text("utf-8"), flags=re.S | re.M)


def anchors(page):
    headings = re.findall(r"^#+ (.*)", prose(page), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", EXAMPLES)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    for example in EXAMPLES[page]:
        exec(compile(example, page, "exec"), names)
    assert any(name != "__builtins__" for name in names)


def test_the_manual_teaches_only_the_public_names():
    code = "\n".join(
        block for text in TEXTS.values() for block in re.findall(r"^```py.*?\n(.*?)^```", text, re.S | re.M)
    )
    modules = {node.module for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)}
    assert not {module for module in modules if module.startswith("wsui.")}
    assert not set(re.findall(r"\bwsui\.([a-zA-Z]\w*)", code)) - set(wsui.__all__)


def test_each_public_name_is_in_the_manual_and_documents_itself():
    assert not [name for name in wsui.__all__ if f"`{name}" not in TEXTS["docs/api.md"]]
    functions = {
        name: found for name in wsui.__all__ if inspect.isfunction(inspect.unwrap(found := getattr(wsui, name)))
    }
    assert not [name for name, found in functions.items() if not re.search("Parameters.*Examples", found.__doc__, re.S)]


def test_the_links_lead_somewhere():
    broken = []
    for page in PAGES:
        for path, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", prose(page)):
            target = page.parent / path if path else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_the_manual_stays_short():
    assert sum(len(text.split()) for name, text in TEXTS.items() if name.startswith("docs/")) <= 18_000


def test_the_index_links_every_page():
    linked = {ROOT / "docs" / path for path in re.findall(r"\]\(([^)#]+)", TEXTS["docs/README.md"])}
    assert not [page.name for page in PAGES if page.name != "README.md" and page not in linked]


def test_each_image_has_its_own_line():
    """The dashboard's Manual page shows no other."""
    assert not [name for name, text in TEXTS.items() if re.search(r".!\[", text)]


def test_the_manual_lists_the_environment_variables():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "wsui").rglob("*.py"))
    variables = set(re.findall(r'environ\.get\("([A-Z_]+)"', source) + re.findall(r'"((?:WSUI|OPENAI)_\w+)"', source))
    assert variables and not [name for name in variables if f"`{name}`" not in TEXTS["docs/api.md"]]
