"""Every move that the search may make on one leg."""

from collections.abc import Container, Iterator
from dataclasses import replace

from planner.model.events import CampedEarly
from planner.model.features import Place
from planner.model.geometry import PLACE_RADIUS_MILES
from planner.model.route import RouteSegment
from planner.model.travel_state import ModeState, ParkedVehicles, TravelState
from planner.planning.arc_moves import Move, Node, Stop, get_arc_moves
from planner.planning.bounds import MIN_MESH_COST_RATIO
from planner.planning.path_moves import PathCandidate, PathMoves
from planner.planning.phases import Step
from planner.planning.problem import TripProblem
from planner.planning.route_actions import build_leg_actions
from planner.routing.cost_model import CostOptions, Metric
from planner.routing.mode_state import get_available_modes
from planner.routing.multimodal_graph import MultimodalGraph
from planner.routing.router import LegOrigin, LegQuery
from planner.rules.encounters import has_lodging
from planner.rules.modes import Mode
from planner.simulation.actions import Camp, ChangeMode


class LegMoves:
    def __init__(self, problem: TripProblem, leg_index: int, parked: ParkedVehicles, *, seeks_safety: bool) -> None:
        self._problem, self._seeks_safety, self.settings = problem, seeks_safety, problem.settings[leg_index]
        self._stop, self._profile = problem.trip.waypoints[leg_index + 1], problem.get_profile(leg_index)
        self._options = CostOptions(keeps_to_roads=problem.trip.keeps_to_roads)
        self.graph = graph = problem.router.get_graph(self._profile, self._options, parked)
        self._arc_moves = get_arc_moves(graph)
        self._anchors = graph.base_graph.get_anchors(problem.world.snap(self._stop.point))
        self._camp = Step(("camp", seeks_safety), (Camp(CampedEarly(seeks_safety)),))
        self._arrivals: dict[int, Stop] = {}  # on hexes, the nodes that are at the stop
        self._path_moves: PathMoves | None = None
        self.min_cost_ratio = 1.0  # the least ratio of a path's true cost to its static cost
        # Whether a static path may take a vessel, which it can where that needs no port or station.
        self.has_local_vessels = any(
            mode.transport == "barge" or (mode.is_vessel and mode.lands_anywhere) for mode in graph.usable_modes
        )
        if problem.world.grid:
            for anchor in self._anchors:
                for node, _ in graph.connect_endpoint(anchor):
                    self._arrivals[node] = Stop(anchor, graph.get_layer(node).mode.id)
        elif not self._stop.drawn:
            self._build_path_moves(parked)

    def get_mode(self, node: Node) -> Mode:
        return (
            self._problem.simulator.modes[node.mode_id] if isinstance(node, Stop) else self.graph.get_layer(node).mode
        )

    def get_heads(self, node: Node) -> list[int]:
        return [] if isinstance(node, Stop) else self._arc_moves.get_heads(node)

    def list_moves(self, node: Node, state: TravelState, previous_node: Node | None, heads: list[int]) -> list[Move]:
        """Return the moves from `node` that are not static paths. Of its arcs, take only those to `heads`."""
        if isinstance(node, Stop):
            return self._list_first_moves(node, state)
        moves, graph = [move for head in heads for move in self._arc_moves.get_moves(node, head)], self.graph
        if len(graph.layers) > 1:
            layer = graph.get_layer(node)
            if layer.tracks:
                # Nobody rides back the way they came, or steps off a vessel that has not moved.
                may_land = state.modes.mode_id == layer.mode.id and state.ride_miles > 0
                return [
                    move
                    for move in moves
                    if move.head != previous_node and (may_land or self.get_mode(move.head) is layer.mode)
                ]
            if self._seeks_safety:
                links = [move.head for move in moves if not move.steps and isinstance(move.head, int)]
                moves += [later for head in links for later in self._arc_moves.list_later_departures(node, head)]
        if self.settings.destination and self._arrivals:
            # No night is spent in a destination that is not yet reached, so the steps into it are like no others.
            moves = [_drop_signatures(move) if move.head in self._arrivals else move for move in moves]
        return [*moves, Move(self._arrivals[node])] if node in self._arrivals else moves

    def get_camp_move(self, node: Node, state: TravelState) -> Move | None:
        """Return the move that ends the day early at `node`, if that is a hex centre or a settlement."""
        if (
            isinstance(node, Stop)
            or (layer := self.graph.get_layer(node)).mode not in self.graph.free_layers
            or not layer.mesh
        ):
            return None
        mode, problem = layer.mode, self._problem
        if not problem.world.grid and not (mode.transport == "ground" and self.is_settlement(node)):
            return None
        if not mode.is_vessel and state.is_aboard:
            point = problem.world.snap(self.graph.get_point(node) or state.point)
            landing = ChangeMode(mode.id, landing=(point, self.graph.base_graph.find_surface(point)))
            return Move(node, (Step(None, (landing, *self._camp.actions)),))
        if mode.is_vessel and (
            not state.is_aboard or problem.travel_model.get_day_hours(mode, self.settings.day_hours) >= 24
        ):
            return None
        return Move(node, (self._camp,))

    def list_path_candidates(self, node: Node, state: TravelState) -> Iterator[PathCandidate]:
        if self._path_moves is None:
            return
        if isinstance(node, Stop):
            yield from self._path_moves.list_candidates(node.anchor, self._get_available_modes(node, state))
        elif not self.graph.get_layer(node).tracks:
            yield from self._path_moves.list_candidates(node)

    def is_on_nodes(self, node: int, mesh_nodes: Container[int]) -> bool:
        """Return whether `node` stands for one of `mesh_nodes`, or is not on the map's own mesh at all."""
        layer = self.graph.get_layer(node)
        return layer.mesh is None or layer.tracks is not None or node - layer.first_node in mesh_nodes

    def is_settlement(self, node: Node) -> bool:
        return not isinstance(node, Stop) and _is_settlement(self._arc_moves.places.get(self._to_mesh_node(node)))

    def may_join_paths(self, node: Node, state: TravelState, last_segment: RouteSegment | None) -> bool:
        """Return whether one static path straight after another at `node` can be more than a detour.

        It can at a stop, at a relay post, and at a settlement whose last or next mile holds the end of a day.
        """
        if isinstance(node, Stop) or self._to_mesh_node(node) in self._arc_moves.relay_posts:
            return True
        if not (self._seeks_safety and last_segment and self.is_settlement(node)):
            return False
        simulator, mode, pace = self._problem.simulator, self.get_mode(node), self._profile.pace
        mile = RouteSegment(state.point, state.point, PLACE_RADIUS_MILES, last_segment.surface, mode.id)
        levels = simulator.strain_model.get_penalty_levels(state.strain)
        mile_hours = simulator.get_rates(state.clock, state.weather).time_segment(mile, mode, pace, levels, False).hours
        return min(state.party_hours, simulator.get_hours_left(state, mode, self.settings.day_hours)) <= mile_hours

    def _to_mesh_node(self, node: int) -> int:
        return node - self.graph.get_layer(node).first_node

    def _get_available_modes(self, stop: Stop, state: TravelState) -> list[Mode]:
        modes = ModeState(stop.mode_id, state.modes.parked)
        return get_available_modes(self._problem.world, self._problem.travel_model, modes, stop.anchor)

    def _list_first_moves(self, origin: Stop, state: TravelState) -> list[Move]:
        problem = self._problem
        if not self._stop.drawn:
            if origin.anchor in self._anchors and not problem.world.grid:
                return [Move(origin)]
            edges = self.graph.connect_endpoint(origin.anchor, self._get_available_modes(origin, state))
            return [Move(node) for node, _ in edges] if problem.world.grid else []
        start = LegOrigin(origin.anchor, ModeState(origin.mode_id, state.modes.parked))
        query, moves = LegQuery(self._stop, self._profile, self._options), []
        for anchor in self._anchors:
            if (leg := problem.router.find_leg(start, anchor, query, refine=True)) and leg.end.modes.mode_id:
                actions = tuple(build_leg_actions(problem.simulator, leg.segments, self.settings))
                steps = (Step(None, actions, leg.segments[-1]),) if actions else ()
                moves.append(Move(Stop(anchor, leg.end.modes.mode_id), steps))
        return moves

    def _build_path_moves(self, parked: ParkedVehicles) -> None:
        """Paths are least in hours and, where that may differ, in hazard, in the party's hours or in elapsed time."""
        problem, graph = self._problem, self.graph
        # A ride saves the party's own hours, and so perhaps a night, even where it is the longer way.
        metrics: list[Metric] = ["party_hours"] if self.has_local_vessels else []
        metrics += ["hazard"] if self._seeks_safety else ["elapsed"] if self.has_local_vessels else []

        def get_graph(options: CostOptions) -> MultimodalGraph:
            return problem.router.get_graph(self._profile, options, parked)

        keys = [node for node, place in self._arc_moves.places.items() if self._seeks_safety and _is_settlement(place)]
        if problem.travel_model.get_pace_limit(self.settings.pace):
            keys += self._arc_moves.relay_posts
        others = [get_graph(self._options._replace(metric=metric)) for metric in metrics]
        self._path_moves = PathMoves([graph, *others], keys, self._anchors)
        # A static cost assumes the pace that is kept up all day, and a gallop is faster.
        bounds = get_graph(CostOptions(is_lower_bound=True)).cost_models
        static_models = get_graph(CostOptions()).cost_models
        self.min_cost_ratio = MIN_MESH_COST_RATIO * min(
            bounds[mode].get_min_ratio(static_models[mode]) for mode in bounds
        )


def _is_settlement(place: Place | None) -> bool:
    """The GM's plan may camp in a GM-only settlement too."""
    return has_lodging(replace(place, secret=False) if place and place.secret else place)


def _drop_signatures(move: Move) -> Move:
    return Move(move.head, tuple(step._replace(signature=None) for step in move.steps))
