"""A game's day, night and encounter-check interval."""

from dataclasses import dataclass

from planner.model.trip import Conditions
from planner.rules.rule_set import RuleSet


@dataclass(frozen=True)
class TimeModel:
    rest_hours: float  # the shortest night's rest
    window_hours: float  # how long after the day's start its travel hours may be used
    check_interval_hours: float  # of travel, between encounter checks; 24 means one check for a day's travel
    deferred_strain_hours: float  # of travel, after which deferred strain is charged
    dawn_hour: float
    daylight_hours: float

    @property
    def max_day_hours(self) -> float:
        """The longest day of travel that leaves a night's rest."""
        return 24 - self.rest_hours

    @property
    def night_check_hours(self) -> float:
        """The time of the night's encounter check, in hours after the day's start."""
        return 24 - self.rest_hours / 2

    def is_dark(self, clock: float) -> bool:
        return (clock - self.dawn_hour) % 24 >= self.daylight_hours

    def count_dark_hours(self, clock: float, hours: float) -> float:
        """Return the hours of darkness between `clock` and `clock + hours`."""

        def count_until(time: float) -> float:
            day_count, since_dawn = divmod(time - self.dawn_hour, 24)
            return day_count * (24 - self.daylight_hours) + max(0, since_dawn - self.daylight_hours)

        return count_until(clock + hours) - count_until(clock)


def uses_daylight_model(rules: RuleSet, conditions: Conditions) -> bool:
    return conditions.encounter_model == "daylight" and "encounters.daylight" in rules.parameters


def build_time_model(rules: RuleSet, conditions: Conditions) -> TimeModel:
    # The daylight encounter model defines its own day, and its odds and the encounter tables must agree on it.
    section = "encounters" if uses_daylight_model(rules, conditions) else "day"
    return TimeModel(
        rest_hours=rules["day.rest"],
        window_hours=rules["day.window"],
        check_interval_hours=(conditions.check_minutes or rules["encounters.check_minutes"]) / 60,
        deferred_strain_hours=rules.get("hurry.interval", 1),
        dawn_hour=rules[f"{section}.dawn"],
        daylight_hours=rules[f"{section}.day_hours"],
    )
