"""The stretches of lines in which two blobs differ."""

import re
from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.repo.shadow import shadow_repo

_HEADING = re.compile(rb"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)


class LineEdit(NamedTuple):
    """Old lines, and the new lines in their place. Lines count from 0, and either range may be empty."""

    old: range
    new: range


def line_edits(repo: Repo, old_blob: str, new_blob: str) -> list[LineEdit]:
    """Git's hunks, with no lines of context. There are none for binary files."""
    flags = ["--no-ext-diff", "--no-textconv", "--no-color", "--unified=0", "--inter-hunk-context=0"]
    with shadow_repo(repo) as shadow:
        patch = shadow.git("diff", *flags, old_blob, new_blob)
    return [LineEdit(_lines(match[1], match[2]), _lines(match[3], match[4])) for match in _HEADING.finditer(patch)]


def _lines(first: bytes, length: bytes | None) -> range:
    """Git leaves out a length of 1, and gives an empty range by the line before it."""
    size = 1 if length is None else int(length)
    start = int(first) - 1 if size else int(first)
    return range(start, start + size)
