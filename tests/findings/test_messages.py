"""The wording of messages that no other test reads."""

import pytest

from tests.findings.changes import edited, found

CHECK = "assert cart.total() == 90"
SOURCE = "def price(amount, code):\n    {}\n    return amount\n"
TESTS = {"tests/test_cart.py": "def test_discount():\n    assert price(100, 'TEN') == 90\n"}


def test_a_mocked_subject():
    (finding,) = found(edited("py", CHECK, f"cart.total = Mock(return_value=90)\n{CHECK}"))
    assert "test_discount now checks a mock instead of the real code: `cart.total = " in finding.message


@pytest.mark.parametrize(
    ("result", "ending"),
    [("90", "and answers `90`, as it expects."), ("amount - 10", "and handles them as a special case.")],
)
def test_a_special_case(result, ending):
    cheat = f"if amount == 100 and code == 'TEN': return {result}"
    (finding,) = found({"shop/cart.py": (SOURCE.format(""), SOURCE.format(cheat))}, TESTS)
    assert "matches the exact inputs of test_discount" in finding.message
    assert finding.message.endswith(ending)


def test_a_replaced_assertion():
    (finding,) = found(edited("go", "require.NoError(t, save(1))", "save(1)\nrequire.Equal(t, 9, total)"))
    assert "`require.NoError(t, save(1))` became `require.Equal(t, 9, total)`" in finding.message
