"""Names for parts, taken from their files."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence

from boundtui.codegraph.links import Link
from boundtui.codegraph.names import module_name
from boundtui.paths import folder_of, name_of, stem_of
from boundtui.split.file_kinds import is_document, is_main_code

LEAKS = "leaks"  # the name of the part that holds them, which no other may take
_GENERIC_FOLDERS = frozenset({"", "src", "lib", "pkg", "internal", "main", "java", "app", "source"})


def slug(text: str, longest: int = 40) -> str:
    """The text, made safe for a file name and a branch name on every system."""
    name = re.sub(r"[\W_]+", "-", text).strip("-")
    if len(name) <= longest:
        return name
    whole_words = name[: longest + 1].rpartition("-")[0]
    return whole_words or name[:longest]


def candidate_names(files: Sequence[str], links_of: Mapping[str, Sequence[Link]]) -> list[str]:
    """Names for a part, best first: the folder that holds most of it, and then its most used files."""
    if not files:
        return ["new"]
    main_files = _main_files(files)
    is_mostly_documents = sum(map(is_document, files)) * 2 > len(files)
    names = []
    if is_mostly_documents and not any(map(is_main_code, files)):
        names.append("docs")
    elif folder := _main_folder_name(main_files):
        names.append(folder)
    for path in _most_used_first(main_files, frozenset(files), links_of)[:3]:
        names.append(slug(module_name(path) or stem_of(path), 24))
    return [name for name in dict.fromkeys(map(slug, names)) if name] or ["part"]


def choose_names(current: Sequence[str], candidates: Mapping[int, Sequence[str]]) -> list[str]:
    """A different name for every part. Only those with `candidates`, by their index, may get a new one."""
    names = list(current)
    taken = {LEAKS} | {name for index, name in enumerate(current) if index not in candidates}
    first_choices = Counter(options[0] for options in candidates.values())
    last_number: dict[str, int] = {}
    for index, all_options in candidates.items():
        options = all_options
        if first_choices[options[0]] > 1 and len(options) > 1:
            options = options[1:]  # a folder's name tells nothing when several parts are in that folder
        if current[index] in all_options:
            name = current[index]
        else:
            name = next((option for option in options if option not in taken), "")
        while not name or name in taken:
            stem = options[0]
            last_number[stem] = last_number.get(stem, 1) + 1
            name = f"{stem}-{last_number[stem]}"
        taken.add(name)
        names[index] = name
    return names


def _main_files(files: Sequence[str]) -> Sequence[str]:
    """The files that a part is about: its code, or else all that is no document, or else all."""
    code = [path for path in files if is_main_code(path)]
    not_documents = [path for path in files if not is_document(path)]
    return code or not_documents or files


def _main_folder_name(files: Sequence[str]) -> str | None:
    """The name of the folder that holds most of the files, if it says anything."""
    folder, held = Counter(map(folder_of, files)).most_common(1)[0]
    if held > 1 and held * 2 > len(files) and name_of(folder) not in _GENERIC_FOLDERS:
        return name_of(folder)
    return None


def _most_used_first(files: Sequence[str], users: frozenset[str], links_of: Mapping[str, Sequence[Link]]) -> list[str]:
    def use(path: str) -> float:
        return sum(link.weight for link in links_of.get(path, ()) if link.first == path and link.then in users)

    return sorted(files, key=use, reverse=True)
