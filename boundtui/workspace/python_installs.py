"""A folder or zip that Python imports from, and the distributions that are installed in it."""

import json
import os
import re
import zipfile
from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from urllib.parse import unquote, urlsplit

from boundtui.text import file_text
from boundtui.workspace.project_files import read_if_file


def plain_name(name: str) -> str:
    """A distribution's name, in the one spelling by which two are compared."""
    return re.sub(r"[-_.]+", "_", name).lower()


@dataclass(frozen=True)
class Distribution:
    """What an installer recorded."""

    name: str  # a plain name
    source: str  # the local folder or file that it was installed from, if any
    is_editable: bool
    installed_at: float


class ImportFolder:
    """One entry of `sys.path`."""

    def __init__(self, path: str) -> None:
        self.path = path
        self._records: dict[str, set[str]] = {}

    def read(self, path: str) -> bytes | None:
        if self._archive is None:
            return read_if_file(Path(self.path, path))
        archive, files = self._archive
        return files.get(os.path.relpath(os.path.join(self.path, path), archive))

    def owner(self, path: str) -> Distribution | None:
        """The distribution that installed a file, if any says so."""
        for metadata in self._metadata_folders:
            if self._lists(metadata, path):
                return self._distribution(metadata)
        return None

    def is_from(self, names: Collection[str], path: str) -> bool:
        """Whether a distribution with one of the plain names installed a file. Quicker than `owner`."""
        return any(self._lists(folder, path) for name in names for folder in self._metadata_by_name.get(name, ()))

    @cached_property
    def _archive(self) -> tuple[Path, dict[str, bytes]] | None:
        """The zip that this folder is or lies in, with its files."""
        for file in (Path(self.path), *Path(self.path).parents):
            if os.path.isfile(file):
                with suppress(OSError, zipfile.BadZipFile), zipfile.ZipFile(file) as archive:
                    return file, {name: archive.read(name) for name in archive.namelist()}
        return None

    @cached_property
    def _metadata_folders(self) -> list[str]:
        names: set[str] = set()
        if self._archive:
            names.update(name.partition("/")[0] for name in self._archive[1])
        else:
            with suppress(OSError):
                names.update(os.listdir(self.path))
        return sorted(name for name in names if name.endswith((".dist-info", ".egg-info")))

    @cached_property
    def _metadata_by_name(self) -> dict[str, list[str]]:
        by_name: dict[str, list[str]] = {}
        for metadata in self._metadata_folders:
            by_name.setdefault(_name_in(metadata), []).append(metadata)
        return by_name

    def _lists(self, metadata: str, path: str) -> bool:
        """Without a RECORD, as in Debian's packages, only the top-level names are listed."""
        if metadata not in self._records:
            listing = self.read(f"{metadata}/RECORD") or self.read(f"{metadata}/top_level.txt") or b""
            self._records[metadata] = {line.partition(",")[0] for line in file_text(listing).splitlines()}
        return not self._records[metadata].isdisjoint((path, re.split(r"[/.]", path)[0]))

    def _distribution(self, metadata: str) -> Distribution:
        source = ""
        is_editable = False
        with suppress(ValueError, LookupError, TypeError, AttributeError):  # one from an index has no such file
            origin = json.loads(self.read(f"{metadata}/direct_url.json") or b"")
            if origin["url"].startswith("file:"):
                source = unquote(urlsplit(origin["url"]).path)
            is_editable = bool(origin["dir_info"]["editable"])
        return Distribution(_name_in(metadata), source, is_editable, self._installed_at(metadata))

    def _installed_at(self, metadata: str) -> float:
        try:
            return os.path.getmtime(os.path.join(self.path, metadata, "RECORD"))
        except OSError:
            return 0


def _name_in(metadata_folder: str) -> str:
    """`my_shop` for `my_shop-1.0.dist-info`."""
    return plain_name(metadata_folder.rpartition(".")[0].partition("-")[0])
