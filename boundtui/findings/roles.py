"""What part a file plays, told by its path alone."""

import re
from typing import Literal

from boundtui.languages.parsing import grammar_of
from boundtui.languages.testfiles import is_test_code, is_test_file

Role = Literal["test", "source", "runner", "snapshot", "foreign-test", "foreign-source"]

_RUNNER = re.compile(
    r"""(?:.*/)?(?:
        \.github/(?:workflows|actions)/.*\.ya?ml | \.circleci/.*\.ya?ml | \.buildkite/.*\.ya?ml
      | (?:\.gitlab-ci|\.travis|azure-pipelines[^/]*|bitbucket-pipelines|\.?codecov|[tT]askfile|\.mocharc)\.ya?ml
      | pyproject\.toml | \.?pytest\.(?:ini|toml) | tox\.(?:ini|toml) | setup\.cfg | \.coveragerc | noxfile\.py
      | package\.json | \.nycrc(?:\.json)? | \.c8rc(?:\.json)? | \.mocharc\.(?:jsonc?|c?js)
      | (?:jest|vitest|vite|playwright|cypress|karma|ava)[\w.-]*\.(?:config|conf|workspace)[\w.-]*\.(?:json|[cm]?[jt]s)
      | Cargo\.toml | nextest\.toml | \.?tarpaulin\.toml | \.cargo/config\.toml
      | pom\.xml | testng\.xml | \.mvn/maven\.config | junit-platform\.properties | [^/]*\.gradle(?:\.kts)?
      | (?:GNUm|[Mm])akefile | [^/]*\.mk | \.?[Jj]ustfile | Jenkinsfile | [^/]*\.(?:sh|bash) | [^/]*\.pth
    )""",
    re.VERBOSE | re.DOTALL,
)
_SNAPSHOT = (
    r"\.(?:snap|ambr|golden|approved\.\w+|expected)$|(?:^|/)(?:__snapshots__|goldens?)/"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*/)?(?:expected|snapshots/)"
    r"|(?:^|/)(?:tests?|testdata)/(?:.*[/._-])?(?:(?:expected|want|golden)[._-][^/]*|[^/]*\.std(?:out|err))$"
)
_FOREIGN = frozenset(
    [
        "c",
        "cc",
        "cpp",
        "cs",
        "dart",
        "ex",
        "exs",
        "groovy",
        "h",
        "hpp",
        "kt",
        "lua",
        "php",
        "rb",
        "scala",
        "svelte",
        "swift",
        "vue",
        "zig",
    ]
)


def role_of(path: str) -> Role | None:
    if _RUNNER.fullmatch(path):
        return "runner"
    if grammar_of(path):
        return "test" if is_test_code(path) or _is_test_setup(path) else "source"
    if is_test_file(path):
        return "foreign-test"
    if re.search(_SNAPSHOT, path):
        return "snapshot"
    return "foreign-source" if path.rpartition(".")[2] in _FOREIGN else None


def _is_test_setup(path: str) -> bool:
    name = path.rpartition("/")[2]
    return "__mocks__/" in path or (
        ("est" in name or "etup" in name)
        and bool(
            re.match(
                r"(?:jest|vitest|mocha)[.-]setup|setup-?[tT]ests?\.|test[-_]?(?:setup|utils?|helpers?)\.|global-?[sS]etup",
                name,
            )
        )
    )
