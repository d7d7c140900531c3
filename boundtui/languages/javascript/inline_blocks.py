"""Finds Vitest's in-source tests: `if (import.meta.vitest) { ... }`."""

from typing import TYPE_CHECKING

from boundtui.languages.language import FileLayout, InlineBlock
from boundtui.languages.syntax import parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode


def find_blocks(root: "SgNode") -> FileLayout:
    blocks = []
    for statement in parts(root):
        if statement.kind() == "if_statement" and "import.meta.vitest" in text_of(statement, "condition"):
            blocks.append(InlineBlock((), statement.range().start.index, statement.range().end.index))
    return FileLayout(blocks, {})
