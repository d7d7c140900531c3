"""Scratch SSH keys, made by the real ssh-keygen."""

import subprocess
from pathlib import Path
from typing import NamedTuple

from boundtui.signing.keys import SigningKey
from tests.repos import need


class ScratchKey(NamedTuple):
    file: Path
    public: str
    name: str

    @property
    def signer(self):
        """Its line for the team's "signers"."""
        return f"{self.name} {self.public}"

    @property
    def key(self):
        return SigningKey(self.public, self.file)


def make_key(folder, name="lead", passphrase="", kind="ed25519"):
    """A key at folder/name. In `home / ".ssh"`, boundtui finds it with no --key."""
    need("ssh-keygen")
    folder.mkdir(parents=True, exist_ok=True)
    file = folder / name
    subprocess.run(["ssh-keygen", "-q", "-t", kind, "-a", "1", "-N", passphrase, "-C", name, "-f", file], check=True)
    kind, blob, _ = Path(f"{file}.pub").read_text().split()
    return ScratchKey(file, f"{kind} {blob}", name)
