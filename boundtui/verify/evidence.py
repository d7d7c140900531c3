"""What the extra runs showed: whether the change's tests prove it, which leaks matter, which hunks are noticed."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from boundtui.storage.records import Fields

NewTestsResult = Literal["fail_on_base", "pass_on_base", "none", "unknown"]
# How tests fail: by an assertion, by an import or compile error, or in some other way.
Failure = Literal["assertion", "load", "other"]
Role = Literal["scoring", "needed", "unneeded", "unknown"]


@dataclass(frozen=True)
class NewTests:
    """How the change's tests fare on the base's source."""

    result: NewTestsResult
    check: str = ""  # the one in which they fail
    failure: Failure | None = None
    failing: tuple[str, ...] = ()  # as far as they can be named
    passing: tuple[str, ...] = ()
    failing_files: tuple[str, ...] = ()  # all the changed test files, if it is not known which


class OldTests(NamedTuple):
    """How one check fares on the change, with the base's tests, their data and the runner put back."""

    are_red: bool
    failing: tuple[str, ...] = ()  # as far as they can be named
    were_green: bool = False  # those that fail now passed at the base


class HunkResult(NamedTuple):
    """Whether a check fails once one hunk of the source is undone. None if that was not found out."""

    path: str
    line: int  # its first in the file as it is now; for a deletion, the line that follows
    noticed: bool | None


@dataclass(frozen=True)
class Evidence:
    """Whatever is missing here is unknown."""

    new_tests: NewTests = NewTests("unknown")
    roles: Mapping[str, Role] = field(default_factory=dict)  # by path
    old_tests: Mapping[str, OldTests] = field(default_factory=dict)  # for each check that is red only in bounds
    hunks: tuple[HunkResult, ...] = ()
    is_complete: bool = False  # neither the budget nor a cancel cut the runs short

    @property
    def old_failures(self) -> tuple[str, ...]:
        """The base's tests that fail on the change, as far as they can be named."""
        return tuple(test for old in self.old_tests.values() for test in old.failing)


def evidence_to_fields(evidence: Evidence) -> Fields:
    new_tests = evidence.new_tests
    return {
        "new_tests": {
            "result": new_tests.result,
            "check": new_tests.check,
            "failure": new_tests.failure,
            "failing": new_tests.failing,
            "passing": new_tests.passing,
            "failing_files": new_tests.failing_files,
        },
        "roles": evidence.roles,
        "old_tests": {
            check: {"are_red": old.are_red, "failing": old.failing, "were_green": old.were_green}
            for check, old in evidence.old_tests.items()
        },
        "hunks": [{"path": path, "line": line, "noticed": noticed} for path, line, noticed in evidence.hunks],
        "is_complete": evidence.is_complete,
    }


def evidence_from_fields(fields: Fields) -> Evidence:
    new_tests = fields["new_tests"]
    return Evidence(
        new_tests=NewTests(
            result=new_tests["result"],
            check=new_tests["check"],
            failure=new_tests["failure"],
            failing=tuple(new_tests["failing"]),
            passing=tuple(new_tests["passing"]),
            failing_files=tuple(new_tests["failing_files"]),
        ),
        roles=fields["roles"],
        old_tests={
            check: OldTests(old["are_red"], tuple(old["failing"]), old["were_green"])
            for check, old in fields["old_tests"].items()
        },
        hunks=tuple(HunkResult(hunk["path"], hunk["line"], hunk["noticed"]) for hunk in fields["hunks"]),
        is_complete=fields["is_complete"],
    )
