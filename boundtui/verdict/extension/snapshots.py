"""Snapshot files that hold many entries. One may gain entries, with fresh keys."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from boundtui.findings.model import Finding
from boundtui.languages.declarations import quoted
from boundtui.verdict.declarations import RefusalError
from boundtui.verdict.extension.growth import extended
from boundtui.verdict.new_tests import strict_text


class _Format(NamedTuple):
    heading: re.Pattern[str]
    entry: re.Pattern[str]  # with the group `key`


class _Entry(NamedTuple):
    key: str
    text: str
    line: int


# Jest, Vitest and node:test run the file as JavaScript, so it must hold nothing but these assignments. A key has only
# the escapes that they write, and so only one spelling.
_JEST = _Format(
    heading=re.compile(r"(?://[ -~]*\n)?"),
    entry=re.compile(
        r"exports\[`(?P<key>(?:[^`\\$\r]|\\[`\\]|\\\$(?=\{)|\$(?!\{))*+)`\] = `(?:[^`\\$]|\\[\s\S]|\$(?!\{))*+`;"
    ),
)
_SYRUPY = _Format(
    heading=re.compile(r"(?:# serializer version: .*\n)?"),
    entry=re.compile(r"# name: (?P<key>[^\r\n]*)\n(?:(?:  [^\r\n]*)?\n)*+# ---(?=\n|\Z)"),
)
_GO_SNAPS = _Format(
    heading=re.compile(""),
    entry=re.compile(r"\[(?P<key>.* - \d+)\]\n(?:(?!---\n|\[.* - \d+\]\n)[^\r\n]*\n)*+---(?=\n|\Z)"),
)
_BLANK_LINES = re.compile(r"\n*")


def added_entries(path: str, before: bytes | None, after: bytes) -> tuple[Finding, ...] | None:
    """A finding for each new entry; None if the file is not of this kind. Raises if an old entry was touched."""
    format_ = _format_of(path, before if before is not None else after)
    if format_ is None:
        return None
    old_text, new_text = strict_text(before or b""), strict_text(after)
    if before is not None and _heading(old_text, format_) != _heading(new_text, format_):
        raise RefusalError("Line 1 changes the snapshot's heading.")
    old = list(_entries(old_text, format_))
    new = list(_entries(new_text, format_))
    new_by_key: dict[str, _Entry] = {}
    for entry in new:
        if new_by_key.setdefault(entry.key, entry) is not entry:
            raise RefusalError(f"Line {entry.line} repeats the entry {quoted(entry.key)}.")
    for entry in old:
        kept = new_by_key.pop(entry.key, None)
        if kept is None:
            raise RefusalError(f"The entry {quoted(entry.key)}, which was at line {entry.line}, was removed.")
        if kept.text != entry.text:
            raise RefusalError(f"Line {kept.line} changes the entry {quoted(entry.key)}.")
    return tuple(extended(path, entry.line, f"The new snapshot {quoted(entry.key)}") for entry in new_by_key.values())


def _format_of(path: str, data: bytes) -> _Format | None:
    if path.endswith(".ambr"):
        return _SYRUPY
    if not path.endswith((".snap", ".snapshot")):
        return None
    is_named_after_a_script = re.search(r"\.[cm]?[jt]sx?\.snap(?:shot)?$", path)
    if is_named_after_a_script or re.search(rb"(?m)^exports\[", data):
        return _JEST
    return _GO_SNAPS if re.match(rb"\s*\[.* - \d+\]\r?\n", data) else None


def _heading(text: str, format_: _Format) -> str:
    heading = format_.heading.match(text)
    return heading[0] if heading else ""


def _entries(text: str, format_: _Format) -> Iterator[_Entry]:
    at = len(_heading(text, format_))
    line = 1 + text.count("\n", 0, at)
    while True:
        blank = _BLANK_LINES.match(text, at)
        assert blank is not None
        at = blank.end()
        line += len(blank[0])
        if at == len(text):
            return
        entry = format_.entry.match(text, at)
        if entry is None:
            raise RefusalError(f"Line {line} is not a plain snapshot entry.")
        yield _Entry(entry["key"].strip(), entry[0], line)
        at = entry.end()
        line += entry[0].count("\n")
