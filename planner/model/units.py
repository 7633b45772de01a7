"""Distance units. Values are miles internally, and are converted only for display."""

from enum import StrEnum

KM_PER_MILE = 1.609344
FEET_PER_MILE = 5280
MILES_PER_LEAGUE = 3


class Units(StrEnum):
    MILES = "mi"
    KILOMETRES = "km"
    LEAGUES = "lg"

    @property
    def label(self) -> str:
        return self.name.capitalize()

    @property
    def is_metric(self) -> bool:
        """Whether weights and volumes are shown in kilograms and litres."""
        return self is Units.KILOMETRES

    @property
    def per_mile(self) -> float:
        return {Units.MILES: 1, Units.KILOMETRES: KM_PER_MILE, Units.LEAGUES: 1 / MILES_PER_LEAGUE}[self]

    @property
    def speed_unit(self) -> str:
        return "mph" if self is Units.MILES else f"{self}/h"

    def format_distance(self, miles: float) -> str:
        return f"{miles * self.per_mile:,.1f} {self}"

    def format_speed(self, mph: float) -> str:
        return f"{format_number(mph * self.per_mile)} {self.speed_unit}"


def format_number(number: float, decimals: int = 2) -> str:
    """Return `number` rounded to `decimals`, without trailing zeros."""
    return f"{round(number, decimals):z,.10g}"
