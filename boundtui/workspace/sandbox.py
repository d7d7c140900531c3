"""The bubblewrap sandbox, which hides the repository, its history, boundtui's state and the means to sign."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import boundtui
from boundtui.paths import folders_above
from boundtui.repo.export.tree import object_folders, worktree_roots
from boundtui.repo.git import Repo
from boundtui.repo.objects import SYMLINK, TreeEntry
from boundtui.sets.bounds import SESSIONS_FOLDER, SIGNED_FOLDER, Bounds
from boundtui.sets.entries import normalise_path
from boundtui.signing.key_places import key_places
from boundtui.storage.files import writing_state
from boundtui.storage.locations import state_home
from boundtui.workspace.start_up_files import start_up_files

MOST_MOUNTS = 1000  # bubblewrap takes 9,000 arguments, and its start slows with the square of the mounts
# It has a /proc of its own, or another process's root and working folder would lead out.
_OPTIONS = ("--dev-bind", "/", "/", "--unshare-pid", "--proc", "/proc", "--cap-drop", "ALL", "--die-with-parent")
_APPARMOR_SWITCH = Path("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")


@dataclass(frozen=True)
class Sandbox:
    """The path of a bubblewrap that works, or else the reason that there is none."""

    program: str | None
    why_not: str = ""


def find_sandbox() -> Sandbox:
    if os.environ.get("BOUNDTUI_SANDBOX") == "off":
        return Sandbox(None, "BOUNDTUI_SANDBOX is off")
    program = shutil.which("bwrap")
    return _try_bubblewrap(program) if program else Sandbox(None, "bubblewrap is not installed")


@cache
def _try_bubblewrap(program: str) -> Sandbox:
    try:
        result = subprocess.run([program, *_OPTIONS, "/bin/sh", "-c", ":"], capture_output=True, timeout=20, input=b"")
    except (OSError, subprocess.TimeoutExpired) as error:
        return Sandbox(None, f"bubblewrap does not start here ({error})")
    if result.returncode == 0:
        return Sandbox(program)
    reason = " ".join(result.stderr.decode(errors="replace").split())[:200] or f"exit {result.returncode}"
    if _is_stopped_by_apparmor(reason):
        return Sandbox(None, f"bubblewrap does not work here, most likely because of AppArmor ({reason})")
    return Sandbox(None, f"bubblewrap does not work here ({reason})")


def _is_stopped_by_apparmor(reason: str) -> bool:
    """Ubuntu lets a program with no profile make a user namespace, but do nothing in it."""
    if "setting up uid map: Permission denied" in reason:
        return True
    return os.access(_APPARMOR_SWITCH, os.R_OK) and _APPARMOR_SWITCH.read_text().strip() == "1"


def allows_inner_sandbox(sandbox: Sandbox) -> bool:
    """Whether a program that is run in the sandbox could start a bubblewrap of its own. As root, it cannot."""
    if not sandbox.program:
        return True
    inner = [sandbox.program, "--unshare-user", "--unshare-net", "--ro-bind", "/", "/", "/bin/sh", "-c", ":"]
    try:
        result = subprocess.run([sandbox.program, *_OPTIONS, *inner], capture_output=True, timeout=20, input=b"")
    except (OSError, subprocess.TimeoutExpired):
        return True  # only a failure that was seen may cost an agent its own sandbox
    return result.returncode == 0


def sandbox_arguments(
    sandbox: Sandbox,
    repo: Repo,
    workspace: Path,
    *,
    workspaces_home: Path,
    replace_checkouts: bool,
    hide_keys: bool,
    read_only: Iterable[Path] = (),
) -> list[str]:
    """The arguments that go before a command; none if there is no sandbox.

    Of `workspaces_home`, only the workspace's parent folder shows. With `replace_checkouts`, the workspace also
    appears in place of each checkout, so that no path can lead to the wrong code.
    """
    if not sandbox.program:
        return []
    with writing_state():  # which makes the folder: only one that exists can be hidden
        state = Path(os.path.realpath(state_home()))
    checkouts = [root for root in worktree_roots(repo) if not workspaces_home.is_relative_to(root)]
    hidden = _outermost([*checkouts, *object_folders(repo), state, workspaces_home])

    arguments = [sandbox.program, *_OPTIONS]
    for path in _protected_tools(repo):
        if not any(path.is_relative_to(folder) for folder in hidden):
            arguments += ["--ro-bind-try", str(path), str(path)]
    if hide_keys:
        arguments += _hiding_keys(repo, hidden)
    for folder in hidden:
        if folder not in checkouts:
            arguments += ["--tmpfs", str(folder)]
        elif replace_checkouts:
            arguments += ["--bind", str(workspace), str(folder)]
        else:
            arguments += ["--tmpfs", str(folder), "--remount-ro", str(folder)]
    for folder in (workspace.parent, workspace):
        arguments += ["--bind", str(folder), str(folder)]
    for path in read_only:
        arguments += ["--ro-bind-try", str(path), str(path)]
    return [*arguments, "--chdir", str(workspace), "--"]


def _hiding_keys(repo: Repo, hidden: Sequence[Path]) -> list[str]:
    """A program that can use a person's key can sign. `hidden` are the folders that are hidden anyway."""
    arguments = ["--unsetenv", "SSH_AUTH_SOCK", "--unsetenv", "SSH_AGENT_PID"]
    for place in _outermost(key_places(repo)):
        if any(place.is_relative_to(folder) for folder in hidden):
            continue
        if place.is_dir():
            arguments += ["--tmpfs", str(place)]
        else:
            arguments += ["--ro-bind", os.devnull, str(place)]
    return arguments


