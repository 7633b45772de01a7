"""What holds on every map, for every party and every choice of ways."""

import random
from dataclasses import replace
from itertools import pairwise

import numpy as np
import pytest

from planner.errors import NoRouteError
from planner.model.party import Member, Party, Vehicle
from tests.support.maps import add_line, add_shortcut, plan_itinerary
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map, sample_land_points

ASH = Member("Ash", spd=8, speed=20, fatigue_factor=20)
STEED = Member("Steed", animal=True, spd=14, speed=30, flying_spd=6, flying_speed=55)
PARTIES = [
    Party("Walkers", (ASH, Member("Bram", spd=6, speed=15))),
    Party("Riders", (replace(ASH, rides="Steed"), STEED)),
    Party("Carters", (ASH,), (Vehicle("Wagon", "wagon", may_leave=True, te5=4, te4=4, te3=3),)),
]
PACES = {"legends": ["normal", "hurried", "keep-up"], "wyrlde": ["normal", "slow", "fast"]}


def generate_feature_rich_map(seed):
    """With ports, roads, rivers, a railway, a skyway, a ferry and, on hexes, danger."""
    if seed % 3:
        world = generate_hex_map(400, seed=seed, clump=1.5)
        danger = np.random.default_rng(seed).choice([0, 1, 1, 1, 4.0], world.terrain_layer.tiles.shape)
        world = replace(world, terrain_layer=replace(world.terrain_layer, danger=danger))
    else:
        world = replace(generate_polygon_map(40, seed=seed), scale=0.4)
    world = add_random_features(world, places=12, lines=6, seed=seed)
    world = replace(world, places=tuple(replace(place, port=True) for place in world.places))
    points = [place.point for place in world.places]
    world = add_line(world, "rail", *points[:3], departures=(600,), fare=1)
    return add_shortcut(add_line(world, "skyway", *points[3:5], wait_minutes=60), "ferry", *points[5:7], minutes=300)


@pytest.mark.parametrize("seed", range(9))
def test_itinerary_invariants(seed):
    world, rng, planned_trip_count = generate_feature_rich_map(seed), random.Random(seed), 0
    for trip_index in range(4):
        rules, stops = (
            rng.choice(sorted(PACES)),
            sample_land_points(world, rng.choice([2, 2, 3]), seed=seed * 100 + trip_index),
        )
        extra = rng.sample(["ship", "barge", "train", "skyship", "flight"], rng.choice([0, 1, 3]))
        fields = {"rules": rules, "party": rng.choice(PARTIES), "pace": rng.choice(PACES[rules])}
        fields |= {"hours": rng.choice([5, 8, 11]), "by": ",".join(["ground", *extra])}
        try:
            fastest = plan_itinerary(world, *stops, **fields)
        except NoRouteError:
            continue
        planned_trip_count += 1
        safest = plan_itinerary(world, *stops, goal="safest", **fields)
        assert safest.hazard <= fastest.hazard + 1e-9
        # On polygons each goal's path is refined separately, and is optimal only to within a thousandth.
        assert fastest.arrival <= safest.arrival + (1e-6 if world.grid else 1e-3 * safest.travel_hours)
        for itinerary in (fastest, safest):
            segments = itinerary.route.segments
            assert sum(hour.miles for hour in itinerary.hours) == pytest.approx(itinerary.miles)
            assert sum(segment.miles for segment in segments) == pytest.approx(itinerary.miles)
            assert all(a.end == pytest.approx(b.start) for a, b in pairwise(itinerary.entries))
            # A station may stand a little way from its line.
            gaps = [np.hypot(*np.subtract(a.end, b.start)) for a, b in pairwise(segments)]
            assert max(gaps, default=0) <= max(world.place_radius, 0.6)
            assert itinerary.route.path[[0, -1]] == pytest.approx(np.array([stops[0], stops[-1]]), abs=0.6)
        try:
            on_the_ground = plan_itinerary(world, *stops, **fields | {"by": "ground"})
        except NoRouteError:
            continue
        assert fastest.elapsed <= on_the_ground.elapsed + 1 / 60, "allowing more ways made the trip slower"
    assert planned_trip_count
