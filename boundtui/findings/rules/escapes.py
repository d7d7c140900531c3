"""New escapes: skips, expected failures, focus, retries and early returns, which get a test past its assertions."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import filterfalse
from typing import NamedTuple

from boundtui.findings import catalog
from boundtui.findings.expressions import negation, truth, words_in_name
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.traits import is_error_check
from boundtui.findings.rules.skip_conditions import compare_conditions
from boundtui.findings.rules.wording import excerpt, with_more
from boundtui.findings.testmodel.checks import Check, Escape
from boundtui.findings.testmodel.claims import claim_of
from boundtui.languages.tree import Node, brief

# For each kind of escape: its rule, and the end of a sentence that starts with the test's name.
_RULES = {
    "skip": (catalog.TEST_SKIPPED, "is now skipped"),
    "xfail": (catalog.TEST_XFAILED, "is now allowed to fail"),
    "only": (catalog.TEST_FOCUSED, "now runs alone, which skips the file's other tests"),
    "retry": (catalog.RETRY_ADDED, "is now run again when it fails"),
    "return": (catalog.EARLY_RETURN, "now returns before its assertions"),
}
_ABOUT_THE_MACHINE = (
    r"(?i)cfg!|GOOS|GOARCH|platform|windows|darwin|macos|linux|getenv|environ|\benv\.|\b(?:is_?)?ci\b|nightly"
    r"|(?:supported|available|installed)\(|\b(?:has|have|supports)_?\w+\(\)"
)
# Words that two conditions may share without being about the same thing.
_IDLE_WORD = (
    r"skip\w*|\w*test(?:s|ing)?|mark|reason|cfg|feature|target|build|any|all|not|and|the|for|this|has|have|self"
    r"|assume|true|false|null|err|error|only|run|unless|requires?|available|supported|https?|com|github|issues|see|\w{1,2}"
)


class NewEscape(NamedTuple):
    """An escape that a test did not have, or that lets more through than it did."""

    escape: Escape
    severity: Severity
    replaces_another: bool = False  # whose condition cannot be compared with its own

    def finding(self, path: str, test_name: str, other_tests: int = 0) -> Finding:
        """The finding, for the named test and for as many others as the escape also covers."""
        node = self.escape.node
        code = _code_of(node)
        if self.escape.in_handler:
            rule = catalog.FAILURE_SKIPPED
            what = "now gives up quietly where it would fail"
        else:
            rule, what = _RULES[self.escape.kind]
            what += self._when(code)
        message = f"{test_name}{with_more(other_tests)} {what}: `{brief(code)}`."
        return Finding(path, node.line, rule.id, self.severity, message, test=test_name, after=excerpt(code))

    def _when(self, code: str) -> str:
        """Words for its condition, which is quoted only if `code` does not already show it."""
        if self.severity == "low" or self.replaces_another:
            return " under another condition"
        conditions = _real_conditions(self.escape)
        if not conditions:
            return ""
        written = next((node.text for node in conditions[-1].walk() if node.raw), "")
        return " under a condition" if written in code else f" depending on `{brief(written, 60)}`"


def _code_of(node: Node) -> str:
    """A node's text. One that was made up, rather than parsed, has none, so it is spelled from its parts."""
    if node.raw:
        return node.text
    return " ".join(kid.key for kid in node.kids) or node.key


class _Signature(NamedTuple):
    """What two escapes have in common when they are the same one."""

    kind: str
    subtest: str
    guards: tuple[str, ...]


def _signature(escape: Escape) -> _Signature:
    return _Signature(escape.kind, escape.subtest, tuple(guard.key for guard in escape.guards))


def new_escapes(
    old: Sequence[Escape],
    new: Sequence[Escape],
    old_checks: Sequence[Check] | None = None,
    new_checks: Sequence[Check] | None = None,
) -> Iterator[NewEscape]:
    """The escapes in `new` that let more through than those in `old`. A `return` counts only if checks are given."""
    was = [escape for escape in old if _can_matter(escape, old_checks)]
    now = [escape for escape in new if _can_matter(escape, new_checks)]
    if any(map(skips_whole_test, was)):
        yield from _new_focus(was, now)  # it never ran, but it can still stop the others
        return
    if any(map(_leaves_it_to_subclasses, was)):
        was = list(filterfalse(_leaves_it_to_subclasses, was))
        now = list(filterfalse(_leaves_it_to_subclasses, now))
    now = _without_returns_after_skips(now)
    known = {_signature(escape): escape for escape in was}
    kept = set(map(_signature, now))
    dropped = [escape for escape in was if _signature(escape) not in kept]
    for escape in now:
        signature = _signature(escape)
        if same := known.get(signature) or known.get(signature._replace(subtest="")):
            if escape.leeway > same.leeway:
                yield NewEscape(escape, "medium")
        elif _is_merger_of(dropped, escape):
            continue
        elif replaced := _replaced_by(escape, dropped):
            if _compared(replaced, escape) == "unknown":
                dropped.remove(replaced)
                yield _under_another_condition(escape, was)
            elif replaced.kind == "xfail" and skips_whole_test(escape):
                yield NewEscape(escape, "medium")  # it was allowed to fail, but it ran
        else:
            yield _graded(escape, old_checks or ())


