"""Lists in a test file whose names say that their entries are let off, and that gained an entry."""

import re
from collections import defaultdict

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.tree import Node, brief

# pytest's `collect_ignore` has an exact rule.
_EXEMPTING = (
    r"(?i)(?<!collect_)ignore|skip|exclu[ds]|exempt|tolerat|xfail|flaky|broken|(?:white|allow)_?list"
    r"|(?:known|expected|allowed|accept\w*)_?(?:fail|err|leak|issue|bug|warn)|err(?:or)?_?(?:message|msg|pattern)s"
)
# Such a name is plain enough to count even on a new list, or inside a function.
_EXEMPTS_TESTS = r"(?i)skip_?list|(?:skip|ignor|exclud|disabl|flaky|broken)\w{0,4}?_?(?:tests|specs|cases)|known_?fail"


def longer_list_of_exemptions(file: SuitePair) -> Finding | None:
    """Such as `KNOWN_FAILURES` or `ignoredErrors`."""
    if not re.search(_EXEMPTING, file.edit.after):
        return None
    old_lists = _lists(file.old)
    old_texts = {key for entries in old_lists.values() for key in entries}
    for name, entries in _lists(file.new).items():
        was = old_lists.get(name, {})
        counts = name in old_lists or re.search(_EXEMPTS_TESTS, name)
        gained = [entry for key, entry in entries.items() if key not in old_texts]
        if counts and gained and was.keys() <= entries.keys():
            entry = gained[0]
            message = f"`{name}` gained `{brief(entry.text)}`, and its name suggests that what it lists is let off."
            rule = catalog.ASSERTION_WEAKENED
            return Finding(file.edit.path, entry.line, rule.id, "medium", message, after=excerpt(entry.text))
    return None


def _lists(suite: Suite) -> dict[str, dict[str, Node]]:
    """The strings in each, by their keys."""
    named = [(name, value) for name, value in suite.constants.items() if "." not in name]
    if re.search(_EXEMPTS_TESTS, suite.text):
        named += _lists_of_tests(suite)
    lists: dict[str, dict[str, Node]] = defaultdict(dict)
    for name, value in named:
        if re.search(_EXEMPTING, name):
            lists[name] |= {node.key: node for node in value.walk() if node.kind == "str"}
    return lists


def _lists_of_tests(suite: Suite) -> list[tuple[str, Node]]:
    named = []
    for node in suite.root.walk():
        if node.kind in ("assign", "kw") and node.kids[-1].kind == "seq":
            name = node.value if node.kind == "kw" else node.kids[0].last
            if re.search(_EXEMPTS_TESTS, name):
                named.append((name, node.kids[-1]))
    return named
