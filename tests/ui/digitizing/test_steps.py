"""Digitizing pictures that the program has rendered, whose terrain is therefore known."""

from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QSize, Qt
from PySide6.QtWidgets import QApplication

from planner.io.campaign_file import load_campaign, save_campaign
from planner.model.terrain import Terrain
from planner.render.theme import Style
from tests.support.images import encode_image, render_background_image
from tests.support.maps import build_box_map
from tests.support.random_maps import generate_hex_map

PLAIN_STYLE = Style(legend=False, scale_bar=False, numbers=False)


@pytest.fixture
def open_rendered_map(driver, tmp_path):
    """Return a function that opens a picture of a map, and returns a converter from its points to the new map's."""

    def open_picture(world, style=PLAIN_STYLE, stretch=1):
        image, picture = render_background_image(world, QSize(800, 700), style)
        (path := tmp_path / "realm.png").write_bytes(encode_image(image.scaled(round(800 * stretch), 700)))
        driver.workspace.files.open([path])
        driver.qtbot.waitUntil(lambda: driver.document.map.picture is not None, timeout=30_000)
        return lambda point: tuple(
            driver.document.map.picture.transform.to_map(picture.transform.to_pixels(point) * (stretch, 1)).tolist()
        )

    return open_picture


def label_and_classify(driver, samples):
    for terrain, points in samples.items():
        driver.select_terrain(driver.panel.step.palette, terrain)
        for point in points:
            driver.click(point)
    driver.click_button(driver.panel.next_button)
    driver.qtbot.waitUntil(lambda: driver.panel.controller.uncertain_samples is not None, timeout=60_000)


@pytest.mark.parametrize(("layout", "stretch"), [("odd-q", 1), ("even-r", 1.15)])
def test_printed_hexes_are_detected_classified_corrected_and_saved(
    driver, open_rendered_map, layout, stretch, tmp_path
):
    source = generate_hex_map(196, layout=layout, clump=2)
    to_new_map = open_rendered_map(source, stretch=stretch)
    centres = [*map(source.grid.get_centre, range(source.grid.size))]
    new_centres = [*map(to_new_map, centres)]
    assert np.abs(driver.document.map.geometry.snap_points(new_centres) - new_centres).max() < 0.05
    driver.click_button(driver.panel.next_button)
    driver.replace_text(driver.find_widget("hex_size"), "8\r")
    driver.select_tool("picture")
    label_and_classify(
        driver,
        {
            terrain: [to_new_map(centre) for centre in centres if source.get_terrain(centre) == terrain][::5]
            for terrain in source.terrain_layer.terrains
        },
    )
    world = driver.document.map
    assert np.mean([world.get_terrain(to_new_map(centre)) == source.get_terrain(centre) for centre in centres]) > 0.95
    assert world.scale == 8

    driver.click(to_new_map(centres[90]))
    menu = QApplication.activePopupWidget()
    driver.qtbot.mouseClick(menu, Qt.MouseButton.LeftButton, pos=menu.actionGeometry(menu.actions()[-1]).center())
    driver.qtbot.waitUntil(lambda: driver.document.map.get_terrain(to_new_map(centres[90])) is None, timeout=60_000)

    save_campaign(driver.document.campaign, tmp_path / "traced.overland")
    reloaded = load_campaign(tmp_path / "traced.overland").map
    assert (reloaded.grid, reloaded.picture.transform) == (world.grid, world.picture.transform)
    assert reloaded.picture.image == (tmp_path / "realm.png").read_bytes()


def test_grid_is_fitted_to_clicked_hex_centres(driver, open_rendered_map):
    source = generate_hex_map(196, clump=2)
    to_new_map = open_rendered_map(
        replace(source, terrain_layer=replace(source.terrain_layer, tiles=np.full_like(source.terrain_layer.tiles, 3))),
        replace(PLAIN_STYLE, grid=False, symbols=False),
        1.2,
    )
    driver.click_button(driver.panel.tabs[0])
    driver.qtbot.keyClick(driver.find_widget("printed"), Qt.Key.Key_Space)
    for label in ("0505", "0506", "0606", "1212"):
        driver.click(to_new_map(source.resolve_point(label)))
        driver.qtbot.waitUntil(lambda: not driver.panel.controller.runner.is_busy, timeout=30_000)
    start, end = (to_new_map(source.resolve_point(label)) for label in ("0202", "0210"))
    assert driver.document.map.grid.flat_topped
    assert np.subtract(end, start) == pytest.approx((0, 8), abs=0.1)


def test_gridless_picture_is_calibrated_classified_and_routed(driver, open_rendered_map):
    to_new_map = open_rendered_map(build_box_map((".", 0, 0, 80, 70), ("f", 30, 0, 50, 70)))
    assert not driver.panel.next_button.isEnabled()
    driver.click(to_new_map((10, 35)))
    driver.click(to_new_map((70, 35)))
    driver.replace_text(driver.find_widget("apart"), "60\r")
    driver.select_tool("picture")
    plains, forest = [(10, 10), (20, 40), (60, 20), (70, 60), (15, 60)], [(40, y) for y in range(10, 60, 10)]
    label_and_classify(driver, {Terrain("plains"): map(to_new_map, plains), Terrain("forest"): map(to_new_map, forest)})
    driver.click_button(driver.panel.next_button)
    driver.click(to_new_map((10, 35)))
    driver.click(to_new_map((70, 35)))
    assert driver.itinerary.travel_hours == pytest.approx(40 / 2 + 20 / 1, rel=0.04)


def test_invalid_image_error_names_the_file(driver, tmp_path):
    (tmp_path / "realm.png").write_text("not a picture")
    driver.workspace.files.open([tmp_path / "realm.png"])
    driver.qtbot.waitUntil(lambda: "Cannot open realm.png" in driver.banner_text)
