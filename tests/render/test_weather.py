from itertools import product

from PySide6.QtCore import QRectF

from planner.render.camera import Camera
from planner.render.drawing import create_image, get_pixels, open_painter
from planner.render.theme import Style
from planner.render.weather import WeatherGrid, paint_weather
from planner.ui.play.weather_layer import get_sky_icons


def test_weather_is_painted_only_inside_the_map(qapp):
    grid = WeatherGrid(QRectF(0, 0, 300, 300), 2, 2, dict.fromkeys(product(range(2), repeat=2), "storm"))
    image = create_image(400, 400)
    with open_painter(image) as painter:
        paint_weather(painter, Camera((150, 150), 1, 400, 400, False), grid, get_sky_icons(), Style().theme)
    is_painted = get_pixels(image) != 0
    assert is_painted.sum() == is_painted[49:351, 49:351].sum() > 0
