from dataclasses import replace

import pytest
from pytest import approx

from planner.errors import NoRouteError
from planner.io.party_file import load_roster
from planner.model.party import Vehicle
from planner.model.terrain import BIOMES
from planner.rules.loader import list_attributions
from tests.support.rules import build_sea_map
from tests.support.strips import (
    ASH,
    BAY,
    RIDER,
    build_member,
    get_explanation,
    get_first_day_miles,
    list_hourly_miles,
    plan_across_map,
    plan_across_strip,
)

for_each_edition = pytest.mark.parametrize("rules", ["dnd2014", "dnd2024"])
DAY_MILES = {"slow": 18, "normal": 24, "fast": 30}
LAND_BIOMES = sorted(BIOMES.keys() - {"ocean", "lake"})
NORMAL_GROUND_BIOMES = {
    "flatland",
    "farmland",
    "settlement",
    "plains",
    "grassland",
    "savanna",
    "shrubland",
    "light forest",
}
NORMAL_GROUND_BIOMES |= {"low hills", "shadowland", "coast", "desert"}
FAST_BIOMES = {"flatland", "farmland", "plains", "grassland", "savanna", "shrubland", "shadowland"}
ARCTIC_BIOMES = {"snow", "glacier", "tundra"}
SLOW_BIOMES = {"mountains", "mountain valley", "forested mountains", "peaks", "volcano", "marsh", "swamp", "deep swamp"}


@pytest.mark.parametrize("biome", LAND_BIOMES)
def test_2014_a_day_at_every_pace_on_every_terrain(biome):
    miles_by_pace = {
        pace: get_first_day_miles(plan_across_strip("dnd2014", biome, 31, pace=pace)) for pace in DAY_MILES
    }
    assert miles_by_pace == {
        pace: miles if biome in NORMAL_GROUND_BIOMES else miles / 2 for pace, miles in DAY_MILES.items()
    }


@pytest.mark.parametrize("biome", LAND_BIOMES)
def test_2024_a_day_at_every_pace_on_every_terrain(biome):
    max_miles = 30 if biome in FAST_BIOMES else 18 if biome in SLOW_BIOMES else 24
    miles_by_pace = {
        pace: get_first_day_miles(plan_across_strip("dnd2024", biome, 31, pace=pace)) for pace in DAY_MILES
    }
    assert miles_by_pace == {pace: min(miles, max_miles) for pace, miles in DAY_MILES.items()}


@pytest.mark.parametrize(("te", "max_miles"), [(5, 30), (4, 30), (3, 30), (2, 24), (1, 18), (0, 18)])
def test_2024_pace_cap_falls_back_to_te(te, max_miles):
    assert get_first_day_miles(plan_across_strip("dnd2024", te, 31, pace="fast")) == max_miles


@pytest.mark.parametrize("biome", sorted(ARCTIC_BIOMES))
def test_2024_the_arctic_is_fast_if_everyone_has_skis(biome):
    assert get_first_day_miles(plan_across_strip("dnd2024", biome, 31, build_member(skis=True), pace="fast")) == 30
    itinerary = plan_across_strip("dnd2024", biome, 31, build_member(skis=True), build_member(name="Bram"), pace="fast")
    assert (itinerary.hours[0].pace, f"Held to normal: {biome} without skis" in get_explanation(itinerary)) == (
        "normal",
        True,
    )


@pytest.mark.parametrize(
    ("rules", "biome", "road", "miles"),
    [
        ("dnd2014", "swamp", "road", 30),
        ("dnd2014", "swamp", "trail", 30),
        ("dnd2024", "swamp", "road", 24),
        ("dnd2024", "swamp", "trail", 18),
        ("dnd2024", "forest", "road", 30),
        ("dnd2024", "plains", "road", 30),
        ("dnd2024", "lake", "road", 30),
    ],
)
def test_roads(rules, biome, road, miles):
    assert get_first_day_miles(plan_across_strip(rules, biome, 31, road=road, pace="fast")) == miles


@for_each_edition
@pytest.mark.parametrize(("pace", "hourly_miles"), [("slow", 2), ("normal", 3), ("fast", 4)])
def test_forced_march_uses_hourly_speed_and_requires_saves(rules, pace, hourly_miles):
    itinerary = plan_across_strip(rules, "plains", DAY_MILES[pace] + 2 * hourly_miles, pace=pace, hours=10)
    assert list_hourly_miles(itinerary) == [DAY_MILES[pace] / 8] * 8 + [hourly_miles] * 2
    assert [(check.dc, check.stake) for hour in itinerary.hours for check in hour.checks] == [
        (11, "1 exhaustion"),
        (12, "1 exhaustion"),
    ]


@for_each_edition
def test_creatures_speed_does_not_change_the_printed_distances(rules):
    assert get_first_day_miles(plan_across_strip(rules, "plains", 31, build_member(feet=25), BAY)) == 24


@for_each_edition
def test_gallop_is_twice_fast_for_an_hour(rules):
    assert list_hourly_miles(plan_across_strip(rules, "plains", 15, *RIDER, pace="gallop")) == [7.5, 3.75, 3.75]


def test_2024_a_gallop_doubles_what_the_terrain_allows():
    assert list_hourly_miles(plan_across_strip("dnd2024", "forest", 9, *RIDER, pace="gallop")) == [6, 3]


