"""Routing's caches hold a bounded amount, however many edits are made."""

import gc
import weakref
from dataclasses import replace

from planner.model.campaign import Campaign
from planner.model.features import Place
from planner.planning.trip_planner import TripPlanner
from planner.routing import cycle_collector, memo
from planner.routing.memo import ContentMemo
from tests.support.maps import build_box_map, build_trip


def test_graphs_of_earlier_maps_are_freed_without_automatic_collection(monkeypatch, request):
    monkeypatch.setattr(cycle_collector, "_MAX_GARBAGE_NODES", 1)
    gc.disable()
    request.addfinalizer(gc.enable)
    planner, world, base_graphs = TripPlanner(), build_box_map((".", 0, 0, 40, 40)), weakref.WeakSet()
    for index in range(6):
        world = replace(world, places=(*world.places, Place(f"Place {index}", (5 + index, 9))))
        planner.plan_trip(Campaign(world), build_trip(world, (1, 1), (9, 3)))
        base_graphs.add(planner.get_router(Campaign(world)).base_graph)
    assert len(base_graphs) == 2


def test_memo_forgets_the_oldest_results(monkeypatch):
    monkeypatch.setattr(memo, "_MAX_CACHED_BYTES", 10_000)
    content_memo, computed_sizes = ContentMemo(), []

    def allocate_bytes(size):
        computed_sizes.append(size)
        return bytes(size)

    for size in (*range(2000, 2008), 2007, 2000):
        assert content_memo.call_function(allocate_bytes, size) == bytes(size)
    assert computed_sizes == [*range(2000, 2008), 2000]
