"""A map: its terrain and features, with look-ups by name and by position."""

import difflib
import math
from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count
from typing import Annotated, Literal, NamedTuple, cast, get_args

import numpy as np
import shapely
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from planner.errors import InvalidInputError
from planner.model.background_image import BackgroundImage
from planner.model.base import BoolArray, FloatArray, IndexArray, Model, Point
from planner.model.features import NO_FEATURE, FeatureId, LineFeature, Place, PlaceKind, Shortcut
from planner.model.geometry import PLACE_RADIUS_MILES, HexGeometry, MapGeometry, PlanarGeometry
from planner.model.hexgrid import HexGrid
from planner.model.names import fold_case, normalize_name
from planner.model.realms import Realm
from planner.model.rivers import FlowDirection, infer_flow_directions
from planner.model.terrain import Terrain, TerrainEase
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer
from planner.model.units import Units
lazy from planner.model.globe import GlobeGeometry

PatrolRanges = Mapping[PlaceKind, float]  # the default range in miles for each kind of place
Flow = Literal[-1, 0, 1]  # upstream, no current, downstream

_MAX_LISTED_POSITIONS = 6


class Surface(NamedTuple):
    """The properties of a location that affect travel."""

    terrain: Terrain
    danger: float = 1
    civilized: bool = False
    road_te: TerrainEase | None = None  # of the road that is followed
    flow: Flow = 0  # of the river that is ridden

    @property
    def on_road(self) -> bool:
        return self.road_te is not None

    @property
    def is_open_water(self) -> bool:
        return self.road_te is None and self.terrain.is_water


@dataclass(frozen=True, eq=False)
class ImportBaseline(Model):
    """A map as it was imported: the common ancestor in the three-way merge of a re-import."""

    terrain_layer: HexTerrainLayer | PolygonTerrainLayer
    scale: float
    places: tuple[Place, ...]
    lines: tuple[LineFeature, ...]
    shortcuts: tuple[Shortcut, ...]
    terrain_aliases: tuple[tuple[str, str], ...]  # the GM's mapping of the file's terrain words
    background: str | None = None  # the terrain class that the GM chose for ground that no polygon covers
    encoding: str | None = None  # the text encoding that the GM chose


IDEAL_SURFACE = Surface(Terrain(te=5), road_te=5)


