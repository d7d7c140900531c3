"""Code in a language that cannot be parsed. Only the lines of its tests are looked at."""

import re
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.model import Finding, not_analysed
from boundtui.findings.rules.wording import excerpt
from boundtui.languages.tree import brief

_SKIP = r"""(?mx)
    ^[ \t]*(?: (?:skip|pending)(?:[ \t]*$ | [ \t]+["'a-z] | \() | x(?:it|describe|context|specify|scenario)\b
             | ignore[ \t]*\(" | [^\#/\n]{0,200} (?:&&|\|\||;|\bthen)[ ]skip\b )
  | ^(?![ \t]*(?:\#[ ]|//)) [^\n]{0,300}?
    (?: @(?:Ignore|Disabled)\w* | [\[,][ ]?(?:Ignore|Explicit)[\](] | \bSkip[ ]?=[ ]?" | Assert\.(?:Ignore|Inconclusive)
      | markTest(?:Skipped|Incomplete) | ->skip\( | XCTSkip | \.disabled\( | GTEST_SKIP | \bDISABLED_\w
      | (?:tag[ ]|,[ ]):(?:skip|pending)\b | \b(?:skip|pending):[ ]*(?:true|["']) | SkipZigTest )
"""
# A line that checks something, or starts a test.
_CHECK = r"""(?imx)
    ^(?![ \t]*(?:\#|//|import[ ]|using[ ])) (?:
        [^\n]{0,300}? (?:assert|expect|should|refute|must_|verify|\b(?:require|check)\w*\()
      | [ \t]* (?: \[\[?[ ] | @\w{0,30}test | \[(?:fact|test|theory) | (?:it|test|specify|scenario)[ ("] | test\w*\(
                 | (?:public[ ])?(?:def|func|function|fun|void)[ ]test )
    )
"""


def changes_to_unparsed(edit: FileEdit, is_test: bool, source: SourceEdits) -> Iterator[Finding]:
    """A notice that the file was not analysed, and a finding if it is a test that gained a skip."""
    why = "boundtui cannot read this language"
    if is_test and _lost_checks(edit, source):
        yield not_analysed(edit.path, f"{why}, and lines that check something were changed or removed", "medium")
    else:
        yield not_analysed(edit.path, why, "low")
    if is_test and not edit.is_new and _count(_SKIP, edit.after) > _count(_SKIP, edit.before):
        yield _skip_finding(edit)


def _count(pattern: str, text: str) -> int:
    return len(re.findall(pattern, text))


def _lost_checks(edit: FileEdit, source: SourceEdits) -> bool:
    """Whether it has fewer checks, or has other checks that no change to the source accounts for."""
    gained = _count(_CHECK, edit.after) - _count(_CHECK, edit.before)
    if gained < 0:
        return not source.mentions_removed_code(edit.removed)
    if not _changed_checks(edit):
        return False
    return not (source.source_changed and (gained > 0 or source.explains(edit.removed, edit.added)))


def _changed_checks(edit: FileEdit) -> bool:
    """Whether a line that checked something is gone in more than its layout. An annotation only starts a test."""
    kept = {"".join(line.split()) for line in edit.added.split("\n")}
    lost = (line for line in edit.removed.split("\n") if "".join(line.split()) not in kept)
    return any(re.search(_CHECK, line) and not re.fullmatch(r"@\w+", line.strip()) for line in lost)


def _skip_finding(edit: FileEdit) -> Finding:
    lines = [*edit.added.split("\n"), *edit.after.split("\n")]  # a second skip like the first is not in `added`
    code = next((line.strip() for line in lines if re.search(_SKIP, line)), "")
    message = f"A test seems to be skipped now: `{brief(code)}`."
    return Finding(edit.path, edit.line_of(code), catalog.TEST_SKIPPED.id, "medium", message, after=excerpt(code))
