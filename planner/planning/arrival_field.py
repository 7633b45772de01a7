"""The earliest arrival at every node from one origin: one-to-all label setting over simulator states.

It makes the moves of the trip search with the same simulator, so nights, timetables, flight limits and relay posts
count alike. Arcs are evaluated lazily: each is queued at a static lower bound, and simulated only if no label at its
head dominates that bound. Where a mode's speed cannot change, a label *sweeps* its layer instead: one run of Dijkstra
gives every arrival in it, and only the paths to the layer's exits are simulated. On a polygon map the arrivals are
estimates, so only the likeliest arcs into each node are simulated.
"""

import math
from dataclasses import dataclass, replace
from functools import cache, partial
from heapq import heappop, heappush
from itertools import count, groupby
from operator import attrgetter, itemgetter
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from planner.model.base import BoolArray, FloatArray, IndexArray, Point, to_point
from planner.model.campaign import Campaign
from planner.model.map import IDEAL_SURFACE, Surface
from planner.model.route import RouteSegment
from planner.model.transport import ON_FOOT, ModeId
from planner.model.travel_state import TIME_EPSILON_HOURS
from planner.model.trip import Trip
from planner.planning.arc_moves import ArcMoves, build_step
from planner.planning.best_pace import compute_progress_envelope
from planner.planning.bounds import add_nights, add_nights_to_field
from planner.planning.phases import Phase, PhaseTable, Step
from planner.planning.route_actions import build_leg_actions
from planner.planning.runner import ActionRunner
from planner.planning.trip_planner import TripPlanner
from planner.progress import report_progress
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostOptions
from planner.routing.mesh import Arcs
from planner.routing.mode_state import get_available_modes
from planner.routing.multimodal_graph import GraphLayer, MultimodalGraph
from planner.routing.segment_builder import EdgeSegments
from planner.routing.shortest_paths import EndpointEdges, compute_tree
from planner.routing.transit_graph import build_transit_graph
from planner.rules.modes import Mode
from planner.simulation.actions import Travel
from planner.simulation.paces import get_steady_pace, get_trip_model, has_planned_pace

_CLOCK_TOLERANCE_HOURS = 10 * TIME_EPSILON_HOURS
_MESH_USAGE_TOLERANCE_HOURS = 0.25  # on a polygon map, where every path differs a little from every other
_MIN_CLOCK_GAIN, _MIN_EFFORT_GAIN = 0.05, 1  # hours by which an arc of a polygon mesh must improve on its head
_MAX_ARCS_PER_NODE = 3
_GALLOP_HOUR_WEIGHT = 3  # the hours that an unused hour of gallop saves
_HORIZON_GROWTH = 1.5
_MAX_SWEPT_NODES = 3_000_000  # a layer's nodes times its exits, each of which may lead to another sweep
_CURVE_BEAM_WIDTH = 12
_NO_NODE = -1

type _Usage = tuple[float, float, float, float]  # today's hours: of the party, on its mounts, aloft, of crews


@dataclass(slots=True, eq=False)
class _Label:
    node: int
    phase: Phase
    day: int
    clock: float
    usage: _Usage
    last_step: Step  # that moved the party
    static_hours: float = 0  # the path's cost in the graph
    mode_ids: tuple[ModeId, ...] = ()  # of the path, in order of first use
    parent: _Label | None = None
    steps: tuple[Step, ...] = ()  # from the parent
    is_aboard: bool = False  # the vessel of the node's layer
    can_wait: bool = True  # False in flight over open water
    slowdown: float = 1  # the hours of its last arc, divided by that arc's cost in the graph
    is_exit: bool = False  # of a layer that has been swept, so that only its links are left to follow
    is_dominated: bool = False


class _Sweep(NamedTuple):
    """The shortest-path tree of one layer from a label. Its arrays are by node of the layer's own mesh."""

    label: _Label
    layer: GraphLayer
    start: Point | None  # the label's anchor, if it is not at a node
    hours: FloatArray
    parents: NDArray[np.int32]

    @property
    def mode_ids(self) -> tuple[ModeId, ...]:
        return _add_mode_id(self.label.mode_ids, self.layer.mode.id)


class _Arrival(NamedTuple):
    clock: float
    static_hours: float
    mode_ids: tuple[ModeId, ...]


