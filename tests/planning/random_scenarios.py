"""Seeded scenarios for the exhaustive search, and their conversion to the planner's model."""

from itertools import product
from random import Random

import numpy as np

from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.party import DEFAULT_PARTY
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer
from tests.planning.exhaustive_search import Rail, Scenario, has_route, list_neighbours
from tests.support.maps import build_trip

PLACE_KINDS = "city", "town", "town", "village", "village", "outpost", "landmark"

_BIOMES = "farmland", "plains", "forest", "mountains", "ocean"
_GRID = HexGrid("even-r", 7, 5)
_CELLS = [(column - row // 2, row) for row, column in product(range(_GRID.rows), range(_GRID.columns))]
# A ship takes a round time for each hex, which keeps the number of distinct states small.
_HEX_MILES = {"foot": (3, 5, 6, 6, 8, 12), "train": (3, 6, 6, 12, 26), "ship": (12.5, 25, 25, 50)}
_CENTRES = {cell: _GRID.get_centre(index) for index, cell in enumerate(_CELLS)}


def generate_scenario(seed, transport):
    """Return a scenario that has a route, from the map's west side to its east. `transport` is foot, train or ship."""
    rng = Random(f"{transport} {seed}")
    while True:
        scenario = _generate_candidate(rng, transport)
        if scenario and has_route(scenario):
            return scenario


def convert_scenario(scenario, goal):
    """Return the planner's campaign and trip for `scenario`."""
    shape = _GRID.rows, _GRID.columns
    tiles = np.array([_BIOMES.index(scenario.biomes[cell]) for cell in _CELLS], dtype=np.int16).reshape(shape)
    dangers = np.array([scenario.dangers[cell] for cell in _CELLS], dtype=float).reshape(shape)
    places = [
        Place(f"Place {index}", _CENTRES[cell], kind, port=cell in scenario.ports)
        for index, (cell, kind) in enumerate(scenario.place_kinds.items())
    ]
    lines = [LineFeature("road", _to_points(road)) for road in scenario.roads] + [
        LineFeature("rail", _to_points(rail.cells), departures=rail.departure_minutes, wait_minutes=rail.wait_minutes)
        for rail in scenario.rails
    ]
    layer = HexTerrainLayer(_GRID, tuple(map(Terrain, _BIOMES)), tiles, dangers)
    world = Map(layer, scenario.hex_miles, places=tuple(places), lines=tuple(lines))
    trip = build_trip(
        world,
        *_to_points(scenario.stops),
        by="ground,train" if scenario.rails else "ground,ship" if scenario.ports else "ground",
        goal=goal,
        hours=scenario.day_hours,
        depart_minute=scenario.depart_minute,
        keeps_to_roads=scenario.keeps_to_roads,
    )
    return Campaign(world, scenario.rules, (DEFAULT_PARTY,)), trip


def _to_points(cells):
    return tuple(_CENTRES[cell] for cell in cells)


def _generate_candidate(rng, transport):
    weights = 2, 4, 3, 1, 9 if transport == "ship" else 1
    biomes = dict(zip(_CELLS, rng.choices(_BIOMES, weights, k=len(_CELLS)), strict=True))
    land = [cell for cell in _CELLS if biomes[cell] != "ocean"]
    west, east = ([cell for cell in land if cell[0] + cell[1] // 2 in columns] for columns in ((0, 1), (5, 6)))
    if not (west and east) or len(land) < 8:
        return None
    scenario = Scenario(
        rules=rng.choice(("legends", "wyrlde")) if transport == "foot" else "wyrlde",
        hex_miles=rng.choice(_HEX_MILES[transport]),
        biomes=biomes,
        dangers={cell: rng.choice((1, 1, 1, 1, 1, 0.5, 2, 5)) for cell in _CELLS},
        place_kinds={cell: rng.choice(PLACE_KINDS) for cell in rng.sample(land, rng.randint(1, 6))},
        stops=(rng.choice(west), rng.choice(east)),
        day_hours=rng.choice((8, 8, 8, 6)),
        depart_minute=rng.choice((480, 480, 360, 795)),
    )
    roads = (_generate_path(rng, land, rng.randint(2, 6)) for _ in range(rng.randint(0, 2)))
    scenario.roads = [road for road in roads if len(road) > 1]
    scenario.keeps_to_roads = rng.random() < 0.1
    if scenario.rules == "wyrlde" and rng.random() < 0.1:
        scenario.day_hours = 10  # a forced march calls for saves, but gives no strain until they are rolled
    if rng.random() < 0.15:
        scenario.stops = scenario.stops[0], rng.choice(list(scenario.place_kinds)), scenario.stops[1]
    if transport == "ship":
        scenario.ports = set(scenario.place_kinds)
    for _ in range(rng.randint(1, 2) if transport == "train" else 0):
        if len(cells := _generate_path(rng, land, rng.randint(3, 7))) < 2:
            return None
        departure_minutes = tuple(sorted(rng.sample(range(0, 1440, 15), rng.randint(1, 3))))
        scenario.rails.append(Rail(cells, departure_minutes, rng.choice((0, 0, 30))))
        for terminus in (cells[0], cells[-1]):
            scenario.place_kinds.setdefault(terminus, rng.choice(PLACE_KINDS))
    return scenario


def _generate_path(rng, land, max_step_count):
    """Return a self-avoiding random walk over `land` that never turns west."""
    path = [rng.choice([cell for cell in land if cell[0] + cell[1] // 2 < 4] or land)]
    for _ in range(max_step_count):
        east, south_east, *_, north_east = list_neighbours(path[-1])
        if candidates := [cell for cell in (east, south_east, north_east) if cell in land]:
            path.append(rng.choice(candidates))
    return tuple(path)
