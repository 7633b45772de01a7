"""Formats a map as a hex key: a CSV row for each hex, and one more for each further place in it."""

import csv
import io
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace
from typing import Any

from planner.errors import InvalidInputError
from planner.export.map_properties import export_feature_properties, export_hex_properties
from planner.export.rasterization import choose_hex_miles, rasterize_to_hexes
from planner.export.writers.csv import escape_formula
from planner.io.importers.hex_key.labels import parse_hex_labels
from planner.model.hexgrid import OFF_GRID, HexGrid
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer
from planner.model.units import format_number

_REQUIRED_COLUMNS = ("terrain", "place", "kind", "notes")
_COLUMNS = (
    "hex", "q", "r", "terrain", "biome", "te", "ground", "blocked", "danger", "place", "kind", "port", "relay",
    "patrol_miles", "secret", "discovered", "place_notes", "notes", "secret_hex", "miles_per_hex", "layout",
    "numbering", "qr_system",
)  # fmt: skip
_PLACE_COLUMNS = {"name": "place", "notes": "place_notes"}


def format_hex_key(world: Map) -> str:
    world = rasterize_to_hexes(world)
    assert isinstance(world.terrain_layer, HexTerrainLayer)
    grid = world.terrain_layer.grid
    hexes = export_hex_properties(world.terrain_layer)
    places = defaultdict(list)
    for place, cell in zip(world.places, grid.find_cells(world.place_points).tolist(), strict=True):
        if cell != OFF_GRID:
            properties = export_feature_properties(place)
            places[cell].append({_PLACE_COLUMNS.get(key, key): value for key, value in properties.items()})
    cells, rows = list(hexes | places), []
    for cell, position in zip(cells, _get_position_columns(grid, cells), strict=True):
        first_place, *other_places = places.get(cell, [{}])
        properties = {name: value for name, value in hexes.get(cell, {}).items() if name != "hex"}
        rows += [position | properties | first_place, *(position | place for place in other_places)]
    if rows:
        rows[0] |= _get_grid_columns(grid, world.scale)

    used_columns = set(_REQUIRED_COLUMNS).union(*rows)
    text = io.StringIO()
    writer = csv.DictWriter(text, [column for column in _COLUMNS if column in used_columns])
    writer.writeheader()
    writer.writerows({column: _format_cell(value) for column, value in row.items()} for row in rows)
    return text.getvalue()


def get_hex_key_warnings(world: Map) -> list[str]:
    warnings = []
    if not world.grid:
        miles = format_number(choose_hex_miles(world), 4)
        warnings.append(f"Hexes of {miles} miles were laid over the map, each with the terrain at its centre.")
    if world.is_globe:
        warnings.append(
            "A hex key is flat, so east-west distances are true only at the equator. GeoJSON keeps the globe."
        )
    if line_count := len(world.lines) + len(world.shortcuts):
        warnings.append(f"A hex key cannot hold roads, rivers or other lines ({line_count:,} left out). GeoJSON can.")
    if world.realms:
        warnings.append(f"A hex key cannot hold realms ({len(world.realms):,} left out). GeoJSON can.")
    return warnings


def _get_grid_columns(grid: HexGrid, hex_miles: float) -> dict[str, Any]:
    """Return the columns that describe the whole grid. Only the first row has them."""
    columns: dict[str, Any] = {"miles_per_hex": hex_miles, "layout": grid.printed_layout}
    if grid.numbering.style == "pair":
        columns["qr_system"] = "axial" if grid.numbering.axial_layout else "offset"
    elif grid.numbering.row_first:
        columns["numbering"] = "row-first"
    return columns


def _get_position_columns(grid: HexGrid, cells: list[int]) -> list[dict[str, Any]]:
    """Return each cell's position columns: the book's labels, or dotted ones if those would be read back wrongly."""
    numbering = grid.numbering
    pairs = [numbering.to_printed(grid.get_hex(cell)) for cell in cells]
    if numbering.style == "pair":
        return [{"q": q, "r": r} for q, r in pairs]
    labels = [grid.format_label(cell) for cell in cells]
    ordered_pairs = [pair[::-1] for pair in pairs] if numbering.row_first else pairs
    with suppress(InvalidInputError):
        if parse_hex_labels(labels) == dict(zip(labels, ordered_pairs, strict=True)):
            return [{"hex": label} for label in labels]
    dotted = replace(numbering, style="dotted", second_digits=None)
    return [{"hex": dotted.format_label(grid.get_hex(cell), 2)} for cell in cells]


def _format_cell(value: Any) -> Any:
    if isinstance(value, str):
        return escape_formula(value)
    if isinstance(value, bool):
        return "yes" if value else "no"
    return value
