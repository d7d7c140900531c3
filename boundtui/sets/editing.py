"""Edits to the sets that have the effect asked for, whatever patterns the lists already hold.

Every `names` argument is the repository's files, as `sorted_names` returns them. Only the ticket's own lists are
edited: an entry of the team's is taken back with a `!` exception.
"""

from collections.abc import Mapping, Sequence
from typing import Literal

from boundtui.errors import BoundError
from boundtui.sets.bounds import TEAM_SETS_FILE, Bounds
from boundtui.sets.entries import EntryList, SetEntry, entry_for, normalise_path
from boundtui.sets.file import edited, validate_sets
from boundtui.sets.links import WHOLE_REPOSITORY, possible_files
from boundtui.sets.model import Sets
from boundtui.sets.suggest import entries_for_tests
from boundtui.sets.survey import Survey

Target = Literal["write", "companion", "read", "frozen", "none"]

# The key, in a sets file, of the list that puts a path in each set.
LIST_OF: dict[Target, str] = {"write": "write", "companion": "companions", "read": "read", "frozen": "frozen"}
# The lists that would outrank a target, or overlap with it.
_CONFLICTING_LISTS: dict[Target, tuple[str, ...]] = {
    "write": ("frozen", "companions"),
    "companion": ("frozen", "write"),
    "read": ("frozen", "write", "companions"),
    "frozen": ("write", "companions"),
    "none": ("frozen", "write", "companions", "read"),
}


def sorted_names(paths: Sequence[str]) -> list[str]:
    """Paths in the form that entries are matched against: normalised and sorted."""
    return sorted(map(normalise_path, paths))


def inherited(sets: Sets, key: str) -> Sequence[str]:
    """The team's entries, which come before the ticket's own in the list with this key."""
    return getattr(sets.team, key, None) or ()


def with_lists(sets: Sets, lists: Mapping[str, Sequence[str]]) -> Sets:
    """The sets with those of these lists that differ. Beside team sets, one that becomes empty is left out."""
    plain = sets.plain()
    for key, texts in lists.items():
        if tuple(texts) == getattr(sets, key):
            continue
        plain[key] = list(texts)
        if sets.team and not texts and key != "write":
            del plain[key]
    return validate_sets(plain, team=sets.team)


def parse_entry(text: str) -> SetEntry:
    """An entry that the user gave, or a BoundError that says what is wrong with it."""
    try:
        return SetEntry(text)
    except ValueError as error:
        problem, _, remedy = str(error).partition("; ")
        remedy = remedy or "give another"
        raise BoundError(f'"{text[:80]}" {problem}.', f"{remedy.capitalize()}.") from None


def assign_path(sets: Sets, path: str, target: Target, names: Sequence[str], *, unfreeze: bool = True) -> Sets:
    """As `assign`, for a file or folder of the tree, whose name may hold what an entry would take for a wildcard."""
    entry = parse_entry(entry_for(path))
    if not entry.literal:
        prefix = normalise_path(path).removesuffix("/") + "/"
        for name in entry.among(names):
            if not f"{name}/".startswith(prefix):
                raise BoundError(f"No entry can tell {path} from {name}.", "Rename it, or pick its folder.")
    return assign(sets, entry.text, target, names, unfreeze=unfreeze)


def assign(sets: Sets, text: str, target: Target, names: Sequence[str], *, unfreeze: bool = True) -> Sets:
    """Put what an entry matches in one set, and leave every other path in the set that it is in.

    Secrets and sets files stay as they are. Without `unfreeze`, so does whatever is frozen.
    """
    entry = parse_entry(text)
    files = list(entry.among(names))
    if not files and entry.literal:
        files = [entry.path_with_slash]  # planned: it does not exist yet
    lists = {key: list(getattr(sets, key)) for key in LIST_OF.values()}
    for key in _CONFLICTING_LISTS[target]:
        if unfreeze or key != "frozen":
            lists[key] = _excluding(inherited(sets, key), lists[key], entry, files)
    if target != "none":
        key = LIST_OF[target]
        lists[key] = _including(inherited(sets, key), lists[key], entry, files)
        if target in ("write", "companion"):
            own = sets.plain() | lists
            bounds = Bounds(sets.team.beneath(own) if sets.team else own)
            if target == "companion" and entry.literal and not bounds.companion(entry.path):
                lists[key] = _with_last(lists[key], entry.text)  # a pattern matches it, but it is no prose
            lists[key] += _protecting_exceptions(bounds, getattr(bounds, key), entry, files, names)
    return with_lists(sets, lists)


