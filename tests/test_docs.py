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
    links = [(page, link) for page in PAGES for link in re.findall(r"\]\((?!http)([^)#]+)", page.read_text("utf-8"))]
    assert not [(page.name, link) for page, link in links if not (page.parent / link).exists()]
