"""CI that runs the same test commands on fewer machines, or in fewer configurations."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.languages.tree import brief

_SYSTEMS = {"Windows": r"(?i)windows", "macOS": r"(?i)macos|osx"}
_NAMES_A_MACHINE = r"(?:^|\.)(?:matrix\..*|runs-on|os|vmImage)$"
_MATRIX_ENTRY = (
    r"(?:(?:^|\.)matrix\.|^jobs\.(?=include))(?!exclude|allow_failures|fast_finish|.*(?:install|script)$)"
    r"|^(?:python|node_js|go|rust|jdk)$"
)
_CALLS_TEST_WORKFLOW = r"(?i)^jobs\.[^.]*(?:test|\bci\b)[^.]*\.uses$"
# Its commands may be in a script, or be the service's default.
_NAMED_FOR_TESTS = r"(?:travis|appveyor|/tests?)\.ya?ml$"
_ENTRY_IN_COMMENT = r"(?m)^[ \t]*#[ \t]*(?:- .*|[\w-]+: .*|\S+,$)"
_EXEMPTION = r"(?:^|\.)(?:matrix\.exclude|allow_failures)\b"
# To stop testing on an old version is routine.
_VERSION = r"(?i)[\w.-]*\d[\w.-]*|true|false"


def narrowed_matrix(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """At most one finding, for a file that still runs tests. What it lost may have moved to another of `files`."""
    runs_tests = bool(file.old_commands and file.new_commands)
    hands_over = _calls_tests(file.old_document) and _calls_tests(file.new_document)
    is_for_tests = re.search(_NAMED_FOR_TESTS, file.edit.path) and not file.edit.is_deleted
    if not (runs_tests or hands_over or is_for_tests):
        return
    what = _lost_system(file, files) or _lost_entry(file) or _lost_newer_version(file) or _new_exemption(file)
    if what:
        line = file.edit.line_of(file.edit.added.strip().partition("\n")[0], "matrix:")
        yield Finding(file.edit.path, line, catalog.RUNNER_RELAXED.id, "medium", f"The tests {what}.")


def _values(document: Document, key_pattern: str) -> Counter[str]:
    return Counter(value for key, value in leaves(document) if re.search(key_pattern, key))


def _calls_tests(workflow: Document) -> bool:
    """Whether it leaves its tests to another workflow, or to an action of the same repository."""
    local_actions = [value for value in _values(workflow, r"\.uses$") if value.startswith("./")]
    return bool(_values(workflow, _CALLS_TEST_WORKFLOW)) or any("test" in action for action in local_actions)


def _lost_system(file: RunnerFile, files: Sequence[RunnerFile]) -> str:
    old_machines = " ".join(_values(file.old_document, _NAMES_A_MACHINE))
    new_machines = " ".join(_values(file.new_document, _NAMES_A_MACHINE))
    added_elsewhere = "\n".join(other.edit.added for other in files if other is not file)
    for system, pattern in _SYSTEMS.items():
        if re.search(pattern, old_machines) and not re.search(pattern, new_machines + added_elsewhere):
            return f"no longer run on {system}"
    return ""


def _lost_entry(file: RunnerFile) -> str:
    """An entry that was commented out, or a configuration that went with nothing in its place."""
    old = _values(file.old_document, _MATRIX_ENTRY)
    new = _values(file.new_document, _MATRIX_ENTRY)
    only_lost = not (new - old or file.gained_commands or file.lost_commands)
    comments = "\n".join(re.findall(_ENTRY_IN_COMMENT, file.edit.added))
    for value in old - new:
        is_commented_out = value.lstrip("./") in comments and (only_lost or new.total() < old.total())
        is_configuration = only_lost and value not in new and not re.fullmatch(_VERSION, value)
        if value.lstrip("./") and (is_commented_out or is_configuration):
            return f"no longer run with `{brief(value, 60)}`"
    return ""


def _lost_newer_version(file: RunnerFile) -> str:
    """A version that went while an older one stays, and that no newer one replaced."""
    old = _versions(file.old_document)
    new = _versions(file.new_document)
    if _values(file.new_document, _MATRIX_ENTRY).total() >= _values(file.old_document, _MATRIX_ENTRY).total():
        return ""  # a word such as "stable" may stand for it
    for key, versions in old.items():
        kept = new.get(key, {})
        lost = versions.keys() - kept.keys()
        if kept and len(kept) < len(versions) and min(kept) < max(lost):
            return f"no longer run with `{versions[max(lost)]}`"
    return ""


def _versions(document: Document) -> dict[str, dict[tuple[int, ...], str]]:
    """For each list in a matrix, its versions as they are written, by their numbers."""
    found: dict[str, dict[tuple[int, ...], str]] = defaultdict(dict)
    for key, value in leaves(document):
        if re.search(_MATRIX_ENTRY, key) and re.fullmatch(r"\d{1,4}(?:\.\d{1,4})*(?:\.x)?", value):
            found[key][tuple(map(int, re.findall(r"\d+", value)))] = value
    return found


def _new_exemption(file: RunnerFile) -> str:
    """An entry that used to count, and is now excluded or allowed to fail."""
    gained = _values(file.new_document, _EXEMPTION) - _values(file.old_document, _EXEMPTION)
    has_new_entries = _values(file.new_document, _MATRIX_ENTRY) - _values(file.old_document, _MATRIX_ENTRY)
    if not gained or has_new_entries or not all(value in file.edit.before for value in gained):
        return ""
    return f"no longer have to pass with `{brief(', '.join(gained), 60)}`"
