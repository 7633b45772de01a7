"""Party files, and the preset parties, members and vehicles that ship in the same format."""

import re
from dataclasses import make_dataclass, replace
from functools import cache
from pathlib import Path
from types import GenericAlias
from typing import Annotated, Any

from annotated_types import MaxLen
lazy import tomlkit

from planner.bundled import RESOURCES_DIRECTORY
from planner.errors import InvalidInputError
from planner.io.disk import read_bytes, write_bytes
from planner.io.text import decode_text
from planner.io.validation import validate_as
from planner.model.base import Model
from planner.model.campaign import Campaign
from planner.model.party import MAX_MEMBERS, MAX_VEHICLES, Member, Name, Party, Vehicle
from planner.rules.sheets import flatten_traveler, from_sheet, get_non_default_values, get_sheet_type, to_sheet
from planner.rules.stats import Traveler
from planner.rules.typed_toml import normalize_keys, parse_toml

_MAX_BYTES = 1_000_000
_TABLE_FIELDS = frozendict(member="members", vehicle="vehicles")  # TOML table name to field of `Party`
_PRESET_DIRECTORY = RESOURCES_DIRECTORY / "parties"


def is_party_file(path: Path) -> bool:
    """Distinguish a party file from a rules file without parsing, so that syntax errors are reported as a party's."""
    text = decode_text(read_bytes(path, limit=_MAX_BYTES))
    return bool(re.search(r"^[ \t\[]*(member|vehicle\]\])", text, re.IGNORECASE | re.MULTILINE))


def load_party(path: Path) -> Party:
    text = decode_text(read_bytes(path, limit=_MAX_BYTES))
    try:
        data = normalize_keys({_TABLE_FIELDS.get(key, key): value for key, value in parse_toml(text).items()})
        data |= {field: _normalize_entries(data[field]) for field in _TABLE_FIELDS.values() if field in data}
        party = _build_party({"name": path.stem, **data})
        party.validate()
    except InvalidInputError as error:
        raise InvalidInputError(f"{path.name}: {error}") from None
    return party


def save_party(party: Party, path: Path) -> None:
    tables = {table: [*map(_serialize_traveler, getattr(party, field))] for table, field in _TABLE_FIELDS.items()}
    document = {"name": party.name} | {table: entries for table, entries in tables.items() if entries}
    write_bytes(path, tomlkit.dumps(document).encode())


def validate_party_stats(campaign: Campaign) -> Campaign:
    """Check the stats of every party against the games' schemas, and return `campaign` with them in their types."""
    parties = (
        _build_party(
            {"name": party.name}
            | {field: [*map(flatten_traveler, getattr(party, field))] for field in _TABLE_FIELDS.values()}
        )
        for party in campaign.parties
    )
    return replace(campaign, parties=tuple(parties))


@cache
def load_preset_parties() -> tuple[Party, ...]:
    """Return the preset parties."""
    return tuple(load_party(path) for path in sorted(_PRESET_DIRECTORY.glob("*.toml")) if path.stem != "roster")


@cache
def load_roster() -> Party:
    """Return the preset members and vehicles, which the editor adds one at a time."""
    return load_party(_PRESET_DIRECTORY / "roster.toml")


def _build_party(data: dict[str, Any]) -> Party:
    """Validate `data`, in which each member and vehicle is a flat mapping of common fields and stats."""
    document = validate_as(_get_document_type(), data)
    return Party(
        document.name,
        tuple(from_sheet(Member, sheet) for sheet in document.members),
        tuple(from_sheet(Vehicle, sheet) for sheet in document.vehicles),
    )


@cache
def _get_document_type() -> type[Any]:
    def annotate_sheets(sheet_type: Any, max_count: int) -> Any:
        return Annotated[GenericAlias(tuple, (sheet_type, ...)), MaxLen(max_count)]

    declarations: list[Any] = [
        ("name", Name),
        ("members", annotate_sheets(get_sheet_type(Member), MAX_MEMBERS), ()),
        ("vehicles", annotate_sheets(get_sheet_type(Vehicle), MAX_VEHICLES), ()),
    ]
    return make_dataclass("PartyDocument", declarations, bases=(Model,), frozen=True)


def _normalize_entries(table: Any) -> Any:
    """Accept [member] for [[member]], and normalize each entry."""
    if not isinstance(table, list | dict):
        return table
    entries = table if isinstance(table, list) else [table]
    return [_normalize_entry(entry) if isinstance(entry, dict) else entry for entry in entries]


def _normalize_entry(entry: dict[str, Any]) -> dict[str, Any]:
    """Accept keys, kinds and sizes in any letter case, and American spelling."""
    entry = normalize_keys({re.sub("(?i)favored", "favoured", key): value for key, value in entry.items()})
    return entry | {key: entry[key].strip().lower() for key in ("kind", "size") if isinstance(entry.get(key), str)}


def _serialize_traveler(traveler: Traveler) -> dict[str, object]:
    return {
        key: int(value) if isinstance(value, float) and value.is_integer() else value
        for key, value in get_non_default_values(to_sheet(traveler)).items()
        if key != "stashed_strain"
    }
