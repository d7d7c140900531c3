"""Tests that were moved to where their runner does not look."""

import re
from collections import defaultdict
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Surroundings
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.languages.tree import brief
from boundtui.paths import folders_above
from boundtui.text import file_text, some

# For a file's suffix, the paths that its usual runners never enter.
_NEVER_ENTERED = {
    ".py": r"(?:^|/)(?:build|dist|venv|node_modules|CVS|_darcs|\.[^/]+|[^/]+\.egg)/",
    ".go": r"(?:^|/)(?:[_.][^/]*(?:/|$)|(?:vendor|testdata)/)",
    ".java": r"^(?!(?:.*/)?(?:src/\w*(?:[tT]est|it)\w*/(?!resources/)|(?:java)?tests?/))",
    ".rs": r"(?:^|/)(?:target|\.[^/]+)/|^(?!(?:.*/)?(?:src|tests?|benches|examples)/)",
}
_NEVER_ENTERED_BY_OTHERS = r"(?:^|/)(?:node_modules|dist|\.[^/]+)/"
_PYTEST_SETTINGS = ("pytest.ini", "pyproject.toml", "tox.ini", "setup.cfg")


def moved_out_of_reach(pairing: CasePairing, around: Surroundings) -> Iterator[Finding]:
    """One finding for each move. It is medium, since a command may name the new place."""
    moves: dict[tuple[str, str], list[CaseVersion]] = defaultdict(list)
    for old, new in pairing.kept:
        if old.suite.path != new.suite.path:
            moves[old.suite.path, new.suite.path].append(new)
    for (old_path, path), tests in moves.items():
        if _is_out_of_reach(old_path, path, around):
            names = some([brief(test.case.name) for test in tests])
            message = f"{names} moved from {old_path} to where the runner does not look."
            first = tests[0].case
            yield Finding(path, first.node.line, catalog.TEST_DELETED.id, "medium", message, test=first.name)


def _is_out_of_reach(old_path: str, path: str, around: Surroundings) -> bool:
    never_entered = _NEVER_ENTERED.get("." + path.rpartition(".")[2], _NEVER_ENTERED_BY_OTHERS)
    if re.search(never_entered, path):
        return not re.search(never_entered, old_path)
    if not path.endswith(".py"):
        return False
    folders = _pytest_folders(around)
    return old_path.startswith(folders) and not path.startswith(folders) and not _is_in_other_project(path, around)


def _pytest_folders(around: Surroundings) -> tuple[str, ...]:
    """The `testpaths` at the repository's root, as they are after the change. None, if one is a pattern."""
    from boundtui.findings.rules.runner.formats import UnreadableSettings, leaves, parse_document

    for name in _PYTEST_SETTINGS:
        try:
            document = parse_document(name, file_text(around.after(name) or b""))
        except UnreadableSettings:
            continue
        folders = " ".join(value for key, value in leaves(document) if key.endswith(".testpaths")).split()
        if folders:
            is_plain = not any("*" in folder or folder == "." for folder in folders)
            return tuple(folder.removeprefix("./").rstrip("/") + "/" for folder in folders) if is_plain else ()
    return ()


def _is_in_other_project(path: str, around: Surroundings) -> bool:
    return any(around.after(f"{folder}/pyproject.toml") for folder in folders_above(path) if folder)
