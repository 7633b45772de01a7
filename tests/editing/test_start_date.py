from dataclasses import replace

import pytest

from planner.editing.dates import set_start_date
from planner.model.calendar import Date
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from planner.model.weather import Weather, WeatherOverride, WeatherSettings
from planner.model.wilderness import WildernessOptions
from planner.rules.loader import get_rules
from tests.support.maps import build_hex_map


@pytest.mark.parametrize(
    ("other_day", "new_day", "expected_indexes"),
    [(None, 2, {3, 4}), (None, 11, {12, 13}), (4, 11, {12, 3}), (1, 11, {2, 3, 12, 13}), (1, 2, {3, 4})],
    ids=["overlapping shift", "distant shift", "later trip", "same start", "same start and overlapping shift"],
)
def test_weather_overrides_move_with_the_start_date(other_day, new_day, expected_indexes):
    trip = Trip(wilderness=WildernessOptions(weather=True))
    other_trips = (replace(trip, date=Date(1, 1, other_day)),) if other_day else ()
    weather = WeatherSettings(1, (WeatherOverride(2, Weather("storm")), WeatherOverride(3, Weather("fog"))))
    campaign = Campaign(build_hex_map("A B"), trips=(trip, *other_trips), weather=weather)
    campaign, trip = set_start_date(campaign, get_rules(campaign).calendar, trip, Date(1, 1, new_day))
    assert {override.day_index for override in campaign.weather.overrides} == expected_indexes
    assert trip.date == Date(1, 1, new_day)
