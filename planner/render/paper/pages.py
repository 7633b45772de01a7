"""Paginates a report. The PDF, the printer and the preview all paint these pages.

Lengths are in pixels of 1/96 inch. Pages hold only text and an image, so any thread may make or paint them.
"""

import math
from collections.abc import Iterable
from typing import NamedTuple

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPagedPaintDevice, QPageSize, QPainter

from planner.export.options import ExportOptions
from planner.export.report import Report
from planner.progress import report_progress
from planner.render.drawing import open_painter
from planner.render.paper.blocks import (
    COMPACT_ROWS,
    LARGE_ROWS,
    MUTED_COLOR,
    NORMAL_ROWS,
    RULE_COLOR,
    Block,
    BlockBuilder,
)
from planner.render.paper.trip_map import TripMap
from planner.render.paper.typesetting import Strip, TextStyle, measure_height, paint_strips

_PAGE_SIZES = frozendict(a4=QPageSize.PageSizeId.A4, letter=QPageSize.PageSizeId.Letter)
_MARGIN, _FOOTER_HEIGHT, _PAGE_NUMBER_WIDTH = 50, 14, 90
_FOOTER_STYLE = TextStyle(10, MUTED_COLOR)
_GAP = Strip(12)  # between blocks
_WRITING_RULE, _MAX_WRITING_RULE_COUNT = Strip(22, rule_color=RULE_COLOR), 6  # blank lines for notes, after each day
_MIN_MAP_HEIGHT, _MIN_HANDOUT_MAP_HEIGHT, _LEGEND_HEIGHT = 380, 260, 70
_MAX_MAP_STRETCH = 1.25  # of the height that suits the route


class _FirstPage(NamedTuple):
    """One way to fill the first page."""

    directions: Block
    required_blocks: list[Block]  # must fit under the map and the summary
    max_map_height: float
    min_map_height: float


