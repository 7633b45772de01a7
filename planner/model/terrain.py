"""Terrain: a biome, a terrain ease (TE) and a ground type, each of which can be derived from the others."""

import re
import tomllib
from dataclasses import dataclass, field
from typing import Annotated, Literal

from annotated_types import Ge, Le

from planner.bundled import RESOURCES_DIRECTORY
from planner.model.base import FieldMeta, Model

Season = Literal["spring", "summer", "autumn", "winter"]
Ground = Literal["normal", "difficult", "unstable"]
TerrainEase = Annotated[int, Ge(0), Le(5)]
Danger = Annotated[float, Ge(0), Le(100)]


@dataclass(frozen=True)
class Biome:
    """One entry of resources/biomes.toml, which explains the fields."""

    te: int
    family: str
    ground: Ground | None = None
    seasons: dict[Season, int] = field(default_factory=dict)
    house: bool = False
    house_seasons: list[Season] = field(default_factory=list)


BIOMES = {
    name: Biome(**entry)
    for name, entry in tomllib.loads((RESOURCES_DIRECTORY / "biomes.toml").read_text(encoding="utf-8")).items()
}


@dataclass(frozen=True)
class Terrain(Model):
    """The GM's tags for an area. A biome or a TE is required, unless it only marks the area as no-go."""

    biome: Annotated[str | None, FieldMeta("Biome", blank="None")] = None
    te: Annotated[TerrainEase | None, FieldMeta("Terrain ease", blank="From the biome")] = None
    ground: Annotated[Ground | None, FieldMeta("Ground", blank="From the TE")] = None
    blocked: Annotated[bool, FieldMeta("No-go", "No route enters it, by land, water or air.")] = False
    name: Annotated[str, FieldMeta("Name", "The GM's own word for it.")] = ""
    colour: str | None = None  # as #rrggbb
    symbol: str | None = None  # a symbol name from resources/styles.toml

    def __post_init__(self) -> None:
        if self.biome is not None and self.biome not in BIOMES:
            raise ValueError(f"{self.biome!r} is not a biome")
        if self.biome is None and self.te is None and not self.blocked:
            raise ValueError("a terrain needs a biome or a TE")
        if self.colour is not None and not re.fullmatch(r"#[0-9a-fA-F]{6}", self.colour):
            raise ValueError(f"{self.colour!r} is not a colour such as #88aa66")

    @property
    def label(self) -> str:
        return self.name or self.biome or ("no-go area" if self.te is None else f"TE{self.te}")

    @property
    def is_bare(self) -> bool:
        """Whether the terrain has neither a biome nor a TE, and so only marks an area as no-go."""
        return self.biome is None and self.te is None

    @property
    def family(self) -> str:
        return BIOMES[self.biome].family if self.biome else ""

    @property
    def is_water(self) -> bool:
        return self.family == "water"

    def get_te(self, season: Season) -> int:
        if self.te is not None or self.biome is None:
            return self.te or 0
        biome = BIOMES[self.biome]
        return biome.seasons.get(season, biome.te)

    def get_ground(self, season: Season) -> Ground:
        if self.ground:
            return self.ground
        te = self.get_te(season)
        if te == 0:
            return (BIOMES[self.biome].ground if self.biome else None) or "unstable"
        return "normal" if te >= 3 else "difficult"


OFF_MAP = Terrain(blocked=True, name="off the map")
