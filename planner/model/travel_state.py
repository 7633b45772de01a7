"""Everything that the simulator needs to continue a trip from a given moment."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Any, NamedTuple

from annotated_types import Ge, Le

from planner.model.base import Model, Point
from planner.model.features import NO_FEATURE, FeatureId
from planner.model.map import Surface
from planner.model.provisions import StockState
from planner.model.terrain import OFF_MAP
from planner.model.transport import ModeId
from planner.model.weather import Weather
from planner.model.wilderness import Disorientation

TIME_EPSILON_HOURS = 1e-7  # times closer than this are equal

Hours = Annotated[float, Ge(0), Le(1e7)]
Amount = Annotated[float, Ge(0)]
StrainByName = frozendict[str, Amount]  # by the name of a member or a vehicle
ParkedVehicles = tuple[tuple[ModeId, Point], ...]  # sorted


@dataclass(frozen=True)
class StrainState(Model):
    taken: StrainByName = frozendict()  # a traveller who is missing has the starting strain on their sheet
    expected: StrainByName = frozendict()  # the mean addition from checks that have not been rolled
    deferred: StrainByName = frozendict()  # charged after enough hours, or at the next halt
    deferred_hours: Hours = 0

    def __hash__(self) -> int:
        """The strain keys the simulator's caches several times a step."""
        return self._hash

    @cached_property
    def _hash(self) -> int:
        return hash((self.taken, self.expected, self.deferred, self.deferred_hours))


@dataclass(frozen=True)
class ModeState(Model):
    """The mode in use, and where the party's other vehicles are."""

    mode_id: ModeId | None = None  # None until the party has set out
    parked: ParkedVehicles = ()


class HourPace(NamedTuple):
    """The pace and the penalties that were fixed at the start of the current hour."""

    requested: str
    actual: str
    penalty_levels: tuple[int, ...]


@dataclass(frozen=True)
class TravelState(Model):
    # Time, in hours since the midnight that begins day 1
    clock: Hours
    day_start: Hours  # when the current day's travel began

    # Position
    point: Point
    inner_point: Point  # just behind `point`, so that on a hex side it is in the hex that was crossed
    surface: Surface = Surface(OFF_MAP)
    miles: Amount = 0
    miles_since_relay: Amount = 0

    # Transport
    modes: ModeState = ModeState()
    is_aboard: bool = False
    line_id: FeatureId = NO_FEATURE  # the line being ridden, if it has a timetable, a wait or a fare
    ride_miles: Amount = 0  # since boarding
    departure_clock: Hours | None = None  # of the vessel being waited for

    strain: StrainState = StrainState()
    hour_pace: HourPace | None = None  # None between hours

    # Wilderness procedures. Each is None where the trip does not use it.
    weather: Weather | None = None  # for the whole day: that of `weather_point`
    weather_point: Point | None = None  # where the day began
    stock: StockState | None = None
    disorientation: Disorientation | None = None  # None unless the party is lost
    navigated_day: Annotated[int, Ge(0)] = 0  # the day of the last navigation check

    # Counters that a night resets
    party_hours: Hours = 0
    crew_hours: tuple[tuple[ModeId, Hours], ...] = ()
    flight_hours: Hours = 0
    mount_hours: Hours = 0  # on the current mounts
    mount_check_count: Annotated[int, Ge(0)] = 0  # the hours for which the current mounts have made their check
    dark_hours: Hours = 0  # travelled at the night's encounter odds
    extension_hours: Hours = 0  # by which today may exceed the usual day
    skips_early_camp: bool = False  # the GM has overruled a camp that was planned by choice

    @property
    def has_travelled_today(self) -> bool:
        return bool(self.party_hours or self.crew_hours)

    @property
    def believed_point(self) -> Point:
        return self.disorientation.to_believed(self.point) if self.disorientation else self.point

    def evolve(self, **changes: Any) -> TravelState:
        return self.apply_changes(changes)

    def apply_changes(self, changes: dict[str, Any]) -> TravelState:
        """Like `dataclasses.replace`, but several times faster: a search makes millions of states."""
        state = object.__new__(TravelState)
        object.__setattr__(state, "__dict__", self.__dict__ | changes)
        return state

    def relocate(self, point: Point) -> TravelState:
        """Return the state of a party that the GM puts down at `point`, out of any vessel, wait or hour."""
        return self.evolve(
            point=point,
            inner_point=point,
            surface=Surface(OFF_MAP),
            modes=ModeState(None, self.modes.parked),
            is_aboard=False,
            line_id=NO_FEATURE,
            departure_clock=None,
            hour_pace=None,
            disorientation=None,
        )
