"""Where a symlink leads, and which frozen paths can be changed through one."""

import os
import re
from bisect import bisect_left
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.languages.registry import language_of
from boundtui.paths import folder_of, join, name_of
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import EntryList, SetEntry, normalise_path

WHOLE_REPOSITORY = "./"
_MOST_HOPS = 40
_MOST_NESTED = 1  # linked folders within a linked folder that no entry names
_NEW_NAME = "any~new~file"  # in the paths that are made up to try a list on


class Route(NamedTuple):
    """The way from a path to what it really names."""

    end: str | None  # None outside the repository, or in a circle; empty for the root, or a folder above it
    links: list[str]  # the repository's links on the way
    steps: list[str]  # every path in the repository that the way touches
    went_outside: bool


def follow_links(path: str, target_of: Callable[[str], str | None], root: Path) -> Route:
    """Resolve every link in a path. `target_of` reads the repository's links; those outside it are read from disk."""
    top = list(root.parts[1:])
    reached = list(top)
    ahead = path.split("/")
    links: list[str] = []
    steps: list[str] = []
    went_outside = False
    hops = 0
    while ahead:
        name = ahead.pop(0)
        if name in ("", "."):
            continue
        reached = reached[:-1] if name == ".." else [*reached, name]
        inside = _below(top, reached)
        went_outside = went_outside or inside is None
        if name == ".." or inside == "":
            continue
        target = target_of(inside) if inside else _target_on_disk(Path(root.anchor, *reached))
        steps += [inside] if inside else []
        if target is None:
            continue
        hops += 1
        if hops > _MOST_HOPS:
            return Route(None, links, steps, went_outside)
        if inside:
            links.append(inside)
        reached, target = _start_of_target(target, reached[:-1], root)
        ahead = target.split("/") + ahead
    if _below(reached, top):
        return Route("", links, steps, went_outside=True)
    return Route(_below(top, reached), links, steps, went_outside)


def _below(folder: list[str], names: list[str]) -> str | None:
    """The path from a folder down to `names`. None if they do not lie in it."""
    return "/".join(names[len(folder) :]) if names[: len(folder)] == folder else None


def _start_of_target(target: str, folder: list[str], root: Path) -> tuple[list[str], str]:
    """The folder that a target is read from, and the target from there."""
    if target.startswith(f"{root}/"):
        return list(root.parts[1:]), target.removeprefix(f"{root}/")
    return ([] if os.path.isabs(target) else folder), target


def _target_on_disk(path: Path) -> str | None:
    try:
        return os.readlink(path)
    except (OSError, ValueError):
        return None


def possible_files(entries: EntryList, folder: str) -> Iterator[str]:
    """Paths below a folder that stand for all those which a list might hold there, whether they exist or not."""
    yield join(folder, _NEW_NAME)
    for entry in entries.entries:
        if entry.negated:
            continue
        if not entry.literal:
            names = _example_of(entry).split("/")
            yield from (join(folder, *names[at:]) for at in range(len(names)))
        elif entry.path.startswith(f"{folder}/"):
            yield _example_of(entry)


def _example_of(entry: SetEntry) -> str:
    """A file that an entry matches."""
    path = re.sub(r"\*+", _NEW_NAME, entry.path.replace("**/", "")).replace("?", "x")
    return join(path, _NEW_NAME) if entry.folder else path


def writable_through_links(
    bounds: Bounds, names: Sequence[str], targets: Mapping[str, str | None], root: Path
) -> dict[str, list[str]]:
    """For each frozen or scoring path that a link lays open, the paths that may change it. A folder ends in /.

    `names` are sorted and normalised. `targets` has every link, with None for one that could not be read.
    """
    if not targets:
        return {}
    search = _LinkSearch(bounds, names, targets, root)
    found: dict[str, list[str]] = {}
    for path in sorted(search.protected_paths()):
        for opening in search.openings(path):
            found.setdefault(_without_example(path), []).append(_without_example(opening))
    return {path: list(dict.fromkeys(openings)) for path, openings in found.items()}


def _without_example(path: str) -> str:
    """The folder that a made-up file stands for. A real path comes back as it is."""
    before, made_up, _ = path.partition(_NEW_NAME)
    if not made_up:
        return path
    return f"{folder_of(before)}/" if "/" in before else WHOLE_REPOSITORY


