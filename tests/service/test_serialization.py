from dataclasses import replace

import pytest

from planner.io.campaign_file import serialize_campaign
from planner.model.background_image import BackgroundImage
from planner.model.campaign import Campaign
from planner.model.map import ImportBaseline
from planner.model.terrain_layers import PolygonTerrainLayer
from planner.service import serialization
from planner.service.worker_process import WorkerCrashError, WorkerProcess
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map


@pytest.fixture(autouse=True)
def treat_every_map_as_large(monkeypatch):
    monkeypatch.setattr(serialization, "_is_large", lambda _: True)


@pytest.mark.parametrize("generate_map", [generate_hex_map, generate_polygon_map])
def test_worker_serializes_each_version_whole(generate_map):
    world = add_random_features(generate_map(100), places=5, lines=3)
    layer = world.terrain_layer
    baseline = ImportBaseline(layer, world.scale, world.places, world.lines, (), ())
    world = replace(world, import_baseline=baseline, picture=BackgroundImage(b"image", 9, 9, predicted_layer=layer))
    for index in range(10):  # enough versions for some to be evicted
        if isinstance(layer, PolygonTerrainLayer):
            world = replace(world, terrain_layer=PolygonTerrainLayer(layer.regions[index:]))
        campaign = Campaign(replace(world, name=str(index), places=world.places[index % 3 :]))
        assert serialization.serialize_without_stalling(campaign) == serialize_campaign(campaign)


def test_campaign_is_serialized_in_this_process_if_the_worker_keeps_dying(monkeypatch):
    def raise_crash(*_):
        raise WorkerCrashError

    monkeypatch.setattr(WorkerProcess, "call", raise_crash)
    campaign = Campaign(generate_hex_map(100))
    assert serialization.serialize_without_stalling(campaign) == serialize_campaign(campaign)
