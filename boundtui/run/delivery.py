"""From an agent's workspace to a commit and a branch. As a script, it does that for a boundtui that was killed."""

import os
import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import boundtui
from boundtui.errors import BoundError
from boundtui.repo import revisions
from boundtui.repo.changes.start import start_at
from boundtui.repo.export.changes import changed_in, ignored_among, store_files
from boundtui.repo.git import Repo, open_repo
from boundtui.repo.objects import FILE, Tree, TreeEntry, blob_id
from boundtui.repo.worktree.untracked import is_cache
from boundtui.repo.writing import commit_tree, create_branches, free_branch_name, write_blob, write_tree
from boundtui.run.records import RunRecord, WorkspaceManifest, list_runs, load_manifest, load_run, run_folder, save_run
from boundtui.sets.bounds import SESSIONS_FOLDER
from boundtui.sets.entries import normalise_path
from boundtui.text import visible
from boundtui.verify.outcome import AgentEnding
from boundtui.verify.receipts import MOST_KEPT
from boundtui.workspace.scratch import lock_folder, remove_folder, unlock_folders

# Always frozen, so whatever lands here is a leak in any later review, on any machine.
SET_ASIDE = f"{SESSIONS_FOLDER}/set-aside"
_SECRET = b"The agent wrote a secret, or a copy of one, at this path. Its content was not kept.\n"
_GITS_OWN = re.compile(r"(?i)(?:^|[/\\])(?:\.git|git~1)[. ]*(?:$|[/\\:])")


def commit_work(repo: Repo, run: RunRecord, given: WorkspaceManifest) -> RunRecord:
    """The launch's whole tree with the agent's changes, as a commit after any earlier attempt's."""
    root = given.laid.root
    unlock_folders(root.parent)
    if root.is_symlink() or not root.is_dir():
        tree = revisions.tree_of(repo, run.commit or run.base)
        run = replace(run, ending=replace(run.ending, stopped="The agent removed its own workspace."))
    else:
        edits, dropped = _edits(repo, run, given)
        tree, run = write_tree(repo, run.base, edits), replace(run, dropped=dropped)
    if run.commit and tree == revisions.tree_of(repo, run.commit):
        return save_run(repo.root, run)
    sets = run.trusted.sets
    title = visible(": ".join(filter(None, (sets.ticket, sets.goal.strip().partition("\n")[0]))))[:100]
    message = f"{title or 'Work of an agent'}\n\nAttempt {max(run.attempts, 1)} by {visible(Path(run.command[0]).name)}"
    commit = commit_tree(repo, tree, [run.commit or run.base], f"{message}, under boundtui run.\n")
    return save_run(repo.root, replace(run, commit=commit))


def _edits(repo: Repo, run: RunRecord, given: WorkspaceManifest) -> tuple[dict[str, TreeEntry | None], list[str]]:
    bounds, laid = run.trusted.sets.bounds(run.sets_path), given.laid
    rules, whole = start_at(repo, run.base).rules, Tree(repo, run.base).entries
    named = {entry.path for entries in (bounds.write, bounds.companions, bounds.frozen) for entry in entries.literals()}

    def counts(path: str) -> bool:
        return path in whole or bounds.is_secret(path) or bounds.is_sets_file(path) or normalise_path(path) in named

    changed, passed_over = changed_in(repo, laid, rules, lent=given.lent, counts=counts)
    copies = set(given.secret_ids) - {blob_id(repo, b"")} - {entry.id for entry in laid.files.values()}
    secret = {path for path, entry in changed.items() if bounds.is_secret(path) or (entry and entry.id in copies)}
    files = {path: entry for path, entry in changed.items() if entry and path not in secret}
    stored = store_files(repo, laid.root, files, rules)
    ignored = ignored_among(repo, rules, [path for path in changed if path not in whole and not _GITS_OWN.search(path)])
    edits: dict[str, TreeEntry | None] = {}
    for path in changed:
        entry = TreeEntry(FILE, write_blob(repo, _SECRET)) if path in secret else stored.get(path)
        hidden = path in whole and path not in laid.files
        # Checking the branch out would overwrite the user's own ignored file without a word.
        users = path in ignored and os.path.lexists(repo.root / path) and not bounds.is_writable(path)
        unholdable = _GITS_OWN.search(path) or (entry and not entry.is_file and path.lower().endswith(".gitmodules"))
        if path in secret or users or unholdable or (hidden and entry == whole[path]):
            aside = re.sub(r"(?i)(git)(?=~1|[. ]*[/\\:])", r"\1_", f"{SET_ASIDE}/{path}.aside")
            edits[aside] = TreeEntry(FILE, entry.id if entry else write_blob(repo, b"The agent deleted this file.\n"))
        else:
            edits[path] = entry
    return edits, sorted(path for path in passed_over if bounds.is_writable(path) and not is_cache(laid.root, path))


