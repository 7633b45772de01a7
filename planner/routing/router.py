"""Static routes: the least-cost way through a trip's waypoints under one metric, whatever the clock says."""

import math
from collections import deque
from collections.abc import Sequence
from functools import cache, lru_cache, partial
from typing import NamedTuple

import numpy as np
from cachetools import LRUCache

from planner.model.base import Point, to_point
from planner.model.route import Leg
from planner.model.travel_state import ModeState, ParkedVehicles
from planner.model.trip import Waypoint
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostModel, CostOptions, TravelProfile
from planner.routing.cycle_collector import CycleCollector
from planner.routing.mode_state import get_available_modes, track_modes
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.segment_builder import EdgeSegments, build_harbour_segments
from planner.routing.shortcut_choice import MAX_MESH_COST_RATIO, choose_refined_path
from planner.routing.transit_graph import build_transit_graph
from planner.rules.modes import Mode

_MAX_CACHED_GRAPHS, _MAX_CACHED_NODES = 24, 4_000_000
_SEARCH_GROWTH = 3  # the ratio of the longest path that a search covers to the direct one, or to the last search's
_PREPARED_GRAPH_COUNT = 2  # a plan searches one graph for each goal

type _GraphKey = tuple[TravelProfile, CostOptions, ParkedVehicles]


class LegOrigin(NamedTuple):
    anchor: Point
    modes: ModeState


class LegQuery(NamedTuple):
    stop: Waypoint
    profile: TravelProfile
    options: CostOptions


class StaticLeg(NamedTuple):
    cost: float
    segments: Leg
    end: LegOrigin


class LegNotFoundError(Exception):
    """The static graph has no path for `query`. `explain_no_route` turns this into a message for the GM."""

    def __init__(self, origin: LegOrigin, query: LegQuery) -> None:
        self.origin, self.query = origin, query


class _GraphCache(LRUCache[_GraphKey, MultimodalGraph]):
    """Holds a limited number of nodes and of graphs, but always the last two graphs."""

    def __init__(self, collector: CycleCollector) -> None:
        min_size, max_size = _MAX_CACHED_NODES // _MAX_CACHED_GRAPHS, _MAX_CACHED_NODES // 2
        super().__init__(_MAX_CACHED_NODES, lambda graph: min(max(graph.size, min_size), max_size))
        self._collector = collector

    def popitem(self) -> tuple[_GraphKey, MultimodalGraph]:
        key, graph = super().popitem()
        self._collector.add_garbage(graph.size)
        return key, graph


