"""Hit testing of the current trip: finds the waypoint, shape point, leg or itinerary entry under the pointer."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
import shapely

from planner.editing.route_snapping import snap_waypoint, trace_along_roads
from planner.editing.shapes import to_path
from planner.editing.trip_path import FoundLeg, TripPath
from planner.model.base import Point
from planner.model.route import Leg, Route, segments_to_path
from planner.render.route_markers import WAYPOINT_RADIUS
from planner.render.route_marks import get_entry_path
from planner.simulation.itinerary import Itinerary
from planner.ui.workspace import Workspace

_TOLERANCE_PIXELS = 8  # for hit tests and snapping


class RouteHitTester:
    """Takes map points, and applies tolerances that are constant in screen pixels."""

    def __init__(self, workspace: Workspace) -> None:
        self._document, self._plan_controller, self._canvas = (
            workspace.document,
            workspace.plan_controller,
            workspace.canvas,
        )
        self._path: TripPath | None = None
        self._path_route: Route | None = None  # the route that `_path` was built from

    def get_trip_path(self) -> TripPath | None:
        """Return the line of the current trip, or None if it has none, is in play, or is still being found."""
        world, trip = self._document.map, self._document.trip
        is_drawn = all(waypoint.drawn for waypoint in trip.waypoints[1:])
        if len(trip.waypoints) < 2 or trip.play or not (is_drawn or self._plan_controller.is_up_to_date):
            return None
        route = None if is_drawn or not self._itinerary else self._itinerary.route
        if not (self._path and self._path.world is world and self._path.trip is trip and self._path_route is route):
            self._path = TripPath(world, trip, [*map(_to_found_leg, route.legs)] if route else ())
            self._path_route = route
        return self._path if self._path.length else None

    def snap_point(self, point: Point) -> Point:
        """Return the position of a waypoint placed at `point`."""
        return snap_waypoint(self._document.map, point, self._get_tolerance())

    def find_waypoint(self, point: Point) -> int | None:
        """Return the index of the waypoint at `point`."""
        waypoint_shapes = [
            shapely.Point(self._document.map.snap(waypoint.point)) for waypoint in self._document.trip.waypoints
        ]
        return _find_nearest_index(waypoint_shapes, point, self._get_tolerance(WAYPOINT_RADIUS + 2))

    def find_shape_point(self, point: Point) -> tuple[int, int] | None:
        """Return the waypoint index and shape point index of the shape point at `point`."""
        shape_points = {
            (waypoint_index, point_index): shape_point
            for waypoint_index, waypoint in enumerate(self._document.trip.waypoints)
            for point_index, shape_point in enumerate(waypoint.shape_points)
        }
        nearest_index = _find_nearest_index([*map(shapely.Point, shape_points.values())], point, self._get_tolerance())
        return None if nearest_index is None else [*shape_points][nearest_index]

    def find_leg(self, point: Point) -> int | None:
        """Return the index of the waypoint that ends the leg at `point`."""
        if not (itinerary := self._itinerary):
            return None
        legs = itinerary.route.legs
        nearest_index = _find_nearest_index(
            [shapely.LineString(segments_to_path(leg)) if _has_length(leg) else None for leg in legs],
            point,
            self._get_tolerance(),
        )
        return None if nearest_index is None else len(self._document.trip.waypoints) - len(legs) + nearest_index

    def find_segment(self, index: int, point: Point) -> int:
        """Return the index of the segment nearest to `point` in the drawn leg to waypoint `index`."""
        previous, waypoint = self._document.trip.waypoints[index - 1 : index + 1]
        segments = [*map(shapely.LineString, pairwise([previous.point, *waypoint.shape_points, waypoint.point]))]
        return _find_nearest_index(segments, point, np.inf) or 0

    def find_entry(self, point: Point) -> int | None:
        """Return the index of the itinerary entry at `point`, preferring a stationary entry to travel."""
        if not (itinerary := self._itinerary):
            return None
        lines = _get_entry_lines(itinerary)
        stationary_lines = [None if entry.miles else line for entry, line in zip(itinerary.entries, lines, strict=True)]
        stationary_index = _find_nearest_index(stationary_lines, point, self._get_tolerance())
        return (
            _find_nearest_index(lines, point, self._get_tolerance()) if stationary_index is None else stationary_index
        )

    def trace_to(self, start: Point, point: Point) -> list[Point]:
        """Return the shape points that extend a drawn leg from `start` to `point`."""
        return trace_along_roads(self._document.map, start, point, self._get_tolerance())

    @property
    def _itinerary(self) -> Itinerary | None:
        plan = self._plan_controller.plan
        return plan.itinerary if plan and self._plan_controller.is_up_to_date else None

    def _get_tolerance(self, pixels: float = _TOLERANCE_PIXELS) -> float:
        return pixels * self._canvas.units_per_pixel


def _to_found_leg(leg: Leg) -> FoundLeg:
    is_drawable = len({segment.mode_id for segment in leg}) == 1 and not any(
        segment.kind in ("shortcut", "track") for segment in leg
    )
    return FoundLeg(to_path(segments_to_path(leg)) if leg else (), is_drawable)


def _has_length(leg: Leg) -> bool:
    return any(segment.start != segment.end for segment in leg)


def _find_nearest_index(shapes: Sequence[shapely.Geometry | None], point: Point, tolerance: float) -> int | None:
    distances = np.nan_to_num(shapely.distance(np.array(shapes, dtype=object), shapely.Point(point)), nan=np.inf)
    return int(distances.argmin()) if len(distances) and distances.min() <= tolerance else None


@lru_cache(maxsize=1)
def _get_entry_lines(itinerary: Itinerary) -> list[shapely.LineString]:
    return [shapely.LineString(get_entry_path(entry)) for entry in itinerary.entries]
