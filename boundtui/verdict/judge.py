"""From a request to a review."""

import hashlib
import os
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import asdict, replace
from typing import Any

from boundtui.languages import testfiles
from boundtui.repo.answer_cache import remembered
from boundtui.repo.changes.compare import Baseline, since, up_to
from boundtui.repo.changes.content import Contents
from boundtui.repo.changes.start import Start
from boundtui.repo.changes.worktree_state import observe
from boundtui.repo.git import GitError, Repo
from boundtui.repo.objects import Tree
from boundtui.repo.worktree.untracked import Watch
from boundtui.sets import bounds as bounds_module
from boundtui.sets.bounds import Bounds
from boundtui.sets.survey import Survey, survey
from boundtui.verdict import remarks
from boundtui.verdict.basis import Basis, choose_basis, pulled_entries
from boundtui.verdict.findings import with_findings
from boundtui.verdict.leaks import classify
from boundtui.verdict.questions import Reply, in_order, inside, reviewable, tests_frozen
from boundtui.verdict.request import Request
from boundtui.verdict.review import Judges, Review, Trusted, worst_first
from boundtui.verdict.seal import DamagedSeal

_ON_OK = "Review the diff: it stayed in bounds, which does not make the fix right."


def judge(repo: Repo, request: Request, *, given: Trusted | None = None) -> Review:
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


def _review(repo: Repo, request: Request, basis: Basis, given: Trusted | None) -> Review:
    contents = Contents(repo, basis.start)
    with nullcontext() if basis.head else observe(repo, basis.start) as observation:
        from boundtui.verdict.trusted_sets import (
            NoSets,
            find_sets,  # pydantic loads while git reads the worktree
        )

        found = [given] if given else find_sets(repo, request, basis)
        trusted = [] if isinstance(found, NoSets) else found
        judges = Judges(trusted)
        surveys = [_survey(repo, contents, *pair) for pair in zip(trusted, judges.all, strict=False)]
        findings = remarks.changed_programs(repo, basis.seal) if basis.seal else []
        baseline = Baseline(basis.start, pulled_entries(repo, basis, request.upstream), judges.is_secret)
        secrets = {id for bounds in judges.all for id in _secret_ids(repo, contents, bounds)}
        if observation:
            now = observation.finish(watch_for(basis.seal.bounds()) if basis.seal else None)
            head, differences = now.head, since(repo, baseline, now)
        else:
            head, differences = basis.head, up_to(repo, baseline, basis.head or "")

    changes, gained = classify(differences, contents, judges, secrets, declared=bool(trusted), to_now=not basis.head)
    findings += gained
    if isinstance(found, NoSets):
        replies = [Reply(found.why, found.action)]
    else:
        caps = [one.sets.max_write_files for one in trusted]
        replies = [
            Reply(f"They come from {trusted[0].source}."),
            _strictest([tests_frozen(facts) for facts in surveys]),
            _strictest([reviewable(facts, cap, changes) for facts, cap in zip(surveys, caps, strict=True)]),
            inside(changes),
        ]
    answers = in_order(replies)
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


def watch_for(bounds: Bounds) -> Watch:
    """What a seal fingerprints even where git ignores it."""
    named = {entry.path for entry in (*bounds.frozen.literals(), *bounds.secrets.literals())}
    return Watch(frozenset(named | bounds.sets_files), bounds.is_secret)


def _strictest(replies: Sequence[Reply]) -> Reply:
    return next((reply for reply in replies if not reply.yes), replies[0])


def _untouched(facts: Survey, changed: set[str]) -> list[str]:
    planned = [path for path in facts.planned if not any(other.startswith(path + "/") for other in changed)]
    return sorted({*facts.writable, *planned} - changed)


def _survey(repo: Repo, contents: Contents, trusted: Trusted, bounds: Bounds) -> Survey:
    def compute() -> dict[str, Any]:
        return asdict(survey(bounds, sorted(Tree(repo, trusted.tree).paths) if trusted.tree else contents.paths))

    key = _key(contents.start, trusted.tree, trusted.path, trusted.sets.plain())
    return Survey(**remembered(repo, "survey", key, compute))


def _secret_ids(repo: Repo, contents: Contents, bounds: Bounds) -> list[str]:
    key = _key(contents.start, [entry.text for entry in bounds.secrets.entries])
    return remembered(repo, "secrets", key, lambda: contents.start.ids_of(bounds.secrets_among, contents.tree))


def _key(start: Start, *inputs: object) -> str:
    """For remembering an answer that reads the name of every file, and depends on these and on our own rules alone."""
    rules = [testfiles.__file__, *(entry.path for entry in os.scandir(os.path.dirname(bounds_module.__file__)))]
    code = sorted((path, os.stat(path).st_mtime_ns) for path in rules if path.endswith(".py"))
    return hashlib.sha256(ascii((start.tree, start.store, inputs, code)).encode()).hexdigest()
