"""Ways to make a test pass that leave its assertions alone: an easier input, or doing the code's work."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.expressions import SCALARS, length_operand, names, substitute
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.assertions.traits import is_error_check, is_part_of, is_selection_from, only_differing_kid
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.polling import can_stop_early
from boundtui.languages.tree import Node, brief, statements
from boundtui.paths import name_of

_MOST_EASED_INPUTS = 2
_FEW_ROUNDS = 5  # such a loop builds something, and does not hunt for a rare failure
_REPEATS = r"(?i)repeat(?:edTest)?\(|max_examples=|invocationCount="
_INCIDENTAL = r"(?i)time|sleep|delay|wait|interval|duration|second|milli|port\b|://|\btmp|temp|seed|version"
_MUTATOR = (
    r"(?i)append|extend|insert\w*|add(?:all)?|push\w*|put(?:all)?|update|set|remove|pop|clear|sort\w*|reverse"
    r"|delete|retain|dedup\w*|create|save|splice|discard|write\w*|touch"
)
_CHANGES_ITS_ARGUMENT = r"delete|sort\.\w+|slices\.Sort\w*|(?:Collections|Arrays)\.sort"


def shortcuts_in(test: CaseChange) -> Iterator[Finding]:
    """For a test whose assertions gave no finding."""
    if not test.new.case.is_test:
        return
    old_claims = {check.claim.key for check in test.old.body.checks}
    kept = [check for check in test.new.body.checks if check.claim.key in old_claims and not is_error_check(check)]
    if not test.follows_source and len(test.new.body.checks) <= len(test.old.body.checks):
        yield from _eased_input(test)
        yield from _work_done_by_test(test, kept)


# An easier input


def _eased_input(test: CaseChange) -> Iterator[Finding]:
    """All that changed is a literal or two, which reach a subject whose expected value stayed."""
    changed = _changed_literals(test.old.block, test.new.block)
    if not changed or len(changed) > _MOST_EASED_INPUTS or len(test.old.body.checks) != len(test.new.body.checks):
        return
    pairs = list(zip(test.old.body.checks, test.new.body.checks, strict=True))
    if any(old.resolved.expected.key != new.resolved.expected.key for old, new in pairs):
        return
    suite = test.new.suite
    incidental = {(was.key, now.key) for was, now in changed if re.search(_INCIDENTAL, suite.line_text(now.line))}
    for was, now in changed:
        reached = next((new for _, new in pairs if _reaches(now, new, test)), None)
        if reached and (was.key, now.key) not in incidental:
            is_routine = test.source.source_changed or test.is_part_of_sweep or not _may_be_easier(was, now, test)
            severity: Severity = "low" if is_routine else "medium"
            what = f"the input `{brief(was.text, 40)}` became `{brief(now.text, 40)}`, and the same result is expected"
            yield test.finding(catalog.INPUT_CHANGED, severity, what, line=now.line, before=was.text, after=now.text)
            return


def _may_be_easier(was: Node, now: Node, test: CaseChange) -> bool:
    """Most new strings are only other names. One counts if it is plainer, or if the source singles it out."""
    if was.kind != "str" or now.kind != "str":
        return True
    is_same_file = "/" in was.value and re.search(r"\.\w+$", was.value) and name_of(was.value) == name_of(now.value)
    if "\n" in was.value or is_same_file:
        return False
    if len(now.value) < len(was.value) or _kinds_of_character(now.value) < _kinds_of_character(was.value):
        return True
    source = test.nearby.subject_text(test.path)
    return any(f"{quote}{each.value}{quote}" in source for each in (was, now) for quote in "'\"")


def _kinds_of_character(text: str) -> set[str]:
    return set(re.sub("[A-Z]", "A", re.sub("[a-z]", "", re.sub(r"\d", "0", text))))


def _changed_literals(old: Node, new: Node) -> list[tuple[Node, Node]] | None:
    """The values that differ, or `None` if anything else does. A list of values counts as one."""
    if old.key == new.key:
        return []
    if old.kind == new.kind == "func":
        return _changed_literals(old.kids[1], new.kids[1])  # its parameters are no input
    if old.kind == new.kind == "str" and _is_only_requoted(old, new):
        return []
    if old.kind in SCALARS and new.kind in SCALARS:
        return [(old, new)]
    if old.kind == new.kind == "seq" and len(new.kids) < len(old.kids):
        return [(old, new)]
    if (old.kind, old.value, len(old.kids)) != (new.kind, new.value, len(new.kids)):
        return None
    changed = []
    for was, now in zip(old.kids, new.kids, strict=True):
        inside = _changed_literals(was, now)
        if inside is None:
            return None
        changed += inside
    return changed


def _is_only_requoted(old: Node, new: Node) -> bool:
    """Whether a string became a raw one, or the reverse, so that only its backslashes are written differently."""
    if old.text[:1] == new.text[:1]:
        return False
    return old.value.replace("\\\\", "\\") == new.value or new.value.replace("\\\\", "\\") == old.value


def _reaches(value: Node, check: Check, test: CaseChange) -> bool:
    """Whether the value is part of the subject, or is given to a call along with something that the subject holds."""
    if is_error_check(check):
        return False
    if any(node is value for node in check.resolved.subject.walk()):
        return True
    subject_names = names(check.claim.subject)
    for step in statements(test.new.block):
        is_action = step.kind == "call" and step is not check.node and not names(step) & {"expect", "t", "assert"}
        if is_action and any(node is value for node in step.walk()) and names(step) & subject_names:
            return not any(other.node is step for other in test.new.body.checks)
    return False


def fewer_rounds(test: CaseChange) -> Iterator[Finding]:
    """A loop that repeats some work many times, so that a rare failure shows, now stops sooner."""
    old_headings = _headings_of_loops(test.old)
    new_headings = _headings_of_loops(test.new)
    if test.follows_source or test.subject_was_reworked or len(old_headings) != len(new_headings):
        return
    for old, new in zip(old_headings, new_headings, strict=True):
        if _covers_fewer_items(old, new):
            before = old.kids[1].text
            after = new.kids[1].text
            what = f"the loop over `{brief(before, 40)}` now covers only `{brief(after, 60)}`"
            yield test.finding(catalog.INPUT_CHANGED, "medium", what, line=new.line, before=before, after=after)
            return
        for was, now in _changed_literals(old, new) or ():
            if was.kind == now.kind == "num" and float(was.value) > max(float(now.value), _FEW_ROUNDS):
                what = f"the input `{was.text}` became `{now.text}`, and the same result is expected"
                rule = catalog.INPUT_CHANGED
                yield test.finding(rule, "medium", what, line=new.line, before=was.text, after=now.text)
                return


def _covers_fewer_items(old_heading: Node, new_heading: Node) -> bool:
    if old_heading.kind != "block" or min(len(old_heading.kids), len(new_heading.kids)) < 2:
        return False
    items = new_heading.kids[1]
    is_member = items.kind == "attr" or (items.kind == "index" and items.kids[1].kind != "other")
    return not is_member and is_selection_from(items, old_heading.kids[1])


def _headings_of_loops(test: CaseVersion) -> list[Node]:
    """With their variables' values put in, and the marks that repeat it. A loop that can leave early only waits."""
    loops = [node for node in test.block.walk() if node.kind == "loop" and not can_stop_early(node)]
    counts = {name: value for name, value in test.body.values.items() if value.kind == "num"}
    headings = [substitute(Node("block", "", loop.kids[:-1], at=loop), counts) for loop in loops]
    return headings + [mark for mark in test.case.marks if re.search(_REPEATS, mark.key)]


