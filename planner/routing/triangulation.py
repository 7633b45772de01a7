"""Constrained Delaunay triangulation of a rectangle, from Qhull's unconstrained one and GEOS's for polygons."""

import numpy as np
import shapely
from numpy.typing import NDArray
from scipy.spatial import Delaunay, KDTree

from planner.model.base import FloatArray, IndexArray
from planner.routing.segment_index import build_line_strings, get_line_parts, get_segments, to_complex, to_coordinates

_MAX_VERTICES_PER_CELL = 12
_MAX_QUADTREE_DEPTH = 6
_CHILD_OFFSETS: FloatArray = np.array([[-0.5, -0.5], [-0.5, 0.5], [0.5, -0.5], [0.5, 0.5]])


def triangulate_rectangle(
    bounds: FloatArray, segments: FloatArray, spacing: float, extra_rows: FloatArray
) -> tuple[FloatArray, IndexArray]:
    """Return the vertices and triangles of a triangulation of `bounds` in which no triangle straddles a segment.

    `bounds` has the shape (2, 2). Triangles are about `spacing` wide, and smaller near short segments. Adjacent
    rectangles with the same `spacing` have the same vertices on their common side. `extra_rows` holds the y
    coordinates of further rows of vertices, which make the triangles there shorter than they are wide.
    """
    min_x, min_y, max_x, max_y = bounds.ravel().tolist()
    clipped = shapely.clip_by_rect(build_line_strings(segments), min_x, min_y, max_x, max_y)
    noded = shapely.union_all(clipped).segmentize(spacing)
    constraints, _ = get_segments(get_line_parts(noded))
    cell_count = max(1, round((max_x - min_x) / spacing))
    xs, ys = (np.linspace(minimum, maximum, cell_count + 1) for minimum, maximum in bounds.T.tolist())
    grid = np.stack(np.meshgrid(xs, ys), axis=-1)
    frame = np.vstack([grid[0], grid[-1], grid[:, 0], grid[:, -1]])
    line_vertices = constraints.reshape(-1, 2)
    interior = _generate_interior_points(bounds, np.vstack([line_vertices, frame]), cell_count)
    row_points = np.stack(np.meshgrid(xs, extra_rows[(extra_rows > min_y) & (extra_rows < max_y)]), axis=-1)
    vertices, indexes = _merge_points(np.vstack([line_vertices, frame, interior, row_points.reshape(-1, 2)]))
    triangles = Delaunay(vertices - bounds.mean(0)).simplices.astype(np.intp)
    corners = _insert_constraints(vertices, triangles, indexes[: len(line_vertices)].reshape(-1, 2))
    vertices, indexes = _merge_points(corners.reshape(-1, 2))
    return vertices, indexes.reshape(-1, 3)


def get_triangle_sides[T: np.generic](triangles: NDArray[T]) -> NDArray[T]:
    """Given a value per corner, shape (n, 3), return the values at both ends of each side, shape (n, 3, 2)."""
    return triangles[:, [[0, 1], [1, 2], [2, 0]]]


def _merge_points(points: FloatArray) -> tuple[FloatArray, IndexArray]:
    """Return the distinct points, and the index among them of each of `points`."""
    distinct, indexes = np.unique(to_complex(points), return_inverse=True)
    return to_coordinates(distinct), indexes


def _generate_interior_points(bounds: FloatArray, vertices: FloatArray, cell_count: int) -> FloatArray:
    """Return the centres of the empty cells of a quadtree over `vertices`, which prevent long, thin triangles."""
    tree, points = KDTree(_merge_points(vertices)[0]), []
    cell_size: FloatArray = (bounds[1] - bounds[0]) / cell_count
    positions: FloatArray = np.indices((cell_count, cell_count), dtype=float).reshape(2, -1).T
    positions += 0.5
    centres: FloatArray = positions * cell_size
    centres += bounds[0]
    for _ in range(_MAX_QUADTREE_DEPTH):
        distances, _ = tree.query(centres, [1, _MAX_VERTICES_PER_CELL], p=np.inf)
        is_empty, is_crowded = distances[:, 0] > cell_size.min() * 0.4, distances[:, 1] < cell_size.min() * 0.6
        points.append(centres[is_empty & ~is_crowded])
        cell_size = cell_size / 2
        offsets: FloatArray = cell_size * _CHILD_OFFSETS
        children: FloatArray = centres[is_crowded, None] + offsets
        centres = children.reshape(-1, 2)
    return np.vstack(points)


def _insert_constraints(vertices: FloatArray, triangles: IndexArray, constraints: IndexArray) -> FloatArray:
    """Retriangulate the cavities around the `constraints` that are not sides yet; return corners, shape (n, 3, 2)."""
    sides = np.sort(get_triangle_sides(triangles), axis=-1)
    keys = sides @ [len(vertices), 1]
    constraint_keys: IndexArray = np.sort(constraints, axis=1) @ [len(vertices), 1]
    missing = constraints[~np.isin(constraint_keys, keys)]
    if not len(missing):
        return vertices[triangles]
    _, first, side_indexes = np.unique(keys, return_index=True, return_inverse=True)
    side_lines, missing_lines = (
        build_line_strings(vertices[sides.reshape(-1, 2)[first]]),
        build_line_strings(vertices[missing]),
    )
    is_crossed = np.zeros(len(side_lines), dtype=bool)
    is_crossed[shapely.STRtree(side_lines).query(missing_lines, "crosses")[1]] = True
    in_cavity = is_crossed[side_indexes].any(1)
    kept_sides = np.unique(side_indexes[in_cavity])
    kept_sides = kept_sides[~is_crossed[kept_sides]]
    outline = shapely.union_all([*side_lines[kept_sides], *missing_lines])
    polygons = shapely.polygonize([outline])
    faces = shapely.get_parts(polygons)
    # Cavities can enclose intact triangles, which also become faces.
    cavity_corners: FloatArray = vertices[triangles[in_cavity]]
    cavity_polygons = shapely.polygons(cavity_corners)
    cavities = shapely.STRtree(np.asarray(cavity_polygons))
    interior_points = shapely.point_on_surface(faces)
    cavity_faces, _ = cavities.query(interior_points, "intersects")
    faces = faces[np.unique(cavity_faces)]
    try:
        collections = shapely.constrained_delaunay_triangles(faces)
    except shapely.errors.GEOSException:  # ear clipping can fail on a face of almost no area
        return vertices[triangles]
    replacements: FloatArray = shapely.get_coordinates(collections).reshape(-1, 4, 2)
    kept_triangles = triangles[~in_cavity]
    return np.vstack([vertices[kept_triangles], replacements[:, :3]])
