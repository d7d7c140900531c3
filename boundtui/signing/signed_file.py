"""The files in review/signed/: one envelope for every kind of thing that a person signs."""

import hashlib
import json
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Any

from boundtui.errors import BoundError
from boundtui.sets.bounds import SIGNED_FOLDER
from boundtui.signing.keys import SigningKey, not_a_signer, sign_with
from boundtui.signing.openssh import is_intact, signer_of

MOST_SIGNED_BYTES = 2_000_000
ID_PATTERN = re.compile(r"[0-9a-f]{32}")
_VERSION = 1
_TIME_FORMAT = "%Y-%m-%dT%H:%M:%SZ"
_SIGNATURE = re.compile(r"-----BEGIN SSH SIGNATURE-----\n([A-Za-z0-9+/=]+\n)+-----END SSH SIGNATURE-----\n")


class BadSignedFile(Exception):
    """A file that counts for nothing. Its text is the reason, such as "it was altered after it was signed"."""


@dataclass(frozen=True)
class SignedFile:
    """A signed statement. Nothing in it is true until `verified_signer` has named who signed it."""

    kind: str  # "ticket" or "sign-off"; it is signed too, so one kind never passes for another
    id: str
    expires: datetime | None
    content: dict[str, Any]
    signature: str = ""

    @property
    def message(self) -> bytes:
        """The bytes that are signed."""
        return json.dumps(self._fields(), sort_keys=True, separators=(",", ":"), allow_nan=False).encode()

    @property
    def data(self) -> bytes:
        """The bytes of the file."""
        fields = self._fields() | {"signature": self.signature.splitlines()}
        text = json.dumps(fields, indent=2, ensure_ascii=False, allow_nan=False) + "\n"
        return text.encode(errors="backslashreplace")  # a byte that is not UTF-8 becomes its JSON escape

    @property
    def path(self) -> str:
        return _path_for(self.data)

    @property
    def is_expired(self) -> bool:
        return self.expires is not None and self.expires <= datetime.now(UTC)

    def _fields(self) -> dict[str, Any]:
        fields: dict[str, Any] = {"version": _VERSION, "kind": self.kind, "id": self.id}
        if self.expires:
            fields["expires"] = self.expires.strftime(_TIME_FORMAT)
        fields["content"] = self.content
        return fields


def new_id() -> str:
    return secrets.token_hex(16)


def sign_file(
    unsigned: SignedFile, key: SigningKey, signers: Sequence[str], *, may_prompt: bool | None = None
) -> SignedFile:
    """The statement with its signature. One that would not count is an error, so nothing useless is ever written."""
    signed = replace(unsigned, signature=sign_with(key, unsigned.message, may_prompt=may_prompt))
    if len(signed.data) > MOST_SIGNED_BYTES:
        raise BoundError(f"The {signed.kind} would be larger than 2 MB.", "Split the work into smaller tickets.")
    if signer_of(signed.message, signed.signature, signers) is None:
        raise not_a_signer(key)
    return parse_signed_file(signed.path, signed.data)


def parse_signed_file(path: str, data: bytes) -> SignedFile:
    """The statement in a file, not yet verified. The file must be exactly as it was written, under the same name."""
    if len(data) > MOST_SIGNED_BYTES:
        raise BadSignedFile("it is larger than 2 MB")
    try:
        file = _from_fields(json.loads(data))
        as_written = file.data
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise BadSignedFile("it is damaged, or is not a signed file") from error
    # This also refuses a repeated or unknown key, which the signature would not cover.
    if data != as_written:
        raise BadSignedFile("it was altered after it was signed")
    if path != _path_for(data):
        raise BadSignedFile("it was altered or renamed after it was signed: its name is not the digest of its bytes")
    return file


def verified_signer(file: SignedFile, signers: Sequence[str]) -> str:
    """Who signed it: the principal that ssh-keygen matched. Whether it is expired or spent is the caller's to ask."""
    if not signers:
        raise BadSignedFile('the team has no "signers"')
    if principal := signer_of(file.message, file.signature, signers):
        return principal
    if is_intact(file.message, file.signature):
        raise BadSignedFile('its key is not among the team\'s "signers", or no longer allowed there')
    raise BadSignedFile("it was altered after it was signed")


def _path_for(data: bytes) -> str:
    return f"{SIGNED_FOLDER}/{hashlib.sha256(data).hexdigest()}.json"


def _from_fields(fields: Any) -> SignedFile:
    if fields["version"] > _VERSION:
        raise BadSignedFile("it is from a newer boundtui, so upgrade")
    kind, id, content = fields["kind"], fields["id"], fields["content"]
    signature = "\n".join(fields["signature"]) + "\n"
    if not (isinstance(kind, str) and isinstance(content, dict)):
        raise TypeError("a field has the wrong type")
    if not (ID_PATTERN.fullmatch(id) and _SIGNATURE.fullmatch(signature)):
        raise ValueError("the id or the signature has the wrong form")
    expires = None
    if "expires" in fields:
        expires = datetime.fromisoformat(fields["expires"]).replace(tzinfo=UTC)
    return SignedFile(kind, id, expires, content, signature)
