"""Imports a changed map into the campaign that was made from it.

This is a three-way merge of the last import (base), the GM's map (current) and the new import (incoming). Whatever the
GM changed since the last import stays, field by field; everything else follows the file.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from planner.errors import InvalidInputError
from planner.io.importers.feature_merge import Feature, merge_features
from planner.io.importers.parsed_map import format_examples, to_points, transform_features
from planner.model.base import FloatArray, IndexArray, Point
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.hexgrid import MAX_HEXES, OFF_GRID, HexGrid
from planner.model.map import ImportBaseline, Map
from planner.model.party import Party
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region
from planner.model.trip import Trip


@dataclass(frozen=True)
class MapMerge:
    map: Map
    place_successors: dict[Place, Place]
    warnings: list[str]


def reimport(campaign: Campaign, incoming: Map) -> Campaign:
    """Merge `incoming` into the campaign's map. Stops and vehicles follow the places that moved or were renamed."""
    current = campaign.map
    merge = merge_maps(current, incoming)

    def relocate(point: Point) -> Point:
        place = current.find_place_at(point)
        if place and (successor := merge.place_successors.get(place)) and successor.point != place.point:
            return merge.map.snap(successor.point)
        return to_points(_convert_layout(current, incoming, np.array([point])))[0]

    def rename(place_name: str) -> str:
        for place in current.find_places_by_name(place_name):
            if (successor := merge.place_successors.get(place)) and successor.name != place.name:
                return successor.name
        return place_name

    return replace(
        campaign,
        map=merge.map,
        trips=tuple(_relocate_waypoints(trip, relocate) for trip in campaign.trips),
        parties=tuple(_rename_vehicle_locations(party, rename) for party in campaign.parties),
    )


def merge_maps(current: Map, incoming: Map) -> MapMerge:
    if (current.terrain_layer.kind, current.y_up) != (incoming.terrain_layer.kind, incoming.y_up):
        raise InvalidInputError(
            f"{incoming.name} measures positions differently from this campaign's map, so trips would not line up. "
            "Choose the same kind of file as before, or open it as a new campaign."
        )
    base = current.import_baseline or ImportBaseline(current.terrain_layer, current.scale, (), (), (), ())
    convert = partial(_convert_layout, current, incoming)
    base_places, base_lines, base_shortcuts = transform_features(base.places, base.lines, base.shortcuts, convert)
    current_places, current_lines, current_shortcuts = transform_features(
        current.places, current.lines, current.shortcuts, convert
    )
    places = merge_features(base_places, current_places, incoming.places)
    lines = merge_features(base_lines, current_lines, incoming.lines)
    shortcuts = merge_features(base_shortcuts, current_shortcuts, incoming.shortcuts)
    newly_hidden: list[Feature] = [*places.newly_hidden, *lines.newly_hidden, *shortcuts.newly_hidden]

    layer = incoming.terrain_layer
    match base.terrain_layer, current.terrain_layer, layer:
        case HexTerrainLayer() as base_layer, HexTerrainLayer() as current_layer, HexTerrainLayer() as incoming_layer:
            layer = _merge_hex_layers(base_layer, current_layer, incoming_layer)
        case PolygonTerrainLayer(base_regions), PolygonTerrainLayer(current_regions), PolygonTerrainLayer(new_regions):
            regions = merge_features(base_regions, current_regions, new_regions)
            layer = PolygonTerrainLayer(regions.features)
            newly_hidden += regions.newly_hidden

    merged_map = replace(
        incoming,
        name=current.name,
        picture=current.picture,
        palette=current.palette,
        scale=current.scale if incoming.scale == base.scale else incoming.scale,
        terrain_layer=layer,
        places=places.features,
        lines=lines.features,
        shortcuts=shortcuts.features,
        realms=incoming.realms or current.realms,  # most formats cannot hold realms
    )
    labels = [feature.name if isinstance(feature, Region) else feature.label for feature in newly_hidden]
    description = "New or changed features kept from the players, since they may be ones that you hid"
    return MapMerge(
        merged_map,
        {current.places[index]: successor for index, successor in places.successors.items()},
        [format_examples(description, labels)] if labels else [],
    )


def _convert_layout(current: Map, incoming: Map, points: FloatArray) -> FloatArray:
    """If the layout has changed, move each point to the hex of the same number."""
    if current.grid and incoming.grid and current.grid.layout != incoming.grid.layout:
        return incoming.grid.offset_to_centres(*current.grid.points_to_offset(points))
    return points


