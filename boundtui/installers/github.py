"""The GitHub Actions workflow. Each choice is one line of it, so a second install leaves the user's edits alone."""

import json
import re
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from boundtui.errors import BoundError
from boundtui.installers.plan import InstallPlan, in_worktree, text_of, writing
from boundtui.sets.location import locate_sets_file

WORKFLOW = ".github/workflows/boundtui.yml"
_EVENT = re.compile(r"^  (pull_request(?:_target)?):", re.MULTILINE)
_CHOICE = re.compile(r'^  BOUNDTUI_(\w+): ("(?:[^"\\\n]|\\.)*"|[^\s#]*)', re.MULTILINE)
_EXAMPLE = "as in --source git+https://github.com/OWNER/boundtui@COMMIT, or the https address of a wheel"
_ABOUT_EVENT = {
    "pull_request_target": "A public repository must allow pull_request_target for this file, in its Actions "
    "policies; failing that, install with --event pull_request.",
    "pull_request": "On pull_request, the pull request can edit this workflow: only CODEOWNERS protects it.",
}


@dataclass(frozen=True)
class WorkflowOptions:
    """None leaves a choice as the workflow has it."""

    source: str | None = None
    sets: str | None = None
    label: str | None = None
    strict: bool | None = None
    event: str | None = None


def install(root: Path, choices: WorkflowOptions) -> InstallPlan:
    file = in_worktree(root, WORKFLOW)
    before = text_of(file)
    if before is None and choices.source is None:
        raise BoundError("The workflow must install boundtui from a place that you trust.", f"Name it, {_EXAMPLE}.")
    if before is not None and "SOURCE" not in dict(_CHOICE.findall(before)):
        raise BoundError(f"{WORKFLOW} is not boundtui's own, so it was left as it is.", "Rename it, then install.")
    values = {
        "SOURCE": choices.source if choices.source is None else _checked_source(root, choices.source),
        "SETS": choices.sets and _checked_sets(root, choices.sets),
        "LABEL": choices.label and _checked_label(choices.label),
        "STRICT": None if choices.strict is None else json.dumps(choices.strict),
    }
    text = before or _template()
    for name, value in values.items():
        if value is not None:
            text = _with_choice(text, name, json.dumps(value, ensure_ascii=False))
    if choices.event:
        text = _with_event(text, choices.event)
    event = _EVENT.search(text)
    notes = [
        "Commit it to the default branch, and make its check, `bounds against BRANCH`, a required one.",
        "Protect /.github/ and /review/ with CODEOWNERS.",
        *([_ABOUT_EVENT[event[1]]] if event else []),
    ]
    if choices.source and choices.source.startswith("/"):
        notes.append("That path must exist on the runner: set `runs-on` to one of your own.")
    elif choices.source and not re.search(r"@[0-9a-f]{40}|#sha256=[0-9a-f]{64}", choices.source):
        notes.append("The source can change under you. Pin it with @COMMIT (all 40 digits) or #sha256=DIGEST.")
    return writing(file, before, text, *notes)


def remove(root: Path) -> InstallPlan:
    file = in_worktree(root, WORKFLOW)
    text = text_of(file)
    if text is not None and _bare(text) != _bare(_template()):
        raise BoundError(
            f"{WORKFLOW} holds lines that this boundtui did not write, so it was left as it is.",
            "Delete it yourself if you no longer need them.",
        )
    return writing(file, text, None, "Take its check off the required ones, or pull requests will wait for it.")


def _template() -> str:
    return files("boundtui.installers").joinpath("workflow.yml").read_text(encoding="utf-8")


def _bare(text: str) -> str:
    return _EVENT.sub("", _CHOICE.sub(r"\1", text.replace("\r\n", "\n")))


def _with_choice(text: str, name: str, value: str) -> str:
    line = next((found for found in _CHOICE.finditer(text) if found[1] == name), None)
    if line is None:
        raise BoundError(f"{WORKFLOW} has lost its BOUNDTUI_{name} line.", "Delete the file, then install again.")
    return text[: line.start(2)] + value + text[line.end(2) :]


def _with_event(text: str, event: str) -> str:
    if len(_EVENT.findall(text)) != 1:
        raise BoundError(f"{WORKFLOW} has triggers of your own.", "Change the event in the file itself.")
    return _EVENT.sub(f"  {event}:", text)


def _checked_source(root: Path, source: str) -> str:
    """A bare name is anyone's to claim on a registry, and a relative path would lie in the repository."""
    try:
        url = urlsplit(source)
    except ValueError:
        url = urlsplit("")
    remote = url.scheme in ("https", "git+https", "git+ssh") and url.hostname
    on_the_runner = source.startswith("/") and not Path(source).is_relative_to(root)
    if not re.fullmatch(r"[!-~]+", _plain(source, "--source")) or not (remote or on_the_runner):
        raise BoundError(
            f"{source or 'An empty --source'} is no place to install from: boundtui is on no package index, "
            "and must not come from the repository under review.",
            f"Name an address, {_EXAMPLE}.",
        )
    if url.password or (url.username and url.scheme != "git+ssh"):
        raise BoundError("The source holds a credential, which would be committed.", "Give the address without it.")
    return source


def _checked_sets(root: Path, given: str) -> str:
    place = locate_sets_file(root, given)
    if place.repo_path is None:
        raise BoundError(f"{given} lies outside the repository, so CI will not have it.", "Name a committed sets file.")
    return _plain(place.repo_path, "--sets")


def _checked_label(prefix: str) -> str:
    if "," in prefix:
        raise BoundError("--label holds a comma, which the workflow puts between labels.", "Try --label ticket:")
    return _plain(prefix, "--label")


def _plain(value: str, flag: str) -> str:
    if "${{" in value or not value.isprintable():
        raise BoundError(f"{flag} holds an Actions expression or a control character.", "Give plain text.")
    return value