class PageLayout:
    def __init__(self, report: Report, options: ExportOptions, *, sharpness: float = 2.5) -> None:
        """`sharpness` is the map image's device pixels per page pixel."""
        self.title, self._footer = report.title, f"{report.title} · {report.edition}"
        self.paper = QPageSize(_PAGE_SIZES[options.paper])
        self.size = self.paper.sizePixels(96)
        self._width, self._height = self.size.width() - 2 * _MARGIN, self.size.height() - 2 * _MARGIN - _FOOTER_HEIGHT
        self._pages: list[list[Strip]] = [[]]
        self._used_height = 0.0
        builder = BlockBuilder(self._width)
        self._add_block(builder.build_head(report))
        summary, small_print = builder.build_summary(report), builder.build_small_print(report)
        overview = builder.build_table(report.overview) if report.overview.lines else Block([])
        trip_map = TripMap(report.formatter, options, numbers_steps=report.is_handout)
        natural_height = self._width * trip_map.aspect_ratio + _LEGEND_HEIGHT

        # The map takes what the first page's blocks leave, for the first of these layouts that leaves it enough.
        directions = [
            builder.build_directions(report, size) if report.directions.lines else Block([])
            for size in ((LARGE_ROWS, NORMAL_ROWS, COMPACT_ROWS) if report.is_handout else (NORMAL_ROWS,))
        ]
        if report.is_handout:
            layouts = [_FirstPage(steps, [steps, small_print], math.inf, _MIN_MAP_HEIGHT) for steps in directions]
            layouts.append(layouts[-1]._replace(min_map_height=_MIN_HANDOUT_MAP_HEIGHT))
        else:
            layouts = [
                _FirstPage(directions[0], [directions[0], overview], natural_height, _MIN_MAP_HEIGHT),
                _FirstPage(directions[0], [directions[0]], _MAX_MAP_STRETCH * natural_height, _MIN_MAP_HEIGHT),
            ]
        layouts.append(_FirstPage(directions[0], [], _MAX_MAP_STRETCH * natural_height, 0))
        for layout in layouts:
            block_heights = (block.height + _GAP.height for block in (summary, *layout.required_blocks) if block.rows)
            free_height = self._height - self._used_height - _GAP.height - sum(block_heights)
            if free_height >= layout.min_map_height:
                break
        map_height = max(min(free_height, max(layout.max_map_height, _MIN_MAP_HEIGHT)), _MIN_HANDOUT_MAP_HEIGHT)
        map_size = QSize(self._width, math.floor(map_height))
        self._map = trip_map.render_for_page(map_size, sharpness)
        self._map_box = QRectF(0, self._used_height + _GAP.height, map_size.width(), map_size.height())
        self._append_strips([_GAP, Strip(map_size.height())])

        for block in (summary, layout.directions, overview, *map(builder.build_table, report.supplies)):
            self._add_block(block)
        for day in report.days:
            report_progress()
            block = builder.build_table(day, has_writing_space=report.has_writing_space)
            if report.has_writing_space:
                block.rows[-1].append(_WRITING_RULE)
            self._add_block(block)
        self._add_block(small_print)

    def __len__(self) -> int:
        return len(self._pages)

    def paint(self, painter: QPainter, page_index: int) -> None:
        """Paint the page at `page_index`, counted from 0."""
        painter.save()
        painter.translate(_MARGIN, _MARGIN)
        if page_index == 0:
            painter.setRenderHint(QPainter.RenderHint.SmoothPixmapTransform)
            painter.drawImage(self._map_box, self._map)
        paint_strips(painter, self._repeat_writing_rules(self._pages[page_index]), self._width)
        footer_box = QRectF(0, self._height + _FOOTER_HEIGHT, self._width, _FOOTER_HEIGHT)
        painter.setFont(_FOOTER_STYLE.create_font())
        painter.setPen(QColor(_FOOTER_STYLE.color))
        max_width = self._width - _PAGE_NUMBER_WIDTH
        text = painter.fontMetrics().elidedText(self._footer, Qt.TextElideMode.ElideMiddle, max_width)
        painter.drawText(footer_box, Qt.AlignmentFlag.AlignLeft | Qt.TextFlag.TextSingleLine, text)
        if len(self) > 1:
            painter.drawText(footer_box, Qt.AlignmentFlag.AlignRight, f"{page_index + 1} of {len(self)}")
        painter.restore()

    def print_pages(self, device: QPagedPaintDevice, page_indices: range | list[int] | None = None) -> None:
        """Print the pages, scaled to the paper size of `device`."""
        scale = min(device.width() / self.size.width(), device.height() / self.size.height())
        with open_painter(device) as painter:
            painter.scale(scale, scale)
            for printed_count, page_index in enumerate(range(len(self)) if page_indices is None else page_indices):
                if printed_count:
                    device.newPage()
                self.paint(painter, page_index)

    def _repeat_writing_rules(self, strips: list[Strip]) -> Iterable[Strip]:
        """Divide the page's spare height among its days, as further lines for notes."""
        day_count = max(strips.count(_WRITING_RULE), 1)
        extra_count = int((self._height - measure_height(strips)) / _WRITING_RULE.height / day_count)
        for strip in strips:
            yield from [strip] * (min(1 + extra_count, _MAX_WRITING_RULE_COUNT) if strip is _WRITING_RULE else 1)

    def _add_block(self, block: Block) -> None:
        if not block.rows:
            return
        if self._used_height:
            # A block that no page can hold starts here, if its first row fits.
            unbroken_height = block.height if block.height <= self._height else measure_height(block.rows[0])
            if self._has_room(_GAP.height + unbroken_height):
                self._append_strips([_GAP])
            else:
                self._start_page()
        max_row_height = self._height - measure_height(block.repeated_heading)
        for row in block.rows:
            is_unbroken = row is not block.rows[0] and measure_height(row) <= max_row_height
            for strips in [row] if is_unbroken else ([strip] for strip in row):
                if not self._has_room(measure_height(strips)):
                    self._start_page()
                    self._append_strips(block.repeated_heading)
                self._append_strips(strips)

    def _has_room(self, height: float) -> bool:
        return self._used_height + height <= self._height

    def _start_page(self) -> None:
        self._pages.append([])
        self._used_height = 0

    def _append_strips(self, strips: Iterable[Strip]) -> None:
        for strip in strips:
            self._pages[-1].append(strip)
            self._used_height += strip.height
