"""What is within reach of a point: features that orient a party, and sources of food and water."""

import cmath
import math
from collections.abc import Iterator
from functools import lru_cache
from typing import Literal

import numpy as np
import shapely

from planner.model.base import Point
from planner.model.map import Map
from planner.model.route import RouteSegment
from planner.model.terrain_layers import NO_TERRAIN
from planner.rules.encounters import has_lodging

type Landmark = Literal["road", "river", "lake", "coast", "known place", "settlement", "precipitation"]

_HEX_SIDE_REACH = 0.51  # from a hex's centre, in hex spacings: it includes a river along a side, but not at a corner
_SHORE_OFFSETS = np.array([(offset.real, offset.imag) for offset in (cmath.rect(1, i * math.pi / 4) for i in range(8))])
_MAX_CACHED_POINTS = 65_536


class LandmarkIndex:
    """Within reach means in or beside the hex or, without hexes, within a mile (to the nearest half mile)."""

    def __init__(self, world: Map) -> None:
        self._world, self._radius = world, world.place_radius
        self._snap = lru_cache(maxsize=_MAX_CACHED_POINTS)(world.snap)
        self._find_at_sample = lru_cache(maxsize=_MAX_CACHED_POINTS)(self._query)

    def find_at(self, point: Point) -> frozenset[Landmark]:
        if self._world.grid:
            return self._find_at_sample(self._snap(point))
        spacing = self._radius / 2
        return self._find_at_sample((round(point[0] / spacing) * spacing, round(point[1] / spacing) * spacing))

    def find_along(self, segment: RouteSegment) -> frozenset[Landmark]:
        return frozenset().union(*map(self.find_at, self._sample_segment(segment)))

    def _sample_segment(self, segment: RouteSegment) -> Iterator[Point]:
        """Yield the midpoints of equal pieces. A half step between hexes is one piece."""
        count = 1 if self._world.grid else math.ceil(segment.miles) or 1
        return (segment.interpolate((index + 0.5) / count) for index in range(count))

    def _query(self, point: Point) -> frozenset[Landmark]:
        world, position, found = self._world, shapely.Point(point), set[Landmark]()
        for index in world.line_index.query(
            position, "dwithin", distance=_HEX_SIDE_REACH if world.grid else self._radius
        ):
            line = world.lines[index]
            if line.kind == "river" or (line.is_road and not line.secret):
                found.add("road" if line.is_road else "river")
        for index in world.place_index.query(position, "dwithin", distance=self._radius):
            place = world.places[index]
            if place.is_known:
                found.add("known place")
            if has_lodging(place):
                found.add("settlement")
        offsets = world.grid.sides if world.grid else _SHORE_OFFSETS * self._radius
        layer = world.terrain_layer
        for index in set(layer.sample_terrain(np.vstack([point, point + offsets]))[0].tolist()) - {NO_TERRAIN}:
            if layer.terrains[index].is_water:
                found.add("lake" if layer.terrains[index].biome == "lake" else "coast")
        return frozenset(found)
