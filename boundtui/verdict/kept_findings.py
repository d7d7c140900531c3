"""What the analysis of a change found, kept by blob id, so that a second look is quick.

The findings are kept for the change as a whole. Beside them is a list of the files that had none and could have none
whatever the other files hold; after an edit, those are skipped. What decides a verdict is worked out each time.
"""

import hashlib
import json
from collections.abc import Sequence, Set
from dataclasses import astuple
from functools import cached_property

from boundtui.findings.model import FileChange, Finding
from boundtui.repo.changes.content import is_too_large
from boundtui.repo.objects import blob_id
from boundtui.storage.answer_cache import cache_answer, cached_answer, code_version
from boundtui.verdict.review import Change, Review


class KeptFindings:
    """The cache's place for the findings of one review."""

    def __init__(self, review: Review) -> None:
        self._review = review
        self._root = review.repo.root
        self._is_usable = not review.contents.insists and not review.repo.is_partial_clone

    def load(self) -> list[Finding] | None:
        rows = cached_answer(self._root, "findings", self._change_key) if self._is_usable else None
        return None if rows is None else [Finding(*row) for row in rows]

    def cleared_paths(self) -> set[str]:
        """The changed files that an analysis from the same start cleared, just as they are now."""
        if not self._is_usable:
            return set()
        cleared = set(cached_answer(self._root, "cleared", self._start_key) or ())
        return {path for path, stamp in self._stamps.items() if stamp in cleared}

    def save(self, findings: Sequence[Finding], cleared_paths: Set[str], files_read: Sequence[FileChange]) -> None:
        if self._is_usable and _are_as_judged(files_read, self._review):
            cache_answer(self._root, "findings", self._change_key, list(map(astuple, findings)))
            cache_answer(self._root, "cleared", self._start_key, [self._stamps[path] for path in cleared_paths])

    @cached_property
    def _start_key(self) -> str:
        """It stands for all that a rule can read, but for the changed files."""
        review = self._review
        start = review.contents.start
        sets = [(trusted.sets.given, trusted.path) for trusted in review.trusted]
        team = review.team.sets.given if review.team else None
        hidden = sorted(change.path for change in review.changes if change.withheld)  # even as they were at the start
        version = code_version("findings", "languages", "codegraph", "verdict", "sets", "repo")
        return _digest((start.tree, str(start.store), repr(start.rules), sets, team, hidden, version))

    @cached_property
    def _stamps(self) -> dict[str, str]:
        return {change.path: _stamp_of(change) for change in self._review.changes}

    @cached_property
    def _change_key(self) -> str:
        return _digest((self._start_key, sorted(self._stamps.values())))


def _stamp_of(change: Change) -> str:
    """It stands for both sides of one changed file."""
    sides = [entry and tuple(entry) for entry in (change.difference.before, change.difference.after)]
    return ascii((change.path, sides, change.old_path, change.new_path, change.withheld))


def _digest(inputs: object) -> str:
    return hashlib.sha256(json.dumps(inputs).encode()).hexdigest()


def _are_as_judged(analysed: Sequence[FileChange], review: Review) -> bool:
    """False if a file could not be read this time, or was edited between the verdict and the analysis."""
    differences = {change.path: change.difference for change in review.changes}
    for file in analysed:
        entry = differences[file.path].after
        if file.unread and not is_too_large(file.unread):
            return False
        if file.after is not None and entry and entry.is_blob and blob_id(review.repo, file.after) != entry.id:
            return False
    return True
