"""Before and after the Declare screen: which sets file, whether sealing is allowed, and the draft to start from."""

import asyncio
import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from rich.text import Text

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.session.close import close
from boundtui.session.declare import require_fresh_start, require_usable_state_folder, saved_sets
from boundtui.session.declare_flags import BranchFlags, DeclareFlags, settings_kept
from boundtui.session.last_session import load_last_session
from boundtui.session.repo_files import RepoFiles, load_committed_files, load_repo_files
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER, SIGNED_FOLDER, TEAM_SETS_FILE
from boundtui.sets.file import edited
from boundtui.sets.location import ChooseSets, SetsLocation, sets_file_on_disk
from boundtui.sets.model import Sets
from boundtui.sets.team import team_sets_on_disk
from boundtui.text import some, visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.jobs import run_in_background
from boundtui.tui.common.palette import palette_of
from boundtui.tui.screens.declare.model.draft import Draft, draft_file, load_draft
from boundtui.tui.screens.declare.screen import DeclareOutcome, DeclareScreen
from boundtui.tui.widgets.dialogs import Choice, Notice, Picker
from boundtui.verdict.seal import load_seal

# The keys that answer a refusal.
_REVIEW = "enter"
_CLOSE = "C"
_DRAFT_ANYWAY = "e"

_LONGEST_TICKET_NAME = 60
_SEAL_DRAFT_KEPT = "Nothing was sealed. Your draft is kept, and Declare opens on it next time."
_SIGNED_DRAFT_KEPT = "Your draft is not signed. It is kept, and `boundtui declare --branch NAME` opens on it."


async def declare_sets(
    app: BoundApp, repo: Repo, given: str | None, flags: DeclareFlags | None, signing: BranchFlags | None
) -> DeclareOutcome | None:
    """Declare the sets file given by --sets, or the default. A BoundError, as from a broken file, ends the app."""
    flags = flags or DeclareFlags()
    signing = signing or BranchFlags()
    is_new_signed_ticket = signing.branch is not None and given is None
    location: SetsLocation | None
    try:
        location = _no_sets_file(repo) if is_new_signed_ticket else sets_file_on_disk(repo.root, given)
    except ChooseSets as several:
        location = await _choose_ticket(app, repo, several.choices, "Which ticket do you want to declare?")
    while location:
        if signing.branch is None:
            outcome = await _declare_ticket(app, repo, location, flags, signing)
        else:
            files = await run_in_background(partial(_files_of_base, repo, location, signing))
            outcome = await _show_screen(app, files, flags, signing)
        if not isinstance(outcome, list):
            return outcome
        command = "boundtui declare --sets PATH"
        if signing.branch is not None:
            command += " --branch NAME"
        app.exit_messages.append(visible(f"Wrote {some(outcome, 6)}. Declare each with `{command}`."))
        location = await _choose_ticket(app, repo, outcome, "The parts are saved, in merge order. Declare one now?")
        flags = DeclareFlags()  # they were for the whole ticket
    return None


def _no_sets_file(repo: Repo) -> SetsLocation:
    """A signed ticket has a draft of its own, and does not start from what the last ticket left in a sets file."""
    return SetsLocation.inside(repo.root, f"{SIGNED_FOLDER}/draft")


def _files_of_base(repo: Repo, location: SetsLocation, signing: BranchFlags) -> RepoFiles:
    from boundtui.session.signed_ticket import base_commit, team_for_branch

    team = team_for_branch(repo, replace(signing, branch=None))  # the preview checks the name, and can change it
    return load_committed_files(repo, base_commit(repo, signing.base), location, team)


async def _choose_ticket(app: BoundApp, repo: Repo, paths: Sequence[str], question: str) -> SetsLocation | None:
    """Ask for one of these sets files, or for the name of a new one."""
    choices = [Choice(path, Path(path).stem, path) for path in paths]
    answer = await app.push_screen_wait(Picker("Ticket", choices, why=question, free="a new ticket's name"))
    if answer is None:
        return None
    if answer in (*paths, DEFAULT_SETS_FILE):
        return SetsLocation.inside(repo.root, answer)
    safe_name = re.sub(r"[^\w.-]+", "-", answer.removesuffix(".json"))
    name = safe_name[:_LONGEST_TICKET_NAME].strip(".-") or "ticket"
    return SetsLocation.inside(repo.root, f"{SESSIONS_FOLDER}/{name}.json")


async def _declare_ticket(
    app: BoundApp, repo: Repo, location: SetsLocation, flags: DeclareFlags, signing: BranchFlags
) -> DeclareOutcome:
    """Open the screen on one sets file. A refusal is shown first, so that nobody picks a write set in vain."""
    while True:
        refusal, files = await asyncio.gather(
            run_in_background(partial(_why_sealing_is_refused, repo)),
            run_in_background(partial(load_repo_files, repo, location, team_sets_on_disk(repo.root))),
        )
        answer = await _ask_about_refusal(app, repo, refusal) if refusal else None
        if answer == _REVIEW:
            return "review"
        if answer != _CLOSE:
            return await _show_screen(app, files, flags, signing, refusal)
        await _close_session(app, repo)


def _why_sealing_is_refused(repo: Repo) -> BoundError | None:
    try:
        require_usable_state_folder(repo)
        require_fresh_start(repo)
    except BoundError as error:
        return error
    return None


