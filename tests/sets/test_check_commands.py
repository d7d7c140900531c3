import json

import pytest

from boundtui.repo.objects import Tree
from boundtui.sets.check_commands import suggest_checks
from boundtui.verify.suggested_checks import suggested_checks

PYTEST = "python3 -m pytest -q"
PACKAGE = json.dumps({"scripts": {"test": "vitest"}})


def checks_for(files):
    return suggest_checks(sorted(files), files.__getitem__)


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"pyproject.toml": "", "tests/test_a.py": ""}, PYTEST),
        ({"test_a.py": ""}, PYTEST),
        ({"manage.py": "", "shop/tests/test_a.py": ""}, "python3 manage.py test"),
        ({"manage.py": "", "requirements.txt": "pytest-django", "shop/tests/test_a.py": ""}, PYTEST),
        ({"package.json": PACKAGE, "pyproject.toml": ""}, "npm test"),
        ({"package.json": PACKAGE, "yarn.lock": "", "packages/a/package.json": PACKAGE}, "yarn test"),
        ({"package.json": "{}", "pnpm-lock.yaml": "", "my app/package.json": PACKAGE}, "cd 'my app' && pnpm test"),
        ({"go.mod": "", "a_test.go": "", "examples/web/package.json": PACKAGE}, "go test ./..."),
        ({"Cargo.toml": "[package]", "tests/fixture/package.json": PACKAGE}, "cargo test"),
        ({"Cargo.toml": "[workspace]", "crates/a/Cargo.toml": ""}, "cargo test --workspace"),
        ({"pom.xml": "", "mvnw": "", "core/pom.xml": ""}, "./mvnw -B test"),
        ({"build.gradle.kts": ""}, "gradle test"),
        ({"Gemfile": "", "spec/a_spec.rb": ""}, "bundle exec rspec"),
        ({"Makefile": "all:\ntest: all\n", "main.c": ""}, "make test"),
    ],
)
def test_one_project_gets_one_check(files, command):
    assert checks_for(files) == {"tests": command}


@pytest.mark.parametrize(
    "manifest", ["", "[]", '{"scripts": 1}', '{"scripts": {"test": "echo \\"Error: no test specified\\" && exit 1"}}']
)
def test_a_package_with_no_test_script_gets_none(manifest):
    assert checks_for({"package.json": manifest}) == {}


def test_each_project_of_a_monorepo_gets_its_own():
    files = {"go.mod": "", "a_test.go": "", "web/package.json": PACKAGE, "ml/setup.py": "", "ml/test_a.py": ""}
    assert checks_for(files) == {
        "python in ml": f"cd ml && {PYTEST}",
        "javascript in web": "cd web && npm test",
        "go": "go test ./...",
    }


def test_a_tree_is_read_and_not_the_files_now(empty):
    commit = empty.commit({"package.json": "\ufeff" + PACKAGE})
    empty.write({"package.json": "{}"})
    assert suggested_checks(Tree(empty.repo, commit)) == {"tests": "npm test"}
