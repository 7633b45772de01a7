"""What every transition reads: the map, the rules and the calendar of one trip, with memoized queries on them."""

import math
from dataclasses import replace
from functools import cache, cached_property, lru_cache

from planner.errors import NoRouteError
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.clock import get_day
from planner.model.features import Place
from planner.model.geometry import PLACE_RADIUS_MILES
from planner.model.map import Surface
from planner.model.provisions import StockState
from planner.model.terrain import OFF_MAP, Season
from planner.model.transport import ModeId
from planner.model.travel_state import TIME_EPSILON_HOURS, StrainState, TravelState
from planner.model.trip import Trip
from planner.model.weather import Weather
from planner.routing.mode_state import resolve_mode_state
from planner.rules.encounters import get_patrol_ranges
from planner.rules.games import get_travel_model
from planner.rules.modes import Mode
from planner.rules.travel_model import TravelModel
from planner.simulation.landmarks import LandmarkIndex
from planner.simulation.rates import DayRates
from planner.simulation.stock import StockModel
from planner.simulation.strain import PaceChoice, StrainModel
from planner.simulation.trip_calendar import TripCalendar
from planner.simulation.weather import WeatherSource

MAX_DAYS = 3650
DAY_COUNTERS = frozendict(
    hour_pace=None,
    party_hours=0,
    crew_hours=(),
    flight_hours=0,
    mount_hours=0,
    mount_check_count=0,
    dark_hours=0,
    extension_hours=0,
    skips_early_camp=False,
)


