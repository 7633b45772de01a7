"""The Aldermarch: 36 by 26 six-mile hexes, for Legends."""

import numpy as np

from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.hexgrid import HexGrid
from planner.model.map import Map
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import Terrain
from planner.model.terrain_layers import HexTerrainLayer
from planner.model.trip import Conditions, Trip, Waypoint
from tools.samples.curves import build_meander

GRID = HexGrid("even-q", 36, 26)
BIOME_BY_SYMBOL = {
    "~": "ocean", "o": "lake", ".": "plains", ",": "grassland", "f": "farmland", "u": "shrubland",
    "l": "light forest", "F": "forest", "D": "dense forest", "t": "taiga", "n": "low hills", "h": "hills",
    "w": "forested hills", "M": "mountains", "P": "peaks", "V": "volcano", "m": "marsh", "s": "swamp",
    "b": "badlands",
}  # fmt: skip
TERRAIN_ROWS = """
    ~~~~~~ ~~~~~t tttthM MPPMMh tttMMM PPPPPM
    ~~~~~~ ~~~~tt tttthM MMPPMM htthMP PPMPMM
    ~~~~~~ ~~~,tt ttnnhh hMMMPM MMhMMM PMMMMh
    ~~~h~~ ~~,,,l tt,,nn whhMMM MhhhMM MMhhtt
    ~~hh,~ ~~~,,, l,,,,l Fwwhhh hhnhhM Mhtttt
    ~~,,~~ ~~~~,f f,,lFF FFFwnn nn,,nh hwtttt
    ~~~~~~ ~~~~ff f,lFFF DFFFl, ,,ooon hwwFtt
    ~~~~~~ ~~~~~. ..lFFD DDFFl. ,oooo, nnwFFF
    ~~~~~~ ~,~~~. .lFFDD DDDFl. ff,oo, ,,lFFF
    ~~~~~~ ,n,~.. .lFFDD DDFFlf fff,,, ,,,lFl
    ~~~~~, nn,... .lFFFD DFFFff fff... n,,,ll
    ~~~~~~ ,,l..f flFFFF FFFlff f....n nhn,,,
    ~~~~~~ ~,~~ff fflFFF FFFl.f ...nnh hhhnuu
    ~~~~~~ ~~~~ff ff.lFF FFl... ..nnhh MMhhuu
    ~~~~~~ ~~~~~f ff..ll lll.ff ..nhhM MVMhbu
    ~~~~~~ ~~~~~. .fff.. ...fff .l.nhh MMhbbb
    ~~~,,~ ~~~~~, ..ffff fff... llF.nh hhbbbb
    ~~,lF, ~~~~~~ ,...ff ff.... lFFl.n uubbbb
    ~~,wh, ~~~~~~ mmm... ...nn. .lFl.. uuubbb
    ~~~h,~ ~~~~~m msmm.. ..nhhn ..l... .uuubb
    ~~~~~~ ~~~~~~ mssmm, ,,nwwn ,,,... ..uuuu
    ~~~~~~ ~,~~~~ ~mssm, ,llFw, ,,ff,, ,..uu~
    ~~~~~~ ~~~~~~ ~~mm~~ ,,lFl, ,fff,~ ~,,,~~
    ~~~~~~ ~~~~~~ ~~~~~~ ~,,l,, ~~f~~~ ~~~~~~
    ~~~~~~ ~~~~~~ ~~~~~~ ~~,n,~ ~~~~~~ ~~~~~~
    ~~~~~~ ~~~~~~ ~~~~~~ ~~~~~~ ~~~~~~ ~~~~~~
"""


def get_hex_centre(label):
    return tuple(round(value, 6) for value in GRID.get_centre(GRID.parse_label(label)))


