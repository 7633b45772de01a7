import json

import pytest


def test_weather_seed_reaches_json(run_planner, trip_arguments):
    plans = [
        json.loads(run_planner("route", *trip_arguments, "--weather", seed, "--format", "json").stdout)
        for seed in range(12)
    ]
    factors = {"clear": 1, "cloud": 1, "fog": 0.75, "rain": 0.75, "storm": 0.5}
    first_hours = [plan["hours"][0] for plan in plans]
    assert [hour["miles"] for hour in first_hours] == pytest.approx(
        [2 * factors[hour["weather"]["sky"]] for hour in first_hours]
    )
    assert len({hour["weather"]["sky"] for hour in first_hours}) > 1


def test_players_copy_has_no_weather(run_planner, trip_arguments):
    result = run_planner("route", *trip_arguments, "--weather", 3, "--format", "json", "--players")
    assert ("weather" in result.stdout, json.loads(result.stdout)["travel_hours"]) == (False, pytest.approx(9))
    assert "assumes fair weather" in result.stderr


def test_route_warns_of_a_shortage(run_planner, trip_arguments):
    assert "The water runs out on day 1" in run_planner("route", *trip_arguments, "--water", 0).stdout


def test_forecast_reports_percentiles_and_deadline(run_planner, trip_arguments):
    arguments = "--no-weather", "--no-navigation", "--runs", 5, "--arrive", "2 09:00", "--format", "json"
    data = json.loads(run_planner("forecast", *trip_arguments, *arguments).stdout)
    assert (data["runs"], data["deadline_met"]) == (5, 1)
    assert data["elapsed_hours"] == pytest.approx({"p10": 25, "p50": 25, "p90": 25})
