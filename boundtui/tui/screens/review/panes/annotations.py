"""The words above a diff and beside its lines."""

import re
from collections.abc import Callable, Iterator

from boundtui.findings.model import Finding
from boundtui.session.reviewing.placing import find_quote
from boundtui.sets.bounds import WRITABLE
from boundtui.text import count
from boundtui.tui.common.palette import SEVERITY_MARKS
from boundtui.tui.screens.review.model.diffs import other_versions
from boundtui.tui.screens.review.model.notebook import Notebook
from boundtui.tui.screens.review.model.rows import ReviewFile
from boundtui.tui.screens.review.model.selection import FileSelection
from boundtui.tui.screens.review.panes.note_places import lines_of_note
from boundtui.tui.widgets.diff.model import Diff, LineAnnotation, LinePosition
from boundtui.verdict.review import NO_SETS, Change, Review
from boundtui.verdict.ways_out import ways_out, why_not_signable

_SEVERITY_HUES = {"high": "red", "medium": "orange", "low": "blue"}
_VERSION_PLACES = {"file": "on disk", "index": "in the index", "commit": "in HEAD"}
_EDITS_IN_SIGHT = 2  # with more, a finding may be out of sight
_LINES_BESIDE = 8  # on each side of a finding
_QUOTED_EDIT = re.compile(r"(?<=, )`([^`]+)` became `([^`]+)`: ")


def about_file(review: Review, file: ReviewFile, key_of: Callable[[str], str]) -> Iterator[LineAnnotation]:
    """The rule that put a file in its set, a leak's ways out, and a warning if git holds another version."""
    if file.change:
        yield from _about_change(file.change, key_of("review.version"))
        if file.change.is_unsigned_leak:
            yield _ways_out(review, file.change, key_of)
        if review.sign_offs and not review.signed_off:
            yield from _since_void_sign_off(review, file.change)
    elif file.is_withdrawn:
        yield LineAnnotation(None, "WITHDRAWN", "What you saw here is gone.", "orange")
    elif not file.outside:
        placement = review.bounds.place(file.path)
        reason = placement.reason if review.sets else ""
        if placement.set in WRITABLE:
            yield LineAnnotation(None, "Untouched.", reason, "orange")
        else:
            yield LineAnnotation(None, "Unchanged.", reason, "")


def _about_change(change: Change, version_key: str) -> Iterator[LineAnnotation]:
    if change.signed_off:
        yield LineAnnotation(None, f"SIGNED OFF by {change.signed_off.by}", change.signed_off.reason, "violet")
        yield LineAnnotation(None, "", change.reason, "")
    elif change.leak:
        yield LineAnnotation(None, "LEAK", change.reason, "red")
    elif change.reason != NO_SETS:  # the banner says that once
        yield LineAnnotation(None, "", change.reason, "green" if change.set in WRITABLE else "")
    if others := other_versions(change):
        shown = _VERSION_PLACES[change.difference.versions[0].where]
        other = _VERSION_PLACES[others[0].where]
        text = f"Shown as it is {shown}; it differs {other}. Press {version_key} to see that."
        yield LineAnnotation(None, "!", text, "orange")


def _ways_out(review: Review, leak: Change, key_of: Callable[[str], str]) -> LineAnnotation:
    """On one line where it can be, so that the diff and its finding stay in sight."""
    if why_not_signable(leak, review.bounds):
        return LineAnnotation(None, "", ways_out(leak, review.bounds), "")
    text = f"{key_of('review.restore')} puts it back, or {key_of('review.sign_off')} signs it off."
    return LineAnnotation(None, "", text, "")


def _since_void_sign_off(review: Review, change: Change) -> Iterator[LineAnnotation]:
    from boundtui.verdict.sign_off_record import nearest_void  # only a change with signed files needs the signing layer

    earlier = nearest_void(review.sign_offs)
    if earlier is None or change.is_signed_file:
        return
    if change.path in earlier.changed_since:
        yield LineAnnotation(None, "!", f"Changed since {earlier.signer} signed off.", "orange")
    else:
        yield LineAnnotation(None, "", f"Unchanged since {earlier.signer} signed off.", "")


def of_findings(files: FileSelection, path: str, diff: Diff, finding_key: str) -> Iterator[LineAnnotation]:
    findings = files.findings.get(path, [])
    if findings and len(diff.edits) > _EDITS_IN_SIGHT:
        worst = findings[0].severity
        text = f"{count(len(findings), 'finding')} below. Press {finding_key} to go there."
        yield LineAnnotation(None, SEVERITY_MARKS[worst], text, _SEVERITY_HUES[worst])
    for finding in findings:
        place = files.place_of(finding)
        removed, added = _lines_beside(place, diff)
        yield LineAnnotation(
            place=place,
            label=f"{SEVERITY_MARKS[finding.severity]} {finding.severity}",
            text=_without_quotes(finding.message, removed, added),
            hue=_SEVERITY_HUES[finding.severity],
            before=_unless_shown(finding.before, finding, removed),
            after=_unless_shown(finding.after, finding, added),
        )


def of_dismissed(files: FileSelection, path: str) -> Iterator[LineAnnotation]:
    """A quiet line stays, from which the finding can be brought back."""
    for finding in files.dismissed.get(path, ()):
        yield LineAnnotation(files.place_of(finding), "", f"Dismissed: {finding.rule}", "")


def _lines_beside(place: LinePosition, diff: Diff) -> tuple[list[str], list[str]]:
    """The old and the new lines that are drawn around a line, with any amount of context."""
    settled = diff.settle(place)
    if settled is None:
        return [], []
    here = diff.order(settled)[0]
    old = [diff.lines(settled.side)[settled.line]]
    new = old.copy()
    for edit in diff.edits:
        if edit.new_start - _LINES_BESIDE <= here <= edit.new_end + _LINES_BESIDE:
            old += diff.old[edit.old_start : edit.old_end]
            new += diff.new[edit.new_start : edit.new_end]
    return old, new


def _without_quotes(message: str, removed: list[str], added: list[str]) -> str:
    """A message is written for a report, where no diff stands beside it."""
    quoted = _QUOTED_EDIT.search(message)
    if quoted and _is_among(quoted[1], removed) and _is_among(quoted[2], added):
        return message.replace(quoted[0], "", 1)
    return message


def _unless_shown(code: str, finding: Finding, beside: list[str]) -> str:
    return "" if code in finding.message or _is_among(code, beside) else code


def _is_among(code: str, lines: list[str]) -> bool:
    """However it is wrapped, and though its end may have been cut off."""
    return "".join(code.removesuffix("…").split()) in "".join("".join(lines).split())


def of_notes(notebook: Notebook, path: str, diff: Diff) -> Iterator[LineAnnotation]:
    for placed in notebook.notes_on(path):
        lines = lines_of_note(placed, diff)
        place = lines[-1] if lines else None
        text = placed.note.text.strip()
        if placed.note.resolved:
            yield LineAnnotation(place, "✓ resolved", text.partition("\n")[0], "")
            continue
        label = f"✎ note on {len(lines)} lines" if len(lines) > 1 else "✎ note"
        if placed.code_changed:
            label += ", code changed:"
        elif len(lines) > 1:
            label += ":"
        shown = [diff.lines(side)[line].rstrip("\r\n") for side, line in lines]
        is_in_sight = shown == list(placed.quote) or find_quote(placed.quote, diff.removed_lines)
        yield LineAnnotation(place, label, text, "violet", before="" if is_in_sight else "\n".join(placed.quote))
