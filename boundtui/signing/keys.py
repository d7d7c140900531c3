"""Finding the user's key, and signing with it."""

import os
import re
import shutil
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.repo.git import Repo
from boundtui.repo.revisions import settings
from boundtui.signing.openssh import make_signature, run_openssh
from boundtui.signing.used_keys import remember_key_file
from boundtui.text import decode

_PUBLIC_KEY = re.compile(r"\s*((?:ssh|ecdsa|sk)-[\w@.-]+)[ \t]+(AAAA[A-Za-z0-9+/=]+)")
_MOST_KEY_BYTES = 64_000
_ADD_SIGNER = 'A person adds their public key to "signers" in review/team_sets.json, on the default branch.'


class PassphraseNeeded(BoundError):
    """The key must be unlocked, and there is no terminal to ask on."""


@dataclass(frozen=True)
class SigningKey:
    """One of the user's keys."""

    public: str  # as "ssh-ed25519 AAAA…"; empty for an old kind of file that hides even that behind its passphrase
    file: Path | None = None  # None when only the SSH agent holds it

    def __str__(self) -> str:
        """As messages name it."""
        return str(self.file) if self.file else f"{self.public[:12]}…{self.public[-8:]}"

    @property
    def is_certificate(self) -> bool:
        return "-cert-" in self.public.partition(" ")[0]

    @property
    def private_file(self) -> Path | None:
        if self.file is None:
            return None
        private = self.file.with_name(re.sub(r"(-cert)?\.pub$", "", self.file.name))
        return private if _is_private_key(private) else None


def require_signers(signers: Sequence[str]) -> None:
    if not signers:
        raise BoundError(
            'The team has no "signers", so no signature would count.',
            f"Run `boundtui init` if there are no team sets yet. {_ADD_SIGNER}",
        )


def not_a_signer(key: SigningKey) -> BoundError:
    return BoundError(
        f'The key {key} is not among the team\'s "signers", or its line there does not allow it now.',
        f"Name a signer's key with --key FILE. {_ADD_SIGNER}",
    )


def choose_key(repo: Repo, signers: Sequence[str], given: str | None = None) -> SigningKey:
    """The key named by --key, else git's `user.signingkey`, else the user's key that is among the signers."""
    require_signers(signers)
    key = configured_key(repo) if given is None else _key_in(Path(os.path.expanduser(given)).absolute(), "--key")
    if key:
        if key.public and not _may_be_signer(key, signers):
            raise not_a_signer(key)
        return key
    listed = [key for key in _users_keys() if _may_be_signer(key, signers)]
    if not listed:
        raise BoundError(
            'None of your keys, in ~/.ssh or the SSH agent, is among the team\'s "signers".',
            f"Name a signer's key with --key FILE. {_ADD_SIGNER}",
        )
    return min(listed, key=lambda key: (key.is_certificate, needs_terminal(key)))


def users_public_key(repo: Repo) -> str | None:
    """The key that `init` proposes as a signer, as "ssh-ed25519 AAAA…"."""
    with suppress(BoundError):
        key = configured_key(repo)
        if key and key.public and not key.is_certificate:
            return key.public
    with suppress(BoundError):  # without ssh-keygen, the .pub files still come first
        return next((key.public for key in _users_keys() if not key.is_certificate), None)
    return None


def configured_key(repo: Repo) -> SigningKey | None:
    """The key in git's `user.signingkey`. None if that is not set, or names a GPG key."""
    values = {setting.key: setting.value for setting in settings(repo)}
    value = values.get("user.signingkey", "")
    if public := _public_key_in(value.removeprefix("key::")):
        return next((key for key in _keys_on_disk() if key.public == public), SigningKey(public))
    file = repo.root / os.path.expanduser(value)
    if value and (values.get("gpg.format") == "ssh" or os.path.isfile(file)):
        return _key_in(file, "git's user.signingkey")
    return None


def needs_terminal(key: SigningKey) -> bool:
    """Whether signing will ask for a passphrase, a PIN or a touch. A screen must step aside for that."""
    private = key.private_file
    if private is None or key.public in _keys_in_agent():
        return False
    if key.public.startswith("sk-"):
        return True
    return b"passphrase" in run_openssh("ssh-keygen", "-y", "-P", "", "-f", private).stderr


