"""An agent's JSON settings file, read and written so that nothing of the user's is lost."""

import json
import re
from typing import Any

from boundtui.errors import BoundError
from boundtui.guards.protocols import AgentProtocol

Settings = dict[str, Any]

_BOM = "\ufeff"


class UneditableSettings(BoundError):
    """The file is broken, or holds something that writing it back would lose."""

    def __init__(self, agent: AgentProtocol, problem: str, remedy: str = "Fix it, then run this again.") -> None:
        super().__init__(f"{agent.settings_file} {problem}, so it was left as it is.", remedy)


def parse_settings(text: str | None, agent: AgentProtocol) -> Settings:
    """The settings, checked as far as the guard's entries need. A missing or blank file has none."""
    text = (text or "").removeprefix(_BOM)
    if not text.strip():
        return {}
    settings = _parse_json(text, agent)
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        raise UneditableSettings(agent, 'is not an object with an object under "hooks"')
    for event in (agent.before_tool_event, agent.end_of_turn_event):
        if not _is_list_of_hook_groups(settings.get("hooks", {}).get(event, [])):
            raise UneditableSettings(agent, f'has no list of hook groups under "hooks.{event}"')
    return settings


def hook_groups(settings: Settings, event: str) -> list[dict[str, Any]]:
    """An event's groups; none if the settings have another shape."""
    hooks = settings.get("hooks")
    groups = hooks.get(event, []) if isinstance(hooks, dict) else []
    return groups if _is_list_of_hook_groups(groups) else []


def format_settings(settings: Settings, old_text: str | None) -> str:
    """JSON with the old text's indent, line endings and byte order mark, so that its other lines stay as they are."""
    old_text = old_text or "\n"
    indent = re.search(r'^([ \t]+)"', old_text, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=old_text.isascii())
    text = text.encode("utf-8", "backslashreplace").decode()  # a lone surrogate can only be written as an escape
    if old_text.endswith("\n"):
        text += "\n"
    if "\r\n" in old_text:
        text = text.replace("\n", "\r\n")
    if old_text.startswith(_BOM):
        text = _BOM + text
    return text


def _parse_json(text: str, agent: AgentProtocol) -> object:
    def refuse_repeated_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        members = dict(pairs)
        if len(members) < len(pairs):
            keys = [key for key, _ in pairs]
            raise UneditableSettings(agent, f'repeats the key "{max(members, key=keys.count)}"')
        return members

    try:
        utf8 = text.encode()  # raises if the file held other bytes
        value = json.loads(utf8, object_pairs_hook=refuse_repeated_keys)
        json.dumps(value, allow_nan=False)  # raises for a number that could not be written back
    except json.JSONDecodeError as error:
        if text[error.pos :].startswith(("//", "/*")):
            problem = f"has a comment at line {error.lineno}, which would be lost"
            raise UneditableSettings(agent, problem, "Take it out, install, put it back.") from error
        problem = f"has broken JSON at line {error.lineno}, column {error.colno} ({error.msg})"
        raise UneditableSettings(agent, problem) from error
    except (ValueError, RecursionError) as error:
        raise UneditableSettings(agent, "is not UTF-8, or holds what JSON cannot") from error
    return value


def _is_list_of_hook_groups(groups: Any) -> bool:
    return _is_list_of_objects(groups) and all(_is_list_of_objects(group.get("hooks", [])) for group in groups)


def _is_list_of_objects(value: object) -> bool:
    return isinstance(value, list) and all(isinstance(item, dict) for item in value)
