"""Copilot CLI and Cursor, which run the hooks in Claude Code's settings but call and answer them in their own ways."""

from typing import Any, Literal

Host = Literal["copilot", "cursor"]

_CURSOR_EVENTS = {"preToolUse": "PreToolUse", "stop": "Stop"}


def host_of(agent_name: str, call: dict[str, Any]) -> Host | None:
    """None when the caller is the agent that the hook was installed for."""
    if agent_name != "claude":
        return None
    if "cursor_version" in call or "workspace_roots" in call or str(call.get("hook_event_name")) in _CURSOR_EVENTS:
        return "cursor"
    return "copilot" if "timestamp" in call else None


def from_cursor(call: dict[str, Any]) -> dict[str, Any]:
    """Cursor's call, as Claude Code would have made it."""
    event = call.get("hook_event_name")
    roots = call.get("workspace_roots")
    first_root = roots[0] if isinstance(roots, list) and roots else None
    return call | {
        "hook_event_name": _CURSOR_EVENTS.get(str(event), event),
        "cwd": call.get("cwd") or first_root,
        "session_id": call.get("conversation_id") or call.get("session_id"),
        "stop_hook_active": bool(call.get("loop_count") or call.get("stop_hook_active")),
    }


def denial(host: Host, reason: str) -> dict[str, str]:
    """What to print beside exit 2, so that the model learns why its tool call was refused."""
    if host == "cursor":
        return {"permission": "deny", "agent_message": reason, "user_message": reason}
    return {"permissionDecision": "deny", "permissionDecisionReason": reason}


def sending_back(host: Host, reason: str) -> dict[str, str]:
    """What to print with exit 0 at the end of a turn. There, exit 2 would not keep the agent going."""
    if host == "cursor":
        return {"followup_message": reason}
    return {"decision": "block", "reason": reason}
