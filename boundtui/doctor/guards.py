"""Each guard: whether it is where its caller looks, whether it would run, and when it last did."""

import json
import os
import shlex
import shutil
import time
import tomllib
from pathlib import Path
from typing import Any

from boundtui.doctor.diagnosis import Diagnosis
from boundtui.guards.protocols import AgentProtocol
from boundtui.installers import git_hook
from boundtui.installers.agent import guard_commands, has_released_matcher
from boundtui.installers.agent_places import project_folder, user_settings_file
from boundtui.installers.agent_settings import Settings
from boundtui.installers.plan import display_path
from boundtui.languages.jsonc import parse_jsonc
from boundtui.repo.git import Repo
from boundtui.repo.programs import hooks_folder
from boundtui.storage.guard_times import last_guard_calls
from boundtui.text import file_text

Fault = tuple[str, str]  # what is wrong, and the remedy


def diagnose_commit_hook(repo: Repo) -> Diagnosis:
    hook = hooks_folder(repo) / "pre-commit"
    python = git_hook.installed_python(hook)
    name = display_path(hook, repo.root)
    install = "`boundtui install git-hook`"
    if python is None:
        return Diagnosis("commit hook", "off", f"boundtui's lines are not in {name}.", f"{install} adds them.")
    if not os.access(hook, os.X_OK):
        return Diagnosis("commit hook", "problem", f"{name} is switched off.", "Switch it on with `chmod +x`.")
    if not shutil.which(python):
        return Diagnosis("commit hook", "problem", f"{name} runs {python}, which is gone.", f"Run {install} again.")
    return Diagnosis("commit hook", "ok", name)


def diagnose_guard(repo: Repo, agent: AgentProtocol) -> Diagnosis:
    subject = f"{agent.name} guard"
    files = _settings_files(repo, agent)
    settings = {file: _read_settings(file, agent) for file in files}
    guarded = [file for file in files if guard_commands(settings[file], agent)]
    if not guarded:
        if fault := _why_unseen(repo, agent, files):
            return Diagnosis(subject, "problem", *fault)
        return Diagnosis(subject, "off", "Not installed.", f"`boundtui install {agent.name}` installs it.")

    where = " and ".join(display_path(file, repo.root) for file in guarded)
    called = last_guard_calls(repo.root).get(agent.name)
    when = time.strftime("It last fired here on %Y-%m-%d at %H:%M.", time.localtime(called)) if called else ""
    detail = f"In {where}. {when or 'It has never fired here.'}"
    faults = [_why_broken(file, settings[file], agent) for file in guarded]
    faults += [_why_switched_off(settings), _why_skipped(repo, agent, guarded, called or 0)]
    if fault := next(filter(None, faults), None):
        return Diagnosis(subject, "problem", f"{detail} {fault[0]}", fault[1])
    return Diagnosis(subject, "ok", detail, "" if called else agent.how_to_enable)


def _settings_files(repo: Repo, agent: AgentProtocol) -> list[Path]:
    """The most specific first."""
    names = [name for name in (agent.settings_file, *agent.other_settings_files) if name.endswith(".json")]
    files = [project_folder(repo, agent) / name for name in names]
    return list(dict.fromkeys([*files, user_settings_file(agent)]))


def _read_settings(file: Path, agent: AgentProtocol) -> Settings:
    """Empty if the agent could not read them either. Only Gemini CLI allows comments."""
    try:
        text = file_text(file.read_bytes())
        settings = parse_jsonc(text) if agent.name == "gemini" else json.loads(text)
    except (OSError, ValueError, RecursionError):
        return {}
    return settings if isinstance(settings, dict) else {}


def _why_unseen(repo: Repo, agent: AgentProtocol, files: list[Path]) -> Fault | None:
    """For a guard that someone has installed, but that the agent will not find."""
    own_file = repo.root / agent.settings_file
    if own_file not in files and guard_commands(_read_settings(own_file, agent), agent):
        return (
            f"It is in {agent.settings_file}, which is ignored in a linked worktree.",
            f"Run `boundtui install {agent.name}`, which writes to the main checkout too, or add --user.",
        )
    for file in files:
        if not file.is_file() or not os.access(file, os.R_OK) or _read_settings(file, agent):
            continue
        if f"boundtui hook {agent.name}".encode() in file.read_bytes():
            return f"It is in {file}, which is not valid JSON.", "Fix that file."
    return None


def _why_broken(file: Path, settings: Settings, agent: AgentProtocol) -> Fault | None:
    flag = " --user" if file == user_settings_file(agent) else ""
    again = f"Run `boundtui install {agent.name}{flag}` again."
    commands = guard_commands(settings, agent)
    for event in (agent.before_tool_event, agent.end_of_turn_event):
        if event not in commands:
            return f"Its {event} hook is missing.", again
        program = shlex.split(commands[event])[0]
        if not shutil.which(program):
            return f"It runs {program}, which is gone.", again
    if has_released_matcher(settings, agent):
        return "It was installed for fewer tools than it now judges.", again
    return None


def _why_switched_off(settings: dict[Path, Settings]) -> Fault | None:
    """The most specific file that sets a switch decides."""
    for keys, off in ((("disableAllHooks",), True), (("hooksConfig", "enabled"), False)):
        values = {file: _nested(content, *keys) for file, content in settings.items()}
        deciding = next((file for file, value in values.items() if value is not None), None)
        if deciding and values[deciding] is off:
            return f"{'.'.join(keys)} in {deciding} turns every hook off.", "Take that setting out."
    return None


def _why_skipped(repo: Repo, agent: AgentProtocol, guarded: list[Path], last_call: float) -> Fault | None:
    """The set-ups in which an agent passes over a sound hook without a word."""
    user_file = user_settings_file(agent)
    if agent.name == "gemini" and user_file not in guarded and Path.cwd().resolve() != repo.root:
        return "Started in this subfolder, Gemini CLI will not load it.", "Run `boundtui install gemini --user`."
    if agent.name != "codex":
        return None
    if user_file not in guarded and not (repo.root / ".codex").is_dir():
        return "Codex skips it in a linked worktree with no .codex folder.", "Run `boundtui install codex` here."
    config_file = user_file.with_name("config.toml")
    config = _read_toml(config_file)
    if _nested(config, "features", "hooks") is False:
        return f"features.hooks in {config_file} turns every hook off.", "Take that setting out."
    if any(_codex_trusts(config, file) or last_call > file.stat().st_mtime for file in guarded):
        return None
    return "Codex has no record that you trust it, and so skips it.", "Trust the project, and both hooks in /hooks."


def _codex_trusts(config: dict[str, Any], hooks_file: Path) -> bool:
    """Whether it has a trusted hook of each kind from that file. Whether the digests still match, only it can tell."""
    states = _nested(config, "hooks", "state")
    if not isinstance(states, dict):
        return False
    trusted = [key for key in states if _nested(states, key, "trusted_hash") and states[key].get("enabled", True)]
    return all(any(key.startswith(f"{hooks_file}:{event}:") for key in trusted) for event in ("pre_tool_use", "stop"))


def _read_toml(file: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(file_text(file.read_bytes()))
    except (OSError, ValueError):
        return {}


def _nested(value: object, *keys: str) -> object:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value
