"""The values that a brush or a polygon applies to the map, and filters on the terrain that they cover."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from planner.model.terrain import Terrain


@dataclass(frozen=True)
class DangerValue:
    """A danger factor, applied over the existing terrain."""

    factor: float


@dataclass(frozen=True)
class NoGoValue:
    """Marks an area as no-go, or clears the mark."""

    blocked: bool = True


@dataclass(frozen=True)
class SecrecyValue:
    """Marks the terrain of hexes as GM only, or clears the mark."""

    secret: bool = True


type BrushValue = Terrain | DangerValue | NoGoValue | SecrecyValue | None  # None erases the terrain

type Coverage = Literal["everything", "land", "start_terrain"]
type TerrainFilter = Callable[[Terrain | None], bool]  # whether a terrain is painted over


def build_terrain_filter(coverage: Coverage, start_terrain: Terrain | None) -> TerrainFilter | None:
    """Return the filter for `coverage`, or None if it covers everything. The stroke began on `start_terrain`."""
    if coverage == "land":
        return lambda terrain: terrain is not None and not terrain.is_water
    return (lambda terrain: terrain == start_terrain) if coverage == "start_terrain" else None
