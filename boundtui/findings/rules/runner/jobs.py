"""CI jobs that are gone, cannot fail, run less often or are no longer waited for, whatever their steps run."""

import re
from collections.abc import Iterator, Sequence

from boundtui.findings import catalog
from boundtui.findings.model import Finding
from boundtui.findings.reachable import reachable
from boundtui.findings.rules.runner.conditions import condition_effect, holds_less_often
from boundtui.findings.rules.runner.effects import Effect, cannot_fail
from boundtui.findings.rules.runner.files import RunnerFile
from boundtui.findings.rules.runner.formats import Document, Value, leaves
from boundtui.findings.rules.runner.purposes import is_about_checks, is_about_tests, is_chore, may_check
from boundtui.findings.rules.runner.steps import commands_in_document, how_it_runs
from boundtui.languages.tree import brief
from boundtui.paths import name_of

_BUILDS = r"(?i)build|compil|\bci\b|cross|linux|windows|mac|bsd|wasm|android|nightly|stable|bench"
# A job that stands for all the others in a branch's protection, or that ships what they checked.
_GATE = (
    r"(?i)success|pass|done|\ball\b|green|require|gate|status|complete|result|conclu|final|^check$"
    r"|release|publish|deploy"
)
_MOST_JOBS = 200


def weakened_jobs(file: RunnerFile, files: Sequence[RunnerFile]) -> Iterator[Finding]:
    """What one file lost may have moved to another of `files`."""
    if not may_check(file.edit.old_path, file.old_document):
        return
    old = _jobs_in(file.old_document)
    new = _jobs_in(file.new_document)
    may_have_moved = any(_gained_work(other) for other in files)
    less_used = dict(_no_longer_needed(old, new)) | dict(_scheduled_less(file))
    if file.edit.is_deleted and _is_travis(file) and not may_have_moved:
        yield Finding(file.edit.path, 1, catalog.TEST_STEP_REMOVED.id, "medium", "None of its jobs runs any longer.")
    for name, job in old.items():
        if not _job_checks(name, job, file) or how_it_runs(job).muted_by:
            continue
        if name in new:
            effect = _change_to_job(job, new[name], may_have_moved) or less_used.get(name)
        else:
            effect = None if may_have_moved or _is_travis(file) else _removal(name, job, file)
        if effect:
            message = f"The job `{brief(name, 60)}` {effect.description}."
            line = file.edit.line_of(file.edit.first_added_line, name)
            yield effect.finding(file.edit.path, line, message, before=name)


def _jobs_in(document: Document) -> dict[str, Document]:
    """Each job by its name. GitLab and Cirrus keep theirs at the top of the file, Travis and Azure in lists."""
    listed = document.get("jobs", document.get("matrix"))
    if isinstance(listed, dict) and "include" not in listed:
        jobs = {name: job for name, job in listed.items() if isinstance(job, dict)}
    else:
        jobs = {name: job for name, job in document.items() if isinstance(job, dict) and _has_script(job)}
    rows = _mappings(listed.get("include") if isinstance(listed, dict) else listed)
    for stage in _mappings(document.get("stages")):
        rows += _mappings(stage.get("jobs"))
    jobs |= {_name_of_row(row): row for row in rows}
    return dict(list(jobs.items())[:_MOST_JOBS])


def _job_checks(name: str, job: Document, file: RunnerFile) -> bool:
    """Whether a job tests, lints or builds the code."""
    title = f"{name} {job.get('name', '')} {job.get('stage', '')}".partition("${{")[0]
    if commands_in_document(file.edit.old_path, job):
        return not re.search(r"(?i)releas|publish|deploy", title)
    if is_chore(title) or "deploy" in job or "outputs" in job:
        return False
    described = f"{title} {job.get('uses', '')} {name_of(file.edit.old_path)}"
    if is_about_checks(described) or _is_travis(file):
        return True
    if "uses" in job:
        return str(job["uses"]).startswith("./") and not is_chore(name_of(str(job["uses"])))
    return bool(re.search(_BUILDS, title)) and not re.search(r"\bdocs?\b", described)


