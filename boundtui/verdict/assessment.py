"""The steps from the two ends of a change to its review. Only `judge` calls them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import pathspec  # noqa: F401 - the sets need it once git has finished, so it loads now, while git works

from boundtui.findings.model import Finding
from boundtui.repo.changes.compare import Baseline, Difference, differences_to_commit, differences_to_worktree
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.worktree_state import WorktreeReader
from boundtui.repo.git import Repo
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.sets.survey import Survey
from boundtui.text import count, some
from boundtui.verdict.agent_findings import changed_agent_files
from boundtui.verdict.basis import Basis, pulled_entries
from boundtui.verdict.findings import with_findings
from boundtui.verdict.leaks import classify_changes
from boundtui.verdict.programs import changed_programs, is_about_a_program
from boundtui.verdict.questions import (
    ACTION_ON_SIGNED_OFF,
    QuestionReply,
    answers_in_order,
    ask_inside_write_set,
    ask_tests_frozen,
    ask_within_cap,
)
from boundtui.verdict.remarks import (
    FINISH_THE_MERGE,
    is_mid_merge,
    notes_on_change,
    notes_on_guard,
    notes_on_history,
    notes_on_origin,
    notes_on_team,
    notes_on_worktree,
)
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, CombinedBounds, NoSets, Review, TrustedSets, TrustedTeam, worst_first
from boundtui.verdict.start_facts import secret_ids_at_start, survey_at_start
from boundtui.verdict.trusted_sets import find_sets
from boundtui.verdict.watch_list import watch_list_for

if TYPE_CHECKING:
    from boundtui.verdict.sign_offs import SignOffs
    from boundtui.verdict.signed_tickets import FoundTicket

_ACTION_ON_OK = "Review the diff: it stayed in bounds, which does not make the fix right."


@dataclass(frozen=True)
class _SetsInForce:
    """The trusted sets, and all that follows from them before the change is looked at."""

    trusted: list[TrustedSets]
    team: TrustedTeam | None
    missing: NoSets | None  # why question 1 is "no"
    bounds: CombinedBounds
    surveys: list[Survey]  # one for each of `trusted`
    secret_ids: set[str]
    signed: "FoundTicket | None"


def assess(
    repo: Repo, request: Request, basis: Basis, worktree: WorktreeReader | None, given: TrustedSets | None
) -> Review:
    """With no `worktree`, the change ends at a commit."""
    review = _review(repo, request, basis, worktree, given)
    if review.verdict == "C_SPLIT_TICKET":
        _require_both_ends_of_renames(review)
    return _with_deciding_findings(review) if review.strict else review


def is_same_review(one: Review, other: Review) -> bool:
    """Even if only one has been through `with_findings`, which reorders the changes."""
    return _without_analysis(one) == _without_analysis(other)


def _review(
    repo: Repo, request: Request, basis: Basis, worktree: WorktreeReader | None, given: TrustedSets | None
) -> Review:
    contents = ContentReader(repo, basis.start)
    sets = _load_sets(repo, request, basis, contents, given)
    program_findings = changed_programs(repo, basis.seal) if basis.seal else []
    baseline = Baseline(basis.start, pulled_entries(repo, basis, request.upstream), sets.bounds.is_secret)
    head, differences = _find_differences(repo, basis, baseline, worktree)

    if not sets.signed and any(is_in_signed_folder(difference.path) for difference in differences):
        from boundtui.verdict.signed_tickets import without_ticket

        sets = replace(sets, signed=without_ticket(repo, request, basis, sets.team))
    changes, new_test_findings = _classify(differences, contents.insisting(), sets, to_now=not basis.head)
    sign_offs = _find_sign_offs(changes, basis, sets)
    if sign_offs:
        changes = sign_offs.applied_to(changes, sets.bounds)
    changes = _as_merged(changes, basis, contents.insisting(), sets)
    if not basis.seal:
        program_findings = changed_agent_files(changes, contents)
    findings = program_findings + new_test_findings
    replies = _ask_questions(sets, changes)
    answers = answers_in_order(replies)
    deciding_reply = answers.first_no or replies[-1]

    notes = [
        *notes_on_team(repo, request, basis, sets.team),  # the weightiest come first: the banner shows only one
        *notes_on_origin(repo, basis, head),
        *(sign_offs.notes() if sign_offs else ()),
        *(warning for survey in sets.surveys for warning in survey.warnings),
        *notes_on_change(basis, sets.trusted, changes),
        *notes_on_history(request, basis, head, baseline.pulled, changes),
        *notes_on_worktree(repo, basis, changes),
        *notes_on_guard(repo, basis, changes),
    ]
    untouched = []
    if sets.surveys:
        notes += sets.surveys[0].notes
        untouched = _untouched(sets.surveys[0], changes)

    review = Review(
        verdict=answers.verdict or "D_BOUND_OK",
        summary=deciding_reply.detail,
        next_action=deciding_reply.action or _ACTION_ON_OK,
        questions=answers.questions,
        changes=worst_first(changes, findings),
        untouched=tuple(untouched),
        earlier_edits=tuple(path for path in basis.start.edits() if not sets.bounds.all[0].is_sets_file(path)),
        notes=tuple(dict.fromkeys(notes)),
        findings=tuple(findings),
        analysed=False,
        request=request,
        trusted=tuple(sets.trusted),
        basis=basis,
        repo=repo,
        bounds=sets.bounds,
        contents=contents,
        team=sets.team,
        sign_offs=sign_offs.of_this_ticket if sign_offs else (),
    )
    review = _with_signed_off_verdict(review)
    if review.verdict in ("C_SPLIT_TICKET", "D_LEAK") and is_mid_merge(repo, basis):
        return replace(review, next_action=FINISH_THE_MERGE)
    return review


def _load_sets(
    repo: Repo, request: Request, basis: Basis, contents: ContentReader, given: TrustedSets | None
) -> _SetsInForce:
    team, trusted, missing, signed = find_sets(repo, request, basis, given)
    combined = CombinedBounds(trusted, team)
    surveys = [survey_at_start(repo, contents, sets, combined.all[at]) for at, sets in enumerate(trusted)]
    secret_ids = set()
    for bounds in combined.all:
        secret_ids.update(secret_ids_at_start(repo, contents, bounds))
    return _SetsInForce(trusted, team, missing, combined, surveys, secret_ids, signed)


def _find_differences(
    repo: Repo, basis: Basis, baseline: Baseline, worktree: WorktreeReader | None
) -> tuple[str | None, list[Difference]]:
    """The head commit, and what differs from the baseline: in the worktree if it was read, or else in that commit."""
    if worktree is None:
        return basis.head, differences_to_commit(repo, baseline, basis.head or "")
    watch = watch_list_for(basis.seal.bounds()) if basis.seal else None
    now = worktree.finish(watch, is_secret=baseline.is_secret)
    return now.head, differences_to_worktree(repo, baseline, now)


def _classify(
    differences: Sequence[Difference], contents: ContentReader, sets: _SetsInForce, *, to_now: bool
) -> tuple[list[Change], list[Finding]]:
    """Each change, judged where it is; and a finding for each new test let in."""
    declared = bool(sets.trusted or sets.team)
    changes, findings = classify_changes(
        differences, contents, sets.bounds, sets.secret_ids, declared=declared, to_now=to_now
    )
    if sets.team and not sets.trusted:
        changes = list(map(_judged_by_the_team_alone, changes))
    if sets.signed:
        changes = sets.signed.folder.judge_changes(changes, contents, sets.signed.in_force, to_now=to_now)
    return changes, findings


def _find_sign_offs(changes: Sequence[Change], basis: Basis, sets: _SetsInForce) -> "SignOffs | None":
    """A sign-off names its ticket, so with no ticket none counts."""
    if not sets.signed or not sets.trusted:
        return None
    from boundtui.verdict.sign_offs import find_sign_offs

    return find_sign_offs(sets.signed.folder, changes, basis, sets.trusted)


def _as_merged(changes: list[Change], basis: Basis, contents: ContentReader, sets: _SetsInForce) -> list[Change]:
    """The changes, judged also where a merge would put them."""
    if not sets.trusted or not basis.has_base_moved:
        return changes
    from boundtui.verdict.as_merged import with_merge_leaks

    def classify_merged(merged: Sequence[Difference], at_tip: ContentReader) -> list[Change]:
        return _classify(merged, at_tip, sets, to_now=False)[0]

    return with_merge_leaks(changes, basis, contents, sets.bounds, classify_merged)


def _judged_by_the_team_alone(change: Change) -> Change:
    """With no ticket there is no write set to be outside of: only what the team protects can leak."""
    if change.set in ("frozen", "secret"):
        return change
    return replace(change, leak=False, group="CHANGED", reason="No ticket is declared, and the team does not freeze it")


def _ask_questions(sets: _SetsInForce, changes: Sequence[Change]) -> list[QuestionReply]:
    """A reply to each question that can be asked. With two sets of bounds, a "no" from either decides."""
    if sets.missing:
        return [QuestionReply(sets.missing.why, sets.missing.action)]
    tests_frozen = [ask_tests_frozen(survey) for survey in sets.surveys]
    within_cap = [
        ask_within_cap(survey, trusted.sets.max_write_files, changes)
        for survey, trusted in zip(sets.surveys, sets.trusted, strict=True)
    ]
    return [
        QuestionReply(f"They come from {sets.trusted[0].source}."),
        _strictest(tests_frozen),
        _strictest(within_cap),
        ask_inside_write_set(changes, sets.bounds, has_signers=bool(sets.team and sets.team.sets.signers)),
    ]


def _strictest(replies: Sequence[QuestionReply]) -> QuestionReply:
    return next((reply for reply in replies if not reply.yes), replies[0])


def _with_signed_off_verdict(review: Review) -> Review:
    """D_SIGNED_OFF, if questions 1-3 are "yes", something is signed off, and no leak is left unsigned."""
    approvals = [change.signed_off for change in review.changes if change.signed_off]
    if review.verdict not in ("D_LEAK", "D_BOUND_OK") or not approvals or review.unsigned_leaks:
        return review
    signers = some(sorted({approval.by for approval in approvals}))
    summary = f"{review.summary} {count(len(approvals), 'file is', 'files are')} signed off by {signers}."
    return replace(review, verdict="D_SIGNED_OFF", summary=summary, next_action=ACTION_ON_SIGNED_OFF)


def _with_deciding_findings(review: Review) -> Review:
    """Where the findings decide the verdict, content that the clone lacks could hide one."""
    contents = review.contents.insisting() if review.passed else review.contents
    return replace(with_findings(replace(review, contents=contents)), contents=review.contents)


def _require_both_ends_of_renames(review: Review) -> None:
    """A rename counts once towards the cap, and only its content shows it to be one."""
    unpaired = [change for change in review.changes if not change.old_path and not change.new_path]
    if {"added", "deleted"} <= {change.status for change in unpaired}:
        ends = [change for change in unpaired if change.status != "modified"]
        replace(review, contents=review.contents.insisting()).sides(ends, limit=0)


def _untouched(survey: Survey, changes: Sequence[Change]) -> list[str]:
    """Writable and planned paths that the change left alone. A planned path may have become a folder."""
    changed = {change.path for change in changes}
    planned = [path for path in survey.planned if not any(other.startswith(f"{path}/") for other in changed)]
    return sorted({*survey.writable, *planned} - changed)


def _without_analysis(review: Review) -> tuple[object, ...]:
    program_findings = set(filter(is_about_a_program, review.findings))
    return replace(review, changes=(), findings=(), analysed=False), set(review.changes), program_findings
