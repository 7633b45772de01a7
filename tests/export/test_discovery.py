"""Undiscovered places and GM-only polygons: the players' copy equals that of a campaign without them."""

import json
from dataclasses import replace

import pytest

from planner.errors import NoRouteError
from planner.export.formats import FORMATS
from planner.export.players import (
    classify_places,
    find_disclosure_warnings,
    redact_itinerary,
    redact_journal,
    redact_map,
)
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.fog_of_war import FogOfWar, buffer_path
from planner.model.play import LogEntry, PlaySession
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from tests.export.test_players import HEXES, POLYGONS, normalize_output
from tests.support.maps import PLANNER, add_line, add_shortcut, build_box_map, build_hex_map, build_trip, plan_trip

UNDISCOVERED = {"discovered": False}
PLAINS = build_box_map((".", 0, 0, 30, 20), A=(3, 10), B=(27, 10))
VALE_OUTLINE = ((10, 5), (20, 5), (20, 15), (10, 15))


def build_campaign(world, *stops, **trip_fields):
    return Campaign(world, trips=(build_trip(world, *(stops or "AB"), **trip_fields),))


def add_place(world, name, point, kind="landmark", **fields):
    return replace(world, places=(*world.places, Place(name, point, kind, **fields)))


def redact_first_trip(campaign):
    return redact_itinerary(PLANNER, campaign, plan_trip(campaign, campaign.trips[0]).itinerary)


