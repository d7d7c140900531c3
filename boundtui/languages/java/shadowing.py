"""What a new Java method or class could take the place of, in other files."""

import posixpath
import re
from collections.abc import Iterator

from boundtui.languages.declarations import Addition
from boundtui.languages.inheritance import Hierarchy, TypeOutline, mentions, replaced_member
from boundtui.languages.old_files import OldFiles
from boundtui.languages.syntax import nodes_of, parse_as_written, parts, text_of, texts_of

_TYPE_KINDS = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_HEADING_KINDS = ("superclass", "super_interfaces", "extends_interfaces")
_NAME_KINDS = ("identifier", "type_identifier")
_RUNNER_PACKAGES = r"(?:org\.junit|junit|org\.testng|org\.opentest4j)(?:\..*)?"
# The methods by which JUnit 3 runs a `TestCase`.
_RUNNER_METHODS = ("run", "runBare", "runTest", "setUp", "tearDown")


def name_objection(added: Addition, files: OldFiles) -> str:
    if added.raw.kind() == "import_declaration":
        return ""
    if not added.scope:
        return _class_objection(added, files)
    if not added.is_in_old_scope:
        return ""
    hierarchy = Hierarchy(files.test_code(".java") | {added.path: added.old_text}, _read_types)
    own = [outline for outline in hierarchy.named(added.scope[-1]) if outline.path == added.path]
    relatives = hierarchy.relatives(own)
    if added.name in _RUNNER_METHODS and any("TestCase" in outline.bases for outline in (*own, *relatives)):
        return f"`{added.name}`, which replaces a method of `TestCase`; give it another name"
    return replaced_member(added.name, relatives)


def _read_types(path: str, text: str) -> Iterator[TypeOutline]:
    for raw in nodes_of(parse_as_written(text, "java"), *_TYPE_KINDS):
        headings = [part for part in parts(raw) if part.kind() in _HEADING_KINDS]
        bases = frozenset(name for heading in headings for name in texts_of(heading, "type_identifier"))
        yield TypeOutline(path, text_of(raw, "name"), bases, texts_of(raw, *_NAME_KINDS))


def _class_objection(added: Addition, files: OldFiles) -> str:
    """A class of a package comes before a star import, and a test class before one of the source or of a library."""
    name = added.name
    package = _package_of(added.raw.get_root().root().text())
    folder = package.replace(".", "/")
    nearby = files.matching(
        lambda path: path.endswith(".java") and (posixpath.dirname(path).endswith(folder) or f"/{name}." in path)
    )
    if re.fullmatch(_RUNNER_PACKAGES, package) and not nearby:
        return f"the class `{name}` to `{package}`, a package of the test runner"
    for path, text in (files.texts(nearby) | files.test_code(".java")).items():
        if path != added.path and name in text and _would_see(text, package, name):
            is_namesake = posixpath.basename(path) == f"{name}.java"
            if not is_namesake or _module_of(path) == _module_of(added.path):
                return f"the class `{name}`, which can replace the one that `{path}` means; give it another name"
    return ""


def _would_see(text: str, package: str, name: str) -> bool:
    """Whether the file uses the name, and would take it from the package."""
    is_in_reach = _package_of(text) == package or f"{package}.*" in text or mentions(text, f"{package}.{name}")
    return is_in_reach and name in texts_of(parse_as_written(text, "java"), *_NAME_KINDS)


def _package_of(text: str) -> str:
    clause = parse_as_written(text, "java").find(kind="package_declaration")
    return "".join(parts(clause)[-1].text().split()) if clause else ""


def _module_of(path: str) -> str:
    """The folder above `src`. Each module's tests are compiled apart."""
    return f"/{path}".rpartition("/src/")[0]