def deliver(repo: Repo, run: RunRecord) -> RunRecord:
    """Only once the branch exists does the workspace go."""
    slug = re.sub(r"[^A-Za-z0-9_]+", "-", str(run.sets.get("ticket", "")))[:60].strip("-") or "run"
    for tries_left in (2, 1, 0):  # another run may take the name first
        name = free_branch_name(repo, f"boundtui/{slug}")
        try:
            create_branches(repo, {name: run.commit})
            break
        except BoundError:
            if not tries_left:
                raise
    run = save_run(repo.root, replace(run, branch=name))
    (run_folder(repo.root, run.id) / "given.json").unlink(missing_ok=True)
    remove_folder(Path(run.workspace).parent)
    for old in [one for one in list_runs(repo.root) if one.branch][MOST_KEPT:]:
        remove_folder(run_folder(repo.root, old.id))
    return run


def rescue(repo: Repo, id: str, *, wait: bool) -> RunRecord | None:
    """Deliver a run that its boundtui did not. None when there is nothing to do, or it is still going."""
    run = load_run(repo.root, id)
    try:
        lock = None if run.branch else lock_folder(Path(run.workspace).parent, wait=wait)
    except FileNotFoundError:
        run = load_run(repo.root, id)
        return deliver(repo, run) if run.commit and not run.branch else None
    if lock is None:
        return None
    try:
        run = load_run(repo.root, id)
        if run.branch:
            return None
        run = replace(
            run, ending=AgentEnding(stopped="boundtui itself was ended during the run; the work so far was kept.")
        )
        return deliver(repo, commit_work(repo, run, load_manifest(repo.root, run)))
    finally:
        os.close(lock)


def rescue_all(repo: Repo) -> Iterator[str]:
    """For when the machine went down as well. Yields what to tell the user."""
    for run in [run for run in list_runs(repo.root) if not run.branch]:
        try:
            if rescued := rescue(repo, run.id, wait=False):
                yield f"An earlier run was cut short. Its work is now on the branch {rescued.branch}."
        except BoundError as error:
            yield f"An earlier run's work is still in {run.workspace}: {error}"


@contextmanager
def deliver_if_killed(repo: Repo, run: RunRecord) -> Iterator[None]:
    """A shell waits on a pipe. If that closes without a word, boundtui is dead and it becomes the rescuer."""
    python = [sys.executable, "-P", "-m", __name__, str(repo.root), run.id]
    env = os.environ | {"PYTHONPATH": str(Path(boundtui.__file__).parent.parent)}
    quiet = subprocess.DEVNULL
    waiter = subprocess.Popen(
        ["/bin/sh", "-c", 'read -r line || exec "$@"', "sh", *python],
        cwd="/",
        env=env,
        stdin=subprocess.PIPE,
        stdout=quiet,
        stderr=quiet,
        start_new_session=True,
    )
    try:
        yield
    finally:
        with suppress(BrokenPipeError):
            waiter.communicate(b"done\n")


if __name__ == "__main__":
    rescue(open_repo(sys.argv[1]), sys.argv[2], wait=True)
