"""What the GM asks for: where to, who goes, when, and how."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal

from annotated_types import Ge, Le, MaxLen

from planner.model.avoidance import Avoidance as Avoidance
from planner.model.base import FieldMeta, MinuteOfDay, Model, Point
from planner.model.calendar import Date
from planner.model.clock import get_day, round_to_minutes
from planner.model.map import Map
from planner.model.play import PlaySession
from planner.model.rolls import Rolls
from planner.model.schedule import ScheduleOptions
from planner.model.terrain import Season
from planner.model.transport import TransportType as TransportType
from planner.model.travel_state import TravelState
from planner.model.wilderness import WildernessOptions

Goal = Literal["fastest", "safest"]
Day = Annotated[int, Ge(1), Le(100_000)]
DayHours = Annotated[float, Ge(0.5), Le(24)]

_DEPARTURE_TOLERANCE_HOURS = 1 / 60  # a departure is given to the minute
_CHECK_INTERVAL_LABELS = frozendict(
    {60: "Hour", 90: "90 minutes", 120: "2 hours", 240: "4-hour watch", 480: "8 hours", 1440: "Day"}
)


@dataclass(frozen=True)
class Waypoint(Model):
    """A stop, with the settings of the leg that leads to it."""

    point: Point
    drawn: Annotated[bool, FieldMeta("Drawn by hand", "Go as drawn, rather than by the best way.")] = False
    shape_points: tuple[Point, ...] = ()  # the bends of a drawn leg
    pace: Annotated[str | None, FieldMeta("Pace on the way here", blank="The trip's")] = None
    hours: Annotated[DayHours | None, FieldMeta("Hours a day on the way here", unit="h", blank="The trip's")] = None
    stay_days: Annotated[int, Ge(0), Le(3650), FieldMeta("Stay here", unit="days")] = 0
    stay_hours: Annotated[float, Ge(0), Le(240), FieldMeta("and", unit="h")] = 0


@dataclass(frozen=True)
class Conditions(Model):
    """Settings for a whole trip. The field names are also the keys of `--set`; a game ignores those it lacks."""

    season: Annotated[Season, FieldMeta("Season")] = "summer"
    transports: tuple[TransportType, ...] = ("ground",)
    encounter_model: Annotated[
        Literal["patrols", "daylight"],
        FieldMeta("Encounter odds", "Patrols: land near settlements is safer. Daylight: days are safer than nights."),
    ] = "patrols"
    encounter_frequency: Annotated[
        float,
        Ge(0),
        Le(10),
        FieldMeta("Encounter frequency", "A house rule: 0.5 makes encounters half as frequent, and 2 twice.", "×"),
    ] = 1
    check_minutes: Annotated[
        Literal[60, 90, 120, 240, 480, 1440] | None,
        FieldMeta(
            "Encounter check every",
            "How often you roll. The odds stay the same.",
            blank="By the rules",
            option_labels=_CHECK_INTERVAL_LABELS,
        ),
    ] = None
    infiltrating: Annotated[bool, FieldMeta("Infiltrating", "Nobody may hurry.")] = False
    fatigue_slows: Annotated[bool, FieldMeta("Fatigue slows", "Each point of fatigue lowers a traveller’s speed.")] = (
        False
    )
    bad_weather: Annotated[
        tuple[Day, ...], FieldMeta("Days of bad weather", "Nobody soars on these days.", blank="None")
    ] = ()
    poor_visibility: Annotated[
        bool, FieldMeta("Fog hides a stealthy boat", "Otherwise it is seen as it nears the end of its voyage.")
    ] = False


@dataclass(frozen=True)
class Trip(Model):
    waypoints: Annotated[tuple[Waypoint, ...], MaxLen(1000)] = ()
    name: str = ""  # when empty, it goes by its ends
    party: str = ""  # when empty, the campaign's first
    pace: str = "normal"
    goal: Goal = "fastest"
    depart_day: Day = 1
    depart_minute: MinuteOfDay = 8 * 60
    hours: DayHours = 8
    conditions: Conditions = Conditions()
    schedule: ScheduleOptions = ScheduleOptions()
    date: Date | None = None  # of day 1. With one, the calendar sets the season, whatever the conditions say
    weather_speed: Annotated[
        int, Ge(0), Le(100), FieldMeta("Speed in bad weather", "A house rule. At 0 the party sits it out.", "%")
    ] = 100
    keeps_to_roads: Annotated[
        bool, FieldMeta("Keep to roads", "Take the route with the fewest miles off roads and trails.")
    ] = False
    avoid: Annotated[tuple[Avoidance, ...], MaxLen(1000)] = ()
    wilderness: WildernessOptions = WildernessOptions()
    inherited_state: TravelState | None = None  # the party's at the end of its earlier play, on the same clock
    rolls: Rolls = Rolls()
    # In play, the waypoints are what is left: the first is where the party believes that it stands.
    play: PlaySession | None = None
    original_waypoints: tuple[Waypoint, ...] = ()  # the waypoints as they were when play began

    @property
    def departure(self) -> float:
        """On the clock: hours since the midnight that begins day 1. For a trip in play, the present."""
        return self.play.state.clock if self.play else (self.depart_day - 1) * 24 + self.depart_minute / 60

    @property
    def initial_state(self) -> TravelState:
        """The state at the first waypoint, from which the trip is planned. A lost party is not really there."""
        point, departure, inherited = self.waypoints[0].point, self.departure, self.inherited_state
        if self.play:
            state = self.play.as_believed.state
            return state if state.point == point else state.relocate(point)
        if inherited is None or departure < inherited.clock - _DEPARTURE_TOLERANCE_HOURS:
            return TravelState(departure, departure, point, point)
        return inherited.relocate(point).evolve(clock=departure, miles=0)

    @property
    def true_state(self) -> TravelState:
        return self.play.state if self.play and self.play.state.disorientation else self.initial_state

    def with_departure(self, clock: float) -> Trip:
        day, minute = divmod(round_to_minutes(clock), 24 * 60)
        return replace(self, depart_day=day + 1, depart_minute=minute)

    def reset_play(self) -> Trip:
        """As it was before play began."""
        return replace(self, waypoints=self.original_waypoints, play=None, original_waypoints=()) if self.play else self

    def without_secrets(self) -> Trip:
        play = self.play and self.play.without_secrets()
        return replace(self, avoid=(), rolls=Rolls(), play=play, original_waypoints=self.original_waypoints[:1])

    def without_future_weather(self) -> Trip:
        """Return the trip in fair weather, but for the days of bad weather that play has reached."""
        today = get_day(self.departure) if self.play else 0
        conditions = replace(
            self.conditions, bad_weather=tuple(day for day in self.conditions.bad_weather if day <= today)
        )
        return replace(self, conditions=conditions, wilderness=replace(self.wilderness, weather=False))

    def reverse(self) -> Trip:
        """The way back. Stays keep to their stops, and other settings to their legs."""
        stops = self.reset_play().waypoints[::-1]
        legs = (Waypoint((0, 0)), *stops)  # no leg leads to the first stop
        waypoints = tuple(
            replace(stop, drawn=leg.drawn, shape_points=leg.shape_points[::-1], pace=leg.pace, hours=leg.hours)
            for stop, leg in zip(stops, legs, strict=False)
        )
        return replace(self.reset_play(), waypoints=waypoints, rolls=Rolls())


def format_trip_title(world: Map, trip: Trip) -> str:
    if trip.name or not trip.waypoints:
        return trip.name or "New trip"
    start, end = (
        world.format_reference(stop.point)
        for stop in ((trip.original_waypoints or trip.waypoints)[0], trip.waypoints[-1])
    )
    return f"{start} → {end if len(trip.waypoints) > 1 else '…'}"
