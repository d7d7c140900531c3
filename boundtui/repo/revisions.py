"""Questions about commits and refs."""

import re
from dataclasses import dataclass
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.git import GitError, MissingObjects, Repo, split_nul
from boundtui.text import decode

_COMMIT_ID = re.compile("[0-9a-f]{7,64}")
_DEFAULT_BRANCHES = (
    "refs/remotes/origin/HEAD",
    "refs/remotes/origin/main",
    "refs/remotes/origin/master",
    "refs/heads/main",
    "refs/heads/master",
)


@dataclass(frozen=True)
class Branch:
    """A local or remote branch, with its last commit."""

    ref: str
    commit: str
    time: int
    subject: str

    @property
    def name(self) -> str:
        return short_ref(self.ref)

    @property
    def label(self) -> str:
        """The name in full, for a branch that has more than one."""
        return self.name

    @property
    def title(self) -> str:
        """What its author calls the whole change. A plain branch has only its commits' subjects."""
        return ""

    @property
    def is_known_merged(self) -> bool:
        """Whether its host says so. Of a plain branch, only its commits can tell."""
        return False


class GitSetting(NamedTuple):
    """One line of `git config --list --show-scope --show-origin`."""

    scope: str
    origin: str  # such as "file:PATH"
    key: str
    value: str


def short_ref(ref: str) -> str:
    """`main` for `refs/heads/main`, and `origin/main` for `refs/remotes/origin/main`."""
    return ref.removeprefix("refs/heads/") if ref.startswith("refs/heads/") else ref.removeprefix("refs/remotes/")


def local_name(branch: str) -> str:
    """`main` for `main`, `origin/main`, and the full ref of either."""
    return short_ref(branch).removeprefix("origin/")


def twin_name(branch: str) -> str:
    """The same branch at the other end: `origin/fix` for `fix`, and `fix` for `origin/fix`."""
    return branch.removeprefix("origin/") if branch.startswith("origin/") else f"origin/{branch}"


def head_commit(repo: Repo) -> str | None:
    """None on a branch with no commit yet."""
    return repo.line("rev-parse", "--verify", "--quiet", "HEAD^{commit}", ok=(0, 1)) or None


def require_head(repo: Repo) -> str:
    if commit := head_commit(repo):
        return commit
    raise BoundError("This branch has no commits yet, so there is nothing to compare with.", "Make a first commit.")


def current_branch(repo: Repo) -> str | None:
    return short_ref(repo.line("symbolic-ref", "--quiet", "HEAD", ok=(0, 1))) or None


def local_branch_ref(repo: Repo, revision: str) -> str | None:
    """The full ref, if the revision names a local branch."""
    ref = repo.line("rev-parse", "--verify", "--quiet", "--symbolic-full-name", "--end-of-options", revision, ok=(0, 1))
    return ref if ref.startswith("refs/heads/") else None


