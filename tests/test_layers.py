"""Imports run one way, and each heavy library has one home."""

import ast
import subprocess
import sys

import pytest

from tests.support import ROOT

LAYERS = [
    {"errors", "progress"},
    {"data"},
    {"io"},
    {"analysis"},
    {"content"},
    {"data/weak", "sources"},
    {"data/demos", "methods"},
    {"certificates"},
    {"learning"},
    {"experiments"},
    {"workspace"},
    {"jobs", "plots"},
    {"ui", "cli"},
]
HOMES = {
    "torch": ("learning/", "content/backbones.py", "content/devices.py", "content/text_networks.py"),
    "sentence_transformers": ("content/text_networks.py",),
    "transformers": ("content/text_networks.py",),
    "timm": ("learning/", "content/backbones.py"),
    "plotly": ("plots/",),
    "streamlit": ("ui/", "cli/dashboard.py"),
    "cvxpy": ("methods/",),
    "pickle": (),
}
HEIGHT = {name: height for height, layer in enumerate(LAYERS) for name in layer}


def layer(parts):
    return "/".join(parts[:2]) if "/".join(parts[:2]) in HEIGHT else parts[0]


def imports():
    for path in sorted((ROOT / "wsui").rglob("*.py")):
        place = path.relative_to(ROOT / "wsui").as_posix()
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from ((place, alias.name.split(".")) for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ((place, f"{node.module}.{alias.name}".split(".")) for alias in node.names)


def test_imports_run_one_way():
    upward = [
        (place, name)
        for place, name in imports()
        if name[0] == "wsui" and not place.startswith("__")
        if (own := layer(place.removesuffix(".py").split("/"))) != (other := layer(name[1:]))
        if HEIGHT[other] >= HEIGHT[own]
    ]
    assert not upward


def test_each_heavy_library_has_one_home():
    assert not [(place, name) for place, name in imports() if not place.startswith(HOMES.get(name[0], ""))]


@pytest.mark.parametrize(
    ("script", "absent"),
    [
        ("import wsui", ["numpy"]),
        (
            "import pkgutil, importlib, wsui.ui as ui\n"
            "for module in pkgutil.walk_packages(ui.__path__, 'wsui.ui.'): importlib.import_module(module.name)",
            ["torch"],
        ),
        ("import wsui; wsui.train(wsui.demo(), model='linear', epochs=1)", ["streamlit", "plotly", "highspy"]),
        (
            "import wsui; wsui.fit(wsui.Dataset.from_arrays([[0, 1, 1], [1, 1, 0], [0, 0, 0]] * 9, [0, 1, -1] * 9))",
            ["scipy.optimize", "scipy.stats", "sklearn", "cvxpy", "torch"],
        ),
    ],
    ids=["import", "pages", "train", "fit"],
)
def test_what_is_not_needed_is_not_loaded(script, absent):
    check = f"{script}\nimport sys; print([name for name in {absent} if name in sys.modules])"
    assert subprocess.check_output([sys.executable, "-c", check], cwd=ROOT, text=True).strip() == "[]"
