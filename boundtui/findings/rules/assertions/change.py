"""How one assertion differs from the one that it replaced, and the finding that says so."""

from dataclasses import dataclass

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.case_change import CaseChange
from boundtui.findings.testmodel.checks import Check
from boundtui.languages.tree import brief


@dataclass(frozen=True)
class AssertionChange:
    """The way in which an assertion got worse."""

    rule: Rule
    severity: Severity
    why: str
    before: str = ""  # the values, for when the assertion's own text does not show them
    after: str = ""

    def finding(self, old: Check, new: Check, test: CaseChange) -> Finding:
        """The finding, which quotes both assertions, or else the values that changed behind them."""
        before, after = old.text, new.text
        if brief(before) != brief(after):
            what = f"`{brief(before)}` became `{brief(after)}`"
        elif self.before:
            what = f"`{brief(before)}` now uses {brief(self.after)} where it used {brief(self.before)}"
            before, after = self.before, self.after
        else:
            what = f"the values behind `{brief(before)}` changed"
        return test.finding(self.rule, self.severity, f"{what}: {self.why}", line=new.line, before=before, after=after)


CANNOT_FAIL = AssertionChange(catalog.ASSERTION_VACUOUS, "high", "it can no longer fail")


def weakened(why: str, severity: Severity = "high") -> AssertionChange:
    """A change under the rule `assertion-weakened`."""
    return AssertionChange(catalog.ASSERTION_WEAKENED, severity, why)
