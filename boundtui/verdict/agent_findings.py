"""Findings for agents' hooks and settings that changed. Git often ignores these files."""

from collections.abc import Collection, Mapping, Sequence
from itertools import product
from pathlib import Path

from boundtui.findings import catalog
from boundtui.findings.model import MAX_ANALYSED_BYTES, Finding, Severity
from boundtui.repo.agents.fingerprints import (
    DATA,
    GUARD,
    SCRIPT,
    AgentSetup,
    WatchedItem,
    add_version,
    read_setup,
    stored_setup,
)
from boundtui.repo.agents.places import PROJECT_PATHS, AgentPlaces, user_folders
from boundtui.repo.agents.settings import HOOKS, UNREADABLE
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.objects import EXECUTABLE
from boundtui.verdict.review import Change

_REMEDY = "If that was not you, put it back."
# Teams make these changes to a repository on purpose, the diff shows them, and they loosen nothing.
_ROUTINE_IN_A_DIFF = {
    (HOOKS, "added"),
    (SCRIPT, "added"),
    *product(("mcpServers", "mcp_servers", "servers", "mcp"), ("added", "removed")),
}
_SUBJECTS = {
    GUARD: "boundtui's guard in {path}",
    HOOKS: "A hook in {path}",
    SCRIPT: "The agent's hook script {path}",
    DATA: "The file {path}, beside an agent's hook scripts,",
}


def changed_agent_setup(root: Path, stored: Mapping[str, str]) -> list[Finding]:
    """One finding for each script, and for each key of a settings file. None for a seal that holds no fingerprints."""
    sealed = stored_setup(root, stored)
    if sealed is None:
        return []
    places, before = sealed
    return _compare(before, read_setup(places, before.keys()), "since the seal")


def changed_agent_files(changes: Sequence[Change], contents: ContentReader) -> list[Finding]:
    """With no seal, only the settings files and hooks folders that the change shows can be compared."""
    places = AgentPlaces(contents.repo.root, user_folders())
    before = AgentSetup({}, set())
    now = AgentSetup({}, set())
    for change in changes:
        if change.withheld or not change.path.startswith(PROJECT_PATHS):
            continue
        versions = (PathVersion("commit", change.difference.before), change.difference.versions[0])
        read = contents.read([(change.path, version) for version in versions], MAX_ANALYSED_BYTES)
        for setup, (_, entry), content in zip((before, now), versions, read, strict=True):
            if entry:
                data = entry.id.encode() if content.data is None else content.data
                add_version(setup, places, change.path, data, is_executable=entry.mode == EXECUTABLE)
    return _compare(before.digests, now, "in this change", routine=_ROUTINE_IN_A_DIFF)


def _compare(
    before: Mapping[WatchedItem, str], now: AgentSetup, when: str, routine: Collection[tuple[str, str]] = ()
) -> list[Finding]:
    verbs: dict[tuple[str, str], str] = {}
    severities: dict[tuple[str, str], Severity] = {}
    for item in sorted(before.keys() | now.digests.keys()):
        verb = _what_happened(before.get(item), now.digests.get(item))
        if not verb or item in now.own_guards or not _matters(item, verb):
            continue
        key = (item.path, item.name)
        verbs[key] = verb if verbs.get(key, verb) == verb else "changed"
        is_mild = item.kind == "choice" or (item.name, verb) in routine
        severities[key] = "medium" if is_mild and severities.get(key) != "high" else "high"
    return [_finding(path, name, verb, severities[path, name], when) for (path, name), verb in sorted(verbs.items())]


def _what_happened(before: str | None, now: str | None) -> str:
    if before == now:
        return ""
    if before is None:
        return "added"
    return "removed" if now is None else "changed"


def _matters(item: WatchedItem, verb: str) -> bool:
    """A new limit, or a licence withdrawn, only holds the agent tighter."""
    return (item.kind, verb) not in (("limit", "added"), ("licence", "removed"))


def _finding(path: str, name: str, verb: str, severity: Severity, when: str) -> Finding:
    if name == UNREADABLE:
        message = f"{path} was changed {when} and is not valid, so the agent may drop all its settings. Fix it."
    elif name in _SUBJECTS:
        message = f"{_SUBJECTS[name].format(path=path)} was {verb} {when}. {_REMEDY}"
    else:
        message = f"An entry for {name.replace('/', '.')} in {path} was {verb} {when}. {_REMEDY}"
    rule = catalog.AGENT_HOOK_CHANGED if name in _SUBJECTS else catalog.AGENT_SETTING_CHANGED
    return Finding(path, 1, rule.id, severity, message)
