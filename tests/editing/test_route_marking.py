"""Marking stretches of a drawn line on an unclassified picture."""

import random
from dataclasses import replace

import pytest
import shapely

from planner.digitizing.georeferencing import create_map_from_picture, overlay_hex_grid
from planner.digitizing.samples import apply_prediction, has_manual_edits, set_background_terrain
from planner.editing.regions import fill_region, paint_area
from planner.editing.route_marking import mark_stretch, name_place, split_at_ports
from planner.editing.trip_path import Stretch, TripPath
from planner.errors import InvalidInputError
from planner.model.background_image import BackgroundImage
from planner.model.campaign import Campaign
from planner.model.features import LineFeature
from planner.model.terrain import Terrain
from planner.model.trip import Trip, Waypoint
from tests.support.maps import plan_trip

PLAINS, FOREST, HILLS, SEA = map(Terrain, ("plains", "forest", "hills", "ocean"))
POLYGON_WORLD = create_map_from_picture(BackgroundImage(b"", 300, 200), "", None)  # a pixel is a mile
HEX_WORLD = overlay_hex_grid(POLYGON_WORLD, 6)
WORLDS = pytest.mark.parametrize("world", [POLYGON_WORLD, HEX_WORLD], ids=["polygons", "hexes"])
PIXELS = (20, 100), (60, 100), (60, 40), (140, 40), (200, 120), (260, 120)


def draw_path(world, pixels=PIXELS):
    start, *bends, end = (world.snap(tuple(point)) for point in world.picture.transform.to_map(pixels).tolist())
    return TripPath(world, Trip((Waypoint(start), Waypoint(end, drawn=True, shape_points=tuple(bends)))))


def mark_spans(path, *marks):
    """Apply each (index of a span between bends, value)."""
    bend_offsets = path.bend_offsets
    for index, value in marks:
        path = mark_stretch(path, Stretch(*bend_offsets[index : index + 2]), value, 4)
    return path


def measure_miles(path):
    """Plan the trip, and return its miles by ship, road or terrain."""
    miles = {}
    for segment in plan_trip(Campaign(path.world, trips=(path.trip,)), path.trip).itinerary.route.segments:
        surface = segment.surface
        if segment.mode_id.transport == "ship":
            key = "ship"
        else:
            key = {5: "road", 4: "trail"}[surface.road_te] if surface.on_road else surface.terrain.label
        miles[key] = miles.get(key, 0) + segment.miles
    return {key: round(value) for key, value in miles.items() if round(value)}


def classify_as(world, terrain):
    blank_world = POLYGON_WORLD if world.grid is None else HEX_WORLD
    return apply_prediction(world, set_background_terrain(blank_world, terrain).terrain_layer)


def test_each_stretch_is_travelled_as_marked():
    path = mark_spans(draw_path(POLYGON_WORLD), (0, "road"), (1, FOREST), (3, SEA))
    assert measure_miles(path) == {"road": 40, "forest": 60, "plains": 140, "ship": 100}
    assert [(place.point, place.port) for place in path.world.places] == [((140, 40), True), ((200, 120), True)]


def test_background_change_affects_only_unmarked_ground():
    path = mark_spans(draw_path(POLYGON_WORLD), (0, PLAINS))
    assert measure_miles(replace(path, world=set_background_terrain(path.world, HILLS))) == {"plains": 40, "hills": 300}


@WORLDS
def test_adjacent_sea_stretches_are_one_voyage_and_can_be_unmarked(world):
    path = mark_spans(draw_path(world), (2, SEA), (3, SEA))
    assert (len(path.trip.waypoints), len(path.world.places)) == (4, 2)
    assert measure_miles(path)["ship"] == round(world.geometry.measure_length(draw_path(world, PIXELS[2:5]).points))
    bend_offsets = draw_path(world).bend_offsets
    path = mark_stretch(path, Stretch(bend_offsets[2], bend_offsets[4]), "road", 4)
    assert (len(path.trip.waypoints), path.world.places) == (2, ())
    assert measure_miles(path).keys() == {"road", "plains"}


@WORLDS
def test_named_stop_becomes_the_port(world):
    path = draw_path(world)
    campaign = name_place(Campaign(world), path.trip.waypoints[1].point, "Sunder Quay", "town")
    path = mark_spans(replace(path, world=campaign.map), (4, SEA))
    assert [(place.name, place.port) for place in path.world.places] == [("Sunder Quay", True), ("Landing 1", True)]
    assert measure_miles(path).keys() == {"ship", "plains"}


