"""Which files change together, and which hold a word."""

import re
from collections.abc import Collection

from boundtui.repo.git import GitError, Repo, split_nul
from boundtui.text import encode

RECENT_COMMITS = 400
_REGEX_SYMBOL = re.compile(r"[][\\.^$*+?(){}|]")  # `re.escape` escapes more than both of git's dialects allow


def recent_commits(repo: Repo, commit: str) -> list[list[str]]:
    """The files of each recent commit. Merges, and a first commit, which holds everything, are left out."""
    try:
        ids = repo.git("rev-list", f"--max-count={RECENT_COMMITS}", "--min-parents=1", "--max-parents=1", commit, "--")
        fields = split_nul(repo.git("diff-tree", "--stdin", "-r", "-z", "--raw", "--no-renames", stdin=ids))
    except GitError:  # a partial clone may lack old trees; history is only a hint
        return []
    commits: list[list[str]] = []
    rows = iter(fields)
    for field in rows:
        if field.startswith(":"):
            commits[-1].append(next(rows))
        else:
            commits.append([])
    return commits


def tracked_files(repo: Repo) -> list[str]:
    return split_nul(repo.git("ls-files", "-z", "--cached"))


def files_holding(
    repo: Repo,
    words: Collection[str],
    suffixes: Collection[str],
    *,
    tree: str | None = None,
    skip: Collection[str] = (),
    any_case: bool = False,
) -> list[str]:
    """The files of a tree, or the tracked files on disk, that hold one of the words. `skip` is never opened."""
    searchable = [word for word in sorted(words) if word and word.isprintable()]
    if not searchable:
        return []
    pattern = "|".join(_REGEX_SYMBOL.sub(r"\\\g<0>", word) for word in searchable)
    flags = ["-l", "-z", "--no-color", "--full-name", "--no-textconv", "--no-recurse-submodules", "-f", "-"]
    if any_case:
        flags.append("-i")
    places = [tree, "--"] if tree else ["--"]
    places += [f"*{suffix}" for suffix in suffixes]
    places += [f":(exclude,literal){path}" for path in skip]

    def grep(dialect: str) -> bytes:
        bytewise = repo.with_env(LC_ALL="C")
        return bytewise.git("grep", dialect, *flags, *places, stdin=encode(pattern), ok=(0, 1))

    try:
        found = grep("-P")
    except GitError:  # git may be built without PCRE, which is only faster
        found = grep("-E")
    prefix = f"{tree}:" if tree else ""
    return [name.removeprefix(prefix) for name in split_nul(found)]
