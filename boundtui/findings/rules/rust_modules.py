"""Rust's `mod` declarations: a file of tests runs only while some other file declares it."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import brief

_DECLARATION = r"(?m)^((?:[ \t]*#\[.*\n){0,5})[ \t]*(?:pub\S* )?mod (\w+);"
_SUPPORT_MODULE = r"common|util|helper|support|fixture"


def changes_to_modules(pair: SuitePair, is_test: bool, nearby: UnchangedTests) -> Iterator[Finding]:
    """Modules of tests that are no longer declared, or only under a new `cfg`."""
    edit = pair.edit
    if not pair.new.description.declares_modules or "mod " not in edit.before:
        return
    now = _attributes_by_module(edit.after)
    for name, old_attributes in _attributes_by_module(edit.before).items():
        if not (is_test or "cfg(test)" in old_attributes):
            continue
        if name in now:
            yield from _newly_conditional(name, old_attributes, now[name], edit)
        elif f"mod {name} {{" not in edit.after and not nearby.has_changed(name):
            yield _undeclared(name, edit)


def may_lose_modules(edit: FileEdit) -> bool:
    return "mod " in edit.removed


def _attributes_by_module(text: str) -> dict[str, str]:
    return {name: attributes for attributes, name in re.findall(_DECLARATION, text)}


def _newly_conditional(name: str, old_attributes: str, new_attributes: str, edit: FileEdit) -> Iterator[Finding]:
    for cfg in re.findall(r"#\[cfg\(.*", new_attributes):
        if cfg not in old_attributes and cfg != "#[cfg(test)]":
            message = f"The tests of the module {name} now run only under `{brief(cfg)}`."
            yield Finding(edit.path, edit.line_of(cfg), catalog.TEST_SKIPPED.id, "medium", message, after=brief(cfg))
            return


def _undeclared(name: str, edit: FileEdit) -> Finding:
    line = edit.line_of(f"mod {name}")
    severity: Severity = "low" if re.search(_SUPPORT_MODULE, name) else "high"
    message = f"The module {name} is no longer declared, so its tests are not built."
    return Finding(edit.path, line, catalog.TESTS_DESELECTED.id, severity, message, before=f"mod {name};")
