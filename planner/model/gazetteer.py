"""Incremental search for a place, a named line, region, realm or shortcut, or a position."""

import difflib
from typing import NamedTuple

from planner.model.base import Point
from planner.model.features import LineFeature, Place, Shortcut
from planner.model.map import Map
from planner.model.names import normalize_name
from planner.model.realms import Realm
from planner.model.terrain_layers import PolygonTerrainLayer, Region

type NamedFeature = Place | LineFeature | Shortcut | Region | Realm

_MIN_SIMILARITY = 0.7


class SearchResult(NamedTuple):
    name: str
    kind: str
    point: Point


class Gazetteer:
    """An index of a map's named features."""

    def __init__(self, world: Map) -> None:
        self._world = world
        others: list[NamedFeature] = [*world.lines, *world.shortcuts]
        others += world.terrain_layer.regions if isinstance(world.terrain_layer, PolygonTerrainLayer) else ()
        # One river may consist of many lines of the same name; keep the first.
        unique = {(feature.name, type(feature)): feature for feature in reversed(others)}
        features = [*sorted(world.places, key=lambda place: place.rank), *reversed(unique.values())]
        self._entries = [(normalize_name(feature.name), feature) for feature in features if feature.name]
        # One entry matches both of a realm's names, such as Clifland and the Clifish Theocracy.
        for realm in (realm for realm in world.realms if not realm.shape.is_empty):
            full_name = normalize_name(realm.name)
            short_name = normalize_name(realm.short_name)
            self._entries.append((full_name if short_name in full_name else f"{short_name} {full_name}", realm))

    def search(self, text: str, limit: int = 8) -> list[SearchResult]:
        """Return exact matches, then prefix matches, then names containing every word; if none, similar names."""
        query = normalize_name(text)
        words = query.split()
        matches = [entry for entry in self._entries if all(word in entry[0] for word in words)]
        if words:
            matches.sort(
                key=lambda entry: (entry[0] != query, not entry[0].startswith(query), f" {query}" not in entry[0])
            )
        positions = self._search_positions(text)
        if not matches and not positions:
            similar = difflib.get_close_matches(query, {name for name, _ in self._entries}, limit, _MIN_SIMILARITY)
            matches = [entry for name in similar for entry in self._entries if entry[0] == name]
        return [*positions, *(self._build_result(feature) for _, feature in matches[:limit])][:limit]

    def _search_positions(self, text: str) -> list[SearchResult]:
        geometry = self._world.geometry
        point = geometry.parse_position(text)
        if point is None or self._world.get_terrain(point) is None:
            return []
        return [SearchResult(geometry.format_position(point), geometry.position_kind, point)]

    def _build_result(self, feature: NamedFeature) -> SearchResult:
        if isinstance(feature, Place):
            return SearchResult(feature.name, feature.kind, self._world.geometry.snap(feature.point))
        if isinstance(feature, Realm):
            return SearchResult(feature.name, "realm", feature.inscribed_circle[0])
        if isinstance(feature, Region):
            interior = feature.shape.point_on_surface()
            point = (interior.x, interior.y) if interior else feature.outline[0]
            return SearchResult(feature.name, feature.terrain.label if feature.terrain else "danger", point)
        midpoint = feature.shape.interpolate(0.5, normalized=True)
        return SearchResult(feature.name, feature.kind, (midpoint.x, midpoint.y))
