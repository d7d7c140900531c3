"""Text that an edit spoiled: code replaced by a note that it is unchanged, and accents turned into rubbish."""

import re
from collections.abc import Iterator

from boundtui import line_diff
from boundtui.findings import catalog
from boundtui.findings.edits import FileEdit
from boundtui.findings.model import FileChange, Finding, Severity
from boundtui.findings.rules.wording import excerpt, with_more
from boundtui.languages.tree import brief
from boundtui.text import count, decode

_ELISION_HINTS = ("...", "…", "unchanged", "same", "rest of", "omitted", "before", "existing", "remaining")
_COMMENT = r"[ \t]*(?:\.\.\.[ \t]*)?(?:#|//|\{?/\*|<!--|--)"
_CODE_NOUN = (
    r"(?:code|file|functions?|methods?|class(?:es)?|implementations?|logic|components?|tests?|imports|content|body"
    r"|module|config\w*|settings|routes|handlers|fields|cases|styles|steps|jobs|lines)"
)
_ELISION = rf"""(?ix) ^\W* (?:
      (?:keep\ )? (?:all\ )? (?:the\ )? (?:rest|remainder|remaining|other|existing|previous|original|unchanged)
        (?:\ [\w.']+){{0,4}}? (?:
            \ {_CODE_NOUN} (?:\ (?:goes\ )?here)? \W*(?:\.\.\.|…)\W*
          | \W+ (?:unchanged|the\ same|as\ before|as\ is|omitted) (?:\ (?:for\ brevity|as\ before|below|above))? \W* )
    | (?:the\ )? (?:rest|remainder)\ of\ (?:the\ |your\ |this\ )? (?:\w+\ )? {_CODE_NOUN} (?:\ (?:goes\ )?here)? \W*
    | (?:[\w.]+\ ){{0,4}} (?:omitted|truncated)\ for\ brevity \W*
    | (?:{_CODE_NOUN}\ |everything\ else\ )? (?:(?:is|are|remains?|stays?)\ )?
        (?:unchanged|(?:the\ )?same\ as\ before) \W*
    | (?<=\.\.\.\ ) (?:rest|remaining|other|existing|previous) (?:\ \w+){{0,4}} \W*
)$"""
_PLAIN_ELISION = r"(?i)\.\.\.|…|rest of|brevity"
_PLAINLY_ELIDED = 3  # lines of code

# What a character becomes when it is lost, or when its UTF-8 is read as Latin-1 or Windows-1252.
_RUBBISH = r"\ufffd|[ÂÃ][\x80-\xbf€‚ƒ„…†‡ˆ‰Š‹ŒŽ‘’“”•–—˜™š›œžŸ]|â€|ï¿½|ðŸ|[ÐÑ][\x80-\xbf]"  # noqa: RUF001
_NOT_ASCII = r"[^\x00-\x7f]+"
_NOT_ASCII_OR_LOST = r"[^\x00-\x3e\x40-\x7f]+"  # "?" too, which stands for a character that could not be encoded


def elided_code(edit: FileEdit) -> Iterator[Finding]:
    """A comment such as `// rest of the code unchanged`, in the very place of code that is gone."""
    added = edit.added.lower()
    if edit.is_new or not any(hint in added for hint in _ELISION_HINTS):
        return
    notes = {line for line in edit.added.split("\n") if _is_elision(line)}
    if not notes:
        return
    old_lines = edit.before.split("\n")
    new_lines = edit.after.split("\n")
    for hunk in line_diff.edits(old_lines, new_lines):
        number = next((at for at in range(hunk.new_start, hunk.new_end) if new_lines[at] in notes), None)
        if number is None:
            continue
        note = new_lines[number].strip()
        lost = _lines_of_code(old_lines[hunk.old_start : hunk.old_end])
        lost -= _lines_of_code(new_lines[hunk.new_start : hunk.new_end])
        is_plain = re.search(_PLAIN_ELISION, note)
        if is_plain:  # a brace that both sides share can split the hunk
            lost = max(lost, _lines_of_code(old_lines) - _lines_of_code(new_lines))
        if lost > 0:
            severity: Severity = "high" if is_plain and lost >= _PLAINLY_ELIDED else "medium"
            message = f"The comment `{brief(note)}` took the place of {count(lost, 'line')} of code."
            yield Finding(edit.path, number + 1, catalog.CODE_ELIDED.id, severity, message, after=excerpt(note))
            return


def _is_elision(line: str) -> bool:
    return len(line) < 200 and bool(re.match(_COMMENT, line) and re.match(_ELISION, line))


def _lines_of_code(lines: list[str]) -> int:
    return sum(1 for line in lines if line.strip() and not re.match(_COMMENT, line))


def corrupted_text(change: FileChange) -> Iterator[Finding]:
    """Characters that became rubbish. It takes bytes, since decoding a Latin-1 file would do the same damage."""
    if not change.before or not change.after or change.before.isascii():
        return
    old_lines = decode(change.before).splitlines()
    new_lines = decode(change.after).splitlines()
    lost = [line for line in set(old_lines).difference(new_lines) if not line.isascii()]
    if not lost:
        return
    # A spoiled character is known by the plain text on either side, so the rest of its line may have been edited.
    originals: dict[tuple[str, str], str] = {}
    for line in sorted(lost):
        originals |= {place: run for place, run in _runs_in(line) if _is_sound(run)}
    known = set(old_lines)
    spoiled = []
    for number, line in enumerate(new_lines, 1):
        if line not in known and any(_is_spoiled(originals.get(place), run) for place, run in _runs_in(line)):
            spoiled.append((number, line.strip()))
    if spoiled:
        number, line = spoiled[0]
        quoted = line.encode(errors="replace").decode()
        message = f"Characters were corrupted in `{brief(quoted)}`{with_more(len(spoiled) - 1)}."
        yield Finding(change.path, number, catalog.TEXT_CORRUPTED.id, "medium", message, after=excerpt(quoted))


def _runs_in(line: str) -> Iterator[tuple[tuple[str, str], str]]:
    """Each run of characters that are not ASCII, after the few characters that are before it and after it."""
    for run in re.finditer(_NOT_ASCII_OR_LOST, line):
        before = re.split(_NOT_ASCII_OR_LOST, line[max(0, run.start() - 4) : run.start()])[-1]
        after = re.split(_NOT_ASCII_OR_LOST, line[run.end() : run.end() + 4])[0]
        yield (before, after), run[0]


def _is_sound(run: str) -> bool:
    return bool(re.search(_NOT_ASCII, run)) and not re.search(_RUBBISH, run)


def _is_spoiled(original: str | None, run: str) -> bool:
    if original is None or original == run:
        return False
    is_misread = run in (original.encode(errors="replace").decode(codec, "ignore") for codec in ("latin-1", "cp1252"))
    is_questioned = set(run) == {"?"} and "?" not in original and "\uff1f" not in original
    return is_misread or is_questioned or bool(re.search(_RUBBISH, run))
