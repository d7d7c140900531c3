"""What a changed option, setting or command does to a test run, and the finding that reports it."""

from typing import NamedTuple

from boundtui.findings.catalog import RETRY_ADDED, Rule
from boundtui.findings.model import Finding, Severity
from boundtui.languages.tree import brief

_LONGEST_QUOTE = 300


class Effect(NamedTuple):
    """How one change weakens a test run."""

    rule: Rule
    severity: Severity
    description: str  # a phrase for the message, such as "leaves tests out"

    def finding(self, path: str, line: int, message: str, before: str = "", after: str = "") -> Finding:
        return Finding(
            path,
            line,
            self.rule.id,
            self.severity,
            message,
            before=brief(before, _LONGEST_QUOTE),
            after=brief(after, _LONGEST_QUOTE),
        )


RUN_AGAIN = Effect(RETRY_ADDED, "medium", "is now run again when it fails")


def cannot_fail(rule: Rule, severity: Severity, muted_by: str) -> Effect:
    return Effect(rule, severity, f"can no longer fail the run: `{brief(muted_by, 60)}`")