class Router:
    """Caches graphs and legs. It reads no name or note, so it serves every map with the same routing key."""

    def __init__(self, base_graph: BaseGraph, collector: CycleCollector) -> None:
        self.base_graph, self._world, self._collector = base_graph, base_graph.world, collector
        self._partial_router: Router | None = None
        self._get_tracks = cache(partial(build_transit_graph, self.base_graph))
        self._get_cost_model = lru_cache(maxsize=32)(partial(CostModel, self.base_graph))
        self._find_cached_leg = lru_cache(maxsize=256)(self._search_leg)  # dragging a waypoint leaves most legs alone
        self._searched_keys: deque[_GraphKey] = deque(maxlen=_PREPARED_GRAPH_COUNT)
        self._graphs = _GraphCache(collector)

    def get_graph(self, profile: TravelProfile, options: CostOptions, parked: ParkedVehicles) -> MultimodalGraph:
        key = _build_graph_key(profile, options, parked)
        if key not in self._graphs:
            self._collector.collect_if_due()
            self._graphs[key] = MultimodalGraph(self.base_graph, self._get_tracks, *key)
        return self._graphs[key]

    def clear_graphs(self) -> None:
        """Evict every graph. The router still works, because a plan in progress may be using it."""
        self._drop_partial_router()
        self._collector.add_garbage(
            self.base_graph.built_node_count + sum(graph.size for graph in self._graphs.values())
        )
        self._graphs = _GraphCache(self._collector)

    def restrict_to_cost(
        self, start: Point, end: Point, profiles: Sequence[TravelProfile], options: CostOptions, max_cost: float
    ) -> Router:
        """Return a router that has every path from `start` to `end` of at most `max_cost` under any of `profiles`."""
        if self.base_graph.is_ready:
            return self
        max_miles = self._bound_path_miles(start, end, profiles, options, max_cost)
        return self._get_partial_router(self._world.geometry.interpolate_point(start, end, 0.5), max_miles / 2)

    def prepare_searches(self) -> None:
        """Speed up later searches like the last ones. It can take seconds, and a cancelled call loses little work."""
        for key in reversed(self._searched_keys):
            if graph := self._graphs.get(key):
                graph.graph.prepare_searches()

    def find_route(self, origins: Sequence[LegOrigin], queries: Sequence[LegQuery], *, refine: bool) -> list[StaticLeg]:
        """Return the least-cost legs from any of `origins`. Without `refine`, a polygon path may be a little long.

        A waypoint by a river can be reached on either bank, so this keeps the best route to each (Viterbi).
        """
        routes = [[StaticLeg(0, (), origin)] for origin in origins]
        for query in queries:
            by_anchor = [
                [[*route, leg] for route in routes if (leg := self.find_leg(route[-1].end, anchor, query, refine))]
                for anchor in self.base_graph.get_anchors(query.stop.point)
            ]
            if not any(by_anchor):
                raise LegNotFoundError(routes[0][-1].end, query)
            routes = [min(candidates, key=_sum_costs) for candidates in by_anchor if candidates]
        return min(routes, key=_sum_costs)[1:]

    def find_leg(self, origin: LegOrigin, anchor: Point, query: LegQuery, refine: bool) -> StaticLeg | None:
        """Return the least-cost leg to `anchor`, which is one of the stop's, or None if there is none."""
        if not query.stop.drawn:
            return self._find_cached_leg(origin, anchor, query.profile, query.options, refine)
        travel_model = query.profile.travel_model
        modes = [mode for mode in travel_model.modes if mode.transport in travel_model.conditions.transports]
        legs = [self._trace_leg(origin, (*query.stop.shape_points, anchor), mode, query) for mode in modes]
        return min((leg for leg in legs if leg and leg.cost < math.inf), key=lambda leg: leg.cost, default=None)

    def _get_partial_router(self, centre: Point, radius_miles: float) -> Router:
        """Return a router for the paths within `radius_miles` of `centre`: this one, unless a part is far cheaper."""
        if self.base_graph.is_ready:
            self._drop_partial_router()
        elif not (self._partial_router and self._partial_router.base_graph.covers_circle(centre, radius_miles)):
            self._drop_partial_router()
            base_graph = self.base_graph.build_partial_graph(centre, radius_miles)
            self._partial_router = None if base_graph is self.base_graph else Router(base_graph, self._collector)
        return self._partial_router or self

    def _bound_path_miles(
        self, start: Point, end: Point, profiles: Sequence[TravelProfile], options: CostOptions, max_cost: float
    ) -> float:
        """Return an upper bound on the length of any path from `start` to `end` that costs at most `max_cost`."""
        min_rate = min(
            self._get_cost_model(profile, mode, options).min_cost_per_mile
            for profile in profiles
            for mode in profile.travel_model.modes
        )
        max_miles, world = max_cost / min_rate if min_rate else math.inf, self._world
        # A shortcut may be of any length, but the way to the first and from the last must be travelled.
        shortcut_ends = np.reshape([(shortcut.start, shortcut.end) for shortcut in world.shortcuts], (-1, 2))
        distances = (world.geometry.measure_distances(point, shortcut_ends) for point in (start, end))
        return math.inf if sum(miles.min(initial=math.inf) for miles in distances) < max_miles else max_miles

    def _drop_partial_router(self) -> None:
        if self._partial_router:
            self._partial_router.clear_graphs()
        self._partial_router = None

    def _search_leg(
        self, origin: LegOrigin, anchor: Point, profile: TravelProfile, options: CostOptions, refine: bool
    ) -> StaticLeg | None:
        if origin.anchor == anchor:
            return StaticLeg(0, (), origin)
        graph, found = self._find_mesh_path(origin, anchor, profile, options, refine)
        if not found:
            return None
        nodes, cost = found
        segments = graph.build_path_segments(nodes, origin.anchor, anchor, "full" if refine else "quick")
        end_modes = track_modes(
            self._world, profile.travel_model, origin.modes, segments, (graph.get_end_mode(nodes[-1]), anchor)
        )
        return StaticLeg(cost, tuple(segments), LegOrigin(anchor, end_modes))

    def _find_mesh_path(
        self, origin: LegOrigin, anchor: Point, profile: TravelProfile, options: CostOptions, refine: bool
    ) -> tuple[MultimodalGraph, tuple[list[int], float] | None]:
        """Search ever larger parts of the map, until one holds every path that could cost less than its best.

        A path stays within half its length of the midpoint of its ends, on a plane and on a globe.
        """
        geometry, parked = self._world.geometry, origin.modes.parked
        modes = get_available_modes(self._world, profile.travel_model, origin.modes, origin.anchor)
        midpoint = geometry.interpolate_point(origin.anchor, anchor, 0.5)
        max_miles = geometry.measure_miles(origin.anchor, anchor) * _SEARCH_GROWTH
        if (key := _build_graph_key(profile, options, parked)) not in self._searched_keys:
            self._searched_keys.append(key)
        while True:
            router = self._get_partial_router(midpoint, max_miles / 2)
            graph = router.get_graph(profile, options, parked)
            start, end = graph.connect_endpoint(origin.anchor, modes, is_origin=True), graph.connect_endpoint(anchor)
            if refine and self._world.grid:  # many hex paths tie; prefer the straightest
                found = graph.graph.find_path(start, end, partial(graph.measure_deviation, origin.anchor, anchor))
            else:
                found = graph.graph.find_path(start, end)
            if found and refine and graph.shortcut_nodes and not self._world.grid:
                max_cost = found[1] * MAX_MESH_COST_RATIO
                # The length is unbounded if a path of that cost may take a shortcut.
                if self._bound_path_miles(origin.anchor, anchor, [profile], options, max_cost) == math.inf:
                    found = choose_refined_path(graph, found, (start, end), (origin.anchor, anchor))
            if router is self:
                return graph, found
            if found:
                max_miles = self._bound_path_miles(origin.anchor, anchor, [profile], options, found[1])
                if router.base_graph.covers_circle(midpoint, max_miles / 2):
                    return graph, found
            else:
                max_miles = (max_miles + graph.base_graph.node_spacing * geometry.get_miles_per_unit()) * _SEARCH_GROWTH

    def _trace_leg(self, origin: LegOrigin, points: tuple[Point, ...], mode: Mode, query: LegQuery) -> StaticLeg | None:
        """Return a drawn leg by `mode`, or None if the party cannot take that mode up at `origin`."""
        travel_model, path = query.profile.travel_model, [origin.anchor, *points]
        base_graph = self._get_partial_router(
            origin.anchor, self._world.geometry.measure_straight_length(path)
        ).base_graph
        first_port = last_port = None
        if mode.transport == "ship":
            path[0], first_port = self._find_berth(base_graph, path[0], path[1])
            path[-1], last_port = self._find_berth(base_graph, path[-1], path[-2])
            mooring = dict(origin.modes.parked).get(mode.id, first_port)
            if mode.id != origin.modes.mode_id and (first_port is None or mooring != first_port):
                return None
        elif mode not in get_available_modes(self._world, travel_model, origin.modes, origin.anchor):
            return None
        cost_model = self._get_cost_model(query.profile, mode, query.options)
        anchors = base_graph.trace_drawn_path(np.array(path, dtype=float), cost_model)
        segments = EdgeSegments(base_graph, cost_model, mode, anchors[:-1], anchors[1:]).build_all()
        if first_port:
            segments = build_harbour_segments(base_graph, mode, first_port, path[0], path[0]) + segments
        if last_port:
            segments += build_harbour_segments(base_graph, mode, path[-1], last_port, path[-1])
        last_mode = travel_model.modes[0] if last_port else mode
        end_modes = track_modes(self._world, travel_model, origin.modes, segments, (last_mode, points[-1]))
        cost = float(cost_model.compute_costs(base_graph.split_edges(anchors[:-1], anchors[1:])).sum())
        return StaticLeg(cost, tuple(segments), LegOrigin(points[-1], end_modes))

    def _find_berth(self, base_graph: BaseGraph, point: Point, next_point: Point) -> tuple[Point, Point | None]:
        """Return where a ship lies to serve `point`, and the port if there is one."""
        place = self._world.find_place_at(point)
        port = self._world.snap(place.point) if place and place.port else None
        berths = [*map(to_point, base_graph.find_berths(port))] if port else []
        return (min(berths, key=lambda berth: math.dist(berth, next_point)), port) if berths else (point, None)


def _build_graph_key(profile: TravelProfile, options: CostOptions, parked: ParkedVehicles) -> _GraphKey:
    return profile if options.is_lower_bound else profile._replace(later_seasons=()), options, parked


def _sum_costs(legs: list[StaticLeg]) -> float:
    return sum(leg.cost for leg in legs)
