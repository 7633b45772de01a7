"""Pickles messages between two processes, so that each immutable part of a campaign crosses only once.

Both ends keep a table of the parts that have crossed, and later messages refer to them by their keys.
A part that comes back is therefore the very object that was sent.
"""

import copyreg
import io
import pickle
from collections.abc import Callable, Iterable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from itertools import count
from typing import Any

from planner.model.background_image import BackgroundImage
from planner.model.base import Model
from planner.model.campaign import Campaign
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.fog_of_war import FogOfWar
from planner.model.house_rules import HouseRules
from planner.model.map import Map
from planner.model.party import Party
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, Region
from planner.model.trip import Trip

_MAP_PART_TYPES = HexTerrainLayer, PolygonTerrainLayer, Region, Place, LineFeature, Shortcut, BackgroundImage
_PART_TYPES = frozenset({Campaign, Trip, Party, FogOfWar, HouseRules, Map, *_MAP_PART_TYPES})
_MAX_RECENT_ROOTS = 6  # the campaigns and maps whose parts stay in the table

_EVICTION_INTERVAL_PARTS = 1000  # previewed trips belong to no root, and accumulate while the roots stay the same

type _Reduction = tuple[Callable[..., object], tuple[object, ...]]


@dataclass(frozen=True)
class _Placeholder:
    value_id: int


class MessageCodec:
    """One end of a connection. The other must decode every message in order; after any failure, discard both."""

    def __init__(self, *, is_client: bool, omitted_fields: frozenset[str] = frozenset()) -> None:
        """The client sends a placeholder for the `omitted_fields` of any part, and restores those that come back."""
        self._omitted_fields = omitted_fields
        self._is_client = is_client
        self._new_keys = count(0 if is_client else 1, 2)  # even and odd, so that the two ends never collide
        self._parts: dict[int, object] = {}
        self._keys_by_id: dict[int, int] = {}
        self._omitted_by_id: dict[int, object] = {}
        self._recent_roots: list[Campaign | Map] = []  # the most recently used last
        self._scanned_root_ids: set[int] = set()  # at the last eviction
        self._retained_part_count = 0

    def encode(self, message: object) -> bytes:
        """The client's messages also tell the other end which parts to evict."""
        evicted_keys = self._find_unused_keys() if self._is_client else []
        self._evict(evicted_keys)
        pickler = pickle.Pickler(buffer := io.BytesIO())
        # Unlike `persistent_id`, a dispatch table costs no Python call for objects of other types.
        pickler.dispatch_table = copyreg.dispatch_table | dict.fromkeys(_PART_TYPES, self._reduce_part)
        pickler.dump((evicted_keys, message))
        return buffer.getvalue()

    def decode(self, data: bytes) -> Any:
        with _decoding_codec.set(self):
            evicted_keys, message = pickle.loads(data)
        self._evict(evicted_keys)
        return message

    def load_part(self, key: int, part_type: type[Model] | None, fields: dict[str, Any]) -> object:
        """Return the part with `key`. If `part_type` is given, build it from `fields` first."""
        if part_type:
            new_part = object.__new__(part_type)
            for name in self._omitted_fields & fields.keys():
                if isinstance(placeholder := fields[name], _Placeholder):
                    fields[name] = self._omitted_by_id[placeholder.value_id]
            vars(new_part).update(fields)
            self._add_part(key, new_part)
        self._mark_used(part := self._parts[key])
        return part

    def _reduce_part(self, part: Model) -> _Reduction:
        self._mark_used(part)
        if id(part) in self._keys_by_id:
            return _load_part, (self._keys_by_id[id(part)],)
        fields = part.__getstate__()
        for name in self._omitted_fields & fields.keys():
            if (omitted := fields[name]) is not None:
                self._omitted_by_id[id(omitted)], fields[name] = omitted, _Placeholder(id(omitted))
        return _load_part, (self._add_part(next(self._new_keys), part), type(part), fields)

    def _add_part(self, key: int, part: object) -> int:
        self._parts[key], self._keys_by_id[id(part)] = part, key
        return key

    def _mark_used(self, part: object) -> None:
        if self._is_client and isinstance(part, Campaign | Map):
            others = [root for root in self._recent_roots if root is not part]
            self._recent_roots = [*others, part][-_MAX_RECENT_ROOTS:]

    def _find_unused_keys(self) -> list[int]:
        """Return the keys of the parts of no recent root. The scan is skipped for requests that follow the pointer."""
        root_ids, new_part_count = {*map(id, self._recent_roots)}, len(self._parts) - self._retained_part_count
        if root_ids == self._scanned_root_ids and new_part_count < _EVICTION_INTERVAL_PARTS:
            return []
        roots = {id(root): root for recent in self._recent_roots for root in (recent, _get_map(recent))}
        used_ids = {id(part) for root in roots.values() for part in _iterate_parts(root)}
        self._omitted_by_id = {key: value for key, value in self._omitted_by_id.items() if key in used_ids}
        unused_keys = [self._keys_by_id[part_id] for part_id in self._keys_by_id.keys() - used_ids]
        self._scanned_root_ids, self._retained_part_count = root_ids, len(self._parts) - len(unused_keys)
        return unused_keys

    def _evict(self, keys: Iterable[int]) -> None:
        for key in keys:
            del self._keys_by_id[id(self._parts.pop(key))]


_decoding_codec: ContextVar[MessageCodec] = ContextVar("decoding_codec")


def _load_part(key: int, part_type: type[Model] | None = None, fields: dict[str, Any] | None = None) -> object:
    """The function that a pickle calls for each part."""
    return _decoding_codec.get().load_part(key, part_type, fields or {})


def _get_map(root: Campaign | Map) -> Map:
    return root.map if isinstance(root, Campaign) else root


def _iterate_parts(root: Campaign | Map) -> Iterator[object]:
    """Yield `root` with its parts and omittable values, except for a campaign's map."""
    yield root
    if isinstance(root, Campaign):
        yield from (*root.trips, *root.parties, root.fog_of_war, root.house_rules)
        return
    layers = [root.terrain_layer]
    yield from root.features
    if baseline := root.import_baseline:
        layers.append(baseline.terrain_layer)
        yield from (baseline, *baseline.places, *baseline.lines, *baseline.shortcuts)
    if picture := root.picture:
        layers += filter(None, [picture.predicted_layer])
        yield from (picture, picture.image)
    for layer in layers:
        yield layer
        if isinstance(layer, PolygonTerrainLayer):
            yield from layer.regions
