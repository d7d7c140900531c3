"""Edits to a draft of the sets that do what they say, whatever the precedence and the patterns already there."""

from collections.abc import Sequence
from typing import Literal

from boundtui.errors import BoundError
from boundtui.languages.testfiles import is_test_file
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import EntryList, SetEntry, entry_for, normalise_path
from boundtui.sets.file import edited
from boundtui.sets.model import Sets
from boundtui.sets.suggest import entries_for_tests
from boundtui.sets.survey import Survey

Target = Literal["write", "companion", "read", "frozen", "none"]

LIST_OF = {"write": "write", "companion": "companions", "read": "read", "frozen": "frozen"}
# The lists that would outrank a target, or overlap with it.
_RIVALS: dict[Target, tuple[str, ...]] = {
    "write": ("frozen", "companions"),
    "companion": ("frozen", "write"),
    "read": ("frozen", "write", "companions"),
    "frozen": ("write", "companions"),
    "none": ("frozen", "write", "companions", "read"),
}


def sorted_names(paths: Sequence[str]) -> list[str]:
    """Paths as entries see them. Every `names` below comes from here."""
    return sorted(map(normalise_path, paths))


def parse_entry(text: str) -> SetEntry:
    try:
        return SetEntry(text)
    except ValueError as error:
        problem, _, mend = str(error).partition("; ")
        raise BoundError(f'"{text[:80]}" {problem}.', f"{(mend or 'give another').capitalize()}.") from None


def assign_path(sets: Sets, path: str, target: Target, names: Sequence[str], *, thaw: bool = True) -> Sets:
    """As `assign`, for a file or folder of the tree, whose name may hold what an entry would take for a wildcard."""
    entry = parse_entry(entry_for(path))
    if not entry.literal:
        own = normalise_path(path).removesuffix("/") + "/"
        if others := [name for name in entry.among(names) if not f"{name}/".startswith(own)]:
            raise BoundError(f"No entry can tell {path} from {others[0]}.", "Rename it, or pick its folder.")
    return assign(sets, entry.text, target, names, thaw=thaw)


def assign(sets: Sets, text: str, target: Target, names: Sequence[str], *, thaw: bool = True) -> Sets:
    """Put what an entry matches in one set, and change no other path's.

    Secrets and sets files stay as they are, and without `thaw` so does whatever is frozen.
    """
    entry = parse_entry(text)
    files = list(entry.among(names)) or [entry.path + "/" * entry.folder] * entry.literal
    plain = sets.plain()
    lists = {key: list(plain.get(key, ())) for key in LIST_OF.values()}
    for key in _RIVALS[target]:
        if thaw or key != "frozen":
            lists[key] = _without(lists[key], entry, files)
    if target != "none":
        lists[LIST_OF[target]] = _with(lists[LIST_OF[target]], entry, files)
    if target in ("write", "companion"):
        key = LIST_OF[target]
        lists[key] += _exceptions(Bounds(plain | lists), key, entry, files, names)
    return edited(sets, **{key: texts for key, texts in lists.items() if texts != list(plain.get(key, ()))})


def _covers(entry: SetEntry, other: SetEntry) -> bool:
    return entry.matches(other.path) if entry.literal and other.literal else other.text.removeprefix("!") == entry.text


def _with(texts: list[str], entry: SetEntry, files: Sequence[str]) -> list[str]:
    """Entries for what is not among the files stay: a planned file, or an ignored one that the seal watches."""

    def is_spent(other: SetEntry) -> bool:
        return _covers(entry, other) and (other.negated or any(other.among(files)))

    def suffices(kept: list[str]) -> bool:
        held = EntryList(kept)
        whole = held.holder(entry.path) if entry.literal else entry.text in kept
        return bool(whole) and len(held.among(files)) == len(files)

    if suffices(texts) and not any(one.negated and _covers(entry, one) for one in map(SetEntry, texts)):
        return texts
    kept = [text for text in texts if text == entry.text or not is_spent(SetEntry(text))]
    return kept if suffices(kept) else [*(text for text in kept if text != entry.text), entry.text]


