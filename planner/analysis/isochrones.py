"""Isochrones: the area within each day, or each hour, of travel from a point.

One search gives the arrival everywhere. Where that is only an estimate, places and hexes are then planned as trips.
"""

import math
from dataclasses import dataclass
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.analysis.trips import derive_continuation
from planner.errors import ErrorRemedy, InvalidInputError, NoRouteError
from planner.model.base import BoolArray, Bounds, FloatArray, Point
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.travel_state import TravelState
from planner.model.trip import Trip
from planner.planning.arrival_field import ArrivalField
from planner.planning.trip_planner import TripPlanner
from planner.progress import map_with_progress, progress_step
from planner.routing.outlines import outline_hexes, trace_contours
from planner.simulation.itinerary import Itinerary
from planner.simulation.paces import has_planned_pace

TimeUnit = Literal["days", "hours"]

MAX_BAND_COUNT = 60

_CLOCK_TOLERANCE_HOURS = 1e-6
_LOCAL_MESH_STEPS = 24  # across the reached area, on a polygon map
_HEX_ESTIMATE_MARGIN, _MESH_ESTIMATE_MARGIN = 0.15, 0.08  # the fraction of its travel by which an estimate may be late
# Planning is budgeted in days of steady travel on hexes, not in seconds, so that the same input gives the same answer.
_PLANNING_BUDGET, _SEARCH_COST_FACTOR, _PLANNED_PACE_COST = 3000, 25, 250


class Isochrone(NamedTuple):
    end_clock: float  # of that day's or hour's travel
    shape: BaseGeometry  # all that is reached by then, earlier bands included


class PlaceArrival(NamedTuple):
    place: Place
    clock: float
    is_exact: bool  # False for an estimate


@dataclass(frozen=True, eq=False)
class IsochroneSet:
    trip: Trip  # the party, the origin and the settings
    unit: TimeUnit
    bands: list[Isochrone]
    places: list[PlaceArrival]  # in order of arrival
    hex_clocks: dict[int, float]  # on a hex map, the arrival at each cell that is reached
    is_exact: bool  # whether the bands are


class _TravelPeriods(NamedTuple):
    """The part of each day in which the party can move. *Active hours* are the hours within those parts."""

    starts: FloatArray
    ends: FloatArray

    def to_active_hours(self, clocks: FloatArray | float) -> FloatArray:
        edges, totals = self._get_edges()
        return np.asarray(np.interp(clocks, edges, totals) + np.maximum(np.asarray(clocks) - edges[-1], 0))

    def list_band_ends(self, count: int, unit: TimeUnit) -> FloatArray:
        if unit == "days":
            return self.ends[:count]
        edges, totals = self._get_edges()
        hours = np.arange(1, count + 1) - _CLOCK_TOLERANCE_HOURS / 100  # an hour that ends a day ends before its night
        return np.asarray(np.interp(hours, totals, edges).round(7))

    def _get_edges(self) -> tuple[FloatArray, FloatArray]:
        """Return the start and the end of each period in turn, and the active hours at each."""
        totals = np.r_[0, np.cumsum(self.ends - self.starts)]
        return np.column_stack([self.starts, self.ends]).ravel(), np.column_stack([totals[:-1], totals[1:]]).ravel()


def compute_isochrones(
    planner: TripPlanner, campaign: Campaign, trip: Trip, origin: Point | None, count: int, unit: TimeUnit = "days"
) -> IsochroneSet:
    world = campaign.map
    if origin is None:
        raise InvalidInputError("Click where the party starts.")
    if not 1 <= count <= MAX_BAND_COUNT:
        raise InvalidInputError(f"Reach is shown for 1 to {MAX_BAND_COUNT} {unit}. Choose a number between.")
    if world.get_terrain(origin) is None:
        raise InvalidInputError("That point is off the map. Choose one that has terrain.")
    origin = origin if trip.play and origin == trip.play.as_believed.state.point else world.snap(origin)
    trip = derive_continuation(trip, origin, origin)
    with progress_step(0, 3):
        field = ArrivalField(planner, campaign, trip)
        periods, band_ends = _extend_field(field, count, unit)
    if field.is_exhausted and not field.list_used_modes():
        origin_name = world.get_location_name(origin)
        raise NoRouteError(
            f"The party cannot set out from {origin_name}. Choose another point, or edit the party.",
            ErrorRemedy.EDIT_PARTY,
        )
    with progress_step(1, 3):
        timer = _DestinationTimer(planner, field, periods, band_ends[-1])
        place_clocks, is_place_exact = timer.time_places()
    hex_clocks, is_exact = dict[int, float](), False
    with progress_step(2, 3):
        if grid := world.grid:
            clocks, is_exact = timer.time_hexes()
            # With lodging, a day may end later than the field's did.
            periods = _find_travel_periods(field, len(periods.ends), np.r_[clocks, place_clocks])
            band_ends = periods.list_band_ends(count, unit)
            reached = [np.flatnonzero(clocks <= end + _CLOCK_TOLERANCE_HOURS) for end in band_ends.tolist()]
            shapes = map_with_progress(partial(outline_hexes, grid), reached)
            hex_clocks = {cell: clocks.item(cell) for cell in reached[-1].tolist()}
        else:
            shapes = _trace_bands(planner, field, periods, band_ends)
            band_ends = _find_travel_periods(field, len(periods.ends), place_clocks).list_band_ends(count, unit)
    arrivals = map(PlaceArrival, world.places, place_clocks.tolist(), is_place_exact.tolist(), strict=True)
    places = [arrival for arrival in arrivals if arrival.clock <= band_ends[-1] + _CLOCK_TOLERANCE_HOURS]
    bands = [*map(Isochrone, band_ends.tolist(), shapes, strict=True)]
    return IsochroneSet(trip, unit, bands, sorted(places, key=lambda arrival: arrival.clock), hex_clocks, is_exact)


