"""Whether and where a second party catches the first, by following its trail or by intercepting it.

The pursuers travel to a point on the quarry's route and then keep to that route: after the quarry if it has passed,
and toward it if it has not.
"""

import math
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

import numpy as np

from planner.analysis.trail import build_trail, split_segments
from planner.analysis.trajectory import MILES_EPSILON, Trajectory
from planner.analysis.trips import derive_trip, require_route
from planner.errors import InvalidInputError, NoRouteError
from planner.model.base import FloatArray, Point, to_point
from planner.model.campaign import Campaign
from planner.model.party import Party
from planner.model.route import RouteSegment
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.trip import Trip, Waypoint
from planner.planning.arrival_field import ArrivalField
from planner.planning.best_pace import compute_progress_envelope
from planner.planning.runner import ActionRunner
from planner.planning.trip_planner import TripPlanner
from planner.progress import map_with_progress, progress_step

type Strategy = Literal["follow", "intercept"]

DEFAULT_HEAD_START_HOURS = 4

_POLYGON_JOIN_COUNT = 120  # evenly spaced positions at which the pursuers may join the route on a polygon map
_POLYGON_REFINEMENT_COUNT = 2
_ESTIMATE_MARGIN = 0.15  # the fraction of the pursuers' time by which the field's arrival may be late
_FIRST_HORIZON_HOURS, _HORIZON_GROWTH = 12, 1.6


class Pursuers(NamedTuple):
    """They share the quarry's season, weather and ways of travel."""

    party: Party
    start: Point
    departure: float
    pace: str = "normal"
    hours: float = 8
    strategy: Strategy = "follow"


@dataclass(frozen=True)
class Pursuit:
    quarry: Trajectory
    pursuers: Trajectory  # up to the catch, or as far as they get
    catch_clock: float | None = None
    is_trail_lost: bool = False  # the quarry went where the pursuers cannot follow

    @property
    def end_clock(self) -> float:
        return self.quarry.itinerary.arrival if self.catch_clock is None else self.catch_clock

    @property
    def margin_hours(self) -> float:
        """How long after the quarry the pursuers reach its destination."""
        return self.pursuers.itinerary.arrival - self.quarry.itinerary.arrival

    def measure_gap_miles(self, clock: float) -> float:
        return self.quarry.itinerary.world.measure_miles(self.quarry.get_point(clock), self.pursuers.get_point(clock))


def simulate_pursuit(planner: TripPlanner, campaign: Campaign, trip: Trip, pursuers: Pursuers) -> Pursuit:
    require_route(trip)
    if campaign.map.get_terrain(pursuers.start) is None:
        raise InvalidInputError("The pursuers start off the map. Choose a point that has terrain.")
    with progress_step(0, 4):
        quarry = Trajectory(planner.plan_itinerary(campaign, trip))
    start = campaign.map.snap(pursuers.start)
    pursuer_trip = derive_trip(trip, start, start).with_departure(pursuers.departure)
    pursuer_trip = replace(
        pursuer_trip,
        party=pursuers.party.name,
        pace=pursuers.pace,
        hours=pursuers.hours,
        keeps_to_roads=False,
        avoid=(),
        inherited_state=None,
        schedule=replace(pursuer_trip.schedule, lodging=False),
        conditions=replace(trip.conditions, infiltrating=False),
    )
    intercepts = pursuers.strategy == "intercept"
    search = _PursuitSearch(planner, campaign.with_party(pursuers.party), pursuer_trip, quarry, intercepts=intercepts)
    with progress_step(1, 4):
        positions = search.list_join_positions()
    with progress_step(1, 2):
        map_with_progress(search.try_join, positions)
    # Off a grid, the pursuers do better still by heading straight for the previous catch.
    for _ in range(_POLYGON_REFINEMENT_COUNT if intercepts and not campaign.map.grid else 0):
        if (catch_clock := search.get_best().catch_clock) is not None:
            search.try_join(float(quarry.get_miles(catch_clock)))
    return search.get_best()


