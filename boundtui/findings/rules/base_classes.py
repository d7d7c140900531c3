"""Lost tests that their class still has, through a base class."""

from collections.abc import Iterator, Sequence

from boundtui.findings.expressions import names, overlap
from boundtui.findings.model import Surroundings
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.rewritten_tests import always_runs
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.paths import name_of
from boundtui.text import file_text

_LEAST_OVERLAP = 0.6
_MOST_FILES = 3  # that are named like one base


def kept_by_a_base(lost: Sequence[CaseVersion], pairing: CasePairing, around: Surroundings) -> list[CaseVersion]:
    """Those of one file's lost tests that a direct base has too, under the same name and expecting the same."""
    if not lost:
        return []
    file = lost[0].file
    bases = _bases_by_class(file.new)
    wanted = {base for test in lost for owner in test.case.scope[-1:] for base in bases.get(owner, ())}
    offered = list(_tests_in(wanted, file, pairing, around)) if wanted else []
    inherited = []
    for test in lost:
        own_bases = bases.get(test.case.scope[-1], ()) if test.case.scope else ()
        if any(other.case.scope[-1] in own_bases and _repeats(other, test, around) for other in offered):
            inherited.append(test)
    return inherited


def _bases_by_class(suite: Suite) -> dict[str, set[str]]:
    classes = (node for node in suite.root.walk(into_functions=False) if node.kind == "group")
    return {node.value: names(node.kids[0]) for node in classes}


def _tests_in(bases: set[str], file: SuitePair, pairing: CasePairing, around: Surroundings) -> Iterator[CaseVersion]:
    """The methods of these classes: in the same file, in the change's other tests, or in a file named after one."""
    suites = {file.new, *(test.suite for test in pairing.added), *(new.suite for _, new in pairing.kept)}
    suffix = file.new.path.rpartition(".")[2]
    file_names = {f"{base}.{suffix}" for base in bases}
    named = [path for path in around.paths() if name_of(path) in file_names]
    for path in named[:_MOST_FILES]:
        suites.add(Suite(path, file_text(around.after(path) or b""), file.new.grammar))
    for suite in suites:
        for case in suite.cases:
            if case.scope and case.scope[-1] in bases:
                yield CaseVersion(case, suite, file, pairing.after)


def _repeats(other: CaseVersion, test: CaseVersion, around: Surroundings) -> bool:
    if other.case.name != test.case.name or not _runs(other, around):
        return False
    if {mark.last for mark in test.case.marks} - {mark.last for mark in other.case.marks}:
        return False  # such as `@Test`
    kept = {check.claim.key for check in other.body.checks}
    return overlap(test.tokens, other.tokens) >= _LEAST_OVERLAP and all(
        check.claim.key in kept for check in test.body.checks
    )


def _runs(test: CaseVersion, around: Surroundings) -> bool:
    """A base often spares some of its subclasses a test. That is allowed, unless the change wrote the condition."""
    if always_runs(test):
        return True
    is_old = test.text in file_text(around.before(test.suite.path) or b"")
    return is_old and all(escape.guards for escape in test.escapes)
