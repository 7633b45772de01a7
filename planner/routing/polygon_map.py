"""The properties of a whole polygon map that the graphs of all its parts have in common."""

import math
from functools import cached_property
from typing import cast

import numpy as np
import shapely

from planner.model.base import FloatArray
from planner.model.map import Map, PatrolRanges
from planner.model.terrain_layers import PolygonTerrainLayer
from planner.routing.barriers import Barriers, build_barriers
from planner.routing.base_graph import SurfaceTable
from planner.routing.memo import ContentMemo
lazy from planner.model.globe import GlobeGeometry

BRIDGE_RADIUS_IN_BANK_OFFSETS = 4

_BARRIER_SHIFT = np.array([7.3, 11.9])  # in tolerances, in a direction in which lines are not drawn
_SEGMENTS_PER_REGION_VERTEX = 1 / 3  # two regions share most borders, and some borders have one terrain on both sides
_SEGMENTS_PER_PATROL_CIRCLE = 50  # that remain in the union of the circles
_MIN_HUB_COUNT, _MAX_HUB_COUNT = 600, 4000
_MAX_HUBS_PER_AXIS = 500
_MAX_GLOBE_SPACING_DEGREES = 4  # keeps straight mesh edges within about 0.2% of the geodesic


class PolygonMap:
    """Each tolerance is far larger than the previous, so that none masks another."""

    def __init__(self, world: Map, terrain_layer: PolygonTerrainLayer, ranges: PatrolRanges, memo: ContentMemo) -> None:
        self.world, self.terrain_layer, self.patrol_ranges, self.memo = world, terrain_layer, ranges, memo
        self.geometry = world.geometry
        self.globe = cast("GlobeGeometry", world.geometry) if world.is_globe else None
        min_x, min_y, max_x, max_y = self.bounds = terrain_layer.bounds
        self.size = max(max_x - min_x, max_y - min_y)
        self.tolerance = self.size * 1e-9  # lines within this distance coincide
        self.probe_distance = self.size * 1e-7  # from a line to the points at which its sides are sampled
        self.bank_offset = self.size * 1e-6  # from a barrier to its banks
        self.surface_table = _build_surface_table(world, terrain_layer)

        # Rounded up to a power of 2, so that few edits change the resolution and invalidate every cache.
        self.estimated_segment_count: int = 2 ** math.ceil(math.log2(self._estimate_segment_count() + 1))
        hub_count = min(max(self.estimated_segment_count // 2, _MIN_HUB_COUNT), _MAX_HUB_COUNT)
        self.node_spacing = max(
            math.sqrt((max_x - min_x) * (max_y - min_y) / hub_count), self.size / _MAX_HUBS_PER_AXIS
        )
        if self.globe:
            self.node_spacing = min(self.node_spacing, _MAX_GLOBE_SPACING_DEGREES)

    @cached_property
    def barriers(self) -> Barriers:
        return build_barriers(
            self.world,
            shift=_BARRIER_SHIFT * self.tolerance,
            extension=self.probe_distance,
            bridge_radius=BRIDGE_RADIUS_IN_BANK_OFFSETS * self.bank_offset,
        )

    def is_comparable(self, other: PolygonMap) -> bool:
        """Return whether both maps have the same tolerances and metric, so that equal features give equal results."""
        return (self.bounds, self.world.scale, self.world.is_globe) == (
            other.bounds,
            other.world.scale,
            other.world.is_globe,
        )

    def reuse_barriers(self, other: PolygonMap) -> None:
        """Adopt the barriers of a comparable map, if it has the same lines and places."""
        if self.world.lines == other.world.lines and np.array_equal(self.world.place_points, other.world.place_points):
            self.barriers = other.barriers

    def _estimate_segment_count(self) -> float:
        region_vertex_count = int(shapely.get_num_coordinates(self.terrain_layer.shapes).sum())
        line_vertex_count = sum(len(line.points) for line in self.world.lines if line.is_road or line.is_barrier)
        circle_count = len(self.world.get_patrol_ranges(self.patrol_ranges)[0])
        return (
            region_vertex_count * _SEGMENTS_PER_REGION_VERTEX
            + line_vertex_count
            + circle_count * _SEGMENTS_PER_PATROL_CIRCLE
        )


def _build_surface_table(world: Map, layer: PolygonTerrainLayer) -> SurfaceTable:
    """Tabulate each region's terrain with its own danger, and with that of each danger overlay near it."""
    regions = layer.regions
    # Regions share a few terrain objects, whose identities are far quicker to hash than their values.
    pairs = {*{(id(region.terrain), region.danger): (region.terrain, region.danger) for region in regions}.values()}
    if overlays := [region for region in regions if region.terrain is None]:
        overlaps = layer.index.query(np.array([overlay.shape for overlay in overlays], dtype=object))
        pairs |= {(regions[region].terrain, overlays[overlay].danger) for overlay, region in overlaps.T.tolist()}
    terrain_indexes = {terrain: index for index, terrain in enumerate(layer.terrains)}
    rows: FloatArray = np.reshape([(terrain_indexes[terrain], danger) for terrain, danger in pairs if terrain], (-1, 2))
    return SurfaceTable(world, rows[:, 0].astype(np.intp), rows[:, 1])
