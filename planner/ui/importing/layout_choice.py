"""Buttons for choosing a hex layout, each with a diagram."""

import numpy as np
from PySide6.QtCore import QPointF, QRectF, QSize, Qt, Signal
from PySide6.QtGui import QIcon, QPixmap
from PySide6.QtWidgets import QHBoxLayout, QToolButton, QWidget

from planner.model.hexgrid import HexGrid, Layout
from planner.model.terrain import Terrain
from planner.render.drawing import build_pen, create_image, open_painter
from planner.render.fonts import UI_FAMILY, get_font
from planner.render.theme import LIGHT

_LABELS: dict[Layout, str] = {
    "even-q": "Even columns\nlow",
    "odd-q": "Odd columns\nlow",
    "even-r": "Even rows\nright",
    "odd-r": "Odd rows\nright",
}
_ICON_SIZE, _HEX_SIZE = 76, 29  # pixels


class LayoutChoice(QWidget):
    changed = Signal()

    def __init__(self) -> None:
        super().__init__()
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        self.buttons: dict[Layout, QToolButton] = {}
        for layout, label in _LABELS.items():
            self.buttons[layout] = button = QToolButton()
            button.setText(label)
            button.setProperty("role", "variant")
            button.setCheckable(True)
            button.setAutoExclusive(True)
            button.setIcon(_create_icon(layout))
            button.setIconSize(QSize(_ICON_SIZE, _ICON_SIZE))
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextUnderIcon)
            button.setMinimumWidth(_ICON_SIZE + 20)
            button.clicked.connect(self.changed)
            row.addWidget(button)

    @property
    def selected_layout(self) -> Layout | None:
        return next((layout for layout, button in self.buttons.items() if button.isChecked()), None)


def _create_icon(layout: Layout) -> QIcon:
    """Draw the top left corner of a map in `layout`, for comparison with the GM's map."""
    grid, image = HexGrid(layout, 2, 2), create_image(_ICON_SIZE, _ICON_SIZE, 2)
    centre = np.reshape(grid.bounds, (2, 2)).mean(0)
    with open_painter(image) as painter:
        painter.setFont(get_font(UI_FAMILY, 9))
        painter.setPen(build_pen(LIGHT.ink, 0.8))
        for cell in range(grid.size):
            x, y = (grid.get_centres(cell) - centre) * _HEX_SIZE + _ICON_SIZE / 2
            painter.setBrush(LIGHT.get_terrain_colour(Terrain("plains")) if cell == 0 else LIGHT.halo)
            painter.drawPolygon([QPointF(x + dx, y + dy) for dx, dy in grid.corners * _HEX_SIZE])
            painter.drawText(
                QRectF(x - _HEX_SIZE, y - _HEX_SIZE, 2 * _HEX_SIZE, 2 * _HEX_SIZE),
                Qt.AlignmentFlag.AlignCenter,
                grid.format_label(cell),
            )
    return QIcon(QPixmap.fromImage(image))
