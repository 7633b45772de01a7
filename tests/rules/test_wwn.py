from dataclasses import replace

import pytest
from pytest import approx

from planner.model.map import Surface
from planner.model.party import Vehicle
from planner.model.terrain import Terrain
from planner.model.weather import Weather
from planner.rules.encounters import to_chance
from planner.rules.loader import list_attributions
from planner.rules.modes import Mode
from tests.support.rules import build_model, build_wilderness, list_daily_strain
from tests.support.strips import ASH, BAY, RIDER, build_member, get_first_day_miles, plan_across_strip

FOREST = Surface(Terrain("forest"))


def get_mph(surface, *travelers):
    model = build_model("wwn", *travelers)
    return model.get_rate(model.modes[-1], "normal", model.rested_levels, surface).mph


@pytest.mark.parametrize(
    ("biome", "mph", "road_mph"),
    [
        ("plains", 3, 3),
        ("savanna", 3, 3),
        ("light forest", 2, 3),
        ("desert", 2, 3),
        ("dense forest", 1.5, 3),
        ("hills", 1.5, 3),
        ("swamp", 1, 2),
        ("marsh", 1, 2),
        ("mountains", 0.5, 1),
        ("shadowland", 0.5, 1),
    ],
)
def test_speed_off_and_on_a_road(biome, mph, road_mph):
    assert [get_mph(Surface(Terrain(biome), road_te=road_te)) for road_te in (None, 5)] == approx([mph, road_mph])


def test_ten_hour_day_costs_no_strain():
    itinerary = plan_across_strip("wwn", "plains", 31, hours=10)
    assert (get_first_day_miles(itinerary), itinerary.peak_strain.amount) == (30, 0)


@pytest.mark.parametrize(
    "travelers", [(RIDER[0], replace(BAY, speed_factor=1.5)), (ASH, Vehicle("Dray", "wagon", handling=2))]
)
def test_horses_and_wagons_make_no_difference(travelers):
    assert get_mph(Surface(Terrain("desert")), *travelers) == 2


@pytest.mark.parametrize(("ships", "hours"), [((), 24), ((Vehicle("Ram", "ship", shifts=3, oared=True),), 8)])
def test_ships_sail_all_day_and_row_for_eight_hours(ships, hours):
    model = build_model("wwn", *ships, transports=("ship",))
    ship = model.modes[-1]
    mph = model.get_rate(ship, "normal", model.rested_levels, Surface(Terrain("ocean"))).mph
    assert (mph, model.get_free_hours(ship)) == (6, hours)


@pytest.mark.parametrize(
    ("surface", "day_hours", "sides"),
    [
        (Surface(Terrain("swamp")), 10, 6),
        (Surface(Terrain("plains")), 10, 8),
        (Surface(Terrain("plains"), road_te=5), 10, 8),
        (Surface(Terrain("swamp"), civilized=True, road_te=5), 10, 10),
        (Surface(Terrain("ocean")), 12, 8),
    ],
)
def test_one_encounter_check_by_day_and_one_by_night(surface, day_hours, sides):
    model = build_model("wwn")
    hazards = (
        model.encounter_model.get_travel_hazard(surface, day_hours),
        model.encounter_model.get_camp_hazard(surface),
    )
    assert [*map(to_chance, hazards)] == approx([1 / sides] * 2)
    assert model.time_model.check_interval_hours == 24


@pytest.mark.parametrize(("sky", "factor"), [("cloud", 1), ("rain", 0.5), ("storm", 0.5), ("blizzard", 0.1)])
def test_weather(sky, factor):
    assert build_wilderness("wwn").get_weather_effect(Weather(sky), Mode("ground"), "headwind").speed_factor == factor


@pytest.mark.parametrize(
    ("biome", "dc"),
    [
        ("taiga", 8),
        ("mountains", 9),
        ("shrubland", 9),
        ("savanna", 9),
        ("dunes", 12),
        ("badlands", 12),
        ("shadowland", 14),
    ],
)
def test_forage_difficulty(biome, dc):
    wilderness, surface = build_wilderness("wwn"), Surface(Terrain(biome))
    assert wilderness.forage_hours == (5, 10)
    attempts = (5, 0), (10, 0), (10, 3)
    assert [wilderness.get_forage_check(surface, *attempt, ()).dc for attempt in attempts] == [dc, dc - 2, dc + 1]


def test_forage_roll_and_yield():
    party = build_member(survival=2, survival_level=1), build_member(name="Bo", survival_level=2)
    wilderness = build_wilderness("wwn", *party)
    assert wilderness.get_forage_check(FOREST, 5, 0, ()).success_chance == approx(26 / 36)
    assert wilderness.get_forage_yield(FOREST) == ((1, 6, 3), 1, 10, 1)
    assert wilderness.forage_calls_for_encounter


def test_exploring_takes_one_to_three_days_and_nobody_gets_lost():
    wilderness, surfaces = build_wilderness("wwn"), [Surface(Terrain(biome)) for biome in ("plains", "hills", "peaks")]
    assert [wilderness.get_search_hours(surface, 6) for surface in surfaces] == [10, 20, 30]
    assert wilderness.get_search_hours(surfaces[0], 3) == 2.5
    assert wilderness.get_search_check(FOREST, ()) is None
    assert wilderness.get_navigation_check(FOREST, Weather("fog"), "normal", ()) is None


def test_privation():
    assert list_daily_strain("wwn", 3, food=0) == [0, 1, 1]
    assert list_daily_strain("wwn", 3, water=0) == [2, 3, 3]
    assert list_daily_strain("wwn", 3, food=0.5, water=0.5) == [2, 4, 4]
    assert build_wilderness("wwn").get_privation(ASH, 0, 1, 1, 0, 0).blocks_recovery


def test_credit_says_compatible_and_not_official():
    assert all(
        words in list_attributions()[2] for words in ("Worlds Without Number", "CC0", "compatible", "not official")
    )
