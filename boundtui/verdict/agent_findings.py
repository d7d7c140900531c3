"""Findings for agents' hooks and settings that changed since the seal. Git often ignores these files."""

from collections.abc import Mapping
from pathlib import Path

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.repo.agents.fingerprints import DATA, GUARD, SCRIPT, WatchedItem, read_setup, stored_setup
from boundtui.repo.agents.settings import HOOKS, UNREADABLE

_REMEDY = "If that was not you, put it back."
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
    now = read_setup(places, before.keys())

    verbs: dict[tuple[str, str], str] = {}
    severities: dict[tuple[str, str], Severity] = {}
    for item in sorted(before.keys() | now.digests.keys()):
        verb = _what_happened(before.get(item), now.digests.get(item))
        if not verb or item in now.own_guards or not _matters(item, verb):
            continue
        key = (item.path, item.name)
        verbs[key] = verb if verbs.get(key, verb) == verb else "changed"
        severities[key] = "medium" if item.kind == "choice" and severities.get(key) != "high" else "high"
    return [_finding(path, name, verb, severities[path, name]) for (path, name), verb in sorted(verbs.items())]


def _what_happened(before: str | None, now: str | None) -> str:
    if before == now:
        return ""
    if before is None:
        return "added"
    return "removed" if now is None else "changed"


def _matters(item: WatchedItem, verb: str) -> bool:
    """A new limit, or a licence withdrawn, only holds the agent tighter."""
    return (item.kind, verb) not in (("limit", "added"), ("licence", "removed"))


def _finding(path: str, name: str, verb: str, severity: Severity) -> Finding:
    if name == UNREADABLE:
        message = f"{path} has changed since the seal and is not valid, so the agent may drop all its settings. Fix it."
    elif name in _SUBJECTS:
        message = f"{_SUBJECTS[name].format(path=path)} was {verb} since the seal. {_REMEDY}"
    else:
        message = f"An entry for {name.replace('/', '.')} in {path} was {verb} since the seal. {_REMEDY}"
    rule = catalog.AGENT_HOOK_CHANGED if name in _SUBJECTS else catalog.AGENT_SETTING_CHANGED
    return Finding(path, 1, rule.id, severity, message)
