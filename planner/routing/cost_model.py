"""Turns the rules' speeds and odds into static edge costs, which do not depend on the clock."""

import math
from functools import cached_property
from itertools import product
from typing import Literal, NamedTuple

import numpy as np

from planner.model.base import BoolArray, FloatArray, IndexArray
from planner.model.features import LineFeature
from planner.model.map import Flow, Surface
from planner.model.transport import TransportType
from planner.routing.base_graph import BaseGraph
from planner.routing.mesh import EdgePieces
from planner.rules.modes import Mode
from planner.rules.travel_model import TravelModel

Metric = Literal[
    "hours",  # of movement
    "party_hours",  # of movement under the party's own power
    "elapsed",  # hours, with each night spread over the travel before it
    "hazard",  # of movement
    "hazard_with_nights",  # with a night in the open spread over each day's travel
    "off_road",  # miles on the ground off roads and trails
]

OFF_ROAD_COST_PER_MILE = 1e4  # when keeping to roads: more than any saving in hours or hazard

# Ties go to the shorter route, then to roads, then to the safer. All are far too small to change a minute.
_TIE_PER_MILE, _TIE_PER_OFF_ROAD_MILE, _TIE_PER_HAZARD = 1e-6, 5e-8, 1e-8
_TIE_PER_HOUR = 1e-5  # of equally safe routes, the quicker
_MODE_CHANGE_COST, _MIN_LINK_COST = 1e-4, 1e-11  # keep a route from changing mode for nothing, and arcs nonzero
# With `allow_blocked`, what is closed costs this much: the easier to remedy, the less.
_BLOCKED_MILE, _BLOCKED_PIECE, _BLOCKED_CROSSING, _BLOCKED_SHORTCUT = 1e5, 1e6, 1e5, 1e4
_ROAD_GRADES = 7  # no road, and TE0 to TE5
_FLOWS: tuple[Flow, ...] = (0, 1, -1)  # ordered so that a flow is its own index


class TravelProfile(NamedTuple):
    travel_model: TravelModel
    pace: str
    day_hours: float
    later_seasons: tuple[TravelModel, ...] = ()  # which a lower bound must hold for too


class CostOptions(NamedTuple):
    metric: Metric = "hours"
    is_lower_bound: bool = False  # never above the simulator's figure: the best rates, no waits and no tie-breaks
    keeps_to_roads: bool = False
    water_penalty: float = 1  # multiplies the cost of flying over water
    only: TransportType | None = None  # with no other transport but the ground
    allow_blocked: bool = False  # let the search through what is closed, to find out what that is


