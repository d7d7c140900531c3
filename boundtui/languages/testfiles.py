"""What a test file is, by each language's convention."""

import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import chain

from boundtui.languages.registry import LANGUAGES, NAMED_BY_FOLDER, TEST_FILE_NAMINGS, language_of
from boundtui.paths import folder_of, join, name_of

TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "testsuite", "e2e"})
_DATA_FOLDER = re.compile(r"/(?:fixtures|__fixtures__|testdata|node_modules|vendor)/")
_HINTS = tuple(dict.fromkeys(chain.from_iterable(naming.hints for naming in TEST_FILE_NAMINGS)))
_HELPERS = frozenset(chain.from_iterable(naming.helpers for naming in TEST_FILE_NAMINGS))
_DOUBTFUL = {
    name: language.doubtful_tests
    for language in LANGUAGES
    if language.doubtful_tests
    for name in language.doubtful_tests.names
}


def is_test_file(path: str) -> bool:
    """Whether a test runner collects the file. Source with inline tests cannot be told by its name."""
    for hint in _HINTS:  # spares most paths the regular expressions
        if hint in path:
            by_name, by_path = _test_file_patterns()
            is_named_as_test = by_name.fullmatch(path.rpartition("/")[2]) or by_path.fullmatch(path)
            return bool(is_named_as_test) and not _DATA_FOLDER.search(f"/{path}")
    return False


def is_test_code(path: str) -> bool:
    """Whether the file is a test file, or a helper that lives with the tests."""
    return name_of(path) in _HELPERS or folder_of_tests(path) is not None or is_test_file(path)


def folder_of_tests(path: str) -> str | None:
    """The outermost folder above a file that is there for tests, such as `tests` or `app/src/test`."""
    if "est" not in path and "spec" not in path and "e2e" not in path:  # spares most paths the rest
        return None
    source_root, test_root = _root_patterns()
    in_source = source_root.search(path)
    folders = (path[: in_source.start()] if in_source else folder_of(path)).split("/")
    language = language_of(path)
    for depth, name in enumerate(folders, 1):
        folder = "/".join(folders[:depth])
        is_package = name == "spec" and depth > 1 and language is not None and language.spec_is_a_package
        if (name in TEST_FOLDERS and not is_package) or test_root.search(folder):
            return folder
    return None


def is_under_source_root(path: str) -> bool:
    """Whether the file lies where its build tool looks for the program, and never for tests."""
    return "src/" in path and bool(_root_patterns()[0].search(path)) and not is_test_code(path)


def has_doubtful_name(path: str) -> bool:
    """Whether a file that is named like a test could as well be one of a library's modules."""
    return name_of(path) in _DOUBTFUL and "/" in path and folder_of_tests(path) is None


def doubtful_tests(paths: Sequence[str]) -> set[str]:
    """Those of a repository's files that are tests only if `holds_tests` says so."""
    endings = tuple(_DOUBTFUL)
    named = [path for path in paths if path.endswith(endings) and has_doubtful_name(path)]
    existing = set(paths) if named else set()
    doubtful = set()
    for path in named:
        beside = [join(folder_of(path), name) for name in _DOUBTFUL[name_of(path)].unless_beside]
        if existing.isdisjoint(beside):
            doubtful.add(path)
    return doubtful


def holds_tests(path: str, content: bytes) -> bool:
    """Whether one of the `doubtful_tests` is a test."""
    return _DOUBTFUL[name_of(path)].holds_tests(content)


def without_test_affixes(stem: str) -> str:
    """`cart` for `test_cart` and `cart_test`; `Cart` for `CartTest`."""
    return _affix_pattern().sub("", stem)


def subject_name(path: str) -> str:
    """The word that a source file and its test file have in common: `cart`, for `cart.py` and `CartTest.java`."""
    *folders, name = path.split("/")
    stem = name.partition(".")[0]
    if stem in NAMED_BY_FOLDER and folders:
        stem = folders[-1]
    return _affix_or_separator_pattern().sub("", stem).lower()


# The patterns are compiled when first needed, which for most of the guard's runs is never.
@cache
def _test_file_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One pattern for file names, and one for whole paths."""
    names = _either(naming.names for naming in TEST_FILE_NAMINGS)
    paths = _either(naming.paths for naming in TEST_FILE_NAMINGS)
    return re.compile(names, re.DOTALL), re.compile(paths, re.DOTALL)


@cache
def _root_patterns() -> tuple[re.Pattern[str], re.Pattern[str]]:
    """One pattern for a source root within a path, and one for a test root that ends it."""
    source = _either(naming.source_roots for naming in TEST_FILE_NAMINGS)
    tests = _either(naming.test_roots for naming in TEST_FILE_NAMINGS)
    return re.compile(f"(?:^|/)(?:{source})/"), re.compile(f"(?:^|/)(?:{tests})$")


@cache
def _affix_pattern() -> re.Pattern[str]:
    prefixes = _either(naming.prefixes for naming in TEST_FILE_NAMINGS)
    suffixes = _either(naming.suffixes + naming.ambiguous_suffixes for naming in TEST_FILE_NAMINGS)
    return re.compile(f"^(?:{prefixes})|(?:{suffixes})$")


@cache
def _affix_or_separator_pattern() -> re.Pattern[str]:
    """A leading `test` counts in every language, with or without a separator."""
    prefixes = _either(naming.prefixes for naming in TEST_FILE_NAMINGS)
    suffixes = _either(naming.suffixes for naming in TEST_FILE_NAMINGS)
    return re.compile(f"^(?:[tT]est_?|{prefixes})|(?:{suffixes})$|[-_]")


def _either(groups: Iterable[Iterable[str]]) -> str:
    return "|".join(dict.fromkeys(chain.from_iterable(groups)))
