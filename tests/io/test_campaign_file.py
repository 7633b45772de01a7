"""The files in version-1/ are frozen: every later release must open them whole. Never write them again."""

import gc
import json
import math
import shutil
import zipfile
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from planner.errors import InvalidInputError
from planner.io import campaign_file
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.migrations import FORMAT_VERSION
from planner.model.campaign import Campaign
from planner.model.hexgrid import HexGrid
from planner.model.house_rules import RuleOverride
from planner.model.map import ImportBaseline, Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region
from planner.rules.sheets import to_sheet
from tests.support.maps import plan_trip

VERSION_1_PATHS = sorted((Path(__file__).parent / "version-1").glob("*.overland"))

RELEASE_1_RESULTS = json.loads((VERSION_1_PATHS[0].parent / "release-1-results.json").read_text())


def read_entries(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def write_modified_copy(path, directory, modify):
    contents = read_entries(path)
    modify(data := json.loads(contents["campaign.json"]))
    with zipfile.ZipFile(directory / "changed.overland", "w") as archive:
        for name, content in (contents | {"campaign.json": json.dumps(data)}).items():
            archive.writestr(name, content)
    return directory / "changed.overland"


def count_leaves(value):
    """Count the scalar values of a JSON tree. Key names are ignored, because migrations rename them."""
    if isinstance(value, dict | list):
        children = value.values() if isinstance(value, dict) else value
        return sum(map(count_leaves, children), Counter())
    return Counter([value])


@pytest.mark.parametrize("path", VERSION_1_PATHS, ids=lambda path: path.stem)
def test_version_1_file_loses_no_value(path, tmp_path):
    save_campaign(campaign := load_campaign(path), tmp_path / "saved.overland")
    old_entries, new_entries = read_entries(path), read_entries(tmp_path / "saved.overland")
    old, new = (json.loads(contents["campaign.json"])["campaign"] for contents in (old_entries, new_entries))
    for party, saved_party in zip(campaign.parties, new["parties"], strict=True):
        saved_travelers = saved_party["members"] + saved_party["vehicles"]
        for traveler, saved in zip(party.by_name.values(), saved_travelers, strict=True):
            # A stat at its default is no longer saved, so take it from the sheet.
            defaults = vars(to_sheet(traveler))
            saved["stats"] = {key: defaults[key] for key in defaults.keys() - saved.keys()} | saved["stats"]
    for trip in old["trips"]:
        if session := trip["play"]:
            # The position is restructured; `test_version_1_trip_resumes_as_in_release_1` checks it.
            del session["now"], session["approaches"]
            for entry in session["log"]:
                text = entry["text"].removeprefix("In the night: ")
                entry["text"] = text.splitlines() if entry["kind"] == "travel" else text
    assert not count_leaves(old) - count_leaves(new)
    assert old_entries.get("picture") == new_entries.get("picture")


@pytest.mark.parametrize("path", VERSION_1_PATHS, ids=lambda path: path.stem)
def test_version_1_trip_resumes_as_in_release_1(path):
    # Release 1 had no default fatigue factor and a 16-hour window; these house rules give the same times.
    campaign = load_campaign(path)
    overrides = (RuleOverride("legends", "day.fatigue_factor", "10000"), RuleOverride("wyrlde", "day.window", "16"))
    house_rules = replace(campaign.house_rules, overrides=(*campaign.house_rules.overrides, *overrides))
    campaign = replace(campaign, house_rules=house_rules)
    for trip, expected in zip(campaign.trips, RELEASE_1_RESULTS[path.stem], strict=True):
        if "state" in expected:
            state = trip.play.state
            assert (state.clock, [*state.point]) == (expected["state"]["clock"], expected["state"]["point"])
            assert {name: strain for name, strain in state.strain.taken.items() if strain} == expected["state"][
                "strain"
            ]
        itinerary = plan_trip(campaign, trip).itinerary
        assert itinerary.arrival > trip.departure
        if path.stem.startswith("mid-"):  # the others share an injured party among several trips
            actual = {"arrival": itinerary.arrival, "miles": itinerary.miles, "hazard": itinerary.hazard}
            if path.stem == "mid-train":  # release 1 omitted the 30% night check of a camp that began at 22:55
                actual["hazard"] += math.log(1 - 0.3)
            assert actual == pytest.approx({key: expected[key] for key in actual}, rel=1e-4)


@pytest.mark.parametrize(
    ("modify", "message"),
    [
        (lambda data: data.update(version=FORMAT_VERSION + 1, campaign=None), "changed.overland is from a newer"),
        (lambda data: data["campaign"]["map"].update(scale=-1), "scale"),
        (lambda data: data["campaign"].update(rules="chess"), "chess"),
        (lambda data: data.pop("campaign"), "holds no campaign"),
        (lambda data: data.update(version="1"), "no format version"),
        (lambda data: data["campaign"].update(map=[]), "map: it must be a table"),
    ],
)
def test_invalid_file_is_refused_with_cause(modify, message, tmp_path):
    with pytest.raises(InvalidInputError, match=message):
        load_campaign(write_modified_copy(VERSION_1_PATHS[0], tmp_path, modify))


def build_edited_import():
    """Return a campaign whose import baseline has three regions, of which the GM has replaced the second."""
    regions = [Region(((x, 0), (x + 1, 0), (x, 1)), Terrain("plains"), name=f"Region {x}") for x in range(4)]
    baseline = ImportBaseline(PolygonTerrainLayer(tuple(regions[:3])), 1, (), (), (), ())
    return Campaign(Map(PolygonTerrainLayer((regions[2], regions[3], regions[0])), 1, import_baseline=baseline))


def test_region_shared_with_import_baseline_is_stored_once(tmp_path):
    save_campaign(build_edited_import(), path := tmp_path / "realm.overland")
    assert read_entries(path)["campaign.json"].count(b"Region ") == 4
    world = load_campaign(path).map
    assert [region.name[-1] for region in world.terrain_layer.regions] == ["2", "3", "0"]
    assert [region.name[-1] for region in world.import_baseline.terrain_layer.regions] == ["0", "1", "2"]


@pytest.mark.parametrize("indexes", [[3, None, 0], [2, None, None], [2, 0], [-1, None, 0]])
def test_invalid_baseline_region_index_is_refused(indexes, tmp_path):
    save_campaign(build_edited_import(), path := tmp_path / "realm.overland")
    with pytest.raises(InvalidInputError, match="is damaged"):
        load_campaign(write_modified_copy(path, tmp_path, lambda data: data.update(baseline_region_indexes=indexes)))


@pytest.fixture
def sparse_hex_path(tmp_path):
    tiles, danger = np.full((200, 300), NO_TERRAIN, dtype=np.int16), np.ones((200, 300))
    tiles[0, 0], tiles[199, 298], danger[199, 298] = 0, 0, 2.5
    layer = HexTerrainLayer(HexGrid("odd-q", 300, 200), (Terrain("plains"),), tiles, danger)
    save_campaign(Campaign(Map(layer, 6)), tmp_path / "sparse.overland")
    return tmp_path / "sparse.overland"


def test_sparse_hex_layer_is_stored_as_runs(sparse_hex_path):
    assert len(read_entries(sparse_hex_path)["campaign.json"]) < 10_000
    layer = load_campaign(sparse_hex_path).map.terrain_layer
    assert np.argwhere(layer.tiles == 0).tolist() == [[0, 0], [199, 298]]
    assert (layer.danger[199, 298], layer.danger.sum()) == (2.5, 60_001.5)


@pytest.mark.parametrize(
    "change", [{"run_lengths": [4_000_000] * 4}, {"run_lengths": [1, 2]}, {"column_count": 7}, {"values": []}]
)
def test_inconsistent_runs_are_refused(change, sparse_hex_path, tmp_path):
    def modify(data):
        data["campaign"]["map"]["terrain_layer"]["tiles"].update(change)

    with pytest.raises(InvalidInputError, match="is damaged"):
        load_campaign(write_modified_copy(sparse_hex_path, tmp_path, modify))


def test_garbage_collection_resumes_after_a_failed_load(tmp_path):
    with pytest.raises(InvalidInputError):
        load_campaign(tmp_path / "missing.overland")
    assert gc.isenabled()


def test_bug_in_migration_is_not_reported_as_damage(monkeypatch):
    monkeypatch.setattr(campaign_file, "migrate_campaign", lambda campaign, version: campaign["no such key"])
    with pytest.raises(KeyError):
        load_campaign(VERSION_1_PATHS[0])


def test_first_save_over_version_1_keeps_a_backup(tmp_path):
    path, expected_backups = tmp_path / "realm.overland", {}
    for original_path, backup_name in [
        (VERSION_1_PATHS[0], "realm.v1-backup.overland"),
        (VERSION_1_PATHS[1], "realm.v1-backup-2.overland"),
        (VERSION_1_PATHS[0], "realm.v1-backup.overland"),  # identical, so reused
    ]:
        campaign = load_campaign(shutil.copy(original_path, path))
        assert save_campaign(campaign, path) == tmp_path / backup_name
        assert save_campaign(campaign, path) is None
        expected_backups[backup_name] = original_path.read_bytes()
    assert {file.name: file.read_bytes() for file in tmp_path.iterdir() if file != path} == expected_backups
