"""The commit guard in git's pre-commit hook, beside whatever is there."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.installers.hook_scripts import SHELL_SHEBANG, reads_itself, why_name_matters
from boundtui.installers.launcher import FLAGS, interpreter, interpreter_warnings
from boundtui.installers.plan import (
    FileUnwrap,
    FileWrap,
    FileWrite,
    InstallPlan,
    are_alike,
    display_path,
    plan_write,
    read_text,
)
from boundtui.repo.git import Repo
from boundtui.repo.programs import hooks_folder
from boundtui.text import some

# Installed hooks are recognised by their text, so none of the text that this module writes may change.
_BEGIN = "# >>> boundtui (`boundtui install git-hook --remove` takes this out)"
_END = "# <<< boundtui"
_OWN_START = "#!/bin/sh\n# Written by boundtui.\n"
_EARLIER = "pre-commit.before-boundtui"
_MIGRATED = "pre-commit.legacy"  # where the pre-commit tool moves the hook that it finds, and runs it from
_RUN_EARLIER = f"""\
earlier="$(dirname "$0")/{_EARLIER}"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
"""

_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}\n.*?^{re.escape(_END)}\n", re.MULTILINE | re.DOTALL)
_HOOK_MANAGER = re.compile(r"pre-commit\.com|husky|lefthook|\$0\"\)/h\"")


def install(repo: Repo) -> InstallPlan:
    """Write a new hook, add the guard's block to a shell script, or wrap a hook that can bear a new name."""
    hook = _hook_file(repo)
    python = interpreter()
    block = _guard_block(python)
    notes = (*_notes_on_location(repo, hook), *interpreter_warnings(python, repo.root))
    if not os.path.lexists(hook):
        _require_none_set_aside(hook)
        return InstallPlan((FileWrite(hook, None, _OWN_START + block, executable=True),), notes)

    text = _editable_text(hook)
    if _BLOCK.search(text):
        upgrade = plan_write(hook, text, _BLOCK.sub(lambda _: block, text), notes)
        return InstallPlan(upgrade.steps, (*upgrade.notes, *_notes_on_wrapped_hook(hook, text)))
    if shebang := SHELL_SHEBANG.match(text):
        _require_one_job(hook)
        if reads_itself(text):
            raise _left_alone(hook, "it reads its own text, so added lines could break it")
        # The guard goes first, since a script may end in `exit` or `exec`.
        guarded = shebang[0] + block + text[shebang.end() :]
        return plan_write(hook, text, guarded, (*notes, *_notes_on_hook_manager(text)))

    if _text_with_guard(hook) is None:
        return _wrap(hook, block, notes)
    if not os.access(hook, os.X_OK):
        raise BoundError(f"{hook} holds the guard, but is switched off.", "Switch it on with `chmod +x`.")
    return InstallPlan()  # a link to a script that holds the guard already


def remove(repo: Repo) -> InstallPlan:
    """Take the block out. A hook that boundtui wrote is deleted, and one that it wrapped comes back."""
    hook = _hook_file(repo)
    steps = _remove_from(hook).steps
    migrated = hook.with_name(_MIGRATED)
    if _text_with_guard(migrated) and hook.resolve() != migrated.resolve():
        steps += _remove_from(migrated).steps
    return InstallPlan(steps)


def installed_python(hook: Path) -> str | None:
    """The interpreter that the guard's block names. None if there is no block, here or where pre-commit moves it."""
    text = _text_with_guard(hook) or _text_with_guard(hook.with_name(_MIGRATED)) or ""
    block = _BLOCK.search(text)
    named = re.search(r"^if \[ -x (.+) \]; then$", block[0], re.MULTILINE) if block else None
    return shlex.split(named[1])[0] if named else None


def _remove_from(hook: Path) -> InstallPlan:
    text = _text_with_guard(hook)
    if text is None:
        return _finish_interrupted(hook)
    rest = _BLOCK.sub("", text)
    if hook.is_symlink() or rest not in (_OWN_START, _OWN_START + _RUN_EARLIER):
        return plan_write(Path(os.path.realpath(hook)), text, rest)

    earlier = hook.with_name(_EARLIER)
    if _RUN_EARLIER in rest and os.path.lexists(earlier):
        return InstallPlan((FileUnwrap(hook, earlier, text),))
    return InstallPlan((FileWrite(hook, text, None),))


def _finish_interrupted(hook: Path) -> InstallPlan:
    """Take back what an install that was cut short left: the hook under its second name, with or without the first."""
    earlier = hook.with_name(_EARLIER)
    if os.path.lexists(earlier) and not os.path.lexists(hook):
        return InstallPlan((FileUnwrap(hook, earlier, None),))
    if hook.is_file() and are_alike(hook, earlier):
        return plan_write(earlier, read_text(earlier), None)
    return InstallPlan()


