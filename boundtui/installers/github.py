"""The GitHub Actions workflow. Each choice is one line of it, so a second install leaves the user's edits alone."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass
from importlib.resources import files
from pathlib import Path
from urllib.parse import urlsplit

from boundtui.errors import BoundError
from boundtui.installers.plan import InstallPlan, plan_write, read_text, resolve_in_worktree
from boundtui.sets.location import locate_sets_file
from boundtui.storage.records import digest

WORKFLOW = ".github/workflows/boundtui.yml"
_EVENT = re.compile(r"^  (pull_request(?:_target)?):", re.MULTILINE)
_VARIABLE = re.compile(r'^  BOUNDTUI_(\w+): ("(?:[^"\\\n]|\\.)*"|[^\s#]*)', re.MULTILINE)
_PINNED = re.compile(r"@[0-9a-f]{40}|#sha256=[0-9a-f]{64}")
_EXAMPLE = "as in --source git+https://github.com/OWNER/boundtui@COMMIT, or the https address of a wheel"
_LOGIN = re.compile(r"[A-Za-z0-9][A-Za-z0-9_-]*(\[bot\])?")
# The digest of each template that an earlier release wrote, without its choices. Add one whenever the template changes.
_EARLIER_TEMPLATES = ("34f881b3971202a8392eb64bbcb805bae1d01d41f2e6c2f3ba9c59a0ab56ccd6",)
_CODEOWNERS = (
    "Protect /.github/ and /review/ with CODEOWNERS. After those lines put /review/signed/ with no owner: "
    "signed files travel with the work."
)
_OUTDATED = (
    "In a stack, this workflow takes the team sets from the agent's own branch, and it does not run in a merge queue."
)
_EVENT_NOTES = {
    "pull_request_target": "A public repository must allow pull_request_target for this file, in its Actions "
    "policies; failing that, install with --event pull_request.",
    "pull_request": "On pull_request, the pull request can edit this workflow: only CODEOWNERS protects it.",
}


@dataclass(frozen=True)
class WorkflowOptions:
    """The flags of `install github`. None leaves a choice as the workflow has it."""

    source: str | None = None
    sets: str | None = None
    label: str | None = None
    strict: bool | None = None
    event: str | None = None
    authors: Sequence[str] | None = None


def install(root: Path, options: WorkflowOptions) -> InstallPlan:
    """Write the workflow, or change the lines of the options that were given."""
    file = resolve_in_worktree(root, WORKFLOW)
    before = read_text(file)
    if before is None and options.source is None:
        raise BoundError("The workflow must install boundtui from a place that you trust.", f"Name it, {_EXAMPLE}.")
    if before is not None and _find_variable(before, "SOURCE") is None:
        raise BoundError(f"{WORKFLOW} is not boundtui's own, so it was left as it is.", "Rename it, then install.")

    text = before or _template()
    # Only a new source is known to have the flags that the new template uses.
    if before and _is_from_earlier_release(before) and options.source not in (None, _value_of(before, "SOURCE")):
        text = _template_with_choices_of(before)
    if options.authors is not None and _find_variable(text, "AUTHORS") is None:
        raise BoundError(f"{WORKFLOW} is older than --author.", _upgrade(text))
    for name, value in _variables(root, options).items():
        text = _with_variable(text, name, value)
    if options.event:
        text = _with_event(text, options.event)
    if text == before:
        return InstallPlan(notes=tuple(_notes_on_age(text)))
    return plan_write(file, before, text, _notes(text, options.source))


def remove(root: Path) -> InstallPlan:
    """Delete the workflow, unless the user has edited it."""
    file = resolve_in_worktree(root, WORKFLOW)
    text = read_text(file)
    is_unedited = text is None or _without_choices(text) == _without_choices(_template())
    if text is not None and not is_unedited and not _is_from_earlier_release(text):
        raise BoundError(
            f"{WORKFLOW} holds lines that this boundtui did not write, so it was left as it is.",
            "Delete it yourself if you no longer need them.",
        )
    return plan_write(file, text, None, ["Take its check off the required ones, or pull requests will wait for it."])


def fault_of(workflow: str) -> tuple[str, str] | None:
    """What is wrong with an installed workflow, and the remedy."""
    if not _value_of(workflow, "SOURCE"):
        return f"{WORKFLOW} names no source of boundtui.", "Delete it, and run `boundtui install github --source URL`."
    if _is_outdated(workflow):
        return _OUTDATED, _upgrade(workflow)
    return None


def _is_outdated(workflow: str) -> bool:
    return "--team-from" not in workflow


def _template() -> str:
    """Installed workflows are recognised by comparison with this text, so see _EARLIER_TEMPLATES."""
    return files("boundtui.installers").joinpath("workflow.yml").read_text(encoding="utf-8")


def _is_from_earlier_release(text: str) -> bool:
    """Whether an earlier boundtui wrote it, and nobody has edited it."""
    return digest(_without_choices(text)) in _EARLIER_TEMPLATES


def _template_with_choices_of(earlier: str) -> str:
    text = _template()
    for line in _VARIABLE.finditer(earlier):
        text = _with_yaml_value(text, line[1], line[2])
    event = _EVENT.search(earlier)
    return _with_event(text, event[1]) if event else text


def _upgrade(workflow: str) -> str:
    if _is_from_earlier_release(workflow):
        return "To upgrade it, install again with the --source of this newer boundtui."
    return "To upgrade it, delete it, install again, and make your edits again."


def _without_choices(text: str) -> str:
    """What is the same in every workflow that boundtui wrote."""
    text = text.replace("\r\n", "\n")
    text = _VARIABLE.sub(r"\1", text)
    return _EVENT.sub("", text)


def _variables(root: Path, options: WorkflowOptions) -> dict[str, str]:
    """The checked values of the BOUNDTUI_ variables that are to change. An empty flag clears its line."""
    variables = {}
    if options.source is not None:
        variables["SOURCE"] = _checked_source(root, options.source)
    if options.sets is not None:
        variables["SETS"] = _checked_sets(root, options.sets) if options.sets else ""
    if options.label is not None:
        variables["LABEL"] = _checked_label(options.label)
    if options.strict is not None:
        variables["STRICT"] = "true" if options.strict else "false"
    if options.authors is not None:
        variables["AUTHORS"] = ",".join(_checked_login(login) for login in options.authors if login)
    return variables


def _notes(workflow: str, source: str | None) -> list[str]:
    notes = [
        "Commit it to the default branch, and make its check, `bounds against BRANCH`, a required one.",
        _CODEOWNERS,
        *_notes_on_age(workflow),
    ]
    if _find_variable(workflow, "AUTHORS") and not _value_of(workflow, "AUTHORS"):
        notes.append("Every pull request needs a ticket. To let people's own by, name the agents with --author LOGIN.")
    if event := _EVENT.search(workflow):
        notes.append(_EVENT_NOTES[event[1]])
    if source and source.startswith(("https", "git+https")) and "BOUNDTUI_SOURCE_TOKEN" in workflow:
        notes.append("If the source is private, put a token that can read it in the secret BOUNDTUI_SOURCE_TOKEN.")
    if source and source.startswith("/"):
        notes.append("That path must exist on the runner: set `runs-on` to one of your own.")
    elif source and not _PINNED.search(source):
        notes.append("The source can change under you. Pin it with @COMMIT (all 40 digits) or #sha256=DIGEST.")
    return notes


def _notes_on_age(workflow: str) -> list[str]:
    if not _is_outdated(workflow):
        return []
    return [f"{_OUTDATED} {_upgrade(workflow)}"]


def _find_variable(text: str, name: str) -> re.Match[str] | None:
    for line in _VARIABLE.finditer(text):
        if line[1] == name:
            return line
    return None


def _value_of(text: str, name: str) -> str:
    line = _find_variable(text, name)
    return line[2].strip('"') if line else ""


def _with_variable(text: str, name: str, value: str) -> str:
    return _with_yaml_value(text, name, json.dumps(value, ensure_ascii=False))  # a JSON string is a YAML string too


def _with_yaml_value(text: str, name: str, quoted: str) -> str:
    line = _find_variable(text, name)
    if line is None:
        raise BoundError(f"{WORKFLOW} has lost its BOUNDTUI_{name} line.", "Delete the file, then install again.")
    return text[: line.start(2)] + quoted + text[line.end(2) :]


def _with_event(text: str, event: str) -> str:
    if len(_EVENT.findall(text)) != 1:
        raise BoundError(f"{WORKFLOW} has triggers of your own.", "Change the event in the file itself.")
    return _EVENT.sub(f"  {event}:", text)


def _checked_source(root: Path, source: str) -> str:
    """A bare name is anyone's to claim on a registry, and a relative path would lie in the repository."""
    _require_plain_text(source, "--source")
    try:
        url = urlsplit(source)
    except ValueError:
        url = urlsplit("")
    remote = url.scheme in ("https", "git+https", "git+ssh") and url.hostname
    on_the_runner = source.startswith("/") and not Path(source).is_relative_to(root)
    is_one_ascii_word = re.fullmatch(r"[!-~]+", source)
    if not is_one_ascii_word or not (remote or on_the_runner):
        raise BoundError(
            f"{source or 'An empty --source'} is not a place to install from: boundtui is on no package index, "
            "and must not come from the repository under review.",
            f"Name an address, {_EXAMPLE}.",
        )
    if url.password or (url.username and url.scheme != "git+ssh"):
        raise BoundError(
            "The source holds a credential, which would be committed.",
            "Give the address without it, and put the token in the Actions secret BOUNDTUI_SOURCE_TOKEN.",
        )
    return source


def _checked_sets(root: Path, given: str) -> str:
    location = locate_sets_file(root, given)
    if location.repo_path is None:
        raise BoundError(f"{given} lies outside the repository, so CI will not have it.", "Name a committed sets file.")
    _require_plain_text(location.repo_path, "--sets")
    return location.repo_path


def _checked_label(prefix: str) -> str:
    if "," in prefix:
        raise BoundError("--label holds a comma, which the workflow puts between labels.", "Try --label ticket:")
    _require_plain_text(prefix, "--label")
    return prefix


def _checked_login(login: str) -> str:
    """A login that matches no author would let every pull request by."""
    if not _LOGIN.fullmatch(login):
        raise BoundError(
            f"{login} is no GitHub login.", "Give one for each --author, with no @, as in --author 'my-agent[bot]'."
        )
    return login


def _require_plain_text(value: str, flag: str) -> None:
    if "${{" in value or not value.isprintable():
        raise BoundError(f"{flag} holds an Actions expression or a control character.", "Give plain text.")
