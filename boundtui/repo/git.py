"""Finding a repository, and the one way that git is run."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from boundtui.errors import BoundError
from boundtui.repo.launching import GitProcess, launch_git
from boundtui.storage.locations import common_folder_of, git_folder_of
from boundtui.text import decode, encode

# Nothing in a repository's settings may run a program, reach a network or swap one object for another.
_SETTINGS = (
    f"core.hooksPath={os.devnull}",
    "core.fsmonitor=false",
    "core.commitGraph=false",
    "core.splitIndex=false",
    "core.untrackedCache=false",
    "core.warnAmbiguousRefs=true",
    "advice.graftFileDeprecated=false",
    "log.showSignature=false",
    "commit.gpgSign=false",
)
_SETTING_FLAGS = [flag for setting in _SETTINGS for flag in ("-c", setting)]
_ENVIRONMENT = {
    "GIT_NO_REPLACE_OBJECTS": "1",
    "GIT_GRAFT_FILE": os.devnull,
    "GIT_NO_LAZY_FETCH": "1",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_TERMINAL_PROMPT": "0",
    "GIT_NAMESPACE": "",
    "GIT_ALTERNATE_OBJECT_DIRECTORIES": "",
    "GIT_CONFIG_PARAMETERS": "",
    "GIT_CONFIG_COUNT": "0",
    **{f"GIT_TRACE{kind}": "0" for kind in ("", "2", "2_PERF", "2_EVENT", "_PERFORMANCE", "_SETUP")},
    **{f"GIT_{kind}_PATHSPECS": "0" for kind in ("LITERAL", "GLOB", "NOGLOB", "ICASE")},
}
_QUESTIONS = {
    "cat-file",
    "config",
    "diff-tree",
    "for-each-ref",
    "ls-tree",
    "merge-base",
    "rev-list",
    "rev-parse",
    "symbolic-ref",
}
_ONLY_READING = {*_QUESTIONS, "check-attr", "check-ignore", "diff-files", "diff-index", "grep", "log", "ls-files"}
_LOW_PRIORITY = 15  # twenty threads so nice weigh about as much as one that is not
_LARGEST_ANSWER_KEPT = 1_000_000  # bytes
_MOST_ANSWERS_KEPT = 200
# How git's commands say that an object is not there.
_NO_SUCH_OBJECT = re.compile(
    r"promisor remote|lazy fetching disabled|bad (tree )?object|missing (blob|tree|commit) object|invalid object"
    r"|not a tree object|failed to unpack tree object|is not a valid ('\w+' )?object|could not parse (commit|object)"
    r"|(not a valid (object|commit) name|(unable to|could not) (read|access)( blob| tree| object| sha1 file of .*)*)"
    r" \(?[0-9a-f]{40}",
    re.IGNORECASE,
)


class GitError(BoundError):
    """Git failed, or warned where a warning means that it did not see everything."""

    def __init__(self, command: str, said: str) -> None:
        super().__init__(
            f"git {command} failed: {' '.join(said.split())[:600] or 'no reason given'}.",
            "Fix that (`git status` and `git fsck` may say more), then try again.",
        )
        self.said = said


class MissingObjects(GitError):
    """Git lacks an object: a partial clone never fetched it, or `git gc` dropped it once history was rewritten."""

    def __init__(self, repo: "Repo", what: str = "files or commits that this needs", said: str = "") -> None:
        if repo.is_partial_clone:
            message = f"This is a partial clone that lacks {what}, and boundtui fetches nothing."
            remedy = (
                "Run `git fetch --refetch --no-filter` (git 2.36 or newer), or clone again without --filter; "
                "in GitHub Actions, take `filter` and `sparse-checkout` out of the checkout step. "
                "If a sealed commit was since rewritten, no fetch brings it back: judge with --base REV."
            )
        else:
            message = (
                f"The repository no longer has {what}. Either `git gc` ran after an amend, rebase or reset, "
                "or the repository is damaged."
            )
            remedy = (
                "If a session was sealed on a commit that is now gone, judge from one that is still there with "
                "--base REV, or run `boundtui close` and declare again. If `git fsck` reports damage, clone afresh."
            )
        BoundError.__init__(self, message, remedy)
        self.said = said


class RunningGit(NamedTuple):
    """A git command that works while Python does something else."""

    repo: "Repo"
    command: str
    handle: GitProcess

    def result(self, stdin: bytes | None = None, *, ok: tuple[int, ...] = (0,), silent: bool = False) -> bytes:
        """Wait for its output. With `silent`, a warning is a failure."""
        process = self.handle.proc
        out, err = process.communicate(stdin)
        if process.returncode not in ok or (silent and err):
            raise self._failure(decode(err))
        if self.command == "merge-base" and _NO_SUCH_OBJECT.search(decode(err)):
            raise self._failure(decode(err))  # it answers from the commits that it could read
        return out

    def lower_priority(self) -> None:
        if hasattr(os, "setpriority"):
            with suppress(OSError):
                os.setpriority(os.PRIO_PROCESS, self.handle.proc.pid, _LOW_PRIORITY)

    def _failure(self, said: str) -> GitError:
        if _NO_SUCH_OBJECT.search(said):
            return MissingObjects(self.repo, said=said)
        return GitError(self.command, said)


@dataclass(frozen=True)
class Repo:
    """A worktree and its git folders. Every git command goes through `start`, which makes it safe to run."""

    root: Path
    git_dir: Path
    common_dir: Path
    index_file: Path
    object_format: str = "sha1"
    env: Mapping[str, str] = field(default_factory=dict, compare=False)
    shadowed: "Repo | None" = field(default=None, compare=False)  # the real repository, if this is its shadow
    answers: dict[object, bytes] | None = field(default=None, compare=False, repr=False)  # see `remembering`

    @property
    def is_partial_clone(self) -> bool:
        if self.shadowed:
            return self.shadowed.is_partial_clone
        return any((self.common_dir / "objects" / "pack").glob("*.promisor"))

    def git(self, *args: str, stdin: bytes | None = None, ok: tuple[int, ...] = (0,), silent: bool = False) -> bytes:
        """Run git, and return its output. An exit code outside `ok` is an error; with `silent`, so is a warning."""
        if self.answers is None or self.shadowed or args[0] not in _QUESTIONS:
            return self.start(*args, piped=stdin is not None).result(stdin, ok=ok, silent=silent)
        question = (args, stdin, ok, silent, *self.env.items())
        answer = self.answers.get(question)
        if answer is None:
            answer = self.start(*args, piped=stdin is not None).result(stdin, ok=ok, silent=silent)
            if len(self.answers) >= _MOST_ANSWERS_KEPT:
                self.answers.clear()
            if len(answer) <= _LARGEST_ANSWER_KEPT:
                self.answers[question] = answer
        return answer

    def remembering(self) -> "Repo":
        """A handle that spares git the questions that it has answered, and so may not notice a ref that moves.

        It is for one pass over many ranges of commits. Never write through it, nor read the index or the files.
        """
        return replace(self, answers={})

    def line(self, *args: str, stdin: bytes | None = None, ok: tuple[int, ...] = (0,)) -> str:
        """As `git`, for output that is text. The last newline is dropped."""
        return decode(self.git(*args, stdin=stdin, ok=ok)).removesuffix("\n")

    def start(self, *args: str, piped: bool = False) -> RunningGit:
        """Start git without waiting for it. With `piped`, it takes input."""
        env = {**_ENVIRONMENT, **self._locations(), **self.env}
        only_reads = args[0] in _ONLY_READING and "--local" not in args  # `config --local` writes
        handle = launch_git(self.root, [*_SETTING_FLAGS, *args], env, piped=piped, only_reads=only_reads)
        return RunningGit(self, args[0], handle)

    def with_env(self, **env: str) -> "Repo":
        return replace(self, env={**self.env, **env})

    def also_reading(self, *object_dirs: Path) -> "Repo":
        """A handle that finds objects in these folders too.

        Never write to the repository through it: git would skip an object that only they hold.
        """
        folders = [_quoted(path) for path in object_dirs]
        if known := self.env.get("GIT_ALTERNATE_OBJECT_DIRECTORIES"):
            folders.insert(0, known)
        return self.with_env(GIT_ALTERNATE_OBJECT_DIRECTORIES=os.pathsep.join(folders))

    def _locations(self) -> dict[str, str]:
        # Spelled out, so that neither an inherited variable nor `core.worktree` can point git elsewhere.
        locations = {
            "GIT_DIR": self.git_dir,
            "GIT_WORK_TREE": self.root,
            "GIT_INDEX_FILE": self.index_file,
            "GIT_OBJECT_DIRECTORY": self.common_dir / "objects",
        }
        if "GIT_COMMON_DIR" in os.environ:
            locations["GIT_COMMON_DIR"] = self.common_dir
        if "GIT_SHALLOW_FILE" in os.environ:
            locations["GIT_SHALLOW_FILE"] = self.common_dir / "shallow"
        return {name: str(path) for name, path in locations.items()}


def _quoted(path: Path) -> str:
    """In git's C-style quotes, so that a colon in it does not split a list of folders."""
    escaped = str(path).replace("\\", "\\\\").replace('"', '\\"')
    return f'"{escaped}"'


