"""Undo states stored as deltas, so that hundreds of strokes on a million hexes fit in memory."""

import weakref
import zlib
from dataclasses import fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from planner.model.campaign import Campaign
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, TerrainLayer

_EMPTY_MAP = Map(PolygonTerrainLayer(()), 1)


class CampaignDelta:
    """A campaign without the data that it shares with `base`. Restoring it requires the same `base`."""

    def __init__(self, campaign: Campaign, base: Campaign) -> None:
        world, base_map = campaign.map, base.map
        self._campaign = replace(campaign, map=_EMPTY_MAP)
        self._original_map = weakref.ref(world)  # reusing a live map keeps its cached indexes
        self._map = None if world is base_map else replace(world, terrain_layer=_EMPTY_MAP.terrain_layer)
        self._layer_delta = (
            None
            if world.terrain_layer is base_map.terrain_layer
            else _TerrainLayerDelta(world.terrain_layer, base_map.terrain_layer)
        )

    def restore(self, base: Campaign) -> Campaign:
        if self._map is None:
            return replace(self._campaign, map=base.map)
        if world := self._original_map():
            return replace(self._campaign, map=world)
        terrain_layer = (
            self._layer_delta.restore(base.map.terrain_layer) if self._layer_delta else base.map.terrain_layer
        )
        return replace(self._campaign, map=replace(self._map, terrain_layer=terrain_layer))


class _TerrainLayerDelta:
    def __init__(self, layer: TerrainLayer, base: TerrainLayer) -> None:
        self._layer_type: type[Any] = type(layer)
        values = {field.name: getattr(layer, field.name) for field in fields(layer)}
        self._array_deltas = {
            name: _ArrayDelta(values.pop(name), getattr(base, name, None))
            for name in (("tiles", "danger") if isinstance(layer, HexTerrainLayer) else ())
        }
        self._field_values = values

    def restore(self, base: TerrainLayer) -> TerrainLayer:
        arrays = {name: delta.restore(getattr(base, name, None)) for name, delta in self._array_deltas.items()}
        terrain_layer: TerrainLayer = self._layer_type(**self._field_values, **arrays)
        return terrain_layer


class _ArrayDelta:
    """The zlib-compressed XOR of an array with a base array. It is mostly zeros, so it is very small."""

    def __init__(self, array: NDArray[Any], base: NDArray[Any] | None) -> None:
        self._shape, self._dtype = array.shape, array.dtype
        self._compressed = None if array is base else zlib.compress(self._xor_bytes(array, base).data, 1)

    def restore(self, base: NDArray[Any] | None) -> NDArray[Any] | None:
        if self._compressed is None:
            return base
        bits = np.frombuffer(zlib.decompress(self._compressed), self._dtype).reshape(self._shape)
        return self._xor_bytes(bits, base).view(self._dtype)

    def _xor_bytes(self, array: NDArray[Any], base: NDArray[Any] | None) -> NDArray[np.uint8]:
        bits = np.ascontiguousarray(array).view(np.uint8)
        comparable = base is not None and (base.shape, base.dtype) == (self._shape, self._dtype)
        return bits ^ np.ascontiguousarray(base).view(np.uint8) if comparable else bits.copy()
