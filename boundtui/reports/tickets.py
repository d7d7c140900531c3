"""The list of tickets, as text and as JSON."""

from collections.abc import Sequence
from typing import Any

from boundtui.session.tickets.overview import TicketRow
from boundtui.text import some, visible

VERSION = 1


def tickets_as_json(rows: Sequence[TicketRow]) -> dict[str, Any]:
    return {"version": VERSION, "tickets": [_row_as_dict(row) for row in rows]}


def _row_as_dict(row: TicketRow) -> dict[str, Any]:
    ticket = row.ticket
    return {
        "ticket": ticket.sets.ticket,
        "state": ticket.state,
        "write": list(ticket.sets.write),
        "overlaps": row.overlapping_names,
        "open": ticket.is_open,
        "goal": ticket.sets.goal,
        "where": str(ticket.worktree or ticket.where),
    }


def tickets_as_text(rows: Sequence[TicketRow]) -> str:
    width = min(30, max((len(visible(row.ticket.name)) for row in rows), default=0))
    lines = []
    for ticket, overlaps in rows:
        lines.append(f"{visible(ticket.name):<{width}}  {ticket.state:<9}  {ticket.where}")
        if ticket.is_open:
            lines.append(f"  write: {some(ticket.sets.write, 8) or 'nothing'}")
        lines += [f"  OVERLAP: {overlap}" for overlap in overlaps]
    return "".join(f"{visible(line)}\n" for line in lines)
