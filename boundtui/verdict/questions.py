"""The four questions, asked in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundtui.sets.survey import Survey
from boundtui.text import count, some
from boundtui.verdict.review import Change, Question, Verdict

TEXTS = (
    "Are the sets out of the model's reach?",
    "Are the scoring tests frozen, and nothing frozen writable?",
    "Is the write set reviewable?",
    "Does the diff stay inside the write set?",
)
_ON_NO: tuple[Verdict, ...] = ("A_DECLARE_SETS", "B_FREEZE_TESTS", "C_SPLIT_TICKET", "D_LEAK")


@dataclass(frozen=True)
class QuestionReply:
    detail: str
    action: str = ""  # the one next action; only a "no" has one

    @property
    def yes(self) -> bool:
        return not self.action


@dataclass(frozen=True)
class Answers:
    questions: tuple[Question, ...]
    verdict: Verdict | None  # of the first "no"
    first_no: QuestionReply | None


def answers_in_order(replies: Sequence[QuestionReply]) -> Answers:
    """Questions after the first "no", or with no reply yet, are not reached."""
    stop = next((at for at, reply in enumerate(replies) if not reply.yes), None)
    reached = replies if stop is None else replies[: stop + 1]
    unreached = "Asked after generation." if stop is None else f"Not asked: question {stop + 1} comes first."
    questions = tuple(
        Question(at + 1, text, "yes" if reached[at].yes else "no", reached[at].detail)
        if at < len(reached)
        else Question(at + 1, text, "not_reached", unreached)
        for at, text in enumerate(TEXTS)
    )
    return Answers(questions, None, None) if stop is None else Answers(questions, _ON_NO[stop], replies[stop])


def ask_tests_frozen(facts: Survey) -> QuestionReply:
    if facts.unfrozen:
        return QuestionReply(
            f"{count(len(facts.unfrozen), 'scoring test is', 'scoring tests are')} not frozen: {some(facts.unfrozen)}.",
            'Freeze the scoring tests: add them to "frozen", then declare again.',
        )
    if facts.overlap:
        return QuestionReply(
            f"Both writable and frozen (or secret): {some(facts.overlap)}.",
            'Take them out of the write set, as with "!entry", then declare again.',
        )
    if facts.unmatched:
        return QuestionReply(
            f'In "scoring_tests", nothing matches {some(facts.unmatched)}.',
            "Name the scoring tests as they are spelled in the repository, and freeze them.",
        )
    if facts.no_tests:
        return QuestionReply(
            "No test file was found to score the change.",
            'Name and freeze them in "scoring_tests", or say that there are none with "scoring_tests": [].',
        )
    return QuestionReply(
        f"{count(facts.scoring, 'scoring test')}, all frozen." if facts.scoring else "None are declared."
    )


def ask_within_cap(facts: Survey, cap: int, changes: Sequence[Change] = ()) -> QuestionReply:
    declared = len(facts.writable) + len(facts.planned)
    if declared > cap:
        return QuestionReply(
            f"The write set holds {count(declared, 'file')}; the cap is {cap}.",
            "Split the ticket with `boundtui split`.",
        )
    counted = {change.path for change in changes if change.set in ("write", "frozen")}
    changed = sum(change.path in counted and change.new_path not in counted for change in changes)
    if changed > cap and not any(change.leak for change in changes):
        return QuestionReply(
            f"The change touches {count(changed, 'writable file')}; the cap is {cap}.",
            "Split the change with `boundtui split --base REV`.",
        )
    return QuestionReply(f"{declared} of {count(cap, 'file')}.")


def ask_inside_write_set(changes: Sequence[Change]) -> QuestionReply:
    leaks = [change for change in changes if change.leak]
    if not changes:
        return QuestionReply("Nothing changed at all.")
    if not leaks:
        return QuestionReply(f"{count(len(changes), 'changed file')}, none outside the write set.")
    verb = "is" if len(leaks) == 1 else "are"
    detail = f"{len(leaks):,} of {count(len(changes), 'changed file')} {verb} outside the write set."
    if any(change.scoring for change in leaks):
        detail += " A scoring test was changed, so green CI proves nothing."
    return QuestionReply(detail, "The session failed: treat it as a draft. Restore the leaks, or start again.")
