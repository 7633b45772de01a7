"""The choices that a GM makes when importing a map."""

import math
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

from planner.errors import InvalidInputError
from planner.model.hexgrid import Layout

MIN_SCALE_MILES, MAX_SCALE_MILES = 1e-9, 1e6
EARTH_RADIUS_MILES = 3958.8

type LabelOrder = Literal["column-first", "row-first"]
type HexCoordinates = Literal["offset", "axial"]


@dataclass(frozen=True)
class ImportOptions:
    """Import options. Each overrides the file, and has the name of its command-line option."""

    scale: float | None = None  # miles per hex or per coordinate unit
    layout: Layout | None = None
    terrain: Mapping[str, str] = field(default_factory=dict)  # aliases: a word to a biome, "TE2", "no-go" or "none"
    encoding: str | None = None
    numbering: LabelOrder | None = None
    hex_coordinates: HexCoordinates | None = None  # of a hex key's q and r columns
    planet_radius: float | None = None  # in miles; coordinates are then longitude and latitude
    background: str | None = None  # the terrain of ground that no polygon covers; takes the values of an alias

    def __post_init__(self) -> None:
        if self.scale is not None and self.planet_radius is not None:
            raise InvalidInputError("Give either --scale, for a flat map, or --planet-radius, for a globe, not both.")


def convert_radius_to_scale(radius_miles: float) -> float:
    """Return the miles per degree of latitude."""
    if not MIN_SCALE_MILES <= math.radians(radius_miles) <= MAX_SCALE_MILES:
        raise InvalidInputError(
            f"A radius of {radius_miles:g} miles is out of range. "
            f"Give --planet-radius a number above 0, such as the Earth's {EARTH_RADIUS_MILES:g}."
        )
    return math.radians(radius_miles)


def check_scale(scale: float) -> float:
    if not MIN_SCALE_MILES <= scale <= MAX_SCALE_MILES:
        raise InvalidInputError(f"A scale of {scale:g} miles makes no sense. Give --scale a number above 0, such as 6.")
    return scale
