"""What a new Python test, class or file could take the place of, in other files."""

import posixpath
import re
import sys
from collections.abc import Iterator

from boundtui.languages.declarations import Addition
from boundtui.languages.inheritance import Hierarchy, TypeOutline, mentions, replaced_member
from boundtui.languages.old_files import OldFiles, takes_the_place_of
from boundtui.languages.syntax import nodes_of, parse_as_written, parts, text_of, texts_of

_STAR_IMPORT = re.compile(r"(?m)^[ \t]*from\s+([\w.]+)\s+import\s*\*")
# The modules whose folders pytest has put on `sys.path` already.
_LOADED_BY_PYTEST = r"test_.*|.*_test|conftest"
_PROJECT_FILES = ("pyproject.toml", "setup.py", "setup.cfg", "tox.ini", "pytest.ini", "pytest.toml")
_IMPORTLIB_MODE = r"""(?m)^[^#\n]*--import-mode[="', ]+importlib"""


def name_objection(added: Addition, files: OldFiles) -> str:
    if not added.is_in_old_scope:
        return ""
    if not added.scope:
        return _star_objection(added, files)
    hierarchy = Hierarchy(files.test_code(".py") | {added.path: added.old_text}, read_classes)
    own = [outline for outline in hierarchy.named(added.scope[-1]) if outline.path == added.path]
    return replaced_member(added.name, hierarchy.relatives(own))


def read_classes(path: str, text: str) -> Iterator[TypeOutline]:
    root = parse_as_written(text, "python")
    renamed = {text_of(raw, "alias"): text_of(raw, "name") for raw in nodes_of(root, "aliased_import")}
    for raw in nodes_of(root, "class_definition"):
        written = [base.text().partition("[")[0] for base in parts(raw.field("superclasses"))]
        bases = frozenset(renamed.get(base, base).rpartition(".")[2] for base in written)
        yield TypeOutline(path, text_of(raw, "name"), bases, texts_of(raw, "identifier"))


def _star_objection(added: Addition, files: OldFiles) -> str:
    """A star import joins the names of two files, and the later of two definitions replaces the other."""
    joined = {added.path: added.old_text}
    importers = {path: text for path, text in files.test_code(".py").items() if "*" in text}
    size = 0
    while size < len(joined):
        size = len(joined)
        modules = {last_name(path) for path in joined}
        joined |= {path: text for path, text in importers.items() if modules & _starred(path, text)}
    size = 0
    while size < len(joined):
        size = len(joined)
        if starred := set[str]().union(*(_starred(path, text) for path, text in joined.items())):
            sources = [path for path in files.paths if path.endswith(".py") and last_name(path) in starred]
            joined |= files.texts(sorted(sources))
    for path, text in joined.items():
        if path != added.path and mentions(text, added.name) and added.name.lower().startswith("test"):
            return f"`{added.name}`, which a star import can put in place of the one in `{path}`; give it another name"
    return ""


def _starred(path: str, text: str) -> set[str]:
    """The last name of each module that the file imports with a star. `from . import *` names a folder above it."""
    names = set()
    for module in _STAR_IMPORT.findall(text):
        names |= {module.rpartition(".")[2]} if module.strip(".") else set(path.split("/")[:-1])
    return names


def last_name(path: str) -> str:
    return posixpath.basename(path.removesuffix(".py").removesuffix("/__init__"))


def file_objection(path: str, files: OldFiles) -> str:
    modules = files.matching(lambda other: other.endswith(".py"))
    stem = path.removesuffix(".py")
    for other in modules:
        if other.startswith(f"{stem}/") or _is_new_folder_over(path, other, modules):
            return takes_the_place_of(other)
    module = module_name(path, files)
    if not _imports_by_path(path, files):
        for other in modules:
            is_namesake = last_name(other) == last_name(path) and module_name(other, files) == module
            if is_namesake and _project(other, files) == _project(path, files):
                return takes_the_place_of(other)
    imports_it = re.compile(rf"(?m)^[ \t]*(?:from|import(?: [\w., ]*,)?) *\b{re.escape(module)}\b")
    for other, text in files.test_code(".py").items():
        if module in text and imports_it.search(text) and _project(other, files) == _project(path, files):
            return f"The new file can be loaded for the `{module}` that `{other}` imports; give it another name."
    return _search_path_objection(path, modules, files)


def _is_new_folder_over(path: str, module: str, modules: list[str]) -> bool:
    folder = module.removesuffix(".py") + "/"
    return path.startswith(folder) and not any(other.startswith(folder) for other in modules)


def _search_path_objection(path: str, modules: list[str], files: OldFiles) -> str:
    """pytest puts a test's folder first on `sys.path`. The first test there brings the folder's modules forward."""
    root = import_root(path, files)
    inside = [other for other in modules if other.startswith(root) and import_root(other, files) == root]
    if not root or any(re.fullmatch(_LOADED_BY_PYTEST, last_name(other)) for other in inside):
        return ""
    names = {module_name(other, files).partition(".")[0]: other for other in inside}
    outside = {module_name(other, files) for other in set(modules) - set(inside) if last_name(other) in names}
    for name in sorted(names.keys() & {*sys.stdlib_module_names, "pytest", *outside}):
        return f"A test in this folder lets `{names[name]}` be loaded in place of `{name}`; put it in another folder."
    return ""


def import_root(path: str, files: OldFiles) -> str:
    """The first folder above the file that is not a package, with its slash."""
    folder = posixpath.dirname(path)
    while folder and f"{folder}/__init__.py" in files.paths:
        folder = posixpath.dirname(folder)
    return posixpath.join(folder, "")


def module_name(path: str, files: OldFiles) -> str:
    below_root = path.removeprefix(import_root(path, files))
    return below_root.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def _project(path: str, files: OldFiles) -> str:
    """The nearest folder with a project's settings. Two projects' tests run apart."""
    folder = posixpath.dirname(path)
    while folder and not _settings_in(folder, files):
        folder = posixpath.dirname(folder)
    return folder


def _settings_in(folder: str, files: OldFiles) -> list[str]:
    return sorted(files.paths & {posixpath.join(folder, name) for name in _PROJECT_FILES})


def _imports_by_path(path: str, files: OldFiles) -> bool:
    """Whether pytest is set to import each test file by its path, so that two may have one name."""
    settings = files.texts(_settings_in(_project(path, files), files))
    return any(re.search(_IMPORTLIB_MODE, text) for text in settings.values())
