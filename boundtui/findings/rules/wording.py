"""Small pieces that the messages of findings share."""

from boundtui.languages.tree import brief


def excerpt(code: str) -> str:
    """Code for a finding's `before` or `after`, which hold more than its message quotes."""
    return brief(code, 300)


def with_more(others: int) -> str:
    """What follows the first of several things, such as " (with 2 more)"."""
    return f" (with {others} more)" if others else ""
