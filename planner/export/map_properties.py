"""Converts a map's features and terrain to the named properties that the importers read back."""

from dataclasses import fields
from typing import Any

import numpy as np

from planner.io.importers.vocabulary import get_terrain_class
from planner.model.clock import format_time
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.realms import Realm
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, Region

_OMITTED_FIELDS = ("feature_id", "point", "points", "start", "end")  # the ID is internal; the rest is geometry


def export_feature_properties(feature: Place | LineFeature | Shortcut) -> dict[str, Any]:
    """Return the name, the kind and each field that differs from its default."""
    values = {
        field.name: getattr(feature, field.name)
        for field in fields(feature)
        if field.name not in _OMITTED_FIELDS and getattr(feature, field.name) != field.default
    }
    if isinstance(feature, Place):  # always written, since an import would otherwise infer it from the kind
        values["discovered"] = feature.discovered
    if "departures" in values:
        values["departures"] = ", ".join(format_time(minute / 60) for minute in values["departures"])
    return {"name": feature.name, "kind": feature.kind} | values


def _export_terrain_properties(terrain: Terrain) -> dict[str, Any]:
    values = {
        "terrain": terrain.label,
        "biome": get_terrain_class(terrain) if terrain.biome or terrain.name else None,
        "te": terrain.te,
        "ground": terrain.ground,
        "blocked": terrain.blocked or None,
    }
    return {name: value for name, value in values.items() if value is not None}


def export_region_properties(region: Region) -> dict[str, Any]:
    properties = _export_terrain_properties(region.terrain) if region.terrain else {}
    if region.danger != 1 or not region.terrain:
        properties["danger"] = region.danger
    optional = {"name": region.name, "notes": region.notes, "secret": region.secret}
    return properties | {name: value for name, value in optional.items() if value}


def export_realm_properties(realm: Realm) -> dict[str, Any]:
    return {"name": realm.name, "kind": "realm", "short_name": realm.short_name}


def export_hex_properties(layer: HexTerrainLayer) -> dict[int, dict[str, Any]]:
    """Return the properties of each cell that has terrain or a note, column by column."""
    grid = layer.grid
    tiles = layer.tiles.ravel().tolist()
    dangers = layer.danger.ravel().tolist()
    terrains = [*map(_export_terrain_properties, layer.terrains), {}]
    notes = {int(grid.get_cells(column, row)): note for column, row, note in layer.notes}
    secret_cells = {int(grid.get_cells(*coordinates)) for coordinates in layer.secret}
    properties_by_cell = {}
    for cell in np.arange(grid.size).reshape(grid.rows, -1).T.ravel().tolist():
        if tiles[cell] != NO_TERRAIN or cell in notes:
            properties_by_cell[cell] = properties = {"hex": grid.format_label(cell)} | terrains[tiles[cell]]
            if dangers[cell] != 1:
                properties["danger"] = dangers[cell]
            if cell in notes:
                properties["notes"] = notes[cell]
            if cell in secret_cells:
                properties["secret_hex"] = True
    return properties_by_cell
