"""The Sennet Coast: 320 by 230 miles of polygons, for Wyrlde."""

import shapely

from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.map import Map
from planner.model.party import Member, Party
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from planner.model.trip import Conditions, Trip, Waypoint
from tools.samples.curves import (
    build_fractal_ellipse,
    build_fractal_polygon,
    build_meander,
    get_largest_part,
    round_points,
)

MAP_BOUNDS = shapely.box(0, 0, 320, 230)
COAST = [
    (-30, -30), (215, -30), (225, 0), (232, 14), (222, 28), (238, 38), (258, 36), (270, 50), (262, 66),
    (244, 72), (236, 86), (246, 100), (238, 116), (218, 120), (202, 112), (186, 114), (174, 128), (180, 146),
    (196, 156), (204, 174), (194, 192), (176, 198), (164, 210), (146, 204), (136, 188), (120, 182),
    (104, 190), (92, 206), (70, 212), (52, 200), (40, 184), (22, 180), (0, 186), (-30, 180),
]  # fmt: skip
MAINLAND = get_largest_part(MAP_BOUNDS & build_fractal_polygon(COAST, 1.1, 0.19))
ISLAND = build_fractal_polygon(
    [(240, 146), (254, 138), (268, 128), (282, 132), (278, 146), (266, 160), (248, 164)], 1.1
)
ISLETS = [
    build_fractal_ellipse(*ellipse, step=1.1)
    for ellipse in ((292, 104, 8, 6), (284, 28, 5, 7), (226, 170, 4, 3), (120, 208, 6, 4))
]
LAND = shapely.union_all([MAINLAND, ISLAND, *ISLETS])

LAND_COVER = (  # biome, name, shape; later entries cover earlier ones
    ("grassland", "The Long Lea", build_fractal_ellipse(66, 146, 58, 34)),
    ("grassland", "", build_fractal_ellipse(208, 78, 40, 34)),
    ("shrubland", "", build_fractal_ellipse(172, 182, 40, 26)),
    (
        "farmland",
        "",
        build_fractal_polygon(
            [(92, 92), (116, 92), (150, 98), (180, 92), (186, 116), (168, 140), (134, 128), (98, 120)], 2.2
        ),
    ),
    ("taiga", "Rimewood", build_fractal_ellipse(176, 8, 62, 24)),
    (
        "hills",
        "",
        build_fractal_polygon(
            [(-12, 104), (26, 96), (58, 74), (92, 58), (126, 42), (146, 20), (132, -12), (-12, -12)], 2.2
        ),
    ),
    (
        "mountains",
        "The Anvils",
        build_fractal_polygon(
            [(-12, 80), (22, 72), (48, 52), (84, 40), (116, 28), (126, 8), (104, -12), (-12, -12)], 2.2
        ),
    ),
    ("peaks", "", build_fractal_polygon([(4, 44), (28, 36), (52, 22), (88, 16), (92, 4), (50, 2), (12, 16)], 2.2)),
    ("light forest", "", build_fractal_ellipse(138, 73, 29, 22)),
    ("forest", "Mournwood", build_fractal_ellipse(137, 72, 22, 17)),
    ("forest", "Hartshaw", build_fractal_ellipse(26, 138, 30, 22)),
    ("low hills", "The Barrows", build_fractal_ellipse(112, 156, 25, 13)),
    ("hills", "", build_fractal_ellipse(250, 52, 22, 15)),
    ("forest", "", build_fractal_ellipse(222, 96, 15, 12)),
    ("badlands", "The Kilns", build_fractal_ellipse(172, 184, 19, 14)),
    ("marsh", "Sedge Fen", build_fractal_ellipse(72, 198, 28, 17)),
    ("forested hills", "", build_fractal_ellipse(268, 142, 13, 9)),
    ("lake", "Glassmere", build_fractal_ellipse(70, 104, 14, 8, 1.1)),
    ("lake", "", build_fractal_ellipse(192, 48, 7, 5, 1.1)),
)


def build_region(shape, biome, name="", **fields):
    outline = round_points(get_largest_part(shape).exterior.coords[:-1])
    return Region(outline, biome and Terrain(biome), name=name, **fields)


