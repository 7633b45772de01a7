"""Admissible heuristics for the search: lower bounds on the arrival and the hazard, from static distance fields."""

import math
from collections.abc import Callable
from functools import cache, cached_property
from itertools import repeat

import numpy as np
from scipy.sparse.csgraph import dijkstra

from planner.model.base import FloatArray, Point
from planner.model.features import Place
from planner.model.geometry import PLACE_RADIUS_MILES
from planner.model.map import Surface
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.planning.arc_moves import find_place_nodes
from planner.planning.camp_relaxation import CampRelaxation, CampSites, RelaxedLeg
from planner.planning.problem import TripProblem
from planner.routing.cost_model import CostOptions, Metric
from planner.routing.mesh import replace_weights
from planner.routing.mode_state import get_available_modes
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.shortest_paths import EndpointEdges, compute_tree
from planner.rules.modes import Mode
from planner.rules.travel_model import TravelModel

MIN_MESH_COST_RATIO = 0.96  # a refined path on a polygon map costs at least this fraction of its path on the mesh
STOP_INDEX = -1  # in a leg's field, the entry for its start
HAZARD_TOLERANCE = 5e-7  # more than the tie-breakers along a route

_HAZARD_METRICS: tuple[Metric, Metric] = "hours", "hazard"
_RELAXATION_SLACK_NIGHTS = 1.1  # how far above its optimum the relaxation is solved, in nights in the open
_HOURS_TOLERANCE = 10 * TIME_EPSILON_HOURS  # more than the tie-breakers in a field

type Fields = list[FloatArray]  # for each leg, the cost from each node to the trip's end; then one for the end itself


