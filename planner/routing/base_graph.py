"""The interface through which routing sees a map. Hex and polygon maps each implement it."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property
from operator import attrgetter

import numpy as np
import shapely
from cachetools import LRUCache, cachedmethod

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray, Point
from planner.model.features import LineFeature
from planner.model.map import Map, PatrolRanges, Surface
from planner.model.terrain import OFF_MAP
from planner.model.terrain_layers import NO_TERRAIN
from planner.routing.mesh import EdgeCostModel, EdgePieces, Mesh

_CACHED_ENDPOINT_COUNT, _CACHED_SURFACE_COUNT = 64, 4096


class SurfaceTable:
    """Indexes each combination of terrain, danger and patrol cover on a map. The last surface is off the map."""

    def __init__(self, world: Map, tiles: IndexArray, danger: FloatArray) -> None:
        self._danger_levels = np.unique(danger) if len(danger) else np.ones(1)
        keys = np.unique(self._compute_keys(tiles, danger)[tiles != NO_TERRAIN])
        self._keys = np.r_[keys, np.iinfo(np.intp).max]
        self.surfaces = [
            Surface(world.terrain_layer.terrains[tile], float(self._danger_levels[level]), civilized)
            for tile, level in (divmod(key, len(self._danger_levels)) for key in keys.tolist())
            for civilized in (False, True)
        ] + [Surface(OFF_MAP)]
        self.off_map = len(self.surfaces) - 1
        self.is_water: BoolArray = np.array([surface.terrain.is_water for surface in self.surfaces])

    def get_indexes(self, tiles: IndexArray, danger: FloatArray, civilized: BoolArray | bool) -> IndexArray:
        """Return the index in `surfaces` of each combination."""
        keys = self._compute_keys(tiles, danger)
        positions = np.searchsorted(self._keys, keys)
        return np.where(self._keys[positions] == keys, positions * 2 + civilized, self.off_map)

    def translate_indexes(self, other: SurfaceTable) -> IndexArray:
        """Return the index in this table of each surface of `other`; off the map for one that this table lacks."""
        indexes = {surface: index for index, surface in enumerate(self.surfaces)}
        return np.array([indexes.get(surface, self.off_map) for surface in other.surfaces])

    def _compute_keys(self, tiles: IndexArray, danger: FloatArray) -> IndexArray:
        levels = np.minimum(np.searchsorted(self._danger_levels, danger), len(self._danger_levels) - 1)
        return np.asarray(tiles * len(self._danger_levels) + levels)


def compute_road_grades(world: Map) -> IndexArray:
    """Return a road's TE + 1, otherwise 0, for each line. The extra last entry is indexed by NO_ROAD."""
    return np.array([line.road_te + 1 if line.is_road else 0 for line in world.lines] + [0])


class BaseGraph(ABC):
    """A map's geometry for routing. An *anchor* is an exact position: a hex that a river divides has one per bank."""

    surface_table: SurfaceTable
    node_spacing: float  # the typical distance between the mesh's nodes, in map units

    def __init__(self, world: Map, ranges: PatrolRanges) -> None:
        self.world, self.patrol_ranges = world, ranges
        self.road_grades = compute_road_grades(world)
        self._endpoint_edges = LRUCache[object, tuple[IndexArray, EdgePieces]](_CACHED_ENDPOINT_COUNT)
        self._surfaces_by_point = LRUCache[object, Surface](_CACHED_SURFACE_COUNT)

    @cached_property
    def mesh(self) -> Mesh:
        return self._build_mesh()

    @property
    def is_ready(self) -> bool:
        """Whether the graph is built, or is so quick to build that a partial graph would save little."""
        return True

    @property
    def built_node_count(self) -> int:
        return len(self.mesh.points) if "mesh" in vars(self) else 0

    def covers_circle(self, centre: Point, radius_miles: float) -> bool:
        """Return whether this graph has every path that stays within `radius_miles` of `centre`."""
        return True

    def build_partial_graph(self, centre: Point, radius_miles: float) -> BaseGraph:
        """Return a graph that covers the circle and is far quicker to build than this one, or else this one."""
        return self

    def build_local_graph(self, bounds: Bounds, step: float, point: Point) -> BaseGraph:
        """Return a graph of `bounds` with nodes `step` apart and one at `point`, or this one if that is no finer."""
        return self

    @cachedmethod(attrgetter("_endpoint_edges"))
    def split_endpoint_edges(self, anchor: Point) -> tuple[IndexArray, EdgePieces]:
        """Return the nodes to which a search joins `anchor`, and the straight edges to them."""
        nodes = self.find_nodes_around(anchor)
        return nodes, self.split_edges(np.tile(anchor, (len(nodes), 1)), self.mesh.points[nodes])

    @cachedmethod(attrgetter("_surfaces_by_point"))
    def find_surface(self, point: Point) -> Surface:
        return self.world.get_surface(point, self.patrol_ranges) or Surface(OFF_MAP)

    def select_lines(self, lines: Iterable[LineFeature]) -> list[LineFeature]:
        """Return those of `lines` that may enter the part of the map that this graph covers."""
        return [*lines]

    def find_line_indexes(self, predicate: Callable[[LineFeature], bool]) -> IndexArray:
        return np.flatnonzero([predicate(line) for line in self.world.lines])

    def get_anchors(self, point: Point) -> list[Point]:
        """Return the anchors that stand for `point`: on a barrier, one for each bank."""
        return [point]

    def to_display_points(self, anchors: FloatArray) -> FloatArray:
        """Return the points at which `anchors` are drawn and measured."""
        return anchors

    def refine_path(self, path: FloatArray, cost_model: EdgeCostModel, *, refine: bool) -> FloatArray:
        """Return a path with the same ends that costs no more than `path` and need not follow the mesh.

        With `refine` it is near-optimal among all paths between those ends; without, `path` is only straightened.
        """
        return path

    def split_track_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        """Like `split_edges`, for short edges between arbitrary points, such as those of rails and rivers."""
        return self.split_edges(starts, ends)

    def find_landings_near(self, anchor: Point, river: shapely.LineString) -> FloatArray:
        """Return further landings, between those of `find_landings`, to try a straight edge from `anchor` to.

        They are anchors on the near bank of `river`, but not nodes of the mesh.
        """
        return np.empty((0, 2))

    @abstractmethod
    def _build_mesh(self) -> Mesh: ...

    @abstractmethod
    def split_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        """Split straight edges between anchors into pieces of one surface. No edge affects another's pieces."""

    @abstractmethod
    def sample_surfaces(self, points: FloatArray) -> IndexArray:
        """Return the index in `surface_table` at each point."""

    @abstractmethod
    def find_nodes_at(self, point: Point) -> IndexArray:
        """Return the nodes that stand for a place or a landing at `point`."""

    @abstractmethod
    def find_nodes_around(self, anchor: Point) -> IndexArray:
        """Return the nodes to try a straight edge from `anchor` to."""

    @abstractmethod
    def find_berths(self, port: Point) -> FloatArray:
        """Return the points on the water from which ships serve `port`."""

    @abstractmethod
    def find_landings(self, river: shapely.LineString) -> FloatArray:
        """Return the points of the mesh on the banks of `river`, at which a barge can be boarded."""

    @abstractmethod
    def trace_drawn_path(self, points: FloatArray, cost_model: EdgeCostModel) -> FloatArray:
        """Return the anchors along a hand-drawn line, whose first and last `points` are anchors."""
