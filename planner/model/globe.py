"""The geometry of a spherical planet, whose map coordinates are longitude and latitude in degrees.

As in GeoJSON, borders, roads and route segments are straight in those coordinates, so a geodesic (a great circle) is
represented by many short edges. Coordinates are periodic: a path crosses the *antimeridian* by a jump, of no length,
between two points of equal latitude on the west and east limits of the map.
"""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
import shapely
import shapely.affinity
from numpy.typing import ArrayLike
from pyproj import Geod
from shapely.geometry.base import BaseGeometry

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray, Point, to_point
from planner.model.geometry import RELATIVE_TOLERANCE, MapGeometry, Shapes
from planner.model.terrain_layers import TerrainLayer

FULL_TURN = 360.0

_MAX_STEP_DEGREES = 1.0  # a straight edge of this extent is at most 0.002% longer than the geodesic
_MAX_BISECTIONS = 20  # only an edge that passes over a pole needs all of them
_EPSILON_DEGREES = 1e-6
_MIN_PARALLEL_SCALE = 1e-3  # keeps the east-west scale positive at the poles
_MAX_MERCATOR_LATITUDE = 88
_HALF_CIRCLE_AZIMUTHS = np.linspace(0, 180, 49)
_QUADRATURE_NODES, _QUADRATURE_WEIGHTS = np.polynomial.legendre.leggauss(4)


class TracedEdges(NamedTuple):
    """Straight edges that do not cross the antimeridian, in order along the edges that they were cut from."""

    starts: FloatArray
    ends: FloatArray
    parents: IndexArray


