import numpy as np
import pytest
import shapely

from planner.digitizing.classifier import TerrainClassifier
from planner.digitizing.georeferencing import (
    calibrate_scale,
    create_map_from_picture,
    get_miles_per_pixel,
    overlay_hex_grid,
)
from planner.digitizing.samples import add_sample, apply_prediction, has_manual_edits
from planner.digitizing.vectorization import vectorize_labels
from planner.editing.hexes import paint_hexes
from planner.editing.items import ItemRef
from planner.editing.visibility import set_visibility
from planner.errors import InvalidInputError
from planner.model.background_image import BackgroundImage, TrainingSample
from planner.model.terrain import Terrain
from tests.digitizing.pictures import HEIGHT, LABELS, LAKE, MOUNTAIN_AREAS, SCALE_BAR, WIDTH, render_painted_map
from tests.support.maps import build_box_map

PLAINS, MOUNTAINS, OCEAN = map(Terrain, ("plains", "mountains", "ocean"))
PICTURE = BackgroundImage(b"", WIDTH, HEIGHT)
WORLD = create_map_from_picture(PICTURE, "", None)
SAMPLES = (
    *(TrainingSample(pixel, PLAINS) for pixel in ((250, 40), (400, 520), (40, 450), (760, 330), (300, 180))),
    *(TrainingSample(pixel, MOUNTAINS) for pixel in ((560, 80), (700, 120), (620, 220), (760, 200), (660, 60))),
    *(TrainingSample(pixel, OCEAN) for pixel in ((740, 520), (800, 600))),
)


@pytest.mark.parametrize("mountain_colour", ["#e6dcb4", "#c8b898"], ids=["line art", "tinted"])
def test_lettering_and_scale_bar_are_not_mountains_but_unsampled_terrain_is_kept(qapp, mountain_colour):
    prediction = TerrainClassifier(render_painted_map(mountain_colour), PICTURE, None).predict(SAMPLES)
    world = apply_prediction(WORLD, prediction.terrain_layer)
    annotation_pixels = [(x + offset, y - size / 3) for _, x, y, size in LABELS for offset in range(0, 5 * size, 5)]
    annotation_pixels += [(SCALE_BAR.left() + offset, SCALE_BAR.center().y()) for offset in range(0, 240, 5)]
    assert {*map(world.get_terrain, annotation_pixels)} == {PLAINS}
    centres = [area.center().toTuple() for area in (*MOUNTAIN_AREAS, LAKE)]
    assert [*map(world.get_terrain, centres)] == [MOUNTAINS, MOUNTAINS, OCEAN]


def test_hexes_are_classified_and_manual_edits_survive_reclassification(qapp):
    world = overlay_hex_grid(WORLD, 15)
    classifier = TerrainClassifier(render_painted_map("#c8b898"), world.picture, world.grid)
    world = apply_prediction(world, classifier.predict(SAMPLES).terrain_layer)
    mountain_point = tuple(world.picture.transform.to_map((120, 110)))
    assert (world.get_terrain(mountain_point), has_manual_edits(world)) == (MOUNTAINS, False)
    world = paint_hexes(world, [world.grid.find_cell(mountain_point)], Terrain("swamp"))
    assert apply_prediction(world, classifier.predict(SAMPLES).terrain_layer).get_terrain(mountain_point) == Terrain(
        "swamp"
    )
    with pytest.raises(InvalidInputError, match="no example"):
        classifier.predict(())


def test_gm_only_region_stays_gm_only_after_reclassification():
    layer = build_box_map((".", 0, 0, 40, 30), ("f", 10, 10, 20, 20)).terrain_layer
    world = set_visibility(apply_prediction(WORLD, layer), [ItemRef("regions", 1)], "secret")
    regions = apply_prediction(world, layer).terrain_layer.regions
    assert [region.secret for region in regions if region.terrain == Terrain("forest")] == [True]


def test_new_sample_replaces_one_at_the_same_position():
    world = add_sample(add_sample(add_sample(WORLD, SAMPLES[0]), SAMPLES[1]), TrainingSample((251, 41), OCEAN))
    assert [sample.terrain for sample in world.picture.training_samples] == [PLAINS, OCEAN]


def test_calibrated_scale_is_kept_under_new_hexes():
    world = calibrate_scale(WORLD, (0, 0), (300, 400), 100)
    assert get_miles_per_pixel(world) == get_miles_per_pixel(overlay_hex_grid(world, 8)) == pytest.approx(0.2)
    with pytest.raises(InvalidInputError, match="well apart"):
        calibrate_scale(WORLD, (5, 5), (5, 5), 100)


def test_vectorized_regions_tile_the_raster():
    labels = np.zeros((30, 40), np.intp)
    labels[5:20, 10:30], labels[15:, 25:] = 1, 2
    polygons = [polygon for polygon, _ in vectorize_labels(labels)]
    assert sum(polygon.area for polygon in polygons) == shapely.union_all(polygons).area == 1200


def test_lettering_on_hexes_is_not_classified_as_mountains(qapp):
    world = overlay_hex_grid(WORLD, 10)
    classifier = TerrainClassifier(render_painted_map("#c8b898"), world.picture, world.grid)
    world = apply_prediction(world, classifier.predict(SAMPLES).terrain_layer)

    def get_terrains(pixels):
        return {world.get_terrain(tuple(point)) for point in world.picture.transform.to_map(pixels)}

    pixels = [(x + offset, y - size / 3) for _, x, y, size in LABELS for offset in range(0, 5 * size, 5)]
    assert get_terrains(pixels) == {PLAINS}
    assert get_terrains([area.center().toTuple() for area in MOUNTAIN_AREAS]) == {MOUNTAINS}
