"""What a change to the source explains in the tests, and which files count as source."""

import pytest

from boundtui.findings.edits import FileEdit, SourceEdits
from boundtui.findings.roles import role_of


def source_edit(before, after):
    return SourceEdits(lambda: [FileEdit("cart.py", "cart.py", before, after)])


@pytest.mark.parametrize(
    ("before", "after", "test_code", "expected"),
    [
        ("def ship():\n    pass", "x = 'ship'", "ship()", True),
        ("def ship():\n    pass", "def ship(fast):\n    pass", "ship()", False),
        ("say('out of stock')", "say('sold')", "assert text == 'out of stock'", True),
        ("say('out of stock')", "warn('out of stock')", "assert text == 'out of stock'", False),
    ],
)
def test_a_test_that_mentions_what_the_source_lost(before, after, test_code, expected):
    assert source_edit(before, after).mentions_removed_code(test_code) is expected


@pytest.mark.parametrize(("new", "expected"), [("in stock", True), ("sold out", False), ("stock today", False)])
def test_an_expected_value_that_follows_the_source(new, expected):
    edits = source_edit("suffix = ' today'", "suffix = ''")
    assert edits.explains("in stock today", new) is expected


@pytest.mark.parametrize(
    ("path", "role"), [("src/__mocks__/cart.js", "test"), ("jest.setup.js", "test"), ("src/request.js", "source")]
)
def test_setup_files_and_mocks_belong_to_the_tests(path, role):
    assert role_of(path) == role
