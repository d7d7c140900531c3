"""Variables and matrix values that make a run skip tests or forgive warnings, away from the command that reads them."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.effects import Effect
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.findings.rules.runner.options import new_exclusions
from boundtui.findings.rules.runner.purposes import is_about_checks, is_about_tests, is_chore
from boundtui.languages.tree import brief

_VARIABLE = r"(?:^|\.)(?:env|environment|variables|setenv|set_env|matrix|include)(?:\.|$)|^jobs\.[^.]+\.with\."
_ASSIGNMENT = r"""(?<![\w$.-])([A-Za-z_]\w{0,80}) ?= ?("[^" ][^"]{0,500}"|'[^']{0,500}'|[^\s;]*)|--cfg[ =](\w+)"""
_SKIPS = (
    r"(?:\w*_)?(?:skip|disabled?|no|ignored?|excluded?)_?(?:\w*_)?(?:tests?|e2e|lint)(?:_\w*)?"
    r"|(?:\w*_)?tests?_(?:\w*_)?(?:skip|disable|ignore|exclude)(?:s|d|ped|_list)?|(?:\w*_)?(?:build|compile|check)_?only|no_?run"
)
_FORGIVES = r"(?:allow(?:ed)?|can|may|ignore)_?(?:to_)?(?:fail|error)\w*|experimental|continue_on_error"
_OFF = ("", "0", "false", "no", "off", "fail", "error")
_ON = ("1", "true", "yes", "on")
WARNINGS_AS_ERRORS = (
    r"""(?i:-D ?warnings|--deny[= ]warnings|-W ?error|(?:python)?warnings["']? ?[:=] ?["']?(?:error|deny|all,error)"""
    r"|--fail-on-warn|--warnings-as-errors|--throw-deprecation|--max-warnings[= ]0)"
)
_STRICTNESS = {
    "treats warnings as errors": WARNINGS_AS_ERRORS,
    "uses Python's development mode": r"PYTHONDEVMODE|-X ?dev\b",
    "looks for races or memory faults": r"(?<![\w-])-(?:race|[am]san)\b|-Z ?sanitizer|-fsanitize",
}
_NO_PACKAGE_TO_TEST = {"vendor", "example", "examples", "testdata", "mocks"}
_LONGEST_NAME = 80
_MOST_VARIABLES = 100


