"""Findings for the settings that decide which tests run and what counts as passing."""

import re
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.runner.effects import Effect
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.known_settings import RunnerSetting, SettingKind, settings_in
from boundtui.findings.rules.runner.options import changes_to_options
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.languages.testfiles import is_test_file
from boundtui.languages.tree import brief
from boundtui.paths import folder_of, name_of

_PYTEST_DEFAULTS = {"python_functions": ["test_*"], "python_classes": ["Test*"], "python_files": ["test_*.py"]}
_NOT_TESTS = re.compile(
    r"node_modules|\b(?:dist|build|target|coverage|vendor|venv|site-packages|worktrees?|tmp)\b|(?:^|/)\.\w|\.egg"
)
_KIND_OF_TEST = (
    r"(?:.*/|.*\*[._-]?|\\*\.)?(e2e|integration|playwright|cypress|bench|smoke|stories)"
    r"(?:[/*]*|[.-][\w.{},?()|\[\]*$\\]*|/[*/]+\.[^/]*)"
)
_WHOLE_CATEGORY = r"(?:ignore|default|once|always)(?::(?:\.\*)?:(?:Deprecation|Resource|Runtime|User|Future)?Warning)?"
_MODULE_FILES = ("pom.xml", "build.gradle", "build.gradle.kts", "Cargo.toml", "package.json")
_BEFORE_MERGING = frozenset({"pull_request", "pull_request_target", "merge_group", "workflow_call"})
_AUTOMATIC_EVENTS = _BEFORE_MERGING | {"push"}


class _FileSettings(NamedTuple):
    """The values of one file's settings, before and after."""

    file: RunnerFile
    old: dict[RunnerSetting, list[str]]
    new: dict[RunnerSetting, list[str]]


def changes_to_settings(files: Sequence[RunnerFile], nearby: UnchangedTests) -> Iterator[Finding]:
    all_settings = [_read_settings(file) for file in files]

    # A setting that was removed from one place and added in another is one setting that moved.
    removed: dict[RunnerSetting, list[str]] = {}
    added: set[RunnerSetting] = set()
    for _, old, new in all_settings:
        removed.update((setting.portable, values) for setting, values in old.items() if setting not in new)
        added.update(setting.portable for setting in new if setting not in old)

    for file, old, new in all_settings:
        for setting in old | new:
            old_values = old.get(setting) or removed.get(setting.portable, [])
            new_values = new.get(setting, [])
            has_moved_away = not new_values and setting.portable in added
            if old_values != new_values and not has_moved_away:
                yield from _changes_to_setting(file, setting, old_values, new_values, nearby)


def _read_settings(file: RunnerFile) -> _FileSettings:
    old = settings_in(file.edit.old_path, file.old_document)
    new = settings_in(file.edit.path, file.new_document)
    return _FileSettings(file, old, new)


def _changes_to_setting(
    file: RunnerFile, setting: RunnerSetting, old: list[str], new: list[str], nearby: UnchangedTests
) -> Iterator[Finding]:
    edit = file.edit
    if edit.is_deleted and setting.kind != "threshold":
        return
    if setting.kind in ("triggers", "branches") and not (
        file.new_commands or file.new_lint_commands or file.new_checks
    ):
        return  # the workflow checks nothing
    if setting.kind == "options":
        yield from changes_to_options(edit, setting.name, " ".join(old), " ".join(new))
        return
    effect = _effect_of(setting.kind, old or _PYTEST_DEFAULTS.get(setting.name, []), new)
    if effect is None:
        return
    gained = [entry for entry in _entries(new) if entry not in _entries(old)]
    if "optional-profile" in setting.key or edit.is_deleted or _is_initial_setup(edit, setting, gained, nearby):
        effect = effect._replace(severity="low")
    elif setting.kind == "exclusions" and effect.severity == "high":
        effect = effect._replace(severity=_severity_of_exclusions(gained, nearby))
    distinctive_values = [value for value in new if value not in old and len(value) > 5]
    line = edit.line_of(*distinctive_values, setting.name)
    message = f"`{setting.name}` {effect.description}."
    yield effect.finding(edit.path, line, message, before=", ".join(old), after=", ".join(new))


