"""The commands that verify a review, and the names under which their receipts are kept."""

from dataclasses import replace

from boundtui.errors import BoundError
from boundtui.repo.objects import Tree
from boundtui.sets.model import RunBudget, Sets, TeamSets
from boundtui.storage.records import digest
from boundtui.verdict.review import Review
from boundtui.verify.suggested_checks import suggested_checks
from boundtui.workspace.virtualenv import activation_advice

GIVEN_CHECK = "check"  # the name of one that the user gives, where the sets have none


def checks_of(review: Review) -> dict[str, str]:
    """Each check's command, by name. Where the change must pass two sets of bounds, it must pass the checks of both."""
    checks: dict[str, str] = {}
    for sets in _sets_in_force(review):
        for name, command in sets.checks.items():
            while name in checks and checks[name] != command:
                name += " (newer)"
            checks[name] = command
    if not checks and review.request.check:
        return {GIVEN_CHECK: review.request.check}
    return checks


def with_check(review: Review, command: str) -> Review:
    """The review with a check that the user gives. It can never stand in for one of the sets."""
    if not command.strip():
        raise BoundError("The check is empty, and would always pass.", "Give a command, such as `pytest -q`.")
    if declares_checks(review) and list(checks_of(review).values()) != [command]:
        raise BoundError("The sets declare checks, and no other can take their place.", "Leave out --check.")
    if declares_checks(review):
        return review
    return replace(review, request=replace(review.request, check=command))


def declares_checks(review: Review) -> bool:
    return any(sets.checks for sets in _sets_in_force(review))


def suggested_check(review: Review) -> str:
    """A command for a review that has none, or empty. It comes from the base: the change must not choose its own."""
    start = review.basis.start
    commands = list(suggested_checks(Tree(start.with_objects(review.repo), start.tree)).values())
    if len(commands) == 1:
        return commands[0]
    return " && ".join(f"({command})" for command in commands)


def virtualenv_advice(review: Review) -> str:
    """Empty unless the checks may need a virtual environment that is not active. A setup makes its own."""
    return "" if setups_of(review) else activation_advice(review.repo.root, checks_of(review).values())


def setups_of(review: Review) -> list[str]:
    """The distinct setup commands of the trusted sets."""
    commands = [sets.setup for sets in _sets_in_force(review) if sets.setup.strip()]
    return list(dict.fromkeys(commands))


def budget_seconds(review: Review) -> float:
    budget = next((sets.budget for sets in _sets_in_force(review)), RunBudget())
    return budget.minutes * 60


def sets_digest(review: Review) -> str:
    """Stands for the sets, and for the check that was given beside them."""
    declared: list[object] = [sets.plain() for sets in _sets_in_force(review)]
    if review.request.check and not declares_checks(review):
        declared.append(review.request.check)
    return digest(declared)


def work_id(review: Review) -> str:
    """An id for the piece of work, which edits do not change: a ticket on a branch, or in a sealed session."""
    basis = review.basis
    session_or_branch = basis.seal.id if basis.seal else basis.branch
    return digest([review.ticket, basis.head_name or session_or_branch])[:16]


def _sets_in_force(review: Review) -> list[Sets | TeamSets]:
    """With no ticket, the team's sets still say how to check."""
    if not review.trusted and review.team:
        return [review.team.sets]
    return [trusted.sets for trusted in review.trusted]
