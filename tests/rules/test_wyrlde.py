from dataclasses import replace
from functools import partial

import pytest
from pytest import approx

from planner.errors import InvalidInputError, NoRouteError
from planner.model.party import Vehicle
from planner.model.terrain import Terrain
from planner.model.trip import Conditions
from tests.support.maps import add_line, build_hex_map
from tests.support.rules import build_sea_map
from tests.support.strips import (
    ASH,
    BAY,
    RIDER,
    build_member,
    build_strip_map,
    get_explanation,
    get_final_strain,
    get_first_day_miles,
    list_hourly_miles,
    plan_across_map,
    plan_across_strip,
)

plan_wyrlde_trip = partial(plan_across_strip, "wyrlde")


@pytest.mark.parametrize(
    ("speed", "day_miles"),
    [(1, 1.6), (20, 16), (25, 24), (30, 28), (40, 36), (100, 96), (550, 504), (875, 792), (105, 99.2), (1320, 1200)],
)
def test_daily_distance_by_speed(speed, day_miles):
    assert get_first_day_miles(plan_wyrlde_trip("plains", day_miles * 1.5, build_member(speed=speed))) == approx(
        day_miles
    )


@pytest.mark.parametrize(
    ("pace", "factor", "perception", "person_fatigue", "team_fatigue"),
    [
        ("stealthy", 0.25, "Perception +5, stealth possible", 0, 0),
        ("slow", 0.5, "Perception +3", 0, 0),
        ("normal", 1, "", 0, 0),
        ("quick", 1.5, "Perception -3", 0, 1),
        ("fast", 2, "Perception -5", 1, 2),
    ],
)
def test_pace_table(pace, factor, perception, person_fatigue, team_fatigue):
    itinerary = plan_wyrlde_trip("plains", 4 * factor, *RIDER, build_member(name="Bram"), pace=pace)
    assert list_hourly_miles(itinerary) == [2 * factor] * 2
    assert get_final_strain(itinerary) == {"Ash": 0, "Bay": 2 * team_fatigue, "Bram": 2 * person_fatigue}
    assert get_explanation(itinerary).partition(" | ")[2] == perception


@pytest.mark.parametrize(
    ("terrain", "mph"),
    [
        *((biome, 1) for biome in ("dense forest", "deep swamp", "ruins", "peaks", "glacier")),
        ("volcano", 0.5),
        (Terrain("plains", ground="unstable"), 0.5),
    ],
)
def test_ground_and_roads(terrain, mph):
    assert list_hourly_miles(plan_wyrlde_trip(terrain, 4))[0] == mph
    assert list_hourly_miles(plan_wyrlde_trip(terrain, 4, road="trail"))[0] == 2


def test_pace_falls_before_fatigue_limit_and_deep_fatigue_recovers_slowly():
    itinerary = plan_wyrlde_trip("plains", 50, *RIDER, pace="fast")
    assert [hour.pace for hour in itinerary.hours[:5]] == ["fast", "fast", "fast", "quick", "normal"]
    assert "Bay would pass the limit of 7 fatigue" in itinerary.describe_events(itinerary.hours[3])[0]
    assert itinerary.nights[0].strain == (0, 6)
    assert plan_wyrlde_trip("plains", 20, build_member(strain=5)).nights[0].strain == (3,)


def test_fatigue_slows_only_when_enabled():
    assert list_hourly_miles(plan_wyrlde_trip("plains", 2, build_member(strain=2))) == [2]
    assert list_hourly_miles(
        plan_wyrlde_trip("plains", 2, build_member(strain=2), conditions=Conditions(fatigue_slows=True))
    ) == [1, 1]


def test_gallop_lasts_an_hour_and_calls_for_a_check():
    itinerary = plan_wyrlde_trip("plains", 21, *RIDER, pace="gallop")
    assert (list_hourly_miles(itinerary), get_final_strain(itinerary)) == ([14, 3.5, 3.5], {"Ash": 0, "Bay": 2})
    assert [(check.traveler_name, check.dc) for hour in itinerary.hours for check in hour.checks] == [("Bay", 10)]


def test_relay_posts_keep_a_gallop_going():
    posts = {name: {"relay": True} for name in "CDE"}
    itinerary = plan_across_map(build_hex_map("A C D E B", scale=7, **posts), "wyrlde", *RIDER, pace="gallop")
    assert itinerary.travel_hours == approx(2)


@pytest.mark.parametrize("pace", ["gallop", "best"])
def test_fastest_gallop_route_detours_through_relay_posts(pace):
    posts = {name: {"relay": True} for name in "CDEF"}
    world = build_hex_map("A . . . B\n C D E F .", scale=7, **posts)
    assert plan_across_map(world, "wyrlde", *RIDER, pace=pace).travel_hours <= 5 * 7 / 14 + 1e-6


@pytest.mark.parametrize("rules", ["wyrlde", "dnd2014", "dnd2024"])
def test_gallop_on_foot_names_the_member_and_the_field(rules):
    with pytest.raises(InvalidInputError, match=r"^Bram, rides: a gallop"):
        plan_across_strip(rules, "plains", 8, *RIDER, build_member(name="Bram"), pace="gallop")


