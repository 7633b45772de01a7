"""Formats a map as GeoJSON, north up, in the map's own units."""

import json
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.export.map_properties import (
    export_feature_properties,
    export_hex_properties,
    export_realm_properties,
    export_region_properties,
)
from planner.io.importers.geojson import HEADER_KEY, Header
from planner.model.map import Map
from planner.model.polygons import build_polygons
from planner.model.terrain_layers import HexTerrainLayer

_HEX_CORNER_DECIMALS = 6

type _Feature = tuple[BaseGeometry, dict[str, Any]]  # a shape in map coordinates, and its properties


def format_geojson(world: Map) -> str:
    """Return a FeatureCollection with one feature per line of text. Rings are wound as RFC 7946 requires."""
    header = Header(world.name, world.scale, y_up=world.y_up, is_globe=world.is_globe)
    if world.grid:
        header = replace(header, layout=world.grid.layout, numbering=world.grid.numbering)
    features = list(_iterate_features(world))
    shapes = np.array([shape for shape, _ in features], dtype=object)
    if not world.y_up:
        shapes = shapely.transform(shapes, lambda points: points * (1, -1) + 0)  # adding 0 turns -0.0 into 0.0
    geometries = shapely.to_geojson(shapely.orient_polygons(shapes))
    lines = ",\n".join(
        f'{{"type": "Feature", "properties": {json.dumps(properties, ensure_ascii=False)}, "geometry": {geometry}}}'
        for (_, properties), geometry in zip(features, geometries, strict=True)
    )
    header_json = json.dumps(asdict(header))
    return f'{{"type": "FeatureCollection", "{HEADER_KEY}": {header_json}, "features": [\n{lines}\n]}}\n'


def _iterate_features(world: Map) -> Iterator[_Feature]:
    """Yield the features in drawing order."""
    layer = world.terrain_layer
    if isinstance(layer, HexTerrainLayer):
        properties_by_cell = export_hex_properties(layer)
        centres = layer.grid.get_centres(np.fromiter(properties_by_cell, np.intp))
        outlines = np.round(centres[:, None] + layer.grid.corners, _HEX_CORNER_DECIMALS)
        yield from zip(np.asarray(shapely.polygons(outlines)), properties_by_cell.values(), strict=True)
    else:
        polygons = build_polygons([(region.outline, *region.holes) for region in layer.regions])
        yield from zip(polygons, map(export_region_properties, layer.regions), strict=True)
    for realm in world.realms:
        yield realm.shape, export_realm_properties(realm)
    for line in world.lines:
        yield line.shape, export_feature_properties(line)
    for shortcut in world.shortcuts:
        yield shortcut.shape, export_feature_properties(shortcut)
    for place in world.places:
        yield shapely.Point(place.point), export_feature_properties(place)
