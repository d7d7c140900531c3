"""A file's neighbours as the screen lists them."""

from typing import TYPE_CHECKING

from rich.text import Text

from boundtui.paths import name_of
from boundtui.sets.bounds import SET_LETTERS, Bounds
from boundtui.text import some, visible
from boundtui.tui.common.palette import Palette

if TYPE_CHECKING:
    from boundtui.codegraph.codebase import Use
    from boundtui.codegraph.neighbours import Neighbours

NOT_PARSED = "Imports are not read in this kind of file."
_MOST_LISTED = 200  # under each heading


def neighbour_groups(neighbours: "Neighbours") -> dict[str, list[str]]:
    """The neighbours' paths, under their headings."""
    return {
        "Used by": [use.user for use in neighbours.consumers],
        "Uses": [use.used for use in neighbours.dependencies],
        "Tests": [reach.test for reach in neighbours.tests],
    }


def neighbour_listing(neighbours: "Neighbours", bounds: Bounds, palette: Palette) -> Text:
    """The whole list, with the set of each file and what connects it."""
    notes = _notes(neighbours)
    sections = []
    if not neighbours.parsed:
        sections.append(Text(NOT_PARSED, palette.muted))
    for heading, paths in neighbour_groups(neighbours).items():
        lines = [Text(f"{heading} ({len(paths):,})", palette.accent + palette.strong)]
        for path, note in zip(paths[:_MOST_LISTED], notes[heading], strict=False):
            lines.append(_row(path, bounds.set_of(path), note, palette))
        if len(paths) > _MOST_LISTED:
            lines.append(Text(f"and {len(paths) - _MOST_LISTED:,} more"))
        sections.append(Text("\n").join(lines))
    return Text("\n\n").join(sections)


def _row(path: str, set_name: str, note: str, palette: Palette) -> Text:
    file = f"{SET_LETTERS[set_name]} {visible(path)}"
    return Text.assemble((file, palette.sets[set_name]), "  ", (visible(note), palette.muted))


def _notes(neighbours: "Neighbours") -> dict[str, list[str]]:
    """A note for each of the paths in `neighbour_groups`."""
    return {
        "Used by": [_consumer_note(use) for use in neighbours.consumers],
        "Uses": [some(sorted(use.names)) for use in neighbours.dependencies],
        "Tests": [_test_note(reach.through) for reach in neighbours.tests],
    }


def _consumer_note(use: "Use") -> str:
    names = some(sorted(use.names))
    return f"by name: {names}" if use.kind == "guess" else names


def _test_note(through: str) -> str:
    return f"through {name_of(through)}" if through else ""
