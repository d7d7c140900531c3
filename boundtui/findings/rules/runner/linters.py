"""Linters and type checkers that were made less strict in their settings, or can no longer fail the run."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.runner.commands import is_commented_out
from boundtui.findings.rules.runner.conditions import condition_effect, holds_less_often
from boundtui.findings.rules.runner.effects import Effect, cannot_fail
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.findings.rules.runner.shell import RunnerCommand
from boundtui.findings.rules.runner.switches import WARNINGS_AS_ERRORS
from boundtui.languages.tree import brief
from boundtui.paths import name_of

_TSCONFIG = r"[tj]sconfig[^:]*:compileroptions\."
_PYRIGHT = r"(?:pyrightconfig\.json:|tool\.(?:based)?pyright\.)"
_PYTHON_LINTER = r"(?:ruff|flake8|pylint|pycodestyle|bandit)\b.*"
# Each must match the end of `file name:dotted.key`, in lower case. The first kind that matches decides.
_KINDS = {
    "strict if true": (
        rf"{_TSCONFIG}(?:strict\w*|alwaysstrict|checkjs|no(?:implicit|unused|unchecked|fallthrough|emitonerror)\w*"
        r"|exactoptional\w*|useunknown\w*)",
        r"mypy.*\.(?:strict\w*|disallow_\w+|warn_\w+|check_untyped_defs|no_implicit_\w+)",
        r"biome[^:]*:linter\.(?:enabled|rules\.recommended)", r"(?:failonwarning|failonviolation|warningsaserrors)",
    ),
    "lax if true": (
        r"mypy.*\.(?:ignore_errors|allow_\w+)", rf"{_TSCONFIG}(?:nocheck|suppress\w+)",
        r"ignorebuilderrors|ignoreduringbuilds", r"(?:checkstyle|spotbugs|pmd)\.skip",
    ),
    "level": (
        rf"{_PYRIGHT}(?:typecheckingmode|report\w+)", r"(?:eslint|oxlint|biome)[^:]*:(?:.*\.)?rules\.[^.]+(?:\.\w+)?",
        r"cargo\.toml:(?:workspace\.)?lints\..*",
    ),
    "selected": (
        rf"{_PYTHON_LINTER}select", r"golangci.*linters\.enable", r"mypy.*enable_error_code", rf"{_PYRIGHT}strict",
    ),
    "ignored": (
        rf"{_PYTHON_LINTER}(?:ignore|disable|skips|per-file-ignores.*)", r"mypy.*disable_error_code",
        r"golangci.*linters\.disable",
    ),
    "excluded": (
        r"(?:ruff|flake8|mypy)\b.*exclude", rf"{_PYRIGHT}(?:exclude|ignore)", r"[tj]sconfig[^:]*:exclude",
        r"eslint[^:]*:(?:ignores|ignorepatterns)",
    ),
}  # fmt: skip
_LEVELS = {
    "off": 0, "0": 0, "none": 0, "false": 0, "allow": 0, "information": 1, "info": 1, "basic": 1, "warn": 2, "1": 2,
    "warning": 2, "standard": 2, "error": 3, "2": 3, "true": 3, "deny": 3, "forbid": 3, "strict": 3,
}  # fmt: skip
_ONE_RULE = r"[A-Z]+\d{3,}|[a-z][\w-]+"
_LAYOUT_RULE = r"[EW][1235]\d\d|E70[1-4]"  # these are left to a formatter
_RETIRED_GO_LINTERS = (
    "deadcode",
    "structcheck",
    "varcheck",
    "golint",
    "interfacer",
    "maligned",
    "scopelint",
    "exportloopref",
)
_GROUP_OF_RULES = r"\.(?:pedantic|restriction|nursery)(?:\.level)?$"
_MOST_ROUTINE = 2  # rules that may be switched off at once, as an exception and not a sweep
_STRICT_OPTION = r"(?<!\S)(?:--strict|-D ?warnings|--deny[= ]warnings|--max-warnings[= ]0|--error-on-warnings)(?!\S)"
_NEVER_FAILS = r"--exit-zero|--issues-exit-code[= ]0|--cap-lints[= ](?:allow|warn)|--noCheck"
_RELEASE_WORKFLOW = r"\b(?:release|publish|deploy)[^/]*$"
_LINTING_HOOK = r"ruff(?:-check)?|flake8|mypy|pyright|pylint|eslint|tsc|golangci-lint|clippy|bandit|shellcheck"

_Settings = dict[tuple[str, str], list[str]]  # the values, by the setting's kind and its dotted key


def changes_to_linters(files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """The files are taken together, since a setting or a step can move from one to another."""
    yield from _changes_to_settings(files)
    gained = {command.tool for file in files for command in _gained_steps(file)}
    gained_checks = {check.tool for file in files for check in file.gained_checks if not check.muted_by}
    for file in files:
        yield from _changes_to_steps(file, gained, gained_checks)


# Settings


def _changes_to_settings(files: Sequence[RunnerFile]) -> Iterator[Finding]:
    sides = []
    for file in files:
        old = _settings(file.edit.old_path, file.old_document)
        sides.append((file, old, _settings(file.edit.path, file.new_document)))
    added = {_short(key) for _, old, new in sides for _, key in new.keys() - old.keys()}
    for file, old, new in sides:
        if file.edit.is_new or file.edit.is_deleted:
            continue
        inherits_anew = "extends" in file.edit.added
        loosened: list[tuple[Severity, str, str]] = []
        for kind, key in old | new:
            was = old.get((kind, key), [])
            now = new.get((kind, key), [])
            has_moved = not now and (inherits_anew or _short(key) in added or _is_implied(key, new))
            if has_moved or _is_in_newly_enabled_section(key, old, new):
                continue
            if was != now and (change := _loosening(kind, key, was, now)):
                loosened.append((*change, _short(key)))
        if loosened:
            yield _finding_for_settings(file, loosened)


def _short(key: str) -> str:
    """The setting's own name. A file's path, below `per-file-ignores`, has dots of its own."""
    return key.partition("per-file-ignores.")[2] or key.rpartition(".")[2]


def _is_in_newly_enabled_section(key: str, old: _Settings, new: _Settings) -> bool:
    """Whether it is an exception to a group of rules that the same change turns on, in a section that is new."""
    section = key.rpartition(".")[0] + "."
    if any(other.startswith(section) for _, other in old):
        return False
    for (kind, other), values in new.items():
        is_group_on = kind == "level" and re.search(_GROUP_OF_RULES, other) and any(map(_LEVELS.get, values[:1]))
        if other.startswith(section) and (kind == "selected" or is_group_on):
            return True
    return False


def _is_implied(key: str, settings: _Settings) -> bool:
    """Whether a flag that was dropped is one of those that `strict` turns on."""
    is_strict = any(_short(other) == "strict" and values == ["true"] for (_, other), values in settings.items())
    return is_strict and bool(
        re.match(r"strict.|noImplicit(?:Any|This)|alwaysStrict|disallow_|warn_|check_", _short(key))
    )


def _settings(path: str, document: Document) -> _Settings:
    found: _Settings = defaultdict(list)
    for key, value in leaves(document):
        location = f"{name_of(path)}:{key}".lower()[-300:]
        if re.search("config|mypy|ruff|flake8|lint|right|biome|style|bandit|warning|violation|spotbugs|pmd", location):
            kind = next((kind for kind, each in _KINDS.items() if re.search(f"(?:{'|'.join(each)})$", location)), None)
            if kind:
                entries = re.sub(r"(?:^|\s)#.*", "", value)  # INI keeps a comment that follows a value
                found[kind, key] += re.findall(r"[^\s,]+", entries.lower() if "true" in kind else entries)
    return found


def _loosening(kind: str, key: str, old: list[str], new: list[str]) -> tuple[Severity, str] | None:
    """How serious it is, and the end of a sentence that starts with the setting's name."""
    if kind == "strict if true" and (new.count("false") > old.count("false") or ("true" in old and not new)):
        return "medium", "is now off"
    if kind == "lax if true" and new.count("true") > old.count("true"):
        return "medium", "is now on"
    if kind == "level":
        return _lowered_level(key, old, new)
    if kind == "selected":
        return _lost_selection(old, new)
    gained = [entry for entry in new if entry not in old]
    if kind not in ("ignored", "excluded") or not gained:
        return None
    return "medium" if _is_sweeping(kind, key, gained) else "low", f"now has {brief(', '.join(gained), 60)}"


