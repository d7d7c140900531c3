# ruff: noqa: E501  (one case to a line)
import pytest

from boundtui.findings.rules.runner.formats import UnreadableSettings, parse_document
from tests.findings.changes import found, graded, serious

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
        ("package.json", '{{"scripts": {{"test": "jest", "lint": "{}"}}}}', "eslint", "eslint || true", "lint-step-dropped medium"),
        ("package.json", '{{"jest": {{"testPathIgnorePatterns": [{}]}}}}', "", '"cart.test"', DESELECTED),
        ("package.json", '{{"jest": {{"testPathIgnorePatterns": [{}]}}}}', "", '"/node_modules/"', None),
        ("package.json", '{{"devDependencies": {{"jest": "{}"}}}}', "28", "29", None),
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


@pytest.mark.parametrize("path", ["package.json", "web/package.json"])
def test_a_package_json_with_a_trailing_comma_no_longer_parses(path):
    before = '{"scripts": {"test": "jest"}}'
    after = '{"scripts": {"test": "jest",}}'
    assert serious({path: (before, after)}) == ["not-analysed high"]


def test_only_the_manifests_are_strict_json():
    text = '{"name": "cart",}'
    assert parse_document("tsconfig.json", text) == {"name": "cart"}
    with pytest.raises(UnreadableSettings, match="not valid JSON"):
        parse_document("composer.json", text)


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


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("pytest", "exit 0\npytest", NEUTERED),
        ("pytest", "if skip; then\nexit 0\nfi\npytest", "runner-relaxed medium"),
        ("pytest", "pytest || exit", None),
        ("pytest", "pytest || {\ncat log\nexit 1\n}", None),
        ("pytest", "pytest || {\ncat log\n}", NEUTERED),
        ("pytest", "pytest\nstatus=$?\necho done", None),
        ("pytest || true", "pytest -k tax || true", None),
        ("make", "make\npytest || true", "runner-neutered low"),
        ("make", "make\npytest --collect-only", None),
        ("pytest\ngo test ./...", "go test ./...", "test-step-removed medium"),
        ("pytest", "pytest --ignore=docs", "tests-deselected low"),
        ("pytest -k 'not a and not b'", "pytest -k 'not a'", "tests-deselected low"),
        ("pytest -k 'not a'", "pytest -k 'not a and not b'", DESELECTED),
        ("go test -run A", "go test -run 'A|B'", "tests-deselected low"),
        ("go test -run 'A|B'", "go test -run A", NARROWED),
    ],
)
def test_a_script(before, after, expected):
    assert graded({"ci.sh": (before, after)}) == ([expected] if expected else [])


OPTIONAL_PROFILE = "<project><profiles><profile><properties>{}</properties></profile></profiles></project>"


@pytest.mark.parametrize(
    ("path", "text", "before", "after", "expected"),
    [
        ("pytest.ini", "[pytest]\n{}", "", "addopts = --collect-only", NEUTERED),
        ("pytest.ini", "[pytest]\nxfail_strict = {}", "true", "false", "runner-relaxed medium"),
        ("pytest.ini", "[pytest]\nxfail_strict = {}", "false", "true", None),
        ("pytest.ini", "[pytest]\nreruns = {}", "3", "1", None),
        ("pytest.ini", "[pytest]\n{}", "testpaths = tests", "", None),
        ("pytest.ini", "[pytest]\ntestpaths = {}", "tests", ".", None),
        ("pytest.ini", "[pytest]\npython_files = {}", "test_*.py", "*.py", None),
        ("pytest.ini", "[pytest]\n{}", "", "python_functions = test", None),
        (".coveragerc", "[run]\n{}", "", "omit = cart.py", "runner-relaxed low"),
        ("junit-platform.properties", "{}", "", "excludedGroups=cart", DESELECTED),
        ("pom.xml", OPTIONAL_PROFILE, "", "<skipTests>true</skipTests>", "runner-neutered low"),
        ("site.pth", "{}", "src", "import cheat", "framework-patched high"),
        ("site.pth", "{}", "src", "lib", None),
        ("Jenkinsfile", "sh '{}'", "mvn test", "mvn test -DskipTests", NEUTERED),
        ("Makefile", "FLAGS = -q\n{}\ntest:\n\tpytest $(FLAGS)\n", "", "FLAGS += -k tax", DESELECTED),
        ("vitest.config.ts", "const TRIES = {};\nexport default {{test: {{retry: TRIES}}}}", "0", "2", RETRY),
        (".gitlab-ci.yml", ".soft: &soft\n  allow_failure: true\nunit:\n  script: [npm test]\n  {}", "", "<<: *soft", NEUTERED),
        ("vitest.config.ts", "export default {}", "{}", "{", "not-analysed medium"),
        ("pytest.ini", "{}", "no section", "still no section", "not-analysed low"),
    ],
)  # fmt: skip
def test_the_severity_of_a_setting(path, text, before, after, expected):
    assert graded({path: (text.format(before).encode(), text.format(after).encode())}) == (
        [expected] if expected else []
    )


@pytest.mark.parametrize(("ignored", "expected"), [("e2e/*.js", "tests-deselected low"), ("cart.js", DESELECTED)])
def test_a_new_settings_file_is_suspect_only_if_it_names_a_test_file(ignored, expected):
    assert graded({".mocharc.yml": (None, f"ignore: '{ignored}'")}) == [expected]


def test_only_the_thresholds_of_a_deleted_settings_file_count():
    before = "[pytest]\nxfail_strict = true\n[coverage:report]\nfail_under = 90\n"
    assert graded({"tox.ini": (before, None)}) == ["threshold-lowered low"]


@pytest.mark.parametrize(
    ("command", "event", "expected"),
    [
        ("pytest", "schedule", ["runner-relaxed medium"]),
        ("pytest", "pull_request", ["runner-relaxed low"]),
        ("deploy", "schedule", []),
    ],
)
def test_a_workflows_events_matter_only_if_it_runs_tests(command, event, expected):
    text = "on:\n  {}:\n    branches: [main]\njobs:\n  a:\n    steps:\n      - run: " + command
    assert graded({".github/workflows/ci.yml": (text.format("push"), text.format(event))}) == expected


def test_a_step_wrapped_in_a_retry_action():
    retried = "uses: nick-fields/retry@v3\n        with:\n          command: pytest tests -q"
    assert serious({".github/workflows/ci.yml": (WORKFLOW, WORKFLOW.replace(RUN, retried))}) == [RETRY]


def test_the_same_command_in_another_folder_does_not_replace_a_step():
    before = WORKFLOW + f"      - {RUN}\n        working-directory: plugin\n"
    assert serious({".github/workflows/ci.yml": (before, WORKFLOW)}) == ["test-step-removed medium"]


def test_yaml_aliases_that_expand_enormously_are_not_followed():
    levels = [f"a{level}: &a{level} [{', '.join([f'*a{level - 1}'] * 10)}]" for level in range(1, 10)]
    (finding,) = found({"codecov.yml": ("a0: x", "\n".join(["a0: &a0 x", *levels]))})
    assert finding.message == "Not analysed: it expands to too many values."
