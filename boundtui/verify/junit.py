"""The result of each test, where a check writes JUnit XML."""

import os
import re
from collections.abc import Collection, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Literal, NamedTuple
from xml.etree import ElementTree

CaseResult = Literal["passed", "xfailed", "skipped", "failed"]  # "xfailed": it ran, and failed as pytest expected
_WORST_LAST: tuple[CaseResult, ...] = ("passed", "xfailed", "skipped", "failed")
_LARGEST_REPORT = 64 * 2**20
_SKIPPED_FOLDERS = frozenset({".git", "node_modules", "site-packages", "__pycache__"})
_ABSOLUTE_XML_PATH = re.compile(r"""(?<![^\s=:'"])/[^\s'";&|]+\.xml\b""")


class _FileVersion(NamedTuple):
    """Enough of a file's status to notice that it was written."""

    inode: int
    size: int
    changed_ns: int


class ReportFinder:
    """Finds the JUnit XML that a command writes. Make it before the command runs, and ask for `results` after."""

    def __init__(self, root: Path, command: str, tracked: Collection[str]) -> None:
        self._root = root
        self._command = command
        self._tracked = tracked
        self._before = self._xml_files()

    def results(self, stdout: str) -> dict[str, CaseResult] | None:
        """Each test's worst result. None when the command wrote no JUnit XML, to a file or to stdout."""
        after = self._xml_files()
        written = [path for path in sorted(after) if after[path] != self._before.get(path)]
        documents = [Path(path).read_bytes() for path in written]
        if printed := re.search(r"<testsuites\b.*</testsuites>", stdout, re.DOTALL):
            documents.append(printed[0].encode())
        reports = [report for report in map(_parse_report, documents) if report is not None]
        if not reports:
            return None
        results: dict[str, CaseResult] = {}
        for report in reports:
            for full_name, result in _cases(report):
                name = full_name.replace(f"{self._root}/", "")
                results[name] = max(result, results.get(name, "passed"), key=_WORST_LAST.index)
        return results

    def _xml_files(self) -> dict[str, _FileVersion]:
        """Those that the command could write: untracked ones in the workspace, and any that it names in full."""
        files = {}
        for path in (*self._untracked_xml(), *_ABSOLUTE_XML_PATH.findall(self._command)):
            if not os.path.isfile(path) or not os.access(path, os.R_OK):
                continue
            with suppress(OSError):
                status = os.stat(path)
                if status.st_size <= _LARGEST_REPORT:
                    files[path] = _FileVersion(status.st_ino, status.st_size, status.st_ctime_ns)
        return files

    def _untracked_xml(self) -> Iterator[str]:
        for folder, subfolders, names in os.walk(self._root):
            subfolders[:] = [name for name in subfolders if name not in _SKIPPED_FOLDERS]
            paths = (os.path.join(folder, name) for name in names if name.endswith(".xml"))
            yield from (path for path in paths if os.path.relpath(path, self._root) not in self._tracked)


def _parse_report(document: bytes) -> ElementTree.Element | None:
    """None for anything but JUnit XML."""
    if b"<!ENTITY" in document:  # entities can expand without limit
        return None
    try:
        top = ElementTree.fromstring(document)
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    return top if top.tag in ("testsuites", "testsuite") else None


def _cases(report: ElementTree.Element) -> Iterator[tuple[str, CaseResult]]:
    for parent in report.iter():
        for case in parent.findall("testcase"):
            yield _case_name(case, parent), _case_result(case)


def _case_name(case: ElementTree.Element, parent: ElementTree.Element) -> str:
    owner = case.get("classname", "")
    if owner in ("", "test"):  # Node's runner calls every class "test"
        owner = parent.get("name", "") if parent.tag == "testsuite" else ""
    name = case.get("name", "")
    if owner == name:  # jest-junit puts a test's whole title in both
        return name.strip()
    return "::".join(filter(None, (owner, name)))


def _case_result(case: ElementTree.Element) -> CaseResult:
    tags = {child.tag for child in case}
    if "failure" in tags or "error" in tags:
        return "failed"
    if case.find("skipped[@type='pytest.xfail']") is not None:
        return "xfailed"
    if "skipped" in tags:
        return "skipped"
    return "passed"
