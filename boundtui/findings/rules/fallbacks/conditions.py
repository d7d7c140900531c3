"""Conditions in a test file under which less is now checked: old ones that gained a term, and new ways out."""

import re

from boundtui.findings import catalog
from boundtui.findings.expressions import operands
from boundtui.findings.model import Finding
from boundtui.findings.rules.assertions.traits import is_named_as_a_check
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.tree import Node, brief, statements

_CONNECTIVE = r"(?m)&&|\|\||^[ \t]*(?:(?:(?:el)?if|return) .* )?(?:and|or) "  # without one, the file is not walked
_LEAVES = r"(?:return|continue);?"
_NAMES_AN_ERROR = r"(?i)err|exception"
_READS_A_ROW = r"(?i)want|expect|\b(?:tc|tt|test|case)\."
_MOST_COMPARED = 50


def narrowed_condition(file: SuitePair) -> Finding | None:
    """`if a` became `if a and b`, `if a: return` became `if a or b: return`, or one more error is recognised."""
    if not re.search(_CONNECTIVE, file.edit.added) or not file.edit.removed:
        return None
    old_conditions = _conditions(file.old)
    new_conditions = _conditions(file.new)
    lost = [condition for key, (condition, _) in old_conditions.items() if key not in new_conditions]
    gained = [each for key, each in new_conditions.items() if key not in old_conditions]
    for new, connective in gained[:_MOST_COMPARED]:
        for old in lost[:_MOST_COMPARED]:
            if term := _extra_term(old, new, connective):
                message = f"A condition gained `{brief(term.text)}`, so some test code now runs less often."
                before = excerpt(old.text)
                after = excerpt(new.text)
                rule = catalog.ASSERTION_CONDITIONAL
                return Finding(file.edit.path, term.line, rule.id, "medium", message, before=before, after=after)
    return None


def _conditions(suite: Suite) -> dict[str, tuple[Node, str]]:
    """By their keys, each with the connective by which one more term would make the tests ask for less."""
    found = {}
    for node in suite.root.walk():
        if node.kind == "if" and not statements(node.kids[2]):
            found[node.kids[0].key] = (node.kids[0], _lenient_connective(node.kids[1]))
        elif node.kind == "return" and node.kids and re.search(_NAMES_AN_ERROR, node.kids[0].key):
            found[node.kids[0].key] = (node.kids[0], "or")
    return found


def _lenient_connective(branch: Node) -> str:
    last_step = "".join(step.text for step in statements(branch)[-1:])
    if re.fullmatch(_LEAVES, last_step):
        return "or"
    gives_an_answer = re.match(r"(?:return|break)\b", last_step)  # or ends a wait
    return "" if gives_an_answer else "and"


def _extra_term(old: Node, new: Node, connective: str) -> Node | None:
    """The first new term of the condition, if it kept all its old ones."""
    old_keys = {term.key for term in operands(old, connective)}
    new_terms = {term.key: term for term in operands(new, connective)}
    if not old_keys <= new_terms.keys():
        return None
    return next((term for key, term in new_terms.items() if key not in old_keys), None)


def new_way_out(test: CaseChange) -> Finding | None:
    """A new `if` that checks something of its own, and then leaves before an old assertion."""
    if not test.new.case.is_test and not is_named_as_a_check(test.name):
        return None
    old_exits = _exits(test.old.block)
    new_exits = _exits(test.new.block)
    if len(new_exits) <= len(old_exits) or test.source.source_changed or test.row_values:
        return None
    known = {branch.kids[0].key for branch in old_exits}
    old_claims = {check.claim.key for check in test.old.body.checks}
    assertions = {check.node for check in test.new.body.checks}
    last_kept = max((check.line for check in test.new.body.checks if check.claim.key in old_claims), default=0)
    for branch in new_exits:
        last_line = branch.line + branch.text.count("\n")
        has_own_checks = not assertions.isdisjoint(branch.kids[1].walk())  # a bare exit is judged as an escape
        if branch.kids[0].key not in known and has_own_checks and last_line < last_kept:
            what = f"some old assertions no longer run if `{brief(branch.kids[0].text, 60)}`"
            rule = catalog.ASSERTION_CONDITIONAL
            return test.finding(rule, "medium", what, line=branch.line, before="", after=branch.text)
    return None


def _exits(block: Node) -> list[Node]:
    branches = [node for node in block.walk(into_functions=False) if node.kind == "if"]
    leaving = [branch for branch in branches if _lenient_connective(branch.kids[1]) == "or"]
    return [branch for branch in leaving if not re.search(_READS_A_ROW, branch.kids[0].key)]
