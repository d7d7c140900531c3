"""The commit guard in git's pre-commit hook, beside whatever is there."""

import os
import re
import shlex
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.installers.launcher import FLAGS, cautions, interpreter
from boundtui.installers.plan import FileMove, FileWrite, InstallPlan, shown, text_of, writing
from boundtui.repo.git import Repo
from boundtui.repo.programs import hooks_folder

_BEGIN, _END = "# >>> boundtui (`boundtui install git-hook --remove` takes this out)", "# <<< boundtui"
_BLOCK = re.compile(rf"^{re.escape(_BEGIN)}\n.*?^{re.escape(_END)}\n", re.MULTILINE | re.DOTALL)
_SHELL_SCRIPT = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?|\S*/)(?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
_OWN_START = "#!/bin/sh\n# Written by boundtui.\n"
_EARLIER = "pre-commit.before-boundtui"
_RUN_EARLIER = f"""\
earlier="$(dirname "$0")/{_EARLIER}"
if [ -x "$earlier" ]; then exec "$earlier" "$@"; fi
"""


def install(repo: Repo) -> InstallPlan:
    hook = _hook(repo)
    python = interpreter()
    block = _block(python)
    notes = (*_where(repo, hook), *cautions(python, repo.root))
    if not os.path.lexists(hook):
        return writing(hook, None, _OWN_START + block, *notes, executable=True)
    # A link's target is shared with who knows what; a hook that is switched off must stay off.
    text = text_of(hook) if not hook.is_symlink() and os.access(hook, os.X_OK) else None
    if text and _BLOCK.search(text):
        return writing(hook, text, _BLOCK.sub(lambda _: block, text), *notes)
    if text and (start := _SHELL_SCRIPT.match(text)):
        # First, since a script may end in `exit` or `exec`.
        return writing(hook, text, start[0] + block + text[start.end() :], *notes, *_managed(text))
    if hook.is_file() and _BLOCK.search(text_of(hook) or ""):
        if os.access(hook, os.X_OK):
            return InstallPlan()
        raise BoundError(f"{hook} holds the guard, but is switched off.", "Switch it on with `chmod +x`.")
    earlier = hook.with_name(_EARLIER)
    if os.path.lexists(earlier):
        raise BoundError(f"Both {hook} and {_EARLIER} beside it exist.", "Keep one of them, then install again.")
    steps = FileMove(hook, earlier), FileWrite(hook, None, _OWN_START + block + _RUN_EARLIER, executable=True)
    return InstallPlan(steps, (*notes, f"The hook that was there is kept as {_EARLIER}, and runs after the guard."))


def remove(repo: Repo) -> InstallPlan:
    hook = _hook(repo)
    text = text_of(hook) if hook.is_file() else None
    if not text or not _BLOCK.search(text):
        return InstallPlan()
    rest, earlier = _BLOCK.sub("", text), hook.with_name(_EARLIER)
    if hook.is_symlink() or rest not in (_OWN_START, _OWN_START + _RUN_EARLIER):
        return writing(Path(os.path.realpath(hook)), text, rest)
    back = [FileMove(earlier, hook)] if _RUN_EARLIER in rest and os.path.lexists(earlier) else []
    return InstallPlan((FileWrite(hook, text, None), *back))


def _hook(repo: Repo) -> Path:
    folder = hooks_folder(repo)
    if folder.exists() and not folder.is_dir():
        raise BoundError(
            f"Git's hooks are switched off here: their folder is {folder}.", "Unset core.hooksPath, then install again."
        )
    return Path(os.path.realpath(folder)) / "pre-commit"


def _block(python: str) -> str:
    """Once the interpreter is gone, the hook stops a commit only while this user has a session open somewhere."""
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


def _where(repo: Repo, hook: Path) -> list[str]:
    name = shown(hook, repo.root)
    if hook.is_relative_to(os.path.realpath(repo.common_dir)):
        shared = (repo.common_dir / "worktrees").is_dir()
        return ["All worktrees of this repository share the hook; each has its own session."] if shared else []
    if hook.is_relative_to(repo.root):
        return [f"core.hooksPath leads to {name}, which now holds a path of this machine: do not commit those lines."]
    return [f"core.hooksPath leads to {name}, so the guard runs in every repository that uses that folder."]


def _managed(text: str) -> list[str]:
    if not re.search(r"pre-commit\.com|husky|lefthook|\$0\"\)/h\"", text):
        return []
    return ["A hook manager may write this file afresh, and drop the guard. To last, have it run `boundtui hook git`."]
