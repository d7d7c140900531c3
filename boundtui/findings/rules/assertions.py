"""What became of each of a test's assertions."""

import re
from collections.abc import Callable, Iterator, Sequence, Set
from dataclasses import dataclass, replace
from functools import cached_property

from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import is_literal, literals, names, negation, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertion_pairing import (
    MOST_COMPARED,
    affinity_of,
    core_of,
    is_incidental,
    pair_exactly,
    pair_loosely,
    step_of,
)
from boundtui.findings.rules.loosening import AssertionChange, change_between
from boundtui.findings.testmodel.checks import Body, Check
from boundtui.languages.tree import Node, brief


@dataclass(frozen=True)
class CaseChange:
    """One test, or helper, on both sides of the change."""

    path: str
    name: str
    old: Body
    new: Body
    old_node: Node
    new_node: Node
    facts: SourceEdits
    table: frozenset[str]  # the literals in its rows, if it gained rows
    moved: Callable[[Check], bool]  # whether an assertion turned up in another test

    @property
    def line(self) -> int:
        return self.new_node.line

    @cached_property
    def same_inputs(self) -> bool:
        """Whether the test still feeds its subject all that it did."""
        return _inputs(self.old_node, self.old) <= _inputs(self.new_node, self.new) | self.table

    def finding(self, line: int, rule: str, severity: Severity, what: str, before: str, after: str) -> Finding:
        return Finding(
            self.path,
            line,
            rule,
            severity,
            f"In {self.name}, {what}.",
            self.name,
            brief(before, 300),
            brief(after, 300),
        )


def changes_to_checks(revision: CaseChange) -> Iterator[Finding]:
    lost, gained = list(revision.old.checks), list(revision.new.checks)
    pairs = pair_exactly(lost, gained)
    fresh = tuple(gained)
    pairs += pair_loosely(lost, gained)
    same_inputs = revision.same_inputs
    for old, new in pairs:
        if found := _disabled(old, new, revision):
            yield found
        elif old.resolved.key != new.resolved.key or new.is_vacuous:
            shift = change_between(old, new, revision.facts, same_inputs) or _left_out(old, new, revision)
            if shift and shift.rule == "assertion-weakened":
                shift = (
                    None
                    if _is_covered(old, fresh)
                    else _tempered(shift, old, new, same_inputs or not revision.facts.source_changed)
                )
            elif shift and shift.rule == "assertion-inverted" and _error_moved(new, fresh, revision):
                shift = replace(shift, severity="low")
            if shift:
                yield _described(shift, old, new, revision)
    yield from _unpaired(lost, gained, fresh, revision)
    for key, node in revision.new.discarded.items():
        if key in revision.old.unwrapped - revision.new.unwrapped:
            what = f"`{brief(node.text)}` throws away an error that used to fail the test"
            yield revision.finding(node.line, "failure-swallowed", "medium", what, key, node.text)


def _error_moved(new: Check, fresh: Sequence[Check], revision: CaseChange) -> bool:
    """Whether a failure that used to be returned as an error is now required of the result."""
    flags = [check.claim for check in fresh if check.claim.relation == "truthy" and not is_incidental(check)]
    is_required = any(re.search("(?i)err|fail", claim.subject.last) for claim in flags)
    return is_required and is_incidental(new) and revision.facts.source_changed


def _tempered(shift: AssertionChange, old: Check, new: Check, is_same_test: bool) -> AssertionChange:
    """The less sure it is that one assertion replaced the other, the less their difference says."""
    affinity = affinity_of(old, new)
    if affinity < 2 and new.claim.rank > 4 and old.claim.relation != new.claim.relation:
        return replace(shift, severity="low")
    return replace(shift, severity="medium") if affinity < 4 and not is_same_test else shift


def _left_out(old: Check, new: Check, revision: CaseChange) -> AssertionChange | None:
    """A value that did not make it into the rows when a test was parametrised."""
    wanted = literals(old.resolved.expected)
    if (
        not revision.table
        or literals(new.resolved.expected)
        or wanted <= revision.table
        or not is_literal(old.claim.expected)
    ):
        return None
    return AssertionChange(
        "expected-rewritten",
        "medium"
        if revision.same_inputs and not revision.facts.explains(" ".join(wanted), " ".join(revision.table))
        else "low",
        "no row expects the old value",
    )