def _covers(entry: SetEntry, other: SetEntry) -> bool:
    """Whether `other` names a path at or below `entry`'s, or is the same pattern. It may be negated."""
    if entry.literal and other.literal:
        return entry.matches(other.path)
    return other.text.removeprefix("!") == entry.text


def _including(team: Sequence[str], texts: list[str], entry: SetEntry, files: Sequence[str]) -> list[str]:
    """A list that holds the entry's `files`, without the entries which that makes redundant."""
    has_exceptions = any(other.negated and _covers(entry, other) for other in map(SetEntry, texts))
    if not has_exceptions and _holds_all([*team, *texts], entry, files):
        return texts
    kept = [text for text in texts if text == entry.text or not _is_redundant(SetEntry(text), entry, files)]
    if _holds_all([*team, *kept], entry, files):
        return kept
    return _with_last(kept, entry.text)


def _holds_all(texts: list[str], entry: SetEntry, files: Sequence[str]) -> bool:
    """Whether a list holds the entry as a whole, and each of its files."""
    entries = EntryList(texts)
    holds_entry = bool(entries.holder(entry.path)) if entry.literal else entry.text in texts
    return holds_entry and len(entries.among(files)) == len(files)


def _is_redundant(other: SetEntry, entry: SetEntry, files: Sequence[str]) -> bool:
    """One that matches none of the files is still needed: it plans a file, or has the seal watch an ignored one."""
    return _covers(entry, other) and (other.negated or other.matches_any(files))


def _excluding(team: Sequence[str], texts: list[str], entry: SetEntry, files: Sequence[str]) -> list[str]:
    """A list that holds none of the entry's `files`. Wider entries stay, and get a `!` exception."""
    entries = EntryList([*team, *texts])
    if not entries.among(files) and not any(_covers(entry, other) for other in entries.literals()):
        return texts
    kept = [text for text in texts if not _covers(entry, SetEntry(text))]
    if EntryList([*team, *kept]).among(files):
        kept.append(f"!{entry.text}")
    return kept


def _protecting_exceptions(
    bounds: Bounds, writable: EntryList, entry: SetEntry, files: Sequence[str], names: Sequence[str]
) -> list[str]:
    """The `!` entries that keep frozen files and secrets out of a writable list, as few as will do."""
    exceptions = []
    for rule, protected in _protected_by_rule(bounds, entry, writable.among(files)).items():
        narrowed = _narrowed(rule, entry)
        excepted = [name for name in parse_entry(narrowed).among(names) if writable.holder(name)]
        takes_out_all = set(protected) <= set(excepted)
        if takes_out_all and all(bounds.set_of(name) in ("frozen", "secret") for name in excepted):
            exceptions.append(f"!{narrowed}")
        else:
            exceptions += [f"!{entry_for(name)}" for name in protected]
    return exceptions


def _protected_by_rule(bounds: Bounds, entry: SetEntry, files: Sequence[str]) -> dict[str, list[str]]:
    """The frozen files and secrets among `files`, by the entry that freezes them or, for a secret, names it."""
    by_rule: dict[str, list[str]] = {}
    for name in files:
        if entry.literal and name == entry.path:
            continue  # it was asked for by name
        if frozen_by := bounds.frozen.holder(name):
            by_rule.setdefault(frozen_by.text, []).append(name)
        elif bounds.is_secret(name):
            by_rule.setdefault(entry_for(name), []).append(name)
    return by_rule


def _narrowed(rule: str, folder: SetEntry) -> str:
    """A pattern that matches at any depth, limited to one folder. Any other rule comes back as it is."""
    pattern = rule.removeprefix("**/")
    matches_anywhere = not SetEntry(rule).literal and "/" not in pattern.rstrip("/")
    if matches_anywhere and folder.literal and folder.path:
        return f"{folder.text.rstrip('/')}/**/{pattern}"
    return rule


