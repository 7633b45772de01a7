"""The lines of a polygon map at which travel cost changes: borders, patrol boundaries, roads and barriers."""

from functools import partial
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.model.base import Bounds, FloatArray, IndexArray
from planner.model.polygons import ShapeArray
from planner.progress import report_progress
from planner.routing.base_graph import compute_road_grades
from planner.routing.borders import Borders, TerrainCover, build_gap_regions, find_borders
from planner.routing.face_raster import FaceRaster, PointSampler
from planner.routing.map_area import AreaCache, MapArea, find_changed_boxes, get_shape_boxes, pad_boxes
from planner.routing.mesh import NO_ROAD, EdgePieces
from planner.routing.polygon_map import PolygonMap
from planner.routing.segment_index import (
    Intersections,
    SegmentIndex,
    compute_lengths,
    expand_counts,
    get_line_parts,
    offset_sideways,
)

NO_FEATURE = -1

_CACHED_TILE_COUNT = 256


class Linework:
    """The lines within `bounds` (by default, of the whole map), indexed. Elsewhere lines may be missing."""

    def __init__(self, polygon_map: PolygonMap, bounds: Bounds | None, old: Linework | None) -> None:
        """`old` is the linework of any comparable map. Its borders are copied wherever the regions are the same."""
        self.map, world = polygon_map, polygon_map.world
        self.area = area = MapArea.from_boxes(polygon_map.bounds, bounds or polygon_map.bounds)
        old_borders = old._unfilled_borders if old else None
        self._unfilled_borders: Borders = find_borders(TerrainCover(polygon_map), area, old_borders)
        self.borders: Borders = self._unfilled_borders
        if gap_regions := build_gap_regions(self.borders, bounds):
            known_borders = old.borders if old and old.area.is_whole_map else self.borders
            self.borders = find_borders(TerrainCover(polygon_map, gap_regions), area, known_borders)

        centres, radii = world.get_patrol_ranges(polygon_map.patrol_ranges)
        circles = np.column_stack([centres, radii]).tolist()
        boxes = np.reshape([world.geometry.compute_circle_bounds((x, y), radius) for x, y, radius in circles], (-1, 4))
        is_near = area.intersects_boxes(boxes)
        self._circles, self._circle_boxes = [*map(tuple, circles)], boxes
        self._patrolled_area = self._build_patrolled_area(centres[is_near], radii[is_near], old)
        boundaries = np.r_[
            self.borders.lines, get_line_parts(shapely.boundary(shapely.get_parts(self._patrolled_area)))
        ]

        road_features = np.flatnonzero([line.is_road for line in world.lines])
        roads = np.array([line.shape for line in world.lines if line.is_road], dtype=object)
        self.roads, road_features = self._select_lines(roads, road_features)
        barriers = polygon_map.barriers
        self.barriers, barrier_features = self._select_lines(barriers.tree.geometries, barriers.features)

        lines = np.r_[boundaries, self.roads, self.barriers]
        # By line of `index`: the index in the map's lines.
        self.features: IndexArray = np.r_[np.full(len(boundaries), NO_FEATURE), road_features, barrier_features]
        self.is_barrier = np.arange(len(lines)) >= len(lines) - len(self.barriers)
        self.tiles = AreaCache[Any](_CACHED_TILE_COUNT)  # what path refinement computes from parts of the linework
        self._road_grades = compute_road_grades(world)
        self.index = SegmentIndex(lines, max_box_size=polygon_map.size / 30, tolerance=polygon_map.tolerance)
        self._locate_surfaces: PointSampler = partial(_locate_surfaces, self.borders.cover, self._patrolled_area)
        if area.is_whole_map:  # otherwise a missing border would merge two faces
            self._locate_surfaces = FaceRaster(polygon_map.bounds, boundaries, self._locate_surfaces).sample_points

    def sample_surfaces(self, points: FloatArray) -> IndexArray:
        """Return the index in the map's surface table at each point."""
        report_progress()
        return self._locate_surfaces(points)

    def sample_sides(self, points: FloatArray, directions: FloatArray) -> IndexArray:
        """Return the surface indexes just left (row 0) and right (row 1) of `points`, facing along `directions`."""
        probes = offset_sideways(points, directions, self.map.probe_distance)
        return self.sample_surfaces(np.vstack(probes)).reshape(2, -1)

    def split_edges(self, starts: FloatArray, ends: FloatArray) -> EdgePieces:
        """Split straight edges into pieces of one surface, wherever they meet a line."""
        globe = self.map.globe
        if globe:
            is_jump = globe.is_jump(starts, ends)
            ends = np.where(is_jump[:, None], starts, ends)
        directions = ends - starts
        crossings, overlaps = self.index.find_intersections(starts, ends)
        crossing_positions, overlap_positions = _get_positions(crossings)[0], _get_positions(overlaps)
        edge_positions = np.arange(len(starts)) * 2.0
        positions = np.sort(
            np.concatenate([edge_positions, edge_positions + 1, crossing_positions, *overlap_positions])
        )
        edges = (positions[:-1] // 2).astype(np.intp)
        begin, fractions = positions[:-1] - edges * 2, np.diff(positions)
        is_piece = (begin < 1) & (fractions * compute_lengths(directions)[edges] > 2 * self.map.tolerance)
        if globe:  # a jump is one piece of no length, so that each piece of a path ends where the next one starts
            is_piece |= is_jump[edges] & (begin < 1) & (fractions > 0)
        edges, begin, fractions = edges[is_piece], begin[is_piece], fractions[is_piece]
        midpoint_positions = edges * 2 + begin + fractions / 2
        midpoints = starts.take(edges, 0) + directions.take(edges, 0) * (begin + fractions / 2)[:, None]

        first_pieces, end_pieces = np.searchsorted(midpoint_positions, overlap_positions)
        overlap, offsets = expand_counts(end_pieces - first_pieces)
        overlapping_pieces, features = first_pieces[overlap] + offsets, self.features[overlaps.line[overlap]]
        roads = np.full(len(edges), NO_ROAD)
        by_grade = np.argsort(self._road_grades[features], kind="stable")
        by_grade = by_grade[self._road_grades[features[by_grade]] > 0]
        roads[overlapping_pieces[by_grade]] = features[by_grade]  # the best road is assigned last

        on_border = overlapping_pieces[features == NO_FEATURE]
        midpoints[on_border], right_probes = offset_sideways(
            midpoints[on_border], directions[edges[on_border]], self.map.probe_distance
        )
        surfaces = self.sample_surfaces(np.vstack([midpoints, right_probes]))
        left, right = surfaces[: len(edges)], surfaces[: len(edges)].copy()
        right[on_border] = surfaces[len(edges) :]

        # A crossing belongs to the piece that follows it or, at the end of an edge, to the last piece.
        is_barrier, padded_edges = self.is_barrier[crossings.line], np.append(edges, -1)
        crossing_edges = crossings.query[is_barrier]
        crossing_pieces = np.searchsorted(midpoint_positions, crossing_positions[is_barrier])
        crossing_pieces[padded_edges[crossing_pieces] != crossing_edges] -= 1
        has_piece = padded_edges[crossing_pieces] == crossing_edges
        barriers = self.features[crossings.line[is_barrier]][has_piece]
        if globe:
            piece_starts = starts[edges] + directions[edges] * begin[:, None]
            miles = globe.measure_straight_distances(
                piece_starts, piece_starts + directions[edges] * fractions[:, None]
            )
        else:
            miles = fractions * self.map.geometry.measure_distances(starts, ends)[edges]
        return EdgePieces(len(starts), edges, begin, miles, left, right, roads, crossing_pieces[has_piece], barriers)

    def find_stale_area(self, old: Linework) -> MapArea:
        """Return an area outside which `old` has the same surfaces and lines."""
        changes = [
            self.borders.cover.find_changes(old.borders.cover),
            find_changed_boxes(old._circles, old._circle_boxes, self._circles, self._circle_boxes),
            find_changed_boxes(*old._describe_features(), *self._describe_features()),
        ]
        changed_area = MapArea.from_boxes(self.map.bounds, pad_boxes(np.vstack(changes), self.map.bank_offset))
        return changed_area | ~old.area | ~self.area

    def _build_patrolled_area(self, centres: FloatArray, radii: FloatArray, old: Linework | None) -> BaseGeometry:
        if old and old._circles == self._circles and old.area.is_whole_map and self.area.is_whole_map:
            return old._patrolled_area
        patrolled_area = shapely.union_all(self.map.geometry.build_circles(centres, radii))
        shapely.prepare(patrolled_area)
        return patrolled_area

    def _select_lines(self, shapes: ShapeArray, features: IndexArray) -> tuple[ShapeArray, IndexArray]:
        is_near = self.area.intersects_boxes(get_shape_boxes(shapes))
        return shapes[is_near], features[is_near]

    def _describe_features(self) -> tuple[list[object], FloatArray]:
        """Return a key and a box for each road, and for each part of a barrier."""
        shapes = np.r_[self.roads, self.barriers]
        lines = [self.map.world.lines[index] for index in self.features[self.features != NO_FEATURE].tolist()]
        keys: list[object] = [
            (line.feature_id, line.is_road, line.road_te, data)
            for line, data in zip(lines, shapely.to_wkb(shapes), strict=True)
        ]
        return keys, get_shape_boxes(shapes)


def _locate_surfaces(cover: TerrainCover, patrolled_area: BaseGeometry, points: FloatArray) -> IndexArray:
    return cover.sample_surfaces(points, np.asarray(shapely.intersects_xy(patrolled_area, points[:, 0], points[:, 1])))


def _get_positions(intersections: Intersections) -> tuple[FloatArray, FloatArray]:
    """Return sort keys for the begin and end of each intersection: twice the edge index, plus the fraction."""
    return intersections.query * 2 + intersections.begin, intersections.query * 2 + intersections.end
