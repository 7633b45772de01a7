"""Converts a whole Azgaar world to a ParsedMap."""

import numpy as np
import shapely

from planner.io.importers.azgaar import terms
from planner.io.importers.azgaar.rivers import add_rivers
from planner.io.importers.azgaar.schema import Burg
from planner.io.importers.azgaar.states import build_realm, dissolve_states
from planner.io.importers.azgaar.waterways import split_sea_crossings
from planner.io.importers.azgaar.world import World
from planner.io.importers.distances import convert_to_miles
from planner.io.importers.parsed_map import ParsedMap, ParsedPolygon, create_line_template, to_points
from planner.io.importers.visibility import Visibility
from planner.model.base import Point
from planner.model.features import Place

_CELL_INSET_PIXELS = 0.02
_ROUTE_TOLERANCE_PIXELS = 0.15  # drawn routes are rounded to a tenth of a pixel


def convert_world(world: World) -> ParsedMap:
    settings = world.settings
    parsed = ParsedMap("Azgaar", settings.name, convert_to_miles(settings.units_per_pixel, settings.distance_unit))
    if settings.distance_unit and not parsed.scale:
        parsed.warnings.append(
            f"A pixel is {settings.units_per_pixel:g} {settings.distance_unit[:40]}, which is not a known unit"
        )
    parsed.polygons = list(map(ParsedPolygon, world.shapes, world.tags, strict=True))
    burgs = world.entities.burgs
    for burg in burgs:
        name, notes = world.get_name_and_notes(burg, f"burg{burg.id}")
        kind = terms.classify_burg(burg.population * settings.population_rate * settings.urbanization, burg.group)
        place = Place(name, _locate_burg(world, burg), kind, port=bool(burg.port), notes=notes)
        parsed.add_place(place, Visibility(secret=terms.is_secret(burg.hidden, burg.group), discovered=True))
    burg_points = [place.point for place in parsed.places]
    _add_routes(parsed, world, burg_points)
    add_rivers(parsed, world, {burg.cell: point for burg, point in zip(burgs, burg_points, strict=True)})
    _add_markers(parsed, world)
    _add_realms(parsed, world)
    parsed.warnings += [terms.RELIEF_WARNING, terms.BURG_WARNING, "Provinces, cultures, zones and armies are left out"]
    parsed.warn("Journeys left out", [journey.name for journey in world.entities.journeys])
    return parsed


def _locate_burg(world: World, burg: Burg) -> Point:
    """Return a point just inside the burg's own cell. Azgaar draws a port on either side of the coastline."""
    point, cell_shape = (burg.x, burg.y), world.shapes[burg.cell]
    if burg.port and (water_cells := world.find_open_water(burg.cell)):
        lines_to_water = shapely.shortest_line(shapely.Point(point), world.shapes[water_cells])
        point = to_points(min(lines_to_water, key=lambda line: line.length).coords)[1]
    is_inside = shapely.contains_xy(cell_shape, *point)
    if not is_inside or cell_shape.boundary.distance(shapely.Point(point)) < _CELL_INSET_PIXELS:
        interior = shapely.make_valid(cell_shape).buffer(-_CELL_INSET_PIXELS)
        target = interior or shapely.Point(world.sites[burg.cell])
        point = to_points(shapely.shortest_line(shapely.Point(point), target).coords)[1]
    return point


def _add_routes(parsed: ParsedMap, world: World, burg_points: list[Point]) -> None:
    """A route vertex at a burg moves with the burg."""
    burg_tree = shapely.STRtree([shapely.Point(burg.x, burg.y) for burg in world.entities.burgs])
    new_positions = np.array(burg_points).reshape(-1, 2)
    custom_routes = set()
    for route in world.entities.routes or ():
        points = np.array(route.points, dtype=float).reshape(-1, 2)
        vertex_indexes, burg_indexes = burg_tree.query(
            shapely.points(points), "dwithin", distance=_ROUTE_TOLERANCE_PIXELS
        )
        points[vertex_indexes] = new_positions[burg_indexes]
        name = terms.clean_route_name(route.name)
        secret, line_count = terms.is_secret(route.hidden, route.group), len(parsed.lines)
        parsed.add_line(create_line_template(terms.classify_route(route.group), name, secret=secret), [points])
        if terms.is_custom_route_group(route.group):
            custom_routes |= {line.points for line in parsed.lines[line_count:]}
    split_sea_crossings(parsed, custom_routes)


def _add_markers(parsed: ParsedMap, world: World) -> None:
    burg_names = {place.name.casefold() for place in parsed.places}
    for marker in world.entities.markers:
        name, notes = world.get_name_and_notes(marker, marker.element_id or f"marker{marker.id}")
        type_name = terms.format_marker_type(marker.type)
        name = f"{name} ({type_name.lower()})" if name.casefold() in burg_names else name or type_name
        visibility = Visibility(terms.is_secret(marker.hidden, marker.type))
        parsed.add_place(Place(name, (marker.x, marker.y), notes=notes), visibility)


def _add_realms(parsed: ParsedMap, world: World) -> None:
    states = {state.id: state for state in world.entities.states}
    parsed.realms = [
        build_realm(state_id, area, states[state_id].full_name, states[state_id].name)
        for state_id, area in dissolve_states(world.shapes, world.state_ids).items()
        if state_id in states
    ]
