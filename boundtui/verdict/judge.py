"""From a request to a review."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any

from boundtui.languages import testfiles
from boundtui.repo.answer_cache import cached
from boundtui.repo.changes.compare import Baseline, differences_to_commit, differences_to_worktree
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.changes.start import Start
from boundtui.repo.changes.worktree_state import read_worktree
from boundtui.repo.git import GitError, Repo
from boundtui.repo.objects import Tree
from boundtui.repo.worktree.untracked import WatchList
from boundtui.sets import bounds as bounds_module
from boundtui.sets.bounds import Bounds
from boundtui.sets.survey import Survey, survey
from boundtui.verdict import remarks
from boundtui.verdict.basis import Basis, choose_basis, pulled_entries
from boundtui.verdict.findings import with_findings
from boundtui.verdict.leaks import classify_changes
from boundtui.verdict.questions import (
    QuestionReply,
    answers_in_order,
    ask_inside_write_set,
    ask_tests_frozen,
    ask_within_cap,
)
from boundtui.verdict.request import Request
from boundtui.verdict.review import CombinedBounds, Review, TrustedSets, worst_first
from boundtui.verdict.seal import DamagedSeal

_ON_OK = "Review the diff: it stayed in bounds, which does not make the fix right."


def judge(repo: Repo, request: Request, *, given: TrustedSets | None = None) -> Review:
    """The verdict, with findings left to `with_findings` unless `strict` needs them.

    `given` is for a caller that read the sets before the change existed.
    """
    basis = choose_basis(repo, request)
    try:
        review = _review(repo, request, basis, given)
    except GitError as error:
        store = basis.start.store
        if store and not basis.start.reading(repo).git(
            "rev-parse", "-q", "--verify", f"{basis.start.tree}^{{tree}}", ok=(0, 1)
        ):
            raise DamagedSeal(store) from error
        raise
    return with_findings(review) if request.strict else review


def _review(repo: Repo, request: Request, basis: Basis, given: TrustedSets | None) -> Review:
    contents = ContentReader(repo, basis.start)
    with nullcontext() if basis.head else read_worktree(repo, basis.start) as observation:
        from boundtui.verdict.trusted_sets import (
            NoSets,
            find_sets,  # pydantic loads while git reads the worktree
        )

        found = [given] if given else find_sets(repo, request, basis)
        trusted = [] if isinstance(found, NoSets) else found
        judges = CombinedBounds(trusted)
        surveys = [_survey(repo, contents, *pair) for pair in zip(trusted, judges.all, strict=False)]
        findings = remarks.changed_programs(repo, basis.seal) if basis.seal else []
        baseline = Baseline(basis.start, pulled_entries(repo, basis, request.upstream), judges.is_secret)
        secrets = {id for bounds in judges.all for id in _secret_ids(repo, contents, bounds)}
        if observation:
            now = observation.finish(watch_list_for(basis.seal.bounds()) if basis.seal else None)
            head, differences = now.head, differences_to_worktree(repo, baseline, now)
        else:
            head, differences = basis.head, differences_to_commit(repo, baseline, basis.head or "")

    changes, gained = classify_changes(
        differences, contents, judges, secrets, declared=bool(trusted), to_now=not basis.head
    )
    findings += gained
    if isinstance(found, NoSets):
        replies = [QuestionReply(found.why, found.action)]
    else:
        caps = [one.sets.max_write_files for one in trusted]
        replies = [
            QuestionReply(f"They come from {trusted[0].source}."),
            _strictest([ask_tests_frozen(facts) for facts in surveys]),
            _strictest([ask_within_cap(facts, cap, changes) for facts, cap in zip(surveys, caps, strict=True)]),
            ask_inside_write_set(changes),
        ]
    answers = answers_in_order(replies)
    changed = {difference.path for difference in differences}
    return Review(
        verdict=answers.verdict or "D_BOUND_OK",
        summary=(answers.first_no or replies[-1]).detail,
        next_action=answers.first_no.action if answers.first_no else _ON_OK,
        questions=answers.questions,
        changes=worst_first(changes, findings),
        untouched=tuple(_untouched(surveys[0], changed)) if surveys else (),
        earlier_edits=tuple(path for path in basis.start.edits() if not judges.all[0].is_sets_file(path)),
        notes=(
            *remarks.notes(repo, request, basis, head, baseline.pulled, trusted, changes),
            *(surveys[0].notes if surveys else ()),
        ),
        findings=tuple(findings),
        analysed=False,
        request=request,
        trusted=tuple(trusted),
        basis=basis,
        repo=repo,
        judges=judges,
        contents=contents,
    )


def rejudge(review: Review) -> Review | None:
    """The review as it would be now, or None when that is the same."""
    fresh = judge(review.repo, review.request)

    def essence(one: Review) -> tuple[object, ...]:
        session = {finding for finding in one.findings if finding.rule.startswith("git-")}
        return replace(one, changes=(), findings=(), analysed=False), set(one.changes), session

    return None if essence(fresh) == essence(review) else fresh


def watch_list_for(bounds: Bounds) -> WatchList:
    """What a seal fingerprints even where git ignores it."""
    named = {entry.path for entry in (*bounds.frozen.literals(), *bounds.secrets.literals())}
    return WatchList(frozenset(named | bounds.sets_files), bounds.is_secret)


def _strictest(replies: Sequence[QuestionReply]) -> QuestionReply:
    return next((reply for reply in replies if not reply.yes), replies[0])


def _untouched(facts: Survey, changed: set[str]) -> list[str]:
    planned = [path for path in facts.planned if not any(other.startswith(path + "/") for other in changed)]
    return sorted({*facts.writable, *planned} - changed)


def _survey(repo: Repo, contents: ContentReader, trusted: TrustedSets, bounds: Bounds) -> Survey:
    def compute() -> dict[str, Any]:
        return asdict(survey(bounds, sorted(Tree(repo, trusted.tree).paths) if trusted.tree else contents.paths))

    key = _key(contents.start, trusted.tree, trusted.path, trusted.sets.plain())
    return Survey(**cached(repo, "survey", key, compute))


def _secret_ids(repo: Repo, contents: ContentReader, bounds: Bounds) -> list[str]:
    key = _key(contents.start, [entry.text for entry in bounds.secrets.entries])
    return cached(repo, "secrets", key, lambda: contents.start.ids_of(bounds.secrets_among, contents.tree))


def _key(start: Start, *inputs: object) -> str:
    """For remembering an answer that reads the name of every file, and depends on these and on our own rules alone."""
    rules = [testfiles.__file__, *(entry.path for entry in os.scandir(os.path.dirname(bounds_module.__file__)))]
    code = sorted((path, os.stat(path).st_mtime_ns) for path in rules if path.endswith(".py"))
    return hashlib.sha256(ascii((start.tree, start.store, inputs, code)).encode()).hexdigest()
