"""Rendered images of maps whose terrain is known."""

import numpy as np
from PySide6.QtCore import QBuffer

from planner.model.background_image import AffineTransform, BackgroundImage
from planner.render.base_map import get_extent
from planner.render.camera import Camera
from planner.render.drawing import create_image, open_painter
from planner.render.still_image import paint_map
from planner.render.theme import Style

DEFAULT_STYLE = Style(legend=False)


def encode_image(image, image_format="png"):
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    assert image.save(buffer, image_format, 75)
    return buffer.data().data()


def render_background_image(world, size, style):
    """Return the rendered image, and a BackgroundImage of it that is aligned with the map."""
    camera = Camera.fit_bounds(world.terrain_layer.bounds, size.width(), size.height(), world.y_up)
    image = create_image(camera.width, camera.height)
    with open_painter(image) as painter:
        paint_map(painter, camera, world, style)
    transform = AffineTransform.from_vectors(camera.pixel_to_point(0, 0), np.diag(np.divide(1, camera.axis_scales)))
    return image, BackgroundImage(encode_image(image), size.width(), size.height(), transform)


def render_map_image(world, size, style=DEFAULT_STYLE, ratio=1):
    """Render the map with a margin."""
    camera = Camera.fit_bounds(get_extent(world), size.width(), size.height(), world.y_up, margin=8)
    image = create_image(size.width(), size.height(), ratio)
    with open_painter(image) as painter:
        paint_map(painter, camera, world, style, ratio=ratio)
    return image
