"""Coarse rules for a test file in which the exact rules found nothing serious.

The exact rules know the common libraries. These know none: they go by the words in a name, and by whole lines, so they
also see a project's own helpers and marks. They are medium, and their messages say only what was seen.
"""

from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.edits import SourceEdits
from boundtui.findings.model import Finding
from boundtui.findings.roles import role_of
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CasePairing
from boundtui.findings.rules.fallbacks.conditions import narrowed_condition, new_way_out
from boundtui.findings.rules.fallbacks.exemptions import longer_list_of_exemptions
from boundtui.findings.rules.fallbacks.lines import commented_out_check, new_skip_marker
from boundtui.findings.rules.fallbacks.listed_cases import lost_listed_case
from boundtui.findings.rules.fallbacks.names import lost_count, new_lenient_name
from boundtui.findings.testmodel.suites import SuitePair

_SKIPS = (catalog.TEST_SKIPPED.id, catalog.TEST_XFAILED.id)


def fallback_findings(
    file: SuitePair, edited: Sequence[CaseChange], known: Sequence[Finding], pairing: CasePairing, source: SourceEdits
) -> Iterator[Finding]:
    """`edited` holds the file's edited tests and helpers, and `known` what the exact rules found in it."""
    if file.edit.is_new or file.edit.is_deleted or any(finding.severity != "low" for finding in known):
        return
    if finding := _in_whole_file(file, known, pairing, source):
        yield finding
        return
    for test in edited:
        if finding := _in_test(test, [finding for finding in known if finding.test == test.name]):
            yield finding


def _in_whole_file(
    file: SuitePair, known: Sequence[Finding], pairing: CasePairing, source: SourceEdits
) -> Finding | None:
    if role_of(file.edit.path) != "test":
        return None  # most of it is source, around some inline tests
    skips_were_judged = any(finding.rule in _SKIPS for finding in known)
    if not skips_were_judged and (finding := new_skip_marker(file, pairing)):
        return finding
    if not source.source_changed and (finding := narrowed_condition(file) or longer_list_of_exemptions(file)):
        return finding
    return commented_out_check(file)


def _in_test(test: CaseChange, known: Sequence[Finding]) -> Finding | None:
    if finding := new_way_out(test) or lost_listed_case(test):
        return finding
    was_judged_routine = any(finding.rule == catalog.ASSERTION_WEAKENED.id for finding in known)
    if test.source_may_explain_values or test.was_extended or was_judged_routine:
        return None
    return new_lenient_name(test) or lost_count(test)
