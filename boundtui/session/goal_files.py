"""The files that a goal points to, for `boundtui suggest`, which has no draft to take the sets from."""

import os
from concurrent.futures import ThreadPoolExecutor

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.sources import codebase_on_disk
from boundtui.codegraph.suggest import SuggestedFile, suggest_write_set
from boundtui.codegraph.text_index import index_file
from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.repo.history import recent_commits
from boundtui.sets.bounds import DEFAULT_SETS_FILE, TEAM_SETS_FILE, Bounds
from boundtui.sets.file import load_sets
from boundtui.sets.team import team_sets_on_disk
from boundtui.verdict.seal import load_seal


def could_be_writable(bounds: Bounds, path: str) -> bool:
    """Whether a file is worth suggesting for the write set."""
    return bounds.set_of(path) in ("none", "read", "write")


def files_for_goal(repo: Repo, goal: str, progress: ProgressCallback = no_progress) -> list[SuggestedFile]:
    progress("Listing the files", 0, 0)
    with ThreadPoolExecutor(2) as pool:  # git works while the sets are loaded
        listing = pool.submit(list_files, repo)
        history = pool.submit(recent_commits, repo, "HEAD")
        bounds = _bounds_in_use(repo)
    codebase = codebase_on_disk(repo, listing.result()[0], bounds.is_secret, progress)
    return suggest_write_set(
        goal,
        codebase,
        lambda path: could_be_writable(bounds, path),
        history=history.result(),
        index_file=index_file(repo.root),
        fill=True,
    )


def _bounds_in_use(repo: Repo) -> Bounds:
    """What says which files are frozen or secret: the seal, or else the sets that the next ticket would start from."""
    if seal := load_seal(repo.root):
        return seal.bounds()
    if not any(os.path.lexists(repo.root / path) for path in (DEFAULT_SETS_FILE, TEAM_SETS_FILE)):
        return Bounds({})
    team = team_sets_on_disk(repo.root)
    if team and not os.path.lexists(repo.root / DEFAULT_SETS_FILE):
        return team.bounds()
    return load_sets(repo.root / DEFAULT_SETS_FILE, team, root=repo.root).bounds()
