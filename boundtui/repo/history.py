"""Which files change together, what a folder has held, and which files hold a word."""

import re
from collections.abc import Collection

from boundtui.repo.git import GitError, Repo, join_nul, split_nul
from boundtui.repo.objects import PATHS_PER_COMMAND, RAW_DIFF, EntryPairs, TreeEntry, parse_raw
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


def blobs_ever_under(repo: Repo, revisions: list[str], folder: str) -> set[str]:
    """Every blob that a commit of the range put in the folder, on any side of any merge, or took out of it."""
    only_folder = ("--", f":(literal){folder}")
    commits = repo.git("rev-list", "--full-history", *revisions, *only_folder)
    flags = ("-r", "-m", "--root", "--no-commit-id", *RAW_DIFF)
    fields = split_nul(repo.git("diff-tree", "--stdin", *flags, *only_folder, stdin=commits))
    blobs = set()
    for about in fields[::2]:
        old_mode, new_mode, old_id, new_id, _ = about[1:].split()
        entries = (TreeEntry(old_mode, old_id), TreeEntry(new_mode, new_id))
        blobs.update([entry.id for entry in entries if entry.is_blob])
    return blobs


def changes_along(repo: Repo, start: str, tip: str, paths: list[str]) -> dict[str, EntryPairs]:
    """What each commit of a branch's own line changed, oldest first, if it touched these paths. It may list others."""
    only = [f":(literal){path}" for path in paths] if len(paths) <= PATHS_PER_COMMAND else []
    commits = repo.git("rev-list", "--first-parent", "--reverse", f"{start}..{tip}", "--", *only)
    flags = ("-r", "--diff-merges=first-parent", *RAW_DIFF)
    fields = iter(split_nul(repo.git("diff-tree", "--stdin", *flags, "--", *only, stdin=commits)))
    changes: dict[str, EntryPairs] = {}
    commit = ""
    for field in fields:
        if field.startswith(":"):
            changes.setdefault(commit, {}).update(parse_raw(join_nul([field, next(fields)])))
        else:
            commit = field
    return changes


def first_subject(repo: Repo, base: str, head: str, *, outside: str) -> str:
    """The subject of the range's first commit that changes anything outside a folder. Later ones tend to be fixes."""
    flags = ("--reverse", "--topo-order", "--no-merges", "--full-history", "--format=%s")
    lines = repo.line("rev-list", *flags, f"{base}..{head}", "--", f":(exclude,literal){outside}").split("\n")
    return "".join(lines[1:2])  # each follows a line that names its commit


def lines_changed(repo: Repo, old: str, new: str, *, outside: str) -> tuple[int, int]:
    """How many lines were added and removed outside a folder. A file that moved counts only for its edits."""
    rows = repo.line("diff-tree", "-r", "-M", "--numstat", old, new, "--", f":(exclude,literal){outside}")
    counts = re.findall(r"^(\d+)\t(\d+)\t", rows, re.MULTILINE)
    return sum(int(added) for added, _ in counts), sum(int(removed) for _, removed in counts)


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