class _PaceCurve(NamedTuple):
    """The progress at the best pace along one path, which stands for every path by the same modes."""

    static_hours: FloatArray
    miles: FloatArray  # at each of `static_hours`
    envelope_miles: FloatArray
    envelope_clocks: FloatArray

    def get_clocks(self, static_hours: FloatArray) -> FloatArray:
        miles = np.interp(static_hours, self.static_hours, self.miles, right=math.inf) - 1e-9
        return np.asarray(np.interp(miles, self.envelope_miles, self.envelope_clocks, right=math.inf))


class ArrivalField:
    """Arrivals from the first waypoint of a trip with one leg. `base_graph` replaces the map's own mesh."""

    def __init__(
        self, planner: TripPlanner, campaign: Campaign, trip: Trip, base_graph: BaseGraph | None = None
    ) -> None:
        self.problem = planner.build_problem(campaign, trip)
        steady_trip = replace(trip, pace=get_steady_pace(get_trip_model(campaign, trip), trip.pace))
        self._steady_problem = problem = planner.build_problem(campaign, steady_trip)
        self._simulator, self._settings = problem.simulator, problem.settings[0]._replace(destination=None)
        later_seasons = problem.list_later_seasons(math.inf)
        self._has_constant_rates = not (later_seasons or trip.conditions.bad_weather or trip.wilderness.weather)
        key = problem.get_profile(0, later_seasons), CostOptions(is_lower_bound=True), problem.start.modes.parked
        self.graph = (
            MultimodalGraph(base_graph, partial(build_transit_graph, base_graph), *key)
            if base_graph
            else problem.router.get_graph(*key)
        )
        self._is_hex_map, self._arc_moves = campaign.map.grid is not None, ArcMoves(self.graph)
        self._usage_tolerance = _CLOCK_TOLERANCE_HOURS if self._is_hex_map else _MESH_USAGE_TOLERANCE_HOURS
        self._pace_limit = problem.travel_model.get_pace_limit(steady_trip.pace)
        self._table = PhaseTable(problem.start.day_start % 24, tracks_relays=self._pace_limit is not None)
        self._labels: dict[int, list[_Label]] = {}  # the undominated ones at each node
        self._sweeps: list[_Sweep] = []
        self._get_layer_arcs = cache(self._find_layer_arcs)
        # By node: the earliest arrival, the cost of its path in the graph, and its index in `_sources`.
        self._clocks, self._static_hours = np.full(self.graph.size, math.inf), np.zeros(self.graph.size)
        self._source_indexes = np.zeros(self.graph.size, dtype=np.intp)
        # By node of a polygon mesh: the least effort, the earliest arc in the queue, and the arcs simulated.
        self._efforts, self._queued_clocks = self._clocks.copy(), self._clocks.copy()
        self._arc_counts = np.zeros(self.graph.size, dtype=np.intp)
        self._sources: list[_Label | _Sweep] = []
        # Labels to expand and moves to simulate: the clock, a tie-breaker, the origin, and the move's head and cost.
        self._queue: list[tuple[float, int, _Label | _Sweep, int, float]] = []
        self._tie_breakers = count()
        self._likely_arcs: dict[int, tuple[float, int]] = {}  # by head: the bound and the tail of its best queued arc
        self._split_arcs: dict[tuple[int, int], tuple[EdgeSegments, int]] = {}
        self._curves: dict[tuple[ModeId, ...], _PaceCurve] = {}
        self._starts: list[tuple[_Label, Point]] = []
        self._has_met_strain = False
        self._horizon = problem.start.clock
        self._add_start_labels()

    @property
    def is_exhausted(self) -> bool:
        """Whether every reachable node has its arrival."""
        return not self._queue and not (np.isfinite(self._clocks) & (self._clocks > self._horizon)).any()

    @property
    def is_exact(self) -> bool:
        """Whether each arrival equals that of the planned trip.

        The field makes no choice of pace, camp or road, keeps no stock, and ignores weather in its dominance.
        """
        trip = self.problem.trip
        has_choices = has_planned_pace(trip) or trip.schedule.lodging or trip.keeps_to_roads or self._has_met_strain
        return self._is_hex_map and not (has_choices or trip.wilderness.weather or trip.wilderness.stock)

    def extend(self, until: float) -> None:
        """Find every arrival up to the clock `until`, and on a polygon map those at the nodes just beyond."""
        self._run(until)
        departure = self.problem.start.clock
        while has_planned_pace(self.problem.trip):  # the best pace gets further than the steady search has
            self._run(max(self._horizon, departure + _HORIZON_GROWTH * (until - departure) + 24))
            furthest = self._find_furthest_nodes()
            self._curves = {mode_ids: self._build_curve(node, until + 24) for mode_ids, node in furthest.items()}
            nodes = np.array([*furthest.values()], dtype=np.intp)
            if self.is_exhausted or (self._get_node_clocks(nodes) > until).any():
                return
            self._run(departure + _HORIZON_GROWTH * (self._horizon - departure) + 24)

    def get_mesh_clocks(self) -> FloatArray:
        """Return the arrival by any mode at each node of the mesh; infinite where none has been found."""
        clocks, node_count = np.full(self.graph.size, math.inf), len(self.graph.base_graph.mesh.points)
        nodes = self._find_reached_nodes() if self._is_hex_map else np.flatnonzero(np.isfinite(self._clocks))
        clocks[nodes] = self._get_node_clocks(nodes)
        first_nodes = [layer.first_node for layer in self.graph.free_layers.values()]
        return np.asarray(np.min([clocks[first : first + node_count] for first in first_nodes], axis=0))

    def list_used_modes(self) -> list[Mode]:
        nodes = np.flatnonzero(np.isfinite(self._clocks) & (self._static_hours > _CLOCK_TOLERANCE_HOURS))
        indexes = np.unique(self._source_indexes[nodes]).tolist()
        mode_ids = {mode_id for index in indexes for mode_id in self._sources[index].mode_ids}
        return [mode for mode_id, mode in self._simulator.modes.items() if mode_id in mode_ids]

    def time_points(self, points: FloatArray) -> FloatArray:
        """Return the arrival at each of `points`: on a polygon map, by a straight edge from a nearby node."""
        base_graph = self.graph.base_graph
        if not self._is_hex_map:
            return np.array([self._time_point(to_point(point)) for point in points])
        clocks = self.get_mesh_clocks()
        return np.array([clocks[base_graph.find_nodes_at(to_point(point))].min(initial=math.inf) for point in points])

    # The search

    def _add_start_labels(self) -> None:
        problem, graph, start = self._steady_problem, self.graph, self._steady_problem.start
        position = build_step(RouteSegment(start.inner_point, start.point, 0, start.surface, ON_FOOT))
        phase, day = self._table.intern(self._simulator, start), self._table.get_day(start)
        root = _Label(_NO_NODE, phase, day, start.clock, _get_usage(phase), position)
        for outset in problem.outsets:
            actions = tuple(build_leg_actions(self._simulator, outset.segments, self._settings))
            steps: tuple[Step, ...] = (Step(None, actions, outset.segments[-1]),) if actions else ()
            if not (label := self._simulate(root, _NO_NODE, steps, 0)):
                continue
            for anchor, mode_state in outset.origins:
                modes = get_available_modes(problem.world, problem.travel_model, mode_state, anchor)
                self._starts.append((label, anchor))
                edges = graph.connect_endpoint(anchor, modes, is_origin=True)
                for _, layer_edges in groupby(edges, lambda edge: graph.get_layer(edge[0]).first_node):
                    self._enter_layer(label, anchor, tuple(layer_edges))

    def _enter_layer(self, label: _Label, anchor: Point, edges: EndpointEdges) -> None:
        if self._can_sweep(label, layer := self.graph.get_layer(edges[0][0])):
            self._sweep_layer(label, layer, edges, anchor)
            return
        for node, hours in edges:
            self._add_label(self._simulate(label, node, self._build_edge_steps(node, anchor, None, hours), hours))

    def _run(self, until: float) -> None:
        queue, departure, postponed = self._queue, self.problem.start.clock, []
        self._horizon = until = max(until, self._horizon)
        while queue and (not self._is_hex_map or queue[0][0] <= until + _CLOCK_TOLERANCE_HOURS):
            clock, tie_breaker, label, head, hours = entry = heappop(queue)
            if isinstance(label, _Sweep):
                if clock <= until + _CLOCK_TOLERANCE_HOURS:
                    self._follow_sweep(label, head, hours, clock)
                else:
                    postponed.append(entry)
            elif label.is_dominated:
                continue
            elif head != _NO_NODE:
                self._relax_arc(label, head, hours, clock)
            elif clock <= until + _CLOCK_TOLERANCE_HOURS:
                self._queue_arcs(label)
            else:
                postponed.append(entry)
            if not tie_breaker & 255:
                report_progress(min(1, (clock - departure) / (until - departure or 1)) ** 2)
        queue += postponed  # in ascending order, onto an empty heap

    def _queue_arcs(self, label: _Label) -> None:
        graph, node, layer = self.graph, label.node, self.graph.get_layer(label.node)
        arcs, mode = graph.graph.forward, layer.mode
        first, last = arcs.indptr[node : node + 2].tolist()
        heads, arc_hours = arcs.indices[first:last].astype(np.intp), arcs.data[first:last]
        end_node = layer.first_node + (len(layer.mesh.points) if layer.mesh else 1)
        is_open = np.isfinite(arc_hours) & (heads != (label.parent.node if label.parent else _NO_NODE))
        is_link = (heads < layer.first_node) | (heads >= end_node)
        if label.is_aboard or not layer.tracks:  # a barge that has not moved is no ferry
            for index in np.flatnonzero(is_open & is_link).tolist():
                link = graph.links.get((node, heads.item(index)))
                steps = tuple(map(build_step, link.build_segments())) if link else ()
                self._add_label(self._simulate(label, heads.item(index), steps, arc_hours.item(index)))
        if label.is_exit:
            return
        if self._can_sweep(label, layer):
            label.is_exit = True
            if self._find_improvements(label, mode, np.array([node]), np.zeros(1)).item():
                self._sweep_layer(label, layer, ((node, 0),), None)
            return
        heads, arc_hours = heads[is_open & ~is_link], arc_hours[is_open & ~is_link]
        if not (self._is_hex_map or layer.tracks):
            self._queue_best_arcs(label, mode, heads, arc_hours)
            return
        for head, hours in zip(heads.tolist(), arc_hours.tolist(), strict=True):
            bound = self._estimate_arrival(label, mode, hours)
            if not self._is_arc_dominated(label, head, hours, bound, mode):
                self._queue_arc(label, head, hours, bound)

    def _queue_best_arcs(self, label: _Label, mode: Mode, heads: IndexArray, arc_hours: FloatArray) -> None:
        """Queue only the arcs that are the best so far into their heads, at the speed of the label's last arc.

        A polygon mesh has dozens of arcs into each node, too many to simulate. Its arrivals are estimates anyway.
        """
        hours = arc_hours * label.slowdown
        clocks, efforts = self._time_travel(label, mode, hours), self._measure_effort(label, mode) + hours
        is_sooner, is_fresher = clocks < self._queued_clocks[heads], efforts < self._efforts[heads] - _MIN_EFFORT_GAIN
        is_best = (is_sooner & (clocks < self._clocks[heads] - _MIN_CLOCK_GAIN)) | is_fresher
        for index in np.flatnonzero(is_best & (self._arc_counts[heads] < _MAX_ARCS_PER_NODE)).tolist():
            head, clock = heads.item(index), clocks.item(index)
            self._queued_clocks[head] = min(clock, self._queued_clocks.item(head))
            self._efforts[head] = min(efforts.item(index), self._efforts.item(head))
            self._queue_arc(label, head, arc_hours.item(index), clock)

    def _queue_arc(self, label: _Label, head: int, hours: float, clock: float) -> None:
        heappush(self._queue, (clock, next(self._tie_breakers), label, head, hours))
        if clock < self._likely_arcs.get(head, (math.inf,))[0]:
            self._likely_arcs[head] = clock, label.node

    def _relax_arc(self, label: _Label, head: int, hours: float, bound: float) -> None:
        layer = self.graph.get_layer(head)
        if self._is_hex_map or layer.tracks:
            if self._is_arc_dominated(label, head, hours, bound, layer.mode):
                return
        else:
            effort = self._measure_effort(label, layer.mode) + hours * label.slowdown
            is_freshest = effort <= self._efforts.item(head) + _CLOCK_TOLERANCE_HOURS
            if self._arc_counts.item(head) and not is_freshest and bound > self._clocks.item(head) - _MIN_CLOCK_GAIN:
                return
            if self._arc_counts.item(head) >= _MAX_ARCS_PER_NODE:
                return
        segments = self._split_arc(layer, label.node, head)
        for move in self._arc_moves.build_arc_moves(layer, label.node, head, segments):
            if successor := self._simulate(label, head, move.steps, hours):
                self._set_slowdown(successor, hours)
                self._add_label(successor)
                self._arc_counts[head] += 1
        self._queued_clocks[head] = math.inf  # other arcs may now be compared with the arrival itself

    def _set_slowdown(self, label: _Label, static_hours: float) -> None:
        """Compare the arc that led to `label` with its cost in the graph. A night or fresh mounts hide the ratio."""
        if (parent := label.parent) and not self._is_at_relay_post(label):
            is_measured = label.day == parent.day and static_hours > _MIN_CLOCK_GAIN
            label.slowdown = max(1, (label.clock - parent.clock) / static_hours) if is_measured else parent.slowdown

    def _measure_effort(self, label: _Label, mode: Mode) -> float:
        """Return the hours by `mode` that the days so far allow, less those left today. Less means further tomorrow."""
        hours_left, capacity = self._get_day_limits(label, mode)
        effort = label.clock if capacity >= 24 else label.day * capacity - max(hours_left, 0)
        if not self._pace_limit or self._is_at_relay_post(label):
            return effort
        return effort + _GALLOP_HOUR_WEIGHT * min(label.phase.state.mount_hours, self._pace_limit.hours)

    def _is_at_relay_post(self, label: _Label) -> bool:
        return label.node - self.graph.get_layer(label.node).first_node in self._arc_moves.relay_posts

    def _split_arc(self, layer: GraphLayer, tail: int, head: int) -> list[RouteSegment]:
        """Splitting is vectorized, so a cache miss also splits the best queued arc into each node of the frontier."""
        if (tail, head) not in self._split_arcs:
            heads = [node for node in self._likely_arcs if self.graph.get_layer(node) is layer]
            arcs = [(tail, head), *((self._likely_arcs.pop(node)[1], node) for node in heads)]
            mesh_tails, mesh_heads = np.array(arcs).T - layer.first_node
            edges = self.graph.split_arcs(layer, mesh_tails, mesh_heads)
            self._split_arcs.update({arc: (edges, index) for index, arc in enumerate(arcs)})
        edges, index = self._split_arcs[tail, head]
        return edges.build_edge(index)

    def _simulate(self, label: _Label, head: int, steps: tuple[Step, ...], hours: float) -> _Label | None:
        """Return the label at `head` after `steps`, which cost `hours` in the graph, or None if they are impossible."""
        phase, day, last_step, mode_ids = label.phase, label.day, label.last_step, label.mode_ids
        for step in steps:
            if not (outcome := self._table.apply(self._simulator, self._settings, phase, day, last_step, step)):
                return None
            phase, day = outcome.phase, day + outcome.days
            if segment := step.last_segment:
                last_step, mode_ids = step, _add_mode_id(mode_ids, segment.mode_id)
        clock, static_hours = self._table.origin + 24 * day + phase.hours, label.static_hours + hours
        return _Label(head, phase, day, clock, _get_usage(phase), last_step, static_hours, mode_ids, label, steps)

    # Sweeps

    def _can_sweep(self, label: _Label, layer: GraphLayer) -> bool:
        """Return whether the arrival of `label` anywhere in `layer` follows from the hours of travel alone."""
        state, mode = label.phase.state, layer.mode
        is_under_way = not mode.is_vessel or (state.is_aboard and state.modes.mode_id == mode.id)
        is_steady = self._has_constant_rates and not (self._pace_limit or label.phase.has_strain or mode.is_aloft)
        return is_steady and is_under_way and self._get_layer_arcs(layer.first_node) is not None

    def _find_layer_arcs(self, first_node: int) -> tuple[Arcs, IndexArray] | None:
        """Return a layer's own arcs and its exits, or None if its speed can change or it has too many exits."""
        layer, arcs, travel_model = (
            self.graph.get_layer(first_node),
            self.graph.graph.forward,
            self.problem.travel_model,
        )
        if layer.tracks or not layer.mesh:
            return None
        mode, pace, levels = layer.mode, self._settings.pace, travel_model.rested_levels
        last_hour = math.ceil(travel_model.get_day_hours(mode, self._settings.day_hours))
        extra_costs = [travel_model.get_extra_hour_cost(mode, hour, levels) for hour in range(1, last_hour + 1)]
        surfaces = [
            IDEAL_SURFACE,
            *{Surface(surface.terrain) for surface in self.graph.base_graph.surface_table.surfaces},
        ]
        rates = [travel_model.get_rate(mode, pace, levels, surface) for surface in surfaces]
        if any(cost.strain or cost.uses_extra_hour_speed for cost in extra_costs):
            return None
        if any(rate.strain or rate.deferred_strain for rate in rates):
            return None
        nodes = slice(first_node, first_node + len(layer.mesh.points))
        layer_arcs = arcs[nodes, nodes] if len(self.graph.layers) > 1 else arcs
        exits = np.flatnonzero(np.diff(arcs.indptr)[nodes] > np.diff(layer_arcs.indptr))
        return (layer_arcs, exits) if len(exits) * len(layer.mesh.points) <= _MAX_SWEPT_NODES else None

    def _sweep_layer(self, label: _Label, layer: GraphLayer, edges: EndpointEdges, start: Point | None) -> None:
        report_progress()
        first_node, layer_arcs = layer.first_node, self._get_layer_arcs(layer.first_node)
        assert layer_arcs
        arcs, exits = layer_arcs
        hours, parents = compute_tree(arcs, tuple((node - first_node, cost) for node, cost in edges))
        sweep, clocks = _Sweep(label, layer, start, hours, parents), self._time_travel(label, layer.mode, hours)
        exits = exits[np.isfinite(hours[exits])]
        exits = exits[self._find_improvements(label, layer.mode, exits + first_node, hours[exits])]
        efforts = self._efforts[first_node : first_node + len(clocks)]
        np.minimum(efforts, self._measure_effort(label, layer.mode) + hours, out=efforts)
        mesh_nodes = np.flatnonzero(clocks < self._clocks[first_node : first_node + len(clocks)])
        nodes = mesh_nodes + first_node
        self._clocks[nodes], self._static_hours[nodes] = clocks[mesh_nodes], label.static_hours + hours[mesh_nodes]
        self._source_indexes[nodes] = len(self._sources)
        self._sources.append(sweep)
        self._sweeps.append(sweep)
        for mesh_node in exits.tolist():
            node, exit_hours, clock = first_node + mesh_node, hours.item(mesh_node), clocks.item(mesh_node)
            if node != label.node and not self._is_arc_dominated(label, node, exit_hours, clock, layer.mode):
                heappush(self._queue, (clock, next(self._tie_breakers), sweep, node, exit_hours))

    def _find_improvements(self, label: _Label, mode: Mode, nodes: IndexArray, hours: FloatArray) -> BoolArray:
        """Return whether `label`, after `hours`, would be at `nodes` sooner or fresher than any earlier sweep.

        That ignores the crews' hours, so it is not used on a hex map, where the field is exact.
        """
        if self._is_hex_map:
            return np.ones(len(nodes), dtype=bool)
        clocks, efforts = self._time_travel(label, mode, hours), self._measure_effort(label, mode) + hours
        is_sooner = clocks <= self._clocks[nodes] + _CLOCK_TOLERANCE_HOURS
        return np.asarray(is_sooner | (efforts < self._efforts[nodes] - _MESH_USAGE_TOLERANCE_HOURS))

    def _follow_sweep(self, sweep: _Sweep, head: int, hours: float, clock: float) -> None:
        if not self._is_arc_dominated(sweep.label, head, hours, clock, sweep.layer.mode):
            steps = tuple(map(build_step, self._build_sweep_segments(sweep, head)))
            if label := self._simulate(sweep.label, head, steps, hours):
                label.is_exit = True
                self._add_label(label)

    def _build_sweep_segments(self, sweep: _Sweep, head: int) -> list[RouteSegment]:
        first_node = sweep.layer.first_node
        mesh_nodes = [head - first_node]
        while (parent := sweep.parents.item(mesh_nodes[-1])) >= 0:
            mesh_nodes.append(parent)
        nodes = [first_node + mesh_node for mesh_node in reversed(mesh_nodes)]
        if self._is_hex_map and len(nodes) == 1:
            return []
        return self.graph.build_path_segments(nodes, None if self._is_hex_map else sweep.start, None, "quick")

    def _time_travel(self, label: _Label, mode: Mode, hours: FloatArray) -> FloatArray:
        """Return the clock after each of `hours` of travel by `mode` from `label`, at a constant speed."""
        today_hours = label.phase.hours
        return label.clock - today_hours + add_nights_to_field(today_hours, hours, *self._get_day_limits(label, mode))

    # Dominance

    def _add_label(self, label: _Label | None) -> None:
        if label is None:
            return
        mode, state, segment = self.graph.get_layer(label.node).mode, label.phase.state, label.last_step.last_segment
        label.is_aboard = state.is_aboard and state.modes.mode_id == mode.id
        label.can_wait = not (mode.is_aloft and segment and segment.surface.is_open_water)
        competitors = self._labels.setdefault(label.node, [])
        if any(
            self._dominates(competitor, label.day, label.clock, label.usage, label.is_aboard)
            for competitor in competitors
        ):
            return
        for competitor in competitors:
            competitor.is_dominated = self._dominates(
                label, competitor.day, competitor.clock, competitor.usage, competitor.is_aboard
            )
        competitors[:] = [*(competitor for competitor in competitors if not competitor.is_dominated), label]
        if label.clock < self._clocks.item(node := label.node):
            self._clocks[node], self._static_hours[node] = label.clock, label.static_hours
            self._source_indexes[node] = len(self._sources)
            self._sources.append(label)
        self._has_met_strain |= label.phase.has_strain
        heappush(self._queue, (label.clock, next(self._tie_breakers), label, _NO_NODE, 0))

    def _dominates(self, label: _Label, day: int, clock: float, usage: _Usage, is_aboard: bool) -> bool:
        if label.clock > clock + _CLOCK_TOLERANCE_HOURS or (is_aboard and not label.is_aboard):
            return False
        if label.day < day and label.can_wait:
            return True
        tolerance = self._usage_tolerance
        return all(hours <= other_hours + tolerance for hours, other_hours in zip(label.usage, usage, strict=True))

    def _is_arc_dominated(self, label: _Label, head: int, hours: float, bound: float, mode: Mode) -> bool:
        """Return whether a label at `head` dominates the best that an arc could give: `hours` of travel, by `bound`."""
        if not (competitors := self._labels.get(head)):
            return False
        day = label.day + int((bound - label.clock + label.phase.hours) // 24)
        party_hours, mount_hours, flight_hours, crew_hours = label.usage
        if day > label.day:
            party_hours = mount_hours = flight_hours = crew_hours = 0
            hours = (bound - self._table.origin) % 24
        elif self._pace_limit and self._is_at_relay_post(label):
            mount_hours = 0
        if mode.is_vessel:
            usage = party_hours, mount_hours, flight_hours, crew_hours + hours
        else:
            if mode.transport == "flight":
                flight_hours = min(flight_hours + hours, self._simulator.travel_model.get_flight_cap(mode)[0])
            usage = party_hours + hours, mount_hours + hours, flight_hours, crew_hours
        return any(self._dominates(competitor, day, bound, usage, mode.is_vessel) for competitor in competitors)

    def _estimate_arrival(self, label: _Label, mode: Mode, hours: float) -> float:
        today_hours = label.phase.hours
        return label.clock - today_hours + add_nights(today_hours, hours, *self._get_day_limits(label, mode))

    def _get_day_limits(self, label: _Label, mode: Mode) -> tuple[float, float]:
        """Return the hours by `mode` that are left today, and those of a whole day."""
        day_hours, simulator = self._settings.day_hours, self._simulator
        hours_left = simulator.get_hours_left(label.phase.state, mode, day_hours)
        return hours_left, simulator.travel_model.get_day_hours(mode, day_hours)

    # Points off the mesh

    def _time_point(self, point: Point) -> float:
        graph, edges = self.graph, self.graph.connect_endpoint(point)
        arrivals = [_Arrival(label.clock, 0, ()) for label, anchor in self._starts if anchor == point]
        nodes, edge_hours = (
            np.array([node for node, _ in edges], dtype=np.intp),
            np.array([hours for _, hours in edges]),
        )
        for sweep in self._sweeps:
            mesh_nodes = nodes - sweep.layer.first_node
            if (is_in_layer := (mesh_nodes >= 0) & (mesh_nodes < len(sweep.hours))).any():
                totals = sweep.hours.take(mesh_nodes[is_in_layer]) + edge_hours[is_in_layer]
                hours, label = totals.min(keepdims=True), sweep.label
                clock = self._time_travel(label, sweep.layer.mode, hours).item()
                arrivals.append(_Arrival(clock, label.static_hours + hours.item(), sweep.mode_ids))
        earliest = min(arrivals, key=attrgetter("clock"), default=_Arrival(math.inf, 0, ()))
        # Simulate the edges from labels in order of their lower bounds, until none can improve on the best.
        label_edges = [
            (self._estimate_arrival(label, graph.get_layer(node).mode, hours), label, node, hours)
            for node, hours in edges
            for label in self._labels.get(node, ())
            if not label.is_exit and label.clock < earliest.clock
        ]
        for bound, label, node, edge_cost in sorted(label_edges, key=itemgetter(0)):
            if earliest.clock <= bound + _CLOCK_TOLERANCE_HOURS:
                break
            end = self._simulate(label, _NO_NODE, self._build_edge_steps(node, None, point, edge_cost), edge_cost)
            if end and end.clock < earliest.clock:
                earliest = _Arrival(end.clock, end.static_hours, end.mode_ids)
        curve = self._curves.get(earliest.mode_ids)
        return min(earliest.clock, curve.get_clocks(np.array(earliest.static_hours)).item() if curve else math.inf)

    def _build_edge_steps(self, node: int, start: Point | None, end: Point | None, hours: float) -> tuple[Step, ...]:
        """Return the steps from `start` to `node`, or from `node` to `end`."""
        if self._is_hex_map or not hours:
            return ()
        return tuple(map(build_step, self.graph.build_path_segments([node], start, end, "quick")))

    # The best pace

    def _find_reached_nodes(self) -> IndexArray:
        return np.flatnonzero(self._clocks <= self._horizon + _CLOCK_TOLERANCE_HOURS)

    def _group_by_modes(self, nodes: IndexArray) -> dict[tuple[ModeId, ...], IndexArray]:
        """Return the positions in `nodes` of the paths by each sequence of modes."""
        source_indexes, inverse = np.unique(self._source_indexes[nodes], return_inverse=True)
        group_ids: dict[tuple[ModeId, ...], int] = {}
        ids = [group_ids.setdefault(self._sources[index].mode_ids, len(group_ids)) for index in source_indexes.tolist()]
        node_group_ids = np.array(ids, dtype=np.intp).take(inverse)
        return {mode_ids: np.flatnonzero(node_group_ids == group_id) for mode_ids, group_id in group_ids.items()}

    def _find_furthest_nodes(self) -> dict[tuple[ModeId, ...], int]:
        nodes = self._find_reached_nodes()
        groups = {mode_ids: nodes[positions] for mode_ids, positions in self._group_by_modes(nodes).items() if mode_ids}
        return {mode_ids: group.item(self._static_hours.take(group).argmax()) for mode_ids, group in groups.items()}

    def _get_node_clocks(self, nodes: IndexArray) -> FloatArray:
        clocks: FloatArray = self._clocks[nodes]
        for mode_ids, positions in self._group_by_modes(nodes).items() if self._curves else ():
            if curve := self._curves.get(mode_ids):
                static_hours = self._static_hours.take(nodes[positions])
                clocks[positions] = np.minimum(clocks[positions], curve.get_clocks(static_hours))
        return clocks

    def _build_curve(self, node: int, until: float) -> _PaceCurve:
        problem, source = self.problem, self._sources[self._source_indexes.item(node)]
        if isinstance(source, _Sweep):
            segments = [*_list_segments(source.label), *self._build_sweep_segments(source, node)]
        else:
            segments = _list_segments(source)
        runner = ActionRunner(problem.simulator, problem.start, problem.build_actions([segments]))
        clocks, miles = compute_progress_envelope(runner, problem.hour_table, until, _CURVE_BEAM_WIDTH)
        rates, pace, modes = (
            self._simulator.get_rates(self._clocks.item(node)),
            self._settings.pace,
            self._simulator.modes,
        )
        levels = problem.travel_model.rested_levels
        timings = (rates.time_segment(segment, modes[segment.mode_id], pace, levels, False) for segment in segments)
        hours = np.cumsum([0, *(timing.hours if timing.hours < math.inf else 0 for timing in timings)])
        route_miles = np.cumsum([0, *(segment.miles for segment in segments)])
        return _PaceCurve(
            hours * (self._static_hours.item(node) + _CLOCK_TOLERANCE_HOURS) / (hours[-1] or 1),
            route_miles,
            miles,
            clocks,
        )


def _add_mode_id(mode_ids: tuple[ModeId, ...], mode_id: ModeId) -> tuple[ModeId, ...]:
    return mode_ids if mode_id in mode_ids else (*mode_ids, mode_id)


def _get_usage(phase: Phase) -> _Usage:
    state = phase.state
    return state.party_hours, state.mount_hours, state.flight_hours, sum(hours for _, hours in state.crew_hours)


def _list_segments(label: _Label) -> list[RouteSegment]:
    steps: list[Step] = list(reversed(label.steps))
    while label.parent:
        label = label.parent
        steps += reversed(label.steps)
    return [action.segment for step in reversed(steps) for action in step.actions if isinstance(action, Travel)]
