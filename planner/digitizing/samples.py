"""Applies training samples and predictions to a map, preserving the GM's manual edits."""

import math
from collections.abc import Iterable
from dataclasses import replace

import numpy as np
import shapely
from numpy.typing import NDArray

from planner.digitizing.features import find_covered_cells
from planner.editing.hexes import get_hex_layer, paint_hexes
from planner.editing.regions import get_polygon_layer
from planner.editing.route_marking import has_gm_properties
from planner.editing.shapes import build_regions, to_path
from planner.model.background_image import BackgroundImage, TrainingSample
from planner.model.base import BoolArray, Point
from planner.model.map import Map
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region, TerrainLayer

SAMPLE_MERGE_FRACTION = 0.008  # of the picture's longer side; a new sample replaces any within this distance
_MIN_BACKGROUND_FRACTION = 0.5  # of the picture's area; a smaller bottom region is not the background


def get_picture(world: Map) -> BackgroundImage:
    assert world.picture
    return world.picture


def update_picture(world: Map, **changes: object) -> Map:
    return replace(world, picture=replace(get_picture(world), **changes))  # type: ignore[arg-type]


def add_sample(world: Map, sample: TrainingSample) -> Map:
    """Add `sample`, replacing any at its position. On a classified hex map, also paint its hex."""
    picture = get_picture(world)
    replaced = find_samples_at(world, sample.pixel)
    if [other.terrain for other in replaced] == [sample.terrain]:
        return world
    kept = (other for other in picture.training_samples if other not in replaced)
    world = update_picture(world, training_samples=(*kept, sample))
    if not (world.grid and picture.is_classified and isinstance(picture.predicted_layer, HexTerrainLayer)):
        return world
    point = picture.transform.to_map(sample.pixel)

    def paint_sample(layer: HexTerrainLayer) -> TerrainLayer:
        cells = layer.grid.find_cells(point)
        return paint_hexes(replace(world, terrain_layer=layer), cells, sample.terrain).terrain_layer

    painted = replace(world, terrain_layer=paint_sample(get_hex_layer(world)))
    return update_picture(painted, predicted_layer=paint_sample(picture.predicted_layer))


def remove_samples(world: Map, samples: Iterable[TrainingSample]) -> Map:
    removed = set(samples)
    existing = get_picture(world).training_samples
    kept = tuple(sample for sample in existing if sample not in removed)
    return update_picture(world, training_samples=kept) if removed else world


def find_samples_at(world: Map, pixel: Point) -> list[TrainingSample]:
    """Return the samples in the hex at `pixel` or, without hexes, within the merge distance of it."""
    picture = get_picture(world)
    if not (world.grid and picture.training_samples):
        tolerance = SAMPLE_MERGE_FRACTION * max(picture.width, picture.height)
        return [sample for sample in picture.training_samples if math.dist(sample.pixel, pixel) < tolerance]
    points = picture.transform.to_map([pixel, *(sample.pixel for sample in picture.training_samples)])
    target_hex, *hexes = np.transpose(world.grid.points_to_offset(points)).tolist()
    return [
        sample for sample, sample_hex in zip(picture.training_samples, hexes, strict=True) if sample_hex == target_hex
    ]


def set_background_terrain(world: Map, terrain: Terrain) -> Map:
    """Fill the picture with `terrain`, except where the GM has edited it."""
    picture, layer = get_picture(world), world.terrain_layer
    background: TerrainLayer
    if isinstance(layer, HexTerrainLayer):
        tiles = np.full(layer.tiles.shape, NO_TERRAIN, np.int16)
        tiles.put(find_covered_cells(picture, layer.grid), 0)
        background = HexTerrainLayer(layer.grid, (terrain,), tiles, np.ones(tiles.shape))
    else:
        background = PolygonTerrainLayer((Region(to_path(picture.outline), terrain),))
    return update_picture(_merge_prediction(world, background), background_terrain=terrain)


def apply_prediction(world: Map, prediction: TerrainLayer) -> Map:
    """Replace the background or the previous prediction with the classifier's `prediction`. Manual edits stay."""
    return update_picture(_merge_prediction(world, prediction), background_terrain=None)


def _merge_prediction(world: Map, prediction: TerrainLayer) -> Map:
    """Replace the terrain with `prediction`, except where the GM has edited it since the previous prediction."""
    merge = _merge_hex_prediction if world.grid else _merge_polygon_prediction
    layer, baseline = merge(world, prediction)
    return update_picture(replace(world, terrain_layer=layer), predicted_layer=baseline)


