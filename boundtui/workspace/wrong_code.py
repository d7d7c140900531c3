"""Noticing that a command may have tested other code than its workspace's."""

import os
import re
import shutil
import subprocess
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from boundtui.workspace.import_watcher_files import take_imports, take_reports
from boundtui.workspace.node_copies import outdated_node_copy
from boundtui.workspace.prepare import Workspace
from boundtui.workspace.project_files import TestedProject
from boundtui.workspace.python_copies import outdated_python_copy

_STARTS_NO_PYTHON = re.compile(
    r"(ruff|node|tsc|eslint|biome|go|gofmt|shellcheck|grep|test|diff|true|false)( [^;&|`$\n]*)?"
)
_A_SETUP = 'a "setup" command that installs the project in the workspace'


def wrong_code_reason(
    workspace: Workspace, project: TestedProject, command: str, *, sandboxed: bool, is_setup: bool
) -> str:
    """Why the command that has just run may have tested other code, and the remedy. Empty if there is no reason."""
    reports = take_reports(workspace.root)
    imported = take_imports(workspace.root, workspace.path_map)
    if "pip" in reports:
        return (
            f"Its `pip install` would have pointed {reports['pip']} at a workspace that is then deleted, so it was "
            "stopped before it installed anything. Activate a virtual environment first, or make one in the setup "
            "(`python3 -m venv .venv && .venv/bin/pip install -e .`) and run the checks with .venv/bin/python."
        )
    if is_setup:  # an installer may well import an older copy of what it installs
        return ""
    if "checkout" in reports:
        return f"It imported {reports['checkout']} from the checkout, not from its workspace. Give the sets {_A_SETUP}."
    if copy := outdated_python_copy(project, imported):
        return (
            f"It imported {copy}, a copy of the project that differs from this tree. "
            f"Install the project with `pip install -e .`. Or: give the sets {_A_SETUP}."
        )
    if package := outdated_node_copy(workspace, project):
        return (
            f"{package} is a copy of a package of this repository, made from the checkout. "
            f"Give the sets {_A_SETUP}, such as `npm ci`."
        )
    if sandboxed:  # the workspace was mounted in the checkout's place, so no path led to the checkout
        return ""
    if link := _link_into_checkout(workspace):
        return f"{link} is a link into the checkout. Make the link relative, or install bubblewrap."
    if _may_have_skipped_watcher(command, reports) and (path := _editable_install(workspace, command)):
        return (
            f"Its Python has an editable install of {path}, and the command may have kept that from being redirected "
            "to the workspace. Use a virtual environment, keep $PYTHONPATH when you add to it, or install bubblewrap."
        )
    return ""


def _may_have_skipped_watcher(command: str, reports: Mapping[str, str]) -> bool:
    """Whether the command may have started a Python that did not load `import_watcher.py`."""
    if "PYTHONPATH" in command:
        return True
    return "started" not in reports and not _STARTS_NO_PYTHON.fullmatch(command)


def _editable_install(workspace: Workspace, command: str) -> str | None:
    """Start each Python that the command could use, and return a path that the watcher had to redirect."""
    if not any(path.endswith(".py") for path in workspace.tree.files):
        return None
    words = re.split(r"[\s;&|()'\"]+", workspace.path_map.redirect_command(command))
    named = [word for word in words if os.path.isabs(word) and os.path.basename(word).startswith("python")]
    for name in named or ("python3", "python"):
        python = shutil.which(name, path=workspace.env.get("PATH"))
        if not python:
            continue
        with suppress(OSError, subprocess.TimeoutExpired):
            subprocess.run([python, "-c", ""], env=workspace.env, cwd="/", input=b"", capture_output=True, timeout=30)
        if path := take_reports(workspace.root).get("redirected"):
            return path
    return None


def _link_into_checkout(workspace: Workspace) -> str | None:
    pending = [str(workspace.root)]
    while pending:
        with suppress(OSError), os.scandir(pending.pop()) as entries:
            for entry in entries:
                if entry.is_symlink():
                    target = Path(os.path.realpath(entry.path))
                    if any(target.is_relative_to(checkout) for checkout in workspace.checkouts):
                        return os.path.relpath(entry.path, workspace.root)
                elif entry.is_dir():
                    pending.append(entry.path)
    return None