class _LinkSearch:
    """The links of one repository, under one set of bounds."""

    def __init__(self, bounds: Bounds, names: Sequence[str], targets: Mapping[str, str | None], root: Path) -> None:
        self._bounds = bounds
        self._names = names
        self._targets = {normalise_path(link): target for link, target in targets.items()}
        self._links = sorted(self._targets)
        self._root = Path(normalise_path(str(root)))

    def protected_paths(self) -> set[str]:
        """The frozen and scoring paths that are links, or lie behind a linked folder."""
        paths = set(filter(self._is_protected, self._links))
        behind_links = set(self._named_by_entries())
        for link in self._links:
            if link not in paths:
                behind_links.update(self._protected_by_name_of(link))
        for path in filter(self._is_protected, behind_links):
            links = self._follow(path).links
            if links and links[0] not in paths:
                paths.add(path)
        return paths

    def openings(self, path: str) -> Iterator[str]:
        """The paths by which a change could alter what is read at `path`."""
        gains_tests = self._bounds.may_gain_tests(path)
        ahead = [path]
        seen = {path}
        while ahead:
            route = self._follow(ahead.pop())
            self._require_readable(route)
            yield from filter(self._bounds.is_writable, route.links)
            if route.end is None:
                continue
            yield from self._openings_at(route.end, gains_tests=gains_tests)
            yield from self._replaceable_folders(route, route.end)
            further = [link for link in _within(route.end, self._links) if link not in seen]
            seen.update(further)
            ahead += further

    def _replaceable_folders(self, route: Route, end: str) -> Iterator[str]:
        """The folders on the way that a change could turn into links. One that holds the end is settled with it."""
        for folder in filter(self._bounds.is_writable, route.steps):
            files = _within(folder, self._names)
            holds_end = f"{end}/".startswith(f"{folder}/") and (self._exists(end) or _within(end, self._names))
            if not holds_end and all(map(self._bounds.is_writable, files)):
                yield folder

    def _openings_at(self, end: str, *, gains_tests: bool) -> Iterator[str]:
        """Those at the end of a route. A path that may itself gain tests may lead to another that may."""
        bounds = self._bounds

        def may_change(path: str) -> bool:
            may_gain_tests = bounds.may_gain_tests(path) and language_of(path) is not None
            may_gain_tests |= bounds.may_extend_tests(path)  # which admits snapshots and data too
            return bounds.is_writable(path) or (may_gain_tests and not gains_tests)

        if not end:
            if bounds.write.entries or bounds.companions.entries:
                yield WHOLE_REPOSITORY
            return
        is_folder = bool(_within(end, self._names))
        if not is_folder and may_change(end):
            yield end
            return
        yield from filter(may_change, _within(end, self._changeable))
        is_planned_folder = any(entry.path.startswith(f"{end}/") for entry in bounds.write.entries)
        is_named_like_a_file = "." in name_of(end)[1:] and not is_folder and not is_planned_folder
        if self._exists(end) or is_named_like_a_file:
            return
        for entries in (bounds.write, bounds.companions, bounds.new_tests, bounds.extend_tests):
            new_files = [path for path in possible_files(entries, end) if not self._exists(path)]
            if any(map(may_change, new_files)):
                yield f"{end}/"
        if is_folder and bounds.may_gain_tests(join(end, _NEW_NAME)) and not gains_tests:
            yield f"{end}/"

    def _protected_by_name_of(self, link: str) -> Iterator[str]:
        """The paths through a linked folder that are protected because of where the link lies or what it is called."""
        for rest in self._changeable_below(link, _MOST_NESTED):
            if self._is_protected(link + rest) and not self._is_protected(_NEW_NAME + rest):
                yield link + rest

    def _changeable_below(self, link: str, depth: int) -> Iterator[str]:
        """What may change in a linked folder, each as a path from that folder with a / in front."""
        end = self._follow(link).end
        if not end or not _within(end, self._names):
            return
        yield f"/{_NEW_NAME}"
        yield from (path.removeprefix(end) for path in _within(end, self._changeable))
        for inner in _within(end, self._links) if depth else ():
            yield inner.removeprefix(end)
            yield from (inner.removeprefix(end) + rest for rest in self._changeable_below(inner, depth - 1))

    def _named_by_entries(self) -> Iterator[str]:
        for entries in (self._bounds.frozen, self._bounds.scoring_tests):
            for entry in entries.entries if entries else ():
                if not entry.negated:
                    yield entry.path if entry.literal else _example_of(entry)

    @cached_property
    def _changeable(self) -> list[str]:
        """The existing and planned files that a list of writable paths holds, sorted."""
        bounds = self._bounds
        paths = {entry.path for entry in bounds.write.literals() if not entry.matches_any(self._names)}
        for entries in (bounds.write, bounds.companions, bounds.new_tests, bounds.extend_tests):
            paths.update(entries.among(self._names))
        return sorted(paths)

    def _is_protected(self, path: str) -> bool:
        if self._bounds.is_sets_file(path):  # the trusted sets come from a seal or a commit, never through a link
            return False
        return self._bounds.set_of(path) == "frozen" or self._bounds.scores(path)

    def _exists(self, path: str) -> bool:
        at = bisect_left(self._names, path)
        return path in self._names[at : at + 1]

    def _follow(self, path: str) -> Route:
        return follow_links(path, self._target_of, self._root)

    def _target_of(self, path: str) -> str | None:
        """A link that could not be read leads to itself: it is on the route, which has no end."""
        if path not in self._targets:
            return None
        return normalise_path(self._targets[path] or name_of(path))

    def _require_readable(self, route: Route) -> None:
        for link in route.links:
            if self._targets[link] is None:
                raise BoundError(
                    f"A frozen path leads through the link {link}, whose target is not stored here.",
                    "If this is a partial clone, run `git fetch --refetch --no-filter`; otherwise `git fsck`.",
                )


def _within(folder: str, paths: Sequence[str]) -> Sequence[str]:
    """Those of the sorted paths that lie below a folder."""
    return paths[bisect_left(paths, f"{folder}/") : bisect_left(paths, f"{folder}0")]  # "0" follows "/"
