"""Generates weather as a pure function of a seed, a day, a season and a position.

Four independent fields of Gaussian value noise, over two axes of distance and one of time, drift eastward. Each is
normalized to a standard normal variate at every point, so the long-run rates are exactly those of the climate table.
"""

import math
import struct
import tomllib
from functools import cache, lru_cache
from hashlib import blake2b
from statistics import NormalDist
from typing import NamedTuple, get_args

from planner.bundled import RESOURCES_DIRECTORY
from planner.model.base import Point
from planner.model.map import Map
from planner.model.terrain import OFF_MAP, Season, Terrain
from planner.model.weather import Sky, Temperature, Weather, WeatherSettings, Wind
from planner.simulation.trip_calendar import TripCalendar

_CELL_MILES, _CELL_DAYS, _DRIFT_MILES_PER_DAY = 250, 2, 35
_FAHRENHEIT_DEVIATION = 9
_FREEZING_FAHRENHEIT = 34  # a daytime temperature below which precipitation is snow
_TEMPERATURE_LIMITS: tuple[tuple[float, Temperature], ...] = (
    (0, "extreme cold"),
    (45, "cold"),
    (85, "mild"),
    (100, "hot"),
    (math.inf, "extreme heat"),
)
_CALM_FRACTION, _STRONG_WIND_FRACTION = 0.10, 0.10  # of the days with no storm
_CLOUD_FRACTION = 0.8  # cloudy days for each day of precipitation
_PREVAILING_WIND, _WIND_DEVIATION = 6, 1.8  # in compass points; 6 is west
_NORMAL = NormalDist()
_SEASONS = get_args(Season)


class Climate(NamedTuple):
    """One entry of resources/climates.toml, which explains the fields."""

    fahrenheit: list[float]
    precipitation: list[float]
    severe: float
    fog: float


class WeatherSource:
    """The weather on a trip's days: the GM's override if there is one, and otherwise generated."""

    def __init__(self, world: Map, settings: WeatherSettings, calendar: TripCalendar) -> None:
        self._world, self._seed, self._calendar = world, settings.seed, calendar
        self._overrides = {override.day_index: override.weather for override in settings.overrides}
        self._miles_per_unit = world.geometry.get_miles_per_unit()
        self._get_terrain = lru_cache(maxsize=4096)(world.get_terrain)

    def reseed(self, seed: int) -> None:
        self._seed = seed

    def get_weather(self, day: int, point: Point, terrain: Terrain | None = None) -> Weather:
        """`terrain` defaults to the map's at `point`."""
        day_index = self._calendar.to_day_index(day)
        if override := self._overrides.get(day_index):
            return override
        miles = point[0] * self._miles_per_unit, point[1] * self._miles_per_unit
        climate = get_climate(terrain or self._get_terrain(point) or OFF_MAP)
        return generate_weather(self._seed, day_index, self._calendar.get_season(day), miles, climate)


def get_climate(terrain: Terrain) -> Climate:
    climates = _load_climates()
    return climates.get(terrain.biome or "") or climates.get(terrain.family) or climates["temperate"]


def generate_weather(seed: int, day_index: int, season: Season, miles: Point, climate: Climate) -> Weather:
    """`miles` is the position, in miles from the map's origin."""
    moisture, heat, wind_speed, wind_direction = _sample_noise(
        seed,
        (miles[0] - _DRIFT_MILES_PER_DAY * day_index) / _CELL_MILES,
        miles[1] / _CELL_MILES,
        day_index / _CELL_DAYS,
    )
    season_index = _SEASONS.index(season)
    fahrenheit = climate.fahrenheit[season_index] + _FAHRENHEIT_DEVIATION * heat
    temperature = next(name for limit, name in _TEMPERATURE_LIMITS if fahrenheit <= limit)
    sky = _choose_sky(_NORMAL.cdf(moisture), climate, season_index, is_freezing=fahrenheit < _FREEZING_FAHRENHEIT)
    wind_quantile = _NORMAL.cdf(wind_speed)
    wind: Wind = "breeze"
    if sky in ("storm", "blizzard") or (sky != "fog" and wind_quantile > 1 - _STRONG_WIND_FRACTION):
        wind = "strong"
    elif wind_quantile < _CALM_FRACTION:
        wind = "calm"
    return Weather(sky, temperature, wind, round(_PREVAILING_WIND + _WIND_DEVIATION * wind_direction) % 8)


def _choose_sky(quantile: float, climate: Climate, season_index: int, *, is_freezing: bool) -> Sky:
    """The lowest `quantile` is the wettest, so a storm lies within rain, and rain within cloud."""
    precipitation = climate.precipitation[season_index]
    if quantile < precipitation * climate.severe:
        return "blizzard" if is_freezing else "storm"
    if quantile < precipitation:
        return "snow" if is_freezing else "rain"
    if quantile < precipitation + climate.fog:
        return "fog"
    return "cloud" if quantile < precipitation * (1 + _CLOUD_FRACTION) + climate.fog else "clear"


def _sample_noise(seed: int, x: float, y: float, time: float) -> tuple[float, float, float, float]:
    """Interpolate the eight surrounding lattice points trilinearly, and restore unit variance."""
    first = second = third = fourth = variance = 0.0
    for cell_x, weight_x in _list_weights(x):
        for cell_y, weight_y in _list_weights(y):
            for cell_time, weight_time in _list_weights(time):
                weight, values = weight_x * weight_y * weight_time, _get_lattice_values(seed, cell_x, cell_y, cell_time)
                first, second = first + weight * values[0], second + weight * values[1]
                third, fourth = third + weight * values[2], fourth + weight * values[3]
                variance += weight * weight
    deviation = math.sqrt(variance)
    return first / deviation, second / deviation, third / deviation, fourth / deviation


def _list_weights(coordinate: float) -> tuple[tuple[int, float], tuple[int, float]]:
    cell = math.floor(coordinate)
    return (cell, 1 - coordinate + cell), (cell + 1, coordinate - cell)


@lru_cache(maxsize=4096)
def _get_lattice_values(seed: int, x: int, y: int, time: int) -> list[float]:
    """Return four standard normal variates. A cryptographic hash gives the same ones on every platform and release."""
    digest = blake2b(b"%d %d %d %d" % (seed, x, y, time), digest_size=16).digest()
    return [_NORMAL.inv_cdf((word + 0.5) / 2**32) for word in struct.unpack("<4I", digest)]


@cache
def _load_climates() -> dict[str, Climate]:
    text = (RESOURCES_DIRECTORY / "climates.toml").read_text(encoding="utf-8")
    return {name: Climate(**entry) for name, entry in tomllib.loads(text).items()}
