"""What a new Rust name or file could take the place of, in other files."""

import posixpath
import re

from boundtui.languages.declarations import Addition
from boundtui.languages.inheritance import mentions
from boundtui.languages.old_files import OldFiles, takes_the_place_of

_FILE_OF_MODULE = re.compile(r"(?:/(?:main|mod))?\.rs$")
_MODULE_IN_ANOTHER_FILE = r"\bmod\s+(\w+)\s*;"


def name_objection(added: Addition, files: OldFiles) -> str:
    """A name comes before a glob import, also for the modules in other files that take their names from this one."""
    if not added.is_in_old_scope or not re.search(r"\buse\b[^;]*\*", added.old_text):
        return ""
    folder = posixpath.dirname(added.path)
    for module in re.findall(_MODULE_IN_ANOTHER_FILE, added.old_text):
        paths = [path for path in files.paths if path.startswith(folder) and re.search(rf"/{module}(?:\.rs$|/)", path)]
        for path, text in files.texts(sorted(path for path in paths if path.endswith(".rs"))).items():
            defines_it = re.search(rf"\b(?:fn|mod)\s+{re.escape(added.name)}\b", text)
            if mentions(text, added.name) and not defines_it and re.search(r"\b(?:super|crate)::", text):
                return f"`{added.name}`, which can replace the one that `{path}` means; give it another name"
    return ""


def file_objection(path: str, files: OldFiles) -> str:
    """`x.rs`, `x/main.rs` and `x/mod.rs` all stand for `x`."""
    module = _FILE_OF_MODULE.sub("", path)
    for other in (f"{module}.rs", f"{module}/main.rs", f"{module}/mod.rs"):
        if other in files.paths:
            return takes_the_place_of(other)
    return ""
