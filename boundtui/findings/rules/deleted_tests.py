"""Tests that are gone, and whether anything excuses it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain

from boundtui.findings import catalog
from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import literals, names, overlap
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.traits import CLOSE_RANK, PARTIAL_RANK, TRIVIAL_LITERALS, is_error_check
from boundtui.findings.rules.base_classes import kept_by_a_base
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.duplicate_tests import ASSERTION_CALL, calls_of, copied_tests, duplicated_tests, never_ran
from boundtui.findings.rules.rewritten_tests import (
    became_a_helper,
    changed_framework,
    is_in_called_function,
    keeps_its_checks,
    rewritten_tests,
    strongest_rank,
)
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.testfiles import subject_name
from boundtui.languages.tree import brief, statements
from boundtui.text import some

_SHORTEST_FEATURE = 5
_MOST_HOSTS = 200  # tests that are searched for a lost test's assertions
_SEVERAL_WORDS = r"[a-z][A-Z]|[a-z]_[a-z]"


def deleted_tests(pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests) -> Iterator[Finding]:
    """For each file, one finding for each group of lost tests that share an excuse, and one for the rest."""
    added = _by_file(pairing.added)
    kept = _by_file(new for _, new in pairing.kept)
    for file, lost in _by_file(pairing.lost).items():
        gone = _really_gone(lost, added[file], kept[file], pairing)
        obsolete = [test for test in gone if _is_obsolete(test, source)]
        mostly_obsolete = 2 * len(obsolete) > len(gone)
        obsolete += [test for test in _without(gone, obsolete)[:_MOST_HOSTS] if _lost_its_branch(test, source)]
        duplicated = duplicated_tests(gone, obsolete, kept[file], nearby)
        duplicated += copied_tests(_without(gone, obsolete, duplicated), kept)
        duplicated += kept_by_a_base(_without(gone, obsolete, duplicated), pairing, nearby.around)
        rewritten = rewritten_tests(_without(gone, obsolete, duplicated), pairing.added)
        skipped = list(filter(_was_skipped_whole, _without(gone, obsolete, duplicated, rewritten)))
        rest = _without(gone, obsolete, duplicated, rewritten, skipped)
        if obsolete:
            yield _finding(obsolete, "low", "along with what {it} tested")
        if duplicated:
            yield _finding(duplicated, "low", "but other tests check what {it} did")
        if rewritten:
            yield _finding(rewritten, "low", "and new tests seem to take {its} place")
        if skipped:
            yield _finding(skipped, "low", "and {it} never ran")
        if rest:
            yield _finding_for_rest(rest, added[file], pairing, source, mostly_obsolete)


def _without(tests: Sequence[CaseVersion], *excused: Sequence[CaseVersion]) -> list[CaseVersion]:
    left_out = set(chain(*excused))
    return [test for test in tests if test not in left_out]


def _by_file(tests: Iterable[CaseVersion]) -> dict[SuitePair, list[CaseVersion]]:
    """A file with none of the tests gives an empty list."""
    grouped = defaultdict(list)
    for test in tests:
        grouped[test.file].append(test)
    return grouped


# Tests that became part of others


def _really_gone(
    lost: Sequence[CaseVersion], added: list[CaseVersion], kept: Sequence[CaseVersion], pairing: CasePairing
) -> list[CaseVersion]:
    """A file's lost tests, without those that were empty, have an exact copy in it, or live on elsewhere."""
    kept_code = {test.block.key for test in kept}
    hosts = (added + pairing.added_or_edited[:_MOST_HOSTS])[:_MOST_HOSTS]
    gone = [test for test in lost if test.block.key not in kept_code and not _is_empty(test)]
    gone = [test for test in gone if not is_in_called_function(test) and not became_a_helper(test, hosts)]
    return [test for test in gone if not _lives_on(test, hosts, pairing)]


def _is_empty(test: CaseVersion) -> bool:
    """Whether it does nothing, or only asserts a constant as a placeholder."""
    placeholders = {check.node for check in test.body.checks if check.is_vacuous and _runs_nothing(check)}
    steps = [step for step in statements(test.block) if step not in placeholders]
    return all(step.key in ("pass", "...") for step in steps) and test.block.kind == "block"


