"""The rule for review/signed/: which of its files count, and which changes there are no leak."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from boundtui.repo.changes.compare import PathVersion
from boundtui.repo.changes.content import ContentReader
from boundtui.repo.git import Repo
from boundtui.repo.objects import TreeEntry
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.signing.signed_file import (
    MOST_SIGNED_BYTES,
    BadSignedFile,
    SignedFile,
    parse_signed_file,
    verified_signer,
)
from boundtui.signing.spent import spent_ids
from boundtui.signing.ticket import KIND as TICKET
from boundtui.signing.ticket import SignedTicket, ticket_in
from boundtui.verdict.review import SIGNED_FILES, Change

_KINDS = (TICKET, "sign-off")


@dataclass(frozen=True)
class VerifiedFile:
    """A signed file whose signature holds."""

    path: str
    file: SignedFile
    signer: str


class SignedFolder:
    """Reads and judges the signed files of one change. Each signature is checked once.

    What the history of the commits `tips` has held is spent.
    """

    def __init__(self, repo: Repo, signers: Sequence[str], tips: Sequence[str], *, sealed: bool) -> None:
        self.repo = repo
        self.tips = tips
        self._signers = signers
        self._sealed = sealed
        self._verified: dict[tuple[str, TreeEntry | None], VerifiedFile] = {}

    def verify(self, path: str, version: PathVersion, contents: ContentReader) -> VerifiedFile:
        """Raises BadSignedFile, with the reason, unless the signature holds."""
        key = (path, version.entry)
        if key not in self._verified:
            file = read_signed_file(path, version, contents)
            signer = verified_signer(file, self._signers)
            if file.kind not in _KINDS:
                raise BadSignedFile("it is of a kind that this boundtui does not know")
            if file.kind == TICKET:
                ticket_in(file, signer)
            self._verified[key] = VerifiedFile(path, file, signer)
        return self._verified[key]

    def judge_changes(
        self, changes: Sequence[Change], contents: ContentReader, ticket: SignedTicket | None, *, to_now: bool
    ) -> list[Change]:
        """The changes, with those in the folder judged by its rule. `ticket` is the one in force."""
        judged = []
        for change in changes:
            if to_now and ticket and change.path == ticket.path and _is_being_dropped(change, contents):
                reason = "Always frozen: the signed ticket, which is in HEAD but was removed from the index or the disk"
                judged.append(replace(change, reason=reason))
            elif is_in_signed_folder(change.path):
                judged.append(self._judge(change, contents, ticket))
            else:
                judged.append(change)
        return _without_renames_of_signed_files(judged)

    def added_sign_offs(self, changes: Sequence[Change], *, on_disk: bool) -> list[VerifiedFile]:
        """The sign-offs among the judged changes. With `on_disk`, only those that are there."""
        added = [change for change in changes if change.is_signed_file and change.status == "added"]
        present = [change for change in added if not on_disk or change.difference.where == "file"]
        verified = [self._verified[change.path, change.difference.after] for change in present]
        return [one for one in verified if one.file.kind != TICKET]

    def is_spent(self, sign_off: SignedFile, ticket: SignedTicket | None) -> bool:
        """Of a sign-off that names this ticket, and so is no older than it."""
        return sign_off.id in spent_ids(self.repo, self.tips, since=ticket.declared_on if ticket else None)

    def _judge(self, change: Change, contents: ContentReader, ticket: SignedTicket | None) -> Change:
        if change.withheld:
            return change
        try:
            if change.difference.before:
                reason = self._why_it_may_go(change, contents, ticket)
            else:
                reason = self._why_it_may_come(change, contents)
        except BadSignedFile as problem:
            return replace(change, reason=f"Always frozen: a signed file, and {problem}")
        return replace(change, leak=False, group=SIGNED_FILES, reason=reason)

    def _why_it_may_come(self, change: Change, contents: ContentReader) -> str:
        """The file, the index and HEAD must each hold: a good file could cover for a commit that is not."""
        verified = [self.verify(change.path, version, contents) for version in change.difference.versions]
        return f"A {verified[0].file.kind}, signed by {verified[0].signer}"

    def _why_it_may_go(self, change: Change, contents: ContentReader, ticket: SignedTicket | None) -> str:
        if any(version.entry for version in change.difference.versions):
            raise BadSignedFile("it was altered after it was signed")
        file = read_signed_file(change.path, PathVersion("commit", change.difference.before), contents)
        if file.is_expired:
            return f"An expired {file.kind}"
        if self._is_still_needed(file, ticket):
            raise BadSignedFile("it is neither spent nor expired, so it may not be deleted")
        return f"A {file.kind} that is spent or renewed"

    def _is_still_needed(self, file: SignedFile, ticket: SignedTicket | None) -> bool:
        """Of a file that was there at the start. A range starts in the base's history, so there it is spent."""
        if not self._sealed:
            return False
        if file.kind == TICKET:
            return ticket is not None and ticket.path == file.path
        return file.id not in spent_ids(self.repo, self.tips)


def read_signed_file(path: str, version: PathVersion, contents: ContentReader) -> SignedFile:
    """The statement at a path, not yet verified."""
    if not version.entry or not version.entry.is_file:
        raise BadSignedFile("it is not a regular file")
    [content] = contents.insisting().read([(path, version)], MOST_SIGNED_BYTES)
    if content.data is None:
        raise BadSignedFile(f"it is {content.unread}")
    return parse_signed_file(path, content.data)


def _is_being_dropped(change: Change, contents: ContentReader) -> bool:
    """Whether a file that HEAD added would be gone after the next commit. A sparse checkout has none on disk."""
    if change.difference.before:
        return False
    places = {version.where for version in change.difference.versions}
    return "index" not in places or ("file" not in places and not contents.start.is_sparse)


def _without_renames_of_signed_files(changes: list[Change]) -> list[Change]:
    """Any two signed files look alike, but one never became the other."""
    signed = {change.path for change in changes if change.is_signed_file}
    return [
        change
        if signed.isdisjoint((change.path, change.old_path, change.new_path))
        else replace(change, old_path=None, new_path=None)
        for change in changes
    ]
