"""Lists in a test file whose names say that their entries are let off, and that gained an entry."""

import re

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import SuitePair
from boundtui.languages.tree import Node, brief

# pytest's `collect_ignore` has an exact rule.
_EXEMPTING = (
    r"(?i)(?<!collect_)ignore|skip|exclu[ds]|exempt|tolerat|xfail|flaky|broken|(?:white|allow)_?list"
    r"|(?:known|expected|allowed|accept\w*)_?(?:fail|err|leak|issue|bug|warn)|err(?:or)?_?(?:message|msg|pattern)s"
)


def longer_list_of_exemptions(file: SuitePair) -> Finding | None:
    """Such as `KNOWN_FAILURES` or `ignoredErrors`, outside any function."""
    if not re.search(_EXEMPTING, file.edit.before):
        return None
    for name, now in file.new.constants.items():
        was = file.old.constants.get(name)
        if was is None or "." in name or not re.search(_EXEMPTING, name):
            continue
        old_entries = _entries(was)
        new_entries = _entries(now)
        if old_entries.keys() < new_entries.keys():
            entry = next(node for key, node in new_entries.items() if key not in old_entries)
            message = f"`{name}` gained `{brief(entry.text)}`, and its name suggests that what it lists is let off."
            rule = catalog.ASSERTION_WEAKENED
            return Finding(file.edit.path, entry.line, rule.id, "medium", message, after=excerpt(entry.text))
    return None


def _entries(value: Node) -> dict[str, Node]:
    """The strings in it, by their keys."""
    return {node.key: node for node in value.walk() if node.kind == "str"}