def worktree_root(folder: str | os.PathLike[str] = ".") -> Path:
    """The root of the worktree that holds `folder`. It runs no git."""
    if not os.path.isdir(folder):
        raise BoundError(f"{os.fspath(folder)} is not a folder.", "Give -C a folder inside the repository.")
    start = Path(os.path.realpath(folder))
    root = next((place for place in (start, *start.parents) if os.path.lexists(place / ".git")), None)
    if root is None:
        raise BoundError(
            f"{start} is not inside a git worktree.", "Run boundtui in a checkout, or name one with -C DIR."
        )
    return root


def open_repo(folder: str | os.PathLike[str] = ".") -> Repo:
    """The repository whose worktree holds `folder`."""
    root = worktree_root(folder)
    git_dir = git_folder_of(root)
    repo = Repo(root, git_dir, common_folder_of(git_dir), _index_under_review(git_dir))
    return replace(repo, object_format=repo.line("rev-parse", "--show-object-format"))


def _index_under_review(git_dir: Path) -> Path:
    """Inside a hook, git names the index that it is about to commit. Another repository's index is not ours."""
    given = os.environ.get("GIT_INDEX_FILE")
    if given and os.path.isfile(given):
        index = Path(os.path.realpath(given))
        if index.parent == Path(os.path.realpath(git_dir)) or not (index.parent / "HEAD").exists():
            return index
    return git_dir / "index"


def split_nul(output: bytes) -> list[str]:
    return decode(output).split("\0")[:-1]


def join_nul(items: list[str]) -> bytes:
    return encode("".join(f"{item}\0" for item in items))
