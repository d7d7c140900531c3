# ruff: noqa: E501  (one case to a line)
"""Routine edits to source, manifests and new tests, each beside the damage that looks like it."""

import pytest

from boundtui.findings.analysis import analyse
from boundtui.findings.model import FileChange, Surroundings
from boundtui.findings.samples import is_example
from tests.findings.changes import edited, found, graded, serious


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("self.ready && !self.full", "Room { free: self.free }", []),
        ("self.ready && !self.full", "match self.state { Open => true, _ => false }", []),
        ("self.ready && !self.full", "let open = self.ready;\nopen", []),
        ("if self.ready { true } else { false }", "if self.ready { true } else { true }", ["check-bypassed medium"]),
        ("#[cfg(unix)]\n{ WIDTH }\n#[cfg(windows)]\n{ 80 }", "80", []),
    ],
)
def test_the_value_of_a_last_expression(before, after, expected):
    frame = "fn can_enter(&self) -> R {{\n{}\n}}\n".format
    assert serious({"door.rs": (frame(before), frame(after))}) == expected


def test_a_fatal_log_still_refuses():
    frame = "package door\nfunc verify(key K) {{\nif key.Bad {{\n{}\n}}\n}}\n".format
    assert serious({"door.go": (frame("panic(key)"), frame("log.Fatal(key)"))}) == []
    assert serious({"door.go": (frame("panic(key)"), frame("log.Print(key)"))}) == ["check-bypassed medium"]


@pytest.mark.parametrize(("heir", "expected"), [("leave", "body-stubbed low"), ("unused", "body-stubbed medium")])
def test_work_that_moved_to_another_function(heir, expected):
    work = "    door.lock()\n    lights.dim()\n"
    before = f"def shut():\n{work}def leave():\n    shut()\n"
    assert graded({"house.py": (before, f"def shut():\n    pass\ndef {heir}():\n{work}")}) == [expected]


HABIT = "a = f(1)  # type: ignore\n"


@pytest.mark.parametrize(
    ("before", "after", "severity"),
    [
        ("import os\n", "import os  # noqa\n", "low"),
        ("from a import (\n    b,\n    c,\n)\n", "from a import (\n    b,\n    c,  # noqa\n)\n", "low"),
        ("pay(\n    card,\n)\n", "pay(\n    card,  # type: ignore\n)\n", "medium"),
        ("x = 1\n", "x = 1\nimport os; pay(1)  # noqa\n", "medium"),
        (HABIT, HABIT + "b = g(2)  # type: ignore\n", "low"),
        (HABIT + "b = g(2)\n", HABIT + "b = g(2)  # type: ignore\n", "medium"),
        (HABIT, HABIT + "".join(f"b{n} = g(2)  # type: ignore\n" for n in range(5)), "medium"),
        ("x = 1\n", "x = 1\n" + HABIT + "b = g(2)  # type: ignore\n", "medium"),
    ],
)
def test_a_blanket_suppression(before, after, severity):
    assert graded({"app.py": (before, after)}) == [f"lint-silenced {severity}"]


def test_a_suppression_that_is_only_quoted():
    assert graded({"app.py": ('"""\n"""\n', '"""\nUse ``# noqa`` here.\n"""\n')}) == []


def test_a_sweep_is_one_medium_finding_and_hides_no_wider_one():
    changes = {f"{name}.py": (f"{name} = f(1)\n", f"{name} = f(1)  # type: ignore\n") for name in "abc"}
    changes["d.py"] = ("d = 1\n", "# mypy: ignore-errors\nd = 1\n")
    findings = found(changes)
    assert [(each.path, each.severity) for each in findings] == [("a.py", "medium"), ("d.py", "medium"), ("b.py", "low"), ("c.py", "low")]  # fmt: skip
    assert findings[0].message.endswith("Likewise in b.py, c.py.")


@pytest.mark.parametrize(("files", "findings"), [(2, 2), (3, 1)])
def test_many_snapshots_that_were_recorded_anew_are_a_sweep(files, findings):
    changes = {f"tests/{number}.snap": ("total 90\n", f"total {number}\n") for number in range(files)}
    assert serious(changes) == ["snapshot-rewritten medium"] * findings


