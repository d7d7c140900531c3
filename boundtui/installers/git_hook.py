"""The commit guard in git's pre-commit hook, beside whatever is there."""

import os
import re
import shlex
from collections.abc import Sequence
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.installers.launcher import FLAGS, interpreter, interpreter_warnings
from boundtui.installers.plan import FileMove, FileWrite, InstallPlan, display_path, plan_write, read_text
from boundtui.repo.git import Repo
from boundtui.repo.programs import hooks_folder

# Installed hooks are recognised by their text, so none of the text that this module writes may change.
_BEGIN = "# >>> boundtui (`boundtui install git-hook --remove` takes this out)"
_END = "# <<< boundtui"
_OWN_START = "#!/bin/sh\n# Written by boundtui.\n"
_EARLIER = "pre-commit.before-boundtui"
_RUN_EARLIER = f"""\
earlier="$(dirname "$0")/{_EARLIER}"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
"""

_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}\n.*?^{re.escape(_END)}\n", re.MULTILINE | re.DOTALL)
_SHELL_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?|\S*/)(?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
_HOOK_MANAGER = re.compile(r"pre-commit\.com|husky|lefthook|\$0\"\)/h\"")


def install(repo: Repo) -> InstallPlan:
    """Write a new hook, add the guard's block to a shell script, or wrap a hook of any other kind."""
    hook = _hook_file(repo)
    python = interpreter()
    block = _guard_block(python)
    notes = (*_notes_on_location(repo, hook), *interpreter_warnings(python, repo.root))
    if not os.path.lexists(hook):
        return InstallPlan((FileWrite(hook, None, _OWN_START + block, executable=True),), notes)

    text = _editable_text(hook)
    if _BLOCK.search(text):
        return plan_write(hook, text, _BLOCK.sub(lambda _: block, text), notes)
    if shebang := _SHELL_SHEBANG.match(text):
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
    text = _text_with_guard(hook)
    if text is None:
        return InstallPlan()
    rest = _BLOCK.sub("", text)
    if hook.is_symlink() or rest not in (_OWN_START, _OWN_START + _RUN_EARLIER):
        return plan_write(Path(os.path.realpath(hook)), text, rest)

    delete = FileWrite(hook, text, None)
    earlier = hook.with_name(_EARLIER)
    if _RUN_EARLIER in rest and os.path.lexists(earlier):
        return InstallPlan((delete, FileMove(earlier, hook)))
    return InstallPlan((delete,))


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
    """Rename the hook, and write one that runs the guard and then it."""
    earlier = hook.with_name(_EARLIER)
    if os.path.lexists(earlier):
        raise BoundError(f"Both {hook} and {_EARLIER} beside it exist.", "Keep one of them, then install again.")
    wrapper = FileWrite(hook, None, _OWN_START + block + _RUN_EARLIER, executable=True)
    kept = f"The hook that was there is kept as {_EARLIER}, and runs after the guard."
    return InstallPlan((FileMove(hook, earlier), wrapper), (*notes, kept))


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


def _notes_on_hook_manager(text: str) -> list[str]:
    if not _HOOK_MANAGER.search(text):
        return []
    return ["A hook manager may rewrite this file and drop the guard. To keep it, have that run `boundtui hook git`."]