class SimulationContext:
    """`trip` supplies the calendar and the wilderness options; its waypoints are not read."""

    def __init__(
        self, campaign: Campaign, travel_model: TravelModel, trip: Trip, *, counts_expected: bool = False
    ) -> None:
        world = campaign.map
        self.world, self.travel_model, self.trip, self._provisions = world, travel_model, trip, campaign.provisions
        self.strain_model = StrainModel(travel_model, counts_expected=counts_expected)
        self.modes = {mode.id: mode for mode in travel_model.modes}
        self.varies_by_day = bool(trip.date or trip.conditions.bad_weather)
        self.time_model, self.encounters = travel_model.time_model, travel_model.encounter_model
        self._calendar, self.last_clock = (
            TripCalendar(travel_model.rules.calendar, trip),
            trip.departure + MAX_DAYS * 24,
        )
        self.has_weather = trip.wilderness.weather
        self.weather_source = WeatherSource(world, campaign.weather, self._calendar)
        self.landmarks = LandmarkIndex(world)
        self.pace_limits = {
            pace: limit for pace in travel_model.rules.paces if (limit := travel_model.get_pace_limit(pace))
        }
        self.renewing_rest_hours = min(
            (limit.renewing_rest_hours for limit in self.pace_limits.values()), default=math.inf
        )
        self.may_walk = "ground" in travel_model.conditions.transports
        self._get_rates_under, self._get_rates_on = cache(self._build_rates), cache(self._find_rates)
        self.choose_pace, self._get_day_limits = cache(self._choose_pace), cache(self._compute_day_limits)
        self._snap = lru_cache(maxsize=4096)(world.snap)
        self._find_place_at = lru_cache(maxsize=4096)(world.find_place_at)

    @cached_property
    def stock_model(self) -> StockModel:
        return StockModel(self.travel_model, self._provisions, self.trip.wilderness)

    def resolve_state(self, state: TravelState) -> TravelState:
        """Complete a new or saved state for the current party and map."""
        world, travel_model = self.world, self.travel_model
        surface = state.surface
        if surface.terrain == OFF_MAP:
            surface = world.get_surface(state.point, get_patrol_ranges(travel_model.rules)) or surface
        modes = resolve_mode_state(world, travel_model, state.modes, state.point)
        state = state.evolve(
            surface=surface,
            modes=modes,
            is_aboard=state.is_aboard and modes.mode_id == state.modes.mode_id,
            strain=self.strain_model.resolve_state(state.strain),
            stock=(state.stock or StockState(self.stock_model.capacity)) if self.trip.wilderness.stock else None,
        )
        # A party that carries on from an earlier trip has rested on the nights between the two.
        if night_count := int((state.clock - state.day_start + TIME_EPSILON_HOURS) / 24):
            for _ in range(min(night_count, MAX_DAYS)):
                state = state.evolve(strain=self.strain_model.rest_overnight(state.strain))
            state = state.evolve(day_start=state.clock, weather_point=None, **DAY_COUNTERS)
        return self.sample_weather(state, state.weather_point or state.inner_point)

    def get_mode(self, state: TravelState) -> Mode:
        assert state.modes.mode_id, "the state has not been resolved"
        return self.modes[state.modes.mode_id]

    def get_rates(self, clock: float, weather: Weather | None = None) -> DayRates:
        return self._get_rates_on(get_day(clock) if self.varies_by_day else 1, weather)

    def get_fair_rates(self, clock: float) -> DayRates:
        return self._get_rates_under(self._get_season(get_day(clock)), 1, None)

    @staticmethod
    def get_worked_hours(state: TravelState, mode: Mode) -> float:
        """Return today's hours of whoever does the work in `mode`: a vessel's crew, or else the party."""
        return dict(state.crew_hours).get(mode.id, 0) if mode.is_vessel else state.party_hours

    def get_hours_left(self, state: TravelState, mode: Mode, day_hours: float) -> float:
        """Return how long `mode` can still be used today, on a trip of `day_hours` a day."""
        limit, window = self._get_day_limits(mode.id, day_hours, state.extension_hours)
        return min(limit - self.get_worked_hours(state, mode), state.day_start + window - state.clock)

    def find_camp_place(self, state: TravelState, destination: Point | None = None) -> Place | None:
        """Return the place that a halt is in: one within a mile, unless it is `destination` and not yet reached."""
        world = self.world
        place = None if state.is_aboard else self._find_place_at(state.inner_point)
        if place is None:
            return None
        if world.measure_miles(state.point, self._snap(place.point)) > PLACE_RADIUS_MILES + 1e-6:
            return None
        is_short = destination is not None and world.measure_miles(state.point, destination) > 1e-4
        return None if destination and is_short and self._find_place_at(destination) is place else place

    def _choose_pace(
        self, rates: DayRates, strain: StrainState, mode: Mode, pace: str, surface: Surface, hour_number: int
    ) -> PaceChoice:
        levels = self.strain_model.get_penalty_levels(strain)
        extra = self.travel_model.get_extra_hour_cost(mode, hour_number, levels)
        return self.strain_model.choose_pace(
            strain,
            mode,
            pace,
            lambda name: rates.get_rate(mode, name, levels, surface, extra.uses_extra_hour_speed),
            extra,
        )

    def sample_weather(self, state: TravelState, point: Point) -> TravelState:
        """Give the state's whole day the weather at `point`."""
        if not self.has_weather:
            return state.evolve(weather=None, weather_point=None)
        return state.evolve(
            weather=self.weather_source.get_weather(get_day(state.day_start), point), weather_point=point
        )

    def _compute_day_limits(self, mode_id: ModeId, day_hours: float, extension_hours: float) -> tuple[float, float]:
        """Return the day's hours of work in a mode, and the hours after the day's start within which they must fall."""
        limit, time_model = self.travel_model.get_day_hours(self.modes[mode_id], day_hours), self.time_model
        if limit >= 24:
            return math.inf, math.inf
        window = min(max(limit, time_model.window_hours) + extension_hours, max(limit, time_model.max_day_hours))
        return limit + extension_hours, window

    def _find_rates(self, day: int, weather: Weather | None) -> DayRates:
        bad_weather_factor = self.trip.weather_speed / 100 if self._calendar.has_bad_weather(day) else 1
        return self._get_rates_under(self._get_season(day), bad_weather_factor, weather)

    def _get_season(self, day: int) -> Season:
        return self._calendar.get_season(day) if self.trip.date else self.travel_model.conditions.season

    def _build_rates(self, season: Season, bad_weather_factor: float, weather: Weather | None) -> DayRates:
        model = self.travel_model
        seasonal_model = get_travel_model(model.rules, model.party, replace(model.conditions, season=season))
        return DayRates(self.world, seasonal_model, bad_weather_factor, weather)

    def build_error(self, state: TravelState, reason: str) -> NoRouteError:
        return NoRouteError(f"The party cannot go on from {self.world.get_location_name(state.point)}: {reason}.")


def add_worked_hours(state: TravelState, mode: Mode, hours: float, miles: float) -> dict[str, object]:
    """Return the changes to the state's counters for `hours` of travel by `mode`."""
    if mode.is_vessel:
        crew_hours = dict(state.crew_hours)
        crew_hours[mode.id] = crew_hours.get(mode.id, 0) + hours
        return {"crew_hours": tuple(sorted(crew_hours.items())), "ride_miles": state.ride_miles + miles}
    changes: dict[str, object] = {"party_hours": state.party_hours + hours, "mount_hours": state.mount_hours + hours}
    if mode.transport == "flight":
        changes["flight_hours"] = state.flight_hours + hours
    return changes
