"""What the names of files and functions say about them."""

import re

from boundtui.languages.registry import LANGUAGES, language_of
from boundtui.languages.testfiles import without_test_affixes
from boundtui.paths import folder_of, name_of

_INDEX_FILES = frozenset().union(*(language.index_files for language in LANGUAGES))
_COMMON_METHODS = frozenset().union(*(language.common_methods for language in LANGUAGES))
_WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[^\W\dA-Z_]+")


def module_name(path: str) -> str:
    """`cart` for cart.py, and also for cart/__init__.py and cart/index.ts."""
    stem = _before_first_dot(path)
    return name_of(folder_of(path)) if stem in _INDEX_FILES else stem


def subject_name(test: str) -> str:
    """`cart` for test_cart.py, cart_test.go and cart.spec.ts; `Cart` for CartTest.java."""
    return without_test_affixes(_before_first_dot(test))


def family_of(path: str) -> str:
    """A value that files share when they are in one language or, for other files, have one suffix."""
    language = language_of(path)
    if language:
        return language.suffixes[0]  # with its dot, so that it equals no other file's value
    return path.rpartition(".")[2]


def short_names(path: str, other: str) -> tuple[str, str]:
    """The names of two files, with as many folders as it takes to tell them apart."""
    parts, other_parts = path.split("/"), other.split("/")
    depth = 1
    while depth <= len(parts) and parts[-depth:] == other_parts[-depth:]:
        depth += 1
    return _last_parts(path, depth), _last_parts(other, depth)


def _last_parts(path: str, depth: int) -> str:
    if _before_first_dot(path) != module_name(path):
        depth = max(depth, 2)  # `index.ts` says nothing without its folder
    return "/".join(path.split("/")[-depth:])


def _before_first_dot(path: str) -> str:
    return name_of(path).partition(".")[0]


def is_distinctive(name: str) -> bool:
    """Whether a name has several words, so that a mention is unlikely to mean something else, as `get` might."""
    if len(name) < 6 or name.startswith("__") or name in _COMMON_METHODS:
        return False
    return len(words_of(name)) > 1


def words_of(name: str) -> list[str]:
    """`apply` and `discount`, for `applyDiscount` or `apply_discount`."""
    return [word.lower() for word in _WORD.findall(name)]