def _merge_hex_prediction(world: Map, prediction: TerrainLayer) -> tuple[TerrainLayer, TerrainLayer]:
    """Return the merged layer, and the baseline against which later manual edits are detected."""
    layer = get_hex_layer(world)
    terrains = (*layer.terrains, *(terrain for terrain in prediction.terrains if terrain not in layer.terrains))
    is_edited = _find_edited_hexes(layer, get_picture(world).predicted_layer)
    predicted_tiles = _resample_tiles(prediction, layer, terrains)
    # An edit that this prediction agrees with must still differ from the baseline, or the next would overwrite it.
    predicted_tiles[is_edited & (predicted_tiles == layer.tiles)] = NO_TERRAIN
    baseline = HexTerrainLayer(layer.grid, terrains, predicted_tiles, np.broadcast_to(1.0, layer.tiles.shape))
    return replace(layer, terrains=terrains, tiles=np.where(is_edited, layer.tiles, predicted_tiles)), baseline


def _merge_polygon_prediction(world: Map, prediction: TerrainLayer) -> tuple[TerrainLayer, TerrainLayer]:
    """Return the merged layer, and the baseline against which later manual edits are detected."""
    assert isinstance(prediction, PolygonTerrainLayer)
    layer = get_polygon_layer(world)
    edited = _find_edited_regions(layer, get_picture(world))
    erased = _find_erased_regions(world, layer)
    # A public copy of a GM-only region would show through it on the players' map.
    secret_shapes = [region.shape for region in edited if region.secret and region.is_ground]
    excluded_area = shapely.union_all([*secret_shapes, *(region.shape for region in erased)])
    predicted = []
    for region in prediction.regions:
        if region.shape.intersects(excluded_area):
            predicted += build_regions(region.shape.difference(excluded_area), region, world.epsilon)
        else:
            predicted.append(region)
    return PolygonTerrainLayer((*predicted, *edited)), PolygonTerrainLayer((*predicted, *erased))


def has_manual_edits(world: Map) -> bool:
    """Return whether the map holds anything that digitizing the picture again would not reproduce."""
    layer = world.terrain_layer
    prediction = get_picture(world).predicted_layer
    if world.places or world.lines or world.shortcuts:
        return True
    if isinstance(layer, PolygonTerrainLayer):
        return bool(_find_edited_regions(layer, get_picture(world)) or _find_erased_regions(world, layer))
    return bool(layer.notes or layer.secret or (layer.danger != 1).any() or _find_edited_hexes(layer, prediction).any())


def _find_edited_hexes(layer: HexTerrainLayer, prediction: TerrainLayer | None) -> BoolArray:
    predicted_tiles = _resample_tiles(prediction, layer, layer.terrains) if prediction else NO_TERRAIN
    return np.asarray(layer.tiles != predicted_tiles)


def _resample_tiles(source: TerrainLayer, layer: HexTerrainLayer, terrains: tuple[Terrain, ...]) -> NDArray[np.int16]:
    """Sample `source` at the hexes of `layer`, as indexes into `terrains`; an absent terrain is `len(terrains)`."""
    indexes = [terrains.index(terrain) if terrain in terrains else len(terrains) for terrain in source.terrains]
    tiles = source.sample_terrain(layer.grid.get_centres(np.arange(layer.grid.size)))[0]
    return np.array([*indexes, NO_TERRAIN], np.int16).take(tiles).reshape(layer.tiles.shape)


def _find_edited_regions(layer: PolygonTerrainLayer, picture: BackgroundImage) -> list[Region]:
    def get_contents(region: Region) -> tuple[object, ...]:
        return region.outline, region.holes, region.terrain, region.danger, region.name, region.notes, region.secret

    prediction = picture.predicted_layer
    predicted = set(map(get_contents, prediction.regions)) if isinstance(prediction, PolygonTerrainLayer) else set()
    regions = layer.regions[1:] if _has_background_region(layer, picture) else layer.regions
    return [region for region in regions if get_contents(region) not in predicted]


def _has_background_region(layer: PolygonTerrainLayer, picture: BackgroundImage) -> bool:
    """Return whether the bottom region is the background, even if the GM has filled it or erased parts of it.

    As a manual edit, it would cover every prediction.
    """
    if not (picture.background_terrain and layer.regions):
        return False
    region = layer.regions[0]
    is_large = region.shape.area > _MIN_BACKGROUND_FRACTION * shapely.Polygon(picture.outline).area
    return is_large and not has_gm_properties(region)


def _find_erased_regions(world: Map, layer: PolygonTerrainLayer) -> list[Region]:
    """Return the areas that the GM erased from the background. The predicted layer stores them without a terrain."""
    picture = get_picture(world)
    if not isinstance(prediction := picture.predicted_layer, PolygonTerrainLayer):
        return []
    erased = [region for region in prediction.regions if not region.terrain]
    if _has_background_region(layer, picture):
        background = shapely.union_all([region.shape for region in prediction.regions if region.terrain])
        uncovered_area = background.difference(shapely.union_all(layer.index.geometries))
        erased += build_regions(uncovered_area, Region((), None), world.epsilon)
    return erased