class LowerBounds:
    def __init__(self, problem: TripProblem, later_seasons: tuple[TravelModel, ...]) -> None:
        self._problem, self._later_seasons = problem, later_seasons
        travel_model, settings = problem.travel_model, problem.settings
        self._party_hours = max(leg.day_hours for leg in settings)
        self.party_day_hours = self._party_hours + problem.start.extension_hours
        self._window_hours = travel_model.time_model.window_hours
        modes = self.get_graph(0, "hours").usable_modes
        crew_hours = [travel_model.get_day_hours(mode, self._party_hours) for mode in modes if mode.is_vessel]
        self._has_vessels, self._travels_at_night = bool(crew_hours), 24 in crew_hours
        self._party_metric: Metric = "party_hours" if self._has_vessels else "hours"
        self._get_forward_arcs = cache(lambda leg_index, metric: self.get_graph(leg_index, metric).graph.forward)
        resting = [hours for hours in crew_hours if hours < 24]
        # The most hours of movement between two camps.
        self.day_capacity = max(self._party_hours, self._window_hours, *resting) if resting else self._party_hours
        self.max_day_hours = 24 if self._travels_at_night else self.day_capacity
        # A stay of several days adds to the trip all of them but one, which may stand in for a night.
        stays = [24 * max(0, stop.stay_days - 1) for stop in problem.trip.waypoints[1:-1]]
        self._stay_hours = [sum(stays[index:]) for index in range(len(settings) + 1)]

    def get_graph(self, leg_index: int, metric: Metric, *, is_lower_bound: bool = True) -> MultimodalGraph:
        problem = self._problem
        options = CostOptions(metric, is_lower_bound, keeps_to_roads=problem.trip.keeps_to_roads and not is_lower_bound)
        parked = problem.outsets[0].origins[0].modes.parked
        return problem.router.get_graph(problem.get_profile(leg_index, self._later_seasons), options, parked)

    def build_fields(self, metric: Metric, *, is_lower_bound: bool = True) -> Fields:
        def compute_field(leg_index: int, targets: EndpointEdges) -> FloatArray:
            graph = self.get_graph(leg_index, metric, is_lower_bound=is_lower_bound)
            return graph.graph.get_distance_field(targets, outward=False)

        return self._chain_fields(metric, compute_field, is_lower_bound=is_lower_bound)

    # Arrival

    def estimate_arrival(
        self, leg_index: int, index: int, hours: float, party_hours: float, extension: float, approach_hours: float = 0
    ) -> float:
        """Return a lower bound on the hours from the day's start to arrival, for a party at node `index`.

        The party may be `approach_hours` of its own travel short of the node.
        Each resource (all movement; the party's own) has a daily capacity, so its field implies so many nights.
        """
        arrival = hours
        for fields, capacity, counts_party_hours in self._resources:
            needed = fields[leg_index].item(index) + approach_hours
            hours_left = min(
                capacity - party_hours if counts_party_hours else 24, max(capacity, self._window_hours) - hours
            )
            arrival = max(arrival, add_nights(hours, needed, hours_left + extension, capacity))
        return arrival + self._stay_hours[leg_index]

    @cached_property
    def _resources(self) -> list[tuple[Fields, float, bool]]:
        if not self._has_vessels:
            return [(self.build_fields("hours"), self._party_hours, True)]
        return [
            (self.build_fields("hours"), self.max_day_hours, False),
            (self.build_fields("party_hours"), self._party_hours, True),
        ]

    # Hazard

    def estimate_total_hazard(
        self, hazard: float, leg_index: int, index: int, party_hours: float, max_hazard: float = math.inf
    ) -> float:
        """Return a lower bound on the trip's hazard, for a party that has reached node `index` with `hazard`.

        A bound above `max_hazard` is not tightened further.
        """
        if leg_index == len(self._problem.settings):
            return hazard
        estimate = 0.0
        if relaxation := self._relaxation:
            if index == STOP_INDEX:
                estimate = hazard + relaxation.estimate_leg_hazard(leg_index, party_hours)
            else:
                estimate = hazard + relaxation.estimate_hazard(leg_index, index, party_hours)
            if estimate < relaxation.max_hazard:
                return estimate - HAZARD_TOLERANCE
            if (estimate := relaxation.max_hazard - HAZARD_TOLERANCE) > max_hazard:
                return estimate
        # Each hour of travel is charged its part of the safest camp that could end that day, today's hours included.
        prorated_hazard = self._night_rates[leg_index].item(index) * party_hours if index != STOP_INDEX else 0
        return max(estimate, hazard + self._hazard_fields[leg_index].item(index) + prorated_hazard)

    @property
    def max_tight_hazard(self) -> float:
        """The hazard of a trip up to which the bound is that of the relaxation, and so nearly exact."""
        return self._relaxation.max_hazard if self._relaxation else 0

    @property
    def has_exceeded_budget(self) -> bool:
        return self._relaxation is not None and self._relaxation.has_exceeded_budget

    def get_arc_costs(self, leg_index: int, node: int, *, with_hazards: bool) -> dict[int, tuple[float, float]]:
        """Return lower bounds on the party's hours and on the hazard of each arc from `node`, by its head."""
        hours = self._get_forward_arcs(leg_index, self._party_metric)
        first, last = hours.indptr[node : node + 2].tolist()
        hazards = self._get_forward_arcs(leg_index, "hazard").data[first:last].tolist() if with_hazards else repeat(0)
        costs = zip(hours.data[first:last].tolist(), hazards, strict=False)
        return dict(zip(hours.indices[first:last].tolist(), costs, strict=True))

    def get_min_camp_hazard(self, leg_index: int, tail: int, head: int) -> float:
        """Return a lower bound on the hazard of a night on an arc of a hex map."""
        hazards = self._camp_sites[leg_index].centre_hazards
        return min(hazards.item(tail), hazards.item(head))

    @cached_property
    def _camp_sites(self) -> list[CampSites]:
        return [self._find_camp_sites(index) for index in range(len(self._problem.settings))]

    @cached_property
    def open_camp_hazard(self) -> float:
        """The least hazard of a night that is not in a place."""
        return self._get_min_camp_hazard(None)

    @cached_property
    def _night_rates(self) -> Fields:
        return [self._compute_night_rates(index) for index in range(len(self._problem.settings))]

    @cached_property
    def _hazard_fields(self) -> Fields:
        def compute_field(leg_index: int, targets: EndpointEdges) -> FloatArray:
            return self._compute_hazard_field(leg_index, targets, outward=False)

        return self._chain_fields("hazard", compute_field, is_lower_bound=True)

    def _compute_hazard_field(self, leg_index: int, endpoint: EndpointEdges, *, outward: bool) -> FloatArray:
        graphs, node_rates = (self.get_graph(leg_index, metric).graph for metric in _HAZARD_METRICS), self._night_rates
        hours, hazards = (graph.forward if outward else graph.backward for graph in graphs)
        rates = np.minimum(
            np.repeat(node_rates[leg_index], np.diff(hours.indptr)), node_rates[leg_index][hours.indices]
        )
        costs = hazards.data + rates * np.where(np.isfinite(hours.data), hours.data, 0)
        return compute_tree(replace_weights(hazards, costs), endpoint)[0]

    @cached_property
    def _relaxation(self) -> CampRelaxation | None:
        problem = self._problem
        if not problem.world.grid or any(stop.drawn for stop in problem.trip.waypoints[1:]):
            return None
        legs: list[RelaxedLeg] = []
        arrivals: dict[int, Mode] = {}  # the nodes at which the previous leg ends
        start_hazard = 0.0
        for leg_index, stop in enumerate(problem.trip.waypoints[1:]):
            graph = self.get_graph(leg_index, self._party_metric)
            start_nodes = self._find_start_nodes(graph, leg_index, arrivals)
            field = self._compute_hazard_field(leg_index, tuple((node, 0.0) for node in start_nodes), outward=True)
            night_count = int(sum(stay.hours for stay in problem.get_stay(leg_index)) // 24)
            hazards, sites = self.get_graph(leg_index, "hazard").graph.backward, self._camp_sites[leg_index]
            legs.append(
                RelaxedLeg(graph.graph.backward, hazards, sites, field + start_hazard, start_nodes, night_count)
            )
            arrivals = {node: graph.get_end_mode(node) for node, _ in self._connect(graph, stop.point)}
            start_hazard += min((field.item(node) for node in arrivals), default=0)
        night_rate = self.open_camp_hazard / (self.day_capacity + problem.start.extension_hours)
        if self.day_capacity > self._party_hours:  # the field charges a crew's hours too, which the labels do not count
            legs = [leg._replace(start_field=leg.start_field - self.open_camp_hazard) for leg in legs]
        slack = _RELAXATION_SLACK_NIGHTS * self.open_camp_hazard + 10 * HAZARD_TOLERANCE
        return CampRelaxation(legs, [*arrivals], self.party_day_hours, night_rate, slack)

    def _find_start_nodes(
        self, graph: MultimodalGraph, leg_index: int, arrivals: dict[int, Mode]
    ) -> dict[int, list[int]]:
        """Return the nodes at which a leg can start, each with those of `arrivals` that can lead to it."""
        problem = self._problem
        if leg_index == 0:
            origins = [origin for outset in problem.outsets for origin in outset.origins]
            return {
                node: []
                for anchor, state in origins
                for node, _ in graph.connect_endpoint(
                    anchor, get_available_modes(problem.world, problem.travel_model, state, anchor)
                )
            }
        return {
            node: [
                end_node
                for end_node, mode in arrivals.items()
                if mode == graph.get_end_mode(node) or not mode.is_wheeled or mode.may_leave
            ]
            for node, _ in self._connect(graph, problem.trip.waypoints[leg_index].point)
        }

    def _find_camp_sites(self, leg_index: int) -> CampSites:
        problem, graph = self._problem, self.get_graph(leg_index, self._party_metric)
        base_graph, surfaces = graph.base_graph, graph.base_graph.surface_table.surfaces
        pieces = base_graph.split_track_edges(base_graph.mesh.points, base_graph.mesh.points)
        mesh_open_hazards = np.array([self._get_camp_hazard(surface, None) for surface in surfaces])[pieces.left]
        mesh_centre_hazards = mesh_open_hazards.copy()
        destination = problem.settings[leg_index].destination
        excluded_nodes = base_graph.find_nodes_at(destination).tolist() if destination else []
        for node, place in find_place_nodes(base_graph).items():
            if node not in excluded_nodes:
                hazard = self._get_camp_hazard(surfaces[pieces.left[node]], place)
                mesh_centre_hazards[node] = min(mesh_centre_hazards[node], hazard)
        open_hazards, half_step_hours = np.full(graph.size, self.open_camp_hazard), np.zeros(graph.size)
        centre_hazards = open_hazards.copy()
        for layer in graph.layers:
            nodes = slice(layer.first_node, layer.first_node + (len(layer.mesh.points) if layer.mesh else 1))
            if self._runs_all_night(layer.mode):
                open_hazards[nodes] = centre_hazards[nodes] = 0
            elif layer.mesh and not layer.tracks:
                open_hazards[nodes], centre_hazards[nodes] = mesh_open_hazards, mesh_centre_hazards
                hours_per_mile = graph.cost_models[layer.mode].get_costs_per_mile(pieces)
                half_step_hours[nodes] = hours_per_mile * problem.world.scale / 2
        return CampSites(
            open_hazards, centre_hazards, half_step_hours, min(1, 2 * (PLACE_RADIUS_MILES + 1e-5) / problem.world.scale)
        )

    def _runs_all_night(self, mode: Mode) -> bool:
        travel_model = self._problem.travel_model
        return travel_model.get_day_hours(mode, self._party_hours) > travel_model.time_model.night_check_hours

    def _compute_night_rates(self, leg_index: int) -> FloatArray:
        """Return, for each node, the hazard of the safest camp within a day of it, divided by the day's hours."""
        graph, problem = self.get_graph(leg_index, "hours"), self._problem
        places = find_place_nodes(graph.base_graph)
        examples = {place.kind: place for place in places.values()}
        hazards = {place.kind: self._get_min_camp_hazard(place) for place in examples.values()}
        sources: dict[float, list[int]] = {0: []}
        for node, place in places.items():
            sources.setdefault(hazards[place.kind], []).extend(
                layer.first_node + node for layer in graph.free_layers.values()
            )
        # The last day has no camp; nor has a day that ends aboard a vessel that runs all night.
        for stop in problem.trip.waypoints[leg_index + 1 :]:
            sources[0] += [node for node, _ in self._connect(graph, stop.point)]
        for layer in graph.layers:
            if layer.mesh and self._runs_all_night(layer.mode):
                sources[0] += range(layer.first_node, layer.first_node + len(layer.mesh.points))
        camps = np.full(graph.size, self.open_camp_hazard)
        limit = (
            self.day_capacity + problem.start.extension_hours + self._get_place_margin_hours(graph)
        ) / self._min_cost_ratio
        for hazard, nodes in sorted(sources.items(), reverse=True):
            if nodes and hazard < self.open_camp_hazard:
                camps[np.isfinite(dijkstra(graph.graph.backward, indices=nodes, min_only=True, limit=limit))] = hazard
        return np.asarray(camps / (self.day_capacity + problem.start.extension_hours))

    def _get_min_camp_hazard(self, place: Place | None) -> float:
        surfaces = self._problem.router.base_graph.surface_table.surfaces
        hazards = (self._get_camp_hazard(surface, place) for surface in surfaces if not surface.terrain.blocked)
        return min(hazards, default=0)

    def _get_camp_hazard(self, surface: Surface, place: Place | None) -> float:
        return self._problem.travel_model.encounter_model.get_camp_hazard(surface, place, self._max_dark_hours)

    @cached_property
    def _max_dark_hours(self) -> float:
        """The most hours of travel in a day that can fall after dark, which reduce the night's hazard."""
        encounters, day_start = self._problem.travel_model.encounter_model, self._problem.start.day_start
        hours = max(self.day_capacity, self._window_hours)
        return 24 if self._travels_at_night else encounters.count_dark_hours(day_start, hours)

    def _get_place_margin_hours(self, graph: MultimodalGraph) -> float:
        """Return the longest walk of the last mile to a place, within which a camp is in it."""
        base_graph, points = graph.base_graph, graph.base_graph.world.place_points
        if not len(points):
            return 0
        pieces = base_graph.split_track_edges(points, points + np.array([base_graph.world.place_radius / 100, 0]))
        hours = graph.cost_models[graph.travel_model.modes[0]].get_costs_per_mile(pieces)
        return float(hours[np.isfinite(hours)].max(initial=0))

    # Fields

    @property
    def _min_cost_ratio(self) -> float:
        return 1 if self._problem.world.grid else MIN_MESH_COST_RATIO

    def _chain_fields(
        self, metric: Metric, compute_field: Callable[[int, EndpointEdges], FloatArray], *, is_lower_bound: bool
    ) -> Fields:
        problem, scale = self._problem, self._min_cost_ratio if is_lower_bound else 1
        fields = [np.zeros(1)]
        for leg_index in reversed(range(len(problem.settings))):
            graph = self.get_graph(leg_index, metric, is_lower_bound=is_lower_bound)
            origin, stop = problem.trip.waypoints[leg_index : leg_index + 2]
            if stop.drawn:
                fields.insert(0, fields[0][STOP_INDEX:])
                continue
            field = compute_field(leg_index, self._connect(graph, stop.point)) * scale
            points = [origin.point] if leg_index else [outset.origins[0].anchor for outset in problem.outsets]
            totals = (cost * scale + field.item(node) for point in points for node, cost in self._connect(graph, point))
            start = 0 if problem.world.snap(stop.point) in points else min(totals, default=0)
            fields.insert(0, np.append(field, start) + fields[0][STOP_INDEX])
        return fields

    def _connect(self, graph: MultimodalGraph, point: Point) -> EndpointEdges:
        anchors = graph.base_graph.get_anchors(self._problem.world.snap(point))
        return tuple(edge for anchor in anchors for edge in graph.connect_endpoint(anchor))


def get_lower_bounds(problem: TripProblem, later_seasons: tuple[TravelModel, ...]) -> LowerBounds:
    """Return the bounds that every search of `problem` shares."""
    if (key := (LowerBounds, later_seasons)) not in problem.derived:
        problem.derived[key] = LowerBounds(problem, later_seasons)
    bounds: LowerBounds = problem.derived[key]
    return bounds


def add_nights(hours: float, needed: float, hours_left: float, capacity: float) -> float:
    """Return when `needed` more hours end, from `hours` into a day with `hours_left`, at `capacity` hours a day."""
    excess = needed - max(hours_left, 0)
    if capacity >= 24 or excess <= _HOURS_TOLERANCE or needed == math.inf:
        return hours + needed
    nights = math.ceil((excess - _HOURS_TOLERANCE) / capacity)
    return 24 * nights + excess - (nights - 1) * capacity


def add_nights_to_field(hours: float, needed: FloatArray, hours_left: float, capacity: float) -> FloatArray:
    """`add_nights` for an array. The scalar form is many times faster for one value."""
    excess = needed - max(hours_left, 0)
    has_nights = (capacity < 24) & (excess > _HOURS_TOLERANCE) & np.isfinite(needed)
    nights = np.ceil((np.where(has_nights, excess, 0) - _HOURS_TOLERANCE) / capacity)
    return np.where(has_nights, 24 * nights + excess - (nights - 1) * capacity, hours + needed)
