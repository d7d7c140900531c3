"""The files that history says will change together with a write set."""

from collections import Counter
from collections.abc import Callable, Collection, Sequence
from typing import NamedTuple

from boundtui.codegraph.names import short_names

# Measure any change to these with tests/bench/suggestions.py.
_LAST_CHANGES = 10
_FEWEST_TOGETHER = 4
_LEAST_SHARE = 0.75
_BULK_COMMIT = 15  # a commit of more files says little about any two of them


class Partner(NamedTuple):
    """A file that changed in most of the last changes to a writable one."""

    path: str
    writable: str
    together: int
    changes: int

    def __str__(self) -> str:
        writable, partner = short_names(self.writable, self.path)
        return f"{self.together} of the last {self.changes} changes to {writable} also changed {partner}"


def usual_partners(
    writable: Collection[str], history: Sequence[Collection[str]], would_leak: Callable[[str], bool]
) -> list[Partner]:
    """Each once, surest first. `history` has the files of each recent commit, newest first."""
    wanted = frozenset(writable)
    commits_of: dict[str, list[Collection[str]]] = {}
    for commit in history:
        if len(commit) <= _BULK_COMMIT:
            for path in wanted.intersection(commit):
                commits_of.setdefault(path, []).append(commit)
    found = []
    for path, commits in commits_of.items():
        last = commits[:_LAST_CHANGES]
        for other, together in Counter(other for commit in last for other in commit).items():
            is_usual = together >= max(_FEWEST_TOGETHER, _LEAST_SHARE * len(last))
            if is_usual and other not in wanted and would_leak(other):
                found.append(Partner(other, path, together, len(last)))
    surest: dict[str, Partner] = {}
    for partner in sorted(found, key=lambda one: (-one.together / one.changes, -one.together, one)):
        surest.setdefault(partner.path, partner)
    return list(surest.values())
