"""A day's weather, and what a campaign stores of it: a seed and the GM's overrides."""

from dataclasses import dataclass, replace
from typing import Annotated, Literal, NamedTuple

from annotated_types import Ge, Le, MaxLen

from planner.model.base import Model
from planner.model.geometry import COMPASS_POINTS

Sky = Literal["clear", "cloud", "fog", "rain", "storm", "snow", "blizzard"]
Temperature = Literal["extreme cold", "cold", "mild", "hot", "extreme heat"]  # the extremes are 0 °F and 100 °F
Wind = Literal["calm", "breeze", "strong"]
WindAngle = Literal["headwind", "crosswind", "tailwind"]

_WIND_SECTOR_DEGREES = 45  # on either side of dead ahead and dead astern


class Weather(NamedTuple):
    sky: Sky = "clear"
    temperature: Temperature = "mild"
    wind: Wind = "breeze"
    wind_from: Annotated[int, Ge(0), Le(7)] = 6  # an index of COMPASS_POINTS

    @property
    def label(self) -> str:
        """Text such as `rain, cold, strong NW wind`."""
        direction = COMPASS_POINTS[self.wind_from]
        wind = {"calm": "no wind", "breeze": f"{direction} breeze", "strong": f"strong {direction} wind"}[self.wind]
        return ", ".join([self.sky, *([] if self.temperature == "mild" else [self.temperature]), wind])

    def get_wind_angle(self, bearing: float) -> WindAngle:
        """Return how the wind meets a vessel on `bearing`, in degrees clockwise from north."""
        degrees = abs((bearing - self.wind_from * 45 + 180) % 360 - 180)
        if degrees <= _WIND_SECTOR_DEGREES:
            return "headwind"
        return "tailwind" if degrees >= 180 - _WIND_SECTOR_DEGREES else "crosswind"


@dataclass(frozen=True)
class WeatherOverride(Model):
    day_index: int  # see `TripCalendar.to_day_index`
    weather: Weather  # over the whole map


@dataclass(frozen=True)
class WeatherSettings(Model):
    seed: Annotated[int, Ge(0), Le(2**63 - 1)] = 0
    overrides: Annotated[tuple[WeatherOverride, ...], MaxLen(100_000)] = ()

    def with_override(self, day_index: int, weather: Weather | None) -> WeatherSettings:
        """With None, the seed decides that day again."""
        others = tuple(override for override in self.overrides if override.day_index != day_index)
        return replace(self, overrides=(*others, WeatherOverride(day_index, weather)) if weather else others)
