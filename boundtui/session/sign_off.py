"""Signing off leaks and high findings. It plans first; the plan is shown; then it signs and writes."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace

from boundtui.errors import BoundError
from boundtui.findings.model import SEVERITIES, Finding
from boundtui.repo import revisions
from boundtui.repo.attributes.rules import conversions_under
from boundtui.repo.objects import EXECUTABLE, FILE, SUBMODULE, SYMLINK
from boundtui.session.reviewing.editing import copy_record_to_branch
from boundtui.session.sign_off_places import OnBranch, SignOffPlace, choose_place
from boundtui.sets.bounds import is_in_signed_folder
from boundtui.signing.keys import SigningKey, choose_key, require_signers
from boundtui.signing.signed_file import SignedFile, new_id, sign_file
from boundtui.text import count, some, visible
from boundtui.verdict.findings import with_findings
from boundtui.verdict.questions import files_counted
from boundtui.verdict.remarks import is_mid_merge
from boundtui.verdict.request import Request
from boundtui.verdict.review import Approval, Change, Review
from boundtui.verdict.sign_off_record import KIND, SignOffRecord, file_states, nearest_void
from boundtui.verdict.sign_offs import ticket_id
from boundtui.verdict.ways_out import why_not_signable

_LONGEST_REASON = 2000
_MODES_IN_WORDS = {
    FILE: "now a plain file",
    EXECUTABLE: "now executable",
    SYMLINK: "now a link",
    SUBMODULE: "now a submodule",
}


@dataclass(frozen=True)
class SignOffPlan:
    """What a signature would take as the signer's own, and where it would go."""

    review: Review  # with its findings
    changes: tuple[Change, ...]  # to be signed
    key: SigningKey
    place: SignOffPlace
    left_out: tuple[str, ...] = ()  # warnings of work that its pull request has, and this review has not

    @property
    def title(self) -> str:
        title = f"Sign off {count(len(self.changes), 'file')}"
        return f"{title} of {self.review.ticket}" if self.review.ticket else title

    @property
    def changes_to_read(self) -> list[Change]:
        """Those to be signed. When signing again: those never signed as they are, and every file changed since."""
        wanted = {change.path for change in self.changes} - self._signed_before
        if earlier := nearest_void(self.review.sign_offs):
            wanted.update(earlier.changed_since)
        return sorted((change for change in self.review.changes if change.path in wanted), key=self._worst_severity)

    def _worst_severity(self, change: Change) -> int:
        """In a long list, the files with findings must be the ones in view."""
        return min((SEVERITIES.index(one.severity) for one in self.findings_on(change)), default=len(SEVERITIES))

    @property
    def _signed_before(self) -> set[str]:
        """The paths that an earlier sign-off took with the content that they have now."""
        paths: set[str] = set()
        for earlier in self.review.sign_offs:
            paths.update(set(earlier.record.paths).difference(earlier.changed_since))
        return paths

    @property
    def request_afterwards(self) -> Request:
        """What to judge once it is signed. The head that was read may be a remote branch, which does not move."""
        request = self.review.request
        if not isinstance(self.place, OnBranch) or self.place.branch == self.review.basis.judged_branch:
            return request
        return replace(request, head=f"refs/heads/{self.place.branch}")

    def findings_on(self, change: Change) -> list[Finding]:
        return [finding for finding in self.review.findings if finding.path == change.path]

    def about_earlier(self) -> list[str]:
        """When signing again: why `changes_to_read` are not the files to be signed."""
        earlier = nearest_void(self.review.sign_offs)
        if earlier is None:
            return []
        lines = [f"Changed since {earlier.signer} signed off: {some(earlier.changed_since, 20)}."]
        if unchanged := set(self.changes).difference(self.changes_to_read):
            lines.append(f"Signed again, and unchanged since then: {count(len(unchanged), 'file')}.")
        return lines

    def warnings(self) -> list[str]:
        """Why the change would still not pass, here or as a pull request."""
        return [*self._what_is_left(), *self.left_out]

    def _what_is_left(self) -> list[str]:
        signing = {change.path for change in self.changes}
        needed = _waiting_for_sign_off(self.review) if self.review.strict else self.review.unsigned_leaks
        if left := [change.path for change in needed if change.path not in signing]:
            return [f"Still unsigned: {some(left)}. Putting a file back voids a sign-off, so do that first."]
        approval = Approval("", "")
        signed = [
            replace(change, signed_off=approval) if change.path in signing else change for change in self.review.changes
        ]
        counted = files_counted(signed)
        cap = min(trusted.sets.max_write_files for trusted in self.review.trusted)
        if counted > cap:
            return [f"{count(counted, 'file')} will count to the cap of {cap}, so the change must still be split."]
        return []


def plan_sign_off(
    review: Review, paths: Collection[str] | None, *, key: str | None = None, output: str | None = None
) -> SignOffPlan:
    """The plan for these paths, or with None for every unsigned leak and file with a high finding."""
    require_signers(review.signers)
    if is_mid_merge(review.repo, review.basis):
        raise BoundError(
            "A merge is in progress, and committing it would void the sign-off.", "Commit or abort it, then sign."
        )
    if not review.verdict.startswith("D_"):
        raise BoundError(f"No sign-off can settle {review.verdict}. {review.summary}", review.next_action)
    review = with_findings(replace(review, contents=review.contents.insisting()))
    changes = _waiting_for_sign_off(review) if paths is None else _named_changes(review, paths)
    if not changes:
        raise BoundError(
            "There is nothing to sign off: no leak, and no file with a high finding, is unsigned.",
            "If you expected one, see which change this is with `boundtui check`, and the same --base and --head.",
        )
    for change in changes:
        if why := why_not_signable(change, review.bounds):
            raise BoundError(f"{change.path} cannot be signed off: {why.reason}.", why.remedy)
    _require_known_content(review)
    chosen_key = choose_key(review.repo, review.signers, key)
    place = choose_place(review, output)
    return SignOffPlan(review, tuple(changes), chosen_key, place, tuple(_work_left_out(review, place)))


