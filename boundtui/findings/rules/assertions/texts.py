"""Tells a text that was only written another way from one that changed."""

import re
from textwrap import dedent

from boundtui.findings.expressions import SCALARS
from boundtui.languages.tree import Node

_PLACEHOLDER = r"%[sdrv]|\{\w*(?:![rs]|:\?)?\}"


def is_same_text(old: Node, new: Node) -> bool:
    """Whether two values differ only in how strings are joined, filled in, escaped or indented as a whole."""
    if {old.key, new.key} == {'""', "[]"}:  # both are only said to be empty
        return True
    if old.kind in ("seq", "kw") or new.kind in ("seq", "kw"):
        if old.kind != new.kind or len(old.kids) != len(new.kids):
            return False
        return all(was.key == now.key or is_same_text(was, now) for was, now in zip(old.kids, new.kids, strict=True))
    text = _plain_text(old)
    return bool(text) and text == _plain_text(new)


def _plain_text(value: Node) -> str:
    """The strings and numbers in a value, run together."""
    pieces = [node.value if node.kind == "str" else f"<{node.value}>" for node in value.walk() if node.kind in SCALARS]
    text = "".join(pieces).replace("\\\\", "\\")
    if value.kind != "str":
        text = re.sub(_PLACEHOLDER, "", text)
    return dedent(text) if "\n" in text else text
