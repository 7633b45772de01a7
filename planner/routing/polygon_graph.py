"""The base graph of a polygon map: travel is at any angle, and an edge is split wherever it meets a line."""

import math
from collections.abc import Iterable
from functools import cached_property, lru_cache
from operator import attrgetter

import numpy as np
import shapely
from cachetools import LRUCache, cachedmethod

from planner.model.base import Bounds, FloatArray, IndexArray, Point, to_bounds, to_point
from planner.model.features import LineFeature
from planner.routing.banks import find_bank_points
from planner.routing.base_graph import BaseGraph
from planner.routing.borders import merge_segments
from planner.routing.corridor import CorridorSearch
from planner.routing.linework import Linework
from planner.routing.map_area import pad_boxes
from planner.routing.mesh import NO_ROAD, EdgeCostModel, EdgePieces, Mesh
from planner.routing.mesh_layout import MeshLayout, build_mesh_layout
from planner.routing.path_optimizer import PathOptimizer
from planner.routing.polygon_map import BRIDGE_RADIUS_IN_BANK_OFFSETS, PolygonMap
from planner.routing.polygon_mesh import MeshHistory, PolygonMesh
from planner.routing.segment_index import (
    SegmentIndex,
    compute_lengths,
    find_nearest_points,
    get_segments,
    offset_sideways,
    project_onto_segments,
    to_complex,
)
lazy from planner.routing.geodesic_optimizer import GeodesicPathOptimizer

HARBOUR_MILES = 5  # the maximum distance from a port to the water

_MAX_BERTH_DISTANCE_RATIO = 1.5  # to the distance of the nearest shore
_MIN_LOCAL_REFINEMENT = 1.5  # a local mesh is built only if it is this many times finer
_CACHED_PATH_COUNT, _CACHED_COST_MODEL_COUNT = 256, 8
_CACHED_POINT_COUNT = 2**15  # every graph of a map asks for the same ports, stations and landings
_CACHED_PIECE_COUNT, _PIECES_PER_CACHE_ENTRY = 100_000, 30  # about 5 MB; an entry's overhead, in pieces
_MIN_PARTIAL_SEGMENT_COUNT = 8000  # a map with fewer segments is always meshed whole
_PARTIAL_MARGIN = 2  # in node spacings: the mesh around a path, from which refinement chooses
_PARTIAL_GROWTH = 1.1  # of a radius, so that a slightly costlier path on the new mesh needs no further mesh
# In fractions of the work of meshing the whole map: the overhead of a part, and the limit for all parts together.
_PARTIAL_OVERHEAD, _MAX_PARTIAL_WORK = 0.02, 0.35
_COST_ROUNDING_ERROR = 1e-9
_LANDING_ANGLES = np.radians(np.arange(-80, 81, 4))  # from the perpendicular to a river


