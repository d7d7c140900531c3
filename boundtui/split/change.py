"""Splitting a finished change. What is a leak was decided by the review, and nothing here changes that."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from boundtui.codegraph.files import MOST_BYTES, ProgressCallback, no_progress
from boundtui.codegraph.links import NEW, CodeBefore, Link, links_among
from boundtui.codegraph.sources import codebase_of_tree
from boundtui.errors import BoundError
from boundtui.languages.registry import affects_imports
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import folders_above, name_of
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.writing import write_tree
from boundtui.split.plan import SplitFacts, SplitPlan, propose
from boundtui.split.prepare import loading_history, refuse_too_many, unread_notes
from boundtui.split.stack import StackedBranch, make_stack
from boundtui.split.uncommitted import store_uncommitted
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, Review
from boundtui.verdict.seal import load_seal

DEFAULT_CAP = 8
_REPLACEMENT_WEIGHT = 20.0  # of the link from a file to one whose path it takes


def finished_change(repo: Repo, request: Request, max_files: int | None = None) -> "FinishedChange":
    """The change in the range that `request` names."""
    review = judge(repo, request)
    # Sets that were sealed and never committed are not at the base, but they still say what leaked.
    if not review.trusted and request.head is None and load_seal(repo.root):
        return FinishedChange(review, judge(repo, Request()), max_files)
    return FinishedChange(review, review, max_files)


def change_under_review(review: Review) -> "FinishedChange":
    """The change that a review shows. Branches start at a commit, so a sealed session is split from the seal's."""
    if review.basis.mode != "sealed":
        return FinishedChange(review, review)
    from_commit = judge(review.repo, Request(base=review.basis.base), given=review.trusted[0])
    return FinishedChange(from_commit, review)


