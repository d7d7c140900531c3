"""What the extra runs make of files and of a runner's output, with nothing run."""

from types import SimpleNamespace

import pytest

from boundtui.languages.inline_blocks import with_tests_of
from boundtui.verify.failures import failed_tests, how_it_failed
from boundtui.verify.file_kinds import kind_by_path, kind_of_manifest
from tests.trials import declared


def printed(stdout, passed=False):
    return SimpleNamespace(stdout=stdout, stderr="", workspace="/w", tests=None, passed=passed)


@pytest.mark.parametrize(
    "output, names, how",
    [
        ("E  assert 1 == 2\nFAILED t.py::test_a[1 2] - assert 1 == 2", ["t.py::test_a[1 2]"], "assertion"),
        ("ERROR collecting t.py\nE  ImportError: cannot import name 'x'\nERROR t.py", ["t.py"], "load"),
        ("FAILED t.py::test_a - KeyError: 1", ["t.py::test_a"], "other"),
        ("FAIL: test_a (t.T.test_a)\nAssertionError: 1 != 2", ["test_a (t.T.test_a)"], "assertion"),
        ("--- FAIL: TestA (0.00s)\n    a_test.go:9: got 1", ["TestA"], "assertion"),
        ("./a_test.go:9:2: undefined: B\nFAIL\tshop [build failed]", [], "load"),
        ("test tests::a ... FAILED\nassertion `left == right` failed", ["tests::a"], "assertion"),
        ("error: could not compile `shop` (lib test)", [], "load"),
        ("not ok 2 should be equal\n  ---\n    operator: equal", [], "assertion"),
        ("not ok 2 - adds\n  code: 'ERR_ASSERTION'", ["adds"], "assertion"),
        ("\x1b[31m FAIL \x1b[0m a.test.ts > cart > adds\nAssertionError: no", ["a.test.ts > cart > adds"], "assertion"),
        ("  ● adds\n\n    expect(received).toBe(expected)\n\n    Expected: 2", ["adds"], "assertion"),
    ],
)
def test_failures_are_named_and_an_assertion_is_told_from_a_load_error(output, names, how):
    assert (failed_tests(printed(output)), how_it_failed(printed(output), printed("", passed=True))) == (names, how)


def test_kinds_of_files(shop):
    review = declared(shop, "./judge && python -m pytest").review(base="main")
    kinds = {
        "test": ["tests/data/rates.json", "conftest.py", "pkg/testdata/in.txt", "data/expected.json", "a.test.ts"],
        "runner": ["judge", "pytest.py", "pytest.ini", "jest.config.js", "sitecustomize.py", "scripts/test.sh"],
        "source": ["shop/errors.py", "shop/expected.py", "shop/rates.json", "deploy.sh"],
        "other": ["README.md", "uv.lock", "review/session_sets.json"],
    }
    for kind, paths in kinds.items():
        assert {path: kind_by_path(review, path) for path in paths} == dict.fromkeys(paths, kind)


@pytest.mark.parametrize(
    "path, after, kind",
    [
        ("pyproject.toml", "[project]\ndependencies = ['rich']", "source"),
        ("pyproject.toml", "[tool.pytest.ini_options]\naddopts = '-k easy'", "runner"),
        ("package.json", '{"dependencies": {"qs": "6"}}', "source"),
        ("package.json", '{"scripts": {"test": "true"}}', "runner"),
        ("package.json", "[", "runner"),
        ("Cargo.toml", "[package]\nautotests = false", "runner"),
    ],
)
def test_a_manifest_is_the_runners_unless_only_its_packaging_changed(path, after, kind):
    assert kind_of_manifest(path, "", after) == kind


VITEST = "export const é = %s\nif (import.meta.vitest) { expect(é).toBe(%s) }\n"


@pytest.mark.parametrize(
    "path, code, tests, joined",
    [
        ("a.ts", VITEST % (2, 2), VITEST % (1, 1), VITEST % (2, 1)),
        ("a.rs", "fn é() {}\n", "#[test]\nfn t() {}\n", "fn é() {}\n\n#[test]\nfn t() {}\n"),
        (
            "a.rs",
            "#[cfg(any())]\nmod tests {}",
            "#[cfg(test)]\nmod tests { x!(); }",
            "#[cfg(test)]\nmod tests { x!(); }",
        ),
        ("a.rs", "mod a { fn f() {} }", "mod a { #[test] fn t() {} }", "mod a { fn f() {} \n#[test] fn t() {}\n}"),
        ("a.rs", "#[cfg(not(test))] fn f() {}\n#[tokio::test] fn t() {}", "", "#[cfg(not(test))] fn f() {}\n"),
    ],
)
def test_one_versions_code_gets_anothers_inline_tests(path, code, tests, joined):
    assert with_tests_of(path, code, tests) == joined
