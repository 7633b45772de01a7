"""The lines that trains, hired skyships and barges follow, and where each can be boarded."""

from collections.abc import Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.sparse import csr_array

from planner.model.base import FloatArray, IndexArray, Point
from planner.model.features import LineFeature
from planner.model.map import Map
from planner.model.transport import TransportType
from planner.routing.base_graph import BaseGraph
from planner.routing.cost_model import CostModel
from planner.routing.mesh import Arcs, EdgeCostModel, EdgeListMesh, Mesh, generate_tie_breakers

TRACK_KINDS: dict[TransportType, str] = {"train": "rail", "skyship": "skyway", "barge": "river"}

# An edge whose progress along a river differs from its length by this fraction, as at a junction, has no current.
_ALONG_TOLERANCE = 0.5


class LineSpan(NamedTuple):
    """The consecutive nodes along one line."""

    shape: shapely.LineString
    first_node: int
    offsets: FloatArray  # of each node, along `shape`


class TrackMesh(EdgeListMesh):
    """A mesh along lines. Where the cost model has a current, an edge's cost differs by direction."""

    def __init__(
        self, base_graph: BaseGraph, points: FloatArray, tails: IndexArray, heads: IndexArray, lines: list[LineFeature]
    ) -> None:
        """`lines` has the line that each node is on."""
        self._track_pieces = base_graph.split_track_edges(points[tails], points[heads])
        super().__init__(points, tails, heads, self._track_pieces)
        self._world, self._tails, self._heads, self._lines = base_graph.world, tails, heads, lines

    def build_arcs(self, cost_model: EdgeCostModel) -> Arcs:
        if not (isinstance(cost_model, CostModel) and cost_model.has_current):
            return super().build_arcs(cost_model)
        costs = np.concatenate([cost_model.compute_costs(self._track_pieces, flows) for flows in self._flows])
        tie_breakers = np.tile(generate_tie_breakers(len(self._tails)), 2)
        tails = np.concatenate([self._tails, self._heads], dtype=np.int32)
        heads = np.concatenate([self._heads, self._tails], dtype=np.int32)
        return csr_array((costs + tie_breakers, (tails, heads)), shape=(len(self.points),) * 2)

    @cached_property
    def _flows(self) -> list[IndexArray]:
        """The flow of each edge from tail to head, and from head to tail. An arc follows the line of its end node."""
        return [
            compute_flows(self._world, self.points[starts], self.points[ends], [self._lines[end] for end in ends])
            for starts, ends in ((self._tails, self._heads), (self._heads, self._tails))
        ]


def compute_flows(world: Map, starts: FloatArray, ends: FloatArray, rivers: Sequence[LineFeature | None]) -> IndexArray:
    """Return the `Flow` of each straight edge along the corresponding one of `rivers`; 0 where that is None."""
    shapes = np.array([river and river.shape for river in rivers], dtype=object)
    directions = np.array([world.flow_directions[river.feature_id] if river else 0 for river in rivers])
    start_offsets, end_offsets = (shapely.line_locate_point(shapes, shapely.points(xy)) for xy in (starts, ends))
    progress = np.nan_to_num(end_offsets - start_offsets)
    lengths = np.linalg.norm(ends - starts, axis=1)
    follows_river = (np.abs(np.abs(progress) - lengths) < _ALONG_TOLERANCE * lengths) & (lengths > world.epsilon)
    return np.where(follows_river, np.sign(progress) * directions, 0).astype(np.intp)


class TransitGraph(NamedTuple):
    mesh: Mesh
    lines: list[LineFeature]  # the one that each of the mesh's nodes is on
    stops: list[tuple[int, Point]]  # a node of the mesh, and the point ashore that it serves
    spans: list[LineSpan]
    span_index: shapely.STRtree  # of the spans' shapes


def build_transit_graph(base_graph: BaseGraph, transport: TransportType) -> TransitGraph:
    """Lines join where one ends on another."""
    world = base_graph.world

    def find_points_near(index: shapely.STRtree, shape: shapely.LineString) -> NDArray[np.object_]:
        point_indexes = world.geometry.find_points_near(index, [shape], world.place_radius)[1]
        return np.asarray(index.geometries[point_indexes])

    lines = base_graph.select_lines(line for line in world.lines if line.kind == TRACK_KINDS[transport])
    lines = [line for line in lines if transport != "barge" or line.navigable]
    line_ends = shapely.STRtree([shapely.Point(line.points[end]) for line in lines for end in (0, -1)])
    points: list[list[float]] = []
    node_lines: list[LineFeature] = []
    edges, stops, junction_nodes = set(), [], dict[Point, list[int]]()
    spans: list[LineSpan] = []
    low, high = np.reshape(world.terrain_layer.bounds, (2, 2))
    for line in lines:
        # A stray vertex far off the map would otherwise be subdivided without end.
        shape = shapely.LineString(np.clip(line.points, 2 * low - high - 1, 2 * high - low + 1))
        stop_points = find_points_near(world.place_index, shape)
        if transport == "barge":  # it puts in anywhere
            landings = np.asarray(shapely.points(base_graph.find_landings(shape)))
            stop_points = np.concatenate([stop_points, landings])
        junctions = find_points_near(line_ends, shape)
        vertices = shapely.get_coordinates(shapely.segmentize(shape, base_graph.node_spacing / 2))
        vertex_offsets = np.r_[0, np.cumsum(np.linalg.norm(np.diff(vertices, axis=0), axis=1))]
        marked_points = np.r_[stop_points, junctions]
        offsets, nodes = np.unique(
            np.r_[shapely.line_locate_point(shape, marked_points), vertex_offsets], return_inverse=True
        )
        first_node = len(points)
        spans.append(LineSpan(shape, first_node, offsets))
        points += np.column_stack([np.interp(offsets, vertex_offsets, axis) for axis in vertices.T]).tolist()
        node_lines += [line] * len(offsets)
        edges |= {(node, node + 1) for node in range(first_node, len(points) - 1)}
        marked = [
            (first_node + int(node), (point.x, point.y)) for node, point in zip(nodes, marked_points, strict=False)
        ]
        stops += marked[: len(stop_points)]
        for node, junction in marked[len(stop_points) :]:
            junction_nodes.setdefault(world.geometry.normalize_point(junction), []).append(node)
    edges |= {(first, other) for first, *others in junction_nodes.values() for other in others if other != first}
    xy = np.array(points).reshape(-1, 2)
    tails, heads = np.array(sorted(edges), dtype=np.intp).reshape(-1, 2).T
    mesh = TrackMesh(base_graph, xy, tails, heads, node_lines)
    return TransitGraph(mesh, node_lines, stops, spans, shapely.STRtree([span.shape for span in spans]))
