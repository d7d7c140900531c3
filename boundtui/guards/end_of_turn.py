"""The guard at the end of a turn. It judges the whole session, so it also sees what was done through the shell."""

import shutil

from boundtui.guards.judging import judge_session
from boundtui.guards.sessions import OpenSession
from boundtui.storage.files import write_state
from boundtui.storage.locations import worktree_folder
from boundtui.text import some, visible
from boundtui.verdict.remarks import FINISH_THE_MERGE, is_mid_merge
from boundtui.verdict.review import Review
from boundtui.verdict.seal import checksum, store_folder

_MOST_SHOWN = 20
_PUT_BACK = (
    "Reverse your own edits to these, and leave any edit that is not yours. Do not use `git checkout`, `git restore` "
    "or `git clean` for it: they would also destroy the user's uncommitted work. If the task needs one of these "
    "changes, as it may a regression test, or you did not make it, leave it, say so and stop: a person can sign it off."
)


def end_of_turn_messages(session: OpenSession, conversation: str, *, repeat: bool) -> tuple[str, str]:
    """The message for the model, and the one for the user. At most one of them is not empty.

    The model is told the first time that a conversation ends with these leaks. After that, the user is.
    """
    review = judge_session(session)
    folder = store_folder(session.root, session.seal.id) if session.seal else worktree_folder(session.root)
    markers = folder / "told"  # an empty file for each time the model was told
    if review.passed:
        shutil.rmtree(markers, ignore_errors=True)
        return "", ""
    leaked = sorted(leak.path for leak in review.unsigned_leaks)
    marker = markers / checksum(ascii((conversation, review.verdict, leaked)).encode())
    if repeat or marker.exists():
        return "", _for_the_user(review, leaked)
    write_state(marker, b"", durable=False)
    return _for_the_model(review), ""


def _for_the_user(review: Review, leaked: list[str]) -> str:
    leaks = f" Leaks: {some(leaked, 5)}." if leaked else ""
    return visible(f"boundtui: {review.verdict}. {review.summary}{leaks} Run `boundtui` to review it.")


def _for_the_model(review: Review) -> str:
    lines = [f"boundtui: {review.verdict}. {review.summary}"]
    lines += [f"- {change.path} ({change.status}): {change.reason}" for change in review.unsigned_leaks[:_MOST_SHOWN]]
    if len(review.unsigned_leaks) > _MOST_SHOWN:
        lines.append(f"- and {len(review.unsigned_leaks) - _MOST_SHOWN:,} more, which `boundtui check` lists")
    if is_mid_merge(review.repo, review.basis):
        lines.append(FINISH_THE_MERGE)
    elif review.unsigned_leaks:
        lines.append(_PUT_BACK)
    else:
        lines.append("Make the change smaller, or say why it cannot be, and stop.")
    return "".join(f"{visible(line)}\n" for line in lines)
