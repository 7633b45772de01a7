from dataclasses import replace

import pytest

from planner.editing import lines
from planner.editing.items import ItemRef, find_items_at, find_items_within, generate_place_name, update_item
from planner.editing.reshaping import find_items_sharing_vertex, move_items
from planner.editing.snapping import find_snap_point
from planner.editing.visibility import get_visibility, set_visibility
from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.features import LineFeature
from planner.model.party import DEFAULT_PARTY, Vehicle
from tests.support.maps import add_line, add_shortcut, build_box_map, build_hex_map, build_trip

WORLD = add_line(build_box_map((".", 0, 0, 40, 30), A=(2, 15), B=(38, 15)), "road", "A", "B")
PLACE_A, ROAD = ItemRef("places", 0), ItemRef("lines", 0)
CROSSING_POINTS = (20, 5), (20, 25)


@pytest.mark.parametrize(
    ("kind", "secret", "vertex_counts"), [("trail", False, [3, 3]), ("river", False, [2, 2]), ("trail", True, [2, 3])]
)
def test_junction_adds_vertices_to_joinable_lines_without_revealing_secret_lines(kind, secret, vertex_counts):
    world, _ = lines.add_line(WORLD, LineFeature(kind, CROSSING_POINTS, secret=secret))
    assert [len(line.points) for line in world.lines] == vertex_counts


def test_secret_line_does_not_share_vertex_moves_with_public_lines():
    world, trail = lines.add_line(WORLD, LineFeature("trail", CROSSING_POINTS, secret=True))
    assert find_items_sharing_vertex(world, trail, (20, 15)) == [trail]
    assert find_items_sharing_vertex(world, ROAD, (20, 15)) == [ROAD, trail]


def test_split_copies_properties_to_both_halves():
    world = lines.split_line(set_visibility(WORLD, [ROAD], "secret"), 0, (10, 16), 0.5)
    assert [(line.points, line.secret) for line in world.lines] == [
        (((2, 15), (10, 15)), True),
        (((10, 15), (38, 15)), True),
    ]
    with pytest.raises(InvalidInputError, match="end of the line"):
        lines.split_line(WORLD, 0, (2.1, 15), 0.5)


@pytest.mark.parametrize("secret", [False, True])
def test_crossing_is_perpendicular_and_inherits_barrier_secrecy(secret):
    world, ref = lines.add_crossing(add_line(WORLD, "river", *CROSSING_POINTS, secret=secret), 1, (21, 8))
    bridge = world.lines[ref.item_index]
    assert (sorted(bridge.points), bridge.name, bridge.secret) == ([(19.75, 8), (20.25, 8)], "Bridge", secret)


def test_crossing_on_hexes_joins_the_centres_on_both_sides():
    world = build_hex_map("A B")
    (start_x, y), (end_x, _) = endpoints = world.resolve_point("A"), world.resolve_point("B")
    x = (start_x + end_x) / 2
    world, _ = lines.add_crossing(add_line(world, "wall", (x, y - 0.28), (x, y + 0.28)), 0, (x, y))
    assert sorted(world.lines[1].points) == [*endpoints]


def test_stops_are_in_order_along_the_line():
    world = add_line(WORLD, "rail", "B", "A")
    assert [place.name for place in lines.find_stops(world, world.lines[1])] == ["B", "A"]
    assert lines.find_transit_lines(world, world.places[0]) == [world.lines[1]]


def test_roads_shortcuts_and_waypoints_follow_a_moved_place_but_rivers_do_not():
    world = add_shortcut(add_line(WORLD, "river", "A", (2, 1)), "portal", "A", (30, 5))
    campaign = move_items(Campaign(world, trips=(build_trip(world, "A", "B"),)), [PLACE_A], (1, 2))
    road, river = campaign.map.lines
    assert {road.points[0], campaign.map.shortcuts[0].start, campaign.trips[0].waypoints[0].point} == {(3, 17)}
    assert river.points[0] == (2, 15)


def test_only_secret_lines_follow_a_moved_secret_place():
    world = set_visibility(add_line(WORLD, "trail", "A", (2, 1), secret=True), [PLACE_A], "secret")
    assert [line.points[0] for line in move_items(Campaign(world), [PLACE_A], (1, 2)).map.lines] == [(2, 15), (3, 17)]


def test_hit_testing_lists_items_from_the_top_down():
    assert find_items_at(WORLD, (2.2, 15.2), 0.5) == [PLACE_A, ROAD, ItemRef("regions", 0)]
    assert find_items_within(WORLD, (1, 1, 20, 20)) == [PLACE_A]


@pytest.mark.parametrize(
    ("point", "subject", "expected"),
    [((2.3, 15.2), "road", (2, 15)), ((11, 15.2), "trail", (11, 15)), ((11, 15.2), "river", None)],
)
def test_snapping_prefers_places_and_ignores_unrelated_lines(point, subject, expected):
    assert find_snap_point(WORLD, point, 0.5, subject) == expected


@pytest.mark.parametrize("location", ["King’s Quay", "king's  quay", "Kings Quay"])
def test_renaming_a_place_updates_every_spelling_of_it_in_vehicles(location):
    world = build_box_map((".", 0, 0, 40, 30), **{"King’s Quay": (2, 15), "B": (38, 15)})
    vehicles = Vehicle("Gull", "ship", at=location), Vehicle("Tern", "ship", at="B"), Vehicle("Skua", "ship")
    campaign = Campaign(world, parties=(replace(DEFAULT_PARTY, vehicles=vehicles),))
    campaign = update_item(campaign, PLACE_A, replace(world.places[0], name="Newport"))
    assert [vehicle.at for vehicle in campaign.parties[0].vehicles] == ["Newport", "B", None]


def test_generated_place_name_is_unused_in_any_letter_case():
    campaign = update_item(Campaign(WORLD), PLACE_A, replace(WORLD.places[0], name="TOWN 1"))
    assert generate_place_name(campaign.map, "Town") == "Town 2"


@pytest.mark.parametrize(("visibility", "road_visibility"), [("undiscovered", "secret"), ("secret", "secret")])
def test_hiding_a_selection_hides_every_item(visibility, road_visibility):
    world = set_visibility(WORLD, [PLACE_A, ROAD], visibility)
    assert [*map(get_visibility, world.features)] == [visibility, "known", road_visibility]
    assert set_visibility(world, [PLACE_A, ROAD], visibility) is world
