"""Which language a file is in, and its syntax tree."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_GRAMMARS = {
    "py": "python",
    "pyi": "python",
    "js": "javascript",
    "jsx": "javascript",
    "mjs": "javascript",
    "cjs": "javascript",
    "ts": "typescript",
    "mts": "typescript",
    "cts": "typescript",
    "tsx": "tsx",
    "go": "go",
    "rs": "rust",
    "java": "java",
}
# The grammar cannot read `f<typeof import("x")>()`, Vitest's usual way to mock, so that type is read as `any`.
_IMPORT_TYPE = r"""typeof import\(\s*(?:"[\w@./:~#-]*"|'[\w@./:~#-]*')\s*\)(?=\s*>\()"""
_MAY_BE_EMPTY = ("content", "comment", "fragment", "jsx_text")


def grammar_of(path: str) -> str | None:
    _, dot, suffix = path.rpartition(".")
    return _GRAMMARS.get(suffix) if dot else None


def parse(source: str, grammar: str) -> "SgNode":
    """The root node. The source must hold no lone surrogate; syntax errors become ERROR nodes."""
    from ast_grep_py import SgRoot

    if grammar in ("typescript", "tsx") and "typeof import(" in source:
        simpler, replaced = re.subn(_IMPORT_TYPE, lambda found: "any" + re.sub(r"\S", " ", found[0][3:]), source)
        root = SgRoot(simpler, grammar).root()
        # Had one been inside a string or a comment, the rest of the file could have changed its meaning.
        if (
            len(root.find_all(kind="type_arguments", regex=r"^<\s*any {12}")) == replaced
            and "any" + " " * 12 not in source
        ):
            return root
    return SgRoot(source, grammar).root()


def first_error(root: "SgNode") -> int | None:
    """The line of the first syntax error: text that fits nowhere, or a token that the parser had to invent."""
    if not root.children():
        return None
    found = [root] if root.kind() == "ERROR" else root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    first = next((node for node in found if not node.kind().endswith(_MAY_BE_EMPTY)), None)
    return first.range().start.line + 1 if first else None
