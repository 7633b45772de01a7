import json
from dataclasses import replace
from pathlib import Path

import pytest

from planner.bundled import SAMPLES_DIRECTORY
from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.campaign import Campaign
from planner.model.play import LogEntry, PlaySession
from tests.support.maps import build_hex_map, build_trip

PLAYED_CAMPAIGN = Path(__file__).parents[1] / "io" / "version-1" / "mid-river-hexes.overland"


def test_route_prints_json(run_planner, map_arguments):
    result = run_planner("route", *map_arguments, "--from", "mill", "--to", "0103", "--format", "json")
    trip = json.loads(result.stdout)
    assert (result.status, result.stderr, trip["hexes"]) == (0, "", ["0101", "0102", "0103"])
    assert (trip["miles"], trip["travel_hours"]) == pytest.approx((12, 6 / 2 + 6 / 1))
    assert trip["arrival"] == {"day": 2, "time": "09:00"}
    assert "deadline" not in trip


def test_route_defaults_to_first_saved_trip(run_planner):
    assert run_planner("route", SAMPLES_DIRECTORY / "aldermarch.overland").stdout.startswith("Gullhaven → Thornwatch")


def test_info_counts_cells_and_biomes(run_planner, map_arguments):
    map_info = json.loads(run_planner("info", *map_arguments, "--format", "json").stdout)
    assert (map_info["cells"], map_info["water_cells"]) == (5, 1)
    assert map_info["biomes"] == {"plains": 3, "forest": 1, "ocean": 1}


def test_converted_map_needs_no_import_options(run_planner, map_arguments, tmp_path):
    campaign_path = tmp_path / "key.overland"
    assert run_planner("convert", *map_arguments, "-o", campaign_path).status == 0
    assert load_campaign(campaign_path).map.scale == 6
    assert "12.0 mi" in run_planner("route", campaign_path, "--from", "Mill", "--to", "Ford").stdout


def test_wildcards_are_expanded_without_a_shell(run_planner, tmp_path):
    for name, row in {"[1] north.csv": "0101,plains", "[1] south.csv": "0102,forest", "1.csv": "0103,hills"}.items():
        (tmp_path / name).write_text(f"hex,terrain\n{row}\n")
    result = run_planner("info", tmp_path / "[1]*.csv", "--scale", 6, "--layout", "even-q", "--format", "json")
    assert json.loads(result.stdout)["biomes"] == {"plains": 1, "forest": 1}
    assert "*.wxx" in run_planner("info", tmp_path / "*.wxx").stderr


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (("--to", "Isle"), 1, "ocean"),
        (("--to", "Fort"), 2, "Did you mean Ford"),
        (("--pace", "amble"), 2, "amble"),
        (("--depart", "noonish"), 2, "noonish"),
        (("--via", "0102") * 999, 2, "Stops: 1,001 are past the limit of 1,000. Remove some."),
        (("--hours", "30"), 2, "--hours: it must be at most 24, not 30."),
        (("--hours", "nan"), 2, "--hours: it must be a finite number, not nan."),
        (("--season", "wet"), 2, "--season: it must be 'spring', 'summer', 'autumn' or 'winter', not 'wet'."),
        (("--by", "ground,boat"), 2, "--by, number 2: it must be 'ground', "),
        (("--stay", "Mill=4000d"), 2, "days of --stay: it must be at most 3,650, not 4,000."),
        (("--set", "infiltrating=maybe"), 2, "infiltrating: it must be true or false, not 'maybe'."),
        (("--set", "sneaking=yes"), 2, "sneaking: there is no such field."),
    ],
)
def test_error_message_names_cause(run_planner, trip_arguments, arguments, status, cause):
    result = run_planner("route", *trip_arguments, *arguments)
    assert (result.status, result.stdout) == (status, "")
    assert cause in result.stderr


def test_missing_scale_is_named(run_planner, key_path):
    result = run_planner("route", key_path, "--layout", "even-q", "--from", "Mill", "--to", "Ford")
    assert result.status == 2 and "--scale" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "headline"),
    [
        (("options", "--to", "Ford"), "One route stands out"),
        (("paces", "--to", "Ford"), "At best "),
        (("deadline", "--to", "Ford", "--arrive", "2 20:00"), "Yes, with 11 h to spare"),
        (("reach", "--within", "9h"), "2 places within 9 hours"),
        (("pursuit", "--to", "Ford", "--their-depart", "1 09:00"), "Caught on day 1, 17:00"),
        (("times", "--place", "Mill", "--place", "Ford"), "Travel times between 2 places"),
    ],
)
def test_analysis_supports_every_text_format(run_planner, map_arguments, arguments, headline):
    command = arguments[0], *map_arguments, "--from", "Mill", *arguments[1:]
    assert json.loads(run_planner(*command, "--format", "json").stdout)["answer"].startswith(headline)
    for format_name in ("table", "md", "csv"):
        assert headline in run_planner(*command, "--format", format_name).stdout.splitlines()[0]
    assert run_planner(*command, "--format", "pdf").status == 2


