"""Redirecting paths that lead to the checkout, so that they lead to a workspace."""

import os
import re
from collections.abc import Mapping
from pathlib import Path

# In a shell command.
ABSOLUTE_PATH = re.compile(r"""(?<![^\s=:;&|('"])/[^\s'";&|:)]+""")


class PathMap:
    """Old folders, and the new folder that replaces each. Where two match, the longer wins."""

    def __init__(self, pairs: Mapping[Path, Path]) -> None:
        longest_first = sorted(pairs, key=lambda old: -len(str(old)))
        self.pairs = {str(old): str(pairs[old]) for old in longest_first}
        any_old = "|".join(map(re.escape, self.pairs))
        self._pattern = re.compile(rf"(?<![\w.@+-])(?:{any_old})(?![\w.@+-])")

    def redirect_text(self, text: str) -> str:
        """Replace the old folders wherever they are spelled out exactly."""
        return self._pattern.sub(lambda match: self.pairs[match[0]], text)

    def redirect_path(self, path: str) -> str:
        """Redirect an absolute path, even one that reaches an old folder through a symlink.

        If the path itself is a symlink, it is followed only when nothing else matches.
        """
        if not os.path.isabs(path):
            return path
        folder, name = os.path.split(path)
        for spelling in (path, os.path.join(os.path.realpath(folder), name), os.path.realpath(path)):
            if self._pattern.match(spelling):
                return self.redirect_text(spelling)
        return path

    def redirect_command(self, command: str) -> str:
        """Redirect the paths in a shell command."""
        command = ABSOLUTE_PATH.sub(lambda match: self.redirect_path(match[0]), command)
        return self.redirect_text(command)

    def redirect_variable(self, value: str) -> str:
        """Redirect the paths in an environment variable, which may be a list such as PATH."""
        if "/" not in value:
            return value
        paths = [self.redirect_path(path) for path in value.split(os.pathsep)]
        return self.redirect_text(os.pathsep.join(paths))
