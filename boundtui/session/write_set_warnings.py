"""What to know about a write set before an agent starts: what history says it lacks, and who else is writing there."""

from collections.abc import Collection, Container, Sequence
from functools import cached_property, partial
from pathlib import Path
from typing import NamedTuple

from boundtui.codegraph.partners import Partner, usual_partners
from boundtui.errors import BoundError
from boundtui.languages.testfiles import is_test_code
from boundtui.repo.history import recent_commits
from boundtui.repo.revisions import resolve
from boundtui.session.repo_files import RepoFiles
from boundtui.session.tickets.listing import list_tickets
from boundtui.session.tickets.overlaps import Overlap, OverlapFinder
from boundtui.sets.bounds import Bounds
from boundtui.sets.model import Sets


def would_leak(bounds: Bounds, existing: Container[str], path: str) -> bool:
    """Whether a change to the file is a leak that making it writable would avoid. What is frozen is meant to be."""
    return path in existing and bounds.set_of(path) in ("none", "read") and not is_test_code(path)


class WriteSetWarnings(NamedTuple):
    """None of them stops a seal or a signature."""

    overlaps: Sequence[Overlap] = ()
    partners: Sequence[Partner] = ()
    trouble: str = ""  # why overlaps could not be looked for

    def for_seal_in(self, root: Path) -> "WriteSetWarnings":
        """A new seal replaces its worktree's, and so cannot overlap that one."""
        return self._replace(overlaps=[overlap for overlap in self.overlaps if overlap.ticket.worktree != root])


class WriteSetAdviser:
    """Reads the history and the other tickets once, for any number of drafts."""

    def __init__(self, files: RepoFiles, base: str | None = None) -> None:
        self._files = files
        self._base = base

    def warnings(self, sets: Sets, writable: Collection[str]) -> WriteSetWarnings:
        if not sets.write:
            return WriteSetWarnings()
        partners = usual_partners(writable, self._history, partial(would_leak, self._files.bounds(sets), self._paths))
        try:
            return WriteSetWarnings(self._finder.of_draft(sets, self._files.location.repo_path), partners)
        except (BoundError, OSError) as error:
            return WriteSetWarnings(partners=partners, trouble=f"Other tickets could not be listed. {error}")

    @cached_property
    def _paths(self) -> frozenset[str]:
        return frozenset(self._files.paths)

    @cached_property
    def _history(self) -> list[list[str]]:
        repo = self._files.repo
        return recent_commits(repo, resolve(repo, self._base or "HEAD"))

    @cached_property
    def _finder(self) -> OverlapFinder:
        return OverlapFinder(list_tickets(self._files.repo).tickets, self._files.names)