def build_regions():
    sea = [
        build_region(MAP_BOUNDS, "ocean"),
        build_region(shapely.box(262, 66, 320, 98) - LAND, "ocean", "The Pewter Sea"),
    ]
    land = [build_region(shape, "plains") for shape in (MAINLAND, ISLAND, *ISLETS)]
    # Cover is cut from the rounded outlines, so that no sliver of plains shows along a coast.
    land_area = shapely.union_all([land_region.shape for land_region in land])
    cover = [build_region(shape & land_area, biome, name) for biome, name, shape in LAND_COVER]
    danger_regions = [
        build_region(
            build_fractal_ellipse(137, 78, 17, 13), None, danger=4, notes="The wolves here hunt by day, and in silence."
        ),
        build_region(
            build_fractal_ellipse(174, 185, 12, 9), None, danger=2, notes="Fire lizards bask on the warm rock."
        ),
    ]
    return (*sea, *land, *cover, *danger_regions)


def snap_to_coast(x, y):
    """Return the nearest point just inside the coast."""
    return round_points(shapely.shortest_line(LAND.buffer(-0.4).boundary, shapely.Point(x, y)).coords)[0]


PLACES = (
    Place("Orrowgate", (112, 100), "city", 20, relay=True, notes="Weapons are peace-tied within the walls."),
    Place(
        "Calder Quay",
        snap_to_coast(175, 126),
        "city",
        20,
        port=True,
        relay=True,
        notes="The customs men take bribes in tea.",
    ),
    Place("Vesper Cross", (162, 66), "town", 15, notes="The inn has a standing bounty on wolf pelts."),
    Place("Ironhithe", (56, 70), "town", 15, notes="The end of the line. Ore trains have right of way."),
    Place("Northlight", snap_to_coast(238, 80), "town", 15, port=True),
    Place("Saint Ondry", snap_to_coast(243, 146), "town", 12, port=True, notes="Pilgrims fill every bed at midsummer."),
    Place("Wethermouth", snap_to_coast(120, 182), "town", 15, port=True),
    Place("Millrace", (138, 105), "village", 12, relay=True),
    Place("Applegarth Halt", (160, 96), "village", 12),
    Place("Dunmarrow", (82, 84), "village", 10),
    Place("Fallowby", (76, 146), "village", 10),
    Place("Tarn End", (196, 58), "hamlet", 0),
    Place("Reedcutters", (84, 180), "hamlet", 0),
    Place("Warden's Tower", (170, 82), "outpost", 10, notes="The wardens escort wagons for a fee."),
    Place("High Mooring", (104, 40), "outpost", 10, notes="Skyships wait here for a fair wind."),
    Place("Kilnwatch", (158, 164), "outpost", 10),
    Place("First Post", (120.5, 103), "steading", relay=True),
    Place("Second Post", (129, 105), "steading", relay=True),
    Place("Third Post", (146, 108.5), "steading", relay=True),
    Place("Fourth Post", (154, 112), "steading", relay=True),
    Place("Fifth Post", (161.5, 116), "steading", relay=True),
    Place("Last Post", (168.5, 120), "steading", relay=True),
    Place("The Weeping Stone", (137, 82), "landmark", notes="Those who sleep beside it share one dream."),
    Place("King Orm's Barrow", (108, 162), "landmark", secret=True, notes="The door opens only to his heirs."),
    Place("The Needle", (292, 104), "landmark"),
    Place("Starfall Ring", (30, 120), "landmark"),
)
POINT_BY_NAME = {place.name: place.point for place in PLACES}


def build_line(kind, name, *stops, step=2.0, amplitude=0.35, **fields):
    points = [POINT_BY_NAME.get(stop, stop) for stop in stops]
    return LineFeature(kind, build_meander(points, step, amplitude), name, **fields)


def build_river(name, *stops, **fields):
    return build_line("river", name, *stops, step=1.1, amplitude=0.7, **fields)


