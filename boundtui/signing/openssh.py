"""Running OpenSSH's programs. All cryptography is theirs, and so is the meaning of an allowed-signers line."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from boundtui.errors import BoundError
from boundtui.text import decode, encode

NAMESPACE = "boundtui"  # so that a signature made for git, or for a file, never counts here
_MOST_SECONDS = 60  # an agent may wait for a touch or a click


def run_openssh(
    *command: str | Path, stdin: bytes = b"", may_prompt: bool = False
) -> subprocess.CompletedProcess[bytes]:
    """Run ssh-keygen or ssh-add. Unless it `may_prompt`, it has no terminal to ask on, and a time limit."""
    try:
        if may_prompt:
            return subprocess.run(command, stdout=subprocess.PIPE, check=False)
        environment = {**os.environ, "SSH_ASKPASS_REQUIRE": "never"}
        return subprocess.run(
            command,
            input=stdin,
            capture_output=True,
            env=environment,
            start_new_session=True,
            timeout=_MOST_SECONDS,
            check=False,
        )
    except OSError as error:
        raise BoundError(
            f"{command[0]} could not be run ({error.strerror}), and signatures need it.",
            "Install OpenSSH 8.7 or newer (on Debian and Ubuntu, openssh-client) and put it on PATH.",
        ) from error
    except subprocess.TimeoutExpired as error:
        raise BoundError(
            f"{command[0]} gave no answer in {_MOST_SECONDS} seconds.",
            "Check your SSH agent with `ssh-add -l`, or unset SSH_AUTH_SOCK and give --key FILE.",
        ) from error


def make_signature(message: bytes, key_file: Path, *, may_prompt: bool) -> str:
    """The signature, as the text that ssh-keygen writes."""
    with tempfile.TemporaryDirectory(prefix="boundtui-") as folder:
        file = Path(folder, "message")
        file.write_bytes(message)
        done = run_openssh(
            "ssh-keygen", "-q", "-Y", "sign", "-n", NAMESPACE, "-f", key_file, file, may_prompt=may_prompt
        )
        if done.returncode == 0:
            return Path(folder, "message.sig").read_text()
    words = decode(done.stderr or b"").replace("@", "").split()
    said = " ".join(words) or "the passphrase may be wrong; its own message is in the terminal"
    raise BoundError(
        f"ssh-keygen could not sign: {said.rstrip('.')}.",
        "Check the passphrase, load the key with `ssh-add`, or name another with --key FILE.",
    )


def signer_of(message: bytes, signature: str, signers: Sequence[str]) -> str | None:
    """The principal under which `signers` allow this signature of the message, or None."""
    with tempfile.TemporaryDirectory(prefix="boundtui-") as folder:
        signature_file = Path(folder, "signature")
        signature_file.write_bytes(encode(signature))
        # ssh-keygen names only the first line that has the key, and that one may be for another namespace.
        attempts = dict.fromkeys(["\n".join(signers), *signers])
        for lines in attempts:
            if principal := _verified_principal(message, signature_file, lines):
                return principal
    return None


def _verified_principal(message: bytes, signature_file: Path, lines: str) -> str | None:
    signers_file = signature_file.with_name("allowed_signers")
    signers_file.write_bytes(encode(lines + "\n"))
    files = ("-f", signers_file, "-s", signature_file)
    found = run_openssh("ssh-keygen", "-Y", "find-principals", *files)
    for principal in decode(found.stdout).splitlines():
        verified = run_openssh("ssh-keygen", "-Y", "verify", "-n", NAMESPACE, "-I", principal, *files, stdin=message)
        if verified.returncode == 0:
            return principal
    return None


def is_intact(message: bytes, signature: str) -> bool:
    """Whether some key made this signature of the message. It words a refusal, and never grants anything."""
    with tempfile.TemporaryDirectory(prefix="boundtui-") as folder:
        file = Path(folder, "signature")
        file.write_bytes(encode(signature))
        done = run_openssh("ssh-keygen", "-Y", "check-novalidate", "-n", NAMESPACE, "-s", file, stdin=message)
        return done.returncode == 0
