"""Finds candidate positions for the names of realms, regions, rivers and roads."""

from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

import numpy as np
import shapely

from planner.model.base import Point, to_point
from planner.model.features import LineFeature
from planner.model.map import Map
from planner.model.terrain_layers import PolygonTerrainLayer
from planner.render.camera import Camera
from planner.render.label_sprites import REALM_ROLES

_MAX_CAPTION_COUNT = 20  # per view, for regions and for lines
_CHARACTER_WIDTH = 6.5  # pixels, approximately
_MAX_REALM_NAME_RADII = 3.2  # the width of a realm's name, in radii of the realm's inscribed circle
_REALM_NAME_SHIFTS = np.array([(0, 0), (0, 0.5), (0, -0.5), (0.6, 0), (-0.6, 0)])  # in the same radii
_LINE_FRACTIONS = np.array([0.5, 0.42, 0.58, 0.34, 0.66, 0.26, 0.74, 0.18, 0.82, 0.1, 0.9])


class Caption(NamedTuple):
    text: str
    role: str
    point: Point
    max_width: float  # pixels
    angle: float = 0
    baseline_offset: float = 0  # pixels above the point, perpendicular to the text


class CaptionFinder:
    def __init__(self, world: Map) -> None:
        self._world = world
        self._interior_points: dict[int, Point | None] = {}

    def find_in_view(self, view: Camera) -> Iterator[list[Caption]]:
        """Yield the candidate positions of each name, best first."""
        yield from self._find_region_captions(view)
        lines, index = self._named_lines
        nearby = np.sort(index.query(shapely.box(*view.get_bounds())))
        for line in (lines[line_index] for line_index in nearby[:_MAX_CAPTION_COUNT]):
            yield _find_line_captions(line, view.zoom, view.y_up)

    def find_realm_captions(self, view: Camera) -> Iterator[list[Caption]]:
        """Yield the candidates for each realm's shortest name, largest realm first and largest font first."""
        realms = (realm for realm in self._world.realms if realm.names and not realm.shape.is_empty)
        for realm in sorted(realms, key=lambda realm: -realm.inscribed_circle[1]):
            text, (centre, radius) = realm.names[-1].upper(), realm.inscribed_circle
            max_width, points = _MAX_REALM_NAME_RADII * radius * view.zoom, _REALM_NAME_SHIFTS * radius + centre
            points = points[view.contains_pixels(view.to_screen(points))]
            if len(points) and max_width >= _CHARACTER_WIDTH * len(text):
                yield [Caption(text, role, to_point(point), max_width) for role in REALM_ROLES for point in points]

    @cached_property
    def _named_lines(self) -> tuple[list[LineFeature], shapely.STRtree]:
        lines = sorted((line for line in self._world.lines if line.name), key=lambda line: -line.shape.length)
        return lines, shapely.STRtree([line.shape for line in lines])

    @cached_property
    def _named_regions(self) -> tuple[list[int], shapely.STRtree]:
        """The largest region of each name, largest first."""
        layer, largest_by_name = self._world.terrain_layer, {}
        if not isinstance(layer, PolygonTerrainLayer):
            return [], shapely.STRtree([])
        for region_index in np.argsort(-shapely.area(layer.index.geometries)).tolist():
            if layer.regions[region_index].name and layer.regions[region_index].name not in largest_by_name:
                largest_by_name[layer.regions[region_index].name] = region_index
        return list(largest_by_name.values()), shapely.STRtree(layer.index.geometries[list(largest_by_name.values())])

    def _find_region_captions(self, view: Camera) -> Iterator[list[Caption]]:
        layer, (region_indices, index) = self._world.terrain_layer, self._named_regions
        if not isinstance(layer, PolygonTerrainLayer):
            return
        for region_index in (
            region_indices[nearby]
            for nearby in np.sort(index.query(shapely.box(*view.get_bounds())))[:_MAX_CAPTION_COUNT]
        ):
            region = layer.regions[region_index]
            max_width = 1.8 * region.shape.area**0.5 * view.zoom
            if max_width < _CHARACTER_WIDTH * len(region.name):
                continue
            if region_index not in self._interior_points:
                self._interior_points[region_index] = _find_interior_point(layer, region_index)
            if point := self._interior_points[region_index]:
                water = region.terrain and region.terrain.is_water
                text, role = (region.name, "water") if water else (region.name.upper(), "land")
                yield [
                    Caption(text, role, point, max_width, baseline_offset=baseline_offset)
                    for baseline_offset in (0, 18, -18, 36, -36)
                ]


def _find_interior_point(layer: PolygonTerrainLayer, index: int) -> Point | None:
    """Approximate the pole of inaccessibility of the region's uncovered part, by grid sampling."""
    shape = layer.regions[index].shape
    samples = shapely.get_coordinates(shapely.envelope(shape))
    if not len(samples):
        return None
    points = np.stack(np.meshgrid(*np.linspace(samples.min(0), samples.max(0), 17).T), axis=-1).reshape(-1, 2)
    is_visible = shapely.contains_xy(shape, points[:, 0], points[:, 1])
    if terrain := layer.regions[index].terrain:
        is_visible[is_visible] = layer.sample_terrain(points[is_visible])[0] == layer.terrains.index(terrain)
    if not is_visible.any():
        return None
    offsets = (points[is_visible, None] - points[~is_visible]) * (0.6, 1)  # names are wider than they are tall
    x, y = points[is_visible][(offsets**2).sum(-1).min(1).argmax()].tolist()
    return x, y


@lru_cache(maxsize=4 * _MAX_CAPTION_COUNT)
def _find_line_captions(line: LineFeature, zoom: float, y_up: bool) -> list[Caption]:
    """Return the positions at which `line` is straight enough for its name to lie beside it."""
    view = Camera(line.points[0], zoom, 0, 0, y_up)
    length, text_length = line.shape.length, (_CHARACTER_WIDTH * len(line.name) + 10) / view.zoom
    if length < 1.6 * text_length:
        return []
    distances = np.clip(_LINE_FRACTIONS[:, None] * length + np.linspace(-text_length, text_length, 7) / 2, 0, length)
    points = shapely.get_coordinates(shapely.line_interpolate_point(line.shape, distances.ravel()))
    pixels = view.to_screen(points).reshape(len(_LINE_FRACTIONS), -1, 2) @ np.array([1, 1j])
    chords, midpoints = pixels[:, -1] - pixels[:, 0], (pixels[:, -1] + pixels[:, 0]) / 2
    angles = np.angle(np.where(chords.real < 0, -chords, chords))
    deviations = -((pixels - midpoints[:, None]) * np.exp(-1j * angles)[:, None]).imag
    role = "river" if line.kind in ("river", "sea route") else "road"
    return [
        Caption(
            line.name,
            role,
            view.pixel_to_point(midpoint.real, midpoint.imag),
            np.inf,
            round(angle),
            10 + deviation.max(),
        )
        for midpoint, angle, deviation, chord in zip(midpoints, np.degrees(angles), deviations, chords, strict=True)
        if np.ptp(deviation) < 11 and abs(chord) > 0.8 * text_length * view.zoom
    ]
