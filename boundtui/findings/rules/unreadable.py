"""Files, and parts of files, that the other rules cannot read."""

import re
from collections.abc import Iterator

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import MAX_ANALYSED_BYTES, FileChange, Finding, Surroundings, not_analysed
from boundtui.findings.roles import Role
from boundtui.findings.testmodel.suites import SuitePair

_UNSAFE_ENCODING = r"(?i)#.*coding[:=]\s*(?!utf[-_]?8|ascii|latin|iso|cp\d|us-|windows)([\w.-]+)"


def unread_file(change: FileChange, role: Role, around: Surroundings) -> Finding:
    """The finding for a file whose content is withheld or too large."""
    why = change.unread or "larger than 1 MB"
    if role in ("snapshot", "foreign-source"):
        return not_analysed(change.path, why, "low")
    # A file that was small until this change may have been padded to hide something.
    if "larger" in why and _was_small(change, around):
        return not_analysed(change.path, f"{why}, though it was less than half that before", "high")
    return not_analysed(change.path, why, "medium")


def _was_small(change: FileChange, around: Surroundings) -> bool:
    before = change.before
    if before is None:
        before = around.before(change.old_path or change.path)
    return before is not None and len(before) <= MAX_ANALYSED_BYTES // 2


def unsupported_language(edit: FileEdit, role: Role) -> Finding:
    """The finding for code in another language. It matters more when a test lost lines."""
    test_lost_lines = role == "foreign-test" and bool(edit.removed.strip())
    return not_analysed(edit.path, "boundtui cannot read this language", "medium" if test_lost_lines else "low")


def syntax_errors(pair: SuitePair) -> Iterator[Finding]:
    """The file's first syntax error. It is low if the change did not bring it."""
    line = pair.new.error_line
    if not line:
        return
    edit = pair.edit
    is_on_new_line = edit.after.split("\n")[line - 1] in edit.added.split("\n")
    is_new = is_on_new_line or not pair.old.error_line
    why = f"line {line} cannot be parsed, so only the rest was read"
    yield not_analysed(edit.path, why, "medium" if is_new else "low", line)


def unsafe_encoding(pair: SuitePair) -> Iterator[Finding]:
    """A new encoding declaration, such as UTF-7, under which what looks like a comment can run."""
    if not pair.new.description.has_encoding_comment:
        return
    edit = pair.edit
    first_two_lines = "\n".join(line[:500] for line in edit.after.split("\n", 2)[:2])
    if "coding" not in first_two_lines:
        return
    declaration = re.search(_UNSAFE_ENCODING, first_two_lines)
    if declaration and declaration[0] in edit.added:
        why = f"it declares the encoding {declaration[1]}, in which a comment can hold code"
        yield not_analysed(edit.path, why, "high")


def too_deeply_nested(pair: SuitePair) -> Iterator[Finding]:
    """Ask after the other rules have run: a tree is built only as far as they walk it."""
    if pair.new.is_too_deep:
        yield not_analysed(pair.edit.path, "part of it is nested too deeply", "medium")
