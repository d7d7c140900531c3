"""A file's syntax tree, its first syntax error, and its outline."""

from typing import TYPE_CHECKING

from boundtui.languages.registry import grammar_of as grammar_of
from boundtui.languages.registry import language_with_grammar
from boundtui.languages.syntax import line_of, parse_as_written

if TYPE_CHECKING:
    from ast_grep_py import SgNode

    from boundtui.languages.outline import Outline

# Endings of the kinds of node that can have no text in valid code.
_MAY_BE_EMPTY = ("content", "comment", "fragment", "jsx_text")
_LONGEST_LINE = 20_000
_TYPES = ("type_annotation", "type_arguments", "type_parameters")
_MOST_LINES_UNREAD = 5


def parse(source: str, grammar: str) -> "SgNode":
    """The root node. The source must hold no lone surrogate; syntax errors become ERROR nodes."""
    workaround = language_with_grammar(grammar).parse_workaround
    root = workaround(source, grammar) if workaround else None
    return root or parse_as_written(source, grammar)


def first_error(root: "SgNode") -> int | None:
    """The line of the first syntax error: text that fits nowhere, or a token that the parser had to invent."""
    return next(map(line_of, _errors(root)), None)


def may_be_valid(root: "SgNode") -> bool:
    """Whether every syntax error may only be syntax that the grammar does not know.

    A botched edit leaves a bracket open, a token out or a conflict marker in. New syntax does none of these.
    """
    return all(_is_in_type(error) or _is_self_contained(error) for error in _errors(root))


def _errors(root: "SgNode") -> list["SgNode"]:
    if not root.children():
        return []
    if root.kind() == "ERROR":
        return [root]
    suspects = root.find_all(any=[{"kind": "ERROR"}, {"regex": "^$"}])
    return [node for node in suspects if not node.kind().endswith(_MAY_BE_EMPTY)]


def _is_in_type(error: "SgNode") -> bool:
    return any(node.kind() in _TYPES for node in error.ancestors())


def _is_self_contained(error: "SgNode") -> bool:
    text = error.text()
    if not text or "<<<<<<<" in text or "=======" in text or text.count("\n") > _MOST_LINES_UNREAD:
        return False
    return all(text.count(opening) == text.count(closing) for opening, closing in ("()", "[]", "{}"))


def outline_of(source: str, grammar: str) -> "Outline | None":
    """What the source imports and defines. None if its language has no import resolver, or if it is minified."""
    load_resolver = language_with_grammar(grammar).load_resolver
    if load_resolver is None:
        return None
    # Finding a node's position takes as long as its line, which in a minified file would add up to minutes.
    if any(len(line) > _LONGEST_LINE for line in source.split("\n")):
        return None
    return load_resolver().outline(parse(source, grammar), grammar)
