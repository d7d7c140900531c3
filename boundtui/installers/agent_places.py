"""The settings files in which an agent really looks for its hooks."""

import os
from pathlib import Path

from boundtui.guards.protocols import AgentProtocol
from boundtui.repo.agents.places import user_folders
from boundtui.repo.git import Repo


def user_settings_file(agent: AgentProtocol) -> Path:
    """The one that applies in every repository."""
    folders = user_folders()
    files = {
        "claude": Path(folders["claude"], "settings.json"),
        "codex": Path(folders["codex"], "hooks.json"),
        "gemini": Path(os.environ.get("GEMINI_CLI_HOME") or folders["home"], ".gemini", "settings.json"),
    }
    return files[agent.name].absolute()


def project_folder(repo: Repo, agent: AgentProtocol) -> Path:
    """In a linked worktree, Codex runs the hooks of the main checkout, and ignores the worktree's own."""
    if agent.name == "codex" and repo.git_dir != repo.common_dir and repo.common_dir.name == ".git":
        return Path(os.path.realpath(repo.common_dir.parent))
    return repo.root
