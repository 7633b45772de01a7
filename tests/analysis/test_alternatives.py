"""The default party walks TE4 at 8/3 mph, plains at 2 and forest at 1."""

from dataclasses import replace
from itertools import permutations

import pytest

from planner.analysis.alternatives import find_alternatives
from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.terrain_layers import PolygonTerrainLayer
from tests.support.maps import PLANNER, add_line, build_box_map, build_hex_map, build_trip, plan_trip
from tests.support.random_maps import add_random_features, generate_hex_map, sample_land_points


def list_alternatives(campaign, trip):
    return find_alternatives(PLANNER, campaign, trip).alternatives


def build_three_pass_map():
    """Build a no-go band with three gaps, whose danger decreases with distance from the straight line."""
    boxes = (
        (".", 0, -40, 40, 40),
        ("#", 10, -40, 30, 40),
        (".", 10, -2, 30, 2),
        (".", 10, 8, 30, 12),
        (".", 10, -24, 30, -20),
    )
    world = build_box_map(*boxes, A=(0.5, 0), B=(39.5, 0))
    regions = [
        replace(region, danger=danger)
        for region, danger in zip(world.terrain_layer.regions, (1, 1, 8, 4, 1), strict=True)
    ]
    world = replace(world, terrain_layer=PolygonTerrainLayer(tuple(regions)))
    return add_line(world, "trail", (10, 8.1), (30, 8.1), name="Goat Track")


def test_finds_each_pass_in_order_and_names_one_after_its_trail():
    world = build_three_pass_map()
    alternatives = list_alternatives(Campaign(world), build_trip(world, "A", "B"))
    expected_miles = [2 * (9.5**2 + offset**2) ** 0.5 + 20 for offset in (0, 8.1, 20)]
    assert [alternative.itinerary.miles for alternative in alternatives] == pytest.approx(expected_miles, rel=0.01)
    assert alternatives[1].name == "By the Goat Track"
    assert len({alternative.name for alternative in alternatives}) == 3


def test_uniform_terrain_has_one_alternative():
    world = build_hex_map("A . . . B\n . . . . .\n. . . . .")
    assert [
        alternative.itinerary.miles for alternative in list_alternatives(Campaign(world), build_trip(world, "A", "B"))
    ] == [24]


def test_alternatives_are_pareto_optimal_and_replan_identically(any_rules):
    world = add_random_features(generate_hex_map(900, seed=4, clump=2), places=25, lines=20, kinds=("road",))
    campaign = Campaign(world, any_rules)
    itineraries = [
        alternative.itinerary
        for alternative in list_alternatives(campaign, build_trip(world, *sample_land_points(world, 2, seed=2)))
    ]
    assert 1 <= len(itineraries) <= 5
    assert not any(
        first.arrival < second.arrival and first.hazard < second.hazard
        for first, second in permutations(itineraries, 2)
    )
    for itinerary in itineraries:
        assert plan_trip(campaign, itinerary.trip).itinerary.arrival == itinerary.arrival


def test_trip_without_destination_is_rejected():
    world = build_hex_map("A . B")
    with pytest.raises(InvalidInputError, match="Plan a trip first"):
        list_alternatives(Campaign(world), build_trip(world, "A"))
