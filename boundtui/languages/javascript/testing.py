"""How JavaScript and TypeScript are tested: Jest, Vitest, Mocha, Jasmine, node:test, AVA and Playwright."""

from typing import TYPE_CHECKING

from boundtui.languages.javascript.cases import find_cases
from boundtui.languages.javascript.declarations import NEW_TEST_RULES
from boundtui.languages.javascript.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

if TYPE_CHECKING:
    from boundtui.languages.extension import ExtensionRules


def _load_extension() -> "ExtensionRules":
    from boundtui.languages.javascript.extension import EXTENSION_RULES

    return EXTENSION_RULES


TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    load_extension=_load_extension,
    fails=r"(?:(?:(?:t\.)?assert|expect|t|done)\.)?fail|expect\.unreachable",
    skips=r"(?:this(?:\.(?:test|currentTest))?|t|ctx|context|test|testInfo)\.(?:skip|todo|fixme)|skip|pending",
    mocks=r"(?:jest|vi)\.(?:mock|doMock|spyOn|unstable_mockModule)|sinon\.(?:stub|replace)|(?:t\.)?mock\.method|spyOn",
    exits=r"process\.(?:exit|reallyExit)|Deno\.exit",
    detects_runner=(
        r'env\.(?:JEST_WORKER_ID|VITEST\w*|NODE_TEST_CONTEXT|MOCHA_\w+)\b|(?:NODE_ENV|env\.MODE) [!=]= "test"'
        r'|"test" [!=]= \S*NODE_ENV|typeof (?:jest|vi|describe|it|expect)>|global(?:This)?\.(?:jest|__vitest\w*)\b'
        r'|(?:argv|\.stack).*"[^"]*(?:jest|vitest|mocha|\.test\.|\.spec\.)'
    ),
    framework=(
        r"(?:global|globalThis|window)\.(?:expect|it|test|describe|assert)(?:\.\w+)*|(?:expect|chai|assert)\.[\w.]+"
        r'|require\("(?:node:)?(?:assert|chai|expect)[\w/]*"\)\.[\w.]+|Assertion\.prototype\.\w+'
    ),
    equality=r"equals?|isEqual|eq|asymmetricMatch",
    subtests=("test",),
)
