"""Runs the rules for damage that need a source file's syntax tree."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.generated import is_generated
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.suites import SuitePair

# A file is walked only if it lost a line that did something, or gained one that returns, catches or is decided.
_DID_SOMETHING = r"\(|\b(?:return|raise|throw)\b"
_RETURNS_OR_CATCHES = r"(?i)\b(?:return|raise|throw|true|false)\b|except|catch|suppress|recover|err != nil"


def damage_to_source(pair: SuitePair, known: Sequence[Finding]) -> Iterator[Finding]:
    """`known` holds the file's other findings, which may already say more about a function."""
    edit = pair.edit
    if not (re.search(_DID_SOMETHING, edit.removed) or re.search(_RETURNS_OR_CATCHES, edit.added)):
        return
    if edit.is_new or is_generated(edit.old_path, edit.before):
        return
    from boundtui.findings.rules.damage.changed_functions import function_edits, top_level_edit
    from boundtui.findings.rules.damage.functions import gutted_function
    from boundtui.findings.rules.damage.handlers import discarded_results, new_catch_alls

    rules = (catalog.TEST_SPECIAL_CASED.id, catalog.ALWAYS_EQUAL.id)
    explained = [finding.line for finding in known if finding.rule in rules]
    functions = function_edits(pair)
    for function in functions:
        first = function.new.line
        if not any(first <= line <= first + function.new.text.count("\n") for line in explained):
            yield from gutted_function(function, edit.path)
    yield from new_catch_alls([*functions, top_level_edit(pair)], edit)
    if edit.path.endswith(".rs"):
        yield from discarded_results(edit)
