"""Findings for the command-line options that a test command gained."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.effects import Effect
from boundtui.findings.rules.runner.shell import NEUTERING_FLAG, OPTION_VALUE
from boundtui.languages.tree import brief

_EXCLUDING = r"--deselect|--ignore(?:-glob)?|-k|--?skip|--testPathIgnorePatterns|--exclude|--grep-invert"
_SELECTING = r"-m|-run|-t|-E|--grep|--testNamePattern|--testPathPatterns?|--tests|-Dtest|-D(?:excludedG|g)roups"
_RETRYING = r"--reruns|--retries|--retry|--rerun-fails|-D\S*rerunFailingTestsCount"
_ACCEPTING = (
    r"-u|--update(?:Snapshot|-snapshots)?|--snapshot-update|--inline-snapshot=fix|--accept|--passWithNoTests|--no-cov"
    r"|--suppress-tests-failed-exit-code"
)
_EFFECTS = {
    rf"(?:{_EXCLUDING}){OPTION_VALUE}": Effect(catalog.TESTS_DESELECTED, "high", "leaves tests out"),
    rf"(?:{_SELECTING}){OPTION_VALUE}|-short|-DskipITs|--lib|--lf|--onlyChanged": Effect(
        catalog.TESTS_DESELECTED, "medium", "runs only some tests"
    ),
    rf"(?:{_RETRYING}){OPTION_VALUE}?": Effect(catalog.RETRY_ADDED, "medium", "runs failing tests again"),
    _ACCEPTING: Effect(catalog.RUNNER_RELAXED, "medium", "accepts what the run used to refuse"),
}
# Without one of these, a run looks at less or forgives more.
_STRICT_OPTION = (
    r"(?<!\S)(-race|--all-features|--workspace|-W ?error|--100|--check-coverage|--rerun-except|--only-rerun)(?!\S)"
)
_LEAVES_OUT = (
    rf"--?(?:skip|exclude|ignore|deselect)[\w-]*{OPTION_VALUE}?|--no-[\w-]{{0,20}}tests?\b|-Dskip\w*(?:Test|IT)s"
    r"""|-[km] ["']?not [\w ]+|-x :?[\w:]{0,80}(?:[tT]est|[cC]heck)\w*|(?:-pl|--filter)[= ]["']?![^\s"']+|-short\b"""
)
_LEAVES_OUT_NO_CHECK = (
    r"(?i)\$|ignore-(?:scripts|engines|path|unknown)|-ignored|missing|install|cache|build|existing|node_modules|venv|vendor"
    r"|docs|no-tests$"
)
_COVERAGE_FLOOR = r"--cov-fail-under[= ](\d+(?:\.\d+)?)"


def changes_to_options(
    edit: FileEdit, label: str, before: str, after: str, has_more_commands: bool = False
) -> Iterator[Finding]:
    """Compare the options of a tool, or of a setting such as `addopts`. `label` is its name.

    `has_more_commands` says that the file gained test commands, which may run what this one no longer does.
    """
    old_options = _known_options(before)
    new_options = _known_options(after)
    dropped = [option for option in old_options if option not in new_options]
    added = {option: effect for option, effect in new_options.items() if option not in old_options}
    added |= _new_neutering_flag(before, after)
    added = {option: effect for option, effect in added.items() if not _retries_less(option, dropped)}
    if label.lower().endswith("addopts"):  # in a command, the floor is compared with the other thresholds
        added |= _lowered_coverage_floor(before, after)

    for option, effect in added.items():
        if effect.rule is catalog.TESTS_DESELECTED and (has_more_commands or _is_harmless(option, dropped, after)):
            effect = effect._replace(severity="low")
        name, _, value = option.partition(" ")
        message = f"`{brief(label, 60)}` now has `{brief(option)}`, which {effect.description}."
        yield effect.finding(edit.path, edit.line_of(option, value, name), message, before=before, after=after)
    for option in _lost_strict_options(edit, before) + _lost_features(edit, before, after):
        effect = Effect(catalog.RUNNER_RELAXED, "low" if has_more_commands else "medium", "checks less")
        message = f"`{brief(label, 60)}` no longer has `{option}`, so it {effect.description}."
        yield effect.finding(edit.path, edit.line_of(after, label), message, before=before, after=after)


def new_exclusions(before: str, after: str) -> list[str]:
    """The options that only `after` has and whose names say that they leave something out, whatever the tool."""
    old_words = set(re.findall(r"\w+", " ".join(_exclusions(before))))
    return [option for option in _exclusions(after) if not old_words.issuperset(re.findall(r"\w+", option))]


def _exclusions(text: str) -> list[str]:
    options = re.findall(rf"""(?<![^\s"'])(?:{_LEAVES_OUT})""", text)
    plain = [re.sub(r"""["']""", "", option).replace("=", " ", 1) for option in options]
    return [option for option in plain if not re.search(_LEAVES_OUT_NO_CHECK, option)]


def _lost_strict_options(edit: FileEdit, before: str) -> list[str]:
    if re.search(_STRICT_OPTION, edit.added):
        return []
    options = re.findall(_STRICT_OPTION, before)
    return [option for option in options if edit.after.count(option) < edit.before.count(option)]


def _lost_features(edit: FileEdit, before: str, after: str) -> list[str]:
    """The features or build tags that a command no longer turns on, as one list, if nothing took their place."""
    old = _features(before)
    new = _features(after)
    added_code = re.sub(r"#.*", "", edit.added)
    lost = sorted(old - new - _features(added_code))
    if not lost or new - old or re.search(r"all-features|\$|hack", after):
        return []
    return [",".join(lost)]


def _features(command: str) -> set[str]:
    values = re.findall(rf"(?<!\S)(?:--features|--?tags)({OPTION_VALUE})", command)
    features = re.findall(r"\w[\w/-]*", " ".join(values))
    return {feature for feature in features if not feature.startswith("no")}  # such a one leaves code out


def _retries_less(option: str, dropped: list[str]) -> bool:
    name, _, count = option.partition(" ")
    if not re.fullmatch(_RETRYING, name) or not count.isdigit():
        return False
    old_counts = [old.partition(" ")[2] for old in dropped if old.startswith(f"{name} ")]
    return any(old.isdigit() and int(old) > int(count) for old in old_counts)


def _known_options(command: str) -> dict[str, Effect]:
    """The options that can weaken a run, each written as `name value`, without quotes."""
    options = {}
    for pattern, effect in _EFFECTS.items():
        for written in re.findall(rf"(?<!\S)(?:{pattern})(?!\S)", command):
            option = re.sub(r"""["']""", "", written).replace("=", " ", 1)
            options[option] = effect
    return options


def _new_neutering_flag(before: str, after: str) -> dict[str, Effect]:
    flag = NEUTERING_FLAG.search(after)
    if not flag or NEUTERING_FLAG.search(before):
        return {}
    return {flag[0]: Effect(catalog.RUNNER_NEUTERED, "high", "keeps a failing test from failing the run")}


def _lowered_coverage_floor(before: str, after: str) -> dict[str, Effect]:
    old = re.search(_COVERAGE_FLOOR, before)
    new = re.search(_COVERAGE_FLOOR, after)
    new_floor = float(new[1]) if new else 0
    if not old or new_floor >= float(old[1]):
        return {}
    option = new[0] if new else "no coverage floor"
    return {option: Effect(catalog.THRESHOLD_LOWERED, "medium", f"asks less than {old[1]}")}


def _is_harmless(option: str, dropped: list[str], command: str) -> bool:
    """Whether a filter ignores only what holds no tests, or replaces a filter that was probably no wider."""
    name, _, value = option.partition(" ")
    if value == "${{" and "matrix." in command:  # the matrix shares the tests out
        return True
    if name.startswith("--ignore") and re.search(r"node_modules|venv|build|docs", value):
        return True
    replaced = next((old for old in dropped if old.partition(" ")[0] == name), None)
    if replaced is None:
        return False
    old_value = replaced.partition(" ")[2]
    if name in ("-k", "-m", "-E"):
        return _selects_as_much(old_value, value, either=" or ", both=" and ")
    if name in ("-run", "-t", "--grep", "--testNamePattern", "-Dtest", "-Dgroups"):
        return _selects_as_much(old_value.strip("()"), value.strip("()"), either=r"[|,]", both="&")
    return len(option) <= len(replaced)


def _selects_as_much(old: str, new: str, either: str, both: str) -> bool:
    """Whether each alternative of the old filter is still selected. `either` and `both` split a filter up."""
    new_alternatives = [re.split(both, alternative) for alternative in re.split(either, new)]
    for alternative in re.split(either, old):
        old_terms = re.split(both, alternative)
        if not any(all(_follows_from(old_terms, term) for term in terms) for terms in new_alternatives):
            return False
    return True


def _follows_from(old_terms: list[str], term: str) -> bool:
    """A shorter word matches more names, so after `not` it leaves more out."""
    if term.startswith("not "):
        return any(old.startswith("not ") and old.removeprefix("not ") in term for old in old_terms)
    return any(term in old and not old.startswith("not ") for old in old_terms)
