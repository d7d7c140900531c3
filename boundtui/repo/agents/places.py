"""Where the common agents keep their settings and hook scripts."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from boundtui.storage.locations import user_config_folder

Syntax = Literal["json", "jsonc", "toml", "yaml"]

# A path is from the repository root, or begins with one of the folders of `user_folders`.
# A syntax is no more lenient than the agent: a comment that makes it drop a file has switched that file's hooks off.
_SETTINGS_FILES: dict[Syntax, str] = {
    "json": """
        .claude/settings.json .claude/settings.local.json .mcp.json
        {claude}/settings.json {claude}/settings.local.json {claude}/.claude.json {home}/.claude.json
        .codex/hooks.json {codex}/hooks.json
        .github/mcp.json .github/copilot/settings.json .github/copilot/settings.local.json {copilot}/mcp-config.json
        .windsurf/hooks.json {home}/.codeium/windsurf/hooks.json {home}/.codeium/windsurf/mcp_config.json
        .roo/mcp.json .kiro/settings/mcp.json {home}/.kiro/settings/mcp.json .amazonq/mcp.json
    """,
    "jsonc": """
        .gemini/settings.json {home}/.gemini/settings.json .qwen/settings.json {home}/.qwen/settings.json
        .cursor/hooks.json .cursor/mcp.json .cursor/cli.json
        {home}/.cursor/hooks.json {home}/.cursor/mcp.json {home}/.cursor/cli-config.json
        {copilot}/config.json {copilot}/settings.json
        .vscode/mcp.json .vscode/settings.json {config}/Code/User/mcp.json {config}/Code/User/settings.json
        opencode.json opencode.jsonc {config}/opencode/opencode.json {config}/opencode/opencode.jsonc
    """,
    "toml": ".codex/config.toml {codex}/config.toml",
    "yaml": ".aider.conf.yml {home}/.aider.conf.yml",
}
_FOLDERS_OF_SETTINGS = (".github/hooks", "{copilot}/hooks")  # each JSON file in these declares hooks
_HOOKS_FOLDERS = (
    *_FOLDERS_OF_SETTINGS,
    *(".claude/hooks", "{claude}/hooks", ".codex/hooks", "{codex}/hooks", ".gemini/hooks", "{home}/.gemini/hooks"),
    *(".cursor/hooks", "{home}/.cursor/hooks", ".windsurf/hooks", ".clinerules/hooks", ".kiro/hooks"),
    *(".opencode/plugin", ".opencode/plugins", "{config}/opencode/plugin", "{config}/opencode/plugins"),
)

_ALL_PATHS = (*" ".join(_SETTINGS_FILES.values()).split(), *(f"{folder}/" for folder in _HOOKS_FOLDERS))
PROJECT_PATHS = tuple(path for path in _ALL_PATHS if not path.startswith("{"))  # a folder ends in /


class AgentPlaces(NamedTuple):
    """The places to watch for one worktree."""

    root: Path
    folders: Mapping[str, str]  # as `user_folders` gives them

    def settings_files(self) -> dict[Path, Syntax]:
        files = {self._at(path): syntax for syntax, paths in _SETTINGS_FILES.items() for path in paths.split()}
        for folder in map(self._at, _FOLDERS_OF_SETTINGS):
            if os.access(folder, os.R_OK | os.X_OK):
                files.update(dict.fromkeys(folder.glob("*.json"), "json"))
        return files

    def syntax_of(self, file: Path) -> Syntax | None:
        """None unless it is a settings file. It need not exist."""
        if file.suffix == ".json" and file.parent in map(self._at, _FOLDERS_OF_SETTINGS):
            return "json"
        return self.settings_files().get(file)

    def hooks_folders(self) -> list[Path]:
        return list(map(self._at, _HOOKS_FOLDERS))

    def name_of(self, file: Path) -> str:
        """A file's path from the repository root, or else its whole path."""
        return (file.relative_to(self.root) if file.is_relative_to(self.root) else file).as_posix()

    def _at(self, path: str) -> Path:
        return self.root / path.format_map(self.folders)


def user_folders() -> dict[str, str]:
    """The user's own folders, as this process's environment has them."""
    home = Path.home()
    return {
        "home": str(home),
        "config": str(user_config_folder()),
        "claude": os.path.abspath(os.environ.get("CLAUDE_CONFIG_DIR") or home / ".claude"),
        "codex": os.path.abspath(os.environ.get("CODEX_HOME") or home / ".codex"),
        "copilot": os.path.abspath(os.environ.get("COPILOT_HOME") or home / ".copilot"),
    }
