"""Judging a change as it would merge, when the base has moved on.

Git's merge follows the base's renames, so an edit to a writable file can land on a frozen one. The leak is then that
edit: it is what a restore, an in-bounds branch or a split has to leave out.
"""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from boundtui.languages.testfiles import has_doubtful_name
from boundtui.paths import folders_above
from boundtui.repo import revisions
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.changes.compare import Difference, PathVersion, Where
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.git import Repo
from boundtui.repo.merging import MergeResult, merge_trees, merging_repo, removed_paths, renames_between
from boundtui.repo.objects import FILE, OTHER, SYMLINK, EntryPairs, Tree, TreeEntry, diff_trees
from boundtui.repo.writing import write_blob, write_tree
from boundtui.sets.entries import normalise_path
from boundtui.sets.links import WHOLE_REPOSITORY
from boundtui.sets.survey import survey
from boundtui.text import encode, some
from boundtui.verdict.basis import Basis
from boundtui.verdict.file_facts import facts_of_tree
from boundtui.verdict.review import MERGE_LEAKS, Change, CombinedBounds
from boundtui.verdict.trees import store_reviewed_file

Classify = Callable[[Sequence[Difference], ContentReader], list[Change]]
_Edits = dict[str, TreeEntry | None]

_PLACES: tuple[Where, ...] = ("commit", "index", "file")
_SET_IN_WORDS = {"secret": "a secret", "frozen": "frozen", "read": "read only", "none": "in no set"}


class _Stray(NamedTuple):
    """A path that the merge would change, and must not."""

    path: str
    what: str  # what the merge would do, to follow "it would"
    scoring: bool


def with_merge_leaks(
    changes: Sequence[Change], basis: Basis, contents: ContentReader, bounds: CombinedBounds, classify: Classify
) -> list[Change]:
    """The changes, with each that a merge into the base would carry out of the write set made a leak.

    It is for a range whose base has moved on. A signed-off leak may land on its own path, and nowhere else.
    """
    in_bounds = {change.path: change for change in changes if not change.is_unsigned_leak}
    if not in_bounds:
        return list(changes)
    repo = contents.repo
    tip = revisions.tree_of(repo, basis.tip or "")
    moved = diff_trees(repo, basis.start.tree, tip)
    behind_links = _behind_frozen_links(Tree(repo, tip), moved, bounds)
    now_tests = _writable_files_with_tests(Tree(repo, tip), moved, bounds)
    removed = removed_paths(repo, basis.start.tree, tip)

    strays: dict[str, dict[str, _Stray]] = {}  # by the change that causes them, then by their own path
    for stray in _clashing_new_tests(in_bounds.values(), contents, tip, moved, classify):
        strays[stray.path] = {stray.path: stray}
    if behind_links or now_tests or _could_matter(in_bounds.values(), moved, removed, bounds):
        with merging_repo(repo) as scratch:
            trial = _TrialMerge(scratch, contents, tip, moved, behind_links, now_tests, bounds, classify)
            for edits in _each_state(in_bounds.values(), contents, scratch):
                for cause, stray in trial.strays_of(edits):
                    strays.setdefault(cause, {}).setdefault(stray.path, stray)
    return [_judged_with(change, list(strays.get(change.path, {}).values()), basis) for change in changes]


def _clashing_new_tests(
    changes: Collection[Change], contents: ContentReader, tip: str, moved: EntryPairs, classify: Classify
) -> list[_Stray]:
    """New tests that only the base's other files rule out. Their own files merge as they are, so none is tried."""
    gained = [change.difference for change in changes if change.set == "frozen" and change.path not in moved]
    if not gained or not moved:
        return []
    at_tip = ContentReader(contents.repo, replace(contents.start, tree=tip)).insisting()
    what = "let a new test take the place of something that the base has gained"
    return [_Stray(change.path, what, change.scoring) for change in classify(gained, at_tip) if change.leak]


def _behind_frozen_links(tip: Tree, moved: EntryPairs, bounds: CombinedBounds) -> dict[str, str]:
    """The writable files and folders (ending in /) that a frozen path leads to at the tip, each with that path."""
    if not any(new and new.mode == SYMLINK for _, new in moved.values()):
        return {}
    behind = {}
    for one in bounds.all:
        for frozen, openings in survey(one, sorted(tip.paths), facts_of_tree(tip, one)).linked.items():
            behind.update(dict.fromkeys(openings, frozen))
    return behind


