"""Fingerprints of the hooks and settings through which git, or an agent, runs a program."""

import hashlib
import os
import re
from pathlib import Path

from boundtui.repo.agents.fingerprints import agent_fingerprints
from boundtui.repo.attributes.rules import read_git_file
from boundtui.repo.git import Repo
from boundtui.repo.revisions import GitSetting, settings

_RUNS_A_PROGRAM = re.compile(
    r"""
      core\.(hookspath|fsmonitor|sshcommand|gitproxy|editor|pager|askpass|alternaterefscommand)
    | (alias|pager|hook)\..+ | filter\..+\.(clean|smudge|process) | diff\.(external|.+\.(command|textconv))
    | merge\..+\.driver | (diff|merge|gui)tool\..+\.(cmd|path) | credential\.(.+\.)?helper
    | gpg\.(.+\.)?(program|defaultkeycommand) | sequence\.editor | interactive\.difffilter | init\.templatedir
    | remote\..+\.(uploadpack|receivepack|vcs) | submodule\..+\.update | uploadpack\.packobjectshook
    | trailer\..+\.(cmd|command) | sendemail\..*(cmd|smtpserver) | (browser|man)\..+\.(cmd|path) | tar\..+\.command
    | protocol\.(ext\.)?allow | gc\.recentobjectshook | lfs\.(customtransfer|extension)\..+
    """,
    re.VERBOSE | re.DOTALL,
)


def hooks_folder(repo: Repo) -> Path:
    """Where git looks for hooks. Git itself cannot be asked, since it is always run with its hooks switched off."""
    return _hooks_folder(repo, settings(repo))


def _hooks_folder(repo: Repo, all_settings: list[GitSetting]) -> Path:
    given = [setting.value for setting in all_settings if setting.key == "core.hookspath"]
    if given:
        return repo.root / os.path.expanduser(given[-1])
    return repo.common_dir / "hooks"


def fingerprints(repo: Repo) -> dict[str, str]:
    """All that a seal watches beyond the files. The keys that are about agents begin with `agent`."""
    return git_fingerprints(repo) | agent_fingerprints(repo.root)


def git_fingerprints(repo: Repo) -> dict[str, str]:
    """A digest for each `hook:PATH` and `setting:KEY`. Not the value itself: a credential helper's may hold a token."""
    all_settings = settings(repo)
    values: dict[str, list[str]] = {}
    for setting in all_settings:
        if _RUNS_A_PROGRAM.fullmatch(setting.key):
            values.setdefault(f"setting:{setting.key}", []).append(setting.value)
    for hook in _hooks_in(_hooks_folder(repo, all_settings)):
        name = hook.relative_to(repo.root) if hook.is_relative_to(repo.root) else hook
        executable_bits = hook.stat().st_mode & 0o111
        values[f"hook:{name.as_posix()}"] = [read_git_file(hook), str(executable_bits)]
    return {name: hashlib.sha256(ascii(value).encode()).hexdigest() for name, value in values.items()}


def _hooks_in(folder: Path) -> list[Path]:
    if not folder.is_dir():
        return []
    return sorted(file for file in folder.iterdir() if file.suffix != ".sample" and file.is_file())
