"""Giving a repository its team sets."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.installers.plan import InstallPlan, plan_write
from boundtui.repo.changes.snapshot import list_files
from boundtui.repo.git import Repo
from boundtui.repo.revisions import settings
from boundtui.repo.worktree.files import first_bytes
from boundtui.sets.bounds import DEFAULT_SETS_FILE, TEAM_SETS_FILE
from boundtui.sets.editing import sorted_names
from boundtui.sets.file import MOST_BYTES, dump_sets
from boundtui.sets.model import TeamSets
from boundtui.sets.survey import FileFacts, survey
from boundtui.sets.team import team_sets_on_disk
from boundtui.sets.team_proposal import propose_team_sets
from boundtui.signing.keys import users_public_key
from boundtui.text import decode, file_text, some
from boundtui.verdict.file_facts import facts_on_disk

_SIGNER_NAME = re.compile(r"\w[\w.+@-]*")


def plan_team_sets(repo: Repo) -> InstallPlan:
    """Write the proposed file. If there is one already, the plan has no steps, and its notes say what that lacks."""
    existing = team_sets_on_disk(repo.root)
    paths, ignored = list_files(repo)
    names = sorted_names(paths)
    facts = facts_on_disk(repo.root, paths, ignored)
    signer = _users_signer_line(repo)
    proposed = propose_team_sets(names, facts, partial(_read_manifest, repo.root), signer)
    if existing:
        return InstallPlan(notes=tuple(_notes_on_existing(existing, proposed, names, facts)))

    file = repo.root / TEAM_SETS_FILE
    if file.parent.is_symlink() or file.parent.is_file():
        raise BoundError(
            f"{file.parent.name} is a link or a file, so {TEAM_SETS_FILE} cannot be written.", "Make it a folder."
        )
    return plan_write(file, None, decode(dump_sets(proposed)), list(_notes_on_proposal(proposed, names)))


def next_steps(repo: Repo) -> list[str]:
    """What to do once the file is written."""
    team = team_sets_on_disk(repo.root)
    declare = "boundtui declare --ticket NAME --goal TEXT --write PATH --yes"
    if team and team.signers:
        declare += " --branch BRANCH"
    return [
        "  1. Read it, commit it to the default branch, and push.",
        f"  2. Declare a ticket: `boundtui declare`, or `{declare}`.",
        "  3. Gate pull requests: `boundtui install github --source URL --author AGENT_LOGIN`.",
    ]


def _users_signer_line(repo: Repo) -> str | None:
    """The user's public key, under their address in git."""
    key = users_public_key(repo)
    if key is None:
        return None
    address = {setting.key: setting.value for setting in settings(repo)}.get("user.email", "")
    name = address if _SIGNER_NAME.fullmatch(address) else "lead"
    return f"{name} {key}"


def _read_manifest(root: Path, path: str) -> str:
    """Empty for a link, or a file that is not checked out."""
    with suppress(OSError):
        return file_text(first_bytes(root, path, MOST_BYTES))
    return ""


def _notes_on_proposal(proposed: TeamSets, names: Sequence[str]) -> Iterator[str]:
    if proposed.scoring_tests == ():
        yield (
            'No separate test file was found, so "scoring_tests" says that there are none. A test inside a writable '
            "source file cannot be frozen: weakening one is a finding. Once there are test files, run `init` again."
        )
    if not proposed.checks:
        yield 'No test command was found. For `verify` and `run`, add one: "checks": {"tests": "COMMAND"}.'
    if not proposed.signers:
        yield (
            'You have no SSH key, so there are no "signers", and nobody can sign a ticket or a sign-off. '
            "To sign, make one with `ssh-keygen -t ed25519`, delete this file if it was written, and run `init` again."
        )
        return
    yield 'Your key may sign tickets and sign-offs. With "strict", a high finding needs a sign-off too.'
    if DEFAULT_SETS_FILE in names:
        yield f"With signers, {DEFAULT_SETS_FILE} authorises a branch only when --sets names it."


def _notes_on_existing(existing: TeamSets, proposed: TeamSets, names: Sequence[str], facts: FileFacts) -> Iterator[str]:
    """What the repository has gained since the file was written, and how the user becomes a signer."""
    bounds = existing.bounds()
    yield from survey(bounds, names, facts).warnings
    unfrozen = [name for name in proposed.bounds().frozen.among(names) if bounds.set_of(name) != "frozen"]
    if unfrozen := [name for name in unfrozen if not bounds.is_secret(name)]:
        entries = [entry for entry in proposed.frozen if entry not in existing.frozen]
        advice = f' To freeze them, add to "frozen": {_as_json(entries)}.' if entries else ""
        yield f"A new file would freeze {some(unfrozen)}.{advice}"
    if existing.scoring_tests == () and proposed.scoring_tests is None:
        yield 'There are test files now. For them to score, remove "scoring_tests": [].'
    for key in ("extend_tests", "companions", "checks"):
        if key in proposed.given and key not in existing.given:
            yield f'A new file would have "{key}": {_as_json(getattr(proposed, key))}.'
    for signer in proposed.signers:
        if not any(signer.split()[-1] in line for line in existing.signers):
            yield f'Your key is no signer. A person can add this line to "signers": {_as_json(signer)}'


def _as_json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False)
