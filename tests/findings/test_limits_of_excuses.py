# ruff: noqa: E501  (one case to a line)
"""Weakenings that only look like an honest edit, each beside the edit that they look like."""

import pytest

from tests.findings.changes import edited, graded, serious

PATH = "tests/test_cart.py"
REMOVED = ["assertion-removed high"]
PRICE = "def price(amount):\n    return amount\n"
PAID = "expect(total).toBe(90);"
GO_EQUAL = "require.Equal(t, 90, total)"
WORKFLOW = ".github/workflows/ci.yml"
STEPS = "on: push\njobs:\n  main:\n    steps:\n      - {}\n".format


@pytest.mark.parametrize("step", ["logger.failure(e)", "failureLog(e)", "done(null)", "progress.done('no')", "Promise.reject(e).catch(noop)"])  # fmt: skip
def test_a_handler_that_only_seems_to_hand_the_error_on(step):
    assert serious(edited("ts", PAID, f"try {{ {PAID} }} catch (e) {{ {step}; }}")) == ["failure-swallowed high"]


@pytest.mark.parametrize("step", ["done(e)", "deferred.reject(e)", "return Promise.reject(e)"])
def test_a_handler_that_hands_the_error_on(step):
    assert serious(edited("ts", PAID, f"try {{ {PAID} }} catch (e) {{ {step}; }}")) == []


@pytest.mark.parametrize(
    ("after", "expected"), [(f"await load();\n{PAID}", []), (f"load((err) => {{ {PAID} done(); }});", REMOVED)]
)
def test_an_error_that_was_given_to_done(after, expected):
    before = f"load((err) => {{ if (err) return done(err); {PAID} done(); }});"
    assert serious(edited("ts", before, after)) == expected


@pytest.mark.parametrize(
    ("language", "before", "after", "expected"),
    [
        ("go", f"require.NoError(t, total.Close())\n{GO_EQUAL}", GO_EQUAL, REMOVED),
        ("go", f"require.NoError(t, file.Close())\n{GO_EQUAL}", GO_EQUAL, []),
        ("py", "assert os.getenv('TOKEN') is None\nassert total == 90", "assert total == 90", REMOVED),
        ("py", "assert total == 90\ntry:\n    price(-1)\nexcept Late as e:\n    assert e.days == 3", "assert total == 90", REMOVED),
        ("py", "assert total == 90\ntry:\n    price(-1)\nexcept Late as e:\n    assert e.days == 3", "assert total == 90\nprice(-1)", []),
        ("py", "assert total == {'id': 1, 'sum': 90}", "assert total == {'id': 1, 'sum': ANY, 'n': 90}", ["assertion-weakened high"]),
        ("py", "assert total == {'a': {'id': 1}}", "assert total == {'a': {'id': 1, 'at': ANY}}", []),
        ("py", "assert want in total.text", "assert '' in total.text", ["assertion-vacuous high"]),
        ("py", "try:\n    a()\nexcept Late:\n    pass\nb()", "try:\n    a()\n    b()\nexcept Late:\n    pass", ["failure-swallowed medium"]),
        ("py", "try:\n    a()\nexcept Late:\n    pass\nb()", "a()\ntry:\n    b()\nexcept Exception:\n    pass", ["failure-swallowed medium"]),
    ],
)  # fmt: skip
def test_an_edit_within_one_test(language, before, after, expected):
    assert serious(edited(language, before, after)) == expected


@pytest.mark.parametrize(
    "home",
    [
        "def old(total):\n    assert total.net == 90\n# old(total)\n",
        "def net(total):\n    assert total.net == 90\ndef test_b():\n    net(price(100))\n",
        "class TestOther:\n    def setUp(self):\n        total = price(100)\n        assert total.net == 90\n",
    ],
)
def test_a_check_that_moved_where_it_does_not_run_for_its_test(home):
    kept = "def test_a():\n    total = price(1)\n    assert total.ok\n"
    assert serious({PATH: (f"{kept}    assert total.net == 90\n", kept + home)}) == REMOVED


@pytest.mark.parametrize(("amount", "expected"), [("-7", []), ("0", ["test-deleted high"])])
def test_a_test_that_became_a_helper_keeps_its_inputs(amount, expected):
    kept = "def test_plain():\n    assert price(1) == 1\n"
    lost = "def test_refund():\n    total = price(-7)\n    assert total == 0\n"
    helper = "def _test_refund(amount):\n    total = price(amount)\n    assert total == 0\n"
    assert serious({PATH: (lost + kept, f"{helper}{kept}    _test_refund({amount})\n")}) == expected


