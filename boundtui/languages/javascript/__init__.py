"""JavaScript and TypeScript."""

from typing import TYPE_CHECKING

from boundtui.languages.language import CONSTANT_EQUALITY, FileLayout, InlineBlocks, Language, Manifest, TestFileNaming

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.imports import ImportResolver
    from boundtui.languages.testing import TestingSyntax


def _load_testing() -> "TestingSyntax":
    from boundtui.languages.javascript.testing import TESTING

    return TESTING


def _load_resolver() -> "type[ImportResolver]":
    from boundtui.languages.javascript.imports import JavaScriptImports

    return JavaScriptImports


def _find_inline_blocks(root: "SgNode") -> FileLayout:
    from boundtui.languages.javascript.inline_blocks import find_blocks

    return find_blocks(root)


def _parse_workaround(source: str, grammar: str) -> "SgNode | None":
    if grammar == "javascript":
        return None
    if "typeof import(" in source:
        from boundtui.languages.javascript.import_types import parse_without_import_types

        return parse_without_import_types(source, grammar)
    if grammar == "typescript" and " <" in source:
        from boundtui.languages.javascript.signatures import parse_with_separated_signatures

        return parse_with_separated_signatures(source, grammar)
    return None


# An import that gives no suffix tries them in this order.
_GRAMMARS = {
    ".ts": "typescript",
    ".tsx": "tsx",
    ".js": "javascript",
    ".jsx": "javascript",
    ".mts": "typescript",
    ".cts": "typescript",
    ".mjs": "javascript",
    ".cjs": "javascript",
}
_SUFFIX = r"\.[cm]?[jt]sx?"
_LOCKS = ("package-lock.json", "npm-shrinkwrap.json", "yarn.lock", "pnpm-lock.yaml", "bun.lock", "bun.lockb")

JAVASCRIPT = Language(
    name="javascript",
    grammars=_GRAMMARS,
    test_files=TestFileNaming(
        names=(rf".*\.(?:test|spec|cy|e2e-spec){_SUFFIX}", rf".*_test{_SUFFIX}", rf"test{_SUFFIX}"),
        paths=(rf"(?:.*/)?(?:__tests__|tests?)/.*{_SUFFIX}",),
        hints=("est", "pec", ".cy."),
        suffixes=("_test",),
    ),
    load_testing=_load_testing,
    load_resolver=_load_resolver,
    parse_workaround=_parse_workaround,
    inline_blocks=InlineBlocks(hint="import.meta.vitest", find=_find_inline_blocks),
    manifests=(Manifest("package.json", locks=_LOCKS, builds=tuple(_GRAMMARS)),),
    import_settings=(".json",),
    assets=(".css", ".scss", ".less", ".json", ".svg", ".vue", ".svelte", ".graphql"),
    index_files=("index",),
    cheat_hint=CONSTANT_EQUALITY,
    mocks_by_path=True,
    definition_keywords=("function", "class", "interface", "enum", "type", "const", "async"),
    constructors=("constructor",),
    common_methods=("toString", "valueOf", "toJSON"),
)
