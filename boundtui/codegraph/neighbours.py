"""A file is not the system: who uses it, what it uses, and which tests reach it."""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace

from boundtui.codegraph.codebase import Codebase, Use
from boundtui.codegraph.names import family_of, module_name, subject_name
from boundtui.languages.registry import has_readable_imports
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import name_of, nearest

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
    """`parsed` is false for a language whose imports are not read: empty lists then mean "not known"."""

    path: str
    consumers: tuple[Use, ...]
    dependencies: tuple[Use, ...]
    tests: tuple[ReachingTest, ...]
    parsed: bool


def neighbours_of(path: str, codebase: Codebase) -> Neighbours:
    """With the tests that use the file itself, or are named after it."""
    users = sorted(
        (use for use in codebase.consumers([path]) if use.kind != "mod"), key=lambda use: use.kind == "guess"
    )
    tests = _named_tests([path], codebase.files.blobs, codebase)[path]
    tests.update(use.user for use in users if is_test_file(use.user))
    consumers = tuple(use for use in users if not is_test_file(use.user))
    dependencies = tuple(codebase.uses([path]))
    return Neighbours(
        path, consumers, dependencies, tuple(map(ReachingTest, sorted(tests))), has_readable_imports(path)
    )


def with_further_tests(near: Neighbours, codebase: Codebase) -> Neighbours:
    """Adds the tests that reach the file through its consumers. It takes more searches, so it is a step of its own."""
    tests = {reach.test: reach for reach in near.tests}
    seen = {near.path} | {use.user for use in near.consumers}
    # Each file of the next step, with the consumer that it stands behind.
    step = {use.user: use.user for use in near.consumers if use.kind != "guess"}
    for _ in range(_MOST_STEPS):
        # A file that only passes names on has been looked through already.
        step = {user: via for user, via in step.items() if not codebase.only_passes_on(user)}
        if not step or len(step) > _WIDEST_STEP:
            break
        further = [use for use in codebase.consumers(list(step)) if use.kind not in ("mod", "guess")]
        reaching = [use for use in further if is_test_file(use.user)]
        width = Counter(use.used for use in reaching)
        for use in reaching:
            if width[use.used] <= _WIDEST_STEP or not near.tests:
                tests.setdefault(use.user, ReachingTest(use.user, step[use.used]))
        if tests:
            break
        step = {use.user: step[use.used] for use in further if use.user not in seen}
        seen.update(step)
    return replace(near, tests=tuple(sorted(tests.values(), key=lambda reach: (bool(reach.through), reach.test))))


def consumers_of(paths: Collection[str], codebase: Codebase) -> dict[str, list[str]]:
    """For each path that has any: the files outside `paths`, tests aside, that surely use it."""
    wanted = frozenset(paths)
    found: dict[str, list[str]] = {}
    for use in codebase.consumers(sorted(wanted)) if len(wanted) <= _MOST_WRITABLE else ():
        if use.kind not in ("mod", "guess") and use.user not in wanted and not is_test_code(use.user):
            found.setdefault(use.used, []).append(use.user)
    return found


def tests_of(paths: Sequence[str], tests: Collection[str], codebase: Codebase) -> dict[str, list[str]]:
    """For each path, those of `tests` that use it or are named after it."""
    among = frozenset(tests)
    found = _named_tests(paths, among, codebase)
    for use in codebase.consumers(paths, among) if among else ():
        if use.kind != "guess":
            found[use.used].add(use.user)
    return {path: sorted(reaching) for path, reaching in found.items() if reaching}


def _named_tests(paths: Sequence[str], tests: Collection[str], codebase: Codebase) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {path: set() for path in paths}
    subjects: dict[str, list[str]] = {}
    for path in paths:
        if not is_test_code(path):
            subjects.setdefault(module_name(path).lstrip("_"), []).append(path)
    for test in tests:
        if is_test_file(test) and (named := subjects.get(subject_name(test).lstrip("_"))):
            for path in named:
                # Of several utils.py, a test_utils.py means the nearest.
                rivals = codebase.files.named(name_of(path)) if module_name(path) in name_of(path) else ()
                if family_of(path) == family_of(test) and nearest(test, [path, *rivals]) == path:
                    found[path].add(test)
    return found
