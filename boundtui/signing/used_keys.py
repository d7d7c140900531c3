"""The key files that have signed on this machine. One given with --key could lie anywhere, and must be hidden too."""

from pathlib import Path

from boundtui.storage.locations import state_home
from boundtui.storage.records import RecordFormat


def used_key_files() -> list[Path]:
    return _FORMAT.load(_file()) or []


def remember_key_file(key_file: Path) -> None:
    known = used_key_files()
    if key_file not in known:
        _FORMAT.save(_file(), [*known, key_file])


def _file() -> Path:
    return state_home() / "used-keys.json"


_FORMAT: RecordFormat[list[Path]] = RecordFormat(
    title="The list of keys to hide from agents",
    remedy="Delete it. A key outside ~/.ssh is listed again when it next signs.",
    to_fields=lambda files: {"files": [str(file) for file in files]},
    from_fields=lambda fields: [Path(file) for file in fields["files"]],
)
