"""The repository's files and suggested sets, loaded for declaring a ticket."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import Bounds
from boundtui.sets.editing import sorted_names, with_lists
from boundtui.sets.entries import EntryList, normalise_path
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import DEFAULT_CAP, Sets, TeamSets
from boundtui.sets.suggest import SuggestedEntry, suggest
from boundtui.sets.survey import FileFacts
from boundtui.verdict.file_facts import facts_of_tree, facts_on_disk


@dataclass(frozen=True)
class RepoFiles:
    """What is read once, before the screen opens. It never changes, so background jobs can share it."""

    repo: Repo
    location: SetsLocation  # of the sets file being declared
    paths: Sequence[str] = field(repr=False)  # the files that the agent would start with, sorted
    ignored: frozenset[str] = field(repr=False)
    names: Sequence[str] = field(repr=False)  # `paths` in the form that entries are matched against
    facts: FileFacts = field(repr=False)
    suggestions: Sequence[SuggestedEntry]
    team: TeamSets | None = None

    def bounds(self, sets: Sets) -> Bounds:
        """The bounds that these sets would give, once written to `location`."""
        return sets.bounds(self.location.repo_path)

    def planned_files(self, bounds: Bounds) -> frozenset[str]:
        """The writable files that do not exist yet. A planned folder has no file to show."""
        entries = [*bounds.write.literals(), *bounds.companions.literals()]
        absent = {entry.path for entry in entries if not entry.folder and not entry.matches_any(self.names)}
        return frozenset(absent - self.ignored)

    def tree_paths(self, planned: frozenset[str]) -> list[str]:
        """Every file that the tree lists, sorted."""
        return sorted([*self._paths_and_ignored, *planned])

    def suggested_sets(self) -> Sets:
        """The sets to start from when there is no sets file. With team sets, that is an empty ticket."""
        if self.team:
            return validate_sets({"write": []}, team=self.team)
        return validate_sets(
            {
                "read": list(self._reasons["read"]),
                "write": [],
                "frozen": list(self._reasons["frozen"]),
                "max_write_files": DEFAULT_CAP,
            }
        )

    def with_suggestions(self, sets: Sets) -> Sets:
        """Add the missing suggested entries in front of the ticket's own, so that its exceptions still decide."""
        lists = {}
        for key, suggested in self._reasons.items():
            missing = [text for text in suggested if text not in getattr(sets.merged, key)]
            lists[key] = [*missing, *getattr(sets, key)]
        return with_lists(sets, lists)

    def reason_for_entry(self, key: str, text: str) -> str:
        """Why an entry is suggested for a list; empty if it is not."""
        return self._reasons.get(key, {}).get(text, "")

    def reason_for_path(self, path: str, set_name: str) -> str:
        """Why a file or folder is suggested for a set; empty if it is not."""
        if set_name not in self._suggested_lists:
            return ""
        entry = self._suggested_lists[set_name].holder(normalise_path(path))
        return self.reason_for_entry(set_name, entry.text) if entry else ""

    @cached_property
    def _paths_and_ignored(self) -> list[str]:
        return sorted([*self.paths, *self.ignored])

    @cached_property
    def _reasons(self) -> dict[str, dict[str, str]]:
        """For each set, its suggested entries and their reasons."""
        reasons: dict[str, dict[str, str]] = {"frozen": {}, "read": {}}
        for suggestion in self.suggestions:
            reasons[suggestion.set][suggestion.entry] = suggestion.reason
        return reasons

    @cached_property
    def _suggested_lists(self) -> dict[str, EntryList]:
        # Reversed, because the last match wins in a list, and a file owes its reason to the first suggestion.
        return {set_name: EntryList(reversed(entries)) for set_name, entries in self._reasons.items()}


def load_repo_files(repo: Repo, location: SetsLocation, team: TeamSets | None = None) -> RepoFiles:
    """The worktree's files, which a seal starts with."""
    paths, ignored = list_files(repo)
    return _repo_files(repo, location, paths, facts_on_disk(repo.root, paths, ignored), team)


def load_committed_files(repo: Repo, commit: str, location: SetsLocation, team: TeamSets) -> RepoFiles:
    """A commit's files, which a signed ticket starts with."""
    tree = Tree(repo, commit)
    facts = replace(facts_of_tree(tree, team.bounds()), ignored=frozenset())  # those are of the disk
    return _repo_files(repo, location, sorted(tree.paths), facts, team)


def _repo_files(
    repo: Repo, location: SetsLocation, paths: Sequence[str], facts: FileFacts, team: TeamSets | None
) -> RepoFiles:
    names = sorted_names(paths)
    suggestions = suggest(names, facts.not_tests)
    return RepoFiles(
        repo, location, paths=paths, ignored=facts.ignored, names=names, facts=facts, suggestions=suggestions, team=team
    )
