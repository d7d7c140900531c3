"""Python."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from boundtui.languages.language import Doctests, DoubtfulTests, Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import Doctest, TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.python.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.python.imports import PythonImports

    return PythonImports


def _read_doctests(text: str) -> "Iterable[Doctest]":
    from boundtui.languages.python.doctests import read_doctests

    return read_doctests(text)


def _holds_tests(source: bytes) -> bool:
    from boundtui.languages.python.collected import holds_tests

    return holds_tests(source)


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
    never_collected=r"(?:^|/)(?:build|dist|venv|node_modules|CVS|_darcs|\.[^/]+|[^/]+\.egg)/",
    testpaths_files=("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg"),
    catches_by_type=True,
    manifests=(
        Manifest("pyproject.toml", locks=("uv.lock", "poetry.lock", "pdm.lock", "pylock.toml"), builds=(".py",)),
        Manifest("requirements.in", locks=("requirements.txt",)),
        Manifest("Pipfile", locks=("Pipfile.lock",)),
    ),
    doubtful_tests=DoubtfulTests(
        names=("tests.py", "test.py", "test_utils.py", "test_util.py", "test_helpers.py", "test_support.py"),
        unless_beside=("apps.py", "models.py"),  # a Django app
        holds_tests=_holds_tests,
    ),
    spec_is_a_package=True,
    index_files=("__init__",),
    doctests=Doctests(hint=">>> ", read=_read_doctests),
    cheat_hint="__eq__|__ne__",
    autoloaded_paths=(
        r"(?:^|/)(?:sitecustomize|usercustomize)\.py$|^(?:src/)?(?:_?pytest|unittest)(?:\.py|/__\w+__\.py)$"
    ),
    has_encoding_comment=True,
    has_complete_grammar=True,
    definition_keywords=("def", "class", "async"),
    constructors=("__init__", "__new__"),
    common_methods=("setUp", "tearDown"),
)
