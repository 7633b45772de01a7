"""Orders a map's polygons by role, from the bottom: background, sea, land, land cover, lakes."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from itertools import compress

import numpy as np
import shapely
from shapely.geometry.base import BaseGeometry

from planner.io.importers.coverage import BACKGROUND_MARGIN_FRACTION, build_envelope, select_nearby_shapes
from planner.io.importers.geographic import expand_bounds_on_globe
from planner.io.importers.parsed_map import ParsedMap, ParsedPolygon, TerrainTag
from planner.io.importers.vocabulary import OFF_MAP, create_terrain, is_water
from planner.model.polygons import extract_rings, repair_polygons
from planner.model.terrain import Terrain
from planner.model.terrain_layers import PolygonTerrainLayer, Region

type TerrainsByTag = Mapping[TerrainTag, Terrain | None]


def build_polygon_layer(parsed: ParsedMap, terrains: TerrainsByTag, background: str | None) -> PolygonTerrainLayer:
    """Build the layer, and add to `parsed.warnings` what was left out or assumed.

    `background` is the terrain class of ground that no polygon covers: by default ocean, if there are land polygons.
    """
    polygons = [polygon for polygon in parsed.polygons if not polygon.tag or terrains[polygon.tag]]
    # The signed areas of a self-intersecting outline can cancel, so the convex hull's is measured.
    hull_areas = shapely.area(shapely.convex_hull([polygon.shape for polygon in polygons]))
    parsed.warn(
        "Polygons left out, having no area", [polygons[index].name for index in np.flatnonzero(hull_areas == 0)]
    )
    polygons = [*compress(polygons, hull_areas.tolist())]
    polygons = _sort_by_file(polygons, terrains)
    regions: list[Region] = []
    has_land = any(polygon.is_land for polygon in polygons)
    if has_land and background is None:
        background = "ocean"
        parsed.warnings.append("Everything outside the land is taken to be ocean")
    if has_land:
        polygons = _sort_by_role(polygons, terrains, clips_cover=background == OFF_MAP or is_water(background))
    if polygons and background and background != OFF_MAP:
        shapes = [polygon.shape for polygon in polygons]
        if not (has_land and is_water(background)):
            shapes += select_nearby_shapes(parsed.shapes, build_envelope(shapes))
        [(_, (outline,))] = extract_rings([_build_background(shapes, parsed.is_globe)])
        regions.append(Region(outline, create_terrain(background)))
    for index, rings in extract_rings([polygon.shape for polygon in polygons]):
        polygon = polygons[index]
        terrain = terrains[polygon.tag] if polygon.tag else None
        regions.append(
            Region(rings[0], terrain, rings[1:], polygon.danger, polygon.name, polygon.notes, polygon.secret)
        )
    return PolygonTerrainLayer(tuple(regions))


def _get_biome(polygon: ParsedPolygon, terrains: TerrainsByTag) -> str | None:
    terrain = terrains[polygon.tag] if polygon.tag else None
    return terrain.biome if terrain else None


def _sort_by_file(polygons: list[ParsedPolygon], terrains: TerrainsByTag) -> list[ParsedPolygon]:
    """Put the file with the greatest area lowest, and files of lakes on top, whatever order they came in."""
    if len({polygon.layer for polygon in polygons}) == 1:
        return polygons
    layer_areas: Counter[str] = Counter()
    for polygon, area in zip(polygons, shapely.area([polygon.shape for polygon in polygons]).tolist(), strict=True):
        layer_areas[polygon.layer] += area
    dry_layers = {polygon.layer for polygon in polygons if _get_biome(polygon, terrains) != "lake"}
    return sorted(
        polygons, key=lambda polygon: (polygon.layer not in dry_layers, -layer_areas[polygon.layer], polygon.layer)
    )


def _sort_by_role(polygons: list[ParsedPolygon], terrains: TerrainsByTag, *, clips_cover: bool) -> list[ParsedPolygon]:
    """Order by role, cut islands out of lakes and, with `clips_cover`, clip cover to the land."""
    shapes = repair_polygons([polygon.shape for polygon in polygons])
    polygons = [
        polygon if shape is polygon.shape else replace(polygon, shape=shape)
        for polygon, shape in zip(polygons, shapes, strict=True)
    ]
    land = [polygon for polygon in polygons if polygon.is_land]
    land_index = shapely.STRtree([polygon.shape for polygon in land])
    shapely.prepare(land_index.geometries)
    inland_indexes = set(shapely.STRtree(shapes).query(land_index.geometries, "covers")[1].tolist())
    seas, cover, lakes = [], [], []
    for index, polygon in enumerate(polygons):
        if polygon.is_land:
            continue
        is_inland = index in inland_indexes
        biome = _get_biome(polygon, terrains)
        if biome == "ocean" and not is_inland:
            seas.append(polygon)
        elif biome in ("lake", "ocean"):
            islands = land_index.geometries[land_index.query(polygon.shape, "contains_properly")]
            if len(islands):
                polygon = replace(polygon, shape=polygon.shape.difference(shapely.union_all(islands)))
            lakes.append(polygon)
        elif is_inland or not clips_cover or not polygon.tag or polygon.tag.blocked:
            cover.append(polygon)
        else:
            land_below = land_index.geometries[land_index.query(polygon.shape, "intersects")]
            cover.append(replace(polygon, shape=shapely.union_all(shapely.intersection(land_below, polygon.shape))))
    return seas + land + cover + lakes


def _build_background(shapes: list[BaseGeometry], is_globe: bool) -> shapely.Polygon:
    min_x, min_y, max_x, max_y = shapely.total_bounds(shapes).tolist()
    margin = BACKGROUND_MARGIN_FRACTION * max(max_x - min_x, max_y - min_y)
    if is_globe:
        return shapely.box(*expand_bounds_on_globe((min_x, min_y, max_x, max_y), margin))
    return shapely.box(min_x - margin, min_y - margin, max_x + margin, max_y + margin)