async def _ask_about_refusal(app: BoundApp, repo: Repo, refusal: BoundError) -> str:
    """The key that the user answers with. Going back raises the refusal."""
    body = Text.assemble((visible(refusal.message), palette_of(app).strong), "\n\n", visible(refusal.remedy))
    answers = {_REVIEW: "review it", _CLOSE: "close it"} if load_seal(repo.root) else {}
    answers[_DRAFT_ANYWAY] = "draft anyway"
    answer = await app.push_screen_wait(Notice("Cannot seal yet", body, answers))
    if answer is None:
        raise refusal
    return answer


async def _close_session(app: BoundApp, repo: Repo) -> None:
    closed = await run_in_background(partial(close, repo))
    if closed.review:
        app.exit_messages.append(f"Closed the last session: {closed.review.verdict}.")
    app.exit_messages += map(visible, closed.notes)


async def _show_screen(
    app: BoundApp, files: RepoFiles, flags: DeclareFlags, signing: BranchFlags, refusal: BoundError | None = None
) -> DeclareOutcome:
    """Start from the file or the suggestions, then the stored draft, then the flags. Undo goes back through them."""
    saved = None if files.location == _no_sets_file(files.repo) else saved_sets(files.location, files.team)
    draft = Draft(draft_file(files.repo.root, files.location), saved, saved or _suggested_sets(files))
    greeting = await _resume_stored_draft(app, draft, files)
    about_new_ticket = ""
    if flags.new or flags.renames(draft.sets) or _is_finished(files, draft, flags):
        about_new_ticket = _start_new_ticket(draft, files)
        greeting = about_new_ticket or greeting
    draft.change(replace(flags, new=False).added_to(draft.sets, lambda: files), "What the command line added.")
    if signing.branch is None and (seal := load_seal(files.repo.root)):
        ticket = seal.sets.get("ticket")
        subject = f"{ticket} is" if ticket else "The sets are"
        greeting = f"{subject} sealed, and nothing has changed yet. Sealing again replaces that seal."
        if about_new_ticket:
            greeting = f"{about_new_ticket} Sealing replaces the open seal."
    if refusal:
        greeting = f"A draft only: sealing will be refused. {refusal.remedy}"
    try:
        return await app.push_screen_wait(DeclareScreen(files, draft, greeting, signing))
    except asyncio.CancelledError:  # the user quit
        if draft.is_stored and not app.sealed:
            app.exit_messages.append(_SEAL_DRAFT_KEPT if signing.branch is None else _SIGNED_DRAFT_KEPT)
        raise


def _start_new_ticket(draft: Draft, files: RepoFiles) -> str:
    """Return what to tell the user, which is empty if the draft held no ticket."""
    earlier = draft.sets
    if not draft.change(DeclareFlags(new=True).added_to(earlier, lambda: files), "Started a new ticket."):
        return ""
    sentences = ["A new ticket, with no write set or goal yet."]
    if kept := settings_kept(earlier, draft.sets):
        sentences.append(f"It keeps {kept}.")
    sentences.append(f"Undo brings back {earlier.ticket or 'the last ticket'}.")
    return " ".join(sentences)


def _is_finished(files: RepoFiles, draft: Draft, flags: DeclareFlags) -> bool:
    """Whether the default sets file still holds the ticket that was last closed, in bounds, and nobody asks for it."""
    ticket = draft.sets.ticket
    if not ticket or flags.ticket == ticket or draft.is_stored or files.location.repo_path != DEFAULT_SETS_FILE:
        return False
    with suppress(BoundError):  # a damaged record is reported as the refusal
        last = load_last_session(files.repo)
        if last and not load_seal(files.repo.root):
            return last.ticket == ticket and last.verdict in ("D_BOUND_OK", "D_SIGNED_OFF")
    return False


def _suggested_sets(files: RepoFiles) -> Sets:
    """The suggestions. A ticket with a sets file of its own is named after that file."""
    sets = files.suggested_sets()
    if str(files.location).startswith(SESSIONS_FOLDER + "/"):
        return edited(sets, ticket=files.location.file.stem)
    return sets


async def _resume_stored_draft(app: BoundApp, draft: Draft, files: RepoFiles) -> str:
    """Bring back the last draft, if there is one. Return a greeting that says where the sets are from."""
    origin = "the team sets" if files.team else "the suggestions"
    if draft.base:
        origin = str(files.location)
    try:
        stored = load_draft(draft.file, files.team)
    except BoundError as error:
        return str(error)
    if stored is None or not draft.change(stored.sets, f"Your last draft, in place of {origin}."):
        if draft.base:
            return f"Starting from {origin}."
        if files.team:
            return f"Frozen and read are inherited from {TEAM_SETS_FILE}. You only pick the write set."
        return "Frozen and read are suggested. You only pick the write set."
    draft.is_stored = True
    file_has_changed = draft.base is not None and draft.base.plain() != stored.base
    if file_has_changed and not await _ask_to_take_draft(app, origin):
        draft.undo()
        return f"Starting from {origin}. Until you edit, redo brings your draft back."
    return f"Your last draft is back. Undo goes to {origin}."


async def _ask_to_take_draft(app: BoundApp, file_name: str) -> bool:
    body = Text(visible(f"You left a draft of {file_name}, and the file has changed since."))
    answers = {"enter": "start from the file", "d": "take the draft"}
    return await app.push_screen_wait(Notice("Two versions", body, answers)) == "d"
