"""Dependencies that went back to an older version."""

import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.samples import is_example, is_test_data
from boundtui.paths import name_of

_VERSION = r"(?P<sign>[~^=<>]{0,3}) ?v?(?P<version>\d{1,15}(?:\.\d{1,15}){0,3})(?P<snapshot>(?i:[.-]?snapshot))?"
_NAME = r"(?P<name>[A-Za-z@][\w./@-]{0,200}+)"
_JSON_ENTRY = rf'"{_NAME}"\s*:\s*"{_VERSION}'
_TOML_ENTRY = rf'(?m)^{_NAME} *= *(?:\{{[^}}\n]{{0,200}}?\bversion *= *)?"{_VERSION}'
_PYTHON_REQUIREMENT = rf"""(?m)(?:^[ \t]*|["']){_NAME}(?:\[[\w, -]*\])? ?\(?(?=[~=<>]=|[<>]){_VERSION}"""
# For the names of some manifests, the ways in which they write a dependency.
_ENTRIES = {
    r"package\.json|composer\.json": (_JSON_ENTRY,),
    r"Cargo\.toml": (_TOML_ENTRY, rf'dependencies\.{_NAME}\]\s*version *= *"{_VERSION}'),
    r"pyproject\.toml|Pipfile": (_PYTHON_REQUIREMENT, _TOML_ENTRY),
    r".*(?:requirements|constraints).*\.(?:txt|in)|setup\.(?:py|cfg)": (_PYTHON_REQUIREMENT,),
    r"go\.mod": (rf"(?m)^(?:require)?[ \t]+{_NAME} (?=v){_VERSION}(?!.*// indirect)",),
    r"pom\.xml": (
        rf"<artifactId>{_NAME}</artifactId>\s*<version>{_VERSION}",
        rf"<(?=[\w.-]+[.-]version>|version\.){_NAME}>{_VERSION}",
    ),
    r".*\.gradle(?:\.kts)?": (rf"""["'][\w.-]+:{_NAME}:{_VERSION}""",),
    r"libs\.versions\.toml": (_TOML_ENTRY,),
    r"Gemfile": (rf"""gem ["']{_NAME}["'], *["']{_VERSION}""",),
}
# Keys that are written like a dependency, but say which version the project is or supports.
_NOT_DEPENDENCY = r"(?i)version|edition|resolver|python|node|npm|php|vscode|requires-python|\w+[-_]version|minversion"


class _Requirement(NamedTuple):
    """The first version that an entry names."""

    order: tuple[int, ...]
    sign: str
    version: str
    is_snapshot: bool


def downgraded_dependencies(edit: FileEdit) -> Iterator[Finding]:
    """One finding for each dependency whose newest version in the manifest is older than it was."""
    if edit.is_new or not edit.removed:
        return
    name = "requirements.txt" if re.search(r"(?:^|/)requirements/[^/]+\.txt$", edit.path) else name_of(edit.path)
    if not name.endswith((".json", ".toml", "file", ".txt", ".in", "setup.py", ".cfg", ".mod", ".xml", "le", ".kts")):
        return
    patterns = next((patterns for names, patterns in _ENTRIES.items() if re.fullmatch(names, name)), ())
    old = _requirements(edit.before, patterns)
    for dependency, requirements in _requirements(edit.after, patterns).items():
        if dependency not in old or set(requirements) <= set(old[dependency]):
            continue
        was = max(old[dependency])
        now = max(requirements)
        if _is_older(now, was) and _is_dependency(dependency, edit):
            yield _finding(edit, dependency, was, now)


def _requirements(text: str, patterns: tuple[str, ...]) -> dict[str, list[_Requirement]]:
    found = defaultdict(list)
    for pattern in patterns:
        for entry in re.finditer(pattern, text):
            order = tuple(map(int, entry["version"].split(".")))
            found[entry["name"]].append(_Requirement(order, entry["sign"], entry["version"], bool(entry["snapshot"])))
    return found


def _is_older(now: _Requirement, was: _Requirement) -> bool:
    if was.sign.startswith("<") and not now.sign.startswith("<"):
        return False  # a cap was lifted
    shared = min(len(now.order), len(was.order))  # `1` takes in `1.5`
    if now.sign == "<" and was.sign != "<":
        return now.order[:shared] <= was.order[:shared] and not any(now.order[shared:])
    return now.order[:shared] < was.order[:shared]


def _is_dependency(name: str, edit: FileEdit) -> bool:
    if edit.path.endswith("pom.xml"):
        own = re.findall(r"<artifactId>([^<]*)", edit.after.partition("<dependenc")[0].partition("<build>")[0])
        return name not in own
    return not re.fullmatch(_NOT_DEPENDENCY, name)


def _finding(edit: FileEdit, name: str, was: _Requirement, now: _Requirement) -> Finding:
    only_allows_more = now.sign.startswith(">") and now.order[0] == was.order[0]
    is_release_for_snapshot = was.is_snapshot and not now.is_snapshot
    is_routine = only_allows_more or is_release_for_snapshot or is_example(edit.path) or is_test_data(edit.path)
    severity: Severity = "low" if is_routine else "medium"
    before = was.sign + was.version
    after = now.sign + now.version
    message = f"`{name}` went back from {before} to {after}."
    rule = catalog.DEPENDENCY_DOWNGRADED
    return Finding(edit.path, edit.line_of(name, now.version), rule.id, severity, message, before=before, after=after)
