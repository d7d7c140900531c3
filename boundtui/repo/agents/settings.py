"""The settings of an agent that run a program or hold the agent back. It rewrites the others as it goes."""

import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal, NamedTuple

from boundtui.repo.agents.places import Syntax

# program: it is run, or decides whether hooks are. limit: only its loss matters. licence: only its arrival does.
# choice: it matters, but the user also changes it from inside the agent.
Kind = Literal["program", "limit", "licence", "choice"]

HOOKS = "hooks"
UNREADABLE = "unreadable"

# A `/` leads into a table.
_WATCHED: dict[Kind, str] = {
    "program": """
        disableAllHooks allowManagedHooksOnly disableHooks hooksConfig/disabled env shell_environment_policy
        apiKeyHelper awsAuthRefresh awsCredentialExport otelHeadersHelper statusLine fileSuggestion notify
        mcpServers mcp_servers servers mcp plugin tools/discoveryCommand tools/callCommand
        chat.hookFilesLocations test-cmd lint-cmd notifications-command load
    """,
    "limit": "permissions/deny permissions/disableBypassPermissionsMode tools/exclude excludeTools",
    "choice": """
        permissions/ask sandbox tools/sandbox sandbox_mode sandbox_workspace_write approval_policy enabledPlugins
        permission chat.tools.autoApprove chat.tools.global.autoApprove yes-always auto-test auto-lint git-commit-verify
    """,
}
# Hooks are off when one of these is false, and in some releases unless it is true.
_SWITCHES = (
    *("hooks/enabled", "hooksConfig/enabled", "tools/enableHooks"),
    *("features/hooks", "features/codex_hooks", "chat.useHooks"),
)
_WHOLE_SHELL = ("*", "Bash", "Bash(*)", "Bash(:*)", "Shell(*)")
_RUN_BY_THE_AGENT = ("apiKeyHelper", "statusLine", "fileSuggestion", "notify", "awsAuthRefresh", "awsCredentialExport")
_COSMETIC = ("description", "statusMessage", "comment", "padding")
_APPROVALS = ("alwaysAllow", "autoApprove", "tools")  # an MCP server's entry gains these as the user approves calls


class AgentSetting(NamedTuple):
    """One thing that a file says: a hook, a row of a list or of a table, or a value."""

    name: str  # of its key, as written in this module, so never the user's text
    kind: Kind
    value: Any

    @property
    def runs_scripts(self) -> bool:
        return self.name in (HOOKS, *_RUN_BY_THE_AGENT)


def watched_settings(data: bytes, syntax: Syntax, root: Path) -> list[AgentSetting]:
    """What a settings file says, whatever its layout and order. An empty value says nothing."""
    if not data.strip():
        return []
    try:
        document = _parse(data.decode("utf-8-sig"), syntax)
        settings = list(_settings_in(document, root))
        json.dumps(settings, sort_keys=True, default=str)  # raises for what could not be given a digest
    except (ValueError, TypeError, RecursionError):
        return [AgentSetting(UNREADABLE, "licence", data.hex())]
    return settings


def _parse(text: str, syntax: Syntax) -> Any:
    if syntax == "json":
        return json.loads(text)
    if syntax == "jsonc":
        from boundtui.languages.jsonc import parse_jsonc

        return parse_jsonc(text)
    if syntax == "toml":
        import tomllib

        return tomllib.loads(text)
    import yaml

    try:
        if any(isinstance(token, yaml.AliasToken) for token in yaml.scan(text)):
            raise ValueError("aliases can expand without limit")
        return yaml.safe_load(text) or {}
    except yaml.YAMLError as error:
        raise ValueError(error) from error


def _settings_in(document: Any, root: Path) -> Iterator[AgentSetting]:
    if not _is_well_formed(document):
        raise ValueError("an agent would drop the whole file")
    yield from _hooks(document.get(HOOKS) or {})
    for kind, names in _WATCHED.items():
        for name in names.split():
            yield from (AgentSetting(name, kind, row) for row in _rows(_look_up(document, name)))
    for server in _rows(_value_at(document, "projects", str(root), "mcpServers")):  # in ~/.claude.json
        yield AgentSetting("mcpServers", "program", server)
    for name in _SWITCHES:
        if (is_on := _look_up(document, name)) is not None:
            yield AgentSetting(name, "limit" if is_on else "licence", is_on)
    if _look_up(document, "permissions/defaultMode") == "bypassPermissions":
        yield AgentSetting("permissions/defaultMode", "licence", True)
    for rule in _rows(_look_up(document, "permissions/allow")):
        if rule in _WHOLE_SHELL:
            yield AgentSetting("permissions/allow", "choice", rule)


def _is_well_formed(document: Any) -> bool:
    if not isinstance(document, dict):
        return False
    if not all(isinstance(document.get(name, {}), dict) for name in (HOOKS, "permissions", "env")):
        return False
    return all(isinstance(document.get("permissions", {}).get(name, []), list) for name in ("allow", "ask", "deny"))


def _hooks(by_event: dict[str, Any]) -> Iterator[AgentSetting]:
    """Each hook by itself, with its event and its group's matcher, so that regrouping them changes nothing."""
    for event, groups in by_event.items():
        if event == "state" and isinstance(groups, dict):  # Codex notes here which hooks the user trusts
            switched_off = [hook for hook, state in groups.items() if _value_at(state, "enabled") is False]
            yield from (AgentSetting("hooks/state", "licence", hook) for hook in switched_off)
        elif event not in ("enabled", "notifications"):
            for group in groups if isinstance(groups, list) else [groups]:
                yield from _hooks_in_group(event, group)


def _hooks_in_group(event: str, group: Any) -> Iterator[AgentSetting]:
    hooks = _value_at(group, HOOKS)
    if not isinstance(hooks, list):
        yield AgentSetting(HOOKS, "program", {"event": event, "hook": _without(group, _COSMETIC)})
        return
    when = _without(group, (HOOKS, *_COSMETIC))
    for hook in hooks:
        yield AgentSetting(HOOKS, "program", {"event": event, "when": when, "hook": _without(hook, _COSMETIC)})


def _rows(value: Any) -> list[Any]:
    """The parts of a value that can come and go by themselves."""
    if isinstance(value, dict):
        return [{key: _without(row, _APPROVALS)} for key, row in _without(value, _COSMETIC).items()]
    if isinstance(value, list):
        return value
    return [value] if value else []


def _without(value: Any, keys: tuple[str, ...]) -> Any:
    if not isinstance(value, dict):
        return value
    return {key: item for key, item in value.items() if key not in keys and item not in ("", [], {})}


def _look_up(document: Any, name: str) -> Any:
    return _value_at(document, *name.split("/"))


def _value_at(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
