"""The files in version-2/ are frozen: every later release must open them whole. Never write them again."""

import json
from pathlib import Path

import pytest

from planner.io.campaign_file import load_campaign, save_campaign
from planner.play.commands import prepare_simulator
from planner.play.moves import Forage, Go, find_interrupted_move
from tests.io.test_campaign_file import count_leaves, read_entries
from tests.support.maps import PLANNER

DIRECTORY = Path(__file__).parent / "version-2"
PATHS = sorted(DIRECTORY.glob("*.overland"))
RELEASE_2_RESULTS = json.loads((DIRECTORY / "release-2-results.json").read_text())  # as release 2.0.0 planned them


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_file_loses_no_value(path, tmp_path):
    save_campaign(load_campaign(path), tmp_path / "saved.overland")
    old_entries, new_entries = read_entries(path), read_entries(tmp_path / "saved.overland")
    old, new = (json.loads(entries["campaign.json"]) for entries in (old_entries, new_entries))
    assert old["version"] == 2
    assert not count_leaves(old["campaign"]) - count_leaves(new["campaign"])
    assert old_entries.get("picture") == new_entries.get("picture")


@pytest.mark.parametrize("path", PATHS, ids=lambda path: path.stem)
def test_trips_plan_as_in_release_2(path):
    campaign = load_campaign(path)
    for trip, expected in zip(campaign.trips, RELEASE_2_RESULTS[path.stem], strict=True):
        itinerary = PLANNER.plan_itinerary(campaign, trip)
        assert itinerary.arrival == pytest.approx(expected["arrival"], rel=1e-3)
        assert itinerary.miles == pytest.approx(expected["miles"], rel=1e-2)


def test_saved_seed_gives_the_saved_weather():
    campaign = load_campaign(DIRECTORY / "wilderness.overland")
    played = [trip for trip in campaign.trips if trip.play]
    assert [prepare_simulator(campaign, trip)[1].weather for trip in played] == [
        trip.play.state.weather for trip in played
    ]


def test_interrupted_moves_resume():
    campaign = load_campaign(DIRECTORY / "wilderness.overland")
    foraging, _, _, lost, _ = campaign.trips
    assert find_interrupted_move(campaign, foraging) == Forage(8)
    assert isinstance(find_interrupted_move(campaign, lost), Go)
    assert lost.play.state.disorientation and lost.play.unrevealed_places
