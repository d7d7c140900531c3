"""Python."""

from typing import TYPE_CHECKING

from boundtui.languages.language import Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.python.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.python.imports import PythonImports

    return PythonImports


PYTHON = Language(
    name="python",
    grammars={".py": "python", ".pyi": "python"},
    test_files=TestFileNaming(
        names=(r"test_.*\.py", r"tests?\.py", r".*_test\.py"),
        prefixes=("test_",),
        suffixes=("_test",),
        helpers=("conftest.py",),
    ),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    manifests=(
        Manifest("pyproject.toml", locks=("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), builds=(".py",)),
        Manifest("requirements.in", locks=("requirements.txt",)),
        Manifest("Pipfile", locks=("Pipfile.lock",)),
    ),
    index_files=("__init__",),
    definition_keywords=("def", "class", "async"),
    constructors=("__init__", "__new__"),
    common_methods=("setUp", "tearDown"),
)
