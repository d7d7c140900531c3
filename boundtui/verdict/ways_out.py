"""What a person can honestly do about a leak."""

from collections.abc import Sequence
from typing import NamedTuple

from boundtui.languages.testfiles import is_test_code
from boundtui.sets.bounds import SIGNED_FOLDER, is_in_signed_folder
from boundtui.verdict.review import MERGE_LEAKS, Change, CombinedBounds

_EXTEND_TESTS = (
    'Declared beforehand, "extend_tests" admits new tests, helpers, table rows and later assertions with no sign-off.'
)
_NEEDS_SIGNERS = 'A sign-off needs "signers" in team sets that the work starts from: see `boundtui init`.'


class Unsignable(NamedTuple):
    """Why no signature can settle a change, and what does."""

    reason: str
    remedy: str


def why_not_signable(change: Change, bounds: CombinedBounds) -> Unsignable | None:
    if change.withheld or change.set == "secret":
        return Unsignable("it is a secret, or a copy of one", "Put it back as it was.")
    if is_in_signed_folder(change.path):
        undo = "Delete it" if change.status == "added" else "Put it back as it was"
        return Unsignable(f"it is in {SIGNED_FOLDER}/", f"{undo}, and sign afresh if that is needed.")
    if any(one.is_sets_file(change.path) for one in bounds.all):
        return Unsignable("it is a sets file", "Put it back; a person changes the sets apart from the agent's work.")
    if change.group == MERGE_LEAKS:
        return Unsignable("a merge would carry it elsewhere", "Rebase onto the base, and sign what leaks then.")
    return None


def ways_out(change: Change, bounds: CombinedBounds) -> str:
    """For one unsigned leak; empty for any other change. It names no path, so leaks of one kind can share it."""
    if not change.is_unsigned_leak:
        return ""
    if why := why_not_signable(change, bounds):
        return f"{why.remedy} It cannot be signed off: {why.reason}."
    if not _may_add_tests(change):
        return "Put it back; or, if it is right, a signer signs it off."
    if change.status == "added":
        advice = "If it is right, keep it, and a signer signs it off."
    else:
        advice = "Put the old lines back, and keep any new test; or, if the edit is right, a signer signs it off."
    if bounds.may_extend_tests(change.path):  # the leak's own reason says what that refused
        return advice
    return f"{advice} {_EXTEND_TESTS}"


def paths_by_ways_out(changes: Sequence[Change], bounds: CombinedBounds) -> dict[str, list[str]]:
    """Each piece of advice once, with the leaks that it is for."""
    paths: dict[str, list[str]] = {}
    for change in changes:
        if advice := ways_out(change, bounds):
            paths.setdefault(advice, []).append(change.path)
    return paths


def action_on_leaks(leaks: Sequence[Change], bounds: CombinedBounds, *, has_signers: bool) -> str:
    """The next action of D_LEAK."""
    if all(leak.group == MERGE_LEAKS for leak in leaks):
        return "Rebase onto the base, keep the change inside the write set, and check again."
    opening = "The session failed: treat it as a draft."
    if all(why_not_signable(leak, bounds) for leak in leaks):
        return f"{opening} Put the leaks back: they cannot be signed off."
    if all(leak.status == "added" and _may_add_tests(leak) for leak in leaks):
        action = f"{opening} If the new tests are right, keep them: a signer runs `boundtui sign-off`."
    else:
        action = f"{opening} Put back what is wrong; a signer accepts what is right with `boundtui sign-off`."
    return action if has_signers else f"{action} {_NEEDS_SIGNERS}"


def _may_add_tests(change: Change) -> bool:
    return change.status != "deleted" and (change.scoring or is_test_code(change.path))
