"""List items that show a description beneath their text."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QPainter
from PySide6.QtWidgets import QStyle, QStyledItemDelegate, QStyleOptionViewItem

from planner.render.theme import with_opacity
from planner.ui.text_table import Index

DESCRIPTION_ROLE = Qt.ItemDataRole.AccessibleDescriptionRole

_MARGIN_X, _MARGIN_Y = 8, 3  # pixels


class DescribedItemDelegate(QStyledItemDelegate):
    """Paints an item's text above its `DESCRIPTION_ROLE` text."""

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        metrics = option.fontMetrics
        width = max(metrics.horizontalAdvance(text) for text in _get_lines(index))
        return QSize(width + 2 * _MARGIN_X + 4, 2 * (metrics.height() + _MARGIN_Y))

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        palette, metrics = option.palette, option.fontMetrics
        painter.fillRect(option.rect, palette.base())
        if option.state & (QStyle.StateFlag.State_Selected | QStyle.StateFlag.State_MouseOver):
            painter.fillRect(option.rect, with_opacity(palette.accent().color(), 0.16))
        rect = option.rect.adjusted(_MARGIN_X, _MARGIN_Y, -_MARGIN_X, 0)
        for text, brush in zip(_get_lines(index), (palette.text(), palette.placeholderText()), strict=True):
            painter.setPen(brush.color())
            elided_text = metrics.elidedText(text, Qt.TextElideMode.ElideRight, rect.width())
            painter.drawText(rect, Qt.AlignmentFlag.AlignLeft, elided_text)
            rect.translate(0, metrics.height())


def _get_lines(index: Index) -> tuple[str, str]:
    return index.data() or "", index.data(DESCRIPTION_ROLE) or ""