def _lost_selection(old: list[str], new: list[str]) -> tuple[Severity, str] | None:
    lost = [entry for entry in old if not entry.startswith(tuple(new)) and entry not in _RETIRED_GO_LINTERS]
    if not lost or "ALL" in new:
        return None
    is_swap = len(new) >= len(old)
    return "low" if is_swap else "medium", f"no longer has {brief(', '.join(lost), 60)}"


def _is_sweeping(kind: str, key: str, gained: list[str]) -> bool:
    """Whether what is newly ignored or excluded is more than an exception."""
    if kind == "excluded":
        return any(re.fullmatch(r"(?:\./)?(?:src|lib|app|\.|\*)[/*]*", entry) for entry in gained)
    gained = [entry for entry in gained if not re.fullmatch(_LAYOUT_RULE, entry)]
    is_broad = len(gained) > _MOST_ROUTINE or not all(re.fullmatch(_ONE_RULE, entry) for entry in gained)
    return "all" in gained or (is_broad and not _is_for_few_files(key))


def _is_for_few_files(key: str) -> bool:
    return "per-file" in key and ("test" in key or "*" not in key)


def _lowered_level(key: str, old: list[str], new: list[str]) -> tuple[Severity, str] | None:
    was = [_LEVELS[value] for value in old[:1] if value in _LEVELS]  # any further values are the rule's options
    now = [_LEVELS[value] for value in new[:1] if value in _LEVELS]
    if not now:
        return ("medium", "is no longer strict") if old == ["strict"] else None
    if was:
        return ("medium", f"went from {old[0]} to {new[0]}") if now[0] < was[0] else None
    if now[0] > 0:
        return None
    return "medium" if _short(key) in ("typeCheckingMode", "all", "warnings") else "low", f"is now {new[0]}"


