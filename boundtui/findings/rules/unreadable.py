"""Files, and parts of files, that the other rules cannot read."""

import re
from collections.abc import Iterator

from boundtui.findings.edits import FileEdit
from boundtui.findings.generated import is_generated
from boundtui.findings.model import MAX_ANALYSED_BYTES, FileChange, Finding, Severity, Surroundings, not_analysed
from boundtui.findings.roles import Role
from boundtui.findings.samples import is_test_data
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.text import file_text

_NEED_NOT_PARSE = r"(?:^|/)templates?/|(?:^|/)tests?/(?:.*/)?(?:data|outputs?|ui|[\w-]*fail)/"
_UNSAFE_ENCODING = r"(?i)#.*coding[:=]\s*(?!utf[-_]?8|ascii|latin|iso|cp\d|us-|windows)([\w.-]+)"


def unread_file(change: FileChange, role: Role, around: Surroundings) -> Finding:
    """The finding for a file whose content is withheld or too large."""
    why = change.unread or "larger than 1 MB"
    if role in ("snapshot", "foreign-source"):
        return not_analysed(change.path, why, "low")
    if "larger" not in why:
        is_expected = role == "source" and is_generated(change.old_path or change.path)
        return not_analysed(change.path, why, "low" if is_expected else "medium")
    before = change.before
    if before is None:
        before = around.before(change.old_path or change.path)
    if role == "source" and _is_bundle(change, before, around):
        return not_analysed(change.path, f"{why}, and probably generated", "low")
    # A file that was small until this change may have been padded to hide something.
    if before is not None and len(before) <= MAX_ANALYSED_BYTES // 2:
        return not_analysed(change.path, f"{why}, though it was less than half that before", "high")
    return not_analysed(change.path, why, "medium")


def _is_bundle(change: FileChange, before: bytes | None, around: Surroundings) -> bool:
    """Whether a large source file is generated. One that was too large already is: nobody writes so much by hand."""
    old_path = change.old_path or change.path
    if is_generated(old_path, file_text(before or b"")):
        return True
    if before is None:
        return old_path in around.paths()
    return len(before) > MAX_ANALYSED_BYTES


def syntax_errors(pair: SuitePair) -> Iterator[Finding]:
    """The file's first syntax error. It is low unless the change broke a file that has to be valid."""
    line = pair.new.error_line
    if not line:
        return
    edit = pair.edit
    is_on_new_line = edit.after.split("\n")[line - 1] in edit.added.split("\n")
    is_new = not pair.old.is_broken or (is_on_new_line and pair.new.description.has_complete_grammar)
    is_serious = is_new and pair.new.is_broken and not _need_not_parse(edit)
    why = f"line {line} cannot be parsed, so only the rest was read"
    yield not_analysed(edit.path, why, "medium" if is_serious else "low", line)


def _need_not_parse(edit: FileEdit) -> bool:
    is_sample = is_test_data(edit.old_path) or re.search(_NEED_NOT_PARSE, edit.old_path)
    return bool(is_sample) or is_generated(edit.old_path, edit.before)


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
        severity: Severity = "low" if _need_not_parse(pair.edit) or _was_as_deep(pair) else "medium"
        yield not_analysed(pair.edit.path, "part of it is nested too deeply", severity)


def _was_as_deep(pair: SuitePair) -> bool:
    """Whether every part that is too deep to follow was there before, word for word."""
    return _parts_kept_as_text(pair.new) <= _parts_kept_as_text(pair.old)


def _parts_kept_as_text(suite: Suite) -> set[str]:
    return {node.value for node in suite.root.walk() if node.kind == "other" and node.value == node.text}
