"""Parse every settings format into plain mappings, lists and strings, so that layout and comments do not count."""

import itertools
import re
from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from boundtui.languages.registry import grammar_of
from boundtui.languages.tree import Node

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Value = str | list["Value"] | dict[str, "Value"]
Document = dict[str, Value]
_MOST_VALUES = 200_000  # aliases can make a small YAML file stand for billions
_DEEPEST_KEY = 20
_DEEPEST_GRADLE_BLOCKS = 8
_GRADLE_COMMENT = r"(?m)(?:^|\s)//.*|^[ \t]{0,80}/\*[\s\S]{0,5000}?\*/"
_JENKINS_STEP_QUOTES = r"(?m)^[ \t]*(?:sh|bat) +['\"]+|['\"]+$"
# Files that are read as one string, and the key that it gets.
_KEY_BY_SUFFIX = {"sh": "script", "bash": "script", "config": "options", "pth": "startup", "eslintignore": "ignores"}
# Their tools refuse the comments and trailing commas that other JSON settings may have.
_STRICT_JSON_FILES = ("package.json", "composer.json")


class UnreadableSettings(Exception):
    """A file cannot be parsed. The message says why, as the end of "Not analysed: ..."."""


def parse_document(path: str, text: str) -> Document:
    """Parse a file in the format that its name shows. Raises `UnreadableSettings`."""
    if not text.strip():
        return {}
    try:
        value = _plain(_parse(path, text), counter=itertools.count(1))
    except (ValueError, SyntaxError, RecursionError):
        raise UnreadableSettings(f"it is not valid {_suffix(path).upper()}, or is nested too deeply") from None
    return value if isinstance(value, dict) else {"": value}


