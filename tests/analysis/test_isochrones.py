"""The default party walks plains at 2 mph, which is 16 miles a day."""

import math

import pytest
import shapely

from planner.analysis.isochrones import compute_isochrones
from planner.errors import InvalidInputError, NoRouteError
from planner.model.campaign import Campaign
from planner.model.party import Member, Party
from planner.model.trip import Trip
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip, plan_trip
from tests.support.random_maps import add_random_features, generate_hex_map, sample_land_points


def test_bands_on_uniform_hexes_are_rings():
    world = build_hex_map("\n".join(["." * 15] * 15))
    isochrones = compute_isochrones(PLANNER, Campaign(world), Trip(), world.resolve_point("0808"), 2)
    assert [band.end_clock for band in isochrones.bands] == [16, 40]
    assert [round(band.shape.area / (math.sqrt(3) / 2)) for band in isochrones.bands] == [19, 91]  # two steps, and five
    assert isochrones.hex_clocks[world.grid.parse_label("1108")] == pytest.approx(24 + 9)


def test_bands_on_uniform_polygons_are_circles_clipped_by_water():
    world = build_box_map((".", -60, -60, 60, 60), ("~", -60, -60, 60, 0), Near=(0, 10), Far=(0, 40))
    isochrones = compute_isochrones(PLANNER, Campaign(world), Trip(), (0, 0.01), 2)
    assert [band.shape.area for band in isochrones.bands] == pytest.approx(
        [math.pi * radius**2 / 2 for radius in (16, 32)], rel=0.04
    )
    assert not isochrones.bands[-1].shape.contains(shapely.Point(0, -2))
    assert [(place.name, clock) for place, clock, _ in isochrones.places] == [("Near", pytest.approx(13, abs=0.1))]


def test_hourly_bands_skip_the_night():
    world = build_box_map((".", -60, -60, 60, 60))
    bands = compute_isochrones(PLANNER, Campaign(world), Trip(), (0, 0), 9, "hours").bands
    assert [band.end_clock for band in bands][-2:] == [16, 33]


def test_best_pace_arrivals_are_not_rounded_to_whole_hours():
    world = build_hex_map("A . B . . . .")
    places = compute_isochrones(PLANNER, Campaign(world), Trip(pace="best"), world.resolve_point("0201"), 1).places
    assert [clock for _, clock, _ in places] == pytest.approx([8 + 6 / 4] * 2)


def test_hex_arrival_matches_planned_itinerary(any_rules):
    world = add_random_features(generate_hex_map(400, seed=3, clump=1), places=8, lines=6, kinds=("road",))
    campaign, (origin,) = Campaign(world, any_rules), sample_land_points(world, 1)
    hexes = [*compute_isochrones(PLANNER, campaign, Trip(), origin, 4).hex_clocks.items()]
    assert len(hexes) > 8
    for cell, clock in hexes[:: len(hexes) // 8]:
        trip = build_trip(world, origin, world.grid.get_centre(cell))
        assert plan_trip(campaign, trip).itinerary.arrival == pytest.approx(clock, abs=1 / 60)


def test_enclosed_or_off_map_origin_is_reported():
    world = build_hex_map("~ ~ ~\n ~ A ~\n~ ~ ~")
    with pytest.raises(NoRouteError, match="cannot set out from A"):
        compute_isochrones(PLANNER, Campaign(world), Trip(), world.resolve_point("A"), 1)
    with pytest.raises(InvalidInputError, match="off the map"):
        compute_isochrones(PLANNER, Campaign(world), Trip(), (50, 50), 1)


@pytest.mark.parametrize(
    ("member", "fields", "radius_miles"),
    [
        (Member("Ash", speed=20), {"pace": "fast", "hours": 2}, 2 * 2 * 4),
        (Member("Ash", speed=20, flying_speed=20), {"by": "ground,flight"}, 2 * 8 * 2),
    ],
    ids=["strain", "flight"],
)
def test_simulated_arcs_on_open_polygons_reach_a_circle(member, fields, radius_miles):
    """Speed 20 is 2 mph, and 4 mph at the fast pace, which tires the party."""
    world = build_box_map((".", -60, -60, 60, 60))
    campaign, trip = Campaign(world, "wyrlde", (Party("Ash", (member,)),)), build_trip(world, (0, 0), (0, 0), **fields)
    shape = compute_isochrones(PLANNER, campaign, trip, (0, 0), 2).bands[-1].shape
    assert shape.area == pytest.approx(math.pi * radius_miles**2, rel=0.05)
