"""Runs the rules for damage that need a source file's syntax tree."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.generated import is_generated
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.suites import SuitePair

# A file is walked only if it got shorter, lost a way to refuse, or gained one of these.
_FIXED_RESULT = (
    r"""(?m)(?:return|=>) *(?:[-\d"'`\[{&(;]|(?:new )?[A-Z]|\w+;?$|$)|^\s*(?:[\d"\[]\S*$|vec!|Ok\(|Some\()"""
)
_TELLING_WORDS = (
    "true", "false", "pass", "...", "todo", "implemented", "unsupported", "except", "catch", "suppress", "recover",
    " nil", "unwrap_or_default", ".ok()", "let _",
)  # fmt: skip
_REFUSING_WORDS = ("raise", "throw", "panic", "false", "err", "assert")


def damage_to_source(pair: SuitePair, known: Sequence[Finding]) -> Iterator[Finding]:
    """`known` holds the file's other findings, which may already say more about a function."""
    edit = pair.edit
    if edit.is_new or edit.is_deleted or not _may_be_damaged(edit) or is_generated(edit.old_path, edit.before):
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
            yield from gutted_function(function, edit.path, functions)
    yield from new_catch_alls([*functions, top_level_edit(pair)], edit)
    if "?" in edit.removed:
        yield from discarded_results(edit)


def _may_be_damaged(edit: FileEdit) -> bool:
    added = edit.added.lower()
    removed = edit.removed.lower()
    if edit.after.count("\n") < edit.before.count("\n") or any(word in removed for word in _REFUSING_WORDS):
        return True
    return any(word in added for word in _TELLING_WORDS) or bool(re.search(_FIXED_RESULT, edit.added))
