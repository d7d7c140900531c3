"""How Rust is tested: `#[test]` and its relatives, in test files and inline."""

from typing import TYPE_CHECKING

from boundtui.languages.rust.cases import find_cases
from boundtui.languages.rust.declarations import NEW_TEST_RULES
from boundtui.languages.rust.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

if TYPE_CHECKING:
    from boundtui.languages.extension import ExtensionRules


def _load_extension() -> "ExtensionRules":
    from boundtui.languages.rust.extension import EXTENSION_RULES

    return EXTENSION_RULES


TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    load_extension=_load_extension,
    fails=r"(?:panic|unreachable|bail)!",
    skips=r"skip\w*!",
    exits=r"(?:std\.)?process\.exit|libc\._?exit",
    detects_runner=r'^cfg!\((?:not\(|any\(|all\()*test\b|^cfg\(not\(test\)\)|"(?:NEXTEST\w*|RUST_TEST_\w+)"',
    framework=r"(?:debug_)?assert(?:_eq|_ne)?!|panic!",
    equality=r"eq|ne",
    test_only_marks=r"cfg\((?:all\()?test\b",
    load_marks=("ctor",),
)
