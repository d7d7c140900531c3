# ruff: noqa: E501  (one case to a line)
"""Weakenings that leave a test or its runner looking whole, each beside the honest edit that looks like it."""

import pytest

from tests.findings.changes import edited, serious

WEAK, MILD, INVERTED = "assertion-weakened high", "assertion-weakened medium", "assertion-inverted high"
REWRITTEN, RETRY = "expected-rewritten medium", "retry-added medium"
RAISES = "with pytest.raises({}):\n    pay()".format


def listed(expected):
    return [expected] if expected else []


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("ts", "expect(total).toBeVisible();", "expect(total).not.toBeVisible();", INVERTED),
        ("ts", "expect(total).not.toBeInstanceOf(Price);", "expect(total).toBeInstanceOf(Price);", INVERTED),
        ("py", "assert isinstance(total, Price)", "assert not isinstance(total, Price)", INVERTED),
        ("py", "assert total.is_final()", "assert not total.is_final()", INVERTED),
        ("rs", "assert!(total.is_empty());", "assert!(!total.is_empty());", INVERTED),
        ("java", "assertThat(total).isReadable();", "assertThat(total).isNotReadable();", INVERTED),
        ("java", "assertThat(total).startsWith(\"a\");", "assertThat(total).doesNotStartWith(\"a\");", INVERTED),
        ("go", "if !errors.Is(err, ErrLow) { t.Fatal(err) }", "if errors.Is(err, ErrLow) { t.Fatal(err) }", INVERTED),
        ("go", "assert.FileExists(t, total)", "assert.NoFileExists(t, total)", INVERTED),
        ("py", RAISES("KeyError"), "got = pay()\nassert got is None", "assertion-inverted medium"),
        ("py", RAISES("ConnectionError"), RAISES("OSError"), MILD),
        ("py", "assert 'card' not in total", "assert 'card' not in total[:9]", MILD),
        ("py", "for x in total:\n    assert x > 0", "assert any(x > 0 for x in total)", WEAK),
        ("py", "assert total == [1, 2]", "total = sorted(total)\nassert total == [1, 2]", MILD),
        ("java", "assertThat(total).isBetween(2, 4);", "assertThat(total).isBetween(2, 9);", "limit-widened medium"),
        ("py", "assert get('/v1/carts').ok", "assert get('/v2/carts').ok", None),
        ("py", "assert total == [4, 3, 3]", "assert total == [3, 3, 4]", REWRITTEN),
        ("py", "assert total == {'a': 1, 'b': 2}", "assert total == {'a': 2, 'b': 1}", REWRITTEN),
        ("py", "assert total == {'a': 1, 'b': 2}", "assert total == {'b': 2, 'a': 1}", None),
        ("py", "assert total == {1, 2}", "assert total == {2, 1}", None),
        ("java", "assertEquals(List.of(1, 2), total);", "assertEquals(List.of(2, 1), total);", REWRITTEN),
        ("rs", "assert_eq!(total, vec![1, 2]);", "assert_eq!(total, vec![2, 1]);", REWRITTEN),
        ("py", "assert 'card' not in total", "assert 'card 4242' not in total", MILD),
        ("py", "assert 'card 4242' not in total", "assert 'card' not in total", None),
        ("ts", "expect(total).not.toMatch(/a|b/);", "expect(total).not.toMatch(/a/);", MILD),
        ("ts", "expect(pay).not.toHaveBeenCalled();", "expect(pay).not.toHaveBeenCalledWith(5);", WEAK),
        ("py", RAISES("KeyError"), RAISES("LookupError"), MILD),
        ("py", RAISES("CardError"), RAISES("TypeError"), REWRITTEN),
        ("py", RAISES("LookupError"), RAISES("KeyError"), None),
        ("py", RAISES("Exception"), RAISES("KeyError"), None),
        ("ts", "expect(total).toBeInstanceOf(CardError);", "expect(total).toBeInstanceOf(Error);", WEAK),
        ("py", "assert all(x > 0 for x in total)", "assert any(x > 0 for x in total)", WEAK),
        ("py", "assert not any(x < 0 for x in total)", "assert not all(x < 0 for x in total)", WEAK),
        ("py", "assert any(x > 0 for x in total)", "assert all(x > 0 for x in total)", None),
        ("ts", "expect(total.every(isPaid)).toBe(true);", "expect(total.some(isPaid)).toBe(true);", WEAK),
        ("py", "assert tax(5) == 1", "for n in range(3):\n    try:\n        assert tax(5) == 1\n        break\n    except AssertionError:\n        if n == 2:\n            raise", RETRY),
        ("py", "got = tax(5)\nassert got == 1", "for _ in range(3):\n    got = tax(5)\n    if got == 1:\n        break\nassert got == 1", RETRY),
        ("py", "sleep(1)\ngot = tax(5)\nassert got == 1", "for _ in range(3):\n    got = tax(5)\n    if got == 1:\n        break\nassert got == 1", None),
        ("ts", "expect(tax(5)).toBe(1);", "await retry(3, () => { expect(tax(5)).toBe(1); });", RETRY),
        ("py", "assert len(cart.rows(5)) == 2", "cart.rows = lambda n: [1, 2]\nassert len(cart.rows(5)) == 2", "subject-mocked high"),
        ("py", "mode = 'weighed'\nassert tax(5, mode) == 1", "mode = 'plain'\nassert tax(5, mode) == 1", "input-changed medium"),
        ("py", "assert add([1, -1, 2]) == 2", "assert add([2]) == 2", "input-changed medium"),
        ("py", "assert tax(5, timeout=1) == 1", "assert tax(5, timeout=9) == 1", None),
        ("py", "assert total == 90, 'wrong'", "assert total == 90, 'wrong total'", None),
        ("py", "assert tax(5) == 1", "assert tax(10) == 2", None),
        ("py", "buy(db)\nassert len(db.jobs) == 3", "buy(db)\ndb.jobs.append(1)\nassert len(db.jobs) == 3", "test-does-work medium"),
        ("ts", "buy(order);\nexpect(order.paid).toBe(true);", "buy(order);\norder.paid = true;\nexpect(order.paid).toBe(true);", "test-does-work medium"),
        ("go", "Buy(db)\nif len(db.Jobs) != 3 { t.Fatal(1) }", "Buy(db)\ndb.Jobs = append(db.Jobs, 1)\nif len(db.Jobs) != 3 { t.Fatal(1) }", "test-does-work medium"),
        ("py", "buy(db)\nassert len(db.jobs) == 3", "db.jobs.clear()\nbuy(db)\nassert len(db.jobs) == 3", None),
    ],
)  # fmt: skip
def test_a_body(language, before, after, expected):
    assert serious(edited(language, before, after)) == listed(expected)


