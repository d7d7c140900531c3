"""The team sets that `init` proposes for a repository."""

import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from boundtui.paths import folders_above, name_of
from boundtui.sets.bounds import Bounds
from boundtui.sets.check_commands import suggest_checks
from boundtui.sets.entries import entry_for
from boundtui.sets.file import validate_team_sets
from boundtui.sets.links import WHOLE_REPOSITORY
from boundtui.sets.model import TeamSets
from boundtui.sets.prose import is_prose
from boundtui.sets.suggest import suggest
from boundtui.sets.survey import FileFacts, survey

_MAY_GROW = ("tests", "golden data")  # among the reasons of `suggest`
_MOST_LISTED = 3  # more paths than this, all of one name, become a pattern
# Words such as "news" and "history" count only at the root: deeper down they are as often part of the program.
_CHANGELOG = re.compile(
    r"(?:(?:.*/)?(?:change_?log|changes)|history|news|releases|release[-_]notes)\.\w+", re.IGNORECASE
)
_CHANGELOGS_WITH_NO_SUFFIX = ("CHANGELOG", "ChangeLog", "Changelog", "CHANGES", "Changes", "HISTORY", "NEWS")
_FOLDER_OF_PROSE = re.compile(
    r"(?:.*/)?(?:docs?|\.changesets?|changelog\.d|newsfragments)"
    r"|documentation|website|\.?changes|changelogs?|news|release[-_]?notes",
    re.IGNORECASE,
)
_NOT_THE_TEAMS_OWN = re.compile(r"(?:^|/)(?:vendor|_vendor|node_modules|third_party)/")
_PYTEST_SETTINGS = ("pyproject.toml", "pytest.ini", "setup.cfg", "tox.ini")


def propose_team_sets(
    names: Sequence[str], facts: FileFacts, read: Callable[[str], str], signer: str | None = None
) -> TeamSets:
    """Sets on which a ticket that only names source files passes questions 1-3.

    `names` are the repository's files, sorted and normalised. `read` gives the text of one.
    """
    suggested = suggest(names, facts.not_tests)
    frozen = [found.entry for found in suggested if found.set == "frozen"]
    proposal: dict[str, Any] = {
        "read": [found.entry for found in suggested if found.set == "read"],
        "frozen": frozen,
        "extend_tests": [found.entry for found in suggested if found.reason in _MAY_GROW],
        "companions": _companions(names, Bounds({"frozen": frozen}), read),
        "checks": suggest_checks(names, read),
    }
    surveyed = survey(Bounds(proposal), names, facts)
    proposal["companions"] += _exceptions(surveyed.overlap)
    _close_links(proposal, surveyed.linked)
    if signer:
        proposal |= {"strict": True, "signers": [signer]}

    proposal = {key: value for key, value in proposal.items() if value}
    if surveyed.no_tests:
        proposal["scoring_tests"] = []
    return validate_team_sets(proposal)


def _companions(names: Sequence[str], bounds: Bounds, read: Callable[[str], str]) -> list[str]:
    """The changelogs, the README and the folders of docs."""
    free = [name for name in names if not _NOT_THE_TEAMS_OWN.search(name) and _is_text(name, bounds)]
    pages_are_tests = any("--doctest-glob" in read(name) for name in _PYTEST_SETTINGS if name in names)
    entries = list(_changelogs(free))
    if not pages_are_tests:
        entries += [entry_for(name) for name in free if name.lower().startswith("readme.") and "/" not in name]
        entries += _folders_of_prose(free)
    return entries


def _is_text(name: str, bounds: Bounds) -> bool:
    """Whether a file is prose, or a changelog with no suffix at the root, and is neither frozen nor secret."""
    return (is_prose(name) or name in _CHANGELOGS_WITH_NO_SUFFIX) and bounds.set_of(name) == "none"


def _changelogs(names: Sequence[str]) -> Iterator[str]:
    by_name: dict[str, list[str]] = {}
    for path in names:
        is_changelog = path in _CHANGELOGS_WITH_NO_SUFFIX or _CHANGELOG.fullmatch(path)
        if is_changelog and not _folder_of_prose(path):
            by_name.setdefault(name_of(path), []).append(path)
    for name, paths in by_name.items():
        if len(paths) > _MOST_LISTED:
            yield f"**/{name}"
        else:
            yield from map(entry_for, paths)


def _folders_of_prose(names: Sequence[str]) -> Iterator[str]:
    """A pattern for each such folder and each suffix in it. Text files are as often data, so they get none."""
    folders_by_kind: dict[tuple[str, str], set[str]] = {}
    for path in names:
        folder = _folder_of_prose(path)
        suffix = path.rpartition(".")[2]
        if folder and suffix != "txt":
            folders_by_kind.setdefault((name_of(folder), suffix), set()).add(folder)
    for (name, suffix), folders in sorted(folders_by_kind.items()):
        if len(folders) > _MOST_LISTED:
            yield f"**/{name}/**/*.{suffix}"
        else:
            yield from (f"{entry_for(folder + '/')}**/*.{suffix}" for folder in sorted(folders))


def _folder_of_prose(path: str) -> str | None:
    """The outermost folder of docs or of changelog entries above a file."""
    folders = [folder for folder in folders_above(path) if _FOLDER_OF_PROSE.fullmatch(folder)]
    return min(folders, key=len, default=None)


def _close_links(proposal: dict[str, Any], linked: dict[str, list[str]]) -> None:
    """What a frozen link leads to, as AGENTS.md may to README.md, can be no companion and cannot grow."""
    targets = sorted({path for openings in linked.values() for path in openings} - {WHOLE_REPOSITORY})
    bounds = Bounds(proposal)
    for key in ("companions", "extend_tests"):
        held = [path for path in targets if path.endswith("/") or getattr(bounds, key).holder(path)]
        if proposal[key]:
            proposal[key] += _exceptions(held)


def _exceptions(paths: Sequence[str]) -> list[str]:
    return [f"!{entry_for(path)}" for path in paths]
