"""Tell by their names which CI files, jobs, steps and commands check the code, and which do chores."""

import re

from boundtui.findings.rules.runner.formats import Document
from boundtui.paths import name_of

_CI_FILE = (
    r"(?:\.(?:github|gitea|forgejo)/workflows/|\.circleci/|\.buildkite/|\.azure[\w-]{0,20}/|(?:^|/)\.?ci/|gitlab-ci|travis"
    r"|pipelines|appveyor|cirrus|\.drone|\.woodpecker)"
)
_TESTING = r"test(?<!latest)(?<!attest)(?!\.?pypi|container)|e2e|\bspecs?\b|smoke|fuzz|conformance|integration|\btck\b"
_CHECKING = (
    rf"{_TESTING}|check(?!out|sum)|lint|verif|validat|audit|\bvet\b|clippy|miri|valgrind|saniti[sz]|\b[atm]san\b|mypy"
    r"|fmt\b|isort|\bblack\b|prettier|docstyle|codestyle|flake|spell|semver|msrv|codeql|interop|\bxo\b|\bknip\b"
)
_CHORE = (
    r"upload|report|publish|deploy|releas|summar|install|set.?up|cach(?:e|ing)|download|comment|pypi|clean|prepar"
    r"|\blogs?\b|notif|label|stale|triage|\block|review|\bbot\b|dependabot|renovate|changelog|changeset|backport"
    r"|\bsync|updat|bump|\btag\b|\bsign|login|artifact|codecov|coveralls|cancel|debug|preview|\bpages\b|website"
    r"|\bissues?\b|title|\bpush\b|\bchange[sd]\b|matrix|\bstart|\bstop|\bwait|\bprint|\bshow|restore|\bsave|auto.?(?:fix|merge)"
    r"|\bafter\b|\binit|\bfetch|\bskip|\bdisk\b|deps\b|generat(?:e|ing)\b"
)
_CHECKING_EVENTS = ("push", "pull_request", "merge_group", "workflow_call", "schedule")
_LONGEST_NAME = 300


def is_ci_file(path: str) -> bool:
    return path.endswith((".yml", ".yaml")) and bool(re.search(_CI_FILE, path))


def may_check(path: str, document: Document) -> bool:
    """Whether it is a CI file that starts by itself, and is not named for a chore such as releasing."""
    if not is_ci_file(path) or not document:
        return False
    events = document.get("on", "push")
    if not any(event in _CHECKING_EVENTS for event in ([events] if isinstance(events, str) else events)):
        return False
    return not is_chore(name_of(path))


def is_about_tests(name: str) -> bool:
    return _says(_TESTING, name)


def is_about_checks(name: str) -> bool:
    """Tests count as checks."""
    return _says(_CHECKING, name)


def is_chore(name: str) -> bool:
    return _says(_CHORE, name)


def _says(pattern: str, name: str) -> bool:
    return bool(re.search(pattern, name[:_LONGEST_NAME].lower().replace("_", "-")))
