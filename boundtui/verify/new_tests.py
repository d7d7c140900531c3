"""Running the change's tests on the base's source. A test that passes there does not show a fix."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import chain

from boundtui.findings.model import MAX_ANALYSED_BYTES
from boundtui.findings.testmodel.suites import Suite
from boundtui.languages.registry import grammar_of
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry, read_blobs
from boundtui.text import file_text
from boundtui.verify.changed_files import TrialFile
from boundtui.verify.evidence import NewTests
from boundtui.verify.failures import cannot_load, failed_tests, how_it_failed, stopped_early
from boundtui.verify.receipts import Receipt
from boundtui.verify.trials import Edits, Trials

_PLACEHOLDER = re.compile(r"[$%{]")  # in a name that the runner fills in, and so prints differently


def try_new_tests(trials: Trials, objects: Repo, files: Iterable[TrialFile]) -> NewTests:
    with_tests = [file for file in files if file.kind == "test" or file.tests_changed]
    if not any(file.after for file in with_tests):
        return NewTests("none")
    edits = _only_the_tests(with_tests)
    if not edits:  # they are all inside new source files, which the base does not build
        return NewTests("unknown")

    names_by_path = _changed_tests(objects, [file for file in with_tests if file.kind == "test" or file.with_old_code])
    found = _run_on_base(trials, edits, names=list(dict.fromkeys(chain.from_iterable(names_by_path.values()))))
    if found.result != "fail_on_base":
        return found
    paths = [file.path for file in with_tests if file.after]
    return replace(found, failing_files=_files_holding(found.failing, paths, names_by_path))


def _run_on_base(trials: Trials, edits: Edits, names: Sequence[str]) -> NewTests:
    """It stops at the first check that names a failing test."""
    base = trials.receipts_of("base")

    def read(receipt: Receipt) -> NewTests:
        return _read_receipt(receipt, base.get(receipt.check), names)

    purpose = "the base with the change's tests"
    receipts = trials.run(trials.base_with(edits), purpose, lambda receipt: bool(read(receipt).failing))
    flaky = trials.flaky
    results = [read(receipt) for receipt in receipts.values() if receipt.check not in flaky]
    if failures := [result for result in results if result.result == "fail_on_base"]:
        return failures[-1]
    if len(results) < len(trials.checks) or any(result.result == "unknown" for result in results):
        return NewTests("unknown")
    return NewTests("pass_on_base", passing=max((result.passing for result in results), key=len))


def _only_the_tests(files: Sequence[TrialFile]) -> dict[str, TreeEntry | None]:
    edits: dict[str, TreeEntry | None] = {}
    for file in files:
        if file.kind == "test":
            edits[file.path] = file.after
        elif file.with_old_code:
            edits[file.old_path] = file.with_old_code
    return edits


def _files_holding(
    tests: Sequence[str], paths: Sequence[str], names_by_path: Mapping[str, Sequence[str]]
) -> tuple[str, ...]:
    """Those of the `paths` that the tests are in or may need: all but the ones known to hold only other tests."""
    holding = [path for path in paths if any(_is_one_of(test, names_by_path.get(path, ())) for test in tests)]
    holding += [path for path in paths if any(test.startswith(path) for test in tests)]
    if not holding:
        return tuple(paths)
    return tuple(path for path in paths if path in holding or not names_by_path.get(path))


def _read_receipt(receipt: Receipt, base: Receipt | None, names: Sequence[str]) -> NewTests:
    """What one check says of the change's tests. Where the base is red already, it must name what failed."""
    if receipt.passed:
        return NewTests("pass_on_base", passing=_passing(receipt, names, failing=[]))
    if not receipt.failed or base is None or not base.has_result:
        return NewTests("unknown")

    failed = failed_tests(receipt)
    failed_before = failed_tests(base) if base.failed else []
    failing = [test for test in failed if test not in failed_before or _is_one_of(test, names)]
    if base.failed and not failed_before:
        failing = [test for test in failing if _is_one_of(test, names)]
    newly_unloadable = cannot_load(receipt) and not cannot_load(base)
    if base.passed or failing or newly_unloadable:
        return NewTests(
            "fail_on_base",
            check=receipt.check,
            failure=how_it_failed(receipt, base),
            failing=tuple(failing),
            passing=_passing(receipt, names, failing),
        )
    if failed and failed_before and not stopped_early(receipt):
        return NewTests("pass_on_base", passing=_passing(receipt, names, failing=[]))
    return NewTests("unknown")


def _passing(receipt: Receipt, names: Sequence[str], failing: Sequence[str]) -> tuple[str, ...]:
    """The change's tests that passed. Without JUnit XML, they are those that a whole run does not name as failed."""
    others = [name for name in names if not any(_is_one_of(test, [name]) for test in failing)]
    if receipt.tests:
        return tuple(test for test, result in receipt.tests.items() if result == "passed" and _is_one_of(test, others))
    if receipt.failed and (stopped_early(receipt) or not failed_tests(receipt)):
        return ()
    return tuple(name for name in others if receipt.passed or not _PLACEHOLDER.search(name))


def _is_one_of(test: str, names: Iterable[str]) -> bool:
    """Whether the runner's name for a test, with its file, class or parameters, is for one of these tests."""
    return any(re.search(rf"(?:^|::|[>›] |\.){re.escape(name)}(?:$|[\[/(]| \(|::)", test) for name in names)  # noqa: RUF001


def _changed_tests(objects: Repo, files: Sequence[TrialFile]) -> dict[str, list[str]]:
    """By path, the tests that are new or were rewritten, in the languages that boundtui can parse."""
    parsed = [file for file in files if grammar_of(file.path)]
    ids = [entry.id for file in parsed for entry in (file.original, file.after) if entry and entry.is_file]
    blobs = read_blobs(objects, ids, MAX_ANALYSED_BYTES)
    names = {}
    for file in parsed:
        old = set(_tests_in(file.path, file.original, blobs))
        new = _tests_in(file.path, file.after, blobs)
        names[file.path] = [name for name, meaning in new if name and (name, meaning) not in old]
    return names


def _tests_in(path: str, entry: TreeEntry | None, blobs: Mapping[str, bytes]) -> Iterator[tuple[str, str]]:
    """Each test's name, and its code in a form that layout does not change."""
    grammar = grammar_of(path)
    if grammar and entry and entry.id in blobs:
        for case in Suite(path, file_text(blobs[entry.id]), grammar).tests:
            yield case.name, " ".join(node.key for node in (case.node, *case.marks))