def _inputs(node: Node, body: Body) -> set[str]:
    """The literals that a test feeds in, as against those that it expects."""
    expected = {id(each) for check in body.checks for each in check.resolved.expected.walk()}
    reported = {
        id(each)
        for check in body.checks
        for part in (check.node.kids[1:] if check.node.kind in ("if", "assert") else check.node.args[-1:])
        for each in part.walk()
        if each.kind == "str"
    }
    title = id(node.args[0]) if node.args else 0
    return {
        each.key
        for each in node.walk()
        if each.kind in ("num", "str") and id(each) not in expected and id(each) not in reported and id(each) != title
    }


def _is_covered(old: Check, fresh: Sequence[Check]) -> bool:
    """Whether several new assertions together still insist on every value that the old one did."""
    wanted = literals(old.resolved.expected)
    exact = [check for check in fresh if check.claim.rank >= old.claim.rank]
    return (
        bool(wanted)
        and len(fresh) > 1
        and wanted <= {text for check in exact for text in literals(check.resolved.expected)}
    )


def _described(shift: AssertionChange, old: Check, new: Check, revision: CaseChange) -> Finding:
    before, after = old.text, new.text
    if brief(before) == brief(after) and shift.before:
        what = f"`{brief(before)}` now uses {brief(shift.after)} where it used {brief(shift.before)}"
        before, after = shift.before, shift.after
    elif brief(before) == brief(after):
        what = f"the values behind `{brief(before)}` changed"
    else:
        what = f"`{brief(before)}` became `{brief(after)}`"
    return revision.finding(new.line, shift.rule, shift.severity, f"{what}: {shift.why}", before, after)


def _disabled(old: Check, new: Check, revision: CaseChange) -> Finding | None:
    was, now = old.place, new.place

    def found(rule: str, severity: Severity, what: str) -> Finding:
        return revision.finding(new.line, rule, severity, f"`{brief(new.text)}` {what}", old.text, new.text)

    if now.dead and not was.dead:
        return found("assertion-unreachable", "high", "can no longer run")
    if now.swallowed and now.swallowed != was.swallowed and was.swallowed != "all":
        how = "is no longer awaited" if now.swallowed == "unawaited" else "now has its failure caught"
        return found("failure-swallowed", "high" if now.swallowed == "all" else "medium", how)
    if now.expecting and not was.expecting:
        return found("assertion-inverted", "high", "now sits in a block that is expected to fail")
    if len(now.guards) > len(was.guards) and len(now.helpers) <= len(was.helpers):
        earlier = {guard.key for guard in was.guards}
        asserted = set().union(*(names(check.claim.subject) for check in revision.new.checks if not check.place.guards))
        for guard in now.guards:
            if guard.key not in earlier and not (names(guard) and names(guard) <= asserted):
                tautology = guard.key in new.claim.key or names(new.claim.subject) <= names(guard)
                severity: Severity = "low" if now.has_alternative and not tautology else "medium"
                return found("assertion-conditional", severity, f"now runs only if `{brief(guard.text, 60)}`")
    return None