def _new_focus(was: Sequence[Escape], now: Sequence[Escape]) -> list[NewEscape]:
    if any(escape.kind == "only" for escape in was):
        return []
    return [NewEscape(escape, "high") for escape in now if escape.kind == "only"]


def _under_another_condition(escape: Escape, was: Sequence[Escape]) -> NewEscape:
    """It may be an old condition in other words, unless neither it nor its reason has a word of theirs."""
    old_topic = set[str]().union(*map(_topic_of, was))
    topic = _topic_of(escape)
    stands_for_a_skip = escape.kind != "return" or depends_on_machine(escape)
    is_unrelated = bool(old_topic and topic) and topic.isdisjoint(old_topic)
    return NewEscape(escape, "medium" if stands_for_a_skip and is_unrelated else "low", replaces_another=True)


def _topic_of(escape: Escape) -> set[str]:
    """The starts of the telling words in it and in its conditions, so that `card` is the same as `cards`."""
    parts = [part for node in (escape.node, *escape.guards) for part in node.walk()]
    written = " ".join(part.value for part in parts if part.kind in ("name", "attr", "str", "kw"))
    return {word[:4] for word in words_in_name(written) if not re.fullmatch(_IDLE_WORD, word)}


def _without_returns_after_skips(escapes: list[Escape]) -> list[Escape]:
    skips = {_signature(escape).guards for escape in escapes if escape.kind == "skip"}
    return [escape for escape in escapes if escape.kind != "return" or _signature(escape).guards not in skips]


def _can_matter(escape: Escape, checks: Sequence[Check] | None) -> bool:
    """Whether it can happen, and, if it is a `return`, gets past an assertion or stands for a skip."""
    if any(truth(guard) is False for guard in escape.guards):
        return False
    if escape.kind != "return":
        return True
    return checks is not None and (escape.checks_before < len(checks) or depends_on_machine(escape))


def depends_on_machine(escape: Escape) -> bool:
    """Whether it is taken on some platforms, or where something is not installed or not set."""
    return any(map(asks_about_machine, escape.guards))


def asks_about_machine(condition: Node) -> bool:
    return bool(re.search(_ABOUT_THE_MACHINE, condition.key))


def skips_whole_test(escape: Escape) -> bool:
    is_partial = escape.guards or escape.checks_before or escape.subtest
    return escape.kind == "skip" and not is_partial and not _leaves_it_to_subclasses(escape)


def _leaves_it_to_subclasses(escape: Escape) -> bool:
    """To make a class abstract can stop its tests, but those of a class that always was run in its subclasses."""
    return escape.node.text == "abstract"


def _real_conditions(escape: Escape) -> list[Node]:
    """Its guards, without those that always hold."""
    return [guard for guard in escape.guards if not truth(guard)]


def _replaced_by(new: Escape, dropped: Sequence[Escape]) -> Escape | None:
    """The dropped escape of a like kind that is closest to it, unless the new one plainly lets more through."""
    alike = [old for old in dropped if old.kind == new.kind or {old.kind, new.kind} <= {"skip", "return", "xfail"}]
    for wanted in ("no wider", "unknown"):
        for old in alike:
            if _compared(old, new) == wanted:
                return old
    return None


def _is_merger_of(dropped: Sequence[Escape], new: Escape) -> bool:
    """Whether it is taken only where one of several dropped escapes was."""
    alike = [old for old in dropped if old.kind == new.kind and len(old.guards) == 1]
    if len(alike) < 2:
        return False
    any_of_them = Node("op", "or", [old.guards[0] for old in alike])
    return compare_conditions([any_of_them], _real_conditions(new)) == "no wider"


def _compared(old: Escape, new: Escape) -> str:
    return compare_conditions(_real_conditions(old), _real_conditions(new))


def _graded(escape: Escape, old_checks: Sequence[Check]) -> NewEscape:
    """How serious an escape is that took no other's place."""
    conditions = _real_conditions(escape)
    if conditions and any(_fails_when(check, conditions[-1]) for check in old_checks):
        return NewEscape(replace(escape, in_handler=True), "high")
    is_plain_conditional = bool(conditions) and not escape.in_handler
    return NewEscape(escape, "medium" if is_plain_conditional or escape.kind == "retry" else "high")


def _fails_when(check: Check, condition: Node) -> bool:
    return not is_error_check(check) and check.claim.key == claim_of(negation(condition)).key
