from collections import Counter
from dataclasses import replace
from random import Random
from statistics import NormalDist

import pytest

from planner.model.campaign import Campaign
from planner.model.party import Member, Party, Vehicle
from planner.model.terrain import Terrain
from planner.model.trip import Conditions
from planner.model.weather import Weather, WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.simulation.weather import generate_weather, get_climate
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip
from tests.support.play import build_fixed_weather

WITH_WEATHER = WildernessOptions(weather=True)
PLAINS = build_hex_map("A . . . B")  # 24 miles, at 2 mph
STORM, CLEAR = Weather("storm", wind="strong"), Weather()
SAMPLE_COUNT = 6000


def sample_weather(biome, season):
    generator, climate = Random(1), get_climate(Terrain(biome))
    return [
        generate_weather(seed, generator.randrange(1000), season, (generator.uniform(0, 900), 7.0), climate)
        for seed in range(SAMPLE_COUNT)
    ]


def plan_in_weather(world, *days, rules="legends", party=None, **fields):
    campaign = Campaign(world, rules, weather=build_fixed_weather(*days))
    campaign = replace(campaign, parties=(party,)) if party else campaign
    return PLANNER.plan_itinerary(campaign, build_trip(world, "A", "B", **{"wilderness": WITH_WEATHER} | fields))


@pytest.mark.parametrize(
    ("biome", "season", "precipitation", "severe", "fog"),
    [("plains", "summer", 0.2, 0.15, 0.05), ("swamp", "spring", 0.42, 0.12, 0.2), ("desert", "summer", 0.02, 0.4, 0)],
)
def test_long_run_rates_match_climate_table(biome, season, precipitation, severe, fog):
    counts = Counter(weather.sky for weather in sample_weather(biome, season))
    severe_count = counts["storm"] + counts["blizzard"]
    rates = [
        count / SAMPLE_COUNT for count in (severe_count + counts["rain"] + counts["snow"], severe_count, counts["fog"])
    ]
    assert rates == pytest.approx([precipitation, precipitation * severe, fog], abs=0.018)


def test_temperature_suits_biome_and_season():
    desert, glacier = sample_weather("desert", "summer"), sample_weather("glacier", "winter")
    extreme_heat = sum(weather.temperature == "extreme heat" for weather in desert) / SAMPLE_COUNT
    assert extreme_heat == pytest.approx(1 - NormalDist(101, 9).cdf(100), abs=0.025)
    assert {"rain", "storm"}.isdisjoint(weather.sky for weather in glacier)


def test_weather_is_coherent_over_tens_of_miles_but_not_thousands():
    climate = get_climate(Terrain("plains"))

    def measure_agreement(miles, days):
        pairs = [
            [generate_weather(seed, day, "spring", (x, 0), climate).sky for x, day in ((40, 3), (40 + miles, 3 + days))]
            for seed in range(1500)
        ]
        return sum(first == second for first, second in pairs) / len(pairs)

    independent = sum(share**2 for share in (0.045, 0.255, 0.05, 0.24, 0.41))
    assert measure_agreement(20, 0) > 0.8
    assert measure_agreement(0, 1) > independent + 0.1
    assert [measure_agreement(3000, 0), measure_agreement(0, 60)] == pytest.approx([independent] * 2, abs=0.04)


def test_plain_plan_ignores_campaign_weather():
    assert plan_in_weather(PLAINS, STORM, STORM, wilderness=WildernessOptions()).travel_hours == pytest.approx(12)


def test_storm_halves_walking_speed_for_its_day():
    itinerary = plan_in_weather(PLAINS, STORM, CLEAR)
    assert itinerary.travel_hours == pytest.approx(8 + 16 / 2)
    assert itinerary.trip_calendar.format_title(1) == "Day 1 · storm, strong W wind"
    assert "storm, house" in itinerary.entries[0].parts[0].rate.explanation


def test_bad_weather_days_multiply_with_generated_weather():
    itinerary = plan_in_weather(PLAINS, STORM, CLEAR, CLEAR, conditions=Conditions(bad_weather=(1,)), weather_speed=50)
    assert itinerary.travel_hours == pytest.approx(8 + 20 / 2)


def test_flyer_waits_out_storm():
    party = Party("Flyer", (Member("Ash", spd=8, flying_spd=8),))
    itinerary = plan_in_weather(build_hex_map("A ~ ~ ~ B"), STORM, CLEAR, party=party, by="flight")
    assert itinerary.arrival == pytest.approx(24 + 8 + 24 / 12)


@pytest.mark.parametrize(("wind_from", "expected_hours"), [(2, 20), (6, 10), (0, 10)], ids=["head", "tail", "cross"])
def test_strong_headwind_halves_sailing_speed_in_dnd(wind_from, expected_hours):
    port = {"kind": "town", "port": True}
    world = build_box_map((".", 0, 0, 30, 10), ("~", 5, 0, 25, 10), A=((5, 5), port), B=((25, 5), port))
    party = Party("Crew", (Member("Ash", feet=30),), (Vehicle("Gull", "ship", mph=2, shifts=3),))
    weather = Weather(wind="strong", wind_from=wind_from)
    itinerary = plan_in_weather(world, weather, rules="dnd2024", party=party, by="ship", drawn=True)
    assert itinerary.travel_hours == pytest.approx(expected_hours, rel=1e-3)


def test_same_seed_gives_same_plan_and_other_seeds_differ():
    world = build_hex_map("A . . . . . . . . . . . B")
    trip = build_trip(world, "A", "B", wilderness=WITH_WEATHER, conditions=Conditions(season="autumn"))
    arrivals = [
        PLANNER.plan_itinerary(Campaign(world, weather=WeatherSettings(seed)), trip).arrival for seed in (*range(8), 0)
    ]
    assert arrivals[0] == arrivals[-1]
    assert len(set(arrivals)) > 3


def test_flyer_waits_for_a_day_on_which_the_water_can_be_crossed():
    """90 miles of water take 7.5 hours at 12 mph, but 10 in rain."""
    party, world = (
        Party("Flyer", (Member("Ash", spd=8, flying_spd=8),)),
        build_box_map(("~", 0, 0, 90, 9), (".", -5, 0, 0, 9), (".", 90, 0, 95, 9), A=(0, 4), B=(90, 4)),
    )
    itinerary = plan_in_weather(world, Weather("rain"), Weather("rain"), CLEAR, party=party, by="flight", drawn=True)
    assert itinerary.arrival == pytest.approx(2 * 24 + 8 + 7.5)
