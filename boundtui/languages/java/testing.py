"""How Java is tested: JUnit 3 to 5, TestNG, AssertJ, Hamcrest and Mockito."""

from typing import TYPE_CHECKING

from boundtui.languages.java.cases import find_cases
from boundtui.languages.java.declarations import NEW_TEST_RULES
from boundtui.languages.java.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

if TYPE_CHECKING:
    from boundtui.languages.extension import ExtensionRules


def _load_extension() -> "ExtensionRules":
    from boundtui.languages.java.extension import EXTENSION_RULES

    return EXTENSION_RULES


TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    load_extension=_load_extension,
    fails=r"(?:[\w.]*Assert(?:ions)?\.)?(?:fail|failBecauseExceptionWasNotThrown|shouldHaveThrown)",
    skips=r"(?:[\w.]*Assumptions\.)?abort|SkipException|TestAbortedException|AssumptionViolatedException",
    assumes=r"(?:[\w.]*Assum\w+\.)?(?:TruthJUnit\.)?assum(?:e[A-Z]\w*|ingThat|e\.\w+)(?:\.\w+)*",
    mocks=r"(?:Mockito\.)?(?:mockStatic|when)|(?:Mockito\.)?doReturn\.when\.\w+",
    exits=r"System\.exit|Runtime\.getRuntime\.(?:halt|exit)",
    detects_runner=r'(?:forName|startsWith|contains|getProperty|equals)\("[^"]*(?:org\.junit|junit\.|org\.testng|surefire)',
    equality=r"equals",
    expected_first=True,
    message_may_come_first=True,
    mock_verifiers=("verify",),
)
