"""The changed files as text, each with its role. Those that an earlier analysis cleared are read only if needed."""

from collections.abc import Callable, Iterable, Sequence, Set
from functools import cached_property
from typing import NamedTuple

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import MAX_ANALYSED_BYTES, FileChange
from boundtui.findings.roles import Role, role_of
from boundtui.text import file_text, is_binary

RoleAndEdit = tuple[Role, FileEdit]


class ClearedFiles(NamedTuple):
    """Changed files that are known to have no finding of their own, whatever the other files hold."""

    paths: Set[str]  # with the old paths of those that were renamed
    read: Callable[[], Sequence[FileChange]]


NONE_CLEARED = ClearedFiles(frozenset(), list)


class WholeChange:
    """The files to analyse, and the cleared ones, which may still explain what happened in them."""

    def __init__(self, changes: Sequence[FileChange], cleared: ClearedFiles) -> None:
        self._cleared = cleared
        self.edits = _edits_in(changes)
        self.paths = {change.path for change in changes} | {change.old_path for change in changes if change.old_path}
        self.paths |= cleared.paths

    def all_edits(self, *roles: Role) -> list[FileEdit]:
        """Those with these roles, or with any, cleared or not."""
        return [edit for role, edit in self._all_edits if not roles or role in roles]

    @cached_property
    def _all_edits(self) -> list[RoleAndEdit]:
        edits = self.edits + _edits_in(self._cleared.read())
        return sorted(edits, key=lambda each: each[1].path)  # some rules read only the first files


def role_of_change(change: FileChange) -> Role | None:
    """A renamed file takes the role of its new path, unless it was a test: a rename must not hide what it lost."""
    old_role = role_of(change.old_path or change.path)
    if not change.old_path or old_role in ("test", "foreign-test"):
        return old_role
    role = role_of(change.path)
    return old_role or role if role in (None, "text") else role


def is_unreadable(change: FileChange) -> bool:
    return bool(change.unread) or max(len(change.before or b""), len(change.after or b"")) > MAX_ANALYSED_BYTES


def _edits_in(changes: Iterable[FileChange]) -> list[RoleAndEdit]:
    edits: list[RoleAndEdit] = []
    for change in changes:
        role = role_of_change(change)
        if role is None or is_unreadable(change):
            continue
        if role == "text" and is_binary(change.after or change.before or b""):
            continue
        if change.before != change.after or change.old_path:
            edits.append((role, _edit_of(change)))
    return edits


def _edit_of(change: FileChange) -> FileEdit:
    return FileEdit(
        path=change.path,
        old_path=change.old_path or change.path,
        before=_text(change.before),
        after=_text(change.after),
        is_new=change.before is None,
        is_deleted=change.after is None,
    )


def _text(data: bytes | None) -> str:
    # A lone carriage return ends a comment for most compilers, though not for the parser.
    return file_text(data or b"").replace("\r\n", "\n").replace("\r", "\n")