def _with_last(texts: Sequence[str], last: str) -> list[str]:
    return [*(text for text in texts if text != last), last]


def add_entry(sets: Sets, key: str, text: str) -> Sets:
    """Put an entry last in one list, where it outranks the others."""
    return edited(sets, **{key: _with_last(getattr(sets, key) or (), text)})


def remove_entry(sets: Sets, key: str, index: int) -> Sets:
    remaining = [text for at, text in enumerate(getattr(sets, key)) if at != index]
    if key == "scoring_tests" and not remaining:
        return edited(sets, scoring_tests=None)  # an empty list would say that no test scores
    return with_lists(sets, {key: remaining})


def describe_fix(survey: Survey) -> str:
    """What `with_tests_frozen` will do, in a few words."""
    if survey.unfrozen:
        return "freeze these tests"
    if survey.overlap:
        return "take them out of the write set"
    if survey.linked:
        return "close what the links lead to"
    if survey.unmatched:
        return "drop these entries"
    return "declare that no test scores"


def with_tests_frozen(sets: Sets, survey: Survey, names: Sequence[str]) -> Sets:
    """Fix the first reason for a "no" to question 2."""
    if survey.unfrozen:
        unfrozen = sorted_names(survey.unfrozen)
        scoring = {*unfrozen, *filter(sets.bounds().scores, names)}
        for text in entries_for_tests(unfrozen, names, only=scoring.__contains__):
            sets = assign(sets, text, "frozen", names)
        return sets
    if survey.overlap:
        return not_writable(sets, survey.overlap)
    if survey.linked:
        return _links_closed(sets, survey.linked)
    if inherited(sets, "scoring_tests") and not set(survey.unmatched).intersection(sets.scoring_tests or ()):
        raise BoundError('The team\'s "scoring_tests" match no file here.', f"Correct them in {TEAM_SETS_FILE}.")
    if survey.unmatched:
        matched = [text for text in sets.scoring_tests or () if text not in survey.unmatched]
        return edited(sets, scoring_tests=matched or None)
    return edited(sets, scoring_tests=[])


def not_writable(sets: Sets, paths: Sequence[str]) -> Sets:
    """Take paths out of the write set and the companions, and change no other list."""
    lists = {key: list(getattr(sets, key)) for key in ("write", "companions")}
    for path in paths:
        entry = parse_entry(entry_for(path))
        for key, texts in lists.items():
            lists[key] = _excluding(inherited(sets, key), texts, entry, [normalise_path(path)])
    return with_lists(sets, lists)


def _links_closed(sets: Sets, linked: Mapping[str, Sequence[str]]) -> Sets:
    """Take what frozen links lead to out of every list that lets it change."""
    lists = {key: list(getattr(sets, key)) for key in ("write", "companions", "new_tests", "extend_tests")}
    for link, openings in linked.items():
        if WHOLE_REPOSITORY in openings:
            raise BoundError(
                f"{link} leads to the whole repository, so nothing could stay writable.",
                "Remove the link, or take it out of frozen.",
            )
        for path in openings:
            entry = parse_entry(entry_for(path))
            for key, texts in lists.items():
                in_force = EntryList([*inherited(sets, key), *texts])
                files = sorted(possible_files(in_force, entry.path)) if entry.folder else [path]
                lists[key] = _excluding(inherited(sets, key), texts, entry, files)
    return with_lists(sets, lists)


def affected_names(before: Sets, after: Sets, names: Sequence[str]) -> set[str]:
    """The names whose set may differ between two versions of the sets."""
    affected: set[str] = set()
    for key in (*LIST_OF.values(), "secrets"):
        for text in _changed_entries(getattr(before.merged, key), getattr(after.merged, key)):
            affected.update(SetEntry(text).among(names))
    return affected


def _changed_entries(old: Sequence[str], new: Sequence[str]) -> set[str]:
    """Those added or removed; or all of them if the rest were reordered, since the last match wins."""
    changed = set(old) ^ set(new)
    old_order = [text for text in old if text not in changed]
    new_order = [text for text in new if text not in changed]
    return changed if old_order == new_order else {*old, *new}
