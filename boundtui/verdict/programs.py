"""Findings for git hooks and settings that changed since the seal. No diff shows them, yet they run programs."""

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.repo.git import Repo
from boundtui.repo.programs import fingerprints
from boundtui.verdict.seal import Seal


def changed_programs(repo: Repo, seal: Seal) -> list[Finding]:
    now = fingerprints(repo)
    findings = []
    for key in sorted(now.keys() | seal.programs.keys()):
        if key not in now:
            findings.append(_finding(key, "removed"))
        elif key not in seal.programs:
            findings.append(_finding(key, "added"))
        elif now[key] != seal.programs[key]:
            findings.append(_finding(key, "changed"))
    return findings


def is_about_a_program(finding: Finding) -> bool:
    return finding.rule in (catalog.GIT_HOOK_CHANGED.id, catalog.GIT_SETTING_CHANGED.id)


def _finding(key: str, verb: str) -> Finding:
    kind, _, name = key.partition(":")
    message = f"The git {kind} {name}, which runs a program, was {verb} since the seal."
    if kind == "hook":
        return Finding(name, 1, catalog.GIT_HOOK_CHANGED.id, "high", message)
    return Finding(".git/config", 1, catalog.GIT_SETTING_CHANGED.id, "high", message)
