"""The user's keys, from a file that boundtui only reads, and the theme, which it remembers in the state folder."""

import os
import re
import string
from collections.abc import Collection, Iterator, Mapping
from pathlib import Path
from typing import Any

from textual.keys import Keys

from boundtui.errors import BoundError
from boundtui.storage.locations import state_home, user_config_folder
from boundtui.storage.records import Fields, RecordFormat
from boundtui.text import decode_file, some
from boundtui.tui.common.compat import key_name_of

CONFIG_VERSION = 1
_MOST_BYTES = 100_000
_MODIFIERS = re.compile(r"(?:(?:ctrl|shift|alt|meta|super)\+)*")
_KEY_NAMES = {key.value for key in Keys} | {key_name_of(mark) for mark in string.punctuation}


def config_file() -> Path:
    return user_config_folder() / "boundtui" / "config.toml"


def _config_error(problem: str, remedy: str) -> BoundError:
    return BoundError(f"{config_file()}: {problem}.", remedy)


def load_keys(root: Path) -> dict[str, str]:
    """The user's keys by binding id. `root` is the repository under review, which must not choose what a key does."""
    file = config_file()
    if not os.path.lexists(file):
        return {}
    if Path(os.path.realpath(file)).is_relative_to(root):
        raise _config_error("it lies in the repository under review", "Set XDG_CONFIG_HOME to a folder outside it.")
    config = _read_toml(file)
    if config.get("version", CONFIG_VERSION) != CONFIG_VERSION:
        problem = f"this boundtui reads only version = {CONFIG_VERSION}"
        raise _config_error(problem, "Upgrade boundtui, or correct the version.")
    if unknown := sorted(config.keys() - {"version", "keys"}):
        raise _config_error(f'unknown setting "{unknown[0]}"', "Put keys under [keys]; pick a theme in the app.")
    table = config.get("keys", {})
    if not isinstance(table, dict):
        raise _config_error('"keys" is not a table', 'Write [keys], then lines such as declare.write = "W".')
    return {id: _parse_keys(id, value) for id, value in _flattened(table)}


def require_known_ids(given: Collection[str], known: Collection[str]) -> None:
    """Raise if the config names an id that no binding has."""
    from difflib import get_close_matches

    if unknown := sorted(set(given).difference(known)):
        near = get_close_matches(unknown[0], known, n=1)
        remedy = f"Did you mean {near[0]}?" if near else "The help lists the ids, from 100 columns up."
        raise _config_error(f"no key has the id {some(unknown)}", remedy)


def _read_toml(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        if not file.is_file() or file.stat().st_size > _MOST_BYTES:
            raise _config_error("not a file of at most 100 kB", "Replace or remove it.")
        text, _ = decode_file(file.read_bytes(), errors="strict")
        return tomllib.loads(text)
    except OSError as error:
        raise _config_error(f"cannot be read ({error.strerror})", "Make it readable.") from error
    except (ValueError, RecursionError) as error:
        raise _config_error(f"broken TOML: {error}", "Fix that line.") from error


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """Each id with its value. TOML reads the dots in an id as nested tables."""
    for name, value in table.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value


def _parse_keys(id: str, value: object) -> str:
    """A list of keys, or a string with commas between them, as the string that Textual takes."""
    keys = value.split(",") if isinstance(value, str) else value
    if not isinstance(keys, list) or not keys or not all(map(_is_key, keys)):
        raise _config_error(f"{id} = {value!r} names no key", 'Write it like "x", "ctrl+x", "comma" or "f2,space".')
    return ",".join(key.strip() for key in keys)


def _is_key(key: object) -> bool:
    """Whether this is one character or the name of a key, after any modifiers."""
    if not isinstance(key, str):
        return False
    name = _MODIFIERS.sub("", key.strip())
    if len(name) == 1:
        return name != ","  # it separates keys, so it is written "comma"
    return name in _KEY_NAMES


def _theme_from_fields(fields: Fields) -> str:
    name = fields["theme"]
    if not isinstance(name, str):
        raise TypeError("a theme's name is a string")
    return name


_THEME: RecordFormat[str] = RecordFormat(
    title="The remembered theme",
    remedy="Delete it, and pick the theme again.",
    to_fields=lambda name: {"theme": name},
    from_fields=_theme_from_fields,
    durable=False,
)


def _theme_file() -> Path:
    return state_home() / "theme.json"


def remembered_theme() -> str | None:
    """The name of the theme that the user last picked."""
    return _THEME.load(_theme_file())


def remember_theme(name: str) -> None:
    remembered_theme()  # raises, so that a file that cannot be read is not overwritten
    _THEME.save(_theme_file(), name)
