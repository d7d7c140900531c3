"""What a user's hook can bear: lines added at its top, or another name. Where the text does not show it, neither."""

import re

from boundtui.languages.python.scripts import may_read_own_name
from boundtui.text import encode, is_binary

SHELL_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+(?:-S[ \t]+)?|\S*/)(?:ba|da|k|z)?sh(?:[ \t][^\r\n]*)?\n")
_PYTHON_SHEBANG = re.compile(r"#![ \t]*(?:\S*/env[ \t]+|\S*/)python[\d.]*[ \t]*\n")

_COMMENT = re.compile(r"^[ \t]*#.*", re.MULTILINE)
_SELF = r"""(?:"?\$(?:0|\{0\}|BASH_SOURCE|\{BASH_SOURCE(?:\[0\])?\})"?)"""
# A hook that is set aside stays in its folder, and a link keeps its target.
_OWN_FOLDER = re.compile(
    rf"""dirname\ (?:--\ )?(?:{_SELF}|"?\$\((?:readlink\ -f|realpath)\ (?:--\ )?{_SELF}\)) | \$\{{0%/\*\}}""",
    re.VERBOSE,
)
_OWN_NAME = re.compile(
    r"\$0|\$\{(?:[#!]|\([^)]*\))?0|\$\{!|\$\{?_(?!\w)|BASH_SOURCE|BASH_ARGV0|ZSH_ARGZERO|ZSH_SCRIPT|\.sh\.file"
    r"|\(%\)|/proc/|\b(?:ps|caller)\b"
)
_LOADS_CODE = re.compile(r"(?:^|[;&|({)!]|\b(?:if|then|else|do|command|builtin)\s)\s*\\?\.\s|\b(?:source|eval)\s", re.M)

_HARMLESS_USE = re.compile(rf"\b(?:dirname|basename|readlink|realpath|(?:ba|da|k|z)?sh)(?: -[\w-]*)* {_SELF}")
_READS_ITSELF = re.compile(
    rf"(?:\b(?:exec|tail|head|sed|awk|cat|dd|cmp|\w*sum|python[\d.]*|perl|ruby|node)\b[^\n|&]*[\s=]|<\s*)"
    rf"{_SELF}(?![^\s);|`'])(?!\s*}})",
)


def reads_itself(script: str) -> bool:
    """Whether a shell script hands its own text to a program, as one that is also Python or an archive does."""
    code = _HARMLESS_USE.sub("", _COMMENT.sub("", script))
    return bool(_READS_ITSELF.search(code))


def why_name_matters(script: str) -> str | None:
    """Why the hook might not work under another name in the same folder; None if it would."""
    if is_binary(encode(script)):
        return "it is a compiled program, which may act on its own name"
    if _PYTHON_SHEBANG.match(script):
        return "it reads its own name, or loads code that may" if may_read_own_name(script) else None
    if script.startswith("#!") and not SHELL_SHEBANG.match(script):
        return "it is neither shell nor Python, and may act on its own name"
    code = _OWN_FOLDER.sub("", _COMMENT.sub("", script))  # git runs a file with no `#!` as shell too
    if _OWN_NAME.search(code) or _LOADS_CODE.search(code):
        return "it reads its own name, or loads code that may"
    return None