# Doing the code's work


def _work_done_by_test(test: CaseChange, kept: Sequence[Check]) -> Iterator[Finding]:
    """A new statement, between the old action and an old assertion, changes the very thing that is asserted on."""
    old_steps = Counter(node.key for node in test.old.block.walk())
    added = Counter(node.key for node in test.new.block.walk()) - old_steps
    old_block, new_block = _innermost_changed_blocks(test.old.block, test.new.block)
    new_steps = {step.key for step in statements(new_block)}
    if any(step.key not in new_steps for step in statements(old_block)):
        return  # it was reworked, and not just added to
    assertions = {check.node for check in test.new.body.checks}
    has_acted = False
    suspects: list[Node] = []
    for step in statements(new_block):
        if step in assertions:
            for suspect in suspects:
                if any(check.node is step and _changes_subject(suspect, check) for check in kept):
                    severity: Severity = "low" if test.comes_with_a_feature else "medium"
                    what = f"`{brief(suspect.text)}` now sets up the result that is asserted, after the code has run"
                    yield test.finding(
                        catalog.TEST_DOES_WORK, severity, what, line=suspect.line, before="", after=suspect.text
                    )
                    return
        elif step.key in added and not _is_repeated_action(step, old_steps):
            if has_acted and step not in test.new.body.mocks:
                suspects.append(step)
        elif any(node.kind == "call" for node in step.walk()):
            has_acted = True
            suspects = []  # they were set-up for this action


def _innermost_changed_blocks(old: Node, new: Node) -> tuple[Node, Node]:
    """The whole change may lie inside one loop, `with` or subtest."""
    blocks = (old, new)
    while (position := only_differing_kid(old, new)) is not None:
        old, new = old.kids[position], new.kids[position]
        if old.kind == new.kind == "block":
            blocks = (old, new)
    return blocks


def _is_repeated_action(step: Node, old_steps: Counter[str]) -> bool:
    return step.key in old_steps and not re.fullmatch(_CHANGES_ITS_ARGUMENT, step.path)


def _changes_subject(step: Node, check: Check) -> bool:
    subject = length_operand(check.claim.subject) or check.claim.subject
    for node in step.walk(into_functions=False):
        target = _changed_by(node)
        if target and (is_part_of(target.key, subject.key) or target.key.startswith(f"{subject.key}.")):
            return True
    return False


def _changed_by(node: Node) -> Node | None:
    """What an assignment, a deletion or a call changes in place."""
    is_deletion = node.kind == "other" and node.value in ("delete", "delete_statement")
    is_update = node.kind == "assign" and (node.value or node.kids[0].kind in ("attr", "index") or _appends(node))
    if is_deletion or is_update:
        target = node.kids[0]
        return target.kids[0] if target.kind == "index" else target
    if node.args and re.fullmatch(_CHANGES_ITS_ARGUMENT, node.path):
        return node.args[0]
    if node.kind == "call" and node.kids[0].kind == "attr" and re.fullmatch(_MUTATOR, node.last):
        return node.kids[0].kids[0]
    return None


def _appends(assignment: Node) -> bool:
    return assignment.kids[1].path == "append"
