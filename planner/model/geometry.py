"""Measurement, snapping and position labels, for each kind of map surface.

Points are in map units. Callers measure through `Map.geometry` and never multiply by a scale, because on a curved
surface the miles per unit vary from point to point and the shortest course is not a straight line in map units.
Methods that take arrays of points, of shape (..., 2), broadcast them against each other.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby

import numpy as np
import shapely
from numpy.typing import ArrayLike, NDArray
from shapely.geometry.base import BaseGeometry
lazy from scipy.spatial import KDTree

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray, Point, to_point
from planner.model.hexgrid import OFF_GRID, HexGrid, Layout
from planner.model.terrain_layers import TerrainLayer

PLACE_RADIUS_MILES = 1.0  # without hexes, a point within this distance of a place is in it
RELATIVE_TOLERANCE = 1e-9

COMPASS_POINTS = ("N", "NE", "E", "SE", "S", "SW", "W", "NW")
_MAX_COORDINATE = 1e9
_MAX_BRUTE_FORCE_PAIRS = 50_000  # of points and circles; fewer are quicker without importing and building a k-d tree
_HEX_EPSILON = 1e-5
_HEX_PLACE_RADIUS = 0.49  # just inside a hex's inscribed circle
_SEGMENT_INSET = 0.01  # the fraction of a segment between each end and its sample point

type Shapes = Sequence[BaseGeometry] | NDArray[np.object_]


class MapGeometry(ABC):
    """The metric and the coordinate notation of a map."""

    @property
    @abstractmethod
    def epsilon(self) -> float:
        """The distance in map units below which two points coincide."""

    @property
    def place_radius(self) -> float:
        """The distance in map units, at the nominal scale, within which a point is in a place."""
        return self.to_map_units(PLACE_RADIUS_MILES)

    @abstractmethod
    def get_miles_per_unit(self, point: Point | None = None) -> float:
        """Return the local east-west scale at `point`, or the map's nominal scale if `point` is None."""

    def to_map_units(self, miles: float, point: Point | None = None) -> float:
        """Convert a short distance, such as a tolerance, to map units at `point`."""
        return miles / self.get_miles_per_unit(point)

    @abstractmethod
    def measure_distances(self, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        """Return the miles along the shortest course from each start to its end."""

    def measure_straight_distances(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        """Return the miles along the line from each start to its end that is straight in map coordinates."""
        return self.measure_distances(starts, ends)

    def measure_miles(self, start: Point, end: Point) -> float:
        """Return the miles along the shortest course from `start` to `end`."""
        return float(self.measure_distances(start, end))

    def measure_length(self, path: ArrayLike) -> float:
        """Return the miles along the shortest courses between consecutive points of `path`."""
        points = np.asarray(path, dtype=float).reshape(-1, 2)
        return float(self.measure_distances(points[:-1], points[1:]).sum())

    def measure_straight_length(self, path: ArrayLike) -> float:
        """Return the miles along a polyline whose edges are straight in map coordinates, as a line feature's are."""
        points = np.asarray(path, dtype=float).reshape(-1, 2)
        return float(self.measure_straight_distances(points[:-1], points[1:]).sum())

    @abstractmethod
    def measure_area(self, shape: BaseGeometry) -> float:
        """Return the area of `shape` in square miles."""

    @abstractmethod
    def compute_bearing(self, start: Point, end: Point) -> float:
        """Return the initial bearing from `start` to `end`, in degrees clockwise from north, 0 to 360."""

    def format_bearing(self, start: Point, end: Point) -> str:
        """Return the nearest of the eight compass points, such as `NE`."""
        return COMPASS_POINTS[round(self.compute_bearing(start, end) / 45) % 8]

    @abstractmethod
    def interpolate_points(self, starts: ArrayLike, ends: ArrayLike, fractions: ArrayLike) -> FloatArray:
        """Return the points at `fractions` of the distance along the shortest courses from `starts` to `ends`."""

    def interpolate_point(self, start: Point, end: Point, fraction: float) -> Point:
        return to_point(self.interpolate_points(start, end, fraction))

    @abstractmethod
    def densify_path(self, path: ArrayLike) -> FloatArray:
        """Return `path` with enough vertices that straight lines between them follow its true course."""

    def split_path(self, path: ArrayLike) -> list[FloatArray]:
        """Return the parts of `path` to draw: it is cut where it leaves one side of the map and enters the other."""
        return [np.asarray(path, dtype=float).reshape(-1, 2)]

    def compute_circle_bounds(self, centre: Point, radius_miles: float) -> Bounds:
        """Return a box that contains every point within `radius_miles` of `centre`."""
        radius = self.to_map_units(radius_miles, centre)
        return centre[0] - radius, centre[1] - radius, centre[0] + radius, centre[1] + radius

    def normalize_point(self, point: Point) -> Point:
        """Return a point that is equal for all representations of one position."""
        return point

    def to_conformal(self, points: FloatArray) -> FloatArray:
        """Return `points` in a projection that preserves angles."""
        return points

    def find_points_near(self, points: shapely.STRtree, shapes: Shapes, radius: float) -> IndexArray:
        """Return the indexes of shapes (row 0) and points (row 1) within `radius` map units, at the nominal scale."""
        return np.asarray(points.query(np.asarray(shapes, dtype=object), "dwithin", distance=radius))

    @abstractmethod
    def buffer_path(self, path: FloatArray, radius: float) -> BaseGeometry:
        """Return the area within `radius` map units, at the nominal scale, of a path of straight edges."""

    @abstractmethod
    def build_circles(self, centres: ArrayLike, radii_miles: ArrayLike) -> list[BaseGeometry]:
        """Return, in map coordinates, the area within each radius of its centre."""

    @abstractmethod
    def is_in_circles(self, points: ArrayLike, centres: FloatArray, radii_miles: FloatArray) -> BoolArray:
        """Return whether each point is inside, or on the edge of, any of the circles."""

    @staticmethod
    def _is_in_balls(points: FloatArray, centres: FloatArray, radii: FloatArray) -> BoolArray:
        """Return whether each point is within the Euclidean radius of any centre, in any number of dimensions."""
        radii = radii * (1 + RELATIVE_TOLERANCE)
        if len(points) == 1 or len(points) * len(centres) <= _MAX_BRUTE_FORCE_PAIRS:
            return np.asarray((np.linalg.norm(centres - points[:, None], axis=2) < radii).any(axis=1))
        is_inside = np.zeros(len(points), dtype=bool)
        for radius in np.unique(radii):
            is_inside |= KDTree(centres[radii == radius]).query(points, distance_upper_bound=radius)[0] < radius
        return is_inside

    def snap_points(self, points: ArrayLike) -> FloatArray:
        """Return the centre of the hex at each of `points` or, without hexes, the points unchanged."""
        return np.asarray(points, dtype=float)

    def snap(self, point: Point) -> Point:
        """Return `snap_points` for one point."""
        return point

    @property
    def position_kind(self) -> str:
        """The noun for the result of `format_position`."""
        return "position"

    @property
    def position_hint(self) -> str:
        """The notation that `parse_position` accepts, worded for an error message."""
        return "x,y"

    def get_cell_label(self, point: Point) -> str | None:
        """Return the label of the hex at `point`, or None if no hex is there."""
        return None

    def format_position(self, point: Point) -> str:
        """Return the hex label or coordinates of `point`, to a tenth of a mile, as `parse_position` reads them."""
        decimals = max(0, math.ceil(math.log10(self.get_miles_per_unit())) + 1)
        return self.get_cell_label(point) or f"{point[0]:.{decimals}f},{point[1]:.{decimals}f}"

    def parse_position(self, text: str) -> Point | None:
        """Return the point that `text` gives, on the map or off it, or None if `text` is not a position."""
        try:
            x, y = map(float, text.strip("()[] ").split(","))
        except ValueError:
            return None
        return (x, y) if abs(x) <= _MAX_COORDINATE and abs(y) <= _MAX_COORDINATE else None

    def to_file_coordinates(self, path: ArrayLike) -> list[list[float]]:
        """Return `path` in the coordinates of the map's file: on a hex map, the column and row of each hex entered."""
        return [[x, y] for x, y in np.asarray(path, dtype=float).reshape(-1, 2).tolist()]


@dataclass(frozen=True, eq=False)
class PlanarGeometry(MapGeometry):
    """A Euclidean plane with a uniform scale."""

    terrain_layer: TerrainLayer
    miles_per_unit: float
    y_up: bool = False

    @property
    def epsilon(self) -> float:
        min_x, min_y, max_x, max_y = self.terrain_layer.bounds
        return RELATIVE_TOLERANCE * max(max_x - min_x, max_y - min_y)

    def get_miles_per_unit(self, point: Point | None = None) -> float:
        return self.miles_per_unit

    def measure_distances(self, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        offsets = np.asarray(ends, dtype=float) - np.asarray(starts, dtype=float)
        return np.asarray(np.hypot(offsets[..., 0], offsets[..., 1]) * self.miles_per_unit)

    def measure_miles(self, start: Point, end: Point) -> float:
        return math.dist(start, end) * self.miles_per_unit

    def measure_area(self, shape: BaseGeometry) -> float:
        return shape.area * self.miles_per_unit**2

    def compute_bearing(self, start: Point, end: Point) -> float:
        north = end[1] - start[1] if self.y_up else start[1] - end[1]
        return math.degrees(math.atan2(end[0] - start[0], north)) % 360

    def interpolate_points(self, starts: ArrayLike, ends: ArrayLike, fractions: ArrayLike) -> FloatArray:
        offsets = np.asarray(ends, dtype=float) - np.asarray(starts, dtype=float)
        return np.asarray(np.add(starts, offsets * np.asarray(fractions)[..., None]))

    def densify_path(self, path: ArrayLike) -> FloatArray:
        return np.asarray(path, dtype=float).reshape(-1, 2)

    def build_circles(self, centres: ArrayLike, radii_miles: ArrayLike) -> list[BaseGeometry]:
        points = shapely.points(np.asarray(centres, dtype=float).reshape(-1, 2))
        return list(np.asarray(shapely.buffer(points, np.asarray(radii_miles) / self.miles_per_unit, quad_segs=24)))

    def is_in_circles(self, points: ArrayLike, centres: FloatArray, radii_miles: FloatArray) -> BoolArray:
        return self._is_in_balls(np.asarray(points, dtype=float), centres, radii_miles / self.miles_per_unit)

    def buffer_path(self, path: FloatArray, radius: float) -> BaseGeometry:
        return shapely.LineString(np.vstack([path[:1], path])).buffer(radius, quad_segs=6).simplify(radius / 100)


@dataclass(frozen=True, eq=False, kw_only=True)
class HexGeometry(PlanarGeometry):
    """A plane divided into hexes whose centres are one unit apart. Distances are straight, not hex counts."""

    grid: HexGrid

    @property
    def epsilon(self) -> float:
        return _HEX_EPSILON

    @property
    def place_radius(self) -> float:
        return _HEX_PLACE_RADIUS

    def snap_points(self, points: ArrayLike) -> FloatArray:
        return self.grid.snap_points(points)

    def snap(self, point: Point) -> Point:
        return _snap_to_hex(self.grid.layout, *point)

    @property
    def position_kind(self) -> str:
        return "hex"

    @property
    def position_hint(self) -> str:
        return f"a hex such as {self.grid.format_label(self.grid.size // 2)}"

    def get_cell_label(self, point: Point) -> str | None:
        cell = self.grid.find_cell(point)
        return None if cell == OFF_GRID else self.grid.format_label(cell)

    def parse_position(self, text: str) -> Point | None:
        """Read a hex label, or the printed `column,row`."""
        numbering = self.grid.numbering
        offset = numbering.parse_label(text)
        if offset is None:
            if (printed := super().parse_position(text)) is None:
                return None
            offset = numbering.from_printed((round(printed[0]), round(printed[1])))
        return to_point(self.grid.offset_to_centres(np.array(offset[0]), np.array(offset[1])))

    def find_path_cells(self, path: ArrayLike) -> list[int]:
        """Return, in order, the cells entered by a path that has a vertex in, or on a side of, each of them."""
        points = self.densify_path(path)
        # A vertex may lie on a hex side, so sample just inside the ends of each segment.
        segment_indexes = np.flatnonzero(np.abs(np.diff(points, axis=0)).sum(axis=1) > self.epsilon)
        samples = self.interpolate_points(
            points[segment_indexes, None], points[segment_indexes + 1, None], [_SEGMENT_INSET, 1 - _SEGMENT_INSET]
        )
        cells = self.grid.find_cells(np.vstack([points[:1], samples.reshape(-1, 2)])).tolist()
        return [cell for cell, _ in groupby(cells) if cell != OFF_GRID]

    def to_file_coordinates(self, path: ArrayLike) -> list[list[float]]:
        return [[*self.grid.numbering.to_printed(self.grid.get_hex(cell))] for cell in self.find_path_cells(path)]


@lru_cache(maxsize=4096)
def _snap_to_hex(layout: Layout, x: float, y: float) -> Point:
    """Return the centre of the hex at `x`, `y`. Cached, because a search snaps the same few points many times."""
    return to_point(HexGrid(layout, 1, 1).snap_points((x, y)))
