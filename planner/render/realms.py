"""Paints the borders of realms, faintly enough not to compete with roads and places."""

from functools import lru_cache

import numpy as np
import shapely
from PySide6.QtGui import QColor, QPainter, QPen

from planner.model.map import Map
from planner.model.realms import Realm
from planner.model.terrain_layers import TerrainLayer
from planner.render.camera import Camera
from planner.render.drawing import build_lines_path, build_pen
from planner.render.theme import Theme, blend_colours, with_opacity

_PROBE_DISTANCE_FRACTION = 1e-5  # of the map's width: from a border to the points at which its sides are sampled
_CHUNK_SEGMENT_COUNT = 24  # a tile strokes only those chunks of a border that intersect it
_BAND_WIDTH_PIXELS = 5


def paint_realms(painter: QPainter, view: Camera, world: Map, theme: Theme) -> None:
    if not world.realms:
        return
    borders = _index_borders(world.realms, world.terrain_layer)
    chunks = borders.geometries[np.sort(borders.query(shapely.box(*view.get_bounds(_BAND_WIDTH_PIXELS))))]
    path = build_lines_path(chunks, view.to_screen)
    for pen in build_border_pens(theme):
        painter.strokePath(path, pen)


def build_border_pens(theme: Theme) -> list[QPen]:
    """Return the pens of a border, in paint order: a faint band under a dash-dot line."""
    return [
        build_pen(with_opacity(get_realm_colour(theme), 0.16), _BAND_WIDTH_PIXELS),
        build_pen(with_opacity(get_realm_colour(theme), 0.6), 1, (6, 3, 1, 3), flat_cap=True),
    ]


def get_realm_colour(theme: Theme) -> QColor:
    return blend_colours(theme.danger, theme.ink, 0.35)


@lru_cache(maxsize=3)
def _index_borders(realms: tuple[Realm, ...], layer: TerrainLayer) -> shapely.STRtree:
    """Return chunks of the realms' boundaries that have land on both sides, so neither coasts nor the map's edge."""
    rings = shapely.get_rings(shapely.get_parts([realm.shape for realm in realms]))
    vertices, ring_indexes = shapely.get_coordinates(rings, return_index=True)
    points = vertices @ np.array([1, 1j])
    is_segment = (ring_indexes[:-1] == ring_indexes[1:]) & (points[:-1] != points[1:])
    # Neighbouring realms share segments, which would otherwise be painted twice.
    endpoints = np.sort(np.column_stack([points[:-1], points[1:]])[is_segment], axis=1)
    starts, ends = np.array(list(dict.fromkeys(map(tuple, endpoints.tolist()))), dtype=complex).reshape(-1, 2).T
    min_x, _, max_x, _ = layer.bounds
    normals = 1j * np.sign(ends - starts) * (max_x - min_x) * _PROBE_DISTANCE_FRACTION
    probes = (starts + ends) / 2 + np.array([normals, -normals])
    tiles, _ = layer.sample_terrain(np.stack([probes.real, probes.imag], axis=-1).reshape(-1, 2))
    is_land = np.array([*(not terrain.is_water for terrain in layer.terrains), False])  # the last is for NO_TERRAIN
    is_inland = is_land[tiles].reshape(2, -1).all(axis=0)
    segments = np.column_stack([starts.real, starts.imag, ends.real, ends.imag])[is_inland].reshape(-1, 2, 2)
    borders = shapely.get_parts(shapely.line_merge(shapely.MultiLineString(segments.tolist())))
    return shapely.STRtree(
        [
            shapely.LineString(border[start : start + _CHUNK_SEGMENT_COUNT + 1])
            for border in map(shapely.get_coordinates, borders)
            for start in range(0, len(border) - 1, _CHUNK_SEGMENT_COUNT)
        ]
    )
