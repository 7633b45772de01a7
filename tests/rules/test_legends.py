from dataclasses import replace
from functools import partial

import pytest
from pytest import approx

from planner.errors import NoRouteError
from planner.model.party import Vehicle
from planner.model.trip import Conditions
from tests.support.strips import (
    ASH,
    BAY,
    RIDER,
    build_member,
    get_explanation,
    get_final_strain,
    list_hourly_miles,
    plan_across_strip,
)

plan_legends_trip = partial(plan_across_strip, "legends")
KITE = build_member(name="Kite", flying_spd=10, soaring_mph=8)


@pytest.mark.parametrize(
    ("te", "mph_per_spd"), [(5, 1 / 3), (4, 1 / 3), (3, 1 / 4), (2, 1 / 8), (1, 1 / 16), (0, 1 / 50)]
)
@pytest.mark.parametrize(("pace", "factor"), [("normal", 1), ("hurried", 2)])
def test_normal_and_hurried_speed_by_te(te, mph_per_spd, pace, factor):
    assert plan_legends_trip(te, 20, build_member(spd=7), pace=pace).hours[0].miles == approx(7 * mph_per_spd * factor)


@pytest.mark.parametrize(("season", "mph"), [("spring", 0.5), ("summer", 0.5), ("autumn", 1), ("winter", 2)])
def test_tundra_follows_the_season(season, mph):
    assert list_hourly_miles(plan_legends_trip("tundra", 4, conditions=Conditions(season)))[0] == mph


@pytest.mark.parametrize("road", ["road", "trail"])
def test_road_has_its_own_te(road):
    assert plan_legends_trip("swamp", 8, road=road).travel_hours == approx(3)


def test_slowest_member_sets_speed_and_is_named():
    itinerary = plan_legends_trip(3, 9, build_member(spd=12), build_member(name="Bram", spd=6))
    assert itinerary.travel_hours == approx(6)
    assert get_explanation(itinerary) == "Bram, SPD 6 × 1/4 (TE3)"
    assert itinerary.hours[0].parts[0].rate.limiting_member == "Bram"


def test_pack_animal_counts_and_a_carried_member_does_not():
    child = build_member(name="Wren", spd=2, rides="Ash")
    assert list_hourly_miles(plan_legends_trip(3, 3, ASH, child, replace(BAY, spd=6))) == [1.5, 1.5]


@pytest.mark.parametrize(
    ("stats", "hours", "cost"), [({}, 3, 18), ({}, 11, 66 + 9), ({"hurry_cost": 2}, 11, 22 + 9), ({}, 1.5, 9)]
)
def test_hurry_and_excessive_travel_add_up(stats, hours, cost):
    assert get_final_strain(
        plan_legends_trip(3, 4 * hours, build_member(fatigue_factor=100, **stats), pace="hurried", hours=12)
    ) == {"Ash": cost}


def test_hurry_strains_the_mount_and_extra_hours_strain_rider_too():
    rider = build_member(rides="Bay", injury=3, encumbrance=4)
    itinerary = plan_legends_trip(3, 54, rider, replace(BAY, fatigue_factor=100), pace="hurried", hours=9)
    assert (itinerary.travel_hours, get_final_strain(itinerary)) == (approx(9), {"Ash": 3, "Bay": 57})


def test_half_hurry_is_charged_every_second_hour_and_on_arrival():
    itinerary = plan_legends_trip(3, 7.5, build_member(spd=10), build_member(name="Bram", spd=8), pace="keep-up")
    assert list_hourly_miles(itinerary) == [2.5] * 3
    assert [hour.strain for hour in itinerary.hours] == [(0, 0), (0, 6), (0, 9)]


def test_keep_up_is_full_hurry_above_ratio_1_5_and_capped_at_2():
    itinerary = plan_legends_trip(
        3, 6, build_member(spd=20), build_member(name="Bram", spd=6), build_member(name="Cole", spd=8), pace="keep-up"
    )
    assert (list_hourly_miles(itinerary), get_final_strain(itinerary)) == ([3, 3], {"Ash": 0, "Bram": 12, "Cole": 6})


@pytest.mark.parametrize("pace", ["hurried", "keep-up"])
def test_infiltrators_cannot_hurry(pace):
    itinerary = plan_legends_trip(
        3, 4, ASH, build_member(name="Bram", spd=12), pace=pace, conditions=Conditions(infiltrating=True)
    )
    assert (list_hourly_miles(itinerary), any(itinerary.strain)) == ([2, 2], False)


@pytest.mark.parametrize(("degrees", "spd"), [(1, 11), (2, 9), (3, 6)])
def test_encumbrance_penalty_is_rounded_down(degrees, spd):
    assert list_hourly_miles(plan_legends_trip(3, 9, build_member(spd=11, encumbrance=degrees)))[0] == spd / 4


@pytest.mark.parametrize("stats", [{"encumbrance": 4}, {"injury": 3}, {"spd": 0}])
def test_immobile_member_is_named_in_error(stats):
    with pytest.raises(NoRouteError, match="Bram"):
        plan_legends_trip(3, 4, ASH, build_member(name="Bram", **stats))


