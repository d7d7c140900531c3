"""How Python is tested: pytest and unittest."""

import re
from typing import TYPE_CHECKING

from boundtui.languages.python.cases import find_cases
from boundtui.languages.python.declarations import NEW_TEST_RULES
from boundtui.languages.python.shapes import SHAPES
from boundtui.languages.testing import TestingSyntax

if TYPE_CHECKING:
    from boundtui.languages.extension import ExtensionRules

_IMPORT = r"(?m)^[ \t]*(?:from ([\w.]+) )?import ([\w., ]+)$"


def _import_aliases(text: str) -> dict[str, str]:
    aliases = {}
    for module, listed in re.findall(_IMPORT, text):
        for name, alias in re.findall(r"([\w.]+)(?: as (\w+))?", listed):
            aliases[alias or name] = f"{module}.{name}" if module else name
    return aliases


def _load_extension() -> "ExtensionRules":
    from boundtui.languages.python.extension import EXTENSION_RULES

    return EXTENSION_RULES


TESTING = TestingSyntax(
    shapes=SHAPES,
    cases=find_cases,
    new_tests=NEW_TEST_RULES,
    load_extension=_load_extension,
    fails=r"(?:pytest\.|self\.)?fail",
    skips=r"(?:pytest\.)?(?:skip|xfail|importorskip)|self\.skipTest|(?:\w+\.)*SkipTest",
    mocks=r"(?:\w+\.)*(?:patch(?:\.object|\.multiple)?|setattr)",
    exits=r"(?:sys\.|os\.|pytest\.)?_?exit|quit|SystemExit",
    detects_runner=(
        r'(?:environ|getenv).*"PYTEST_\w+"|"PYTEST_\w+" (?:not )?in |"PYTEST_CURRENT_TEST"|_called_from_test'
        r'|"_?(?:py\.?test|unittest|nose2?)" (?:not )?in .*(?:sys\.|modules|argv|environ|filename)'
        r'|modules(?:\.get\(|\[)"_?(?:pytest|unittest)"|argv.*"py\.?test"'
        r'|(?:inspect\.(?:stack|currentframe)|_getframe|extract_stack|format_stack).*"[^"]*test'
        r'|"test_?".*\.co_(?:file)?name|co_(?:file)?name.*"test_?"'
        r'|"[^"]*test[^"]*".*(?:inspect\.(?:stack|currentframe)|_getframe|extract_stack|format_stack)'
    ),
    framework=(
        r"_?pytest\.(?!\w*[A-Z]{3})[\w.]+|unittest\.[\w.]+|(?:\w+\.)*Test(?:Case|Result|Report)\.\w+"
        r'|builtins\.AssertionError|sys\.modules\["_?(?:pytest|unittest)[\w.]*"\]'
    ),
    equality=r"__(?:eq|ne)__",
    import_aliases=_import_aliases,
    raises_takes_function=True,
    overridable_assertions=r"run|fail|assert[A-Z].*",
    catches_assertions=r"\bException\b",
    redefinition_replaces=True,
)
