"""A review as JSON, for programs."""

import json

from boundtui.reports.projection import review_fields
from boundtui.verdict.review import Review

VERSION = 1


def render(review: Review) -> str:
    """The output is ASCII only, so a name that is not UTF-8 survives, as lone surrogates."""
    return json.dumps({"version": VERSION, **review_fields(review)}, indent=2) + "\n"