@dataclass(frozen=True, eq=False)
class Map(Model):
    """Points are in map units. `scale` is the saved miles per unit (or per hex); measure through `geometry`."""

    terrain_layer: HexTerrainLayer | PolygonTerrainLayer
    scale: Annotated[float, Ge(1e-9), Le(1e6)]
    name: str = ""
    places: tuple[Place, ...] = ()
    lines: tuple[LineFeature, ...] = ()
    shortcuts: tuple[Shortcut, ...] = ()
    y_up: bool = False  # GeoJSON's y runs north; that of hex grids and pictures runs south
    import_baseline: ImportBaseline | None = None
    picture: BackgroundImage | None = None
    palette: tuple[Terrain, ...] = ()  # the terrains that the GM has defined, painted or not
    realms: tuple[Realm, ...] = ()
    is_globe: bool = False  # points are longitude and latitude, and `scale` is the miles per degree of latitude

    def __post_init__(self) -> None:
        """Give a new ID to each feature that has none, or that was copied from another."""
        feature_ids = {NO_FEATURE, *(feature.feature_id for feature in self.features)}
        if len(feature_ids) > len(self.features):
            return
        new_ids, used_ids = count(max(feature_ids) + 1), {NO_FEATURE}
        for group in ("places", "lines", "shortcuts"):
            features = [*getattr(self, group)]
            for index, feature in enumerate(features):
                if feature.feature_id in used_ids:
                    features[index] = replace(feature, feature_id=next(new_ids))
                used_ids.add(feature.feature_id)
            object.__setattr__(self, group, tuple(features))

    @property
    def grid(self) -> HexGrid | None:
        return self.terrain_layer.grid if isinstance(self.terrain_layer, HexTerrainLayer) else None

    @property
    def features(self) -> tuple[Place | LineFeature | Shortcut, ...]:
        return *self.places, *self.lines, *self.shortcuts

    @property
    def planet_radius(self) -> float | None:
        """The radius of the globe in miles, or None if the map is flat."""
        return math.degrees(self.scale) if self.is_globe else None

    @cached_property
    def _features_by_id(self) -> dict[FeatureId, Place | LineFeature | Shortcut]:
        return {feature.feature_id: feature for feature in self.features}

    def find_feature(self, feature_id: FeatureId) -> Place | LineFeature | Shortcut | None:
        return self._features_by_id.get(feature_id)

    def get_place(self, feature_id: FeatureId) -> Place:
        return cast("Place", self._features_by_id[feature_id])

    def get_line(self, feature_id: FeatureId) -> LineFeature:
        return cast("LineFeature", self._features_by_id[feature_id])

    def get_shortcut(self, feature_id: FeatureId) -> Shortcut:
        return cast("Shortcut", self._features_by_id[feature_id])

    @cached_property
    def geometry(self) -> MapGeometry:
        if grid := self.grid:
            return HexGeometry(self.terrain_layer, self.scale, self.y_up, grid=grid)
        if self.is_globe:
            return GlobeGeometry(self.terrain_layer, self.scale)
        return PlanarGeometry(self.terrain_layer, self.scale, self.y_up)

    @property
    def epsilon(self) -> float:
        return self.geometry.epsilon

    @property
    def place_radius(self) -> float:
        return self.geometry.place_radius

    def measure_miles(self, start: Point, end: Point) -> float:
        return self.geometry.measure_miles(start, end)

    def is_near(self, first: Point, second: Point, factor: float = 1) -> bool:
        """Return whether two points are within `factor` times `place_radius` of each other."""
        return self.measure_miles(first, second) <= factor * self.place_radius * self.geometry.get_miles_per_unit()

    def snap(self, point: Point) -> Point:
        return self.geometry.snap(point)

    def format_coordinates(self, point: Point) -> str:
        return self.geometry.format_position(point)

    @cached_property
    def place_points(self) -> FloatArray:
        """The snapped point of each of `places`."""
        return self.geometry.snap_points(np.reshape([place.point for place in self.places], (-1, 2)))

    @cached_property
    def place_index(self) -> shapely.STRtree:
        return shapely.STRtree(np.asarray(shapely.points(self.place_points)))

    @cached_property
    def line_index(self) -> shapely.STRtree:
        return shapely.STRtree([line.shape for line in self.lines])

    @cached_property
    def flow_directions(self) -> dict[FeatureId, FlowDirection]:
        """The direction of each river's current, by its ID."""
        return infer_flow_directions(self.lines, self.terrain_layer, self.place_radius)

    def find_place_at(self, point: Point, radius: float | None = None) -> Place | None:
        """Return the nearest place within `radius` map units (default `place_radius`); of equals, the largest."""
        geometry = self.geometry
        miles = geometry.measure_distances(geometry.snap(point), self.place_points)
        nearby = np.flatnonzero(miles <= (radius or geometry.place_radius) * geometry.get_miles_per_unit())
        nearest = min(nearby, key=lambda index: (miles[index], self.places[index].rank), default=None)
        return None if nearest is None else self.places[nearest]

    def find_places_by_name(self, name: str) -> list[Place]:
        """Return the places called `name` in any case or, if there are none, with any accents and punctuation."""
        for to_key in (fold_case, normalize_name):
            key = to_key(name)
            if key and (matches := [place for place in self.places if to_key(place.name) == key]):
                return matches
        return []

    def find_place_by_name(self, name: str) -> Place | None:
        """Return the place called `name`. Raise InvalidInputError if places at several positions are."""
        matches = self.find_places_by_name(name)
        positions = list(dict.fromkeys(self.geometry.format_position(place.point) for place in matches))
        if len(positions) > 1:
            choices = " or ".join(positions[:_MAX_LISTED_POSITIONS])
            raise InvalidInputError(f"Several places are called {name}. Give one's position: {choices}.")
        return matches[0] if matches else None

    def resolve_point(self, text: str) -> Point:
        """Return the point given by a place's name, a hex label, or `x,y` (on hex maps, column and row)."""
        if place := self.find_place_by_name(text):
            return self.geometry.snap(place.point)
        point = self.geometry.parse_position(text)
        if point is None:
            names = {normalize_name(place.name): place.name for place in self.places if place.name}
            similar = [names[key] for key in difflib.get_close_matches(normalize_name(text), names, 3)]
            hint = f"Did you mean {' or '.join(similar)}? " if similar else ""
            raise InvalidInputError(
                f"The map has no place called {text!r}. {hint}Give a place's name or {self.geometry.position_hint}."
            )
        if self.get_terrain(point) is None:
            raise InvalidInputError(f"{text} is off the map. Choose a point that has terrain.")
        return point

    def format_reference(self, point: Point) -> str:
        """Return the name of the place at `point`, or else its position: text that `resolve_point` reads."""
        place = self.find_place_at(point)
        return place.name if place and place.name else self.geometry.format_position(point)

    def get_location_name(self, point: Point) -> str:
        """Return the name of the place at `point`, its hex label, or its bearing from a place; never coordinates."""
        if (place := self.find_place_at(point)) and place.name:
            return place.name
        if self.grid:
            return self.geometry.format_position(point)
        if not len(references := self._reference_place_indices):
            return "an unnamed point"
        distances = self.geometry.measure_distances(self.place_points[references], point)
        nearest = self.places[int(references[distances.argmin()])]
        return f"a point {self.geometry.format_bearing(nearest.point, point)} of {nearest.name}"

    def describe_place_or_location(self, point: Point, units: Units) -> str:
        """Return the name of the place at `point`, or else `describe_location`."""
        place = self.find_place_at(point)
        return place.name if place and place.name else self.describe_location(point, units)

    def describe_location(self, point: Point, units: Units) -> str:
        """Return the hex label of `point`, or its distance and bearing from the nearest named, non-secret place."""
        geometry, references = self.geometry, self._reference_place_indices
        if self.grid:
            return geometry.format_position(point)
        if len(references):
            distances = geometry.measure_distances(self.place_points[references], point)
            place = self.places[int(references[distances.argmin()])]
        else:
            min_x, min_y, max_x, max_y = self.terrain_layer.bounds
            place = Place("the map's centre", ((min_x + max_x) / 2, (min_y + max_y) / 2))
        miles = geometry.measure_miles(place.point, point)
        if miles <= PLACE_RADIUS_MILES:
            return place.name
        return f"{miles * units.per_mile:,.0f} {units} {geometry.format_bearing(place.point, point)} of {place.name}"

    @cached_property
    def _reference_place_indices(self) -> IndexArray:
        return np.flatnonzero([bool(place.name) and not place.secret for place in self.places])

    def get_terrain(self, point: Point) -> Terrain | None:
        terrain_index = int(self.terrain_layer.sample_terrain([point])[0][0])
        return None if terrain_index == NO_TERRAIN else self.terrain_layer.terrains[terrain_index]

    def get_surface(self, point: Point, ranges: PatrolRanges) -> Surface | None:
        terrain = self.get_terrain(point)
        if terrain is None:
            return None
        danger = float(self.terrain_layer.sample_terrain([point])[1][0])
        return Surface(terrain, danger, bool(self.is_patrolled([self.geometry.snap(point)], ranges)[0]))

    def get_patrol_ranges(self, ranges: PatrolRanges) -> tuple[FloatArray, FloatArray]:
        """Return the centre, and the radius in miles, of every patrolled circle."""
        ranks, override_miles = self._patrol_overrides
        default_miles = np.array([ranges[kind] for kind in get_args(PlaceKind)])[ranks]
        miles = np.where(np.isnan(override_miles), default_miles, override_miles)
        return self.place_points[miles > 0], miles[miles > 0]

    @cached_property
    def _patrol_overrides(self) -> tuple[IndexArray, FloatArray]:
        """Each place's rank, and its own patrol range in miles or NaN."""
        ranks = np.array([place.rank for place in self.places], dtype=np.intp)
        return ranks, np.array([place.patrol_miles for place in self.places], dtype=float)

    def is_patrolled(self, points: ArrayLike, ranges: PatrolRanges) -> BoolArray:
        return self.geometry.is_in_circles(points, *self.get_patrol_ranges(ranges))
