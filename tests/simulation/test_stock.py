import pytest

from planner.export.remarks import list_shortage_warnings
from planner.model.provisions import Stock
from planner.model.weather import Weather
from planner.model.wilderness import WildernessOptions
from planner.play.moves import Sleep
from tests.support.maps import add_line, build_box_map, build_hex_map, plan_itinerary
from tests.support.play import PlayDriver, build_fixed_weather, build_solo_party

# 16 miles a day under Legends, with 2 lb of food and 1 gal of water for each person
PLAINS = build_hex_map("A . . . C . . . B", scale=8, C={"kind": "landmark"})


def build_options(food_days, water_days, **fields):
    return WildernessOptions(stock=True, food_days=food_days, water_days=water_days, **fields)


def list_morning_stocks(itinerary):
    return [night.state.stock.carried[:2] for night in itinerary.nights]


def test_stock_falls_daily():
    itinerary = plan_itinerary(PLAINS, "A", "B", wilderness=build_options(5, 4))
    assert list_morning_stocks(itinerary) == [(32, 12), (24, 8), (16, 4)]
    assert list_shortage_warnings(itinerary) == []


def test_plan_warns_where_water_runs_out():
    itinerary = plan_itinerary(PLAINS, "A", "B", wilderness=build_options(5, 1))
    [warning] = list_shortage_warnings(itinerary)
    assert warning.startswith("The water runs out on day 2, at C, and is short for ")


def test_settlement_refills_and_secret_one_does_not():
    for fields, expected in (({}, (16, 8)), ({"secret": True}, (0, 0))):
        world = build_hex_map("A . . . C . . . B", scale=8, C={"kind": "village", **fields})
        assert list_morning_stocks(plan_itinerary(world, "A", "B", wilderness=build_options(2, 2)))[1] == expected


def test_crossing_a_river_refills_water_only():
    world = build_box_map((".", 0, 0, 60, 10), A=(1, 5), B=(59, 5))
    world = add_line(world, "river", (25, 0), (25, 10), crossing_minutes=0)
    itinerary = plan_itinerary(world, "A", "B", wilderness=build_options(5, 3))
    assert list_morning_stocks(itinerary) == [(32, 8), (24, 8), (16, 4)]


def test_rain_refills_water_and_heat_doubles_it():
    weather = build_fixed_weather(Weather(temperature="hot"), Weather("rain"))
    driver = PlayDriver(
        PLAINS, "A", party=build_solo_party(), weather=weather, wilderness=build_options(5, 4, weather=True)
    )
    assert driver.play(Sleep()).state.stock.carried == Stock(8, 2)
    assert driver.play(Sleep()).state.stock.carried == Stock(6, 4)


@pytest.mark.parametrize(
    ("rules", "food_days", "water_days", "expected_strain"),
    [
        ("dnd2024", 0, 99, [0, 0, 0, 0, 1, 2]),  # a level on day 5 and each day after
        ("dnd2014", 0, 99, [0, 0, 0, 1, 2, 3]),  # after 3 + CON modifier days
        ("dnd2024", 99, 0, [1, 2, 3, 4, 5, 5]),  # never past the last level at which one can travel
        ("wwn", 0, 99, [0, 1, 2, 3, 4, 5]),
        ("wwn", 99, 0, [2, 5, 8]),
    ],
)
def test_shortage_costs_strain_by_the_game(rules, food_days, water_days, expected_strain):
    driver = PlayDriver(
        PLAINS, "A", rules=rules, party=build_solo_party(), wilderness=build_options(food_days, water_days)
    )
    assert [driver.play(Sleep()).state.strain.taken["Ash"] for _ in expected_strain] == expected_strain


def test_short_ration_calls_for_a_save():
    driver = PlayDriver(PLAINS, "A", rules="dnd2024", party=build_solo_party(), wilderness=build_options(0.25, 9))
    [check] = driver.play(Sleep()).trip.play.pending_checks
    assert (check.who, check.roll) == ("Ash", "CON save against hunger DC 10")


@pytest.mark.parametrize("rules", ["legends", "wyrlde", "dnd2014", "dnd2024", "wwn", "old-school"])
def test_trip_with_no_supplies_still_has_a_plan(rules):
    world = build_hex_map("A" + " ." * 30 + " B", scale=12)
    itinerary = plan_itinerary(world, "A", "B", rules=rules, wilderness=build_options(0, 0))
    assert itinerary.miles == pytest.approx(31 * 12)
    assert len(list_shortage_warnings(itinerary)) == 2
