"""What each column of the queue says about a branch."""

from boundtui.findings.model import SEVERITIES
from boundtui.session.queue.rows import QueueRow
from boundtui.session.queue.tickets import ticket_name, ticket_named_like
from boundtui.session.reviewing.record import DECISION_WORDS
from boundtui.text import count, visible
from boundtui.tui.common.palette import SEVERITY_MARKS, Palette
from boundtui.tui.screens.review.choosing import age
from boundtui.tui.widgets.listing import Parts


def verdict_words(row: QueueRow) -> str:
    """With no sets every branch has the same verdict, which would only hide what tells them apart."""
    if row.waiting:
        return "judging…"
    if row.problem:
        return "no verdict"
    if row.state == "merged":
        return "merged"
    if row.needs_ticket:
        return "pick a ticket"
    return "no sets" if row.verdict == "A_DECLARE_SETS" else row.verdict


def verdict(row: QueueRow, palette: Palette) -> Parts:
    styles = {
        "D_BOUND_OK": palette.good,
        "D_SIGNED_OFF": palette.good,
        "D_LEAK": palette.leak,
        "D_SUSPECT": palette.leak,
        "judging…": palette.faint,
        "merged": palette.muted,
        "no sets": palette.muted,
    }
    words = verdict_words(row)
    return [(words, styles.get(words, palette.warning))]


def name(row: QueueRow, palette: Palette) -> Parts:
    return [(visible(row.branch.name), palette.muted if row.stage == "done" else None)]


def ticket(row: QueueRow, palette: Palette) -> Parts:
    """One that is only named like the branch is a question."""
    if row.needs_ticket and (alike := ticket_named_like(row.branch.label, row.choices)):
        return [(f"{visible(ticket_name(alike))}?", palette.warning)]
    return [(visible(row.ticket), palette.accent)]


def subject(row: QueueRow, palette: Palette) -> Parts:
    return [(visible(row.subject or row.branch.subject), palette.muted if row.stage == "done" else None)]


def goal(row: QueueRow, palette: Palette) -> Parts:
    return [(visible(row.goal), palette.muted)]


def size(row: QueueRow, palette: Palette) -> Parts:
    if not row.paths or row.lines is None:
        return []
    added, removed = row.lines
    return [(f"+{_short(added)} ", palette.hues["green"]), (f"-{_short(removed)}", palette.hues["red"])]


def _short(number: int) -> str:
    return str(number) if number < 1000 else f"{round(number / 1000)}k"


def files(row: QueueRow, palette: Palette) -> Parts:
    return [(str(len(row.paths) or ""), None)]


def leaks(row: QueueRow, palette: Palette) -> Parts:
    return [(str(len(row.leaks) or ""), palette.leak)]


def risk(row: QueueRow, palette: Palette) -> Parts:
    """How many findings there are of the worst severity."""
    severities = [finding.severity for finding in row.findings]
    for severity in SEVERITIES:
        if number := severities.count(severity):
            return [(f"{SEVERITY_MARKS[severity]}{number}", palette.severities[severity])]
    return []


def last_commit(row: QueueRow, palette: Palette) -> Parts:
    return [(age(row.branch.time), palette.muted)]


def progress(row: QueueRow, palette: Palette) -> Parts:
    """Where the reviewer stands. The weightiest comes first, since the end may be cut off."""
    if not row.verdict:
        return []
    parts: Parts = [
        (_progress_words(row), palette.strong if row.stage == "to read" or row.awaits_post else palette.muted)
    ]
    if row.stacked_on:
        parts.insert(0, ("stacked, ", palette.warning))
    if row.state == "conflicts":
        parts.insert(0, ("conflicts, ", palette.warning))
    return parts


def _progress_words(row: QueueRow) -> str:
    standing = row.standing
    words = [_step(row)]
    if row.awaits_post:
        words.append("unposted")
    if standing.open_notes and row.state != "merged":
        words.append(count(len(standing.open_notes), "note"))
    return ", ".join(words)


def _step(row: QueueRow) -> str:
    standing = row.standing
    if standing.decision:
        return DECISION_WORDS[standing.decision.kind]
    if row.state == "merged":
        return ""
    lead = f"round {standing.round}: " if standing.round > 1 else ""
    if not row.paths:
        return f"{lead}no work"
    if standing.is_started:
        return f"{lead}{len(standing.marks.same.intersection(row.paths))}/{len(row.paths)} read"
    return f"{lead}{count(standing.since.size, 'file')} new" if lead else "new"
