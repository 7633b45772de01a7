"""The search's moves along single arcs of the multimodal graph: every arc on hexes, rails and transfers on polygons."""

import math
from collections.abc import Hashable, Sequence
from functools import cached_property
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np

from planner.model.base import IndexArray, Point, to_point
from planner.model.events import WideWaterAhead
from planner.model.features import Place
from planner.model.route import RouteSegment
from planner.model.transport import ModeId
from planner.planning.phases import Step
from planner.routing.base_graph import BaseGraph
from planner.routing.multimodal_graph import GraphLayer, MultimodalGraph
from planner.routing.segment_builder import EdgeSegments
from planner.routing.segment_index import expand_counts
from planner.simulation.actions import Camp, ChangeMode, LegSettings, PassPlace, Travel

UNBOUND = LegSettings("", 0)  # the placeholder that `bind_action` replaces

_TILE_NODES = 8  # along each side of the square whose arcs are split in one vectorized call
_SHORE_CAMP = Step("shore camp", (Camp(WideWaterAhead()),))

_place_nodes: WeakKeyDictionary[BaseGraph, dict[int, Place]] = WeakKeyDictionary()


class Stop(NamedTuple):
    """The node between two legs."""

    anchor: Point
    mode_id: ModeId


type Node = int | Stop


class Move(NamedTuple):
    head: Node
    steps: tuple[Step, ...] = ()


