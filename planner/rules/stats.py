"""Stat schemas: dataclasses that give the type, range, label and default of the keys in a traveler's `stats`."""

import re
from dataclasses import dataclass, fields
from functools import lru_cache
from typing import Annotated, Any, Literal

from annotated_types import Ge, Le
lazy from pydantic_core import core_schema

from planner.model.base import FieldMeta, Model
from planner.model.party import Member, NonNegative, Vehicle
from planner.model.terrain import BIOMES

type Traveler = Member | Vehicle  # anything that takes strain; a vehicle represents its team or crew
type PenaltyLevels = tuple[int, ...]  # each traveler's strain, reduced to the levels that have an effect

Bonus = Annotated[int, Ge(-20), Le(50)]

SPECIAL_SPEEDS = frozendict(climb="climbing_speed", swim="swimming_speed", burrow="burrowing_speed")  # by shortcut kind
_SPECIAL_SPEED_HELP = "In the same units as the speed on foot."
_FAMILIES = sorted({biome.family for biome in BIOMES.values()})
_FAMILY_BY_NAME = frozendict(
    {name.removesuffix("s"): biome.family for name, biome in BIOMES.items()}
    | {family.removesuffix("s"): family for family in _FAMILIES}
    | {"coastal": "coast", "urban": "settlement"}
)


def parse_terrain_families(text: str) -> frozenset[str]:
    """Return the families of the comma-separated biomes or families in `text`; raise ValueError for an unknown one."""
    families = set()
    for name in filter(None, map(str.strip, re.split(r"[,;/&]|\band\b", text.casefold()))):
        if not (family := _FAMILY_BY_NAME.get(name.removesuffix("s"))):
            raise ValueError(f"{name!r} is not a terrain. Choose from {', '.join(_FAMILIES)}")
        families.add(family)
    return frozenset(families)


class _TerrainListField:
    """Marks a string field that `parse_terrain_families` must accept. A file may give a list instead."""

    def __get_pydantic_core_schema__(self, source: Any, handler: Any) -> Any:
        def validate_text(value: object) -> str:
            text = ", ".join(map(str, value)) if isinstance(value, list) else str(value)
            parse_terrain_families(text)
            return text

        return core_schema.no_info_before_validator_function(validate_text, handler(source))


@dataclass(frozen=True)
class StatSchema(Model):
    """Base class of the schemas. Every field has a default. Schemas that share a key must declare it identically."""


@dataclass(frozen=True)
class SharedMemberStats(StatSchema):
    """Stats for saves and shortcuts, which every game uses."""

    con: Annotated[Bonus, FieldMeta("CON bonus", "Added to CON saves.")] = 0
    strength: Annotated[int, Ge(1), Le(50), FieldMeta("Strength", "The score; it sets jumps.")] = 10
    athletics: Annotated[Bonus, FieldMeta("Athletics")] = 0
    height: Annotated[float, Ge(0), Le(100), FieldMeta("Height", "It sets reach in a jump.", "ft")] = 6
    climbing_speed: Annotated[NonNegative, FieldMeta("Climbing speed", _SPECIAL_SPEED_HELP)] = 0
    swimming_speed: Annotated[NonNegative, FieldMeta("Swimming speed", _SPECIAL_SPEED_HELP)] = 0
    burrowing_speed: Annotated[NonNegative, FieldMeta("Burrowing speed", _SPECIAL_SPEED_HELP)] = 0


@dataclass(frozen=True)
class WildernessStats(StatSchema):
    """A member's stats for the wilderness day."""

    survival: Annotated[Bonus, FieldMeta("Survival bonus", "Added to checks to navigate and forage.")] = 0
    survival_level: Annotated[Bonus, FieldMeta("Survival level", "Added to what the party forages.")] = 0
    perception: Annotated[Bonus, FieldMeta("Perception bonus", "Added to checks to search a hex.")] = 0
    favoured_terrain: Annotated[
        str, _TerrainListField(), FieldMeta("Favoured terrain", "A ranger's, such as: forest, swamp.", blank="None")
    ] = ""
    size: Annotated[
        Literal["tiny", "small", "medium", "large", "huge", "gargantuan"] | None,
        FieldMeta("Size", "It sets food and water. A person is usually Medium, and an animal Large.", blank="Usual"),
    ] = None
    cold_weather_gear: Annotated[bool, FieldMeta("Cold-weather gear", "Makes no saves against extreme cold.")] = True
    heat_adapted: Annotated[bool, FieldMeta("Adapted to heat", "Makes no saves against extreme heat.")] = False


@dataclass(frozen=True)
class SharedVehicleStats(StatSchema):
    con: Annotated[Bonus, FieldMeta("CON bonus", "Of its team or crew.")] = 0
    oared: Annotated[bool, FieldMeta("Has oars", "A calm or a headwind does not slow it.")] = False
    towed: Annotated[bool, FieldMeta("Has draft animals", "They tow it upstream, as the party's own do.")] = False


def read_stats[Schema: StatSchema](schema: type[Schema], traveler: Traveler) -> Schema:
    """Return the stats of `traveler` that `schema` declares, with its defaults for those that are unset."""
    stats = _build_stats(schema, traveler.stats)  # type: ignore[arg-type]
    assert isinstance(stats, schema)
    return stats


@lru_cache(maxsize=4096)
def _build_stats(schema: type[StatSchema], stats: frozendict[str, object]) -> StatSchema:
    return schema(**{field.name: stats[field.name] for field in fields(schema) if field.name in stats})
