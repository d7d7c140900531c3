"""Which Java helpers, fields and types the `extend_tests` rule lets a frozen file gain."""

import posixpath
import re
from collections.abc import Sequence
from typing import TYPE_CHECKING

from boundtui.languages.declarations import Declaration, Member, quoted
from boundtui.languages.extension import (
    Arrival,
    ChangedFile,
    ValueSyntax,
    hook,
    obeyed_name,
    occurrences,
    picked_up,
    runs_at_load,
    users_of,
)
from boundtui.languages.java.declarations import NEW_TEST_RULES, SAFE_ANNOTATIONS
from boundtui.languages.syntax import nodes_of, parts, text_of

if TYPE_CHECKING:
    from ast_grep_py import SgNode

_TYPE_KINDS = ("class_declaration", "interface_declaration", "enum_declaration", "record_declaration")
_PLAIN_ANNOTATIONS = (
    r"Override|SuppressWarnings|SafeVarargs|FunctionalInterface|Deprecated|Nullable|NonNull|NotNull|Json[A-Z]\w+"
)
_HOOK_ANNOTATIONS = r"(?:Before|After)(?:Each|All|Class)?"
_FIXTURE_ANNOTATIONS = r"TempDir|Mock|Spy|Captor|InjectMocks"  # these fill a field for the tests of its own class
# What `Object` and JUnit 3 call, and the types that the rule trusts.
_RESERVED_NAMES = (
    r"toString|equals|hashCode|clone|finalize|suite|setUp|tearDown|run(?:Bare|Test)?|getName|assert(?:Equals|True|False|That)"
    rf"|fail|{SAFE_ANNOTATIONS}|{_PLAIN_ANNOTATIONS}|{_HOOK_ANNOTATIONS}|{_FIXTURE_ANNOTATIONS}"
    r"|List|Set|Map|Stream|Arrays|Arguments|Optional|Duration|Pattern|Paths?|String|System|Runtime|java|org"
)


def _callee(raw: "SgNode") -> str | None:
    if raw.kind() == "object_creation_expression":
        return text_of(raw, "type").partition("<")[0]
    if raw.kind() == "method_invocation":
        return ".".join(filter(None, (text_of(raw, "object"), text_of(raw, "name"))))
    return None


VALUES = ValueSyntax(
    plain_kinds=(
        r"\w*identifier|\w+_literal|\w*string_fragment|escape_sequence|true|false|field_access|argument_list|\w+_type"
        r"|(?:binary|unary|ternary|cast|parenthesized|array_creation)_expression|(?:element_value_)?array_initializer"
        r"|type_arguments|wildcard|dimensions\w*|method_reference"
    ),
    closure_kinds=("lambda_expression",),
    callee=_callee,
    pure_imports=(
        r"java\.util\.(?:(?:List|Set|Map|Optional|stream\.Stream)\.(?:of|empty|entry)|Arrays\.asList|UUID\.fromString"
        r"|regex\.Pattern\.compile|(?:Array|Linked)List|(?:Linked)?Hash(?:Map|Set)|concurrent\.atomic\.Atomic\w+)"
        r"|java\.time\.\w+\.(?:of\w*|parse)|java\.nio\.file\.(?:Path\.of|Paths\.get)|java\.math\.Big\w+(?:\.valueOf)?"
        r"|java\.net\.URI\.create|org\.junit\.jupiter\.(?:params\.provider\.Arguments\.(?:of|arguments)|api\.Named\.\w+)"
    ),
    pure_builtins=r"(?:List|Set|Map|Optional)\.of|Arrays\.asList|Object|String\.(?:format|join|valueOf)",
    pure_methods=r'""(?:\.(?:repeat|formatted|strip\w*|trim|getBytes)(?:\(\))?)+',
)