def leaves(value: Value, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string, with the dotted keys that lead to it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for item in value:
            yield from leaves(item, key)
    else:
        for name, item in value.items():
            yield from leaves(item, f"{key}.{name}" if key else name)


def _suffix(path: str) -> str:
    """What follows the last dot of the file's name, or the whole name if it has none."""
    return path.rpartition("/")[2].rpartition(".")[2]


def _parse(path: str, text: str) -> object:
    name = path.rpartition("/")[2]
    suffix = _suffix(path)
    if name in _STRICT_JSON_FILES:
        return _parse_strict_json(text)
    if suffix in _PARSER_BY_SUFFIX:
        return _PARSER_BY_SUFFIX[suffix](text)
    if ".gradle" in name:
        return _parse_gradle(text)
    if grammar := grammar_of(path):
        return _parse_code(path, text, grammar)
    if suffix in _KEY_BY_SUFFIX:
        return {_KEY_BY_SUFFIX[suffix]: text}
    if name == "Jenkinsfile":
        return {"script": re.sub(_JENKINS_STEP_QUOTES, "", text)}
    return _parse_makefile(text)


def _plain(data: object, counter: Iterator[int]) -> Value:
    """The data with every scalar as a string, and YAML's `<<` merges applied. `counter` numbers the values."""
    if next(counter) > _MOST_VALUES:
        raise UnreadableSettings("it expands to too many values")
    if isinstance(data, dict):
        mapping = {str(key): _plain(value, counter) for key, value in data.items()}
        merged = mapping.pop("<<", [])
        bases = merged if isinstance(merged, list) else [merged]
        for base in bases:
            if isinstance(base, dict):
                mapping = base | mapping
        return mapping
    if isinstance(data, list):
        return [_plain(item, counter) for item in data]
    return str(data).lower() if isinstance(data, bool) else str(data)


# Each parser imports its library itself, so that a change pays only for the formats that it touches.


def _parse_strict_json(text: str) -> object:
    import json

    return json.loads(text)


def _parse_json(text: str) -> object:
    from boundtui.languages.jsonc import parse_jsonc

    return parse_jsonc(text)


def _parse_toml(text: str) -> object:
    import tomllib

    document = tomllib.loads(text)
    match document:
        case {"tool": {"tox": {"legacy_tox_ini": str(embedded)}}}:
            document["tool"]["tox"] = _parse_ini(embedded)
    return document


def _parse_yaml(text: str) -> object:
    import yaml

    try:
        documents = list(yaml.load_all(text, Loader=yaml.BaseLoader))  # builds only strings, lists and dicts
    except yaml.YAMLError as error:
        raise ValueError from error
    return documents[0] if len(documents) == 1 else documents


def _parse_ini(text: str) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError from error
    return {name.replace(":", "."): dict(section) for name, section in parser.items()}


def _parse_properties(text: str) -> object:
    return _parse_ini("[properties]\n" + text)


def _parse_xml(text: str) -> object:
    from xml.etree import ElementTree

    if "<!ENTITY" in text:
        raise UnreadableSettings("it defines XML entities")
    without_declaration = re.sub(r"^\s*<\?xml[^>]*>", "", text)
    return _xml_value(ElementTree.fromstring(without_declaration))


def _xml_value(element: "Element") -> object:
    """An element's text, if that is all it holds. Otherwise its attributes and children, by name."""
    text = (element.text or "").strip()
    if text and len(element) == 0:
        return text
    members: dict[str, list[object]] = {name: [value] for name, value in element.attrib.items()}
    for child in element:
        members.setdefault(_xml_key(child), []).append(_xml_value(child))
    return members


def _xml_key(element: "Element") -> str:
    """An element's tag. A Maven plugin goes by its name instead, and a profile that is off by default is marked."""
    tag = element.tag.rpartition("}")[2]
    if tag == "plugin":
        return element.findtext("{*}artifactId") or tag
    if tag == "profile" and element.findtext("{*}activation/{*}activeByDefault") != "true":
        return "optional-profile"
    return tag


_PARSER_BY_SUFFIX: dict[str, Callable[[str], object]] = {
    "yml": _parse_yaml,
    "yaml": _parse_yaml,
    "toml": _parse_toml,
    "json": _parse_json,
    "jsonc": _parse_json,
    "nycrc": _parse_json,
    "c8rc": _parse_json,
    "ini": _parse_ini,
    "cfg": _parse_ini,
    "coveragerc": _parse_ini,
    "flake8": _parse_ini,
    "pylintrc": _parse_ini,
    "eslintrc": _parse_json,
    "properties": _parse_properties,
    "xml": _parse_xml,
}


def _parse_gradle(text: str) -> object:
    """Gradle is a program, so only its nested blocks and their one-line statements can be read."""
    settings: dict[str, list[str]] = {}
    blocks: list[str] = []
    code = re.sub(_GRADLE_COMMENT, "", text)
    for statement, end in re.findall(r"([^{};\n]*)([{};\n]|$)", code):
        if end == "{":
            blocks.append("-".join(re.findall(r"\w+", statement)))
        elif setting := re.match(r"([\w.]+?)(?:\.set)?(?: ?[=(]| ) ?(.*)", statement.strip()[:1000]):
            key = ".".join([*blocks[-_DEEPEST_GRADLE_BLOCKS:], setting[1]])
            value = setting[2].strip("()\"' ").partition('".')[0]
            settings.setdefault(key, []).append(value)
        if end == "}" and blocks:
            blocks.pop()
    return settings


def _parse_code(path: str, text: str, grammar: str) -> object:
    """The object literals of a configuration module, and the commands of a noxfile."""
    from boundtui.findings.expressions import substitute
    from boundtui.findings.testmodel.suites import Suite

    suite = Suite(path, text, grammar)
    if suite.error_line:
        raise UnreadableSettings(f"line {suite.error_line} cannot be parsed")
    settings: dict[str, list[str]] = {}

    def collect(node: Node, key: str) -> None:
        if key and node.kind == "name":
            node = substitute(node, suite.constants)
        if node.kind == "call" and node.path == "session.run":
            settings.setdefault("script", []).append(_nox_command(node))
        elif key and node.kind in ("str", "num", "const"):
            settings.setdefault(key, []).append(node.value)
        elif key.count(".") < _DEEPEST_KEY:
            if node.kind == "kw":
                key = f"{key}.{node.value}".lstrip(".")
            parts = node.kids[1:] if node.kind == "if" else node.kids  # a condition is not a value
            for part in parts:
                collect(part, key)

    collect(suite.root, "")
    return settings


def _nox_command(call: Node) -> str:
    """A call to `session.run` as a line of shell."""
    command = " ".join(argument.value if argument.kind == "str" else "" for argument in call.args)
    return f"{command} || true" if call.keyword("success_codes") else command


def _parse_makefile(text: str) -> object:
    """The variables of a Makefile or a justfile, and each target's recipe as a script."""
    variables: dict[str, str] = {}
    recipes: dict[str, str] = {}
    needs: dict[str, str] = {}
    target = ""
    for line in text.replace("\\\n", " ").split("\n"):
        line = _expand_variables(line[:4000], variables)
        if assignment := re.match(r"(?:export )?(\w+)\s*([:?+]?)=\s*(.*)", line):
            name, operator, value = assignment.groups()
            if operator == "+":
                value = f"{variables.get(name, '')} {value}"
            variables[name] = value
        elif heading := re.match(r"([\w./%-]++)[^:=\n]*+:(?!=)(.*)", line):
            target = heading[1]
            prerequisites, _, inline_recipe = heading[2].partition(";")
            needs[target] = f"{needs.get(target, '')} {prerequisites.partition('#')[0]}"
            recipes[target] = recipes.get(target, "") + inline_recipe
        elif target and line.startswith((" ", "\t")):
            recipes[target] += "\n" + _recipe_command(line)
    targets = {name: {"script": recipe, "needs": needs[name]} for name, recipe in recipes.items()}
    return {"variables": variables, "targets": targets}


def _expand_variables(line: str, variables: dict[str, str]) -> str:
    """Replace each known `$(NAME)`. Values are cut short, since variables that use each other can grow very fast."""
    return re.sub(r"\$[({](\w+)[)}]", lambda reference: variables.get(reference[1], reference[0])[:500], line)


def _recipe_command(line: str) -> str:
    """A line of a recipe as a line of shell. A leading `-` tells make to ignore a failure."""
    command = line.strip().lstrip("@")
    if command.startswith("-"):
        return command.lstrip("-@") + " || true"
    return command