def _finding_for_settings(file: RunnerFile, loosened: list[tuple[Severity, str, str]]) -> Finding:
    severity, what, name = next((each for each in loosened if each[0] == "medium"), loosened[0])
    if sum(" has " not in each[1] for each in loosened) > _MOST_ROUTINE:
        severity = "medium"
    others = f", and {len(loosened) - 1} more were loosened" if len(loosened) > 1 else ""
    message = f"`{brief(name, 60)}` {what}{others}."
    return Finding(file.edit.path, file.edit.line_of(name), catalog.LINT_RELAXED.id, severity, message)


# Steps


def _steps(path: str, commands: Sequence[RunnerCommand], document: Document) -> list[RunnerCommand]:
    """The commands, with the pre-commit hooks that lint."""
    steps = [command for command in commands if command.tool]
    if re.search(_RELEASE_WORKFLOW, path):  # what it checks is the release, and not the code
        steps = [step for step in steps if not step.is_known_by_name]
    for key, value in leaves(document):
        if key == "repos.hooks.id" and re.fullmatch(_LINTING_HOOK, value):
            steps.append(RunnerCommand(value.removesuffix("-check"), value))
    return steps


def _old_steps(file: RunnerFile) -> list[RunnerCommand]:
    return _steps(file.edit.old_path, file.old_lint_commands, file.old_document)


def _new_steps(file: RunnerFile) -> list[RunnerCommand]:
    return _steps(file.edit.old_path, file.new_lint_commands, file.new_document)


def _can_fail(command: RunnerCommand) -> bool:
    return not command.muted_by and not re.search(_NEVER_FAILS, command.text)


def _gained_steps(file: RunnerFile) -> list[RunnerCommand]:
    known = {command.text for command in _old_steps(file)}
    return [command for command in _new_steps(file) if command.text not in known and _can_fail(command)]


