"""Which sets bind an agent that is yet to start."""

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.sets.file import load_sets
from boundtui.sets.location import locate_sets_file, sets_file_on_disk
from boundtui.sets.team import team_sets_on_disk
from boundtui.verdict.checked_out_ticket import checked_out_ticket
from boundtui.verdict.review import TrustedSets
from boundtui.verdict.seal import Seal, load_seal
from boundtui.verdict.trusted_sets import sealed_sets


class NothingDeclared(BoundError):
    """There is no open session, no signed ticket and no sets file."""


def sets_for_agent(repo: Repo, given: str | None) -> TrustedSets:
    """The sets for an agent that is yet to start: the open session's, the signed ticket's, or the file's on disk."""
    seal = load_seal(repo.root)
    if seal and _means_the_sealed_sets(repo, seal, given):
        return sealed_sets(seal)
    if given is None and (ticket := checked_out_ticket(repo)):
        return ticket.trusted
    location = sets_file_on_disk(repo.root, given)
    team = team_sets_on_disk(repo.root)
    if not location.file.exists():
        remedy = "Declare the sets with `boundtui declare`"
        if team and team.signers:
            remedy += ", or check out the branch of a signed ticket"
        raise NothingDeclared(f"There is no {location}.", f"{remedy}.")
    own = load_sets(location.file, team)
    return TrustedSets(own, str(location), location.repo_path)


def _means_the_sealed_sets(repo: Repo, seal: Seal, given: str | None) -> bool:
    """Whether `--sets` was left out, or names the file that was sealed."""
    if given is None:
        return True
    repo_path = locate_sets_file(repo.root, given).repo_path
    return bool(repo_path) and repo_path == seal.sets_path
