"""Edits of the map along a trip's line: the road and terrain of a stretch, voyages, and the names of stops."""

import re
from dataclasses import replace
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.editing.hexes import paint_hexes
from planner.editing.items import ItemRef, add_item, generate_place_name, replace_items, update_item
from planner.editing.lines import add_line
from planner.editing.regions import get_polygon_layer, paint_area
from planner.editing.shapes import Path, to_path
from planner.editing.trip_path import Stretch, TripPath
from planner.editing.waypoints import remove_waypoint
from planner.errors import InvalidInputError
from planner.model.background_image import DEFAULT_BACKGROUND_TERRAIN
from planner.model.base import Point
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, LineKind, Place, PlaceKind
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer, Region
from planner.model.trip import Trip

type StretchValue = Terrain | Literal["road", "trail", "no road"]

_LANDING_PREFIX = "Landing"
_TAPER_SLOPE = 0.5  # the half-width that a corridor gains per unit of distance from its tip
_NOTCH_SLOPE = 0.05
_NOTCH_HALF_WIDTHS = 8  # the length of a notch
_MIN_OVERLAP_TOLERANCES = 20  # a road that shares less than this with a stretch only crosses it


def mark_stretch(
    path: TripPath, stretch: Stretch, value: StretchValue, half_width: float, other_trips: tuple[Trip, ...] = ()
) -> TripPath:
    """Record `value` on the map along `stretch`, and return the path of the updated map and trip.

    Without hexes, terrain is painted in a corridor of `half_width` map units. A stretch over water becomes a leg of its
    own between two ports. A generated landing that is no longer needed is removed, unless `other_trips` stop there.
    """
    points = path.get_points(stretch)
    if len(points) < 2:
        raise InvalidInputError("That stretch has no length. Drag further along the line.")
    if isinstance(value, Terrain):
        path = _paint_terrain(_draw_found_legs(path, stretch), stretch, value, half_width)
        if value.is_water:
            path = replace(path, world=_set_road(path, points, None))
    elif value == "no road":
        return replace(path, world=_set_road(path, points, None))
    else:
        picture = path.world.picture
        if picture and any(stretch.overlaps(water) for water in path.find_water_stretches()):
            path = _paint_terrain(path, stretch, _get_default_land(path.world), half_width, only_water=True)
        path = replace(path, world=_set_road(path, points, value))
        if not picture:  # on a finished map, a road over water is a bridge
            return path
    return _update_voyages(path, stretch, half_width, other_trips)


def split_at_ports(path: TripPath) -> Trip:
    """Return the trip with a leg by ship wherever a drawn leg runs over water from one port to another."""
    for voyage in _find_voyages(path) if path.length else ():
        places = [_find_place(path, offset) for offset in voyage]
        if all(place and place.port for place in places) and _is_drawn(path, voyage):
            path = _add_voyage(path, voyage)
    return path.trip


def name_place(campaign: Campaign, point: Point, name: str, kind: PlaceKind) -> Campaign:
    """Set the name and kind of the place at `point`, creating it if there is none."""
    world = campaign.map
    if place := world.find_place_at(point):
        renamed = replace(place, name=name, kind=kind)
        return campaign if renamed == place else update_item(campaign, _get_ref(world, place), renamed)
    return replace(campaign, map=add_item(world, Place(name, point, kind))[0])


def has_gm_properties(region: Region) -> bool:
    """Return whether the GM has set anything on `region` besides its terrain."""
    return bool(region.name or region.notes or region.secret or region.danger != 1)


def _get_ref(world: Map, place: Place) -> ItemRef:
    return ItemRef("places", world.places.index(place))


def _get_default_land(world: Map) -> Terrain:
    terrain = world.picture and world.picture.background_terrain
    return terrain if terrain and not terrain.is_water else DEFAULT_BACKGROUND_TERRAIN


