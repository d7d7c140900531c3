"""Rust."""

from typing import TYPE_CHECKING

from boundtui.languages.language import Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.rust.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.rust.imports import RustImports

    return RustImports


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
    has_inline_tests=True,
    manifests=(Manifest("Cargo.toml", locks=("Cargo.lock",), builds=(".rs",)),),
    import_settings=("Cargo.toml",),
    index_files=("mod",),
    definition_keywords=("fn", "struct", "enum", "trait", "type", "const"),
    common_methods=("to_string", "from_str", "as_str", "as_ref", "is_empty", "try_from", "into_iter"),
)
