"""The graph of a set of files: what must come first, and what belongs together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from boundtui.codegraph.codebase import Codebase, Use
from boundtui.codegraph.names import family_of as family_of
from boundtui.codegraph.names import (
    is_distinctive,
    short_names,
    subject_name,
)
from boundtui.codegraph.names import module_name as module_name
from boundtui.languages.outline import changed_symbols
from boundtui.languages.registry import MANIFESTS
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import join, name_of, nearest
from boundtui.text import count, some

# How firmly `first` must not come after `then`. From LAZY up it is a need: only a reported cycle breaks one.
TIE, PREFERRED, LAZY, IMPORT, CHANGED, NEW = range(6)
LinkKind = Literal["import", "symbol", "test", "lock", "history", "place"]

_MANIFESTS = {manifest.name: manifest for manifest in MANIFESTS}
# A commit of more files than this says little about any two of them.
_BULK_COMMIT = 30


@dataclass(frozen=True)
class Link:
    """`then` leans on `first`. `why` completes a sentence about `then`, and `back` one about `first`."""

    then: str
    first: str
    kind: LinkKind
    order: int
    weight: float
    why: str
    back: str

    @property
    def is_need(self) -> bool:
        return self.order >= LAZY


@dataclass(frozen=True)
class CodeBefore:
    """What a finished change started from. `renamed` maps each new name to its old one."""

    codebase: Codebase
    renamed: Mapping[str, str] = field(default_factory=dict)


def links_among(
    paths: Sequence[str], codebase: Codebase, commits: Iterable[Collection[str]] = (), before: CodeBefore | None = None
) -> list[Link]:
    """With `before`, the paths are a finished change, and those missing from `codebase` were deleted."""
    wanted = frozenset(paths)
    present = [path for path in paths if path in codebase.files]
    changed, new = _differences(present, codebase, before) if before else ({}, {})
    links = [_of_use(use, before, changed, new) for use in codebase.uses(present, wanted)]
    links += _by_method(present, codebase, changed if before else None, new)
    if before:
        links += _removals(paths, codebase, before)
    links += [*_tests(paths), *_manifests(paths), *_history(wanted, commits)]
    return links


def _differences(
    paths: list[str], codebase: Codebase, before: CodeBefore
) -> tuple[dict[str, set[str]], dict[str, set[str]]]:
    """For each file, the names whose definitions changed, and those among them that are new."""
    olds = before.codebase.files.outlines(before.renamed.get(path, path) for path in paths)
    changed: dict[str, set[str]] = {}
    new: dict[str, set[str]] = {}
    for path, after in codebase.files.outlines(paths).items():
        old = olds.get(before.renamed.get(path, path))
        had = old.defines | old.methods | {item.binds for item in old.imports} if old else frozenset()
        has = after.defines | after.methods | {item.binds for item in after.imports if item.forwards}
        new[path] = set(has - had)
        changed[path] = new[path] | {symbol.name for symbol in (changed_symbols(old, after) if old else ())}
    return changed, new


def _of_use(use: Use, before: CodeBefore | None, changed: Mapping[str, set[str]], new: Mapping[str, set[str]]) -> Link:
    added = before is not None and use.used not in before.codebase.files
    touched = use.names & changed.get(use.used, set())
    if added or use.names & new.get(use.used, set()):
        order = NEW
    elif touched:
        order = CHANGED
    else:
        order = {"lazy": LAZY, "mod": PREFERRED}.get(use.kind, IMPORT)
    weight = {NEW: 4.0, CHANGED: 6.0, IMPORT: 1.0 if before else 3.0}.get(order, 1.0)
    used, user = short_names(use.used, use.user)
    if use.kind == "mod":
        why, back = f"declares the module {used}", f"declared by {user}"
    elif touched or use.kind == "package":
        names = some(sorted(touched or use.names), 2)
        why, back = f"uses {names} of {used}", f"{user} uses its {names}"
    else:
        why, back = f"imports {used}", f"imported by {user}"
    return Link(use.user, use.used, "import", order, weight, why, back)


def _by_method(
    paths: list[str], codebase: Codebase, changed: Mapping[str, set[str]] | None, new: Mapping[str, set[str]]
) -> Iterator[Link]:
    """A method is called with no import of its file. Only a new name, defined once, is evidence enough for a need."""
    outlines = codebase.files.outlines(paths)
    definers: dict[str, list[str]] = {}
    for path, outline in outlines.items():
        for name in filter(is_distinctive, outline.methods if changed is None else outline.methods & changed[path]):
            definers.setdefault(name, []).append(path)
    for path, outline in outlines.items():
        called: dict[str, list[str]] = {}
        for name in sorted((outline.members - outline.methods) & definers.keys()):
            for other in definers[name] if len(definers[name]) <= 3 else ():
                if family_of(other) == family_of(path) and (is_test_code(path) or not is_test_code(other)):
                    called.setdefault(other, []).append(name)
        for other, names in called.items():
            fresh = new.get(other, set()).intersection(names)
            order = NEW if any(len(definers[name]) == 1 for name in fresh) else PREFERRED
            (caller, called_file), listed = short_names(path, other), some(names, 2)
            why, back = f"calls {listed} of {called_file}", f"{caller} calls its {listed}"
            yield Link(path, other, "symbol", order, 1.0 if changed is None else 5.0 if fresh else 3.0, why, back)
    # An interface that gains a method builds only together with the types that implement it.
    gained = {
        pair: name
        for name, files in sorted(definers.items())
        for pair in combinations([path for path in files if name in new.get(path, ())] if len(files) <= 6 else (), 2)
    }
    for (one, other), name in gained.items():
        mine, theirs = short_names(one, other)
        yield Link(one, other, "symbol", TIE, 8.0, f"gains {name}, like {theirs}", f"gains {name}, like {mine}")


def _removals(paths: Sequence[str], codebase: Codebase, before: CodeBefore) -> Iterator[Link]:
    """A file or a name goes away only after its last user has stopped using it."""
    now_called = {old: path for path, old in before.renamed.items()}
    olds = frozenset(before.renamed.get(path, path) for path in paths)
    for use in before.codebase.uses(sorted(olds), olds):
        user, used = now_called.get(use.user, use.user), now_called.get(use.used, use.used)
        after = codebase.files.outline(used)
        kept = after.defines | {item.binds for item in after.imports}
        gone = (use.names & before.codebase.files.outline(use.used).defines) - kept
        if use.used not in codebase.files:
            what = "it" if used == use.used else "its old name"
        elif gone:
            what = f"its {some(sorted(gone), 2)}"
        else:
            continue
        why = f"goes after {name_of(user)}, which used {what}"
        yield Link(used, user, "import", NEW, 4.0, why, f"stops using {name_of(use.used)}")


def _tests(paths: Sequence[str]) -> Iterator[Link]:
    subjects: dict[tuple[object, str], list[str]] = {}
    for path in paths:
        if not is_test_code(path):
            subjects.setdefault((family_of(path), module_name(path).lstrip("_")), []).append(path)
    for test in filter(is_test_file, paths):
        if subject := nearest(test, subjects.get((family_of(test), subject_name(test).lstrip("_")), ())):
            yield Link(
                test, subject, "test", PREFERRED, 12.0, f"tests {name_of(subject)}", f"tested by {name_of(test)}"
            )


def _manifests(paths: Sequence[str]) -> Iterator[Link]:
    wanted = frozenset(paths)
    for manifest in (path for path in paths if name_of(path) in _MANIFESTS):
        name, folders = name_of(manifest), manifest.split("/")[:-1]
        # A workspace keeps one lock file at its top, for all its members.
        places = (
            join(*folders[:size], lock) for size in range(len(folders), -1, -1) for lock in _MANIFESTS[name].locks
        )
        if lock := next((place for place in places if place in wanted), None):
            yield Link(lock, manifest, "lock", PREFERRED, 20.0, f"locks {name}", f"locked by {name_of(lock)}")
        prefix = manifest.removesuffix(name)
        for path in paths:
            if path.startswith(prefix) and path.endswith(_MANIFESTS[name].builds):
                yield Link(path, manifest, "place", PREFERRED, 0.0, f"is built by {name}", "comes before its code")


def _history(wanted: frozenset[str], commits: Iterable[Collection[str]]) -> Iterator[Link]:
    alone: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for commit in commits:
        if len(commit) <= _BULK_COMMIT:
            ours = sorted(wanted.intersection(commit))
            alone.update(ours)
            together.update(combinations(ours, 2))
    for (one, other), times in sorted(together.items()):
        # Shared over all, so that a changelog, which changes with everything, is tied to nothing.
        share = times / (alone[one] + alone[other] - times)
        if times >= 2 and share >= 0.15:
            often = count(times, "commit")
            mine, theirs = short_names(one, other)
            why, back = f"changed with {theirs} in {often}", f"changed with {mine} in {often}"
            yield Link(one, other, "history", TIE, 4.0 * share, why, back)