class PolygonBaseGraph(BaseGraph):
    """The graph of `polygon_map` or, given `bounds`, of that part of it. Its lines and its mesh are built on demand."""

    def __init__(self, polygon_map: PolygonMap, history: MeshHistory, bounds: Bounds | None = None) -> None:
        super().__init__(polygon_map.world, polygon_map.patrol_ranges)
        self._map, self._history, self._bounds = polygon_map, history, bounds
        if old_mesh := history.find_mesh(polygon_map):
            polygon_map.reuse_barriers(old_mesh.linework.map)
        self.surface_table, self.node_spacing = polygon_map.surface_table, polygon_map.node_spacing
        self._partial_work = 0.0
        self._berths = LRUCache[object, FloatArray](_CACHED_POINT_COUNT)
        self._nodes_by_point = LRUCache[object, IndexArray](_CACHED_POINT_COUNT)
        # A path is split again for each cost model, and once more for its segments.
        self._pieces_by_edges = LRUCache[object, EdgePieces](
            _CACHED_PIECE_COUNT, lambda pieces: pieces.edge_count + len(pieces.edge) + _PIECES_PER_CACHE_ENTRY
        )
        # The alternatives of one trip have most of their paths in common.
        self._get_refined_path = lru_cache(_CACHED_PATH_COUNT)(self._compute_refined_path)
        self._get_corridor_search = lru_cache(_CACHED_COST_MODEL_COUNT)(
            lambda cost_model: CorridorSearch(self, self._linework, self._layout, cost_model)
        )

    @property
    def is_ready(self) -> bool:
        is_small = self._bounds is not None or self._map.estimated_segment_count < _MIN_PARTIAL_SEGMENT_COUNT
        return is_small or "_linework" in vars(self)

    def covers_circle(self, centre: Point, radius_miles: float) -> bool:
        if self._bounds is None:
            return True
        required = self._clip_to_map(self._compute_circle_bounds(centre, radius_miles))
        return self._contains_points(np.reshape(required, (2, 2)))

    def build_partial_graph(self, centre: Point, radius_miles: float) -> BaseGraph:
        bounds = self._compute_circle_bounds(centre, radius_miles * _PARTIAL_GROWTH)
        area_fraction = shapely.box(*self._clip_to_map(bounds)).area / shapely.box(*self._map.bounds).area
        self._partial_work += area_fraction + _PARTIAL_OVERHEAD
        if not area_fraction or self._partial_work > _MAX_PARTIAL_WORK:
            return self
        return PolygonBaseGraph(self._map, self._history, bounds)

    def select_lines(self, lines: Iterable[LineFeature]) -> list[LineFeature]:
        area = shapely.box(*self._bounds) if self._bounds else None
        return [line for line in lines if area is None or area.intersects(line.shape)]

    def get_anchors(self, point: Point) -> list[Point]:
        barriers, radius = self._map.barriers.tree, 2 * self._map.bank_offset
        if not len(nearby := barriers.query(shapely.Point(point), "dwithin", distance=2 * radius)):
            return [point]
        index = SegmentIndex(barriers.geometries[nearby], max_box_size=self._map.size, tolerance=self._map.tolerance)
        banks = find_bank_points(index, np.array([point]), radius)
        return [*map(to_point, banks[0])] if banks else [point]

    @cachedmethod(attrgetter("_pieces_by_edges"), key=lambda _, starts, ends: (starts.tobytes(), ends.tobytes()))
    def split_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        return self._linework.split_edges(starts, ends)

    def sample_surfaces(self, points: FloatArray) -> IndexArray:
        return self._linework.sample_surfaces(points)

    @cachedmethod(attrgetter("_nodes_by_point"))
    def find_nodes_at(self, point: Point) -> IndexArray:
        """Return the nearest node, and any that is about as near: on a river, the nodes of both banks."""
        if not self._contains_points(np.array(point)):
            return np.empty(0, np.intp)
        distance, _ = self._layout.node_tree.query(point)
        radius = distance + BRIDGE_RADIUS_IN_BANK_OFFSETS * self._map.bank_offset if distance else 0
        return np.array(self._layout.node_tree.query_ball_point(point, radius))

    def find_nodes_around(self, anchor: Point) -> IndexArray:
        return self._layout.find_nearby_nodes(anchor)

    @cachedmethod(attrgetter("_berths"))
    def find_berths(self, port: Point) -> FloatArray:
        if not self._contains_points(np.array(port)):
            return np.empty((0, 2))
        if self.surface_table.is_water[self.sample_surfaces(np.array([port]))[0]]:
            return np.array([port], dtype=float)
        geometry = self.world.geometry
        distance = geometry.to_map_units(HARBOUR_MILES, port)
        shores = self._shores.geometries[self._shores.query(shapely.Point(port), "dwithin", distance=distance)]
        points = find_nearest_points(shores, shapely.Point(port))
        miles = geometry.measure_distances(port, points)
        is_near = miles <= miles.min(initial=math.inf) * _MAX_BERTH_DISTANCE_RATIO
        return points.compress(is_near & (miles <= HARBOUR_MILES * (1 + _COST_ROUNDING_ERROR)), axis=0)

    def find_landings(self, river: shapely.LineString) -> FloatArray:
        points, distance = self._layout.points, (BRIDGE_RADIUS_IN_BANK_OFFSETS + 1) * self._map.bank_offset
        min_x, min_y, max_x, max_y = pad_boxes(river.bounds, distance).tolist()
        first, last = np.searchsorted(to_complex(points), [min_x, max_x + distance]).tolist()  # nodes are sorted by x
        points = points[first:last]
        points = points[(points[:, 1] >= min_y) & (points[:, 1] <= max_y)]
        tree = shapely.STRtree(np.asarray(shapely.points(points)))
        point_indexes = tree.query(river, "dwithin", distance=distance)
        return np.asarray(points[point_indexes])

    def find_landings_near(self, anchor: Point, river: shapely.LineString) -> FloatArray:
        """Return bank points every few degrees as seen from `anchor`, which include the best angle of approach."""
        segments, _ = get_segments([shapely.remove_repeated_points(river)])
        starts, directions = segments[:, 0], segments[:, 1] - segments[:, 0]
        fractions = project_onto_segments(to_complex(np.array(anchor)), *to_complex(segments).T)
        distances = compute_lengths(starts + directions * fractions[:, None] - anchor)
        lengths = compute_lengths(directions)
        if not lengths.any() or distances.min() > 2 * self.node_spacing:
            return np.empty((0, 2))
        # Each bend that faces `anchor` is a local minimum of the distance.
        padded = np.r_[math.inf, distances, math.inf]
        is_minimum = (distances <= padded[:-2]) & (distances < padded[2:]) & (distances <= 2 * self.node_spacing)
        vertex_stations = np.r_[0, lengths.cumsum()]
        nearest_stations = (vertex_stations[:-1] + lengths * fractions)[is_minimum, None]
        stations = nearest_stations + distances[is_minimum, None] * np.tan(_LANDING_ANGLES)
        stations = np.unique(np.clip(stations, 0, vertex_stations[-1]))
        segment = np.searchsorted(vertex_stations[1:-1], stations)
        points = (
            starts[segment] + directions[segment] * ((stations - vertex_stations[segment]) / lengths[segment])[:, None]
        )
        left, right = offset_sideways(points, directions[segment], self._map.bank_offset)
        return np.where((compute_lengths(left - anchor) <= compute_lengths(right - anchor))[:, None], left, right)

    def trace_drawn_path(self, points: FloatArray, cost_model: EdgeCostModel) -> FloatArray:
        """On a globe, each edge is a geodesic, unless it follows a road or a border."""
        if not (globe := self._map.globe):
            return points
        pieces = self.split_edges(points[:-1], points[1:])
        is_off_line = (pieces.road == NO_ROAD) & (pieces.left == pieces.right)
        return globe.densify_path(points, np.bincount(pieces.edge, is_off_line, pieces.edge_count) == 0)

    def refine_path(self, path: FloatArray, cost_model: EdgeCostModel, *, refine: bool) -> FloatArray:
        points = tuple(map(tuple, path.tolist()))
        step = 1 if points[0] <= points[-1] else -1  # a path and its reverse share one result
        return self._get_refined_path(points[::step], cost_model, refine)[::step]

    def build_local_graph(self, bounds: Bounds, step: float, point: Point) -> BaseGraph:
        if step > self.node_spacing / _MIN_LOCAL_REFINEMENT:
            return self
        local_graph = PolygonBaseGraph(self._map, self._history)
        local_graph._linework = linework = self._linework
        local_graph._layout = build_mesh_layout(linework, bounds, bounds, step, np.vstack([self._fixed_points, point]))
        local_graph.mesh = PolygonMesh(linework, local_graph._layout, None)
        return local_graph

    def _compute_refined_path(self, points: tuple[Point, ...], cost_model: EdgeCostModel, refine: bool) -> FloatArray:
        """Optimize the path through `points`, and verify the result: it is returned only if it costs no more."""
        path, linework = np.array(points), self._linework
        if refine:  # proportional models share a search, whose costs are on the scale of the first
            cost_model = self._get_corridor_search(cost_model).cost_model
        optimizer = (
            GeodesicPathOptimizer(self, linework, cost_model, linework.map.globe)
            if linework.map.globe
            else PathOptimizer(self, linework, cost_model)
        )
        if not refine:
            return optimizer.straighten_path(path)
        cost = optimizer.compute_path_cost(path)
        if (corridor_path := self._get_corridor_search(cost_model).find_path(path, cost)) is not None:
            result = optimizer.optimize_path(corridor_path)
            if optimizer.compute_path_cost(result) < cost:
                return result
        return optimizer.choose_cheaper_path(optimizer.optimize_path(path), path)

    def _compute_circle_bounds(self, centre: Point, radius_miles: float) -> Bounds:
        """Return the bounds of the mesh that the paths within a circle need."""
        geometry = self._map.geometry
        margin_miles = _PARTIAL_MARGIN * self.node_spacing * geometry.get_miles_per_unit() + HARBOUR_MILES
        return geometry.compute_circle_bounds(centre, radius_miles + margin_miles)

    def _clip_to_map(self, bounds: Bounds) -> Bounds:
        return to_bounds(np.clip(np.reshape(bounds, (2, 2)), self._map.bounds[:2], self._map.bounds[2:]))

    def _contains_points(self, points: FloatArray) -> bool:
        return not self._bounds or bool(((points >= self._bounds[:2]) & (points <= self._bounds[2:])).all())

    def _build_mesh(self) -> Mesh:
        mesh = PolygonMesh(self._linework, self._layout, self._history.find_mesh(self._map))
        self._history.store_mesh(mesh)
        return mesh

    @cached_property
    def _linework(self) -> Linework:
        old_mesh = self._history.find_mesh(self._map)
        return Linework(self._map, self._bounds, old_mesh.linework if old_mesh else None)

    @cached_property
    def _layout(self) -> MeshLayout:
        bounds = self._clip_to_map(self._bounds or self._map.bounds)
        return build_mesh_layout(self._linework, bounds, self._map.bounds, self.node_spacing, self._fixed_points)

    @cached_property
    def _fixed_points(self) -> FloatArray:
        """The points that need a node of their own: places, the ends of shortcuts, berths and bridges."""
        world = self.world
        shortcut_ends = np.array([(*shortcut.start, *shortcut.end) for shortcut in world.shortcuts]).reshape(-1, 2)
        berths = [self.find_berths(place.point) for place in world.places if place.port]
        return np.vstack([world.place_points, shortcut_ends, *berths, self._map.barriers.bridges])

    @cached_property
    def _shores(self) -> shapely.STRtree:
        """The borders between water and anything else."""
        borders = self._linework.borders
        return shapely.STRtree(
            merge_segments(borders.segments[np.not_equal(*self.surface_table.is_water[borders.sides])])
        )
