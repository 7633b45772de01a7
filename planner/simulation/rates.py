"""The speed of travel on a segment, under one day's season and weather."""

from functools import cache
from typing import NamedTuple

from planner.model.clock import format_duration
from planner.model.map import IDEAL_SURFACE, Map, Surface
from planner.model.route import RouteSegment
from planner.model.weather import Weather, WindAngle
from planner.rules.modes import Mode
from planner.rules.shortcuts import evaluate_shortcut
from planner.rules.stats import PenaltyLevels
from planner.rules.travel_model import TravelModel, TravelRate
from planner.rules.wilderness import WeatherEffect


class SegmentTiming(NamedTuple):
    rate: TravelRate
    miles: float
    hours: float


class DayRates:
    """`bad_weather_factor`, for a day that the GM marked as bad, multiplies every speed but a scheduled vessel's.

    Where it or `weather` leaves no speed, the party stays in shelter.
    """

    def __init__(
        self, world: Map, travel_model: TravelModel, bad_weather_factor: float, weather: Weather | None
    ) -> None:
        self._world, self._travel_model = world, travel_model
        self._bad_weather_factor, self._weather = bad_weather_factor, weather
        self.get_rate = cache(self._compute_rate)
        self.weatherbound_mode_ids = frozenset(mode.id for mode in travel_model.modes if self._is_weatherbound(mode))

    def _is_weatherbound(self, mode: Mode) -> bool:
        if self._weather and self._get_weather_effect(mode).speed_factor == 0:
            return True
        return self._bad_weather_factor == 0 and not mode.is_scheduled

    def is_grounded(self, mode: Mode) -> bool:
        return self._weather is not None and self._get_weather_effect(mode).is_grounded

    def time_segment(
        self, segment: RouteSegment, mode: Mode, pace: str, levels: PenaltyLevels, is_late: bool
    ) -> SegmentTiming:
        """A crossing and a shortcut have their own duration; `pace` then sets only the strain."""
        if self._weather and mode.transport == "ship":
            wind_angle = self._weather.get_wind_angle(self._world.geometry.compute_bearing(segment.start, segment.end))
            rate = self.get_rate(mode, pace, levels, get_rated_surface(segment), is_late, wind_angle)
        else:
            rate = self.get_rate(mode, pace, levels, get_rated_surface(segment), is_late)
        if segment.kind not in ("crossing", "shortcut"):
            return SegmentTiming(rate, segment.miles, segment.miles / rate.mph if rate.mph else float("inf"))
        travel_model, fraction = self._travel_model, segment.span[1] - segment.span[0]
        if segment.kind == "crossing":
            barrier = self._world.get_line(segment.feature_id)
            hours = travel_model.get_crossing_hours(barrier, mode)
            source = (
                travel_model.rules.parameters["day.river"].source_suffix if barrier.crossing_minutes is None else ""
            )
            explanation = f"Crossing {barrier.name or 'a river'}: {format_duration(min(hours, 1e9))}{source}"
            return SegmentTiming(rate._replace(explanation=explanation), 0, hours * fraction)
        shortcut = self._world.get_shortcut(segment.feature_id)
        traversal = evaluate_shortcut(travel_model, mode, shortcut, segment.miles / fraction)
        checks = traversal.checks if segment.span[0] == 0 else ()  # they are made on setting out
        rate = TravelRate(rate.pace, 0, traversal.explanation, checks=checks, remarks=traversal.stakes)
        return SegmentTiming(rate, traversal.miles * fraction, traversal.hours * fraction)

    def _compute_rate(
        self,
        mode: Mode,
        pace: str,
        levels: PenaltyLevels,
        surface: Surface,
        is_late: bool,
        wind_angle: WindAngle = "tailwind",
    ) -> TravelRate:
        rate = self._travel_model.get_rate(mode, pace, levels, surface, is_late)
        if self._weather:
            effect = self._get_weather_effect(mode, wind_angle)
            rate = rate.scale(effect.speed_factor or 1, effect.cause, is_house=bool(effect.source_suffix))
        return rate if mode.is_scheduled else rate.scale(self._bad_weather_factor or 1, "bad weather")

    def _get_weather_effect(self, mode: Mode, wind_angle: WindAngle = "tailwind") -> WeatherEffect:
        assert self._weather
        return self._travel_model.wilderness.get_weather_effect(self._weather, mode, wind_angle)


def get_rated_surface(segment: RouteSegment) -> Surface:
    """Return the surface that sets the pace and strain on `segment`."""
    return IDEAL_SURFACE if segment.kind in ("crossing", "shortcut") else segment.surface
