"""Twenty miles of plains take the default party ten hours: from 08:00, until 10:00 the next day."""

from dataclasses import replace

import pytest

from planner.analysis.deadlines import analyze_deadline
from planner.analysis.paces import compare_paces, exceeds_strain_limit
from planner.errors import InvalidInputError
from planner.export.analysis_reports import build_deadline_report, build_pace_report
from planner.model.campaign import Campaign
from planner.model.weather import Weather, WeatherSettings
from planner.model.wilderness import WildernessOptions
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip, plan_trip

WORLD = build_box_map((".", -1, -1, 21, 1), A=(0, 0), B=(20, 0))
TRIP = build_trip(WORLD, "A", "B")


def test_loose_deadline_needs_no_strain_and_gives_latest_departure():
    analysis = analyze_deadline(PLANNER, Campaign(WORLD), TRIP, 68)
    assert (analysis.steady.arrival, analysis.least_strain.peak_strain.amount) == pytest.approx((34, 0))
    assert analysis.latest_steady_departure == 68 - 26


def test_tight_deadline_is_met_with_less_strain_than_best_pace():
    analysis = analyze_deadline(PLANNER, Campaign(WORLD), TRIP, 18)
    assert analysis.least_strain.arrival <= 18 + 1e-6
    assert 0 < analysis.least_strain.peak_strain.amount < analysis.best.peak_strain.amount
    assert analysis.latest_steady_departure is None


def test_infeasible_deadline_has_no_solution():
    analysis = analyze_deadline(PLANNER, Campaign(WORLD), TRIP, 12)
    assert analysis.least_strain is None and analysis.best.arrival > 12


def test_deadline_before_departure_is_rejected():
    with pytest.raises(InvalidInputError, match="before the party sets out"):
        analyze_deadline(PLANNER, Campaign(WORLD), TRIP, 7)


def test_latest_departure_is_exact_to_the_minute(any_rules):
    campaign = Campaign(WORLD, any_rules)
    latest = analyze_deadline(PLANNER, campaign, TRIP, 200).latest_steady_departure
    arrivals = [plan_trip(campaign, TRIP.with_departure(latest + minutes / 60)).itinerary.arrival for minutes in (0, 1)]
    assert arrivals[0] <= 200 + 1e-6 < arrivals[1]


def test_best_pace_is_no_slower_than_normal_pace(any_rules):
    best, *steady = compare_paces(PLANNER, Campaign(WORLD, any_rules), TRIP)
    assert best.arrival <= next(itinerary.arrival for itinerary in steady if itinerary.trip.pace == "normal")


LONG_WORLD = build_box_map((".", -1, -1, 201, 1), A=(0, 0), B=(200, 0))


@pytest.mark.parametrize("pace", ["normal", "hurried"])
def test_on_time_row_of_a_missed_deadline_is_marked_over_limit(pace):
    campaign, trip = Campaign(LONG_WORLD), build_trip(LONG_WORLD, "A", "B", pace=pace, hours=12)
    steady = PLANNER.plan_itinerary(campaign, trip)
    report = build_deadline_report(campaign, analyze_deadline(PLANNER, campaign, trip, steady.arrival))
    is_marked = report.tables[0].lines[0].cells[-1].endswith("over limit")
    assert report.headline.startswith("Yes") or is_marked
    assert is_marked == exceeds_strain_limit(steady)


def test_expected_fatigue_counts_against_the_limit():
    campaign, trip = Campaign(LONG_WORLD, "wyrlde"), build_trip(LONG_WORLD, "A", "B", hours=16)
    steady = PLANNER.plan_itinerary(campaign, trip)
    assert max(steady.strain) < steady.peak_strain.limit < steady.peak_strain.amount
    analysis = analyze_deadline(PLANNER, campaign, trip, steady.arrival + 1)
    report = build_deadline_report(campaign, analysis)
    assert "to spare" not in report.headline and "past the limit of" in report.remarks[0]
    assert report.tables[0].lines[0].cells[-1].endswith("over limit")
    assert analysis.latest_steady_departure is None and not report.build_json()["steady"]["within_strain_limit"]
    assert not exceeds_strain_limit(analysis.best)


def test_pace_faster_than_best_is_marked_over_limit():
    campaign, trip = Campaign(LONG_WORLD, "wyrlde"), build_trip(LONG_WORLD, "A", "B", hours=16)
    best, *steady = itineraries = compare_paces(PLANNER, campaign, trip)
    report = build_pace_report(campaign, itineraries)
    rows = zip(steady, report.tables[0].lines[1:], strict=True)
    strain_cells = [line.cells[-1] for itinerary, line in rows if itinerary.arrival < best.arrival]
    assert strain_cells and all(cell.endswith("over limit") for cell in strain_cells)
    assert "past the limit of" in report.remarks[-1]


def test_fastest_route_is_used_if_safest_misses_deadline():
    world = build_hex_map("A ! ! ! B\n . # # # .\n. . # # .\n . . . . .")
    campaign, trip = Campaign(world), build_trip(world, "A", "B", goal="safest")
    deadline = PLANNER.plan_itinerary(campaign, replace(trip, goal="fastest", pace="best")).arrival
    assert analyze_deadline(PLANNER, campaign, trip, deadline).least_strain.miles == 24


def test_departures_on_later_days_are_compared_only_with_generated_weather():
    """The 12 miles take 6 hours in fair weather."""
    world, weather = build_hex_map("A . B"), WeatherSettings()
    for day_index in range(9):
        weather = weather.with_override(day_index, Weather() if day_index else Weather("blizzard", "cold", "strong"))
    campaign, trip = Campaign(world, weather=weather), build_trip(world, "A", "B")
    assert analyze_deadline(PLANNER, campaign, trip, 40).departures == []
    analysis = analyze_deadline(PLANNER, campaign, replace(trip, wilderness=WildernessOptions(weather=True)), 40)
    rows = [line.cells for line in build_deadline_report(campaign, analysis).tables[1].lines]
    assert [itinerary.elapsed for itinerary in analysis.departures[1:]] == pytest.approx([6] * 6)
    assert analysis.departures[0].elapsed > 6 and rows[0][:2] == ["Day 1", "blizzard, cold, strong W wind"]
    assert [cells[-1].endswith(", late") for cells in rows[1:]] == [False] + [True] * 5