PLACES = (
    Place(
        "Gullhaven", get_hex_centre("1114"), "city", 18, port=True, notes="The harbour guild hires guards by the week."
    ),
    Place("Thornwatch", get_hex_centre("2411"), "town", 18, notes="Its gates shut at dusk, and open for nobody."),
    Place("Emmerlow", get_hex_centre("1917"), "town", 18, notes="Horse fair on the first of each month."),
    Place("Skerrow", get_hex_centre("1106"), "town", 12, port=True),
    Place("Sunder Quay", get_hex_centre("2724"), "town", 12, port=True, notes="Smugglers land at the old salt stairs."),
    Place("Barleycote", get_hex_centre("1516"), "village", 12),
    Place("Two Bridges", get_hex_centre("2315"), "village", 12, notes="The toll is a penny a leg, hooves included."),
    Place("Merefoot", get_hex_centre("2609"), "village", 8),
    Place("Tollen", get_hex_centre("0419"), "landmark", notes="A bell tower with no door. It rings before storms."),
    Place("Wrackby", get_hex_centre("0618"), "village", 8, port=True),
    Place("Ferrin's Delve", get_hex_centre("2704"), "village", 8, notes="The miners have broken into older tunnels."),
    Place("Pellcombe", get_hex_centre("1604"), "hamlet", 0),
    Place("Eelmarket", get_hex_centre("1719"), "hamlet", 0),
    Place("Harrowlea", get_hex_centre("3310"), "hamlet", 0),
    Place("Cinder Gate", get_hex_centre("2917"), "outpost", 8, notes="Twelve soldiers, unpaid since the thaw."),
    Place("Cape Lantern", get_hex_centre("0711"), "outpost", 8),
    Place("Odo's Fold", get_hex_centre("2421"), "steading"),
    Place("The Hollow Oak", get_hex_centre("1812"), "landmark", notes="Brigands watch the road from its crown."),
    Place("Witherhall", get_hex_centre("1908"), "landmark", secret=True, notes="The brigands' lair: a roofless abbey."),
    Place("Old Smoulder", get_hex_centre("3215"), "landmark", notes="Ash falls for a day after each tremor."),
    Place("The Grey Sisters", get_hex_centre("2202"), "landmark"),
)


def build_road(kind, name, labels, **fields):
    cells = GRID.trace_cells([get_hex_centre(label) for label in labels.split()])
    return LineFeature(kind, tuple(get_hex_centre(GRID.format_label(cell)) for cell in cells.tolist()), name, **fields)


def build_river(name, labels, **fields):
    """Offset the course from each hex centre, except where a place is."""
    place_points = {place.point for place in PLACES}
    points = [get_hex_centre(label) for label in labels.split()]
    points = [(x, y) if (x, y) in place_points else (x + 0.17, y + 0.21) for x, y in points]
    return LineFeature("river", build_meander(points, 0.16, 0.07), name, **fields)


LINES = (
    build_river("Amber", "2708 2609 2510 2411 2513 2315 2217 2019 1819 1620 1421 1221"),
    build_river("Wend", "2104 2006 1707 1609 1511 1312 1114 1014", navigable=False),
    build_river("Coldrush", "2802 2704 2805 2807", navigable=False),
    build_river("Sallow", "3015 2816 2819 2921 2923 2924", navigable=False),
    build_river("Skerry Beck", "1802 1604 1405 1205 1106 1006", navigable=False),
    build_road("road", "Gallows Road", "1114 1213 1412 1612 1812 2011 2210 2411"),
    build_road("road", "Queen's Way", "1114 1315 1516 1717 1817 1917 2116 2315 2313 2412 2411"),
    build_road("road", "Coast Road", "1114 1113 1212 1209 1308 1307 1106", te=4),
    build_road("road", "Salt Road", "1917 2118 2319 2520 2721 2724", te=4),
    build_road("road", "", "2411 2511 2610 2609", te=4),
    build_road("trail", "Ore Track", "2609 2509 2507 2606 2604 2704"),
    build_road("trail", "", "1106 1305 1504 1604"),
    build_road("trail", "", "1212 1011 0811 0711"),
    build_road("trail", "", "1516 1517 1719"),
    build_road("trail", "Drovers' Path", "2610 2811 3010 3209 3310"),
    build_road("trail", "", "2315 2516 2717 2817 2917"),
    build_road("trail", "", "2520 2420 2421"),
)

