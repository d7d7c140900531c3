"""What to judge."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Request:
    """What to judge: the flags of `check`."""

    base: str | None = None
    head: str | None = None
    sets: str | None = None  # absolute, or from the working directory
    upstream: str | None = None
    strict: bool = False
    check: str | None = None  # for `verify`, where the sets have none; no verdict depends on it
    team_from: str | None = None  # the revision that holds the team sets, if not the base
    ticket: str | None = None  # the name that the ticket must have
    ticket_unknown: bool = False  # where the base holds several tickets, judge under none, and do not ask which
