"""The scoring tests that cannot be put in a workspace. Checks that pass without them prove nothing."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from functools import partial

from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import name_of, stem_of
from boundtui.repo.changes.start import Start
from boundtui.repo.export.left_out import ignored_files, submodule_contents
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import Bounds
from boundtui.sets.scoring import is_frozen_test, is_surely_a_test
from boundtui.sets.secrets import is_secret_name
from boundtui.text import count, some
from boundtui.verify.receipts import MissingTests
from boundtui.workspace.project_files import is_vendored

_OR_DOES_NOT_SCORE = 'If it does not score the change, leave it out of "scoring_tests".'


def find_missing_tests(
    repo: Repo,
    start: Start,
    tree: Tree,
    all_bounds: Sequence[Bounds],
    *,
    secrets: Iterable[str],
    from_disk: bool,
    changed: Collection[str] = (),
) -> list[MissingTests]:
    """What a workspace of `tree` lacks, once the `secrets` are out of it.

    With `from_disk`, the start was the files in the checkout, and so an ignored test belongs to it too,
    unless it is one of the `changed` paths.
    """
    submodules = dict(submodule_contents(repo.root, tree))
    withheld = [*secrets]
    for bounds in all_bounds:
        withheld += _secrets_outside_the_tree(bounds, start, submodules.values())
    empty = [path for path, files in submodules.items() if files is None]
    dirty = [path for path, layers in start.earlier.items() if layers.file and layers.file.entry.is_dirty_submodule]

    missing: list[MissingTests] = []
    for bounds in all_bounds:
        missing += _secret_tests(bounds, withheld)
        missing += _empty_submodules([path for path in empty if _may_hold_tests(bounds, path, tree.paths)])
        missing += _dirty_submodules([path for path in dirty if _holds_tests(bounds, path, submodules.get(path))])
        if from_disk:
            missing += _ignored_tests(repo, start, bounds, tree, changed)
    return list(dict.fromkeys(missing))


def name_tests(paths: Collection[str]) -> str:
    """The start of a sentence: "The scoring test tests/a.py is"."""
    if len(paths) == 1:
        return f"The scoring test {some(sorted(paths))} is"
    return f"{count(len(paths), 'scoring test')}, {some(sorted(paths))}, are"


def _secrets_outside_the_tree(bounds: Bounds, start: Start, submodules: Iterable[list[str] | None]) -> list[str]:
    paths = [path for path, layers in start.earlier.items() if layers.file]
    for files in submodules:
        paths += [path for path in files or () if not is_vendored(path)]
    return bounds.secrets_among(paths)


def _secret_tests(bounds: Bounds, secrets: Sequence[str]) -> Iterator[MissingTests]:
    """A key or a `.env` that merely lies in a folder of scoring tests is no test."""
    scoring = {path for path in secrets if bounds.scores(path)}
    if tests := [path for path in scoring if is_surely_a_test(bounds, path) or not is_secret_name(path)]:
        yield MissingTests(
            f"{name_tests(tests)} secret, and so in no workspace.",
            f'If a test holds no secret, add "!{min(tests)}" to "secrets". {_OR_DOES_NOT_SCORE}',
        )


def _empty_submodules(paths: Sequence[str]) -> Iterator[MissingTests]:
    if paths:
        yield MissingTests(
            f"The scoring tests in the submodule {some(paths)} are in no workspace: this checkout lacks its commit.",
            f"Run `git submodule update --init --recursive`, or fetch in the submodule. {_OR_DOES_NOT_SCORE}",
        )


def _dirty_submodules(paths: Sequence[str]) -> Iterator[MissingTests]:
    if paths:
        yield MissingTests(
            f"The submodule {some(paths)} holds scoring tests, and its uncommitted edits are in no workspace.",
            "Commit or discard them in the submodule, then start again.",
        )


def _ignored_tests(
    repo: Repo, start: Start, bounds: Bounds, tree: Tree, changed: Collection[str]
) -> Iterator[MissingTests]:
    """A test that was compiled from one in the tree, as `a.test.js` is from `a.test.ts`, is not missing."""
    found = ignored_files(repo, partial(is_frozen_test, bounds))
    found.update(start.ignored_tests)  # no verdict sees one that was deleted since the seal
    if not found:  # the usual case, in which the tree need not be listed
        return
    found.difference_update(tree.paths, changed)
    sources = {name_of(path) for path in tree.paths if is_test_file(path)}
    source_stems = {stem_of(name) for name in sources}
    if tests := [path for path in found if name_of(path) in sources or stem_of(path) not in source_stems]:
        yield MissingTests(
            f"{name_tests(tests)} ignored by git, and so in no workspace.",
            f"Add it with `git add --force`, then start again. {_OR_DOES_NOT_SCORE}",
        )


def _holds_tests(bounds: Bounds, submodule: str, files: Sequence[str] | None) -> bool:
    if bounds.scores(submodule):
        return True
    return _is_frozen_and_ours(bounds, submodule) and any(map(bounds.scores, files or ()))


def _may_hold_tests(bounds: Bounds, submodule: str, paths: Sequence[str]) -> bool:
    """For a submodule whose files are unknown. It may, if a test named like the others would score there."""
    if bounds.scores(submodule) or bounds.scores(f"{submodule}/"):
        return True
    if not _is_frozen_and_ours(bounds, submodule):
        return False
    names = {name_of(path) for path in paths if bounds.scores(path)}
    return any(bounds.scores(f"{submodule}/{name}") for name in names)


def _is_frozen_and_ours(bounds: Bounds, submodule: str) -> bool:
    """The tests of a library in `vendor/` do not score this repository's changes."""
    is_frozen = "frozen" in (bounds.set_of(submodule), bounds.set_of(f"{submodule}/"))
    return is_frozen and (is_test_code(f"{submodule}/") or not is_vendored(f"{submodule}/"))
