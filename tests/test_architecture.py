"""The rules of docs/architecture.md that neither ruff nor import-linter can check."""

import ast
import importlib
import re
from collections import defaultdict
from pathlib import Path

from radon.complexity import cc_visit

import boundtui

PACKAGE = Path(boundtui.__file__).parent
PROJECT = Path(__file__).parents[1]
SOURCES = {file.relative_to(PACKAGE).as_posix(): file.read_text("utf-8") for file in PACKAGE.rglob("*.py")}


def test_no_function_is_dense():
    """Ruff's C901 counts only statements. Radon counts conditions and comprehensions too."""
    dense = [
        f"{path}: {block.name} scores {block.complexity}"
        for path, source in SOURCES.items()
        for block in cc_visit(source)
        if block.complexity > 20
    ]
    assert dense == []


def test_no_two_classes_share_a_name():
    """Except for the public API's, which are plain views of the classes that they are named after."""
    homes = defaultdict(list)
    for path, source in SOURCES.items():
        for node in ast.parse(source).body:
            if isinstance(node, ast.ClassDef) and path != "api.py":
                homes[node.name].append(path)
    assert {name: paths for name, paths in homes.items() if len(paths) > 1} == {}


def test_every_path_on_the_architecture_page_exists():
    page = (PROJECT / "docs" / "architecture.md").read_text("utf-8")
    paths = re.findall(r"`([a-z_./]+(?:\.py|\.md|/))`", page)
    assert len(paths) > 20
    assert [path for path in paths if not (PACKAGE / path).exists() and not (PROJECT / path).exists()] == []


def test_the_benchmarks_and_the_screenshot_script_still_import():
    """Nothing else in the suite loads them."""
    names = [f"tests.bench.{file.stem}" for file in (PROJECT / "tests" / "bench").glob("[a-z]*.py")]
    modules = [importlib.import_module(name) for name in [*names, "tests.screenshots", "tests.findings.measure"]]
    assert len(modules) > 2
