"""The steps that a ticket and a finished change share, on the way to a proposal."""

import importlib
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES
from boundtui.errors import BoundError
from boundtui.languages.registry import has_readable_imports
from boundtui.repo.git import Repo
from boundtui.repo.history import recent_commits
from boundtui.text import count, some

MOST_FILES = 5000


def refuse_too_many(file_count: int, remedy: str) -> None:
    """Raise an error if there are more files than a split takes."""
    if file_count > MOST_FILES:
        raise BoundError(f"There are {file_count:,} files to split, and the limit is {MOST_FILES:,}.", remedy)


@contextmanager
def loading_history(repo: Repo, commit: str | None) -> Iterator[Future[list[list[str]]]]:
    """Read the paths of each recent commit in the background, and load the graph library meanwhile."""
    with ThreadPoolExecutor(2) as pool:
        history = pool.submit(lambda: recent_commits(repo, commit) if commit else [])
        pool.submit(importlib.import_module, "networkx")
        yield history


def unread_notes(existing: Sequence[str], codebase: Codebase) -> list[str]:
    """Notes on what the import graph could not read, of the files to split that exist."""
    code = [path for path in existing if has_readable_imports(path)]
    unread = sorted(set(code) - codebase.files.outlines(code).keys())
    notes = []
    if codebase.files.cache.trouble:
        notes.append(codebase.files.cache.trouble)
    if unread:
        notes.append(
            f"Imports were not read in {count(len(unread), 'file')} (secret, a link, binary, minified or over "
            f"{MOST_BYTES // 10**6} MB): {some(unread)}."
        )
    return notes
