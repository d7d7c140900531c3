"""Definitions that were deleted, though a file that did not change still uses them."""

import re
from collections.abc import Iterator, Mapping, Sequence, Set
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit, defined_names
from boundtui.findings.expressions import words
from boundtui.findings.model import Finding, Surroundings
from boundtui.findings.rules.damage.used_methods import called_methods, lost_methods
from boundtui.languages.outline import Import, Outline, Symbol
from boundtui.languages.parsing import first_error, outline_of, parse
from boundtui.languages.registry import NAMED_BY_FOLDER, grammar_of, has_readable_imports
from boundtui.paths import folder_of, name_of
from boundtui.text import file_text, some

_CONSTANT = r"(?m)^(\w{3,})(?:: [^=\n]+)? = "
_MACRO_CALL = r"(?m)^\w+! ?[({].*"
_PASSES_NAMES_ON = r"import \*|export \*|::\*;|def __getattr__"
_PASSES_PACKAGE_ON = r"""export \* from ["'][@\w]"""
_MOST_FILES = 20  # each costs a search of the repository


class _Loss(NamedTuple):
    """What one file no longer defines."""

    edit: FileEdit
    names: set[str]  # at the top level
    methods: set[Symbol]


def deleted_but_used(edits: Sequence[FileEdit], around: Surroundings) -> Iterator[Finding]:
    """The import graph is asked only about a file that lost a definition."""
    losses = [loss for edit in edits if (loss := _loss_in(edit, edits))]
    for loss in losses[:_MOST_FILES]:
        users = {}
        for path, taken in around.untouched_users(loss.edit.old_path).items():
            if missing := _missing_for(path, taken, loss, edits, around):
                users[path] = missing
        if users:
            yield _finding(loss.edit, users)


def _finding(edit: FileEdit, users: Mapping[str, set[str]]) -> Finding:
    names = sorted(set().union(*users.values()))
    quoted = some([f"`{name}`" for name in names])
    gone, them = ("is gone", "it") if len(names) == 1 else ("are gone", "them")
    uses = "uses" if len(users) == 1 else "use"
    message = f"{quoted} {gone}, but {some(sorted(users), 2)} still {uses} {them}."
    line = _line_of(names[0].rpartition(".")[2], edit)
    return Finding(edit.path, line, catalog.USED_CODE_DELETED.id, "medium", message)


def may_lose_definitions(edit: FileEdit) -> bool:
    """Told from the text, which spares most files the parser."""
    if edit.is_new or not edit.removed or not has_readable_imports(edit.old_path):
        return False
    return not _seem_defined(edit.removed) <= _seem_defined(edit.added)


def _loss_in(edit: FileEdit, edits: Sequence[FileEdit]) -> _Loss | None:
    if not may_lose_definitions(edit) or re.search(_PASSES_NAMES_ON, edit.added):
        return None
    grammar = grammar_of(edit.old_path) or ""
    old = outline_of(edit.before, grammar)
    new = outline_of(edit.after, grammar)
    if old is None or new is None:
        return None
    names = _lost_names(old, new, edit, edits)
    methods = lost_methods(old, new, edit, edits)
    if (names or methods) and first_error(parse(edit.after, grammar)):  # the parser may have missed what is still there
        names -= _seem_defined(edit.after)
        methods = set()
    return _Loss(edit, names, methods) if names or methods else None


def _lost_names(old: Outline, new: Outline, edit: FileEdit, edits: Sequence[FileEdit]) -> set[str]:
    lost = set(old.defines - new.defines)
    lost -= {name for item in new.imports for name in (item.binds, item.name)}
    lost -= words(" ".join(re.findall(_MACRO_CALL, edit.added)))  # a macro may define it now
    if lost and (old.package or edit.is_deleted):
        # Its users find it anywhere in the package, and a deleted module may have become a folder.
        for other in edits:
            if _shares_package(other, edit, has_package=bool(old.package)):
                lost -= words(other.added) | defined_names(other.after)
    return lost


def _missing_for(user: str, taken: Set[str], loss: _Loss, edits: Sequence[FileEdit], around: Surroundings) -> set[str]:
    """What an untouched file needs and can no longer get. `taken` is what it took from the file."""
    names = loss.names & taken
    if not names and not loss.methods:
        return set()
    text = file_text(around.before(user) or b"")
    offered = {name for name in names if _is_still_offered(name, loss.edit, edits)}
    names -= {name for name in offered if not _imports_directly(user, text, name, loss.edit)}
    methods = {method for method in loss.methods if method.owner in taken}
    return names | {method.qualified_name for method in called_methods(methods, text)}


def _imports_directly(user: str, text: str, name: str, edit: FileEdit) -> bool:
    """Whether it takes the name from the file's own module, rather than from an index that passes it on."""
    outline = outline_of(text, grammar_of(user) or "")
    if outline is None or outline.package:
        return True
    module = _module_of(edit)
    paths = [_path_of(item) for item in outline.imports]
    naming = [path for path in paths if path[-1:] == [name]]
    if naming:
        return any(path[-2:] == [module, name] for path in naming)
    if any(path[-1:] == [module] for path in paths):
        return True
    return bool(re.search(rf"\b{re.escape(module)}(?:\.|::){re.escape(name)}\b", text))


def _path_of(item: Import) -> list[str]:
    """`["shop", "cart", "price"]`, however a language writes that import."""
    module = re.sub(r"(?:/index)?(?:\.[cm]?[jt]sx?)?$", "", item.module)
    name = "" if item.name == "default" else item.name
    return re.findall(r"\w+", f"{module} {name}".replace("-", "_"))


def _is_still_offered(name: str, edit: FileEdit, edits: Sequence[FileEdit]) -> bool:
    """Whether an index that took the name from this file was changed, and now has it from somewhere else."""
    for index in edits:
        if index is edit or words(index.removed).isdisjoint((name, _module_of(edit))):
            continue
        outline = outline_of(index.after, grammar_of(index.path) or "")
        if outline is None:
            continue
        passed_on = {item.binds or item.name for item in outline.imports if item.reexports}
        if name in outline.defines or name in passed_on:
            return True
        if "*" in passed_on and _may_come_by_star(name, index, edits):
            return True
    return False


def _may_come_by_star(name: str, index: FileEdit, edits: Sequence[FileEdit]) -> bool:
    """Whether the change defines it anew, or the index passes on the whole of another package."""
    if any(name in _seem_defined(other.added) for other in edits):
        return True
    return bool(re.search(_PASSES_PACKAGE_ON, index.after))


def _module_of(edit: FileEdit) -> str:
    """The word by which imports name the file: `cart`, for `cart.py` and `cart/mod.rs`."""
    stem = name_of(edit.old_path).partition(".")[0]
    if stem in NAMED_BY_FOLDER:
        stem = name_of(folder_of(edit.old_path))
    return stem.replace("-", "_")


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
    return was if edit.is_deleted else edit.line_within_new_text(was)
