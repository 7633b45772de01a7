"""Builders of small test maps, from ASCII art or boxes, and of trips on them.

    world = build_hex_map('''
        A . f f B
         . . ~ . .
    ''', A={"kind": "town"})
    world = add_line(world, "road", "A", "B")
    assert plan_itinerary(world, "A", "B").travel_hours == pytest.approx(9)

A *location* is a place's name, a hex label such as "0301" (column 3, row 1), or a point.
"""

from dataclasses import replace

import numpy as np

from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.party import DEFAULT_PARTY
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region
from planner.model.trip import Conditions, Trip, Waypoint
from planner.planning.trip_planner import TripPlanner

PLANNER = TripPlanner()  # shared by all tests, as the service shares one among requests
plan_trip = PLANNER.plan_trip

DANGER_FACTOR = 10

# The default party walks plains at 2 mph, forest at 1 and mountains at 1/2 in Legends. A _ is a hole in the map.
LEGEND = {
    ".": Terrain("plains"),
    "!": Terrain("plains"),  # with DANGER_FACTOR
    "f": Terrain("forest"),
    "h": Terrain("hills"),
    "m": Terrain("mountains"),
    "s": Terrain("swamp"),
    "^": Terrain("peaks"),
    "~": Terrain("ocean"),
    "#": Terrain(blocked=True),
    **{str(te): Terrain(te=te) for te in range(6)},
}


def build_hex_map(ascii_art, *, layout="even-r", scale=6, **place_fields):
    """Build a hex map from the symbols of `LEGEND`. A capital letter is a landmark of that name, on plains.

    A keyword named after a letter sets fields of its `Place`; the field `on` is the symbol of its terrain.
    Spaces are ignored. The first row is left of the second, so indent every second row by one space.
    """
    rows = [row.replace(" ", "") for row in ascii_art.strip().splitlines()]
    grid = HexGrid(layout, len(rows[0]), len(rows))
    terrains = tuple(dict.fromkeys(LEGEND.values()))
    symbols, places = list("".join(rows)), []
    for cell, symbol in enumerate(symbols):
        if symbol.isupper():
            fields = dict(place_fields.get(symbol, {}))
            symbols[cell] = fields.pop("on", ".")
            places.append(Place(symbol, grid.get_centre(cell), **fields))
    tiles = np.array(
        [NO_TERRAIN if symbol == "_" else terrains.index(LEGEND[symbol]) for symbol in symbols], dtype=np.int16
    )
    danger = np.where(np.array(symbols) == "!", DANGER_FACTOR, 1.0)
    shape = grid.rows, grid.columns
    return Map(
        HexTerrainLayer(grid, terrains, tiles.reshape(shape), danger.reshape(shape)), scale, places=tuple(places)
    )


def build_box_map(*boxes, scale=1, **place_specs):
    """Each box is (symbol, left, top, right, bottom), and covers earlier ones. A place is a point or (point, dict)."""
    regions = tuple(
        Region(
            ((left, top), (right, top), (right, bottom), (left, bottom)),
            LEGEND[symbol],
            danger=DANGER_FACTOR if symbol == "!" else 1,
        )
        for symbol, left, top, right, bottom in boxes
    )
    places = tuple(
        Place(name, spec[0], **spec[1]) if isinstance(spec[1], dict) else Place(name, spec)
        for name, spec in place_specs.items()
    )
    return Map(PolygonTerrainLayer(regions), scale, places=places)


def resolve_point(world, location):
    return world.resolve_point(location) if isinstance(location, str) else location


def add_line(world, kind, *locations, **fields):
    line = LineFeature(kind, tuple(resolve_point(world, location) for location in locations), **fields)
    return replace(world, lines=(*world.lines, line))


def add_shortcut(world, kind, start, end, **fields):
    shortcut = Shortcut(kind, resolve_point(world, start), resolve_point(world, end), **fields)
    return replace(world, shortcuts=(*world.shortcuts, shortcut))


def build_trip(world, *locations, by="ground", drawn=False, **fields):
    """A location may be a `Waypoint`. `by` lists the transports, as in "ground,ship"; `fields` are those of `Trip`."""
    waypoints = tuple(
        location if isinstance(location, Waypoint) else Waypoint(resolve_point(world, location), drawn)
        for location in locations
    )
    conditions = replace(fields.pop("conditions", Conditions()), transports=tuple(by.split(",")))
    return Trip(waypoints, conditions=conditions, **fields)


def plan_itinerary(world, *locations, rules="legends", party=DEFAULT_PARTY, **fields):
    """Plan `build_trip(world, *locations, **fields)`, and return its itinerary."""
    return PLANNER.plan_itinerary(Campaign(world, rules, (party,)), build_trip(world, *locations, **fields))
