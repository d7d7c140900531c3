"""Splitting a ticket before generation: one sets file for each part."""

import os
import re
from collections.abc import Mapping, Sequence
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
from boundtui.session.declare_flags import BranchFlags
from boundtui.sets.bounds import SESSIONS_FOLDER, Bounds
from boundtui.sets.entries import entry_for, normalise_path
from boundtui.sets.file import dump_sets, edited
from boundtui.sets.model import Sets
from boundtui.sets.survey import FileFacts, Survey, scoring_tests, survey
from boundtui.split.briefs import part_brief
from boundtui.split.plan import SplitFacts, SplitPlan, propose
from boundtui.split.prepare import loading_history, refuse_too_many, unread_notes
from boundtui.storage.files import remedy_for, write_atomically
from boundtui.text import some
from boundtui.verdict.file_facts import facts_on_disk
from boundtui.verdict.questions import ask_tests_frozen, ask_within_cap
from boundtui.verdict.seal import load_seal

# With more files than this, a part's list repeats the ticket's entries instead of naming each file.
_MOST_LISTED = 400


class TestsNotFrozen(BoundError):
    """The ticket fails question 2, which no split can fix."""


@dataclass(frozen=True)
class PartFile:
    """The sets file of one part, ready to be saved."""

    path: str
    data: bytes


