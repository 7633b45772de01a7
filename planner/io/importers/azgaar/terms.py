"""Converts Azgaar's biome numbers, heights, populations and groups to terrain words and kinds."""

import re
from collections.abc import Sequence
from functools import lru_cache

from planner.io.importers.parsed_map import TerrainTag
from planner.io.importers.visibility import is_flag_set, mentions_secrecy
from planner.io.importers.vocabulary import classify_line, classify_place
from planner.model.features import LineKind, PlaceKind

# Heights run from 0 to 100. Azgaar draws its relief icons by the same thresholds.
SEA_LEVEL = 20
MIN_HILL_HEIGHT = 50
MIN_MOUNTAIN_HEIGHT = 71
MIN_NAVIGABLE_FLUX = 100
DEFAULT_BIOMES = (
    "Marine", "Hot desert", "Cold desert", "Savanna", "Grassland", "Tropical seasonal forest",
    "Temperate deciduous forest", "Tropical rainforest", "Temperate rainforest", "Taiga", "Tundra", "Glacier",
    "Wetland",
)  # fmt: skip
_MIN_POPULATIONS: frozendict[PlaceKind, int] = frozendict({"city": 10_000, "town": 2_000, "village": 300})
_OUTPOST_GROUPS = ("caravanserai", "monastery")  # Azgaar's default burg groups that the vocabulary lacks
DEFAULT_ROUTE_GROUPS = ("roads", "trails", "searoutes")

_OCEAN_TAG, _LAKE_TAG = TerrainTag("Ocean"), TerrainTag("Lake")
WATER_TAGS = frozenset((_OCEAN_TAG, _LAKE_TAG))
CHANNEL_TAG = TerrainTag("Navigable river", "lake")
_SOLID_LAKE_TAGS = frozendict(
    dry=TerrainTag("Dry lake", "salt flat"),
    frozen=TerrainTag("Frozen lake", "snow"),
    lava=TerrainTag("Lava lake", "volcano", blocked=True),
)

RELIEF_WARNING = (
    f"Hills are heights of {MIN_HILL_HEIGHT} and up, and mountains {MIN_MOUNTAIN_HEIGHT} and up, out of 100"
)
BURG_WARNING = "A burg's kind is from its group or else its population: " + ", ".join(
    f"{kind} from {minimum:,}" for kind, minimum in _MIN_POPULATIONS.items()
)


def get_cell_tag(
    biome: int, height: float, lake_type: str | None, biome_names: Sequence[str] = DEFAULT_BIOMES
) -> TerrainTag:
    """Return a cell's terrain. `lake_type` is a lake's subtype, such as "dry"; "" if unknown; None outside lakes."""
    if height < SEA_LEVEL:
        return _OCEAN_TAG if lake_type is None else _SOLID_LAKE_TAGS.get(lake_type, _LAKE_TAG)
    # Land that was raised from the sea by hand can still have the sea's biome.
    name = "Land" if biome == 0 else biome_names[biome] if 0 < biome < len(biome_names) else f"Biome {biome}"
    return _create_tag(
        name, "mountains" if height >= MIN_MOUNTAIN_HEIGHT else "hills" if height >= MIN_HILL_HEIGHT else ""
    )


@lru_cache(maxsize=256)
def _create_tag(name: str, relief: str) -> TerrainTag:
    return TerrainTag(f"{name}, {relief}" if relief else name)


def classify_burg(population: float, group: str = "") -> PlaceKind:
    """Return the kind that `group` names or, if it names none, the kind for `population`."""
    if kind := "outpost" if group.casefold() in _OUTPOST_GROUPS else classify_place(group):
        return kind
    return next((kind for kind, minimum in _MIN_POPULATIONS.items() if population >= minimum), "hamlet")


def classify_route(group: str) -> LineKind:
    """A custom group holds roads, unless its name says otherwise."""
    name = group.removeprefix("route-")  # the prefix of every custom group
    if re.search(r"(?<![a-z])(air|sky) ?(ships?|lines?|lanes?)?(?![a-z])|flight|flying", name, re.IGNORECASE):
        return "skyway"
    return classify_line(name) or "road"


def clean_route_name(name: str) -> str:
    """Return an empty string for Azgaar's placeholder names."""
    return "" if name in ("Unnamed route", "Unnamed route segment") else name


def is_custom_route_group(group: str) -> bool:
    """Return whether `group` is user-made, and its name does not say that its routes cross water on foot."""
    return group not in DEFAULT_ROUTE_GROUPS and not re.search("bridge|causeway|tunnel", group, re.IGNORECASE)


def is_secret(hidden_flag: object, group: str) -> bool:
    return is_flag_set(hidden_flag) or mentions_secrecy(group)


def format_marker_type(marker_type: str) -> str:
    return marker_type.replace("_", " ").replace("-", " ").capitalize()
