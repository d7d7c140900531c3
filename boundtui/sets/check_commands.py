"""The commands that run a repository's tests, as its manifests suggest them."""

import json
import re
import shlex
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from boundtui.languages.testfiles import folder_of_tests, is_test_file
from boundtui.paths import folder_of, folders_above, join, name_of

_MOST_CHECKS = 8
_MOST_DEPTH = 3
_NO_PROJECT_INSIDE = re.compile(
    r"(?:^|/)(?:\.[^/]+|vendor|node_modules|third_party|_*fixtures_*|testdata|examples?|samples?|templates?|docs?)/"
)
_PACKAGE_MANAGERS = {"pnpm-lock.yaml": "pnpm", "yarn.lock": "yarn", "bun.lock": "bun run", "bun.lockb": "bun run"}
_PYTHON_MANIFESTS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "requirements.txt")


@dataclass(frozen=True)
class _Project:
    """A folder that holds a manifest."""

    folder: str  # empty for the repository root
    paths: frozenset[str]  # all the repository's files
    read_path: Callable[[str], str]

    def has(self, name: str) -> bool:
        return join(self.folder, name) in self.paths

    def has_here_or_above(self, name: str) -> bool:
        path = join(self.folder, name)
        return any(join(folder, name) in self.paths for folder in folders_above(path))

    def read(self, name: str) -> str:
        return self.read_path(join(self.folder, name)) if self.has(name) else ""

    def has_tests(self, suffix: str) -> bool:
        prefix = f"{self.folder}/" if self.folder else ""
        return any(path.endswith(suffix) and path.startswith(prefix) and is_test_file(path) for path in self.paths)


def _python(project: _Project) -> str | None:
    if not project.has_tests(".py"):
        return None
    if project.has("manage.py") and not any("pytest" in project.read(name) for name in _PYTHON_MANIFESTS):
        return "python3 manage.py test"
    return "python3 -m pytest -q"  # unlike a bare `pytest`, it can import a package that is not installed


def _javascript(project: _Project) -> str | None:
    try:
        script = json.loads(project.read("package.json"))["scripts"]["test"]
    except (ValueError, LookupError, TypeError, RecursionError):
        return None
    if not isinstance(script, str) or not script.strip() or "no test specified" in script:
        return None
    managers = (manager for lock, manager in _PACKAGE_MANAGERS.items() if project.has_here_or_above(lock))
    return f"{next(managers, 'npm')} test"


def _go(project: _Project) -> str | None:
    return "go test ./..." if project.has_tests(".go") else None


def _rust(project: _Project) -> str:
    return "cargo test --workspace" if "[workspace]" in project.read("Cargo.toml") else "cargo test"


def _maven(project: _Project) -> str:
    return "./mvnw -B test" if project.has("mvnw") else "mvn -B test"


def _gradle(project: _Project) -> str:
    return "./gradlew test" if project.has("gradlew") else "gradle test"


def _ruby(project: _Project) -> str | None:
    if project.has_tests("_spec.rb"):
        return "bundle exec rspec"
    return "bundle exec rake test" if project.has_tests(".rb") else None


class _Ecosystem(NamedTuple):
    name: str
    manifests: tuple[str, ...]
    command: Callable[[_Project], str | None]  # None if the project has no tests to run


_ECOSYSTEMS = (
    _Ecosystem("python", (*_PYTHON_MANIFESTS, "manage.py"), _python),
    _Ecosystem("javascript", ("package.json",), _javascript),
    _Ecosystem("go", ("go.mod",), _go),
    _Ecosystem("rust", ("Cargo.toml",), _rust),
    _Ecosystem("maven", ("pom.xml",), _maven),
    _Ecosystem("gradle", ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts"), _gradle),
    _Ecosystem("ruby", ("Gemfile",), _ruby),
)


def suggest_checks(paths: Sequence[str], read: Callable[[str], str]) -> dict[str, str]:
    """A value for "checks": one named "tests", or one for each project of a monorepo. Empty if none is known.

    `read` gives the text of one of the `paths`, and is asked only for manifests.
    """
    all_paths = frozenset(paths)
    checks = {}
    for ecosystem in _ECOSYSTEMS:
        for folder, command in _outermost_projects(ecosystem, all_paths, read):
            if folder:
                checks[f"{ecosystem.name} in {folder}"] = f"cd {_as_argument(folder)} && {command}"
            else:
                checks[ecosystem.name] = command
    if len(checks) == 1:
        return {"tests": checks.popitem()[1]}
    if 1 < len(checks) <= _MOST_CHECKS:
        return checks

    # With no manifest, or too many for each to have a check, only a command at the root will do.
    root = _Project("", all_paths, read)
    if re.search(r"^test\s*:(?!=)", root.read("Makefile"), re.MULTILINE):
        return {"tests": "make test"}
    if not checks and (loose_python := _python(root)):
        return {"tests": loose_python}
    return {}


def _outermost_projects(
    ecosystem: _Ecosystem, paths: frozenset[str], read: Callable[[str], str]
) -> Iterator[tuple[str, str]]:
    """Each project's folder and command. A project is taken to run the tests of those inside it."""
    manifests = [path for path in paths if path.endswith(ecosystem.manifests) and name_of(path) in ecosystem.manifests]
    folders = {folder_of(path) for path in manifests if _may_be_a_project(path)}
    taken: list[str] = []
    for folder in sorted(folders):
        if any(not outer or folder.startswith(f"{outer}/") for outer in taken):
            continue
        if command := ecosystem.command(_Project(folder, paths, read)):
            taken.append(folder)
            yield folder, command


def _may_be_a_project(manifest: str) -> bool:
    if manifest.count("/") > _MOST_DEPTH or not manifest.isprintable():
        return False
    return not _NO_PROJECT_INSIDE.search(manifest) and folder_of_tests(manifest) is None


def _as_argument(folder: str) -> str:
    return shlex.quote(f"./{folder}" if folder.startswith("-") else folder)
