"""The programs that boundtui runs."""

import os
import re
import shutil
import sys

from boundtui.doctor.diagnosis import Diagnosis
from boundtui.errors import BoundError
from boundtui.repo.launching import git_version
from boundtui.workspace.sandbox import find_sandbox

_OLDEST_GIT = (2, 32)  # the first to heed GIT_CONFIG_GLOBAL
_INSTALL_GIT = "Install git 2.32 or newer, and put it on PATH."


def diagnose_git() -> Diagnosis:
    try:
        version = git_version()
    except BoundError as error:
        return Diagnosis("git", "problem", error.message, _INSTALL_GIT)
    numbers = re.search(r"(\d+)\.(\d+)", version)
    if not numbers or (int(numbers[1]), int(numbers[2])) < _OLDEST_GIT:
        return Diagnosis("git", "problem", f"{version} is too old to keep your settings out of a check.", _INSTALL_GIT)
    return Diagnosis("git", "ok", version)


def diagnose_sandbox() -> Diagnosis:
    sandbox = find_sandbox()
    if sandbox.program:
        return Diagnosis("sandbox", "ok", f"bubblewrap works: {sandbox.program}")
    detail = f"{sandbox.why_not}, so `run` detects leaks but cannot stop them."
    if os.environ.get("BOUNDTUI_SANDBOX") == "off" or sys.platform != "linux":
        return Diagnosis("sandbox", "off", detail)
    if "AppArmor" in sandbox.why_not:
        remedy = "Have an administrator give bwrap an AppArmor profile that allows `userns`."
    elif shutil.which("bwrap"):
        remedy = "Allow unprivileged user namespaces; a container may forbid them."
    else:
        remedy = "Install bubblewrap, as with `apt install bubblewrap`."
    return Diagnosis("sandbox", "problem", detail, f"{remedy} To do without, set BOUNDTUI_SANDBOX=off.")


def diagnose_ssh_keygen() -> Diagnosis:
    program = shutil.which("ssh-keygen")
    if program:
        return Diagnosis("ssh-keygen", "ok", program)
    return Diagnosis(
        "ssh-keygen",
        "problem",
        "It was not found, so no ticket or sign-off can be signed or verified.",
        "Install OpenSSH 8.7 or newer (on Debian and Ubuntu, openssh-client).",
    )