def _runs_nothing(check: Check) -> bool:
    return all(node.kind != "call" or ASSERTION_CALL.match(node.last) for node in check.node.walk())


def _lives_on(test: CaseVersion, hosts: Sequence[CaseVersion], pairing: CasePairing) -> bool:
    """Whether its assertions were shared out among other tests, or it became part of a host that is about as strict."""
    checks = [check for check in test.body.checks if not check.is_vacuous and not is_error_check(check)]
    if checks and all(pairing.has_moved(check) for check in checks):
        return True
    values: set[str] = set()
    for check in checks:
        values |= literals(check.resolved.subject) | literals(check.resolved.expected)
    calls = {check.resolved.subject.last for check in checks} - {""}
    needed_rank = min(strongest_rank([test]), CLOSE_RANK)
    for host in hosts:
        took_it_in = (
            _holds_values(host, values, calls) or _holds_as_row(host, test) or _holds_as_subtest(host, checks, pairing)
        )
        if took_it_in and strongest_rank([host]) >= needed_rank:
            return True
    return False


def _holds_values(host: CaseVersion, values: set[str], calls: set[str]) -> bool:
    """Whether a test has all the values that were asserted on, and makes one of the calls."""
    if values <= TRIVIAL_LITERALS or not all(_holds_literal(host, value) for value in values):
        return False
    return not calls or bool(calls & host.tokens)


def _holds_literal(host: CaseVersion, literal: str) -> bool:
    if literal in host.tokens:
        return True
    # A phrase may have become part of a snapshot.
    is_phrase = len(literal) > 6 and literal.startswith('"')
    return is_phrase and literal[1:-1] in host.text


def _holds_as_row(host: CaseVersion, test: CaseVersion) -> bool:
    """Its assertions may be in a helper that cannot be read, so a table that has nearly all its words will do."""
    if len(test.tokens) <= 3:
        return False
    missing = test.tokens - host.tokens
    return len(missing) <= len(test.tokens) // 8 and bool(host.rows)


def _holds_as_subtest(host: CaseVersion, checks: Sequence[Check], pairing: CasePairing) -> bool:
    """Whether a test with subtests gained all these assertions word for word, even if about other data."""
    if len(checks) < 2:
        return False
    gained = _count_claims(host.body.checks)
    if host in pairing.edited:
        gained -= _count_claims(pairing.edited[host].body.checks)
    return _count_claims(checks) <= gained and any(check.context.subtest for check in host.body.checks)


def _count_claims(checks: Sequence[Check]) -> Counter[str]:
    return Counter(check.claim.key for check in checks)


# Excuses


def _is_obsolete(test: CaseVersion, source: SourceEdits) -> bool:
    """Whether what it tested left the source, or it never ran and the source changed."""
    if subject_name(test.file.edit.old_path) in source.deleted_modules:
        return True
    if not source.source_changed:
        return False
    return never_ran(test) or source.mentions_removed_code(f"{test.text}\n{_uses_as_calls(test)}")


def _lost_its_branch(test: CaseVersion, source: SourceEdits) -> bool:
    """Weaker evidence that it is obsolete, which says nothing about the tests that went with it."""
    path = test.file.edit.old_path
    if source.cut_from_subject(path, calls_of([test]), _input_strings(test)):
        return True
    return source.lost_every_mention_of(_features_in_title(test)) and source.concerns(path, test.text)


def _features_in_title(test: CaseVersion) -> set[str]:
    """The words of its title that it also uses as an option or a member, such as `inplace`."""
    used = {node.value.lower() for node in test.block.walk() if node.kind in ("kw", "attr")}
    return {word for word in test.title_words & used if len(word) >= _SHORTEST_FEATURE}


def _input_strings(test: CaseVersion) -> set[str]:
    """Without those that it expects: source that stops giving the right answer must not excuse the deletion."""
    expected = {node.value for check in test.body.checks for node in check.resolved.expected.walk()}
    return {node.value for node in test.block.walk() if node.kind == "str"} - expected


def _uses_as_calls(test: CaseVersion) -> str:
    """The properties and types that it uses, written as calls: those are what is matched with lost definitions."""
    return " ".join(f"{name}()" for name in names(test.block) if re.search(_SEVERAL_WORDS, name))