def _without(texts: list[str], entry: SetEntry, files: Sequence[str]) -> list[str]:
    if not EntryList(texts).among(files) and not any(_covers(entry, one) for one in EntryList(texts).literals()):
        return texts
    kept = [text for text in texts if not _covers(entry, SetEntry(text))]
    return [*kept, f"!{entry.text}"] if EntryList(kept).among(files) else kept


def _exceptions(bounds: Bounds, key: str, entry: SetEntry, files: Sequence[str], names: Sequence[str]) -> list[str]:
    """The `!` entries that keep frozen files and secrets out of a writable list, as few as will do."""
    writable: EntryList = getattr(bounds, key)
    by_rule: dict[str, list[str]] = {}
    for name in writable.among(files):
        holder = bounds.frozen.holder(name)
        if (holder or bounds.is_secret(name)) and (name != entry.path or not entry.literal):
            by_rule.setdefault(holder.text if holder else entry_for(name), []).append(name)
    found = []
    for rule, held in by_rule.items():
        anywhere = not SetEntry(rule).literal and "/" not in rule.removeprefix("**/").rstrip("/")
        scoped = f"{entry.path}/**/{rule.removeprefix('**/')}" if anywhere and entry.literal and entry.path else rule
        hit = [name for name in parse_entry(scoped).among(names) if writable.holder(name)]
        exact = set(held) <= set(hit) and all(bounds.set_of(name) in ("frozen", "secret") for name in hit)
        found += [f"!{scoped}"] if exact else [f"!{entry_for(name)}" for name in held]
    return found


def appended(sets: Sets, key: str, text: str) -> Sets:
    """With an entry last in one list, where it decides."""
    return edited(sets, **{key: [*(other for other in getattr(sets, key) or () if other != text), text]})


def removed(sets: Sets, key: str, index: int) -> Sets:
    """An emptied `scoring_tests` would say that there are none, so its key goes too."""
    rest = [text for at, text in enumerate(getattr(sets, key)) if at != index]
    return edited(sets, **{key: rest if rest or key != "scoring_tests" else None})


def describe_fix(facts: Survey) -> str:
    """What `mended` will do about question 2, in a few words."""
    if facts.unfrozen:
        return "freeze these tests"
    if facts.overlap:
        return "take them out of the write set"
    return "drop these entries" if facts.unmatched else "declare that no test scores"


def with_tests_frozen(sets: Sets, facts: Survey, names: Sequence[str]) -> Sets:
    """The one action for a "no" to question 2."""
    if facts.unfrozen:
        for text in entries_for_tests(sorted_names(facts.unfrozen), names, sets.bounds().scores):
            sets = assign(sets, text, "frozen", names)
        return sets
    if facts.overlap:
        lists = {"write": list(sets.write), "companions": list(sets.companions)}
        for path in facts.overlap:
            entry = parse_entry(entry_for(path))
            lists = {key: _without(texts, entry, [normalise_path(path)]) for key, texts in lists.items()}
        return edited(sets, **{key: texts for key, texts in lists.items() if texts or getattr(sets, key)})
    if facts.unmatched:
        return edited(sets, scoring_tests=[t for t in sets.scoring_tests or () if t not in facts.unmatched] or None)
    return edited(sets, scoring_tests=[])


def with_new_tests(sets: Sets, names: Sequence[str]) -> Sets:
    """Let the frozen tests gain test cases."""
    bounds = sets.bounds()
    tests = [name for name in bounds.frozen.among(names) if is_test_file(name) or bounds.scores(name)]
    if not tests:
        raise BoundError("No test is frozen, so none needs leave to grow.", "Plan a new test file instead.")
    return edited(sets, new_tests=entries_for_tests(tests, names))


def touched(before: Sets, after: Sets, names: Sequence[str]) -> set[str]:
    """The names whose set may differ between two drafts."""
    found: set[str] = set()
    for key in (*LIST_OF.values(), "secrets"):
        old, new = getattr(before, key), getattr(after, key)
        differing = set(old) ^ set(new)
        if [text for text in old if text not in differing] != [text for text in new if text not in differing]:
            differing = {*old, *new}  # reordered, and the last match wins
        for text in differing:
            found.update(SetEntry(text).among(names))
    return found
