"""The files in which two trees differ, each with its kind, and the versions of them that the extra runs need."""

from dataclasses import dataclass, replace

from boundtui.languages.inline_blocks import code_only, may_have_inline_tests, with_tests_of
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, diff_trees, read_blobs
from boundtui.repo.writing import write_blob
from boundtui.text import file_text
from boundtui.verdict.review import Review
from boundtui.verify.file_kinds import FileKind, is_manifest, kind_by_path, kind_of_manifest


@dataclass(frozen=True)
class TrialFile:
    """One path that differs between the base and the change."""

    path: str
    kind: FileKind
    before: TreeEntry | None
    after: TreeEntry | None
    old_path: str  # where it was at the base: its own path, unless it was renamed
    original: TreeEntry | None  # what was at `old_path`
    # Only where its inline tests changed:
    with_old_tests: TreeEntry | None = None  # the new code, with the base's tests
    with_old_code: TreeEntry | None = None  # the base's code, with the new tests; None for a new file
    tests_changed: bool = False

    @property
    def is_test_or_runner(self) -> bool:
        """Whether it is a test, its data or the runner."""
        return self.kind in ("test", "runner")


def changed_files(review: Review, objects: Repo, base: str, changed: str) -> dict[str, TrialFile]:
    """By path. New blobs go wherever `objects` puts them."""
    pairs = diff_trees(objects, base, changed)
    old_paths = {change.path: change.old_path for change in review.changes if change.old_path in pairs}
    ids = []
    for path, entries in pairs.items():
        if is_manifest(path) or may_have_inline_tests(path):
            ids += [entry.id for entry in entries if entry and entry.is_file]
    blobs = read_blobs(objects, ids)

    files = {}
    for path, (before, after) in pairs.items():
        old_path = old_paths.get(path) or path
        file = TrialFile(path, kind_by_path(review, path), before, after, old_path, original=pairs[old_path][0])
        old, new = (blobs.get(entry.id, b"") if entry else b"" for entry in (file.original, after))
        if file.kind == "runner" and is_manifest(path):
            file = replace(file, kind=kind_of_manifest(path, file_text(old), file_text(new)))
        elif file.kind == "source" and may_have_inline_tests(path) and after and after.is_file:
            file = _with_inline_tests_apart(file, objects, _source_text(old), _source_text(new))
        files[path] = file
    return files


def _with_inline_tests_apart(file: TrialFile, objects: Repo, old: str, new: str) -> TrialFile:
    with_old_tests = with_tests_of(file.path, new, old)
    if with_old_tests == new:
        return file

    def store(text: str, like: TreeEntry | None) -> TreeEntry | None:
        return TreeEntry(like.mode, write_blob(objects, text.encode())) if like else None

    if file.before and code_only(file.path, old) == code_only(file.path, new):
        return replace(file, kind="test", tests_changed=True, with_old_tests=file.before, with_old_code=file.after)
    return replace(
        file,
        tests_changed=True,
        with_old_tests=store(with_old_tests, file.after),
        with_old_code=store(with_tests_of(file.path, old, new), file.original),
    )


def _source_text(data: bytes) -> str:
    """A byte order mark is kept. Bytes that are not UTF-8 become U+FFFD, as they do for Node; Rust refuses them."""
    return data.decode(errors="replace")
