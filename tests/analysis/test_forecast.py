import json

import pytest

from planner.analysis.forecast import ForecastOptions, forecast_trip
from planner.errors import InvalidInputError
from planner.export.forecast_report import build_forecast_report, build_histogram
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY
from planner.model.schedule import ScheduleOptions
from planner.model.trip import Conditions, Waypoint
from planner.model.wilderness import WildernessOptions
from planner.progress import CancelledError, use_progress_callback
from tests.play.test_navigation import MIXED, SAILORS
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip
from tests.support.play import build_solo_party

NO_CHANCE = ForecastOptions(3, rolls_weather=False, rolls_navigation=False)


def run_forecast(world, options, *stops, rules="legends", party=DEFAULT_PARTY, **fields):
    trip = build_trip(world, *(stops or ("A", "B")), **fields)
    return forecast_trip(PLANNER, Campaign(world, rules, (party,)), trip, options)


@pytest.mark.parametrize(
    "fields",
    [
        {},
        {"goal": "safest"},
        {"pace": "best"},
        {"pace": "hurried", "hours": 11},
        {"schedule": ScheduleOptions(lodging=True)},
        {"wilderness": WildernessOptions(weather=True, stock=True, water_days=0)},
    ],
    ids=["fastest", "safest", "best", "hurried", "lodging", "wilderness"],
)
def test_every_run_is_the_plan_when_nothing_is_rolled(fields):
    stops = "A", Waypoint(MIXED.resolve_point("V"), stay_days=1, stay_hours=2), "B"
    [route] = run_forecast(MIXED, NO_CHANCE, *stops, party=SAILORS, by="ground,ship", **fields).routes
    assert [outcome.arrival for outcome in route.outcomes] == pytest.approx([route.itinerary.arrival] * 3)


def test_navigation_matches_closed_form():
    """Four miles at 1 mph. Half the parties (DC 15 at +4) walk two sides of an equilateral triangle instead."""
    world = build_box_map(("f", 0, 0, 40, 40), A=(18, 20), B=(22, 20))
    options = ForecastOptions(1000, rolls_weather=False, deadline=13)
    forecast = run_forecast(world, options, party=build_solo_party(survival=4))
    [route] = forecast.routes
    assert (route.get_arrival(10), route.get_arrival(90)) == pytest.approx((12, 16), abs=1e-3)
    assert route.lost_fraction == pytest.approx(0.5, abs=0.05)
    assert route.get_fraction_by(13) == pytest.approx(1 - route.lost_fraction)
    assert [fraction for _, fraction in build_histogram(route)] == pytest.approx([0.5, 0, 0, 0, 0.5], abs=0.05)
    assert build_forecast_report(forecast).remarks[0].endswith("make the deadline.")


def test_weather_matches_closed_form():
    """A 3-hour walk in summer: 3% storms at half speed, 17% rain and 5% fog at three quarters."""
    [route] = run_forecast(build_hex_map("A B"), ForecastOptions(4000, rolls_navigation=False)).routes
    assert [route.get_fraction_by(clock) for clock in (11, 12, 14)] == pytest.approx([0.75, 0.97, 1], abs=0.02)


def test_saves_match_closed_form():
    """In D&D 2014, the second failed save halves the speed: those of hours 9 and 10 fail 50% and 55% of the time."""
    world = build_hex_map("A B", scale=24 + 3 * 3)
    options = NO_CHANCE._replace(run_count=2000)
    [route] = run_forecast(world, options, rules="dnd2014", party=build_solo_party(), hours=12).routes
    assert route.get_fraction_by(19) == pytest.approx(1 - 0.5 * 0.55, abs=0.035)


def test_shortage_rate_follows_delays():
    """Food for no day at all is short exactly when the weather adds a night to a 7-hour walk."""
    options, wilderness = ForecastOptions(1500, rolls_navigation=False), WildernessOptions(stock=True, food_days=0)
    [route] = run_forecast(build_hex_map("A B", scale=14), options, wilderness=wilderness).routes
    assert route.get_shortage_fraction("food") == pytest.approx(0.25, abs=0.035)
    assert route.get_shortage_fraction("water") == 0


def test_seed_determines_result():
    world = build_hex_map("f f f f f\n A f f f B\nf f f f f")
    first, repeated, other = (run_forecast(world, ForecastOptions(40, seed)).routes[0].outcomes for seed in (1, 1, 2))
    assert first == repeated != other


def test_unfinished_runs_are_reported():
    """Thirst holds the walker at level 4 with no recovery, where the first failed save stops all travel."""
    world = build_hex_map("A" + " ." * 12 + " B", scale=24)
    fields = {"rules": "dnd2014", "wilderness": WildernessOptions(stock=True, water_days=0), "hours": 10}
    forecast = run_forecast(
        world, NO_CHANCE._replace(run_count=30), party=build_solo_party(), conditions=Conditions(), **fields
    )
    data = json.loads(json.dumps(build_forecast_report(forecast).build_json(), allow_nan=False))
    assert (data["unfinished"], data["out_of_water"], data["elapsed_hours"]["p50"]) == (1, 1, None)


def test_alternatives_are_forecast_beside_the_plan():
    world = build_hex_map(". . . .\n A ! ! B")
    forecast = run_forecast(world, NO_CHANCE._replace(includes_alternatives=True))
    arrivals = [route.get_arrival(50) for route in forecast.routes]
    assert len(arrivals) > 1
    assert arrivals == pytest.approx([route.itinerary.arrival for route in forecast.routes])
    assert build_forecast_report(forecast).tables[-1].title == "Routes"


def test_forecast_is_cancellable():
    def cancel_halfway(fraction):
        if fraction > 0.5 and fraction != 1:
            raise CancelledError

    with use_progress_callback(cancel_halfway), pytest.raises(CancelledError):
        run_forecast(build_hex_map("A B"), ForecastOptions(100))


def test_run_count_is_limited():
    with pytest.raises(InvalidInputError, match="1 to 100,000 runs"):
        run_forecast(build_hex_map("A B"), ForecastOptions(100_001))
