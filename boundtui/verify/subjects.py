"""The three trees that the checks of a review run on."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from boundtui.languages.inline_blocks import may_have_inline_tests
from boundtui.languages.testfiles import is_test_code
from boundtui.repo.changes.compare import Difference, PathVersion
from boundtui.repo.export.tree import tree_without
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.repo.writing import write_tree, writing_into
from boundtui.verdict.basis import pulled_entries
from boundtui.verdict.judge import judge
from boundtui.verdict.review import Change, Review
from boundtui.verdict.trees import tree_with
from boundtui.verify.changed_files import changed_files
from boundtui.verify.leaks import bounded_changes
from boundtui.verify.missing_tests import find_missing_tests
from boundtui.verify.moved_base import MovedBase, find_moved_base
from boundtui.verify.receipts import MissingTests, Subject


@dataclass(frozen=True)
class Subjects:
    """The base, delivered and bounded trees of a review."""

    objects: Repo  # the handle through which the trees are found
    trees: Mapping[Subject, str]
    secrets: Sequence[str]  # committed, and left out of the trees
    missing_tests: tuple[MissingTests, ...]
    merged: MovedBase | None  # the base whose tip is in the trees


def subjects_of(review: Review, object_dir: Path) -> Subjects:
    """Build the three trees. New objects go into `object_dir`, never into the repository."""
    objects = writing_into(review.contents.repo, object_dir)
    trees = _trees_as_reviewed(review, objects)
    missing_tests = []
    moved = find_moved_base(review)
    merged = moved.merged_into(trees, objects) if moved else None
    if merged:
        trees = merged
    elif moved:
        missing_tests.append(moved.conflict)

    stripped = {tree: tree_without(objects, tree, review.bounds.is_secret) for tree in set(trees.values())}
    base, secrets = stripped[trees["base"]]
    missing_tests += find_missing_tests(
        review.repo,
        review.basis.start,
        Tree(objects, base),
        review.bounds.all,
        secrets=secrets,
        from_disk=review.basis.seal is not None,
        changed={change.path for change in review.changes},
    )
    trees = {subject: stripped[tree][0] for subject, tree in trees.items()}
    trees["bounded"] = _with_old_inline_tests(review, objects, base, trees["bounded"])
    return Subjects(
        objects=objects,
        trees=trees,
        secrets=secrets,
        missing_tests=tuple(missing_tests),
        merged=moved if merged else None,
    )


def _trees_as_reviewed(review: Review, objects: Repo) -> dict[Subject, str]:
    pulled = _pulled_changes(review)
    start = tree_with(review, pulled, objects)

    def build(changes: tuple[Change, ...]) -> str:
        """The tree with just those changes."""
        if review.basis.head and review.basis.start.earlier:
            return _head_with_only(review, changes, Tree(objects, start))
        return tree_with(review, [*pulled, *changes], objects) if changes else start

    base = build(())
    delivered = build(review.changes) if review.changes else base
    in_bounds = bounded_changes(review)
    if len(in_bounds) == len(review.changes):
        bounded = delivered
    elif not in_bounds:
        bounded = base
    else:
        bounded = build(in_bounds)
    return {"base": base, "delivered": delivered, "bounded": bounded}


def _with_old_inline_tests(review: Review, objects: Repo, base: str, tree: str) -> str:
    """A test inside a writable file scores like any other, unless a person has signed the file off."""
    if tree == base or not any(may_have_inline_tests(change.path) for change in review.changes):
        return tree
    signed = {change.path for change in review.signed_off}
    edits = {}
    for path, file in changed_files(review, objects, base, tree).items():
        if file.with_old_tests and file.original and path not in signed:
            edits[path] = file.with_old_tests
    return write_tree(objects, tree, edits) if edits else tree


def _head_with_only(review: Review, changes: Sequence[Change], start: Tree) -> str:
    """The head of a sealed session, with its other changes undone.

    A commit may lack edits that were uncommitted at the seal. It must not pass on the strength of them,
    but it must pass the tests among them.
    """
    kept = {change.path for change in changes if not change.withheld}
    tests = [
        path
        for path in review.basis.start.earlier
        if path in start.entries and _is_scoring_or_frozen_test(review, path)
    ]
    from_start = {*tests, *(change.path for change in review.changes)} - kept
    return write_tree(start.repo, review.basis.head, {path: start.entries.get(path) for path in from_start})


def _is_scoring_or_frozen_test(review: Review, path: str) -> bool:
    """Whether it is a scoring test, or frozen beside the tests, as their helpers and data are."""
    return review.bounds.scores(path) or (is_test_code(path) and review.bounds.set_of(path) == "frozen")


def _pulled_changes(review: Review) -> list[Change]:
    """What came from upstream. It is no part of the change, so it is in all three subjects."""
    if review.request.upstream is None:
        return []
    ours = {change.path: change for change in review.changes}
    with_upstream = judge(review.repo, replace(review.request, upstream=None, strict=False))
    pulled = [change for change in with_upstream.changes if change.path not in ours]
    # Where both changed a file, upstream's version lies beneath ours.
    for path, (_, entry) in pulled_entries(review.repo, review.basis, review.request.upstream).items():
        if path in ours:
            pulled.append(replace(ours[path], difference=Difference(path, None, (PathVersion("commit", entry),))))
    return pulled


def paths_no_tree_covers(review: Review) -> list[str]:
    """Changed paths that no one tree can stand for, so that a pass would not cover all that could be merged."""

    def is_uncovered(change: Change) -> bool:
        entries = [version.entry for version in change.difference.versions]
        cannot_be_committed = any(entry and not entry.can_be_committed for entry in entries)
        only_in_index_or_head = change.difference.where != "file" and not review.basis.head
        return cannot_be_committed or change.withheld or only_in_index_or_head

    return [change.path for change in review.changes if is_uncovered(change)]
