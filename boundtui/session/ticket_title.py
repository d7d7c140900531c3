"""A ticket in one line, for the subject of a commit."""

from boundtui.sets.model import Sets
from boundtui.text import visible

_LONGEST = 100


def ticket_title(sets: Sets) -> str:
    """Its name and the first line of its goal. Empty if it has neither."""
    goal = sets.goal.strip().partition("\n")[0]
    title = ": ".join(filter(None, (sets.ticket, goal)))
    return visible(title)[:_LONGEST]
