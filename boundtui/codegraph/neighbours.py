"""A file's neighbours: who uses it, what it uses, and which tests reach it."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

from boundtui.codegraph.codebase import Codebase, Use
from boundtui.codegraph.names import module_name, subject_name
from boundtui.codegraph.subjects import is_named_after
from boundtui.languages.registry import has_readable_imports
from boundtui.languages.testfiles import is_test_code, is_test_file

_MOST_STEPS = 2
# Behind a file with more users than this, every test reaches it and the list would say nothing.
_WIDEST_STEP = 25
# A write set wider than this is no ticket, and its users would be most of the repository.
_MOST_WRITABLE = 100


@dataclass(frozen=True)
class ReachingTest:
    """A test that exercises a file: directly, or `through` another."""

    test: str
    through: str = ""


@dataclass(frozen=True)
class Neighbours:
    """The files around one file. `parsed` is false if its imports are not read: empty lists then mean "not known"."""

    path: str
    consumers: tuple[Use, ...]
    dependencies: tuple[Use, ...]
    tests: tuple[ReachingTest, ...]
    parsed: bool


def neighbours_of(path: str, codebase: Codebase) -> Neighbours:
    """A file's neighbours, with the tests that use the file itself or are named after it."""
    uses = [use for use in codebase.consumers([path]) if use.kind != "mod"]
    uses.sort(key=lambda use: use.kind == "guess")
    name = module_name(path).lstrip("_")
    holding_name = [other for other in codebase.files.paths if name in other]  # a quick way to rule most files out
    tests = _tests_named_after([path], holding_name, codebase)[path]
    tests.update(use.user for use in uses if is_test_file(use.user))
    return Neighbours(
        path=path,
        consumers=tuple(use for use in uses if not is_test_file(use.user)),
        dependencies=tuple(codebase.uses([path])),
        tests=tuple(map(ReachingTest, sorted(tests))),
        parsed=has_readable_imports(path),
    )


def with_further_tests(near: Neighbours, codebase: Codebase) -> Neighbours:
    """Adds the tests that reach the file through its consumers. It takes more searches, so it is a step of its own."""
    tests = {reach.test: reach for reach in near.tests}
    for reach in _further_tests(near, codebase):
        tests.setdefault(reach.test, reach)
    direct_first = sorted(tests.values(), key=lambda reach: (bool(reach.through), reach.test))
    return replace(near, tests=tuple(direct_first))


def _further_tests(near: Neighbours, codebase: Codebase) -> list[ReachingTest]:
    """The tests of the file's consumers. Only if it still has none, those of their consumers in turn."""
    seen = {near.path} | {use.user for use in near.consumers}
    # Each file of this step, with the direct consumer through which it reaches the file.
    step = {use.user: use.user for use in near.consumers if use.kind != "guess"}
    for _ in range(_MOST_STEPS):
        # The users of an index file were found with the file's own.
        step = {user: via for user, via in step.items() if not codebase.reexports.is_only_an_index(user)}
        if not step or len(step) > _WIDEST_STEP:
            break
        uses = list(filter(_is_real_use, codebase.consumers(list(step))))
        tests = list(_tests_among_users(uses, step, skip_widely_tested=bool(near.tests)))
        if tests or near.tests:
            return tests
        step = {use.user: step[use.used] for use in uses if use.user not in seen}
        seen.update(step)
    return []


def _tests_among_users(uses: Sequence[Use], via: Mapping[str, str], skip_widely_tested: bool) -> Iterator[ReachingTest]:
    by_tests = [use for use in uses if is_test_file(use.user)]
    test_counts = Counter(use.used for use in by_tests)
    for use in by_tests:
        if not skip_widely_tested or test_counts[use.used] <= _WIDEST_STEP:
            yield ReachingTest(use.user, through=via[use.used])


def _is_real_use(use: Use) -> bool:
    """False for a guess, and for the mere declaration of a module."""
    return use.kind not in ("mod", "guess")


def consumers_of(paths: Collection[str], codebase: Codebase) -> dict[str, list[str]]:
    """For each path that has any: the files outside `paths`, tests aside, that surely use it."""
    wanted = frozenset(paths)
    if len(wanted) > _MOST_WRITABLE:
        return {}
    consumers: dict[str, list[str]] = {}
    for use in codebase.consumers(sorted(wanted)):
        if _is_real_use(use) and use.user not in wanted and not is_test_code(use.user):
            consumers.setdefault(use.used, []).append(use.user)
    return consumers


def tests_of(paths: Sequence[str], tests: Collection[str], codebase: Codebase) -> dict[str, list[str]]:
    """For each path that has any: those of `tests` that use it or are named after it."""
    among = frozenset(tests)
    if not among:
        return {}
    tests_by_path = _tests_named_after(paths, among, codebase)
    for use in codebase.consumers(paths, among):
        if use.kind != "guess":
            tests_by_path[use.used].add(use.user)
    return {path: sorted(reaching) for path, reaching in tests_by_path.items() if reaching}


def _tests_named_after(paths: Sequence[str], candidates: Collection[str], codebase: Codebase) -> dict[str, set[str]]:
    """For each path, the test files among the candidates that are named after it."""
    paths_by_name: dict[str, list[str]] = {}
    for path in paths:
        if not is_test_code(path):
            paths_by_name.setdefault(module_name(path).lstrip("_"), []).append(path)
    tests_by_path: dict[str, set[str]] = {path: set() for path in paths}
    for test in filter(is_test_file, candidates):
        for path in paths_by_name.get(subject_name(test).lstrip("_"), ()):
            if is_named_after(path, test, codebase):
                tests_by_path[path].add(test)
    return tests_by_path
