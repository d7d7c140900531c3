"""Storing a change's uncommitted files as blobs, so that branches can hold them."""

from collections.abc import Callable, Mapping

from boundtui.errors import BoundError
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, blob_id, blob_sizes
from boundtui.repo.worktree.files import LARGE
from boundtui.repo.writing import write_blob
from boundtui.text import some
from boundtui.verdict.review import Change, Review

_COMMIT_IT = "Commit it or move it away, or split only the commits with --head HEAD."


def store_uncommitted(review: Review, changes: Mapping[str, Change], is_secret: Callable[[str], bool]) -> None:
    """Give git the content that is only on disk. If any of it must not be stored, none is."""
    missing = _missing_blobs(review.repo, changes)
    if not missing:
        return
    if secrets := sorted(filter(is_secret, missing)):
        raise BoundError(
            f"No branch was made: {some(secrets)} is secret, and would be put in git's objects.",
            "Move it away, or split only the commits with --head HEAD.",
        )
    conversions = conversions_under(review.repo, review.basis.start.rules, missing)
    if filtered := sorted(path for path, conversion in conversions.items() if conversion.filter):
        raise BoundError(f"No branch was made: {some(filtered)} needs a git filter, and none is run.", _COMMIT_IT)
    for data in _read_unchanged(review, changes, missing):
        write_blob(review.repo, data)


def _missing_blobs(repo: Repo, changes: Mapping[str, Change]) -> dict[str, TreeEntry]:
    """The changed files whose content git does not have yet."""
    blobs = {}
    for path, change in changes.items():
        entry = change.difference.after
        if entry and not entry.can_be_committed:
            raise BoundError(f"No branch was made: a commit cannot hold {path} as it is now.", _COMMIT_IT)
        if entry and entry.is_blob:
            blobs[path] = entry
    stored = blob_sizes(repo, [entry.id for entry in blobs.values() if entry.id.isalnum()])
    return {path: entry for path, entry in blobs.items() if entry.id not in stored}


def _read_unchanged(review: Review, changes: Mapping[str, Change], entries: Mapping[str, TreeEntry]) -> list[bytes]:
    """The content of each file, which must still be what the review saw."""
    versions = [(path, changes[path].difference.versions[0]) for path in entries]
    contents = []
    for path, content in zip(entries, review.contents.read(versions, LARGE), strict=True):
        if content.data is None:
            raise BoundError(f"No branch was made: {path} is {content.unread}.", _COMMIT_IT)
        if blob_id(review.repo, content.data) != entries[path].id:
            raise BoundError(f"No branch was made: {path} has changed since the proposal.", "Split again.")
        contents.append(content.data)
    return contents
