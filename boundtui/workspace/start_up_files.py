"""The user's files that decide what a shell, git or an agent runs the next time that it starts."""

import os
from pathlib import Path

from boundtui.repo.agents.places import AgentPlaces, user_folders
from boundtui.repo.git import Repo
from boundtui.repo.user_files import git_user_files
from boundtui.storage.locations import user_config_folder

_ZSH_FILES = (".zshenv", ".zprofile", ".zshrc", ".zlogin", ".zlogout")
_IN_HOME = (
    *(".profile", ".bashrc", ".bashrc.d", ".bash_profile", ".bash_login", ".bash_logout", ".bash_aliases"),
    *(".kshrc", ".cshrc", ".tcshrc", ".login", ".xprofile", ".pam_environment", *_ZSH_FILES),
)
_IN_CONFIG_FOLDER = ("fish/config.fish", "fish/conf.d", "fish/functions", "nushell/config.nu", "environment.d")
_REWRITTEN_AT_EVERY_START = (".claude.json", "config.json", "cli-config.json")  # Claude Code, Copilot CLI, Cursor


def start_up_files(repo: Repo) -> list[Path]:
    """Files and folders, which need not exist."""
    home = Path.home()
    paths = [home / name for name in _IN_HOME]
    paths += [user_config_folder() / name for name in _IN_CONFIG_FOLDER]
    paths += git_user_files(repo)
    if zsh_folder := os.environ.get("ZDOTDIR"):
        paths += [Path(zsh_folder, name) for name in _ZSH_FILES]
    if gemini_home := os.environ.get("GEMINI_CLI_HOME"):
        paths += [Path(gemini_home, ".gemini", name) for name in ("settings.json", "hooks")]
    no_project = Path(os.devnull)
    places = AgentPlaces(no_project, user_folders())
    for path in (*places.settings_files(), *places.hooks_folders()):
        if not path.is_relative_to(no_project) and path.name not in _REWRITTEN_AT_EVERY_START:
            paths.append(path)
    return paths


def start_up_versions(repo: Repo) -> set[tuple[str, int, int]]:
    """Each such file's path, size and time, to notice a write that no mount stopped: a new file, or a new link."""
    versions = set()
    for path in start_up_files(repo):
        for file in (path, *path.glob("*")) if os.path.isdir(path) else (path,):
            if os.path.isfile(file):
                status = file.stat()
                versions.add((str(file), status.st_size, status.st_ctime_ns))
    return versions