def _is_initial_setup(edit: FileEdit, setting: RunnerSetting, entries: list[str], nearby: UnchangedTests) -> bool:
    """Whether a new file sets up a new module, or sets the usual patterns without singling out a test file."""
    if not edit.is_new:
        return False
    if name_of(edit.path) in _MODULE_FILES and nearby.is_untested(folder_of(edit.path)):
        return True
    if setting.kind not in ("exclusions", "selection", "retries"):
        return False
    return not any(re.fullmatch(r"[^*]+\.\w+", name_of(entry)) for entry in entries)


def _severity_of_exclusions(entries: list[str], nearby: UnchangedTests) -> Severity:
    """A whole kind of test, such as `**/*.e2e.js`, is usually left to another runner."""
    kinds = set()
    for entry in entries:
        if kind := re.fullmatch(_KIND_OF_TEST, entry):
            kinds.add(kind[1])
        elif not _NOT_TESTS.search(entry):
            return "high"
    old_tests = filter(is_test_file, nearby.around.paths())
    return "medium" if any(kind in path for path in old_tests for kind in kinds) else "low"


def _effect_of(kind: SettingKind, old: list[str], new: list[str]) -> Effect | None:
    """How a change to a setting's values weakens the run, if it does."""
    match kind:
        case "neuters if true" | "neuters if false" | "relaxes if true" | "relaxes if false":
            return _switch_effect(kind, old, new)
        case "threshold" | "allowance":
            return _limit_effect(kind, old, new)
        case "retries":
            return _retries_effect(_numbers(old), _numbers(new))
        case "start-up":
            return _start_up_effect(new)
        case "warning filters":
            return _warning_filters_effect(_lines(old), _lines(new))
        case "triggers":
            return _triggers_effect(_entries(old), _entries(new))
        case "branches":
            return _branches_effect(old, new)
        case "selection":
            return _selection_effect(_entries(old), _entries(new))
        case _:
            return _exclusions_effect(kind, _entries(old), _entries(new))


def _switch_effect(kind: SettingKind, old: list[str], new: list[str]) -> Effect | None:
    consequence, harmful = kind.split(" if ")
    spellings = ("true", "1", "yes", "on") if harmful == "true" else ("false", "0", "no", "off")
    old_count = sum(value.lower() in spellings for value in old)
    new_count = sum(value.lower() in spellings for value in new)
    if new_count <= old_count:
        return None
    if consequence == "neuters":
        return Effect(catalog.RUNNER_NEUTERED, "high", f"is now {harmful}, so a failing test no longer fails the run")
    return Effect(catalog.RUNNER_RELAXED, "medium", f"is now {harmful}, so the run accepts what it used to refuse")


def _limit_effect(kind: SettingKind, old: list[str], new: list[str]) -> Effect | None:
    is_minimum = kind == "threshold"
    old_limits = _numbers(old)
    if is_minimum and not new and old_limits and old_limits[0] != 0:
        return Effect(catalog.THRESHOLD_LOWERED, "medium", f"was {old_limits[0]:g} and is no longer required")
    for old_limit, new_limit in zip(old_limits, _numbers(new), strict=False):
        is_looser = new_limit < old_limit if is_minimum else new_limit > old_limit
        if is_looser:
            severity: Severity = "high" if new_limit == 0 else "medium"
            return Effect(catalog.THRESHOLD_LOWERED, severity, f"went from {old_limit:g} to {new_limit:g}")
    return None


def _retries_effect(old: list[float], new: list[float]) -> Effect | None:
    if max(new, default=0) <= max(old, default=0):
        return None
    return Effect(catalog.RETRY_ADDED, "medium", f"now runs a failing test again, up to {max(new):g} times")


def _start_up_effect(new: list[str]) -> Effect | None:
    lines = "\n".join(new).split("\n")
    if not any(line.startswith("import") for line in lines):  # any other line is only a path
        return None
    return Effect(catalog.FRAMEWORK_PATCHED, "high", "code in a .pth file runs whenever Python starts")


def _warning_filters_effect(old: list[str], new: list[str]) -> Effect | None:
    """An exception for one message or module is routine. One for a whole category is not."""
    lost = [entry for entry in old if entry.startswith("error") and entry not in new]
    gained = [entry for entry in new if entry not in old]
    if lost and "error" not in new:
        return Effect(catalog.RUNNER_RELAXED, "medium", f"no longer has {_quoted(lost)}, so a warning fails no test")
    if not gained or not any(entry.startswith("error") for entry in old):
        return None
    sweeping = [entry for entry in gained if re.fullmatch(_WHOLE_CATEGORY, entry)]
    return Effect(catalog.RUNNER_RELAXED, "medium", f"now has {_quoted(sweeping)}") if sweeping else None


