"""What the reviewer picks when the repository does not say: the base, and the ticket."""

import time
from collections.abc import Sequence

from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.tui.dialogs import Choice, Picker
from boundtui.verdict.request import Request
from boundtui.verdict.seal import load_seal

_UNITS = (("y", 365 * 86400), ("w", 7 * 86400), ("d", 86400), ("h", 3600), ("m", 60))


def age(when: int) -> str:
    seconds = int(time.time()) - when
    return next((f"{seconds // length}{unit}" for unit, length in _UNITS if seconds >= length), "now")


def base_choices(repo: Repo, request: Request) -> list[Choice]:
    """The likeliest first. An empty value is no --base at all."""
    default = revisions.default_base(repo)
    own = revisions.short_ref(request.head) if request.head else revisions.current_branch(repo)
    choices = [Choice("", "the seal", "the open session")] if not request.head and load_seal(repo.root) else []
    for branch in sorted(revisions.branches(repo), key=lambda branch: branch.ref != default):
        if branch.name != own:
            about = "the default branch" if branch.ref == default else branch.subject
            choices.append(Choice(branch.ref, branch.name, f"{age(branch.time):>3}  {about}"))
    head = request.head or "HEAD"
    if not request.head:
        choices.append(Choice("HEAD", "HEAD", "only what is not committed"))
    return [*choices, Choice(f"{head}~1", f"{revisions.short_ref(head)}~1", "from before the last commit")]


def ticket_picker(paths: Sequence[str], branch: str = "this change") -> Picker:
    choices = [Choice(path, path.rpartition("/")[2].removesuffix(".json"), path) for path in paths]
    return Picker("Ticket", choices, why=f"Which ticket was {branch} made for? The branch never chooses its own.")
