"""Which file a JavaScript or TypeScript import means, and where a file's users can be."""

import re
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING

from boundtui.languages.imports import ImportResolver, ImportTarget, ProjectFiles, SearchHints, any_of
from boundtui.languages.javascript.outline import read_outline
from boundtui.languages.javascript.specifiers import SpecifierResolver
from boundtui.languages.outline import Import, Outline
from boundtui.paths import folder_of, name_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# What can stand before and after a file's name in the string that imports it.
_BEFORE_NAME = r"""(?:/|(?:from|import|\()\s*["'`])\.?"""
_AFTER_NAME = r"""(?:\.[\w.-]+|/(?:index[\w.]*)?)?(?:\?\w+)?["'`]"""
# An index file can be imported with no name at all, as in `"../"`.
_ONLY_DOTS = r"""["'`][./]+(?:index[\w.]*)?["'`]"""


class JavaScriptImports(ImportResolver):
    """Every import means one file, which `SpecifierResolver` finds."""

    reexport_pattern = re.compile(r"\bexport\s*(?:type\s*)?[{*]")

    def __init__(self, files: ProjectFiles, suffixes: tuple[str, ...]) -> None:
        super().__init__(files, suffixes)
        self._specifiers = SpecifierResolver(files, suffixes)

    @staticmethod
    def outline(root: "SgNode", grammar: str) -> Outline:
        return read_outline(root, grammar)

    def resolve(self, path: str, imported: Import, among: Collection[str] | None) -> Iterable[ImportTarget]:
        file = self._specifiers.find(folder_of(path), imported.module)
        return [ImportTarget(file, imported.name)] if file else []

    def search_hints(self, path: str) -> SearchHints:
        stem = name_of(path).lstrip(".").partition(".")[0]
        aliases = self._specifiers.aliases_of(path)
        if stem == "index":
            folder = folder_of(path)
            return SearchHints(words=[name_of(folder), *aliases], paths=self.files.under(folder))
        return SearchHints(words=[stem, *aliases])

    def user_pattern(self, paths: Collection[str], words: Collection[str]) -> str:
        by_name = _BEFORE_NAME + any_of(words) + _AFTER_NAME
        if any(name_of(path).startswith("index.") for path in paths):
            return f"{by_name}|{_ONLY_DOTS}"
        return by_name
