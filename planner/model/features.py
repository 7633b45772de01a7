"""Map features: places, lines and shortcuts."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Literal, get_args

import shapely
from annotated_types import Ge, Le, MinLen

from planner.model.base import FieldMeta, MinuteOfDay, Model, Point
from planner.model.terrain import TerrainEase

PlaceKind = Literal["city", "town", "village", "hamlet", "outpost", "steading", "landmark"]  # largest first
LineKind = Literal["road", "trail", "river", "wall", "cliff", "rail", "skyway", "sea route"]
ShortcutKind = Literal["climb", "swim", "tunnel", "burrow", "jump", "ferry", "portal"]

ROAD_KINDS = ("road", "trail")
BARRIER_KINDS = ("river", "wall", "cliff")
TRANSIT_KINDS = ("rail", "skyway")

FeatureId = Annotated[int, Ge(0)]  # unique within a map, which assigns it
NO_FEATURE = 0

Minutes = Annotated[float, Ge(0), Le(100_000)]
Feet = Annotated[float, Ge(0), Le(1_000_000)]
Name = Annotated[str, FieldMeta("Name")]
Notes = Annotated[str, FieldMeta("GM's notes")]
Secret = Annotated[bool, FieldMeta("GM only", "The players do not know of it.")]


@dataclass(frozen=True, eq=False)
class Feature(Model):
    feature_id: FeatureId = field(default=NO_FEATURE, kw_only=True, compare=False, repr=False)


@dataclass(frozen=True)
class Place(Feature):
    name: Name
    point: Point
    kind: Annotated[PlaceKind, FieldMeta("Kind")] = "landmark"
    patrol_miles: Annotated[
        Annotated[float, Ge(0), Le(10_000)] | None,
        FieldMeta("Patrol range", "Land this near is civilized.", "mi", "Usual for its kind"),
    ] = None
    port: Annotated[bool, FieldMeta("Port", "Ships are boarded and left here.")] = False
    relay: Annotated[bool, FieldMeta("Relay post", "Galloping riders get fresh mounts here.")] = False
    secret: Secret = False
    notes: Notes = ""
    discovered: Annotated[
        bool, FieldMeta("Known to the players", "An undiscovered place becomes known when the party reaches it.")
    ] = True

    @property
    def is_known(self) -> bool:
        """Whether the players' map shows the place: it is neither GM only nor undiscovered."""
        return self.discovered and not self.secret

    @property
    def rank(self) -> int:
        """The index of `kind` in `PlaceKind`; 0 is a city."""
        return get_args(PlaceKind).index(self.kind)

    @property
    def label(self) -> str:
        return self.name or self.kind


@dataclass(frozen=True, eq=False)
class LineFeature(Feature):
    kind: Annotated[LineKind, FieldMeta("Kind")]
    points: Annotated[tuple[Point, ...], MinLen(2)] = field(repr=False)
    name: Name = ""
    # Roads and trails
    te: Annotated[TerrainEase | None, FieldMeta("Terrain ease", blank="Road 5, trail 4")] = None
    # Rivers
    crossing_minutes: Annotated[Minutes | None, FieldMeta("Time to cross", unit="min", blank="Usual")] = None
    impassable: Annotated[bool, FieldMeta("Impassable", "Crossed only by a bridge or a shortcut.")] = False
    navigable: Annotated[bool, FieldMeta("Navigable", "Barges can use it.")] = True
    flow_reversed: Annotated[
        bool, FieldMeta("Reverse the current", "A river flows toward the sea, a lake or a larger river; else as drawn.")
    ] = False
    # Rails and skyways
    wait_minutes: Annotated[Minutes, FieldMeta("Wait to board", unit="min")] = 0
    departures: Annotated[
        tuple[MinuteOfDay, ...], FieldMeta("Departures", "Daily times, from every stop.", blank="At any time")
    ] = ()
    fare: Annotated[float, Ge(0), Le(1e9), FieldMeta("Fare", "For each traveller, each ride.")] = 0
    secret: Secret = False
    notes: Notes = ""

    @property
    def label(self) -> str:
        return self.name or self.kind

    @property
    def is_road(self) -> bool:
        return self.kind in ROAD_KINDS

    @property
    def is_barrier(self) -> bool:
        return self.kind in BARRIER_KINDS

    @property
    def road_te(self) -> int:
        if self.te is not None:
            return self.te
        return 5 if self.kind == "road" else 4

    @cached_property
    def shape(self) -> shapely.LineString:
        return shapely.LineString(self.points)


Difficulty = Literal[
    "difficult", "unstable", "choppy", "low swells", "high swells", "rough", "packed earth", "rubble", "stone"
]
DIFFICULTIES: frozendict[ShortcutKind, tuple[Difficulty, ...]] = frozendict(
    {
        "climb": ("difficult", "unstable"),
        "swim": ("choppy", "low swells", "high swells", "rough"),
        "burrow": ("packed earth", "rubble", "stone"),
        "jump": ("difficult",),
    }
)


@dataclass(frozen=True)
class Shortcut(Feature):
    """A direct link between two points, which ignores the terrain and barriers between them."""

    kind: Annotated[ShortcutKind, FieldMeta("Kind")]
    start: Point
    end: Point
    name: Name = ""
    minutes: Annotated[Minutes | None, FieldMeta("Time", unit="min", blank="From its length")] = None
    feet: Annotated[Feet | None, FieldMeta("Length", "For a jump, the gap.", "ft", "As drawn")] = None
    difficulty: Annotated[Difficulty | None, FieldMeta("Going", blank="Ordinary")] = None
    need: Annotated[str, FieldMeta("Needs", "An ability that every traveller must have.", blank="Nothing")] = ""
    check: Annotated[str, FieldMeta("Check", "What to roll, such as STR (Athletics).", blank="None")] = ""
    dc: Annotated[int, Ge(1), Le(99), FieldMeta("DC")] = 10
    fall_feet: Annotated[Feet, FieldMeta("Fall", "How far a failure drops.", "ft")] = 0
    water_feet: Annotated[Feet, FieldMeta("Water below", "The depth of the water that a fall ends in.", "ft")] = 0
    airless: Annotated[bool, FieldMeta("No air", "Travellers hold their breath.")] = False
    vehicles: Annotated[bool, FieldMeta("Takes land vehicles")] = False
    one_way: Annotated[bool, FieldMeta("One way")] = False
    secret: Secret = False
    notes: Notes = ""

    def __post_init__(self) -> None:
        if self.difficulty and self.difficulty not in DIFFICULTIES.get(self.kind, ()):
            raise ValueError(f"a {self.kind} cannot be {self.difficulty!r}")

    @property
    def shape(self) -> shapely.LineString:
        return shapely.LineString([self.start, self.end])

    @property
    def label(self) -> str:
        return self.name or self.kind
