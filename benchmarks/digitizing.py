"""Terrain classification accuracy on pictures, with five training samples per biome.

The pictures are two third-party maps with their hex keys, and renderings of the sample campaigns.

For each seed, up to five hexes or points of each biome are sampled at random, ambiguous ones included. Only the others
are scored. "Checked" is the score after correcting the ten least certain predictions in turn.
"""

from dataclasses import replace
from time import process_time

import numpy as np
from PySide6.QtCore import QSize
from PySide6.QtGui import QImage

from benchmarks.timing import print_table
from planner.bundled import SAMPLES_DIRECTORY
from planner.digitizing.classifier import TerrainClassifier
from planner.digitizing.georeferencing import create_map_from_picture
from planner.digitizing.grid_detection import find_grid
from planner.digitizing.pixels import PixelPyramid
from planner.io.opening import ImportOptions, open_campaign
from planner.model.background_image import BackgroundImage, TrainingSample
from planner.model.terrain import Terrain
from planner.render.image_pyramid import load_pyramid
from planner.render.theme import Style
from tests.support.images import encode_image, render_background_image

SAMPLES_PER_BIOME, CORRECTION_COUNT = 5, 10


def _sample_biomes(terrain_layer, points):
    """Return the biome at each of `points`; an empty string off the map."""
    biomes = np.array([*(terrain.biome or terrain.label for terrain in terrain_layer.terrains), ""])
    tiles, _ = terrain_layer.sample_terrain(points)
    return biomes[tiles]


def _measure_accuracy(name, image, picture, reference_map, seed_count):
    """Return one table row. `picture` georeferences `image` on `reference_map`."""
    pyramid = load_pyramid(image)
    classifier = TerrainClassifier(PixelPyramid(pyramid.level_pixels), picture, reference_map.grid)
    minimum, maximum = np.reshape(reference_map.terrain_layer.bounds, (2, 2))
    random_points = np.random.default_rng(0).uniform(minimum, maximum, (20_000, 2))
    points = reference_map.grid.get_centres(np.arange(reference_map.grid.size)) if reference_map.grid else random_points
    points = points[_sample_biomes(reference_map.terrain_layer, points) != ""]
    expected = _sample_biomes(reference_map.terrain_layer, points)
    scores = []
    durations = []

    def build_sample(point):
        biome = str(_sample_biomes(reference_map.terrain_layer, [point])[0])
        return TrainingSample(tuple(picture.transform.to_pixels(point)), Terrain(biome) if biome else None)

    def compute_accuracy(prediction, excluded_indexes):
        return np.delete(_sample_biomes(prediction.terrain_layer, points) == expected, excluded_indexes).mean()

    for seed in range(seed_count):
        rng = np.random.default_rng(seed)
        training_indexes = np.concatenate(
            [rng.permutation(np.flatnonzero(expected == biome))[:SAMPLES_PER_BIOME] for biome in np.unique(expected)]
        )
        training_samples = tuple(map(build_sample, points[training_indexes]))
        start = process_time()
        predictions = [classifier.predict(training_samples)]
        durations.append(process_time() - start)
        while len(predictions) <= CORRECTION_COUNT and predictions[-1].uncertain_samples:
            training_samples += (build_sample(picture.transform.to_map(predictions[-1].uncertain_samples[0].pixel)),)
            predictions.append(classifier.predict(training_samples))
        scores.append([compute_accuracy(predictions[index], training_indexes) for index in (0, -1)])
    initial_scores, corrected_scores = np.array(scores).T * 100
    percentages = (
        f"{score:.1f}" for score in (initial_scores.mean(), np.percentile(initial_scores, 10), corrected_scores.mean())
    )
    return name, str(len(set(expected))), str(seed_count), *percentages, np.median(durations) * 1000


def _measure_real_picture(image_path, key_path):
    """Score the picture at `image_path` against its hex key, on the automatically detected grid."""
    image = image_path.read_bytes()
    pyramid = load_pyramid(image)
    world = create_map_from_picture(
        BackgroundImage(image, pyramid.width, pyramid.height), "", find_grid(PixelPyramid(pyramid.level_pixels))
    )
    reference_map = open_campaign([key_path], ImportOptions(scale=6, layout="even-q")).map
    assert world.grid == reference_map.grid, world.grid
    return _measure_accuracy(image_path.name, image, world.picture, reference_map, 40)


def _measure_rendered_picture(name, sample_name, style, seed_count, is_greyscale=False):
    reference_map = open_campaign([SAMPLES_DIRECTORY / f"{sample_name}.overland"], ImportOptions()).map
    image, picture = render_background_image(reference_map, QSize(1700, 1300), style)
    image = encode_image(image.convertToFormat(QImage.Format.Format_Grayscale8) if is_greyscale else image, "jpeg")
    return _measure_accuracy(name, image, replace(picture, printed_hexes=style.grid), reference_map, seed_count)


def print_report(samples_directory):
    headings = ["Picture", "Biomes", "Seeds", "Mean", "Worst in ten", "Checked", "ms to fill in"]
    print_table("Tracing (% with the right biome)", headings, _measure_rows(samples_directory))


def _measure_rows(samples_directory):
    if samples_directory:
        yield _measure_real_picture(samples_directory / "images/kraal.jpg", samples_directory / "hexkey/kraal.csv")
        yield _measure_real_picture(
            samples_directory / "images/scorchedcoast.png", samples_directory / "hexkey/scorchedcoast.csv"
        )
    style = Style(legend=False)
    yield _measure_rendered_picture("Aldermarch, hexes", "aldermarch", style, 10)
    yield _measure_rendered_picture("Aldermarch, hexes, in grey", "aldermarch", style, 10, is_greyscale=True)
    yield _measure_rendered_picture("Sennet Coast, polygons", "sennet-coast", style, 5)
    yield _measure_rendered_picture("Sennet Coast, polygons, in grey", "sennet-coast", style, 5, is_greyscale=True)
