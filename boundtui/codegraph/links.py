"""The links between the files of a ticket or a change: what must come first, and what belongs together."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import combinations
from typing import Literal

from boundtui.codegraph.codebase import Codebase, Use
from boundtui.codegraph.names import family_of, is_distinctive, short_names
from boundtui.codegraph.subjects import subjects_of
from boundtui.languages.outline import Outline, changed_symbols
from boundtui.languages.registry import MANIFESTS
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import folders_above, join, name_of
from boundtui.text import count, some

# A link's order: how firmly `first` must not come after `then`.
TIE = 0  # they belong together, in any order
PREFERRED = 1
# From here up it is a need: only a reported cycle breaks one.
LAZY = 2  # an import inside a function, or for types only
IMPORT = 3
CHANGED = 4  # `then` uses a definition that changed in `first`
NEW = 5  # `then` cannot work before `first` is there

LinkKind = Literal["import", "symbol", "test", "lock", "history", "place"]

_MANIFESTS = {manifest.name: manifest for manifest in MANIFESTS}
# A method that more files than this define says little about which of them a call means.
_MOST_DEFINERS = 3
# Nor are more files than this, which gain the same method, tied together.
_MOST_IMPLEMENTERS = 6
# A commit of more files than this says little about any two of them.
_BULK_COMMIT = 30
# Two files are tied by history when they share this many commits, and this share of the commits of either.
_FEWEST_COMMITS = 2
_LEAST_SHARE = 0.15


@dataclass(frozen=True)
class Link:
    """One reason for which the file `then` depends on the file `first`, or belongs with it."""

    then: str
    first: str
    kind: LinkKind
    order: int
    weight: float  # how much it counts for keeping the two in one part
    why: str  # completes a sentence about `then`
    back: str  # completes a sentence about `first`
    names: frozenset[str] = frozenset()  # those of `first` that `then` uses

    @property
    def is_need(self) -> bool:
        return self.order >= LAZY


@dataclass(frozen=True)
class CodeBefore:
    """What a finished change started from. `renamed` maps each new name to its old one."""

    codebase: Codebase
    renamed: Mapping[str, str] = field(default_factory=dict)

    def old_path(self, path: str) -> str:
        return self.renamed.get(path, path)


class _Edits:
    """What a finished change did to the names in its files. For a ticket, which has no `before`, it is empty."""

    def __init__(self, paths: Sequence[str], codebase: Codebase, before: CodeBefore | None) -> None:
        self._before = before
        self._new: dict[str, frozenset[str]] = {}
        self._changed: dict[str, frozenset[str]] = {}
        if before is None:
            return
        old_outlines = before.codebase.files.outlines(map(before.old_path, paths))
        for path, outline in codebase.files.outlines(paths).items():
            old = old_outlines.get(before.old_path(path), Outline())
            had = old.defines | old.methods | {item.binds for item in old.imports}
            has = outline.defines | outline.methods | {item.binds for item in outline.imports if item.reexports}
            self._new[path] = has - had
            self._changed[path] = self._new[path] | {symbol.name for symbol in changed_symbols(old, outline)}

    @property
    def is_finished_change(self) -> bool:
        return self._before is not None

    def is_new_file(self, path: str) -> bool:
        return self._before is not None and path not in self._before.codebase.files

    def new_names(self, path: str) -> frozenset[str]:
        return self._new.get(path, frozenset())

    def changed_names(self, path: str) -> frozenset[str]:
        """The names whose definitions were added, edited or removed."""
        return self._changed.get(path, frozenset())


def links_among(
    paths: Sequence[str], codebase: Codebase, commits: Iterable[Collection[str]] = (), before: CodeBefore | None = None
) -> list[Link]:
    """Every link between two of the paths. Each of the `commits` is the files that one recent commit changed.

    With `before`, the paths are a finished change, and those missing from `codebase` were deleted.
    """
    wanted = frozenset(paths)
    present = [path for path in paths if path in codebase.files]
    edits = _Edits(present, codebase, before)
    links = [_import_link(use, edits) for use in codebase.uses(present, wanted)]
    outlines = codebase.files.outlines(present)
    definers = _method_definers(outlines, edits)
    links += _call_links(outlines, definers, edits)
    links += _implementer_links(definers, edits)
    if before:
        links += _removal_links(paths, codebase, before)
    links += _test_links(paths, codebase, edits)
    links += _manifest_links(paths)
    links += _history_links(wanted, commits)
    return links


def _import_link(use: Use, edits: _Edits) -> Link:
    changed = use.names & edits.changed_names(use.used)
    used, user = short_names(use.used, use.user)
    if use.kind == "mod":
        why = f"declares the module {used}"
        back = f"declared by {user}"
    elif changed or use.kind == "package":
        names = some(sorted(changed or use.names), 2)
        why = f"uses {names} of {used}"
        back = f"{user} uses its {names}"
    else:
        why = f"imports {used}"
        back = f"imported by {user}"
    order, weight = _order_and_weight(use, edits)
    return Link(use.user, use.used, "import", order, weight=weight, why=why, back=back, names=use.names)


def _order_and_weight(use: Use, edits: _Edits) -> tuple[int, float]:
    if edits.is_new_file(use.used) or use.names & edits.new_names(use.used):
        return NEW, 4.0
    if use.names & edits.changed_names(use.used):
        return CHANGED, 6.0
    if use.kind == "lazy":
        return LAZY, 1.0
    if use.kind == "mod":
        return PREFERRED, 1.0
    # In a finished change, an import of something that did not change says little.
    return IMPORT, (1.0 if edits.is_finished_change else 3.0)


def _method_definers(outlines: Mapping[str, Outline], edits: _Edits) -> dict[str, list[str]]:
    """For each method with a distinctive name, the files that define it: in a finished change, that changed it."""
    definers: dict[str, list[str]] = {}
    for path, outline in outlines.items():
        methods = outline.methods
        if edits.is_finished_change:
            methods &= edits.changed_names(path)
        for name in filter(is_distinctive, methods):
            definers.setdefault(name, []).append(path)
    return definers


def _call_links(outlines: Mapping[str, Outline], definers: Mapping[str, list[str]], edits: _Edits) -> Iterator[Link]:
    """A method is called with no import of its file. Only a new name, defined once, is evidence enough for a need."""
    for path, outline in outlines.items():
        for definer, names in _methods_called(path, outline, definers).items():
            new_names = edits.new_names(definer).intersection(names)
            order = NEW if any(len(definers[name]) == 1 for name in new_names) else PREFERRED
            if new_names:
                weight = 5.0
            elif edits.is_finished_change:
                weight = 3.0
            else:
                weight = 1.0
            caller, called = short_names(path, definer)
            listed = some(names, 2)
            why = f"calls {listed} of {called}"
            yield Link(path, definer, "symbol", order, weight=weight, why=why, back=f"{caller} calls its {listed}")


def _methods_called(path: str, outline: Outline, definers: Mapping[str, list[str]]) -> dict[str, list[str]]:
    """For each other file, those of its methods that this one seems to call."""
    called: dict[str, list[str]] = {}
    for name in sorted((outline.members - outline.methods) & definers.keys()):
        if len(definers[name]) > _MOST_DEFINERS:
            continue
        for definer in definers[name]:
            if family_of(definer) == family_of(path) and (is_test_code(path) or not is_test_code(definer)):
                called.setdefault(definer, []).append(name)
    return called


def _implementer_links(definers: Mapping[str, list[str]], edits: _Edits) -> Iterator[Link]:
    """An interface that gains a method builds only together with the types that implement it."""
    gained: dict[tuple[str, str], str] = {}
    for name, paths in sorted(definers.items()):
        if len(paths) <= _MOST_IMPLEMENTERS:
            gainers = [path for path in paths if name in edits.new_names(path)]
            gained.update(dict.fromkeys(combinations(gainers, 2), name))
    for (path, other), name in gained.items():
        if is_test_code(path) and is_test_code(other):
            continue  # two tests with a helper of one name
        path_name, other_name = short_names(path, other)
        why = f"gains {name}, like {other_name}"
        yield Link(path, other, "symbol", TIE, weight=8.0, why=why, back=f"gains {name}, like {path_name}")


def _removal_links(paths: Sequence[str], codebase: Codebase, before: CodeBefore) -> Iterator[Link]:
    """A file or a name goes away only after its last user has stopped using it."""
    new_paths = {old: path for path, old in before.renamed.items()}
    old_paths = frozenset(map(before.old_path, paths))
    for use in before.codebase.uses(sorted(old_paths), old_paths):
        user = new_paths.get(use.user, use.user)
        used = new_paths.get(use.used, use.used)
        outline = codebase.files.outline(used)
        kept = outline.defines | {item.binds for item in outline.imports}
        removed = (use.names & before.codebase.files.outline(use.used).defines) - kept
        if use.used not in codebase.files:
            what = "it" if used == use.used else "its old name"
        elif removed:
            what = f"its {some(sorted(removed), 2)}"
        else:
            continue
        why = f"goes after {name_of(user)}, which used {what}"
        yield Link(used, user, "import", NEW, weight=4.0, why=why, back=f"stops using {name_of(use.used)}")


def _test_links(paths: Sequence[str], codebase: Codebase, edits: _Edits) -> Iterator[Link]:
    for test, subject in subjects_of(paths, codebase, edits.changed_names).items():
        subject_name, test_name = short_names(subject, test)
        why = f"tests {subject_name}"
        yield Link(test, subject, "test", PREFERRED, weight=12.0, why=why, back=f"tested by {test_name}")


def _manifest_links(paths: Sequence[str]) -> Iterator[Link]:
    """A manifest goes with its lock file, and before the code that it builds."""
    wanted = frozenset(paths)
    for path in paths:
        manifest = _MANIFESTS.get(name_of(path))
        if manifest is None:
            continue
        if lock := _nearest_lock(path, manifest.locks, wanted):
            why = f"locks {manifest.name}"
            yield Link(lock, path, "lock", PREFERRED, weight=20.0, why=why, back=f"locked by {name_of(lock)}")
        project = path.removesuffix(manifest.name)
        why = f"is built by {manifest.name}"
        for code in paths:
            if code.startswith(project) and code.endswith(manifest.builds):
                yield Link(code, path, "place", PREFERRED, weight=0.0, why=why, back="comes before its code")


def _nearest_lock(manifest: str, lock_names: Sequence[str], paths: Collection[str]) -> str | None:
    """A workspace keeps one lock file at its top, for all its members."""
    for folder in folders_above(manifest):
        for name in lock_names:
            if join(folder, name) in paths:
                return join(folder, name)
    return None


def _history_links(wanted: frozenset[str], commits: Iterable[Collection[str]]) -> Iterator[Link]:
    """Files that often changed together belong together."""
    changes: Counter[str] = Counter()
    together: Counter[tuple[str, str]] = Counter()
    for commit in commits:
        if len(commit) <= _BULK_COMMIT:
            changed = sorted(wanted.intersection(commit))
            changes.update(changed)
            together.update(combinations(changed, 2))
    for (path, other), times in sorted(together.items()):
        # A share of the commits of either, so that a changelog, which changes with everything, is tied to nothing.
        share = times / (changes[path] + changes[other] - times)
        if times >= _FEWEST_COMMITS and share >= _LEAST_SHARE:
            often = count(times, "commit")
            path_name, other_name = short_names(path, other)
            why = f"changed with {other_name} in {often}"
            back = f"changed with {path_name} in {often}"
            yield Link(path, other, "history", TIE, weight=4.0 * share, why=why, back=back)
