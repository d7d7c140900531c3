"""Which tests failed, and how, from a receipt: by its JUnit XML, or else by what the common runners print."""

import re

from boundtui.verify.evidence import Failure
from boundtui.verify.receipts import Receipt

_COLOURS = re.compile(r"\x1b\[[0-9;]*[mK]")
_FAILED_TEST = [
    re.compile(pattern, re.MULTILINE)
    for pattern in (
        r"^(?:FAILED|ERROR) +(\S+\.py(?:::.+?)?)(?: - .*)?$",  # pytest
        r"^(?:FAIL|ERROR): (\w+ \(\S+\))",  # unittest
        r"^ *--- FAIL: (\S+)",  # go test
        r"^test (.+) \.\.\. FAILED$",  # cargo test
        r"^(\S+) --- FAILED$",  # cargo test -q
        r"^ *not ok \d+ - (.+?)(?: #.*)?$",  # TAP, and Node's runner
        r"^ *✖ (.+) \([\d.]+m?s\)$",  # Node's runner from version 23
        r"^ FAIL +(?:\|.+?\| +)?(\S+(?: > .+)?)(?: \[ .+ \])?$",  # Vitest
        r"^  ● (?!Console$)(.+)$",  # Jest
    )
]
_LOAD_ERROR = re.compile(
    r"""ERROR\ collecting | (?:Import|ModuleNotFound|Syntax)Error(?::|\ while)
      | could\ not\ compile | \[(?:build|setup)\ failed\] | COMPILATION\ ERROR | Compilation\ failed | error\ TS\d+
      | Cannot\ find\ (?:module|package) | Failed\ to\ (?:resolve\ import|load\ url) | Test\ suite\ failed\ to\ run""",
    re.VERBOSE,
)
_ASSERTION = re.compile(
    r"""Assertion(?:Failed)?Error | ERR_ASSERTION | ^E\ +assert\b | \ -\ assert\b | DID\ NOT\ (?:RAISE|WARN)
      | assertion\ .*failed | expect\(.*\)\.\w+.*\(.*\)$(?=\n+\ +(?:Expected|-\ Expected)) | ^\ +\S+_test\.go:\d+:\s
      | ^\ +operator:\ (?!error)""",
    re.VERBOSE | re.MULTILINE,
)
_STOPPED_EARLY = re.compile(r"stopping after \d+ failure|Interrupted:|to rerun pass|Bail out!|bytes left out")
_STOPS_AT_A_FAILURE = re.compile(r"--?(?:fail-?fast|bail)\b|unittest\b.* -f\b")


def failed_tests(receipt: Receipt) -> list[str]:
    """As the runner names them. Empty if it names none."""
    if receipt.tests:
        return [test for test, result in receipt.tests.items() if result == "failed"]
    output = _output(receipt)
    return list(dict.fromkeys(name for pattern in _FAILED_TEST for name in pattern.findall(output)))


def cannot_load(receipt: Receipt) -> bool:
    """Whether some code could not be imported or compiled."""
    return bool(_LOAD_ERROR.search(_output(receipt)))


def stopped_early(receipt: Receipt) -> bool:
    """Whether a test that is not among the failures may never have run, or its line have been cut from the output."""
    if receipt.status == "timeout" or cannot_load(receipt):
        return True
    return bool(_STOPPED_EARLY.search(_output(receipt)) or _STOPS_AT_A_FAILURE.search(receipt.command))


def how_it_failed(receipt: Receipt, base: Receipt) -> Failure:
    """An assertion that fails on the `base` as well says nothing of the change's tests."""
    asserts = bool(_ASSERTION.search(_output(receipt)))
    if cannot_load(receipt) and not cannot_load(base) and not (asserts and base.passed):
        return "load"
    return "assertion" if asserts else "other"


def _output(receipt: Receipt) -> str:
    output = _COLOURS.sub("", f"{receipt.stdout}\n{receipt.stderr}")
    return output.replace("\r\n", "\n").replace(f"{receipt.workspace}/", "")
