"""All that Review's first frame needs from git. It imports little, since it runs while Textual is being imported."""

from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from boundtui.verdict.request import Request

if TYPE_CHECKING:
    from boundtui.repo.changes.content import Content
    from boundtui.verdict.review import Review

_LARGEST_FIRST_DIFF = 150_000  # bytes; a larger one would delay the verdict


class Opening(NamedTuple):
    """A review, and both sides of its worst change if that is small."""

    review: "Review"
    first_sides: "tuple[Content, Content] | None" = None


def read_opening(root: Path, request: Request) -> Opening:
    from boundtui.repo.git import open_repo
    from boundtui.verdict.judge import judge

    review = judge(open_repo(root), request)
    if not review.changes or review.changes[0].new_path:  # the old end of a rename shows the new one
        return Opening(review)
    [(before, after)] = review.sides(review.changes[:1], _LARGEST_FIRST_DIFF)
    return Opening(review) if before.unread or after.unread else Opening(review, (before, after))
