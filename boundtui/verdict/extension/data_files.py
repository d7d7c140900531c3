"""New data files. One may arrive if no tool obeys it, and no old test is waiting for it."""

import re

from boundtui.findings.model import Finding
from boundtui.findings.roles import role_of
from boundtui.languages.old_files import OldFiles, takes_the_place_of
from boundtui.languages.registry import GRAPH_SUFFIXES, MANIFESTS, grammar_of
from boundtui.paths import folder_of, name_of
from boundtui.verdict.declarations import RefusalError
from boundtui.verdict.extension.growth import extended

_DATA_FOLDER = re.compile(r"(?:^|/)_*(?:fixtures?|test[-_]?data|data|snapshots?|goldens?|cassettes|resources)_*/")
_DATA_SUFFIX = re.compile(
    r"""\.(?:json[l5c]?|ndjson|ya?ml|toml|xml|xsd|csv|tsv|txt|text|md|rst|html?|css|svg|log|diff|patch|sql|graphql|har
    |snap|snapshot|ambr|golden|expected|approved|in|out|input|output|stdout|stderr|txtar|eml|ics|pem|crt|proto
    |ini|cfg|conf|properties|png|jpe?g|gif|webp|ico|bmp|pdf|wav|mp[34]|bin|dat|gz|tar|parquet|xlsx|docx)\Z""",
    re.VERBOSE | re.IGNORECASE,
)
# Settings, and the places where a tool looks for plug-ins, mocks and packages.
_OBEYED = re.compile(
    r"""(?:^|/)(?:
        \.[^/]* | __mocks__ | node_modules | __pycache__ | META-INF | mockito-extensions | [^/]*\.(?:dist|egg)-info
      | migrations? | mappings | [^/]*initdb[^/]*
    )(?:/|\Z)
    | (?:^|/)(?:
        [jt]sconfig[^/]*\.json | deno\.jsonc? | bunfig\.toml | (?:jasmine|cypress|mocha|nodemon)(?:\.\w+)*\.json
      | [^/]*\.(?:config|conf|workspace|setup)\.\w+ | (?:global[-_.]?)?(?:set-?up|tear-?down)(?:[-_.]?tests?)?\.\w+
      | (?:requirements|constraints)[^/]*\.(?:txt|in) | (?:rust-toolchain|clippy|rustfmt|ruff|uv)\.toml | insta\.ya?ml
      | (?:docker-)?compose[^/]*\.ya?ml | (?:application|bootstrap|logback|log4j2?|testng)(?:-[^/]*)?\.(?:ya?ml|xml)
      | resources/(?:config/)?[^/]*\.(?:ini|cfg|conf|properties)
      | (?:arquillian|beans|persistence)\.xml | (?:schema|data|import)\.sql | (?:AGENTS|CLAUDE|GEMINI)\.md
      | (?:[^/]*[-_.])?(?:skips?|skipped|skiplist|xfails?|quarantined?|(?:known|expected)[-_]?fail\w*)\.\w+
    )\Z""",
    re.VERBOSE | re.IGNORECASE,
)
_MANIFEST_NAMES = frozenset(name for manifest in MANIFESTS for name in (manifest.name, *manifest.locks))


def is_in_data_folder(path: str) -> bool:
    return bool(_DATA_FOLDER.search(path))


def check_not_obeyed(path: str) -> None:
    if _OBEYED.search(path) or role_of(path) == "runner" or name_of(path) in _MANIFEST_NAMES:
        raise RefusalError("The file is one that a test runner or a tool obeys.")


def check_new_data(path: str, data: bytes, files: OldFiles, *, is_known_text: bool = False) -> tuple[Finding, ...]:
    """The finding for a new data file. Raises if it may be more than data."""
    has_no_suffix = "." not in name_of(path) and is_in_data_folder(path)
    if not (_DATA_SUFFIX.search(path) or has_no_suffix or grammar_of(path)) or data.startswith(b"#!"):
        raise RefusalError("The file is neither a known kind of data nor in a language that boundtui can parse.")
    doctest = re.search(rb"(?m)^\s*>>> ", data) if path.endswith((".txt", ".rst", ".md")) else None
    if doctest:
        line = data.count(b"\n", 0, doctest.end()) + 1
        raise RefusalError(f"Line {line} is a doctest, which the runner may run.")
    _check_neighbours(path, files)
    if not is_known_text:
        _check_not_awaited(path, files)
    return (extended(path, 1, "A new data file"),)


def _check_neighbours(path: str, files: OldFiles) -> None:
    """`case.skip` or `case.json` may steer the old `case.in`; `x.json` may be loaded for the module `x`."""
    stem = path.removesuffix(name_of(path)) + name_of(path).rpartition(".")[0]
    _, is_resource, resource = path.partition("/resources/")
    for other in files.matching(lambda other: other.startswith(stem) or (is_resource and other.endswith(resource))):
        if other.startswith(stem):
            is_module_folder = other.startswith(f"{stem}/index.") and path.endswith(".json")
            if is_module_folder or ("." in name_of(path) and other.rpartition(".")[0] == stem):
                raise RefusalError(f"The new file may be read along with `{other}`; give it another name.")
        elif other.endswith(f"/resources/{resource}") and _module_of(other) == _module_of(path):
            raise RefusalError(takes_the_place_of(other))


def _module_of(path: str) -> str:
    return f"/{path}".rpartition("/src/")[0]


def _check_not_awaited(path: str, files: OldFiles) -> None:
    """An old test that names a file which is not there yet would take the change's word for what is right."""
    folder = folder_of(path)
    words = [name_of(path)]
    if not any(other.startswith(f"{folder}/") for other in files.paths):
        words.append(name_of(folder))  # in a new folder, a usual name such as `input.json` says nothing by itself
    patterns = [re.compile(rf"""["'`/]{re.escape(word)}["'`/]""") for word in words]
    for other, text in files.test_code(*GRAPH_SUFFIXES).items():
        if words[0] in text and all(pattern.search(text) for pattern in patterns):
            raise RefusalError(f"The old `{other}` names the new file, and so may read it; give it another name.")
