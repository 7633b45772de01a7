from dataclasses import replace
from itertools import combinations
from typing import get_args

import numpy as np
import pytest
from PySide6.QtCore import QSize
from PySide6.QtGui import QColor

from planner.model.background_image import BackgroundImage
from planner.model.features import LineFeature, LineKind, PlaceKind
from planner.model.hexgrid import HexGrid, Layout
from planner.model.map import Map
from planner.model.terrain import BIOMES, Terrain
from planner.model.terrain_layers import HexTerrainLayer, PolygonTerrainLayer, Region
from planner.render.base_map import BaseMapRenderer
from planner.render.camera import Camera
from planner.render.drawing import create_image, get_pixels
from planner.render.lines import OTHER_LINE_STYLES, RIVER_STYLES
from planner.render.raster import get_rasterizer
from planner.render.sprites import render_place_symbol, render_terrain_symbol
from planner.render.theme import DARK, LIGHT, Style, get_terrain_colour
from tests.support.images import encode_image, render_map_image
from tools.samples import hex_realm, polygon_realm

pytestmark = pytest.mark.usefixtures("qapp")

PLAINS, FOREST, OCEAN = Terrain("plains"), Terrain("forest"), Terrain("ocean")
PATROL_RANGES = dict.fromkeys(get_args(PlaceKind), 15)


def rasterize_layer(layer, view):
    steps = get_rasterizer(layer).rasterize(view)
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value


def build_square(left, top, size):
    return (left, top), (left + size, top), (left + size, top + size), (left, top + size)


def get_rgb_channels(image):
    return get_pixels(image).view(np.uint8).reshape(image.height(), image.width(), 4)[..., 2::-1].astype(int)


def measure_agreement(layer, view):
    """Return the fraction of pixels whose terrain and danger match `sample_terrain`."""
    raster = rasterize_layer(layer, view)
    pixels = np.stack(np.meshgrid(np.arange(view.width), np.arange(view.height)), axis=-1) + 0.5
    tiles, danger = layer.sample_terrain(view.to_map(pixels).reshape(-1, 2))
    return np.mean((raster.tiles.ravel() == tiles) & ((raster.danger.ravel() == danger) | (tiles < 0)))


@pytest.mark.parametrize("layout", get_args(Layout))
@pytest.mark.parametrize(("zoom", "min_agreement"), [(12, 0.9), (40, 0.985)])
def test_hex_raster_matches_point_sampling(layout, zoom, min_agreement):
    rng = np.random.default_rng(1)
    tiles, danger = rng.integers(-1, 3, (9, 11), np.int16), rng.choice([1.0, 2.0], (9, 11))
    layer = HexTerrainLayer(HexGrid(layout, 11, 9, -3, 2), (PLAINS, FOREST, OCEAN), tiles, danger)
    assert measure_agreement(layer, Camera((2, 6), zoom, 161, 140)) > min_agreement


@pytest.mark.parametrize("y_up", [False, True])
@pytest.mark.parametrize("offset", [0, 5e6])
def test_polygons_keep_their_order_and_holes(y_up, offset):
    regions = (
        Region(build_square(offset + 1, 1, 3), None, danger=3),
        Region(build_square(offset, 0, 10), PLAINS),
        Region(build_square(offset + 2, 2, 6), FOREST, holes=(build_square(offset + 3, 3, 2),), danger=2),
        Region(((offset + 6, 0), (offset + 9, 3), (offset + 9, 0), (offset + 6, 3)), OCEAN),  # crosses itself
    )
    assert measure_agreement(PolygonTerrainLayer(regions), Camera((offset + 5, 4), 12, 150, 150, y_up)) > 0.99


def test_north_is_up_when_y_increases_northward():
    layer = PolygonTerrainLayer(
        (Region(build_square(0, 0, 10), PLAINS), Region(((0, 5), (10, 5), (10, 10), (0, 10)), OCEAN))
    )
    pixels = get_rgb_channels(render_map_image(Map(layer, 1, y_up=True), QSize(300, 300)))
    for rows, terrain in ((slice(30, 110), OCEAN), (slice(180, 250), PLAINS)):
        median_colour = np.median(pixels[rows, 30:270], axis=(0, 1))
        assert median_colour == pytest.approx(get_terrain_colour(terrain).getRgb()[:3], abs=6)


def test_no_go_area_is_masked_over_the_underlying_terrain():
    layer = PolygonTerrainLayer(
        (Region(build_square(0, 0, 10), FOREST), Region(build_square(0, 0, 5), Terrain(blocked=True)))
    )
    raster = rasterize_layer(layer, Camera((5, 5), 10, 100, 100))
    assert (raster.tiles == layer.terrains.index(FOREST)).all()
    assert raster.blocked[:50, :50].all() and raster.blocked.sum() == 2500


