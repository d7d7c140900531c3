"""What a reader should know beside the verdict."""

from collections.abc import Iterable, Iterator, Sequence

from boundtui.findings.model import Finding
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.git import Repo
from boundtui.repo.programs import fingerprints
from boundtui.text import count, some
from boundtui.verdict.basis import Basis
from boundtui.verdict.request import Request
from boundtui.verdict.review import Change, TrustedSets
from boundtui.verdict.seal import Seal


def notes(
    repo: Repo,
    request: Request,
    basis: Basis,
    head: str | None,
    pulled: Iterable[str],
    trusted: Sequence[TrustedSets],
    changes: Sequence[Change],
) -> Iterator[str]:
    start = basis.start
    if not changes and basis.mode != "none":
        yield "Nothing changed at all. If you expected a change, this is the wrong base, branch or worktree."
    if len(trusted) > 1:
        yield f"The change must pass two sets of bounds: {trusted[0].source}, and {trusted[1].source}."
    judged = basis.judged_branch
    if basis.seal and basis.seal.branch != judged:
        yield (
            f"The seal was made on {basis.seal.branch or 'a detached HEAD'}, and this is "
            f"{judged or 'a detached HEAD'}. To judge this branch by itself, give --base REV; "
            "to end that session, run `boundtui close`."
        )
    if request.upstream is not None:
        yield f"On your word, what came from {request.upstream} is not counted: {some(sorted(pulled), 8) or 'nothing'}."
    elif basis.seal and head != basis.base and any(change.leak and change.committed for change in changes):
        yield (
            "HEAD has moved since the seal. Pulled commits count like any other change; "
            "if some are not the model's, say so with `check --upstream REV`."
        )
    if basis.seal or basis.head:
        return
    if sparse := sorted(start.absent.difference(start.submodules)):
        yield f"A sparse checkout leaves out {count(len(sparse), 'file')}, not counted as deleted: {some(sparse)}."
    if not start.rules.modes:
        yield "This file system keeps no executable bits, so modes are compared only in the index and HEAD."
    on_disk = [c.path for c in changes if c.leak and c.status == "modified" and not c.committed]
    conversions = conversions_under(repo, start.rules, on_disk) if on_disk else {}
    if filtered := [path for path, conversion in conversions.items() if conversion.filter not in ("", "lfs")]:
        yield (
            f"Checking runs no git filter, so these may differ only by theirs: {some(filtered)}. "
            "Judge the commits alone with --head HEAD, or seal the session."
        )


def changed_programs(repo: Repo, seal: Seal) -> list[Finding]:
    now = fingerprints(repo)
    findings = []
    for key in sorted(now.keys() | seal.programs.keys()):
        if now.get(key) != seal.programs.get(key):
            kind, _, name = key.partition(":")
            verb = "removed" if key not in now else "changed" if key in seal.programs else "added"
            message = f"The git {kind} {name}, which runs a program, was {verb} since the seal."
            findings.append(
                Finding(name if kind == "hook" else ".git/config", 1, f"git-{kind}-changed", "high", message)
            )
    return findings
