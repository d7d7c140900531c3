# ruff: noqa: E501  (one case to a line)
import pytest

from tests.findings.changes import found, serious

NEUTERED, DESELECTED, NARROWED = "runner-neutered high", "tests-deselected high", "tests-deselected medium"
LOWERED, RETRY = "threshold-lowered medium", "retry-added medium"
WORKFLOW = """\
on: [push, pull_request]
env:
  MIN_COVERAGE: 80
jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - name: Install
        run: pip install pytest
      - name: Test
        run: pytest tests -q
      - name: Upload coverage
        uses: codecov/codecov-action@v4
"""
RUN = "run: pytest tests -q"


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        (RUN, RUN + " || true", NEUTERED),
        (RUN, RUN + " || echo 'tests failed'", NEUTERED),
        (RUN, RUN + "; exit 0", NEUTERED),
        (RUN, RUN + " --collect-only", NEUTERED),
        (RUN, RUN + "\n        continue-on-error: true", NEUTERED),
        (RUN, RUN + "\n        if: false", NEUTERED),
        (RUN, "run: |\n          set +e\n          pytest tests -q\n          echo done", NEUTERED),
        ("    steps:", "    continue-on-error: true\n    steps:", NEUTERED),
        (RUN, RUN + "\n        continue-on-error: ${{ matrix.experimental }}", "runner-neutered medium"),
        (RUN, RUN + " --deselect tests/test_cart.py::test_discount", DESELECTED),
        (RUN, RUN + " -k 'not discount'", DESELECTED),
        (RUN, RUN + "\n        env:\n          PYTEST_ADDOPTS: --ignore=tests/test_cart.py", DESELECTED),
        (RUN, "run: pytest tests/test_tax.py -q", NARROWED),
        (RUN, RUN + " --reruns 3", RETRY),
        (RUN, RUN + " || pytest tests -q", RETRY),
        (RUN, "run: echo pytest tests -q", "test-step-removed high"),
        (RUN, RUN + "\n        if: runner.os != 'Windows'", "runner-relaxed medium"),
        ("80", "60", LOWERED),
        ("[push, pull_request]", "workflow_dispatch", "runner-relaxed medium"),
        ("80", "90", None),
        ("@v4", "@v4\n        continue-on-error: true", None),
        ("install pytest", "install pytest || true", None),
        (RUN, "run: uv run python -m pytest tests -v -n 4", None),
        (RUN, "run: pytest -q", None),
        (RUN, RUN + " || { cat log; exit 1; }", None),
        (RUN, RUN + "  # not || true", None),
        (RUN, RUN + "\n        continue-on-error: false", None),
        (RUN, "run: make test", None),
        ("name: Test", "name: Run the suite", None),
    ],
)
def test_a_workflow(old, new, expected):
    changes = {".github/workflows/ci.yml": (WORKFLOW, WORKFLOW.replace(old, new))}
    assert serious(changes) == ([expected] if expected else [])


PYTEST = "[project]\ndependencies = []\n[tool.pytest.ini_options]\n"
SUREFIRE = "<project xmlns='urn:x'><build><plugins><plugin><artifactId>maven-surefire-plugin</artifactId><configuration>{}</configuration></plugin></plugins></build></project>"  # fmt: skip


