"""A base that has newer tests than the change: the checks then run on the change as it would merge."""

from collections.abc import Mapping
from dataclasses import dataclass

from boundtui.repo import revisions
from boundtui.repo.export.merged import tree_merged
from boundtui.repo.git import Repo
from boundtui.repo.objects import diff_trees
from boundtui.text import some
from boundtui.verdict.review import Review
from boundtui.verify.receipts import MissingTests, Subject


@dataclass(frozen=True)
class MovedBase:
    """A branch that has added or changed what judges the change, since the change left it."""

    name: str
    fork: str  # the tree where the change left it
    tip: str  # its tree now
    newer: list[str]  # the scoring tests first, then other frozen files, such as their data

    @property
    def note(self) -> str:
        return f"{self._what_moved}, so every workspace has {self.name} merged in."

    @property
    def conflict(self) -> MissingTests:
        return MissingTests(
            f"{self._what_moved}, which never ran: the change does not merge cleanly with {self.name}.",
            f"Merge {self.name} into the change or rebase onto it, then run the checks again.",
        )

    @property
    def _what_moved(self) -> str:
        return f"{self.name} has a newer {some(self.newer)}"

    def merged_into(self, trees: Mapping[Subject, str], objects: Repo) -> dict[Subject, str] | None:
        """None if any conflicts. The tests alone would not do: they may need the code that came with them."""
        merged = {}
        for tree in set(trees.values()):
            result = tree_merged(objects, self.fork, tree, self.tip)
            if result is None:
                return None
            merged[tree] = result
        return {subject: merged[tree] for subject, tree in trees.items()}


def find_moved_base(review: Review) -> MovedBase | None:
    """The base of a range, or the upstream of a sealed session, if it has newer tests."""
    basis = review.basis
    if basis.tip:
        return moved_between(review, basis.base_name or basis.tip[:7], basis.base, basis.tip)
    upstream = review.request.upstream
    if upstream is None:
        return None
    tip = revisions.resolve(review.repo, upstream)
    head = basis.head or revisions.require_head(review.repo)
    return moved_between(review, upstream, revisions.merge_base(review.repo, tip, head, upstream), tip)


def moved_between(review: Review, name: str, fork: str, tip: str) -> MovedBase | None:
    """None unless a scoring test or another frozen file is new or changed between the two commits."""
    if fork == tip:
        return None
    bounds = review.bounds

    def is_frozen(path: str) -> bool:
        return any(one.set_of(path) == "frozen" and not one.is_sets_file(path) for one in bounds.all)

    arrived = [path for path, (_, new) in diff_trees(review.repo, fork, tip).items() if new]
    newer = [path for path in arrived if bounds.scores(path) or is_frozen(path)]
    if not newer:
        return None
    newer.sort(key=lambda path: not bounds.scores(path))
    return MovedBase(name, revisions.tree_of(review.repo, fork), revisions.tree_of(review.repo, tip), newer)
