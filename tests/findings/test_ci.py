# ruff: noqa: E501  (one case to a line)
"""CI that checks less, whatever tools it runs: its jobs, steps, conditions, variables and matrices."""

import time

import pytest

from boundtui.findings.rules.runner.conditions import holds_less_often
from tests.findings.changes import serious

WORKFLOW = ".github/workflows/ci.yml"
RELAXED = ["runner-relaxed medium"]
NEUTERED = ["runner-neutered medium"]
DESELECTED = ["tests-deselected medium"]
REMOVED = ["test-step-removed medium"]
DROPPED = ["lint-step-dropped medium"]
RETRIED = ["retry-added medium"]
UNIT = "unit: {steps: [{run: pytest}]}"
FUZZ = "fuzz: {steps: [{uses: acme/shake@v1}]}"


def workflow(*jobs, on="[push, pull_request]"):
    return f"on: {on}\njobs:\n" + "".join(f"  {job}\n" for job in jobs)


def steps(*lines):
    return workflow("main:", "  steps:", "    - run: pytest", *(f"    {line}" for line in lines))


def matrix(axes, name="wheels"):
    return workflow(f"{name}:", f"  strategy: {{matrix: {{{axes}}}}}", "  steps: [{run: ./pack}]")


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("a || b", "a", True),
        ("a", "a && b", True),
        ("a && (b || c)", "a && b", True),
        ("", "${{ a }}", True),
        ("os != 'mac'", "os == 'linux'", True),
        ("succeeded()", "and(succeeded(), eq(a, 'b'))", True),
        ("branch = main OR type = cron", "type = cron", True),
        ("a", "a || b", False),
        ("a && b", "${{ b && a }}", False),
        ("a == 1", "a == 2", False),
        ("", "success() || failure()", False),
        ("a == 'x || y'", "a == 'x'", False),
    ],
)
def test_a_condition_is_judged_by_when_it_holds(old, new, expected):
    assert holds_less_often(old, new) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ([FUZZ], [], REMOVED),
        ([FUZZ], ["shake: {steps: [{uses: acme/shake@v1}]}"], []),
        (["notify: {steps: [{uses: acme/chat@v1}]}"], [], []),
        (["arm: {uses: ./.github/workflows/shared.yml}"], [], DROPPED),
        ([FUZZ], ["fuzz: {if: false, steps: [{uses: acme/shake@v1}]}"], NEUTERED),
        ([FUZZ], ["fuzz: {continue-on-error: true, steps: [{uses: acme/shake@v1}]}"], NEUTERED),
        ([FUZZ], ["fuzz: {if: github.event_name == 'push', steps: [{uses: acme/shake@v1}]}"], RELAXED),
        ([FUZZ], ["fuzz: {if: github.repository == 'a/b', steps: [{uses: acme/shake@v1}]}"], []),
        ([FUZZ], ["fuzz: {if: github.repository == 'a/b' && inputs.all, steps: [{uses: acme/shake@v1}]}"], RELAXED),
        ([FUZZ, "all-green: {needs: [unit, fuzz]}"], [FUZZ, "all-green: {needs: [unit]}"], RELAXED),
        (["fuzz: {needs: unit}", "all-green: {needs: [unit, fuzz]}"], ["fuzz: {needs: unit}", "all-green: {needs: [fuzz]}"], []),
        (["fuzz: {needs: unit}"], ["fuzz: {}"], []),
    ],
)  # fmt: skip
def test_a_job(before, after, expected):
    assert serious({WORKFLOW: (workflow(UNIT, *before), workflow(UNIT, *after))}) == expected


def test_a_deleted_workflow_counts_if_it_checked_and_went_nowhere():
    assert serious({WORKFLOW: (workflow(FUZZ), None)}) == REMOVED
    assert serious({WORKFLOW: (workflow(FUZZ, on="workflow_dispatch"), None)}) == []
    assert serious({".github/workflows/release.yml": (workflow(FUZZ), None)}) == []
    assert serious({WORKFLOW: (workflow(FUZZ), None), ".github/workflows/all.yml": (None, workflow(FUZZ))}) == []


