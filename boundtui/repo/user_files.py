"""The files outside a repository that tell git what to run and what to ignore."""

import os
import re
from pathlib import Path

from boundtui.repo.git import Repo
from boundtui.repo.revisions import settings
from boundtui.storage.locations import user_config_folder

_INCLUDE = r"include(?:if\..*)?\.path"
_NAMES_A_PATH = ("core.excludesfile", "core.attributesfile", "core.hookspath")


def git_user_files(repo: Repo) -> list[Path]:
    """Files and folders, which need not exist."""
    paths = [Path.home() / ".gitconfig", user_config_folder() / "git"]
    if chosen := os.environ.get("GIT_CONFIG_GLOBAL"):
        paths.append(Path(chosen))
    for setting in settings(repo):
        if not setting.value:
            continue
        named = Path(os.path.expanduser(setting.value))
        if re.fullmatch(_INCLUDE, setting.key):
            paths.append(Path(setting.origin.removeprefix("file:")).parent / named)
        elif setting.key in _NAMES_A_PATH:
            paths.append(named)
    return [path for path in paths if path.is_absolute()]  # a relative one lies in the repository
