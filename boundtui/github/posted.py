"""What was last seen to be on GitHub, so that a screen can remind the reviewer to post with no request.

It never decides what is sent: GitHub's own list of reviews does.
"""

from contextlib import suppress
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.github.draft import keys_of
from boundtui.repo.git import Repo
from boundtui.session.reviewing.rounds import Standing
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import RecordFormat


def remember_posted(repo: Repo, number: int, standing: Standing, commit: str) -> None:
    with suppress(BoundError):  # the post went through, and must not be reported as failed
        _FORMAT.save(_file(repo, number), keys_of(standing, commit))


def posted_keys(repo: Repo, number: int) -> frozenset[str]:
    with suppress(BoundError):
        return _FORMAT.load(_file(repo, number)) or frozenset()
    return frozenset()


def _file(repo: Repo, number: int) -> Path:
    return worktree_folder(repo.root) / "posted" / f"{number}.json"


_FORMAT: RecordFormat[frozenset[str]] = RecordFormat(
    title="The list of what was posted",
    remedy="Delete it.",
    to_fields=lambda keys: {"keys": sorted(keys)},
    from_fields=lambda fields: frozenset(fields["keys"]),
)
