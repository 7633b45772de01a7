"""What the map shows of an itinerary or a play session. No other map painting code reads either.

This module does not import Qt, so that the planning process can build the marks.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby, pairwise
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import ArrayLike

from planner.export.directions import find_step_ends
from planner.model.base import Point, to_point
from planner.model.geometry import MapGeometry
from planner.model.map import Map
from planner.model.play import PlaySession
from planner.model.route import Route, segments_to_path
from planner.model.transport import TransportType
from planner.simulation.itinerary import Entry, Itinerary

_DIVERGENCE_SAMPLE_COUNT = 32
_MIN_DIVERGENCE_FRACTION = 0.008  # of the route's length


class Camp(NamedTuple):
    point: Point
    day: int  # the day that it ends


class Transfer(NamedTuple):
    """A place at which the party changes transport."""

    point: Point
    is_port: bool


@dataclass(frozen=True, eq=False)
class RouteMarks:
    """What the map shows of a route. Lines and point lists are arrays of shape (N, 2), in map units."""

    runs: Sequence[tuple[TransportType, ArrayLike]] = ()
    hour_ticks: ArrayLike = ()
    camps: Sequence[Camp] = ()
    waypoints: Sequence[Point] = ()
    transfers: Sequence[Transfer] = ()
    step_ends: Sequence[Point] = ()  # of every step of the directions but the last
    alternative: Sequence[ArrayLike] = ()  # the lines of another route, drawn faintly
    alternative_name: str = ""
    alternative_name_points: Sequence[Point] = ()  # best first; none if it cannot be told from the route
    highlight: ArrayLike | None = None  # one section of the route, or one point
    sketch: ArrayLike | None = None  # a line that is not a route: a stroke in progress, or a leg with no route
    geometry: MapGeometry | None = None  # needed if a line may leave one side of the map and enter the other

    def split_line(self, line: ArrayLike) -> list[shapely.LineString]:
        """Return the parts of `line` that are drawn."""
        parts = self.geometry.split_path(line) if self.geometry else [np.reshape(line, (-1, 2))]
        return [shapely.LineString(part) for part in parts if len(part) > 1]

    def has_same_layout(self, other: RouteMarks) -> bool:
        """Return whether labels arranged around `other` also suit these marks."""
        return self.runs is other.runs and self.camps is other.camps and [*self.waypoints] == [*other.waypoints]


NO_ROUTE = RouteMarks()


def build_route_marks(
    itinerary: Itinerary, alternative: Itinerary | None = None, *, numbers_steps: bool = True
) -> RouteMarks:
    """Return the marks of a planned trip. `alternative` is the route for the opposite goal."""
    geometry = itinerary.world.geometry
    runs = groupby(itinerary.route.segments, lambda segment: segment.mode_id.transport)
    entries = [(itinerary.entries[index], day.number) for day in itinerary.days for index in day.entries]
    return RouteMarks(
        runs=[(transport, segments_to_path([*segments])) for transport, segments in runs],
        hour_ticks=np.array([hour.point for hour in itinerary.hours[:-1]]),
        camps=[Camp(entry.point, day) for entry, day in entries if entry.kind == "camp"],
        waypoints=[geometry.snap(stop.point) for stop in itinerary.trip.waypoints],
        transfers=[*dict.fromkeys(_find_transfers(itinerary.world, itinerary.route))],
        step_ends=find_step_ends(itinerary)[:-1] if numbers_steps else (),
        alternative=[alternative.route.path] if alternative else (),
        alternative_name=f"{alternative.trip.goal.capitalize()} route" if alternative else "",
        alternative_name_points=find_divergent_points(itinerary, alternative) if alternative else (),
        geometry=geometry,
    )


def find_divergent_points(itinerary: Itinerary, other: Itinerary) -> list[Point]:
    """Return points sampled along `other` that are visibly apart from `itinerary`, furthest first."""
    line, other_line = (shapely.LineString([route.start, *route.path]) for route in (itinerary.route, other.route))
    points = shapely.line_interpolate_point(other_line, np.linspace(0, 1, _DIVERGENCE_SAMPLE_COUNT), normalized=True)
    distances = shapely.distance(points, line)
    divergent_count = np.count_nonzero(distances > _MIN_DIVERGENCE_FRACTION * line.length)
    furthest_indexes = np.argsort(-distances)[:divergent_count]
    return [*map(to_point, shapely.get_coordinates(points[furthest_indexes]))]


def build_session_marks(world: Map, session: PlaySession) -> RouteMarks:
    """Return the marks of the travel that has been played so far."""
    path = [*session.path, session.state.point]
    position, camps = path[0], []
    for entry in session.log:
        position = entry.path[-1] if entry.path else position
        if entry.kind == "camp":
            camps.append(Camp(position, entry.day))
    return RouteMarks([("ground", np.array(path))], camps=camps, waypoints=[path[0], path[-1]], geometry=world.geometry)


def get_entry_path(entry: Entry) -> list[Point]:
    """Return the path of an entry. For a halt, this is its point twice."""
    return list(entry.path)


def _find_transfers(world: Map, route: Route) -> Iterator[Transfer]:
    for arriving, leaving in pairwise(route.segments):
        transports = {arriving.mode_id.transport, leaving.mode_id.transport}
        if len(transports) > 1 and (place := world.find_place_at(leaving.start)):
            yield Transfer(world.geometry.snap(place.point), not transports.isdisjoint(("ship", "barge")))
