"""What a new Go method could take the place of: a test that its type has from an embedded one."""

import posixpath
import re
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Addition
from boundtui.languages.inheritance import Hierarchy, TypeOutline, replaced_member
from boundtui.languages.old_files import OldFiles
from boundtui.languages.syntax import nodes_of, parse_as_written, parts, text_of, texts_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

# Packages whose types are embedded in suites, and hold no tests.
_FRAMEWORKS = r"github\.com/stretchr/testify/.*|testing|sync|context|io|bytes|net/http(?:/httptest)?"


def package_name(origin: str) -> str:
    """The name that an import path usually binds."""
    return re.sub(r"[/.]v\d+$", "", origin).rpartition("/")[2]


def name_objection(added: Addition, files: OldFiles) -> str:
    receiver = added.raw.field("receiver")
    if receiver is None:
        return ""
    texts = files.texts(files.matching(lambda path: path.endswith(".go")))
    hierarchy = Hierarchy(texts | {added.path: added.old_text}, _read_types)
    own = hierarchy.named(_type_name(receiver, added.path, {}))
    relatives = hierarchy.relatives(own)
    for outline in (*own, *relatives):
        for base in sorted(outline.bases):
            if not hierarchy.named(base):
                return f"`{added.name}` where it could replace a test from `{base}`; write it as a function"
    return replaced_member(added.name, relatives)


def _read_types(path: str, text: str) -> Iterator[TypeOutline]:
    """An outline for each type and for each method. A type is named `folder.Type`, as other packages name it."""
    root = parse_as_written(text, "go")
    imports = {}
    for spec in nodes_of(root, "import_spec"):
        origin = text_of(spec, "path")[1:-1]
        imports[text_of(spec, "name") or package_name(origin)] = origin
    for raw in nodes_of(root, "method_declaration"):
        name = _type_name(raw.field("receiver") or raw, path, imports)
        yield TypeOutline(path, name, frozenset(), frozenset({text_of(raw, "name")}))
    for raw in nodes_of(root, "struct_type"):  # one without a name joins its embedded types too
        yield TypeOutline(path, "", _embedded(raw, path, imports), frozenset())
    for raw in nodes_of(root, "type_spec", "type_alias"):
        name = _type_name(raw, path, {}, own=text_of(raw, "name"))
        definition = raw.field("type") or raw
        yield TypeOutline(path, name, _embedded(definition, path, imports), texts_of(raw, "field_identifier"))
        if raw.kind() == "type_alias" and (target := _type_name(definition, path, imports)):
            yield TypeOutline(path, target, frozenset({name}), frozenset())


def _embedded(definition: "SgNode", path: str, imports: Mapping[str, str]) -> frozenset[str]:
    """The types whose methods a definition takes over. `type B A` keeps those that `A` has by embedding."""
    if definition.kind() == "struct_type":
        types = [field for fields in parts(definition) for field in parts(fields) if not field.field("name")]
    elif definition.kind() == "interface_type":
        types = [element for element in parts(definition) if not element.field("name")]
    else:
        types = [definition] if definition.kind() in ("type_identifier", "qualified_type", "generic_type") else []
    return frozenset(_type_name(raw, path, imports) for raw in types) - {""}


def _type_name(raw: "SgNode", path: str, imports: Mapping[str, str], own: str = "") -> str:
    """The first type that the node names. Empty for one that is known to hold no tests."""
    first = raw.find(any=[{"kind": "qualified_type"}, {"kind": "type_identifier"}])
    written = own or (first.text() if first else "")
    package, _, name = written.rpartition(".")
    if not package:
        is_built_in = re.fullmatch(r"|error|any|string|bool|byte|rune|u?int\d*|float\d+", name)
        return "" if is_built_in else f"{posixpath.basename(posixpath.dirname(path))}.{name}"
    origin = imports.get(package, package)
    return "" if re.fullmatch(_FRAMEWORKS, origin) else f"{package_name(origin)}.{name}"
