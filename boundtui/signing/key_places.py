"""Where the means to sign lie on this machine, so that a sandbox can hide them."""

import os
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.signing.keys import configured_key
from boundtui.signing.used_keys import used_key_files

_SOCKETS_IN_HOME = (".gnupg/S.gpg-agent.ssh", ".1password/agent.sock", ".bitwarden-ssh-agent.sock")
_SOCKETS_IN_RUNTIME_FOLDER = ("keyring/ssh", "gcr/ssh", "gnupg/S.gpg-agent.ssh", "openssh_agent", "ssh-agent.socket")


def key_places(repo: Repo) -> list[Path]:
    """The folders, key files and sockets that exist, with their links resolved."""
    places = [Path(os.path.realpath(place)) for place in (*_key_files(repo), *_agent_sockets())]
    return [place for place in dict.fromkeys(places) if os.path.exists(place)]


def _key_files(repo: Repo) -> Iterator[Path]:
    ssh_folder = Path.home() / ".ssh"
    yield ssh_folder
    yield from (file for file in ssh_folder.glob("*") if file.is_symlink())
    yield from used_key_files()
    with suppress(BoundError):  # a key that cannot be found needs no hiding
        key = configured_key(repo)
        if key and key.private_file:
            yield key.private_file


def _agent_sockets() -> Iterator[Path]:
    """The agent in use, and the usual places of others: a program could find those without the variable."""
    if socket := os.environ.get("SSH_AUTH_SOCK"):
        yield Path(socket)
    yield from (Path.home() / name for name in _SOCKETS_IN_HOME)
    if runtime_folder := os.environ.get("XDG_RUNTIME_DIR"):
        yield from (Path(runtime_folder, name) for name in _SOCKETS_IN_RUNTIME_FOLDER)
    for temporary in {"/tmp", tempfile.gettempdir()}:
        yield from Path(temporary).glob("ssh-*/agent.*")
