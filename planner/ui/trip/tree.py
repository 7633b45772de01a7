"""The itinerary as a tree: steps expand into days, and days into hours.

Items store no text. A row is formatted and word-wrapped only when it is scrolled into view, so a long trip costs little
more to display than a short one.
"""

from collections.abc import Iterator
from typing import NamedTuple

from PySide6.QtCore import QEvent, QModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QFont, QFontMetrics, QMouseEvent, QPainter, QResizeEvent, QTextOption
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
)

from planner.render.route_markers import render_marker
from planner.render.sprites import draw_sprite
from planner.render.theme import with_opacity
from planner.ui.canvas_controller import CanvasController
from planner.ui.text_table import Index
from planner.ui.trip.rows import ItineraryRows, RowKey, RowText
from planner.ui.widgets import set_properties

_LEFT, _RIGHT = Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight
_PADDING_X, _PADDING_Y, _INDENT, _ARROW_SIZE = 8, 4, 10, 12  # pixels
_STEP_MARKER_SIZE = 18
_WIDEST_CELL = "0,000.0 km"


class _RowItem(QTreeWidgetItem):
    def __init__(self, key: RowKey, path: tuple[int, ...]) -> None:
        """`path` holds the row index at each level of the tree."""
        super().__init__()
        self.key, self.path = key, path
        if key.kind != "hour":
            self.setChildIndicatorPolicy(QTreeWidgetItem.ChildIndicatorPolicy.ShowIndicator)


class _TextBlock(NamedTuple):
    text: str
    rect: QRect  # relative to the row
    font: QFont
    colour: QColor
    alignment: Qt.AlignmentFlag