def _writable_files_with_tests(tip: Tree, moved: EntryPairs, bounds: CombinedBounds) -> set[str]:
    """Files such as `tests.py`, which score only by their content, where the base has written tests."""
    named = {path for path, (_, new) in moved.items() if new and has_doubtful_name(path) and bounds.is_writable(path)}
    by_name = [one for one in bounds.all if one.scoring_tests is None]
    if not named or not by_name:
        return set()
    return named - facts_of_tree(tip, by_name[0]).not_tests


def _could_matter(changes: Collection[Change], moved: EntryPairs, removed: set[str], bounds: CombinedBounds) -> bool:
    """False when a merge can only put each change at its own path, where it has been judged."""
    entries = [entry for change in changes for _, entry in change.difference.versions]
    if moved and any(entry and entry.mode == SYMLINK for entry in entries):
        return True  # the base may have changed where the link leads
    if shared := [moved[change.path][1] for change in changes if change.path in moved]:
        only_files = all(entry and entry.is_file for entry in [*shared, *filter(None, entries)])
        only_code = all(bounds.is_writable(change.path) and not bounds.scores(change.path) for change in changes)
        if not (only_files and only_code):
            return True
    return folders_clash(changes, moved, removed)


def folders_clash(changes: Collection[Change], moved: EntryPairs, removed: set[str]) -> bool:
    """Whether one side has a file where the other has a folder, or added to a folder that the other may rename."""
    ours = [change.path for change in changes]
    if not _folders_of(ours).isdisjoint([*removed, *moved]) or not _folders_of(moved).isdisjoint(ours):
        return True
    we_deleted = [change.path for change in changes if any(not entry for _, entry in change.difference.versions)]
    they_added = [path for path, (old, _) in moved.items() if old is None]
    return not _folders_of(we_deleted).isdisjoint(_folders_of(they_added))


def _folders_of(paths: Iterable[str]) -> set[str]:
    """Every folder above them but the root, which git never takes for renamed."""
    return {folder for path in paths for folder in folders_above(path) if folder}


def _each_state(changes: Collection[Change], contents: ContentReader, scratch: Repo) -> Iterator[_Edits]:
    """The change as HEAD, the index and the files each have it, since any of them could be what is merged."""
    seen: list[_Edits] = [{}]
    for place in _PLACES:
        edits = {
            change.path: version.entry
            for change in changes
            for version in change.difference.versions
            if version.where == place
        }
        if edits not in seen:
            seen.append(edits)
            yield _stored([change for change in changes if change.path in edits], edits, contents, scratch)


def _stored(changes: Sequence[Change], edits: _Edits, contents: ContentReader, scratch: Repo) -> _Edits:
    """The edits, each with an object that git can read."""
    conversions = conversions_under(contents.repo, contents.start.rules, list(edits))
    writer = replace(scratch, root=contents.repo.root)
    stored = dict(edits)
    for change in changes:
        entry = edits[change.path]
        if entry is None:
            continue
        in_git = any(version.where != "file" and version.entry == entry for version in change.difference.versions)
        if entry.mode == OTHER or (not in_git and (change.withheld or entry.is_unread)):
            # A secret goes into no object store. Any other content shows as well where the file would land.
            stored[change.path] = TreeEntry(FILE, write_blob(scratch, encode(f"Not read: {change.path}\n")))
        elif not in_git:
            stored[change.path] = store_reviewed_file(writer, change.path, entry, conversions[change.path])
    return stored


