"""Rust."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from boundtui.languages.language import (
    CONSTANT_EQUALITY,
    Doctests,
    FileLayout,
    InlineBlocks,
    InlineTests,
    Language,
    Manifest,
    TestFileNaming,
)

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import Doctest, TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.rust.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.rust.imports import RustImports

    return RustImports


def _find_inline_blocks(root: "SgNode") -> FileLayout:
    from boundtui.languages.rust.inline_blocks import find_blocks

    return find_blocks(root)


def _read_doctests(text: str) -> "Iterable[Doctest]":
    from boundtui.languages.rust.doctests import read_doctests

    return read_doctests(text)


_TEST_MODULE = (
    r"(?m)^#\[cfg\((?:all\()?test\b.*\n(?:#.*\n){0,5}(?:pub\S* )?mod \w+ ?"
    r"(?:;|\{[\s\S]*?(?=^#\[cfg|^\}\n\n(?:///|pub |fn |impl)|\Z))"
)

RUST = Language(
    name="rust",
    grammars={".rs": "rust"},
    test_files=TestFileNaming(
        names=(r".*_tests?\.rs", r"tests\.rs"),
        paths=(r"(?:.*/)?tests/.*\.rs",),
        suffixes=("_tests?",),
    ),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    never_collected=r"(?:^|/)(?:target|\.[^/]+)/|^(?!(?:.*/)?(?:src|tests?|benches|examples)/)",
    inline_tests=InlineTests(
        hint="#[", test_mark=r"#\[[\w:]*test", block=_TEST_MODULE, test_only_condition="cfg(test)"
    ),
    inline_blocks=InlineBlocks(hint="", find=_find_inline_blocks),
    manifests=(Manifest("Cargo.toml", locks=("Cargo.lock",), builds=(".rs",)),),
    import_settings=("Cargo.toml",),
    index_files=("mod",),
    doctests=Doctests(hint="```", read=_read_doctests),
    spec_is_a_package=True,
    cheat_hint=CONSTANT_EQUALITY,
    entry_files=("lib", "main"),
    finds_tests_by_mark=True,
    declares_modules=True,
    definition_keywords=("fn", "struct", "enum", "trait", "type", "const"),
    common_methods=("to_string", "from_str", "as_str", "as_ref", "is_empty", "try_from", "into_iter"),
)
