"""Code as its tokens in their tree, without layout, comments and docstrings."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from boundtui.languages.extension import ExtensionRules
from boundtui.languages.syntax import COMMENTS

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Words in the kinds of node whose text counts as it is, spaces and all.
_VERBATIM = ("string", "char", "regex", "jsx_text", "template_literal", "rune")


def is_token(raw: "SgNode") -> bool:
    kind = raw.kind()
    is_literal = any(word in kind for word in _VERBATIM) and kind != "concatenated_string"
    return is_literal or kind in COMMENTS or raw.is_leaf()


def code_children(raw: "SgNode", rules: ExtensionRules) -> list["SgNode"]:
    """A node's children, punctuation too, with only those comments that are part of the program."""
    return [child for child in raw.children() if _is_code(child, rules)]


def _is_code(raw: "SgNode", rules: ExtensionRules) -> bool:
    kind = raw.kind()
    if kind in COMMENTS:
        return rules.is_code_comment(raw)
    return kind != "\n" and not rules.is_plain_docstring(raw)


def is_same_code(old: "SgNode", new: "SgNode", rules: ExtensionRules) -> bool:
    if old.kind() != new.kind():
        return False
    # In Python, the same text can nest differently if its first line has moved sideways.
    if old.text() == new.text() and (is_token(old) or old.range().start.column == new.range().start.column):
        return True
    if is_token(old) or is_token(new):
        return False
    old_children, new_children = code_children(old, rules), code_children(new, rules)
    if len(old_children) != len(new_children):
        return False
    pairs = zip(old_children, new_children, strict=True)
    return all(is_same_code(*pair, rules) for pair in pairs) and unparsed_text(old) == unparsed_text(new)


def unparsed_text(raw: "SgNode") -> str:
    """What a node holds between its children, besides whitespace. Some grammars make no node of some tokens."""
    text = raw.text()
    pieces = []
    at = 0
    for child in raw.children():
        child_text = child.text()
        start = text.find(child_text, at)
        pieces.append(text[at:start])
        at = start + len(child_text)
    return "".join("".join([*pieces, text[at:]]).split())


def tokens_of(raw: "SgNode", rules: ExtensionRules) -> Iterator[str]:
    if is_token(raw):
        yield raw.text()
    else:
        for child in code_children(raw, rules):
            yield from tokens_of(child, rules)
