"""Political areas, which lie over the terrain and do not affect travel."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Protocol

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.errors import InvalidInputError
from planner.model.base import Model, Point, to_point
from planner.model.names import fold_case, normalize_name
from planner.model.polygons import build_polygons, repair_polygons
from planner.model.terrain_layers import Ring


@dataclass(frozen=True, eq=False)
class Realm(Model):
    name: str  # such as "Kingdom of Azhor"
    polygons: tuple[tuple[Ring, ...], ...] = field(repr=False)  # each an outline, then its holes
    short_name: str = ""  # such as "Azhor"

    @cached_property
    def shape(self) -> BaseGeometry:
        polygons = build_polygons([*filter(None, self.polygons)])
        shape: BaseGeometry = repair_polygons([shapely.MultiPolygon([*polygons])])[0]
        return shape

    @cached_property
    def inscribed_circle(self) -> tuple[Point, float]:
        """The centre (the pole of inaccessibility) and the radius of the largest circle within a non-empty `shape`."""
        radius_line = shapely.maximum_inscribed_circle([self.shape])[0]
        return to_point(shapely.get_coordinates(radius_line)[0]), radius_line.length

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(filter(None, dict.fromkeys((self.name, self.short_name))))


class HasRealms(Protocol):
    """A `Map`, whose module imports this one."""

    @property
    def realms(self) -> tuple[Realm, ...]: ...


def find_realms(world: HasRealms, points: Sequence[Point]) -> list[Realm | None]:
    """Return the realm that contains each point; on a shared border, the first in `world.realms`."""
    realms: list[Realm | None] = [None] * len(points)
    for realm in reversed(world.realms):
        for index in np.flatnonzero(shapely.intersects_xy(realm.shape, np.array(points))).tolist():
            realms[index] = realm
    return realms


def find_realm_by_name(world: HasRealms, name: str) -> Realm | None:
    """Return the realm whose full or, failing that, short name is `name`. Raise InvalidInputError if several match."""
    for to_key in (fold_case, normalize_name):
        if not (key := to_key(name)):
            continue
        matches = [realm for realm in world.realms if to_key(realm.name) == key] or [
            realm for realm in world.realms if to_key(realm.short_name) == key
        ]
        if len(matches) > 1:
            choices = " and ".join(realm.name for realm in matches)
            raise InvalidInputError(f"{name!r} matches several realms: {choices}. Give a name that only one has.")
        if matches:
            return matches[0]
    return None