class ItineraryTree(QTreeWidget):
    selection_changed = Signal()  # the selection or the itinerary changed

    def __init__(self, canvas_controller: CanvasController) -> None:
        super().__init__()
        set_properties(self, objectName="days", indentation=0, mouseTracking=True, accessibleName="Itinerary")
        self.setExpandsOnDoubleClick(False)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.setVerticalScrollMode(QTreeWidget.ScrollMode.ScrollPerItem)  # scrolling per pixel measures every row
        self.setItemDelegate(_RowHeightDelegate(self))
        self._build_header()
        self.rows: ItineraryRows | None = None
        self.hovered_index: int | None = None  # of the itinerary entry under the pointer on the map or the chart
        self._canvas_controller = canvas_controller
        self._hovered_key: RowKey | None = None
        self._shows_steps = True
        self._expanded_paths: dict[bool, set[tuple[int, ...]]] = {True: set(), False: {(0,)}}  # by `_shows_steps`
        self.itemExpanded.connect(self._on_expanded)
        self.itemCollapsed.connect(lambda item: self._expanded_paths[self._shows_steps].discard(item.path))
        self.itemClicked.connect(lambda item: item.setExpanded(not item.isExpanded()))
        self.itemSelectionChanged.connect(self._on_selection_changed)
        canvas_controller.entry_hovered.connect(self._on_entry_hovered)

    def set_rows(self, rows: ItineraryRows | None, *, shows_steps: bool) -> None:
        """Show `rows` with steps at the top level, or else days."""
        scroll_position = self.verticalScrollBar().value() if shows_steps == self._shows_steps else 0
        self.setCurrentIndex(QModelIndex())
        self.clear()
        self.rows, self._shows_steps, self.hovered_index = rows, shows_steps, None
        self.headerItem().setText(
            0, "Step (click to show each day)" if shows_steps else "Day and hour (click for details)"
        )
        if rows:
            self._add_children(self.invisibleRootItem(), rows.list_steps() if shows_steps else rows.list_days(), ())
        if scroll_position:
            self.executeDelayedItemsLayout()
            self.verticalScrollBar().setValue(scroll_position)
        self.selection_changed.emit()

    def get_key(self, index: Index) -> RowKey | None:
        item = self.itemFromIndex(index)
        return item.key if isinstance(item, _RowItem) else None

    def format_row(self, index: Index) -> RowText | None:
        key = self.get_key(index)
        return self.rows.format_row(key) if self.rows and key else None

    def reveal_entry(self, entry_index: int) -> None:
        """Expand the rows that contain itinerary entry `entry_index`, and select its own."""
        item = self.invisibleRootItem()
        while child := next((child for child in _get_children(item) if entry_index in child.key.entries), None):
            item = child
            item.setExpanded(True)
        self.setCurrentItem(item)

    def compute_row_height(self, index: Index) -> int:
        return max((block.rect.bottom() for block in self._lay_out_row(index)), default=0) + _PADDING_Y + 2

    def drawRow(self, painter: QPainter, options: QStyleOptionViewItem, index: Index) -> None:
        if not (key := self.get_key(index)):
            return
        rect, theme = QRect(options.rect), self._canvas_controller.style.theme
        rect.setWidth(self.viewport().width())
        painter.fillRect(rect, self.palette().window() if key.kind == "day" else self.palette().base())
        is_expanded = self.isExpanded(index)
        if self.selectionModel().isSelected(index):
            painter.fillRect(rect, with_opacity(theme.accent, 0.12))
        elif key == self._hovered_key or (self.hovered_index in key.entries and not is_expanded):
            painter.fillRect(rect, with_opacity(theme.highlight, 0.25))
        painter.fillRect(rect.adjusted(0, rect.height() - 1, 0, 0), with_opacity(theme.ink, 0.1))
        painter.save()
        for block in self._lay_out_row(index):
            painter.setFont(block.font)
            painter.setPen(block.colour)
            painter.drawText(block.rect.translated(rect.topLeft()).toRectF(), block.text, QTextOption(block.alignment))
        painter.restore()
        if key.kind == "step":  # the same marker as on the map
            marker = render_marker("step", str(key.number + 1), theme, self.devicePixelRatioF(), _STEP_MARKER_SIZE)
            x = self._get_row_left(index) + _ARROW_SIZE + 2 + _STEP_MARKER_SIZE / 2
            draw_sprite(painter, marker, x, rect.top() + _PADDING_Y + self.fontMetrics().height() / 2)
        if key.kind != "hour":
            arrow, element = QStyleOptionViewItem(options), QStyle.PrimitiveElement
            top = rect.top() + _PADDING_Y + (self.fontMetrics().height() - _ARROW_SIZE) // 2
            arrow.rect = QRect(self._get_row_left(index), top, _ARROW_SIZE, _ARROW_SIZE)
            self.style().drawPrimitive(
                element.PE_IndicatorArrowDown if is_expanded else element.PE_IndicatorArrowRight, arrow, painter
            )

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        if event.size().width() != event.oldSize().width():
            self.scheduleDelayedItemsLayout()  # the text wraps differently

    def mouseMoveEvent(self, event: QMouseEvent) -> None:
        super().mouseMoveEvent(event)
        self._set_hovered_key(self.get_key(self.indexAt(event.position().toPoint())))

    def leaveEvent(self, event: QEvent) -> None:
        self._set_hovered_key(None)

    def _build_header(self) -> None:
        self.setHeaderLabels(["", "Distance", "So far"])
        header = self.header()
        header.setStretchLastSection(False)
        header.setSectionsMovable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        header.setSectionResizeMode(0, QHeaderView.ResizeMode.Stretch)
        for column in (1, 2):
            header.resizeSection(column, self.fontMetrics().horizontalAdvance(_WIDEST_CELL) + 2)
            self.headerItem().setTextAlignment(column, _RIGHT | Qt.AlignmentFlag.AlignVCenter)

    def _add_children(self, parent: QTreeWidgetItem, keys: list[RowKey], path: tuple[int, ...]) -> None:
        items = [_RowItem(key, (*path, row)) for row, key in enumerate(keys)]
        parent.addChildren(items)
        for item in items:
            is_only_day_of_step = len(items) == 1 and item.key.kind == "day"
            if is_only_day_of_step or item.path in self._expanded_paths[self._shows_steps]:
                self._populate_item(item)
                item.setExpanded(True)

    def _populate_item(self, item: _RowItem) -> None:
        if self.rows and not item.childCount():
            self._add_children(item, self.rows.list_children(item.key), item.path)

    def _on_expanded(self, item: _RowItem) -> None:
        self._expanded_paths[self._shows_steps].add(item.path)
        self._populate_item(item)

    def _get_row_left(self, index: Index) -> int:
        item = self.itemFromIndex(index)
        return _PADDING_X + _INDENT * (len(item.path) - 1 if isinstance(item, _RowItem) else 0)

    def _lay_out_row(self, index: Index) -> Iterator[_TextBlock]:
        """Yield the row's texts. The title wraps in the first column; the lines below it span every column."""
        if not (key := self.get_key(index)) or not (text := self.format_row(index)):
            return
        theme, font, bold_font = self._canvas_controller.style.theme, self.font(), self.font()
        bold_font.setBold(True)
        metrics, muted = self.fontMetrics(), self.palette().placeholderText().color()
        left, right = self._get_row_left(index), self.viewport().width() - _PADDING_X
        distance_right = right - self.columnWidth(2)

        def create_block(
            content: str, x: int, y: int, x_limit: int, block_font: QFont, colour: QColor, alignment: Qt.AlignmentFlag
        ) -> _TextBlock:
            width = max(x_limit - x, 1)
            bounds = QFontMetrics(block_font).boundingRect(0, 0, width, 0, Qt.TextFlag.TextWordWrap, content)
            return _TextBlock(content, QRect(x, y, width, bounds.height()), block_font, colour, alignment)

        if key.kind != "hour":
            left += _ARROW_SIZE + 3
        details_left = left = left + (_INDENT if key.kind == "hour" else 0)
        if key.kind == "step":
            details_left = left = left + _STEP_MARKER_SIZE + 6
        elif text.marker:
            yield create_block(text.marker, left, _PADDING_Y, right, font, theme.ink, _LEFT)
            left += metrics.horizontalAdvance("00:00–00:00") + 8
        yield create_block(text.distance, 0, _PADDING_Y, distance_right, font, theme.ink, _RIGHT)
        yield create_block(text.total_distance, 0, _PADDING_Y, right, font, theme.ink, _RIGHT)
        title_right = distance_right - metrics.horizontalAdvance(text.distance) - _PADDING_X
        title_font = font if key.kind == "hour" else bold_font
        yield (block := create_block(text.title, left, _PADDING_Y, title_right, title_font, theme.ink, _LEFT))
        for line, colour in ((text.details, muted), (text.events, theme.accent)):
            if line:
                yield (block := create_block(line, details_left, block.rect.bottom() + 2, right, font, colour, _LEFT))

    def _set_hovered_key(self, key: RowKey | None) -> None:
        self._hovered_key = key
        highlighted_key = key or self.get_key(self.currentIndex())
        self._canvas_controller.highlight_entries(highlighted_key.entries if highlighted_key else None)
        self.viewport().update()

    def _on_selection_changed(self) -> None:
        self._set_hovered_key(None)
        self.selection_changed.emit()

    def _on_entry_hovered(self, entry_index: int | None) -> None:
        if entry_index != self.hovered_index:
            self.hovered_index = entry_index
            self.viewport().update()


def _get_children(item: QTreeWidgetItem) -> Iterator[_RowItem]:
    return (child for child in map(item.child, range(item.childCount())) if isinstance(child, _RowItem))


class _RowHeightDelegate(QStyledItemDelegate):
    def __init__(self, tree: ItineraryTree) -> None:
        super().__init__(tree)
        self._tree = tree

    def sizeHint(self, option: QStyleOptionViewItem, index: Index) -> QSize:
        return QSize(0, self._tree.compute_row_height(index) if index.column() == 0 else 0)
