"""The steps that a ticket and a finished change share, on the way to a proposal."""

import importlib
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES
from boundtui.errors import BoundError
from boundtui.languages.imports_registry import language_of
from boundtui.repo.git import Repo
from boundtui.repo.history import recent_commits
from boundtui.text import count, some

MOST_FILES = 5000


def refuse_too_many(files: int, remedy: str) -> None:
    if files > MOST_FILES:
        raise BoundError(f"There are {files:,} files to split, and the limit is {MOST_FILES:,}.", remedy)


@contextmanager
def history_of(repo: Repo, commit: str | None) -> Iterator[Callable[[], list[list[str]]]]:
    """Git reads the history, and the graph library loads, while the caller waits for other things."""
    with ThreadPoolExecutor(2) as pool:
        commits = pool.submit(lambda: recent_commits(repo, commit) if commit else [])
        pool.submit(importlib.import_module, "networkx")
        yield commits.result


def reading_notes(existing: Sequence[str], codebase: Codebase) -> list[str]:
    """What the graph could not see."""
    code = [path for path in existing if language_of(path)]
    unread = sorted(set(code) - codebase.files.outlines(code).keys())
    notes = [codebase.files.cache.trouble] if codebase.files.cache.trouble else []
    if unread:
        notes.append(
            f"Imports were not read in {count(len(unread), 'file')} (secret, a link, binary, minified or over "
            f"{MOST_BYTES // 10**6} MB): {some(unread)}."
        )
    return notes
