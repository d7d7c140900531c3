"""The result of each test, where a check writes JUnit XML."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal
from xml.etree import ElementTree

CaseResult = Literal["passed", "skipped", "failed"]
_WORST_LAST: tuple[CaseResult, ...] = ("passed", "skipped", "failed")
_LARGEST = 64 * 2**20
_PASSED_OVER = frozenset({".git", "node_modules", "site-packages", "__pycache__"})
Reports = dict[str, tuple[int, int, int]]


def reports_in(root: Path, command: str, tracked: Collection[str]) -> Reports:
    """The XML files that a command could write, with their times. Taken before and after, it shows which it did."""
    found = {}
    for path in (*_untracked_xml(root, tracked), *re.findall(r"""(?<![^\s=:'"])/[^\s'";&|]+\.xml\b""", command)):
        with suppress(OSError):
            if os.path.isfile(path) and os.access(path, os.R_OK) and (status := os.stat(path)).st_size <= _LARGEST:
                found[path] = (status.st_ino, status.st_size, status.st_ctime_ns)
    return found


def results(root: Path, before: Reports, after: Reports, stdout: str) -> dict[str, CaseResult] | None:
    """None when the command wrote no JUnit XML."""
    documents = [Path(path).read_bytes() for path in sorted(after) if after[path] != before.get(path)]
    if printed := re.search(r"<testsuites\b.*</testsuites>", stdout, re.DOTALL):
        documents.append(printed[0].encode())
    suites = [suite for suite in map(_parsed, documents) if suite is not None]
    found: dict[str, CaseResult] = {}
    for name, result in (case for suite in suites for case in _cases(suite)):
        name = name.replace(f"{root}/", "")
        found[name] = max(result, found.get(name, "passed"), key=_WORST_LAST.index)
    return found if suites else None


def _untracked_xml(root: Path, tracked: Collection[str]) -> Iterator[str]:
    for folder, folders, names in os.walk(root):
        folders[:] = [name for name in folders if name not in _PASSED_OVER]
        paths = (os.path.join(folder, name) for name in names if name.endswith(".xml"))
        yield from (path for path in paths if os.path.relpath(path, root) not in tracked)


def _parsed(document: bytes) -> ElementTree.Element | None:
    if b"<!ENTITY" in document:
        return None
    try:
        top = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    return top if top.tag in ("testsuites", "testsuite") else None


def _cases(top: ElementTree.Element) -> Iterator[tuple[str, CaseResult]]:
    for parent in top.iter():
        for case in parent.findall("testcase"):
            owner = case.get("classname", "")
            if owner in ("", "test"):  # Node's runner calls every class "test"
                owner = parent.get("name", "") if parent.tag == "testsuite" else ""
            tags = {child.tag for child in case}
            result: CaseResult = (
                "failed" if tags & {"failure", "error"} else "skipped" if "skipped" in tags else "passed"
            )
            yield "::".join(filter(None, (owner, case.get("name", "")))), result