def test_exhaustion_adds_encumbrance_lowers_pace_and_recovers_overnight():
    itinerary = plan_legends_trip(3, 30, build_member(fatigue_factor=10), pace="hurried")
    # 6 an hour: two degrees from 24, three from 30, and a seventh hour would pass 39.
    assert list_hourly_miles(itinerary)[:8] == [4, 4, 4, 4, 3, 2, 1, 1]
    assert itinerary.describe_events(itinerary.hours[6]) == [
        "Eased to normal: Ash would pass the limit of 39 exhaustion"
    ]
    assert itinerary.nights[0].strain == (26,)


def test_missing_fatigue_factor_defaults_to_12():
    itinerary = plan_legends_trip(3, 25, pace="hurried")
    assert (list_hourly_miles(itinerary), get_final_strain(itinerary)) == ([4, 4, 4, 4, 3, 3, 2, 1], {"Ash": 42})
    assert "the default applies: 12 (house)" in itinerary.travel_model.get_strain_remarks([ASH])[0]


@pytest.mark.parametrize(("degree", "unassisted_mph", "assisted_mph"), [(1, 1, 2), (2, 0.5, 1), (3, None, 0.5)])
def test_helper_lowers_a_mobility_injury_by_one_degree(degree, unassisted_mph, assisted_mph):
    if unassisted_mph:
        assert list_hourly_miles(plan_legends_trip(3, 4, build_member(injury=degree)))[0] == unassisted_mph
    itinerary = plan_legends_trip(
        3, 4, build_member(injury=degree, assisted_by="Bram", weight=200), build_member(name="Bram")
    )
    assert list_hourly_miles(itinerary)[0] == assisted_mph
    assert itinerary.travel_model.get_remarks() == ["Bram assists Ash, taking on 50 lb, 25% of their weight."]


def test_flight_ignores_terrain_cannot_hurry_and_can_be_excessive():
    itinerary = plan_legends_trip("peaks", 150, KITE, by="flight", pace="hurried", hours=10)
    assert (list_hourly_miles(itinerary), get_final_strain(itinerary)) == ([15] * 10, {"Kite": 6})


@pytest.mark.parametrize(
    ("biome", "mph"),
    [
        *((biome, 10) for biome in ("mountains", "desert", "plains")),
        ("forested mountains", 6),
        ("swamp", 6),
        ("hills", 8),
    ],
)
def test_soaring_by_terrain(biome, mph):
    assert list_hourly_miles(plan_legends_trip(biome, 20, KITE, by="soaring"))[0] == mph


@pytest.mark.parametrize(("stats", "mph"), [({"injury": 1}, 7.5), ({"wing_injury": 2}, 3.75)])
def test_injuries_slow_flight(stats, mph):
    assert list_hourly_miles(plan_legends_trip(3, 30, replace(KITE, **stats), by="flight"))[0] == mph


def test_wing_injury_overrides_mobility_injury_in_flight():
    assert list_hourly_miles(plan_legends_trip(3, 30, replace(KITE, injury=3, wing_injury=0), by="flight")) == [15, 15]


def test_bad_weather_prevents_soaring_and_hours_aloft_does_not_limit_it():
    itinerary = plan_legends_trip(
        "hills", 72, replace(KITE, hours_aloft=3), by="soaring", conditions=Conditions(bad_weather=(2,))
    )
    assert itinerary.arrival == approx(48 + 8 + 1)


def test_everyone_must_fly_or_be_carried():
    with pytest.raises(NoRouteError, match="Ash cannot fly"):
        plan_legends_trip("hills", 30, KITE, ASH, by="flight", drawn=True)
    assert plan_legends_trip("hills", 30, KITE, build_member(rides="Kite"), by="flight").travel_hours == approx(2)


def test_land_vehicle_has_its_own_speed_for_each_te():
    rover = Vehicle("Rover", "wagon", te5=20, te3=6, handling=0.5)
    assert list_hourly_miles(plan_legends_trip(3, 6, rover)) == [3, 3]
    with pytest.raises(NoRouteError, match="Rover cannot enter TE2"):
        plan_legends_trip(2, 6, rover)


def test_missing_stats_get_the_stated_defaults():
    itinerary = plan_legends_trip(
        3, 6, build_member(spd=None, rides="Dray"), replace(BAY, spd=None), Vehicle("Dray", "wagon")
    )
    assert list_hourly_miles(itinerary) == [2, 2, 2]
    assert itinerary.travel_model.get_remarks() == [
        "Under Legends, no speed is on the sheet for Bay, so the default applies: SPD 12 (house).",
        "No mph by TE is on the sheet for Dray, so the default speeds apply (house).",
    ]


def test_borrowed_odds_are_marked_as_house_values():
    itinerary = plan_legends_trip(3, 24, *RIDER)
    assert itinerary.encounter_chance == approx(0.66)
    assert (
        itinerary.travel_model.encounter_model.explain_travel(
            itinerary.hours[0].surface, itinerary.hours[0].mode
        ).count("66% (house)")
        == 1
    )