class ArcMoves:
    """A link between layers takes no step: the simulator changes mode when the party next travels."""

    def __init__(self, graph: MultimodalGraph) -> None:
        self.graph, self._is_lattice = graph, graph.base_graph.world.grid is not None
        self.places = find_place_nodes(graph.base_graph)
        self._heads: dict[int, list[int]] = {}
        self._moves: dict[tuple[int, int], list[Move]] = {}
        self._tile_keys: dict[int, IndexArray] = {}  # of each node of a layer, by the layer's first node
        self._tiles: dict[tuple[int, int], tuple[EdgeSegments, dict[tuple[int, int], int]]] = {}
        self._signatures: dict[Hashable, object] = {}

    @cached_property
    def relay_posts(self) -> dict[int, Place]:
        base_graph, world = self.graph.base_graph, self.graph.base_graph.world
        posts = [place for place in world.places if place.relay]
        return {int(node): post for post in posts for node in base_graph.find_nodes_at(world.snap(post.point))}

    def get_heads(self, node: int) -> list[int]:
        """Return the head of each arc from `node` that is a move."""
        if (heads := self._heads.get(node)) is None:
            heads = self._heads[node] = self._find_heads(node)
        return heads

    def get_moves(self, node: int, head: int) -> list[Move]:
        if (moves := self._moves.get((node, head))) is None:
            moves = self._moves[node, head] = self._build_moves(node, head)
        return moves

    def list_later_departures(self, node: int, head: int) -> list[Move]:
        """Return a move that boards at `head` for each departure of the day but the next."""
        layer = self.graph.get_layer(head)
        if not layer.tracks or self.graph.get_layer(node).tracks:
            return []
        line = layer.tracks.lines[head - layer.first_node]
        changes = (ChangeMode(layer.mode.id, line.feature_id, skipped) for skipped in range(1, len(line.departures)))
        return [Move(head, (Step(None, (change,)),)) for change in changes]

    def _find_heads(self, node: int) -> list[int]:
        graph, layer, arcs = self.graph, self.graph.get_layer(node), self.graph.graph.forward
        first, last = arcs.indptr[node : node + 2].tolist()
        pairs = zip(arcs.indices[first:last].tolist(), arcs.data[first:last].tolist(), strict=True)
        heads = [head for head, cost in pairs if cost < math.inf]
        if self._is_lattice or (layer.tracks is not None and layer.mode.transport != "barge"):
            return heads
        return [head for head in heads if (link := graph.links.get((node, head))) and link.is_transfer]

    def _build_moves(self, node: int, head: int) -> list[Move]:
        layer = self.graph.get_layer(node)
        if self.graph.get_layer(head) is not layer:
            link = self.graph.links.get((node, head))
            return [Move(head, tuple(map(build_step, link.build_segments())) if link else ())]
        tail, mesh_head = node - layer.first_node, head - layer.first_node
        edges, edge_indexes = self._get_tile(layer, tail)
        return self.build_arc_moves(layer, node, head, edges.build_edge(edge_indexes[tail, mesh_head]))

    def build_arc_moves(self, layer: GraphLayer, node: int, head: int, segments: Sequence[RouteSegment]) -> list[Move]:
        """Return the moves along the arc of `layer` from `node` to `head`, which consists of `segments`."""
        tail, mesh_head = node - layer.first_node, head - layer.first_node
        if layer.tracks:
            return [Move(head, tuple(map(build_step, segments)))]
        steps = self._build_steps(segments, self.places.get(tail), self.places.get(mesh_head))
        remount = (Step(None, (PassPlace(post.feature_id, ""),)),) if (post := self.relay_posts.get(tail)) else ()
        moves = [Move(head, remount + steps)]
        if (
            layer.mode.is_aloft
            and segments
            and segments[-1].surface.is_open_water
            and not segments[0].surface.is_open_water
        ):
            moves.append(Move(head, (*remount, *steps[:-1], _SHORE_CAMP, steps[-1])))
        return moves

    def _build_steps(
        self, segments: Sequence[RouteSegment], origin: Place | None, goal: Place | None
    ) -> tuple[Step, ...]:
        """A half-step's signature includes the kind of place in its own hex, where a night might fall."""
        steps, is_second_half = [], False
        for segment in segments:
            near_origin = origin and (segment.kind == "crossing" or not is_second_half) and origin.kind
            near_goal = goal and (segment.kind == "crossing" or is_second_half) and goal.kind
            crossed_id = segment.feature_id if segment.kind == "crossing" else None
            key = segment.surface, segment.mode_id, segment.miles, crossed_id, near_origin or None, near_goal or None
            steps.append(build_step(segment, self._signatures.setdefault(key, object())))
            is_second_half = is_second_half or segment.kind != "crossing"
        return tuple(steps)

    def _get_tile(self, layer: GraphLayer, tail: int) -> tuple[EdgeSegments, dict[tuple[int, int], int]]:
        """Return the segments of every arc that starts in the same square as `tail`, and the index of each arc."""
        assert layer.mesh
        if layer.first_node not in self._tile_keys:
            tile_size = _TILE_NODES * self.graph.base_graph.node_spacing
            columns, rows = (layer.mesh.points // tile_size).astype(np.intp).T
            self._tile_keys[layer.first_node] = columns * 2**31 + rows
        keys = self._tile_keys[layer.first_node]
        if (key := (layer.first_node, keys.item(tail))) not in self._tiles:
            nodes, arcs = np.flatnonzero(keys == key[1]), self.graph.graph.forward
            firsts = arcs.indptr[layer.first_node + nodes]
            node_indexes, offsets = expand_counts((arcs.indptr[layer.first_node + nodes + 1] - firsts).astype(np.intp))
            positions = firsts[node_indexes] + offsets
            tails, heads = nodes[node_indexes], arcs.indices[positions] - layer.first_node
            is_open = (heads >= 0) & (heads < len(keys)) & np.isfinite(arcs.data[positions])
            tails, open_heads = tails[is_open], heads[is_open].astype(np.intp)
            indexes = {arc: index for index, arc in enumerate(zip(tails.tolist(), open_heads.tolist(), strict=True))}
            self._tiles[key] = self.graph.split_arcs(layer, tails, open_heads), indexes
        return self._tiles[key]


def find_place_nodes(base_graph: BaseGraph) -> dict[int, Place]:
    """Return the place at each node of the map's own mesh that has one. The result is cached."""
    if base_graph not in _place_nodes:
        places = sorted(base_graph.world.places, key=lambda place: -place.rank)  # the largest is written last
        points = base_graph.world.geometry.snap_points(np.reshape([place.point for place in places], (-1, 2)))
        _place_nodes[base_graph] = {
            node: place
            for place, point in zip(places, points, strict=True)
            for node in base_graph.find_nodes_at(to_point(point)).tolist()
        }
    return _place_nodes[base_graph]


def get_arc_moves(graph: MultimodalGraph) -> ArcMoves:
    moves: ArcMoves = graph.derived.get(ArcMoves) or graph.derived.setdefault(ArcMoves, ArcMoves(graph))
    return moves


def build_step(segment: RouteSegment, signature: Hashable | None = None) -> Step:
    """Without a `signature`, the step is like no other."""
    return Step(signature or object(), (Travel(segment, UNBOUND),), segment, is_local=signature is None)
