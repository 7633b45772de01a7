"""Sea routes, rivers and inland ports, on grids of 10-mile cells that are exported both as full JSON and as layers."""

import json
import math
from dataclasses import replace

import numpy as np
import pytest

from planner.errors import NoRouteError
from planner.export.map_geojson import format_geojson
from planner.io.opening import ImportOptions, open_campaign
from planner.model.terrain_layers import PolygonTerrainLayer
from tests.support.maps import plan_itinerary

STRAIT = ["..~~~~....."] * 3
BAY = ["~.........."] * 3
LAKE = ["~......o...", "~......o...", "~.........."]
COLUMN_COUNT = 11


def get_site(cell):
    return [cell % COLUMN_COUNT * 10 + 5, cell // COLUMN_COUNT * 10 + 5]


def build_route(group, *cells):
    return {"i": 0, "group": group, "points": [[*get_site(cell), cell] for cell in cells]}


def build_port(name, cell):
    x, y = get_site(cell)
    return {"i": cell, "name": name, "x": x, "y": y, "cell": cell, "port": 1}


def build_full_json(rows, flux=frozendict(), **entities):
    """In `rows`, a tilde is ocean, an o is a lake and a dot is grassland."""
    corners = [{"p": [x * 10, y * 10]} for y in range(len(rows) + 1) for x in range(COLUMN_COUNT + 1)]
    cells = []
    for cell, symbol in enumerate("".join(rows)):
        corner = cell + cell // COLUMN_COUNT
        vertices = [corner, corner + 1, corner + COLUMN_COUNT + 2, corner + COLUMN_COUNT + 1]
        values = {"h": 30 if symbol == "." else 5, "f": "~o.".index(symbol) + 1, "biome": 4, "fl": flux.get(cell, 0)}
        cells.append({"p": get_site(cell), "v": vertices} | values)
    features = [0, {"i": 1, "type": "ocean"}, {"i": 2, "type": "lake"}, {"i": 3, "type": "island"}]
    pack = {"cells": cells, "vertices": corners, "features": features, "routes": []} | entities
    return json.dumps({"info": {}, "settings": {"distanceUnit": "mi", "distanceScale": 1}, "pack": pack})


def open_full_json(files, rows, **options):
    return files.open_map("world.json", build_full_json(rows, **options), scale=None)


def open_layers(files, rows, routes=(), rivers=(), burgs=()):
    cells = [
        {"box": [x - 5, y - 5, x + 5, y + 5], "height": 144, "biome": 4, "state": 0}
        | {"type": {"~": "ocean", "o": "lake", ".": "island"}[symbol]}
        for cell, symbol in enumerate("".join(rows))
        for x, y in [get_site(cell)]
    ]
    paths = [files.write_layer("cells.geojson", *cells)]
    if routes:
        lines = [{"id": 0, "group": route["group"], "line": [xy[:2] for xy in route["points"]]} for route in routes]
        paths.append(files.write_layer("routes.geojson", *lines))
    if rivers:
        lines = [river | {"mouth": 1, "basin": 1, "line": list(map(get_site, river["cells"]))} for river in rivers]
        paths.append(files.write_layer("rivers.geojson", *lines))
    if burgs:
        csv_rows = [f"{burg['i']},{burg['name']},{burg['x']},{burg['y']},port" for burg in burgs]
        paths.append(files.write("burgs.csv", "\n".join(["Id,Burg,Longitude,Latitude,Port", *csv_rows])))
    return open_campaign(paths, ImportOptions(1)).map


def get_extents(world):
    return [(line.kind, line.points[0][0], line.points[-1][0]) for line in world.lines]


@pytest.mark.parametrize("open_world", [open_full_json, open_layers])
@pytest.mark.parametrize(
    ("route", "expected"),
    [
        (build_route("route-ferries", *range(12, 18)), [("sea route", 15, 65)]),
        (build_route("route-ferries", 12, 17), [("sea route", 15, 65)]),
        (build_route("route-trade", *range(11, 22)), [("road", 5, 20), ("sea route", 20, 60), ("road", 60, 105)]),
        (build_route("roads", 12, 17), [("road", 15, 20), ("sea route", 20, 60), ("road", 60, 65)]),
        (build_route("route-airships", 11, 21), [("skyway", 5, 105)]),
    ],
)
def test_route_over_open_water_is_not_imported_as_a_road(files, open_world, route, expected):
    world = open_world(files, STRAIT, routes=[route])
    assert get_extents(world) == expected
    with pytest.raises(NoRouteError):
        plan_itinerary(world, (15, 15), (65, 15))


@pytest.mark.parametrize("open_world", [open_full_json, open_layers])
@pytest.mark.parametrize(("group", "kind"), [("roads", "road"), ("route-bridges", "road"), ("route-x", "sea route")])
def test_only_a_known_road_bridges_one_water_cell(files, open_world, group, kind):
    world = open_world(files, LAKE, routes=[build_route(group, 16, 17, 18, 19, 20)])
    assert [line.kind for line in world.lines if line.shape.bounds[0] < 75 < line.shape.bounds[2]] == [kind]


def test_river_is_navigable_from_a_flux_of_100(files):
    rivers = [{"i": 1, "cells": [15, 14, 13, 12, 11]}, {"i": 2, "cells": [3, 2, 13]}]
    content = build_full_json(BAY, rivers=rivers, flux={15: 40, 14: 99, 13: 100, 12: 150, 3: 30, 2: 60})
    world = files.open_map("world.json", content, scale=None)
    assert [(line.navigable, line.points[0], line.points[-1]) for line in world.lines] == [
        (False, (45, 15), (25, 15)),
        (True, (25, 15), (9.5, 15)),
        (False, (35, 5), (25, 15)),
    ]
    assert files.describe("world.json", content, scale=None)["rivers"] == 2


def test_rivers_layer_is_navigable_by_discharge(files):
    rivers = [{"cells": [15, 11], "discharge": 100}, {"cells": [4, 0], "discharge": 99}]
    assert [line.navigable for line in open_layers(files, BAY, rivers=rivers).lines] == [True, False]


RIVER_CELLS = [21, 20, 19, 29, 28, 16, 15, 14, 13, 12, 11]
RIVER = {"i": 1, "cells": RIVER_CELLS, "discharge": 200}
PORTS = [build_port("Upriver", 19), build_port("Midway", 14), build_port("Coast", 1) | {"x": 10.1}]
UPRIVER_TO_COAST_MILES = 20 * 2**0.5 + 10 + 45 + 10  # two diagonals, the reaches between them, and along the shore


@pytest.fixture
def river_map(files):
    return open_full_json(files, BAY, rivers=[RIVER], burgs=PORTS, flux=dict.fromkeys(RIVER_CELLS, 200))


def test_ship_sails_from_an_inland_port_to_the_sea(files, river_map):
    route = build_route("searoutes", *RIVER_CELLS[2:], 0)
    layers_map = open_layers(files, BAY, [route], [RIVER], PORTS)
    reopened_map = files.open_map("export.geojson", format_geojson(river_map), scale=None)
    for world in (river_map, layers_map, reopened_map):
        assert plan_itinerary(world, "Upriver", "Coast", by="ship").miles == pytest.approx(
            UPRIVER_TO_COAST_MILES, abs=0.3
        )
        assert plan_itinerary(world, "Coast", "Midway", by="ship").miles == pytest.approx(35, abs=0.3)
        assert not any(world.get_terrain(place.point).is_water for place in world.places)


def test_ship_follows_a_sea_route_out_of_a_lake(files):
    cells = [18, 17, 16, 15, 14, 13, 12, 11]
    options = {"rivers": [{"i": 1, "cells": cells}], "burgs": [build_port("Lakeside", 8), build_port("Coast", 1)]}
    world = open_full_json(files, LAKE, routes=[build_route("searoutes", 8, 7, *cells, 0, 1)], **options)
    assert plan_itinerary(world, "Lakeside", "Coast", by="ship").miles == pytest.approx(
        math.hypot(10, 10) + 70, abs=0.3
    )
    with pytest.raises(NoRouteError):
        plan_itinerary(open_full_json(files, LAKE, **options), "Lakeside", "Coast", by="ship")


# On one bank, a barge can be reached only between two sections of the channel, which can rule out a short ride.
@pytest.mark.parametrize(("transports", "tolerance"), [("ground", 0.002), ("ground,barge", 0.04)])
def test_channel_delays_walkers_little_more_than_its_river(river_map, transports, tolerance):
    regions = river_map.terrain_layer.regions
    assert regions[-1].terrain.label == "Navigable river"
    without_channel = replace(river_map, terrain_layer=PolygonTerrainLayer(regions[:-1]))
    for start_x, end_x in np.random.default_rng(1).uniform(12, 60, (5, 2)).tolist():
        actual, expected = (
            plan_itinerary(world, (start_x, 3), (end_x, 28), by=transports).travel_hours
            for world in (river_map, without_channel)
        )
        assert actual == pytest.approx(expected, rel=tolerance)


def test_channel_is_not_counted_as_a_cell(files):
    info = files.describe("world.json", build_full_json(BAY, rivers=[RIVER], burgs=PORTS), scale=None)
    assert (info["cells"], info["water_cells"]) == (33, 3)
