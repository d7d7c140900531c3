"""What the reviewer picks when the repository does not say: the base, and the ticket."""

import time
from collections.abc import Sequence

from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.session.queue.tickets import ticket_name, ticket_named_like
from boundtui.tui.widgets.dialogs import Choice, Picker
from boundtui.verdict.request import Request
from boundtui.verdict.seal import load_seal

_UNIT_SECONDS = {"y": 365 * 86400, "w": 7 * 86400, "d": 86400, "h": 3600, "m": 60}


def age(when: int) -> str:
    """How long ago a Unix time was, such as "3h"; or "now"."""
    seconds = int(time.time()) - when
    for unit, length in _UNIT_SECONDS.items():
        if seconds >= length:
            return f"{seconds // length}{unit}"
    return "now"


def base_choices(repo: Repo, request: Request) -> list[Choice]:
    """What the change could be compared with, the likeliest first. An empty value is no --base at all."""
    default = revisions.default_base(repo)
    under_review = revisions.short_ref(request.head) if request.head else revisions.current_branch(repo)
    choices = []
    if not request.head and load_seal(repo.root):
        choices.append(Choice("", "the seal", "the open session"))
    for branch in sorted(revisions.branches(repo), key=lambda branch: branch.ref != default):
        if branch.name != under_review:
            about = "the default branch" if branch.ref == default else branch.subject
            choices.append(Choice(branch.ref, branch.name, f"{age(branch.time):>3}  {about}"))
    if not request.head:
        choices.append(Choice("HEAD", "HEAD", "only what is not committed"))
    head = request.head or "HEAD"
    choices.append(Choice(f"{head}~1", f"{revisions.short_ref(head)}~1", "from before the last commit"))
    return choices


def base_picker(choices: Sequence[Choice], why: str) -> Picker:
    return Picker("Compare with", choices, why=why, free="any revision")


def ticket_picker(
    paths: Sequence[str], branch: str = "", picked: str | None = None, *, or_none: bool = False
) -> Picker:
    """A dialog that closes with one of the paths of sets files, or with `or_none` perhaps an empty one.

    The cursor starts on the ticket that was `picked` before, or else on one that is named like the branch.
    """
    alike = ticket_named_like(branch, paths)
    remarks = {alike: "named like the branch", picked: "your pick so far"}
    likeliest_first = sorted(paths, key=lambda path: (path != picked, path != alike))
    choices = [Choice(path, ticket_name(path), remarks.get(path, path)) for path in likeliest_first]
    if or_none:
        choices.append(Choice("", "no ticket", "read it with no sets"))
    why = f"Which ticket was {branch or 'this change'} made for? The branch never chooses its own."
    return Picker("Ticket", choices, why=why)