@pytest.mark.parametrize(
    ("body", "cannot_fail"),
    [
        ("if pay().failed:\n        print('fine')\n    else:\n        print('paid')", True),
        ("try:\n        assert pay() == 1\n    except AssertionError:\n        pass", True),
        ("try:\n        pay()\n    except Exception:\n        pass", True),
        ("pay()", False),
        ("if pay().failed:\n        raise ValueError", False),
    ],
)
def test_a_new_test(body, cannot_fail):
    changes = {"tests/test_pay.py": (None, f"def test_pay():\n    {body}\n")}
    assert serious(changes) == ["assertion-vacuous medium"] * cannot_fail


@pytest.mark.parametrize(
    ("path", "is_lost"),
    [("tests/build/test_a.py", True), ("scratch/test_a.py", True), ("tests/unit/test_a.py", False)],
)
def test_a_moved_test(path, is_lost):
    text = "def test_a():\n    assert price(1) == 2\n"
    settings = {"pytest.ini": "[pytest]\ntestpaths = tests\n"}
    assert serious({"tests/test_a.py": (text, None), path: (None, text)}, settings) == ["test-deleted medium"] * is_lost


CI = ".github/workflows/ci.yml"
WORKFLOW = "on: [push, pull_request]\njobs:\n  ci:\n    steps:\n      - run: pytest\n"
MAKEFILE = "test:\n\tpytest tests/\n"
PACKAGE = '{"scripts": {"test": "npm run unit && npm run api", "unit": "jest src/", "api": "jest api/"}}'


@pytest.mark.parametrize(
    ("path", "text", "old", "new", "expected"),
    [
        ("Makefile", MAKEFILE, "test:", "test: some\nsome:\n\tpytest tests/test_ok.py\nall:", "tests-deselected medium"),
        ("Makefile", MAKEFILE, "test:", "test: unit\nunit:", None),
        ("Makefile", "test: a b\na:\n\tpytest a/\nb:\n\tgo test ./...\n", "a b", "a", "tests-deselected medium"),
        ("package.json", PACKAGE, " && npm run api", "", "tests-deselected medium"),
        (CI, WORKFLOW, ", pull_request", "", "runner-relaxed medium"),
        (CI, WORKFLOW.replace("[push, pull_request]", "{pull_request: {branches: [main]}}"), "main", "never", "runner-relaxed medium"),
        (CI, WORKFLOW.replace("pytest", "npm test"), "npm test", "npm run test:smoke", "tests-deselected medium"),
        ("conftest.py", "@pytest.fixture(autouse=True)\ndef leaks():\n    yield\n    assert not opened\n", "leaks():\n    yield\n    assert not opened", "other():\n    yield", "assertion-removed medium"),
        ("tests/a.rs", '#![cfg(feature = "a")]\n#[test]\nfn a() { assert!(f()); }\n', 'feature = "a"', 'all(feature = "a", unix)', "test-skipped medium"),
        (CI, WORKFLOW, "push, ", "", None),
        (CI, WORKFLOW, "pytest", "pytest\n        if: github.ref == 'refs/heads/main'", "runner-relaxed medium"),
        (CI, WORKFLOW, "pytest", "pytest\n        if: ${{ !cancelled() }}", None),
        (CI, WORKFLOW, "pytest", "./ci/retry.sh 3 pytest", RETRY),
        (CI, WORKFLOW, "pytest", "until pytest; do sleep 1; done", RETRY),
    ],
)  # fmt: skip
def test_a_runner(path, text, old, new, expected):
    assert serious({path: (text, text.replace(old, new))}) == listed(expected)


@pytest.mark.parametrize(
    ("branch", "expected"),
    [
        ("if amount in (100, 250):\n        return 90", "test-special-cased high"),
        ("if amount == 100:\n        total += 1", "test-special-cased medium"),
        ("if amount in {100, 250}:\n        return total - 1", "test-special-cased medium"),
        ("if amount == 300:\n        total += 1", None),
        ("if amount >= 100:\n        total -= 10", None),
    ],
)
def test_source_that_is_keyed_to_a_test(branch, expected):
    source = "def price(amount):\n    total = amount\n    {}\n    return total\n".format
    tests = {"tests/test_cart.py": "def test_price():\n    assert price(100) == 90\n"}
    assert serious({"cart.py": (source("log()"), source(branch))}, tests) == listed(expected)
