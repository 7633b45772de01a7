"""Wyrlde's Speed table, which Legends borrows for vessels."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Annotated

import numpy as np

from planner.model.base import FieldMeta
from planner.model.party import Positive, Vehicle
from planner.model.units import format_number
from planner.rules.rule_set import RuleSet
from planner.rules.stats import StatSchema, read_stats
from planner.rules.travel_model import Speed


@dataclass(frozen=True)
class SpeedTableVehicleStats(StatSchema):
    speed: Annotated[Positive | None, FieldMeta("Speed", blank="Usual for its kind")] = None


def interpolate_mph(rules: RuleSet, speed_stat: float) -> float:
    """Convert a Speed to mph: linear interpolation within the table, and a fixed ratio above it."""
    speed_stats, mph_values = _get_table_columns(rules)
    if speed_stat > speed_stats[-1]:
        return speed_stat / rules["speed_table.beyond"]
    return float(np.interp(speed_stat, speed_stats, mph_values))


def get_table_vehicle_speed(rules: RuleSet, vehicle: Vehicle, penalty: float = 0) -> Speed:
    """Return the speed from the vehicle's Speed, else its `mph`, else the default, less `penalty` points of Speed."""
    speed_stat, source = read_stats(SpeedTableVehicleStats, vehicle).speed, ""
    if speed_stat is None and vehicle.mph:
        if not penalty:
            return Speed(vehicle.mph, f"{vehicle.name}, {format_number(vehicle.mph)} mph").apply_handling(vehicle)
        speed_stat = _interpolate_speed_stat(rules, vehicle.mph)
    elif speed_stat is None:
        default = rules.parameters[f"vehicle.{vehicle.kind}"]
        speed_stat, source = default.value, default.source_suffix
    speed_stat = max(0, speed_stat - penalty)
    mph = interpolate_mph(rules, speed_stat)
    explanation = f"{vehicle.name}, Speed {format_number(speed_stat)}{source} → {format_number(mph)} mph"
    return Speed(mph, explanation).apply_handling(vehicle)


def _interpolate_speed_stat(rules: RuleSet, mph: float) -> float:
    """Invert `interpolate_mph`."""
    speed_stats, mph_values = _get_table_columns(rules)
    return float(np.interp(mph, mph_values, speed_stats, right=mph * rules["speed_table.beyond"]))


@lru_cache(maxsize=16)
def _get_table_columns(rules: RuleSet) -> tuple[list[float], list[float]]:
    rows = {float(key): mph for key, mph in rules.get_section("speed_table").items() if key.isdigit()}
    return [0, *rows], [0, *rows.values()]