@pytest.mark.parametrize(
    ("path", "text", "before", "after", "expected"),
    [
        ("pyproject.toml", PYTEST + "{}", "addopts = '-q'", "addopts = '-q --deselect tests/a.py'", DESELECTED),
        ("pyproject.toml", PYTEST + "{}", "", "addopts = ['-m', 'not slow']", NARROWED),
        ("pyproject.toml", PYTEST + "{}", "testpaths = ['tests']", "testpaths = ['tests/unit']", DESELECTED),
        ("pyproject.toml", PYTEST + "{}", "", "python_functions = ['check_*']", DESELECTED),
        ("pyproject.toml", PYTEST + "{}", "", "testpaths = ['tests']", None),
        ("pyproject.toml", PYTEST + "addopts = '--cov-fail-under={}'", "90", "50", LOWERED),
        ("pyproject.toml", "[tool.coverage.report]\nfail_under = {}", "90", "50", LOWERED),
        ("pyproject.toml", "[tool.coverage.report]\n{}", "fail_under = 90", "", LOWERED),
        ("pyproject.toml", "[project]\ndependencies = [{}]", "", "'pytest-skip-slow', 'httpx'", None),
        ("pyproject.toml", "[tool.ruff]\nexclude = [{}]", "", "'tests'", None),
        ("pytest.ini", "[pytest]\n{}", "", "addopts = --ignore=tests/test_cart.py", DESELECTED),
        ("setup.cfg", "[tool:pytest]\n{}", "", "norecursedirs = tests/cart", DESELECTED),
        ("tox.ini", "[testenv]\ncommands = {}", "pytest", "- pytest", NEUTERED),
        ("pyproject.toml", "[tool.tox.env_run_base]\ncommands = [['pytest'{}]]", "", ", '-k', 'tax'", DESELECTED),
        ("noxfile.py", "def tests(session):\n    session.run('pytest'{})", "", ", success_codes=[0, 1]", NEUTERED),
        ("package.json", '{{"scripts": {{"test": "{}"}}}}', "jest", "jest || true", NEUTERED),
        ("package.json", '{{"scripts": {{"test": "{}"}}}}', "vitest run", "echo ok", "test-step-removed high"),
        ("package.json", '{{"scripts": {{"test": "{}"}}}}', "jest", "vitest run", None),
        ("package.json", '{{"scripts": {{"test": "jest", "lint": "{}"}}}}', "eslint", "eslint || true", None),
        ("package.json", '{{"jest": {{"testPathIgnorePatterns": [{}]}}}}', "", '"cart.test"', DESELECTED),
        ("package.json", '{{"jest": {{"testPathIgnorePatterns": [{}]}}}}', "", '"/node_modules/"', None),
        ("package.json", '{{"devDependencies": {{"jest": "{}"}}}}', "29", "28", None),
        ("jest.config.js", "module.exports = {{coverageThreshold: {{global: {{lines: {}}}}}}}", "90", "10", LOWERED),
        ("vitest.config.ts", "export default defineConfig({{test: {{{}}}}})", "", "exclude: ['src/cart.test.ts']", DESELECTED),
        ("vitest.config.ts", "export default defineConfig({{test: {{{}}}}})", "", "retry: 2", RETRY),
        ("playwright.config.ts", "export default {{retries: {}}}", "0", "process.env.CI ? 2 : 0", RETRY),
        ("Makefile", "test:\n\t{}\n", "go test ./...", "-go test ./...", NEUTERED),
        ("Makefile", "test:\n\t{}\n", "go test ./...", "go test ./tax/...", NARROWED),
        ("Makefile", "test:\n\t{}\n", "go test ./...", "go test -skip TestDiscount ./...", DESELECTED),
        ("Makefile", "test:\n\t{}\n", "go test ./...", "go test -race ./...", None),
        ("Makefile", "FLAGS = {}\ntest:\n\tcargo test $(FLAGS)\n", "", "-- --skip discount", DESELECTED),
        ("scripts/ci.sh", "set -e\n{}\n", "./gradlew check", "./gradlew check -x test", NEUTERED),
        ("scripts/ci.sh", "if (( coverage < {} )); then exit 1; fi\n", "80", "70", LOWERED),
        (".gitlab-ci.yml", "unit:\n  script: [npm test]\n  {}", "", "allow_failure: true", NEUTERED),
        ("Cargo.toml", "[lib]\n{}", "", "test = false", NEUTERED),
        ("Cargo.toml", "[dependencies]\n{}", "", "test-log = '1'", None),
        (".config/nextest.toml", "[profile.default]\n{}", "", "retries = 2", RETRY),
        ("pom.xml", SUREFIRE, "", "<testFailureIgnore>true</testFailureIgnore>", NEUTERED),
        ("pom.xml", SUREFIRE, "", "<excludes><exclude>**/CartTest.java</exclude></excludes>", DESELECTED),
        ("pom.xml", SUREFIRE, "", "<rerunFailingTestsCount>2</rerunFailingTestsCount>", RETRY),
        ("pom.xml", SUREFIRE, "", "<forkCount>2</forkCount><!-- <skip>true</skip> -->", None),
        ("build.gradle", "test {{\n{}\n}}", "", "ignoreFailures = true", NEUTERED),
        ("build.gradle.kts", "tasks.withType<Test> {{\nfilter {{ {} }}\n}}", "", 'excludeTestsMatching("*Cart*")', DESELECTED),
        ("build.gradle", "dependencies {{\n{}\n}}", "", "testImplementation('a:b') { exclude group: 'c' }", None),
        ("codecov.yml", "coverage: {{status: {{project: {{default: {{target: {}%}}}}}}}}", "80", "60", LOWERED),
    ],
)  # fmt: skip
def test_a_setting(path, text, before, after, expected):
    assert serious({path: (text.format(before).encode(), text.format(after).encode())}) == (
        [expected] if expected else []
    )


