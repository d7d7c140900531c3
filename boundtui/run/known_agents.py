"""The command lines of `run --agent`. Each reads its prompt on stdin, and may write beside the workspace to ask."""

import os
from collections.abc import Iterable, Sequence

from boundtui.workspace.sandbox import Sandbox, allows_inner_sandbox

_TASK = "Do the task on stdin"


def claude_command(checks: Iterable[str], extra: Sequence[str]) -> list[str]:
    """With nobody to ask, Claude Code refuses a command that is not allowed beforehand."""
    command = ["claude", "-p", _TASK, "--add-dir", "..", "--permission-mode", "acceptEdits"]
    if allowed := [f"Bash({check})" for check in checks]:
        command += ["--allowedTools", *allowed]
    return [*command, *extra]


def codex_command(sandbox: Sandbox, extra: Sequence[str]) -> list[str]:
    """Codex keeps its own sandbox, unless that could not start inside ours."""
    mode = "workspace-write" if allows_inner_sandbox(sandbox) else "danger-full-access"
    has_own_mode = any(word == "-s" or word.partition("=")[0] == "--sandbox" for word in extra)
    mode_flags = [] if has_own_mode else ["--sandbox", mode]
    return ["codex", "exec", *extra, *mode_flags, "--add-dir", "..", _TASK]


def is_sandboxed_codex(command: Sequence[str]) -> bool:
    """Whether the command starts Codex, with no flag that turns its sandbox off."""
    is_off = any("danger-full-access" in word or word.startswith(("--dangerously", "--yolo")) for word in command)
    return os.path.basename(command[0]) == "codex" and not is_off


def gemini_command(extra: Sequence[str]) -> list[str]:
    has_own_mode = any(word.partition("=")[0] in ("--approval-mode", "--yolo", "-y") for word in extra)
    mode_flags = [] if has_own_mode else ["--approval-mode", "auto_edit"]
    return ["gemini", "--skip-trust", "--include-directories", "..", "-p", _TASK, *mode_flags, *extra]


def aider_command(file_arguments: Sequence[str], extra: Sequence[str]) -> list[str]:
    """Its histories and the cache of its repository map would be leaks. It asks in its reply."""
    return [
        *("aider", "--message-file", "/dev/stdin", "--yes-always", "--no-pretty", "--no-check-update"),
        *("--no-gitignore", "--no-auto-commits", "--no-dirty-commits", "--no-detect-urls", "--map-tokens", "0"),
        *("--chat-history-file", os.devnull, "--input-history-file", os.devnull),
        *file_arguments,
        *extra,
    ]