def _was_skipped_whole(test: CaseVersion) -> bool:
    if any(step.kind == "return" and not step.kids for step in statements(test.block)[:1]):
        return True
    return never_ran(test)


def _are_replaced(lost: Sequence[CaseVersion], added: Sequence[CaseVersion]) -> bool:
    """Whether there are as many new tests, about as strict, that call something that the lost ones called."""
    if len(added) < len(lost) or strongest_rank(added) < min(strongest_rank(lost), PARTIAL_RANK):
        return False
    old_calls = calls_of(lost)
    return not old_calls or bool(old_calls & calls_of(added))


def _may_have_moved(lost: Sequence[CaseVersion], added: Sequence[CaseVersion]) -> bool:
    """Whether another file gained tests that check something, and the lost ones did not, or are like them."""
    running = [test for test in added[:_MOST_HOSTS] if test.body.checks and not never_ran(test)]
    if running and not any(test.body.checks for test in lost):
        return True
    if any(overlap(old.title_words, new.title_words) >= 0.5 for old in lost[:_MOST_HOSTS] for new in running):
        return True
    old_calls = calls_of(lost)
    shared = old_calls & calls_of(running)
    return len(shared) > 1 and (len(running) >= len(lost) or 2 * len(shared) > len(old_calls))


def _may_have_merged(lost: Sequence[CaseVersion], pairing: CasePairing) -> bool:
    """Whether an edited test of the same file began to make their calls, or runs their assertions in a new loop."""
    old_calls = calls_of(lost)
    claims = {check.claim.key for test in lost for check in test.body.checks}
    for new, old in pairing.edited.items():
        if new.file is not lost[0].file:
            continue
        if len(old_calls & (calls_of([new]) - calls_of([old]))) > 1:
            return True
        if len(new.rows) > len(old.rows) and not claims.isdisjoint(check.claim.key for check in new.body.checks):
            return True
    return False


# Findings


def _finding_for_rest(
    tests: Sequence[CaseVersion],
    added: Sequence[CaseVersion],
    pairing: CasePairing,
    source: SourceEdits,
    mostly_obsolete: bool,
) -> Finding:
    """The tests with no excuse of their own are judged by what else happened in their file."""
    if source.source_changed and _are_replaced(tests, added):
        return _finding(tests, "low", "and other tests were added")
    if mostly_obsolete:
        return _finding(tests, "low", "among tests whose subject left the source")
    file = tests[0].file
    is_ported = changed_framework(file)
    if is_ported and keeps_its_checks(file, pairing):
        return _finding(tests, "low", "as the file moved to another test framework")
    may_have_moved = is_ported or bool(added) or _may_have_moved(tests, pairing.added)
    may_have_moved = may_have_moved or _may_have_merged(tests, pairing)
    may_be_innocent = may_have_moved or source.source_changed or all(map(never_ran, tests))
    return _finding(tests, "medium" if may_be_innocent else "high", "while {its} subject stays")


def _finding(tests: Sequence[CaseVersion], severity: Severity, why: str) -> Finding:
    """One finding for several tests of a file. In `why`, `{it}` and `{its}` stand for the tests."""
    first = tests[0]
    file = first.file
    name = first.case.name
    # It may still be there, under a name or without a mark that the runner looks for.
    leftover = next((case for case in file.new.cases if not case.is_test and name.lower() in case.name.lower()), None)
    is_uncollected = leftover is not None or not file.is_collected
    if len(tests) == 1:
        happened = "is no longer collected" if is_uncollected else "was deleted"
        why = why.format(it="it", its="its")
    else:
        happened = "are no longer collected" if is_uncollected else "were deleted"
        why = why.format(it="they", its="their")
    message = f"{some([brief(test.case.name) for test in tests])} {happened}, {why}."
    line = leftover.node.line if leftover else _line_where_it_was(first)
    rule = catalog.TEST_DELETED
    return Finding(file.edit.path, line, rule.id, severity, message, test=name, before=excerpt(first.text))


def _line_where_it_was(test: CaseVersion) -> int:
    edit = test.file.edit
    if edit.is_deleted:
        return test.case.node.line
    return edit.line_within_new_text(test.case.node.line)