def plan_from_origin(planner: TripPlanner, campaign: Campaign, trip: Trip, destination: Point) -> Itinerary:
    """Return the itinerary to `destination` for the `trip` of an IsochroneSet."""
    return planner.plan_itinerary(campaign, derive_continuation(trip, trip.waypoints[0].point, destination))


def _extend_field(field: ArrivalField, count: int, unit: TimeUnit) -> tuple[_TravelPeriods, FloatArray]:
    """Extend `field` over `count` bands. Return the travel periods, with spare days, and the end of each band."""
    day_start, day_count = field.problem.start.day_start, count if unit == "days" else 1
    while True:
        field.extend(day_start + 24 * day_count)
        periods = _find_travel_periods(field, 2 * day_count + 2, field.get_mesh_clocks())
        if unit == "days" or periods.to_active_hours(periods.ends[day_count - 1]) >= count or day_count > 2 * count:
            return periods, periods.list_band_ends(count, unit)
        day_count += 1


def _find_travel_periods(field: ArrivalField, day_count: int, arrivals: FloatArray) -> _TravelPeriods:
    """A day lasts as long as the longest of the used modes allows, or until the last of its `arrivals`."""
    problem, start = field.problem, field.problem.start
    modes = field.list_used_modes() or [problem.simulator.get_mode(start)]

    def get_hours_left(state: TravelState) -> float:
        hours = max(problem.simulator.get_hours_left(state, mode, problem.settings[0].day_hours) for mode in modes)
        return max(0, min(hours, state.day_start + 24 - state.clock))

    starts = start.day_start + 24 * np.arange(day_count, dtype=np.float64)
    ends = starts + get_hours_left(TravelState(start.day_start, start.day_start, start.point, start.point))
    starts[0], ends[0] = start.clock, start.clock + get_hours_left(start)
    arrivals = arrivals[arrivals <= start.day_start + 24 * day_count]
    days = np.maximum((arrivals - start.day_start - _CLOCK_TOLERANCE_HOURS) // 24, 0).astype(np.intp)
    np.maximum.at(ends, days, arrivals.round(7))
    return _TravelPeriods(starts, ends)


class _DestinationTimer:
    """Replaces a field's estimates with the arrivals of planned trips, while the budget lasts."""

    def __init__(self, planner: TripPlanner, field: ArrivalField, periods: _TravelPeriods, until: float) -> None:
        self._planner, self._field, self._periods = planner, field, periods
        self._world, self._trip = field.problem.world, field.problem.trip
        self._budget: float = _PLANNING_BUDGET
        self._planned_clocks: dict[Point, float] = {}
        # A destination that is estimated a little after `until` may still be reached by then.
        margin = _HEX_ESTIMATE_MARGIN if self._world.grid else _MESH_ESTIMATE_MARGIN
        self._max_active_hours = float(periods.to_active_hours(until)) * (1 + margin)
        if self._world.grid and not field.is_exact:
            field.extend(periods.list_band_ends(math.ceil(self._max_active_hours) or 1, "hours")[-1])

    def time_places(self) -> tuple[FloatArray, BoolArray]:
        """Return the arrival at each of the map's places, and whether it is exact. The largest are planned first."""
        world, field = self._world, self._field
        clocks = np.full(len(world.places), math.inf)
        mesh_points = field.graph.base_graph.mesh.points[np.isfinite(field.get_mesh_clocks())]
        reached = shapely.multipoints(np.vstack([mesh_points, field.problem.start.point]))
        nearby = world.place_index.query(reached, "dwithin", distance=field.graph.base_graph.node_spacing)
        clocks[nearby] = field.time_points(world.place_points[nearby])
        is_exact = np.full(len(clocks), field.is_exact)
        for index in sorted(self._list_candidates(clocks), key=lambda index: (world.places[index].rank, clocks[index])):
            point = world.snap(world.places[index].point)
            if point in self._planned_clocks or self._spend_budget(clocks[index : index + 1]):
                clocks[index], is_exact[index] = self._plan_arrival(point), True
        return clocks, is_exact

    def time_hexes(self) -> tuple[FloatArray, bool]:
        """Return the arrival at each cell, and whether all are exact. Either all of them are planned or none is."""
        grid, field = self._world.grid, self._field
        assert grid
        clocks = np.full(grid.size, math.inf)
        np.minimum.at(clocks, grid.find_cells(field.graph.base_graph.mesh.points), field.get_mesh_clocks())
        cells = self._list_candidates(clocks)
        if is_exact := self._spend_budget(clocks[cells]):
            clocks[cells] = map_with_progress(self._plan_arrival, [grid.get_centre(cell) for cell in cells])
        for point, clock in self._planned_clocks.items():
            clocks[grid.find_cell(point)] = clock
        return clocks, is_exact

    def _list_candidates(self, estimates: FloatArray) -> list[int]:
        if self._field.is_exact:
            return []
        indexes: list[int] = np.flatnonzero(self._periods.to_active_hours(estimates) <= self._max_active_hours).tolist()
        return indexes

    def _spend_budget(self, estimates: FloatArray) -> bool:
        """Charge the budget for planning trips that arrive at about `estimates`. Return False if it is too small."""
        day_count = float(((estimates - self._trip.departure) / 24 + 1).sum())
        cost_per_day = (1 if self._world.grid and not self._trip.wilderness.weather else _SEARCH_COST_FACTOR) + (
            _PLANNED_PACE_COST if has_planned_pace(self._trip) else 0
        )
        if day_count * cost_per_day > self._budget:
            return False
        self._budget -= day_count * cost_per_day
        return True

    def _plan_arrival(self, point: Point) -> float:
        if point not in self._planned_clocks:
            try:
                with progress_step(0, _PLANNING_BUDGET):
                    clock = plan_from_origin(self._planner, self._field.problem.campaign, self._trip, point).arrival
            except NoRouteError:
                clock = math.inf
            self._planned_clocks[point] = clock
        return self._planned_clocks[point]


def _trace_bands(
    planner: TripPlanner, field: ArrivalField, periods: _TravelPeriods, band_ends: FloatArray
) -> list[BaseGeometry]:
    """Contour the arrivals on a polygon map, on a finer mesh if the reached area is small."""
    problem, base_graph = field.problem, field.graph.base_graph
    origin, surface_table = problem.start.point, base_graph.surface_table
    bounds = _find_bounds(field, periods, band_ends[-1])
    step = math.sqrt((bounds[2] - bounds[0]) * (bounds[3] - bounds[1])) / _LOCAL_MESH_STEPS
    if (local_graph := base_graph.build_local_graph(bounds, step, origin)) is not base_graph:
        field = ArrivalField(planner, problem.campaign, problem.trip, local_graph)
        field.extend(band_ends[-1])
    leaves_land = any(mode.transport == "ship" for mode in problem.travel_model.modes)
    terrains = [surface.terrain for surface in surface_table.surfaces]
    is_closed = np.array([terrain.blocked or (terrain.is_water and not leaves_land) for terrain in terrains])
    is_closed[surface_table.off_map] = True

    def is_excluded(points: FloatArray) -> BoolArray:
        surface_indexes = base_graph.sample_surfaces(points)
        return is_closed[surface_indexes]

    # Active hours are interpolated between nodes, so that a night takes up no distance.
    points = np.vstack([local_graph.mesh.points, origin])
    hours, levels = periods.to_active_hours(field.get_mesh_clocks()), periods.to_active_hours(band_ends)
    return trace_contours(points, np.r_[hours, 0], (levels + _CLOCK_TOLERANCE_HOURS).tolist(), bounds, is_excluded)


def _find_bounds(field: ArrivalField, periods: _TravelPeriods, until: float) -> Bounds:
    """Return a box round all that is reached by `until`, and as far toward the next nodes as the party could get."""
    graph, world, origin = field.graph, field.problem.world, np.array(field.problem.start.point)
    points = np.vstack([graph.base_graph.mesh.points[field.get_mesh_clocks() <= until], origin])
    margin = 1.5 * graph.base_graph.node_spacing
    low, high = points.min(0) - margin, points.max(0) + margin
    if not world.shortcuts:
        min_hours_per_mile = min(graph.cost_models[mode].min_cost_per_mile for mode in field.list_used_modes())
        max_miles = float(periods.to_active_hours(until)) / min_hours_per_mile
        factor = 2.5 if has_planned_pace(field.problem.trip) else 1.1  # the graph's costs are of a steady pace
        circle_bounds = world.geometry.compute_circle_bounds(field.problem.start.point, factor * max(max_miles, 0.1))
        low, high = np.maximum(low, circle_bounds[:2]), np.minimum(high, circle_bounds[2:])
    map_bounds = np.array(world.terrain_layer.bounds)
    left, bottom, right, top = np.clip([low, high], map_bounds[:2], map_bounds[2:]).ravel().tolist()
    return left, bottom, right, top
