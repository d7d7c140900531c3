"""What part a file plays, told by its path alone."""

import re
from typing import Literal

from boundtui.languages.registry import grammar_of
from boundtui.languages.testfiles import is_test_code, is_test_file
from boundtui.languages.unparsed import REPORTED_EXTENSIONS

# A "runner" file says how tests or linters are run. A "foreign" file is in a language that boundtui cannot parse.
Role = Literal["test", "source", "runner", "snapshot", "foreign-test", "foreign-source", "text"]

_RUNNER = re.compile(
    r"""(?:.*/)?(?:
        \.github/(?:workflows|actions)/.*\.ya?ml | \.circleci/.*\.ya?ml | \.buildkite/.*\.ya?ml
      | (?:\.(?:gitea|forgejo)/workflows|\.azure-pipelines|\.gitlab/ci|\.woodpecker)/.*\.ya?ml | ci/azure[^/]*\.ya?ml
      | (?:\.gitlab-ci|\.travis|azure-pipelines[^/]*|bitbucket-pipelines|\.?codecov|[tT]askfile|\.mocharc)\.ya?ml
      | (?:\.?appveyor|\.cirrus|\.drone|\.woodpecker)\.ya?ml
      | pyproject\.toml | \.?pytest\.(?:ini|toml) | tox\.(?:ini|toml) | setup\.cfg | \.coveragerc | noxfile\.py
      | package\.json | \.nycrc(?:\.json)? | \.c8rc(?:\.json)? | \.mocharc\.(?:jsonc?|c?js)
      | (?:jest|vitest|vite|playwright|cypress|karma|ava)[\w.-]*\.(?:config|conf|workspace)[\w.-]*\.(?:json|[cm]?[jt]s)
      | Cargo\.toml | nextest\.toml | \.?tarpaulin\.toml | \.cargo/config\.toml
      | pom\.xml | testng\.xml | \.mvn/maven\.config | junit-platform\.properties | [^/]*\.gradle(?:\.kts)?
      | [tj]sconfig[\w.-]*\.json | \.?mypy\.ini | pyrightconfig\.json | \.?ruff\.toml | \.flake8 | \.?pylintrc
      | \.(?:es|ox)lintrc(?:\.(?:json|ya?ml|c?js))? | (?:eslint|next)\.config\.[cm]?[jt]s | biome\.jsonc?
      | \.eslintignore | \.golangci\.(?:ya?ml|toml) | \.pre-commit-config\.ya?ml
      | (?:GNUm|[Mm])akefile | [^/]*\.mk | \.?[Jj]ustfile | Jenkinsfile | [^/]*\.(?:sh|bash) | [^/]*\.pth
    )""",
    re.VERBOSE | re.DOTALL,
)
_SNAPSHOT = (
    r"\.(?:snap|ambr|golden|approved\.\w+|expected)$|(?:^|/)(?:__snapshots__|goldens?)/"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*/)?(?:expected|snapshots/)"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*[/._-])?(?:(?:expected|want|golden)[._-][^/]*|[^/]*\.std(?:out|err))$"
)
_NOT_TEXT = (
    ".png", ".jpg", ".jpeg", ".gif", ".webp", ".ico", ".svg", ".pdf", ".woff", ".woff2", ".ttf", ".mp3", ".mp4", ".zip",
    ".gz", ".jar", ".wasm", ".map", ".lock", "-lock.json", "-lock.yaml", "go.sum",
)  # fmt: skip
_TEST_SETUP = r"(?:jest|vitest|mocha)[.-]setup|setup-?[tT]ests?\.|test[-_]?(?:setup|utils?|helpers?)\.|global-?[sS]etup"


def role_of(path: str) -> Role | None:
    """The file's role, or `None` if no rule has a use for it."""
    if _RUNNER.fullmatch(path):
        return "runner"
    if grammar_of(path):
        return "test" if is_test_code(path) or _is_test_setup(path) else "source"
    if is_test_file(path):
        return "foreign-test"
    if re.search(_SNAPSHOT, path):
        return "snapshot"
    if path.rpartition(".")[2] in REPORTED_EXTENSIONS:
        return "foreign-source"
    return None if path.endswith(_NOT_TEXT) else "text"


def _is_test_setup(path: str) -> bool:
    """Whether this is a mock, or a file such as `jest.setup.js`, which serves the tests from outside their folders."""
    if "__mocks__/" in path:
        return True
    name = path.rpartition("/")[2]
    if "est" not in name and "etup" not in name:  # spares most paths the regex
        return False
    return bool(re.match(_TEST_SETUP, name))