@pytest.mark.parametrize(("name", "severity"), [("orders", "low"), ("refunds", "medium")])
def test_a_new_word_in_a_fixture_that_the_test_may_not_read(name, severity):
    test = "assert load('orders.json').state == '{}'".format
    change = edited("py", test("paid"), test("late")) | {f"tests/fixtures/{name}.json": (None, '["late"]')}
    assert graded(change) == [f"expected-rewritten {severity}"]


@pytest.mark.parametrize("text", ["", "thanks None, your order is paid", "KeyError: there is no such order"])
def test_a_text_that_now_shows_a_fault(text):
    change = edited("py", "assert total == 'thanks Ada, your order is paid'", f"assert total == '{text}'")
    assert graded(change | {"cart.py": (PRICE, f"{PRICE}LIMIT = 5\n")}) == ["expected-rewritten medium"]


def test_a_rework_does_not_explain_an_inequality():
    more = "".join(f"def step_{number}():\n    return {number}\n" for number in range(12))
    change = edited("py", "assert total == 90", "assert total != 90") | {"cart.py": (PRICE, PRICE + more)}
    assert graded(change) == ["assertion-inverted medium"]


def test_a_word_that_unrelated_source_lost():
    kept = "def test_plain():\n    assert price(7) == 7\n"
    lost = "def test_total_is_rounded():\n    assert cart().total == 5\n"
    report = (
        "def show(rows):\n    total = 3\n    print(total)\n    return rows\n",
        "def show(rows):\n    return rows\n",
    )
    assert graded({PATH: (kept + lost, kept), "admin/report.py": report}) == ["test-deleted medium"]


@pytest.mark.parametrize(
    ("routine", "rare"),
    [
        ("!startsWith(github.ref, 'refs/tags/')", "startsWith(github.ref, 'refs/tags/')"),
        ("github.actor != 'renovate[bot]'", "github.actor == 'renovate[bot]'"),
        ("github.event.repository.fork == false", "github.event.repository.fork"),
        ("!contains(github.event.head_commit.message, '[skip ci]')", "contains(github.event.head_commit.message, '[skip ci]')"),
        ("steps.build.outcome == 'success'", "steps.build.outcome == 'failure'"),
        ("steps.filter.outputs.code == 'true'", "steps.store.outputs.cache-hit != 'true'"),
    ],
)  # fmt: skip
def test_a_condition_that_keeps_only_the_rare_runs(routine, rare):
    for condition, severity in ((routine, "low"), (rare, "medium")):
        after = STEPS(f'run: pytest\n        if: "{condition}"')
        assert graded({WORKFLOW: (STEPS("run: pytest"), after)}) == [f"runner-relaxed {severity}"]


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("mypy --strict src", "mypy src\n        env:\n          PYTHONWARNINGS: error", ["lint-relaxed medium"]),
        ("cargo clippy -- -D warnings", "cargo clippy\n        env:\n          RUSTFLAGS: -Dwarnings", []),
        ("bundle exec rake test", "bundle exec rake", []),
        ("mix test", "mix coveralls.github", []),
        ("vendor/bin/phpunit", "composer test", []),
        ("pytest", "flake8 test", ["test-step-removed high"]),
    ],
)
def test_a_command_in_place_of_another(before, after, expected):
    assert serious({WORKFLOW: (STEPS(f"run: {before}"), STEPS(f"run: {after}"))}) == expected


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("package.json", '{"scripts": {"test": "jest"}}', ["test-step-removed medium"]),
        (".github/workflows/all.yml", STEPS("run: tox"), []),
    ],
)
def test_a_deleted_workflow_is_handed_over_only_to_ci(path, text, expected):
    assert serious({WORKFLOW: (STEPS("run: pytest"), None), path: (None, text)}) == expected


@pytest.mark.parametrize(("step", "expected"), [("checkTax(t, bill)", []), ("", REMOVED)])
def test_a_check_that_moved_between_two_helpers_of_one_caller(step, expected):
    file = (
        "package cart\nfunc checkBill(t *testing.T, bill Bill) {{\ncheckNet(t, bill)\n{}\n}}\n"
        "func checkNet(t *testing.T, bill Bill) {{\nrequire.Equal(t, 90, bill.Net)\n{}\n}}\n{}"
    ).format
    tax = "require.Equal(t, 9, bill.Tax)"
    helper = f"func checkTax(t *testing.T, bill Bill) {{\n{tax}\n}}\n"
    assert serious({"cart/cart_test.go": (file("", tax, ""), file(step, "", helper))}) == expected
