"""The wilderness procedures that a trip uses, and the error in a lost party's sense of direction."""

import cmath
import math
from dataclasses import dataclass
from typing import Annotated, Literal

from annotated_types import Ge, Le

from planner.model.base import FieldMeta, Model, Point

VEER_DEGREES = 60  # one hex side

_Days = Annotated[float, Ge(0), Le(3650)]


@dataclass(frozen=True)
class WildernessOptions(Model):
    """All are off by default, so that a plain plan gives the book's answer."""

    weather: Annotated[bool, FieldMeta("Random weather", "It slows walkers, grounds flyers and drives sails.")] = False
    navigation: Annotated[
        bool, FieldMeta("Getting lost", "One check a day in play, away from roads, trails and rivers.")
    ] = False
    stock: Annotated[
        bool, FieldMeta("Food and water", "They run down daily, and a shortage costs strain. Settlements refill them.")
    ] = False
    food_days: Annotated[_Days, FieldMeta("Carries food for", "And feed for the animals.", "days")] = 10
    water_days: Annotated[_Days, FieldMeta("Carries water for", "Rivers, lakes and rain refill it.", "days")] = 5

    @property
    def is_active(self) -> bool:
        return self.weather or self.navigation or self.stock


@dataclass(frozen=True)
class Disorientation(Model):
    """A lost party's true track is its believed track rotated about `pivot`, which maps a hex grid onto itself."""

    pivot: Point  # where it went astray
    veer: Literal[-1, 1]  # the sign of the rotation
    x_scale: Annotated[float, Ge(1e-9), Le(1e9)] = 1  # miles per unit of x over miles per unit of y, at `pivot`

    def to_true(self, believed_point: Point) -> Point:
        return self._rotate(believed_point, self.veer)

    def to_believed(self, true_point: Point) -> Point:
        return self._rotate(true_point, -self.veer)

    def _rotate(self, point: Point, sign: int) -> Point:
        pivot_x, pivot_y = self.pivot
        offset = complex((point[0] - pivot_x) * self.x_scale, point[1] - pivot_y)
        rotated = offset * cmath.rect(1, sign * math.radians(VEER_DEGREES))
        return pivot_x + rotated.real / self.x_scale, pivot_y + rotated.imag
