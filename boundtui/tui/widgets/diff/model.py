"""Two byte strings as a diff that can be read."""

import codecs
import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

from boundtui.text import decode, is_binary
from boundtui.tui.widgets.diff.lines import LineEdit, edits

MAX_BYTES = 16_000_000
MAX_LINES = 400_000
UNENDED = "\n"  # ends a last line that has no newline: no other line can hold one, so the two differ

_DEFINITION = re.compile(
    r"""\s*(?:
        (?:(?:export|default|pub(?:\(\w+\))?|public|private|protected|internal|static|abstract|final|async|unsafe)\s+)*
        (?:(?:def|class|fn|func|fun|function\*?|impl|trait|struct|enum|interface|module|mod|namespace)[\s<(]
          | type\s+\w+\s+(?:struct|interface)
          | (?:const|let|var)\s+\w+\s*=\s*(?:async\s*)?(?:function|\(.*=>))
      | (?:describe|it|test|context|t\.Run)(?:\.\w+)?[( ]["'`]
      | (?!(?:if|else|for|while|switch|catch|return|match|select|do|try|new|go|defer|synchronized)\b)
        \w[\w<>\[\],.*&:?\ ]*\([^;]*\)[^;=()]*\{\s*$
      | \[\[?[\w."-]+\]\]?\s*$
    )""",
    re.VERBOSE,
)
_FURTHEST_DEFINITION = 1500


class LinePosition(NamedTuple):
    """A line, counted from 0. Unchanged lines are always named by their new side."""

    side: Literal["old", "new"]
    line: int


@dataclass(frozen=True)
class LineAnnotation:
    """Words beside a line, or above the whole file when `place` is None."""

    place: LinePosition | None
    label: str
    text: str
    hue: str  # a key of the palette's hues, or "" for plain
    before: str = ""
    after: str = ""


@dataclass(frozen=True, eq=False)
class Diff:
    old: Sequence[str] = ()
    new: Sequence[str] = ()
    edits: Sequence[LineEdit] = ()
    remarks: tuple[str, ...] = ()  # what the lines cannot say, or why there are none

    @cached_property
    def counts(self) -> tuple[int, int]:
        """Lines added and removed."""
        added = sum(edit.new_end - edit.new_start for edit in self.edits)
        return added, added + len(self.old) - len(self.new)

    def lines(self, side: str) -> Sequence[str]:
        return self.old if side == "old" else self.new

    def settle(self, place: LinePosition) -> LinePosition | None:
        """The line's name in this diff: the nearest line if it is past the end, None if there are no lines."""
        if not self.lines(place.side):
            return LinePosition("new" if self.new else "old", 0) if self.old or self.new else None
        line = max(0, min(place.line, len(self.lines(place.side)) - 1))
        if place.side == "new":
            return LinePosition("new", line)
        edit = self._edit_above(line)
        return (
            LinePosition("old", line)
            if line < edit.old_end
            else LinePosition("new", line - edit.old_end + edit.new_end)
        )

    def order(self, place: LinePosition) -> tuple[int, int, int]:
        """Sorts places as a unified diff shows them. The first number is the nearest new line."""
        return (place.line, 1, 0) if place.side == "new" else (self._edit_above(place.line).new_start, 0, place.line)

    def _edit_above(self, old_line: int) -> LineEdit:
        index = bisect_right(self.edits, old_line, key=lambda edit: edit.old_start)
        return self.edits[index - 1] if index else LineEdit(0, 0, 0, 0)

    def find(self, query: str) -> list[LinePosition]:
        """Every line that holds the text, folded ones too, in order."""
        holds = pattern(query).search
        places = [LinePosition("new", at) for at, line in enumerate(self.new) if holds(line)]
        for edit in self.edits:
            places += [LinePosition("old", at) for at in range(edit.old_start, edit.old_end) if holds(self.old[at])]
        return sorted(places, key=self.order)


def pattern(query: str) -> re.Pattern[str]:
    """A literal search, in which case matters only once a capital is typed."""
    return re.compile(re.escape(query), re.IGNORECASE if query == query.lower() else 0)


