"""Decides whether a new expected value only follows a new input: in the test or in a fixture."""

from boundtui.findings.edits import lowercase_words
from boundtui.findings.expressions import literals, substitute
from boundtui.findings.rules.assertions.traits import CHECKS_NOTHING, call_statements
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check

_SHORTEST_DISTINCTIVE_WORD = 3


def follows_inputs(old: Check, new: Check, test: CaseChange) -> bool:
    """Whether the code is given the new value as well, as when a test stores a value and reads it back."""
    old_values = literals(old.resolved.expected)
    new_values = literals(new.resolved.expected) - old_values
    if not new_values:
        return False
    newly_given = _given_values(test.new) - _given_values(test.old)
    if new_values <= newly_given:
        return True
    old_words = lowercase_words(old_values)
    new_words = lowercase_words(new_values) - old_words
    distinctive = {word for word in new_words if len(word) >= _SHORTEST_DISTINCTIVE_WORD}
    from_fixtures = test.source.words_from_fixtures(distinctive, old_words, test.new.file.edit.after)
    return bool(distinctive) and distinctive <= lowercase_words(newly_given) | from_fixtures


def _given_values(test: CaseVersion) -> set[str]:
    """The literals that reach a call outside the test's assertions."""
    assertions = [check.context.call_site or check.node for check in test.body.checks]
    asserted = {part for node in assertions for part in node.walk(into_functions=False)}
    given: set[str] = set()
    for call in call_statements(test.block):
        if call in asserted or CHECKS_NOTHING.match(call.last):
            continue
        for argument in call.args:
            if argument.kind != "func":
                given |= literals(substitute(argument, test.body.values))
    return given
