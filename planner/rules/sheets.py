"""Sheets: flat dataclasses of a traveler's common fields and every game's stats, for forms and party files."""

from collections.abc import Iterable
from dataclasses import field, fields, make_dataclass, replace
from functools import cache
from typing import Any

from planner.model.base import FieldMeta, Model
from planner.model.party import Member, Vehicle
from planner.model.units import format_number
from planner.rules.games import GAMES
from planner.rules.stats import SharedMemberStats, SharedVehicleStats, StatSchema, Traveler, WildernessStats


@cache
def get_sheet_type(traveler_type: type[Traveler]) -> type[Any]:
    """Return the sheet dataclass for `Member` or `Vehicle`. Its annotations drive validation and forms."""
    schemas: Iterable[type[StatSchema]]
    if traveler_type is Member:
        schemas = (*(game.MEMBER_SCHEMA for game in GAMES.values()), SharedMemberStats, WildernessStats)
    else:
        schemas = (*(game.VEHICLE_SCHEMA for game in GAMES.values()), SharedVehicleStats)
    declarations = {
        declared.name: (declared.name, declared.type, field(default=declared.default))
        for owner in (traveler_type, *schemas)
        for declared in fields(owner)
        if declared.name != "stats"
    }
    return make_dataclass(f"{traveler_type.__name__}Sheet", declarations.values(), bases=(Model,), frozen=True)


def flatten_traveler(traveler: Traveler) -> dict[str, Any]:
    """Return the common fields and the stats of `traveler` in one mapping."""
    values = {declared.name: getattr(traveler, declared.name) for declared in fields(traveler)}
    stats = values.pop("stats")
    return {**values, **stats}


def to_sheet(traveler: Traveler) -> Any:
    return get_sheet_type(Member if isinstance(traveler, Member) else Vehicle)(**flatten_traveler(traveler))


def get_non_default_values(sheet: Any) -> dict[str, Any]:
    return {
        declared.name: value
        for declared in fields(sheet)
        if (value := getattr(sheet, declared.name)) != declared.default
    }


def from_sheet[T: (Member, Vehicle)](traveler_type: type[T], sheet: Any) -> T:
    """Build a traveler from `sheet`. Stats at their default are left unset, so equal sheets give equal travelers."""
    return traveler_type(**get_non_default_values(sheet))


def replace_field(traveler: Traveler, key: str, value: object) -> Traveler:
    """Return `traveler` with the common field or stat `key` set to `value`."""
    sheet = replace(to_sheet(traveler), **{key: value})
    return from_sheet(Member, sheet) if isinstance(traveler, Member) else from_sheet(Vehicle, sheet)


def describe_changes(old: Traveler, new: Traveler) -> list[str]:
    """Return "label old → new" for each labeled field or stat that differs."""
    old_sheet, new_sheet, changes = to_sheet(old), to_sheet(new), []
    for declared in fields(new_sheet):
        values = getattr(old_sheet, declared.name), getattr(new_sheet, declared.name)
        metadata = [item for item in getattr(declared.type, "__metadata__", ()) if isinstance(item, FieldMeta)]
        if metadata and values[0] != values[1]:
            changes.append(f"{metadata[-1].label} {' → '.join(_format_value(value, metadata[-1]) for value in values)}")
    return changes


def _format_value(value: object, meta: FieldMeta) -> str:
    if value is None:
        return meta.blank.lower()
    return format_number(value) if isinstance(value, int | float) else str(value)
