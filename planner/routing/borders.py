"""Extracts the visible borders of a polygon terrain layer, and closes accidental gaps between its regions."""

from typing import NamedTuple

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components
from shapely.geometry.base import BaseGeometry

from planner.editing.shapes import build_regions
from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray
from planner.model.geometry import Shapes
from planner.model.polygons import ShapeArray
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.routing.map_area import MapArea, compute_boxes, find_changed_boxes, get_shape_boxes, pad_boxes
from planner.routing.polygon_map import PolygonMap
from planner.routing.segment_index import (
    build_line_strings,
    get_line_parts,
    get_segments,
    offset_sideways,
    to_complex,
)

_MAX_GAP_FRACTION = 1e-4  # of the map size: a narrower gap between regions is a drawing error
_HASH_WEIGHTS = np.sqrt([2, 3, 5, 7])


class TerrainCover:
    """A map's regions, above the `gap_regions` that close the gaps between them."""

    def __init__(self, polygon_map: PolygonMap, gap_regions: tuple[Region, ...] = ()) -> None:
        self.map, self._gap_layer, layer = polygon_map, PolygonTerrainLayer(gap_regions), polygon_map.terrain_layer
        self.layer = PolygonTerrainLayer((*gap_regions, *layer.regions)) if gap_regions else layer
        self.region_boxes = get_shape_boxes(self.layer.shapes)
        # Gap regions change the order of the terrains. The last entry is indexed by NO_TERRAIN.
        map_indexes = {terrain: index for index, terrain in enumerate(layer.terrains)}
        self._map_terrain_indexes = np.array([*(map_indexes[terrain] for terrain in self.layer.terrains), -1])

    def sample_surfaces(self, points: FloatArray, is_patrolled: BoolArray | bool = False) -> IndexArray:
        """Return the index in the map's surface table at each point."""
        tiles, danger = self.layer.sample_terrain(points)
        return self.map.surface_table.get_indexes(self._map_terrain_indexes[tiles], danger, is_patrolled)

    def sample_sides(self, segments: FloatArray, distance: float) -> IndexArray:
        """Return the surface at `distance` left (row 0) and right (row 1) of each segment's midpoint."""
        probes = offset_sideways(segments.mean(1), segments[:, 1] - segments[:, 0], distance)
        return self.sample_surfaces(np.vstack(probes)).reshape(2, -1)

    def find_changes(self, old: TerrainCover) -> FloatArray:
        """Return boxes outside which `old` has the same terrain, danger and region boundaries."""
        return find_changed_boxes(old._list_keys(), old.region_boxes, self._list_keys(), self.region_boxes)

    def _list_keys(self) -> list[object]:
        """An edit keeps the regions that it leaves alone, but gap regions are built anew."""
        gap_keys = [(gap.outline, gap.holes, gap.terrain, gap.danger) for gap in self._gap_layer.regions]
        return [*gap_keys, *self.map.terrain_layer.regions]


class Borders(NamedTuple):
    """The boundary segments of `cover` that have a different surface on each side, and whose boxes intersect `area`."""

    cover: TerrainCover
    area: MapArea
    segments: FloatArray  # shape (n, 2, 2)
    sides: IndexArray  # shape (2, n): the surface on the left and on the right
    lines: ShapeArray  # the segments, merged


def find_borders(cover: TerrainCover, area: MapArea, old: Borders | None) -> Borders:
    """Return the borders in `area`. Those of `old` are copied wherever its regions are the same."""
    if old is None:
        segments, sides = _find_visible_segments(cover, area, area)
        return Borders(cover, area, segments, sides, merge_segments(segments))
    polygon_map = cover.map
    changes = pad_boxes(cover.find_changes(old.cover), polygon_map.bank_offset)
    stale_area = MapArea.from_boxes(polygon_map.bounds, changes) | ~old.area
    segments, sides = _find_visible_segments(cover, area, stale_area)

    def is_valid(old_segments: FloatArray) -> BoolArray:
        boxes = compute_boxes(old_segments[:, 0], old_segments[:, 1])
        return area.intersects_boxes(boxes) & ~stale_area.intersects_boxes(boxes)

    line_boxes = get_shape_boxes(old.lines)
    is_intact = ~(stale_area | ~area).intersects_boxes(line_boxes)
    loose_segments, _ = get_segments(old.lines[~is_intact & area.intersects_boxes(line_boxes)])
    lines = merge_segments(np.vstack([loose_segments[is_valid(loose_segments)], segments]), old.lines[is_intact])
    is_kept = is_valid(old.segments)
    kept_sides = polygon_map.surface_table.translate_indexes(old.cover.map.surface_table)[old.sides[:, is_kept]]
    return Borders(cover, area, np.vstack([old.segments[is_kept], segments]), np.hstack([kept_sides, sides]), lines)


def build_gap_regions(borders: Borders, bounds: Bounds | None) -> tuple[Region, ...]:
    """Return regions that fill the narrow off-map gaps along `borders`, within `bounds` if they are given."""
    cover, polygon_map = borders.cover, borders.cover.map
    off_map, max_width = polygon_map.surface_table.off_map, polygon_map.size * _MAX_GAP_FRACTION
    outline = borders.segments[(borders.sides == off_map).any(0)]
    facing_segments = outline[(cover.sample_sides(outline, max_width) != off_map).all(0)]
    pairs = cover.layer.index.query(build_line_strings(facing_segments), "dwithin", distance=max_width)
    segment_indexes, region_indexes = pairs[:, [cover.layer.regions[index].terrain is not None for index in pairs[1]]]
    if not len(region_indexes):
        return ()
    # Each cluster of regions that share gaps is closed separately, so that an edit leaves the others memoized.
    incidence = csr_array((np.ones(len(region_indexes)), (segment_indexes, region_indexes)))
    clusters = connected_components(incidence.T @ incidence, directed=False)[1]
    gap_regions: list[Region] = []
    for cluster in np.unique(clusters[region_indexes]):
        indexes = np.flatnonzero(clusters == cluster)
        shapes = cover.layer.shapes[indexes]
        shapes = shapely.intersection(shapes, shapely.box(*bounds)) if bounds else shapes
        for index, gap in zip(indexes, polygon_map.memo.call_function(_fill_gaps, shapes, max_width), strict=False):
            gap_regions += build_regions(gap, cover.layer.regions[index], 0)
    return tuple(gap_regions)


