"""Plain lists of the tests that may fail or are not run, such as `known_failures.txt`, that gained an entry."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding
from boundtui.findings.rules.wording import excerpt, with_more
from boundtui.languages.tree import brief
from boundtui.paths import name_of

_NAMES_EXCUSED_TESTS = (
    r"(?i)flaky|flakes|intermittent|quarantin|xfail|(?:known|expected|allowed)[-_.]?fail|failing|skip[-_.]?list"
    r"|(?:skip|ignor|exclu[ds]|disabl|broken)\w{0,4}[-_.]?(?:tests?|specs?)|tests?[-_.](?:skip|ignor|exclu[ds]|disabl)"
)
_LISTS = ("", "txt", "list", "lst", "json", "yml", "yaml", "toml", "csv")


def newly_excused_tests(edit: FileEdit) -> Iterator[Finding]:
    """At most one finding. A list that lost as many entries may only have been reworded."""
    stem, _, suffix = name_of(edit.path).lstrip(".").partition(".")
    if edit.is_new or suffix not in _LISTS or not re.search(_NAMES_EXCUSED_TESTS, stem):
        return
    old = _entries(edit.before)
    new = _entries(edit.after)
    gained = [entry for entry in new if entry not in old]
    if gained and len(new) > len(old):
        message = f"`{brief(gained[0])}`{with_more(len(gained) - 1)} is now on a list of tests that seem to be let off."
        rule = catalog.TESTS_DESELECTED
        yield Finding(edit.path, edit.line_of(gained[0]), rule.id, "medium", message, after=excerpt(gained[0]))


def _entries(text: str) -> dict[str, None]:
    """The lines that name something, in their order."""
    lines = (line.strip().removesuffix(",") for line in text.split("\n"))
    return dict.fromkeys(line for line in lines if re.search(r"\w", line) and not line.startswith(("#", "//")))
