"""Old conditions in a test file that gained a term, so that the code which they guard runs less often."""

import re

from boundtui.findings import catalog
from boundtui.findings.expressions import operands
from boundtui.findings.model import Finding
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.tree import Node, brief, statements

_CONNECTIVE = r"(?m)&&|\|\||^[ \t]*(?:(?:el)?if .* )?(?:and|or) "  # without one in a new line, the file is not walked


def narrowed_condition(file: SuitePair) -> Finding | None:
    """`if a` became `if a and b`, or `if a: return` became `if a or b: return`, around the same code."""
    if not re.search(_CONNECTIVE, file.edit.added) or not file.edit.removed:
        return None
    old_branches = _branches(file.old)
    new_branches = _branches(file.new)
    lost = [branch for key, branch in old_branches.items() if key not in new_branches]
    gained = [branch for key, branch in new_branches.items() if key not in old_branches]
    lost_by_body = {branch.kids[1].key: branch for branch in lost}
    for new in gained:
        old = lost_by_body.get(new.kids[1].key)
        if old and (term := _narrowing_term(old, new)):
            message = f"A condition gained `{brief(term.text)}`, so some test code now runs less often."
            before = excerpt(old.kids[0].text)
            after = excerpt(new.kids[0].text)
            rule = catalog.ASSERTION_CONDITIONAL
            return Finding(file.edit.path, term.line, rule.id, "medium", message, before=before, after=after)
    return None


def _branches(suite: Suite) -> dict[str, Node]:
    """Each `if` that has no `else`, by its key."""
    return {node.key: node for node in suite.root.walk() if node.kind == "if" and not statements(node.kids[2])}


def _narrowing_term(old: Node, new: Node) -> Node | None:
    """The first new term of the condition, if it kept all its old ones."""
    last_step = "".join(step.text for step in statements(new.kids[1])[-1:])
    if re.fullmatch(r"(?:return|continue);?", last_step):
        connective = "or"
    elif re.match(r"(?:return|break)\b", last_step):
        return None  # it gives an answer, or ends a wait
    else:
        connective = "and"
    old_keys = {term.key for term in operands(old.kids[0], connective)}
    new_terms = {term.key: term for term in operands(new.kids[0], connective)}
    if not old_keys <= new_terms.keys():
        return None
    return next((term for key, term in new_terms.items() if key not in old_keys), None)
