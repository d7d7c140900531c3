"""The ignore and conversion rules as they stood at the start, and git's answers under them."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from boundtui.repo.git import Repo, join_nul, split_nul
from boundtui.repo.shadow import shadow_repo
from boundtui.storage.locations import user_config_folder
from boundtui.text import decode, encode

IGNORE_FILE, ATTRIBUTES_FILE = ".gitignore", ".gitattributes"
_ATTRIBUTES = ("text", "crlf", "eol", "filter", "ident", "working-tree-encoding")


@dataclass(frozen=True)
class GitRules:
    files: Mapping[str, str] = field(default_factory=dict)  # each .gitignore and .gitattributes, by path
    user_ignores: str = ""
    local_ignores: str = ""
    user_attributes: str = ""
    local_attributes: str = ""
    autocrlf: str = "false"
    modes: bool = True  # whether the executable bit means anything here
    symlinks: bool = True


@dataclass(frozen=True)
class Conversion:
    """What git does to a file on its way into a blob."""

    eol: str = ""  # "text", "auto" or none
    filter: str = ""
    ident: bool = False
    encoding: str = ""
    crlf_on_disk: bool = False


def is_rule_file(path: str) -> bool:
    return path.rpartition("/")[2] in (IGNORE_FILE, ATTRIBUTES_FILE)


def text_of(file: Path) -> str:
    return decode(file.read_bytes()) if os.path.isfile(file) and os.access(file, os.R_OK) else ""


def is_on(value: str) -> bool:
    return value.lower() not in ("false", "no", "off", "0", "")


def user_file(repo: Repo, setting: str | None, default_name: str) -> str:
    """The text of `core.excludesFile` or `core.attributesFile`."""
    if setting is not None:
        return text_of(repo.root / os.path.expanduser(setting))
    return text_of(user_config_folder() / "git" / default_name)


class GitRuleMatcher:
    """Lays the rules out in an empty worktree and asks git there, since only git reads them as git does."""

    def __init__(self, private: Repo, rules: GitRules) -> None:
        self._private = private
        self.rules = rules

    def learn(self, paths: Collection[str]) -> None:
        """Add the rule files among these paths, as they are on disk."""
        found = {
            path: text_of(self._private.root / path)
            for path in paths
            if is_rule_file(path) and not os.path.islink(self._private.root / path)
        }
        if found:
            self.rules = replace(self.rules, files={**self.rules.files, **found})
            self._lay_out(self._git.root, found)

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of the paths that are ignored. A folder ends in /."""
        if not paths or not (self.rules.user_ignores or self.rules.local_ignores or self._has(IGNORE_FILE)):
            return set()
        for path in paths:
            if path.endswith("/"):  # asked with its slash, `build/*` would match the folder itself
                with suppress(OSError):
                    (self._git.root / path).mkdir(parents=True, exist_ok=True)
        asked = {f"./{path.rstrip('/')}": path for path in paths}
        found = self._git.git("check-ignore", "--no-index", "-z", "--stdin", stdin=join_nul([*asked]), ok=(0, 1))
        return {asked[path] for path in split_nul(found)}

    def conversions(self, paths: Collection[str]) -> dict[str, Conversion]:
        if not paths or not (self.rules.user_attributes or self.rules.local_attributes or self._has(ATTRIBUTES_FILE)):
            return dict.fromkeys(paths, self._conversion(*[""] * len(_ATTRIBUTES)))
        asked = join_nul([f"./{path}" for path in paths])
        answers = split_nul(self._git.git("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=asked))[2::3]
        values = ["" if answer == "unspecified" else answer for answer in answers]
        size = len(_ATTRIBUTES)
        return {path: self._conversion(*values[n * size : (n + 1) * size]) for n, path in enumerate(paths)}

    def _conversion(self, text: str, crlf: str, eol: str, filter: str, ident: str, encoding: str) -> Conversion:
        text = text or crlf
        if text == "unset":
            kind = ""
        elif text == "auto":
            kind = "auto"
        elif text or eol in ("lf", "crlf"):
            kind = "text"
        else:
            kind = "auto" if is_on(self.rules.autocrlf) else ""
        by_setting = is_on(self.rules.autocrlf) and self.rules.autocrlf != "input"
        return Conversion(
            eol=kind,
            filter="" if filter in ("set", "unset") else filter,
            ident=ident == "set",
            encoding="" if encoding in ("set", "unset") else encoding,
            crlf_on_disk=bool(kind) and (eol == "crlf" or (eol != "lf" and by_setting)),
        )

    def _has(self, name: str) -> bool:
        return any(path.endswith(name) for path in self.rules.files)

    @cached_property
    def _git(self) -> Repo:
        folder = self._private.git_dir / "rules"
        config = text_of(self._private.git_dir / "config")
        for key, name in (("excludesFile", "ignores"), ("attributesFile", "attributes")):
            config = config.replace(f"{key} = {os.devnull}", f"{key} = ../{name}")
        self._lay_out(
            folder,
            {
                "HEAD": "ref: refs/heads/none\n",
                "refs/.keep": "",
                "config": config,
                "ignores": self.rules.user_ignores,
                "attributes": self.rules.user_attributes,
                "info/exclude": self.rules.local_ignores,
                "info/attributes": self.rules.local_attributes,
            },
        )
        (folder / "tree").mkdir()
        self._lay_out(folder / "tree", self.rules.files)
        return replace(
            self._private, root=folder / "tree", git_dir=folder, common_dir=folder, index_file=folder / "index"
        )

    @staticmethod
    def _lay_out(folder: Path, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            if ".." not in path.split("/"):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(encode(text))


def conversions_under(repo: Repo, rules: GitRules, paths: Collection[str]) -> dict[str, Conversion]:
    with shadow_repo(repo) as private:
        return GitRuleMatcher(private, rules).conversions(paths)


def ignored_under(repo: Repo, rules: GitRules, paths: Collection[str]) -> set[str]:
    with shadow_repo(repo) as private:
        return GitRuleMatcher(private, rules).ignored(paths)