def sign_with(key: SigningKey, message: bytes, *, may_prompt: bool | None = None) -> str:
    """The key's signature. By default it may prompt if there is a terminal, or a program that ssh is told to ask."""
    if may_prompt is None:
        may_prompt = _can_ask()
    prompts = needs_terminal(key)
    if prompts and not may_prompt:
        raise PassphraseNeeded(
            f"The key {key} needs its passphrase, and there is no terminal to ask on.",
            f"Run this in a terminal, or load the key first with `ssh-add {key.private_file}`.",
        )
    file = key.file if key.is_certificate else key.private_file
    if key.private_file:
        remember_key_file(key.private_file)
    if file:
        return make_signature(message, file, may_prompt=prompts)
    if key.public not in _keys_in_agent():
        raise BoundError(
            f"Only the public half of the key {key} was found: the SSH agent does not hold it.",
            "Load it with `ssh-add`, or name the private key with --key FILE.",
        )
    with tempfile.TemporaryDirectory(prefix="boundtui-") as folder:
        file = Path(folder, "key.pub")
        file.write_text(key.public + "\n")
        return make_signature(message, file, may_prompt=False)


def _can_ask() -> bool:
    if os.environ.get("SSH_ASKPASS") and os.environ.get("SSH_ASKPASS_REQUIRE") == "force":
        return True
    return os.isatty(0) and sys.stderr.isatty()


def _may_be_signer(key: SigningKey, signers: Sequence[str]) -> bool:
    """A first look, which spares a pointless passphrase. ssh-keygen decides, once there is a signature."""
    wanted = "cert-authority" if key.is_certificate else key.public.partition(" ")[2]
    return any(wanted in line for line in signers)


def _key_in(file: Path, named_by: str) -> SigningKey:
    if _is_private_key(file):
        return SigningKey(_public_half(file), file)
    if public := _public_key_in(_start_of(file)):
        return SigningKey(public, file)
    problem = "is no SSH key, or cannot be read" if os.path.exists(file) else "does not exist"
    raise BoundError(
        f"{file}, named by {named_by}, {problem}.", "Name an SSH key, such as ~/.ssh/id_ed25519, with --key FILE."
    )


def _users_keys() -> Iterator[SigningKey]:
    yield from _keys_on_disk()
    yield from map(SigningKey, _keys_in_agent())


def _keys_on_disk() -> Iterator[SigningKey]:
    """The keys in ~/.ssh, with ssh's usual names first."""
    files = sorted((Path.home() / ".ssh").glob("*"), key=lambda file: (not file.name.startswith("id_ed25519"), file))
    for file in files:
        if file.suffix == ".pub" and (public := _public_key_in(_start_of(file))):
            yield SigningKey(public, file)
    for file in files:
        if Path(f"{file}.pub") not in files and _is_private_key(file) and (public := _public_half(file)):
            yield SigningKey(public, file)


def _keys_in_agent() -> list[str]:
    if not os.environ.get("SSH_AUTH_SOCK") or not shutil.which("ssh-add"):
        return []
    lines = decode(run_openssh("ssh-add", "-L").stdout).splitlines()
    return [public for public in map(_public_key_in, lines) if public]


def _public_half(private: Path) -> str:
    """Exporting and importing it needs no passphrase, as `ssh-keygen -y` would."""
    exported = run_openssh("ssh-keygen", "-e", "-f", private).stdout
    return _public_key_in(decode(run_openssh("ssh-keygen", "-i", "-f", "/dev/stdin", stdin=exported).stdout))


def _public_key_in(line: str) -> str:
    """Without its comment. Empty if the line is no key."""
    match = _PUBLIC_KEY.match(line)
    return " ".join(match.groups()) if match else ""


def _is_private_key(file: Path) -> bool:
    return "PRIVATE KEY-----" in _start_of(file)


def _start_of(file: Path) -> str:
    """The first line, which in a private key says only what it is."""
    with suppress(OSError):
        if file.is_file():
            with file.open("rb") as opened:
                return opened.readline(_MOST_KEY_BYTES).decode("utf-8-sig", "replace")
    return ""
