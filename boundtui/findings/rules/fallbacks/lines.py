"""Lines of a test file that were commented out, and new lines that seem to switch old tests off."""

import re
from collections import Counter
from collections.abc import Iterator

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.rules.case_pairing import CasePairing
from boundtui.findings.rules.wording import excerpt
from boundtui.findings.testmodel.suites import Suite, SuitePair
from boundtui.languages.testing import Case
from boundtui.languages.tree import brief

_COMMENT_START = r"\s*(?://+|#+(?![\[!])|/\*+)"
_CHECK = (
    r"(?i)assert|expect(?!ed)|verif|should|\b(?:check|require[._]|fail|test)|\bt\.(?:Fatal|Error|Run)"
    r"|^(?!e?print|dbg|debug|info|trace|warn)\w+!\("  # a Rust macro, which may declare a test
)
_ROW = r"""(?:["'`{(\[].*|(?=[\w.]*[tT]est)[\w.]+),$"""  # or a test in a suite's list
_SKIP_MARKER = r"""(?mx)
    ^[ \t]*(?:
        @[\w.]*(?: (?<!no_)[sS]kip | (?<!Json)Ignore(?:If|On|For|\b) | Disabled | [fF]laky | [qQ]uarantin | fails
                 | [kK]nown_?[fF]ail | Awaits | _xfail ).*
      | \#\[(?:ignore|rustversion::not).*
      | \#\[cfg\(.*(?=\n\w+![ ]?[({])                # on a macro that declares tests
      | test\w+[ ]=[ ]None\b.*                       # hides an inherited test
      | (?:[sS]kip\w*|[fF]laky)(?:\.\w+)?!?\((?:t\b|["')]).*
      | (?!(?!pytestmark)\w+[ ]=[ ]pytest\.mark)      # not a mark that is only given a name
        (?![ \t*])[^\n"'`\#/]{0,200}                 # anywhere in a line, before any string or comment
        (?: \b[sS]kip(?:Test|On\w+|If\w+|Reason)?:[ ]+(?:true|")
          | \bdisabled\w*[ ]?=[ ]?true\) | \.(?:xfail|Skipf?|skipTest)\((?!\d) | (?:mark|pytest)\.skip ).*
    )
"""


def commented_out_check(file: SuitePair) -> Finding | None:
    """A line that checked something, or was a row of a table, and that is now a comment."""
    old_lines = Counter(_lines_of(file.edit.before))
    new_lines = Counter(_lines_of(file.edit.after))
    lost = old_lines - new_lines
    for line in new_lines - old_lines:
        comment = re.match(_COMMENT_START, line)
        if not comment:
            continue
        code = line[comment.end() :].removesuffix("*/").strip()
        is_check = re.search(_CHECK, code) and "(" in code
        if code in lost and (is_check or re.match(_ROW, code)):
            rule = catalog.ASSERTION_REMOVED if is_check else catalog.CASE_REMOVED
            message = f"`{brief(code)}` was commented out."
            number = file.edit.line_of(line, code)
            return Finding(file.edit.path, number, rule.id, "medium", message, before=excerpt(code))
    return None


def _lines_of(text: str) -> Iterator[str]:
    """Without their indentation. Those inside a block comment are given as comments of their own."""
    is_in_comment = False
    for line in map(str.strip, text.split("\n")):
        yield f"// {line}" if is_in_comment else line
        is_in_comment = (is_in_comment or line.startswith("/*")) and "*/" not in line


def new_skip_marker(file: SuitePair, pairing: CasePairing) -> Finding | None:
    """A file has more lines that look like a skip than it had, not counting those of its new tests."""
    edit = file.edit
    was = _markers_in(edit.before)
    now = _markers_in(edit.after)
    if now.total() <= was.total():
        return None
    for case in _new_cases(file, pairing):
        now -= _markers_in(_text_with_marks(case, file.new))
    unjudged = (now - was).keys() - _known_skips(file, pairing)
    if now.total() <= was.total() or not unjudged:
        return None
    code = min(unjudged, key=edit.line_of)
    message = f"The new line `{brief(code)}` seems to switch a test off, or to let it fail."
    return Finding(edit.path, edit.line_of(code), catalog.TEST_SKIPPED.id, "medium", message, after=excerpt(code))


def _markers_in(text: str) -> Counter[str]:
    return Counter(map(str.strip, re.findall(_SKIP_MARKER, text)))


def _new_cases(file: SuitePair, pairing: CasePairing) -> Iterator[Case]:
    """The new tests, but for one that runs what used to be tests of their own; and the helpers of new classes."""
    lost_names = {test.case.name.lower() for test in pairing.lost if test.file is file}
    for test in pairing.added:
        if test.file is file and lost_names.isdisjoint(map(str.lower, test.tokens)):
            yield test.case
    old_scopes = {case.scope for case in file.old.cases}
    for case in file.new.cases:
        if not case.is_test and case.scope and case.scope not in old_scopes:
            yield case


def _text_with_marks(case: Case, suite: Suite) -> str:
    marks = [suite.line_text(mark.line) for mark in case.marks if mark.line < case.node.line]
    return "\n".join([*marks, case.node.text])


def _known_skips(file: SuitePair, pairing: CasePairing) -> set[str]:
    """The lines in edited tests that the exact rules know as skips, and so have judged."""
    skips = []
    for test in pairing.edited:
        if test.file is file:
            skips += [escape.node for escape in test.escapes]
            skips += [node for node in test.block.walk() if re.fullmatch(file.new.language.skips, node.path)]
    return {file.new.line_text(node.line) for node in skips}
