"""The set of every path in the tree, from which the folders' counts come. It is slow, so it is worked out in a job."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from boundtui.session.repo_files import RepoFiles
from boundtui.sets.bounds import SET_LETTERS
from boundtui.sets.editing import affected_names
from boundtui.sets.model import Sets


@dataclass(frozen=True)
class PathSets:
    """The set of every path under one version of the draft, each as its letter."""

    sets: Sets
    planned: frozenset[str]
    paths: Sequence[str] = field(repr=False)  # as the tree lists them
    letters: str = field(repr=False)  # one for each of `paths`
    letter_of: Mapping[str, str] = field(repr=False)


def classify_paths(files: RepoFiles, sets: Sets, previous: PathSets | None) -> PathSets:
    """Find the set of every path. Given `previous`, only those that the edits since can have moved are looked up."""
    bounds = files.bounds(sets)
    planned = files.planned_files(bounds)
    paths = previous.paths if previous and previous.planned == planned else files.tree_paths(planned)
    if previous is None:
        letter_of = {}
        stale = paths
    else:
        letter_of = dict(previous.letter_of)
        affected = affected_names(previous.sets, sets, files.names)
        # `affected` cannot name a planned or ignored file, nor one whose normalised name may differ from its path.
        stale = [path for path in paths if path in affected or not path.isascii()]
        stale += [*planned, *files.ignored]
    for path in stale:
        letter_of[path] = SET_LETTERS[bounds.set_of(path)]
    letters = "".join(map(letter_of.__getitem__, paths))
    return PathSets(sets, planned, paths=paths, letters=letters, letter_of=letter_of)
