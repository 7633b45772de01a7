"""Terrain classification of a picture from the GM's training samples, by extremely randomized trees."""

from dataclasses import dataclass

import numpy as np
import shapely
from scipy import ndimage
from sklearn.ensemble import ExtraTreesClassifier

from planner.digitizing.annotations import find_annotations, relabel_lettered_hexes
from planner.digitizing.features import BlockFeatures, HexFeatures, extract_block_features, extract_hex_features
from planner.digitizing.pixels import FeatureArray, PixelPyramid
from planner.digitizing.vectorization import (
    compute_depths,
    fill_from_nearest,
    label_components,
    remove_small_components,
    vectorize_labels,
)
from planner.errors import InvalidInputError
from planner.model.background_image import BackgroundImage, TrainingSample
from planner.model.base import FloatArray, IndexArray, to_point
from planner.model.fog_of_war import to_rings
from planner.model.hexgrid import HexGrid
from planner.model.terrain import Terrain
from planner.model.terrain_layers import NO_TERRAIN, HexTerrainLayer, PolygonTerrainLayer, Region, TerrainLayer

TREE_COUNT = 100
MAX_UNCERTAIN_SAMPLES = 40
CONFIDENT_MARGIN = 0.5  # a prediction whose probability margin is at least this needs no review
SAMPLE_RADIUS_BLOCKS = 2

_SMOOTHING_BLOCKS = 1.2  # the standard deviation of the Gaussian filter on class probabilities
_NO_SAMPLES_MESSAGE = "There is no example of a terrain yet. Choose a terrain, and click where the picture shows it."


@dataclass(frozen=True)
class Prediction:
    terrain_layer: TerrainLayer
    uncertain_samples: tuple[TrainingSample, ...]  # the least confident first, each with its predicted terrain


class TerrainClassifier:
    """Classifies one picture under one grid, or none. The constructor is slow: it extracts the features."""

    def __init__(self, pyramid: PixelPyramid, picture: BackgroundImage, grid: HexGrid | None) -> None:
        self._transform, self._grid = picture.transform, grid
        self._features = extract_hex_features(pyramid, picture, grid) if grid else extract_block_features(pyramid)

    def predict(self, samples: tuple[TrainingSample, ...]) -> Prediction:
        """Train on `samples`, and predict the terrain of the whole picture."""
        terrains = list(dict.fromkeys(sample.terrain for sample in samples))
        if not any(terrains):
            raise InvalidInputError(_NO_SAMPLES_MESSAGE)
        pixels = np.array([sample.pixel for sample in samples])
        sample_labels = np.array([terrains.index(sample.terrain) for sample in samples])
        if isinstance(self._features, BlockFeatures):
            return self._classify_blocks(self._features, pixels, sample_labels, terrains)
        assert self._grid
        return self._classify_hexes(self._features, self._grid, pixels, sample_labels, terrains)

    def _classify_hexes(
        self,
        features: HexFeatures,
        grid: HexGrid,
        pixels: FloatArray,
        sample_labels: IndexArray,
        terrains: list[Terrain | None],
    ) -> Prediction:
        known_labels = np.full(grid.size + 1, -1)  # the last entry receives OFF_GRID
        known_labels[grid.find_cells(self._transform.to_map(pixels))] = sample_labels
        known_labels = known_labels[features.cells]
        probabilities = _predict_probabilities(features.vectors, known_labels, len(terrains))
        labels = np.where(known_labels >= 0, known_labels, probabilities.argmax(1))
        margins = np.where(known_labels >= 0, 1, _compute_margins(probabilities))
        labels = relabel_lettered_hexes(labels, known_labels, features.colours, _find_neighbours(grid, features.cells))
        map_terrains = tuple(filter(None, terrains))
        tiles = np.full((grid.rows, grid.columns), NO_TERRAIN, np.int16)
        tile_by_label = np.array([map_terrains.index(terrain) if terrain else NO_TERRAIN for terrain in terrains])
        tiles.put(features.cells, tile_by_label[labels])
        layer = HexTerrainLayer(grid, map_terrains, tiles, np.broadcast_to(1.0, tiles.shape))
        uncertain_indexes = _select_uncertain(margins)
        uncertain_pixels = self._transform.to_pixels(grid.get_centres(features.cells[uncertain_indexes]))
        return Prediction(layer, _build_samples(uncertain_pixels, labels[uncertain_indexes], terrains))

    def _classify_blocks(
        self, features: BlockFeatures, pixels: FloatArray, sample_labels: IndexArray, terrains: list[Terrain | None]
    ) -> Prediction:
        shape = features.vectors.shape[:2]
        clicked_labels = np.full(shape, -1)
        columns, rows = np.clip(pixels / features.block_size, 0, np.subtract(shape[::-1], 1)).astype(int).T
        clicked_labels[rows, columns] = sample_labels
        distances, nearest = ndimage.distance_transform_edt(clicked_labels < 0, return_indices=True)
        known_labels = np.where(distances <= SAMPLE_RADIUS_BLOCKS, clicked_labels[*nearest], -1)
        is_known = known_labels >= 0
        vectors = features.vectors.reshape(known_labels.size, -1)
        probabilities = _predict_probabilities(vectors, known_labels.ravel(), len(terrains)).reshape(*shape, -1)
        probabilities = ndimage.gaussian_filter(probabilities, (_SMOOTHING_BLOCKS, _SMOOTHING_BLOCKS, 0))
        labels = remove_small_components(np.where(is_known, known_labels, probabilities.argmax(-1)), is_known)
        labels = fill_from_nearest(labels, find_annotations(labels, known_labels, features.colours))
        regions = tuple(
            Region(outline, terrains[label], tuple(holes))
            for polygon, label in vectorize_labels(labels)
            if terrains[label]
            for outline, *holes in to_rings(
                shapely.transform(polygon, lambda blocks: self._transform.to_map(blocks * features.block_size))
            )
        )
        # Every border has a low margin, so score whole components, each at its most interior block.
        components = label_components(labels)
        component_ids = np.arange(components.max() + 1)
        margins = np.asarray(ndimage.mean(_compute_margins(probabilities), components, component_ids))
        margins[components[is_known]] = 1
        interior_blocks = np.array(ndimage.maximum_position(compute_depths(components), components, component_ids))
        rows, columns = interior_blocks[_select_uncertain(margins)].T
        uncertain_pixels = (np.column_stack([columns, rows]) + 0.5) * features.block_size
        uncertain_samples = _build_samples(uncertain_pixels, labels[rows, columns], terrains)
        return Prediction(PolygonTerrainLayer(regions), uncertain_samples)


