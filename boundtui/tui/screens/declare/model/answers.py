"""The answers that a draft gives to questions 1-3."""

from bisect import bisect_left, bisect_right
from dataclasses import dataclass, replace

from boundtui.session.declare import ask_first_questions
from boundtui.session.repo_files import RepoFiles
from boundtui.sets.model import Sets
from boundtui.sets.survey import Survey
from boundtui.verdict.file_facts import named_on_disk
from boundtui.verdict.questions import Answers


@dataclass(frozen=True)
class AnsweredDraft:
    """One version of the draft, its answers, and the survey of the files that they rest on."""

    sets: Sets
    answers: Answers
    survey: Survey

    @property
    def write_count(self) -> int:
        """How many files count to the cap."""
        return len(self.survey.writable) + len(self.survey.planned)

    def writable_after(self, path: str, step: int) -> list[str]:
        """The write set in the order that it is met from `path`, wrapping round; backwards if `step` is negative."""
        files = sorted([*self.survey.writable, *self.survey.planned])
        split = bisect_right(files, path) if step > 0 else bisect_left(files, path)
        rotated = files[split:] + files[:split]
        return rotated if step > 0 else rotated[::-1]


def answer_questions(files: RepoFiles, sets: Sets, *, is_signed: bool = False) -> AnsweredDraft:
    facts = replace(files.facts, ignored=files.ignored.union(named_on_disk(files.repo.root, files.bounds(sets))))
    first_reply = "Once signed." if is_signed else "Once sealed."
    result = ask_first_questions(sets, files.location.repo_path, files.paths, facts, first_reply=first_reply)
    return AnsweredDraft(sets, result.answers, result.survey)