SHORTCUTS = (
    Shortcut("ferry", get_hex_centre("2609"), get_hex_centre("3008"), "Mere ferry", minutes=300, vehicles=True),
    Shortcut(
        "tunnel",
        get_hex_centre("2704"),
        get_hex_centre("2502"),
        "The old workings",
        minutes=360,
        secret=True,
        notes="Unlit, and flooded to the knee.",
    ),
    Shortcut(
        "climb",
        get_hex_centre("3115"),
        get_hex_centre("3215"),
        "The Chimney",
        minutes=120,
        check="Climbing",
        dc=14,
        fall_feet=40,
    ),
)

PARTIES = (
    Party(
        "The Lantern Company",
        (
            Member("Isaude", spd=9, fatigue_factor=22, speed=25, feet=30, con=2, weight=170),
            Member("Corvin", spd=8, fatigue_factor=24, speed=20, feet=30, con=3, weight=230),
            Member("Pim", spd=8, fatigue_factor=18, speed=20, feet=25, con=1, weight=90),
            Member("Brother Aldous", spd=8, fatigue_factor=16, speed=20, feet=30, weight=190),
        ),
    ),
    Party(
        "The Queen's couriers",
        (
            Member("Maren", rides="Thistle", spd=8, fatigue_factor=20, speed=20, feet=30, con=1),
            Member("Joss", rides="Soot", spd=8, fatigue_factor=20, speed=20, feet=30, con=2),
            Member("Thistle", animal=True, spd=14, fatigue_factor=30, speed=30, feet=60, con=2),
            Member("Soot", animal=True, spd=14, fatigue_factor=30, speed=30, feet=60, con=2),
        ),
    ),
    Party(
        "Salt merchants",
        (
            Member("Widow Orrel", rides="Salt wagon", spd=6, fatigue_factor=14, speed=20, feet=30),
            Member("Dunnock", rides="Salt wagon", spd=8, fatigue_factor=20, speed=20, feet=30, con=1),
        ),
        (Vehicle("Salt wagon", "wagon", te5=3, te4=2.5, te3=1.5),),
    ),
)

NOTES = (
    (16, 12, "A gibbet at the roadside, with a fresh rope."),
    (20, 11, "A tree has been felled across the road, and not by the wind."),
    (15, 21, "Lights drift over the water on still nights."),
)


def build_campaign():
    rows = [line.replace(" ", "") for line in TERRAIN_ROWS.strip().splitlines()]
    tiles = np.array([[list(BIOME_BY_SYMBOL).index(symbol) for symbol in row] for row in rows], np.int16)
    danger = np.ones(GRID.size)
    centres = GRID.get_centres(np.arange(GRID.size))
    for label, radius, factor in (("1810", 2.7, 3), ("1521", 1.1, 2), ("3215", 1.1, 2)):
        danger[np.hypot(*(centres - get_hex_centre(label)).T) <= radius] = factor
    terrains = tuple(Terrain(biome) for biome in BIOME_BY_SYMBOL.values())
    terrain_layer = HexTerrainLayer(GRID, terrains, tiles, danger.reshape(tiles.shape), NOTES)
    world = Map(terrain_layer, 6, "The Aldermarch", PLACES, LINES, SHORTCUTS)

    def build_waypoints(*names):
        return tuple(Waypoint(world.resolve_point(name)) for name in names)

    trips = (
        Trip(build_waypoints("Gullhaven", "Thornwatch"), party=PARTIES[0].name),
        Trip(build_waypoints("Skerrow", "Emmerlow", "Cinder Gate"), "The Queen's dispatch", PARTIES[1].name),
        Trip(
            build_waypoints("Sunder Quay", "Merefoot"),
            "Salt for the winter",
            PARTIES[2].name,
            goal="safest",
            conditions=Conditions(season="autumn"),
        ),
    )
    return Campaign(world, "legends", PARTIES, trips)