class _PursuitSearch:
    """A *position* is a distance in miles along the quarry's route."""

    def __init__(
        self, planner: TripPlanner, campaign: Campaign, trip: Trip, quarry: Trajectory, *, intercepts: bool
    ) -> None:
        self._planner, self._campaign, self._trip = planner, campaign, trip
        self._quarry, self._intercepts = quarry, intercepts
        self._pursuits: list[Pursuit] = []
        self._failures: list[NoRouteError] = []
        self._earliest_catch = math.inf
        self._min_arrivals: dict[float, float] = {}  # the earliest that the pursuers could be at a position

    def get_best(self) -> Pursuit:
        if not self._pursuits:
            raise self._failures[0]
        return min(self._pursuits, key=_rank_pursuit)

    def list_join_positions(self) -> list[float]:
        """Return the positions worth planning an approach to, the likeliest first: a catch bounds the later ones."""
        quarry, trip = self._quarry, self._trip
        positions, field = _list_accessible_positions(quarry), ArrivalField(self._planner, self._campaign, trip)
        points, last_clocks = quarry.locate_miles(positions), quarry.get_last_clocks(positions)
        horizon_hours: float = _FIRST_HORIZON_HOURS
        while True:
            horizon = trip.departure + horizon_hours
            field.extend(horizon)
            clocks = field.time_points(points)
            is_in_time = clocks <= np.minimum(last_clocks + TIME_EPSILON_HOURS, horizon)
            is_decided = not self._intercepts or is_in_time.any() or horizon > quarry.itinerary.arrival
            if field.is_exhausted or (is_decided and clocks.min() <= horizon):
                break
            horizon_hours *= _HORIZON_GROWTH
        if clocks.min() == math.inf:
            start_name = self._campaign.map.get_location_name(trip.waypoints[0].point)
            raise NoRouteError(f"The pursuers cannot get to the party's route from {start_name}.")
        indexes = [int(clocks.argmin())]
        if self._intercepts:
            first = int(is_in_time.argmax() if is_in_time.any() else (clocks - last_clocks).argmin())
            indexes = [first, max(0, first - 1), *indexes, int(np.flatnonzero(np.isfinite(clocks))[-1]), -1]
        min_hours = (np.minimum(clocks[indexes], horizon) - trip.departure) / (1 + _ESTIMATE_MARGIN)
        self._min_arrivals = dict(zip(positions[indexes].tolist(), (trip.departure + min_hours).tolist(), strict=True))
        return [*self._min_arrivals]

    def try_join(self, position: float) -> None:
        try:
            pursuit = self._simulate_join(position)
        except NoRouteError as failure:
            self._failures.append(failure)
            return
        if pursuit:
            self._pursuits.append(pursuit)
            self._earliest_catch = min(self._earliest_catch, _rank_pursuit(pursuit)[0])

    def _simulate_join(self, position: float) -> Pursuit | None:
        """Return None if joining the route at `position` cannot improve on the earliest catch so far."""
        planner, campaign, quarry = self._planner, self._campaign, self._quarry
        if self._min_arrivals.get(position, 0) >= self._earliest_catch:
            return None
        approach = planner.plan_itinerary(campaign, self._build_trip(to_point(quarry.locate_miles(position))))
        if approach.arrival >= self._earliest_catch:
            return None
        is_ahead = bool(quarry.get_miles(approach.arrival) < position - MILES_EPSILON)
        if is_ahead and not self._intercepts:  # they do not know the route, so they wait for the quarry
            return Pursuit(quarry, Trajectory(approach), quarry.get_first_clock(position))
        behind, ahead = split_segments(quarry.itinerary.route.segments, position)
        remaining = [segment.reverse() for segment in reversed(behind)] if is_ahead else ahead
        problem = planner.build_problem(campaign, approach.trip)
        modes = approach.entries[-1].state.modes if approach.entries else problem.start.modes
        trail = build_trail(problem, modes, remaining, is_reversed=is_ahead)
        segments = [*approach.route.segments, *trail]

        # At the best pace they spend all their strain on the catch, so the route is cut there before it is paced.
        runner = ActionRunner(problem.simulator, problem.start, problem.build_actions([segments]))
        approach_miles = sum(segment.miles for segment in approach.route.segments)
        latest_catch = min(quarry.itinerary.arrival, self._earliest_catch) + 1
        for until in sorted({min(approach.arrival + _FIRST_HORIZON_HOURS, latest_catch), latest_catch}):
            clocks, miles = compute_progress_envelope(runner, problem.hour_table, until)
            catch_clock = self._find_meeting(clocks, miles - approach_miles, position, is_ahead=is_ahead)
            if catch_clock is not None and catch_clock <= until:
                break
        if catch_clock is not None and catch_clock < self._earliest_catch - TIME_EPSILON_HOURS:
            segments = split_segments(segments, float(np.interp(catch_clock, clocks, miles)))[0]
            return Pursuit(quarry, self._follow_segments(segments), catch_clock)
        if self._earliest_catch < math.inf:
            return None
        return Pursuit(quarry, self._follow_segments(segments), is_trail_lost=len(trail) < len(remaining))

    def _find_meeting(
        self, pursuer_clocks: FloatArray, pursuer_miles: FloatArray, position: float, *, is_ahead: bool
    ) -> float | None:
        """Return the first clock at which both parties are at one position. `pursuer_miles` count from `position`."""
        quarry, departure = self._quarry, self._trip.departure
        clocks = np.unique(np.r_[pursuer_clocks, quarry.clocks])
        clocks = clocks[(clocks <= quarry.itinerary.arrival + TIME_EPSILON_HOURS) & (clocks >= departure)]
        trail_miles, quarry_miles = np.interp(clocks, pursuer_clocks, pursuer_miles), quarry.get_miles(clocks)
        gaps = (position - quarry_miles if is_ahead else quarry_miles - position) - trail_miles
        has_met = (gaps < MILES_EPSILON) & (trail_miles > -MILES_EPSILON)
        if not has_met.any():
            return None
        if (index := int(has_met.argmax())) == 0:
            return float(clocks[0])
        # Interpolate to where the later of the two conditions became true.
        deficits = (gaps[index - 1 : index + 1], -trail_miles[index - 1 : index + 1])
        fractions = [max(0, before) / (before - after) for before, after in deficits if before > after]
        return float(clocks[index - 1] + min(1, max(fractions, default=1)) * (clocks[index] - clocks[index - 1]))

    def _build_trip(self, destination: Point) -> Trip:
        return replace(self._trip, waypoints=(self._trip.waypoints[0], Waypoint(self._campaign.map.snap(destination))))

    def _follow_segments(self, segments: list[RouteSegment]) -> Trajectory:
        trip = self._build_trip(segments[-1].end) if segments else self._trip
        return Trajectory(self._planner.follow_route(self._campaign, trip, (tuple(segments),)))


