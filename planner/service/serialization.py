"""Serializes large campaigns in a worker process, because pydantic holds the GIL and would stall the window."""

from contextlib import suppress
from functools import cache

from planner.io.campaign_file import serialize_campaign
from planner.model.campaign import Campaign
from planner.model.terrain_layers import HexTerrainLayer
from planner.service.worker_process import WorkerCrashError, WorkerProcess

_MIN_REMOTE_HEX_COUNT, _MIN_REMOTE_VERTEX_COUNT = 100_000, 30_000  # smaller maps take under 25 ms


def serialize_without_stalling(campaign: Campaign) -> bytes:
    """Return `serialize_campaign(campaign)`. Call it on a background thread."""
    if _is_large(campaign):
        with suppress(WorkerCrashError):  # a stall is better than no autosave
            return _get_worker().call(serialize_campaign, campaign)
    return serialize_campaign(campaign)


def _is_large(campaign: Campaign) -> bool:
    layer = campaign.map.terrain_layer
    if isinstance(layer, HexTerrainLayer):
        return layer.grid.size >= _MIN_REMOTE_HEX_COUNT
    return sum(len(region.outline) for region in layer.regions) >= _MIN_REMOTE_VERTEX_COUNT


@cache
def _get_worker() -> WorkerProcess:
    return WorkerProcess(omitted_fields=frozenset({"image"}))
