"""A way around the TypeScript grammar, which reads a call signature's `<T>` as part of the type on the line above."""

import re
from typing import TYPE_CHECKING

from boundtui.languages.syntax import line_of, parse_as_written

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_STARTS_SIGNATURE = r"[ \t]+<(?:\s*$|(?:const )?[A-Z]\w*(?: extends | = |,|>\())"
_COMMENT_STARTS = ("//", "/*", "*")


def parse_with_separated_signatures(source: str, grammar: str) -> "SgNode | None":
    """The tree with a `;` before each such signature, or None if there is none, or one proves to be something else."""
    lines = source.split("\n")
    separated = _lines_that_need_separating(lines)
    if not separated:
        return None
    for number in separated:
        lines[number - 1] = ";" + lines[number - 1][1:]  # in place of a space, so that no position changes
    root = parse_as_written("\n".join(lines), grammar)
    signatures = {line_of(node) for node in root.find_all(kind="call_signature")}
    return root if separated <= signatures else None


def _lines_that_need_separating(lines: list[str]) -> set[int]:
    numbers = set()
    previous = ""
    for number, line in enumerate(lines, 1):
        if re.match(_STARTS_SIGNATURE, line) and re.search(r"[\w\])}]$|[^=]>$", previous[-2:]):
            numbers.add(number)
        code = line.strip()
        if code and not code.startswith(_COMMENT_STARTS):
            previous = code
    return numbers
