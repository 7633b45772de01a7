from collections import Counter
from dataclasses import replace

import pytest

from planner.errors import InvalidInputError
from planner.model.calendar import COMMON_CALENDAR, Calendar, Date, Month, SeasonStart
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from planner.model.trip import Conditions
from planner.rules.loader import list_ruleset_names, load_ruleset
from planner.simulation.trip_calendar import parse_date
from tests.support.maps import LEGEND, build_box_map, build_hex_map, build_trip, plan_itinerary, plan_trip


@pytest.fixture
def tundra_symbol(monkeypatch):
    monkeypatch.setitem(LEGEND, "t", Terrain("tundra"))


@pytest.mark.parametrize(
    ("rules", "day_count", "first_season"), [("legends", 372, "winter"), ("wyrlde", 364, "spring")]
)
def test_game_calendar_has_four_equal_seasons(rules, day_count, first_season):
    calendar = load_ruleset(rules).calendar
    assert (calendar.year_days, calendar.get_season(0)) == (day_count, first_season)
    assert set(Counter(map(calendar.get_season, range(day_count))).values()) == {day_count // 4}


def test_day_index_round_trips_across_years():
    calendar = replace(COMMON_CALENDAR, weekdays=("Sun", "Moon", "Star"), era="AF")
    day_index = calendar.to_day_index(Date(2, 12, 31))
    assert day_index == 729
    assert calendar.format_date(day_index + 1, year=True) == "Moon 1 January 3 AF"
    assert calendar.get_season(day_index + 1) == "winter"
    assert all(calendar.to_day_index(calendar.to_date(day)) == day for day in range(-400, 800))


def test_out_of_range_date_is_clamped():
    calendar = Calendar((Month("Only", 10),), (SeasonStart("summer", 5, 40),))
    assert calendar.to_date(calendar.to_day_index(Date(3, 7, 30))) == Date(3, 1, 10)


@pytest.mark.parametrize("text", ["12 March 1023", "march 12th, 1023", "1023-03-12", " 12 of MARCH, year 1023 AF"])
def test_date_is_parsed_in_each_notation(text):
    assert parse_date(COMMON_CALENDAR, text) == Date(1023, 3, 12)


@pytest.mark.parametrize(
    ("text", "cause"), [("30 February", "28 days"), ("Smarch 3", "January"), ("1-13-1", "12 months")]
)
def test_invalid_date_error_names_the_cause(text, cause):
    with pytest.raises(InvalidInputError, match=cause):
        parse_date(COMMON_CALENDAR, text)


def test_season_change_slows_tundra_travel(tundra_symbol):
    # Two days of winter at 2 mph, and then 8 miles at 1/2.
    itinerary = plan_itinerary(build_box_map(("t", -5, -5, 50, 5)), (0, 0), (40, 0), date=Date(1, 1, 92))
    assert [hour.miles for hour in itinerary.hours] == pytest.approx([2] * 16 + [0.5] * 16)
    assert [itinerary.trip_calendar.format_heading(day) for day in (2, 3)] == ["93 Winter", "1 Spring · spring begins"]


@pytest.mark.parametrize("rules", list_ruleset_names())
def test_each_day_uses_its_own_season(tundra_symbol, rules):
    calendar = Calendar((Month("Frost", 1), Month("Melt", 300)), (SeasonStart("winter", 1), SeasonStart("summer", 2)))
    campaign = Campaign(build_box_map(("t", -5, -5, 99, 5)), rules, calendar=calendar)

    def list_daily_miles(**fields):
        itinerary = plan_trip(campaign, build_trip(campaign.map, (0, 0), (90, 0), **fields)).itinerary
        return [sum(itinerary.entries[index].miles for index in day.entries) for day in itinerary.days]

    winter_miles, summer_miles = (list_daily_miles(conditions=Conditions(season))[0] for season in ("winter", "summer"))
    assert list_daily_miles(date=Date())[:2] == pytest.approx([winter_miles, summer_miles])


def test_route_accounts_for_a_season_change(tundra_symbol):
    world = build_hex_map("""
        A . . . t t t t B
         . . . . . . . . .
    """)
    assert plan_itinerary(world, "A", "B", date=Date(1, 1, 1)).miles == pytest.approx(48)
    thaw_itinerary = plan_itinerary(world, "A", "B", date=Date(1, 1, 93))
    assert (thaw_itinerary.miles, thaw_itinerary.travel_hours) == pytest.approx((54, 27))


@pytest.mark.parametrize("rules", list_ruleset_names())
@pytest.mark.parametrize("speed_percent", [100, 50, 0])
def test_bad_weather_scales_the_days_miles(rules, speed_percent):
    world, bad_weather = build_box_map((".", -5, -5, 99, 5)), Conditions(bad_weather=(2,))
    itinerary = plan_itinerary(world, (0, 0), (90, 0), rules=rules, conditions=bad_weather, weather_speed=speed_percent)
    first, second, third = (sum(itinerary.entries[index].miles for index in day.entries) for day in itinerary.days[:3])
    assert (second, third) == pytest.approx((first * speed_percent / 100, first))
    assert [itinerary.trip_calendar.format_heading(day) for day in (1, 2)] == ["", "bad weather"]
