"""The agents that can be guarded, and how each calls a hook."""

from collections.abc import Mapping
from typing import NamedTuple

from boundtui.guards.tool_inputs import (
    InputReader,
    edited_files,
    file_named_by,
    globbed_files,
    patched_files,
    replaced_files,
    searched_files,
)


class AgentProtocol(NamedTuple):
    """What boundtui knows about one agent's hooks."""

    name: str  # as in `boundtui hook NAME`
    settings_file: str  # the one that `install` writes, from the repository root
    other_settings_files: tuple[str, ...]  # these can turn a hook off too
    before_tool_event: str
    end_of_turn_event: str
    tools: Mapping[str, InputReader]  # those that touch files, by name
    how_to_enable: str  # shown after `install`
    timeout_units_per_second: int = 1
    project_variable: str = ""  # the environment variable that holds the folder in which the agent started
    own_files: str | None = None  # a regex for where it keeps plans and memory, from the home folder
    scratch_files: str | None = None  # a regex for its scratch space, from a temporary folder
    released_matcher: str = ""  # the tools that boundtui 0.1 installed it for, if there are more now


_WRITES_A_FILE = file_named_by("write", "file_path", "path")
_READS_A_FILE = file_named_by("read", "file_path", "path")

_CLAUDE_CODE = AgentProtocol(
    name="claude",
    settings_file=".claude/settings.local.json",
    other_settings_files=(".claude/settings.json",),
    before_tool_event="PreToolUse",
    end_of_turn_event="Stop",
    tools={
        "Edit": edited_files,
        "MultiEdit": _WRITES_A_FILE,
        "Write": _WRITES_A_FILE,
        "NotebookEdit": file_named_by("write", "notebook_path"),
        "Read": _READS_A_FILE,
        "Grep": searched_files,
        "Delete": file_named_by("remove", "file_path", "path"),  # Cursor's
    },
    how_to_enable="Put that file in .gitignore: Claude Code saves your permission choices there, which would be a "
    "leak. Then restart Claude Code; /hooks lists the guard.",
    project_variable="CLAUDE_PROJECT_DIR",
    own_files=r"(\.claude/(plans|projects/[^/]+/memory)|\.copilot/session-state|\.cursor/plans)/",
    scratch_files=r"claude(-\d+)?/[^/]+/[^/]+/scratchpad/",
    released_matcher="Edit|MultiEdit|Write|NotebookEdit|Read|Grep",
)
_CODEX = AgentProtocol(
    name="codex",
    settings_file=".codex/hooks.json",
    other_settings_files=(".codex/config.toml",),
    before_tool_event="PreToolUse",
    end_of_turn_event="Stop",
    tools={"apply_patch": patched_files},
    how_to_enable="Codex skips the guard until you trust the project, and both hooks in /hooks.",
)
_GEMINI_CLI = AgentProtocol(
    name="gemini",
    settings_file=".gemini/settings.json",
    other_settings_files=(),
    before_tool_event="BeforeTool",
    end_of_turn_event="AfterAgent",
    tools={
        "write_file": _WRITES_A_FILE,
        "replace": replaced_files,
        "read_file": _READS_A_FILE,
        "read_many_files": globbed_files,
        "grep_search": searched_files,
        "search_file_content": searched_files,  # its earlier name
    },
    how_to_enable="Restart Gemini CLI; /hooks lists the guard. Started in a subfolder, or with --skip-trust, it loads "
    "no hooks of the project: for that, install with --user.",
    timeout_units_per_second=1000,
    project_variable="GEMINI_PROJECT_DIR",
    own_files=r"\.gemini/tmp/",
    released_matcher="write_file|replace|read_file|read_many_files",
)

AGENTS = {agent.name: agent for agent in (_CLAUDE_CODE, _CODEX, _GEMINI_CLI)}
