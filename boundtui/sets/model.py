"""The sets file as a validated value."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import SetEntry
from boundtui.sets.prose import PROSE

VERSION = 1
MOST_ENTRIES = 5000
MOST_PATTERNS = 500


def _listed(value: object) -> object:
    """A lone string is a list of one."""
    if isinstance(value, str):
        return (value,)
    return tuple(value) if isinstance(value, list) else value


def _valid_entries(texts: tuple[str, ...]) -> tuple[str, ...]:
    if len(texts) > MOST_ENTRIES:
        raise ValueError(f"has more than {MOST_ENTRIES:,} entries; name folders instead of their files")
    patterns = 0
    for text in texts:
        try:
            entry = SetEntry(text)
        except ValueError as error:
            raise ValueError(f'has an entry, "{text[:80]}", that {error}') from None
        if not entry.literal:
            patterns += 1
    if patterns > MOST_PATTERNS:
        raise ValueError(f"has more than {MOST_PATTERNS} patterns; name folders instead")
    return texts


def _valid_companions(texts: tuple[str, ...]) -> tuple[str, ...]:
    for entry in map(SetEntry, texts):
        names_files = bool(entry.path) and not entry.folder
        is_allowed = names_files and (entry.literal or entry.path.endswith(PROSE))
        if not entry.negated and not is_allowed:
            raise ValueError(
                f"may hold only literal files, or patterns that end in {', '.join(PROSE)}; "
                f'move "{entry.text}" to "write"'
            )
    return texts


def _not_blank(command: str) -> str:
    if not command.strip():
        raise ValueError("is empty, and would always pass; give a command or remove it")
    return command


Entries = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed, json_schema_input_type=list[str] | str),
    AfterValidator(_valid_entries),
]
_STRICT = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Budget(BaseModel):
    """What `boundtui run` may spend."""

    model_config = _STRICT

    attempts: int = Field(default=1, ge=1)
    minutes: float = Field(default=30, gt=0)


class Sets(BaseModel):
    """What a model may read and change for one ticket."""

    model_config = _STRICT

    json_schema: str = Field(default="", alias="$schema", description="For editors; boundtui ignores it.")
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    ticket: str = ""
    goal: str = ""
    read: Entries = Field(default=(), description="What the model may see.")
    write: Entries = Field(description="What the model may change.")
    frozen: Entries = Field(description="Readable, never writable.")
    scoring_tests: Entries | None = Field(default=None, description="Without this key, every test file scores.")
    max_write_files: int = Field(default=8, ge=1, description="The cap on writable files.")
    companions: Annotated[Entries, AfterValidator(_valid_companions)] = Field(
        default=(), description="Writable and not counted: literal files, or patterns for prose."
    )
    new_tests: Entries = Field(default=(), description="Frozen paths that may gain whole test cases.")
    secrets: Entries = Field(default=(), description="Added to the built-in names; ! takes one out.")
    setup: str = Field(default="", description="A shell command that prepares a workspace for the checks.")
    checks: dict[str, Annotated[str, AfterValidator(_not_blank)]] = Field(
        default_factory=dict, description="Shell commands, by name."
    )
    budget: Budget = Budget()

    @model_validator(mode="after")
    def _names_no_secret(self) -> Self:
        bounds = self.bounds()
        for key in ("read", "write", "companions"):
            for entry in getattr(bounds, key).literals():
                if bounds.is_secret(entry.path_with_slash):
                    raise ValueError(
                        f'"{key}" names {entry.text}, which is a secret; remove it, '
                        f'or if it is none, add "!{entry.text}" to "secrets"'
                    )
        return self

    def bounds(self, sets_path: str | None = None) -> Bounds:
        return Bounds(self.plain(), sets_path)

    def plain(self) -> dict[str, Any]:
        """As JSON, without the keys that were never given."""
        given = self.model_dump(mode="json", by_alias=True, exclude_unset=True)
        return {"version": VERSION} | {key: value for key, value in given.items() if value is not None}
