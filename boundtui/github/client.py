"""GitHub's REST API, by `gh api`. gh chooses the repository and the host, and alone holds the token."""

import json
import os
import re
import subprocess
import time
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import urlsplit

from boundtui.errors import BoundError

REPOSITORY = "repos/{owner}/{repo}"  # gh fills these in

_TIMEOUT_SECONDS = 60
_SHORTEST_WAIT = 60  # seconds; GitHub asks for it when it names no time
_NOT_LOGGED_IN = 4  # gh's exit code
_LOG_IN = "Run `gh auth login`, or see what is wrong with `gh auth status`."
_WOULD_GARBLE_OUTPUT = ("GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG")
_QUIET = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_COLOR": "1"}
_STATUS_LINE = re.compile(r"HTTP/\S+ (\d{3})")
_NEXT_PAGE = re.compile(r'<([^>]+)>;\s*rel="next"')


class GitHubRefused(BoundError):
    """GitHub answered with an error, other than a rate limit."""

    def __init__(self, status: int, said: str) -> None:
        remedies = {
            401: _LOG_IN,
            403: "Check with `gh auth status` that this account and its token may do that.",
            404: "Check the number, the repository (`gh repo set-default --view`) and the account (`gh auth status`).",
            422: "Look at the pull request on GitHub, then try again.",
        }
        super().__init__(f"GitHub answered {status}: {said.rstrip('.')}.", remedies.get(status, "Try again later."))
        self.status = status


class _Response(NamedTuple):
    status: int
    headers: dict[str, str]  # by their names in lower case
    body: Any  # None if it is not JSON


class GitHub:
    """One request at a time, and none while a rate limit lasts."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self._limited_until = 0.0

    def get(self, endpoint: str) -> Any:
        return self._request("GET", endpoint).body

    def get_all(self, endpoint: str, query: str = "") -> list[Any]:
        """The items of every page. Only the query is taken from GitHub's link, so no answer can name another host."""
        items = []
        following = "&".join(filter(None, (query, "per_page=100")))
        asked = set()
        while following and following not in asked:
            asked.add(following)
            response = self._request("GET", f"{endpoint}?{following}")
            if not isinstance(response.body, list):
                raise unexpected_answer()
            items += response.body
            link = _NEXT_PAGE.search(response.headers.get("link", ""))
            following = urlsplit(link[1]).query if link else ""
        return items

    def post(self, endpoint: str, body: object) -> Any:
        return self._request("POST", endpoint, json.dumps(body).encode()).body

    def _request(self, method: str, endpoint: str, body: bytes | None = None) -> _Response:
        if time.time() < self._limited_until:
            raise self._rate_limit_error()
        response = self._run_gh(method, endpoint, body)
        if wait := _seconds_to_wait(response):
            self._limited_until = time.time() + wait
            raise self._rate_limit_error()
        if response.status >= 300:
            raise GitHubRefused(response.status, _complaint(response.body))
        if response.body is None:
            raise unexpected_answer()
        return response

    def _rate_limit_error(self) -> BoundError:
        until = time.strftime("%H:%M:%S", time.localtime(self._limited_until))
        return BoundError("GitHub's rate limit is reached.", f"Try again after {until}.")

    def _run_gh(self, method: str, endpoint: str, body: bytes | None) -> _Response:
        command = ["gh", "api", endpoint, "--include", "--method", method, "-H", "Accept: application/vnd.github+json"]
        if body is not None:
            command += ["--input", "-"]
        env = {name: value for name, value in os.environ.items() if name not in _WOULD_GARBLE_OUTPUT} | _QUIET
        try:
            done = subprocess.run(
                command, cwd=self._root, env=env, input=body or b"", capture_output=True, timeout=_TIMEOUT_SECONDS
            )
        except FileNotFoundError as error:
            raise BoundError(
                "Pull requests need GitHub's `gh`, which was not found.",
                "Install it from https://cli.github.com, and run `gh auth login`.",
            ) from error
        except subprocess.TimeoutExpired as error:
            raise BoundError(
                f"GitHub did not answer within {_TIMEOUT_SECONDS} seconds.", "Check the connection, and try again."
            ) from error
        if response := _parse(done.stdout.decode(errors="replace")):
            return response
        if done.returncode == _NOT_LOGGED_IN:
            raise BoundError("gh is not logged in.", _LOG_IN)
        said = " ".join(done.stderr.decode(errors="replace").split())[:400].rstrip(".")
        raise BoundError(
            f"gh failed: {said or 'no reason given'}.",
            "Check the connection and `gh auth status`. `gh repo set-default` chooses the repository.",
        )


def unexpected_answer() -> BoundError:
    return BoundError("GitHub's answer was cut short, or is not what its API describes.", "Try again.")


def _parse(output: str) -> _Response | None:
    """gh prints the status line, the headers, a blank line and the body."""
    head, _, text = output.replace("\r\n", "\n").partition("\n\n")
    status = _STATUS_LINE.match(head)
    if not status:
        return None
    headers = {}
    for line in head.split("\n")[1:]:
        name, _, value = line.partition(":")
        headers[name.lower()] = value.strip()
    try:
        body = json.loads(text)
    except ValueError:
        body = None
    return _Response(int(status[1]), headers, body)


def _seconds_to_wait(response: _Response) -> float:
    """0 unless it is a rate limit. The order is that of GitHub's documentation."""
    headers = response.headers
    if response.status not in (403, 429):
        return 0
    if headers.get("retry-after", "").isdecimal():
        return max(1, int(headers["retry-after"]))
    if headers.get("x-ratelimit-remaining") == "0" and headers.get("x-ratelimit-reset", "").isdecimal():
        return max(1, int(headers["x-ratelimit-reset"]) - time.time())
    is_limit = response.status == 429 or "rate limit" in _complaint(response.body).lower()
    return _SHORTEST_WAIT if is_limit else 0


def _complaint(body: Any) -> str:
    """The message and the `errors`, which are texts or objects."""
    if not isinstance(body, dict):
        return "no reason given"
    said = [body.get("message")]
    for error in body.get("errors") or ():
        said.append(error.get("message") or error.get("code") if isinstance(error, dict) else error)
    return ": ".join(str(part) for part in said if part)[:600] or "no reason given"
