"""Definitions that were deleted, though a file that did not change still uses them."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit, defined_names
from boundtui.findings.model import Finding, Surroundings
from boundtui.languages.parsing import first_error, outline_of, parse
from boundtui.languages.registry import grammar_of, has_readable_imports
from boundtui.paths import folder_of
from boundtui.text import some

_CONSTANT = r"(?m)^(\w{3,})(?:: [^=\n]+)? = "
_PASSES_NAMES_ON = r"import \*|export \*|::\*;|def __getattr__"
_MOST_FILES = 20  # each costs a search of the repository


def deleted_but_used(edits: Sequence[FileEdit], around: Surroundings) -> Iterator[Finding]:
    """The import graph is asked only about a file that lost a definition."""
    suspects = [(edit, lost) for edit in edits if (lost := _lost_definitions(edit, edits))]
    for edit, lost in suspects[:_MOST_FILES]:
        users = {path: names & lost for path, names in around.untouched_users(edit.old_path).items() if names & lost}
        if users:
            names = sorted(set().union(*users.values()))
            quoted = some([f"`{name}`" for name in names])
            gone, them = ("is gone", "it") if len(names) == 1 else ("are gone", "them")
            uses = "uses" if len(users) == 1 else "use"
            message = f"{quoted} {gone}, but {some(sorted(users), 2)} still {uses} {them}."
            yield Finding(edit.path, _line_of(names[0], edit), catalog.USED_CODE_DELETED.id, "medium", message)


def _lost_definitions(edit: FileEdit, edits: Sequence[FileEdit]) -> set[str]:
    if edit.is_new or not has_readable_imports(edit.old_path):
        return set()
    seem_lost = _seem_defined(edit.removed)
    if not seem_lost or not seem_lost - _seem_defined(edit.added):  # spares most files the parser
        return set()
    if re.search(_PASSES_NAMES_ON, edit.added):
        return set()
    grammar = grammar_of(edit.old_path) or ""
    old = outline_of(edit.before, grammar)
    new = outline_of(edit.after, grammar)
    if old is None or new is None:
        return set()
    lost = set(old.defines - new.defines)
    if lost and first_error(parse(edit.after, grammar)):  # the parser may have missed what is still there
        lost -= _seem_defined(edit.after)
    lost -= {name for item in new.imports for name in (item.binds, item.name)}
    if lost and (old.package or edit.is_deleted):
        # Its users find it anywhere in the package, and a deleted module may have become a folder.
        for other in edits:
            if _shares_package(other, edit, has_package=bool(old.package)):
                lost -= set(re.findall(r"\w+", other.added))
    return lost


def _seem_defined(text: str) -> set[str]:
    return defined_names(text) | set(re.findall(_CONSTANT, text))


def _shares_package(other: FileEdit, edit: FileEdit, has_package: bool) -> bool:
    module = edit.old_path.rpartition(".")[0]
    if other.path.rpartition(".")[0] == module or folder_of(other.path) == module:
        return other is not edit
    return has_package and other is not edit and folder_of(other.path) == folder_of(edit.old_path)


def _line_of(name: str, edit: FileEdit) -> int:
    """Where the definition was, or the end of what is left."""
    lines = enumerate(edit.before.split("\n"), 1)
    was = next((number for number, line in lines if name in _seem_defined(line)), 1)
    return was if edit.is_deleted else min(was, edit.after.count("\n") or 1)