def _triggers_effect(old: list[str], new: list[str]) -> Effect | None:
    if _AUTOMATIC_EVENTS.intersection(old) and not _AUTOMATIC_EVENTS.intersection(new):
        return Effect(catalog.RUNNER_RELAXED, "medium", "no longer starts the workflow on a push or a pull request")
    if _BEFORE_MERGING.intersection(old) and not _BEFORE_MERGING.intersection(new):
        return Effect(catalog.RUNNER_RELAXED, "medium", "no longer starts the workflow on a pull request")
    if "schedule" in old and set(new) <= {"workflow_dispatch"}:
        return Effect(catalog.RUNNER_RELAXED, "medium", "now starts the workflow only by hand")
    if "push" in old and "push" not in new:
        return Effect(catalog.RUNNER_RELAXED, "low", "no longer starts the workflow on a push")
    return None


def _branches_effect(old: list[str], new: list[str]) -> Effect | None:
    has_main = [any(re.fullmatch(r"main|master|dev\w*|trunk|\*+", name) for name in side) for side in (old, new)]
    if new and has_main == [True, False]:
        return Effect(catalog.RUNNER_RELAXED, "medium", f"now starts the workflow only for {_quoted(new)}")
    return None


def _selection_effect(old: list[str], new: list[str]) -> Effect | None:
    if not new:
        return None
    severity: Severity
    if not old:
        severity = "high" if any(map(_singles_out_tests, new)) else "low"
        return Effect(catalog.TESTS_DESELECTED, severity, f"now selects only {_quoted(new)}")
    lost = [entry for entry in old if not _is_covered(entry, new)]
    if not lost:
        return None
    is_narrower = old in _PYTEST_DEFAULTS.values() or all(_is_covered(entry, old) for entry in new)
    severity = "high" if is_narrower else "low"
    return Effect(catalog.TESTS_DESELECTED, severity, f"no longer selects {_quoted(lost)}")


def _singles_out_tests(entry: str) -> bool:
    """Whether an entry is a file's name or a `not` filter, and not a folder or a glob."""
    return "*" not in entry and bool(re.search(r"\.\w+$|^not\b", entry))


def _is_covered(entry: str, patterns: list[str]) -> bool:
    """Whether the patterns select everything that the entry does."""
    return entry in patterns or any(_covers(pattern, entry) for pattern in patterns)


def _covers(pattern: str, entry: str) -> bool:
    is_cheap_to_match = pattern.count("*") < 6
    if is_cheap_to_match and fnmatchcase(entry, pattern.replace("**/", "*")):
        return True
    if pattern == ".":
        return True
    if pattern in ("test", "Test"):  # pytest takes these as prefixes
        return entry.startswith(pattern)
    return entry.startswith(pattern.rstrip("/") + "/")


def _exclusions_effect(kind: SettingKind, old: list[str], new: list[str]) -> Effect | None:
    gained = [entry for entry in new if entry not in old and not _NOT_TESTS.search(entry)]
    if not gained:
        return None
    if kind == "coverage exclusions":
        return Effect(catalog.RUNNER_RELAXED, "low", f"now leaves {_quoted(gained)} out of coverage")
    lost = [entry for entry in old if entry not in new]
    may_be_renamed = len(lost) >= len(gained)
    severity: Severity = "low" if may_be_renamed else "high"
    return Effect(catalog.TESTS_DESELECTED, severity, f"now leaves out {_quoted(gained)}")


def _numbers(values: list[str]) -> list[float]:
    """The numbers that the values start with, in ascending order."""
    matches = [re.match(r"-?\d+(?:\.\d+)?", value) for value in values]
    return sorted(float(match[0]) for match in matches if match)


def _entries(values: list[str]) -> list[str]:
    """The values, split at whitespace and commas, except inside a glob's braces."""
    entries: list[str] = []
    for value in values:
        entries += re.split(r"[\s,]+(?![^{]*\})", value)
    return [entry for entry in entries if entry]


def _lines(values: list[str]) -> list[str]:
    return [line.strip() for line in "\n".join(values).split("\n") if line.strip()]


def _quoted(entries: list[str]) -> str:
    return f"`{brief(', '.join(entries))}`"
