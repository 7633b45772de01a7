"""What the simulator reports besides travel and halts. Events hold IDs and numbers; text is formatted last."""

from dataclasses import dataclass
from typing import Literal

from planner.model.base import Point
from planner.model.features import FeatureId
from planner.model.provisions import Resource
from planner.model.transport import ModeId


@dataclass(frozen=True)
class StrainLimitReached:
    traveler: str
    limit: float
    is_past: bool  # already past `limit`, rather than about to pass it


@dataclass(frozen=True)
class Immobilized:
    explanation: str  # from the rules


@dataclass(frozen=True)
class PaceEased:
    pace: str
    cause: StrainLimitReached


@dataclass(frozen=True)
class ExtraHourTravelled:
    remark: str  # the rules' name for an hour past the usual day


@dataclass(frozen=True)
class ShelteredFromWeather:
    pass


@dataclass(frozen=True)
class GroundedByWeather:
    pass


@dataclass(frozen=True)
class FlightLimitReached:
    flyer: str


@dataclass(frozen=True)
class WideWaterAhead:
    pass


@dataclass(frozen=True)
class ShortcutPostponed:
    shortcut_id: FeatureId


@dataclass(frozen=True)
class CampedEarly:
    """The search ended the day before its hours were used."""

    for_safety: bool


@dataclass(frozen=True)
class Lodged:
    place_id: FeatureId
    late_hours: float  # past the usual end of the day; negative if early


@dataclass(frozen=True)
class DayExtended:
    hours: float


@dataclass(frozen=True)
class DepartureAwaited:
    mode_id: ModeId
    clock: float


@dataclass(frozen=True)
class Boarded:
    mode_id: ModeId
    point: Point
    fare: float  # for each member
    hazard: float  # of the whole ride, where the rules give one figure for it


@dataclass(frozen=True)
class VehicleLeft:
    mode_id: ModeId
    point: Point


@dataclass(frozen=True)
class Remounted:
    place_id: FeatureId


@dataclass(frozen=True)
class StealthLost:
    mode_id: ModeId
    miles: float  # from the end of the voyage


@dataclass(frozen=True)
class PacedForDeadline:
    deadline: float


@dataclass(frozen=True)
class StockRanShort:
    resources: tuple[Resource, ...]


@dataclass(frozen=True)
class CheckRolled:
    purpose: Literal["navigate", "forage", "search"]
    traveler: str
    skill: str
    total: int | None  # None if the table gave only the result
    dc: int
    is_success: bool


@dataclass(frozen=True)
class BearingsRegained:
    cause: Literal["check", "road", "river", "lake", "coast", "known place", "obstacle", "missing stop"]


@dataclass(frozen=True)
class Foraged:
    person_days: float


type Event = (
    StrainLimitReached
    | Immobilized
    | PaceEased
    | ExtraHourTravelled
    | ShelteredFromWeather
    | GroundedByWeather
    | FlightLimitReached
    | WideWaterAhead
    | ShortcutPostponed
    | CampedEarly
    | Lodged
    | DayExtended
    | DepartureAwaited
    | Boarded
    | VehicleLeft
    | Remounted
    | StealthLost
    | PacedForDeadline
    | StockRanShort
    | CheckRolled
    | BearingsRegained
    | Foraged
)
