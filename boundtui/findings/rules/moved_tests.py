"""Tests that were moved to where their runner does not look."""

import re
from collections import defaultdict
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Surroundings
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.languages.language import Language
from boundtui.languages.tree import brief
from boundtui.paths import folders_above
from boundtui.text import file_text, some


def moved_out_of_reach(pairing: CasePairing, around: Surroundings) -> Iterator[Finding]:
    """One finding for each move. It is medium, since a command may name the new place."""
    moves: dict[tuple[str, str], list[CaseVersion]] = defaultdict(list)
    for old, new in pairing.kept:
        if old.suite.path != new.suite.path:
            moves[old.suite.path, new.suite.path].append(new)
    for (old_path, path), tests in moves.items():
        if _is_out_of_reach(old_path, path, tests[0].suite.description, around):
            names = some([brief(test.case.name) for test in tests])
            message = f"{names} moved from {old_path} to where the runner does not look."
            first = tests[0].case
            yield Finding(path, first.node.line, catalog.TEST_DELETED.id, "medium", message, test=first.name)


def _is_out_of_reach(old_path: str, path: str, language: Language, around: Surroundings) -> bool:
    if re.search(language.never_collected, path):
        return not re.search(language.never_collected, old_path)
    folders = _testpaths(language, around)
    if not old_path.startswith(folders) or path.startswith(folders):
        return False
    settings_nearer = (
        f"{folder}/{name}" for folder in folders_above(path) if folder for name in language.testpaths_files
    )
    return not any(map(around.after, settings_nearer))


def _testpaths(language: Language, around: Surroundings) -> tuple[str, ...]:
    """The `testpaths` at the repository's root, as they are after the change. None, if one is a pattern."""
    from boundtui.findings.rules.runner.formats import UnreadableSettings, leaves, parse_document

    for name in language.testpaths_files:
        try:
            document = parse_document(name, file_text(around.after(name) or b""))
        except UnreadableSettings:
            continue
        folders = " ".join(value for key, value in leaves(document) if key.endswith(".testpaths")).split()
        if folders:
            is_plain = not any("*" in folder or folder == "." for folder in folders)
            return tuple(folder.removeprefix("./").rstrip("/") + "/" for folder in folders) if is_plain else ()
    return ()
