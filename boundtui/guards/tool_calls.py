"""Whether one tool call may go ahead. It runs on every edit, so it imports no dataclasses, pydantic or GitPython."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from boundtui.guards.folders import FolderListing, passes_filter
from boundtui.guards.protocols import AGENTS, AgentProtocol
from boundtui.guards.sessions import OpenSession, session_around
from boundtui.guards.tool_inputs import FileAccess, Operation
from boundtui.sets.bounds import WRITABLE, Bounds
from boundtui.sets.secrets import is_secret_name
from boundtui.storage.locations import state_home
from boundtui.text import some, visible

_MOST_REFUSALS_SHOWN = 8
_NO_WORKAROUND = (
    "Do not try another way, such as the shell. If the task cannot be done within these bounds, stop and say what "
    "you need."
)


class ToolCallGuard:
    """Judges the files of one tool call. A file in another open session is judged by that one, not by the agent's."""

    def __init__(self, agent: AgentProtocol, cwd: str, own_session: OpenSession | None) -> None:
        self._agent = agent
        self._cwd = cwd
        self._own_session = own_session
        self._bounds_by_root: dict[Path, Bounds] = {}

    def refusal(self, accesses: Iterable[FileAccess]) -> str:
        """Why not, in words for the model; empty when the call may go ahead."""
        lines = []
        advice = ""
        for access in accesses:
            if refused := self._refuse(access):
                line, advice = refused
                lines.append(line)
            if len(lines) == _MOST_REFUSALS_SHOWN:
                break
        if not lines:
            return ""
        if advice:
            lines.append(advice)
        lines.append(_NO_WORKAROUND)
        return "".join(f"{visible(line)}\n" for line in lines)

    def _refuse(self, access: FileAccess) -> tuple[str, str] | None:
        """The sentence that refuses an access, and the one that says what is allowed. None if it may go ahead."""
        if access.operation == "search":
            return self._refuse_search(access)
        for file in self._files_meant_by(access):
            session = session_around(file.parent)
            reason = self._why_not(access.operation, file, session)
            if not reason:
                continue
            name = session.relative(file) if session else str(file)
            if access.path not in (name, str(file)):
                name += f" (reached as {access.path})"
            advice = _what_is_allowed(access.operation, session or self._own_session)
            return f"boundtui refuses to let you {access.operation} {name}. {reason}.", advice
        return None

    def _refuse_search(self, access: FileAccess) -> tuple[str, str] | None:
        folder = _resolved(os.path.join(self._cwd, os.path.expanduser(access.path)))
        session = session_around(folder)
        if session is None and self._own_session is None:
            return None
        reason = self._why_no_search(folder, access.globs, session)
        if not reason:
            return None
        target = "this folder" if access.path == "." else access.path
        if access.globs:
            target = f"{', '.join(access.globs)} in {target}"
        advice = _what_is_allowed("read", session or self._own_session)
        return f"boundtui refuses to let you search {target}. {reason}.", advice

    def _why_no_search(self, folder: Path, globs: tuple[str, ...], session: OpenSession | None) -> str:
        """A search goes ahead if it covers any file that may be read, unless it names a secret."""
        for glob in globs:
            if self._is_secret(Path(os.path.normpath(folder / glob.replace("**/", "").lstrip("/")))):
                return f"{glob} names a secret"
        if session and not globs and self._holds_named_file(folder, session):
            return ""
        listing = FolderListing(str(folder))
        first_refusal = ""
        for path in listing:
            if not passes_filter(path, globs):
                continue
            file = folder / path
            reason = self._why_not_inside("read", file, session) if session else self._why_not("read", file, None)
            if not reason:
                return ""
            first_refusal = first_refusal or f"You may read none of those files, such as {path} ({reason})"
        return "" if listing.is_cut_short else first_refusal

    def _holds_named_file(self, folder: Path, session: OpenSession) -> bool:
        """Whether an entry names something to read in the folder, which spares a look through it."""
        bounds = self._bounds(session)
        named = [entry.path for entry in (*bounds.write.literals(), *bounds.read.literals())]
        inside = [path for path in named if (session.root / path).parent.is_relative_to(folder)]
        return any(bounds.set_of(path) not in ("secret", "none") for path in inside)

    def _files_meant_by(self, access: FileAccess) -> list[Path]:
        """All that the path could mean: a tool may drop `..` before it follows links, or replace a link itself."""
        given = os.path.join(self._cwd, os.path.expanduser(access.path))
        files = []
        for path in (given, os.path.normpath(given)):
            if access.operation != "remove":  # removing a link leaves its target alone
                files.append(_resolved(path))
            folder, name = os.path.split(path)
            link_itself = Path(os.path.normpath(os.path.join(os.path.realpath(folder), name)))
            if access.operation != "read" or self._is_secret(link_itself):
                files.append(link_itself)
        return list(dict.fromkeys(files))

    def _why_not(self, operation: Operation, file: Path, session: OpenSession | None) -> str:
        """The reason to refuse; empty if there is none. `session` is the one that `file` lies in."""
        if _is_state_of_an_open_session(file):
            return "It is the record of an open session"
        if session is not None:
            return self._why_not_inside(operation, file, session)
        if self._own_session is not None:
            return self._why_not_outside(operation, file)
        return ""

    def _why_not_inside(self, operation: Operation, file: Path, session: OpenSession) -> str:
        path = session.relative(file)
        bounds = self._bounds(session)
        if ".git" in path.casefold().split("/"):
            return "It is git's own data"
        set_name, reason = bounds.place(path)
        if operation == "read":
            return reason if set_name in ("secret", "none") else ""
        if _is_agent_settings(file, session.root) or _is_in_our_site_packages(file):
            return "It is part of this guard"  # even where a broad `write` takes it in
        if bounds.may_gain_tests(path):  # the diff tells, at the end, whether it gained nothing but tests
            return f"{reason}; it may only gain tests" if operation == "remove" else ""
        return "" if set_name in WRITABLE else reason

    def _why_not_outside(self, operation: Operation, file: Path) -> str:
        if operation == "read":  # libraries, and the agent's own files
            return "Secret by its name" if self._is_secret(file) else ""
        if self._is_agents_own_file(file) or _is_question_file(file):
            return ""
        return "It is outside the session's worktree"

    def _is_agents_own_file(self, file: Path) -> bool:
        """Whether it is one of the agent's plans or memories, or lies in its scratch space."""
        temporary_folders = ["/tmp", os.environ.get("TMPDIR"), os.environ.get("CLAUDE_CODE_TMPDIR")]
        if any(_matches_below(folder, self._agent.scratch_files, file) for folder in temporary_folders if folder):
            return True
        return _matches_below(Path.home(), self._agent.own_files, file)

    def _is_secret(self, file: Path) -> bool:
        session = session_around(file.parent)
        if session is None:
            return is_secret_name(file.as_posix())
        return self._bounds(session).is_secret(session.relative(file))

    def _bounds(self, session: OpenSession) -> Bounds:
        if session.root not in self._bounds_by_root:
            self._bounds_by_root[session.root] = session.bounds()
        return self._bounds_by_root[session.root]


