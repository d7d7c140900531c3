"""Whether one tool call may go ahead. It runs on every edit, so it imports neither pydantic nor GitPython."""

import os
import re
import sys
from collections.abc import Iterable
from pathlib import Path

from boundtui.guards.protocols import AGENTS, AgentProtocol, FileAccess, Use
from boundtui.guards.sessions import OpenSession, session_around
from boundtui.sets.bounds import WRITABLE, Bounds
from boundtui.sets.secrets import is_secret_name
from boundtui.storage.locations import state_home
from boundtui.text import some, visible

_SETTINGS = tuple(name for agent in AGENTS.values() for name in (agent.settings, *agent.other_settings))
_MOST_SHOWN = 8
_NO_DETOUR = (
    "Do not try another way, such as the shell. If the task cannot be done within these bounds, stop and say what "
    "you need."
)


class ToolCallGuard:
    """`own` is the session in which the agent works. A file in another open session is judged by that one."""

    def __init__(self, agent: AgentProtocol, cwd: str, own: OpenSession | None) -> None:
        self._agent, self._cwd, self._own = agent, cwd, own
        self._bounds: dict[Path, Bounds] = {}

    def refusal(self, accesses: Iterable[FileAccess]) -> str:
        """Why not, in words for the model; empty when the call may go ahead."""
        lines: list[str] = []
        advice = ""
        for access in accesses:
            for place in self._places(access):
                session = session_around(place.parent)
                if why := self._objection(access.use, place, session):
                    name = place.relative_to(session.root).as_posix() if session else str(place)
                    spelled = "" if access.path in (name, str(place)) else f" (reached as {access.path})"
                    lines.append(f"boundtui refuses to let you {access.use} {name}{spelled}. {why}.")
                    advice = _advice(access.use, session or self._own)
                    break
            if len(lines) == _MOST_SHOWN:
                break
        return "".join(f"{visible(line)}\n" for line in (*lines, advice, _NO_DETOUR) if line) if lines else ""

    def _places(self, access: FileAccess) -> list[Path]:
        """All that the path could mean: a tool may drop `..` before it follows links, or replace a link itself."""
        given = os.path.join(self._cwd, os.path.expanduser(access.path))
        places = []
        for path in (given, os.path.normpath(given)):
            folder, name = os.path.split(path)
            link = Path(os.path.normpath(os.path.join(os.path.realpath(folder), name)))
            if access.use != "remove":
                places.append(Path(os.path.realpath(path)))
            if access.use != "read" or self._is_secret(link):
                places.append(link)
        return [*dict.fromkeys(places)]

    def _objection(self, use: Use, place: Path, session: OpenSession | None) -> str:
        if _holds_a_seal(place):
            return "It is the record of an open session"
        if session is None:
            return self._outside(use, place) if self._own else ""
        path, bounds = place.relative_to(session.root).as_posix(), self._bounds_of(session)
        if ".git" in path.casefold().split("/"):
            return "It is git's own data"
        name, reason = bounds.place(path)
        if use == "read":
            return reason if name in ("secret", "none") else ""
        if _is_part_of_the_guard(place, session.root):
            return "It is part of this guard"
        if bounds.may_gain_tests(path):  # whether it gained nothing but tests is told from the diff, at the end
            return f"{reason}; it may only gain tests" if use == "remove" else ""
        return "" if name in WRITABLE else reason

    def _outside(self, use: Use, place: Path) -> str:
        if use == "read":  # libraries, and the agent's own files
            return "Secret by its name" if self._is_secret(place) else ""
        home = Path(os.path.realpath(Path.home()))
        if place.is_relative_to(home) and re.match(self._agent.own_files, place.relative_to(home).as_posix()):
            return ""
        asking = os.environ.get("BOUNDTUI_ASK")
        return "" if asking and place == Path(os.path.realpath(asking)) else "It is outside the session's worktree"

    def _is_secret(self, place: Path) -> bool:
        session = session_around(place.parent)
        if session is None:
            return is_secret_name(place.as_posix())
        return self._bounds_of(session).is_secret(place.relative_to(session.root).as_posix())

    def _bounds_of(self, session: OpenSession) -> Bounds:
        if session.root not in self._bounds:
            self._bounds[session.root] = session.seal.bounds()
        return self._bounds[session.root]


def _holds_a_seal(place: Path) -> bool:
    worktrees = Path(os.path.realpath(state_home())) / "worktrees"
    return any(folder.parent == worktrees and os.path.exists(folder / "seal.json") for folder in place.parents)


def _is_part_of_the_guard(place: Path, root: Path) -> bool:
    """An agent's settings, or the packages that this process runs on, even where a broad `write` takes them in."""
    spelled = place.as_posix().casefold()
    if any(spelled.endswith(f"/{name}") or place == Path(os.path.realpath(root / name)) for name in _SETTINGS):
        return True
    packages = (os.path.realpath(folder) for folder in sys.path if folder.endswith("site-packages"))
    return any(place.is_relative_to(folder) for folder in packages)


def _advice(use: Use, session: OpenSession | None) -> str:
    if session is None:
        return ""

    def listed(*keys: str) -> str:
        entries = [entry for key in keys for entry in session.seal.sets.get(key, ())]
        return some([f"except {entry[1:]}" if entry.startswith("!") else entry for entry in entries], 20)

    if use == "read":
        return f"You may read: {listed('read', 'write', 'companions', 'frozen') or 'nothing'}."
    gain = f" You may add whole new tests in: {listed('new_tests')}." if listed("new_tests") else ""
    return f"You may change only: {listed('write', 'companions') or 'nothing'}.{gain}"
