"""Go."""

from typing import TYPE_CHECKING

from boundtui.languages.language import Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.go.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.go.imports import GoImports

    return GoImports


GO = Language(
    name="go",
    grammars={".go": "go"},
    test_files=TestFileNaming(names=(r".*_test\.go",), suffixes=("_test",)),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    manifests=(Manifest("go.mod", locks=("go.sum",), builds=(".go",)),),
    import_settings=("go.mod",),
    definition_keywords=("func", "type", "const"),
    common_methods=("ServeHTTP", "MarshalJSON", "UnmarshalJSON"),
)
