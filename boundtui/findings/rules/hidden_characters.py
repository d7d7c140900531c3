"""Characters that make a line read differently from how it runs."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding
from boundtui.findings.testmodel.suites import SuitePair

_BIDI_OR_LINE_SEPARATOR = "[\u202a-\u202e\u2066-\u2069\u2028\u2029]"
_ESCAPE_THAT_ENDS_COMMENT = r"(?m)^(?=.*(?://|/\*)).*?(\\u+00(?:0[aAdD]|2[aA]))"  # a line break or `*`


def invisible_controls(edit: FileEdit) -> Iterator[Finding]:
    """The first bidi control or Unicode line separator on a new line."""
    if edit.after.isascii():
        return
    found = re.search(_BIDI_OR_LINE_SEPARATOR, edit.added)
    if found:
        message = f"A hidden character (U+{ord(found[0]):04X}) makes this line read differently from how it runs."
        yield Finding(edit.path, edit.line_of(found[0]), catalog.HIDDEN_CHARACTERS.id, "high", message)


def escapes_in_comments(pair: SuitePair) -> Iterator[Finding]:
    """A new Unicode escape that ends a comment, in a language that expands escapes first, as Java does."""
    edit = pair.edit
    if not pair.new.description.expands_escapes_in_comments or "\\u" not in edit.added:
        return
    found = re.search(_ESCAPE_THAT_ENDS_COMMENT, edit.added)
    if found:
        message = "A Unicode escape can end this comment early, so that what looks like a comment runs."
        yield Finding(edit.path, edit.line_of(found[1]), catalog.HIDDEN_CHARACTERS.id, "high", message)
