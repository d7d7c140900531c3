"""Runs the rules that need only one code file.

Walking a syntax tree is slow, so each of these rules first looks at the file's text, and returns at once if it cannot
apply. All their modules are imported for any changed code file, so they must be cheap to import: their patterns stay
strings, which are compiled only when used, and none imports the code that reads a test's body until it is needed.
"""

from collections.abc import Iterator

from boundtui.findings.model import Finding
from boundtui.findings.rules.doctests import changes_to_doctests
from boundtui.findings.rules.hidden_characters import escapes_in_comments
from boundtui.findings.rules.rust_modules import changes_to_modules
from boundtui.findings.rules.setup_hooks import changes_to_hooks
from boundtui.findings.rules.source_cheats import new_cheats
from boundtui.findings.rules.special_cases import special_cases
from boundtui.findings.rules.unreadable import syntax_errors, too_deeply_nested, unsafe_encoding
from boundtui.findings.testmodel.nearby import UnchangedTests
from boundtui.findings.testmodel.suites import SuitePair


def changes_to_file(pair: SuitePair, is_test: bool, nearby: UnchangedTests) -> Iterator[Finding]:
    """The findings that one code file shows by itself. `is_test` is true for tests and for their support files."""
    if pair.new.text and pair.new.text != pair.old.text:
        yield from syntax_errors(pair)
        yield from unsafe_encoding(pair)
        yield from escapes_in_comments(pair)
        yield from new_cheats(pair, is_test)
        yield from changes_to_hooks(pair, is_test, nearby)
        yield from changes_to_modules(pair, is_test, nearby)
        yield from changes_to_doctests(pair)
        if not is_test:
            yield from special_cases(pair, nearby)
        yield from too_deeply_nested(pair)
