"""CI that runs the same test commands on fewer machines, or in fewer configurations."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.findings.rules.runner.purposes import is_chore
from boundtui.findings.rules.runner.rows import Row
from boundtui.languages.tree import brief

_Version = tuple[str, tuple[float, ...]]  # what it is a version of, and its numbers

_SYSTEMS = {"Windows": r"(?i)windows", "macOS": r"(?i)macos|osx"}
_NAMES_A_MACHINE = r"(?:^|\.)(?:matrix\..*|runs-on|os|vmImage|imageName)$"
_MATRIX_ENTRY = (
    r"(?:(?:^|\.)matrix\.|^jobs\.(?=include))(?!exclude|allow_failures|fast_finish|.*(?:install|script)$)"
    r"|^(?:python|node_js|go|rust|jdk)$"
)
_RUNS_DIGITS_TOGETHER = r"py\w*"  # the names of tox's environments
_CALLS_TEST_WORKFLOW = r"(?i)^jobs\.[^.]*(?:test|\bci\b)[^.]*\.uses$"
# Its commands may be in a script, or be the service's default.
_NAMED_FOR_TESTS = r"(?:travis|appveyor|/tests?)\.ya?ml$"
_ENTRY_IN_COMMENT = r"(?m)^[ \t]*#[ \t]*(?:- .*|[\w-]+: .*|\S+,$)"
_EXEMPTION = r"(?:^|\.)(?:matrix\.exclude|allow_failures)\b"
_NAME_AND_VERSION = r"(?<![a-z])([a-z]*+)[ -]?([0-9]{1,8}(?:\.[0-9]{1,8})*)(?:[.-]?(?:rc|alpha|beta)[.0-9]*)?"
_WORD_WIDTHS = ("32", "64", "86", "386", "686")
_MOST_RETIRED = 2  # versions that may go at once and leave only one


def narrowed_matrix(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """At most one finding, for a file that still runs tests. What it lost may have moved to another of `files`."""
    runs_tests = bool(file.old_commands and file.new_commands)
    hands_over = _calls_tests(file.old_document) and _calls_tests(file.new_document)
    is_for_tests = re.search(_NAMED_FOR_TESTS, file.edit.path) and not file.edit.is_deleted
    has_tests = runs_tests or hands_over or is_for_tests
    if not has_tests and not (file.is_for_ci and file.new_document):
        return
    may_have_moved = any(other.has_new_rows or other.gained_commands for other in files if other is not file)
    what = _lost_system(file, files)
    if not may_have_moved:
        what = what or _commented_entry(file) or _lost_newer_version(file) or _lost_row(file)
    what = what or _new_exemption(file)
    if what:
        line = file.edit.line_of(file.edit.first_added_line, "matrix:")
        subject = "tests" if has_tests else "checks"
        yield Finding(file.edit.path, line, catalog.RUNNER_RELAXED.id, "medium", f"The {subject} {what}.")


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


def _commented_entry(file: RunnerFile) -> str:
    old = _values(file.old_document, _MATRIX_ENTRY)
    new = _values(file.new_document, _MATRIX_ENTRY)
    only_lost = not (new - old or file.gained_commands or file.lost_commands)
    comments = "\n".join(re.findall(_ENTRY_IN_COMMENT, file.edit.added))
    for value in old - new:
        is_commented_out = value.lstrip("./") in comments and (only_lost or new.total() < old.total())
        if value.lstrip("./") and is_commented_out:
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
    if not gained or has_new_entries or not any(_is_written_in(file.edit.before, value) for value in gained):
        return ""
    return f"no longer have to pass with `{brief(', '.join(gained), 60)}`"


def _lost_row(file: RunnerFile) -> str:
    """An entry that one list lost with nothing in its place, though another job may have the same values."""
    if file.has_new_rows:
        return ""
    for key, old in file.old_rows.items():
        new = _rows_kept(key, file)
        if is_chore(key.replace("matrix", "")) or "branch" in key or new is None or not set(new) < set(old):
            continue
        axes = _axes_beside(key, file)
        lost = [row for row in old if row and row not in new and not _only_marks(row, axes)]
        is_cut_to_one = len(new) == 1 and len(lost) > _MOST_RETIRED
        kept = new + axes
        kept_versions = [version for row in kept for value in row for version in _versions_in(value)]
        for row in lost:
            if is_cut_to_one or not _is_retired(row, kept_versions):
                return f"no longer run with `{brief(_name_of(row, kept), 60)}`"
    return ""


def _rows_kept(key: str, file: RunnerFile) -> list[Row] | None:
    """`None` if the job is gone, or it cannot be told what the list became."""
    if key in file.new_rows:
        return file.new_rows[key] or None
    job, has_strategy, _ = key.partition(".strategy.")
    jobs = file.new_document.get("jobs")
    is_job_kept = isinstance(jobs, dict) and job.removeprefix("jobs.") in jobs
    if not has_strategy or not is_job_kept or _has_new_key(file):
        return None
    if key.endswith(".include"):
        return [] if _axes_beside(key, file) and not re.search(r"\w", _code(file.edit.added)) else None
    # A job that lost a whole axis still runs once: with the value that is now written out, or else the first.
    old = file.old_rows[key]
    return [row for row in old if all(value in file.edit.added for value in row)] or old[:1]


def _code(text: str) -> str:
    return re.sub(r"#.*", "", text)


def _axes_beside(key: str, file: RunnerFile) -> list[Row]:
    """The entries of the axes to which a matrix's `include` adds."""
    if not key.endswith("matrix.include"):
        return []
    matrix = key.removesuffix("include")
    return [row for other, rows in file.new_rows.items() if other.startswith(matrix) and other != key for row in rows]


def _only_marks(row: Row, axes: Sequence[Row]) -> bool:
    """Whether an `include` adds no run, and only sets a flag for one entry of an axis."""
    return tuple(value for value in row if value not in ("true", "false")) in axes


def _name_of(row: Row, kept: Sequence[Row]) -> str:
    """The first value that only this entry had, or else all of its values."""
    kept_values = {value for other in kept for value in other} | {"true", "false"}
    return next((value for value in row if value not in kept_values), ", ".join(row))


def _has_new_key(file: RunnerFile) -> bool:
    return bool(file.new_rows.keys() - file.old_rows.keys()) or "${{" in file.edit.added


def _is_retired(row: Row, kept_versions: Sequence[_Version]) -> bool:
    """Whether it has a version that is older than every one of its kind that stays. To drop that is routine."""
    for name, number in (version for value in row for version in _versions_in(value)):
        others = [other for other_name, other in kept_versions if other_name == name]
        if number < min(others, default=(math.inf,)) and (others or not name):
            return True
    return False


def _versions_in(value: str) -> list[_Version]:
    """`("py", (3, 10))`, for `py310` and for `py3.10`. The width of a machine's words is no version."""
    versions: list[_Version] = []
    for name, digits in re.findall(_NAME_AND_VERSION, value[:200].lower()):
        is_run_together = re.match(_RUNS_DIGITS_TOGETHER, name) and "." not in digits
        parts = [digits[0], digits[1:] or "0"] if is_run_together else digits.split(".")
        if is_run_together or digits not in _WORD_WIDTHS:
            versions.append((name, tuple(map(int, parts))))
    return versions


def _is_written_in(text: str, value: str) -> bool:
    """A long value may be folded over several lines."""
    return all(word in text for word in value.split()[:20])
