"""The notes that go with a verification: what its workspaces left out, and what else limits it."""

import re
from collections.abc import Iterator, Sequence

from boundtui.text import some
from boundtui.verdict.review import Change, Review
from boundtui.verify.commands import setups_of, virtualenv_advice
from boundtui.verify.subjects import Subjects
from boundtui.workspace.dependencies import SharedDependency

_DEPENDENCY_FILES = ("package.json", "pyproject.toml", "setup.py", "setup.cfg", ".lock", "-lock.json", "-lock.yaml")


def verification_notes(review: Review, subjects: Subjects, dependencies: Sequence[SharedDependency]) -> Iterator[str]:
    setups = setups_of(review)
    if advice := virtualenv_advice(review):
        yield advice
    if subjects.merged:
        yield subjects.merged.note
    if subjects.secrets:
        yield (
            f"Left out of every workspace as secrets: {some(subjects.secrets)}. "
            'If one is no secret and a check needs it, add "!PATH" to "secrets".'
        )
    if dependencies and not setups:
        yield from _copied_dependency_notes(review, dependencies)
    if not dependencies and any(map(_runs_pip_without_venv, setups)):
        yield (
            "The setup runs pip outside any virtual environment, so any package that it installs outlasts the "
            "workspace. Activate an environment, and it installs into a copy of that."
        )
    if paths := [change.path for change in review.changes if _has_several_versions(change)]:
        yield f"The checks ran on the files. HEAD or the index holds another version of {some(paths)}."


def _copied_dependency_notes(review: Review, dependencies: Sequence[SharedDependency]) -> Iterator[str]:
    folders = [dependency.path or str(dependency.source) for dependency in dependencies]
    yield f"Dependencies were copied as they are installed now, not installed afresh: {some(folders)}."
    if manifests := [change.path for change in review.changes if change.path.endswith(_DEPENDENCY_FILES)]:
        yield f'The change touches {some(manifests)}: declare a "setup" to give each tree its own dependencies.'


def _runs_pip_without_venv(command: str) -> bool:
    return bool(re.search(r"\bpip3? install\b", command)) and not re.search(r"venv|\buv\b", command)


def _has_several_versions(change: Change) -> bool:
    return len({version.entry for version in change.difference.versions}) > 1
