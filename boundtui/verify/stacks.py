"""The checks, run on each branch of a stack."""

from collections.abc import Iterable, Iterator

from boundtui.verdict.review import Review
from boundtui.verify.checks import VerifyListener, verify
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import Proof


def verify_each(reviews: Iterable[Review], watcher: VerifyListener) -> Iterator[Verification]:
    """The reviews share their base, so it is run once."""
    earlier: Proof | None = None
    for review in reviews:
        if watcher.cancel.is_set():
            return
        verified = verify(review, watcher, earlier=earlier)
        earlier = verified.proof
        yield verified


def is_green(verified: Verification) -> bool:
    """Every check passes, as delivered and within the bounds. It says nothing of the verdict."""
    return bool(verified.readings) and verified.readings[0].kind in ("fixed", "green", "already_green")


def describe_result(verified: Verification) -> str:
    return verified.readings[0].sentence if verified.readings else verified.summary
