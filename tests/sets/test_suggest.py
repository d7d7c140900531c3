import pytest
from hypothesis import given
from hypothesis import strategies as st

from boundtui.sets.entries import EntryList
from boundtui.sets.file import validate_sets
from boundtui.sets.suggest import suggest
from boundtui.sets.survey import survey

# The files, then what is suggested.
ECOSYSTEMS = {
    "python": (
        "src/app/core.py src/app/test/client.py src/app/migrations/0001_initial.py tests/test_core.py "
        "tests/conftest.py conftest.py uv.lock pyproject.toml .github/workflows/ci.yml .env",
        {
            "tests/": "tests",
            "src/app/migrations/": "migration history",
            "*.lock": "lock file",
            "conftest.py": "test-runner config",
            ".github/workflows/": "CI",
            "src/": "source",
            "pyproject.toml": "manifest",
        },
    ),
    "typescript": (
        "src/a.ts src/a.test.ts src/__snapshots__/a.snap vitest.config.ts pnpm-lock.yaml dist/a.js "
        + " ".join(f"packages/{name}/__tests__/x.ts" for name in "abcd"),
        {
            "**/__tests__/": "tests",
            "*.test.ts": "tests",
            "src/__snapshots__/": "golden data",
            "pnpm-lock.yaml": "lock file",
            "vitest.config.*": "test-runner config",
            "src/": "source",
        },
    ),
    "go": (
        "main.go pkg/a.go pkg/a_test.go pkg/test_helpers_test.go pkg/testdata/in.txt go.sum "
        "vendor/x/x.go policy/deny.rego",
        {
            "*_test.go": "tests",
            "pkg/testdata/": "golden data",
            "go.sum": "lock file",
            "*.rego": "policy",
            "pkg/": "source",
            "/*.go": "source",
        },
    ),
    "rust": (
        "src/lib.rs src/parse/tests.rs tests/cli.rs Cargo.lock",
        {"tests/": "tests", "**/tests.rs": "tests", "*.lock": "lock file", "src/": "source"},
    ),
    "java": (
        "src/main/java/A.java src/test/java/ATest.java src/main/resources/db/migration/V1__init.sql pom.xml",
        {
            "src/test/": "tests",
            "src/main/resources/db/migration/": "migration history",
            "src/": "source",
            "pom.xml": "manifest",
        },
    ),
    "ruby": (
        "app/cart.rb spec/cart_spec.rb db/migrate/20240101_carts.rb .rspec lib/migrate/runner.rb",
        {
            "spec/": "tests",
            "db/migrate/": "migration history",
            ".rspec": "test-runner config",
            "app/": "source",
            "lib/": "source",
        },
    ),
}
STEPS = st.sampled_from(["src", "tests", "test", "spec", "__tests__", "a*b", "[id]", "!x", "~", "é", "testdata"])
FILES = st.sampled_from(
    ["a.py", "test_a.py", "a_test.go", "a.spec.tsx", "tests.py", "ATest.java", "x.rs", "t\n_test.go", "id_rsa", "a.key"]
)


@pytest.mark.parametrize("ecosystem", ECOSYSTEMS)
def test_conventions(ecosystem):
    files, expected = ECOSYSTEMS[ecosystem]
    assert {one.entry: one.reason for one in suggest(sorted(files.split()))} == expected


@given(st.sets(st.tuples(st.lists(STEPS, max_size=3), FILES).map(lambda pair: "/".join([*pair[0], pair[1]]))))
def test_suggestions_are_valid_and_freeze_every_test(paths):
    names = sorted(paths)
    found = suggest(names)
    sets = validate_sets({key: [one.entry for one in found if one.set == key] for key in ("write", "frozen", "read")})
    facts = survey(sets.bounds(), names)
    assert not facts.unfrozen and not facts.notes


def test_source_that_is_named_like_tests_is_not_frozen():
    tests = [f"m{n}/src/test/java/CartTest.java" for n in range(15)]
    tests += ["m0/src/integrationTest/java/CartSpec.java", "pkg/spec/parse_test.go", "app/tests.py"]
    source = ["m0/src/main/java/test/KeySpec.java", "pkg/spec/parse.go", "lib/utilities/tests.py"]
    names = sorted(tests + source)
    frozen = [found.entry for found in suggest(names, {"lib/utilities/tests.py"}) if found.set == "frozen"]
    assert EntryList(frozen).among(names) == sorted(tests)