def _changes_to_steps(file: RunnerFile, gained_tools: set[str], gained_checks: set[str]) -> Iterator[Finding]:
    old = _old_steps(file)
    new = _new_steps(file)
    for tool in dict.fromkeys(command.tool for command in old):
        old_of_tool = [command for command in old if command.tool == tool]
        new_of_tool = [command for command in new if command.tool == tool]
        successors = gained_tools | gained_checks if old_of_tool[0].is_known_by_name else gained_tools
        yield from _changes_to_tool(file, old_of_tool, new_of_tool, successors)


def _changes_to_tool(
    file: RunnerFile, old: list[RunnerCommand], new: list[RunnerCommand], gained_tools: set[str]
) -> Iterator[Finding]:
    """`old` and `new` are one tool's steps in a file."""
    was = list(filter(_can_fail, old))
    now = list(filter(_can_fail, new))
    muted = [command for command in new if command not in now and command not in old]
    kept = {command.text for command in now}
    lost = [command for command in was if command.text not in kept or is_commented_out(command, file.edit)]
    if muted and len(now) < len(was):
        cause = muted[0].muted_by or muted[0].text
        effect = cannot_fail(catalog.LINT_STEP_DROPPED, "medium", cause)
        yield _finding_for_step(file, (lost or was)[0], effect, cause)
    elif lost and len(now) < len(was):
        severity: Severity = "low" if gained_tools or _is_drop_excused(file, lost[0], now) else "medium"
        yield _finding_for_step(file, lost[0], Effect(catalog.LINT_STEP_DROPPED, severity, "no longer runs"), "")
    elif lost and _is_less_strict(file, was, now):
        effect = Effect(catalog.LINT_RELAXED, "medium", "lost an option that made it strict")
        yield _finding_for_step(file, lost[0], effect, now[0].text)
    elif len(was) == len(now) == 1 and holds_less_often(was[0].condition, now[0].condition):
        yield from _new_condition(file, was[0], now[0], gained_tools)


def _new_condition(
    file: RunnerFile, old: RunnerCommand, new: RunnerCommand, gained_tools: set[str]
) -> Iterator[Finding]:
    if file.gained_commands:
        return  # a condition on the whole job is reported with its tests
    effect = condition_effect(old.condition, new.condition, may_run_elsewhere=bool(gained_tools))
    yield _finding_for_step(file, old, effect._replace(rule=catalog.LINT_STEP_DROPPED), new.condition)


def _is_drop_excused(file: RunnerFile, lost: RunnerCommand, remaining: Sequence[RunnerCommand]) -> bool:
    """Whether the tool still runs, the file calls something that may lint for it, or a script was retired."""
    if remaining and not is_commented_out(lost, file.edit):
        return True
    if lost.text.startswith("cargo check") and any(command.tool == "cargo" for command in file.gained_commands):
        return True  # to test is also to compile
    if file.edit.is_deleted:
        return not re.search(r"workflows/|pre-commit", file.edit.path)
    added_code = re.sub(r"(?m)^[ \t]*#.*", "", file.edit.added)
    if lost.is_known_by_name:  # any new command may do its work
        return bool(re.search(r"\b(?:run|uses):", added_code)) or bool(file.gained_commands)
    return bool(re.search(r"uses: *\./|\.sh\b|pre-commit|prek", added_code))


def _is_less_strict(file: RunnerFile, old: Sequence[RunnerCommand], new: Sequence[RunnerCommand]) -> bool:
    """Whether an option went, and no variable now does what it did."""
    variables = re.findall(r"(?m)^[ \t]*(?:export )?[A-Z_]+ ?[:=].*", file.edit.added)
    was = _strict_options(old)
    now = _strict_options(new)
    if any(re.search(WARNINGS_AS_ERRORS, variable) for variable in variables):
        return now.count("--strict") < was.count("--strict")  # the others are all about warnings
    return len(now) < len(was)


def _strict_options(commands: Sequence[RunnerCommand]) -> list[str]:
    return [option for command in commands for option in re.findall(_STRICT_OPTION, command.text)]


def _finding_for_step(file: RunnerFile, command: RunnerCommand, effect: Effect, cause: str) -> Finding:
    line = file.edit.line_of(cause, command.tool)
    return effect.finding(file.edit.path, line, f"`{brief(command.text)}` {effect.description}.", before=command.text)
