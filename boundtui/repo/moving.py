"""Adding one commit to an existing branch, which may be checked out."""

from contextlib import ExitStack, suppress
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.paths import folders_above
from boundtui.repo.changes.compare import Baseline, differences_to_worktree
from boundtui.repo.changes.start import start_at
from boundtui.repo.changes.worktree_state import read_worktree
from boundtui.repo.git import GitError, Repo, open_repo
from boundtui.repo.objects import FILE, Tree, TreeEntry, blob_id
from boundtui.repo.revisions import require_head
from boundtui.repo.worktree.editing import remove_file, stage
from boundtui.repo.writing import commit_files
from boundtui.storage.files import write_atomically
from boundtui.text import decode, some


def clean_checkout_of(repo: Repo, branch: str, remedy: str = "Commit or stash them first.") -> Repo | None:
    """The worktree, this one or another, that has the branch checked out. It is an error unless that is clean."""
    if _is_being_rebased(repo, branch):
        raise BoundError(f"{branch} is being rebased.", "Finish the rebase, or end it with `git rebase --abort`.")
    folder = repo.line("for-each-ref", "--format=%(worktreepath)", f"refs/heads/{branch}")
    if not folder or not Path(folder, ".git").exists():
        return None
    checkout = open_repo(folder)
    if uncommitted := _uncommitted_paths(checkout):
        raise BoundError(
            f"{branch} is checked out in {checkout.root}, and has uncommitted changes: {some(uncommitted)}.",
            remedy,
        )
    return checkout


def add_file_to_branch(
    repo: Repo, branch: str, tip: str, path: str, data: bytes, message: str, replaces: str | None = None
) -> str:
    """Commit a new file on top of `tip`, and move the branch there with its checkout. On failure nothing changes.

    `replaces` is a file that the commit deletes.
    """
    checkout = clean_checkout_of(repo, branch)
    commit = commit_files(repo, tip, new_file(path, data, replaces), message)
    with ExitStack() as undo:
        if checkout:
            write_new_file(checkout.root, path, data)
            undo.callback(remove_file, checkout.root, path)
            stage(checkout, {path: TreeEntry(FILE, blob_id(repo, data))})
            undo.callback(stage, checkout, {path: None})
        if checkout and replaces:
            stage(checkout, {replaces: None})
            undo.callback(stage, checkout, dict(Tree(repo, tip).under(replaces)))
        _move_branch(checkout or repo, branch, tip, commit, message.partition("\n")[0])
        undo.pop_all()
    if checkout and replaces:
        remove_file(checkout.root, replaces)
    return commit


def new_file(path: str, data: bytes, replaces: str | None) -> dict[str, bytes | None]:
    """The files for `commit_files`."""
    if replaces is None:
        return {path: data}
    return {replaces: None, path: data}


def set_upstream(repo: Repo, branch: str, ref: str) -> None:
    """Have a branch track a remote one, if git can: a ref may have been fetched by hand, from no remote."""
    with suppress(GitError):
        repo.git("branch", "--quiet", f"--set-upstream-to={ref}", "--", branch)


def write_new_file(root: Path, path: str, data: bytes) -> None:
    """Write into the worktree, and never through a link, which the change could have pointed anywhere."""
    for folder in filter(None, folders_above(path)):
        if (root / folder).is_symlink() or (root / folder).is_file():
            raise BoundError(f"{folder} is a link or a file, so {path} cannot be written.", "Make it a plain folder.")
    write_atomically(root / path, data)


def _move_branch(repo: Repo, branch: str, old: str, new: str, why: str) -> None:
    try:
        repo.git("update-ref", "-m", why, f"refs/heads/{branch}", new, old)
    except GitError as error:
        raise BoundError(
            f"{branch} was left as it is: {' '.join(error.said.split()).rstrip('.')}.",
            "If it gained a commit meanwhile, read that one too, and try again.",
        ) from error


def _uncommitted_paths(checkout: Repo) -> list[str]:
    start = start_at(checkout, require_head(checkout))
    with read_worktree(checkout, start) as reader:
        now = reader.finish()
    baseline = Baseline(start, {}, is_secret=lambda path: False)
    return [difference.path for difference in differences_to_worktree(checkout, baseline, now)]


def _is_being_rebased(repo: Repo, branch: str) -> bool:
    """Meanwhile git has HEAD detached, so no worktree names the branch."""
    files = [*repo.common_dir.glob("rebase-*/head-name"), *repo.common_dir.glob("worktrees/*/rebase-*/head-name")]
    return any(decode(file.read_bytes()).strip() == f"refs/heads/{branch}" for file in files)
