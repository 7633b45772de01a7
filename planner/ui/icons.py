"""Icons drawn from the bundled Material Design Icons font, in the application palette's text colour."""

import json
from functools import cache

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtGui import QGuiApplication, QIcon, QIconEngine, QPainter, QPalette, QPixmap

from planner.bundled import RESOURCES_DIRECTORY
from planner.render.drawing import open_painter
from planner.render.fonts import get_font

_FONT_FAMILY = "Material Design Icons"
_GLYPH_SCALE = 0.875  # of the icon's height


@cache
def get_icon(name: str) -> QIcon:
    """Return the Material Design icon `name`. It follows a change of theme."""
    return QIcon(_GlyphIconEngine(chr(_load_code_points()[name])))


@cache
def _load_code_points() -> dict[str, int]:
    code_points: dict[str, int] = json.loads((RESOURCES_DIRECTORY / "fonts" / "MaterialDesignIcons.json").read_bytes())
    return code_points


class _GlyphIconEngine(QIconEngine):
    """Qt's own engine for icon fonts shrinks flat glyphs, and importing QtAwesome takes a seventh of the start-up."""

    def __init__(self, glyph: str) -> None:
        super().__init__()
        self._glyph = glyph

    def clone(self) -> QIconEngine:
        return _GlyphIconEngine(self._glyph)

    def paint(self, painter: QPainter, rect: QRect, mode: QIcon.Mode, state: QIcon.State) -> None:
        group = QPalette.ColorGroup.Disabled if mode is QIcon.Mode.Disabled else QPalette.ColorGroup.Active
        painter.save()
        painter.setPen(QGuiApplication.palette().color(group, QPalette.ColorRole.Text))
        painter.setFont(get_font(_FONT_FAMILY, max(1, round(rect.height() * _GLYPH_SCALE))))
        painter.drawText(rect, Qt.AlignmentFlag.AlignCenter, self._glyph)
        painter.restore()

    def pixmap(self, size: QSize, mode: QIcon.Mode, state: QIcon.State) -> QPixmap:
        pixmap = QPixmap(size)
        pixmap.fill(Qt.GlobalColor.transparent)
        with open_painter(pixmap) as painter:
            self.paint(painter, pixmap.rect(), mode, state)
        return pixmap
