"""The commits of a range, with what their authors wrote."""

from typing import NamedTuple

from boundtui.repo.git import Repo
from boundtui.text import decode

_FIELDS = "%H%x00%P%x00%an%x00%ae%x00%aI%x00%B%x00"


class Commit(NamedTuple):
    """One commit. All but its id and parents are its author's word."""

    id: str
    parents: tuple[str, ...]
    author: str
    email: str
    date: str  # ISO 8601, in the author's time zone
    message: str

    @property
    def subject(self) -> str:
        return self.message.strip().partition("\n")[0]

    @property
    def is_merge(self) -> bool:
        return len(self.parents) > 1


def commits_between(repo: Repo, base: str, head: str) -> list[Commit]:
    """Those that `head` has and `base` has not, oldest first."""
    flags = ("--reverse", "--topo-order", "--encoding=UTF-8", f"--format={_FIELDS}")
    fields = decode(repo.git("rev-list", *flags, f"{base}..{head}", "--")).split("\0")
    commits = []
    for start in range(0, len(fields) - 1, 6):
        id, parents, author, email, date, message = fields[start : start + 6]
        # A line that names the commit comes before each one's fields.
        commits.append(Commit(id.rpartition("\n")[2], tuple(parents.split()), author, email, date, message))
    return commits


def with_author_of(repo: Repo, commit: Commit) -> Repo:
    """A handle whose commits have the same author and date. Git refuses an author with no name."""
    if not commit.author.strip():
        return repo
    return repo.with_env(GIT_AUTHOR_NAME=commit.author, GIT_AUTHOR_EMAIL=commit.email, GIT_AUTHOR_DATE=commit.date)