def classify(raw: "SgNode", prefixes: Sequence["SgNode"], scope: Sequence[str]) -> Declaration:
    """As for `new_tests`, with every other method, field and type as a helper."""
    declaration = NEW_TEST_RULES.classify(raw, prefixes, scope)
    if declaration.kind in ("test", "import", "preamble"):
        return declaration
    if declaration.kind == "group" and (
        re.search(r"@[\w.]*Test\b", raw.text()) or not (scope or declaration.objection)
    ):
        return declaration
    if raw.kind() == "field_declaration":
        names = [text_of(declarator, "name") for declarator in raw.field_children("declarator")]
    elif raw.kind() in (*_TYPE_KINDS, "method_declaration", "constructor_declaration"):
        names = [text_of(raw, "name")]
    else:
        return declaration
    annotations = [_annotation_name(annotation) for annotation in _annotations_on(raw)]
    if any(re.fullmatch(_HOOK_ANNOTATIONS, annotation) for annotation in annotations):
        return hook(names[0])
    is_fixture = any(re.fullmatch(_FIXTURE_ANNOTATIONS, annotation) for annotation in annotations)
    is_setting = is_fixture or raw.kind() == "constructor_declaration"
    body = raw.field("body") if raw.kind() == "class_declaration" and not scope else None
    return Declaration("setting" if is_setting else "helper", names[0], names=names, body=body, bases=declaration.bases)


def _annotations_on(raw: "SgNode") -> list["SgNode"]:
    return [annotation for part in parts(raw) if part.kind() == "modifiers" for annotation in parts(part)]


def _annotation_name(annotation: "SgNode") -> str:
    return text_of(annotation, "name").rpartition(".")[2]


def helper_objection(arrival: Arrival, file: ChangedFile) -> str:
    member = arrival.member
    allowed = _PLAIN_ANNOTATIONS if arrival.old_body else f"{_PLAIN_ANNOTATIONS}|{_FIXTURE_ANNOTATIONS}"
    for annotation in nodes_of(member.raw, "annotation", "marker_annotation"):
        name = _annotation_name(annotation)
        if not re.fullmatch(allowed, name) or (name == "Override" and _is_own(annotation, arrival)):
            return f"{quoted(annotation.text())}, by which a runner or a framework can pick it up"
    if block := member.raw.find(kind="static_initializer"):
        return runs_at_load(member.name, block)
    if member.raw.kind() in _TYPE_KINDS and re.fullmatch(_RESERVED_NAMES, member.name):
        return obeyed_name(member.name)
    if arrival.old_body is None:
        return ""  # a new class is set up only when its own tests run
    for name in member.declaration.names:
        if objection := _name_objection(name, arrival, file):
            return objection
    for declarator in member.raw.field_children("declarator"):
        value = declarator.field("value")
        if value and (code := file.running_code(value) or _use_of_a_new_class(value, file)):
            return runs_at_load(member.name, code)
    return ""


def _use_of_a_new_class(value: "SgNode", file: ChangedFile) -> "SgNode | None":
    """Reading a static field runs all the initialisers of its class, which in a new class are free."""
    new_classes = {
        posixpath.basename(path).removesuffix(".java") for path in file.changed_files.paths - file.files.paths
    }
    new_classes |= {
        each.name
        for each in file.members
        if each.raw.kind() in _TYPE_KINDS and not occurrences(each.name, file.old_root)
    }
    return next((raw for raw in nodes_of(value, "identifier") if raw.text() in new_classes), None)


def _is_own(annotation: "SgNode", arrival: Arrival) -> bool:
    """Whether an annotation is on the member itself, in an old class."""
    return arrival.old_body is not None and annotation in _annotations_on(arrival.member.raw)


def _name_objection(name: str, arrival: Arrival, file: ChangedFile) -> str:
    """A new overload can take an old call, here or in a file that uses this class."""
    if re.fullmatch(_RESERVED_NAMES, name):
        return obeyed_name(name)
    if occurrences(name, file.old_root) or f"#{name}" in file.old_root.text():
        return f"`{name}`, a name that the file already uses"
    if not arrival.scope or (file.is_test_file(file.path) and re.match(r"private\b", arrival.member.raw.text())):
        return ""
    return picked_up(name, users_of(arrival.scope[0], file.files.test_code(".java")), file.path)


def import_objection(member: Member, name: str, file: ChangedFile) -> str:
    origin = member.declaration.bindings[name]
    if re.fullmatch(_FIXTURE_ANNOTATIONS, name) and not origin.startswith(("org.junit.", "org.mockito.")):
        return f"an import that gives the well-known name `{name}` to something else"
    return ""