def test_2014_exhaustion_halves_speed_at_two_levels_and_a_long_rest_removes_one():
    itinerary = plan_across_strip("dnd2014", "plains", 15, ASH, build_member(name="Bram", strain=2))
    assert list_hourly_miles(itinerary) == [1.5] * 8 + [3]
    assert itinerary.hours[0].parts[0].rate.limiting_member == "Bram"


def test_2014_five_levels_keep_the_party_in_camp_for_a_night():
    itinerary = plan_across_strip("dnd2014", "plains", 3, build_member(strain=5))
    assert (
        itinerary.entries[0].kind,
        "Ash" in itinerary.describe_events(itinerary.entries[0])[0],
        itinerary.arrival,
    ) == (
        "camp",
        True,
        approx(24 + 10),
    )


@pytest.mark.parametrize(
    ("feet", "levels", "pace"), [(30, 2, "fast"), (30, 3, "slow"), (35, 3, "fast"), (20, 2, "slow")]
)
def test_2024_anyone_at_half_speed_holds_the_party_to_slow(feet, levels, pace):
    itinerary = plan_across_strip(
        "dnd2024", "plains", 8, ASH, build_member(name="Bram", feet=feet, strain=levels), pace="fast"
    )
    assert (itinerary.hours[0].pace, list_hourly_miles(itinerary)[0], "Bram" in get_explanation(itinerary)) == (
        pace,
        DAY_MILES[pace] / 8,
        pace == "slow",
    )


@pytest.mark.parametrize(("lost_feet", "level", "pace"), [(15, 0, "slow"), (10, 0, "fast"), (10, 1, "slow")])
def test_2024_any_cause_of_half_speed_holds_the_party_to_slow(lost_feet, level, pace):
    member = build_member(lost_feet=lost_feet, strain=level)
    assert plan_across_strip("dnd2024", "plains", 8, member, pace="fast").hours[0].pace == pace


@pytest.mark.parametrize(("rules", "failure_chance"), [("dnd2024", 0.8), ("dnd2014", 0.75), ("wyrlde", 0.5)])
def test_forced_march_save_at_exhaustion_level_3(rules, failure_chance):
    itinerary = plan_across_strip(rules, "plains", 40, build_member(strain=3), hours=9)
    [save] = itinerary.hours[8].checks
    assert (save.dc, save.expected_strain) == (11, approx(failure_chance))


@for_each_edition
@pytest.mark.parametrize(("pace", "mph"), [("slow", 4), ("normal", 6), ("fast", 8)])
def test_flight_and_special_movement_are_a_tenth_of_the_feet(rules, pace, mph):
    assert (
        list_hourly_miles(plan_across_strip(rules, "peaks", 20, build_member(flying_feet=60), by="flight", pace=pace))[
            0
        ]
        == mph
    )
    assert (
        list_hourly_miles(
            plan_across_strip(rules, "plains", 20, RIDER[0], replace(BAY, special_movement=True), pace=pace)
        )[0]
        == mph
    )


@for_each_edition
def test_flyer_from_another_game_defaults_to_walking_speed(rules):
    itinerary = plan_across_strip(rules, "peaks", 10, build_member(feet=50, flying_spd=12), by="flight")
    assert (list_hourly_miles(itinerary), "flying speed" in itinerary.travel_model.get_remarks()[0]) == ([5, 5], True)
    with pytest.raises(NoRouteError, match="Ash cannot fly"):
        plan_across_strip(rules, "peaks", 10, build_member(flying_spd=12, flying_feet=0), by="flight", drawn=True)


@for_each_edition
@pytest.mark.parametrize(
    ("name", "mph"), [("Galley", 4), ("Longship", 3), ("Warship", 2.5), ("Sailing ship", 2), ("Ship", 2)]
)
def test_ships_sail_all_day_at_their_own_speed(rules, name, mph):
    itinerary = plan_across_map(
        build_sea_map(mph * 30), rules, load_roster().find_traveler(name), by="ship", pace="fast"
    )
    assert itinerary.elapsed == approx(30, rel=1e-3)


def test_ship_from_another_games_sheet_sails_at_the_stated_default():
    itinerary = plan_across_map(build_sea_map(8), "dnd2014", Vehicle("Gull", "ship", speed=225), by="ship")
    assert itinerary.elapsed == approx(4, rel=1e-3)
    assert "for Gull, so the default for a ship applies" in itinerary.travel_model.get_remarks()[0]


def test_preset_vessel_speeds():
    assert [load_roster().find_traveler(name).mph for name in ("Rowboat", "Keelboat", "Airship")] == [1.5, 1, 8]


@for_each_edition
def test_wagon_takes_a_pace(rules):
    assert get_first_day_miles(plan_across_strip(rules, "plains", 31, Vehicle("Dray", "wagon"), pace="fast")) == 30


def test_pace_effects_on_checks():
    assert "Passive Perception -5" in get_explanation(plan_across_strip("dnd2014", "plains", 1, pace="fast"))
    assert "Stealth is possible" in get_explanation(plan_across_strip("dnd2014", "plains", 1, pace="slow"))
    assert "Advantage on Perception" in get_explanation(plan_across_strip("dnd2024", "swamp", 1, pace="fast"))


def test_both_licences_are_credited():
    assert ['("SRD 5.1")' in list_attributions()[0], '("SRD 5.2.1")' in list_attributions()[1]] == [True, True]
