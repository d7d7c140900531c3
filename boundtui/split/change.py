"""Splitting a finished change. What is a leak was decided by the review, and nothing here changes that."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

from boundtui.codegraph.files import MOST_BYTES, ProgressCallback, no_progress
from boundtui.codegraph.links import NEW, CodeBefore, Link, links_among
from boundtui.codegraph.sources import codebase_of_tree
from boundtui.errors import BoundError
from boundtui.languages.imports_registry import steers_imports
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import folders_above, name_of
from boundtui.repo import revisions
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, blob_id, blob_sizes
from boundtui.repo.worktree.files import LARGE
from boundtui.repo.writing import write_blob, write_tree
from boundtui.split.plan import SplitFacts, SplitPlan, propose
from boundtui.split.prepare import history_of, reading_notes, refuse_too_many
from boundtui.split.stack import StackedBranch, stack
from boundtui.text import some
from boundtui.verdict.judge import judge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, Review
from boundtui.verdict.seal import load_seal

DEFAULT_CAP = 8
_COMMIT_IT = "Commit it or move it away, or split only the commits with --head HEAD."


def finished_change(repo: Repo, request: Request, most: int | None = None) -> "FinishedChange":
    review = judge(repo, request)
    # Sets that were sealed and never committed are not at the base, but they still say what leaked.
    sealed = not review.trusted and request.head is None and load_seal(repo.root)
    return FinishedChange(review, judge(repo, Request()) if sealed else review, most)


def change_under_review(review: Review) -> "FinishedChange":
    """Branches start at a commit, so a sealed session is split from the commit that it was sealed at."""
    if review.basis.mode != "sealed":
        return FinishedChange(review, review)
    return FinishedChange(judge(review.repo, Request(base=review.basis.base), given=review.trusted[0]), review)


@dataclass(frozen=True)
class FinishedChange:
    """`review` is of a range, and gives the files. `ruling` gives the sets and the leaks; mostly it is the same."""

    review: Review
    ruling: Review
    most: int | None = None

    @property
    def repo(self) -> Repo:
        return self.review.repo

    @property
    def name(self) -> str:
        basis = self.review.basis
        head = basis.judged_branch
        return self.ruling.ticket or head or "change"

    @property
    def cap(self) -> int:
        """`most` can lower a declared cap, but not raise it: the diff exists."""
        caps = [one.sets.max_write_files for one in self.ruling.trusted]
        return min([*caps, self.most] if self.most else caps, default=DEFAULT_CAP)

    @property
    def has_checks(self) -> bool:
        return bool(self.ruling.sets and self.ruling.sets.checks)

    @cached_property
    def changes(self) -> dict[str, Change]:
        """Up to now, the change is the files: an edit that is only in the index or in HEAD has been undone."""
        basis = self.review.basis
        return {
            change.path: change
            for change in self.review.changes
            if basis.head or change.difference.where == "file" or change.path in basis.start.absent
        }

    def propose(self, progress: ProgressCallback = no_progress) -> SplitPlan:
        changes = self.changes
        if not changes:
            raise BoundError(f"Nothing changed ({self.review.basis.describe()}).", "Check --base and --head.")
        refuse_too_many(len(changes), "Split a shorter range, with --base and --head.")
        olds = {path: old for path, change in changes.items() if (old := change.old_path) and old in changes}
        files = sorted(changes.keys() - set(olds.values()))
        progress("Reading the change", 0, 0)
        with history_of(self.repo, self.review.basis.base) as commits:
            tree = self.review.contents.tree
            after = codebase_of_tree(tree, self._is_secret, self._texts_after(), progress)
            before = codebase_of_tree(tree, self._is_secret, progress=progress)
            links = links_among(files, after, commits(), CodeBefore(before, olds))
        links += _ways_cleared(changes, olds)
        leaked = {change.path for change in self.ruling.leaks}
        leaks = {path for path in files if path in leaked or olds.get(path) in leaked}
        # A file that takes a leak's place would carry that leak's deletion into its own part.
        leaks |= {link.then for link in links if link.kind == "place" and link.is_need and link.first in leaks}
        facts = SplitFacts(
            self.cap,
            links,
            free=frozenset(
                path for path in files if self._is_companion(path) and self._is_companion(olds.get(path, path))
            ),
            renamed=olds,
            status={path: "renamed" if path in olds else changes[path].status for path in files},
            tests=_changed_tests(links),
            notes=[*self._notes(), *reading_notes([path for path in files if path in after.files], after)],
            finished=True,
        )
        return propose(files, facts, leaks, progress)

    def make_branches(self, plan: SplitPlan, progress: ProgressCallback = no_progress) -> list[StackedBranch]:
        basis = self.review.basis
        edits = {path: change.difference.after for path, change in self.changes.items()}
        original = revisions.tree_of(self.repo, basis.head or revisions.require_head(self.repo))
        if not basis.head:
            progress("Storing the uncommitted files", 0, 0)
            self._store_uncommitted()
            # Built from HEAD, not from the base as the parts are, so that comparing the two can fail.
            on_disk = {change.path: edits.get(change.path, change.difference.before) for change in self.review.changes}
            original = write_tree(self.repo, original, on_disk, missing_ok=True)
        return stack(self.repo, plan, basis.base, edits, original, self.name, progress)

    def review_up_to(self, made: StackedBranch) -> Review:
        """A branch with all those below it, under the sets that ruled the whole change."""
        request = replace(self.review.request, head=f"refs/heads/{made.branch}")
        if self.ruling is self.review and request.base is not None:
            return judge(self.repo, request)
        given = self.ruling.trusted[0] if self.ruling.trusted else None
        return judge(self.repo, replace(request, base=self.review.basis.base), given=given)

    def _is_secret(self, path: str) -> bool:
        withheld = path in self.changes and self.changes[path].withheld
        return withheld or self.ruling.judges.is_secret(path) or self.review.judges.is_secret(path)

    def _is_companion(self, path: str) -> bool:
        return self.ruling.judges.set_of(path) == "companion"

    def _texts_after(self) -> dict[str, bytes | None]:
        """Empty for a file that no import can come from, and None for one that is gone."""
        texts: dict[str, bytes | None] = {
            path: b"" if change.difference.after else None for path, change in self.changes.items()
        }
        wanted = [
            (path, change.difference.versions[0])
            for path, change in self.changes.items()
            if (entry := change.difference.after)
            and entry.is_file
            and steers_imports(path)
            and not self._is_secret(path)
        ]
        for (path, _), content in zip(wanted, self.review.contents.read(wanted, MOST_BYTES), strict=True):
            texts[path] = b"\0" if content.data is None else content.data
        return texts

    def _notes(self) -> Iterator[str]:
        ruling = self.ruling
        if not ruling.trusted:
            yield "No sets are declared at the base, so leaks cannot be told from the rest."
        elif ruling.verdict == "B_FREEZE_TESTS":
            yield f"{ruling.verdict}, whatever the split: {ruling.summary}"
        if earlier := sorted(self.changes.keys() - {change.path for change in ruling.changes}):
            yield f"Changed before the seal, so not judged, but part of the branches: {some(earlier)}."
        if self.most and self.most > self.cap:
            yield f"--max {self.most} is above the declared cap, so the cap of {self.cap} holds."
        if undone := sorted({change.path for change in self.review.changes} - self.changes.keys()):
            yield f"Changed in the index or HEAD but not in the files, and so in no part: {some(undone)}."

    def _store_uncommitted(self) -> None:
        """Give git the content that is only on disk. Nothing is stored until all of it is known to be fit."""
        entries = {path: entry for path, change in self.changes.items() if (entry := change.difference.after)}
        for path, entry in entries.items():
            if not entry.can_be_committed:
                raise BoundError(f"No branch was made: a commit cannot hold {path} as it is now.", _COMMIT_IT)
        blobs = {path: entry for path, entry in entries.items() if entry.is_blob}
        stored = blob_sizes(self.repo, [entry.id for entry in blobs.values() if entry.id.isalnum()])
        loose = {path: entry for path, entry in blobs.items() if entry.id not in stored}
        if secrets := sorted(filter(self._is_secret, loose)):
            raise BoundError(
                f"No branch was made: {some(secrets)} is secret, and would be put in git's objects.",
                "Move it away, or split only the commits with --head HEAD.",
            )
        conversions = conversions_under(self.repo, self.review.basis.start.rules, loose) if loose else {}
        if filtered := sorted(path for path, conversion in conversions.items() if conversion.filter):
            raise BoundError(f"No branch was made: {some(filtered)} needs a git filter, and none is run.", _COMMIT_IT)
        for data in self._contents(loose).values():
            write_blob(self.repo, data)

    def _contents(self, entries: dict[str, TreeEntry]) -> dict[str, bytes]:
        wanted = [(path, self.changes[path].difference.versions[0]) for path in entries]
        found = {}
        for path, content in zip(entries, self.review.contents.read(wanted, LARGE), strict=True):
            if content.data is None:
                raise BoundError(f"No branch was made: {path} is {content.unread}.", _COMMIT_IT)
            if blob_id(self.repo, content.data) != entries[path].id:
                raise BoundError(f"No branch was made: {path} has changed since the proposal.", "Split again.")
            found[path] = content.data
        return found


def _ways_cleared(changes: dict[str, Change], olds: dict[str, str]) -> Iterator[Link]:
    """A file that became a folder, or a folder that became a file: the old must go before the new can come."""
    now_called = {old: path for path, old in olds.items()}
    for path, change in changes.items():
        for folder in filter(changes.__contains__, folders_above(path)):
            gone, come = (path, folder) if change.status == "deleted" else (folder, path)
            why, back = f"takes the place of {name_of(gone)}", f"makes way for {name_of(come)}"
            if now_called.get(gone, gone) != come:
                yield Link(come, now_called.get(gone, gone), "place", NEW, 20.0, why, back)


def _changed_tests(links: Sequence[Link]) -> dict[str, list[str]]:
    found: dict[str, set[str]] = {}
    for link in links:
        if link.kind in ("import", "test") and is_test_file(link.then) and not is_test_code(link.first):
            found.setdefault(link.first, set()).add(link.then)
    return {path: sorted(tests) for path, tests in found.items()}
