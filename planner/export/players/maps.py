"""Redacts a map: removes GM-only features, undiscovered places and unknown land."""

from collections.abc import Iterator
from dataclasses import replace
from functools import lru_cache
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place
from planner.model.fog_of_war import compute_known_area, to_rings, union_hexagons
from planner.model.map import Map
from planner.model.realms import Realm
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region, TerrainLayer
from planner.model.trip import Trip, Waypoint

type VisibleArea = BaseGeometry | None  # None is the whole map
type PlaceVisibility = Literal["known", "stop", "undiscovered", "unknown land", "GM only"]

_SECRET_HEX_SCALE = 1.003  # above the scale of revealed hexes, so that subtraction leaves no sliver
_MIN_ENCLOSED_FRACTION = 0.5  # of a gap's perimeter; a gap with less land around it is beyond the edge of the map
_BORDER_TOLERANCE_FRACTION = 1e-4  # of a gap's perimeter; imported neighbours rarely share exact vertices


def redact_map(campaign: Campaign, trip: Trip | None = None) -> Map:
    """Return the map that the players may see. The undiscovered stops of `trip` are on it."""
    return _build_public_map(remove_hidden_features(campaign.map, trip), compute_shown_area(campaign))


def compute_shown_area(campaign: Campaign) -> VisibleArea:
    """Return the land that neither the fog of war nor GM-only hexes hide."""
    world, fog = campaign.map, campaign.fog_of_war
    known_area = compute_known_area(world, fog, campaign.trips) if fog.hides_rest else None
    return _subtract_secret_hexes(world.terrain_layer, known_area)


def remove_hidden_features(world: Map, trip: Trip | None = None) -> Map:
    """Return the map that the players' route is planned on; the same object if it hides nothing."""
    return _remove_hidden_features(world, find_undiscovered_stops(world, trip))


def classify_places(campaign: Campaign, trip: Trip | None = None) -> list[PlaceVisibility]:
    """Return the visibility of each of the map's places. `players_map` keeps those that are "known" or "stop"."""
    world, area = campaign.map, compute_shown_area(campaign)
    stops = find_undiscovered_stops(world, trip)
    in_area = np.ones(len(world.places), bool) if area is None else shapely.intersects_xy(area, world.place_points)

    def classify_place(place: Place, is_in_area: bool) -> PlaceVisibility:
        if place.secret:
            return "GM only"
        if not (place.discovered or place in stops):
            return "undiscovered"
        if not is_in_area:
            return "unknown land"
        return "known" if place.discovered else "stop"

    return list(map(classify_place, world.places, in_area.tolist(), strict=True))


def get_chosen_stops(trip: Trip) -> tuple[Waypoint, ...]:
    """Return the origin and the remaining stops. In play, `waypoints[0]` is only the party's current position."""
    if not trip.original_waypoints:
        return trip.waypoints
    return trip.original_waypoints[0], *(trip.waypoints[1:] or trip.waypoints)


def find_undiscovered_stops(world: Map, trip: Trip | None) -> frozenset[Place]:
    """Return the undiscovered places that `trip` reveals: at most one per stop, and none in a known place's hex."""
    stops = set()
    for waypoint in _get_revealing_stops(trip) if trip else ():
        place = world.find_place_at(waypoint.point)
        if place and not (place.discovered or place.secret) and not has_known_place_at(world, place.point):
            stops.add(place)
    return frozenset(stops)


def _get_revealing_stops(trip: Trip) -> tuple[Waypoint, ...]:
    """Return the chosen stops but for the end of a free move and a lost party's position, where nobody has been yet."""
    stops, session = get_chosen_stops(trip), trip.play
    origin = () if trip.inherited_state and trip.inherited_state.disorientation else stops[:1]
    if session and session.is_mid_move:
        return *origin, *stops[2:]
    if session and session.state.disorientation:
        return *origin, *(stop for stop in stops[1:] if stop.point != trip.waypoints[0].point)
    return *origin, *stops[1:]


def has_known_place_at(world: Map, point: Point) -> bool:
    """Return whether a known place is exactly at `point` or, on a hex map, in its hex."""
    indices = world.place_index.query(shapely.Point(world.snap(point)), "dwithin", distance=world.epsilon)
    return any(world.places[index].is_known for index in indices)


def get_secret_regions(world: Map) -> list[Region]:
    layer = world.terrain_layer
    return [region for region in layer.regions if region.secret] if isinstance(layer, PolygonTerrainLayer) else []


def contains_points(area: VisibleArea, *points: Point) -> bool:
    return area is None or all(shapely.intersects_xy(area, *point) for point in points)


def redact_place(place: Place) -> Place:
    return replace(place, notes="", patrol_miles=None, discovered=True)


@lru_cache(maxsize=3)
def _remove_hidden_features(world: Map, revealed_places: frozenset[Place]) -> Map:
    places = tuple(
        place if place.is_known else replace(place, discovered=True)
        for place in world.places
        if place.is_known or place in revealed_places
    )
    lines = tuple(line for line in world.lines if not line.secret)
    shortcuts = tuple(shortcut for shortcut in world.shortcuts if not shortcut.secret)
    layer = _remove_secret_regions(world.terrain_layer)
    if (places, lines, shortcuts, layer) == (world.places, world.lines, world.shortcuts, world.terrain_layer):
        return world
    return replace(world, terrain_layer=layer, places=places, lines=lines, shortcuts=shortcuts)