RELAY_POSTS = ("First Post", "Second Post", "Millrace", "Third Post", "Fourth Post", "Fifth Post", "Last Post")
LINES = (
    build_river(
        "Sennet", (76, 104), (94, 104), "Orrowgate", (124, 111), (142, 121), (160, 127), "Calder Quay", (180, 128)
    ),
    build_river("Anvil Water", (44, 48), (48, 66), (54, 84), (66, 102), navigable=False),
    build_river("Wether", (34, 98), (54, 124), (66, 150), (72, 176), (70, 198), (72, 216), navigable=False),
    build_river("Little Lisk", (122, 24), (148, 40), (172, 44), (192, 48), navigable=False),
    build_river("Lisk", (192, 48), (210, 56), (224, 70), (246, 76), navigable=False),
    build_line("road", "Post Road", "Orrowgate", *RELAY_POSTS, "Calder Quay", amplitude=0.1),
    build_line("road", "Wolf Road", "Orrowgate", (124, 90), "The Weeping Stone", (150, 75), "Vesper Cross"),
    build_line("road", "Wardens' Road", "Millrace", (149, 101), "Applegarth Halt", "Warden's Tower", "Vesper Cross"),
    build_line("road", "Light Road", "Vesper Cross", (180, 64), "Tarn End", (214, 72), "Northlight"),
    build_line("road", "Drove Road", "Orrowgate", (104, 120), "Fallowby", (84, 166), (102, 175), "Wethermouth"),
    build_line("road", "", "Calder Quay", (166, 136), (164, 150), "Kilnwatch", (140, 172), "Wethermouth", te=4),
    build_line("trail", "Pilgrims' Stair", "Dunmarrow", (92, 68), (94, 52), "High Mooring", amplitude=0.8),
    build_line("trail", "", "Fallowby", (54, 136), (42, 122), "Starfall Ring", amplitude=0.8),
    build_line("trail", "", (84, 166), "Reedcutters"),
    build_line("trail", "", "Ironhithe", (66, 82), "Dunmarrow", (96, 96), "Orrowgate", amplitude=0.6),
    build_line(
        "rail",
        "Iron Line",
        "Ironhithe",
        (70, 74),
        "Dunmarrow",
        (100, 89),
        "Orrowgate",
        (134, 98),
        "Applegarth Halt",
        (173, 108),
        "Calder Quay",
        amplitude=0,
        departures=(7 * 60, 13 * 60, 19 * 60),
        fare=4,
    ),
    build_line(
        "skyway",
        "Kestrel Line",
        "High Mooring",
        (138, 46),
        "Vesper Cross",
        (206, 100),
        "Saint Ondry",
        step=4,
        amplitude=0,
        wait_minutes=60,
        fare=25,
    ),
    build_line("wall", "Kiln Wall", (141, 184), (149, 174), (164, 169), (182, 168), amplitude=0.2),
)

SHORTCUTS = (
    Shortcut("ferry", (77, 94.5), (75, 112.5), "Glassmere ferry", minutes=240, vehicles=True),
    Shortcut(
        "portal", POINT_BY_NAME["Starfall Ring"], (22, 84), "The star door", minutes=1, need="star key", secret=True
    ),
    Shortcut(
        "climb",
        POINT_BY_NAME["High Mooring"],
        (102, 36),
        "The Ladder",
        feet=600,
        difficulty="difficult",
        check="STR (Athletics)",
        dc=13,
        fall_feet=60,
    ),
)

PARTIES = (
    Party(
        "The Thursday Irregulars",
        (
            Member("Ysolde", speed=25, con=2, strength=14, athletics=4, spd=9, fatigue_factor=22, feet=30),
            Member("Tam Harrow", speed=20, con=3, strength=16, athletics=5, spd=8, fatigue_factor=24, feet=30),
            Member("Quill", speed=20, strength=8, spd=8, fatigue_factor=16, feet=30),
            Member("Nettle", speed=20, con=1, athletics=2, height=3.5, spd=8, fatigue_factor=18, feet=25),
        ),
    ),
    Party(
        "Post rider",
        (
            Member("Wren", rides="Bracken", speed=20, con=1, spd=8, fatigue_factor=20, feet=30),
            Member("Bracken", animal=True, speed=30, con=2, spd=14, fatigue_factor=30, feet=60),
        ),
    ),
    Party(
        "Griffin scout",
        (
            Member("Captain Oriel", rides="Gale", speed=20, con=2, spd=8, fatigue_factor=20, feet=30),
            Member(
                "Gale",
                animal=True,
                speed=30,
                flying_speed=80,
                con=3,
                spd=10,
                flying_spd=12,
                soaring_mph=25,
                fatigue_factor=30,
                feet=30,
            ),
        ),
    ),
)


def build_campaign():
    def build_waypoints(*names):
        return tuple(Waypoint(POINT_BY_NAME[name]) for name in names)

    walkers, rider, flyer = (party.name for party in PARTIES)
    trips = (
        Trip(build_waypoints("Orrowgate", "Vesper Cross"), party=walkers),
        Trip(
            build_waypoints("High Mooring", "Wethermouth"),
            "By any means",
            walkers,
            conditions=Conditions(transports=("ground", "train", "ship")),
        ),
        Trip(build_waypoints("Orrowgate", "Calder Quay"), "Urgent post", rider, "gallop"),
        Trip(
            build_waypoints("Northlight", "The Needle", "Saint Ondry"),
            "Sea patrol",
            flyer,
            conditions=Conditions(transports=("ground", "flight")),
        ),
    )
    world = Map(PolygonTerrainLayer(build_regions()), 1, "The Sennet Coast", PLACES, LINES, SHORTCUTS)
    return Campaign(world, "wyrlde", PARTIES, trips)
