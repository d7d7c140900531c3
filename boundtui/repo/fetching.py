"""Fetching, which only the review of a pull request does. Every other git command is kept from the network."""

import os
import re
from collections.abc import Mapping

from boundtui.errors import BoundError
from boundtui.repo.git import GitError, Repo
from boundtui.repo.revisions import settings
from boundtui.text import encode

_REMOTE_URL = re.compile(r"remote\.(.+)\.url")
_NO_SUCH_REF = re.compile(r"couldn't find remote ref (\S+)")
_ONLY_THE_REFS = (
    "--no-tags",
    "--no-prune",
    "--no-recurse-submodules",
    "--no-write-fetch-head",
    "--no-auto-gc",
    "--refmap=",
)


def remote_for(repo: Repo, repository: str) -> str:
    """The remote whose address ends in OWNER/NAME. Failing that, as after a rename, `origin` or the only one."""
    urls: dict[str, str] = {}
    for setting in settings(repo):
        if remote := _REMOTE_URL.fullmatch(setting.key):
            urls.setdefault(remote[1], setting.value)
    ending = re.compile(rf"[:/]{re.escape(repository)}(\.git)?/?$", re.IGNORECASE)
    candidates = [name for name, url in urls.items() if repository and ending.search(url)] or list(urls)
    if "origin" in candidates:
        return "origin"
    if len(candidates) == 1 or len(candidates) < len(urls):
        return candidates[0]
    raise BoundError(f"No remote leads to {repository}.", "Add one with `git remote add`.")


def commits_of_refs(repo: Repo, folder: str) -> dict[str, str]:
    rows = repo.line("for-each-ref", "--format=%(refname) %(objectname)", folder).split()
    return dict(zip(rows[::2], rows[1::2], strict=True))


def fetch_refs(repo: Repo, remote: str, wanted: Mapping[str, str], *, may_prompt: bool) -> set[str]:
    """Copy each of the remote's refs to its local name, and return those that the remote lacks.

    It uses the user's own credentials. Without `may_prompt`, neither git nor ssh asks for one on the terminal.
    """
    online = repo.with_env(**_environment(may_prompt))
    missing: set[str] = set()
    while refspecs := [f"+{ref}:{local}\n" for ref, local in wanted.items() if ref not in missing]:
        try:
            online.git("fetch", "--quiet", *_ONLY_THE_REFS, "--stdin", "--", remote, stdin=encode("".join(refspecs)))
            break
        except GitError as error:
            absent = _NO_SUCH_REF.search(error.said)
            if not absent or absent[1] in missing:
                raise BoundError(
                    error.message,
                    f"Check that `git fetch {remote}` works with no prompt; `gh auth setup-git` lends it gh's login.",
                ) from error
            missing.add(absent[1])
    return missing


def _environment(may_prompt: bool) -> dict[str, str]:
    env = {
        "GIT_ALLOW_PROTOCOL": os.environ.get("GIT_ALLOW_PROTOCOL", "https:http:ssh:git:file"),
        "GIT_CONFIG_COUNT": os.environ.get("GIT_CONFIG_COUNT", "0"),  # CI and containers pass credentials this way
        "LC_ALL": "C",
    }
    if may_prompt:
        return env | {"GIT_TERMINAL_PROMPT": os.environ.get("GIT_TERMINAL_PROMPT", "1")}
    return env | {"SSH_ASKPASS_REQUIRE": "force", "SSH_ASKPASS": os.environ.get("SSH_ASKPASS", "false")}
