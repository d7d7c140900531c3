"""The checks, run on each branch of a stack."""

from collections.abc import Iterable, Iterator

from boundtui.verdict.review import Review
from boundtui.verify.checks import VerifyOptions, verify
from boundtui.verify.outcome import Verification
from boundtui.verify.receipts import Proof
from boundtui.verify.runner import VerifyListener


def verify_each(reviews: Iterable[Review], listener: VerifyListener) -> Iterator[Verification]:
    """Verify the reviews in turn. They share their base, so it is run once."""
    earlier: Proof | None = None
    for review in reviews:
        if listener.cancel.is_set():
            return
        verification = verify(review, listener, VerifyOptions(evidence=False), earlier=earlier)
        earlier = verification.proof
        yield verification


def is_green(verification: Verification) -> bool:
    """Whether every check passes, as delivered and within the bounds. It says nothing of the verdict."""
    return bool(verification.checks) and verification.checks[0].is_green


def describe_result(verification: Verification) -> str:
    """One sentence on the worst check, or on why there is no result."""
    return verification.checks[0].sentence if verification.checks else verification.summary
