"""The user's keys, from a file that boundtui only reads, and the theme, which it remembers in the state folder."""

import json
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from textual.keys import Keys

from boundtui.errors import BoundError
from boundtui.storage.files import write_state
from boundtui.storage.locations import state_home, user_config_folder

VERSION = 1
_MOST_BYTES = 100_000
_MODIFIERS = re.compile(r"(?:(?:ctrl|shift|alt|meta|super)\+)*")
_NAMED = {key.value for key in Keys} | {"comma", "plus", "minus", "slash", "backslash", "question_mark"}


def config_file() -> Path:
    return user_config_folder() / "boundtui" / "config.toml"


def config_error(problem: str, remedy: str) -> BoundError:
    return BoundError(f"{config_file()}: {problem}.", remedy)


def load_keys(root: Path) -> dict[str, str]:
    """Keys by binding id. `root` is the repository under review, which must not choose what a key does."""
    file = config_file()
    if not os.path.lexists(file):
        return {}
    if Path(os.path.realpath(file)).is_relative_to(root):
        raise config_error("it lies in the repository under review", "Set XDG_CONFIG_HOME to a folder outside it.")
    config = _read(file)
    if config.get("version", VERSION) != VERSION:
        raise config_error(f"this boundtui reads only version = {VERSION}", "Upgrade boundtui, or correct the version.")
    if unknown := sorted(config.keys() - {"version", "keys"}):
        raise config_error(f'unknown setting "{unknown[0]}"', "Put keys under [keys]; pick a theme in the app.")
    if not isinstance(table := config.get("keys", {}), dict):
        raise config_error('"keys" is not a table', 'Write [keys], then lines such as declare.write = "W".')
    return {id: _valid_keys(id, keys) for id, keys in _flattened(table)}


def _read(file: Path) -> dict[str, Any]:
    import tomllib

    try:
        if not file.is_file() or file.stat().st_size > _MOST_BYTES:
            raise config_error("not a file of at most 100 kB", "Replace or remove it.")
        data = file.read_bytes()
        return tomllib.loads(data.decode(json.detect_encoding(data)))
    except OSError as error:
        raise config_error(f"cannot be read ({error.strerror})", "Make it readable.") from error
    except (ValueError, RecursionError) as error:
        raise config_error(f"broken TOML: {error}", "Mend that line.") from error


def _flattened(table: Mapping[str, object], prefix: str = "") -> Iterator[tuple[str, object]]:
    """TOML reads the dots in an id as nested tables."""
    for name, value in table.items():
        yield from _flattened(value, f"{prefix}{name}.") if isinstance(value, dict) else [(prefix + name, value)]


def _valid_keys(id: str, given: object) -> str:
    keys = given.split(",") if isinstance(given, str) else given if isinstance(given, list) and given else [given]
    for key in keys:
        name = _MODIFIERS.sub("", key.strip()) if isinstance(key, str) else ""
        if name == "," or (len(name) != 1 and name not in _NAMED):
            raise config_error(f"{id} = {given!r} names no key", 'Write it like "x", "ctrl+x", "comma" or "f2,space".')
    return ",".join(str(key).strip() for key in keys)


def _theme_file() -> Path:
    return state_home() / "theme.json"


def remembered_theme() -> str | None:
    try:
        stored = json.loads(_theme_file().read_bytes())
        if stored["version"] == VERSION and isinstance(theme := stored["theme"], str):
            return theme
    except (FileNotFoundError, NotADirectoryError):
        return None
    except (OSError, ValueError, KeyError, TypeError):
        pass
    raise BoundError(f"{_theme_file()} is damaged, or from a newer boundtui.", "Delete it, and pick the theme again.")


def remember_theme(name: str) -> None:
    remembered_theme()  # what cannot be read is not overwritten
    write_state(_theme_file(), json.dumps({"version": VERSION, "theme": name}).encode(), durable=False)