def frozen_mounts(files: Mapping[str, TreeEntry], bounds: Bounds) -> list[str]:
    """The paths to mount read-only: the frozen files, scoring tests first.

    A folder stands for its files where nothing in it could be writable.
    """
    negated = [entry for entry in bounds.frozen.entries if entry.negated]
    exceptions = [*negated, *bounds.new_tests.entries, *bounds.extend_tests.entries]

    @cache
    def is_wholly_frozen(folder: str) -> bool:
        name = normalise_path(folder)
        any_child = f"{name}/\x01"  # only an entry that covers the whole folder matches such a name
        if not bounds.frozen.holder(any_child):
            return folder in (SESSIONS_FOLDER, SIGNED_FOLDER)
        if not all(entry.literal for entry in exceptions):  # a pattern could match anywhere
            return False
        return not any(f"{entry.path}/".startswith(f"{name}/") or entry.matches(name) for entry in exceptions)

    mounts = []
    frozen = [path for path in files if bounds.set_of(path) == "frozen" and not bounds.may_gain_tests(path)]
    for path in sorted(frozen, key=lambda path: not bounds.scores(path)):
        frozen_folders = [folder for folder in folders_above(path) if folder and is_wholly_frozen(folder)]
        if frozen_folders:
            mounts.append(frozen_folders[-1])  # the outermost
        elif files[path].mode != SYMLINK:  # a mount would follow the link
            mounts.append(path)
    return list(dict.fromkeys(mounts))


def _protected_tools(repo: Repo) -> list[Path]:
    """What the verdict and the checks are run with later, and what shells, git and agents run as they start."""
    prefixes = [Path(sys.prefix), *(Path(folder).parent for folder in os.get_exec_path() if os.path.isabs(folder))]
    environments = [prefix for prefix in prefixes if os.path.isfile(prefix / "pyvenv.cfg")]
    tools = [Path(boundtui.__file__).parent, *environments]
    tools += [path for path in start_up_files(repo) if os.path.isfile(path) or os.path.isdir(path)]  # not /dev/null
    return _outermost([Path(os.path.realpath(path)) for path in tools])


def _outermost(paths: Sequence[Path]) -> list[Path]:
    """The paths that lie inside none of the others."""
    unique = dict.fromkeys(paths)
    return [path for path in unique if not any(parent in unique for parent in path.parents)]