def test_forced_march_calls_for_saves_from_rider_and_mount_alike():
    itinerary = plan_wyrlde_trip("plains", 3.5 * 10.5, build_member(rides="Bay", con=2), BAY, hours=11)
    saves = [[(check.traveler_name, check.dc) for check in hour.checks] for hour in itinerary.hours[7:]]
    assert saves == [[], [("Ash", 11), ("Bay", 11)], [("Ash", 12), ("Bay", 12)], []]
    assert itinerary.expected_strain == approx({"Ash": 8 / 20 + 9 / 20, "Bay": 10 / 20 + 11 / 20})
    assert not any(itinerary.strain)


def test_impossible_save_is_certain_fatigue():
    assert get_final_strain(plan_wyrlde_trip("plains", 22, build_member(con=-9), hours=11)) == {"Ash": 2}


@pytest.mark.parametrize(("kind", "mph"), [("cart", 3), ("wagon", 4.5)])
def test_land_vehicles_take_a_pace_and_their_teams_the_fatigue(kind, mph):
    dray = Vehicle("Dray", kind)
    itinerary = plan_wyrlde_trip("plains", mph * 3, dray, pace="quick")
    assert (list_hourly_miles(itinerary), get_final_strain(itinerary)) == ([mph * 1.5] * 2, {"Ash": 0, "Dray": 2})
    assert list_hourly_miles(plan_wyrlde_trip("swamp", mph, dray, road="road")) == [mph]
    with pytest.raises(NoRouteError, match="Dray keeps off TE1"):
        plan_wyrlde_trip("swamp", 5, dray)


def test_ship_keeps_its_own_speed_unless_it_can_change_it():
    gull = Vehicle("Gull", "ship", shifts=3)
    fixed_speed = plan_across_map(build_sea_map(100), "wyrlde", gull, by="ship", pace="fast")
    assert (fixed_speed.travel_hours, any(fixed_speed.strain)) == (approx(4, rel=1e-3), False)
    paced = plan_across_map(build_sea_map(100), "wyrlde", replace(gull, takes_pace=True), by="ship", pace="fast")
    assert get_final_strain(paced) == approx({"Ash": 0, "Gull": 4}, rel=1e-3)


@pytest.mark.parametrize(("shifts", "nights"), [(1, 3), (2, 1), (3, 0)])
def test_ship_sails_eight_hours_for_each_shift(shifts, nights):
    itinerary = plan_across_map(
        build_sea_map(30), "wyrlde", Vehicle("Gull", "ship", speed=10, shifts=shifts), by="ship"
    )
    assert len(itinerary.nights) == nights


def test_crew_past_its_shift_is_on_a_forced_march():
    itinerary = plan_across_map(build_sea_map(9.5), "wyrlde", Vehicle("Gull", "ship", speed=10), by="ship", hours=10)
    assert [(check.traveler_name, check.dc) for hour in itinerary.hours for check in hour.checks] == [("Gull", 11)]


@pytest.mark.parametrize("poor_visibility", [False, True])
def test_stealthy_boat_is_seen_within_two_miles_unless_visibility_is_poor(poor_visibility):
    itinerary = plan_across_map(
        build_sea_map(50), "wyrlde", by="ship", pace="stealthy", conditions=Conditions(poor_visibility=poor_visibility)
    )
    assert (
        any(
            "No stealth in the last 2 miles" in note
            for hour in itinerary.hours
            for note in itinerary.describe_events(hour)
        )
        != poor_visibility
    )


@pytest.mark.parametrize(
    ("line", "transport", "mph", "chance"), [("rail", "train", 65, 0.1), ("skyway", "skyship", 6, 0.05)]
)
def test_trains_and_skyships_run_all_night_at_one_chance_for_the_ride(line, transport, mph, chance):
    world = add_line(build_strip_map("mountains", mph * 27), line, "A", "B")
    itinerary = plan_across_map(world, "wyrlde", by=transport)
    assert (itinerary.elapsed, itinerary.encounter_chance) == approx((27, chance))


def test_barge_keeps_to_the_river():
    assert plan_across_map(
        add_line(build_strip_map("swamp", 36), "river", "A", "B"), "wyrlde", by="barge"
    ).travel_hours == approx(3)


def test_flyers_take_a_pace_over_any_terrain():
    griffon = replace(BAY, flying_speed=80)
    assert (
        list_hourly_miles(plan_wyrlde_trip("peaks", 25.5, RIDER[0], griffon, by="flight", pace="quick")) == [12.75] * 2
    )


def test_carpet_never_tires():
    itinerary = plan_wyrlde_trip("peaks", 13 * 9, ASH, Vehicle("Rug", "carpet"), by="flight", pace="fast", hours=9)
    assert ([check.traveler_name for check in itinerary.hours[8].checks], any(itinerary.strain)) == (["Ash"], False)


def test_bells_and_shifts():
    format_watch = plan_wyrlde_trip("plains", 2).travel_model.format_watch
    assert [format_watch(hour) for hour in (0, 8, 15.99, 47)] == [
        "Bell 1, Shift 1",
        "Bell 3, Shift 2",
        "Bell 4, Shift 2",
        "Bell 6, Shift 3",
    ]
