"""What a sign-off says, and whether a change is still the one that was signed."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple

from boundtui.repo.changes.compare import Difference
from boundtui.repo.objects import SUBMODULE, TreeEntry
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.signing.signed_file import BadSignedFile
from boundtui.verdict.basis import Basis

KIND = "sign-off"
_ABSENT = "absent"


class FileState(NamedTuple):
    """One changed file. Each version is its mode and object id, as in "100644 5a72eb…", or "absent"."""

    before: str
    after: str
    also: frozenset[str] = frozenset()  # what the index and HEAD hold, where that is neither of the two

    def is_covered_by(self, signed: "FileState | None") -> bool:
        """Staging and committing what was signed changes nothing; a version that the signer never had does."""
        if signed is None:
            return False
        return (self.before, self.after) == (signed.before, signed.after) and self.also <= signed.also


@dataclass(frozen=True)
class SignOffRecord:
    """The statement that is signed."""

    ticket: str  # its name, for people
    ticket_id: str
    reason: str
    paths: tuple[str, ...]  # what the signer takes as their own
    files: Mapping[str, FileState]  # every changed file

    def content(self) -> dict[str, Any]:
        return {
            "ticket": {"name": self.ticket, "id": self.ticket_id},
            "reason": self.reason,
            "paths": sorted(self.paths),
            "files": {path: _state_fields(state) for path, state in sorted(self.files.items())},
        }

    def changed_since(self, now: Mapping[str, FileState]) -> list[str]:
        """The paths in which the change is no longer what was signed. Any at all voids the sign-off."""
        changed = [path for path, state in now.items() if not state.is_covered_by(self.files.get(path))]
        put_back = [path for path, state in self.files.items() if path not in now and state.before != state.after]
        return sorted(changed + put_back)


@dataclass(frozen=True)
class SignOff:
    """A signer's sign-off of the ticket under review."""

    path: str  # in review/signed/
    signer: str
    record: SignOffRecord
    changed_since: tuple[str, ...]

    @property
    def is_void(self) -> bool:
        return bool(self.changed_since)


def nearest_void(sign_offs: Iterable[SignOff]) -> SignOff | None:
    """Of the void sign-offs, the one since which the fewest files have changed."""
    void = [sign_off for sign_off in sign_offs if sign_off.is_void]
    return min(void, key=lambda sign_off: len(sign_off.changed_since), default=None)


def file_states(differences: Iterable[Difference], basis: Basis) -> dict[str, FileState]:
    """Every changed file outside review/signed/."""
    states = {}
    for difference in differences:
        if is_in_signed_folder(difference.path):
            continue
        before = _spelled(difference.before)
        after = _spelled(difference.after)
        if difference.where != "file" and _belongs_on_disk(difference, basis):
            after = before  # only the index or HEAD differs
        versions = {_spelled(version.entry) for version in difference.versions}
        states[difference.path] = FileState(before, after, frozenset(versions - {after}))
    return states


def parse_record(content: Mapping[str, Any]) -> SignOffRecord:
    try:
        return SignOffRecord(
            ticket=_text(content["ticket"]["name"]),
            ticket_id=_text(content["ticket"]["id"]),
            reason=_text(content["reason"]),
            paths=tuple(map(_text, content["paths"])),
            files={path: _parse_state(fields) for path, fields in content["files"].items()},
        )
    except (LookupError, TypeError, AttributeError) as error:
        raise BadSignedFile("it is not a complete sign-off") from error


def _belongs_on_disk(difference: Difference, basis: Basis) -> bool:
    """A checkout may leave out what the change adds, too: a submodule, or if it is sparse, any file."""
    if basis.head or difference.path in basis.start.absent:
        return False
    if difference.before or not difference.after:
        return True
    return difference.after.mode != SUBMODULE and not basis.start.is_sparse


def _spelled(entry: TreeEntry | None) -> str:
    return f"{entry.mode} {entry.id}" if entry else _ABSENT


def _state_fields(state: FileState) -> dict[str, Any]:
    fields: dict[str, Any] = {"before": state.before, "after": state.after}
    if state.also:
        fields["also"] = sorted(state.also)
    return fields


def _parse_state(fields: Mapping[str, Any]) -> FileState:
    also = frozenset(map(_text, fields.get("also", ())))
    return FileState(_text(fields["before"]), _text(fields["after"]), also)


def _text(value: object) -> str:
    if not isinstance(value, str):
        raise TypeError("text was expected")
    return value
