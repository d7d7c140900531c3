"""The agents that can be guarded, and how each calls a hook."""

from collections.abc import Mapping
from typing import NamedTuple

from boundtui.guards.tool_inputs import InputReader, file_named_by, globbed_files, patched_files, searched_file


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


_WRITES_A_FILE = file_named_by("file_path", "write")
_READS_A_FILE = file_named_by("file_path", "read")

_CLAUDE_CODE = AgentProtocol(
    name="claude",
    settings_file=".claude/settings.local.json",
    other_settings_files=(".claude/settings.json",),
    before_tool_event="PreToolUse",
    end_of_turn_event="Stop",
    tools={
        "Edit": _WRITES_A_FILE,
        "MultiEdit": _WRITES_A_FILE,
        "Write": _WRITES_A_FILE,
        "NotebookEdit": file_named_by("notebook_path", "write"),
        "Read": _READS_A_FILE,
        "Grep": searched_file,
    },
    how_to_enable="Put that file in .gitignore: Claude Code saves your permission choices there, which would be a "
    "leak. Then restart Claude Code; /hooks lists the guard.",
    project_variable="CLAUDE_PROJECT_DIR",
    own_files=r"\.claude/(plans|projects/[^/]+/memory)/",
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
        "replace": _WRITES_A_FILE,
        "read_file": _READS_A_FILE,
        "read_many_files": globbed_files,
    },
    how_to_enable="Restart Gemini CLI; /hooks lists the guard.",
    timeout_units_per_second=1000,
    project_variable="GEMINI_PROJECT_DIR",
    own_files=r"\.gemini/tmp/",
)

AGENTS = {agent.name: agent for agent in (_CLAUDE_CODE, _CODEX, _GEMINI_CLI)}
