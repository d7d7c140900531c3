"""Go."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from boundtui.languages.language import CONSTANT_EQUALITY, Doctests, Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import Doctest, TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.go.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.go.imports import GoImports

    return GoImports


def _read_doctests(text: str) -> "Iterable[Doctest]":
    from boundtui.languages.go.doctests import read_doctests

    return read_doctests(text)


GO = Language(
    name="go",
    grammars={".go": "go"},
    test_files=TestFileNaming(names=(r".*_test\.go",), suffixes=("_test",)),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    never_collected=r"(?:^|/)(?:[_.][^/]*(?:/|$)|(?:vendor|testdata)/)",
    manifests=(Manifest("go.mod", locks=("go.sum",), builds=(".go",)),),
    import_settings=("go.mod",),
    doctests=Doctests(hint="func Example", read=_read_doctests),
    spec_is_a_package=True,
    cheat_hint=CONSTANT_EQUALITY,
    binds_every_result=True,
    entry_files=("main",),
    definition_keywords=("func", "type", "const"),
    common_methods=("ServeHTTP", "MarshalJSON", "UnmarshalJSON"),
)
