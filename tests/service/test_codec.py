import gc
import weakref
from dataclasses import replace

import pytest

from planner.model.background_image import BackgroundImage
from planner.model.campaign import Campaign
from planner.service.codec import MessageCodec
from tests.support.maps import PLANNER, build_hex_map, build_trip
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map

WORLD = build_hex_map("A . . B")


class Loopback:
    """Both ends of a connection."""

    def __init__(self):
        self.client, self.worker = (
            MessageCodec(is_client=True, omitted_fields=frozenset({"image"})),
            MessageCodec(is_client=False),
        )
        self.last_data = b""

    def send_request(self, message):
        self.last_data = self.client.encode(message)
        return self.worker.decode(self.last_data)

    def send_response(self, message):
        self.last_data = self.worker.encode(message)
        return self.client.decode(self.last_data)


@pytest.fixture
def loopback():
    return Loopback()


@pytest.mark.parametrize("generate_map", [generate_hex_map, generate_polygon_map])
def test_only_changed_parts_are_sent(loopback, generate_map):
    world = add_random_features(generate_map(1000, seed=1), places=20, lines=10, seed=1)
    campaign = Campaign(world)
    first_copy = loopback.send_request(campaign)
    full_size = len(loopback.last_data)
    assert loopback.send_request(campaign) is first_copy
    assert len(loopback.last_data) < 100

    places = replace(world.places[0], name="Renamed"), *world.places[1:]
    second_copy = loopback.send_request(replace(campaign, map=replace(world, places=places)))
    assert len(loopback.last_data) < full_size / 10
    assert second_copy.map.places == places
    assert second_copy.map.terrain_layer is first_copy.map.terrain_layer


def test_plan_comes_back_with_the_original_campaign_and_trip(loopback):
    campaign, trip = Campaign(WORLD), build_trip(WORLD, "A", "B")
    plan = loopback.send_response(PLANNER.plan_trip(*loopback.send_request((campaign, trip))))
    assert plan.itinerary.campaign is campaign
    assert plan.itinerary.trip is trip
    assert plan.itinerary.miles == pytest.approx(18)


def test_picture_is_never_sent_and_is_restored_in_a_derived_map(loopback):
    picture = BackgroundImage(b"encoded image", 10, 10)
    copy = loopback.send_request(replace(WORLD, picture=picture))
    assert picture.image not in loopback.last_data
    derived = loopback.send_response(replace(copy, picture=replace(copy.picture, land_only=True)))
    assert derived.picture.image is picture.image
    assert derived.picture.land_only


def test_map_built_by_the_worker_is_returned_once(loopback):
    derived = replace(loopback.send_request(WORLD), name="For the players")
    first_copy = loopback.send_response(derived)
    loopback.send_request(WORLD)
    assert loopback.send_response(derived) is first_copy


def test_old_versions_are_evicted_at_both_ends_and_can_be_sent_again(loopback):
    kept, dropped = replace(WORLD, name="Kept"), replace(WORLD, name="Dropped")
    references = [*map(weakref.ref, (dropped, loopback.send_request(dropped), loopback.send_request(kept)))]
    del dropped
    for index in range(10):
        loopback.send_request(Campaign(replace(WORLD, name=str(index))))
    gc.collect()
    assert [reference() for reference in references] == [None] * 3
    assert loopback.send_request(kept).name == "Kept"
