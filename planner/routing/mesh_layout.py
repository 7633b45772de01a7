"""The nodes and edges on which a polygon map is searched.

Every vertex of every line is a node, joined to the next, so that no narrow passage is missed. A Delaunay triangulation
joins the lines to each other. Evenly scattered *hubs* are joined to their neighbours in many directions, so that a
path across open land is nearly straight. Each node and edge depends only on the lines near it, so that an edit leaves
the rest of the mesh as it was.
"""

from contextlib import suppress
from itertools import pairwise, product
from typing import NamedTuple

import numpy as np
import shapely
from scipy.spatial import Delaunay, KDTree, QhullError

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray, Point
from planner.model.geometry import MapGeometry
from planner.model.polygons import ShapeArray
from planner.progress import report_progress
from planner.routing.linework import Linework
from planner.routing.memo import ContentMemo
from planner.routing.segment_index import get_line_parts, to_complex, to_coordinates

_HUB_DEGREE = 30
_ENDPOINT_NODE_COUNT, _ENDPOINT_HUB_COUNT = 16, 40
_FIXED_POINT_DEGREE = 8
_MAX_CORNER_COUNT = 100  # up to this many drawn vertices are joined as a complete graph
# More detailed lines are simplified for the triangulation. The limit is for a whole map, and less for a part.
_MIN_VERTEX_LIMIT, _MAX_VERTEX_LIMIT = 5000, 25_000
_TILE_SIZE, _TILE_MARGIN = 12, 1.25  # in node spacings: points are triangulated by tile, each with the points around it


class MeshLayout(NamedTuple):
    points: FloatArray  # sorted by x, then y
    edges: IndexArray  # shape (n, 2), sorted; the lower node of each is first
    hubs: IndexArray
    corners: IndexArray
    node_tree: KDTree
    hub_tree: KDTree  # in conformal coordinates, so that the nearest hubs lie in all directions
    geometry: MapGeometry

    def find_nearby_nodes(self, point: Point) -> IndexArray:
        """Return the nodes to which a search joins an endpoint at `point`."""
        nodes = _find_nearest(self.node_tree, np.array(point), _ENDPOINT_NODE_COUNT)
        hubs = self.hubs[_find_nearest(self.hub_tree, self.geometry.to_conformal(np.array(point)), _ENDPOINT_HUB_COUNT)]
        return np.unique(np.concatenate([nodes, hubs, self.corners]))