@dataclass(frozen=True, eq=False)
class GlobeGeometry(MapGeometry):
    terrain_layer: TerrainLayer
    miles_per_degree: float  # along a meridian

    @cached_property
    def west(self) -> float:
        """The longitude of the antimeridian: -180, unless the map's longitudes run past 180 or -180."""
        min_x, _, max_x, _ = self.terrain_layer.bounds
        if (min_x < -180 and max_x < 180) or (min_x > -180 and max_x > 180):
            return min_x - round(max(FULL_TURN - (max_x - min_x), 0) / 2, 6)
        return -180.0

    @property
    def east(self) -> float:
        return self.west + FULL_TURN

    @property
    def is_closed(self) -> bool:
        """Whether the map reaches the antimeridian from both sides."""
        min_x, _, max_x, _ = self.terrain_layer.bounds
        return min_x <= self.west and max_x >= self.east

    @property
    def epsilon(self) -> float:
        return RELATIVE_TOLERANCE * FULL_TURN

    @property
    def position_hint(self) -> str:
        return "longitude,latitude"

    def parse_position(self, text: str) -> Point | None:
        point = super().parse_position(text)
        return point and to_point(self.wrap_points(np.array(point)))

    def get_miles_per_unit(self, point: Point | None = None) -> float:
        return self.miles_per_degree * (1 if point is None else float(_compute_parallel_scales(point[1])))

    def measure_distances(self, starts: ArrayLike, ends: ArrayLike) -> FloatArray:
        return self._solve_inverse(starts, ends)[1]

    def measure_straight_distances(self, starts: FloatArray, ends: FloatArray) -> FloatArray:
        """Integrate the length by Gauss-Legendre quadrature."""
        offsets = ends - starts
        east, north = offsets[..., :1], offsets[..., 1:]
        latitudes: FloatArray = np.radians(starts[..., 1:] + north * (_QUADRATURE_NODES + 1) / 2)
        speeds: FloatArray = np.sqrt((east * np.cos(latitudes)) ** 2 + north**2)
        return np.asarray(speeds @ _QUADRATURE_WEIGHTS * self.miles_per_degree / 2)

    def measure_area(self, shape: BaseGeometry) -> float:
        """Measure in Lambert's cylindrical equal-area projection, in which borders need not be geodesics."""

        def project(points: FloatArray) -> FloatArray:
            sines: FloatArray = np.sin(np.radians(points[:, 1].clip(-90, 90)))
            return np.column_stack([points[:, 0], np.degrees(sines)])

        return float(shapely.transform(shape.segmentize(_MAX_STEP_DEGREES), project).area) * self.miles_per_degree**2

    def compute_bearing(self, start: Point, end: Point) -> float:
        return float(self._solve_inverse(start, end)[0]) % FULL_TURN

    def interpolate_points(self, starts: ArrayLike, ends: ArrayLike, fractions: ArrayLike) -> FloatArray:
        azimuths, miles = self._solve_inverse(starts, ends)
        return self.wrap_points(self._solve_direct(starts, azimuths, miles * np.asarray(fractions)))

    def densify_path(self, path: ArrayLike, is_straight: BoolArray | None = None) -> FloatArray:
        """Subdivide each edge along its geodesic. Edges for which `is_straight` is true stay straight."""
        points = np.asarray(path, dtype=float).reshape(-1, 2)
        edges = self.trace_edges(points[:-1], points[1:], is_straight)
        vertices = np.vstack([points[:1], np.hstack([edges.starts, edges.ends]).reshape(-1, 2), points[-1:]])
        steps: FloatArray = np.abs(np.diff(vertices, axis=0, prepend=math.inf)).max(1)
        vertices = vertices[steps > self.epsilon]
        vertices[-1:] = points[-1:]
        return vertices

    def split_path(self, path: ArrayLike) -> list[FloatArray]:
        """Cut `path` at the antimeridian. Each edge is straight, and goes the shorter way around the globe."""
        points = np.asarray(path, dtype=float).reshape(-1, 2)
        return self.split_at_jumps(self.densify_path(points, np.ones(len(points[1:]), dtype=bool)))

    def split_at_jumps(self, points: FloatArray) -> list[FloatArray]:
        return np.split(points, np.flatnonzero(self.is_jump(points[:-1], points[1:])) + 1)

    def build_circles(self, centres: ArrayLike, radii_miles: ArrayLike) -> list[BaseGeometry]:
        points = np.asarray(centres, dtype=float).reshape(-1, 2)
        return [*map(self._wrap_shape, self._build_unwrapped_circles(points, radii_miles))]

    def buffer_path(self, path: FloatArray, radius: float) -> BaseGeometry:
        """Join the circles around consecutive vertices by their convex hulls."""
        areas = []
        for part in self.split_path(path):
            line = shapely.LineString(np.vstack([part[:1], part])).simplify(radius / 100)
            vertices = shapely.get_coordinates(line.segmentize(_MAX_STEP_DEGREES) if line.length else line)
            circles = np.array(self._build_unwrapped_circles(vertices, radius * self.miles_per_degree), dtype=object)
            pairs = shapely.geometrycollections(np.column_stack([circles[:-1], circles[1:]]))
            areas.append(shapely.union_all(shapely.convex_hull(pairs)))
        return self._wrap_shape(shapely.union_all(areas).simplify(radius / 100))

    def is_in_circles(self, points: ArrayLike, centres: FloatArray, radii_miles: FloatArray) -> BoolArray:
        vectors = _to_unit_vectors(np.asarray(points, dtype=float))
        angles: FloatArray = np.radians(np.minimum(radii_miles / self.miles_per_degree, 180))
        return self._is_in_balls(vectors, _to_unit_vectors(centres), 2 * np.sin(angles / 2))

    def find_points_near(self, points: shapely.STRtree, shapes: Shapes, radius: float) -> IndexArray:
        geometries = np.asarray(shapes, dtype=object)
        latitudes: FloatArray = np.abs(shapely.bounds(geometries).reshape(-1, 4)[:, 1::2]).max(1)
        distances = radius / _compute_parallel_scales(latitudes + radius)
        pairs: IndexArray = points.query(geometries, "dwithin", distance=distances)
        # Measure each pair in the plane that is tangent to the globe at its point.
        candidates = geometries[pairs[0]]
        origins = shapely.get_coordinates(points.geometries[pairs[1]])
        vertices, pair_indexes = shapely.get_coordinates(candidates, return_index=True)
        offsets: FloatArray = vertices - origins[pair_indexes]
        offsets[:, 0] *= _compute_parallel_scales(origins[:, 1])[pair_indexes]
        is_near = shapely.dwithin(shapely.set_coordinates(candidates, offsets), shapely.Point(0, 0), radius)
        return pairs.compress(is_near, axis=1)

    def to_conformal(self, points: FloatArray) -> FloatArray:
        """Apply the Mercator projection."""
        latitudes: FloatArray = np.radians(points[..., 1].clip(-_MAX_MERCATOR_LATITUDE, _MAX_MERCATOR_LATITUDE))
        northings: FloatArray = np.arcsinh(np.tan(latitudes))
        return np.stack([points[..., 0], np.degrees(northings)], axis=-1)

    def compute_circle_bounds(self, centre: Point, radius_miles: float) -> Bounds:
        """Return the circle's box, which spans every longitude if it contains a pole or crosses the antimeridian."""
        (longitude, latitude) = centre
        radius = radius_miles / self.miles_per_degree
        west, east = self.west, self.east
        if abs(latitude) + radius < 90:
            half_width = math.degrees(math.asin(math.sin(math.radians(radius)) / math.cos(math.radians(latitude))))
            if west <= longitude - half_width and longitude + half_width <= east:
                west, east = longitude - half_width, longitude + half_width
        return west, latitude - radius, east, latitude + radius

    def normalize_point(self, point: Point) -> Point:
        return round(point[0], 9) % FULL_TURN, round(point[1], 9)

    def is_jump(self, starts: FloatArray, ends: FloatArray) -> BoolArray:
        """Return whether each edge joins the two representations of one point on the antimeridian."""
        extents: FloatArray = np.abs(ends - starts)
        errors: FloatArray = np.abs(extents - (FULL_TURN, 0))
        return np.asarray(errors.max(-1) < _EPSILON_DEGREES)

    def wrap_points(self, points: FloatArray) -> FloatArray:
        """Return `points` with longitudes from `west` to `east`."""
        longitudes = points[..., 0]
        is_outside = (longitudes < self.west) | (longitudes > self.east)
        wrapped = np.where(is_outside, (longitudes - self.west) % FULL_TURN + self.west, longitudes)
        return np.stack([wrapped, points[..., 1]], axis=-1)

    def trace_edges(self, starts: FloatArray, ends: FloatArray, is_straight: BoolArray | None = None) -> TracedEdges:
        """Cut edges into straight ones that follow the geodesic or, where `is_straight`, only at the antimeridian.

        Each edge goes the shorter way around the globe.
        """
        parents = np.arange(len(starts))
        is_geodesic = np.ones(len(starts), dtype=bool) if is_straight is None else ~is_straight
        edges = TracedEdges(starts, unwrap_points(ends, starts), parents)
        for _ in range(_MAX_BISECTIONS):
            is_long = is_geodesic[edges.parents] & is_long_edge(edges.starts, edges.ends)
            if not is_long.any():
                break
            long_starts = edges.starts[is_long]
            midpoints = self.interpolate_points(long_starts, edges.ends[is_long], 0.5)
            edges = _cut_edges(edges, is_long, unwrap_points(midpoints, long_starts))

        for longitude in (self.west, self.east):
            start_offsets = edges.starts[:, 0] - longitude
            end_offsets = edges.ends[:, 0] - longitude
            is_crossing = start_offsets * end_offsets < 0
            fractions = start_offsets[is_crossing] / (start_offsets - end_offsets)[is_crossing]
            crossings = edges.starts[is_crossing] + (edges.ends - edges.starts)[is_crossing] * fractions[:, None]
            crossings[:, 0] = longitude
            edges = _cut_edges(edges, is_crossing, crossings)
        midpoints = (edges.starts + edges.ends) / 2
        shifts: FloatArray = np.round((self.wrap_points(midpoints) - midpoints) / FULL_TURN) * FULL_TURN
        return TracedEdges(edges.starts + shifts, edges.ends + shifts, edges.parents)

    @cached_property
    def _geod(self) -> Geod:
        return Geod(a=math.degrees(self.miles_per_degree), f=0)

    def _solve_inverse(self, starts: ArrayLike, ends: ArrayLike) -> tuple[FloatArray, FloatArray]:
        """Return the initial azimuth and the miles of the geodesic from each start to its end."""
        arrays = np.broadcast_arrays(*_to_longitudes_latitudes(starts), *_to_longitudes_latitudes(ends))
        start_x, start_y, end_x, end_y = (array.flatten() for array in arrays)
        azimuths, _, miles = self._geod.inv(start_x, start_y, end_x, end_y)
        return np.reshape(azimuths, arrays[0].shape), np.reshape(miles, arrays[0].shape)

    def _solve_direct(self, starts: ArrayLike, azimuths: FloatArray, miles: FloatArray) -> FloatArray:
        """Return the points at `miles` along the geodesics that leave `starts` at `azimuths`."""
        arrays = np.broadcast_arrays(*_to_longitudes_latitudes(starts), azimuths, miles)
        start_x, start_y, flat_azimuths, flat_miles = (array.flatten() for array in arrays)
        longitudes, latitudes, _ = self._geod.fwd(start_x, start_y, flat_azimuths, flat_miles)
        return np.column_stack([longitudes, latitudes]).reshape(*arrays[0].shape, 2)

    def _build_unwrapped_circles(self, centres: FloatArray, radii_miles: ArrayLike) -> list[BaseGeometry]:
        """Return a polygon for each circle, which extends up to 180 degrees east and west of its centre."""
        radii: FloatArray = np.broadcast_to(np.asarray(radii_miles) / self.miles_per_degree, len(centres))
        radii = radii.clip(max=180 - _EPSILON_DEGREES)
        origins: FloatArray = centres * (0, 1)
        halves = self._solve_direct(origins[:, None], _HALF_CIRCLE_AZIMUTHS, radii[:, None] * self.miles_per_degree)
        halves[..., 0] = np.abs(halves[..., 0])
        circles: list[BaseGeometry] = []
        for (longitude, latitude), radius, half in zip(centres.tolist(), radii.tolist(), halves, strict=True):
            north_cap = (180, 90) if latitude + radius > 90 else half[0]
            south_cap = (180, -90) if latitude - radius < -90 else half[-1]
            east_half = np.vstack([north_cap, half, south_cap])
            circle = shapely.Polygon(np.vstack([east_half, east_half[::-1] * (-1, 1)]) + np.array([longitude, 0]))
            circles.append(circle if circle.is_valid else shapely.make_valid(circle, method="structure"))
        return circles

    def _wrap_shape(self, shape: BaseGeometry) -> BaseGeometry:
        """Move the parts of an area that lie beyond the antimeridian to the other side of the map."""
        min_x, _, max_x, _ = shape.bounds
        if self.west <= min_x and max_x <= self.east:
            return shape
        copies = [shapely.affinity.translate(shape, shift) for shift in (-FULL_TURN, 0, FULL_TURN)]
        return shapely.union_all(copies).intersection(shapely.box(self.west, -90, self.east, 90)).buffer(0)