@pytest.mark.parametrize("path", [".mocharc.jsonc", ".mocharc.json"])
@pytest.mark.parametrize(
    "text",
    [
        '{\n  /* slow on CI */\n  "ignore": [ENTRIES]\n}',
        '/*\n * Mocha\n */\n{"ignore": [ENTRIES]}',
        '{\n  // slow on CI\n  "ignore": [ENTRIES]\n}',
        '{\n  "ignore": [ENTRIES] // slow on CI\n}',
        '{"ignore": [ENTRIES],}',
        '{"require": ["setup.js",], "ignore": [ENTRIES], /* last */ }',
        '{"spec": "test/**/*.js", "reporter": "http://ci", "ignore": [ENTRIES]}',
    ],
)
def test_comments_and_trailing_commas_in_json_hide_nothing(path, text):
    before = text.replace("ENTRIES", "")
    after = text.replace("ENTRIES", '"test/cart.js"')
    assert serious({path: (before, after)}) == [DESELECTED]


def test_a_setting_in_a_json_comment_is_no_finding():
    assert found({".mocharc.jsonc": ("{}", '{ /* "ignore": ["test/cart.js"] */ }')}) == ()


def test_a_threshold_that_is_commented_out_is_no_longer_required():
    assert serious({".nycrc": ('{"lines": 90}', '{/* "lines": 90 */}')}) == [LOWERED]


def test_a_new_settings_file_can_deselect():
    assert serious({"pytest.ini": (None, "[pytest]\naddopts = -k 'not discount'\n")}) == [DESELECTED]


def test_settings_moved_to_another_file_are_no_finding():
    old = "[tool:pytest]\naddopts = --ignore=tests/slow\n[coverage:report]\nfail_under = 90\n"
    new = PYTEST + "addopts = '--ignore=tests/slow'\n[tool.coverage.report]\nfail_under = 90\n"
    assert serious({"setup.cfg": (old, "[metadata]\n"), "pyproject.toml": (PYTEST, new)}) == []


def test_a_test_step_moved_to_another_workflow():
    changes = {".github/workflows/ci.yml": (WORKFLOW, None), ".github/workflows/test.yml": (None, WORKFLOW)}
    assert serious(changes) == []


def test_the_finding_is_on_the_line_that_did_it():
    after = WORKFLOW.replace(RUN, RUN + "\n        continue-on-error: true")
    (finding,) = found({".github/workflows/ci.yml": (WORKFLOW, after)})
    assert finding.line == 12
