"""Signing from a screen, with a key that may ask for its passphrase."""

import signal
from collections.abc import Callable
from contextlib import nullcontext
from functools import partial
from typing import Protocol, TypeVar

from textual.app import SuspendNotSupported
from textual.dom import DOMNode

from boundtui.errors import BoundError
from boundtui.tui.common.jobs import Jobs

T = TypeVar("T")
T_co = TypeVar("T_co", covariant=True)

SIGNING_JOB = "signing"


class SigningWork(Protocol[T_co]):
    """Signs something, and writes it."""

    def __call__(self, *, may_prompt: bool) -> T_co: ...


def start_signing(
    node: DOMNode,
    jobs: Jobs,
    work: SigningWork[T],
    done: Callable[[T], object],
    failed: Callable[[BoundError], object],
    *,
    prompts: bool,
) -> None:
    """Sign in a job; or, if the key `prompts`, step aside while ssh-keygen has the terminal."""
    if not prompts:
        jobs.start(partial(work, may_prompt=False), done, failed, kind=SIGNING_JOB)
        return
    outcome: T | BoundError
    try:
        with nullcontext() if node.app.is_headless else node.app.suspend():
            outcome = _result_or_error(work)
    except SuspendNotSupported:
        outcome = BoundError("This terminal cannot ask for a passphrase.", "Load the key first, with `ssh-add`.")
    if isinstance(outcome, BoundError):
        failed(outcome)
    else:
        done(outcome)


def _result_or_error(work: SigningWork[T]) -> T | BoundError:
    """It must not raise, or the app would not get the terminal back."""
    handler = signal.signal(signal.SIGINT, signal.default_int_handler)  # asyncio's own would end the app
    try:
        return work(may_prompt=True)
    except BoundError as error:
        return error
    except OSError as error:
        return BoundError(f"{error}.", "Fix that, and try again.")
    except KeyboardInterrupt:
        return BoundError("Nothing was signed.", "The passphrase was not given.")
    finally:
        signal.signal(signal.SIGINT, handler)
