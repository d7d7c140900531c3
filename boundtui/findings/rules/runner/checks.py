"""Commands and steps that check something with a tool that boundtui does not know, and were dropped or muted."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.runner.commands import edited_pairs
from boundtui.findings.rules.runner.conditions import condition_effect, holds_less_often
from boundtui.findings.rules.runner.effects import RUN_AGAIN, Effect, cannot_fail
from boundtui.findings.rules.runner.files import RunnerFile, without
from boundtui.findings.rules.runner.options import new_exclusions
from boundtui.findings.rules.runner.purposes import is_about_checks, is_about_tests, is_chore
from boundtui.findings.rules.runner.shell import RunnerCommand
from boundtui.findings.rules.runner.targets import ENTRY_POINTS, targets_reached
from boundtui.languages.tree import brief

_TASK_RUNNERS = ("make", "just", "task", "rake", "run-s", "run-p", "npm-run-all", "./gradle", "gradle", "nox", "tox")
_WIDENING_OPTIONS = ("--all-targets", "--all-features", "--workspace", "--all-files", "--check")
_MOST_COMPARED = 200
_START_OF_COMMAND = 40  # characters, enough to know it again in a comment


def weakened_checks(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """What one file lost may have moved to another of `files`."""
    lost = without(file.old_checks, file.new_checks)[:_MOST_COMPARED]
    if not lost:
        return
    gained = without(file.new_checks, file.old_checks)[:_MOST_COMPARED]
    successors = edited_pairs(lost, gained)
    has_more = len(gained) > len(successors) or any(other.gained_checks for other in files if other is not file)
    has_new_work = any(other.has_new_work for other in files)
    for index, old in enumerate(lost):
        if old.muted_by:
            continue
        if index in successors:
            effect = _change_to_check(old, gained[successors[index]], has_more or file.has_new_rows)
        else:
            effect = None if has_more else _removal(old, file, has_new_work)
        if effect:
            line = file.edit.line_of(file.edit.first_added_line, old.text)
            yield effect.finding(file.edit.path, line, f"`{brief(old.text)}` {effect.description}.", before=old.text)


def dropped_prerequisites(file: RunnerFile) -> Iterator[Finding]:
    """A check that `make check` or the like no longer reaches, though its own target is still there."""
    for name in ENTRY_POINTS:
        if name not in file.old_targets or name not in file.new_targets or file.gained_checks:
            continue
        lost = set(targets_reached(name, file.old_targets)) - set(targets_reached(name, file.new_targets))
        for target in sorted(lost & file.new_targets.keys()):
            if is_about_checks(target) and not is_chore(target) and target not in file.edit.added:
                rule = catalog.TESTS_DESELECTED if is_about_tests(target) else catalog.LINT_STEP_DROPPED
                message = f"The target `{name}` no longer runs `{brief(target)}`."
                line = file.edit.line_of(f'"{name}":', f"{name}:")
                yield Finding(file.edit.path, line, rule.id, "medium", message, before=brief(target))


def _runs_tests(check: RunnerCommand) -> bool:
    name = " ".join(word for word in check.text.split() if not word.startswith("-"))
    return is_about_tests(name) or is_about_tests(check.step)


def _change_to_check(old: RunnerCommand, new: RunnerCommand, has_more: bool) -> Effect | None:
    """`has_more` says that there are new checks or new runs, which may do what this one no longer does."""
    if has_more and (not new.muted_by or new.text != old.text or "matrix." in new.muted_by):
        return None
    if new.muted_by:
        rule = catalog.RUNNER_NEUTERED if _runs_tests(old) else catalog.LINT_STEP_DROPPED
        return cannot_fail(rule, "medium", new.muted_by)
    if holds_less_often(old.condition, new.condition):
        return condition_effect(old.condition, new.condition, may_run_elsewhere=False)
    if new.attempts > old.attempts or (new.is_retried and not old.is_retried):
        return RUN_AGAIN
    if new.early_exits > old.early_exits:
        return Effect(catalog.RUNNER_RELAXED, "medium", "may no longer be reached, after a new `exit 0`")
    return _change_to_arguments(old, new) if old.tool == new.tool else None


def _change_to_arguments(old: RunnerCommand, new: RunnerCommand) -> Effect | None:
    rule = catalog.TESTS_DESELECTED if _runs_tests(old) else catalog.LINT_RELAXED
    if options := new_exclusions(old.text, new.text):
        return Effect(rule, "medium", f"now has `{brief(options[0], 60)}`, so it checks less")
    if not new.words < old.words or new.text == "rake":  # whose default task runs the tests
        return None
    for word in sorted(old.words - new.words):
        is_task = old.tool in _TASK_RUNNERS and re.fullmatch(r"\w[\w:-]*", word) and is_about_checks(word)
        if word in _WIDENING_OPTIONS or (is_task and not is_chore(word)):
            return Effect(rule, "medium", f"no longer has `{brief(word, 60)}`, so it checks less")
    return None


def _removal(check: RunnerCommand, file: RunnerFile, has_new_work: bool) -> Effect | None:
    still_runs = any(other.text == check.text for other in file.new_checks)
    left_its_target = check.where in file.new_targets and is_about_checks(check.text)  # a whole target may be unused
    is_still_called = file.is_for_ci or left_its_target
    may_be_retired = has_new_work or still_runs or file.edit.is_deleted or not is_still_called
    if may_be_retired and not _is_commented_out(check, file):
        return None
    rule = catalog.TEST_STEP_REMOVED if _runs_tests(check) else catalog.LINT_STEP_DROPPED
    return Effect(rule, "medium", "no longer runs")


def _is_commented_out(check: RunnerCommand, file: RunnerFile) -> bool:
    comments = " ".join(re.findall(r"#.*", file.edit.added))
    return check.text[:_START_OF_COMMAND] in " ".join(comments.split())
