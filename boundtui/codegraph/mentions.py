"""The files that a ticket's goal or a pasted traceback names.

A path, with or without a line number, is understood for any language. Java's frames and dotted module names, which are
not paths, are turned into paths first.
"""

import re
from typing import NamedTuple

from boundtui.codegraph.files import SourceFiles
from boundtui.paths import folder_of, name_of

# A path or a dotted name, and perhaps a line: `a/b.py", line 3`, `a/b.go:3` or `b.ts(3`.
_PATH = re.compile(r"(?<![\w@./\\\[\]+-])([\w@./\\\[\]+-]*[\w\]]\.[A-Za-z]\w{0,9})(?:(?:\", line |:|\()(\d+))?")
# `at shop.Till.open(`, before `Till.java:42`. The group is the package.
_JAVA_FRAME = re.compile(r"\bat (?:[\w.]+/)?((?:\w+\.)*)[\w$]+\.[\w$<>]+\((?=\w+\.(?:java|kt):)")
_INSTALLED_LIBRARY = re.compile(
    r"/(?:site-packages|dist-packages|node_modules|\.cargo|rustc|pkg/mod|lib/python[\d.]+)/"
)
# A mention that fits more files than this means none of them.
_MOST_MATCHES = 3


class Mention(NamedTuple):
    """A file of the repository that a text names."""

    path: str
    line: str  # empty unless the text gives one, as a traceback does
    matches: int  # how many files the mention fits, this one included


def mentioned_files(text: str, files: SourceFiles) -> list[Mention]:
    """Each file once. Of a traceback's, the innermost frame comes first."""
    text = _JAVA_FRAME.sub(lambda frame: " " + frame[1].replace(".", "/"), text)
    named = _PATH.findall(text)
    meant = {name: _files_meant(name, files) for name, _ in named}
    if not any(line and meant[name] for name, line in named):
        # No frame lies in a checkout, so the report may come from someone who installed this project.
        meant = {name: paths or _installed_from(name, files) for name, paths in meant.items()}
    mentions: dict[str, Mention] = {}
    for name, line in named:
        matches = meant[name]
        for path in matches:
            mentions.pop(path, None)  # the last mention decides its position
            mentions[path] = Mention(path, line, len(matches))
    # Python prints the innermost frame last; the others print it first.
    if "most recent call last" in text:
        return list(reversed(mentions.values()))
    return list(mentions.values())


def without_paths(text: str) -> str:
    """The text, without the paths in it that have a folder."""
    return _PATH.sub(lambda found: " " if "/" in found[1] or "\\" in found[1] else found[0], text)


def _files_meant(name: str, files: SourceFiles) -> list[str]:
    as_path = "/" + name.replace("\\", "/").removeprefix("./")
    if _INSTALLED_LIBRARY.search(as_path):
        return []
    # `shop.cart` may be a module or a class, and `shop.cart.total` a function in a module.
    as_module = "/" + name.replace(".", "/")
    for spelling in (as_path, f"{as_module}.py", f"{as_module}.java", f"{folder_of(as_module)}.py"):
        matches = _files_matching(spelling, files)
        if 0 < len(matches) <= _MOST_MATCHES:
            return matches
    return []


def _installed_from(name: str, files: SourceFiles) -> list[str]:
    """The files of which a path below site-packages may be a copy."""
    _, is_installed, inside = name.replace("\\", "/").rpartition("-packages/")
    if not is_installed or "/" not in inside:
        return []
    matches = [path for path in files.named(name_of(inside)) if f"/{path}".endswith(f"/{inside}")]
    return matches if len(matches) <= _MOST_MATCHES else []


def _files_matching(spelling: str, files: SourceFiles) -> list[str]:
    """The files that a path, given with a leading `/`, may mean."""
    same_name = files.named(name_of(spelling))
    if spelling[1:] in same_name:
        return [spelling[1:]]
    # A person's path is often cut short.
    if longer := [path for path in same_name if path.endswith(spelling)]:
        return longer
    # A traceback's is absolute: the longest of ours that it ends with is meant.
    shorter = [path for path in same_name if spelling.endswith("/" + path)]
    return [max(shorter, key=len)] if shorter else []
