"""Copies of the files that a reviewer saw. Git drops them after a force-push and `git gc`, or never had them."""

import os
import shutil
import time
from collections.abc import Collection, Iterable
from pathlib import Path

from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.objects import blob_id, read_blobs
from boundtui.session.reviewing.store import record_file
from boundtui.storage.files import write_state
from boundtui.verdict.review import Change, Review

LARGEST_COPY = 4_000_000
_BATCH = 50
_KEPT_SECONDS = 90 * 24 * 3600


def keep_copies(review: Review, changes: Iterable[Change], limit: int = LARGEST_COPY) -> None:
    """Keep both sides of each change. No secret is ever copied."""
    versions = []
    for change in changes:
        if not change.withheld:
            versions.append((change.path, PathVersion("commit", change.difference.before)))
            versions.append((change.path, change.difference.versions[0]))
    keep_versions(review, versions, limit)


def keep_versions(review: Review, versions: Iterable[tuple[str, PathVersion]], limit: int = LARGEST_COPY) -> None:
    folder = _folder_of(review)
    kept = _names_in(folder)
    wanted = [(path, version) for path, version in versions if version.entry and version.entry.id not in kept]
    for start in range(0, len(wanted), _BATCH):
        for content in review.contents.read(wanted[start : start + _BATCH], limit):
            if content.data is not None:
                # Named by what was read: a file that was edited since the judgement must not pass for the one judged.
                write_state(folder / blob_id(review.repo, content.data), content.data, durable=False)


def read_copies(review: Review, ids: Collection[str]) -> dict[str, bytes]:
    """The content of each blob that was kept, or that git still has. The caller holds secrets back."""
    folder = _folder_of(review)
    found = {}
    for id in _names_in(folder).intersection(ids):
        try:
            data = (folder / id).read_bytes()
        except FileNotFoundError:  # another window has just dropped it
            continue
        if blob_id(review.repo, data) == id:
            found[id] = data
    missing = [id for id in ids if id not in found and id.isalnum()]
    return found | read_blobs(review.contents.repo, missing, LARGEST_COPY)


def drop_copies(review: Review, but: Collection[str]) -> None:
    folder = _folder_of(review)
    for name in _names_in(folder).difference(but):
        (folder / name).unlink(missing_ok=True)


def drop_old_copies(review: Review) -> None:
    """Those of the reviews that nobody has added to for a long time. Their marks and notes stay."""
    for record in record_file(review).parent.glob("*.json"):
        if record != record_file(review) and record.stat().st_mtime < time.time() - _KEPT_SECONDS:
            shutil.rmtree(record.with_suffix(".files"), ignore_errors=True)


def hand_copies_on(review: Review, other: Review, ids: Collection[str]) -> None:
    """Give another review's record these copies."""
    for id in _names_in(_folder_of(review)).intersection(ids):
        write_state(_folder_of(other) / id, (_folder_of(review) / id).read_bytes(), durable=False)


def _folder_of(review: Review) -> Path:
    return record_file(review).with_suffix(".files")


def _names_in(folder: Path) -> set[str]:
    return set(os.listdir(folder)) if folder.is_dir() else set()
