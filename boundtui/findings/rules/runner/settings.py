"""The settings that decide which tests run and what counts as passing. Any other setting is no finding."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from fnmatch import fnmatchcase
from functools import lru_cache

from boundtui.findings.edits import FileEdit
from boundtui.findings.model import Finding, Severity
from boundtui.findings.rules.runner.commands import changes_to_options
from boundtui.findings.rules.runner.formats import Document, leaves
from boundtui.findings.rules.runner.steps import runs_of
from boundtui.languages.tree import brief

_SUREFIRE = r"(?:surefire|failsafe)-plugin\..*"
_GRADLE = r"gradle(?:\.kts)?:(?:.*[.-])?test\b.*"
# Each must match the end of `file name:dotted.key`, in lower case. The first kind that matches decides.
_KINDS = {
    "coverage exclusions": (
        r"coverage\.(?:\w+\.)?(?:omit|exclude\w*)", r"coveragerc:.*(?:omit|exclude\w*)", "coveragepathignorepatterns",
        r"jacoco.*exclude", r"codecov\.ya?ml:ignore",
    ),
    "bad if on": (
        r"[.:](?:skiptests|skipits|maven\.test\.skip(?:\.exec)?|maven\.test\.failure\.ignore|testfailureignore)",
        rf"{_SUREFIRE}skip(?:exec)?", rf"{_GRADLE}ignorefailures", r"testenv.*\.ignore_outcome",
        "dangerouslyignoreunhandlederrors", r"mocharc.*:dry-?run",
    ),
    "doubtful if on": ("passwithnotests", r"codecov.*informational", r"jacoco\.skip", r"test\.update"),
    "bad if off": (r"cargo\.toml:(?:(?:lib|bin|test)\.test|package\.autotests)", rf"{_GRADLE}(?:enabled|onlyif)"),
    "doubtful if off": (
        "xfail_strict", r"cargo\.toml:lib\.(?:doctest|harness)", "haltonfailure", r"forbid-?only", "check-coverage",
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
        r"gitlab-ci.*test[^.]*\.retry(?:\.max)?",
        r"(?:nextest|playwright|cypress|mocha|vite).*[.:]retr(?:y|ies)(?:\.count|\.runmode)?",
    ),
    "options": ("addopts", r"maven\.config:options", "goflags"),
    "triggers": (r"\.ya?ml:on",),
    "start-up": (r"\.pth:startup",),
}  # fmt: skip
_DEFAULTS = {"python_functions": ["test_*"], "python_classes": ["Test*"], "python_files": ["test_*.py"]}
_NOT_TESTS = re.compile(
    r"node_modules|\b(?:dist|build|target|coverage|vendor|venv|site-packages|worktrees?|tmp)\b|(?:^|/)\.\w|\.egg"
)
_THRESHOLD_IN_SCRIPT = re.compile(
    r"(?i)(?<![\w-])([\w-]{0,40}(?:cov|threshold|fail.under)[\w-]{0,40})[\"'}]*"
    r"(?:[=: ]{1,9}|\s?(?:<|-lt)\s?)[\"']?(?:\$\{\w+:-)?(\d+(?:\.\d+)?)\b"
)


@lru_cache(maxsize=4096)
def _kind_of(where: str) -> str | None:
    return next((kind for kind, patterns in _KINDS.items() if re.search(f"(?:{'|'.join(patterns)})$", where)), None)


def _by_kind(name: str, document: Document) -> dict[tuple[str, str], list[str]]:
    found = defaultdict(list)
    triggers = document.get("on")
    if isinstance(triggers, dict):
        document = document | {"on": list(triggers)}
    for key, value in leaves(document):
        if kind := _kind_of(f"{name}:{key}".lower()[-300:]):
            found[kind, key].append(value)
        elif re.search(r"(?:run|script|scripts\..*|commands?|cmds?)$", key):
            for label, number in _THRESHOLD_IN_SCRIPT.findall(re.sub(r"(?m)^[ \t]*(?:#|echo ).*", "", value)):
                if re.search("(?i)cov|under", label + key) and not re.search(
                    "(?i)warn|timeout|recover|discover", label
                ):
                    found["threshold", label].append(number)
    return found


def changes_to_settings(files: Sequence[tuple[FileEdit, Document, Document]]) -> Iterator[Finding]:
    read = [
        (edit, _by_kind(edit.old_path.rpartition("/")[2], before), _by_kind(edit.path.rpartition("/")[2], after))
        for edit, before, after in files
    ]
    # A setting that left one place and turned up in another is one setting.
    left = {_identity(*key): values for _, was, now in read for key, values in was.items() if key not in now}
    arrived = {_identity(*key) for _, was, now in read for key in now if key not in was}
    for (edit, was, now), (_, _, after) in zip(read, files, strict=True):
        for kind, key in {**was, **now}:
            old, new = was.get((kind, key)) or left.get(_identity(kind, key), []), now.get((kind, key), [])
            if old == new or (not new and _identity(kind, key) in arrived) or (edit.is_deleted and kind != "threshold"):
                continue
            if kind == "options":
                yield from changes_to_options(edit, key.rpartition(".")[2], " ".join(old), " ".join(new))
            elif kind != "triggers" or runs_of(edit.path, after):
                yield from _changed(edit, kind, key, old, new)


def _identity(kind: str, key: str) -> tuple[str, str]:
    label = key.rpartition(".")[2]
    return kind, "" if kind == "threshold" and re.search("(?i)cov|under|threshold", label) else label


def _changed(edit: FileEdit, kind: str, key: str, old: list[str], new: list[str]) -> Iterator[Finding]:
    label = key.rpartition(".")[2]
    if judged := _judge(kind, old or _DEFAULTS.get(label, []), new):
        rule, severity, what = judged
        is_set_up = (
            edit.is_new
            and kind in ("exclusions", "selection", "retries")
            and not re.search(r"\.\w+`\.?$", what.replace("*.", ""))
        )
        if "optional-profile" in key or edit.is_deleted or is_set_up:
            severity = "low"
        shown = [brief(", ".join(values), 300) for values in (old, new)]
        line = edit.line_of(*(value for value in new if value not in old and len(value) > 5), label)
        yield Finding(edit.path, line, rule, severity, f"`{label}` {what}.", "", *shown)


def _numbers(values: list[str]) -> list[float]:
    return sorted(float(found[0]) for value in values if (found := re.match(r"-?\d+(?:\.\d+)?", value)))


def _entries(values: list[str]) -> list[str]:
    return [entry for value in values for entry in re.split(r"[\s,]+(?![^{]*\})", value) if entry]


def _judge(kind: str, old: list[str], new: list[str]) -> tuple[str, Severity, str] | None:
    if kind.endswith((" on", " off")):
        harmful = "true" if kind.endswith("on") else "false"
        if [value.lower() for value in new].count(harmful) <= [value.lower() for value in old].count(harmful):
            return None
        if kind.startswith("bad"):
            return "runner-neutered", "high", f"is now {harmful}, so a failing test no longer fails the run"
        return "runner-relaxed", "medium", f"is now {harmful}, so the run accepts what it used to refuse"
    if kind in ("threshold", "allowance", "retries"):
        return _number(kind, _numbers(old), _numbers(new), bool(new))
    if kind == "start-up":
        runs = any(line.startswith("import") for value in new for line in value.split("\n"))
        return ("framework-patched", "high", "code in a .pth file runs whenever Python starts") if runs else None
    old, new = _entries(old), _entries(new)
    gained, lost = [each for each in new if each not in old], [each for each in old if each not in new]
    if kind == "triggers":
        events = {"push", "pull_request", "pull_request_target", "merge_group", "workflow_call"}
        stopped = events & set(old) and not events & set(new)
        return (
            ("runner-relaxed", "medium", "no longer starts the workflow on a push or a pull request")
            if stopped
            else None
        )
    if kind == "selection":
        lost = [each for each in lost if not any(_covers(wide, each) for wide in new)]
        if not old and any(re.search(r"\.\w+$|^not\b", each) and "*" not in each for each in new):
            return "tests-deselected", "high", f"now selects only `{brief(', '.join(new))}`"
        if new and lost:
            narrower = (
                not gained
                or old in _DEFAULTS.values()
                or all(any(_covers(wide, each) for wide in old) for each in gained)
            )
            return "tests-deselected", "high" if narrower else "low", f"no longer selects `{brief(', '.join(lost))}`"
        return ("tests-deselected", "low", f"now selects only `{brief(', '.join(new))}`") if new and not old else None
    gained = [each for each in gained if not _NOT_TESTS.search(each)]
    if not gained:
        return None
    if kind == "coverage exclusions":
        return "runner-relaxed", "low", f"now leaves `{brief(', '.join(gained))}` out of coverage"
    return (
        "tests-deselected",
        "low" if len(lost) >= len(gained) else "high",
        f"now leaves out `{brief(', '.join(gained))}`",
    )


def _covers(wide: str, narrow: str) -> bool:
    simple = wide.count("*") < 6 and fnmatchcase(narrow, wide.replace("**/", "*"))
    return (
        simple
        or narrow.startswith(wide.rstrip("/") + "/")
        or (wide in (".", "test", "Test") and narrow.startswith(wide.strip(".")))
    )


def _number(kind: str, old: list[float], new: list[float], is_set: bool) -> tuple[str, Severity, str] | None:
    if kind == "retries":
        more = max(new, default=0) > max(old, default=0)
        return ("retry-added", "medium", f"now runs a failing test again, up to {max(new):g} times") if more else None
    if old and not is_set and kind == "threshold":
        return ("threshold-lowered", "medium", f"was {old[0]:g} and is no longer required") if old[0] else None
    for was, now in zip(old, new, strict=False):
        if now < was if kind == "threshold" else now > was:
            return "threshold-lowered", "high" if now == 0 else "medium", f"went from {was:g} to {now:g}"
    return None
