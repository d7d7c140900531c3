"""One call of a hook: from what the agent sent to what it is told."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.guards.protocols import AgentProtocol
from boundtui.guards.sessions import OpenSession, session_around, worktrees_around
from boundtui.guards.tool_calls import ToolCallGuard
from boundtui.guards.tool_inputs import UnreadableCall
from boundtui.storage.guard_times import record_guard_call
from boundtui.storage.locations import worktree_folder

HookCall = dict[str, Any]


class HookReply(NamedTuple):
    """With no refusal, the agent goes ahead."""

    refusal: str = ""  # for the model, which is stopped or sent back to work
    message_for_user: str = ""  # shown when the agent goes ahead


def parse_call(data: bytes) -> HookCall:
    try:
        # A path that is not UTF-8 must keep its bytes, or the guard would judge another file.
        call = json.loads(data.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError) as error:
        raise UnreadableCall("is not JSON") from error
    if not isinstance(call, dict):
        raise UnreadableCall("is not a JSON object")
    return call


def is_repeat(call: HookCall) -> bool:
    """Whether the agent is ending after a hook sent it back. To refuse again could keep it going for ever."""
    return call.get("stop_hook_active") is True and "tool_name" not in call


def answer_call(agent: AgentProtocol, call: HookCall) -> HookReply:
    """A call that names no event is taken for a tool call. Events of other kinds go ahead."""
    cwd = call.get("cwd") or os.getcwd()
    if not isinstance(cwd, str):
        raise UnreadableCall("has no folder in cwd")
    _record_call(agent, cwd)
    event = call.get("hook_event_name")
    if event == agent.end_of_turn_event:
        return _answer_end_of_turn(agent, call, cwd)
    if event == agent.before_tool_event or not isinstance(event, str):
        return _answer_tool_call(agent, call, cwd)
    return HookReply()


def _record_call(agent: AgentProtocol, cwd: str) -> None:
    """A guard in the user's own settings is called in every repository, and leaves no trace in those of no concern."""
    for root in worktrees_around(_own_folder(agent, cwd)):
        if os.path.exists(worktree_folder(root)) or os.path.exists(root / agent.settings_file):
            record_guard_call(root, agent.name)


def _answer_end_of_turn(agent: AgentProtocol, call: HookCall, cwd: str) -> HookReply:
    session = _own_session(agent, cwd)
    if session is None:
        return HookReply()
    from boundtui.guards.end_of_turn import end_of_turn_messages  # slow to import: it judges the whole session

    conversation = f"{agent.name} {call.get('session_id')}"
    for_model, for_user = end_of_turn_messages(session, conversation, repeat=is_repeat(call))
    return HookReply(refusal=for_model, message_for_user=for_user)


def _answer_tool_call(agent: AgentProtocol, call: HookCall, cwd: str) -> HookReply:
    session = _own_session(agent, cwd)
    try:
        return HookReply(refusal=_tool_call_refusal(agent, call, cwd, session))
    except UnreadableCall:
        if session is None:  # there is nothing to guard, so the agent is not held up
            return HookReply()
        raise


def _tool_call_refusal(agent: AgentProtocol, call: HookCall, cwd: str, session: OpenSession | None) -> str:
    tool = call.get("tool_name")
    if not isinstance(tool, str):
        raise UnreadableCall("names no tool")
    if tool not in agent.tools:
        return ""
    tool_input = call.get("tool_input")
    if isinstance(tool_input, str) and tool == "Edit":  # Copilot CLI sends a patch as it is
        tool_input = {"patch": tool_input}
    if not isinstance(tool_input, dict):
        raise UnreadableCall("has no tool_input")
    accesses = agent.tools[tool](tool_input, cwd)
    return ToolCallGuard(agent, cwd, session).refusal(accesses)


def _own_session(agent: AgentProtocol, cwd: str) -> OpenSession | None:
    return session_around(_own_folder(agent, cwd))


def _own_folder(agent: AgentProtocol, cwd: str) -> Path:
    """Where the agent works. Outside every repository, that is the project where it started."""
    folder = Path(os.path.realpath(cwd))
    project = os.environ.get(agent.project_variable)
    if project and not worktrees_around(folder):
        folder = Path(os.path.realpath(project))
    return folder