def build_mesh_layout(
    linework: Linework, bounds: Bounds, grid_bounds: Bounds, spacing: float, fixed_points: FloatArray
) -> MeshLayout:
    """Return a mesh of the area within `bounds`, with hubs about `spacing` apart and a node on each of `fixed_points`.

    Meshes with the same `grid_bounds`, which contain `bounds`, have the same hubs where they overlap.
    """
    area, memo = shapely.box(*bounds).buffer(spacing, 1), linework.map.memo
    borders, roads, barriers = (
        _clip_lines(lines, area) for lines in (linework.borders.lines, linework.roads, linework.barriers)
    )
    roads = memo.call_function(_split_at_junctions, roads)
    banks = memo.call_function(_trace_banks, barriers, linework.map.bank_offset)
    drawn_lines = np.r_[borders, roads, banks]
    lines = shapely.segmentize(drawn_lines, spacing / 2)
    vertices, line = shapely.get_coordinates(lines, return_index=True)
    segment_starts = np.flatnonzero(line[:-1] == line[1:])

    fixed_points = fixed_points[_is_within(fixed_points, bounds)]
    corners = np.vstack([shapely.get_coordinates(drawn_lines), fixed_points])
    if len(corners) > _MAX_CORNER_COUNT:
        corners = corners[:0]
    west_points, east_points = _pair_antimeridian_points(linework, vertices, bounds, spacing)
    area_fraction = shapely.box(*bounds).area / shapely.box(*grid_bounds).area
    vertex_limit = max(_MAX_VERTEX_LIMIT * area_fraction, _MIN_VERTEX_LIMIT)
    key_vertices = np.vstack([_select_key_vertices(lines, spacing, vertex_limit), west_points, east_points])
    grid = _generate_jittered_grid(grid_bounds, spacing)
    grid = grid[_is_within(grid, bounds)]
    open_grid: FloatArray = grid[np.isinf(_build_tree(key_vertices).query(grid, distance_upper_bound=spacing / 3)[0])]
    hubs = np.vstack(
        [
            _subsample_points(vertices[line < len(borders)], spacing),
            _subsample_points(vertices[(line >= len(borders)) & (line < len(borders) + len(roads))], spacing),
            _subsample_points(np.vstack([west_points, east_points]), spacing),
            open_grid,
            fixed_points,
        ]
    )
    groups = [vertices, west_points, east_points, key_vertices, hubs, corners, fixed_points]
    distinct, nodes = np.unique(to_complex(np.vstack(groups)), return_inverse=True)
    points = to_coordinates(distinct)
    vertex_nodes, west_nodes, east_nodes, *node_groups = np.split(
        nodes, np.cumsum([len(group) for group in groups[:-1]])
    )
    key_nodes, hub_nodes, corner_nodes, fixed_nodes = map(np.unique, node_groups)

    node_tree, hub_tree = (
        _build_tree(points),
        _build_tree(linework.map.geometry.to_conformal(points[hub_nodes])),
    )
    key_nodes = np.union1d(key_nodes, hub_nodes)
    triangles = key_nodes[_triangulate_by_tile(points[key_nodes], grid_bounds, spacing, memo)]
    edge_groups: list[tuple[IndexArray, IndexArray]] = [
        (vertex_nodes[segment_starts], vertex_nodes[segment_starts + 1]),
        (west_nodes, east_nodes),
        (triangles, np.roll(triangles, 1, axis=1)),
        (hub_nodes[:, None], hub_nodes[_find_nearest(hub_tree, hub_tree.data, _HUB_DEGREE + 1)]),
        (fixed_nodes[:, None], _find_nearest(node_tree, points[fixed_nodes], _FIXED_POINT_DEGREE + 1)),
        (corner_nodes[:, None], corner_nodes),
    ]
    keys = np.concatenate([_compute_edge_keys(tails, heads, len(points)) for tails, heads in edge_groups])
    keys.sort()
    edges = np.column_stack(np.divmod(keys[np.diff(keys, prepend=-1) > 0], len(points)))
    return MeshLayout(points, edges, hub_nodes, corner_nodes, node_tree, hub_tree, linework.map.geometry)


def _split_at_junctions(roads: ShapeArray) -> ShapeArray:
    return get_line_parts(shapely.union_all(roads))


def _trace_banks(barriers: ShapeArray, bank_offset: float) -> ShapeArray:
    strips = shapely.buffer(barriers, bank_offset, cap_style="square", join_style="mitre")
    return get_line_parts(shapely.boundary(strips))


def _triangulate_by_tile(points: FloatArray, bounds: Bounds, spacing: float, memo: ContentMemo) -> IndexArray:
    """Return the Delaunay triangles of `points`, except some long ones on the hull. Each tile is memoized."""
    axes = []
    for minimum, maximum in zip(bounds[:2], bounds[2:], strict=True):
        limits = np.linspace(minimum, maximum, max(1, round((maximum - minimum) / spacing / _TILE_SIZE)) + 1)
        axes.append([*pairwise([-np.inf, *limits[1:-1].tolist(), np.inf])])
    triangles, margin = [np.empty((0, 3), np.intp)], _TILE_MARGIN * spacing
    for (min_x, max_x), (min_y, max_y) in product(*axes):
        report_progress()
        nodes = np.flatnonzero(_is_within(points, (min_x - margin, min_y - margin, max_x + margin, max_y + margin)))
        if len(nodes) >= 3:
            triangles.append(nodes[memo.call_function(_triangulate_tile, points[nodes], (min_x, min_y, max_x, max_y))])
    return np.vstack(triangles)


def _triangulate_tile(points: FloatArray, bounds: Bounds) -> IndexArray:
    """Return the Delaunay triangles whose centroids are within `bounds`; none if the points are collinear."""
    triangles = np.empty((0, 3), np.intp)
    with suppress(QhullError):
        triangles = Delaunay(points - points.mean(0)).simplices.astype(np.intp)
    centroids: FloatArray = points[triangles].mean(1)
    return triangles[_is_within(centroids, bounds)]