def unwrap_points(points: FloatArray, references: FloatArray) -> FloatArray:
    """Return `points` with each longitude shifted by whole turns to within 180 degrees of its reference."""
    turns: FloatArray = np.round((references - points) / FULL_TURN)
    return np.asarray(points + turns * (FULL_TURN, 0))


def is_long_edge(starts: FloatArray, ends: FloatArray) -> BoolArray:
    """Return whether each straight edge is long enough to differ from the geodesic."""
    extents: FloatArray = np.abs(ends - starts)
    return np.asarray(extents.max(-1) > _MAX_STEP_DEGREES)


def _cut_edges(edges: TracedEdges, is_cut: BoolArray, cut_points: FloatArray) -> TracedEdges:
    """Replace each edge for which `is_cut` is true by two that meet at its entry of `cut_points`."""
    indexes = np.flatnonzero(is_cut)
    return TracedEdges(
        np.insert(edges.starts, indexes + 1, cut_points, axis=0),
        np.insert(edges.ends, indexes, cut_points, axis=0),
        np.insert(edges.parents, indexes, edges.parents[indexes]),
    )


def _compute_parallel_scales(latitudes: ArrayLike) -> FloatArray:
    """Return the length of a degree of longitude at each latitude, relative to that at the equator."""
    angles: FloatArray = np.radians(np.asarray(latitudes, dtype=float).clip(-90, 90))
    return np.asarray(np.maximum(np.cos(angles), _MIN_PARALLEL_SCALE))


def _to_longitudes_latitudes(points: ArrayLike) -> tuple[FloatArray, FloatArray]:
    """Split `points` into longitudes and latitudes. Latitudes are clipped, since the pointer can be beyond a pole."""
    array = np.asarray(points, dtype=float)
    return array[..., 0], array[..., 1].clip(-90, 90)


def _to_unit_vectors(points: FloatArray) -> FloatArray:
    longitudes, latitudes = np.radians(points).T
    radii: FloatArray = np.cos(latitudes)
    return np.column_stack([radii * np.cos(longitudes), radii * np.sin(longitudes), np.sin(latitudes)])
