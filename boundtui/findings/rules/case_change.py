"""One edited test, with all that the rules need to know about it."""

from boundtui.findings.catalog import Rule
from boundtui.findings.edits import SourceEdits
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_pairing import CasePairing, CaseVersion
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import Node


class CaseChange:
    """One test, or helper, on both sides of the change."""

    def __init__(self, old: CaseVersion, new: CaseVersion, pairing: CasePairing, source: SourceEdits) -> None:
        self.old = old
        self.new = new
        self.pairing = pairing
        self.source = source
        self.path = new.file.edit.path
        self.name = new.case.name
        # The literals in its rows, if it gained rows: what it used to spell out may have moved there.
        self.row_values = new.row_values if len(new.rows) > len(old.rows) else frozenset()
        # Whether it still gives the code under test every literal that it did.
        self.same_inputs = _inputs(old) <= _inputs(new) | self.row_values

    @property
    def line(self) -> int:
        return self.new.case.node.line

    def finding(self, rule: Rule, severity: Severity, what: str, *, line: int, before: str, after: str = "") -> Finding:
        """A finding about this test. `what` ends the sentence "In <test>, ..."."""
        message = f"In {self.name}, {what}."
        return Finding(
            self.path, line, rule.id, severity, message, test=self.name, before=excerpt(before), after=excerpt(after)
        )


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
