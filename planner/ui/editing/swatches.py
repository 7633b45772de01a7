"""Icons and short descriptions of terrains, lines and places."""

from collections.abc import Iterable
from dataclasses import replace

from PySide6.QtCore import QLineF, QRectF
from PySide6.QtGui import QIcon, QImage, QPixmap
from PySide6.QtWidgets import QWidget

from planner.model.terrain import BIOMES, Terrain
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.lines import build_line_pens
from planner.render.sprites import draw_sprite, render_place_symbol, render_terrain_symbol
from planner.render.theme import DARK, LIGHT, Theme, with_opacity
from planner.ui.document import Document
from planner.ui.widgets import ValueComboBox


def get_widget_theme(widget: QWidget) -> Theme:
    return DARK if widget.palette().window().color().lightness() < 128 else LIGHT


def format_terrain_title(terrain: Terrain) -> str:
    return terrain.label[0].upper() + terrain.label[1:]


def describe_terrain(terrain: Terrain, document: Document) -> str:
    """Describe `terrain` under the campaign's rules, in the current trip's season."""
    if terrain.blocked or terrain.is_water:
        return f"{format_terrain_title(terrain)}: {'no route enters it' if terrain.blocked else 'closed to walkers'}"
    season = document.season
    te = document.rules.get_te(terrain, season)
    season_text = f" in {season}" if terrain.te is None and terrain.biome and BIOMES[terrain.biome].seasons else ""
    return f"{format_terrain_title(terrain)}: TE{te}{season_text}, {replace(terrain, te=te).get_ground(season)} ground"


def create_terrain_icon(terrain: Terrain | None, widget: QWidget, size: int) -> QIcon:
    theme = get_widget_theme(widget)
    pixel_ratio = widget.devicePixelRatioF()
    image = create_image(size, size, pixel_ratio)
    with open_painter(image) as painter:
        painter.setPen(build_pen(with_opacity(theme.ink, 0.3), 1))
        painter.setBrush(theme.get_terrain_colour(terrain) if terrain else theme.paper)
        painter.drawRoundedRect(QRectF(0.5, 0.5, size - 1, size - 1), 4, 4)
        if terrain:
            draw_sprite(painter, render_terrain_symbol(terrain, theme, size - 2, pixel_ratio), size / 2, size / 2)
    return _to_icon(image)


def populate_terrain_choice(combo_box: ValueComboBox, terrains: Iterable[Terrain], selected: Terrain) -> None:
    options = dict.fromkeys([*terrains, selected])
    combo_box.set_options((format_terrain_title(terrain), terrain) for terrain in options)
    if combo_box.itemIcon(0).isNull():  # unchanged options keep their icons
        for row, terrain in enumerate(options):
            combo_box.setItemIcon(row, create_terrain_icon(terrain, combo_box, 16))
    combo_box.set_value(selected)


def create_line_icon(kind: str, widget: QWidget, size: int) -> QIcon:
    image = create_image(size, size, widget.devicePixelRatioF())
    with open_painter(image) as painter:
        for line_pen in build_line_pens(kind, get_widget_theme(widget)):
            painter.setPen(line_pen)
            painter.drawLine(QLineF(3, size - 3, size - 3, 3))
    return _to_icon(image)


def create_place_icon(kind: str, widget: QWidget, size: int) -> QIcon:
    return _to_icon(render_place_symbol(kind, get_widget_theme(widget), size, widget.devicePixelRatioF()))


def _to_icon(image: QImage) -> QIcon:
    icon = QIcon(QPixmap.fromImage(image))
    icon.addPixmap(QPixmap.fromImage(image), QIcon.Mode.Selected)  # prevents Qt from tinting the selected icon
    return icon