def _is_within(points: FloatArray, bounds: Bounds) -> BoolArray:
    (xs, ys), (min_x, min_y, max_x, max_y) = points.T, bounds
    return np.asarray((xs >= min_x) & (xs <= max_x) & (ys >= min_y) & (ys <= max_y))


def _pair_antimeridian_points(
    linework: Linework, vertices: FloatArray, bounds: Bounds, spacing: float
) -> tuple[FloatArray, FloatArray]:
    """Return the points on a globe's west limit at which it can be crossed, and the same points on its east limit."""
    globe, (min_x, min_y, max_x, max_y) = linework.map.globe, bounds
    if not globe or not globe.is_closed or min_x > globe.west or max_x < globe.east:
        return vertices[:0], vertices[:0]
    is_on_limit = np.isin(vertices[:, 0], (globe.west, globe.east))
    latitudes = np.union1d(vertices[is_on_limit, 1], np.arange(min_y, max_y, spacing))
    west_points, east_points = (
        np.column_stack([np.full(len(latitudes), longitude), latitudes]) for longitude in (globe.west, globe.east)
    )
    return west_points, east_points


def _compute_edge_keys(tails: IndexArray, heads: IndexArray, node_count: int) -> IndexArray:
    """Return a direction-independent key for each edge between the broadcast `tails` and `heads`, except loops."""
    keys: IndexArray = np.minimum(tails, heads) * node_count + np.maximum(tails, heads)
    return keys[tails != heads]


def _build_tree(points: FloatArray) -> KDTree:
    """Build a k-d tree by the sliding midpoint rule, which is the quickest."""
    return KDTree(points, balanced_tree=False, compact_nodes=False)


def _find_nearest(tree: KDTree, points: FloatArray, count: int) -> IndexArray:
    """Return the indexes in `tree` of up to `count` nearest neighbours of each point."""
    return np.asarray(tree.query(points, range(1, min(count, tree.n) + 1))[1])


def _clip_lines(lines: ShapeArray, area: shapely.Geometry) -> ShapeArray:
    clipped = lines.copy()
    shapely.prepare(area)
    is_cut = ~shapely.contains(area, clipped)
    clipped[is_cut] = shapely.intersection(clipped[is_cut], area)
    return get_line_parts(clipped)


def _select_key_vertices(lines: ShapeArray, spacing: float, vertex_limit: float) -> FloatArray:
    """Return the vertices to triangulate: all, or on a detailed map those that Douglas-Peucker simplification keeps."""
    vertices = shapely.get_coordinates(lines)
    for tolerance in (spacing / 64, spacing / 16, spacing / 6):
        if len(vertices) > vertex_limit:
            lines = shapely.simplify(lines, tolerance, preserve_topology=False)
            vertices = np.vstack([shapely.get_coordinates(lines), _subsample_points(vertices, spacing)])
    return vertices


def _subsample_points(points: FloatArray, spacing: float) -> FloatArray:
    """Return the nearest of `points` to the centre of each cell of a square grid."""
    if not len(points):
        return points
    xs, ys = (points[:, axis] / spacing for axis in (0, 1))
    columns, rows = np.floor(xs), np.floor(ys)
    keys: IndexArray = ((columns - columns.min()) * (np.ptp(rows) + 1) + rows - rows.min()).astype(np.intp)
    distances: FloatArray = (xs - columns - 0.5) ** 2 + (ys - rows - 0.5) ** 2
    min_distances = np.full(keys.max() + 1, np.inf)
    np.minimum.at(min_distances, keys, distances)
    return points.compress(distances == min_distances[keys], axis=0)


def _generate_jittered_grid(bounds: Bounds, spacing: float) -> FloatArray:
    """Return a grid of points with fixed random offsets, so that it favours no direction."""
    axes = [
        np.linspace(minimum, maximum, max(2, round((maximum - minimum) / spacing)), endpoint=False)
        for minimum, maximum in zip(bounds[:2], bounds[2:], strict=True)
    ]
    grid = np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)
    cell_size = [axis[1] - axis[0] for axis in axes]
    return np.asarray(grid + np.random.default_rng(0).uniform(0.2, 0.8, grid.shape) * cell_size)
