"""One call of a hook: from what the agent sent to what it is told."""

import json
import os
from pathlib import Path
from typing import Any, NamedTuple

from boundtui.guards.protocols import AgentProtocol, UnreadableCall
from boundtui.guards.sessions import OpenSession, session_around, worktrees_around
from boundtui.guards.tool_calls import ToolCallGuard


class HookReply(NamedTuple):
    refusal: str = ""  # for the model, which is stopped or sent back to work
    remark: str = ""  # for the person, when the agent goes ahead


def parse_call(data: bytes) -> dict[str, Any]:
    try:
        call = json.loads(data.decode("utf-8-sig", "surrogateescape"))
    except (ValueError, RecursionError) as error:
        raise UnreadableCall("is not JSON") from error
    if not isinstance(call, dict):
        raise UnreadableCall("is not a JSON object")
    return call


def is_repeat(call: dict[str, Any]) -> bool:
    """The agent is ending after a hook sent it back. To refuse again could keep it going for ever."""
    return call.get("stop_hook_active") is True and "tool_name" not in call


def answer_call(agent: AgentProtocol, call: dict[str, Any]) -> HookReply:
    cwd = call.get("cwd") or os.getcwd()
    if not isinstance(cwd, str):
        raise UnreadableCall("has no folder in cwd")
    event, tool = call.get("hook_event_name"), call.get("tool_name")
    if event == agent.at_end:
        if session := _own_session(agent, cwd):
            from boundtui.guards.end_of_turn import end_of_turn_messages

            return HookReply(
                *end_of_turn_messages(session, f"{agent.name} {call.get('session_id')}", repeat=is_repeat(call))
            )
        return HookReply()
    if isinstance(event, str) and event != agent.before_tool:
        return HookReply()
    own = _own_session(agent, cwd)
    try:
        if not isinstance(tool, str):
            raise UnreadableCall("names no tool")
        if tool not in agent.tools:
            return HookReply()
        if not isinstance(call.get("tool_input"), dict):
            raise UnreadableCall("has no tool_input")
        return HookReply(ToolCallGuard(agent, cwd, own).refusal(agent.tools[tool](call["tool_input"], cwd)))
    except UnreadableCall:
        if own:
            raise
        return HookReply()


def _own_session(agent: AgentProtocol, cwd: str) -> OpenSession | None:
    """An agent that has wandered out of every repository still works for the project that it started in."""
    here = Path(os.path.realpath(cwd))
    if not worktrees_around(here) and (project := os.environ.get(agent.project_variable)):
        here = Path(os.path.realpath(project))
    return session_around(here)
