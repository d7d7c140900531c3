"""Every settings format as plain mappings, lists and strings, so that layout and comments mean nothing."""

import re
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from boundtui.languages.parsing import grammar_of
from boundtui.languages.tree import Node

if TYPE_CHECKING:
    from xml.etree.ElementTree import Element

Value = str | list["Value"] | dict[str, "Value"]
Document = dict[str, Value]
_MOST_VALUES = 200_000  # aliases can make a small YAML file stand for billions


class UnreadableSettings(Exception):
    pass


def document_of(path: str, text: str) -> Document:
    name = path.rpartition("/")[2]
    suffix = name.rpartition(".")[2]
    if not text.strip():
        return {}
    try:
        if suffix in ("yml", "yaml"):
            data = _yaml(text)
        elif suffix == "toml":
            import tomllib

            data = tomllib.loads(text)
        elif suffix in ("json", "jsonc", "nycrc", "c8rc"):
            import json

            data = json.loads(re.sub(r"(?m)^[ \t]*//.*", "", text))
        elif suffix in ("ini", "cfg", "coveragerc", "properties"):
            data = _ini("[properties]\n" + text if suffix == "properties" else text)
        elif suffix == "xml":
            data = _xml(text)
        elif ".gradle" in name:
            data = _gradle(text)
        elif grammar := grammar_of(path):
            data = _code(path, text, grammar)
        elif suffix in ("sh", "bash", "config", "pth") or name == "Jenkinsfile":
            data = {
                {"config": "options", "pth": "startup"}.get(suffix, "script"): re.sub(
                    r"(?m)^[ \t]*(?:sh|bat) +['\"]+|['\"]+$", "", text
                )
                if name == "Jenkinsfile"
                else text
            }
        else:
            data = _make(text)
        plain = _plain(data, [_MOST_VALUES])
    except (ValueError, SyntaxError, RecursionError):
        raise UnreadableSettings(f"it is not valid {suffix.upper()}, or is nested too deeply") from None
    return plain if isinstance(plain, dict) else {"": plain}


def leaves(value: Value, key: str = "") -> Iterator[tuple[str, str]]:
    """Each string, with the dotted keys that lead to it."""
    if isinstance(value, str):
        yield key, value
    elif isinstance(value, list):
        for each in value:
            yield from leaves(each, key)
    else:
        for name, each in value.items():
            yield from leaves(each, f"{key}.{name}" if key else name)


def _plain(data: object, budget: list[int]) -> Value:
    budget[0] -= 1
    if budget[0] < 0:
        raise UnreadableSettings("it expands to too many values")
    if isinstance(data, dict):
        found = {str(key): _plain(value, budget) for key, value in data.items()}
        merged = found.pop("<<", [])
        for base in merged if isinstance(merged, list) else [merged]:
            found = base | found if isinstance(base, dict) else found
        return found
    if isinstance(data, list):
        return [_plain(each, budget) for each in data]
    return str(data).lower() if isinstance(data, bool) else str(data)


def _yaml(text: str) -> object:
    import yaml

    try:
        documents = list(yaml.load_all(text, Loader=yaml.BaseLoader))  # builds only strings, lists and dicts
    except yaml.YAMLError as error:
        raise ValueError from error
    return documents[0] if len(documents) == 1 else documents


def _ini(text: str) -> object:
    import configparser

    parser = configparser.ConfigParser(interpolation=None, strict=False, allow_no_value=True)
    try:
        parser.read_string(text)
    except (configparser.Error, AttributeError) as error:
        raise ValueError from error
    return {name.replace(":", "."): dict(section) for name, section in parser.items()}


def _xml(text: str) -> object:
    from xml.etree import ElementTree

    def read(element: "Element") -> object:
        found: dict[str, list[object]] = {name: [value] for name, value in element.attrib.items()}
        for child in element:
            tag = child.tag.rpartition("}")[2]
            label = child.findtext("{*}artifactId") if tag == "plugin" else None
            if tag == "profile" and child.findtext("{*}activation/{*}activeByDefault") != "true":
                label = "optional-profile"
            found.setdefault(label or tag, []).append(read(child))
        return found if len(element) else (element.text or "").strip() or found

    if "<!ENTITY" in text:
        raise UnreadableSettings("it defines XML entities")
    return read(ElementTree.fromstring(re.sub(r"^\s*<\?xml[^>]*>", "", text)))


def _gradle(text: str) -> object:
    """Gradle is a program; its nested blocks and their one-line statements are what can be read."""
    found: dict[str, list[str]] = {}
    blocks: list[str] = []
    text = re.sub(r"(?m)(?:^|\s)//.*|^[ \t]{0,80}/\*[\s\S]{0,5000}?\*/", "", text)
    for statement, end in re.findall(r"([^{};\n]*)([{};\n]|$)", text):
        if end == "{":
            blocks.append("-".join(re.findall(r"\w+", statement)))
        elif setting := re.match(r"([\w.]+?)(?:\.set)?(?: ?[=(]| ) ?(.*)", statement.strip()[:1000]):
            found.setdefault(".".join([*blocks[-8:], setting[1]]), []).append(
                setting[2].strip("()\"' ").partition('".')[0]
            )
        if end == "}" and blocks:
            blocks.pop()
    return found


def _code(path: str, text: str, grammar: str) -> object:
    """The object literals of a configuration module, and the commands of a noxfile."""
    from boundtui.findings.expressions import substitute
    from boundtui.findings.testmodel.suites import Suite

    suite = Suite(path, text, grammar)
    if suite.error_line:
        raise UnreadableSettings(f"line {suite.error_line} cannot be parsed")
    found: dict[str, Any] = {}

    def read(node: Node, key: str) -> None:
        node = substitute(node, suite.constants) if key and node.kind == "name" else node
        if node.kind == "call" and node.path == "session.run":
            command = " ".join(arg.value if arg.kind == "str" else "" for arg in node.args)
            found.setdefault("script", []).append(command + (" || true" if node.keyword("success_codes") else ""))
        elif node.kind in ("str", "num", "const") and key:
            found.setdefault(key, []).append(node.value)
        else:
            for kid in node.kids[1:] if node.kind == "if" else node.kids:
                if key.count(".") < 20:
                    read(kid, f"{key}.{node.value}".lstrip(".") if node.kind == "kw" else key)

    read(suite.root, "")
    return found


def _make(text: str) -> object:
    """A Makefile or a justfile, as the recipe of each target."""
    variables: dict[str, str] = {}
    recipes: dict[str, str] = {}
    target = ""
    for line in text.replace("\\\n", " ").split("\n"):
        line = re.sub(r"\$[({](\w+)[)}]", lambda found: variables.get(found[1], found[0])[:500], line[:4000])
        if assigned := re.match(r"(?:export )?(\w+)\s*([:?+]?)=\s*(.*)", line):
            variables[assigned[1]] = (variables.get(assigned[1], "") + " " if assigned[2] == "+" else "") + assigned[3]
        elif heading := re.match(r"([\w./%-]++)[^:=\n]*+:(?!=)(.*)", line):
            target = heading[1]
            recipes[target] = recipes.get(target, "") + heading[2].partition(";")[2]
        elif line[:1] in (" ", "\t") and target:
            command = line.strip().lstrip("@")
            recipes[target] += "\n" + (command.lstrip("-@") + " || true" if command.startswith("-") else command)
    return {"variables": dict(variables), "targets": {name: {"script": text} for name, text in recipes.items()}}
