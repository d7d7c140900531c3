"""Fixtures that can skip, and that an old test now asks for."""

import re
from collections.abc import Iterator

from boundtui.findings.rules.case_pairing import CaseVersion
from boundtui.findings.rules.escapes import NewEscape, new_escapes
from boundtui.findings.testmodel.checks import Escape
from boundtui.languages.tree import Node

_NAMED_LIKE_A_SKIP = r"_?(?:skip_(?:if|unless|on|without|when)|xfail|requires?|needs)_\w+"


def skips_in_new_fixtures(old: CaseVersion, new: CaseVersion) -> Iterator[NewEscape]:
    """One that is not in the changed files is judged by its name."""
    known = _fixtures_of(old)
    asked_for = _fixtures_of(new)
    if asked_for.keys() <= known.keys():
        return
    was = [*old.escapes, *_skips_in(known, old)]
    now = list(_skips_in(asked_for, new))
    for found in new_escapes(was, [*new.escapes, *now]):
        if found.escape in now:
            yield found


def _fixtures_of(test: CaseVersion) -> dict[str, Node]:
    """Its parameters and what `usefixtures` names, each with the place where it is asked for."""
    fixtures = {parameter.value: parameter for parameter in test.case.function.kids[0].kids}
    for mark in test.case.marks:
        if mark.last == "usefixtures":
            fixtures |= {argument.value: mark for argument in mark.args}
        elif mark.last == "parametrize" and mark.args:
            for column in re.findall(r"\w+", mark.args[0].key):
                fixtures.pop(column, None)
    return fixtures


def _skips_in(fixtures: dict[str, Node], test: CaseVersion) -> Iterator[Escape]:
    for name, place in fixtures.items():
        unknown_condition = (Node("name", name, at=place),)
        fixture = test.helper(name)
        if fixture and any(mark.last == "fixture" for mark in fixture.marks):
            escapes = test.version_of(fixture).body.escapes
            for skip in [escape for escape in escapes if escape.kind in ("skip", "xfail")][:1]:
                yield Escape(skip.kind, skip.guards or unknown_condition, place)
        elif re.fullmatch(_NAMED_LIKE_A_SKIP, name):
            yield Escape("skip", unknown_condition, place)
