"""What a test file is, by each ecosystem's convention."""

import re

_SCRIPT = r"[cm]?[jt]sx?"
_TEST_NAME = re.compile(
    rf"""
      test_.*\.(?:py|rb) | tests?\.py | .*_test\.(?:py|go|rb|rs|exs|dart|c|cc|cpp|{_SCRIPT}) | .*_spec\.rb
    | .*\.(?:test|spec|cy|e2e-spec)\.{_SCRIPT} | test\.{_SCRIPT} | tests\.rs | .*_tests\.rs | .*\.bats
    | .*[a-z0-9]Tests?\.(?:cs|php|swift)
    """,
    re.VERBOSE | re.DOTALL,
)
_TEST_BY_FOLDER = re.compile(
    rf"""
    (?:.*/)?(?:
        (?:__tests__|tests?)/.*\.{_SCRIPT}
      | tests/.*\.rs
      | (?:tests?|\w+Test)/(?:.*/)?(?:Test[^/]*|[^/]*(?:Tests?|TestCase|IT|Spec))\.(?:java|kt|scala|groovy)
    ) | (?:(?!(?:.*/)?src/main/).*/)?[^/]*[a-z0-9]Tests?\.(?:java|kt)
    """,
    re.VERBOSE | re.DOTALL,
)
_DATA_FOLDER = re.compile(r"/(?:fixtures|__fixtures__|testdata|node_modules|vendor)/")
TEST_FOLDERS = frozenset({"test", "tests", "__tests__", "spec", "testsuite", "e2e"})


def is_test_file(path: str) -> bool:
    """A file that a test runner collects. Rust source with inline tests is not told by its name."""
    if not ("est" in path or "pec" in path or ".cy." in path or ".bats" in path):  # spares most paths the regexes
        return False
    named = _TEST_NAME.fullmatch(path.rpartition("/")[2]) or _TEST_BY_FOLDER.fullmatch(path)
    return bool(named) and not _DATA_FOLDER.search(f"/{path}")


def is_test_code(path: str) -> bool:
    """A test file, or a helper that lives with the tests."""
    *folders, name = path.split("/")
    return name == "conftest.py" or not TEST_FOLDERS.isdisjoint(folders) or is_test_file(path)
