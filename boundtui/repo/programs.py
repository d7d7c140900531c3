"""Fingerprints of the hooks and settings through which git runs a program."""

import hashlib
import os
import re
from pathlib import Path

from boundtui.repo.attributes.rules import text_of
from boundtui.repo.git import Repo
from boundtui.repo.revisions import settings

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
    """From the settings, since git itself is always run with its hooks switched off."""
    return _hooks_folder(repo, settings(repo))


def _hooks_folder(repo: Repo, rows: list[tuple[str, str, str]]) -> Path:
    given = [value for _, key, value in rows if key == "core.hookspath"]
    return repo.root / os.path.expanduser(given[-1]) if given else repo.common_dir / "hooks"


def fingerprints(repo: Repo) -> dict[str, str]:
    """By `hook:PATH` and `setting:KEY`. Values are digests, because a credential helper's line may hold a token."""
    values: dict[str, list[str]] = {}
    rows = settings(repo)
    folder = _hooks_folder(repo, rows)
    for _, key, value in rows:
        if _RUNS_A_PROGRAM.fullmatch(key):
            values.setdefault(f"setting:{key}", []).append(value)
    for hook in sorted(folder.iterdir()) if folder.is_dir() else ():
        if hook.suffix != ".sample" and hook.is_file():
            name = hook.relative_to(repo.root) if hook.is_relative_to(repo.root) else hook
            values[f"hook:{name.as_posix()}"] = [text_of(hook), str(hook.stat().st_mode & 0o111)]
    return {name: hashlib.sha256(ascii(value).encode()).hexdigest() for name, value in values.items()}
