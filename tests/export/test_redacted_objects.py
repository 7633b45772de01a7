"""The players' copy holds no reference to a secret, so writers and windows need no redaction of their own."""

import json
import pickle
from dataclasses import replace

import pytest

from planner.export.players import redact_itinerary, redact_journal
from planner.model.avoidance import Avoidance
from planner.model.campaign import Campaign
from planner.model.fog_of_war import FogOfWar, buffer_path
from planner.model.party import DEFAULT_PARTY, Vehicle
from planner.model.play import LogEntry, PlaySession
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from tests.export.test_discovery import PLAINS, UNDISCOVERED, VALE_OUTLINE, add_place, build_campaign, redact_first_trip
from tests.export.test_players import HEXES, POLYGONS, build_campaign_with_secrets
from tests.support.maps import PLANNER, add_line, add_shortcut, build_hex_map, build_trip

SECRET_WORDS = (b"Wyrm", b"spy", b"Smugglers", b"Hidden", b"Buried", b"Wolves", b"Witch")


def find_secret_words(value):
    content = pickle.dumps(value)
    return [word for word in SECRET_WORDS if word in content]


@pytest.mark.parametrize("goal", ["fastest", "safest"])
@pytest.mark.parametrize("world", [HEXES, POLYGONS], ids=["hexes", "polygons"])
def test_pickled_players_copy_contains_no_secret(world, goal):
    campaign = build_campaign_with_secrets(world)
    itinerary = PLANNER.plan_itinerary(campaign, replace(campaign.trips[0], goal=goal))
    formatter = redact_itinerary(PLANNER, campaign, itinerary).formatter
    assert len(find_secret_words(itinerary)) >= 5 and find_secret_words(formatter) == []
    entries = formatter.itinerary.entries
    parts = [part for entry in entries for part in entry.parts]
    segments = [*formatter.itinerary.route.segments, *(part.segment for part in parts)]
    assert {item.hazard for item in (*entries, *parts)} == {0}
    assert {(item.surface.danger, item.surface.civilized) for item in (*entries, *segments)} == {(1, False)}


def test_notes_are_removed_from_a_reused_plan():
    world = add_line(build_hex_map("A . B", B={"notes": "A spy"}), "road", "A", "B", notes="Wolves")
    assert find_secret_words(redact_first_trip(build_campaign(world)).formatter) == []


def test_segments_are_not_split_at_danger_borders():
    danger_region = Region(((10.3, 0), (30, 0), (30, 20), (10.3, 20)), None, danger=3)
    world = replace(PLAINS, terrain_layer=PolygonTerrainLayer((*PLAINS.terrain_layer.regions, danger_region)))
    itinerary = redact_first_trip(build_campaign(world)).formatter.itinerary
    assert len(itinerary.route.segments) == 1 and all(len(hour.parts) == 1 for hour in itinerary.hours)


def test_vehicle_does_not_name_its_undiscovered_location():
    world = add_place(PLAINS, "Smugglers' Cove", (15, 2), **UNDISCOVERED)
    party = replace(DEFAULT_PARTY, vehicles=(Vehicle("Gull", "ship", at="Smugglers' Cove"),))
    campaign = replace(build_campaign(world, by="ground,ship"), parties=(party,))
    assert find_secret_words(redact_first_trip(campaign).formatter) == []


def test_clipped_line_id_does_not_resolve_to_another_feature(export):
    """The river's second piece takes the ID of the tunnel, which ends in unknown land."""
    world = add_line(build_hex_map("A . . P ~ ~ ~ B"), "river", (0.2, 0.3), (0.2, 9), (1.2, 9), (1.2, 0.3), name="Ash")
    world = add_shortcut(world, "tunnel", "P", "B", name="Smugglers' Run", minutes=300)
    known_area = buffer_path(world, [world.resolve_point("A"), world.resolve_point("P")], 0.6)
    campaign = replace(build_campaign(world), fog_of_war=FogOfWar(hides_rest=True).reveal_area(known_area))
    formatter = redact_first_trip(campaign).formatter
    assert find_secret_words(formatter) == [] and formatter.is_truncated
    data = json.loads(export(campaign, "json", players=True))
    assert data["directions"][-1]["text"].endswith("to the edge of the known land")
    assert not any(entry["notes"] for entry in data["halts"])


@pytest.mark.parametrize("is_known", [True, False])
def test_avoidance_is_kept_only_for_a_known_place(is_known):
    world = add_place(add_place(PLAINS, "Wyrm's Toll", (15, 10), secret=not is_known), "Pit", (1, 1), secret=True)
    formatter, warnings = redact_first_trip(build_campaign(world, avoid=(Avoidance("Wyrm's Toll", (15, 10)),)))
    assert (formatter.itinerary.miles > 24.5, not warnings) == (is_known, is_known)
    assert find_secret_words(formatter) == ([b"Wyrm"] if is_known else [])


def test_journal_omits_labels_of_features_hidden_later():
    secret_region = Region(VALE_OUTLINE, Terrain("swamp", name="Witch Fen"), secret=True)
    world = replace(PLAINS, terrain_layer=PolygonTerrainLayer((*PLAINS.terrain_layer.regions, secret_region)))
    world = add_line(world, "road", "A", "B", name="Hidden Road", secret=True)
    trip = build_trip(world, "A", "B")
    entry = LogEntry("travel", 8, 1, "", "A", 1, 2, ((3, 10), (5, 10)), labels=("plains", "Hidden Road", "Witch Fen"))
    trip = replace(trip, play=PlaySession(trip.initial_state, (entry,)), original_waypoints=trip.waypoints)
    public_campaign, public_trip = redact_journal(Campaign(world, trips=(trip,)), trip)
    assert public_trip.play.log[0].labels == ("plains", "an unnamed way")
    assert find_secret_words(public_campaign) == []
