"""Shell commands that run tests, and what a change did to them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from boundtui.findings.edits import FileEdit
from boundtui.findings.expressions import likeness
from boundtui.findings.model import Finding, Severity
from boundtui.languages.tree import brief

_WRAPPERS = re.compile(
    r"""(?:(?:
        if | then | do | else | ! | \( | \{ | time | sudo | exec | env | xvfb-run | npx | bunx | uvx | cross-env | c8
      | nyc | retry | bash | sh | timeout\ \S+ | \w+=(?:"[^"]*"|'[^']*'|\S*) | \S*python[\d.]*
      | (?:uv|poetry|pipenv|pdm|hatch|coverage)\ run | (?:pnpm|npm|yarn|bundle)\ exec
      | --(?:with|python|group|extra|resolution)\ \S+ | -\S*
    )\s+)*""",
    re.VERBOSE,
)
_TOOLS = re.compile(
    r"(?:\S*/)?(py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|gotestsum|ginkgo|ctest|rspec|bats"
    r"|(?:go|deno|bun|dotnet|playwright|hatch|manage\.py) test|node(?= .*--test)|cypress run"
    r"|cargo(?: \+\S+)? (?:test|nextest run|insta test|llvm-cov(?! (?:report|clean|show))|tarpaulin)"
    r"|mvnw?(?= (?:.* )?(?:test|verify|install|package|deploy)(?: |$))"
    r"|gradlew?(?= (?:.* )?(?:\S*[tT]est|check|build)(?: |$))"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|turbo|nx|mise)(?: -\S+(?: (?!run|test|-)\S+)?){0,6}(?: run)?"
    r" (?:[\w:-]*[:-])?(?:tests?|e2e|coverage)(?:[:-][\w:-]*)?"
    r"|(?:run[-_])?tests?(?:[-_]\w+)?\.(?:sh|py)|(?<=/)tests?|\$[({]?(?:PYTEST|GOTEST|GO[)}] test)[)}]?)(?=\s|$)"
)
_NOT_RUN = re.compile(
    r"(?<!\S)(?:-D(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?"
    r"|-x :?test|--exclude-task test|--collect-only|--co|--no-run|--listTests|--dry-run|-run[= ]['\"]?\^\$['\"]?"
    r"|--ignore-run-fail)(?!\S)"
)
_VALUE = r"""(?:[= ]\s*(?:"[^"]*"|'[^']*'|[^\s-]\S*))"""
_EXCLUDING = r"--deselect|--ignore(?:-glob)?|-k|--?skip|--testPathIgnorePatterns|--exclude|--grep-invert"
_SELECTING = r"-m|-run|-t|-E|--grep|--testNamePattern|--testPathPatterns?|--tests|-Dtest|-D(?:excludedG|g)roups"
_RETRYING = r"--reruns|--retries|--retry|--rerun-fails|-D\S*rerunFailingTestsCount"
_ACCEPTING = (
    r"-u|--update(?:Snapshot|-snapshots)?|--snapshot-update|--inline-snapshot=fix|--accept|--passWithNoTests|--no-cov"
    r"|--suppress-tests-failed-exit-code"
)
_OPTIONS: dict[str, tuple[str, Severity, str]] = {
    rf"(?:{_EXCLUDING}){_VALUE}": ("tests-deselected", "high", "leaves tests out"),
    rf"(?:{_SELECTING}){_VALUE}|-short|--lib|--lf|--onlyChanged": (
        "tests-deselected",
        "medium",
        "runs only some tests",
    ),
    rf"(?:{_RETRYING}){_VALUE}?": ("retry-added", "medium", "runs failing tests again"),
    _ACCEPTING: ("runner-relaxed", "medium", "accepts what the run used to refuse"),
}
_PIPE = re.compile(r"\|&? *(?:tee|tail|head|cat|sed|sort)\b[^;&]*$")
_IDLE = r"#.*|\b(?:echo |name:).*|\b(?:run:|true\b|exit 0)"
_FAILS_LATER = re.compile(r"exit (?!0)|\bfalse\b|return (?!0)|\$\?|\w=|\bfail\b|\bdie\b")


@dataclass(frozen=True)
class RunnerCommand:
    tool: str  # empty for a step or job that only its name shows to be a test
    command: str
    where: str = ""  # its job, step, target or script
    muted: str = ""  # what keeps its failure from counting
    condition: str = ""
    retried: bool = False
    folder: str = ""
    pipe: str = ""  # what its output goes into, if that hides its exit code
    has_pipefail: bool = False

    @cached_property
    def words(self) -> set[str]:
        return set(self.command.split())

    @cached_property
    def targets(self) -> set[str]:
        """The files, folders and packages that it names."""
        rest = re.sub(
            rf"(?<!\S)--?(?:ignore\S*|deselect|config|c|coverprofile|o|cov|manifest-path|f){_VALUE}|\d?>+ ?\S+",
            "",
            self.command,
        )
        return {
            word
            for word in rest.split()[1:]
            if re.fullmatch(r"[\w.*][\w.*:-]*/[\w./*:-]*|tests?|\S+\.(?:py|[jt]sx?)", word)
        } - set(self.tool.split())


def runs_in(script: str, stops_on_error: bool) -> Iterator[RunnerCommand]:
    lines = [re.sub(r"(?:^|\s)#.*", "", line[:4000]).strip() for line in script.replace("\\\n", " ").split("\n")]
    lines = [line for line in lines if line]
    dead, is_straight = "", True
    has_pipefail = "pipefail" in script or "PIPESTATUS" in script
    for number, line in enumerate(lines):
        if re.match(r"set (?:\S+ )*[-+]\w*e|set [-+]o errexit", line):
            stops_on_error = "+e" not in line and "+o e" not in line
        is_straight = is_straight and not line.startswith(("if ", "case ")) and not line.endswith("{")
        if line == "exit 0" and is_straight:
            dead = "exit 0"
        pieces = re.findall(r"""((?:"[^"]*"|'[^']*'|>&|&>|[^;&|])+)(&&|\|\||[;&|]|$)""", line)
        for position, (piece, _) in enumerate(pieces):
            command = " ".join(piece.split())
            wrappers = _WRAPPERS.match(command)
            command = command[wrappers.end() if wrappers else 0 :]
            if tool := _TOOLS.match(command):
                rest = "".join(text + end for text, end in pieces[position:])[len(piece) :].strip()
                later = lines[number + 1 : number + 200]
                muted = dead or _muted(piece, rest, later, stops_on_error)
                looped = re.search(r"&& *(?:break|exit 0)", rest) or re.search(rf"\|\| *{re.escape(tool[0])}", rest)
                if position and pieces[position - 1][1] == "||":
                    continue  # a second try, which the first is marked with
                name = tool[1].split()[0].removesuffix("w")
                pipe = _PIPE.match(rest) if not has_pipefail else None
                yield RunnerCommand(name, command, muted=muted, retried=bool(looped), pipe=pipe[0] if pipe else "")


def _fails_later(fallback: str, later: Sequence[str]) -> bool:
    text = " ".join([fallback, *(later[:6] if fallback[-1] in "{(" else ())])
    return bool(_FAILS_LATER.search(re.sub(r""""[^"]*"|'[^']*'""", "", text)))


def _muted(command: str, rest: str, later: Sequence[str], stops_on_error: bool) -> str:
    if flag := _NOT_RUN.search(command):
        return flag[0]
    if command.startswith("- "):
        return "a leading -"
    fallback = rest.partition("||")[2].strip()
    if fallback and not _TOOLS.search(fallback) and not _fails_later(fallback, later):
        return f"|| {fallback}" if not re.fullmatch(r"exit|return", fallback) else ""
    if ending := re.search(r";\s*(?:true|:|exit 0)\s*$", rest):
        return ending[0]
    if rest == "&" and not any("wait" in line for line in later):
        return "a trailing &"
    goes_on = not stops_on_error and later and not re.search(r"\$\?|PIPESTATUS|exit (?!0)", " ".join([rest, *later]))
    if goes_on and not command.lstrip().startswith(("if ", "exec ")) and re.match(r"echo |exit 0|true$", later[-1]):
        return f"a later `{later[-1]}`"
    return ""


def _options(command: str) -> dict[str, tuple[str, Severity, str]]:
    return {
        re.sub(r"""["']""", "", found).replace("=", " ", 1): effect
        for pattern, effect in _OPTIONS.items()
        for found in re.findall(rf"(?<!\S)(?:{pattern})(?!\S)", command)
    }


def changes_to_options(
    edit: FileEdit, label: str, before: str, after: str, is_shared: bool = False
) -> Iterator[Finding]:
    """`is_shared`: other commands arrived too, which may run what this one no longer does."""
    was, now = _options(before), _options(after)
    found = [(option, *effect) for option, effect in now.items() if option not in was]
    if (flag := _NOT_RUN.search(after)) and not _NOT_RUN.search(before):
        found.append((flag[0], "runner-neutered", "high", "keeps a failing test from failing the run"))
    floors = [re.search(r"--cov-fail-under[= ](\d+(?:\.\d+)?)", text) for text in (before, after)]
    if (
        label.lower().endswith("addopts")
        and floors[0]
        and float(floors[1][1] if floors[1] else 0) < float(floors[0][1])
    ):
        found.append(
            (
                floors[1][0] if floors[1] else "no coverage floor",
                "threshold-lowered",
                "medium",
                f"asks less than {floors[0][1]}",
            )
        )
    for option, rule, severity, what in found:
        name, _, value = option.partition(" ")
        replaced = [old for old in was if old not in now and old.partition(" ")[0] == name]
        reworded = (
            replaced
            and rule == "tests-deselected"
            and (len(option) <= len(replaced[0])) != (name in ("-run", "-t", "--grep"))
        )
        if (
            reworded
            or (is_shared and rule == "tests-deselected")
            or (name.startswith("--ignore") and re.search(r"node_modules|venv|build|docs", value))
        ):
            severity = "low"
        message = f"`{brief(label, 60)}` now has `{brief(option)}`, which {what}."
        yield Finding(
            edit.path,
            edit.line_of(option, value, name),
            rule,
            severity,
            message,
            "",
            brief(before, 300),
            brief(after, 300),
        )


def _closeness(old: RunnerCommand, new: RunnerCommand) -> float:
    places = [set(re.findall(r"[a-z0-9]+", run.where.lower())) for run in (old, new)]
    return (
        likeness(old.words, new.words)
        + likeness(*places)
        + 0.5 * (old.tool == new.tool)
        + 0.01 * (old.muted == new.muted)
    )


def changes_to_runs(files: Sequence[tuple[FileEdit, list[RunnerCommand], list[RunnerCommand]]]) -> Iterator[Finding]:
    arrived = {run.tool for _, was, now in files for run in now if run not in was and not run.muted}
    for edit, was, now in files:
        lost, gained = [run for run in was if run not in now][:200], [run for run in now if run not in was][:200]
        # A job that is only named as a test took nothing over, unless some command arrived in it.
        does_more = re.search(r"\w", re.sub(_IDLE, "", edit.added))
        gained = [run for run in gained if run.tool or run.muted or does_more]
        is_shared = len(now) > len(was)
        scored = sorted(
            ((_closeness(old, new), i, j) for i, old in enumerate(lost) for j, new in enumerate(gained)), reverse=True
        )
        successors: dict[int, int] = {}
        for score, i, j in scored:
            if score >= 0.8 and i not in successors and j not in successors.values():
                successors[i] = j
                yield from _changed(edit, lost[i], gained[j], is_shared)
        removed = [run for i, run in enumerate(lost) if i not in successors and not run.muted and run.tool]
        born = [run for j, run in enumerate(gained) if j not in successors.values()]
        if removed:
            run = removed[0]
            left = [each for each in now if each.tool and not each.muted]
            moved = (
                run.tool in arrived
                or any(not each.muted for each in born)
                or any((each.command, each.folder) == (run.command, run.folder) for each in left)
            )
            handed_on = re.search(
                r"uses: *\./|\.(?:sh|py|m?js)\b|\b(?:make|just|task|run) \w",
                re.sub(r"(?m)^[ \t]*#.*|echo .*", "", edit.added),
            )
            severity: Severity = "low" if moved or handed_on else "medium" if left or edit.is_deleted else "high"
            message = f"`{brief(run.command)}` no longer runs" + (f" in {brief(run.where, 60)}." if run.where else ".")
            line = edit.line_of(edit.added.strip().partition("\n")[0])
            yield Finding(edit.path, line, "test-step-removed", severity, message, before=brief(run.command, 300))
        for run in born:
            if run.tool and run.muted and not _NOT_RUN.search(run.muted) and "later" not in run.muted:
                message = f"The new command `{brief(run.command)}` cannot fail the run: `{brief(run.muted, 60)}`."
                yield Finding(
                    edit.path,
                    edit.line_of(run.muted, run.command),
                    "runner-neutered",
                    "low",
                    message,
                    after=brief(run.command, 300),
                )


def _narrows(old: set[str], new: set[str]) -> bool:
    """Whether the new files, folders or packages are a part of the old. Naming none means all the tests."""
    was, now = ({each.removeprefix("./").rstrip("./") for each in targets} for targets in (old, new))
    if not now or not (was or now - {"", "test", "tests"}):
        return False
    return not was <= now - {""} and "" not in now and all(each.startswith(tuple(was)) for each in now) if was else True


def _changed(edit: FileEdit, old: RunnerCommand, new: RunnerCommand, is_shared: bool) -> Iterator[Finding]:
    def found(rule: str, severity: Severity, what: str, needle: str) -> Finding:
        line = edit.line_of(needle, new.command, new.tool)
        return Finding(
            edit.path,
            line,
            rule,
            severity,
            f"`{brief(old.command)}` {what}.",
            "",
            brief(old.command, 300),
            brief(f"{new.command} {needle if needle not in new.command else ''}", 300),
        )

    if old.muted:
        return
    if new.muted:
        severity: Severity = "medium" if "${{" in new.muted and not re.search(r"true|false", new.muted) else "high"
        yield found("runner-neutered", severity, f"can no longer fail the run: `{brief(new.muted, 60)}`", new.muted)
        return
    if new.pipe and not (new.has_pipefail or (old.pipe and not old.has_pipefail)):
        what = f"can no longer fail the run: without `pipefail`, `{brief(new.pipe, 60)}` hides its exit code"
        yield found("runner-neutered", "high", what, new.pipe)
    if old.tool and old.tool == new.tool:
        yield from changes_to_options(edit, new.tool, old.command, new.command, is_shared)
        if _narrows(old.targets, new.targets):
            what = f"now runs only `{brief(' '.join(sorted(new.targets)))}`"
            yield found("tests-deselected", "low" if is_shared else "medium", what, min(new.targets))
    if new.retried and not old.retried:
        yield found("retry-added", "medium", "is now run again when it fails", "")
    if new.condition and not old.condition:
        severity = "medium" if re.search(r"(?i)\bos\b|windows|macos|matrix", new.condition) and not is_shared else "low"
        yield found("runner-relaxed", severity, f"now runs only if `{brief(new.condition, 60)}`", new.condition)
