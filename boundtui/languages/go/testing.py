"""How Go is tested: the testing package, testify, Ginkgo and Gomega."""

from typing import TYPE_CHECKING

from boundtui.languages.go.cases import find_cases
from boundtui.languages.go.declarations import NEW_TEST_RULES
from boundtui.languages.go.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

if TYPE_CHECKING:
    from boundtui.languages.extension import ExtensionRules

# The usual names for a `*testing.T`.
_TESTING_T = r"(?:\w+\.)?(?:t|tb|b|f|tt|st|T|t\d|subT)"


def _load_extension() -> "ExtensionRules":
    from boundtui.languages.go.extension import EXTENSION_RULES

    return EXTENSION_RULES


TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    load_extension=_load_extension,
    fails=rf"{_TESTING_T}\.Errorf?|(?:\w+\.)*(?:Fatal|Fail(?:Now)?)f?|panic",
    skips=r"(?:\w+\.)*Skip(?:f|Now)?",
    mocks=r"(?:\w+\.)?(?:ApplyFunc|ApplyMethod)|monkey\.Patch",
    exits=r"(?:os|syscall)\.Exit",
    detects_runner=r'testing\.Testing\(|flag\.Lookup\("test\.|os\.Args.*"[^"]*(?:\.test|-test\.)|Caller.*"_test\.go"',
    framework=r"(?:assert|require|testing)\.\w+",
    equality=r"Equals?",
    expected_first=True,
    test_argument=r"t[tb\d]?|[bc]|\w+\.T\(\)|\w+\.t",
    assertion_objects=("s", "suite", "is"),
    subtests=("Run", "test"),
    names_unique_in_folder=True,
    load_functions=("init",),
)
