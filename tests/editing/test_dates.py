from dataclasses import replace

from planner.editing.dates import replace_months, set_bad_weather, suggest_start_date
from planner.model.calendar import COMMON_CALENDAR, Date, Month, SeasonStart
from planner.model.trip import Trip

THAW, SUN, FROST = Month("Thaw", 30), Month("Sun", 30), Month("Frost", 30)
CALENDAR = replace(
    COMMON_CALENDAR, months=(THAW, SUN, FROST), seasons=(SeasonStart("summer", 2, 1), SeasonStart("winter", 3, 10))
)


def test_seasons_follow_their_months_when_an_earlier_month_is_removed():
    assert [start.month for start in replace_months(CALENDAR, (SUN, FROST)).seasons] == [1, 2]


def test_renaming_a_month_keeps_the_seasons():
    months = THAW, Month("Haytime", 30), FROST
    assert replace_months(CALENDAR, months) == replace(CALENDAR, months=months)


def test_suggested_date_is_the_start_of_the_season_when_no_trip_is_dated():
    assert suggest_start_date(CALENDAR, [Trip()], "winter") == Date(1, 3, 10)
    assert suggest_start_date(CALENDAR, [Trip()], "autumn") == Date()


def test_suggested_date_is_the_latest_departure_of_the_dated_trips():
    trips = Trip(date=Date(5, 1, 28), depart_day=6), Trip(date=Date(5, 2, 1)), Trip()
    assert suggest_start_date(CALENDAR, trips, "winter") == Date(5, 2, 3)


def test_bad_weather_days_stay_sorted_and_unique():
    trip = Trip()
    for day in (5, 2, 5):
        trip = set_bad_weather(trip, day, is_bad=True)
    assert trip.conditions.bad_weather == (2, 5)
    assert set_bad_weather(trip, 2, is_bad=False).conditions.bad_weather == (5,)
