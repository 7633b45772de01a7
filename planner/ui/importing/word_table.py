"""The table of a map's terrain words, each with its count and its terrain class."""

from collections.abc import Sequence
from functools import cache

from PySide6.QtCore import QModelIndex, QPersistentModelIndex, QRect, QSize, Qt, Signal
from PySide6.QtGui import QColor, QIcon, QPainter, QPixmap
from PySide6.QtWidgets import (
    QAbstractItemView,
    QComboBox,
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTreeWidget,
    QTreeWidgetItem,
    QWidget,
)

from planner.io.importers.building import TerrainWord
from planner.io.importers.vocabulary import NO_GO, OFF_MAP, TERRAIN_CLASSES, create_terrain
from planner.model.terrain import BIOMES
from planner.render.drawing import create_image, open_painter
from planner.render.sprites import draw_sprite, render_terrain_symbol
from planner.render.theme import LIGHT

WORD_COLUMN, COUNT_COLUMN, CLASS_COLUMN = range(3)
WARNING_COLOUR = QColor("#d9642c")  # legible on light and on dark
_SWATCH_SIZE = 18
_CLASS_ROLE = Qt.ItemDataRole.UserRole


class WordTable(QTreeWidget):
    class_selected = Signal(str, str)  # a word and its terrain class

    def __init__(self) -> None:
        super().__init__()
        self.setAccessibleName("Terrain words")
        self.setHeaderLabels(["The file says", "Count   ", "Read as"])
        self.setRootIsDecorated(False)
        self.setUniformRowHeights(True)
        self.setAlternatingRowColors(True)
        self.setEditTriggers(QAbstractItemView.EditTrigger.NoEditTriggers)
        self.setItemDelegate(_TerrainClassDelegate(self))
        self.header().setStretchLastSection(False)
        self.header().setSectionResizeMode(WORD_COLUMN, QHeaderView.ResizeMode.Stretch)
        self.setColumnWidth(COUNT_COLUMN, 70)
        self.setColumnWidth(CLASS_COLUMN, 175)
        self.headerItem().setTextAlignment(COUNT_COLUMN, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
        self.itemClicked.connect(self._open_editor)
        self.itemActivated.connect(self._open_editor)
        self._row_order: dict[str, int] = {}

    def set_words(self, words: Sequence[TerrainWord]) -> None:
        """Show `words`. Unknown words are listed first, and rows keep their order on later calls."""
        for word in sorted(words, key=lambda word: word.terrain_class is not None):
            self._row_order.setdefault(word.text, len(self._row_order))
        while self.topLevelItemCount() > len(words):
            self.takeTopLevelItem(len(words))
        for row, word in enumerate(sorted(words, key=lambda word: self._row_order[word.text])):
            item = self.topLevelItem(row) or QTreeWidgetItem(self)
            item.setFlags(item.flags() | Qt.ItemFlag.ItemIsEditable)
            item.setText(WORD_COLUMN, word.text)
            item.setText(COUNT_COLUMN, f"{word.count:,}   ")
            item.setTextAlignment(COUNT_COLUMN, Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter)
            item.setText(CLASS_COLUMN, _format_class(word.terrain_class) if word.terrain_class else "Choose…")
            item.setIcon(CLASS_COLUMN, _get_swatch(word.terrain_class))
            item.setData(CLASS_COLUMN, _CLASS_ROLE, word.terrain_class)
            for column in (WORD_COLUMN, CLASS_COLUMN):
                item.setData(column, Qt.ItemDataRole.ForegroundRole, None if word.terrain_class else WARNING_COLOUR)

    def _open_editor(self, item: QTreeWidgetItem) -> None:
        self.editItem(item, CLASS_COLUMN)
        if isinstance(combo_box := self.indexWidget(self.indexFromItem(item, CLASS_COLUMN)), QComboBox):
            combo_box.showPopup()


class _TerrainClassDelegate(QStyledItemDelegate):
    def __init__(self, table: WordTable) -> None:
        super().__init__(table)
        self._table = table

    def createEditor(
        self, parent: QWidget, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> QWidget:
        combo_box = create_terrain_class_combo_box(parent)
        combo_box.setCurrentIndex(combo_box.findData(index.data(_CLASS_ROLE)))
        word = index.sibling(index.row(), WORD_COLUMN).data()

        def on_activated() -> None:
            self._table.class_selected.emit(word, combo_box.currentData())
            self.closeEditor.emit(combo_box)

        combo_box.activated.connect(on_activated)
        return combo_box

    def setEditorData(self, *unused: object) -> None:
        """The choice goes to the dialog, which fills the table again."""

    def setModelData(self, *unused: object) -> None:
        pass

    def paint(
        self, painter: QPainter, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex
    ) -> None:
        super().paint(painter, option, index)
        if index.column() == CLASS_COLUMN:
            arrow = QStyleOptionViewItem(option)
            arrow.rect = QRect(option.rect.right() - 14, option.rect.center().y() - 4, 9, 9)
            self._table.style().drawPrimitive(QStyle.PrimitiveElement.PE_IndicatorArrowDown, arrow, painter)

    def sizeHint(self, option: QStyleOptionViewItem, index: QModelIndex | QPersistentModelIndex) -> QSize:
        return super().sizeHint(option, index).expandedTo(QSize(0, _SWATCH_SIZE + 7))


def create_terrain_class_combo_box(parent: QWidget) -> QComboBox:
    """Return a combo box whose item data are the terrain classes."""
    combo_box = QComboBox(parent, maxVisibleItems=18, placeholderText="Choose…")
    combo_box.setStyleSheet("combobox-popup: 0")  # a list that scrolls, not one as tall as the screen
    for terrain_class in (*sorted(BIOMES), *TERRAIN_CLASSES[len(BIOMES) :]):
        combo_box.addItem(_get_swatch(terrain_class), _format_class(terrain_class), terrain_class)
    return combo_box


def _format_class(terrain_class: str) -> str:
    return {NO_GO: "no-go area", OFF_MAP: "off the map"}.get(terrain_class, terrain_class)


@cache
def _get_swatch(terrain_class: str | None) -> QIcon:
    image = create_image(_SWATCH_SIZE, _SWATCH_SIZE, 2)
    if terrain_class and terrain_class != OFF_MAP:
        terrain = create_terrain(terrain_class)
        image.fill(LIGHT.get_terrain_colour(terrain))
        with open_painter(image) as painter:
            draw_sprite(
                painter, render_terrain_symbol(terrain, LIGHT, _SWATCH_SIZE - 2, 2), _SWATCH_SIZE / 2, _SWATCH_SIZE / 2
            )
    return QIcon(QPixmap.fromImage(image))
