"""What a test file is, by each language's convention."""

import re
from collections.abc import Iterable
from functools import cache
from itertools import chain

from boundtui.languages.registry import NAMED_BY_FOLDER, TEST_FILE_NAMINGS

TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "testsuite", "e2e"})
_DATA_FOLDER = re.compile(r"/(?:fixtures|__fixtures__|testdata|node_modules|vendor)/")
_HINTS = tuple(dict.fromkeys(chain.from_iterable(naming.hints for naming in TEST_FILE_NAMINGS)))
_HELPERS = frozenset(chain.from_iterable(naming.helpers for naming in TEST_FILE_NAMINGS))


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
    *folders, name = path.split("/")
    return name in _HELPERS or not TEST_FOLDERS.isdisjoint(folders) or is_test_file(path)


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
