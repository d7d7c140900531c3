"""What a valid sets file holds. Pydantic is slow to import, so only `sets/validation.py` loads this for a verdict."""

import re
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    ValidationInfo,
    model_validator,
)

from boundtui.sets.bounds import Bounds
from boundtui.sets.entries import SetEntry
from boundtui.sets.model import DEFAULT_CAP, VERSION, RunBudget, TeamSets
from boundtui.sets.prose import PROSE

MOST_ENTRIES = 5000
MOST_PATTERNS = 500

# A name, perhaps options, the key's type, the key, perhaps a comment. ssh-keygen judges the rest.
_KEY_TYPE = r"(?:ssh|ecdsa|sk)-\S+"
_SIGNER = re.compile(rf"(?!#|{_KEY_TYPE} AAAA)\S.*[ \t]{_KEY_TYPE}[ \t]+AAAA[A-Za-z0-9+/=]+(?:[ \t].*)?")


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


def _valid_signers(lines: tuple[str, ...]) -> tuple[str, ...]:
    for number, line in enumerate(lines, start=1):
        if not _SIGNER.fullmatch(line.strip()):  # never quoted: it may be a private key, pasted by mistake
            raise ValueError(
                f"has a line, number {number}, that is no signer; "
                'give a name and then the text of a .pub file, as in "lead ssh-ed25519 AAAA..."'
            )
    return lines


Entries = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed, json_schema_input_type=list[str] | str),
    AfterValidator(_valid_entries),
]
Signers = Annotated[
    tuple[str, ...],
    BeforeValidator(_listed, json_schema_input_type=list[str] | str),
    AfterValidator(_valid_signers),
]
_STRICT = ConfigDict(frozen=True, extra="forbid", strict=True, allow_inf_nan=False)


class Budget(BaseModel):
    """What `boundtui run` may spend."""

    model_config = _STRICT

    attempts: int = Field(default=RunBudget().attempts, ge=1)
    minutes: float = Field(default=RunBudget().minutes, gt=0)


class SharedSchema(BaseModel):
    """The keys that a ticket's sets and the team's sets both take."""

    model_config = _STRICT

    json_schema: str = Field(default="", alias="$schema", description="For editors; boundtui ignores it.")
    version: int = Field(default=VERSION, ge=1, le=VERSION)
    read: Entries = Field(default=(), description="What the model may see.")
    frozen: Entries = Field(default=(), description="Readable, never writable.")
    scoring_tests: Entries | None = Field(default=None, description="Without this key, every test file scores.")
    max_write_files: int = Field(default=DEFAULT_CAP, ge=1, description="The cap on writable files.")
    companions: Annotated[Entries, AfterValidator(_valid_companions)] = Field(
        default=(), description="Writable and not counted: literal files, or patterns for prose."
    )
    new_tests: Entries = Field(default=(), description="Frozen paths that may gain whole test cases.")
    extend_tests: Entries = Field(default=(), description="Frozen paths that may grow but never alter.")
    secrets: Entries = Field(default=(), description="Added to the built-in names; ! takes one out.")
    setup: str = Field(default="", description="A shell command that prepares a workspace for the checks.")
    checks: dict[str, Annotated[str, AfterValidator(_not_blank)]] = Field(
        default_factory=dict, description="Shell commands, by name."
    )
    budget: Budget = Budget()

    def plain(self) -> dict[str, Any]:
        """As JSON, without the keys that were never given."""
        return self.model_dump(mode="json", by_alias=True, exclude_unset=True, exclude_none=True)


class TeamSchema(SharedSchema):
    """What every ticket of a repository shares."""

    strict: bool = Field(default=False, description="In bounds with a high finding is D_SUSPECT, as with --strict.")
    signers: Signers = Field(default=(), description="Who may sign: lines of OpenSSH's allowed-signers format.")

    @model_validator(mode="after")
    def _names_no_secret(self) -> Self:
        _refuse_named_secrets(Bounds(self.plain()))
        return self


class TicketSchema(SharedSchema):
    """What a model may read and change for one ticket."""

    ticket: str = ""
    goal: str = ""
    write: Entries = Field(description="What the model may change.")

    @model_validator(mode="after")
    def _is_whole_with_the_team(self, info: ValidationInfo) -> Self:
        team: TeamSets | None = info.context
        if team:
            TicketSchema.model_validate(team.beneath(self.plain()))
        elif "frozen" not in self.model_fields_set:
            raise ValueError('the key "frozen" is missing; add "frozen": [...]')
        else:
            _refuse_named_secrets(Bounds(self.plain()))
        return self


def _refuse_named_secrets(bounds: Bounds) -> None:
    for key in ("read", "write", "companions"):
        for entry in getattr(bounds, key).literals():
            if bounds.is_secret(entry.path_with_slash):
                raise ValueError(
                    f'"{key}" names {entry.text}, which is a secret; remove it, '
                    f'or if it is none, add "!{entry.text}" to "secrets"'
                )
