"""Small questions about assertions and their parts, which several rules ask."""

import re
from collections.abc import Iterator

from boundtui.findings.expressions import words_in_name
from boundtui.findings.testmodel.checks import Body, Check
from boundtui.languages.tree import Node

# Points on the scale of `Claim.rank`, which says how much an assertion pins down.
LOOSE_RANK = 3  # this and below: an inequality, a type, any truthy value and the like
PARTIAL_RANK = 5  # this and above: at least a part of the value
CLOSE_RANK = 7  # this and above: an exact or approximate value, an expected error and the like

TRIVIAL_LITERALS = frozenset({"0", "1"})  # two assertions can share these by chance

# Errors of the standard libraries that many others derive from.
BASE_ERROR = (
    r"(?:Lookup|Arithmetic|OS|IO|Value|Runtime|Connection|Import|Unicode)Error"
    r"|(?:IO|IllegalArgument|IllegalState|Runtime|IndexOutOfBounds|Request)Exception"
)

# The end of the name of a helper that accepts more than one value.
LOOSE_NAME = r"(?i)_?(?:contain|unordered|(?:in_?)?any_?order|partial|subset|prefix|ignor|approx|at_?least)\w*"
_STRICTNESS = {
    **dict.fromkeys(("identical", "same", "exact", "exactly"), 3),
    **dict.fromkeys(("equal", "equals", "eq"), 2),
    **dict.fromkeys(("close", "allclose", "similar", "equivalent", "like", "contains", "matches"), 1),
}
_EXACT_SUFFIX = r"(?:_is|_only|_eq|_equals?|Is|Only|Equals?)$"

CHECKS_NOTHING = re.compile(r"(?i)(?:e?print|log|debug|info|warn|sleep|skip|dbg)")
_SELECTING_METHODS = ("slice", "take", "skip", "filter", "limit", "subList")
_CHECKING_NAME = re.compile(r"(?i)assert|check|verif|expect|valid")
_ERROR_VARIABLE = re.compile(r"(?i)\w*err\w*|ok")


def is_error_check(check: Check) -> bool:
    """Whether it is like Go's `if err != nil`, which says only whether a call failed."""
    claim = check.claim
    is_yes_or_no = claim.relation == "truthy" or (claim.relation == "==" and claim.expected.key == "null")
    return is_yes_or_no and bool(_ERROR_VARIABLE.fullmatch(claim.subject.key))


def origin_of(check: Check) -> Node:
    """The call that the subject came from, even if it is one of several results."""
    subject = check.resolved.subject
    return subject.kids[0] if subject.kind == "index" else subject


def subject_key(subject: Node) -> str:
    """The subject's key, the same however it is reached: `a.get("b")` is `a["b"]`, and `a.as_str()` is `a`."""
    if subject.kind == "empty":
        return ""
    key = re.sub(r"""\.get\(("[^"]*")\)""", r"[\1]", subject.key)
    return re.sub(r"\.call_(?:args|count)$|\.as_\w+\(\)$", "", key)


def is_part_of(inner: str, outer: str) -> bool:
    """Whether one key occurs in another as a whole expression: `cart` does in `len(cart.items)`, but `car` does not."""
    return inner in outer and bool(re.search(rf"(?<![\w.]){re.escape(inner)}(?!\w)", outer))


def is_selection_from(part: Node, whole: Node) -> bool:
    """`rows.first`, `rows[:3]` or `rows.take(3)`, for `rows`. A slice with no limits is still the whole."""
    if part.kind == "call":
        return part.last in _SELECTING_METHODS and is_selection_from(part.kids[0], whole)
    is_selection = part.kind in ("attr", "index") or part.value == "slice_expression"
    return is_selection and part.kids[0].key == whole.key and not part.text.endswith(("[:]", "[..]"))


def only_differing_kid(was: Node, now: Node) -> int | None:
    """If two expressions have the same shape and differ in just one kid, its position."""
    if was.kind != now.kind or was.value != now.value or len(was.kids) != len(now.kids):
        return None
    differing = [position for position, kid in enumerate(was.kids) if kid.key != now.kids[position].key]
    return differing[0] if len(differing) == 1 else None


def is_named_as_a_check(helper: str) -> bool:
    """Whether a helper's name says that it is there to check something, and not to set something up."""
    return bool(_CHECKING_NAME.search(helper))


def is_looser_variant(old_name: str, new_name: str) -> bool:
    """`assert_output_is` became `assert_output_contains`, or `assertRowsIdentical` became `assertRowsEqual`."""
    old_words, new_words = set(words_in_name(old_name)), set(words_in_name(new_name))
    lost, gained = (_STRICTNESS.get("".join(sorted(words))) for words in (old_words - new_words, new_words - old_words))
    if lost and gained:
        return gained < lost
    stem = re.sub(_EXACT_SUFFIX, "", old_name)
    suffix = new_name.removeprefix(stem)
    return suffix != new_name and bool(re.fullmatch(LOOSE_NAME, suffix))


def only_guards_set_up(check: Check, body: Body) -> bool:
    """Whether it is the error handling of a set-up or clean-up helper, in a test that has checks of its own."""
    helpers = check.context.helpers
    if not helpers or any(map(is_named_as_a_check, helpers)):
        return False
    return any(not other.context.helpers for other in body.checks)


def call_statements(root: Node) -> Iterator[Node]:
    """The calls whose result is not used."""
    for node in root.walk():
        if node.kind == "block":
            yield from (statement for statement in node.kids if statement.kind == "call")