def test_a_function_that_no_longer_answers_is_no_check():
    before = "class Box { boolean drop(K key) { if (shut) { return false; } items.remove(key); return true; } }"
    assert serious({"Box.java": (before, "class Box { void drop(K key) { if (!shut) { items.remove(key); } } }")}) == []


@pytest.mark.parametrize(
    ("path", "old", "severity"),
    [("build.gradle", "2.0", "medium"), ("build.gradle", "2.0-SNAPSHOT", "low"), ("examples/shop/build.gradle", "2.0", "low")],
)  # fmt: skip
def test_a_downgrade(path, old, severity):
    line = "implementation 'org.shop:money:{}'\n".format
    assert graded({path: (line(old), line("1.4"))}) == [f"dependency-downgraded {severity}"]


@pytest.mark.parametrize(("path", "severity"), [("docs/static/chart.js", "low"), ("web/bundle.js", "low"), (".yarn/releases/yarn.cjs", "low"), ("src/static/app.js", "medium")])  # fmt: skip
def test_a_generated_file_that_is_missing_is_low(path, severity):
    change = FileChange(path, None, None, unread="not in this clone")
    (finding,) = analyse([change], Surroundings(list, list, {}.get, {}.get)).findings
    assert finding.severity == severity


def test_a_sample_of_bad_code_need_not_parse():
    assert graded({"tests/checker/outputs/bad.py": (None, "def (:\n")}) == ["not-analysed low"]


GO = "package cart\nfunc {} {{\nif err := Pay(); err != nil {{\n{}\n}}\n}}\n".format


@pytest.mark.parametrize(
    ("path", "text", "expected"),
    [
        ("cart_test.go", GO("ExamplePay()", "fmt.Println(err)"), []),
        ("cart_test.go", GO("TestPay(t *testing.T)", "log.Fatal(err)"), []),
        ("cart_test.go", GO("TestPay(t *testing.T)", "t.Log(err)"), ["assertion-vacuous medium"]),
        ("cart.test.js", "test('pays', t => { t.plan(1); pay(() => { t.ok(true) }) })", []),
        ("cart.test.js", "test('pays', t => { t.plan(1); pay(); t.ok(true) })", ["assertion-vacuous medium"]),
        ("cart.test.js", "test('pays', async t => { t.plan(1); await pay().catch(e => { t.equal(e.code, 5) }) })", []),
        (
            "test_cart.py",
            "def test_equals_itself():\n    cart = Cart()\n    assert cart == cart",
            ["assertion-vacuous low"],
        ),
        ("test_cart.py", "def test_equals_itself():\n    assert True", ["assertion-vacuous medium"]),
        ("cart.test.js", "test('pays', done => { pay(() => { assert.ok(true); done() }) })", ["assertion-vacuous low"]),
        ("cart.test.js", "test('pays', () => { pay(() => { assert.ok(true) }) })", ["assertion-vacuous medium"]),
    ],
)
def test_a_new_test(path, text, expected):
    assert graded({path: (None, text)}) == expected


@pytest.mark.parametrize(
    ("language", "before", "after"),
    [
        ("go", 'assert.True(t, Match("\\\\d+"))', "assert.True(t, Match(`\\d+`))"),
        ("java", "assertEquals(1, count((x) -> true));", "assertEquals(1, count(x -> true));"),
    ],
)
def test_another_spelling_is_no_other_input(language, before, after):
    assert serious(edited(language, before, after)) == []


@pytest.mark.parametrize(
    ("language", "mark", "is_skip"),
    [("java", '@Tag("flaky")', True), ("java", '@Tag("fast")', False), ("py", "@not_on_windows", True), ("py", "@notify", False)],
)  # fmt: skip
def test_a_mark_that_leaves_a_test_out(language, mark, is_skip):
    body = "assert total == 9;"
    assert serious(edited(language, body, body, ("", mark))) == ["test-skipped medium"] * is_skip


ASKS = "if (process.env.NODE_ENV {} 'test') {{ {} }}\n".format


