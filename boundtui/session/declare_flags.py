"""What the flags of `boundtui declare` do to a ticket's sets, with the screen or without."""

from collections.abc import Callable
from dataclasses import dataclass

from boundtui.session.repo_files import RepoFiles
from boundtui.sets import ticket_edits
from boundtui.sets.editing import parse_entry
from boundtui.sets.file import edited, validate_sets
from boundtui.sets.model import Sets, TeamSets
from boundtui.text import some

# In `new_tests` and `extend_tests`, this entry stands for the flag with no value.
ALL_FROZEN_TESTS = ""
VALUE_KEYS = ("ticket", "goal", "max_write_files", "setup")


@dataclass(frozen=True)
class DeclareFlags:
    """What the command line adds to a sets file. Up to `setup`, each field is named after its key there."""

    write: tuple[str, ...] = ()
    read: tuple[str, ...] = ()
    frozen: tuple[str, ...] = ()
    companions: tuple[str, ...] = ()
    scoring_tests: tuple[str, ...] = ()
    secrets: tuple[str, ...] = ()
    new_tests: tuple[str, ...] = ()
    extend_tests: tuple[str, ...] = ()
    ticket: str | None = None
    goal: str | None = None
    max_write_files: int | None = None
    setup: str | None = None
    checks: tuple[str, ...] = ()
    changing_tests: tuple[str, ...] = ()
    dropped: tuple[tuple[str, str], ...] = ()  # each list's key, and an entry
    new: bool = False
    no_scoring_tests: bool = False
    suggest: bool = False
    suggest_write: int = 0  # how many files
    read_neighbours: bool = False
    score_neighbours: bool = False

    def added_to(self, sets: Sets, files: Callable[[], RepoFiles]) -> Sets:
        """The sets with the flags applied. `files` is slow, and is called only for a flag that needs them."""
        if self.new:
            sets = ticket_edits.next_ticket(sets, files().names, files().facts.not_tests)
        if self.suggest:
            sets = files().with_suggestions(sets)
        sets = edited(sets, **self._changed_keys(sets))
        for key, text in dict.fromkeys(self.dropped):
            sets = ticket_edits.without_entry(sets, key, text)
        if self.no_scoring_tests:
            sets = edited(sets, scoring_tests=[])
        if self.suggest_write or self.read_neighbours or self.score_neighbours:
            sets = self._with_graph_edits(sets, files())
        for text in self.checks:
            sets = ticket_edits.with_check(sets, text)
        if ALL_FROZEN_TESTS in self.new_tests:
            sets = ticket_edits.with_growing_tests(sets, "new_tests", files().names)
        if ALL_FROZEN_TESTS in self.extend_tests:
            sets = ticket_edits.with_growing_tests(sets, "extend_tests", files().names)
        for text in self.changing_tests:
            sets = ticket_edits.with_changing_test(sets, parse_entry(text).path, files().names, files().facts.not_tests)
        return sets

    def _with_graph_edits(self, sets: Sets, files: RepoFiles) -> Sets:
        from boundtui.session.declare_graph import GraphEdits

        edits = GraphEdits(files, sets)
        if self.suggest_write:
            sets = edits.with_suggested_write_set(sets, self.suggest_write)
        if self.read_neighbours:
            sets = edits.with_neighbours_readable(sets)
        if self.score_neighbours:
            sets = edits.with_neighbours_scoring(sets)
        return sets

    def _changed_keys(self, sets: Sets) -> dict[str, object]:
        keys = {key: getattr(self, key) for key in VALUE_KEYS if getattr(self, key) is not None}
        for key in ticket_edits.FLAG_OF_LIST:
            added = list(dict.fromkeys(getattr(self, key)))
            if key in ("new_tests", "extend_tests") and ALL_FROZEN_TESTS in added:
                added.remove(ALL_FROZEN_TESTS)
            if added:
                others = [entry for entry in getattr(sets, key) or () if entry not in added]
                keys[key] = [*others, *added]  # last, since the last matching entry wins
        return keys

    def renames(self, sets: Sets) -> bool:
        """Whether the flags give another name to sets that have one."""
        return bool(sets.ticket) and self.ticket not in (None, sets.ticket)


@dataclass(frozen=True)
class BranchFlags:
    """--branch, --base and --key."""

    branch: str | None = None
    base: str | None = None
    key: str | None = None


def empty_ticket(team: TeamSets | None) -> Sets:
    return validate_sets({"write": []} if team else {"write": [], "frozen": []}, team=team)


def kept_from(earlier: Sets, sets: Sets) -> str:
    """What the sets still hold of an earlier ticket's write set and goal, in words. Empty if nothing."""
    kept = []
    if entries := [text for text in earlier.write if text in sets.write]:
        kept.append(f"write set ({some(entries, 8)})")
    if earlier.goal and earlier.goal == sets.goal:
        first_line = earlier.goal.strip().partition("\n")[0]
        kept.append(f'goal ("{first_line[:80]}")')
    return f"{earlier.ticket}'s " + " and ".join(kept) if kept else ""


def settings_kept(earlier: Sets, sets: Sets) -> str:
    """What else the sets still hold of an earlier ticket, in words. Without team sets, that is the project's own."""
    if sets.team is None:
        return ""
    now = sets.plain()
    kept = []
    for key, value in earlier.plain().items():
        if key in ("version", "ticket", "goal", "write") or key not in now:
            continue
        if isinstance(value, list | dict):
            if entries := [entry for entry in value if entry in now[key]]:
                kept.append(f"{key} ({some(entries)})")
            elif key == "scoring_tests" and not now[key]:
                kept.append("scoring_tests (none)")
        elif value == now[key]:
            kept.append(f"{key} ({value})")
    return ", ".join(kept)
