"""The team sets and the workflow."""

from boundtui.doctor.diagnosis import Diagnosis
from boundtui.errors import BoundError
from boundtui.installers import github
from boundtui.installers.plan import read_text
from boundtui.repo import revisions
from boundtui.repo.git import Repo
from boundtui.repo.objects import Tree
from boundtui.sets.bounds import TEAM_SETS_FILE
from boundtui.sets.team import team_sets_on_disk
from boundtui.text import count


def diagnose_team_sets(repo: Repo) -> Diagnosis:
    try:
        team = team_sets_on_disk(repo.root)
    except BoundError as error:
        return Diagnosis("team sets", "problem", error.message, error.remedy)
    if team is None:
        return Diagnosis("team sets", "off", f"There is no {TEAM_SETS_FILE}.", "`boundtui init` proposes one.")
    if not _is_committed(repo, TEAM_SETS_FILE):
        return _uncommitted("team sets", TEAM_SETS_FILE)
    return Diagnosis("team sets", "ok", f"{TEAM_SETS_FILE}, with {count(len(team.signers), 'signer')}")


def diagnose_workflow(repo: Repo) -> Diagnosis:
    file = repo.root / github.WORKFLOW
    text = read_text(file) if file.is_file() else None
    if text is None:
        remedy = "`boundtui install github --source URL` writes one."
        return Diagnosis("workflow", "off", f"There is no {github.WORKFLOW}.", remedy)
    if fault := github.fault_of(text):
        return Diagnosis("workflow", "problem", *fault)
    if not _is_committed(repo, github.WORKFLOW):
        return _uncommitted("workflow", github.WORKFLOW)
    return Diagnosis("workflow", "ok", github.WORKFLOW, "Only GitHub can tell whether its check is a required one.")


def _is_committed(repo: Repo, path: str) -> bool:
    if not revisions.has_commit(repo, "HEAD"):
        return False
    return path in Tree(repo, revisions.tree_of(repo, "HEAD")).under(path)


def _uncommitted(subject: str, path: str) -> Diagnosis:
    return Diagnosis(
        subject, "problem", f"{path} is not committed, so CI lacks it.", "Commit it to the default branch."
    )
