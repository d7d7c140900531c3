"""The guard's two entries in an agent's settings.

Every agent's settings have the shape `{"hooks": {EVENT: [GROUP, ...]}}`, and a group is `{"hooks": [HOOK, ...]}`.
"""

import copy
import re
import shlex
from pathlib import Path
from typing import Any

from boundtui.guards.protocols import AgentProtocol
from boundtui.installers.agent_settings import Settings, format_settings, parse_settings
from boundtui.installers.launcher import FLAGS, interpreter, interpreter_warnings
from boundtui.installers.plan import InstallPlan, plan_write, read_text, resolve_in_worktree

Hook = dict[str, Any]
HookGroup = dict[str, Any]

_TOOL_CALL_SECONDS = 30
_END_OF_TURN_SECONDS = 120
_SHELL_WORD = r"""(?:'[^']*'|"'"|[^\s'";&|])+"""  # as `shlex.quote` writes one


def install(root: Path, agent: AgentProtocol) -> InstallPlan:
    """Add the entries. One that is there already keeps all but its command, which follows the installation."""
    file = resolve_in_worktree(root, agent.settings_file)
    before = read_text(file)
    old_settings = parse_settings(before, agent)
    python = interpreter()

    settings = copy.deepcopy(old_settings)
    for event, wanted in _guard_groups(agent, python).items():
        groups = settings.setdefault("hooks", {}).setdefault(event, [])
        _add_or_update(groups, wanted, agent)
    if settings == old_settings:
        return InstallPlan()

    notes = [
        f"{agent.settings_file} now holds a path of this machine: do not commit these two entries.",
        *interpreter_warnings(python, root),
        agent.how_to_enable,
    ]
    return plan_write(file, before, format_settings(settings, before), notes)


def remove(root: Path, agent: AgentProtocol) -> InstallPlan:
    """Take out the entries, and whatever that leaves empty, up to the file itself."""
    file = resolve_in_worktree(root, agent.settings_file)
    before = read_text(file)
    old_settings = parse_settings(before, agent)

    settings = copy.deepcopy(old_settings)
    for event in (agent.before_tool_event, agent.end_of_turn_event):
        _remove_guard(settings, event, agent)
    if settings == old_settings:
        return InstallPlan()
    if not settings["hooks"]:
        del settings["hooks"]

    is_behind_link = file != root / agent.settings_file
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
        guards = [hook for hook in group.get("hooks", ()) if _is_the_guard(hook, agent)]
        is_as_released = guards == group.get("hooks") and group.get("matcher") == agent.released_matcher
        if guards and is_as_released and agent.released_matcher and "matcher" in wanted:
            group["matcher"] = wanted["matcher"]
        installed += guards
    if not installed:
        groups.append(wanted)
    for hook in installed:
        hook["command"] = wanted["hooks"][0]["command"]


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
