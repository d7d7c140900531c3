"""Before and after the Declare screen: which file, whether declaring is allowed at all, and the draft to start from."""

import asyncio
import re
from collections.abc import Sequence
from pathlib import Path

from rich.text import Text

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.session.close import close
from boundtui.session.declare import DeclareFlags, require_fresh_start, require_place_for_seal, saved_sets
from boundtui.sets.bounds import DEFAULT_SETS_FILE, SESSIONS_FOLDER
from boundtui.sets.location import ChooseSets, SetsLocation, sets_file_on_disk
from boundtui.text import some, visible
from boundtui.tui.app import BoundApp
from boundtui.tui.common.palette import palette_of
from boundtui.tui.dialogs import Choice, Picker
from boundtui.tui.screens.declare.board import Outcome
from boundtui.tui.screens.declare.draft import Draft, draft_file, load_draft
from boundtui.tui.screens.declare.repo_files import RepoFiles, load_repo_files
from boundtui.tui.screens.declare.screen import DeclareScreen
from boundtui.tui.screens.split.dialogs import Notice
from boundtui.verdict.seal import load_seal


async def declare_sets(app: BoundApp, repo: Repo, given: str | None, flags: DeclareFlags | None) -> Outcome | None:
    """A BoundError, such as that of a broken sets file, ends the app."""
    flags = flags or DeclareFlags()
    place: SetsLocation | None
    try:
        place = sets_file_on_disk(repo.root, given)
    except ChooseSets as several:
        place = await _choose(app, repo, several.choices, "Which ticket do you want to declare?")
    while place:
        reading = asyncio.to_thread(load_repo_files, repo, place)
        refusal, ground = await asyncio.gather(asyncio.to_thread(_refusal, repo), reading)
        answer = refusal and await _face(app, repo, refusal)
        if answer == "enter":
            return "review"
        if answer == "C":
            closed = await asyncio.to_thread(close, repo)
            app.parting += [f"Closed the last session: {closed.review.verdict}."] if closed.review else []
            app.parting += [visible(f"What only its seal held is kept in {closed.kept}.")] if closed.kept else []
            continue
        draft, greeting = await _start(app, ground, flags)
        if refusal:
            greeting = f"A draft only: sealing will be refused. {refusal.remedy}"
        outcome = None
        try:
            outcome = await app.push_screen_wait(DeclareScreen(ground, draft, greeting))
        finally:  # quitting cancels the wait
            if draft.kept and outcome is None and not app.sealed:
                app.parting.append("Nothing was sealed. Your draft is kept, and Declare opens on it next time.")
        if not isinstance(outcome, list):
            return outcome
        app.parting.append(visible(f"Wrote {some(outcome, 6)}. Declare each with `boundtui declare --sets PATH`."))
        place, flags = (
            await _choose(app, repo, outcome, "The parts are saved, in merge order. Declare one now?"),
            DeclareFlags(),
        )
    return None


async def _choose(app: BoundApp, repo: Repo, paths: Sequence[str], why: str) -> SetsLocation | None:
    choices = [Choice(path, Path(path).stem, path) for path in paths]
    answer = await app.push_screen_wait(Picker("Ticket", choices, why=why, free="a new ticket's name"))
    if answer is None:
        return None
    if answer in (*paths, DEFAULT_SETS_FILE):
        return SetsLocation.inside(repo.root, answer)
    name = re.sub(r"[^\w.-]+", "-", answer.removesuffix(".json"))[:60].strip(".-") or "ticket"
    return SetsLocation.inside(repo.root, f"{SESSIONS_FOLDER}/{name}.json")


def _refusal(repo: Repo) -> BoundError | None:
    try:
        require_place_for_seal(repo)
        require_fresh_start(repo)
    except BoundError as error:
        return error
    return None


async def _face(app: BoundApp, repo: Repo, refusal: BoundError) -> str:
    """Told now, so that nobody picks a write set and is then turned away."""
    body = Text.assemble((visible(refusal.message), palette_of(app).strong), "\n\n", visible(refusal.remedy))
    answers = {"enter": "review it", "C": "close it"} if load_seal(repo.root) else {}
    answer = await app.push_screen_wait(Notice("Cannot seal yet", body, answers | {"e": "draft anyway"}))
    if answer is None:
        raise refusal
    return answer


async def _start(app: BoundApp, ground: RepoFiles, flags: DeclareFlags) -> tuple[Draft, str]:
    """The file or the suggestions, then the draft that was left, then the flags: undo goes back through them."""
    saved = saved_sets(ground.place)
    draft = Draft(draft_file(ground.repo.root, ground.place), saved, saved or ground.suggested())
    origin = str(ground.place) if saved else "the suggestions"
    greeting = f"Starting from {origin}." if saved else "Frozen and read are suggested. You only pick the write set."
    if not saved and str(ground.place).startswith(SESSIONS_FOLDER + "/"):
        draft.sets = DeclareFlags(ticket=ground.place.file.stem).added_to(draft.sets)
    try:
        kept = load_draft(draft.file)
    except BoundError as error:
        kept, greeting = None, str(error)
    if kept and draft.change(kept.sets, f"Your last draft, in place of {origin}."):
        draft.kept, greeting = True, f"Your last draft is back. Undo goes to {origin}."
        if saved and kept.base != saved.plain():
            draft.undo()
            body = Text(visible(f"You left a draft of {origin}, and the file has changed since."))
            answers = {"enter": "start from the file", "d": "take the draft"}
            if await app.push_screen_wait(Notice("Two versions", body, answers)) == "d":
                draft.redo()
            else:
                greeting = f"Starting from {origin}. Until you edit, redo brings your draft back."
    draft.change(flags.added_to(draft.sets), "What the command line added.")
    if seal := load_seal(ground.repo.root):
        name = f"{seal.sets['ticket']} is" if seal.sets.get("ticket") else "The sets are"
        greeting = f"{name} sealed, and nothing has changed yet. Sealing again replaces that seal."
    return draft, greeting