def _draw_found_legs(path: TripPath, stretch: Stretch) -> TripPath:
    """Convert the found legs under `stretch` to drawn legs. Otherwise the router would avoid slow terrain."""
    waypoints = [*path.trip.waypoints]
    for index, waypoint in enumerate(waypoints[1:], 1):
        is_drawable = not path.found_legs or path.found_legs[index - 1].is_drawable
        if not waypoint.drawn and is_drawable and stretch.overlaps(path.get_leg(index), -path.tolerance):
            waypoints[index] = path.build_drawn_waypoint(waypoint, path.get_leg(index))
    return replace(path, trip=replace(path.trip, waypoints=tuple(waypoints)))


# Terrain and roads


def _paint_terrain(
    path: TripPath, stretch: Stretch, terrain: Terrain, half_width: float, *, only_water: bool = False
) -> TripPath:
    """Paint `terrain` along `stretch`. Water stops short of each place, and of land at either end."""
    world, probe = path.world, 1 if path.world.grid else 3 * path.tolerance
    place_offsets = [
        offset
        for offset in path.stop_offsets
        if terrain.is_water and (place := _find_place(path, offset)) and not _is_generated_landing(place)
    ]

    def is_shore(offset: float, direction: int) -> bool:
        beyond = offset + direction * probe
        is_place = any(abs(offset - place_offset) <= 2 * path.tolerance for place_offset in place_offsets)
        is_water_beyond = -path.tolerance <= beyond <= path.length + path.tolerance and path.is_water_at(beyond)
        return is_place or is_water_beyond != terrain.is_water

    def is_paintable(old_terrain: Terrain | None) -> bool:
        return old_terrain is not None and old_terrain.is_water

    cuts = [offset for offset in place_offsets if stretch.start + probe / 2 < offset < stretch.end - probe / 2]
    terrain_filter = is_paintable if only_water else None
    for start, end in pairwise([stretch.start, *cuts, stretch.end]):
        part, shores = Stretch(start, end), (is_shore(start, -1), is_shore(end, 1))
        if not world.grid:
            corridor = _build_corridor(path, part, half_width, shores, is_water=terrain.is_water)
            world = paint_area(world, corridor, terrain, terrain_filter)
            continue
        centres = path.get_points(part)
        if terrain.is_water:
            centres = centres[1 if shores[0] else 0 : -1 if shores[1] else None]
        if not centres:
            raise InvalidInputError("A voyage needs a hex of water between its ports. Drag along a longer stretch.")
        world = _protect_hexes(paint_hexes(world, world.grid.find_cells(centres), terrain, terrain_filter), centres)
    return replace(path, world=world)


def _build_corridor(
    path: TripPath, stretch: Stretch, half_width: float, shores: tuple[bool, bool], *, is_water: bool
) -> BaseGeometry:
    """Return a buffer of `stretch` that tapers to a point at each end that is one of `shores`.

    The tip of a water corridor is the shore nearest to the port, so a ship's berth lies on the line.
    """
    inset = path.tolerance if is_water else 0
    start, end = stretch.start + (inset if shores[0] else 0), stretch.end - (inset if shores[1] else 0)
    tips = [tip for tip, is_shore in zip((start, end), shores, strict=True) if is_shore]
    corridor = _build_tapered_buffer(path, Stretch(start, end), half_width, tips, _TAPER_SLOPE)
    if not is_water:  # a round cap would extend the terrain into the next stretch
        corridor &= shapely.LineString(path.get_points(stretch)).buffer(half_width, cap_style="flat")
    # After a sharp turn, the line stays inside the corridor for some distance. Cut a notch for it.
    for offset, direction, is_shore in zip(stretch, (-1, 1), shores, strict=True):
        if (is_shore or not is_water) and 0 < offset < path.length:
            reach = direction * _NOTCH_HALF_WIDTHS * half_width
            outer, inner = (
                _build_tapered_buffer(path, Stretch(*sorted((offset, far))), half_width, [offset], _NOTCH_SLOPE)
                for far in (offset + reach, offset - reach)
            )
            corridor -= outer - inner
    return corridor


