"""Other people's real maps. The expected counts were taken from the files independently."""

import networkx as nx
import pytest
import shapely

from planner.export.map_info import describe_map
from planner.io.importers.formats import parse_map_files
from planner.io.opening import ImportOptions, open_campaign


@pytest.mark.parametrize(
    ("pattern", "expected"),
    [
        ("azgaar/ucommon-*", {"cells": 4803, "water_cells": 2194, "roads": 212, "rivers": 213}),
        ("geojson/westeros/*", {"cells": 151, "roads": 21, "rivers": 74, "unknown_terrain": {"stepp": 1}}),
        # Of its 195 hexes of sea and lake, 3 hold a settlement.
        ("hexkey/hexenbracken.csv", {"cells": 633, "water_cells": 192, "unknown_terrain": {"fin": 55}}),
        ("hexkey/scorchedcoast.csv", {"cells": 400, "unknown_terrain": {}}),
        ("textmapper/alpine.txt", {"cells": 200, "roads": 21, "rivers": 71, "unknown_terrain": {}}),
        ("worldographer/globographer.wxx", {"cells": 67 * 28 - 713, "water_cells": 823}),
        ("worldographer/silberbach-valley.wxx", {"cells": 2500, "roads": 28, "rivers": 5}),
    ],
)
def test_counts(samples, pattern, expected):
    info = describe_map(sorted(samples.glob(pattern)), ImportOptions(1, "even-q" if "hexkey" in pattern else None))
    assert {name: info[name] for name in expected} == expected


@pytest.mark.parametrize(
    ("whole", "cells"), [("beisfia.map", "beisfia"), ("ucommon.map", "ucommon"), ("mones-full.json", "mones")]
)
def test_rebuilt_cells_agree_with_the_geojson_export(samples, whole, cells):
    rebuilt, exported = (
        parse_map_files([samples / "azgaar" / name], ImportOptions()) for name in (whole, f"{cells}-cells.geojson")
    )
    assert [area.tag for area in rebuilt.polygons] == [area.tag for area in exported.polygons]


def test_koberzars_burgs_are_on_land_and_its_ports_on_the_coast(samples):
    world = open_campaign([samples / "azgaar/koberzar.map"], ImportOptions()).map
    burgs = [place for place in world.places if place.kind != "landmark"]
    assert len(burgs) == 505
    assert not any(world.get_terrain(burg.point).is_water for burg in burgs)
    water = shapely.STRtree([region.shape for region in world.terrain_layer.regions if region.terrain.is_water])
    _, gaps = water.query_nearest([shapely.Point(burg.point) for burg in burgs if burg.port], return_distance=True)
    assert gaps.max() * world.scale < 0.5


def test_silberbachs_roads_join_its_towns(samples):
    world = open_campaign([samples / "worldographer/silberbach-valley.wxx"], ImportOptions(1)).map
    steps = nx.Graph()
    for road in (line for line in world.lines if line.is_road):
        nx.add_path(steps, world.grid.trace_cells(road.points).tolist())
    assert world.format_coordinates(world.resolve_point("Silberbach")) == "3123"
    joined = nx.node_connected_component(steps, world.grid.find_cell(world.resolve_point("Silberbach")))
    assert [place.name for place in world.places if world.grid.find_cell(place.point) not in joined] == []
