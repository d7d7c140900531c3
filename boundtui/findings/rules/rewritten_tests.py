"""Lost tests that were written anew, too differently to be paired with what they became."""

from collections.abc import Sequence

from boundtui.findings.expressions import literals, overlap
from boundtui.findings.rules.assertions.traits import CLOSE_RANK, TRIVIAL_LITERALS, is_error_check
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import Node

_MOST_COMPARED = 200  # on each side
_FEWEST_TITLE_WORDS = 3
_LEAST_TITLE_OVERLAP = 0.6
_FEWEST_VALUES = 2
_LEAST_SHARE_KEPT = 0.9  # of its checks, when a file moves to another framework


def rewritten_tests(lost: Sequence[CaseVersion], added: Sequence[CaseVersion]) -> list[CaseVersion]:
    """Those with a successor of the same title or about the same values. A new check stands for only one old one."""
    running = [test for test in added[:_MOST_COMPARED] if always_runs(test)]
    spare = {test: _count_checks(test) for test in running}
    rewritten = []
    for test in lost[:_MOST_COMPARED]:
        successors = _with_its_title(test, running) or _with_its_values(test, running)
        needed = max(len(_real_checks(test)), 1)
        if sum(spare[each] for each in successors) < needed:
            continue
        if strongest_rank(successors) < min(strongest_rank([test]), CLOSE_RANK):
            continue
        for successor in successors:
            taken = min(needed, spare[successor])
            spare[successor] -= taken
            needed -= taken
        rewritten.append(test)
    return rewritten


def strongest_rank(tests: Sequence[CaseVersion]) -> int:
    """The rank of the strictest assertion in any of the tests."""
    ranks = [0]
    for test in tests:
        ranks += [check.claim.rank for check in test.body.checks if not is_error_check(check)]
    return max(ranks)


def changed_framework(file: SuitePair) -> bool:
    """Whether its tests were all `It(...)` blocks and are now all functions, or the reverse."""
    old_kinds = {case.node.kind for case in file.old.tests}
    new_kinds = {case.node.kind for case in file.new.tests}
    return len(file.old.tests) > 1 and bool(new_kinds) and old_kinds.isdisjoint(new_kinds)


def keeps_its_checks(file: SuitePair, pairing: CasePairing) -> bool:
    """Whether a file still makes about as many checks. A table's count once for each row."""
    old = [*pairing.lost, *(old for old, _ in pairing.kept)]
    new = [*pairing.added, *(new for _, new in pairing.kept)]
    had = sum(_count_checks(test) for test in old if test.file is file)
    has = sum(_count_checks(test) for test in new if test.file is file and always_runs(test))
    return has >= _LEAST_SHARE_KEPT * had


def _count_checks(test: CaseVersion) -> int:
    return len(_real_checks(test)) * max(len(test.rows), 1)


def always_runs(test: CaseVersion) -> bool:
    """Whether nothing can skip it, or let it leave before its first check."""
    return not any(escape.kind in ("skip", "xfail") or not escape.checks_before for escape in test.escapes)


def _real_checks(test: CaseVersion) -> list[Check]:
    """Those that can fail it."""
    checks = [check for check in test.body.checks if not check.is_vacuous]
    return [check for check in checks if not check.context.dead and not check.context.swallowed]


def _with_its_title(test: CaseVersion, added: Sequence[CaseVersion]) -> list[CaseVersion]:
    """The tests whose title is much like its own, provided that they keep half of what it expected."""
    title = test.title_words
    if len(title) < _FEWEST_TITLE_WORDS:
        return []
    alike = [other for other in added if overlap(title, other.title_words) >= _LEAST_TITLE_OVERLAP]
    expected = _expected_values(test)
    kept = {value for value in expected if any(value in other.tokens for other in alike)}
    return alike if 2 * len(kept) >= len(expected) else []


def _with_its_values(test: CaseVersion, added: Sequence[CaseVersion]) -> list[CaseVersion]:
    """The tests of its file that each have all its inputs and expected values."""
    values = literals(test.block) - TRIVIAL_LITERALS
    if len(values) < _FEWEST_VALUES:
        return []
    return [other for other in added if other.file is test.file and values <= other.tokens]


def _expected_values(test: CaseVersion) -> set[str]:
    values: set[str] = set()
    for check in test.body.checks:
        values |= literals(check.resolved.expected)
    return values - TRIVIAL_LITERALS - {'""'}


def became_a_helper(test: CaseVersion, hosts: Sequence[CaseVersion]) -> bool:
    """Whether a function named after it has all its checks, and a test that always runs gives it the same inputs."""
    claims = {check.claim.key for check in _real_checks(test)}
    helpers = {name for name in test.file.new.helpers if test.case.name.lower() in name.lower()}
    if not claims or not helpers:
        return False
    callers = [host for host in hosts if always_runs(host) and not helpers.isdisjoint(host.body.helpers)]
    inputs = literals(test.block).difference(*(literals(check.node) for check in test.body.checks))
    passed_in = inputs.difference(*(literals(test.file.new.helpers[name].function) for name in helpers))
    callers = [host for host in callers if passed_in <= host.tokens]
    return any(claims <= {check.claim.key for check in _real_checks(host)} for host in callers)


def is_in_called_function(test: CaseVersion) -> bool:
    """Whether it is unchanged inside a named function that the file calls on loading, where tests are not sought."""
    declaration = test.case.node
    if declaration.kind != "call":
        return False
    steps = test.file.new.root.kids
    called = {step.path for step in steps if step.kind == "call"}
    return any(step.kind == "func" and step.value in called and _declares(step, declaration) for step in steps)


def _declares(function: Node, declaration: Node) -> bool:
    """Whether the declaration is reached through nothing but plain `describe` blocks."""
    for step in function.kids[1].kids:
        if step.key == declaration.key:
            return True
        if step.kind in ("return", "if", "raise"):
            return False
        is_block = step.path == "describe" and bool(step.args) and step.args[-1].kind == "func"
        if is_block and _declares(step.args[-1], declaration):
            return True
    return False
