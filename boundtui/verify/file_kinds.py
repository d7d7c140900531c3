"""Whether a changed file is a test or its data, says how the tests are run, or is part of the program."""

import configparser
import json
import re
import tomllib
from typing import Any, Literal

from boundtui.findings.generated import is_lock_file
from boundtui.findings.roles import role_of
from boundtui.languages.registry import language_of
from boundtui.languages.testfiles import is_test_code
from boundtui.paths import name_of
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.sets.prose import is_prose
from boundtui.verdict.review import Review
from boundtui.verify.commands import checks_of

# "other" is what no check is expected to notice: prose, lock files, and boundtui's own files.
FileKind = Literal["test", "runner", "source", "other"]

_TEST_DATA = re.compile(r"(?:^|/)(?:test[-_]?data|_*fixtures_*|cassettes|snapshots|expected)/")
_EXPECTED_DATA = re.compile(r"(?:^|[/._-])(?:expected|golden)(?:[._-][^/]*)?$")
_RUNNER_SETTINGS = re.compile(r"(?:^|/)(?:\.rspec|\.simplecov|phpunit\.xml[^/]*|\.npmrc)$")
_SHELL_SCRIPT = (".sh", ".bash")
_ABOUT_CHECKING = re.compile(r"test|check|lint|skip|exclude|surefire|\bci\b", re.IGNORECASE)
_PYTHON_MODULE = re.compile(r" -m +([\w.]+)")
_INTERPRETER = re.compile(r"(?:.*/)?(?:(?:ba|da|z)?sh|python[\d.]*|node|ruby|perl|\.|source)")

# The parts of a manifest that say what is installed and published. A change to any other may change the scoring.
_PACKAGING = re.compile(
    r"""name | version | description | license | authors? | keywords | homepage | repository | bugs | engines | files
      | main | module | types | type | exports | imports | bin | \w*[dD]ependencies | overrides | packageManager
      | project | build-system | dependency-groups | tool\.(?:poetry|uv|pdm|setuptools|setuptools_scm|flit)
      | package\.(?!auto).* | (?:dev|build)-dependencies | workspace\.(?:dependencies|package) | features | target
      | metadata | options(?:\.(?!entry_points).*)?""",
    re.VERBOSE,
)
_PARSED_MANIFESTS = ("package.json", "pyproject.toml", "Cargo.toml", "setup.cfg")
_BUILD_SCRIPTS = ("pom.xml", ".gradle", ".gradle.kts")


def is_manifest(path: str) -> bool:
    """Whether it may hold both dependencies and the runner's settings, so that only its text tells its kind."""
    return name_of(path) in _PARSED_MANIFESTS or path.endswith(_BUILD_SCRIPTS)


def kind_by_path(review: Review, path: str) -> FileKind:
    role = role_of(path)
    if any(bounds.is_sets_file(path) for bounds in review.bounds.all) or is_in_signed_folder(path):
        return "other"
    if is_test_code(path) or review.bounds.scores(path) or _TEST_DATA.search(path):
        return "test"
    if role in ("test", "foreign-test", "snapshot") or (role in (None, "text") and _EXPECTED_DATA.search(path)):
        return "test"
    if _is_run_by_a_check(review, path) and not review.bounds.is_writable(path):
        return "runner"
    if path.endswith(_SHELL_SCRIPT):
        return "runner" if _ABOUT_CHECKING.search(path) else "source"
    if role == "runner" or _RUNNER_SETTINGS.search(path) or _is_loaded_unasked(path):
        return "runner"
    return "other" if is_prose(path) or is_lock_file(path) else "source"


def kind_of_manifest(path: str, before: str, after: str) -> FileKind:
    """A new dependency is part of the program. One that cannot be read counts as the runner's."""
    try:
        is_same = _runner_settings(path, before) == _runner_settings(path, after)
    except (ValueError, configparser.Error, AttributeError, RecursionError):
        return "runner"
    return "source" if is_same else "runner"


def _runner_settings(path: str, text: str) -> object:
    if path.endswith(_BUILD_SCRIPTS):
        return [line for line in text.splitlines() if _ABOUT_CHECKING.search(line)]
    return {key: value for key, value in _sections(path, text).items() if not _PACKAGING.fullmatch(key)}


def _sections(path: str, text: str) -> dict[str, Any]:
    if path.endswith(".json"):
        return dict(json.loads(text or "{}").items())
    if path.endswith(".cfg"):
        parser = configparser.RawConfigParser()
        parser.read_string(text)
        return {name: dict(parser[name]) for name in parser.sections()}
    sections = tomllib.loads(text)
    for table in ("tool", "package", "workspace"):
        for key, value in sections.pop(table, {}).items():
            sections[f"{table}.{key}"] = value
    return sections


def _is_loaded_unasked(path: str) -> bool:
    language = language_of(path)
    return bool(language and language.autoloaded_paths and re.search(language.autoloaded_paths, path))


def _is_run_by_a_check(review: Review, path: str) -> bool:
    """Whether it is the program or the script of a check, as in `./check` and `python run_checks.py`.

    So is a file that `python -m pytest` would run in pytest's place.
    """
    for command in checks_of(review).values():
        for module in _PYTHON_MODULE.findall(command):
            stem = module.replace(".", "/")
            if path in (f"{stem}.py", f"{stem}/__main__.py"):
                return True
        for part in re.split(r"[;&|\n()]+", command):
            words = [word.strip("'\"").removeprefix("./") for word in part.split()]
            words = [word for word in words if not word.startswith("-") and "=" not in word]
            if words and _INTERPRETER.fullmatch(words[0]):
                words = words[1:]
            if words[:1] == [path]:
                return True
    return False
