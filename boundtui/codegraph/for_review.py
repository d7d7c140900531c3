"""The graph, asked about a session: who uses its write set, and who calls what it changed."""

from boundtui.codegraph.callers import ChangedFunction, untouched_callers
from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES
from boundtui.codegraph.neighbours import consumers_of
from boundtui.codegraph.sources import codebase_of_tree, codebase_on_disk
from boundtui.languages.parsing import outline_of
from boundtui.languages.registry import affects_imports, grammar_of, has_readable_imports
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.verdict.review import Change, Review


def consumers_for_brief(repo: Repo, bounds: Bounds) -> dict[str, list[str]]:
    """For each writable file that has any, the files outside the write set that use it."""
    paths = list_files(repo)[0]
    writable = [path for path in paths if bounds.write.holder(normalise_path(path)) and bounds.set_of(path) == "write"]
    return consumers_of(writable, codebase_on_disk(repo, paths, bounds.is_secret))


def codebase_at_start(review: Review) -> Codebase:
    """With the edits made before the seal, which the change is measured from."""
    contents, is_secret = review.contents, review.judges.is_secret
    entries = {path: contents.entry_at_start(path) for path in contents.start.edits()}
    edits: dict[str, bytes | None] = {path: b"" if entry else None for path, entry in entries.items()}
    wanted = [
        (path, PathVersion("commit", entry))
        for path, entry in entries.items()
        if entry and entry.is_file and affects_imports(path) and not is_secret(path)
    ]
    for (path, _), content in zip(wanted, contents.read(wanted, MOST_BYTES) if wanted else (), strict=True):
        edits[path] = content.data or b""
    return codebase_of_tree(contents.tree, is_secret, edits)


def may_have_callers(change: Change) -> bool:
    """The old end of a rename is left to the new one."""
    had_code = bool(change.old_path or change.difference.before) and not change.new_path
    return had_code and not change.withheld and has_readable_imports(change.path)


def callers_left_alone(review: Review, change: Change, at_start: Codebase) -> list[ChangedFunction]:
    ((_, after),) = review.sides([change], MOST_BYTES)
    outline = outline_of((after.data or b"").decode("utf-8-sig", "replace"), grammar_of(change.path) or "")
    if after.unread or outline is None:
        return []
    return untouched_callers(change.old_path or change.path, at_start, outline, {one.path for one in review.changes})