@WORLDS
def test_later_line_between_ports_is_sailed(world):
    path = draw_path(mark_spans(draw_path(world), (3, SEA)).world, ((100, 10), *PIXELS[3:5], (200, 180)))
    assert measure_miles(replace(path, trip=split_at_ports(path))).keys() == {"ship", "plains"}


@WORLDS
def test_marks_survive_repeated_classification(world):
    path = mark_spans(draw_path(world), (0, PLAINS), (2, FOREST), (4, SEA))
    world = classify_as(classify_as(classify_as(path.world, FOREST), PLAINS), HILLS)
    midpoints = world.picture.transform.to_map([(40, 100), (60, 70), (100, 40), (230, 120)]).tolist()
    snapped = (path.get_point(path.locate_point(tuple(point))) for point in midpoints)
    assert [*map(world.get_terrain, snapped)] == [PLAINS, HILLS, FOREST, SEA]
    assert world.picture.is_classified and "ship" in measure_miles(replace(path, world=world))


def test_road_is_replaced_or_removed_but_crossing_road_is_kept():
    world = mark_spans(draw_path(POLYGON_WORLD, ((100, 10), (100, 90))), (0, "road")).world
    path = mark_spans(draw_path(world), (1, "road"), (2, "road"), (1, "trail"), (2, "no road"))
    assert [(line.kind, line.shape.length) for line in path.world.lines] == [("road", 80), ("trail", 60)]


def test_voyage_extends_to_the_shores_of_existing_water():
    path = draw_path(paint_area(POLYGON_WORLD, shapely.box(100, 0, 200, 200), SEA), ((50, 100), (250, 100)))
    assert measure_miles(mark_stretch(path, Stretch(90, 110), SEA, 4)) == {"plains": 100, "ship": 100}


def test_routed_leg_does_not_avoid_terrain_marked_on_it():
    path = TripPath(POLYGON_WORLD, Trip((Waypoint((50, 100)), Waypoint((150, 100)))))
    assert measure_miles(mark_stretch(path, Stretch(20, 80), FOREST, 4)) == {"plains": 40, "forest": 60}


def test_voyage_between_adjacent_hexes_is_rejected():
    with pytest.raises(InvalidInputError, match="longer stretch"):
        mark_stretch(draw_path(HEX_WORLD), Stretch(1, 2), SEA, 4)


def test_filled_or_erased_background_does_not_hide_the_classification():
    assert not has_manual_edits(POLYGON_WORLD)
    world = paint_area(fill_region(POLYGON_WORLD, (5, 5), FOREST), shapely.box(10, 10, 30, 30), None)
    world = classify_as(classify_as(world, PLAINS), HILLS)
    assert (world.get_terrain((100, 100)), world.get_terrain((20, 20))) == (HILLS, None)


@WORLDS
@pytest.mark.parametrize("seed", range(6))
def test_any_sequence_of_marks_leaves_a_route(world, seed):
    rng = random.Random(seed)
    path = draw_path(world, [(x, rng.uniform(40, 160)) for x in range(20, 300, 50)])
    for _ in range(5):
        start = rng.uniform(0, 0.8) * path.length
        ends = start, min(start + rng.uniform(0.1, 0.4) * path.length, path.length)
        stretch = Stretch(*(path.snap_offset(offset, 10) for offset in ends))
        path = mark_stretch(path, stretch, rng.choice([SEA, SEA, FOREST, "road"]), 4)
        total_miles = path.world.geometry.measure_length(path.points)
        assert sum(measure_miles(path).values()) == pytest.approx(total_miles, abs=2)


def test_existing_road_keeps_its_name_and_secrecy():
    world = replace(POLYGON_WORLD, lines=(LineFeature("trail", ((60, 100), (60, 40)), "Smugglers' Way", secret=True),))
    path = mark_stretch(draw_path(world), Stretch(0, 100), "road", 4)
    roads = [(line.kind, line.name, line.secret, round(line.shape.length)) for line in path.world.lines]
    assert roads == [("road", "Smugglers' Way", True, 60), ("road", "", False, 40)]
    assert measure_miles(path)["road"] == 100


def test_port_does_not_disclose_surrounding_secret_terrain():
    world = paint_area(POLYGON_WORLD, shapely.box(130, 30, 150, 50), HILLS, secret=True)
    regions = mark_spans(draw_path(world), (3, SEA)).world.terrain_layer.regions
    assert [region.secret for region in regions if region.terrain == HILLS] == [True]