def _relocate_waypoints(trip: Trip, relocate: Callable[[Point], Point]) -> Trip:
    waypoints = [
        replace(waypoint, point=relocate(waypoint.point), shape_points=tuple(map(relocate, waypoint.shape_points)))
        for waypoint in trip.waypoints
    ]
    return replace(trip, waypoints=tuple(waypoints))


def _rename_vehicle_locations(party: Party, rename: Callable[[str], str]) -> Party:
    vehicles = [replace(vehicle, at=rename(vehicle.at)) if vehicle.at else vehicle for vehicle in party.vehicles]
    return replace(party, vehicles=tuple(vehicles))


def _merge_hex_layers(base: HexTerrainLayer, current: HexTerrainLayer, incoming: HexTerrainLayer) -> HexTerrainLayer:
    """Take each hex's terrain, danger, note and secrecy from `current` if it differs from `base`, else `incoming`."""
    terrains = list(dict.fromkeys(incoming.terrains + current.terrains + base.terrains))
    palette = {terrain: index for index, terrain in enumerate(terrains)}
    (base_tiles, _), (current_tiles, _) = (_resample_layer(layer, current.grid, palette) for layer in (base, current))
    painted_cells = np.flatnonzero((current_tiles != base_tiles) & (current_tiles != NO_TERRAIN))
    grid = _expand_grid(incoming.grid, *current.grid.get_offset_coordinates(painted_cells))
    versions = zip(*(_resample_layer(layer, grid, palette) for layer in (base, current, incoming)), strict=True)
    tiles, danger = (
        np.where(current_values != base_values, current_values, incoming_values).reshape(grid.rows, -1)
        for base_values, current_values, incoming_values in versions
    )
    used_tiles = np.unique(tiles[tiles != NO_TERRAIN])
    tiles = np.where(tiles == NO_TERRAIN, NO_TERRAIN, np.searchsorted(used_tiles, tiles)).astype(np.int16)

    base_notes, current_notes, incoming_notes = (
        {(column, row): note for column, row, note in layer.notes} for layer in (base, current, incoming)
    )
    edited_hexes = [hex_ for hex_ in base_notes | current_notes if current_notes.get(hex_) != base_notes.get(hex_)]
    notes = incoming_notes | {hex_: current_notes.get(hex_, "") for hex_ in edited_hexes}
    revealed, hidden = set(base.secret) - set(current.secret), set(current.secret) - set(base.secret)
    return HexTerrainLayer(
        grid if current.grid.numbering == base.grid.numbering else replace(grid, numbering=current.grid.numbering),
        tuple(terrains[tile] for tile in used_tiles),
        tiles,
        danger,
        tuple((*hex_, note) for hex_, note in notes.items() if note),
        tuple(sorted(set(incoming.secret) - revealed | hidden)),
    )


def _resample_layer(
    layer: HexTerrainLayer, grid: HexGrid, palette: dict[Terrain, int]
) -> tuple[IndexArray, FloatArray]:
    """Return the index in `palette` and the danger that `layer` has at each hex of `grid`."""
    cells = layer.grid.get_cells(*grid.get_offset_coordinates(np.arange(grid.size)))
    tiles = np.array([*(palette[terrain] for terrain in layer.terrains), NO_TERRAIN])[layer.tiles.ravel()[cells]]
    return np.where(cells == OFF_GRID, NO_TERRAIN, tiles), np.where(cells == OFF_GRID, 1, layer.danger.ravel()[cells])


def _expand_grid(grid: HexGrid, columns: IndexArray, rows: IndexArray) -> HexGrid:
    """Return the smallest grid that holds `grid` and the given hexes."""
    corner_columns, corner_rows = grid.get_offset_coordinates([0, grid.size - 1])
    columns, rows = np.append(columns, corner_columns), np.append(rows, corner_rows)
    column_count, row_count = int(np.ptp(columns)) + 1, int(np.ptp(rows)) + 1
    if column_count * row_count > MAX_HEXES:
        raise InvalidInputError("That map's hex numbers are far from this campaign's. Open it as a new campaign.")
    return replace(
        grid, columns=column_count, rows=row_count, first_column=int(columns.min()), first_row=int(rows.min())
    )
