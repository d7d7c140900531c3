"""Comments may change freely, unless a tool obeys them."""

import re
from collections import Counter
from collections.abc import Iterator, Set
from typing import TYPE_CHECKING, NamedTuple

from boundtui.languages.declarations import quoted
from boundtui.languages.extension import ChangedFile
from boundtui.languages.syntax import line_of
from boundtui.verdict.declarations import RefusalError

if TYPE_CHECKING:
    from ast_grep_py import SgNode


class _Directive(NamedTuple):
    text: str
    line: int
    # The line that it applies to, and that line's code. One for the whole file may have to stay at its top.
    target_line: int
    target: str


def check_comments(file: ChangedFile, added_lines: Set[int]) -> None:
    """Raises if a directive came, went or moved. One for a single line may come with that line."""
    old_comments, new_comments = _comments_of(file.old_root), _comments_of(file.new_root)
    old = list(_directives(old_comments, file))
    new = list(_directives(new_comments, file))
    unmatched = Counter((directive.text, directive.target) for directive in old)
    for directive in new:
        if unmatched[directive.text, directive.target]:
            unmatched[directive.text, directive.target] -= 1
        elif directive.target_line not in added_lines:
            raise RefusalError(f"Line {directive.line} adds or moves the directive {quoted(directive.text)}.")
    kept = Counter(directive.text for directive in new)
    for directive in old:
        kept[directive.text] -= 1
        if kept[directive.text] < 0:
            raise RefusalError(f"The directive {quoted(directive.text)} at line {directive.line} was removed.")
    _check_line_breaks(old_comments, new_comments)


def _comments_of(root: "SgNode") -> list["SgNode"]:
    candidates = root.find_all(regex=r"^(?:#|//|/\*|<!--|-->)")
    return [raw for raw in candidates if raw.kind().endswith(("comment", "hash_bang_line", "shebang"))]


def _directives(comments: list["SgNode"], file: ChangedFile) -> Iterator[_Directive]:
    for comment in comments:
        text = comment.text().rstrip()
        if re.search(file.rules.file_directives, text, re.DOTALL):
            is_first = comment.prev() is None and comment.parent() == comment.get_root().root()
            yield _Directive(text, line_of(comment), 0, "the top" if is_first else "")
        elif re.search(file.rules.line_directives, text):
            yield _Directive(text, line_of(comment), *_line_under(comment))


def _line_under(comment: "SgNode") -> tuple[int, str]:
    """The number and the code of the line that a comment ends, or else of the first line of code after it."""
    if code := _code_before(comment):
        return line_of(comment), code
    following = comment.next()
    while following is not None and following.kind() == comment.kind():
        following = following.next()
    if following is None:
        return 0, ""
    return line_of(following), "".join(following.text().partition("\n")[0].split())


def _code_before(comment: "SgNode") -> str:
    root = comment.get_root().root()
    start = comment.range().start.index - root.range().start.index
    return "".join(root.text()[:start].rpartition("\n")[2].split())


def _check_line_breaks(old_comments: list["SgNode"], new_comments: list["SgNode"]) -> None:
    """A line break inside a comment ends a statement, as after `return`, where the grammar may read on."""
    old, new = _breaking_lines(old_comments), _breaking_lines(new_comments)
    for code in sorted(old.keys() ^ new.keys()):
        line = new.get(code) or old[code]
        raise RefusalError(f"Line {line} changes a comment whose line break can end the statement before it.")


def _breaking_lines(comments: list["SgNode"]) -> dict[str, int]:
    """The code before each comment of several lines that follows a word, with its line."""
    long = [comment for comment in comments if "\n" in comment.text().rstrip()]
    before = {_code_before(comment): line_of(comment) for comment in long}
    return {code: line for code, line in before.items() if re.search(r"[\w)\]/]\Z", code)}
