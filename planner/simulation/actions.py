"""The simulator's inputs (actions) and outputs (transitions)."""

from typing import Literal, NamedTuple

from planner.model.base import Point
from planner.model.events import BearingsRegained, CheckRolled, Event
from planner.model.features import NO_FEATURE, FeatureId
from planner.model.map import Surface
from planner.model.play import WorkKind
from planner.model.route import RouteSegment
from planner.model.transport import ModeId
from planner.model.travel_state import TravelState
from planner.model.wilderness import Disorientation
from planner.rules.checks import Check
from planner.rules.travel_model import TravelRate

HaltKind = Literal["camp", "stay", "wait", WorkKind]


class LegSettings(NamedTuple):
    pace: str
    day_hours: float
    leg_index: int = 0
    destination: Point | None = None  # on the last leg: no camp is in this place before the party reaches it


class Travel(NamedTuple):
    """Travel along a segment, with whatever changes of mode, waits and camps that requires."""

    segment: RouteSegment
    settings: LegSettings
    water_ahead: tuple[RouteSegment, ...] = ()  # open water that begins here, and that flyers must cross in one day


class ChangeMode(NamedTuple):
    """Take up a mode; for a vessel, wait for it and board."""

    mode_id: ModeId
    line_id: FeatureId = NO_FEATURE
    skipped_departures: int = 0
    landing: tuple[Point, Surface] | None = None  # where passengers step ashore


class Stay(NamedTuple):
    hours: float
    goes_ashore: bool = True
    uses_day_hours: float = 0  # if positive, the stay counts as travel time, up to a day of this many hours


class Camp(NamedTuple):
    """Halt until the next day's start."""

    reason: Event | None = None
    destination: Point | None = None  # as in LegSettings


class ExtendDay(NamedTuple):
    hours: float


class PassPlace(NamedTuple):
    """Marks a place on the route. At a relay post, galloping riders get fresh mounts."""

    place_id: FeatureId
    pace: str


class Work(NamedTuple):
    """Spend travel hours in one place, with whatever camps that requires."""

    kind: WorkKind
    hours: float
    day_hours: float


class Gather(NamedTuple):
    """Add foraged food and water to the stock."""

    person_days: float


class Orient(NamedTuple):
    """Apply the day's navigation check, or a landmark."""

    disorientation: Disorientation | None
    events: tuple[CheckRolled | BearingsRegained, ...]


class ResolveChecks(NamedTuple):
    """Replace the expected cost of the checks made so far with the cost of those that failed."""

    failed: tuple[Check, ...]


type Action = Travel | ChangeMode | Stay | Camp | ExtendDay | PassPlace | Work | Gather | Orient | ResolveChecks


class Travelled(NamedTuple):
    """Travel at one rate along part or all of a segment, within one hour."""

    segment: RouteSegment
    miles: float
    hours: float
    rate: TravelRate
    hazard: float
    checks: tuple[Check, ...]
    starts_hour: bool
    leg_index: int


class Halted(NamedTuple):
    kind: HaltKind
    hours: float
    place_id: FeatureId
    is_night: bool  # whether it includes the night's encounter check
    hazard: float
    checks: tuple[Check, ...] = ()  # for a shortage of food or water


class Transition(NamedTuple):
    state: TravelState
    activity: Travelled | Halted | None = None  # None if no time passed
    events: tuple[Event, ...] = ()
    remainder: Action | None = None  # what is left of the action