def get_place_names(campaign):
    return [place.name for place in redact_map(campaign, campaign.trips[0]).places]


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("world", [HEXES, POLYGONS], ids=["hexes", "polygons"])
def test_undiscovered_places_do_not_affect_players_export(export, world, format_name):
    path = plan_trip(build_campaign(world), build_trip(world, "A", "B")).itinerary.route.path.tolist()
    extended = add_place(world, "Molemen Lair", world.snap(tuple(path[len(path) // 2])), **UNDISCOVERED)
    extended = add_place(extended, "Cellar Shrine", world.resolve_point("B"), **UNDISCOVERED)
    actual, expected = (export(build_campaign(variant), format_name, players=True) for variant in (extended, world))
    assert normalize_output(actual) == normalize_output(expected)


def test_locations_are_not_described_relative_to_an_undiscovered_place(export):
    campaign = build_campaign(add_place(PLAINS, "Molemen Lair", (15, 14), **UNDISCOVERED))
    assert b"mi N of Molemen Lair" in export(campaign, "table")
    assert export(campaign, "table", players=True) == export(build_campaign(PLAINS), "table", players=True)


def test_undiscovered_stop_is_named_only_on_its_own_trip(export):
    world = build_hex_map("A L M B", L=UNDISCOVERED, M=UNDISCOVERED)
    assert get_place_names(build_campaign(world)) == ["A", "B"]
    assert get_place_names(build_campaign(world, "A", "L", "B")) == ["A", "L", "B"]
    assert json.loads(export(build_campaign(world, "A", "M"), "json", players=True))["name"] == "A → M"
    assert [place.name for place in redact_map(build_campaign(world, "A", "M")).places] == ["A", "B"]


def test_trip_name_that_mentions_an_undiscovered_place_is_replaced(export):
    world = add_place(add_place(PLAINS, "The Ayr", (15, 2), **UNDISCOVERED), "Port Ayr", (15, 18))
    for name, expected in (("Past Ayr", "A → B"), ("Past Port Ayr", "Past Port Ayr")):
        assert json.loads(export(build_campaign(world, name=name), "json", players=True))["name"] == expected


def test_safest_route_does_not_detour_through_undiscovered_patrols(export):
    world = build_box_map((".", 0, 0, 40, 30), A=(2, 5), B=(38, 5))
    patrolled = add_place(world, "Fort", (20, 25), "outpost", patrol_miles=19, **UNDISCOVERED)
    campaign = build_campaign(patrolled, goal="safest")
    assert json.loads(export(campaign, "json"))["miles"] > 36.01
    assert json.loads(export(campaign, "json", players=True))["miles"] == pytest.approx(36)
    assert "undiscovered" in redact_first_trip(campaign).warnings[0]


def test_undiscovered_station_is_not_used():
    world = build_hex_map("R . . S . . . . . . . . B\n . . . A . . . . . . . . .", S=UNDISCOVERED)
    campaign = build_campaign(add_line(world, "rail", "R", "B"), by="ground,train")
    itinerary = plan_trip(campaign, campaign.trips[0]).itinerary
    formatter, (warning,) = redact_itinerary(PLANNER, campaign, itinerary)
    assert formatter.itinerary.arrival > itinerary.arrival
    assert "an undiscovered place (S)" in warning


def test_undiscovered_port_error_names_the_remedy():
    world = build_hex_map("A P ~ ~ B", P={"port": True, **UNDISCOVERED}, B={"port": True})
    with pytest.raises(NoRouteError, match=r"undiscovered place \(P\).*Reveal it, or make it a stop"):
        redact_first_trip(build_campaign(world, by="ground,ship"))
    assert redact_first_trip(build_campaign(world, "A", "P", "B", by="ground,ship")).warnings == []


def test_journal_gives_no_bearing_to_an_undiscovered_place():
    world = add_place(PLAINS, "Plains Lair", (9, 13), **UNDISCOVERED)
    trip, location = build_trip(world, "A", "B"), "3 mi N of Plains Lair"
    log = (
        LogEntry("travel", 8, 1, "plains", location, 3, 6, ((3, 10), (9, 10))),
        LogEntry("place", 11, 1, "Reached Plains Lair.", location),
        LogEntry("camp", 11, 1, f"Camped at {location}.", location, 8),
    )
    trip = replace(trip, play=PlaySession(trip.initial_state, log), original_waypoints=trip.waypoints)
    _, redacted_trip = redact_journal(Campaign(world, trips=(trip,)), trip)
    assert [(entry.text, entry.where) for entry in redacted_trip.play.log] == [
        ("plains", "6 mi E of A"),
        ("Camped at 6 mi E of A.", "6 mi E of A"),
    ]


@pytest.mark.parametrize("format_name", ["png", "json", "html"])
@pytest.mark.parametrize("holes", [(), (VALE_OUTLINE,)], ids=["overlaid", "inset"])
@pytest.mark.parametrize("terrain", [Terrain("swamp", name="Witch Fen"), Terrain(te=5)], ids=["slow", "fast"])
def test_secret_polygon_does_not_affect_players_export(export, terrain, holes, format_name):
    plains = replace(PLAINS.terrain_layer.regions[0], holes=holes)
    secret_region = Region(VALE_OUTLINE, terrain, name="Hidden Vale", secret=True)
    campaign = build_campaign(replace(PLAINS, terrain_layer=PolygonTerrainLayer((plains, secret_region))))
    actual, expected = (export(variant, format_name, players=True) for variant in (campaign, build_campaign(PLAINS)))
    assert normalize_output(actual) == normalize_output(expected)


def test_secret_polygon_beyond_the_edge_is_removed_and_cannot_be_a_destination():
    secret_region = Region(((30, 0), (50, 0), (50, 20), (30, 20)), Terrain("forest"), secret=True)
    world = replace(PLAINS, terrain_layer=PolygonTerrainLayer((*PLAINS.terrain_layer.regions, secret_region)))
    campaign = build_campaign(world, "A", (40, 10))
    assert redact_map(campaign).terrain_layer.bounds == (0, 0, 30, 20)
    with pytest.raises(NoRouteError, match="GM only"):
        redact_first_trip(campaign)


def test_trip_that_discloses_a_secret_produces_a_warning():
    world = add_shortcut(build_hex_map("A . S . B", S={"secret": True}), "tunnel", "0201", "B", secret=True)

    def get_warnings(*stops):
        campaign = build_campaign(world, *stops)
        return find_disclosure_warnings(campaign, campaign.trips[0])

    (warning,) = get_warnings("A", "S")
    assert "ends at a GM-only place" in warning and "hex 0301" in warning
    assert warning in redact_first_trip(build_campaign(world, "A", "S")).warnings
    assert "starts at a GM-only tunnel" in get_warnings("0201", "A")[0]
    assert get_warnings("A", "B") == []


def test_classification_agrees_with_the_redacted_map():
    world = build_hex_map("A L S B . . C", L=UNDISCOVERED, S={"secret": True}, B=UNDISCOVERED)
    fog = FogOfWar(hides_rest=True).reveal_area(buffer_path(world, [world.resolve_point("A")], 3.05))
    campaign = replace(build_campaign(world), fog_of_war=fog)
    assert classify_places(campaign, campaign.trips[0]) == ["known", "undiscovered", "GM only", "stop", "unknown land"]
    assert get_place_names(campaign) == ["A", "B"]
