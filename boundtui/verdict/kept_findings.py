"""The findings of a change, kept under the blob ids of all its files, so that a second look is quick.

Findings that decide a verdict are worked out each time.
"""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import astuple

from boundtui.findings.model import FileChange, Finding
from boundtui.repo.changes.content import is_too_large
from boundtui.repo.objects import blob_id
from boundtui.storage.answer_cache import cache_answer, cached_answer, code_version
from boundtui.verdict.review import Review


class KeptFindings:
    """The cache's place for the findings of one review."""

    def __init__(self, review: Review) -> None:
        self._review = review
        is_usable = not review.contents.insists and not review.repo.is_partial_clone
        self._key = _key_of(review) if is_usable else None

    def load(self) -> list[Finding] | None:
        rows = cached_answer(self._review.repo.root, "findings", self._key) if self._key else None
        return None if rows is None else [Finding(*row) for row in rows]

    def save(self, findings: Sequence[Finding], analysed: Sequence[FileChange]) -> None:
        if self._key and _are_as_judged(analysed, self._review):
            cache_answer(self._review.repo.root, "findings", self._key, list(map(astuple, findings)))


def _key_of(review: Review) -> str:
    """It stands for all that a rule can read."""
    start = review.contents.start
    changes = [
        (change.path, change.difference.before, change.difference.after, change.old_path, change.withheld)
        for change in review.changes
    ]
    sets = [(trusted.sets.given, trusted.path) for trusted in review.trusted]
    team = review.team.sets.given if review.team else None
    version = code_version("findings", "languages", "codegraph", "verdict", "sets", "repo")
    inputs = (start.tree, str(start.store), repr(start.rules), sets, team, sorted(changes), version)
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
