"""What the import graph says about a session: who uses its write set, and who calls what it changed."""

from collections.abc import Callable

from boundtui.codegraph.callers import ChangedFunction, untouched_callers
from boundtui.codegraph.codebase import Codebase
from boundtui.codegraph.files import MOST_BYTES
from boundtui.codegraph.neighbours import consumers_of
from boundtui.codegraph.sources import codebase_of_tree, codebase_on_disk
from boundtui.languages.outline import changed_symbols
from boundtui.languages.parsing import outline_of
from boundtui.languages.registry import affects_imports, grammar_of, has_readable_imports
from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import normalise_path
from boundtui.text import file_text
from boundtui.verdict.review import Change, Review


def consumers_for_brief(repo: Repo, bounds: Bounds) -> dict[str, list[str]]:
    """For each writable file that has any, the files outside the write set that use it."""
    paths = list_files(repo)[0]
    writable = [path for path in paths if bounds.write.holder(normalise_path(path)) and bounds.set_of(path) == "write"]
    return consumers_of(writable, codebase_on_disk(repo, paths, bounds.is_secret))


def codebase_at_start(review: Review) -> Codebase:
    """The codebase that the change is measured from, with the edits that were made before the seal."""
    contents = review.contents
    is_secret = review.bounds.is_secret
    edits: dict[str, bytes | None] = {}
    to_read = []
    for path in contents.start.edits():
        entry = contents.entry_at_start(path)
        edits[path] = b"" if entry else None  # of most files, the graph only needs to know that they exist
        if entry and entry.is_file and affects_imports(path) and not is_secret(path):
            to_read.append((path, PathVersion("commit", entry)))
    if to_read:
        for (path, _), content in zip(to_read, contents.read(to_read, MOST_BYTES), strict=True):
            edits[path] = content.data or b""
    return codebase_of_tree(contents.tree, is_secret, edits)


def may_have_callers(change: Change) -> bool:
    """Whether the file had code that others may call. The old end of a rename is left to the new one."""
    had_code = bool(change.old_path or change.difference.before) and not change.new_path
    return had_code and not change.withheld and has_readable_imports(change.path)


def callers_left_alone(review: Review, change: Change, at_start: Callable[[], Codebase]) -> list[ChangedFunction]:
    """The functions that a change edited or removed, and their callers in the files that did not change.

    `at_start` is called only if there are such functions, since it lists every file.
    """
    ((before, after),) = review.sides([change], MOST_BYTES)
    if before.unread or after.unread:
        return []
    old_path = change.old_path or change.path
    old = outline_of(file_text(before.data or b""), grammar_of(old_path) or grammar_of(change.path) or "")
    new = outline_of(file_text(after.data or b""), grammar_of(change.path) or "")
    if old is None or new is None or not any(symbol.callable for symbol in changed_symbols(old, new)):
        return []
    touched = {other.path for other in review.changes}
    return untouched_callers(old_path, at_start(), new, touched)
