"""Expected text that was cut down, where the assertions cannot be ranked: in a helper's arguments, or in a row."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.languages.tree import Node, brief

_SHORTEST_PHRASE = 8


def shortened_text(test: CaseChange) -> Iterator[Finding]:
    """At most one finding. A change to the source may explain it, and so may a test that gained rows."""
    if test.source.source_changed or test.row_values:
        return
    old_texts = {node.value for node in _loosely_matched(test.old, also_exact=True)}
    kept_words = _words_in(test.new.text + " ".join(row.key for row in test.new.rows))
    for new in _loosely_matched(test.new, also_exact=False):
        if len(new.value) < _SHORTEST_PHRASE or " " not in new.value or new.value in old_texts:
            continue
        for old in sorted(old_texts):
            if new.value in old and _words_in(old) - kept_words:
                what = f"`{brief(old)}` became `{brief(new.value)}`: it requires less of the text"
                rule = catalog.ASSERTION_WEAKENED
                yield test.finding(rule, "medium", what, line=new.line, before=old, after=new.value)
                return


def _words_in(text: str) -> set[str]:
    return set(re.findall(r"\w+", text))


def _loosely_matched(test: CaseVersion, also_exact: bool) -> list[Node]:
    """The strings that it may look for in a result."""
    holders: list[Node] = []
    for check in test.body.checks:
        if check.claim.relation == "helper" or (also_exact and check.claim.relation == "=="):
            holders += [check.resolved.subject, check.resolved.expected]
        elif check.claim.relation == "contains":
            holders.append(check.resolved.expected)
    if also_exact or any(check.claim.relation == "contains" for check in test.body.checks):
        holders += test.rows
    return [node for holder in holders for node in holder.walk() if node.kind == "str"]