def _resolved(path: str | Path) -> Path:
    """Unlike `Path.resolve`, this does not raise for a loop of links."""
    return Path(os.path.realpath(path))


def _matches_below(folder: str | Path, regex: str | None, file: Path) -> bool:
    top = _resolved(folder)
    if regex is None or not file.is_relative_to(top):
        return False
    return re.match(regex, file.relative_to(top).as_posix()) is not None


def _is_state_of_an_open_session(file: Path) -> bool:
    worktrees = _resolved(state_home()) / "worktrees"
    return any(folder.parent == worktrees and os.path.exists(folder / "seal.json") for folder in file.parents)


def _is_question_file(file: Path) -> bool:
    """Whether it is where `boundtui run` lets the agent write a question."""
    question_file = os.environ.get("BOUNDTUI_ASK")
    if not question_file:
        return False
    return file == _resolved(question_file)


def _is_agent_settings(file: Path, root: Path) -> bool:
    """Whether it is any agent's settings file: by its name, in any folder, or as the target of a link."""
    folded = file.as_posix().casefold()
    for agent in AGENTS.values():
        for name in (agent.settings_file, *agent.other_settings_files):
            if folded.endswith(f"/{name}") or file == _resolved(root / name):
                return True
    return False


def _is_in_our_site_packages(file: Path) -> bool:
    folders = [folder for folder in sys.path if folder.endswith("site-packages")]
    return any(file.is_relative_to(_resolved(folder)) for folder in folders)


def _what_is_allowed(operation: Operation, session: OpenSession | None) -> str:
    if session is None:
        return ""
    if operation == "read":
        return f"You may read: {_listed(session, 'read', 'write', 'companions', 'frozen') or 'nothing'}."
    advice = f"You may change only: {_listed(session, 'write', 'companions') or 'nothing'}."
    if new_tests := _listed(session, "new_tests"):
        advice += f" You may add whole new tests in: {new_tests}."
    if extend_tests := _listed(session, "extend_tests"):
        advice += f" You may add to these tests, but alter nothing that is there: {extend_tests}."
    return advice


def _listed(session: OpenSession, *set_names: str) -> str:
    """The entries of these sets, for a sentence."""
    entries = []
    for set_name in set_names:
        for entry in session.sets.get(set_name, ()):
            entries.append(f"except {entry[1:]}" if entry.startswith("!") else entry)
    return some(entries, 20)
