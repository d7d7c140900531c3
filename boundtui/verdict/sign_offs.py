"""Which changes the sign-offs on a branch settle. Their signatures have been checked already."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundtui.signing.signed_file import BadSignedFile
from boundtui.signing.ticket import SignedTicket
from boundtui.text import some
from boundtui.verdict.basis import Basis
from boundtui.verdict.review import SIGNED_OFF, Approval, Change, CombinedBounds, TrustedSets
from boundtui.verdict.sign_off_record import SignOff, SignOffRecord, file_states, parse_record
from boundtui.verdict.signed_folder import SignedFolder, VerifiedFile
from boundtui.verdict.ways_out import why_not_signable


@dataclass(frozen=True)
class SignOffs:
    """The sign-offs that came with a change."""

    of_this_ticket: tuple[SignOff, ...] = ()  # void ones too
    ignored: tuple[str, ...] = ()  # a note for each of the others

    def applied_to(self, changes: Sequence[Change], bounds: CombinedBounds) -> list[Change]:
        approvals = self._approvals()
        settled = []
        for change in changes:
            if change.path in approvals and not why_not_signable(change, bounds):
                change = replace(change, signed_off=approvals[change.path], group=SIGNED_OFF)
            settled.append(change)
        return settled

    def notes(self) -> list[str]:
        """Why a sign-off counts for nothing. A void one that was signed again is no news."""
        approvals = self._approvals()
        notes = []
        for sign_off in self.of_this_ticket:
            changed = sign_off.changed_since
            is_replaced = approvals and all(path in approvals or path in changed for path in sign_off.record.paths)
            if sign_off.is_void and not is_replaced:
                notes.append(
                    f"The sign-off by {sign_off.signer} is void: {some(changed)} changed after it was signed. "
                    "Signing again shows only what is new."
                )
        return [*notes, *self.ignored]

    def _approvals(self) -> dict[str, Approval]:
        approvals: dict[str, Approval] = {}
        for sign_off in self.of_this_ticket:
            if not sign_off.is_void:
                for path in sign_off.record.paths:
                    approvals.setdefault(path, Approval(sign_off.signer, sign_off.record.reason))
        return approvals


def find_sign_offs(
    folder: SignedFolder, changes: Sequence[Change], basis: Basis, trusted: Sequence[TrustedSets]
) -> SignOffs:
    """Each sign-off that the change adds, compared with the change as it is now."""
    now = file_states([change.difference for change in changes], basis)
    found = []
    ignored = []
    for verified in folder.added_sign_offs(changes, on_disk=not basis.head and not basis.start.is_sparse):
        try:
            record = _record_in_force(verified, folder, trusted)
        except BadSignedFile as problem:
            ignored.append(f"The sign-off by {verified.signer} counts for nothing: {problem}.")
        else:
            found.append(SignOff(verified.path, verified.signer, record, tuple(record.changed_since(now))))
    return SignOffs(tuple(found), tuple(ignored))


def ticket_id(trusted: Sequence[TrustedSets]) -> str:
    """A signed ticket's id, which renewing keeps. Any other ticket is known by its own keys, sealed or committed."""
    if signed := _signed_ticket(trusted):
        return signed.id
    keys = json.dumps(trusted[0].own.plain(), sort_keys=True)
    return f"sha256:{hashlib.sha256(keys.encode()).hexdigest()}"


def _record_in_force(verified: VerifiedFile, folder: SignedFolder, trusted: Sequence[TrustedSets]) -> SignOffRecord:
    """Raises BadSignedFile, with the reason, unless it is an unspent sign-off of this ticket."""
    record = parse_record(verified.file.content)
    if record.ticket_id != ticket_id(trusted):
        name = record.ticket or "with no name"
        raise BadSignedFile(f"it was made for another ticket ({name}), or for other sets of that name")
    if verified.file.is_expired:
        raise BadSignedFile("it has expired")
    if folder.is_spent(verified.file, _signed_ticket(trusted)):
        raise BadSignedFile("it is spent, for the base's history already holds it")
    return record


def _signed_ticket(trusted: Sequence[TrustedSets]) -> SignedTicket | None:
    return next((sets.signed for sets in trusted if sets.signed), None)
