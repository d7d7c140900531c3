"""The evidence in sentences, which the reports and the screens share."""

from collections.abc import Sequence
from typing import NamedTuple

from boundtui.text import count, some
from boundtui.verdict.review import Review
from boundtui.verify.evidence import Evidence, Failure, NewTests, Role
from boundtui.verify.leaks import leaks_of

_HOW_THEY_FAIL: dict[Failure | None, str] = {
    "assertion": ", on an assertion",
    "load": ", but only on an import or compile error",
}
_ROLE_SENTENCES: dict[Role, str] = {
    "scoring": "It changes the scoring: a check is red without it.",
    "needed": "The change needs it: a check is red without it.",
    "unneeded": "No check needs it: they are green without it.",
    "unknown": "The checks did not show whether it is needed.",
}


class LeakRole(NamedTuple):
    """What a leak is for."""

    path: str
    role: Role
    sentence: str
    proves_change: bool  # it holds a test that fails on the base, so it is worth keeping though no check needs it

    @property
    def can_be_dropped(self) -> bool:
        return self.role == "unneeded" and not self.proves_change

    def describe(self) -> str:
        return f"Role: {self.role}. {self.sentence}"


def leak_roles(review: Review, evidence: Evidence) -> list[LeakRole]:
    """One for each leak, in the review's order."""
    failing = evidence.old_failures
    is_only_scoring_leak = list(evidence.roles.values()).count("scoring") == 1
    roles = []
    for leak in leaks_of(review):
        role = evidence.roles.get(leak.path, "unknown")
        proves_change = role == "unneeded" and leak.path in evidence.new_tests.failing_files
        sentence = _ROLE_SENTENCES[role]
        if proves_change:
            sentence = "No check needs it, but its tests fail on the base: they show the change."
        elif role == "scoring" and failing and is_only_scoring_leak:
            sentence = f"It changes the scoring: without it, {name_failures(failing)}."
        roles.append(LeakRole(leak.path, role, sentence, proves_change))
    return roles


def name_failures(tests: Sequence[str]) -> str:
    """Such as "test_a fails"."""
    return f"{some(tests)} {'fails' if len(tests) == 1 else 'fail'}"


def describe_new_tests(new_tests: NewTests) -> str:
    if new_tests.result == "none":
        return "The change adds or alters no test."
    if new_tests.result == "unknown":
        return "It is unknown whether the change's tests fail on the base."
    if new_tests.result == "pass_on_base":
        return "The change's tests pass on the base too."
    return f"The change's tests fail on the base{_HOW_THEY_FAIL.get(new_tests.failure, '')}."


def test_names(evidence: Evidence, most: int) -> list[str]:
    """A line for each group of tests that the runs could name."""
    groups = {
        "fail on the base": evidence.new_tests.failing,
        "pass anyway": evidence.new_tests.passing,
        "old, and fail on the change": evidence.old_failures,
    }
    return [f"{label}: {some(tests, most)}" for label, tests in groups.items() if tests]


def describe_hunks(evidence: Evidence, most: int = 3) -> str:
    """Empty if no hunk was undone."""
    hunks = evidence.hunks
    unnoticed = [f"{hunk.path}:{hunk.line}" for hunk in hunks if hunk.noticed is False]
    untried = sum(hunk.noticed is None for hunk in hunks)
    total = count(len(hunks), "source hunk")
    sentences = []
    if unnoticed:
        sentences.append(f"No check notices {len(unnoticed):,} of {total}: {some(unnoticed, most)}.")
    elif hunks and not untried:
        sentences.append(f"A check notices every source hunk ({len(hunks):,}).")
    if untried:
        sentences.append(f"Unknown for {untried:,} of {total}.")
    return " ".join(sentences)