@dataclass(frozen=True)
class OversizedTicket:
    """A ticket whose write set can be split into parts."""

    repo: Repo
    sets: Sets
    paths: Sequence[str]  # the repository's files, sorted
    sets_path: str | None = None
    max_files: int | None = None  # the cap for the parts, if not the ticket's own
    signing: BranchFlags = BranchFlags()  # noqa: RUF009 - it is frozen

    @property
    def cap(self) -> int:
        return self.max_files or self.sets.merged.max_write_files

    @cached_property
    def name(self) -> str:
        """What the names of the parts' files begin with."""
        name = self.sets.ticket
        if not name and self.sets_path and self.sets_path.startswith(f"{SESSIONS_FOLDER}/"):
            name = stem_of(self.sets_path)
        return re.sub(r"[^\w.-]+", "-", name)[:60].strip(".-") or "ticket"

    @cached_property
    def _bounds(self) -> Bounds:
        return self.sets.bounds(self.sets_path)

    @cached_property
    def _facts(self) -> FileFacts:
        return facts_on_disk(self.repo.root, self.paths)

    @cached_property
    def survey(self) -> Survey:
        return survey(self._bounds, self.paths, self._facts)

    @cached_property
    def _scoring_tests(self) -> list[str]:
        tests = scoring_tests(self._bounds, self.paths)
        if self._bounds.scoring_tests is not None:
            return tests
        return [test for test in tests if test not in self._facts.not_tests]

    def propose(self, progress: ProgressCallback = no_progress) -> SplitPlan:
        progress("Listing the write set", 0, 0)
        with loading_history(self.repo, head_commit(self.repo)) as history:
            files = self._files_to_split()
            planned = self.survey.planned
            codebase = codebase_on_disk(self.repo, [*self.paths, *planned], self._bounds.is_secret, progress)
            tests = tests_of(files, self._scoring_tests, codebase)
            links = links_among(files, codebase, history.result())
        notes = unread_notes(self.survey.writable, codebase)
        broad = self._broad_write_entries(frozenset(files))
        if broad and len(files) > self.cap:
            notes.append(f"Parts name their files: a new file under {some(broad)} must be added to its part by name.")
        if planned and len(files) > self.cap:
            notes.append(f"Planned files have no imports yet. Check that each comes before its users: {some(planned)}.")
        facts = SplitFacts(self.cap, links, status=dict.fromkeys(planned, "planned"), tests=tests, notes=notes)
        return propose(files, facts, progress=progress)

    def part_files(self, plan: SplitPlan, progress: ProgressCallback = no_progress) -> list[PartFile]:
        """The sets file of each part. Raises an error unless each passes questions 2 and 3."""
        plan.require_within_cap()
        files = []
        for index in range(len(plan.parts)):
            progress("Checking the parts", index, len(plan.parts))
            path = f"{SESSIONS_FOLDER}/{self.name}-{index + 1}.json"
            sets = self.sets_of(plan, index)
            # What a part may read has no bearing on the questions.
            part_survey = survey(Bounds(sets.merged.plain() | {"read": []}, path), self.paths, self._facts)
            for reply in (ask_tests_frozen(part_survey), ask_within_cap(part_survey, self.cap)):
                if not reply.yes:
                    raise BoundError(f"Nothing was written. In part {index + 1}: {reply.detail}", reply.action)
            files.append(PartFile(path, dump_sets(sets)))
        return files

    def would_overwrite(self, files: Sequence[PartFile]) -> list[str]:
        """The files that saving would replace with something else."""
        return [file.path for file in files if self._read_existing(file.path) not in (None, file.data)]

    def advice(self, files: Sequence[PartFile]) -> list[str]:
        """What to do once the files are saved."""
        part_path = re.compile(re.escape(f"{SESSIONS_FOLDER}/{self.name}-") + r"\d+\.json")
        left_over = sorted(set(filter(part_path.fullmatch, self.paths)) - {file.path for file in files})
        lines = []
        if left_over:
            lines.append(f"Left from an earlier split, and not part of this one: {some(left_over)}.")
        if load_seal(self.repo.root):
            lines.append("A session is open, and it sees these files as leaks: end it with `boundtui close`.")
        lines.append(f"Next: boundtui declare --sets {files[0].path}")
        return lines

    def save(self, files: Sequence[PartFile], *, replacing: Sequence[str] = ()) -> None:
        """Write all of the files, or none. Only those named in `replacing` may be overwritten."""
        if taken := [path for path in self.would_overwrite(files) if path not in replacing]:
            raise BoundError(
                f"Nothing was written: {some(taken)} would be overwritten.",
                "Remove or rename what is there, or save from the Split screen, which asks.",
            )
        before = {file.path: self._read_existing(file.path) for file in files}
        written: list[str] = []
        try:
            for file in files:
                write_atomically(self.repo.root / file.path, file.data)
                written.append(file.path)
        except BaseException as error:
            self._restore({path: before[path] for path in written})
            if isinstance(error, OSError):
                raise _unwritable(error) from error
            raise

    def _files_to_split(self) -> list[str]:
        """The writable files and the planned ones. Raises an error if the ticket cannot be split."""
        reply = ask_tests_frozen(self.survey)
        if not reply.yes:
            raise TestsNotFrozen(reply.detail, reply.action)
        files = sorted({*self.survey.writable, *self.survey.planned})
        if not files:
            raise BoundError("The write set holds no file, so there is nothing to split.", 'Fill in "write".')
        refuse_too_many(len(files), "Narrow the write set to the files that the ticket needs.")
        return files

    def _broad_write_entries(self, files: frozenset[str]) -> list[str]:
        """The folders and patterns in the write set, which admit new files."""
        return [entry.text for entry in self._bounds.write.entries if not entry.negated and entry.path not in files]

    def sets_of(self, plan: SplitPlan, index: int) -> Sets:
        """A part as a ticket of its own. Its goal tells the agent how it fits among the others."""
        part = plan.parts[index]
        if len(plan.part_of) <= _MOST_LISTED:
            other_parts = self._entries_for(self._others_to_read(plan, index), plan)
        else:
            other_parts = list(self.sets.write)
        about = part_brief(plan, index)
        keys: dict[str, object] = {
            "ticket": f"{self.sets.ticket or self.name}-{index + 1}",
            "goal": f"{self.sets.goal}\n\n{about}" if self.sets.goal else about,
            "write": self._entries_for(part.files, plan),
            "read": [entry for entry in self.sets.read if entry not in other_parts] + other_parts,
            "max_write_files": self.cap,
        }
        if tests := self._scoring_tests_of(plan, index):
            keys["scoring_tests"] = [entry_for(test) for test in tests]
        return edited(self.sets, **keys)

    def _others_to_read(self, plan: SplitPlan, index: int) -> list[str]:
        """The other parts' files. A planned one is named only where needed: until it exists, it looks misspelt."""
        paths = []
        for path, other in sorted(plan.part_of.items()):
            is_planned = plan.facts.status.get(path) == "planned"
            is_needless = is_planned and (other > index or self._bounds.read.holder(normalise_path(path)))
            if other != index and not is_needless:
                paths.append(path)
        return paths

    def _entries_for(self, paths: Sequence[str], plan: SplitPlan) -> list[str]:
        """The entries that name just these paths. A planned folder is split as one file, and gets its `/` back."""
        folders = {entry.path for entry in self._bounds.write.literals() if entry.folder}
        planned_folders = folders & plan.facts.status.keys()
        return [entry_for(f"{path}/" if path in planned_folders else path) for path in paths]

    def _scoring_tests_of(self, plan: SplitPlan, index: int) -> list[str] | None:
        """A part's own scoring tests, or None where it keeps the ticket's list.

        Named tests that reach no part go to the last, so that none is lost.
        """
        tests = set(plan.tests(index))
        if not tests:
            return None
        if index == len(plan.parts) - 1 and self.sets.merged.scoring_tests:
            tests |= set(self._scoring_tests).difference(*plan.facts.tests.values())
        return sorted(tests) if len(tests) <= _MOST_LISTED else None

    def _read_existing(self, path: str) -> bytes | None:
        """What a part's file would replace. Raises an error if it is not a place that can be written."""
        file = self.repo.root / path
        if Path(os.path.realpath(file)) != file:
            raise BoundError(f"{path} is behind a symbolic link.", f"Make {SESSIONS_FOLDER} a plain folder of files.")
        try:
            return file.read_bytes()
        except FileNotFoundError:
            return None
        except OSError as error:
            raise _unwritable(error) from error

    def _restore(self, contents: Mapping[str, bytes | None]) -> None:
        for path, data in contents.items():
            if data is None:
                (self.repo.root / path).unlink()
            else:
                write_atomically(self.repo.root / path, data)


def _unwritable(error: OSError) -> BoundError:
    return BoundError(
        f"Nothing was written: {error.filename or SESSIONS_FOLDER}: {error.strerror or error}.",
        remedy_for(error, f"Make {SESSIONS_FOLDER} a folder that you can write in."),
    )