def test_a_scheduled_check_that_now_starts_only_by_hand():
    before = workflow(UNIT, on="[schedule, workflow_dispatch]")
    assert serious({WORKFLOW: (before, workflow(UNIT, on="[workflow_dispatch]"))}) == RELAXED
    assert serious({WORKFLOW: (before, workflow(UNIT, on="[push]"))}) == []


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("- run: spellcheck docs", "# - run: spellcheck docs", DROPPED),
        ("- {name: Test in a VM, uses: acme/vm@v1}", "", REMOVED),
        ("- {name: Test in a VM, uses: acme/vm@v1}", "- {name: Test in a VM, uses: other/vm@v2}", []),
        ("- {name: Upload test results, uses: acme/store@v1}", "", []),
        ("- run: pip install testtools", "# - run: pip install testtools", []),
        ("- run: ./selftest", "- run: ./selftest || true", NEUTERED),
        ("- run: ./selftest", "- run: ./selftest --skip-slow", DESELECTED),
        ("- run: ./selftest --skip a,b", "- run: ./selftest --skip a", []),
        ("- run: make vet style", "- run: make vet", []),
        ("- run: make unit spellcheck", "- run: make unit", ["lint-relaxed medium"]),
        ("- {uses: a/retry@v1, with: {max_attempts: 2, command: tox}}", "- {uses: a/retry@v1, with: {max_attempts: 4, command: tox}}", RETRIED),
        ("- {uses: a/retry@v1, with: {max_attempts: 4, command: tox}}", "- {uses: a/retry@v1, with: {max_attempts: 2, command: tox}}", []),
    ],
)  # fmt: skip
def test_a_step(before, after, expected):
    assert serious({WORKFLOW: (steps(before), steps(after))}) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("A: b", "BUILD_ONLY: 1", DESELECTED),
        ("A: b", "BUILD_ONLY: 0", []),
        ("A: b", "PIP_DISABLE_PIP_VERSION_CHECK: 1", []),
        ("RUN_DB_TESTS: true", "RUN_DB_TESTS: false", DESELECTED),
        ("RUN_DB_TESTS: false", "RUN_DB_TESTS: true", []),
        ("TEST_ARGS: --skip a", "TEST_ARGS: --skip a --skip b", DESELECTED),
        ("TEST_ARGS: --skip a --skip b", "TEST_ARGS: --skip a", []),
        ("FEATURES: tls,zip", "FEATURES: tls", RELAXED),
        ("FEATURES: tls,zip", "FEATURES: tls,gzip", []),
        ("RUSTFLAGS: -Dwarnings", "RUSTFLAGS: -g", RELAXED),
        ("RUSTFLAGS: -Dwarnings", "CARGO_BUILD_WARNINGS: deny", []),
        ("PYTHONWARNINGS: error", "A: b", RELAXED),
        ("TEST_DATABASE: db", "# TEST_DATABASE: db", RELAXED),
        ("COLOR: always", "# COLOR: always", []),
    ],
)
def test_a_variable(before, after, expected):
    sides = [f"env:\n  CI: 1\n  {line}\n{workflow(UNIT)}" for line in (before, after)]
    assert serious({WORKFLOW: sides}) == expected


@pytest.mark.parametrize(
    ("before", "after", "expected"),
    [
        ("arch: [x86_64, aarch64, s390x]", "arch: [x86_64, aarch64]", RELAXED),
        ("python: ['3.9', '3.12', pypy3]", "python: ['3.9', '3.12']", RELAXED),
        ("python: ['3.9', '3.12', 3.14.0-rc.1]", "python: ['3.12', 3.14.0-rc.1]", []),
        ("db: [11, 12, 13, 14]", "db: [14]", RELAXED),
        ("tls: [a, b]", "tls: [a, c]", []),
    ],
)
def test_a_matrix_of_a_job_that_only_builds(before, after, expected):
    assert serious({WORKFLOW: (matrix(before), matrix(after))}) == expected


@pytest.mark.parametrize(
    ("row", "expected"), [("{go: 22, tls: none}", RELAXED), ("{go: 19, os: linux}", []), ("{go: 22, new: true}", [])]
)
def test_a_matrix_that_lost_all_its_extra_rows(row, expected):
    job = ["test:", "  steps: [{run: go test}]", "  strategy:", "    matrix:", "      go: [21, 22]"]
    assert serious({WORKFLOW: (workflow(*job, f"      include: [{row}]"), workflow(*job))}) == expected


def test_a_matrix_entry_may_move_or_belong_to_a_chore():
    lost = (matrix("tls: [a, b]"), matrix("tls: [a]"))
    gained = (matrix("tls: [c]"), matrix("tls: [b, c]"))
    assert serious({WORKFLOW: lost, ".github/workflows/more.yml": gained}) == []
    assert serious({WORKFLOW: (matrix("tls: [a, b]", "publish"), matrix("tls: [a]", "publish"))}) == []