def _editable_text(hook: Path) -> str:
    """Empty for a hook not to edit: a link, whose target may be shared, or one that is off and must stay off."""
    if hook.is_symlink() or not os.access(hook, os.X_OK):
        return ""
    return read_text(hook) or ""


def _text_with_guard(hook: Path) -> str | None:
    """The text of the hook, or of its target, if that holds the guard's block."""
    text = read_text(hook) if hook.is_file() else None
    if text and _BLOCK.search(text):
        return text
    return None


def _wrap(hook: Path, block: str, notes: Sequence[str]) -> InstallPlan:
    """Keep the hook under another name, and write one that runs the guard and then it."""
    earlier = hook.with_name(_EARLIER)
    if os.path.lexists(earlier) and not are_alike(hook, earlier):
        raise BoundError(f"Both {hook} and {_EARLIER} beside it exist.", "Keep one of them, then install again.")
    text = read_text(hook) or ""
    _require_one_job(hook)
    is_off_for_good = not hook.is_symlink() and not os.access(hook, os.X_OK)
    if not is_off_for_good and (reason := why_name_matters(text)):
        raise _left_alone(hook, f"it would have to be renamed, and {reason}")
    kept = f"The hook that was there is kept as {_EARLIER}, and runs after the guard."
    return InstallPlan((FileWrap(hook, earlier, text, _OWN_START + block + _RUN_EARLIER),), (*notes, kept))


def _require_none_set_aside(hook: Path) -> None:
    if os.path.lexists(hook.with_name(_EARLIER)):
        raise BoundError(
            f"Your hook was set aside as {hook.with_name(_EARLIER)}, and nothing runs it.",
            "Put it back with `boundtui install git-hook --remove`, or delete it. Then install again.",
        )


def _require_one_job(hook: Path) -> None:
    """The guard would run in every hook that is a link to this one, and could stop it."""
    links = [other.name for other in sorted(hook.parent.iterdir()) if _leads_to(other, hook)]
    if links:
        raise _left_alone(hook, f"it is also run as {some(links)}, where the guard does not belong")


def _leads_to(link: Path, hook: Path) -> bool:
    """Whether a chain of links passes through the hook, which may be a link itself."""
    seen = set()
    while link.is_symlink() and link not in seen:
        seen.add(link)
        target = link.parent / link.readlink()
        link = Path(os.path.realpath(target.parent), target.name)
        if link == hook:
            return True
    return False


def _left_alone(hook: Path, reason: str) -> BoundError:
    return BoundError(
        f"{hook} was left as it is: {reason}.",
        "Have that hook, or its manager, run `boundtui hook git` before a commit, and stop if that fails.",
    )


def _hook_file(repo: Repo) -> Path:
    folder = hooks_folder(repo)
    if folder.exists() and not folder.is_dir():
        raise BoundError(
            f"Git's hooks are switched off here: their folder is {folder}.", "Unset core.hooksPath, then install again."
        )
    return Path(os.path.realpath(folder)) / "pre-commit"


def _guard_block(python: str) -> str:
    """The guard's lines. If Python is gone, they stop a commit only while this user has a session open somewhere."""
    return f"""\
{_BEGIN}
if [ -x {shlex.quote(python)} ]; then
    {shlex.join([python, *FLAGS])} hook git || exit $?
elif find "${{XDG_STATE_HOME:-$HOME/.local/state}}/boundtui/worktrees" -name seal.json 2>/dev/null | grep -q .; then
    echo 'boundtui has moved, and a session may be open. Run: boundtui install git-hook' >&2
    exit 2
fi
{_END}
"""


def _notes_on_location(repo: Repo, hook: Path) -> list[str]:
    name = display_path(hook, repo.root)
    if hook.is_relative_to(os.path.realpath(repo.common_dir)):
        shared = (repo.common_dir / "worktrees").is_dir()
        return ["All worktrees of this repository share the hook; each has its own session."] if shared else []
    if hook.is_relative_to(repo.root):
        return [f"core.hooksPath leads to {name}, which now holds a path of this machine: do not commit those lines."]
    return [f"core.hooksPath leads to {name}, so the guard runs in every repository that uses that folder."]


def _notes_on_wrapped_hook(hook: Path, text: str) -> list[str]:
    """An earlier release renamed any hook, and the target of a link may have changed since."""
    earlier = hook.with_name(_EARLIER)
    if _RUN_EARLIER not in text or not earlier.is_file() or not os.access(earlier, os.R_OK | os.X_OK):
        return []
    reason = why_name_matters(read_text(earlier) or "")
    if reason is None:
        return []
    return [
        f"Your own hook may not work as {_EARLIER}: {reason}. Put it back with "
        "`boundtui install git-hook --remove`, and have it run `boundtui hook git`."
    ]


def _notes_on_hook_manager(text: str) -> list[str]:
    if not _HOOK_MANAGER.search(text):
        return []
    return ["A hook manager may rewrite this file and drop the guard. To keep it, have that run `boundtui hook git`."]
