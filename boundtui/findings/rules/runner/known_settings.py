"""Find the settings that decide which tests run and what counts as passing. Any other setting is ignored."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from boundtui.findings.rules.runner.formats import Document, leaves

SettingKind = Literal[
    "neuters if true",  # a switch with which a failing test does not fail the run
    "neuters if false",
    "relaxes if true",  # a switch that turns off a lesser check
    "relaxes if false",
    "selection",  # the tests to run
    "exclusions",  # the tests to leave out
    "coverage exclusions",
    "threshold",  # a minimum, such as of coverage
    "allowance",  # a maximum
    "retries",
    "options",  # command-line options for the test tool
    "warning filters",  # which warnings fail a test
    "triggers",  # the events that start a workflow
    "branches",  # those whose pull requests start a workflow
    "start-up",  # a .pth file, which Python reads when it starts
]

_SUREFIRE = r"(?:surefire|failsafe)-plugin\..*"
_GRADLE = r"gradle(?:\.kts)?:(?!.*dependencies\.)(?:.*[.-])?test\b.*"
# Each must match the end of `file name:dotted.key`, in lower case. The first kind that matches decides.
_PATTERNS: dict[SettingKind, tuple[str, ...]] = {
    "coverage exclusions": (
        r"coverage\.(?:\w+\.)?(?:omit|exclude\w*)", r"coveragerc:.*(?:omit|exclude\w*)", "coveragepathignorepatterns",
        r"jacoco.*exclude", r"codecov\.ya?ml:ignore",
    ),
    "neuters if true": (
        r"[.:](?:skiptests|skipits|maven\.test\.skip(?:\.exec)?|maven\.test\.failure\.ignore|testfailureignore)",
        rf"{_SUREFIRE}skip(?:exec)?", rf"{_GRADLE}ignorefailures", r"testenv.*\.ignore_outcome",
        "dangerouslyignoreunhandlederrors", r"mocharc.*:dry-?run",
    ),
    "relaxes if true": (
        "passwithnotests", r"codecov.*informational", r"jacoco\.skip", r"test\.update", r"env\.\w*skip_\w*tests?",
    ),
    "neuters if false": (r"cargo\.toml:(?:(?:lib|bin|test)\.test|package\.autotests)", rf"{_GRADLE}(?:enabled|onlyif)"),
    "relaxes if false": (
        "xfail_strict", r"cargo\.toml:lib\.(?:doctest|harness)", "haltonfailure", r"forbid-?only", "check-coverage",
        r"codecov.*coverage\.status(?:\.project|\.patch)?(?:\.default)?(?:\.enabled)?",
    ),
    "exclusions": (
        r"(?:test|module)pathignorepatterns", r"[.:]test\.exclude", "norecursedirs", "testignore", "grepinvert",
        r"mocha(?:rc[^:]*:|\.)(?:ignore|exclude)", rf"{_SUREFIRE}(?:exclude|excludedgroups)", rf"{_GRADLE}exclude\w*",
        r"testng\.xml:.*exclude\.name", "excludespecpattern", r"properties\.excludedgroups",
    ),
    "selection": (
        r"pytest.*\.(?:testpaths|python_files|python_functions|python_classes)", "testmatch", "testregex",
        r"[.:]test\.include", "testnamepattern", r"jest[^:]*[:.]roots", r"mocha(?:rc[^:]*:|\.)(?:spec|f?grep)",
        rf"{_SUREFIRE}(?:include|groups|test)", "default-filter", rf"{_GRADLE}include(?:testsmatching|tags)?",
        r"testng\.xml:.*class\.name",
    ),
    "threshold": (
        r"fail[_-]under", r"coveragethreshold\..*", r"coverage\.thresholds\..*", r"(?:jacoco|violationrules).*minimum",
        r"(?:coverage\.|(?:nyc|c8)(?:rc[^:]*:|\.))(?:lines|branches|functions|statements)", r"codecov.*\.target",
        r"(?:min\w*cov|cov\w*(?:min|threshold))\w*",
    ),
    "allowance": (r"codecov.*\.threshold", r"jacoco.*maximum"),
    "retries": (
        "rerunfailingtestscount", r"pytest.*\.reruns", rf"{_GRADLE}maxretries",
        r"gitlab-ci.*test[^.]*\.retry(?:\.max)?", r"env\.\w*(?:test|flak)\w*_(?:retry|retries|reruns?)",
        r"(?:nextest|playwright|cypress|mocha|vite).*[.:]retr(?:y|ies)(?:\.count|\.runmode)?",
    ),
    "options": ("addopts", r"maven\.config:options", "goflags"),
    "warning filters": (r"pytest.*\.filterwarnings",),
    "triggers": (r"\.ya?ml:on",),
    "branches": (r"\.ya?ml:pull_request\.branches",),
    "start-up": (r"\.pth:startup",),
}  # fmt: skip
_SCRIPT_KEY = r"(?:run|script|scripts\..*|commands?|cmds?)$"
_THRESHOLD_IN_SCRIPT = re.compile(
    r"(?i)(?<![\w-])([\w-]{0,40}(?:cov|threshold|fail.under)[\w-]{0,40})[\"'}]*"
    r"(?:[=: ]{1,9}|\s?(?:<|-lt)\s?)[\"']?(?:\$\{\w+:-)?(\d+(?:\.\d+)?)\b"
)


class RunnerSetting(NamedTuple):
    """One setting in a file."""

    kind: SettingKind
    key: str  # dotted, such as `tool.coverage.report.fail_under`

    @property
    def name(self) -> str:
        return self.key.rpartition(".")[2]

    @property
    def portable(self) -> "RunnerSetting":
        """The setting without what differs from file to file. All coverage thresholds count as one."""
        if self.kind == "threshold" and re.search("(?i)cov|under|threshold", self.name):
            return RunnerSetting(self.kind, "")
        return RunnerSetting(self.kind, self.name)


def settings_in(path: str, document: Document) -> dict[RunnerSetting, list[str]]:
    """The known settings in a file, each with its values."""
    file_name = path.rpartition("/")[2]
    triggers = document.get("on")
    if isinstance(triggers, dict):  # the events' names matter, and of their filters only a pull request's
        document = document | {"on": list(triggers), "pull_request": triggers.get("pull_request", "")}
    settings = defaultdict(list)
    for key, value in leaves(document):
        if kind := _kind_of(f"{file_name}:{key}".lower()[-300:]):
            settings[RunnerSetting(kind, key)].append(value)
        elif re.search(_SCRIPT_KEY, key):
            for name, number in _coverage_thresholds(key, script=value):
                settings[RunnerSetting("threshold", name)].append(number)
    return settings


@lru_cache(maxsize=4096)
def _kind_of(location: str) -> SettingKind | None:
    for kind, patterns in _PATTERNS.items():
        if re.search(f"(?:{'|'.join(patterns)})$", location):
            return kind
    return None


def _coverage_thresholds(key: str, script: str) -> Iterator[tuple[str, str]]:
    """The name and number of each coverage threshold in shell code, such as `MIN_COVERAGE=80`."""
    code = re.sub(r"(?m)^[ \t]*(?:#|echo ).*", "", script)
    for name, number in _THRESHOLD_IN_SCRIPT.findall(code):
        is_about_coverage = re.search("(?i)cov|under", name + key)
        if is_about_coverage and not re.search("(?i)warn|timeout|recover|discover", name):
            yield name, number