def _build_tapered_buffer(
    path: TripPath, stretch: Stretch, half_width: float, tips: list[float], slope: float
) -> BaseGeometry:
    """Sweep a disc along `stretch`. Its radius is `slope` times the distance from `tips`, up to `half_width`."""
    (start, end), taper_length = stretch, half_width / slope
    candidates = np.concatenate([path.offsets, stretch, [start + taper_length, (start + end) / 2, end - taper_length]])
    offsets = np.unique(candidates.clip(start, end))
    radii = np.full(len(offsets), float(half_width))
    for tip in tips:
        radii = np.minimum(radii, np.abs(offsets - tip) * slope)
    centres = np.asarray(shapely.points(path.interpolate_points(offsets)))
    discs = np.where(radii > 0, shapely.buffer(centres, radii, quad_segs=3), centres)
    hulls = shapely.convex_hull(shapely.geometrycollections(np.column_stack([discs[:-1], discs[1:]])))
    return shapely.union_all(hulls)


def _protect_hexes(world: Map, centres: Path) -> Map:
    """Clear the prediction for the hexes at `centres`, so that they count as manual edits even if it was right."""
    if not (world.picture and isinstance(prediction := world.picture.predicted_layer, HexTerrainLayer)):
        return world
    cleared = paint_hexes(replace(world, terrain_layer=prediction), prediction.grid.find_cells(centres), None)
    return replace(world, picture=replace(world.picture, predicted_layer=cleared.terrain_layer))


def _protect_shore(world: Map, point: Point, radius: float) -> Map:
    """Turn the land around a port into a manual edit, so that a later classification does not flood it."""
    terrain = world.get_terrain(point)
    if not (world.picture and terrain) or terrain.is_water:
        return world
    if world.grid:
        return _protect_hexes(world, (point,))
    disc, layer = shapely.Point(point).buffer(radius, quad_segs=3), get_polygon_layer(world)
    if any(has_gm_properties(layer.regions[index]) for index in layer.index.query(disc, "intersects")):
        return world  # a plain copy would hide the region's properties, or disclose a GM-only terrain
    return paint_area(world, disc, terrain, lambda old: old == terrain)


def _set_road(path: TripPath, points: Path, kind: LineKind | None) -> Map:
    """Make `points` a road of `kind`, or no road. A road that is already there keeps its name, notes and secrecy."""
    shape, tolerance = shapely.LineString(points), path.tolerance
    corridor, min_length = shape.buffer(tolerance, cap_style="flat"), _MIN_OVERLAP_TOLERANCES * tolerance

    def split_parts(geometry: BaseGeometry) -> list[Path]:
        parts = shapely.get_parts(shapely.line_merge(geometry, directed=True))
        return [to_path(part.coords) for part in parts if part.length > tolerance]

    lines: list[LineFeature] = []
    uncovered: BaseGeometry = shape
    for line in path.world.lines:
        is_along = line.is_road and line.shape.intersection(corridor).length > min_length
        if is_along:
            uncovered -= line.shape.buffer(tolerance, cap_style="flat")
        if not is_along or line.kind == kind:
            lines.append(line)
            continue
        lines += (replace(line, points=part) for part in split_parts(line.shape - corridor))
        if kind:
            lines += (replace(line, kind=kind, te=None, points=part) for part in split_parts(line.shape & corridor))
    world = path.world if tuple(lines) == path.world.lines else replace(path.world, lines=tuple(lines))
    if kind:
        for part in split_parts(uncovered):
            world = add_line(world, LineFeature(kind, part))[0]
    return world


# Voyages


def _find_voyages(path: TripPath) -> list[Stretch]:
    """Return each stretch over water, extended to the land at both ends."""
    margin = 0.5 if path.world.grid else path.tolerance
    return [
        Stretch(
            path.snap_offset(max(water.start - margin, 0), path.tolerance / 2),
            path.snap_offset(min(water.end + margin, path.length), path.tolerance / 2),
        )
        for water in path.find_water_stretches()
    ]


def _find_place(path: TripPath, offset: float) -> Place | None:
    return path.world.find_place_at(path.get_point(offset), None if path.world.grid else 3 * path.tolerance)


def _is_generated_landing(place: Place) -> bool:
    """Return whether `place` is a port that `_update_voyages` created and that the GM has not changed."""
    return bool(re.fullmatch(rf"{_LANDING_PREFIX} \d+", place.name)) and place == Place(
        place.name, place.point, port=True
    )


