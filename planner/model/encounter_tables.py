"""Encounter tables, and the conditions under which each applies."""

import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Le, MaxLen, MinLen

from planner.bundled import RESOURCES_DIRECTORY
from planner.model.base import FieldMeta, Model
from planner.model.terrain import Terrain
from planner.model.trip import TransportType

MAX_ROWS = 2000
MAX_TEXT = 10_000
PatrolStatus = Literal["civilized", "wild"]
Light = Literal["day", "night"]
Weight = Annotated[int, Ge(0), Le(1_000_000)]


class EncounterContext(NamedTuple):
    """The circumstances that determine which tables apply to a check."""

    terrain: Terrain
    land: PatrolStatus
    light: Light
    transport: TransportType
    on_road: bool


@dataclass(frozen=True)
class Outcome(Model):
    text: Annotated[str, MinLen(1), MaxLen(MAX_TEXT)]  # dice expressions, such as 2d6, are rolled
    weight: Weight = 1


@dataclass(frozen=True)
class EncounterTable(Model):
    name: Annotated[str, MaxLen(200), FieldMeta("Name")]
    outcomes: Annotated[tuple[Outcome, ...], MaxLen(MAX_ROWS)] = ()
    biomes: tuple[str, ...] = ()  # biomes or biome families; empty matches all
    transports: tuple[TransportType, ...] = ("ground",)  # empty matches all
    land: Annotated[
        PatrolStatus | None, FieldMeta("Land", "Civilized land is within a patrol's range.", blank="Any")
    ] = None
    light: Annotated[Light | None, FieldMeta("Time", blank="Day and night")] = None
    roads_only: Annotated[bool, FieldMeta("Only on roads and trails")] = False
    share: Annotated[int, Ge(0), Le(100), FieldMeta("Share", "How often it is used, beside the others that fit.")] = 1
    alone: Annotated[
        bool, FieldMeta("Use instead of the others", "Where it fits, tables without this are not used.")
    ] = False

    def matches(self, context: EncounterContext) -> bool:
        terrain = context.terrain
        return (
            (not self.biomes or terrain.biome in self.biomes or terrain.family in self.biomes)
            and (not self.transports or context.transport in self.transports)
            and self.land in (None, context.land)
            and self.light in (None, context.light)
            and (context.on_road or not self.roads_only)
        )


def find_matching_tables(tables: tuple[EncounterTable, ...], context: EncounterContext) -> list[EncounterTable]:
    """Return the non-empty tables that apply; if any of them is marked `alone`, only those."""
    usable = [
        table
        for table in tables
        if table.share and table.matches(context) and any(outcome.weight for outcome in table.outcomes)
    ]
    return [table for table in usable if table.alone] or usable


@cache
def load_default_tables() -> tuple[EncounterTable, ...]:
    """Load the bundled tables."""
    tables = []
    for name, entry in tomllib.loads((RESOURCES_DIRECTORY / "encounters.toml").read_text(encoding="utf-8")).items():
        outcomes = tuple(Outcome(text, weight) for weight, text in entry.pop("outcomes"))
        list_fields = {key: tuple(value) for key, value in entry.items() if isinstance(value, list)}
        tables.append(EncounterTable(name, outcomes, **entry | list_fields))
    return tuple(tables)