def _is_implied(old: Check, revision: CaseChange, gained: Sequence[Check]) -> bool:
    claim, standing = old.claim, revision.new.checks
    if old.is_vacuous or old.place.dead or revision.moved(old):
        return True
    if is_incidental(old) or old.place.helpers:
        step = old.place.helpers[0] if old.place.helpers else step_of(old)
        if is_incidental(old) and (step not in revision.new.calls or old.place.helpers or _step_went(old, revision)):
            return True
        if old.place.helpers and step in revision.new.calls:
            return True  # the helper changed, and is compared by itself
    if any(check.resolved.key == old.resolved.key and check.place.helpers for check in standing):
        return True
    if claim.relation in ("exists", "type") and claim.subject.key in revision.new.unwrapped:
        return True
    if claim.relation in ("exists", "truthy") and _is_found_or_thrown(claim.subject, revision.new):
        return True
    if _is_matched_instead(old, gained):
        return True
    if claim.relation == "helper" and re.match("wait|await|poll", claim.expected.last) and revision.new.checks:
        return True  # a wait is there for the assertions after it
    core = core_of(claim.subject)
    if claim.rank <= 3 and claim.relation != "!=" and core:
        pattern = re.compile(rf"(?<![\w.]){re.escape(core)}(?!\w)")
        deep = core_of(old.resolved.subject)
        for check in standing:
            reaches = pattern.search(core_of(check.claim.subject)) or deep in core_of(check.resolved.subject)
            if (
                reaches
                and (check.claim.rank > claim.rank or claim.relation == "exists")
                and check.claim.key != claim.key
            ):
                return True
    wanted = literals(old.resolved.expected)
    if revision.table and _is_tabled(old, standing, revision.table):
        return True
    for check in gained:
        whole = check.claim.relation in ("==", "helper") or check.claim.subject.kind == "call"
        related = names(claim.subject) & (names(check.claim.subject) | names(check.claim.expected))
        holds_it = wanted or check.claim.relation == "helper" or core_of(check.claim.subject) in core
        if (
            whole
            and related
            and holds_it
            and wanted <= literals(check.resolved.expected) | literals(check.resolved.subject)
        ):
            return True
        if check.claim.expected.key == "snapshot" and (
            related or names(old.resolved.subject) & names(check.resolved.subject)
        ):
            return True
    return False


def _step_went(old: Check, revision: CaseChange) -> bool:
    """Whether the very call whose error was checked is gone, though a namesake may stay: `os.Chdir`, `t.Chdir`."""
    subject = old.resolved.subject
    step = subject.kids[0] if subject.kind == "index" else subject
    was, now = (
        [each.path for each in node.walk() if each.kind == "call" and each.last == step.last]
        for node in (revision.old_node, revision.new_node)
    )
    return len(now) < len(was) or (step.path in was and step.path not in now)


def _is_found_or_thrown(subject: Node, body: Body) -> bool:
    """Testing Library's `getBy` and `findBy` queries fail the test when nothing matches."""
    return bool(re.match("(?:get|find)(?:All)?By[A-Z]", body.values.get(subject.key, subject).last)) and (
        subject.kind == "name"
    )


def _is_matched_instead(old: Check, gained: Sequence[Check]) -> bool:
    """`assert "x" in str(caught.value)` became `raises(..., match="x")`."""
    wanted = old.resolved.expected
    if old.claim.relation != "contains" or wanted.kind != "str":
        return False
    patterns = [check.resolved.expected.key.lower() for check in gained if check.claim.relation == "raises"]
    return any(wanted.value.lower() in pattern.replace("\\", "") for pattern in patterns)


def _is_tabled(old: Check, standing: Sequence[Check], table: Set[str]) -> bool:
    """Whether an assertion lives on as a row that drives one of these."""
    wanted = literals(old.resolved.expected)
    return any(
        check.claim.key == old.claim.key
        or (check.claim.rank >= old.claim.rank and not is_literal(check.resolved.expected) and wanted <= table)
        for check in standing
    )


