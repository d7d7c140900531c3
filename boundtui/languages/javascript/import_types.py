"""A way around the TypeScript grammar, which cannot read `f<typeof import("x")>()`: Vitest's usual way to mock."""

import re
from typing import TYPE_CHECKING

from boundtui.languages.syntax import parse_as_written

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_IMPORT_TYPE = r"""typeof import\(\s*(?:"[\w@./:~#-]*"|'[\w@./:~#-]*')\s*\)(?=\s*>\()"""
_PADDED_ANY = "any" + " " * 12


def parse_without_import_types(source: str, grammar: str) -> "SgNode | None":
    """The tree with each such type read as `any`, or None if that might change what the file means."""
    if _PADDED_ANY in source:
        return None  # our own replacements could not be counted
    simpler, replaced = re.subn(_IMPORT_TYPE, _padded_any, source)
    root = parse_as_written(simpler, grammar)
    # Had one been inside a string or a comment, the rest of the file could have changed its meaning.
    read_as_types = root.find_all(kind="type_arguments", regex=rf"^<\s*{_PADDED_ANY}")
    return root if len(read_as_types) == replaced else None


def _padded_any(import_type: re.Match[str]) -> str:
    """`any`, with spaces in place of the rest, so that every position in the file stays as it was."""
    return "any" + re.sub(r"\S", " ", import_type[0][len("any") :])