@dataclass(frozen=True)
class _TrialMerge:
    """Merges edits into the base's tip, and judges what that does to the tip."""

    scratch: Repo
    contents: ContentReader
    tip: str  # a tree
    moved: EntryPairs  # the base's own work since the start
    behind_links: Mapping[str, str]
    now_tests: Collection[str]
    bounds: CombinedBounds
    classify: Classify

    def strays_of(self, edits: _Edits) -> Iterator[tuple[str, _Stray]]:
        """Each stray, with each edited path that causes it."""
        fork = self.contents.start.tree
        merged = merge_trees(self.scratch, fork, self.tip, write_tree(self.scratch, fork, edits, missing_ok=True))
        strays = self._strays(merged, edits)
        if not strays:
            return
        renamed = self._renamed_by_base(edits, strays)
        for stray in strays:
            for cause in _causes(stray.path, edits, renamed, merged):
                yield cause, stray

    def _strays(self, merged: MergeResult, edits: _Edits) -> list[_Stray]:
        strays = {}
        for change in self._changes_to_tip(merged.tree):
            if frozen := self._frozen_link_to(change.path):
                what = f"change {frozen}, which is frozen and now leads to {change.path}"
                strays[change.path] = _Stray(change.path, what, self.bounds.scores(frozen))
            elif self._lands_as_judged(change, edits):
                continue
            elif change.leak or (change.scoring and self.bounds.is_writable(change.path)):
                strays[change.path] = _Stray(change.path, self._describe(change), change.scoring)
        for path in sorted(merged.conflicts):
            if not self.bounds.is_writable(path):
                what = f"leave a conflict in {path}, which is {_SET_IN_WORDS[self.bounds.set_of(path)]}"
                strays[path] = _Stray(path, what, path in self.moved and self.bounds.scores(path))
        return list(strays.values())

    def _changes_to_tip(self, tree: str) -> list[Change]:
        """From the tip, so that none of the base's own work is among them."""
        pairs = sorted(diff_trees(self.scratch, self.tip, tree).items())
        differences = [Difference(path, old, (PathVersion("commit", new),)) for path, (old, new) in pairs]
        start = replace(self.contents.start, tree=self.tip)
        reader = replace(self.scratch, root=self.contents.repo.root)
        changes = self.classify(differences, ContentReader(reader, start).insisting())
        return [replace(change, scoring=True) if change.path in self.now_tests else change for change in changes]

    def _frozen_link_to(self, path: str) -> str | None:
        places = [path, *(f"{folder}/" if folder else WHOLE_REPOSITORY for folder in folders_above(path))]
        return next(filter(None, map(self.behind_links.get, map(normalise_path, places))), None)

    def _lands_as_judged(self, change: Change, edits: _Edits) -> bool:
        after = change.difference.after
        if change.path in self.moved or (after and after.mode == SYMLINK):
            return False
        return change.path in edits and edits[change.path] == after

    def _describe(self, change: Change) -> str:
        verb = {"added": "add", "modified": "change", "deleted": "delete"}[change.status]
        if self.bounds.is_writable(change.path):
            if change.leak:
                return f"make {change.path} a link out of the write set"
            return f"{verb} {change.path}, which is a scoring test there"
        return f"{verb} {change.path}, which is {_SET_IN_WORDS[change.set]}"

    def _renamed_by_base(self, edits: _Edits, strays: Sequence[_Stray]) -> dict[str, str]:
        """The edited path that each stray used to be."""
        gone = {}
        arrived = {}
        for path in [*edits, *(stray.path for stray in strays)]:
            old, new = self.moved.get(path, (None, None))
            if old and not new and path in edits:
                gone[path] = old
            elif new and not old:
                arrived[path] = new
        return renames_between(self.scratch, gone, arrived) if gone and arrived else {}


def _causes(stray: str, edits: _Edits, renamed: Mapping[str, str], merged: MergeResult) -> list[str]:
    """The edited paths that bring a stray about. Never none: where git does not say, the nearest are taken."""
    related = {stray}.union(*(paths for paths in merged.named_together if stray in paths))
    related.update([renamed[path] for path in related if path in renamed])
    if named := [path for path in edits if path in related]:
        return named
    # A folder took a file's place, or the change renamed a folder that the base has added to.
    folders = related.union(*map(folders_above, related))
    for folder in sorted(folders, key=len, reverse=True):
        if inside := [path for path in edits if path.startswith(f"{folder}/")]:
            return inside
    return list(edits)


def _judged_with(change: Change, strays: Sequence[_Stray], basis: Basis) -> Change:
    """The change as a leak, if it causes any stray."""
    if change.leak:  # it is signed off
        strays = [stray for stray in strays if stray.path != change.path]
    if not strays:
        return change
    base = basis.base_name
    reason = (
        f"{change.reason}, but {base} has moved on, and merging it would {some([stray.what for stray in strays], 3)}; "
        f"rebase onto {base} and keep the change inside the write set"
    )
    scoring = change.scoring or any(stray.scoring for stray in strays)
    return replace(change, leak=True, group=MERGE_LEAKS, reason=reason, scoring=scoring, signed_off=None)