CIRCLE = "jobs: {a: {steps: [{run: pytest}]}, b: {steps: [{run: tox}]}}\nworkflows: {main: {jobs: [%s]}}\n"
FILTERS = "[pytest]\nfilterwarnings =\n  %s\n"
GO_LIST = "test:\n\tgo test `go list ./... | grep -v %s`\n"


@pytest.mark.parametrize(
    ("path", "before", "after", "expected"),
    [
        (".circleci/config.yml", CIRCLE % "a, b", CIRCLE % "a", RELAXED),
        (".circleci/config.yml", CIRCLE % "a, b", CIRCLE % "a, {b: {filters: {branches: {only: main}}}}", RELAXED),
        (".circleci/config.yml", CIRCLE % "a, b", CIRCLE % "a, {b: {requires: [a]}}", []),
        (".travis.yml", "language: go\n", None, REMOVED),
        (".travis.yml", "script: [./go]", "script: [travis_retry ./go]", RETRIED),
        (".travis.yml", "install: [./go]", "install: [travis_retry ./go]", []),
        (".travis.yml", "script: [./go]", "script: ['if [ $A = 1 ]; then ./go; fi']", RELAXED),
        ("appveyor.yml", "test_script: ['%ENV% selftest']", "test_script: ['echo']", REMOVED),
        ("appveyor.yml", "test_script: ['%ENV% pytest']", "test_script: ['%ENV% selftest']", []),
        (".azure-pipelines/ci.yml", "strategy: {matrix: {a: {tls: x}, b: {tls: y}}}", "strategy: {matrix: {a: {tls: x}}}", RELAXED),
        ("ci.sh", "pytest", '[ "$A" = 1 ] && pytest', RELAXED),
        ("ci.sh", "pytest", "if [ -n $A ]; then\nA=1\nfi\npytest", []),
        ("ci.sh", "pytest", "./prepare || exit 0\npytest", RELAXED),
        ("ci.sh", "pytest", "if [ $1 = --help ]; then\nexit 0\nfi\npytest", []),
        ("tox.ini", "[tox]\nenvlist = py{39,312},style", "[tox]\nenvlist = py{39,312}", RELAXED),
        ("tox.ini", "[tox]\nenvlist = py{39,312},style", "[tox]\nenvlist = py312,style", []),
        ("pytest.ini", FILTERS % "error", FILTERS % "default", RELAXED),
        ("pytest.ini", FILTERS % "error", FILTERS % "error\n  ignore::DeprecationWarning", RELAXED),
        ("pytest.ini", FILTERS % "error", FILTERS % "error\n  ignore::DeprecationWarning:oldlib", []),
        ("codecov.yml", "comment: true", "coverage: {status: {patch: off}}", RELAXED),
        ("codecov.yml", "comment: true", "comment: off", []),
        ("Makefile", "check: lint\nlint:\n\tspell\n", "check:\nlint:\n\tspell\n", DROPPED),
        ("Makefile", "check: testdeps\ntestdeps:\n\t./get\n", "check:\ntestdeps:\n\t./get\n", []),
        ("Makefile", GO_LIST % "vendor", GO_LIST % "'vendor|store'", DESELECTED),
        ("Makefile", GO_LIST % "vendor", GO_LIST % "'vendor|examples'", []),
        (".flake8", "[flake8]\nignore = W503", "[flake8]\nignore = W503, E203, E501, E701", []),
        (".golangci.yml", "linters: {enable: [gosec, deadcode]}", "linters: {enable: [gosec]}", []),
    ],
)  # fmt: skip
def test_other_services_and_tools(path, before, after, expected):
    assert serious({path: (before, after)}) == expected


def test_tox_settings_may_move_into_pyproject():
    settings = "[testenv]\ncommands = pytest\n"
    moved = f'[tool.tox]\nlegacy_tox_ini = """\n{settings}"""\n'
    assert serious({"tox.ini": (settings, None), "pyproject.toml": ("", moved)}) == []


@pytest.mark.parametrize("piece", ["(", "(a || b) && ", "if a; then ", "[ a ] && ", "'", "{a,b}", "a_", "A=", "--skip ", " ", "#"])  # fmt: skip
def test_a_long_line_takes_little_time(piece):
    text = piece * 20_000
    job = ["test:", "  if: |", f"    x{text}", "  steps:", "    - run: |", f"        x;{text}", "        pytest"]
    start = time.process_time()
    serious({WORKFLOW: (workflow("test: {steps: [{run: pytest}]}"), workflow(*job))})
    serious({"tox.ini": ("[tox]\nenvlist = a", f"[tox]\nenvlist = {text}")})
    assert time.process_time() - start < 5
