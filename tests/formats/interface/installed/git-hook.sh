#!/bin/sh
# Written by boundtui.
# >>> boundtui (`boundtui install git-hook --remove` takes this out)
if [ -x @PYTHON@ ]; then
    @PYTHON@ -E -P -m boundtui hook git || exit $?
elif find "${XDG_STATE_HOME:-$HOME/.local/state}/boundtui/worktrees" -name seal.json 2>/dev/null | grep -q .; then
    echo 'boundtui has moved, and a session may be open. Run: boundtui install git-hook' >&2
    exit 2
fi
# <<< boundtui
