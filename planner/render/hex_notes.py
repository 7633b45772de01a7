"""Marks the hexes that have a GM's note. A players' map has no notes, and so no markers."""

import numpy as np
from PySide6.QtGui import QPainter

from planner.model.base import FloatArray
from planner.model.map import Map
from planner.model.terrain_layers import HexTerrainLayer
from planner.render.camera import Camera
from planner.render.sprites import draw_sprite, render_note_symbol
from planner.render.theme import Theme

_MIN_HEX_PIXELS = 20
_MIN_MARKER_PIXELS, _MAX_MARKER_PIXELS = 9, 18
_MARKER_OFFSET = 0.3, -0.16  # in hexes: clear of a place's symbol and of the hex number, in either orientation


def find_noted_hex_centres(world: Map) -> FloatArray:
    layer = world.terrain_layer
    if not isinstance(layer, HexTerrainLayer):
        return np.empty((0, 2))
    hexes = np.array([(column, row) for column, row, note in layer.notes if note.strip()], np.intp).reshape(-1, 2)
    return layer.grid.offset_to_centres(*hexes.T)


def paint_note_markers(painter: QPainter, view: Camera, centres: FloatArray, theme: Theme, pixel_ratio: float) -> None:
    if view.zoom < _MIN_HEX_PIXELS or not len(centres):
        return
    size = round(min(max(view.zoom / 3, _MIN_MARKER_PIXELS), _MAX_MARKER_PIXELS))
    sprite, pixels = render_note_symbol(theme, size, pixel_ratio), view.to_screen(centres + _MARKER_OFFSET)
    for x, y in pixels[view.contains_pixels(pixels, size)].tolist():
        draw_sprite(painter, sprite, x, y)
