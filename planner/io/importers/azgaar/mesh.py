"""Rebuilds a save's cells, which it does not store, from the grid points that it does."""

import math
import threading
from collections.abc import Iterator, Mapping, Sequence

import numpy as np
import shapely
from dylaunator import Delaunator
from numpy.typing import NDArray
from pydantic import Field
from shapely.errors import GEOSException

from planner.io.importers.azgaar.schema import Entries, Quantity, Record, WaterBody
from planner.io.importers.input_file import DamagedFileError, Position
from planner.model.base import FloatArray, Point

# Signed distances from the coastline, in cells
_COAST_LAND, _COAST_WATER, _OFFSHORE_WATER = 1, -1, -2

_DELAUNATOR_LOCK = threading.Lock()  # it keeps a stack in a module global, and a cancelled import may still be running


class Grid(Record):
    spacing: Quantity
    points: list[Position]
    boundary: list[Position]
    water_bodies: Entries[WaterBody] = Field(alias="features")


def compute_cell_sites(
    grid: Grid, coast_distances: Sequence[int], is_lake: Sequence[bool]
) -> tuple[FloatArray, list[int]]:
    """Return each cell's site, and the index of the grid point that it derives from.

    Deep water is dropped, and midpoints are added along the coasts. A cell's ID is its index in this list, so the
    order has to be Azgaar's own, down to the order of each point's neighbours.
    """
    points = grid.points
    triangulation = None  # the slowest step, and needed only for coasts
    sites, grid_indexes = [], []
    for index, (x, y) in enumerate(points):
        distance = coast_distances[index]
        if distance < _OFFSHORE_WATER or (distance == _OFFSHORE_WATER and (index % 4 == 0 or is_lake[index])):
            continue
        sites.append((x, y))
        grid_indexes.append(index)
        if distance not in (_COAST_LAND, _COAST_WATER):
            continue
        triangulation = triangulation or _Triangulation(points + grid.boundary)
        neighbours = list(triangulation.iterate_neighbours(index))
        if max(neighbours) >= len(points):  # next to the boundary
            continue
        for neighbour in neighbours:
            other_x, other_y = points[neighbour]
            is_far = (x - other_x) ** 2 + (y - other_y) ** 2 >= grid.spacing**2
            if neighbour > index and coast_distances[neighbour] == distance and is_far:
                sites.append((_round_to_tenths((x + other_x) / 2), _round_to_tenths((y + other_y) / 2)))
                grid_indexes.append(index)
    return np.array(sites, dtype=float), grid_indexes


def compute_cell_shapes(sites: FloatArray, size: Point, moved_vertices: Mapping[Point, Point]) -> NDArray[np.object_]:
    """Return the Voronoi cells, clipped to the canvas. `moved_vertices` is keyed by original whole pixels."""
    canvas = shapely.box(0, 0, *size)
    try:
        cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(sites), extend_to=canvas, ordered=True))
        shapely.prepare(canvas)
        is_on_edge = ~shapely.contains(canvas, cells) & shapely.intersects(canvas, cells)
        cells[is_on_edge] = shapely.intersection(cells[is_on_edge], canvas)
    except GEOSException:
        raise DamagedFileError("two of its grid points coincide") from None
    if len(cells) != len(sites):
        raise DamagedFileError("its grid points do not form cells")

    def move_vertices(vertices: FloatArray) -> FloatArray:
        if moved_vertices:
            pixels = map(tuple, np.floor(vertices).tolist())
            vertices = np.array([moved_vertices.get(pixel, xy) for pixel, xy in zip(pixels, vertices, strict=True)])
        return vertices.round(2)

    return np.asarray(shapely.transform(cells, move_vertices))


def _round_to_tenths(number: float) -> float:
    return math.floor(number * 10 + 0.5) / 10  # as JavaScript rounds


class _Triangulation:
    """A Delaunay triangulation with the half-edge order of Delaunator, which Azgaar uses."""

    def __init__(self, points: list[Point]) -> None:
        if len(set(points)) != len(points) or not shapely.multipoints(points).convex_hull.area:
            raise DamagedFileError("its grid points coincide or lie on one line")
        with _DELAUNATOR_LOCK:
            mesh = Delaunator([coordinate for point in points for coordinate in point])
        self._edge_origins, self._twin_edges = mesh.triangles, mesh.halfedges
        edges = np.arange(len(self._edge_origins))
        edge_targets = np.array(self._edge_origins, dtype=int)[edges - edges % 3 + (edges + 1) % 3]
        self._first_incoming_edges = dict(zip(edge_targets[::-1].tolist(), edges[::-1].tolist(), strict=True))
        if len(self._first_incoming_edges) != len(points):
            raise DamagedFileError("its grid points do not form cells")

    def iterate_neighbours(self, point_index: int) -> Iterator[int]:
        edge = first_edge = self._first_incoming_edges[point_index]
        while edge != -1:
            yield self._edge_origins[edge]
            edge = self._twin_edges[edge - edge % 3 + (edge + 1) % 3]
            if edge == first_edge:
                return
