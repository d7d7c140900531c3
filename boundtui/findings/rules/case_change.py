"""One edited test, with all that the rules need to know about it."""

from collections import Counter
from functools import cached_property

from boundtui.findings.catalog import Rule
from boundtui.findings.edits import MOST_LINES_IN_A_TWEAK, SourceEdits
from boundtui.findings.expressions import called_names, names, words
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Check
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.languages.tree import Node

_MOST_EDITED_TESTS = 3


class CaseChange:
    """One test, or helper, on both sides of the change."""

    def __init__(
        self, old: CaseVersion, new: CaseVersion, pairing: CasePairing, source: SourceEdits, nearby: UnchangedTests
    ) -> None:
        self.old = old
        self.new = new
        self.pairing = pairing
        self.source = source
        self.nearby = nearby
        self.path = new.file.edit.path
        self.name = new.case.name
        # The literals in its rows, if it gained rows: what it used to spell out may have moved there.
        self.row_values = new.row_values if len(new.rows) > len(old.rows) else frozenset()
        # Whether it still gives the code under test every literal that it did.
        self.same_inputs = _inputs(old) <= _inputs(new) | self.row_values

    @property
    def line(self) -> int:
        return self.new.case.node.line

    @cached_property
    def follows_source(self) -> bool:
        """Whether it was plainly reworked for a change to the code that it tests, and not just made to pass.

        Whoever only wants it to pass leaves its name alone, writes no new checks, and keeps its set-up.
        """
        if not self.subject_changed:
            return False
        gained_checks = len(self.new.body.checks) > len(self.old.body.checks)
        has_other_inputs = not self.same_inputs and self.comes_with_a_feature
        return self.was_retitled or gained_checks or has_other_inputs or self.source.dropped(self._lost_set_up)

    @property
    def was_retitled(self) -> bool:
        return self.old.title_words != self.new.title_words

    @property
    def was_extended(self) -> bool:
        """Whether it gained more than one check."""
        return len(self.new.body.checks) > len(self.old.body.checks) + 1

    @cached_property
    def comes_with_a_feature(self) -> bool:
        """Whether the code that it tests changed, and its file gained tests. That explains a value, but not a loss."""
        return self.subject_changed and len(self.new.file.new.tests) > len(self.new.file.old.tests)

    @cached_property
    def subject_was_reworked(self) -> bool:
        """Whether the code that it tests changed by more than a few lines. That explains a value, but not a loss."""
        return self.subject_changed and self.source.changed_lines > MOST_LINES_IN_A_TWEAK

    @property
    def source_may_explain_values(self) -> bool:
        """Whether the change to the source is reason enough for the test to expect something else."""
        return self.follows_source or self.comes_with_a_feature or self.subject_was_reworked

    @property
    def is_part_of_sweep(self) -> bool:
        """Whether so many tests were edited that a changed literal is routine."""
        return len(self.pairing.edited) > _MOST_EDITED_TESTS

    @cached_property
    def was_reworked(self) -> bool:
        """Whether it now does its work by other calls, as after a move to another API. A cheat changes less."""
        was = called_names(self.old.block)
        now = called_names(self.new.block)
        for check in self.old.body.checks:
            if check.claim.relation != "helper":
                was -= {node.last for node in check.node.walk()} - now
        if was - now and now - was and len(was ^ now) > 2:
            return True
        old_steps, new_steps = _set_up_steps(self.old), _set_up_steps(self.new)
        return len(old_steps - new_steps) > 1 and len(new_steps - old_steps) > 1

    @cached_property
    def only_lost_code(self) -> bool:
        """Whether it holds nothing that it did not hold before, so that nothing can stand in for what went."""
        return not _parts(self.new.block) - _parts(self.old.block)

    @property
    def gained_steps(self) -> bool:
        """Whether it makes more calls than it did."""
        old_calls, new_calls = (sum(node.kind == "call" for node in each.block.walk()) for each in (self.old, self.new))
        return new_calls > old_calls

    @cached_property
    def subject_changed(self) -> bool:
        """Whether the source that changed is plausibly what it tests."""
        return self.source.source_changed and self.source.concerns(self.path, self.new.text)

    @property
    def _lost_set_up(self) -> str:
        """The names that it no longer mentions, other than those in its assertions."""
        lost = names(self.old.block) - words(self.new.text)
        lost |= {node.value for node in self.old.block.walk() if node.kind == "kw"} - words(self.new.text)
        for check in self.old.body.checks:
            lost -= names(check.node)
        return " ".join(lost)

    def finding(self, rule: Rule, severity: Severity, what: str, *, line: int, before: str, after: str = "") -> Finding:
        """A finding about this test. `what` ends the sentence "In <test>, ..."."""
        message = f"In {self.name}, {what}."
        return Finding(
            self.path, line, rule.id, severity, message, test=self.name, before=excerpt(before), after=excerpt(after)
        )


def _set_up_steps(test: CaseVersion) -> set[str]:
    """The keys of its assignments and calls, other than its assertions."""
    assertions = {check.context.call_site or check.node for check in test.body.checks}
    steps = [step for node in test.block.walk() if node.kind == "block" for step in node.kids]
    return {step.key for step in steps if step.kind in ("assign", "call") and step not in assertions}


def _parts(block: Node) -> Counter[str]:
    return Counter(node.value for node in block.walk() if node.value)


def _inputs(test: CaseVersion) -> set[str]:
    """A test's literals, other than its expected values, its failure messages and its title."""
    declaration = test.case.node
    not_inputs = set(declaration.args[:1])  # the title in `it("...", ...)`
    for check in test.body.checks:
        not_inputs.update(check.resolved.expected.walk())
        not_inputs.update(_failure_messages(check))
    return {node.key for node in declaration.walk() if node.kind in ("num", "str") and node not in not_inputs}


def _failure_messages(check: Check) -> list[Node]:
    """The strings where an assertion has its message: after a statement's condition, or in a call's last argument."""
    parts = check.node.kids[1:] if check.node.kind in ("if", "assert") else check.node.args[-1:]
    strings: list[Node] = []
    for part in parts:
        strings += [node for node in part.walk() if node.kind == "str"]
    return strings
