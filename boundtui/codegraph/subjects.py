"""Which file a test is about. What it imports decides; its name only chooses among those, or stands in for them."""

from collections.abc import Callable, Sequence

from boundtui.codegraph.codebase import Codebase, Use
from boundtui.codegraph.names import family_of, module_name, subject_name, words_of
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.paths import folder_of, name_of, nearest, shared_depth


def subjects_of(
    paths: Sequence[str], codebase: Codebase, changed_names: Callable[[str], frozenset[str]]
) -> dict[str, str]:
    """For each test among the paths that has one, its subject among them. `changed_names` gives those of a file."""
    tests = [path for path in paths if is_test_file(path)]
    sources = [path for path in paths if not is_test_code(path)]
    uses_by_test: dict[str, list[Use]] = {}
    for use in codebase.uses(tests, frozenset(sources)):
        uses_by_test.setdefault(use.user, []).append(use)
    sources_by_name: dict[str, list[str]] = {}
    for path in sources:
        sources_by_name.setdefault(_plain(module_name(path)), []).append(path)

    subjects = {}
    for test in tests:
        if uses := uses_by_test.get(test):
            subjects[test] = _likeliest_use(uses, changed_names).used
            continue
        namesakes = sources_by_name.get(_plain(subject_name(test)), ())
        if subject := nearest(test, [path for path in namesakes if is_named_after(path, test, codebase)]):
            subjects[test] = subject
    return subjects


def is_named_after(path: str, test: str, codebase: Codebase) -> bool:
    """Of several utils.py, a test_utils.py means the one that it imports, or else the nearest.

    The caller has matched the names.
    """
    if family_of(path) != family_of(test):
        return False
    name = _plain(module_name(path))
    if imported := [use.used for use in codebase.uses([test]) if _plain(module_name(use.used)) == name]:
        return path in imported
    is_index_file = module_name(path) not in name_of(path)  # those all have one name, and so no rivals
    rivals = () if is_index_file else codebase.files.named(name_of(path))
    return nearest(test, [path, *rivals]) == path


def _likeliest_use(uses: Sequence[Use], changed_names: Callable[[str], frozenset[str]]) -> Use:
    """Of one test's uses. A file that only passes names on comes after the file that defines them."""
    passing_on = {use.through for use in uses}

    def likelihood(use: Use) -> tuple[int, ...]:
        test_words = set(words_of(subject_name(use.user)))
        name_words = test_words.intersection(words_of(module_name(use.used)))
        folder_words = test_words.intersection(words_of(name_of(folder_of(use.used))))
        return (
            use.used not in passing_on,
            _plain(module_name(use.used)) == _plain(subject_name(use.user)),
            len(name_words),
            len(name_words | folder_words),
            len(use.names & changed_names(use.used)),
            len(use.names),
            shared_depth(use.user, use.used),
        )

    return max(uses, key=likelihood)


def _plain(name: str) -> str:
    return name.lstrip("_")
