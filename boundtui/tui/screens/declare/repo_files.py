"""What Declare stands on, and what a draft comes to over it. All of it runs off the screen's thread."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.session.declare import DeclareResult, ask_first_questions
from boundtui.sets.bounds import SET_LETTERS, Bounds
from boundtui.sets.editing import affected_names, sorted_names
from boundtui.sets.entries import EntryList, normalise_path
from boundtui.sets.file import validate_sets
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets
from boundtui.sets.suggest import SuggestedEntry, suggest


@dataclass(frozen=True)
class RepoFiles:
    repo: Repo
    place: SetsLocation
    paths: Sequence[str] = field(repr=False)  # the files that a seal would start with, sorted
    ignored: frozenset[str] = field(repr=False)
    names: Sequence[str] = field(repr=False)  # `paths` as entries see them
    suggestions: Sequence[SuggestedEntry]

    @property
    def sets_path(self) -> str | None:
        return self.place.repo_path

    def suggested(self) -> Sets:
        lists = {key: [one.entry for one in self.suggestions if one.set == key] for key in ("read", "write", "frozen")}
        return validate_sets(lists | {"max_write_files": Sets.model_fields["max_write_files"].default})

    @cached_property
    def shown(self) -> list[str]:
        return sorted([*self.paths, *self.ignored])

    @cached_property
    def _reasons(self) -> dict[str, tuple[EntryList, dict[str, str]]]:
        lists = {
            key: {one.entry: one.reason for one in self.suggestions if one.set == key} for key in ("frozen", "read")
        }
        return {key: (EntryList(reversed(reasons)), reasons) for key, reasons in lists.items()}

    def reason(self, path: str, set_name: str) -> str:
        """Why convention would put a file or folder in that set, if it would."""
        if set_name not in self._reasons:
            return ""
        entries, reasons = self._reasons[set_name]
        holder = entries.holder(normalise_path(path))
        return reasons[holder.text] if holder else ""


def load_repo_files(repo: Repo, place: SetsLocation) -> RepoFiles:
    paths, ignored = list_files(repo)
    names = sorted_names(paths)
    return RepoFiles(repo, place, paths, frozenset(ignored), names, suggest(names))


@dataclass(frozen=True)
class Census:
    """The set of every path under one draft."""

    sets: Sets
    by_path: Mapping[str, str] = field(repr=False)
    planned: frozenset[str]
    shown: Sequence[str] = field(repr=False)  # with the planned files
    letters: str = field(repr=False)  # one for each of `shown`


def answers_for(ground: RepoFiles, sets: Sets) -> DeclareResult:
    return ask_first_questions(sets, ground.sets_path, ground.paths)


def planned_in(ground: RepoFiles, bounds: Bounds) -> frozenset[str]:
    """Writable files that do not exist yet. A planned folder has no file to show."""
    absent = (entry for entry in (*bounds.write.literals(), *bounds.companions.literals()) if not entry.folder)
    return frozenset(entry.path for entry in absent if not any(entry.among(ground.names))) - ground.ignored


def take_census(ground: RepoFiles, sets: Sets, last: Census | None) -> Census:
    """Only the paths that an edit can have moved since `last` are placed again."""
    bounds = sets.bounds(ground.sets_path)
    planned = planned_in(ground, bounds)
    shown = last.shown if last and last.planned == planned else sorted([*ground.shown, *planned])
    stale: Sequence[str] = shown
    if last:
        moved = affected_names(last.sets, sets, ground.names)
        stale = [path for path in shown if path in moved or not path.isascii()] + [*planned, *ground.ignored]
    by_path = {**(last.by_path if last else {}), **{path: SET_LETTERS[bounds.set_of(path)] for path in stale}}
    return Census(sets, by_path, planned, shown, "".join(map(by_path.__getitem__, shown)))
