"""The roles of a review's leaks, for a report that runs nothing."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from boundtui.errors import BoundError
from boundtui.storage.locations import worktree_folder
from boundtui.verdict.review import Review

if TYPE_CHECKING:
    from boundtui.verify.explanations import LeakRole


def stored_roles(review: Review) -> Mapping[str, "LeakRole"]:
    """By path, those that a current receipt shows. A receipt that cannot be read must not cost the verdict."""
    try:
        if not review.leaks or not (worktree_folder(review.repo.root) / "receipts").is_dir():
            return {}
        from boundtui.verify.checks import earlier_verification  # slow to import, and `check` seldom needs it

        verification = earlier_verification(review)
    except (BoundError, OSError):
        return {}
    return verification.known_roles if verification else {}
