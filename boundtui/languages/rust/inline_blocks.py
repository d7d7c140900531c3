"""Finds the items of a Rust file that are built only for its tests."""

import re
from typing import TYPE_CHECKING

from boundtui.languages.language import BlockScope, FileLayout, InlineBlock
from boundtui.languages.rust.cases import TEST_ATTRIBUTES
from boundtui.languages.syntax import parts, text_of, without_whitespace

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_FOR_TESTS = re.compile(rf"#\[(?:cfg\((?:all\((?:[^()]*,)?)?test[,)]|(?:\w+::)*(?:{'|'.join(TEST_ATTRIBUTES)})[\](])")
_MOST_NESTING = 30


def find_blocks(root: "SgNode") -> FileLayout:
    blocks: list[InlineBlock] = []
    scope_ends: dict[BlockScope, int] = {}

    def read_items(body: "SgNode", scope: BlockScope) -> None:
        attributes: list[SgNode] = []
        for item in parts(body):
            if item.kind() == "attribute_item":
                attributes.append(item)
                continue
            inner = item.field("body") if item.kind() in ("mod_item", "impl_item") else None
            if _is_for_tests(item, attributes):
                first = attributes[0] if attributes else item
                blocks.append(InlineBlock(scope, first.range().start.index, item.range().end.index))
            elif inner and len(scope) < _MOST_NESTING:
                inner_scope = (*scope, _heading(item))
                scope_ends[inner_scope] = inner.range().end.index - len("}")
                read_items(inner, inner_scope)
            attributes = []

    read_items(root, ())
    return FileLayout(blocks, scope_ends)


def _is_for_tests(item: "SgNode", attributes: list["SgNode"]) -> bool:
    """A module named `tests` counts whatever its attributes are, since changing those would switch it off."""
    if item.kind() == "mod_item" and text_of(item, "name") == "tests":
        return True
    return any(_FOR_TESTS.match(without_whitespace(attribute.text())) for attribute in attributes)


def _heading(item: "SgNode") -> str:
    return " ".join(text_of(item, field) for field in ("name", "trait", "type"))
