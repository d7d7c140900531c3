"""The guard's two entries in an agent's settings.

Every agent's settings have the shape `{"hooks": {EVENT: [GROUP, ...]}}`, and a group is `{"hooks": [HOOK, ...]}`.
"""

import copy
import os
import re
import shlex
from pathlib import Path
from typing import Any

from boundtui.guards.protocols import AgentProtocol
from boundtui.installers.agent_places import project_folder, user_settings_file
from boundtui.installers.agent_settings import Settings, format_settings, hook_groups, parse_settings
from boundtui.installers.launcher import FLAGS, interpreter, interpreter_warnings
from boundtui.installers.plan import InstallPlan, plan_write, read_text, resolve_in_worktree
from boundtui.repo.git import Repo

Hook = dict[str, Any]
HookGroup = dict[str, Any]

_TOOL_CALL_SECONDS = 30
_END_OF_TURN_SECONDS = 120
_SHELL_WORD = r"""(?:'[^']*'|"'"|[^\s'";&|])+"""  # as `shlex.quote` writes one


def install(repo: Repo, agent: AgentProtocol) -> InstallPlan:
    """Add the entries to the project's settings."""
    root = project_folder(repo, agent)
    python = interpreter()
    notes = [
        f"{agent.settings_file} now holds a path of this machine: do not commit these two entries.",
        *interpreter_warnings(python, repo.root),
        agent.how_to_enable,
    ]
    own = _add_entries(resolve_in_worktree(repo.root, agent.settings_file), agent, python, notes)
    if root == repo.root:
        return own
    notes.append(f"In a linked worktree that has a .codex folder, Codex runs the hooks of the main checkout, {root}.")
    main = _add_entries(resolve_in_worktree(root, agent.settings_file), agent, python, notes)
    return InstallPlan(own.steps + main.steps, main.notes or own.notes)


def install_for_user(agent: AgentProtocol) -> InstallPlan:
    """Add the entries to the user's own settings, which may be a link into their dotfiles."""
    file = user_settings_file(agent)
    notes = [
        "It applies in every repository, and refuses nothing where no session is open.",
        "Restart the agent; /hooks lists the guard. Codex skips it until you trust both hooks there.",
    ]
    return _add_entries(Path(os.path.realpath(file)), agent._replace(settings_file=str(file)), interpreter(), notes)


def remove(repo: Repo, agent: AgentProtocol) -> InstallPlan:
    """From this worktree alone: the main checkout's entries guard that checkout too."""
    resolve_in_worktree(repo.root, agent.settings_file)  # raises for a link that leads out
    return _remove_entries(repo.root / agent.settings_file, agent)


def remove_for_user(agent: AgentProtocol) -> InstallPlan:
    file = user_settings_file(agent)
    return _remove_entries(file, agent._replace(settings_file=str(file)))


def guard_commands(settings: Settings, agent: AgentProtocol) -> dict[str, str]:
    """The guard's command, by event."""
    commands = {}
    for event in (agent.before_tool_event, agent.end_of_turn_event):
        for group in hook_groups(settings, event):
            for hook in group.get("hooks", ()):
                if _is_the_guard(hook, agent):
                    commands[event] = hook["command"]
    return commands


def has_released_matcher(settings: Settings, agent: AgentProtocol) -> bool:
    return any(_is_as_released(group, agent) for group in hook_groups(settings, agent.before_tool_event))


def _add_entries(file: Path, agent: AgentProtocol, python: str, notes: list[str]) -> InstallPlan:
    """An entry that is there already keeps all but its command, which follows the installation."""
    before = read_text(file)
    old_settings = parse_settings(before, agent)

    settings = copy.deepcopy(old_settings)
    for event, wanted in _guard_groups(agent, python).items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        _add_or_update(groups, wanted, agent)
    if settings == old_settings:
        return InstallPlan()
    if os.name == "nt":
        notes = [*notes, "These commands need a POSIX shell. Gemini CLI runs hooks in PowerShell, where they may fail."]
    return plan_write(file, before, format_settings(settings, before), notes)


def _remove_entries(named: Path, agent: AgentProtocol) -> InstallPlan:
    """Take out the entries, and whatever that leaves empty, up to the file itself."""
    file = Path(os.path.realpath(named))
    before = read_text(file)
    old_settings = parse_settings(before, agent)

    settings = copy.deepcopy(old_settings)
    for event in (agent.before_tool_event, agent.end_of_turn_event):
        _remove_guard(settings, event, agent)
    if settings == old_settings:
        return InstallPlan()
    if not settings["hooks"]:
        del settings["hooks"]

    is_behind_link = file != named
    if not settings and not is_behind_link:
        return plan_write(file, before, None)
    return plan_write(file, before, format_settings(settings, before))


def _guard_groups(agent: AgentProtocol, python: str) -> dict[str, HookGroup]:
    """The guard's entries, by event."""

    def hook(command: str, seconds: int) -> Hook:
        return {"type": "command", "command": command, "timeout": seconds * agent.timeout_units_per_second}

    command = shlex.join([python, *FLAGS, "hook", agent.name])
    # A missing interpreter exits 127, which would let an edit through, so that becomes a refusal.
    # Not so at the end of a turn, where the agent would be sent back for ever.
    before_tool = hook(f"{command} || exit 2", _TOOL_CALL_SECONDS)
    end_of_turn = hook(command, _END_OF_TURN_SECONDS)
    return {
        agent.before_tool_event: {"matcher": "|".join(agent.tools), "hooks": [before_tool]},
        agent.end_of_turn_event: {"hooks": [end_of_turn]},
    }


def _add_or_update(groups: list[HookGroup], wanted: HookGroup, agent: AgentProtocol) -> None:
    installed = []
    for group in groups:
        installed += [hook for hook in group.get("hooks", ()) if _is_the_guard(hook, agent)]
        if "matcher" in wanted and _is_as_released(group, agent):
            group["matcher"] = wanted["matcher"]
    if not installed:
        groups.append(wanted)
    for hook in installed:
        hook["command"] = wanted["hooks"][0]["command"]


def _is_as_released(group: HookGroup, agent: AgentProtocol) -> bool:
    """Whether it holds only the guard, for the shorter list of tools that boundtui 0.1 wrote."""
    hooks = group.get("hooks")
    if not hooks or not agent.released_matcher or group.get("matcher") != agent.released_matcher:
        return False
    return all(_is_the_guard(hook, agent) for hook in hooks)


def _remove_guard(settings: Settings, event: str, agent: AgentProtocol) -> None:
    """A group or an event that held only the guard goes too. One that was empty before stays."""
    groups = settings.get("hooks", {}).get(event)
    if not groups:
        return
    for group in list(groups):
        if not group.get("hooks"):
            continue
        others = [hook for hook in group["hooks"] if not _is_the_guard(hook, agent)]
        if others:
            group["hooks"] = others
        else:
            groups.remove(group)
    if not groups:
        del settings["hooks"][event]


def _is_the_guard(hook: Hook, agent: AgentProtocol) -> bool:
    """Whether its command is nothing but the guard. One that the user built around the guard is theirs."""
    program = rf"(?:{_SHELL_WORD} {' '.join(FLAGS)}|boundtui)"
    return re.fullmatch(rf"{program} hook {agent.name}(?: \|\| exit 2)?", str(hook.get("command"))) is not None
