"""Bubblewrap: the machine as it is, less the repository, its history and boundtui's own state."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import boundtui
from boundtui.repo.export.tree import object_folders, worktree_roots
from boundtui.repo.git import Repo
from boundtui.repo.objects import SYMLINK, TreeEntry
from boundtui.sets.bounds import SESSIONS_FOLDER, Bounds
from boundtui.sets.entries import normalise_path
from boundtui.storage.files import writing_state
from boundtui.storage.locations import state_home, user_config_folder

MOST_MOUNTS = 1000  # bubblewrap takes 9,000 arguments, and its start slows with the square of the mounts
# A /proc of its own, or another process's root and working folder would lead out.
_BASE = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL", "--die-with-parent")


@dataclass(frozen=True)
class Sandbox:
    program: str | None
    why_not: str = ""


def find_sandbox() -> Sandbox:
    if os.environ.get("BOUNDTUI_SANDBOX") == "off":
        return Sandbox(None, "BOUNDTUI_SANDBOX is off")
    program = shutil.which("bwrap")
    return _tried(program) if program else Sandbox(None, "bubblewrap is not installed")


@cache
def _tried(program: str) -> Sandbox:
    try:
        done = subprocess.run([program, *_BASE, "/bin/sh", "-c", ":"], capture_output=True, timeout=20, input=b"")
    except (OSError, subprocess.TimeoutExpired) as error:
        return Sandbox(None, f"bubblewrap does not start here ({error})")
    said = " ".join(done.stderr.decode(errors="replace").split())[:200] or f"exit {done.returncode}"
    return Sandbox(None, f"bubblewrap does not work here ({said})") if done.returncode else Sandbox(program)


def sandbox_arguments(
    sandbox: Sandbox, repo: Repo, home: Path, workspace: Path, *, stand_in: bool, read_only: Iterable[Path] = ()
) -> list[str]:
    """The arguments that go before a command. Of `home`, only the folder that holds the workspace shows.

    With `stand_in`, the workspace also appears in place of each checkout, so no path can lead to the wrong code.
    """
    if not sandbox.program:
        return []
    with writing_state():
        state = Path(os.path.realpath(state_home()))
    roots = [root for root in worktree_roots(repo) if not home.is_relative_to(root)]
    hidden = _outermost([*roots, *object_folders(repo), state, home])
    args = [sandbox.program, *_BASE]
    for path in _judges_tools():
        if not any(path.is_relative_to(place) for place in hidden):
            args += ["--ro-bind-try", str(path), str(path)]
    for place in hidden:
        if stand_in and place in roots:
            args += ["--bind", str(workspace), str(place)]
        else:
            args += ["--tmpfs", str(place), *(["--remount-ro", str(place)] if place in roots else [])]
    args += ["--bind", str(workspace.parent), str(workspace.parent), "--bind", str(workspace), str(workspace)]
    for path in read_only:
        args += ["--ro-bind-try", str(path), str(path)]
    return [*args, "--chdir", str(workspace), "--"]


def frozen_mounts(files: dict[str, TreeEntry], bounds: Bounds) -> list[str]:
    """The frozen files, scoring tests first, with a folder standing for them where nothing in it could be writable."""
    doors = [*(entry for entry in bounds.frozen.entries if entry.negated), *bounds.new_tests.entries]

    @cache
    def closed(folder: str) -> bool:
        name = normalise_path(folder)
        if not bounds.frozen.holder(f"{name}/\x01"):
            return folder == SESSIONS_FOLDER
        near = (f"{door.path}/".startswith(f"{name}/") or door.matches(name) for door in doors)
        return all(door.literal for door in doors) and not any(near)

    mounts: dict[str, None] = {}
    frozen = [path for path in files if bounds.set_of(path) == "frozen" and not bounds.may_gain_tests(path)]
    for path in sorted(frozen, key=lambda path: not bounds.scores(path)):
        folders = (path[:at] for at, char in enumerate(path) if char == "/")
        top = next(filter(closed, folders), path)
        if top != path or files[path].mode != SYMLINK:  # a mount would follow the link
            mounts[top] = None
    return [*mounts]


def _judges_tools() -> list[Path]:
    """What the verdict and the checks are run with later, and so must not be changed from inside."""
    prefixes = [Path(sys.prefix), *(Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder))]
    environments = [prefix for prefix in prefixes if os.path.isfile(prefix / "pyvenv.cfg")]
    tools = [Path.home() / ".gitconfig", user_config_folder() / "git", Path(boundtui.__file__).parent, *environments]
    return _outermost([Path(os.path.realpath(path)) for path in tools])


def _outermost(paths: Sequence[Path]) -> list[Path]:
    unique = dict.fromkeys(paths)
    return [path for path in unique if not any(parent in unique for parent in path.parents)]
