"""Ways around a test's assertions: skips, retries, early returns, doubles and dropped rows."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from boundtui.findings.expressions import negation, operands, substitute, truth
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertion_pairing import is_incidental
from boundtui.findings.rules.assertions import CaseChange
from boundtui.findings.testmodel.checks import Body, Check, Escape
from boundtui.findings.testmodel.claims import claim_of
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief

_MARKS = {
    "skip": "skip|ignore|disabled|todo|fixme|pending|nottest",
    "skip if": r"skipif\w*|disabled(?:if|on|for|in)\w*|(?:skip|requires?|needs?|only(?=.))\w+|\w+only",
    "skip unless": r"skipunless\w*|runif|go:build|enabled(?:if|on|for|in)\w*",
    "xfail": r"xfail\w*|expectedfailure|fails?|failing",
    "only": "only",
    "retry": r"flaky|retry\w*|retries|rerun\w*|repeatedifexceptionstest",
}
_WORDING = {
    "skip": ("test-skipped", "is now skipped"),
    "xfail": ("test-xfailed", "is now allowed to fail"),
    "only": ("test-focused", "now runs alone, which skips the file's other tests"),
    "retry": ("retry-added", "is now run again when it fails"),
    "return": ("early-return", "now returns before its assertions"),
}


def marked(case: Case, constants: Mapping[str, Node]) -> list[Escape]:
    found = []
    for written in case.marks:
        mark = substitute(written, constants)
        word = mark.last.replace("_", "").lower()
        kind = next((kind for kind in ("skip unless", *_MARKS) if re.fullmatch(_MARKS[kind], word)), None)
        if kind is None:
            if word in ("parametrize", "each") and any(arg.key == "[]" for arg in written.args[:2]):
                found.append(Escape("skip", (), written))  # with no rows it never runs
            elif word == "parametrize":
                inside = [each for each in mark.walk() if each.kind == "kw" and each.value == "marks"]
                found += [Escape("skip", (each,), each) for each in inside if re.search("skip|xfail", each.key)]
            continue
        given = [arg for arg in mark.args if arg.kind != "kw"]
        condition = mark.keyword("condition") or (given[0] if given else None)
        if kind in ("skip if", "skip unless"):
            readable = word in ("skipif", "skipunless", "runif", "go:build") and condition and condition.kind != "str"
            guard = condition if condition and readable else mark
            found.append(Escape("skip", (negation(guard) if kind == "skip unless" else guard,), written))
        else:
            strict = mark.keyword("strict")
            counts = [float(each.value) for each in mark.walk() if each.kind == "num"]
            leeway = (
                (counts or [0])[0] if kind == "retry" else float(kind == "xfail" and not (strict and truth(strict)))
            )
            found.append(Escape(kind, (condition,) if kind == "xfail" and condition else (), written, leeway=leeway))
    return found


def _signature(escape: Escape) -> tuple[str, ...]:
    return escape.kind, escape.subtest, *(guard.key for guard in escape.guards)


def _live(escapes: Sequence[Escape], body: Body | None) -> list[Escape]:
    """Those that can happen, and that come before some assertion."""
    checks = len(body.checks) if body else 0
    return [
        escape
        for escape in escapes
        if not any(truth(guard) is False for guard in escape.guards)
        and (escape.kind != "return" or escape.position < checks)
    ]


def new_escapes(
    old: Sequence[Escape], new: Sequence[Escape], revision: CaseChange | None = None
) -> Iterator[tuple[Escape, Severity]]:
    was, now = _live(old, revision.old if revision else None), _live(new, revision.new if revision else None)
    known, kept = {_signature(escape): escape for escape in was}, {_signature(escape) for escape in now}
    dropped = [escape for escape in was if _signature(escape) not in kept]
    if any(escape.kind == "skip" and not (escape.guards or escape.position or escape.subtest) for escape in was):
        return  # it never ran
    for escape in now:
        if earlier := known.get(_signature(escape)) or known.get(_signature(replace(escape, subtest=""))):
            if escape.leeway > earlier.leeway:
                yield escape, "medium"
            continue
        conditions = [guard for guard in escape.guards if not truth(guard)]
        related = next((each for each in dropped if _are_alike(each, escape)), None)
        if related and not _widens(related.guards, conditions):
            dropped.remove(related)
            if (
                _signature(related)[2:] != _signature(escape)[2:]
                and related.guards
                and not _widens(conditions, related.guards)
            ):
                yield escape, "low"  # another condition, which may be the old one in other words
        elif revision and conditions and any(_is_failure_of(check, conditions[-1]) for check in revision.old.checks):
            yield replace(escape, handling=True), "high"
        else:
            yield escape, "medium" if (conditions and not escape.handling) or escape.kind == "retry" else "high"


def _are_alike(old: Escape, new: Escape) -> bool:
    return old.kind == new.kind or {old.kind, new.kind} <= {"skip", "return", "xfail"}


def _is_failure_of(check: Check, condition: Node) -> bool:
    return not is_incidental(check) and check.claim.key == claim_of(negation(condition)).key


def _widens(old: Sequence[Node], new: Sequence[Node]) -> bool:
    """Whether a skip under the new conditions fires where the old one did not."""
    was, now = ({part.key for guard in guards for part in operands(guard, "and")} for guards in (old, new))
    if now < was or (len(old) == len(new) == 1 and negation(old[0]).key == new[0].key):
        return True
    was, now = ({part.key for guard in guards for part in operands(guard, "or")} for guards in (old, new))
    return len(old) == len(new) and was < now


def escape_finding(escape: Escape, severity: Severity, path: str, name: str, others: int = 0) -> Finding:
    rule, wording = _WORDING[escape.kind]
    text = escape.node.text if escape.node.raw else " ".join(kid.key for kid in escape.node.kids) or escape.node.key
    if escape.handling:
        rule, wording = "failure-skipped", "now gives up quietly where it would fail"
    elif severity == "low":
        wording += " under another condition"
    elif conditions := [guard for guard in escape.guards if not truth(guard)]:
        written = next((each.text for each in conditions[-1].walk() if each.raw), "")
        wording += " under a condition" if written in text else f" depending on `{brief(written, 60)}`"
    who = f"{name} (with {others} more)" if others else name
    return Finding(
        path, escape.node.line, rule, severity, f"{who} {wording}: `{brief(text)}`.", name, "", brief(text, 300)
    )