def _is_drawn(path: TripPath, stretch: Stretch) -> bool:
    return all(
        waypoint.drawn
        for index, waypoint in enumerate(path.trip.waypoints[1:], 1)
        if stretch.overlaps(path.get_leg(index), -2 * path.tolerance)
    )


def _replace_trip(path: TripPath, trip: Trip, index: int) -> TripPath:
    """Return the path of `trip`, in which waypoint `index` of a drawn leg may have been inserted or removed."""
    found_legs = [*path.found_legs]
    if found_legs and len(trip.waypoints) > len(path.trip.waypoints):
        found_legs.insert(index - 1, found_legs[index - 1])
    elif found_legs and len(trip.waypoints) < len(path.trip.waypoints):
        del found_legs[index - 1]
    return replace(path, trip=trip, found_legs=found_legs)


def _add_voyage(path: TripPath, voyage: Stretch) -> TripPath:
    """Split the trip at both ends of `voyage`, because a drawn leg has one mode, and allow travel by ship."""
    for offset in voyage:
        path = _replace_trip(path, path.insert_stop(offset), int(np.searchsorted(path.stop_offsets, offset)))
    waypoints, conditions = [*path.trip.waypoints], path.trip.conditions
    for index in range(1, len(waypoints)):
        if path.world.grid and voyage.overlaps(path.get_leg(index), -path.tolerance):
            waypoints[index] = path.build_drawn_waypoint(waypoints[index], path.get_leg(index))
    if "ship" not in conditions.transports:
        conditions = replace(conditions, transports=(*conditions.transports, "ship"))
    return replace(path, trip=replace(path.trip, waypoints=tuple(waypoints), conditions=conditions))


def _update_voyages(path: TripPath, stretch: Stretch, half_width: float, other_trips: tuple[Trip, ...]) -> TripPath:
    """Give the voyages that touch `stretch` their ports, and remove the landings there that no voyage needs."""
    margin = 1.5 if path.world.grid else 4 * path.tolerance
    voyages = _find_voyages(path)
    for index in reversed(range(len(path.trip.waypoints))):
        offset = path.stop_offsets[index]
        is_needed = any(abs(offset - end) <= 2 * path.tolerance for voyage in voyages for end in voyage)
        if stretch.overlaps(Stretch(offset, offset), margin) and not is_needed:
            path = _remove_landing(path, index, other_trips)
    for voyage in voyages:
        if voyage.overlaps(stretch, margin) and _is_drawn(path, voyage):
            path = _add_voyage(path, voyage)
            for offset in voyage:
                path = replace(path, world=_add_port(path, offset, 2 * half_width))
    return path


def _add_port(path: TripPath, offset: float, shore_radius: float) -> Map:
    """Make the place at `offset` a port, or else create a landing there. A trip may start or end afloat."""
    world, point = path.world, path.get_point(offset)
    if place := _find_place(path, offset):
        if place.port:
            return world
        world = replace_items(world, {_get_ref(world, place): replace(place, port=True)})
    elif not path.is_water_at(offset):
        world = add_item(world, Place(generate_place_name(world, _LANDING_PREFIX), point, port=True))[0]
    return _protect_shore(world, point, shore_radius)


def _remove_landing(path: TripPath, index: int, other_trips: tuple[Trip, ...]) -> TripPath:
    """Remove the generated landing at waypoint `index`, if any, and the waypoint if it only divides a drawn leg."""
    world, waypoints = path.world, path.trip.waypoints
    place = _find_place(path, path.stop_offsets[index])
    if not (place and _is_generated_landing(place)):
        return path
    if all(world.find_place_at(stop.point) != place for trip in other_trips for stop in trip.waypoints):
        path = replace(path, world=replace_items(world, {_get_ref(world, place): None}))
    if 0 < index < len(waypoints) - 1:
        stop, successor = waypoints[index : index + 2]
        is_plain = (
            replace(successor, point=stop.point, shape_points=stop.shape_points, stay_days=0, stay_hours=0) == stop
        )
        if stop.drawn and is_plain:
            return _replace_trip(path, remove_waypoint(path.trip, index), index)
    return path
