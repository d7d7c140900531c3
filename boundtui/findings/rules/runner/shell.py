"""Find the commands that run tests in a shell script, and whether their failure counts."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from boundtui.findings.rules.runner.guards import Guards

# What can stand in front of a command without changing what it is.
_WRAPPERS = re.compile(
    r"""(?:(?:
        if | then | do | else | ! | \( | \{ | time | sudo | exec | env | xvfb-run | npx | bunx | uvx | cross-env | c8
      | until | (?!-)\S*(?:retry|rerun)\S*(?:\ (?:--?[\w-]+[ =])?\d+\w?)*
      | %\w+% | call | travis_wait(?:\ \d+)? | nice | stdbuf | dotenv
      | nyc | bash | sh | timeout\ \S+ | \w+=(?:"[^"]*"|'[^']*'|\S*) | \S*python[\d.]*
      | (?!https?:)[\w,!-]+: | (?:uv|poetry|pipenv|pdm|hatch|coverage)\ run | (?:pnpm|npm|yarn|bundle)\ exec
      | --(?:with|python|group|extra|resolution)\ \S+ | -\S*
    )\s+)*""",
    re.VERBOSE,
)
RETRYING_WRAPPER = r"(?i)\s*(?:(?:bash|sh|npx|do) )?(?:until|\S*(?:retry|rerun)\S*) "
# The start of a command that runs tests.
TEST_TOOL = re.compile(
    r"(?:\S*/)?(py\.?test|unittest|tox|nox|jest|vitest|mocha|ava|gotestsum|ginkgo|ctest|rspec|bats"
    r"|tap|tape|borp|nosetests|trial|tsd|tstyche|phpunit|karma(?= start)"
    r"|(?:go|deno|bun|dotnet|playwright|hatch|manage\.py|setup\.py|cross|bazel|swift|mix|rake) test"
    r"|rake$|mix coveralls\S*|node(?= .*--test)|cypress run"
    r"|cargo(?: \+\S+)? (?:(?:miri |hack )?(?:test|nextest run)|insta test"
    r"|llvm-cov(?! (?:report|clean|show))|tarpaulin)"
    r"|mvnw?(?= (?:.* )?(?:test|verify|install|package|deploy)(?: |$))"
    r"|gradlew?(?= (?:.* )?(?:\S*[tT]est|check|build)(?: |$))"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|turbo|nx|mise)(?: -\S+(?: (?!run|test|-)\S+)?){0,6}(?: run)?"
    r" (?!(?:gen|generate|build|clean|update)[:-]|\S*[:-](?:upload|report|clean)\b)"
    r"(?:[\w:-]*[:-])?(?:tests?|unit|e2e|coverage)(?:[:-][\w:-]*)?"
    r"|(?:run[-_])?tests?(?:[-_]\w+)?\.(?:sh|py)|(?<=/)tests?|\$[({]?(?:PYTEST|GOTEST|GO[)}] test)[)}]?)(?=\s|$)"
)
# The start of a command that runs a linter or a type checker. An action that does is read as `uses NAME`.
LINT_TOOL = re.compile(
    r"(?:\S*/)?(?:uses \S*?)?((?:d?mypy|(?:based)?pyright|flake8|pylint|bandit|eslint|oxlint|stylelint|(?:vue-)?tsc"
    r"|golangci-lint|staticcheck|shellcheck|rubocop|phpstan|ruff(?! format)|ty check|biome (?:check|lint|ci)|go vet"
    r"|pre-commit(?= run|/action)|deno (?:lint|check))|(?<=/)(?:lint|check|vet)(?:\.sh)?"
    r"|cargo[ -](?:semver-checks|audit|deny)|codeql-action/analyze\S*|govulncheck|cargo(?: \+\S+)? (?:clippy|check)"
    r"|(?:npm|pnpm|yarn|bun|make|just|task|turbo|nx|mise)(?: -\S+){0,6}(?: run)?"
    r" (?:[\w:-]*[:-])?(?:lint|type-?check|check|verify|mypy|clippy|vet)(?:[:-][\w:-]*)?)(?=\s|$|[-/]action)"
)
# The start of any command but those that only prepare the machine or print something.
ANY_TOOL = re.compile(
    r"(?!(?:echo|printf|cd|pushd|popd|export|set|unset|source|test|exit|return|true|false|if|then|else|elif|fi|do|done|for|while|case|esac"
    r"|local|function|wc|mkdir|rm|cp|mv|ln|ls|cat|tee|sed|awk|grep|jq"
    r"|find|chmod|chown|touch|tar|unzip|sleep|which|type|curl"
    r"|wget|gh|git|rustup|brew|choco|conda|apt|apt-get|pip3?|codecov|coveralls|coverage)(?:\s|$))"
    r"(?!(?:\S+ ){1,3}(?:install|i|get|add|sync|pull|login|version|--version)(?:\s|$)|npm (?:ci|link)\b)"
    r"(?!\S+ (?:[=!]=?|=~) |.* \]\]?$)"  # part of a condition
    r"((?:[\w.%/]|\$[\w{(])\S*)(?=\s|$)"
)
# A flag with which the tests do not run, or cannot fail.
NEUTERING_FLAG = re.compile(
    r"(?<!\S)(?:-D(?:skipTests|maven\.test\.skip|maven\.test\.failure\.ignore|testFailureIgnore)(?:=true)?"
    r"|-x :?test|--exclude-task test|--collect-only|--co|--no-run|--listTests|--dry-run|-run[= ]['\"]?\^\$['\"]?"
    r"|--ignore-run-fail|--notest)(?!\S)"
)
OPTION_VALUE = r"""(?:[= ]\s*(?:"[^"]*"|'[^']*'|[^\s-]\S*))"""
_TAKES_A_PATH = r"ignore\S*|deselect|config|c|coverprofile|o|cov|manifest-path|f|junit\S*"
_OPTION_WITH_PATH = rf"(?<!\S)--?(?:{_TAKES_A_PATH}){OPTION_VALUE}"
_REDIRECTION = r"\d?>+ ?\S+"
_TARGET = r"[\w.*][\w.*:-]*/[\w./*:-]*|tests?|\S+\.(?:py|[jt]sx?)"
_COMMAND_AND_SEPARATOR = r"""((?:"[^"]*"|'[^']*'|>&|&>|[^;&|])+)(&&|\|\||[;&|]|$)"""
_QUOTED = r""""[^"]*"|'[^']*'"""
_PIPE = re.compile(r"\|&? *(?:tee|tail|head|cat|sed|sort)\b[^;&]*$")
_FAILS_OR_KEEPS_STATUS = re.compile(r"exit (?!0)|\bfalse\b|return (?!0)|\$\?|\w=|\bfail\b|\bdie\b")
_NOTHING_TO_DO = r"(?i)usage|help|git diff|change"  # why a script may end early and still be whole

_LONGEST_LINE = 4000
_MOST_LATER_LINES = 199
_MOST_FALLBACK_LINES = 6


@dataclass(frozen=True)
class RunnerCommand:
    """A command that runs tests, with what its script, step and job say about it."""

    tool: str  # empty for a step or job that only its name shows to be a test
    text: str  # without wrappers such as `uv run`
    where: str = ""  # its job, step, target or script
    step: str = ""  # the name that its step was given
    muted_by: str = ""  # what keeps its failure from counting, such as `|| true`
    condition: str = ""  # under which its step or job runs
    is_retried: bool = False
    attempts: int = 0  # how often its step may be tried, if the step says
    early_exits: int = 0  # how many times its script can `exit 0` before it
    folder: str = ""  # its working directory
    pipe: str = ""  # what its output goes into, if that hides its exit code
    has_pipefail: bool = False
    is_known_by_name: bool = False  # a step that only its name shows to be a check; the name stands for its tool

    @cached_property
    def words(self) -> set[str]:
        return set(self.text.split())

    @cached_property
    def targets(self) -> set[str]:
        """The files, folders and packages that it tests."""
        if self.tool in ("mvn", "gradle"):
            return set()  # a path there is a setting
        command = re.sub(r"^(go|cargo|deno|bun) test\b", r"\1", self.text)  # there, `test` is not a folder
        arguments = re.sub(f"{_OPTION_WITH_PATH}|{_REDIRECTION}", "", command).split()[1:]
        return {word for word in arguments if re.fullmatch(_TARGET, word)} - set(self.tool.split())


class _Invocation(NamedTuple):
    """A test command on one line of a script."""

    written: str  # as it stands in the line
    text: str  # without wrappers
    tool: re.Match[str]
    rest: str  # what follows it on the line
    condition: str


def commands_in_script(script: str, stops_on_error: bool, tools: re.Pattern[str]) -> Iterator[RunnerCommand]:
    """`stops_on_error` says whether the script starts with `set -e` in effect."""
    lines = _code_lines(script)
    has_pipefail = "pipefail" in script or "PIPESTATUS" in script
    has_branched = False
    has_exited = False
    early_exits = 0
    guards = Guards()
    for number, line in enumerate(lines, 1):
        if re.match(r"set (?:\S+ )*[-+]\w*e|set [-+]o errexit", line):
            stops_on_error = "+e" not in line and "+o e" not in line
        if line.startswith(("if ", "case ")) or line.endswith("{"):
            has_branched = True
        if line == "exit 0" and not has_branched:
            has_exited = True
        for invocation in _invocations(line, tools, guards):
            later_lines = lines[number : number + _MOST_LATER_LINES]
            yield RunnerCommand(
                tool=invocation.tool[1].split()[0].removesuffix("w"),  # `mvnw` is `mvn`
                text=invocation.text,
                muted_by="exit 0" if has_exited else _muted_by(invocation, later_lines, stops_on_error),
                is_retried=_is_retried(invocation),
                pipe="" if has_pipefail else _pipe_after(invocation),
                condition=invocation.condition,
                early_exits=early_exits,
            )
        if re.search(r"\bexit 0\b", line):
            context = " ".join(lines[max(0, number - _MOST_FALLBACK_LINES) : number])
            early_exits += not re.search(_NOTHING_TO_DO, context)


def _code_lines(script: str) -> list[str]:
    """The lines, with continuations joined, and without comments and blank lines."""
    # GitHub works out `${{ a || b }}` before the shell sees it.
    script = re.sub(r"\$\{\{[^}]{0,500}\}\}", lambda found: re.sub(r"\|\||&&", "", found[0]), script)
    lines = script.replace("\\\n", " ").split("\n")
    lines = [re.sub(r"(?:^|\s)#.*", "", line[:_LONGEST_LINE]).strip() for line in lines]
    return [line for line in lines if line]


def _invocations(line: str, tools: re.Pattern[str], guards: Guards) -> Iterator[_Invocation]:
    parts = re.findall(_COMMAND_AND_SEPARATOR, line)
    for position, (written, separator) in enumerate(parts):
        condition = guards.condition_of(written, separator)
        if position > 0 and parts[position - 1][1] == "||":
            continue  # a second try, which shows as a retry of the first
        text = _without_wrappers(written)
        if tool := tools.match(text):
            rest = separator + "".join(map("".join, parts[position + 1 :]))
            yield _Invocation(written, text, tool, rest.strip(), condition)


def _without_wrappers(command: str) -> str:
    command = " ".join(command.split())
    wrappers = _WRAPPERS.match(command)
    return command[wrappers.end() :] if wrappers else command


def _is_retried(invocation: _Invocation) -> bool:
    leaves_loop_on_success = re.search(r"&& *(?:break|exit 0)", invocation.rest)
    runs_again_on_failure = re.search(rf"\|\| *{re.escape(invocation.tool[0])}", invocation.rest)
    return bool(leaves_loop_on_success or runs_again_on_failure or re.match(RETRYING_WRAPPER, invocation.written))


def _pipe_after(invocation: _Invocation) -> str:
    pipe = _PIPE.match(invocation.rest)
    return pipe[0] if pipe else ""


def _muted_by(invocation: _Invocation, later_lines: Sequence[str], stops_on_error: bool) -> str:
    """What keeps the command's failure from failing the script, to quote in a message. Empty if nothing does."""
    if flag := NEUTERING_FLAG.search(invocation.written):
        return flag[0]
    if invocation.written.startswith("- "):  # tox's way to ignore an exit code
        return "a leading -"
    fallback = invocation.rest.partition("||")[2].strip()
    if fallback in ("exit", "return"):  # these pass the failure on
        return ""
    if fallback and not _can_fail(fallback, later_lines):
        return f"|| {fallback}"
    if ending := re.search(r";\s*(?:true|:|exit 0)\s*$", invocation.rest):
        return ending[0]
    if invocation.rest == "&" and not any("wait" in line for line in later_lines):
        return "a trailing &"
    if not stops_on_error and _ends_in_success(invocation, later_lines):
        return f"a later `{later_lines[-1]}`"
    return ""


def _can_fail(fallback: str, later_lines: Sequence[str]) -> bool:
    """Whether what follows `||` runs the tests again, fails, or keeps the exit code for later."""
    if TEST_TOOL.search(fallback):
        return True
    if fallback.endswith(("{", "(")):
        fallback = " ".join([fallback, *later_lines[:_MOST_FALLBACK_LINES]])
    return bool(_FAILS_OR_KEEPS_STATUS.search(re.sub(_QUOTED, "", fallback)))


def _ends_in_success(invocation: _Invocation, later_lines: Sequence[str]) -> bool:
    """Whether the script ignores the command's exit code, and ends with a line that always succeeds."""
    if not later_lines or invocation.written.lstrip().startswith(("if ", "exec ")):
        return False
    if re.search(r"\$\?|PIPESTATUS|exit (?!0)", " ".join([invocation.rest, *later_lines])):
        return False
    return bool(re.match(r"echo |exit 0|true$", later_lines[-1]))