def _rank_pursuit(pursuit: Pursuit) -> tuple[float, bool, float]:
    catch_clock = math.inf if pursuit.catch_clock is None else pursuit.catch_clock
    return catch_clock, pursuit.is_trail_lost, pursuit.margin_hours


def _list_accessible_positions(quarry: Trajectory) -> FloatArray:
    """Return the positions at which others can join the route: not between two stations, or between two hexes."""
    itinerary, vertex_miles = quarry.itinerary, quarry.vertex_miles
    is_closed = np.array(
        [False, *(segment.kind in ("track", "shortcut") for segment in itinerary.route.segments), False]
    )
    if grid := itinerary.world.grid:
        points = quarry.locate_miles(vertex_miles)
        is_centre = np.abs(grid.offset_to_centres(*grid.points_to_offset(points)) - points).max(1) < 1e-6
        is_enclosed = is_closed[:-1] & is_closed[1:]
        centre_miles: FloatArray = vertex_miles[is_centre & ~is_enclosed]
        return np.union1d([0.0], centre_miles)
    halts = quarry.get_miles([entry.start for entry in itinerary.entries if entry.kind != "travel"])
    is_transfer = is_closed[:-1] != is_closed[1:]
    transfers: FloatArray = vertex_miles[is_transfer]
    even_positions = np.linspace(0, vertex_miles.item(-1), _POLYGON_JOIN_COUNT)
    positions: FloatArray = np.unique(np.concatenate([even_positions, halts, transfers]))
    before, after = (np.searchsorted(vertex_miles, positions + offset) for offset in (-MILES_EPSILON, MILES_EPSILON))
    is_enclosed = is_closed[before] & is_closed[after]
    return positions.compress(~is_enclosed)