def _has_script(job: Document) -> bool:
    return any(key.endswith("script") or key == "extends" for key in job)


def _mappings(value: Value | None) -> list[Document]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def _name_of_row(row: Document) -> str:
    described: Document = {key: value for key, value in row.items() if not re.search(r"^if$|script|install", key)}
    return str(row.get("job") or row.get("name") or " ".join(value for _, value in leaves(described)))


def _is_travis(file: RunnerFile) -> bool:
    """Its jobs are the entries of its matrix, and run the file's own script or the language's default."""
    return "travis" in file.edit.old_path


def _gained_work(file: RunnerFile) -> bool:
    """Whether it has a new job, a new check or a larger matrix, which may do what another job did."""
    has_new_job = bool(_jobs_in(file.new_document).keys() - _jobs_in(file.old_document).keys())
    has_new_matrix = file.edit.after.count("strategy:") > file.edit.before.count("strategy:")
    return has_new_job or has_new_matrix or bool(file.gained_checks) or file.has_new_rows


def _removal(name: str, job: Document, file: RunnerFile) -> Effect:
    runs_tests = is_about_tests(name) or commands_in_document(file.edit.old_path, job)
    return Effect(catalog.TEST_STEP_REMOVED if runs_tests else catalog.LINT_STEP_DROPPED, "medium", "no longer runs")


def _change_to_job(old_job: Document, new_job: Document, may_have_moved: bool) -> Effect | None:
    old = how_it_runs(old_job)
    new = how_it_runs(new_job)
    if new.muted_by and not (may_have_moved and "matrix." in new.muted_by):
        return cannot_fail(catalog.RUNNER_NEUTERED, "medium", new.muted_by)
    if holds_less_often(old.condition, new.condition):
        return condition_effect(old.condition, new.condition, may_have_moved)
    return None


def _no_longer_needed(old: dict[str, Document], new: dict[str, Document]) -> Iterator[tuple[str, Effect]]:
    for gate in [name for name in old if name in new and re.search(_GATE, name)]:
        for name in set(_needs(old[gate])) - _waited_for(gate, new):
            yield name, Effect(catalog.RUNNER_RELAXED, "medium", f"no longer has to pass for `{brief(gate, 60)}`")


def _scheduled_less(file: RunnerFile) -> Iterator[tuple[str, Effect]]:
    was = _scheduled(file.old_document)
    now = _scheduled(file.new_document)
    has_fewer_uses = sum(map(len, now.values())) < sum(map(len, was.values()))
    for name, old_uses in was.items():
        new_uses = now.get(name, [])
        only_lost = len(new_uses) < len(old_uses) and all(use in old_uses for use in new_uses[:_MOST_JOBS])
        if has_fewer_uses and only_lost:
            yield name, Effect(catalog.RUNNER_RELAXED, "medium", "was taken out of a workflow")
        elif new_uses and _is_limited(new_uses) and not _is_limited(old_uses):
            yield name, Effect(catalog.RUNNER_RELAXED, "medium", "now runs only on some branches")


def _scheduled(document: Document) -> dict[str, list[Value]]:
    """The jobs that CircleCI's workflows run, each with the settings of its every use."""
    workflows = document.get("workflows")
    scheduled: dict[str, list[Value]] = {}
    for workflow in _mappings(list(workflows.values()) if isinstance(workflows, dict) else None):
        for entry in workflow.get("jobs", []):
            for name, settings in entry.items() if isinstance(entry, dict) else [(str(entry), "")]:
                scheduled.setdefault(name, []).append(settings)
    return scheduled


def _is_limited(uses: list[Value]) -> bool:
    return all(any(key == "filters.branches.only" and ".*" not in value for key, value in leaves(use)) for use in uses)


def _needs(job: Document) -> list[str]:
    return [value for _, value in leaves(job.get("needs", job.get("dependsOn", [])))]


def _waited_for(gate: str, jobs: dict[str, Document]) -> set[str]:
    return set(reachable([gate], lambda name: jobs.keys() & _needs(jobs[name])))
