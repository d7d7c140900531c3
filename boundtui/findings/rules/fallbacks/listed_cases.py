"""Cases that are written as calls to one function, each with other values, and of which one is gone."""

import re
from collections import Counter

from boundtui.findings import catalog
from boundtui.findings.expressions import literals
from boundtui.findings.model import Finding
from boundtui.findings.rules.assertions.traits import call_statements
from boundtui.findings.rules.case_change import CaseChange
from boundtui.languages.tree import brief

_RUNS_A_CASE = r"(?i)test|check|assert|verif|expect|valid|\w+fail|succe|ok$|case|round_?trip"


def lost_listed_case(test: CaseChange) -> Finding | None:
    """`parse_fails("a"); parse_fails("b")` lost its second call, and nothing else in the file has its values."""
    if test.source.source_changed or not test.only_lost_code:
        return None
    old_calls = list(call_statements(test.old.block))
    new_calls = list(call_statements(test.new.block))
    kept = {call.key for call in new_calls}
    was = Counter(call.path for call in old_calls)
    now = Counter(call.path for call in new_calls)
    judged = {check.node for check in test.old.body.checks}
    for call in old_calls:
        is_one_of_fewer = 0 < now[call.path] < was[call.path] and call.key not in kept
        if not is_one_of_fewer or call in judged or not re.search(_RUNS_A_CASE, call.last):
            continue
        values = [value.strip('"') for value in literals(call)]
        if values and not all(value in test.new.file.edit.added for value in values):
            what = f"the case `{brief(call.text)}` was removed"
            return test.finding(catalog.CASE_REMOVED, "medium", what, line=test.line, before=call.text)
    return None
