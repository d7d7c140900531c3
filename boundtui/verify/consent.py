"""Whether the user has agreed, in the app, to run the code of a piece of work."""

from pathlib import Path

from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder
from boundtui.storage.records import digest
from boundtui.verdict.review import Review
from boundtui.verify.commands import sets_digest, work_id


def is_agreed(review: Review) -> bool:
    """Consent holds for one branch or session under one set of commands. Any other is asked about again."""
    return _consent_file(review).exists() or (_folder(review.repo.root) / "all").exists()


def agree(review: Review) -> None:
    write_state(_consent_file(review), b"", durable=False)


def agree_to_all(root: Path) -> None:
    """Agree to run anything in a worktree: for the demo, whose code is boundtui's own."""
    write_state(_folder(root) / "all", b"", durable=False)


def _folder(root: Path) -> Path:
    return worktree_folder(root) / "agreed"


def _consent_file(review: Review) -> Path:
    return _folder(review.repo.root) / digest([work_id(review), sets_digest(review)])[:32]
