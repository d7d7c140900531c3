"""Names that an edited test gained or lost, whose words suggest that it now asks for less."""

import re
from collections import Counter
from collections.abc import Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import variables, words_in_name
from boundtui.findings.model import Finding
from boundtui.findings.rules.assertions.traits import is_error_check
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node, brief

# Each pattern is searched for in a name's words: "equals ignore case", for `equalsIgnoreCase`.
_LOOSENS_A_COMPARISON = {
    "order is ignored": r"^sort|sort(?:ed)?$|unordered|any order|elements match|count equal",
    "differences are ignored": (
        r"to (?:lower|upper)|^lower$|(?:equal |case ?)fold|ignor(?:e|ing) \w+|^trim|^strip|normali[sz]e|lenient"
        r"|^equal valuesf?|equivalent|assignable|^pick|saniti[sz]e"
    ),
    "a close value will do": r"approx\w*|similar|toleran\w+|[ra]tol|epsilon|max diff",
}
_LOOSENS_A_MOCK = r"^any(?:thing)?$|^any (?:times|of)|(?<!is )at least|(?:min|max) times|^maybe$|^lenient$"
_COUNTS_CALLS = r"^plan$|^(?:has )?assertions$|^times$|^must (?:call|succeed)"


def new_lenient_name(test: CaseChange) -> Finding | None:
    """It uses more names such as `sorted`, `EqualFold` or `AnyTimes` than it did."""
    is_more_exact = _exact_checks(test.new) > _exact_checks(test.old)
    old_parts = _parts_of(test.old)
    new_parts = _parts_of(test.new)
    for meaning, pattern in _LOOSENS_A_COMPARISON.items():
        node = _extra_name(new_parts, old_parts, pattern)
        if node and not is_more_exact and _affects_a_check(node, test.new.body.checks):
            return _finding_for_lenient(node, meaning, test)
    node = _extra_name(_parts_outside_checks(test.new), old_parts, _LOOSENS_A_MOCK)
    return _finding_for_lenient(node, "any value or number of calls will do", test) if node else None


def _exact_checks(test: CaseVersion) -> int:
    return sum(check.claim.relation == "==" and not is_error_check(check) for check in test.body.checks)


def _affects_a_check(node: Node, checks: Sequence[Check]) -> bool:
    """Whether it stands in an assertion, gives one its value, or works on a variable that one reads."""
    for check in checks:
        if check.claim.relation == "near":
            continue  # the exact rules compare its tolerance
        if node.line == check.node.line:
            return True
        code = (check.node, check.resolved.subject, check.resolved.expected)
        if any(part.key == node.key for root in code for part in root.walk()):
            return True
        if node.kind == "call" and variables(node) & variables(check.claim.subject):
            return True
    return False


def _finding_for_lenient(node: Node, meaning: str, test: CaseChange) -> Finding:
    what = f"`{brief(node.text)}` is new, and the name `{_name_of(node)}` suggests that {meaning}"
    return test.finding(catalog.ASSERTION_WEAKENED, "medium", what, line=node.line, before="", after=node.text)


def lost_count(test: CaseChange) -> Finding | None:
    """It uses fewer names such as `plan`, `Times` or `mustCall`, which fail a test whose callback never ran."""
    node = _extra_name(_parts_outside_checks(test.old), _parts_of(test.new), _COUNTS_CALLS)
    if node is None or test.source.source_changed:
        return None
    is_about_assertions = node.last in ("plan", "assertions", "hasAssertions")
    if is_about_assertions and not any(map(_may_not_run, test.new.body.checks)):
        return None
    what = f"`{brief(node.text)}` is gone, and the name `{_name_of(node)}` suggests that it counted calls or assertions"
    return test.finding(catalog.ASSERTION_REMOVED, "medium", what, line=test.line, before=node.text)


def _may_not_run(check: Check) -> bool:
    return check.context.in_callback or bool(check.context.guards)


def _extra_name(parts: Sequence[Node], other_parts: Sequence[Node], pattern: str) -> Node | None:
    """If one version of a test has more matching names than the other, a use of one that the other lacks."""
    own = _named(parts, pattern)
    others = _named(other_parts, pattern)
    if len(own) <= len(others):
        return None
    extra_names = Counter(map(_name_of, own)) - Counter(map(_name_of, others))
    candidates = [node for node in own if _name_of(node) in extra_names]
    shared = {node.key for node in others}
    return next((node for node in candidates if node.key not in shared), candidates[0])


def _named(parts: Sequence[Node], pattern: str) -> list[Node]:
    return [node for node in parts if re.search(rf"\b(?:{pattern})\b", " ".join(words_in_name(_name_of(node))))]


def _parts_of(test: CaseVersion) -> list[Node]:
    """Its calls, options and constants. A variable's name says too little."""
    callees = {node.kids[0] for node in test.block.walk() if node.kind == "call"}
    parts = []
    for node in test.block.walk():
        is_constant = node.kind in ("name", "attr") and node.value[:1].isupper() and node not in callees
        if node.kind in ("call", "kw") or is_constant:
            parts.append(node)
    return parts


def _parts_outside_checks(test: CaseVersion) -> list[Node]:
    """Without what is in an assertion of a known library, which the exact rules have judged."""
    judged = {node for check in test.body.checks if check.claim.relation != "helper" for node in check.node.walk()}
    return [node for node in _parts_of(test) if node not in judged]


def _name_of(node: Node) -> str:
    if node.kind == "call" and node.path.startswith("sort."):  # Go's `sort.Strings`
        return node.path
    return node.last or node.value
