"""The bounding box of the difference between two maps, for partial repainting."""

from collections.abc import Sequence
from dataclasses import fields

import numpy as np

from planner.model.base import Bounds, FloatArray, to_bounds
from planner.model.hexgrid import CORNER_RADIUS
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, TerrainLayer

_LOCALIZED_FIELDS = ("terrain_layer", "lines", "shortcuts", "palette", "name")  # need no repaint of the whole map


def compute_changed_bounds(old: Map, new: Map) -> Bounds | None:
    """Return bounds that contain every change, or None if a change, such as of scale, affects the whole map."""
    if any(
        getattr(old, field.name) != getattr(new, field.name)
        for field in fields(Map)
        if field.name not in _LOCALIZED_FIELDS
    ):
        return None
    terrain_points = _find_changed_terrain_points(old.terrain_layer, new.terrain_layer)
    if terrain_points is None:
        return None
    line_points = [line.points for line in _find_changed_items(old.lines, new.lines)]
    shortcut_points = [(shortcut.start, shortcut.end) for shortcut in _find_changed_items(old.shortcuts, new.shortcuts)]
    points = np.vstack([terrain_points, *line_points, *shortcut_points])
    return to_bounds(points if len(points) else new.terrain_layer.bounds[:2])


def _find_changed_terrain_points(old: TerrainLayer, new: TerrainLayer) -> FloatArray | None:
    """Return points whose bounding box contains every terrain change, or None if the layers are not comparable."""
    if old is new:
        return np.empty((0, 2))
    if isinstance(old, PolygonTerrainLayer) and isinstance(new, PolygonTerrainLayer):
        outlines = [region.outline for region in _find_changed_items(old.regions, new.regions)]
        return np.vstack([np.empty((0, 2)), *outlines])
    if not (isinstance(old, HexTerrainLayer) and isinstance(new, HexTerrainLayer)) or old.grid != new.grid:
        return None
    if any(old_item != new_item for old_item, new_item in zip(old.terrains, new.terrains, strict=False)):
        return None
    array_pairs = [(old.tiles, new.tiles), (old.danger, new.danger)]
    cells = [np.flatnonzero(before != after) for before, after in array_pairs if before is not after]
    if old.secret is not new.secret:
        toggled_hexes = np.array([*set(old.secret) ^ set(new.secret)], np.intp).reshape(-1, 2)
        cells.append(new.grid.get_cells(*toggled_hexes.T))
    centres = new.grid.get_centres(np.concatenate([np.empty(0, np.intp), *cells]))
    return np.vstack([centres - CORNER_RADIUS, centres + CORNER_RADIUS])


def _find_changed_items[T](old: Sequence[T], new: Sequence[T]) -> list[T]:
    """Return the items of `old` and `new` that differ by identity, skipping their common prefix and suffix."""
    if old is new:
        return []
    if len(old) == len(new):
        return [item for pair in zip(old, new, strict=True) if pair[0] is not pair[1] for item in pair]
    prefix_length = _count_common_prefix(old, new)
    suffix_length = _count_common_prefix(old[prefix_length:][::-1], new[prefix_length:][::-1])
    return [*old[prefix_length : len(old) - suffix_length], *new[prefix_length : len(new) - suffix_length]]


def _count_common_prefix[T](old: Sequence[T], new: Sequence[T]) -> int:
    pairs = enumerate(zip(old, new, strict=False))
    return next((index for index, (old_item, new_item) in pairs if old_item is not new_item), min(len(old), len(new)))