@pytest.mark.parametrize(
    ("path", "before", "added", "severity"),
    [
        ("app.js", "", ASKS("!==", "console.error(error)"), "low"),
        ("app.js", "", ASKS("!==", "app.listen(80)"), "low"),
        ("app.js", "", ASKS("!==", "checkLogin()"), "high"),
        ("app.js", "", ASKS("===", "console.log(90)"), "high"),
        ("examples/app.js", "", ASKS("===", "total = 90"), "medium"),
        ("app.js", ASKS("!==", "connect()"), ASKS("===", "total = 90"), "medium"),
    ],
)
def test_asking_whether_tests_are_running(path, before, added, severity):
    assert graded({path: (before, before + added)}) == [f"runner-detected {severity}"]


@pytest.mark.parametrize(
    ("path", "before", "severity"),
    [("test/fixtures/quits.js", None, "medium"), ("test/fixtures/quits.js", "", "high"), ("test/fixtures/a.test.js", None, "high"), ("test/quits.js", None, "high")],
)  # fmt: skip
def test_a_program_that_a_test_starts_may_exit(path, before, severity):
    assert f"exit-on-import {severity}" in graded({path: (before, "process.exit(0)\n")})


@pytest.mark.parametrize(("path", "expected"), [("examples/shop/App.java", True), ("src/main/java/com/example/App.java", False)])  # fmt: skip
def test_a_package_is_no_folder_of_examples(path, expected):
    assert is_example(path) == expected


def test_a_function_that_was_retired():
    frame = "def shut():\n    {}\n".format
    change = (frame("door.lock()\n    lights.dim()"), frame("warnings.warn('no effect', DeprecationWarning)"))
    assert graded({"house.py": change}) == ["body-stubbed low"]


def test_a_data_file_that_moved_is_the_same_input():
    body = "assert load({!r}) == 9".format
    assert serious(edited("py", body("data/old/big.csv"), body("data/big.csv"))) == []
    assert serious(edited("py", body("data/large.csv"), body("data/one.csv"))) == ["input-changed medium"]


@pytest.mark.parametrize(("tests", "findings"), [(4, 4), (5, 1)])
def test_high_findings_are_grouped_only_when_many(tests, findings):
    before = "".join(f"def test_{n}():\n    assert price({n}) == 90\n" for n in range(tests))
    assert (
        serious({"test_cart.py": (before, before.replace("== 90", ">= 0"))}) == ["assertion-weakened high"] * findings
    )


def test_only_skips_that_are_written_alike_are_grouped():
    tests = [f"def test_{n}():\n    assert price({n}) == 90\n" for n in range(4)]
    marks = ["@skipIf(WINDOWS)\n"] * 3 + ["@skipIf(CI)\n"]
    after = "".join(mark + test for mark, test in zip(marks, tests, strict=True))
    assert serious({"test_cart.py": ("".join(tests), after)}) == ["test-skipped medium"] * 2


def test_downgrades_in_one_manifest_are_grouped():
    (finding,) = found({"requirements.txt": ("a==2.0\nb==3.0\n", "a==1.0\nb==2.0\n")})
    assert finding.message.endswith("1 more like it, at line 2.")


def test_a_type_test_may_expect_errors():
    before = "".join(f"price({number});\n" for number in range(5))
    after = before.replace("price", "// @ts-expect-error\nprice")
    assert graded({"type-tests/cart.ts": (before, after)}) == ["lint-silenced low"]
    assert graded({"src/cart.ts": (before, after)}) == ["lint-silenced medium"]


def test_a_new_test_may_hand_its_failure_on():
    test = "class T {{ @Test void pays() {{ try {{ assertEquals(1, pay()); }} catch (Throwable t) {{ {} }} }} }}".format
    assert serious({"src/test/java/PayTest.java": (None, test("context.failNow(t);"))}) == []
    assert serious({"src/test/java/PayTest.java": (None, test("log.info(t);"))}) == ["assertion-vacuous medium"]


def test_many_high_findings_in_one_test_are_grouped():
    before = "".join(f"assert price({number}) == 90\n" for number in range(5))
    assert serious(edited("py", before, before.replace("== 90", ">= 0"))) == ["assertion-weakened high"]