def merge_segments(segments: FloatArray, lines: Shapes = ()) -> ShapeArray:
    """Join segments, of shape (n, 2, 2), and `lines` into as few line strings as their junctions allow."""
    parts = np.array([*lines, *_chain_segments(segments)], dtype=object)
    # Normalizing makes the direction of each line independent of the order of its parts.
    return (
        get_line_parts(shapely.normalize(shapely.line_merge(shapely.multilinestrings(parts)))) if len(parts) else parts
    )


def _fill_gaps(shapes: ShapeArray, max_width: float) -> list[BaseGeometry]:
    """Return each shape's part of the gaps narrower than `max_width` (morphological closing), or [] without gaps."""
    covered = shapely.union_all(shapes)
    closed = covered.buffer(max_width / 2, join_style="mitre").buffer(-max_width / 2, join_style="mitre")
    gaps = shapely.get_parts(closed.difference(covered))
    # Rounding leaves slivers along every boundary; and a gap region must overlap its neighbours, or it leaves new ones.
    margin = max_width / 100
    gaps = gaps[shapely.area(gaps) > shapely.length(gaps) * margin / 100]
    if not len(gaps):
        return []
    gap_area = shapely.union_all(shapely.buffer(gaps, margin, join_style="mitre"))
    return [shape.buffer(max_width, join_style="mitre").intersection(gap_area) for shape in shapes]


def _find_visible_segments(cover: TerrainCover, area: MapArea, stale_area: MapArea) -> tuple[FloatArray, IndexArray]:
    """Node the region boundaries. Return the segments in both areas whose sides differ, and those sides."""
    segments = _select_boundary_segments(cover, area, stale_area)
    if not (area.is_whole_map and stale_area.is_whole_map):  # add the segments that may cross those
        surroundings = MapArea.from_boxes(cover.map.bounds, compute_boxes(segments[:, 0], segments[:, 1]))
        segments = _select_boundary_segments(cover, surroundings)
    segments, lines = get_segments(get_line_parts(shapely.union_all(_chain_segments(_drop_duplicates(segments)))))
    is_selected = _intersects_areas(compute_boxes(segments[:, 0], segments[:, 1]), area, stale_area)
    segments, lines = segments[is_selected], lines[is_selected]
    # The sides of a noded line are constant unless a gap beside it narrows to less than the probe distance, so sample
    # three segments of each run, and all of them only where those disagree.
    is_first = (np.diff(lines, prepend=-1) != 0) | (np.diff(np.flatnonzero(is_selected), prepend=-1) != 1)
    runs: IndexArray = is_first.cumsum() - 1
    first, counts = np.flatnonzero(is_first), np.bincount(runs)
    sampled, inverse = np.unique([first, first + counts // 2, first + counts - 1], return_inverse=True)
    samples = cover.sample_sides(segments[sampled], cover.map.probe_distance)[:, inverse]
    sides = samples[:, 0, runs]
    is_varying = (samples != samples[:, :1]).any((0, 1))[runs]
    sides[:, is_varying] = cover.sample_sides(segments[is_varying], cover.map.probe_distance)
    is_visible = sides[0] != sides[1]
    return segments[is_visible], sides[:, is_visible]


def _select_boundary_segments(cover: TerrainCover, *areas: MapArea) -> FloatArray:
    """Return the segments of region boundaries whose boxes intersect each of `areas`."""
    shapes = cover.layer.shapes[_intersects_areas(cover.region_boxes, *areas)]
    segments, _ = get_segments(get_line_parts(shapely.boundary(shapes)))
    return segments[_intersects_areas(compute_boxes(segments[:, 0], segments[:, 1]), *areas)]


def _intersects_areas(boxes: FloatArray, *areas: MapArea) -> BoolArray:
    return np.asarray(np.all([area.intersects_boxes(boxes) for area in areas], axis=0))


def _drop_duplicates(segments: FloatArray) -> FloatArray:
    """Keep the first of equal segments, because GEOS is slow to node each one that two regions share."""
    starts, ends = to_complex(segments).T
    endpoints = np.column_stack([np.minimum(starts, ends), np.maximum(starts, ends)])
    order = np.argsort((endpoints.view(float) * _HASH_WEIGHTS).sum(1), kind="stable")
    sorted_endpoints = endpoints[order]
    is_duplicate = np.zeros(len(segments), dtype=bool)
    is_duplicate[order[1:]] = (sorted_endpoints[1:] == sorted_endpoints[:-1]).all(1)
    return segments[~is_duplicate]


def _chain_segments(segments: FloatArray) -> ShapeArray:
    """Join each run of consecutive segments that meet end to start into one line string."""
    if not len(segments):
        return np.empty(0, dtype=object)
    is_first = np.r_[True, (segments[1:, 0] != segments[:-1, 1]).any(1)]
    is_vertex = np.column_stack([is_first, np.ones(len(segments), dtype=bool)])
    segment_lines: IndexArray = is_first.cumsum() - 1
    vertex_lines: IndexArray = segment_lines[np.nonzero(is_vertex)[0]]
    return np.asarray(shapely.linestrings(segments[is_vertex], indices=vertex_lines))
