"""Helpers for the trees that ast-grep makes. Their kinds of node and their fields are each grammar's own."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from ast_grep_py import SgNode

MATCHES_NOTHING = "(?!)"  # the default for a pattern that a language has no use for
# The kinds of node, in any of the grammars, that are not code.
COMMENTS = frozenset({"comment", "line_comment", "block_comment", "html_comment", "line_continuation"})


def parse_as_written(source: str, grammar: str) -> "SgNode":
    """The root node, with no workaround for the grammar. Outside a language's folder, use `parsing.parse`."""
    from ast_grep_py import SgRoot

    return SgRoot(source, grammar).root()


def parts(raw: "SgNode | None") -> list["SgNode"]:
    """A node's children, without punctuation, keywords and comments."""
    if raw is None:
        return []
    return [child for child in raw.named_children() if child.kind() not in COMMENTS]


def text_of(raw: "SgNode", field: str) -> str:
    """The text of a node's field, or an empty string if it has none."""
    child = raw.field(field)
    return child.text() if child else ""


def line_of(raw: "SgNode") -> int:
    """The line on which a node starts, counting from 1."""
    return raw.range().start.line + 1


def nodes_of(root: "SgNode", *kinds: str) -> list["SgNode"]:
    """Every node of these kinds, at any depth."""
    return root.find_all(any=[{"kind": kind} for kind in kinds])


def texts_of(root: "SgNode", *kinds: str) -> frozenset[str]:
    """The text of every node of these kinds, at any depth."""
    return frozenset(node.text() for node in nodes_of(root, *kinds))


def without_whitespace(text: str) -> str:
    return "".join(text.split())
