"""The players' export must be byte-identical to that of the same campaign without its secrets."""

import re
from dataclasses import replace

import numpy as np
import pytest

from planner.errors import NoRouteError
from planner.export.formats import FORMATS
from planner.export.players import redact_itinerary, redact_map
from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.model.fog_of_war import FogOfWar, buffer_path
from planner.model.rolls import Rolls
from planner.model.terrain_layers import PolygonTerrainLayer, Region
from tests.support.maps import PLANNER, add_line, add_shortcut, build_box_map, build_hex_map, build_trip, plan_trip

HEXES = build_hex_map(". . f . .\n A m m B .\n. . # # ~", A={"kind": "town"})
POLYGONS = build_box_map((".", 0, 0, 30, 20), ("m", 10, 5, 20, 20), A=((3, 10), {"kind": "town"}), B=(27, 10))


def build_campaign_with_secrets(world):
    (start_x, start_y), (end_x, _) = world.resolve_point("A"), world.resolve_point("B")
    lair = Place("Wyrm's Lair", world.snap(((start_x + end_x) / 2, start_y)), "outpost", secret=True)
    world = replace(world, places=(*(replace(place, notes="A spy lives here") for place in world.places), lair))
    world = add_shortcut(world, "tunnel", "A", "B", name="Smugglers' Run", minutes=60, secret=True)
    world = add_line(world, "road", "A", "B", name="Hidden Road", secret=True)
    if world.grid:
        layer = replace(
            world.terrain_layer, danger=np.full(world.terrain_layer.danger.shape, 3.0), notes=((1, 2, "Buried gold"),)
        )
    else:
        danger_region = Region(((0, 0), (30, 0), (30, 20)), None, danger=3, name="Wolves", notes="Buried gold")
        layer = PolygonTerrainLayer((*world.terrain_layer.regions, danger_region))
    return Campaign(replace(world, terrain_layer=layer), trips=(build_trip(world, "A", "B", rolls=Rolls(seed=1)),))


def normalize_output(content):
    """Remove a PDF's timestamps and random IDs, and round floats, whose last digits vary between searches."""
    content = re.sub(rb"\d+\.\d+", lambda match: b"%.3f" % float(match[0]), content)
    return re.sub(rb"\(D:[^)]*\)|Date=\"[^\"]*\"|uuid:[-\w]+|/ID \[[^]]*\]", b"", content)


@pytest.mark.parametrize("format_name", FORMATS)
@pytest.mark.parametrize("world", [HEXES, POLYGONS], ids=["hexes", "polygons"])
def test_secrets_do_not_affect_players_export(export, world, format_name):
    with_secrets = build_campaign_with_secrets(world)
    without_secrets = Campaign(world, trips=(build_trip(world, "A", "B"),))
    assert normalize_output(export(with_secrets, format_name)) != normalize_output(export(without_secrets, format_name))
    assert normalize_output(export(with_secrets, format_name, players=True)) == normalize_output(
        export(without_secrets, format_name, players=True)
    )


@pytest.mark.parametrize("format_name", ["table", "md", "csv", "json", "discord"])
def test_players_export_omits_encounter_chances(export, format_name):
    assert not re.search(
        r"%|encounter|d100",
        export(build_campaign_with_secrets(HEXES), format_name, players=True).decode(),
        re.IGNORECASE,
    )


def test_differing_players_route_produces_a_warning():
    campaign = build_campaign_with_secrets(HEXES)
    itinerary = plan_trip(campaign, campaign.trips[0]).itinerary
    assert itinerary.elapsed == pytest.approx(1)
    assert "GM only" in redact_itinerary(PLANNER, campaign, itinerary).warnings[0]


def test_trip_that_requires_a_secret_has_no_players_export(export):
    world = add_shortcut(build_hex_map("A ~ B"), "portal", "A", "B", secret=True)
    with pytest.raises(NoRouteError, match="would give it away"):
        export(Campaign(world, trips=(build_trip(world, "A", "B"),)), "md", players=True)


@pytest.mark.parametrize("format_name", ["png", "html", "json"])
def test_unknown_land_does_not_affect_players_export(export, format_name):
    def build_campaign(ascii_map):
        world = build_hex_map(ascii_map)
        fog = FogOfWar(hides_rest=True).reveal_area(buffer_path(world, [world.resolve_point("A")], 1.05))
        return Campaign(world, trips=(build_trip(world, "A", "0401"),), fog_of_war=fog)

    first, second = build_campaign("A . . . f"), build_campaign("A . f C ~")
    assert export(first, format_name, players=True) == export(second, format_name, players=True)
    assert [place.name for place in redact_map(second).places] == ["A"]