def _build_samples(
    pixels: FloatArray, labels: IndexArray, terrains: list[Terrain | None]
) -> tuple[TrainingSample, ...]:
    return tuple(TrainingSample(to_point(pixel), terrains[label]) for pixel, label in zip(pixels, labels, strict=True))


def _find_neighbours(grid: HexGrid, cells: IndexArray) -> IndexArray:
    """Return, for each of `cells`, the indexes in `cells` of its six neighbours; its own index for a missing one."""
    own_indexes = np.arange(len(cells))
    indexes = np.full(grid.size + 1, -1)  # the last entry receives OFF_GRID
    indexes[cells] = own_indexes
    neighbour_cells = grid.find_cells(grid.get_centres(cells)[:, None] + grid.sides)
    neighbours = indexes[neighbour_cells]
    return np.where(neighbours >= 0, neighbours, own_indexes[:, None])


def _predict_probabilities(features: FeatureArray, known_labels: IndexArray, class_count: int) -> FloatArray:
    """Train on the rows whose `known_labels` entry is not -1, and return every row's class probabilities."""
    is_known = known_labels >= 0
    if not is_known.any():
        raise InvalidInputError(_NO_SAMPLES_MESSAGE)
    forest = ExtraTreesClassifier(TREE_COUNT, class_weight="balanced", random_state=0)
    forest.fit(features[is_known], known_labels[is_known])
    probabilities = np.zeros((len(features), class_count + 1))  # an empty class guarantees a runner-up
    probabilities[:, forest.classes_] = forest.predict_proba(features)
    return probabilities


def _compute_margins(probabilities: FloatArray) -> FloatArray:
    """Return the difference between the two highest class probabilities (margin sampling)."""
    ranked = np.partition(probabilities, -2, axis=-1)
    return np.asarray(ranked[..., -1] - ranked[..., -2])


def _select_uncertain(margins: FloatArray) -> IndexArray:
    """Return the indexes of the smallest `margins` below `CONFIDENT_MARGIN`, in ascending order of margin."""
    order = np.argsort(margins, kind="stable")[:MAX_UNCERTAIN_SAMPLES]
    return order[margins[order] < CONFIDENT_MARGIN]
