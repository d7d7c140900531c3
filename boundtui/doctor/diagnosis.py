"""One line of the doctor's report."""

from typing import Literal, NamedTuple

Health = Literal["ok", "off", "problem"]  # "off" is for what is optional, and not set up


class Diagnosis(NamedTuple):
    """The state of one thing, and what to do about it."""

    subject: str
    health: Health
    detail: str
    remedy: str = ""