@dataclass(frozen=True)
class FinishedChange:
    """A change that can be split into stacked branches."""

    review: Review  # of a range of commits; it gives the files
    bounds_review: Review  # gives the sets and the leaks; the same review, unless a seal decides those
    max_files: int | None = None  # --max

    @property
    def repo(self) -> Repo:
        return self.review.repo

    @property
    def name(self) -> str:
        return self.bounds_review.ticket or self.review.basis.judged_branch or "change"

    @property
    def cap(self) -> int:
        """--max can lower a declared cap, but not raise it: the diff exists."""
        caps = [trusted.sets.max_write_files for trusted in self.bounds_review.trusted]
        if self.max_files:
            caps.append(self.max_files)
        team = self.bounds_review.team
        return min(caps, default=team.sets.max_write_files if team else DEFAULT_CAP)

    @property
    def carries_signed_files(self) -> bool:
        return bool(self._signed_files)

    @property
    def has_checks(self) -> bool:
        return bool(self.bounds_review.sets and self.bounds_review.sets.checks)

    @cached_property
    def changes(self) -> dict[str, Change]:
        """By path. With no --head, the change is the files: an edit that is only in the index or HEAD was undone."""
        basis = self.review.basis
        return {
            change.path: change
            for change in self.review.work
            if basis.head or change.difference.where == "file" or change.path in basis.start.absent
        }

    @cached_property
    def _signed_files(self) -> dict[str, Change]:
        """They go on the branches, but are no part of the plan."""
        return {change.path: change for change in self.review.changes if change.is_signed_file}

    @cached_property
    def _old_names(self) -> dict[str, str]:
        """The old path of each renamed file, by its new one."""
        changes = self.changes
        return {
            path: change.old_path for path, change in changes.items() if change.old_path and change.old_path in changes
        }

    def propose(self, progress: ProgressCallback = no_progress) -> SplitPlan:
        if not self.changes:
            raise BoundError(f"Nothing changed ({self.review.basis.describe()}).", "Check --base and --head.")
        refuse_too_many(len(self.changes), "Split a shorter range, with --base and --head.")
        old_names = self._old_names
        files = sorted(self.changes.keys() - old_names.values())
        progress("Reading the change", 0, 0)
        with loading_history(self.repo, self.review.basis.base) as history:
            tree = self.review.contents.tree
            after = codebase_of_tree(tree, self._is_secret, self._contents_after(), progress)
            before = codebase_of_tree(tree, self._is_secret, progress=progress)
            links = links_among(files, after, history.result(), CodeBefore(before, old_names))
        links += _replacement_links(self.changes, old_names)
        existing = [path for path in files if path in after.files]
        facts = SplitFacts(
            cap=self.cap,
            links=links,
            uncounted=frozenset(filter(self._is_companion, files)),
            old_names=old_names,
            status={path: "renamed" if path in old_names else self.changes[path].status for path in files},
            tests=_tests_by_subject(links),
            notes=[*self._notes(), *unread_notes(existing, after)],
            finished=True,
        )
        return propose(files, facts, self._leaks(files, links), progress)

    def make_branches(self, plan: SplitPlan, progress: ProgressCallback = no_progress) -> list[StackedBranch]:
        """Make a branch for each part, each on the one before."""
        basis = self.review.basis
        changes = self.changes | self._signed_files
        edits = {path: change.difference.after for path, change in changes.items()}
        original = revisions.tree_of(self.repo, basis.head or revisions.require_head(self.repo))
        if not basis.head:
            progress("Storing the uncommitted files", 0, 0)
            store_uncommitted(self.review, changes, self._is_secret)
            # Built from HEAD, not from the base as the parts are, so that comparing the two can fail.
            on_disk = {change.path: edits.get(change.path, change.difference.before) for change in self.review.changes}
            original = write_tree(self.repo, original, on_disk, missing_ok=True)
        return make_stack(
            self.repo,
            plan,
            name=self.name,
            base=basis.base,
            edits=edits,
            original=original,
            signed_files=list(self._signed_files),
            progress=progress,
        )

    def review_up_to(self, stacked: StackedBranch) -> Review:
        """Review a branch with all those below it, under the sets that judged the whole change."""
        request = replace(self.review.request, head=f"refs/heads/{stacked.branch}")
        if self.bounds_review is self.review and request.base is not None:
            return judge(self.repo, request)
        sets = self.bounds_review.trusted[0] if self.bounds_review.trusted else None
        return judge(self.repo, replace(request, base=self.review.basis.base), given=sets)

    def _leaks(self, files: Sequence[str], links: Sequence[Link]) -> set[str]:
        leaked = {change.path for change in self.bounds_review.unsigned_leaks}
        leaks = {path for path in files if path in leaked or self._old_names.get(path) in leaked}
        # A file that takes a leak's place would carry that leak's deletion into its own part.
        replacements = {link.then for link in links if link.kind == "place" and link.is_need and link.first in leaks}
        return leaks | replacements

    def _is_secret(self, path: str) -> bool:
        withheld = path in self.changes and self.changes[path].withheld
        return withheld or self.bounds_review.bounds.is_secret(path) or self.review.bounds.is_secret(path)

    def _is_companion(self, path: str) -> bool:
        """A renamed file must be one under both its names."""
        names = {path, self._old_names.get(path, path)}
        return all(self.bounds_review.bounds.set_of(name) == "companion" for name in names)

    def _contents_after(self) -> dict[str, bytes | None]:
        """The changed files, for the import graph: None for one that is gone, and empty for one that it never reads."""
        contents: dict[str, bytes | None] = {}
        to_read = []
        for path, change in self.changes.items():
            entry = change.difference.after
            contents[path] = b"" if entry else None
            if entry and entry.is_file and affects_imports(path) and not self._is_secret(path):
                to_read.append((path, change.difference.versions[0]))
        for (path, _), content in zip(to_read, self.review.contents.read(to_read, MOST_BYTES), strict=True):
            contents[path] = b"\0" if content.data is None else content.data  # as if binary, so that a note names it
        return contents

    def _notes(self) -> Iterator[str]:
        judged = self.bounds_review
        if not judged.trusted and judged.team:
            yield "The change has no ticket, so only what the team sets freeze is known to leak."
        elif not judged.trusted:
            yield "No sets are declared at the base, so leaks cannot be told from the rest."
        elif judged.verdict == "B_FREEZE_TESTS":
            yield f"{judged.verdict}, whatever the split: {judged.summary}"
        if before_seal := sorted(self.changes.keys() - {change.path for change in judged.changes}):
            yield f"Changed before the seal, so not judged, but part of the branches: {some(before_seal)}."
        if self.max_files and self.max_files > self.cap:
            yield f"--max {self.max_files} is above the declared cap, so the cap of {self.cap} holds."
        if judged.signed_ticket:
            yield (
                "The signed ticket is in the first part, and merging that spends it. For each later part, a signer "
                "runs `boundtui declare --branch NAME`, and the part's commit is cherry-picked onto that branch."
            )
        if judged.signed_off:
            yield "A sign-off covers the whole change, so it counts only on the last branch."
        if undone := sorted({change.path for change in self.review.work} - self.changes.keys()):
            yield f"Changed in the index or HEAD but not in the files, and so in no part: {some(undone)}."


def _replacement_links(changes: Mapping[str, Change], old_names: Mapping[str, str]) -> Iterator[Link]:
    """Where a file became a folder, or a folder became a file, the old must go before the new can come."""
    new_names = {old: new for new, old in old_names.items()}
    for path, change in changes.items():
        for folder in folders_above(path):
            if folder not in changes:
                continue
            removed, added = (path, folder) if change.status == "deleted" else (folder, path)
            first = new_names.get(removed, removed)
            if first != added:
                why = f"takes the place of {name_of(removed)}"
                back = f"makes way for {name_of(added)}"
                yield Link(
                    then=added, first=first, kind="place", order=NEW, weight=_REPLACEMENT_WEIGHT, why=why, back=back
                )


def _tests_by_subject(links: Sequence[Link]) -> dict[str, list[str]]:
    """For each changed file, the changed tests that import it or are named after it."""
    tests: dict[str, set[str]] = {}
    for link in links:
        if link.kind in ("import", "test") and is_test_file(link.then) and not is_test_code(link.first):
            tests.setdefault(link.first, set()).add(link.then)
    return {path: sorted(found) for path, found in tests.items()}