class CostModel:
    """One mode's costs. Tables have a row for each road grade (TE + 1, or 0 for none) and a column for each surface."""

    def __init__(self, base_graph: BaseGraph, profile: TravelProfile, mode: Mode, options: CostOptions) -> None:
        self._base_graph, self._profile, self.mode, self._options = base_graph, profile, mode, options
        travel_model, surfaces = profile.travel_model, base_graph.surface_table.surfaces
        mph = self._tabulate_speeds(mode)
        self._uses_road: BoolArray = (mph >= mph[0]) & (mph > 0) & (mode.transport == "ground")
        self._uses_road[0] = False
        mph = np.maximum(mph, mph[0])
        if mode.is_aloft and not options.is_lower_bound:
            mph = self._blend_with_walking(mph)
        self._per_hour = np.array([self.get_cost_per_hour(surface) for surface in surfaces])
        self._per_mile = self._tabulate_costs(mph, is_off_road=~self._uses_road & (mode.transport == "ground"))
        self._per_mile_by_flow: FloatArray | None = None  # a row for each of `_FLOWS`
        if travel_model.has_current(mode):
            flow_mph = np.array([self._tabulate_speeds(mode, flow)[0] for flow in _FLOWS])
            self._per_mile_by_flow = self._tabulate_costs(flow_mph, is_off_road=np.zeros(flow_mph.shape, dtype=bool))
        self._crossing_hours = np.array(
            [travel_model.get_crossing_hours(line, mode) if line.is_barrier else 0 for line in base_graph.world.lines]
        )
        if options.allow_blocked:
            self._crossing_hours = np.minimum(self._crossing_hours, _BLOCKED_CROSSING)

    def __eq__(self, other: object) -> bool:
        """Proportional costs favour the same paths, so a path that is refined for one model serves the other."""
        return isinstance(other, CostModel) and self._proportions == other._proportions

    def __hash__(self) -> int:
        return hash(self._proportions)

    @cached_property
    def _proportions(self) -> bytes:
        with np.errstate(invalid="ignore", divide="ignore"):
            costs = np.r_[self._per_mile.ravel(), self._crossing_hours * self._per_hour.max()] / self.min_cost_per_mile
            return bytes(np.log(np.r_[costs, self._per_hour / self._per_hour.max()]).round(4).tobytes())

    @property
    def min_cost_per_mile(self) -> float:
        """Infinite for a mode that cannot move at all."""
        return float((self._per_mile if self._per_mile_by_flow is None else self._per_mile_by_flow).min())

    @property
    def has_current(self) -> bool:
        """Whether the cost along a track depends on the direction."""
        return self._per_mile_by_flow is not None

    @property
    def link_cost(self) -> float:
        return _MIN_LINK_COST if self._options.is_lower_bound else _MODE_CHANGE_COST

    def get_min_ratio(self, other: CostModel) -> float:
        """Return the least ratio of this model's cost of a mile to that of `other`, on any open surface."""
        is_open = np.isfinite(other._per_mile) & (other._per_mile > 0)
        return float((self._per_mile[is_open] / other._per_mile[is_open]).min(initial=1))

    def get_cost_per_hour(self, surface: Surface) -> float:
        travel_model, mode, options = self._profile.travel_model, self.mode, self._options
        encounters, day_hours = travel_model.encounter_model, self._get_day_hours()
        match options.metric:
            case "hours":
                cost = 1.0
            case "party_hours":
                cost = 0 if mode.is_vessel else 1
            case "elapsed":
                cost = 24 / day_hours
            case "off_road":
                cost = 0
            case _ if options.is_lower_bound:
                by_day_and_night = (encounters.get_travel_hazard(surface, 1, dark_hours) for dark_hours in (0, 1))
                cost = 0 if mode.is_scheduled else min(by_day_and_night)
            case _:  # a scheduled ride's hazard is charged on boarding
                cost = _TIE_PER_HOUR + (0 if mode.is_scheduled else encounters.get_travel_hazard(surface))
                if options.metric == "hazard_with_nights" and day_hours < 24:
                    cost += encounters.get_camp_hazard(surface) / day_hours
        return cost * options.water_penalty if mode.is_aloft and surface.terrain.is_water else cost

    def get_boarding_cost(self, line: LineFeature | None) -> float:
        options, mode = self._options, self.mode
        if options.is_lower_bound:  # passengers who call at a stop do not board again
            return 0
        if options.metric in ("hazard", "hazard_with_nights"):
            return self._profile.travel_model.encounter_model.get_ride_hazard(mode) if mode.is_scheduled else 0
        hours = (mode.vehicles[0].wait_minutes + (line.wait_minutes if line else 0)) / 60
        return hours + 12 / len(line.departures) if line and line.departures else hours  # the mean wait

    def get_ferry_cost(self, river: LineFeature) -> float:
        """Return a cost for boarding or leaving a barge, so that doing both at once is no way to avoid a ford."""
        if self._options.is_lower_bound:
            return 0
        ford_hours = min(self._profile.travel_model.get_crossing_hours(river, self.mode), 1)
        return 0.6 * ford_hours * float(self._per_hour.max())

    def get_shortcut_cost(self, hours: float, surface: Surface) -> float:
        hours = min(hours, _BLOCKED_SHORTCUT) if self._options.allow_blocked else hours
        return hours if hours == math.inf else hours * self.get_cost_per_hour(surface)

    def get_costs_per_mile(self, pieces: EdgePieces) -> FloatArray:
        grades = self._base_graph.road_grades[pieces.road]
        offsets = grades * self._per_mile.shape[1]  # flat indexing is several times faster
        left: FloatArray = self._per_mile.take(offsets + pieces.left)
        return left if pieces.right is pieces.left else np.minimum(left, self._per_mile.take(offsets + pieces.right))

    def compute_costs(self, pieces: EdgePieces, flows: IndexArray | None = None) -> FloatArray:
        """Return the cost of each edge that was split into `pieces`. `flows` has each edge's `Flow`, on a river."""
        if flows is None or self._per_mile_by_flow is None:
            rates = self.get_costs_per_mile(pieces)
        else:
            piece_flows: IndexArray = flows[pieces.edge]
            left: FloatArray = self._per_mile_by_flow[piece_flows, pieces.left]
            rates = np.minimum(left, self._per_mile_by_flow[piece_flows, pieces.right])
        costs = np.multiply(pieces.miles, rates, out=np.zeros(len(rates)), where=pieces.miles > 0)
        if self._options.allow_blocked:
            costs[rates == _BLOCKED_MILE] += _BLOCKED_PIECE
        hours, per_hour = self._crossing_hours[pieces.crossing_line], self._per_hour[pieces.left[pieces.crossing_piece]]
        np.add.at(
            costs, pieces.crossing_piece, np.multiply(hours, per_hour, out=hours.astype(float), where=hours < math.inf)
        )
        return np.bincount(pieces.edge, costs, pieces.edge_count).astype(float, copy=False)

    def choose_surfaces(self, pieces: EdgePieces) -> tuple[IndexArray, BoolArray]:
        """Return each piece's surface (the better side of a border), and whether its road is no worse than that."""
        grades = self._base_graph.road_grades[pieces.road]
        is_left_better = self._per_mile[grades, pieces.left] <= self._per_mile[grades, pieces.right]
        sides: IndexArray = np.where(is_left_better, pieces.left, pieces.right)
        return sides, self._uses_road[grades, sides]

    def _get_day_hours(self) -> float:
        travel_model = self._profile.travel_model
        day_hours = travel_model.get_day_hours(self.mode, self._profile.day_hours)
        return day_hours if may_walk(travel_model) else min(day_hours, travel_model.get_flight_cap(self.mode)[0])

    def _tabulate_costs(self, mph: FloatArray, is_off_road: BoolArray) -> FloatArray:
        """Return the cost of a mile at each speed in `mph`, which has a column for each surface."""
        options, encounters = self._options, self._profile.travel_model.encounter_model
        costs: FloatArray = np.divide(self._per_hour, mph, out=np.full(mph.shape, math.inf), where=mph > 0)
        if options.metric == "off_road" or options.keeps_to_roads:
            costs[is_off_road] += OFF_ROAD_COST_PER_MILE
        if not options.is_lower_bound:
            hazards = np.array([*map(encounters.get_travel_hazard, self._base_graph.surface_table.surfaces)])
            costs += _TIE_PER_MILE + np.where(is_off_road, _TIE_PER_OFF_ROAD_MILE, 0) + _TIE_PER_HAZARD * hazards
        return np.minimum(costs, _BLOCKED_MILE) if options.allow_blocked else costs

    def _tabulate_speeds(self, mode: Mode, flow: Flow = 0) -> FloatArray:
        """Return the rested miles an hour: those kept up all day or, for a lower bound, the best at any time."""
        profile, travel_model = self._profile, self._profile.travel_model
        pace_limit = travel_model.get_pace_limit(profile.pace)
        cases = [(travel_model, pace_limit.fallback_pace if pace_limit else profile.pace, False)]
        if self._options.is_lower_bound:
            last_hour = math.ceil(travel_model.get_day_hours(mode, profile.day_hours))
            extra_hour_flags = {False, travel_model.get_extra_hour_cost(mode, last_hour).uses_extra_hour_speed}
            models, paces = (travel_model, *profile.later_seasons), {profile.pace, cases[0][1]}
            cases = [*product(models, paces, extra_hour_flags)]
        grades = np.unique(self._base_graph.road_grades).tolist() if mode.transport == "ground" else [0]
        surfaces = self._base_graph.surface_table.surfaces
        mph = np.zeros((_ROAD_GRADES, len(surfaces)))
        for grade in grades:
            by_terrain = {}
            for terrain in {surface.terrain for surface in surfaces}:
                surface = Surface(terrain, road_te=grade - 1 if grade else None, flow=flow)
                by_terrain[terrain] = max(
                    model.get_rate(mode, pace, model.rested_levels, surface, is_extra_hour).mph
                    for model, pace, is_extra_hour in cases
                )
            mph[grade] = [by_terrain[surface.terrain] for surface in surfaces]
        return mph

    def _blend_with_walking(self, flying_mph: FloatArray) -> FloatArray:
        """Return the day's mean speed of flyers who walk once their hours aloft are used."""
        travel_model = self._profile.travel_model
        flying_fraction = travel_model.get_flight_cap(self.mode)[0] / self._profile.day_hours
        if flying_fraction >= 1 or not may_walk(travel_model):
            return flying_mph
        walking_mph = self._tabulate_speeds(travel_model.modes[0])
        mean = flying_fraction * flying_mph + (1 - flying_fraction) * np.maximum(walking_mph, walking_mph[0])
        return np.asarray(np.where(flying_mph > 0, mean, 0))


def may_walk(travel_model: TravelModel) -> bool:
    return "ground" in travel_model.conditions.transports