def _waiting_for_sign_off(review: Review) -> list[Change]:
    """The unsigned leaks and files with a high finding, worst first."""
    suspect = {finding.path for finding in review.unsigned_high_findings}
    return [change for change in review.changes if change.is_unsigned_leak or change.path in suspect]


def in_brief(change: Change) -> str:
    """What a signer should know beside a file's path, short enough to leave its findings in view."""
    facts = [change.reason.partition("; ")[0]]
    if change.scoring:
        facts.append("a scoring test")
    if change.old_path:
        facts.append(f"renamed from {change.old_path}")
    if change.new_path:
        facts.append(f"renamed to {change.new_path}")
    before, after = change.difference.before, change.difference.after
    if after and after.mode != (before.mode if before else FILE):
        facts.append(_MODES_IN_WORDS.get(after.mode, "not a plain file"))
    return "; ".join(facts)


def clean_reason(reason: str) -> str:
    """The reason on one line."""
    reason = " ".join(reason.split())
    if not reason:
        raise BoundError("A sign-off needs a reason.", "Say why the change is right; every report will quote it.")
    if len(reason) > _LONGEST_REASON:
        raise BoundError(f"The reason is longer than {_LONGEST_REASON:,} characters.", "Shorten it.")
    return reason


def sign_off(plan: SignOffPlan, reason: str, *, may_prompt: bool | None = None) -> list[str]:
    """Sign the change as the plan showed it, and write the record. Returns what to tell the signer."""
    review = plan.review
    record = SignOffRecord(
        ticket=review.ticket,
        ticket_id=ticket_id(review.trusted),
        reason=clean_reason(reason),
        paths=tuple(change.path for change in plan.changes),
        files=file_states([change.difference for change in review.changes], review.basis),
    )
    unsigned = SignedFile(KIND, new_id(), None, record.content())
    file = sign_file(unsigned, plan.key, review.signers, may_prompt=may_prompt)
    message = [plan.title, "", record.reason, "", *sorted(record.paths)]
    told = plan.place.put(file, "".join(f"{visible(line)}\n" for line in message))
    if isinstance(plan.place, OnBranch) and plan.request_afterwards != review.request:
        with suppress(BoundError, OSError):  # it is signed, and the notes are still where they were
            copy_record_to_branch(review, plan.place.branch)
    return told


def _work_left_out(review: Review, place: SignOffPlace) -> Iterator[str]:
    """A pull request is judged from its base to what was pushed, and a sign-off of less is void there."""
    if isinstance(place, OnBranch) and (remote := place.remote_ahead()):
        yield f"{remote} has commits that {place.branch} lacks. To sign those too, give --head {remote}."
    if review.basis.seal and review.signed_ticket:
        before_the_seal = revisions.paths_touched(review.repo, review.signed_ticket.declared_on, review.basis.base)
        if review.earlier_edits or not all(map(is_in_signed_folder, before_the_seal)):
            yield "It covers only what changed since the seal. For a pull request, sign with --base REV instead."


def _named_changes(review: Review, paths: Collection[str]) -> list[Change]:
    """A folder stands for what waits in it, and one end of a rename for both."""
    waiting = _waiting_for_sign_off(review)
    chosen: set[str | None] = set()
    for path in paths:
        found = [change for change in waiting if path in (".", change.path) or change.path.startswith(f"{path}/")]
        if not found:
            raise _nothing_to_sign_at(review, path, waiting)
        for change in found:
            chosen.update([change.path, change.old_path, change.new_path])
    return [change for change in waiting if change.path in chosen]


def _nothing_to_sign_at(review: Review, path: str, waiting: Sequence[Change]) -> BoundError:
    change = next((change for change in review.changes if change.path == path), None)
    if change is None:
        message = f"{path} is not changed here."
    elif change.signed_off:
        message = f"{path} is already {change.signed_off.describe()}"
    elif why := why_not_signable(change, review.bounds):
        message = f"{path} cannot be signed off: {why.reason}."
    else:
        message = f"{path} is in bounds and has no high finding, so it needs no sign-off."
    if not waiting:
        return BoundError(message, "Nothing in this change waits for a sign-off.")
    return BoundError(message, f"Waiting for a sign-off: {some([change.path for change in waiting], 8)}.")


def _require_known_content(review: Review) -> None:
    """The record names the content of every changed file, and has to name what a commit will hold."""
    changes = [change for change in review.changes if not is_in_signed_folder(change.path)]
    on_disk = [change.path for change in changes if _is_only_on_disk(change)]
    conversions = conversions_under(review.contents.repo, review.basis.start.rules, on_disk) if on_disk else {}
    for change in changes:
        if change.withheld and not change.committed:
            raise BoundError(
                f"{change.path} is a secret, or a copy of one, and a sign-off would publish its digest.",
                "Put it back first: secrets cannot be signed off.",
            )
        entries = [entry for _, entry in change.difference.versions if entry]
        is_filtered = change.path in conversions and conversions[change.path].filter
        if is_filtered or any(entry.is_unread or not entry.can_be_committed for entry in entries):
            raise BoundError(
                f"What a commit would hold of {change.path} is not known: it is very large, filtered, unmerged, "
                "not a plain file, or a submodule with uncommitted work.",
                "Commit the work, and sign that with --head HEAD.",
            )


def _is_only_on_disk(change: Change) -> bool:
    after = change.difference.after
    return after is not None and all(where == "file" or entry != after for where, entry in change.difference.versions)