@pytest.mark.parametrize("sample_module", [hex_realm, polygon_realm])
@pytest.mark.parametrize(("magnification", "ratio"), [(0.3, 1), (1, 1.5), (4, 2)])
def test_tiles_join_without_a_seam(sample_module, magnification, ratio):
    world = sample_module.build_campaign().map
    renderer = BaseMapRenderer(world, Style(patrols=PATROL_RANGES))
    view = Camera(
        world.places[0].point,
        Camera.fit_bounds(world.terrain_layer.bounds, 1000, 800, False).zoom * magnification,
        240,
        160,
    )
    view = view.pan(*(np.round(view.origin, -1) - view.origin))
    full_image = get_rgb_channels(renderer.render(view, ratio))
    halves = np.hstack([get_rgb_channels(renderer.render(view.crop(left, 0, 120, 160), ratio)) for left in (0, 120)])
    assert np.mean(np.abs(full_image - halves).max(-1) > 24) < 0.003


@pytest.mark.parametrize("kind", get_args(LineKind))
@pytest.mark.parametrize("scale", [1, 1000])
def test_every_line_kind_is_visible_at_small_and_large_scales(kind, scale):
    assert kind in (*RIVER_STYLES, *OTHER_LINE_STYLES)
    plain_map = Map(PolygonTerrainLayer((Region(build_square(0, 0, 10), PLAINS),)), scale)
    images = [
        get_rgb_channels(BaseMapRenderer(world, Style()).render(Camera((5, 5), 10, 100, 100)))
        for world in (plain_map, replace(plain_map, lines=(LineFeature(kind, ((1, 5), (9, 5))),)))
    ]
    assert (np.abs(images[0] - images[1])[48:52, 15:85].max((0, 2)) > 12).mean() > 0.4


@pytest.mark.parametrize("theme", [LIGHT, DARK])
def test_every_terrain_and_place_has_a_distinct_symbol(theme):
    terrains = [*map(Terrain, BIOMES), *(Terrain(te=te) for te in range(5))]
    sprites = [render_terrain_symbol(terrain, theme, 24, 1) for terrain in terrains]
    sprites += [render_place_symbol(kind, theme, 24, 1) for kind in (*get_args(PlaceKind), "port")]
    shapes = [get_pixels(sprite) >> 24 for sprite in sprites]
    assert all(shape.any() for shape in shapes)
    assert not any(np.array_equal(first, second) for first, second in combinations(shapes, 2))


@pytest.mark.parametrize(
    "layer",
    [
        PolygonTerrainLayer(()),
        PolygonTerrainLayer((Region(((0, 0), (1, 1), (2, 2)), PLAINS, name="Flat"),)),
        HexTerrainLayer(HexGrid("odd-r", 1, 1), (), np.full((1, 1), -1, np.int16), np.ones((1, 1))),
    ],
)
def test_empty_map_shows_only_the_background(layer):
    image = render_map_image(Map(layer, 1), QSize(200, 150), Style(patrols=PATROL_RANGES))
    assert image.pixelColor(100, 60) == LIGHT.paper


def test_lines_are_clipped_to_the_frame():
    plain_map = Map(PolygonTerrainLayer((Region(build_square(0, 0, 10), PLAINS),)), 1)
    with_road = replace(plain_map, lines=(LineFeature("road", ((-5, 5), (15, 5))),))
    view = Camera((5, 5), 10, 200, 200)
    before, after = (get_rgb_channels(BaseMapRenderer(world, Style()).render(view)) for world in (plain_map, with_road))
    changed_columns = np.flatnonzero((before != after).any(axis=(0, 2)))
    assert (changed_columns.min(), changed_columns.max()) == (50, 149)


@pytest.mark.parametrize("terrain", [FOREST, Terrain(blocked=True), None])
def test_secret_region_is_masked(terrain):
    regions = Region(build_square(0, 0, 10), PLAINS), Region(build_square(0, 0, 5), terrain, danger=2, secret=True)
    secret = rasterize_layer(PolygonTerrainLayer(regions), Camera((5, 5), 10, 100, 100)).secret
    assert secret[:50, :50].all() and secret.sum() == 2500


@pytest.mark.parametrize("tint", [0.35, 1])
def test_only_painted_terrain_tints_a_picture(tint):
    image = create_image(100, 100)
    image.fill(QColor(200, 40, 160))
    picture = BackgroundImage(encode_image(image), 100, 100, tint=tint, background_terrain=PLAINS)
    layer = PolygonTerrainLayer((Region(build_square(0, 0, 100), PLAINS), Region(build_square(0, 0, 40), FOREST)))
    world = Map(layer, 1, picture=picture)
    renderer = BaseMapRenderer(world, Style())
    pixels = get_rgb_channels(renderer.render(Camera((50, 50), 2, 200, 200)))
    assert (pixels[110:190, 10:190] == (200, 40, 160)).all()
    forest_colour = Style().get_terrain_colour(FOREST, world).getRgb()[:3]
    expected = np.multiply(forest_colour, tint) + np.multiply((200, 40, 160), 1 - tint)
    assert np.median(pixels[10:70, 10:70], axis=(0, 1)) == pytest.approx(expected, abs=4 if tint < 1 else 25)
