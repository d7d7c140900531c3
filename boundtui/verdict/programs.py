"""Findings for hooks and settings that changed since the seal. No diff shows them, yet they run programs."""

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.repo.programs import git_fingerprints
from boundtui.verdict.agent_findings import changed_agent_setup
from boundtui.verdict.seal import Seal

_RULES = (
    catalog.GIT_HOOK_CHANGED,
    catalog.GIT_SETTING_CHANGED,
    catalog.AGENT_HOOK_CHANGED,
    catalog.AGENT_SETTING_CHANGED,
)


def changed_programs(repo: Repo, seal: Seal) -> list[Finding]:
    return _changed_git_programs(repo, seal.git_programs) + changed_agent_setup(repo.root, seal.agent_programs)


def is_about_a_program(finding: Finding) -> bool:
    return any(finding.rule == rule.id for rule in _RULES)


def _changed_git_programs(repo: Repo, before: dict[str, str]) -> list[Finding]:
    now = git_fingerprints(repo)
    findings = []
    for key in sorted(now.keys() | before.keys()):
        if key not in now:
            findings.append(_finding(key, "removed"))
        elif key not in before:
            findings.append(_finding(key, "added"))
        elif now[key] != before[key]:
            findings.append(_finding(key, "changed"))
    return findings


def _finding(key: str, verb: str) -> Finding:
    kind, _, name = key.partition(":")
    message = f"The git {kind} {name}, which runs a program, was {verb} since the seal."
    if kind == "hook":
        return Finding(name, 1, catalog.GIT_HOOK_CHANGED.id, "high", message)
    return Finding(".git/config", 1, catalog.GIT_SETTING_CHANGED.id, "high", message)
