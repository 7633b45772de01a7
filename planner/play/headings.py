"""The directions in which a party can make a free move."""

import cmath
import math
from typing import NamedTuple

from planner.model.base import Point, to_point
from planner.model.geometry import COMPASS_POINTS
from planner.model.map import Map
from planner.model.trip import Trip


class Heading(NamedTuple):
    compass_point: str  # such as "NE"
    target: Point


def list_headings(world: Map, trip: Trip, miles: float) -> list[Heading]:
    """Return the six neighbouring hexes or, without hexes, the points `miles` away in eight directions.

    They surround the position that the party believes it is in or, between two hexes, the one that it is bound for.
    """
    session, geometry = trip.play and trip.play.as_believed, world.geometry
    connectors = session.connectors if session and trip.initial_state is session.state else ()
    origin = world.snap(connectors[0].anchor if connectors else trip.waypoints[0].point)
    if world.grid:
        targets = [world.snap(to_point(origin + side)) for side in world.grid.sides]
    else:
        x_step, y_step = geometry.to_map_units(miles, origin), geometry.to_map_units(miles)
        offsets = (cmath.rect(1, math.tau * index / len(COMPASS_POINTS)) for index in range(len(COMPASS_POINTS)))
        targets = [(origin[0] + offset.real * x_step, origin[1] + offset.imag * y_step) for offset in offsets]
    headings = [Heading(geometry.format_bearing(origin, target), target) for target in targets]
    return sorted(headings, key=lambda heading: COMPASS_POINTS.index(heading.compass_point))
