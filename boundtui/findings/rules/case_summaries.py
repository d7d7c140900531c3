"""What each test in a file mentions and expects, for `special_cases` to compare with the source."""

from dataclasses import dataclass
from functools import lru_cache

from boundtui.findings.expressions import literals, names
from boundtui.findings.rules.tables import cells_of, rows_of
from boundtui.findings.testmodel.bodies import read_body
from boundtui.findings.testmodel.claims import Claim
from boundtui.findings.testmodel.nearby import MOST_READ
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node


@dataclass(frozen=True)
class CaseSummary:
    """One test, together with the helpers and constants that it uses."""

    name: str
    names: set[str]
    literals: set[str]
    claims: list[Claim]
    expected: set[str]  # the literals that it may expect as a result


@lru_cache(maxsize=MOST_READ)
def summaries_of(suite: Suite) -> list[CaseSummary]:
    """A summary of each test in the file."""
    return [_summary(case, suite) for case in suite.tests]


def _summary(case: Case, suite: Suite) -> CaseSummary:
    cells: set[str] = set()
    for row in rows_of(case, suite.constants):
        cells |= cells_of(row)

    mentioned: set[str] = set()
    written = set(cells)
    for node in _code_of(case, suite):
        mentioned |= names(node)
        written |= literals(node)

    claims = [check.resolved for check in read_body(case, suite, suite.helpers.get).checks]
    expected = set(cells)
    for claim in claims:
        if claim.relation in ("==", "near"):
            expected |= literals(claim.expected)
    return CaseSummary(name=case.name, names=mentioned, literals=written, claims=claims, expected=expected)


def _code_of(case: Case, suite: Suite) -> list[Node]:
    """The test and its marks, the constants and helpers that they name, and the file's set-up functions."""
    own = [case.function, *case.marks]
    used = set().union(*map(names, own))
    constants = [suite.constants[name] for name in used & suite.constants.keys()]
    helpers = [helper.function for name, helper in suite.helpers.items() if name in used or helper.is_setup]
    return own + constants + helpers
