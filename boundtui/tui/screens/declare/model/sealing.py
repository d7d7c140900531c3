"""Sealing a draft, and what to tell the user afterwards."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.session.declare import DeclareResult, declare, saved_sets
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.location import SetsLocation
from boundtui.sets.model import Sets
from boundtui.sets.team import team_sets_on_disk
from boundtui.text import some, visible, visible_lines
from boundtui.tui.screens.declare.model.draft import Draft


class ChangedOnDisk(BoundError):
    """Something else wrote the sets file after the draft read it."""

    def __init__(self, location: SetsLocation, on_disk: Sets) -> None:
        super().__init__(f"{location} changed on disk while this screen was open.", "Seal again to replace it.")
        self.on_disk = on_disk


class SealSummary(NamedTuple):
    """What was sealed and what to do next, as text that is safe to show."""

    headline: str
    lines: list[str]
    advice: str  # how to bind an agent that works elsewhere


def seal_draft(files: RepoFiles, draft: Draft, progress: Callable[[str], None]) -> SealSummary:
    """Write the sets file, seal, and delete the stored draft; or do none of that, and raise a BoundError."""
    if team_sets_on_disk(files.repo.root) != files.team:
        raise BoundError(f"{TEAM_SETS_FILE} changed while this screen was open.", "Quit, and declare again.")
    on_disk = saved_sets(files.location, files.team)
    if on_disk is not None and on_disk not in (draft.base, draft.sets):
        raise ChangedOnDisk(files.location, on_disk)
    declared = declare(files.repo, draft.sets, files.location, progress)
    if first_no := declared.answers.first_no:
        raise BoundError(f"{declared.answers.verdict}: {first_no.detail}", first_no.action)
    with suppress(OSError):  # a draft that is left behind equals the file, so it is never offered
        draft.discard()
    return _summarise(declared, files.location)


def _summarise(declared: DeclareResult, location: SetsLocation) -> SealSummary:
    writable = some([*declared.survey.writable, *declared.survey.planned], 8) or "nothing"
    headline = visible(f"Sealed with {location}. Writable: {writable}.")
    lines = list(map(visible, declared.remarks()))
    lines.append("Next: give the agent the output of `boundtui brief`. When it is done, run `boundtui`.")
    return SealSummary(headline, lines, visible_lines(declared.advice))