def _unpaired(
    lost: list[Check], gained: list[Check], fresh: Sequence[Check], revision: CaseChange
) -> Iterator[Finding]:
    if len(lost) * len(revision.new.checks) <= MOST_COMPARED:
        lost = [check for check in lost if not _is_implied(check, revision, fresh)]
    fresh_skips = [escape for escape in revision.new.escapes if escape.kind != "return" and escape.guards]
    for old in list(lost):
        for escape in fresh_skips:
            if old.node.kind == "if" and escape.guards[-1].key in (
                old.node.kids[0].key,
                negation(old.node.kids[0]).key,
            ):
                what = f"the failure at `{brief(old.text)}` became `{brief(escape.node.text)}`"
                yield revision.finding(
                    escape.node.line, "failure-skipped", "high", what, old.node.text, escape.node.text
                )
                lost.remove(old)
                break
    if not lost:
        return
    lost.sort(key=is_incidental)
    old, facts = lost[0], revision.facts
    more = f" (with {len(lost) - 1} more)" if len(lost) > 1 else ""
    if vacuous := next((check for check in gained if check.is_vacuous), None):
        yield _described(AssertionChange("assertion-vacuous", "high", "it can no longer fail"), old, vacuous, revision)
        return
    raising = next((check for check in gained if check.claim.relation == "raises"), None)
    if raising and not any(check.claim.relation == "raises" for check in revision.old.checks):
        shift = AssertionChange(
            "assertion-inverted", "medium" if facts.source_changed else "high", "the test now requires an error"
        )
        yield _described(shift, old, raising, revision)
        return
    if all(facts.went_from_source(_about(check)) for check in lost):
        what = f"`{brief(old.text)}`{more} was removed, along with what it checked in the source"
        yield revision.finding(revision.line, "assertion-removed", "low", what, old.text, "")
        return
    gained = [check for check in gained if not is_incidental(check)]
    delegates = [
        name
        for name in sorted(revision.new.calls - revision.old.calls - revision.new.helpers)
        if _takes_over(name, lost, revision)
    ]
    strongest = max((check.claim.rank for check in gained), default=-1)
    is_feeble = strongest <= 3 and all(check.claim.relation != "truthy" for check in gained)
    if gained and is_feeble and max(check.claim.rank for check in lost) >= 5:
        old = max(lost, key=lambda check: check.claim.rank)
        why = f"{old.claim.meaning} gave way to {gained[0].claim.meaning}"
        yield _described(AssertionChange("assertion-weakened", "medium", why), old, gained[0], revision)
    elif (
        delegates
        or (revision.table and not revision.same_inputs)
        or (2 * len(gained) >= len(lost) and (facts.source_changed or _is_on_the_same(lost, gained)))
    ):
        after = gained[0].text if gained else delegates[0] if delegates else "its rows"
        what = f"`{brief(old.text)}`{more} gave way to `{brief(after)}`"
        yield revision.finding(
            gained[0].line if gained else revision.line, "assertion-replaced", "low", what, old.text, after
        )
    else:
        last = not revision.new.checks
        what = f"`{brief(old.text)}`{more} was removed" + (", and nothing is checked any more" if last else "")
        slight = all(is_incidental(check) or check.claim.relation in ("type", "exists") for check in lost)
        doubtful = gained or slight or facts.source_changed
        severity: Severity = "medium" if doubtful and not last else "high"
        yield revision.finding(_place_of(old, revision), "assertion-removed", severity, what, old.text, "")


def _is_on_the_same(lost: Sequence[Check], gained: Sequence[Check]) -> bool:
    """Whether the new assertions speak of anything that the old ones did."""
    was, now = (
        {
            word
            for check in checks
            for claim in (check.claim, check.resolved)
            for word in words(claim.key.partition(" ")[2])
        }
        for checks in (lost, gained)
    )
    return bool((was & now) - {"len", "null", "true", "false", "varies", "other", "self"})


def _about(check: Check) -> str:
    return f"{check.claim.key} {check.resolved.subject.last}() {check.place.site.text if check.place.site else ''}"


def _takes_over(name: str, lost: Sequence[Check], revision: CaseChange) -> bool:
    """Whether a newly called function that we cannot read is handed what the lost assertions spoke of."""
    if re.match(r"(?i)(?:e?print|log|debug|info|warn|sleep|skip|dbg)", name):
        return False
    wanted = {text for check in lost for text in literals(check.claim.expected) | names(check.claim.subject)}
    for node in revision.new_node.walk():
        if node.kind == "block":
            for call in node.kids:
                given = {text for arg in call.args for text in literals(arg) | names(arg)}
                if call.kind == "call" and call.last == name and (wanted & given or "t" in given):
                    return True
    return False


def _place_of(old: Check, revision: CaseChange) -> int:
    """The line of the new test nearest to where an assertion stood."""
    offset = old.line - revision.old_node.line
    return revision.new_node.line + max(0, min(offset, revision.new_node.text.count("\n")))