def test_route_meets_deadline(run_planner, trip_arguments):
    result = run_planner("route", *trip_arguments, "--arrive", "1 17:00", "--format", "json")
    trip = json.loads(result.stdout)
    assert trip["arrival"] == {"day": 1, "time": "17:00"}
    assert (trip["deadline"], result.stderr) == ({"met": True, "margin_hours": pytest.approx(0, abs=1e-6)}, "")


def test_missed_deadline_is_in_json(run_planner, trip_arguments):
    trip = json.loads(run_planner("route", *trip_arguments, "--arrive", "1 09:00", "--format", "json").stdout)
    hour, minute = map(int, trip["arrival"]["time"].split(":"))
    arrival = (trip["arrival"]["day"] - 1) * 24 + hour + minute / 60
    assert trip["deadline"] == {"met": False, "margin_hours": pytest.approx(9 - arrival, abs=1 / 60)}


@pytest.mark.parametrize("command", ["route", "options", "pursuit"])
def test_missed_deadline_is_reported(run_planner, trip_arguments, command):
    result = run_planner(command, *trip_arguments, "--arrive", "1 09:00")
    assert result.status == 0 and "misses the deadline by" in result.stderr


@pytest.mark.parametrize(
    ("arguments", "option"),
    [
        ("route --paper letter", "--paper"),
        ("route --size 800", "--size"),
        ("route --no-legend", "--no-legend"),
        ("route --decimal-comma", "--decimal-comma"),
        ("route --format json --detail days", "--detail"),
        ("route --format json --units km", "--units km"),
        ("route --format json --units lg", "--units lg"),
        ("route --players --seed 1", "--seed"),
        ("route --force", "--force"),
        ("route --pace best --hours 10", "--hours"),
        ("route --set fatigue_slows=true", "--set fatigue_slows"),
        ("route --rules wyrlde --set infiltrating=true", "--set infiltrating"),
        ("route --set bad_weather=1,2", "--set bad_weather"),
        ("route --stay Mill=1d --stay Mill=2d", "--stay Mill=1d"),
        ("options --goal safest", "--goal"),
        ("paces --pace hurried", "--pace"),
        ("reach", "--to"),
        ("times --place Mill --place Ford", "--from"),
    ],
)
def test_option_without_effect_is_reported(run_planner, trip_arguments, arguments, option):
    command, *options = arguments.split()
    result = run_planner(command, *trip_arguments, *options)
    assert result.status == 0 and f"{option} has no effect" in result.stderr


def test_effective_options_are_not_reported(run_planner, trip_arguments):
    options = "--format csv --decimal-comma --detail days --units km --seed 1 --hours 9 --goal safest --lodging"
    result = run_planner("route", *trip_arguments, *options.split(), "--set", "infiltrating=true", "--stay", "Mill=1d")
    assert (result.status, result.stderr) == (0, "")


def test_options_overridden_by_saved_legs_are_reported(run_planner, tmp_path):
    hex_map = build_hex_map("A . B")
    trip = build_trip(hex_map, "A", "B")
    stops = tuple(replace(stop, pace="normal", hours=6, drawn=True) for stop in trip.waypoints)
    save_campaign(Campaign(hex_map, trips=(replace(trip, waypoints=stops),)), path := tmp_path / "realm.overland")
    stderr = run_planner("route", path, "--pace", "hurried", "--hours", 9, "--goal", "safest").stderr
    assert [line.split()[0] for line in stderr.splitlines()] == ["--pace", "--hours", "--goal"]


def test_options_without_effect_in_play_are_reported(run_planner):
    assert "--depart has no effect" in run_planner("route", PLAYED_CAMPAIGN, "--depart", "3 10:00").stderr
    assert "--goal has no effect" in run_planner("route", PLAYED_CAMPAIGN, "--journal", "--goal", "safest").stderr


def test_players_journal_warns_when_it_marks_a_secret_place(run_planner, tmp_path):
    world = build_hex_map("S . B", S={"secret": True})
    trip = build_trip(world, "S", "B")
    play = PlaySession(trip.initial_state, (LogEntry("camp", 8, 1, "Camped.", "0101", 8),))
    campaign = Campaign(world, trips=(replace(trip, play=play, original_waypoints=trip.waypoints),))
    save_campaign(campaign, path := tmp_path / "played.overland")
    assert "starts at a GM-only place" in run_planner("route", path, "--journal", "--players").stderr
    assert run_planner("route", path, "--journal").stderr == ""
