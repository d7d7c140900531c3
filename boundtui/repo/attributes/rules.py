"""The ignore and conversion rules as they stood at the start, and git's answers under them."""

import os
from collections.abc import Collection, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path

from boundtui.paths import name_of
from boundtui.repo.git import Repo, join_nul, split_nul
from boundtui.repo.shadow import shadow_repo
from boundtui.storage.locations import user_config_folder
from boundtui.text import decode, encode

IGNORE_FILE = ".gitignore"
ATTRIBUTES_FILE = ".gitattributes"
_ATTRIBUTES = ("text", "crlf", "eol", "filter", "ident", "working-tree-encoding")


@dataclass(frozen=True)
class GitRules:
    """All that decides which files git ignores, and how it converts the others."""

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

    eol: str = ""  # whether line endings are converted: "text" always, "auto" unless binary, "" never
    filter: str = ""
    ident: bool = False
    encoding: str = ""
    crlf_on_disk: bool = False

    @property
    def has_custom_filter(self) -> bool:
        """A filter whose result boundtui cannot work out without running it, which it can for LFS."""
        return self.filter not in ("", "lfs")


def is_rule_file(path: str) -> bool:
    return name_of(path) in (IGNORE_FILE, ATTRIBUTES_FILE)


def read_git_file(file: Path) -> str:
    """The text of one of git's own files. As for git, one that is missing or unreadable is empty."""
    if os.path.isfile(file) and os.access(file, os.R_OK):
        return decode(file.read_bytes())
    return ""


def is_on(value: str) -> bool:
    """Whether git takes a setting's value for true."""
    return value.lower() not in ("false", "no", "off", "0", "")


def user_file(repo: Repo, setting: str | None, default_name: str) -> str:
    """The text of `core.excludesFile` or `core.attributesFile`."""
    if setting is not None:
        return read_git_file(repo.root / os.path.expanduser(setting))
    return read_git_file(user_config_folder() / "git" / default_name)


class GitRuleMatcher:
    """Writes the rules into an empty worktree and asks git there, since only git reads them as git does."""

    def __init__(self, shadow: Repo, rules: GitRules) -> None:
        self._shadow = shadow
        self.rules = rules

    def learn(self, paths: Collection[str]) -> None:
        """Add the rule files among these paths, as they are on disk."""
        found = {
            path: read_git_file(self._shadow.root / path)
            for path in paths
            if is_rule_file(path) and not os.path.islink(self._shadow.root / path)
        }
        if found:
            self.rules = replace(self.rules, files={**self.rules.files, **found})
            self._write_files(self._git.root, found)

    def ignored(self, paths: Collection[str]) -> set[str]:
        """Those of the paths that are ignored. A folder ends in /."""
        if not paths or not (self.rules.user_ignores or self.rules.local_ignores or self._has_file(IGNORE_FILE)):
            return set()
        for path in paths:
            if path.endswith("/"):  # asked with its slash, `build/*` would match the folder itself
                with suppress(OSError):
                    (self._git.root / path).mkdir(parents=True, exist_ok=True)
        asked = {f"./{path.rstrip('/')}": path for path in paths}
        found = self._git.git("check-ignore", "--no-index", "-z", "--stdin", stdin=join_nul([*asked]), ok=(0, 1))
        return {asked[path] for path in split_nul(found)}

    def conversions(self, paths: Collection[str]) -> dict[str, Conversion]:
        has_attributes = self.rules.user_attributes or self.rules.local_attributes or self._has_file(ATTRIBUTES_FILE)
        if not paths or not has_attributes:
            return dict.fromkeys(paths, self._conversion(dict.fromkeys(_ATTRIBUTES, "")))
        asked = join_nul([f"./{path}" for path in paths])
        output = split_nul(self._git.git("check-attr", "-z", "--stdin", *_ATTRIBUTES, stdin=asked))
        values = iter(output[2::3])  # each answer is a path, an attribute and its value
        conversions = {}
        for path in paths:
            attributes = {}
            for name in _ATTRIBUTES:
                value = next(values)
                attributes[name] = "" if value == "unspecified" else value
            conversions[path] = self._conversion(attributes)
        return conversions

    def _conversion(self, attributes: Mapping[str, str]) -> Conversion:
        eol = attributes["eol"]
        line_endings = self._line_endings(attributes["text"] or attributes["crlf"], eol)
        crlf_by_setting = is_on(self.rules.autocrlf) and self.rules.autocrlf != "input"
        wants_crlf = eol == "crlf" or (eol != "lf" and crlf_by_setting)
        return Conversion(
            eol=line_endings,
            filter=_named_value(attributes["filter"]),
            ident=attributes["ident"] == "set",
            encoding=_named_value(attributes["working-tree-encoding"]),
            crlf_on_disk=bool(line_endings) and wants_crlf,
        )

    def _line_endings(self, text: str, eol: str) -> str:
        """`Conversion.eol`, from the `text` and `eol` attributes."""
        if text == "unset":
            return ""
        if text == "auto":
            return "auto"
        if text or eol in ("lf", "crlf"):
            return "text"
        return "auto" if is_on(self.rules.autocrlf) else ""

    def _has_file(self, name: str) -> bool:
        return any(path.endswith(name) for path in self.rules.files)

    @cached_property
    def _git(self) -> Repo:
        """A repository that holds the rules and nothing else."""
        folder = self._shadow.git_dir / "rules"
        config = read_git_file(self._shadow.git_dir / "config")
        for key, name in (("excludesFile", "ignores"), ("attributesFile", "attributes")):
            config = config.replace(f"{key} = {os.devnull}", f"{key} = ../{name}")
        self._write_files(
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
        self._write_files(folder / "tree", self.rules.files)
        return replace(
            self._shadow, root=folder / "tree", git_dir=folder, common_dir=folder, index_file=folder / "index"
        )

    @staticmethod
    def _write_files(folder: Path, files: Mapping[str, str]) -> None:
        for path, text in files.items():
            if ".." not in path.split("/"):
                (folder / path).parent.mkdir(parents=True, exist_ok=True)
                (folder / path).write_bytes(encode(text))


def _named_value(value: str) -> str:
    """An attribute that is merely set or unset names no filter or encoding."""
    return "" if value in ("set", "unset") else value


def conversions_under(repo: Repo, rules: GitRules, paths: Collection[str]) -> dict[str, Conversion]:
    with shadow_repo(repo) as shadow:
        return GitRuleMatcher(shadow, rules).conversions(paths)


def ignored_under(repo: Repo, rules: GitRules, paths: Collection[str]) -> set[str]:
    with shadow_repo(repo) as shadow:
        return GitRuleMatcher(shadow, rules).ignored(paths)
