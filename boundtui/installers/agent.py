"""The guard's two entries in an agent's settings."""

import copy
import json
import re
import shlex
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NoReturn

from boundtui.errors import BoundError
from boundtui.installers.launcher import FLAGS, cautions, interpreter
from boundtui.installers.plan import InstallPlan, in_worktree, text_of, writing

_BOM = "\ufeff"


@dataclass(frozen=True)
class AgentSettings:
    name: str
    settings: str  # from the repository's root
    groups: Callable[[str], Mapping[str, dict[str, Any]]]  # the entries, by event, that run a command
    to_enable: str


def install(root: Path, agent: AgentSettings) -> InstallPlan:
    """An entry that is there already keeps all but its command, which follows the installation."""
    file = in_worktree(root, agent.settings)
    before = text_of(file)
    old = _parse(before, agent)
    python = interpreter()
    new = copy.deepcopy(old)
    for event, wanted in agent.groups(shlex.join([python, *FLAGS, "hook", agent.name])).items():
        groups = new.setdefault("hooks", {}).setdefault(event, [])
        if not _ours(groups, agent):
            groups.append(wanted)
        for hook in _ours(groups, agent):
            hook["command"] = wanted["hooks"][0]["command"]
    personal = f"{agent.settings} now holds a path of this machine: do not commit these two entries."
    after = before if new == old else _dump(new, before)
    return writing(file, before, after, personal, *cautions(python, root), agent.to_enable)


def remove(root: Path, agent: AgentSettings) -> InstallPlan:
    file = in_worktree(root, agent.settings)
    before = text_of(file)
    settings = _parse(before, agent)
    removed = False
    for event in agent.groups(""):
        groups = settings.get("hooks", {}).get(event, [])
        for group in [group for group in groups if _ours([group], agent)]:
            removed = True
            group["hooks"] = [hook for hook in group["hooks"] if hook not in _ours([group], agent)]
            if not group["hooks"]:
                groups.remove(group)
            if not groups:
                del settings["hooks"][event]
    if not removed:
        return InstallPlan()
    if not settings["hooks"]:
        del settings["hooks"]
    linked = file != root / agent.settings
    return writing(file, before, _dump(settings, before) if settings or linked else None)


def _ours(groups: list[dict[str, Any]], agent: AgentSettings) -> list[dict[str, Any]]:
    """Only a command that is nothing but the guard: one that the user built around it is theirs."""
    word = r"""(?:'[^']*'|"'"|[^\s'";&|])+"""
    ours = re.compile(rf"(?:{word} {' '.join(FLAGS)}|boundtui) hook {agent.name}(?: \|\| exit 2)?")
    return [hook for group in groups for hook in group.get("hooks", ()) if ours.fullmatch(str(hook.get("command")))]


def _parse(text: str | None, agent: AgentSettings) -> dict[str, Any]:
    def refuse(problem: str, remedy: str = "Mend it, then run this again.") -> NoReturn:
        raise BoundError(f"{agent.settings} {problem}, so it was left as it is.", remedy)

    def without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        if len(found := dict(pairs)) < len(pairs):
            keys = [key for key, _ in pairs]
            refuse(f'repeats the key "{max(found, key=keys.count)}"')
        return found

    def objects(value: object) -> bool:
        return isinstance(value, list) and all(isinstance(item, dict) for item in value)

    text = (text or "").removeprefix(_BOM)
    try:
        settings = json.loads(text.encode(), object_pairs_hook=without_repeats) if text.strip() else {}
        json.dumps(settings, allow_nan=False)
    except json.JSONDecodeError as error:
        if text[error.pos :].startswith(("//", "/*")):
            refuse(f"has a comment at line {error.lineno}, which would be lost", "Take it out, install, put it back.")
        refuse(f"has broken JSON at line {error.lineno}, column {error.colno} ({error.msg})")
    except (ValueError, RecursionError):
        refuse("is not UTF-8, or holds what JSON cannot")
    if not isinstance(settings, dict) or not isinstance(settings.get("hooks", {}), dict):
        refuse('is not an object with an object under "hooks"')
    for event in agent.groups(""):
        groups = settings.get("hooks", {}).get(event, [])
        if not objects(groups) or not all(objects(group.get("hooks", [])) for group in groups):
            refuse(f'has no list of hook groups under "hooks.{event}"')
    return settings


def _dump(settings: dict[str, Any], like: str | None) -> str:
    """In the old file's indent and line endings, so that its other lines stay as they are."""
    like = like or "\n"
    indent = re.search(r'^([ \t]+)"', like, re.MULTILINE)
    text = json.dumps(settings, indent=indent[1] if indent else 2, ensure_ascii=like.isascii())
    text = text.encode("utf-8", "backslashreplace").decode() + "\n" * like.endswith("\n")
    return _BOM * like.startswith(_BOM) + text.replace("\n", "\r\n" if "\r\n" in like else "\n")
