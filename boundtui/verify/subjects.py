"""What is to be run for a review, and on which three trees."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.export.tree import tree_without
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.writing import write_tree, writing_into
from boundtui.sets.bounds import WRITABLE
from boundtui.verdict.basis import pulled_entries
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Change, Review
from boundtui.verdict.trees import tree_with
from boundtui.verify.receipts import Subject, digest


@dataclass(frozen=True)
class Subjects:
    objects: Repo  # the handle through which the trees are found
    trees: Mapping[Subject, str]
    secrets: Sequence[str]  # committed, and left out of the trees


def subjects_of(review: Review, object_dir: Path) -> Subjects:
    """New objects go into `object_dir`, never into the repository."""
    writer = writing_into(review.contents.repo, object_dir)
    taken: dict[Subject, tuple[Change, ...]] = {
        "base": (),
        "delivered": review.changes,
        "bounded": tuple(change for change in review.changes if change.set in WRITABLE and not change.leak),
    }
    pulled = _pulled(review) if review.request.upstream is not None else []
    start, head = tree_with(review, pulled, writer), review.basis.head

    def tree(changes: tuple[Change, ...]) -> str:
        if head and review.basis.start.earlier:
            # A commit may lack edits that were uncommitted at the seal, and must not pass on the strength of them.
            undone = set(review.changes) - {change for change in changes if not change.withheld}
            was = Tree(writer, start).entries
            return write_tree(writer, head, {change.path: was.get(change.path) for change in undone})
        return tree_with(review, [*pulled, *changes], writer) if changes else start

    built = {changes: tree_without(writer, tree(changes), review.judges.is_secret) for changes in set(taken.values())}
    return Subjects(writer, {subject: built[changes][0] for subject, changes in taken.items()}, built[()][1])


def _pulled(review: Review) -> list[Change]:
    """What came from upstream is no part of the change, so it is in all three subjects."""
    ours = {change.path: change for change in review.changes}
    everything = judge(review.repo, replace(review.request, upstream=None, strict=False)).changes
    beneath = [
        replace(ours[path], difference=Difference(path, None, (PathVersion("commit", entry),)))
        for path, (_, entry) in pulled_entries(review.repo, review.basis, review.request.upstream).items()
        if path in ours
    ]
    return [*(change for change in everything if change.path not in ours), *beneath]


def checks_of(review: Review) -> dict[str, str]:
    """Where the change must pass two sets of bounds, it must pass the checks of both."""
    checks: dict[str, str] = {}
    for trusted in review.trusted:
        for name, command in trusted.sets.checks.items():
            while checks.get(name, command) != command:
                name += " (newer)"
            checks[name] = command
    return checks


def setups_of(review: Review) -> list[str]:
    return [*dict.fromkeys(trusted.sets.setup for trusted in review.trusted if trusted.sets.setup.strip())]


def sets_digest(review: Review) -> str:
    return digest([trusted.sets.plain() for trusted in review.trusted])


def work_id(review: Review) -> str:
    """The piece of work: a ticket on a branch, or in a sealed session."""
    basis = review.basis
    return digest([review.ticket, basis.head_name or (basis.seal.id if basis.seal else basis.branch)])[:16]


def paths_no_tree_covers(review: Review) -> list[str]:
    """Changed paths that no one tree can stand for, so that a pass would not cover all that could be merged."""

    def unheld(change: Change) -> bool:
        entries = [version.entry for version in change.difference.versions]
        odd = any(entry and not entry.can_be_committed for entry in entries)
        return odd or change.withheld or (change.difference.where != "file" and not review.basis.head)

    return [change.path for change in review.changes if unheld(change)]