def loosened_switches(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """What one file lost may have moved to another of `files`."""
    if file.edit.is_new or file.edit.is_deleted or not (file.new_checks or file.is_for_ci):
        return
    changes = list(_lost_strictness(file, files))
    if not file.has_new_rows and len(file.new_checks) <= len(file.old_checks):  # or the value is for what is new
        changes += _changed_variables(file)
        changes += _filtered_packages(file)
        changes += _new_maven_skips(file)
    for subject, effect in changes:
        message = f"`{brief(subject, 60)}` {effect.description}."
        yield effect.finding(file.edit.path, file.edit.line_of(subject), message, before=subject)


def _code(text: str) -> str:
    return re.sub(r"(?m)(?:^|\s)#.*", "", text)


def _lost_strictness(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[tuple[str, Effect]]:
    if len(file.new_checks) < len(file.old_checks):
        return  # it went with its command
    old_code = _code(file.edit.before)
    new_code = _code(file.edit.after)
    for what, pattern in _STRICTNESS.items():
        was = re.findall(pattern, old_code)
        now = re.findall(pattern, new_code)
        if len(now) < len(was) and not any(re.search(pattern, _code(other.edit.added)) for other in files):
            description = f"was dropped, so the run no longer {what} there"
            yield was[0], Effect(catalog.RUNNER_RELAXED, "medium", description)


def _filtered_packages(file: RunnerFile) -> Iterator[tuple[str, Effect]]:
    """`go list ./... | grep -v slow`, in a file that runs tests."""
    if not file.new_commands or "list ./" not in file.edit.removed:
        return
    known = set(re.findall(r"\w+", file.edit.removed)) | _NO_PACKAGE_TO_TEST
    for line in _code(file.edit.added).split("\n"):
        filters = re.findall(r"grep -\w?v\w? (?:-\w )?(\S+)", line.partition("list ./")[2])
        for word in re.findall(r"\w+", " ".join(filters)):
            if word not in known:
                yield word, Effect(catalog.TESTS_DESELECTED, "medium", "is now filtered out of the list of packages")


def _new_maven_skips(file: RunnerFile) -> Iterator[tuple[str, Effect]]:
    """`-DskipSlowITs`, wherever it stands: a long command is often folded in ways that are not read."""
    for option in new_exclusions(_code(file.edit.before), _code(file.edit.after)):
        if option.startswith("-Dskip") and option != "-DskipTests":
            yield option, Effect(catalog.TESTS_DESELECTED, "medium", "is new, and leaves tests out")


def _variables(document: Document) -> Counter[tuple[str, str]]:
    """How often each name is given each value: in a table of variables, in a matrix, or in a script."""
    found: Counter[tuple[str, str]] = Counter()
    for key, value in leaves(document):
        if not {"exclude", "allow_failures"}.isdisjoint(key.split(".")):
            continue
        if re.search(_VARIABLE, key):
            found[key.rpartition(".")[2][:_LONGEST_NAME], value] += 1
        for name, assigned, flag in re.findall(_ASSIGNMENT, _code(value)):
            found[name or flag, assigned.strip("\"'") if name else "on"] += 1
    return found


def _changed_variables(file: RunnerFile) -> Iterator[tuple[str, Effect]]:
    old = _variables(file.old_document)
    new = _variables(file.new_document)
    lost = old - new
    gained = new - old
    old_values = " ".join(value for _, value in old)
    lost_values = dict(list(lost))
    for name, value in list(gained)[:_MOST_VARIABLES]:
        if effect := _effect_of_value(name, lost_values.get(name), value, file):
            yield name, effect
        elif "feature" in name.lower() and (dropped := _dropped_words(lost_values.get(name, ""), value)):
            yield name, Effect(catalog.RUNNER_RELAXED, "medium", f"no longer has `{brief(dropped, 60)}`")
        elif _holds_arguments(name) and _keeps_most(lost_values.get(name, ""), value):
            for option in new_exclusions(f"{old_values} {file.edit.removed}", value)[:1]:
                description = f"now has `{brief(option, 60)}`, which leaves tests out"
                yield name, Effect(catalog.TESTS_DESELECTED, "medium", description)
    if len(file.new_work) < len(file.old_work):
        return  # any variable went with its step
    commented_out = set(re.findall(r"(?m)^[ \t]*#[ \t-]*(?:export )?([\w-]+) ?[:=]", file.edit.added))
    for name in sorted((commented_out & lost_values.keys()) - {name for name, _ in gained}):
        if is_about_checks(name) and not re.search(_SKIPS, _plain(name)) and "opts" not in name.lower():
            yield name, Effect(catalog.RUNNER_RELAXED, "medium", "is commented out, so what needs it may be skipped")


def _dropped_words(old: str, new: str) -> str:
    """The entries that a list lost, if it gained none. Options do not count."""
    was = set(re.findall(r"(?<![\w-])\w[\w/-]*", old))
    now = set(re.findall(r"(?<![\w-])\w[\w/-]*", new))
    return ",".join(sorted(was - now)) if now < was and "all" not in new else ""


def _holds_arguments(name: str) -> bool:
    return bool(re.search(r"(?i)arg|flag|opt|param|test|extra", name)) and not is_chore(name)


def _keeps_most(old: str, new: str) -> bool:
    """Whether a value was added to, and not replaced by another."""
    old_words = set(old.split())
    return 2 * len(old_words.intersection(new.split())) >= len(old_words)


def _plain(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|-", "_", name).lower()


def _effect_of_value(name: str, old: str | None, new: str, file: RunnerFile) -> Effect | None:
    """`old` is the value that it replaced, if any."""
    was_on = old is not None and old.lower() not in _OFF
    description = f"is now `{brief(new, 60)}`"
    if name == "SKIP" or re.fullmatch(_SKIPS, _plain(name)):  # the first is pre-commit's
        is_wider = not was_on or (len(new) > len(old or "") and (old or "") in new)
        if is_wider and new.lower() not in _OFF and not new.startswith("$"):
            return Effect(catalog.TESTS_DESELECTED, "medium", f"{description}, which leaves checks out")
    elif re.fullmatch(_FORGIVES, _plain(name)):
        if not was_on and new.lower() in _ON and re.search(r"continue-on-error|allow_failure", file.edit.after):
            return Effect(catalog.RUNNER_RELAXED, "medium", f"{description}, so a failure there no longer counts")
    elif _used_to_be_on(name, old) and new.lower() in _OFF and is_about_tests(name):
        return Effect(catalog.TESTS_DESELECTED, "medium", f"{description}, which leaves checks out")
    return None


def _used_to_be_on(name: str, old: str | None) -> bool:
    """A variable named `RUN_...` that had no value is taken to have been on."""
    return _plain(name).startswith("run_") if old is None else old.lower() in _ON
