"""How Rust is tested: `#[test]` and its relatives, in test files and inline."""

from boundtui.languages.rust.cases import find_cases
from boundtui.languages.rust.declarations import NEW_TEST_RULES
from boundtui.languages.rust.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    fails=r"(?:panic|unreachable|bail)!",
    skips=r"skip\w*!",
    exits=r"(?:std\.)?process\.exit|libc\._?exit",
    detects_runner=r'^cfg!\((?:not\(|any\(|all\()*test\b|^cfg\(not\(test\)\)|"(?:NEXTEST\w*|RUST_TEST_\w+)"',
    framework=r"(?:debug_)?assert(?:_eq|_ne)?!|panic!",
    equality=r"eq|ne",
    test_only_marks=r"cfg\((?:all\()?test\b",
    load_marks=("ctor",),
)