def compare(before: bytes | None, after: bytes | None) -> Diff:
    """`None` is a side on which the file does not exist."""
    sides = before or b"", after or b""
    sizes = " → ".join(size(len(side)) for side in (before, after) if side is not None)
    if any(len(side) > MAX_BYTES or side.count(b"\n") > MAX_LINES for side in sides):
        return Diff(remarks=(f"Too large to draw: {sizes}.",))
    (old, old_coding), (new, new_coding) = _text(sides[0]), _text(sides[1])
    if old is None and new is None:
        return Diff(remarks=(f"Binary file, {sizes}.",))
    remarks = []
    if old is None or new is None:
        if not old and not new:
            return Diff(remarks=(f"Binary file, {sizes}.",))
        remarks.append(f"{'Was' if old is None else 'Now'} a binary file ({sizes}): only the text side is shown.")
    elif old and new and old_coding != new_coding:
        remarks.append(f"The encoding changed from {old_coding} to {new_coding}.")
    elif "UTF-16" in (old_coding, new_coding):
        remarks.append("UTF-16 text.")
    old, new = old or "", new or ""
    endings = _ending(old), _ending(new)
    if all(endings) and "CRLF" in endings:
        plain = old.replace("\r\n", "\n"), new.replace("\r\n", "\n")
        if endings[0] == endings[1]:
            remarks.append("Every line ends in CRLF, before and after.")
            old, new = plain
        else:
            remarks.append(f"Every line's ending changed from {endings[0]} to {endings[1]}.")
            if plain[0] != plain[1]:  # or the real edits would be lost among the endings
                remarks.append("Only the other changes are shown.")
                old, new = plain
    if not any(sides):
        remarks.append("Empty file.")
    old_lines = _split(old, {})
    new_lines = _split(new, {line: line for line in old_lines})
    return Diff(old_lines, new_lines, edits(old_lines, new_lines), tuple(remarks))


def _text(data: bytes) -> tuple[str | None, str]:
    """One NUL makes git call a source file binary, and so hide it. It is text here while it is nearly all text."""
    try:
        if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            return data.decode("utf-16"), "UTF-16"
        if is_binary(data):
            return data.decode() if 20 * data.count(0) < len(data) else None, "UTF-8"
    except UnicodeDecodeError:
        if is_binary(data):
            return None, ""
    return decode(data), "UTF-8"


def _ending(text: str) -> str:
    lines, crlf = text.count("\n"), text.count("\r\n")
    return "" if not lines or 0 < crlf < lines else "CRLF" if crlf else "LF"


def _split(text: str, known: dict[str, str]) -> list[str]:
    lines = text.split("\n")
    if last := lines.pop():
        lines.append(last + UNENDED)
    return [known.get(line, line) for line in lines] if known else lines  # equal lines share their memory


def size(number: int) -> str:
    for unit, scale in (("GB", 10**9), ("MB", 10**6), ("kB", 10**3)):
        if number >= scale:
            return f"{number / scale:.1f} {unit}"
    return f"{number} B"


def ignoring_spaces(diff: Diff) -> Diff:
    """Lines that differ only in whitespace count as unchanged."""
    if not diff.edits:
        return diff
    old, new = (["".join(line.split()) for line in side] for side in (diff.old, diff.new))
    found = edits(old, new)
    remark = "Changes of whitespace alone are hidden." if found else "Only whitespace changed, and that is hidden."
    return diff if found == diff.edits else Diff(diff.old, diff.new, found, (*diff.remarks, remark))


def is_definition(line: str) -> bool:
    return len(line) < 240 and _DEFINITION.match(line) is not None


def enclosing(lines: Sequence[str], at: int) -> str:
    """The first line of the function, class or section that holds line `at`, going by indentation."""
    depth = next((_indent(line) for line in lines[at : at + 20] if line.strip()), 0)
    for line in reversed(lines[max(0, at - _FURTHEST_DEFINITION) : at]):
        text = line[:400].strip()
        if not text or text.startswith((")", "#", "//")):
            continue
        indent = _indent(line)
        if (indent < depth or line.startswith("[")) and is_definition(line):
            return text.rstrip("{: ")
        depth = min(depth, indent)
    return ""


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip())
