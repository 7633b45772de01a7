"""One graph of every way that a party may travel: a layer for each mode, linked where modes can be changed."""

import math
from bisect import bisect_right
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property, lru_cache, partial
from itertools import groupby, product
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy.sparse import csr_array

from planner.model.base import FloatArray, IndexArray, Point, to_point
from planner.model.features import LineFeature, Shortcut
from planner.model.route import RouteSegment
from planner.model.transport import TransportType
from planner.model.travel_state import ParkedVehicles
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostModel, CostOptions, TravelProfile, may_walk
from planner.routing.landings import Landing, find_landings
from planner.routing.mesh import Arcs, Mesh
from planner.routing.segment_builder import EdgeSegments, build_harbour_segments
from planner.routing.shortest_paths import EndpointEdges, Graph, build_endpoint_edges
from planner.routing.transit_graph import TransitGraph
from planner.rules.modes import Mode
from planner.rules.shortcuts import evaluate_shortcut

_MIN_APPROACH_HEXES = 0.3  # a river further than this from a hex's centre has to be travelled to
_MIN_WALK_MILES = 0.01  # a waypoint nearer than this to a bank is on it

type SegmentFactory = Callable[[], list[RouteSegment]]


class GraphLayer(NamedTuple):
    first_node: int
    mode: Mode
    mesh: Mesh | None = None  # a shortcut has none: it is a single node
    tracks: TransitGraph | None = None


class Link(NamedTuple):
    """An arc between layers. A transfer's position matters to the clock: a port, a station, a parked vehicle."""

    cost: float
    is_transfer: bool
    build_segments: SegmentFactory = list