@lru_cache(maxsize=2)
def _remove_secret_regions(layer: TerrainLayer) -> TerrainLayer:
    """Drop GM-only regions. A hole would show their shape, so it joins the neighbour with the longest border."""
    if isinstance(layer, HexTerrainLayer) or not any(region.secret for region in layer.regions):
        return layer
    ground_by_index: dict[int, BaseGeometry] = {}  # public ground regions near a secret, with the gaps that they fill
    secret_ground = shapely.union_all([region.shape for region in layer.regions if region.secret and region.is_ground])
    for secret_part in shapely.get_parts(secret_ground):
        tolerance = secret_part.length * _BORDER_TOLERANCE_FRACTION
        neighbours = {
            index: layer.regions[index].shape
            for index in sorted(layer.index.query(secret_part, "dwithin", distance=tolerance).tolist())
            if layer.regions[index].is_ground and not layer.regions[index].secret
        }
        for gap in shapely.get_parts(secret_part.difference(shapely.union_all(list(neighbours.values())))):
            if gap.is_empty:
                continue
            padded_gap = gap.buffer(tolerance, join_style="mitre")
            border_lengths = {
                index: padded_gap.boundary.intersection(shape).length for index, shape in neighbours.items()
            }
            if sum(border_lengths.values()) >= _MIN_ENCLOSED_FRACTION * gap.length:
                index = max(border_lengths, key=border_lengths.__getitem__)
                ground_by_index[index] = ground_by_index.get(index, neighbours[index]).union(padded_gap)
    regions: list[Region] = []
    for index, region in enumerate(layer.regions):
        if index in ground_by_index:
            polygons = to_rings(ground_by_index[index])
            regions += (replace(region, outline=outline, holes=tuple(holes)) for outline, *holes in polygons)
        elif not region.secret:
            regions.append(region)
    return PolygonTerrainLayer(tuple(regions))


@lru_cache(maxsize=2)
def _subtract_secret_hexes(layer: TerrainLayer, area: VisibleArea) -> VisibleArea:
    if not (isinstance(layer, HexTerrainLayer) and layer.secret):
        return area
    if area is None:
        area = shapely.box(*layer.bounds).buffer(2)
    centres = layer.grid.offset_to_centres(*np.array(layer.secret).T)
    return area.difference(union_hexagons(layer.grid, centres, _SECRET_HEX_SCALE))


@lru_cache(maxsize=3)
def _build_public_map(world: Map, area: VisibleArea) -> Map:
    """Copy an allowlist of fields, clipped to `area`, so that a field added to `Map` is redacted by default."""
    picture = world.picture if world.picture and world.picture.for_players else None
    places = zip(world.places, world.place_points.tolist(), strict=True)
    return Map(
        _redact_terrain_layer(world.terrain_layer, area),
        world.scale,
        world.name,
        tuple(redact_place(place) for place, point in places if contains_points(area, point)),
        tuple(piece for line in world.lines for piece in _clip_line(line, area)),
        tuple(
            replace(shortcut, notes="")
            for shortcut in world.shortcuts
            if contains_points(area, shortcut.start, shortcut.end)
        ),
        world.y_up,
        is_globe=world.is_globe,
        picture=picture and replace(picture, training_samples=(), predicted_layer=None, land_only=area is not None),
        realms=_clip_realms(world.realms, area),
    )


@lru_cache(maxsize=2)  # revealing a place leaves the terrain as it is
def _redact_terrain_layer(layer: TerrainLayer, area: VisibleArea) -> TerrainLayer:
    if isinstance(layer, HexTerrainLayer):
        return _redact_hexes(layer, area)
    return PolygonTerrainLayer(tuple(_redact_regions(layer, area)))


def _redact_hexes(layer: HexTerrainLayer, area: VisibleArea) -> HexTerrainLayer:
    tiles = layer.tiles.copy()
    if area is not None:
        x, y = layer.grid.get_centres(np.arange(layer.grid.size)).T
        tiles[~shapely.intersects_xy(area, x, y).reshape(tiles.shape)] = NO_TERRAIN
    # The terrain list must not disclose what occurs only in hidden hexes.
    used_indices = np.flatnonzero(np.bincount(tiles[tiles != NO_TERRAIN]))
    new_indices = np.full(len(layer.terrains) + 1, NO_TERRAIN, np.int16)
    new_indices[used_indices] = np.arange(len(used_indices))
    terrains = tuple(layer.terrains[index] for index in used_indices)
    return HexTerrainLayer(layer.grid, terrains, new_indices[tiles], np.ones(tiles.shape))


def _redact_regions(layer: PolygonTerrainLayer, area: VisibleArea) -> Iterator[Region]:
    indices = range(len(layer.regions)) if area is None else sorted(layer.index.query(area, "intersects"))
    for region in (layer.regions[index] for index in indices):
        if region.terrain:  # a region without terrain only sets danger
            polygons = ((region.outline, *region.holes),) if area is None else to_rings(region.shape.intersection(area))
            yield from (Region(outline, region.terrain, tuple(holes), name=region.name) for outline, *holes in polygons)


@lru_cache(maxsize=2)
def _clip_realms(realms: tuple[Realm, ...], area: VisibleArea) -> tuple[Realm, ...]:
    """Return the parts of `realms` within `area`. A realm that is wholly outside it is omitted, name included."""
    if area is None:
        return realms
    clipped = (replace(realm, polygons=to_rings(realm.shape.intersection(area))) for realm in realms)
    return tuple(realm for realm in clipped if realm.polygons)


def _clip_line(line: LineFeature, area: VisibleArea) -> list[LineFeature]:
    if area is None:
        return [replace(line, notes="")]
    if not area.intersects(line.shape):
        return []
    parts = shapely.get_parts(shapely.line_merge(line.shape.intersection(area), directed=True))
    return [replace(line, points=tuple(part.coords), notes="") for part in parts if part.length]
