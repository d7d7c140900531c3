import hashlib
import json
import os
import subprocess
from dataclasses import replace
from pathlib import Path

import pytest

from boundtui.errors import BoundError
from boundtui.signing.keys import PassphraseNeeded, choose_key, needs_terminal, users_public_key
from boundtui.signing.signed_file import (
    BadSignedFile,
    SignedFile,
    new_id,
    parse_signed_file,
    sign_file,
    verified_signer,
)
from tests.keys import make_key


@pytest.fixture
def lead(home):
    return make_key(home / ".ssh")


@pytest.fixture
def agent(tmp_path_factory, monkeypatch):
    socket = tmp_path_factory.mktemp("agent") / "s"
    with subprocess.Popen(["ssh-agent", "-D", "-a", socket], stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        monkeypatch.setenv("SSH_AUTH_SOCK", str(socket))
        yield
        process.terminate()


def signed(key, signers, **options):
    return sign_file(SignedFile("ticket", new_id(), None, {"goal": "Grüße \udcff"}), key, signers, **options)


def named(data):
    return f"review/signed/{hashlib.sha256(data).hexdigest()}.json"


def test_a_signed_file_is_readable_and_named_by_its_digest(lead):
    file = signed(lead.key, [lead.signer])
    assert file.path == named(file.data)
    assert "Grüße" in file.data.decode()
    assert verified_signer(parse_signed_file(file.path, file.data), [lead.signer]) == "lead"


def test_any_alteration_is_refused(lead):
    file = signed(lead.key, [lead.signer])
    altered = [
        replace(file, kind="sign-off").data,
        replace(file, id=new_id()).data,
        replace(file, content={"goal": "more"}).data,
        file.data.replace(b"\n", b"\r\n"),
        file.data.replace(b'"kind"', b'"kind": "other",\n  "kind"'),
        file.data.replace(b'"kind"', b'"by": "boss",\n  "kind"'),
        file.data.replace(b'"version": 1', b'"version": true'),
        file.data.replace(b'"version": 1', b'"version": 2'),
        json.dumps(json.loads(file.data)).encode(),
        *(file.data[:200], b"", b"[]", b"null", b"\xff", b"[" * 100_000, file.data + b" " * 2_000_000),
    ]
    for data in altered:
        with pytest.raises(BadSignedFile):
            verified_signer(parse_signed_file(named(data), data), [lead.signer])
    for path in ("review/signed/ticket.json", file.path.replace("signed/", "signed/old/")):
        with pytest.raises(BadSignedFile, match="digest"):
            parse_signed_file(path, file.data)


def test_signer_lines_mean_what_they_mean_to_openssh(lead):
    file = signed(lead.key, [lead.signer])
    allowed = {
        "ann": ["# the team", "nonsense", f"ann,bob {lead.public} a comment"],
        "here": [f'git namespaces="git" {lead.public}', f'here namespaces="git,boundtui" {lead.public}'],
        "soon": [f'soon valid-before="29990101" {lead.public}'],
    }
    for principal, signers in allowed.items():
        assert verified_signer(file, signers) == principal
    for options in ('namespaces="git"', 'valid-before="20200101"', 'valid-after="29990101"', "cert-authority"):
        signers = [f"lead {options} {lead.public}"]
        with pytest.raises(BadSignedFile, match="not among"):
            verified_signer(file, signers)
        with pytest.raises(BoundError, match="not among"):
            signed(lead.key, signers)


def test_a_signature_made_for_git_does_not_count(lead):
    file = signed(lead.key, [lead.signer])
    command = ["ssh-keygen", "-Y", "sign", "-n", "git", "-f", lead.file]
    for_git = subprocess.run(command, input=file.message, capture_output=True, check=True).stdout.decode()
    with pytest.raises(BadSignedFile):
        verified_signer(replace(file, signature=for_git), [lead.signer])


def test_a_certificate_signs_under_its_authority(empty, lead, tmp_path):
    authority = make_key(tmp_path, "authority")
    subprocess.run(["ssh-keygen", "-q", "-s", authority.file, "-I", "id", "-n", "ann@team", lead.file], check=True)
    signers = [f"*@team cert-authority {authority.public}"]
    assert verified_signer(signed(choose_key(empty.repo, signers), signers), signers) == "ann@team"


def test_the_key_is_the_given_one_then_gits_then_one_among_the_signers(empty, home, lead):
    stranger = make_key(home / ".ssh", "id_ed25519")
    other = make_key(home / "keys", "other", kind="ecdsa")
    signers = [lead.signer, other.signer]

    def signer(given=None):
        return verified_signer(signed(choose_key(empty.repo, signers, given), signers), signers)

    assert signer() == "lead"
    assert users_public_key(empty.repo) == stranger.public
    configured = {
        "3AA5C34371567BD2": "lead",
        f"key::{lead.public} me": "lead",
        lead.public: "lead",
        "~/keys/other.pub": "other",
        str(other.file): "other",
    }
    for value, expected in configured.items():
        empty.git("config", "user.signingkey", value)
        assert signer() == expected
    assert users_public_key(empty.repo) == other.public
    assert signer(str(lead.file)) == "lead"
    for given, problem in {
        stranger.file: "not among",
        home / "gone": "not exist",
        home / ".gitconfig": "no SSH",
    }.items():
        with pytest.raises(BoundError, match=problem):
            signer(str(given))
    with pytest.raises(BoundError, match="boundtui init"):
        choose_key(empty.repo, [])


def test_a_passphrase_is_asked_for_or_is_a_clear_error(empty, home, monkeypatch):
    locked = make_key(home / ".ssh", passphrase="open sesame")
    Path(f"{locked.file}.pub").unlink()
    key = choose_key(empty.repo, [locked.signer])
    assert needs_terminal(key)
    with pytest.raises(PassphraseNeeded, match="ssh-add"):
        signed(key, [locked.signer], may_prompt=False)
    asker = home / "ask"
    asker.write_text("#!/bin/sh\necho open sesame\n")
    asker.chmod(0o700)
    monkeypatch.setenv("SSH_ASKPASS", str(asker))
    monkeypatch.setenv("SSH_ASKPASS_REQUIRE", "force")
    assert verified_signer(signed(key, [locked.signer]), [locked.signer]) == "lead"


def test_a_key_that_only_the_agent_holds(empty, tmp_path, agent):
    held = make_key(tmp_path / "keys")
    subprocess.run(["ssh-add", "-q", held.file], check=True)
    held.file.unlink()
    for given in (None, f"{held.file}.pub"):
        key = choose_key(empty.repo, [held.signer], given)
        assert not needs_terminal(key)
        assert verified_signer(signed(key, [held.signer]), [held.signer]) == "lead"
    subprocess.run(["ssh-add", "-q", "-D"], check=True)
    with pytest.raises(BoundError, match="public half"):
        signed(key, [held.signer])


def test_without_ssh_keygen_nothing_is_signed_or_believed(lead, monkeypatch):
    file = signed(lead.key, [lead.signer])
    monkeypatch.setenv("PATH", os.devnull)
    with pytest.raises(BoundError, match="openssh-client"):
        signed(lead.key, [lead.signer])
    with pytest.raises(BoundError, match="openssh-client"):
        verified_signer(file, [lead.signer])
