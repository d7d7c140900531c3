"""What a signed ticket says."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import Any

from boundtui.signing.signed_file import BadSignedFile, SignedFile

KIND = "ticket"
LIFETIME = timedelta(days=30)
_COMMIT_ID = re.compile(r"[0-9a-f]{40}|[0-9a-f]{64}")


@dataclass(frozen=True)
class SignedTicket:
    """A ticket whose signature holds. Whether it is spent, or fits the base, is still to be asked."""

    path: str
    signer: str
    id: str
    expires: datetime
    declared_on: str  # a commit
    branch: str  # the one made for it; the ticket counts on any other too
    sets: dict[str, Any]  # its own keys, without the team's

    @property
    def name(self) -> str:
        return str(self.sets.get("ticket") or "with no name")

    @property
    def is_expired(self) -> bool:
        return self.expires <= datetime.now(UTC)


def unsigned_ticket(id: str, sets: dict[str, Any], declared_on: str, branch: str) -> SignedFile:
    """The statement to sign, good for LIFETIME from now."""
    expires = datetime.now(UTC).replace(microsecond=0) + LIFETIME
    return SignedFile(KIND, id, expires, {"sets": sets, "declared_on": declared_on, "branch": branch})


def ticket_in(file: SignedFile, signer: str) -> SignedTicket:
    sets = file.content.get("sets")
    declared_on = file.content.get("declared_on")
    branch = file.content.get("branch")
    has_commit = isinstance(declared_on, str) and _COMMIT_ID.fullmatch(declared_on)
    if not (file.expires and has_commit and isinstance(sets, dict) and isinstance(branch, str)):
        raise BadSignedFile("it lacks part of what a ticket holds")
    return SignedTicket(file.path, signer, file.id, file.expires, str(declared_on), branch, sets)
