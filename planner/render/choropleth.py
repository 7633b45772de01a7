"""Choropleths: colour the land by a value, such as its TE or a party's speed there, instead of by biome."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

import numpy as np
from PySide6.QtGui import QColor

from planner.model.base import FloatArray
from planner.model.map import PatrolRanges, Surface
from planner.model.units import Units
from planner.rules.encounters import get_patrol_ranges, to_chance
from planner.rules.travel_model import TravelModel
from planner.simulation.paces import get_steady_pace

_MAX_KEY_ENTRY_COUNT = 10


@dataclass(frozen=True, eq=False)
class Choropleth:
    """Land for which `measure` returns None is closed, and is excluded from the colour scale."""

    title: str
    measure: Callable[[Surface], float | None]
    format_value: Callable[[float], str]
    ramp: str  # one of those in resources/styles.toml, which run from minimum to maximum
    value_range: tuple[float, float] | None = None  # None spreads the map's own values evenly over the ramp
    patrols: PatrolRanges | None = None  # set if the value depends on them


def build_ease_choropleth(travel_model: TravelModel) -> Choropleth:
    def get_ease(surface: Surface) -> float | None:
        return None if surface.terrain.blocked else travel_model.get_te(surface)

    return Choropleth(
        f"Terrain ease in {travel_model.conditions.season}", get_ease, lambda te: f"TE{te:g}", "ease", (0, 5)
    )


def build_speed_choropleth(travel_model: TravelModel, pace: str, units: Units) -> Choropleth:
    travel_model.validate_pace(pace := get_steady_pace(travel_model, pace))
    pace_limit = travel_model.get_pace_limit(pace)
    sustained_pace = pace_limit.fallback_pace if pace_limit else pace
    # A party that has a wagon sets out with it.
    mode = next((mode for mode in travel_model.modes if mode.is_wheeled), travel_model.modes[0])

    def get_speed_mph(surface: Surface) -> float | None:
        return (
            round(
                travel_model.get_rate(mode, sustained_pace, travel_model.rested_levels, Surface(surface.terrain)).mph, 2
            )
            or None
        )

    return Choropleth(f"Speed off the road, {sustained_pace} pace", get_speed_mph, units.format_speed, "ease")


def build_risk_choropleth(travel_model: TravelModel) -> Choropleth:
    def get_chance(surface: Surface) -> float | None:
        return (
            None
            if surface.terrain.blocked
            else round(to_chance(travel_model.encounter_model.get_travel_hazard(surface)), 3)
        )

    ranges = get_patrol_ranges(travel_model.rules)
    return Choropleth(
        "Chance of an encounter, an hour", get_chance, lambda probability: f"{probability:.1%}", "risk", patrols=ranges
    )


def assign_colours(choropleth: Choropleth, values: Iterable[float], ramp: list[QColor]) -> dict[float, QColor]:
    """Return the colour of each distinct value, in ascending order of value."""
    sorted_values = sorted(set(values))
    if choropleth.value_range:
        fractions = np.interp(sorted_values, choropleth.value_range, (0, 1))
    else:
        fractions = (
            np.linspace(0, 1, len(sorted_values)) if len(sorted_values) > 1 else np.full(len(sorted_values), 0.5)
        )
    return dict(zip(sorted_values, sample_ramp(ramp, fractions), strict=True))


def sample_ramp(ramp: list[QColor], fractions: FloatArray) -> list[QColor]:
    """Interpolate the colours of `ramp` linearly at `fractions`, from 0 to 1."""
    channels = np.array([(colour.red(), colour.green(), colour.blue()) for colour in ramp]).T
    interpolated = np.rint(
        [np.interp(fractions, np.linspace(0, 1, len(ramp)), channel) for channel in channels]
    ).astype(int)
    return [QColor(*rgb) for rgb in interpolated.T.tolist()]


def select_key_values(values: list[float]) -> list[float]:
    """Subsample ascending `values` for the legend, keeping the minimum and the maximum."""
    return [*values[: -1 : math.ceil(len(values) / _MAX_KEY_ENTRY_COUNT) or 1], *values[-1:]]
