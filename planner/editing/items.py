"""Hit testing of map items, and adding, changing and removing them."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import count
from typing import Literal, NamedTuple

import numpy as np
import shapely

from planner.editing.hexes import HexProperties, get_hex_properties, set_hex_properties
from planner.editing.regions import find_regions_at, get_polygon_layer, set_regions
from planner.model.base import Bounds, Point
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.hexgrid import OFF_GRID
from planner.model.map import Map
from planner.model.names import fold_case
from planner.model.party import Vehicle
from planner.model.terrain_layers import PolygonTerrainLayer, Region

type ItemGroup = Literal["places", "shortcuts", "lines", "regions", "hexes"]
type Item = Place | LineFeature | Shortcut | Region | HexProperties

_GROUP_BY_TYPE: dict[type, ItemGroup] = {Place: "places", Shortcut: "shortcuts", LineFeature: "lines"}
_PLACE_HIT_FACTOR = 1.5  # places are drawn larger than lines


class ItemRef(NamedTuple):
    """Identifies an item by position. It is invalid once an item of its group is added or removed."""

    group: ItemGroup
    item_index: int  # the index in the group; for a hex, the cell


def get_items(world: Map, group: ItemGroup) -> tuple[Item, ...]:
    if group == "regions":
        return world.terrain_layer.regions if isinstance(world.terrain_layer, PolygonTerrainLayer) else ()
    items: tuple[Item, ...] = getattr(world, group)
    return items


def get_item(world: Map, ref: ItemRef) -> Item:
    if ref.group == "hexes":
        return get_hex_properties(world, ref.item_index)
    return get_items(world, ref.group)[ref.item_index]


def find_items_at(world: Map, point: Point, tolerance: float) -> list[ItemRef]:
    """Return the items within `tolerance` of `point`, in stacking order from the top, then by distance."""
    query_point = shapely.Point(point)
    refs = []
    for group, index, radius in _build_spatial_indexes(world, tolerance):
        nearby = index.query(query_point, "dwithin", distance=radius)
        order = np.lexsort((-nearby, shapely.distance(query_point, index.geometries[nearby])))
        refs += [ItemRef(group, item_index) for item_index in nearby[order].tolist()]
    if not world.grid:
        return refs + [ItemRef("regions", item_index) for item_index in find_regions_at(world, point)]
    cell = world.grid.find_cell(point)
    return refs if cell == OFF_GRID else [*refs, ItemRef("hexes", cell)]


def find_items_within(world: Map, bounds: Bounds) -> list[ItemRef]:
    """Return the features and regions that lie wholly inside `bounds`."""
    indexes = [(group, index) for group, index, _ in _build_spatial_indexes(world, 0)]
    if not world.grid:
        indexes.append(("regions", get_polygon_layer(world).index))
    box = shapely.box(*bounds)
    return [
        ItemRef(group, item_index)
        for group, index in indexes
        for item_index in sorted(index.query(box, "covers").tolist())
    ]


def add_item(world: Map, item: Place | LineFeature | Shortcut) -> tuple[Map, ItemRef]:
    group = _GROUP_BY_TYPE[type(item)]
    items = get_items(world, group)
    return _set_items(world, group, [*items, item]), ItemRef(group, len(items))


def replace_items(world: Map, changes: Mapping[ItemRef, Item | None]) -> Map:
    """Replace the item at each reference in `changes`. A value of None removes the item."""
    for group in {ref.group for ref in changes} - {"hexes"}:
        items: list[Item | None] = list(get_items(world, group))
        for ref in filter(lambda ref: ref.group == group, changes):
            items[ref.item_index] = changes[ref]
        world = _set_items(world, group, filter(None, items))
    for ref, properties in changes.items():
        if isinstance(properties, HexProperties):
            world = set_hex_properties(world, ref.item_index, properties)
    return world


def update_item(campaign: Campaign, ref: ItemRef, item: Item) -> Campaign:
    """Replace one item. Renaming a place also updates the vehicles that wait at it."""
    old_item = get_item(campaign.map, ref)
    if isinstance(old_item, Place) and isinstance(item, Place) and item.name != old_item.name:
        campaign = _rename_vehicle_location(campaign, old_item, item.name)
    return replace(campaign, map=replace_items(campaign.map, {ref: item}))


def generate_place_name(world: Map, prefix: str) -> str:
    """Return `prefix` with the lowest number that gives an unused place name."""
    used_names = {fold_case(place.name) for place in world.places}
    return next(name for number in count(1) if fold_case(name := f"{prefix} {number}") not in used_names)


def _rename_vehicle_location(campaign: Campaign, place: Place, name: str) -> Campaign:
    """Set the location of every vehicle that waits at `place` to `name`."""

    def update_vehicle(vehicle: Vehicle) -> Vehicle:
        is_at_place = place in campaign.map.find_places_by_name(vehicle.at or "")
        return replace(vehicle, at=name) if is_at_place else vehicle

    parties = (replace(party, vehicles=tuple(map(update_vehicle, party.vehicles))) for party in campaign.parties)
    return replace(campaign, parties=tuple(parties))


def _build_spatial_indexes(world: Map, tolerance: float) -> list[tuple[ItemGroup, shapely.STRtree, float]]:
    """Return each feature group with its spatial index and its hit radius."""
    shortcuts = shapely.STRtree([shortcut.shape for shortcut in world.shortcuts])
    return [
        ("places", world.place_index, _PLACE_HIT_FACTOR * tolerance),
        ("shortcuts", shortcuts, tolerance),
        ("lines", world.line_index, tolerance),
    ]


def _set_items(world: Map, group: ItemGroup, items: Iterable[Item]) -> Map:
    if group == "regions":
        return set_regions(world, [item for item in items if isinstance(item, Region)])
    return replace(world, **{group: tuple(items)})  # type: ignore[arg-type]
