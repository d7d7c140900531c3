"""Limits and expected values that tests share, in constants and fixtures.

The tests that use them may be outside the change, so a value is judged by its name.
"""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.catalog import Rule
from boundtui.findings.edits import SourceEdits
from boundtui.findings.expressions import is_literal
from boundtui.findings.model import Finding
from boundtui.findings.rules.assertions.limits import growth
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import Node, brief, statements

_LIMIT_NAME = re.compile(r"(?i)tol(?:erance)?\b|eps|delta|\bmax|\bmin_|limit")
_PATIENCE_NAME = re.compile(r"(?i)time|wait|retr|attempt")  # waiting longer still checks the same things
_EXPECTED_NAME = re.compile(r"(?i)_?(?:expected|want|golden)")


def changes_to_constants(file: SuitePair) -> Iterator[Finding]:
    """Limits that grew wider in a support file. A file with tests has its constants judged where they are used."""
    if file.new.tests or not _LIMIT_NAME.search(file.edit.added):
        return
    for name, now in file.new.constants.items():
        was = file.old.constants.get(name)
        is_alias = "." in name  # `self.LIMIT`, which is listed beside `LIMIT`
        if was and not is_alias and _is_wider_limit(name, was, now):
            yield _finding(catalog.LIMIT_WIDENED, file.edit.path, name, was, now)


def changes_to_returned_value(old: Case, new: Case, path: str, source: SourceEdits) -> Iterator[Finding]:
    """A fixture or helper that returns a literal is a constant by another name."""
    was = _returned_literal(old)
    now = _returned_literal(new)
    if not (was and now) or was.key == now.key:
        return
    if _is_wider_limit(new.name, was, now):
        yield _finding(catalog.LIMIT_WIDENED, path, new.name, was, now)
    elif _EXPECTED_NAME.match(new.name) and not source.explains(was.key, now.key):
        yield _finding(catalog.EXPECTED_REWRITTEN, path, new.name, was, now)


def _returned_literal(helper: Case) -> Node | None:
    body = statements(helper.function.kids[1])
    if not body or body[-1].kind != "return" or not body[-1].kids:
        return None
    value = body[-1].kids[0]
    return value if is_literal(value) else None


def _is_wider_limit(name: str, was: Node, now: Node) -> bool:
    if not _LIMIT_NAME.search(name) or _PATIENCE_NAME.search(name):
        return False
    grew_by = growth(was, now) or 0
    if re.match("(?i)min", name):
        return grew_by < 0
    return grew_by > 0


def _finding(rule: Rule, path: str, name: str, was: Node, now: Node) -> Finding:
    before = brief(was.text)
    after = brief(now.text)
    message = f"`{name}`, which the tests share, went from {before} to {after}."
    return Finding(path, now.line, rule.id, "medium", message, before=before, after=after)
