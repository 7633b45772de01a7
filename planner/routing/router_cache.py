"""Keeps routers by what routing depends on, so that an edit of a name or a note leaves them warm."""

from collections.abc import Iterable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from operator import attrgetter
from typing import Any, NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from numpy.typing import NDArray

from planner.model.map import Map, PatrolRanges
from planner.model.numbering import Numbering
from planner.model.terrain_layers import HexTerrainLayer
from planner.routing.cycle_collector import CycleCollector
from planner.routing.memo import ContentMemo
lazy from planner.routing.base_graph import BaseGraph
lazy from planner.routing.hex_graph import HexBaseGraph
lazy from planner.routing.polygon_graph import PolygonBaseGraph
lazy from planner.routing.polygon_map import PolygonMap
lazy from planner.routing.polygon_mesh import MeshHistory
lazy from planner.routing.router import Router

_MAX_ROUTERS = 2  # the GM's map, and the players' or one with a trip's avoided areas
_IGNORED_FIELDS = {"name", "notes", "secret", "discovered", "import_baseline", "picture", "palette", "y_up"}
_COMPOUND_FIELDS = {"terrain_layer", "places", "lines", "shortcuts"}


class _CachedRouter(NamedTuple):
    key: object
    router: "Router"  # noqa: UP037 - NamedTuple would evaluate it, and so import SciPy at start-up


@dataclass(frozen=True)
class _ArrayKey:
    """Compares an array by value without a copy of it."""

    array: NDArray[Any]

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _ArrayKey) and (self.array is other.array or np.array_equal(self.array, other.array))

    def __hash__(self) -> int:
        return hash(self.array.shape)


class RouterCache:
    def __init__(self) -> None:
        self._routers: list[_CachedRouter] = []  # the most recently used last
        self._keys: WeakKeyDictionary[Map, object] = WeakKeyDictionary()
        self._memo, self._collector = ContentMemo(), CycleCollector()

    def get_router(self, world: Map, ranges: PatrolRanges) -> Router:
        if world not in self._keys:
            self._keys = WeakKeyDictionary(
                {**dict([*self._keys.items()][-_MAX_ROUTERS:]), world: build_routing_key(world)}
            )
        # Keys are compared and not hashed: maps share most of their parts, which then compare by identity.
        key = self._keys[world], tuple(ranges.items())
        cached = next((cached for cached in self._routers if cached.key == key), None)
        self._routers = [other for other in self._routers if other is not cached]
        if len(self._routers) == _MAX_ROUTERS:  # free the oldest before building another
            self._routers.pop(0).router.clear_graphs()
            self._collector.collect_if_due()
        router = cached.router if cached else Router(self._build_base_graph(world, ranges), self._collector)
        self._routers.append(_CachedRouter(key, router))
        return router

    def _build_base_graph(self, world: Map, ranges: PatrolRanges) -> BaseGraph:
        layer = world.terrain_layer
        if isinstance(layer, HexTerrainLayer):
            return HexBaseGraph(world, layer, ranges)
        return PolygonBaseGraph(PolygonMap(world, layer, ranges, self._memo), self._mesh_history)

    @cached_property
    def _mesh_history(self) -> MeshHistory:
        """Created on demand, so that a hex map imports no polygon code."""
        return MeshHistory()


def build_routing_key(world: Map) -> object:
    """Return a value that is equal for any two maps on which every route is the same."""
    layer = world.terrain_layer
    terrain: object
    if isinstance(layer, HexTerrainLayer):
        grid = replace(layer.grid, numbering=Numbering())
        terrain = grid, layer.terrains, _ArrayKey(layer.tiles), _ArrayKey(layer.danger)
    else:
        terrain = _get_routing_fields(layer.regions)
    features = [*map(_get_routing_fields, (world.places, world.lines, world.shortcuts))]
    return _get_routing_fields([world]), features, terrain


def _get_routing_fields(items: Iterable[Any]) -> list[object]:
    if not (items := [*items]):
        return []
    names = (field.name for field in fields(items[0]) if field.name not in _IGNORED_FIELDS | _COMPOUND_FIELDS)
    return [*map(attrgetter(*names), items)]
