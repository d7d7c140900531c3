"""Splitting a ticket before generation: one sets file for each part."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from boundtui.codegraph.files import ProgressCallback, no_progress
from boundtui.codegraph.links import links_among
from boundtui.codegraph.neighbours import tests_of
from boundtui.codegraph.sources import codebase_on_disk
from boundtui.errors import BoundError
from boundtui.paths import stem_of
from boundtui.repo.git import Repo
from boundtui.repo.revisions import head_commit
from boundtui.sets.bounds import SESSIONS_FOLDER, Bounds
from boundtui.sets.entries import entry_for
from boundtui.sets.file import dump_sets, edited
from boundtui.sets.model import Sets
from boundtui.sets.survey import Survey, scoring_tests, survey
from boundtui.split.plan import SplitFacts, SplitPlan, propose
from boundtui.split.prepare import history_of, reading_notes, refuse_too_many
from boundtui.storage.files import write_atomically
from boundtui.text import some
from boundtui.verdict.questions import ask_tests_frozen, ask_within_cap
from boundtui.verdict.seal import load_seal

# Past this, a list names what the ticket named, and not each file.
_MOST_LISTED = 400


class TestsNotFrozen(BoundError):
    """Question 2 says no, and it comes before question 3."""


@dataclass(frozen=True)
class PartFile:
    path: str
    data: bytes


@dataclass(frozen=True)
class OversizedTicket:
    """`paths` are the repository's files, sorted. `most` is the cap for the parts, if not the ticket's own."""

    repo: Repo
    sets: Sets
    paths: Sequence[str]
    sets_path: str | None = None
    most: int | None = None

    @property
    def cap(self) -> int:
        return self.most or self.sets.max_write_files

    @cached_property
    def name(self) -> str:
        own = self.sets_path and self.sets_path.startswith(SESSIONS_FOLDER + "/") and stem_of(self.sets_path)
        return re.sub(r"[^\w.-]+", "-", self.sets.ticket or own or "")[:60].strip(".-") or "ticket"

    @cached_property
    def bounds(self) -> Bounds:
        return self.sets.bounds(self.sets_path)

    @cached_property
    def survey(self) -> Survey:
        return survey(self.bounds, self.paths)

    @cached_property
    def _scoring(self) -> list[str]:
        return scoring_tests(self.bounds, self.paths)

    def propose(self, progress: ProgressCallback = no_progress) -> SplitPlan:
        progress("Listing the write set", 0, 0)
        with history_of(self.repo, head_commit(self.repo)) as commits:
            if not (frozen := ask_tests_frozen(self.survey)).yes:
                raise TestsNotFrozen(frozen.detail, frozen.action)
            planned = self.survey.planned
            files = sorted({*self.survey.writable, *planned})
            if not files:
                raise BoundError("The write set holds no file, so there is nothing to split.", 'Fill in "write".')
            refuse_too_many(len(files), "Narrow the write set to the files that the ticket needs.")
            codebase = codebase_on_disk(self.repo, [*self.paths, *planned], self.bounds.is_secret, progress)
            tests = tests_of(files, self._scoring, codebase)
            links = links_among(files, codebase, commits())
        notes = reading_notes(self.survey.writable, codebase)
        named = frozenset(files)
        broad = [e.text for e in self.bounds.write.entries if not e.negated and e.path not in named]
        if broad and len(files) > self.cap:
            notes.append(f"Parts name their files: a new file under {some(broad)} must be added to its part by name.")
        status = dict.fromkeys(planned, "planned")
        return propose(files, SplitFacts(self.cap, links, status=status, tests=tests, notes=notes), progress=progress)

    def scoring_of(self, plan: SplitPlan, index: int) -> list[str] | None:
        """None where the ticket's own list stands. Named tests that reach no part go to the last, so none is lost."""
        own = plan.tests(index)
        if not own or len(own) > _MOST_LISTED:
            return None
        if index == len(plan.parts) - 1 and self.sets.scoring_tests:
            reached = {test for tests in plan.facts.tests.values() for test in tests}
            own = sorted({*own, *(test for test in self._scoring if test not in reached)})
        return own if len(own) <= _MOST_LISTED else None

    def part_files(self, plan: SplitPlan, progress: ProgressCallback = no_progress) -> list[PartFile]:
        """Each is put to questions 2 and 3 as it will be saved."""
        plan.require_within_cap()
        found = []
        for index in range(len(plan.parts)):
            progress("Checking the parts", index, len(plan.parts))
            path, sets = f"{SESSIONS_FOLDER}/{self.name}-{index + 1}.json", self._sets_of(plan, index)
            # What a part may read has no bearing on the questions.
            facts = survey(Bounds(sets.plain() | {"read": []}, path), self.paths)
            for reply in (ask_tests_frozen(facts), ask_within_cap(facts, self.cap)):
                if not reply.yes:
                    raise BoundError(f"Nothing was written. In part {index + 1}: {reply.detail}", reply.action)
            found.append(PartFile(path, dump_sets(sets)))
        return found

    def in_the_way(self, files: Sequence[PartFile]) -> list[str]:
        """The files that saving would replace with something else."""
        return [file.path for file in files if self._there(file.path) not in (None, file.data)]

    def advice(self, files: Sequence[PartFile]) -> list[str]:
        """What to do once the files are saved."""
        ours = re.compile(re.escape(f"{SESSIONS_FOLDER}/{self.name}-") + r"\d+\.json")
        stale = sorted(set(filter(ours.fullmatch, self.paths)) - {file.path for file in files})
        lines = [f"Left from an earlier split, and not part of this one: {some(stale)}."] if stale else []
        if load_seal(self.repo.root):
            lines.append("A session is open, and it sees these files as leaks: end it with `boundtui close`.")
        return [*lines, f"Next: boundtui declare --sets {files[0].path}"]

    def save(self, files: Sequence[PartFile], *, replacing: Sequence[str] = ()) -> None:
        """All of the files, or none. Only those named in `replacing` may be overwritten."""
        if taken := [path for path in self.in_the_way(files) if path not in replacing]:
            raise BoundError(
                f"Nothing was written: {some(taken)} would be overwritten.",
                "Remove or rename what is there, or save from the Split screen, which asks.",
            )
        before = {file.path: self._there(file.path) for file in files}
        written: list[str] = []
        try:
            for file in files:
                write_atomically(self.repo.root / file.path, file.data)
                written.append(file.path)
        except BaseException as error:
            for path in written:
                if (old := before[path]) is None:
                    (self.repo.root / path).unlink()
                else:
                    write_atomically(self.repo.root / path, old)
            if isinstance(error, OSError):
                raise _unwritable(error) from error
            raise

    def _there(self, path: str) -> bytes | None:
        place = self.repo.root / path
        if Path(os.path.realpath(place)) != place:
            raise BoundError(f"{path} is behind a symbolic link.", f"Make {SESSIONS_FOLDER} a plain folder of files.")
        try:
            return place.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _unwritable(error) from error

    def _sets_of(self, plan: SplitPlan, index: int) -> Sets:
        part = plan.parts[index]
        folders = {entry.path for entry in self.bounds.write.literals() if entry.folder}

        def entries(paths: Sequence[str]) -> list[str]:
            return [entry_for(path + "/" * (path in folders and path in plan.facts.status)) for path in paths]

        if len(plan.part_of) <= _MOST_LISTED:
            others = entries(sorted(plan.part_of.keys() - set(part.files)))
        else:
            others = list(self.sets.write)
        share = f"Part {index + 1} of {len(plan.parts)}: {part.name}"
        keys: dict[str, object] = {
            "ticket": f"{self.sets.ticket or self.name}-{index + 1}",
            "goal": f"{self.sets.goal}\n\n{share}." if self.sets.goal else f"{share}.",
            "write": entries(part.files),
            "read": [entry for entry in self.sets.read if entry not in others] + others,
            "max_write_files": self.cap,
        }
        if tests := self.scoring_of(plan, index):
            keys["scoring_tests"] = [entry_for(test) for test in tests]
        return edited(self.sets, **keys)


def _unwritable(error: OSError) -> BoundError:
    return BoundError(
        f"Nothing was written: {error.filename or SESSIONS_FOLDER}: {error.strerror or error}.",
        f"Make {SESSIONS_FOLDER} a folder that you can write in.",
    )
