"""The key under the map: the marks of the route that is shown, then the map's least obvious symbols."""

from PySide6.QtCore import QPointF, Qt, QTimer
from PySide6.QtGui import QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from planner.render.fonts import UI_FAMILY, get_font
from planner.render.legend import ROW_HEIGHT, SYMBOL_WIDTH, LegendEntry, list_obscure_entries, list_route_entries
from planner.ui.workspace import Workspace

_MARGIN_X, _MARGIN_Y, _ENTRY_GAP = 12, 3, 12  # pixels
_ROW_COUNT = 2
_UPDATE_DELAY_MS = 100


class MapKey(QWidget):
    """It keeps its height while it is empty, so that the map does not move when a route appears."""

    def __init__(self, workspace: Workspace) -> None:
        super().__init__(accessibleName="Key to the map")
        self.setFixedHeight(_ROW_COUNT * (ROW_HEIGHT + _MARGIN_Y) + _MARGIN_Y)
        self.setAttribute(Qt.WidgetAttribute.WA_OpaquePaintEvent)
        self._document, self._canvas, self._controller = (
            workspace.document,
            workspace.canvas,
            workspace.canvas_controller,
        )
        self._symbol_entries: list[LegendEntry] = []
        self._symbol_inputs: object = None  # from which `_symbol_entries` were listed
        # Deferred, so that dragging and zooming do not repaint the key in every frame.
        self._update_timer = QTimer(self, singleShot=True, interval=_UPDATE_DELAY_MS)
        self._update_timer.timeout.connect(self.update)
        for signal in (
            workspace.document.changed,
            workspace.plan_controller.summary_changed,
            workspace.tools.changed,
            self._controller.style_changed,
            self._canvas.view_changed,
        ):
            signal.connect(self._update_timer.start)

    def list_route_entries(self) -> list[LegendEntry]:
        marks, theme = self._canvas.route, self._controller.style.theme
        return list_route_entries(marks, theme, self.devicePixelRatioF(), self._canvas.view) if marks else []

    def list_symbol_entries(self) -> list[LegendEntry]:
        inputs = self._document.map, self._controller.style, self.devicePixelRatioF()
        if inputs != self._symbol_inputs:
            self._symbol_entries, self._symbol_inputs = list_obscure_entries(*inputs), inputs
        return self._symbol_entries

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.fillRect(self.rect(), self.palette().base())
            painter.fillRect(0, 0, self.width(), 1, self.palette().mid())
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setFont(get_font(UI_FAMILY, 12))
            self._paint_entries(painter, [*self.list_route_entries(), *self.list_symbol_entries()])

    def _paint_entries(self, painter: QPainter, entries: list[LegendEntry]) -> None:
        """Paint as many of `entries` as fit, wrapped like words."""
        left, row = _MARGIN_X, 0
        for entry in entries:
            width = SYMBOL_WIDTH + painter.fontMetrics().horizontalAdvance(entry.name)
            if left + width > self.width():
                left, row = _MARGIN_X, row + 1
            if row == _ROW_COUNT:
                return
            painter.resetTransform()
            painter.translate(left, _MARGIN_Y + row * (ROW_HEIGHT + _MARGIN_Y))
            entry.paint_symbol(painter)
            painter.setPen(self.palette().text().color())
            painter.drawText(QPointF(SYMBOL_WIDTH, 13), entry.name)
            left += width + _ENTRY_GAP
