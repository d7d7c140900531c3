"""The four questions, asked in order."""

from collections.abc import Sequence
from dataclasses import dataclass

from boundtui.languages.testfiles import is_test_code
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.sets.survey import Survey
from boundtui.text import count, some
from boundtui.verdict.review import Change, CombinedBounds, Question, Verdict
from boundtui.verdict.ways_out import action_on_leaks

TEXTS = (
    "Are the sets out of the model's reach?",
    "Are the scoring tests frozen, and nothing frozen writable?",
    "Is the write set reviewable?",
    "Does the diff stay inside the write set?",
)
_VERDICT_ON_NO: tuple[Verdict, ...] = ("A_DECLARE_SETS", "B_FREEZE_TESTS", "C_SPLIT_TICKET", "D_LEAK")
ACTION_ON_SIGNED_OFF = "Review the rest of the diff. Any further change to it voids the sign-off."
_IF_A_TEST_MUST_CHANGE = (
    "If a test must change, declare it with --change-test PATH in place of --write; it then does not score."
)


@dataclass(frozen=True)
class QuestionReply:
    """The reply to one question: a "no" if it has an action."""

    detail: str
    action: str = ""  # the one next action; only a "no" has one

    @property
    def yes(self) -> bool:
        return not self.action


@dataclass(frozen=True)
class Answers:
    """All four questions, answered up to the first "no"."""

    questions: tuple[Question, ...]
    verdict: Verdict | None  # of the first "no"
    first_no: QuestionReply | None


def answers_in_order(replies: Sequence[QuestionReply]) -> Answers:
    """Questions after the first "no", or with no reply yet, are not reached."""
    questions = []
    verdict = None
    first_no = None
    why_not_reached = "Asked after generation."
    for at, text in enumerate(TEXTS):
        number = at + 1
        if first_no or at >= len(replies):
            questions.append(Question(number, text, "not_reached", why_not_reached))
        elif replies[at].yes:
            questions.append(Question(number, text, "yes", replies[at].detail))
        else:
            first_no = replies[at]
            verdict = _VERDICT_ON_NO[at]
            why_not_reached = f"Not asked: question {number} comes first."
            questions.append(Question(number, text, "no", first_no.detail))
    return Answers(tuple(questions), verdict, first_no)


def ask_tests_frozen(survey: Survey) -> QuestionReply:
    """Question 2."""
    if survey.unfrozen:
        tests_are = count(len(survey.unfrozen), "scoring test is", "scoring tests are")
        return QuestionReply(
            f"{tests_are} not frozen: {some(survey.unfrozen)}.",
            f'Freeze the scoring tests: add them to "frozen", then declare again. {_IF_A_TEST_MUST_CHANGE}',
        )
    if survey.overlap:
        action = 'Remove them from the write set, or after a wider entry add "!entry"; then declare again.'
        if any(map(is_test_code, survey.overlap)):
            action += f" {_IF_A_TEST_MUST_CHANGE}"
        return QuestionReply(f"Both writable and frozen (or secret): {some(survey.overlap)}.", action)
    if survey.linked:
        routes = [f"{path} leads to {some(openings, 2)}" for path, openings in survey.linked.items()]
        return QuestionReply(
            f"A frozen link to something writable is not frozen: {some(routes)}.",
            'Take what it leads to out of "write", "companions", "new_tests" and "extend_tests", as with "!entry", '
            "or replace the link with a copy; then declare again.",
        )
    if survey.unmatched:
        return QuestionReply(
            f'In "scoring_tests", nothing matches {some(survey.unmatched)}.',
            "Name the scoring tests as they are spelled in the repository, and freeze them.",
        )
    if survey.no_tests:
        return QuestionReply(
            "No test file was found to score the change.",
            'Name and freeze them in "scoring_tests", or say that there are none with "scoring_tests": [].',
        )
    if not survey.scoring:
        return QuestionReply("None are declared.")
    return QuestionReply(f"{count(survey.scoring, 'scoring test')}, all frozen.")


def ask_within_cap(survey: Survey, cap: int, changes: Sequence[Change] = ()) -> QuestionReply:
    """Question 3, for the write set as declared, and then for the files that really changed."""
    declared = len(survey.writable) + len(survey.planned)
    if declared > cap:
        return QuestionReply(
            f"The write set holds {count(declared, 'file')}; the cap is {cap}.",
            "Split the ticket with `boundtui split`.",
        )
    changed = files_counted(changes)
    if changed > cap and not any(change.is_unsigned_leak for change in changes):
        kind = "writable or signed-off file" if any(change.signed_off for change in changes) else "writable file"
        return QuestionReply(
            f"The change touches {count(changed, kind)}; the cap is {cap}.",
            "Split the change with `boundtui split --base REV`.",
        )
    return QuestionReply(f"{declared} of {count(cap, 'file')}.")


def files_counted(changes: Sequence[Change]) -> int:
    """How many changed files count to the cap. A rename counts once, at its new end."""
    counted = {change.path for change in changes if _counts_to_the_cap(change)}
    return sum(change.path in counted and change.new_path not in counted for change in changes)


def _counts_to_the_cap(change: Change) -> bool:
    if is_in_signed_folder(change.path):
        return False
    if change.set == "frozen":
        return not change.leak  # it gained tests
    return change.set == "write" or change.signed_off is not None


def ask_inside_write_set(changes: Sequence[Change], bounds: CombinedBounds, *, has_signers: bool) -> QuestionReply:
    """Question 4. A leak that is signed off is still outside the write set."""
    changes = [change for change in changes if not change.is_signed_file]
    leaks = [change for change in changes if change.leak]
    if not changes:
        return QuestionReply("Nothing changed at all.")
    if not leaks:
        return QuestionReply(f"{count(len(changes), 'changed file')}, none outside the write set.")
    verb = "is" if len(leaks) == 1 else "are"
    detail = f"{len(leaks):,} of {count(len(changes), 'changed file')} {verb} outside the write set."
    unsigned = [leak for leak in leaks if not leak.signed_off]
    if not unsigned:
        return QuestionReply(detail, ACTION_ON_SIGNED_OFF)
    if len(unsigned) < len(leaks):
        detail += f" Not signed off: {some([leak.path for leak in unsigned])}."
    if any(change.scoring for change in unsigned):
        detail += " A scoring test was changed, so green CI proves nothing."
    return QuestionReply(detail, action_on_leaks(unsigned, bounds, has_signers=has_signers))
