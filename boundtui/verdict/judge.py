"""From a request to a review. Every verdict starts here.

Git is set to work first, and the code that assesses the change is imported while it reads the worktree.
"""

from contextlib import nullcontext
from typing import TYPE_CHECKING

from boundtui.repo.changes.start import Start
from boundtui.repo.changes.worktree_state import read_worktree
from boundtui.repo.git import GitError, Repo
from boundtui.verdict.basis import choose_basis
from boundtui.verdict.request import Request
from boundtui.verdict.seal import DamagedSeal

if TYPE_CHECKING:
    from boundtui.verdict.review import Review, TrustedSets


def judge(repo: Repo, request: Request, *, given: "TrustedSets | None" = None) -> "Review":
    """The verdict. Findings are left to `with_findings`, unless `strict` needs them.

    `given` is for a caller that read the sets before the change existed.
    """
    basis = choose_basis(repo, request)
    try:
        with nullcontext() if basis.head else read_worktree(repo, basis.start) as worktree:
            from boundtui.verdict.assessment import assess

            return assess(repo, request, basis, worktree, given)
    except GitError as error:
        if basis.start.store and not _has_tree(repo, basis.start):
            raise DamagedSeal(basis.start.store) from error
        raise


def rejudge(review: "Review") -> "Review | None":
    """The review as it would be now, or None when that is the same."""
    from boundtui.verdict.assessment import is_same_review

    fresh = judge(review.repo, review.request)
    return None if is_same_review(fresh, review) else fresh


def _has_tree(repo: Repo, start: Start) -> bool:
    return bool(start.with_objects(repo).git("rev-parse", "-q", "--verify", f"{start.tree}^{{tree}}", ok=(0, 1)))