class MultimodalGraph:
    """Graphs for the same party and parked vehicles have the same nodes and arcs, whatever their metric."""

    def __init__(
        self,
        base_graph: BaseGraph,
        get_tracks: Callable[[TransportType], TransitGraph],
        profile: TravelProfile,
        options: CostOptions,
        parked: ParkedVehicles,
    ) -> None:
        self.base_graph, self.travel_model, self._parked = base_graph, profile.travel_model, dict(parked)
        self._foot_mode = foot = self.travel_model.modes[0]
        modes = [
            mode for mode in self.travel_model.modes if mode.transport in ("ground", options.only or mode.transport)
        ]
        self.cost_models = {mode: CostModel(base_graph, profile, mode, options) for mode in modes}
        self.layers: list[GraphLayer] = []
        self.free_layers: dict[Mode, GraphLayer] = {}  # of the modes that move freely over the map's own mesh
        self.links: dict[tuple[int, int], Link] = {}
        self.shortcut_nodes: list[int] = []  # one for each direction of each shortcut, in each layer
        self.size = 0
        self.derived: dict[Hashable, Any] = {}  # what searches compute from this graph, which then lives as long
        self._linked_layers: list[tuple[int, int, float]] = []  # first nodes of layers linked at every point; cost
        for mode in modes:
            if not mode.follows_track and (mode == foot or self.cost_models[mode].min_cost_per_mile < math.inf):
                self.free_layers[mode] = self._add_layer(mode, base_graph.mesh)
        self._ground_layers = [layer for mode, layer in self.free_layers.items() if mode.transport == "ground"]

        for mode in modes[1:]:
            if mode.follows_track:
                self._link_tracks(mode, get_tracks(mode.transport))
            elif mode in self.free_layers:
                self._link_free_layer(self.free_layers[mode])
        for layer in self._ground_layers if may_walk(self.travel_model) else ():
            for shortcut in base_graph.world.shortcuts:
                self._link_shortcut(layer, shortcut)
        self._barge_layers = [
            layer for layer in self.layers if layer.mode.transport == "barge" and self.may_move(layer.mode)
        ]
        self._get_landings = lru_cache(maxsize=64)(self._find_landings)
        self._first_nodes = [layer.first_node for layer in self.layers]
        has_current = any(self.cost_models[layer.mode].has_current for layer in self._barge_layers)
        self.graph = Graph([*map(self._build_arcs, self.layers)], self._build_link_arcs(), is_symmetric=not has_current)

    @cached_property
    def local_graph(self) -> Graph:
        """The graph without its transfers."""
        transfers = [ends for ends, link in self.links.items() if link.is_transfer]
        return self.graph.close_arcs(transfers) if transfers else self.graph

    @cached_property
    def usable_modes(self) -> list[Mode]:
        """The modes that can move and that the party is in or can take up somewhere."""
        linked = {self.get_layer(head).mode for _, head in self.links}
        linked |= {self.get_layer(head).mode for _, head, _ in self._linked_layers}
        return [
            mode
            for mode, cost_model in self.cost_models.items()
            if self.may_move(mode)
            and cost_model.min_cost_per_mile < math.inf
            and (mode in linked or not mode.follows_track)
            and (mode.transport != "ship" or self.base_graph.surface_table.is_water.any())
        ]

    def get_layer(self, node: int) -> GraphLayer:
        return self.layers[bisect_right(self._first_nodes, node) - 1]

    def get_point(self, node: int) -> Point | None:
        layer = self.get_layer(node)
        return to_point(layer.mesh.points[node - layer.first_node]) if layer.mesh else None

    def measure_deviation(self, start: Point, end: Point, node: int) -> float:
        """Return the distance of `node` from the line through `start` and `end`, in map units."""
        (x, y), (start_x, start_y), (end_x, end_y) = self.get_point(node) or start, start, end
        return abs((x - start_x) * (end_y - start_y) - (y - start_y) * (end_x - start_x)) / math.dist(start, end)

    def may_move(self, mode: Mode) -> bool:
        return mode.transport in self.travel_model.conditions.transports

    def connect_endpoint(
        self, anchor: Point, modes: Sequence[Mode] | None = None, *, is_origin: bool = False
    ) -> EndpointEdges:
        """Return the edges between `anchor` and the layers of `modes` (default: all that move freely).

        A party on foot also has edges to the barges on nearby rivers.
        """
        nodes, pieces = self.base_graph.split_endpoint_edges(anchor)
        has_length = np.bincount(pieces.edge, pieces.miles, len(nodes)) > 0
        edges: EndpointEdges = ()
        for mode, layer in self.free_layers.items():
            if modes is None or mode in modes:
                costs = self.cost_models[mode].compute_costs(pieces)
                if not self.may_move(mode):
                    costs[has_length] = math.inf
                edges += build_endpoint_edges(nodes + layer.first_node, costs)
        for layer in self._barge_layers if modes is None or self._foot_mode in modes else ():
            assert layer.tracks
            mooring = self._parked.get(layer.mode.id) if is_origin else None
            for node, landing in self._get_landings(layer.first_node, anchor, is_origin).items():
                if mooring is None or self.base_graph.world.is_near(mooring, landing.bank_point):
                    line = layer.tracks.lines[node]
                    cost = landing.cost + self.cost_models[self._foot_mode].get_ferry_cost(line)
                    boarding_cost = self.cost_models[layer.mode].get_boarding_cost(line) if is_origin else 0
                    edges += ((layer.first_node + node, cost + boarding_cost),)
        return edges

    def get_end_mode(self, last_node: int) -> Mode:
        """Return the mode in which a path that ends at `last_node` reaches its endpoint."""
        layer = self.get_layer(last_node)
        return self._foot_mode if layer.tracks else layer.mode

    def _find_landings(self, first_node: int, anchor: Point, is_origin: bool) -> dict[int, Landing]:
        layer = self.get_layer(first_node)
        assert layer.tracks
        foot = self.cost_models[self._foot_mode] if self.may_move(self._foot_mode) else None
        return find_landings(
            self.base_graph, layer.tracks, anchor, foot, self.cost_models[layer.mode], is_origin=is_origin
        )

    # Segments

    def build_path_segments(
        self, nodes: Sequence[int], start: Point | None, end: Point | None, refinement: Literal["quick", "full"]
    ) -> list[RouteSegment]:
        """Return the segments of a path, extended to the anchors `start` and `end` if they are given."""
        runs = self._split_runs(nodes)
        segments: list[RouteSegment] = []
        for index, run in enumerate(runs):
            if index and (link := self.links.get((runs[index - 1][-1], run[0]))):
                segments += link.build_segments()
            layer = self.get_layer(run[0])
            if layer.mesh is None:
                continue
            mesh_nodes = np.array(run) - layer.first_node
            if layer.tracks:
                if start is not None and index == 0:
                    segments += self._build_landing_segments(layer, run[0], start, is_origin=True)
                segments += self.split_arcs(layer, mesh_nodes[:-1], mesh_nodes[1:]).build_all()
                if end is not None and index == len(runs) - 1:
                    landing = self._build_landing_segments(layer, run[-1], end, is_origin=False)
                    segments += [segment.reverse() for segment in reversed(landing)]
                continue
            path = self._get_run_points(runs, index, start, end)
            if _is_refinable(path):
                path = self.base_graph.refine_path(path, self.cost_models[layer.mode], refine=refinement == "full")
            segments += self.split_free_edges(layer.mode, path[:-1], path[1:]).build_all()
        return segments

    def measure_refinement_gain(self, nodes: Sequence[int], start: Point, end: Point) -> float:
        """Return by how much full refinement lowers the cost of a path from the anchor `start` to `end`."""
        runs, base_graph, gain = self._split_runs(nodes), self.base_graph, 0.0
        for index, run in enumerate(runs):
            layer = self.get_layer(run[0])
            if layer.mesh and not layer.tracks and _is_refinable(path := self._get_run_points(runs, index, start, end)):
                cost_model = self.cost_models[layer.mode]
                before, after = (
                    float(cost_model.compute_costs(base_graph.split_edges(points[:-1], points[1:])).sum())
                    for points in (path, base_graph.refine_path(path, cost_model, refine=True))
                )
                gain += before - after
        return gain

    def _split_runs(self, nodes: Sequence[int]) -> list[list[int]]:
        """Split a path into runs of nodes in one layer."""
        return [[*run] for _, run in groupby(nodes, lambda node: bisect_right(self._first_nodes, node))]

    def _get_run_points(self, runs: list[list[int]], index: int, start: Point | None, end: Point | None) -> FloatArray:
        layer = self.get_layer(runs[index][0])
        assert layer.mesh
        mesh_nodes = np.array(runs[index]) - layer.first_node
        path: FloatArray = layer.mesh.points[mesh_nodes]
        if start is not None and index == 0:
            path = np.vstack([start, path])
        if end is not None and index == len(runs) - 1:
            path = np.vstack([path, end])
        return path

    def _build_landing_segments(
        self, layer: GraphLayer, node: int, anchor: Point, *, is_origin: bool
    ) -> list[RouteSegment]:
        """Return the walk from `anchor` to the bank, and the ride from there to `node`."""
        assert layer.tracks
        mesh_node = node - layer.first_node
        landing, tracks = self._get_landings(layer.first_node, anchor, is_origin)[mesh_node], layer.tracks
        walk_segments = self.split_free_edges(
            self._foot_mode, np.array([anchor]), np.array([landing.bank_point])
        ).build_all()
        starts, ends = np.array([landing.river_point]), tracks.mesh.points[[mesh_node]]
        cost_model, lines = self.cost_models[layer.mode], [tracks.lines[mesh_node]]
        ride_segments = EdgeSegments(self.base_graph, cost_model, layer.mode, starts, ends, lines).build_all()
        is_on_bank = sum(segment.miles for segment in walk_segments) < _MIN_WALK_MILES
        return ride_segments if is_on_bank or not self.may_move(self._foot_mode) else walk_segments + ride_segments

    def split_arcs(self, layer: GraphLayer, tails: IndexArray, heads: IndexArray) -> EdgeSegments:
        """`tails` and `heads` are nodes of the layer's own mesh."""
        assert layer.mesh
        starts, ends = layer.mesh.points[tails], layer.mesh.points[heads]
        if not layer.tracks:
            return self.split_free_edges(layer.mode, starts, ends)
        lines = [layer.tracks.lines[head] for head in heads.tolist()]
        return EdgeSegments(self.base_graph, self.cost_models[layer.mode], layer.mode, starts, ends, lines)

    def split_free_edges(self, mode: Mode, starts: FloatArray, ends: FloatArray) -> EdgeSegments:
        travel_model = self.travel_model
        may_be_grounded = travel_model.get_flight_cap(mode)[0] < math.inf or mode.transport == "soaring"
        surface_mode = self._foot_mode if mode.is_aloft and may_be_grounded and may_walk(travel_model) else mode
        return EdgeSegments(self.base_graph, self.cost_models[surface_mode], mode, starts, ends)

    # Construction

    def _add_layer(self, mode: Mode, mesh: Mesh | None = None, tracks: TransitGraph | None = None) -> GraphLayer:
        self.layers.append(GraphLayer(self.size, mode, mesh, tracks))
        self.size += len(mesh.points) if mesh else 1
        return self.layers[-1]

    def _build_arcs(self, layer: GraphLayer) -> Arcs:
        if layer.mesh and self.may_move(layer.mode):
            return layer.mesh.build_arcs(self.cost_models[layer.mode])
        return csr_array((len(layer.mesh.points) if layer.mesh else 1,) * 2)

    def _build_link_arcs(self) -> Arcs:
        node_count = len(self.base_graph.mesh.points) if self._linked_layers else 0
        nodes = np.arange(node_count, dtype=np.int32)[:, None]
        pairs = [np.array([*self.links], dtype=np.int32).reshape(-1, 2)]
        costs = [np.array([link.cost for link in self.links.values()])]
        for tail, head, cost in self._linked_layers:
            pairs.append(nodes + np.array([tail, head], dtype=np.int32))
            costs.append(np.full(node_count, cost))
        weights = np.concatenate(costs) + self.cost_models[self._foot_mode].link_cost
        return csr_array((weights, tuple(np.vstack(pairs).T)), shape=(self.size,) * 2)

    def _add_links(self, tails: IndexArray | list[int], heads: IndexArray | list[int], link: Link) -> None:
        self.links.update(dict.fromkeys(product(map(int, tails), map(int, heads)), link))

    def _link_free_layer(self, layer: GraphLayer) -> None:
        mode, foot, base_graph = layer.mode, self.free_layers[self._foot_mode], self.base_graph
        if mode.transport == "ship":
            self._link_ports(layer)
            return
        if mode.lands_anywhere or mode.may_leave:
            self._linked_layers.append((layer.first_node, foot.first_node, 0))
        boarding_cost = self.cost_models[mode].get_boarding_cost(None) if mode.is_vessel else 0
        if mode.id in self._parked:
            for node in base_graph.find_nodes_at(self._parked[mode.id]):
                tails = [
                    node + ground.first_node for ground in (self._ground_layers if mode.lands_anywhere else [foot])
                ]
                self._add_links(tails, [node + layer.first_node], Link(boarding_cost, is_transfer=True))
        elif mode.lands_anywhere:
            self._linked_layers += [
                (ground.first_node, layer.first_node, boarding_cost) for ground in self._ground_layers
            ]

    def _link_ports(self, layer: GraphLayer) -> None:
        mode, base_graph, world = layer.mode, self.base_graph, self.base_graph.world
        for port in (world.snap(place.point) for place in world.places if place.port):
            for berth in map(to_point, base_graph.find_berths(port)):
                cost = world.measure_miles(port, berth) * self.cost_models[mode].min_cost_per_mile
                build = partial(build_harbour_segments, base_graph, mode, berth=berth)
                outward, inward = (
                    Link(cost, True, partial(build, port, berth)),
                    Link(cost, True, partial(build, berth, port)),
                )
                self._link_stop(mode, base_graph.find_nodes_at(berth) + layer.first_node, port, None, outward, inward)

    def _link_tracks(self, mode: Mode, tracks: TransitGraph) -> None:
        layer, world = self._add_layer(mode, tracks.mesh, tracks), self.base_graph.world
        for node, point in tracks.stops:
            line, track_point = tracks.lines[node], to_point(tracks.mesh.points[node])
            outward = inward = Link(0, is_transfer=True)
            if mode.transport == "barge":
                outward = inward = Link(self.cost_models[self._foot_mode].get_ferry_cost(line), is_transfer=False)
                if world.grid and math.dist(point, track_point) > _MIN_APPROACH_HEXES:
                    outward = self._add_approach(outward, mode, point, track_point)
                    inward = self._add_approach(inward, mode, track_point, point)
            self._link_stop(mode, [node + layer.first_node], point, line, outward, inward)

    def _add_approach(self, link: Link, barge: Mode, start: Point, end: Point) -> Link:
        """Add the way between a hex's centre and a river along its side: on foot or, if nobody may walk, by barge."""
        mode = self._foot_mode if may_walk(self.travel_model) else barge
        cost_model, starts, ends = self.cost_models[mode], np.array([start]), np.array([end])
        cost = cost_model.compute_costs(self.base_graph.split_track_edges(starts, ends)).item()
        return Link(
            link.cost + cost,
            False,
            lambda: EdgeSegments(self.base_graph, cost_model, mode, starts, ends, [None]).build_all(),
        )

    def _link_stop(
        self,
        mode: Mode,
        aboard: IndexArray | list[int],
        point: Point,
        line: LineFeature | None,
        outward: Link,
        inward: Link,
    ) -> None:
        """Boarding leaves any wagon behind, so a party always lands on foot."""
        nodes, world = self.base_graph.find_nodes_at(point), self.base_graph.world
        self._add_links(aboard, nodes + self.free_layers[self._foot_mode].first_node, inward)
        if mode.id not in self._parked or world.is_near(world.snap(point), self._parked[mode.id]):
            boarding = outward._replace(cost=outward.cost + self.cost_models[mode].get_boarding_cost(line))
            for layer in self._ground_layers:
                self._add_links(nodes + layer.first_node, aboard, boarding)

    def _link_shortcut(self, layer: GraphLayer, shortcut: Shortcut) -> None:
        base_graph, world, mode = self.base_graph, self.base_graph.world, layer.mode
        ends = world.snap(shortcut.start), world.snap(shortcut.end)
        miles = world.measure_miles(*ends)
        hours = evaluate_shortcut(self.travel_model, mode, shortcut, miles).hours
        for start, end in [ends] if shortcut.one_way else [ends, ends[::-1]]:
            node = [self._add_layer(mode).first_node]
            self.shortcut_nodes += node
            segment = RouteSegment(
                start, end, miles, base_graph.find_surface(start), mode.id, "shortcut", shortcut.feature_id
            )
            cost = self.cost_models[mode].get_shortcut_cost(hours, segment.surface)
            self._add_links(base_graph.find_nodes_at(start) + layer.first_node, node, Link(cost, False, [segment].copy))
            self._add_links(node, base_graph.find_nodes_at(end) + layer.first_node, Link(0, False))


def _is_refinable(path: FloatArray) -> bool:
    return len(path) > 2 and bool((path != path[0]).any())