def resolve(repo: Repo, revision: str) -> str:
    """The commit that a revision names. An ambiguous name is refused: a tag called `main` would choose the base."""
    command = ("rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    try:
        found = repo.git(*command, silent=True)
    except GitError as error:
        if "is ambiguous" in error.said:
            raise BoundError(
                f"The name {revision} is ambiguous: more than one branch, tag or commit has it.",
                "Give the full name (refs/heads/NAME, refs/remotes/NAME) or the commit's id.",
            ) from error
        found = repo.git(*command, ok=(0, 128))  # any other warning is harmless
    commit = decode(found).strip()
    if commit.isalnum():
        return commit
    require_head(repo)
    if _COMMIT_ID.fullmatch(revision) and not is_shallow(repo):
        raise BoundError(
            f"Unknown revision: {revision}. It was never fetched, or `git gc` dropped it after an amend or a rebase.",
            "Fetch it, or name a commit that is still there: `git log --all` lists them.",
        )
    default = default_base(repo) if local_name(revision) in ("main", "master") else None
    if default and local_name(default) != local_name(revision):
        raise BoundError(f"Unknown revision: {revision}.", f"The default branch here is {short_ref(default)}.")
    fetch = "This is a shallow clone: run `git fetch --unshallow`" if is_shallow(repo) else "Fetch it"
    raise BoundError(f"Unknown revision: {revision}.", f"{fetch}, or check the spelling with `git branch --all`.")


def tree_of(repo: Repo, commit: str) -> str:
    if tree := repo.line("rev-parse", "--verify", "--quiet", f"{commit}^{{tree}}", ok=(0, 1)):
        return tree
    raise MissingObjects(repo, f"the files of commit {commit[:7]}")


def is_shallow(repo: Repo) -> bool:
    return (repo.common_dir / "shallow").exists()


def require_history(repo: Repo, revisions: list[str], question: str) -> None:
    """Refuse if a shallow clone lacks part of this range's history, which `question` needs."""
    if not is_shallow(repo):
        return
    last_fetched = set((repo.common_dir / "shallow").read_text().split())
    if not last_fetched.isdisjoint(repo.line("rev-list", *revisions, "--").split()):
        raise BoundError(
            f"This is a shallow clone, so there is no telling {question}.",
            "Run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`).",
        )


def has_commit(repo: Repo, revision: str) -> bool:
    return bool(repo.git("rev-parse", "--verify", "--quiet", "--end-of-options", f"{revision}^{{commit}}", ok=(0, 1)))


def is_ancestor(repo: Repo, commit: str, of: str) -> bool:
    """False too for a commit that the repository does not have."""
    return has_commit(repo, commit) and merge_bases(repo, commit, of) == [commit]


def is_behind(repo: Repo, commit: str, other: str) -> bool:
    """Whether `other` has all of `commit`, and more."""
    return commit != other and is_ancestor(repo, commit, other)


def has_commits_beyond(repo: Repo, ref: str, commit: str) -> bool:
    """Whether the ref exists, and has commits that `commit` lacks."""
    return has_commit(repo, ref) and not is_ancestor(repo, resolve(repo, ref), commit)


def is_origin_ahead(repo: Repo, branch: str, commit: str) -> bool:
    """Whether origin has a branch of this name, with commits that `commit` lacks."""
    ref = f"refs/remotes/origin/{branch}"
    return ref in repo.line("for-each-ref", "--format=%(refname)", f"--no-merged={commit}", ref).splitlines()


def merge_bases(repo: Repo, one: str, other: str) -> list[str]:
    return repo.line("merge-base", "--all", one, other, ok=(0, 1)).split()


def merge_base(repo: Repo, base: str, head: str, name: str) -> str:
    """The one commit where `head` left `base`, which the user calls `name`."""
    found = merge_bases(repo, base, head)
    if not found:
        raise BoundError(
            f"The change has no merge base with {name}; the likely cause is a shallow clone.",
            "Run `git fetch --unshallow` (in GitHub Actions, set `fetch-depth: 0`), or name another --base.",
        )
    if len(found) > 1:
        # Against either one alone, the change could undo what the other brought in, unseen.
        raise BoundError(
            f"The change has {len(found)} merge bases with {name}: their histories cross.",
            f"Merge {name} into the branch, or rebase onto it, so that one is left.",
        )
    return found[0]


def default_base(repo: Repo) -> str | None:
    """The full ref of the default branch."""
    listed = repo.line("for-each-ref", "--format=%(refname) %(symref)", *_DEFAULT_BRANCHES).splitlines()
    targets = {}
    for line in listed:
        ref, _, points_to = line.partition(" ")
        targets[ref] = points_to or ref
    return next((targets[ref] for ref in _DEFAULT_BRANCHES if ref in targets), None)


def branches(repo: Repo) -> list[Branch]:
    """Local and remote branches, newest first."""
    fields = "%(symref)%00%(refname)%00%(objectname)%00%(committerdate:unix)%00%(subject)"
    listed = repo.line("for-each-ref", "--sort=-committerdate", f"--format={fields}", "refs/heads", "refs/remotes")
    found = []
    for line in filter(None, listed.split("\n")):
        points_to, ref, commit, time, subject = line.split("\0")
        if not points_to:  # origin/HEAD is only another name for a branch
            found.append(Branch(ref, commit, int(time or 0), subject))
    return found


def first_commit_adding(repo: Repo, base: str, head: str, path: str) -> str | None:
    """The first commit of the range that touches a path which `base` lacks."""
    found = repo.line("rev-list", "--reverse", "--topo-order", f"{base}..{head}", "--", f":(literal){path}").split()
    return found[0] if found else None


def paths_touched(repo: Repo, base: str, head: str) -> list[str]:
    """Every path that any commit of the range touches, even if a later one puts it back."""
    return _paths_of_commits(repo, repo.git("rev-list", f"{base}..{head}"))


def paths_of_commit(repo: Repo, commit: str) -> list[str]:
    return _paths_of_commits(repo, f"{commit}\n".encode())


def _paths_of_commits(repo: Repo, commits: bytes) -> list[str]:
    flags = ("-r", "-m", "-z", "--root", "--no-commit-id", "--name-only", "--no-renames", "--ignore-submodules=none")
    return split_nul(repo.git("diff-tree", "--stdin", *flags, stdin=commits))


def settings(repo: Repo) -> list[GitSetting]:
    """Every git setting in force, in the order read, except those that boundtui passes to git itself."""
    fields = split_nul(repo.git("config", "--list", "--show-scope", "--show-origin", "-z"))
    found = []
    for scope, origin, item in zip(fields[::3], fields[1::3], fields[2::3], strict=True):
        key, has_value, value = item.partition("\n")
        if scope != "command":
            found.append(GitSetting(scope, origin, key, value if has_value else "true"))
    return found
