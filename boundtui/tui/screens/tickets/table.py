"""The rows of the Tickets screen, and what it says of the one under the cursor."""

from rich.cells import set_cell_size
from rich.text import Text

from boundtui.session.tickets.overview import TicketRow
from boundtui.text import some, visible
from boundtui.tui.common.palette import Palette
from boundtui.tui.widgets.listing import Listing, Parts, spread, width_of

_WIDEST_NAME = 24


class TicketTable(Listing[TicketRow]):
    """A ticket's name, state and goal, and those that it overlaps."""

    longest_name = 0

    def draw(self, item: TicketRow, width: int, palette: Palette) -> Parts:
        ticket = item.ticket
        name = set_cell_size(visible(ticket.name), min(self.longest_name, _WIDEST_NAME))
        left: Parts = [
            (f"{name}  ", palette.strong if ticket.is_open else palette.muted),
            (f"{ticket.state:<11}", palette.accent if ticket.is_open else palette.muted),
        ]
        right: Parts = []
        if item.overlaps:
            right = [(f"! overlaps {visible(some(item.overlapping_names, 1))} ", palette.warning)]
        room = max(0, width - width_of(left) - width_of(right) - 1)
        goal = set_cell_size(visible(_title_of(item)), room)
        return spread([*left, (goal, None if ticket.is_open else palette.muted)], right, width)


def describe_row(row: TicketRow, palette: Palette) -> Text:
    ticket = row.ticket
    facts = {"goal": _title_of(row), "where": ticket.where, "write": some(ticket.sets.write, 12)}
    lines = [Text(visible(ticket.about))]
    lines += [Text(visible(f"! {overlap}"), palette.warning) for overlap in row.overlaps]
    for label, value in facts.items():
        if value:
            lines.append(Text.assemble((f"{label:<7}", palette.muted), visible(value)))
    return Text("\n").join(lines)


def _title_of(row: TicketRow) -> str:
    return row.ticket.sets.goal.strip().partition("\n")[0]
