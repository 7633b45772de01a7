"""Lays out paragraphs and table rows as strips of positioned text, and paints the strips.

Lengths are in pixels of 1/96 inch. Strips are plain data, so one thread may lay them out and another paint them.
QTextDocument is not used, since its tables take four times as long.
"""

import math
import re
from collections.abc import Iterable, Sequence
from functools import cache
from itertools import accumulate, zip_longest
from typing import NamedTuple

from PySide6.QtCore import QPointF, QRectF
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextCharFormat, QTextLayout, QTextOption

from planner.render.fonts import UI_FAMILY, get_font

_WHITESPACE = re.compile(r"[^\S\xa0]+")  # a no-break space is kept
_WIDTH_TOLERANCE = 0.01


class TextStyle(NamedTuple):
    pixels: int
    color: str
    is_bold: bool = False
    family: str = UI_FAMILY

    def create_font(self) -> QFont:
        """Return the font without hinting, so that its spacing is the same at every scale."""
        font = QFont(get_font(self.family, self.pixels, bold=self.is_bold))
        font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
        for feature in ("liga", "calt"):  # ligatures cannot be searched for in a PDF
            font.setFeature(QFont.Tag(feature), 0)
        return font


type Span = tuple[str, TextStyle]
type Paragraph = tuple[Span, ...]


class Cell(NamedTuple):
    paragraph: Paragraph
    left: float
    width: float
    is_right_aligned: bool = False


class TextRun(NamedTuple):
    left: float
    text: str
    style: TextStyle


class Strip(NamedTuple):
    """One line of text across the page, with any padding, background and rule below it. Pages break between strips."""

    height: float
    baseline: float = 0
    runs: Sequence[TextRun] = ()
    background_color: str | None = None
    rule_color: str | None = None


class _Line(NamedTuple):
    runs: list[TextRun]
    width: float


def measure_height(strips: Iterable[Strip]) -> float:
    return sum(strip.height for strip in strips)


class Typesetter:
    """Caches font metrics and line breaks, so use each instance on one thread."""

    def __init__(self) -> None:
        self._get_metrics = cache(lambda style: QFontMetricsF(style.create_font()))
        self._get_line_metrics = cache(self._compute_line_metrics)
        self._get_lines = cache(self._break_lines)

    def measure_width(self, text: str, style: TextStyle) -> float:
        """Return the width of `text` on one line."""
        return self._get_lines(((text, style),), math.inf)[0].width

    def typeset_row(
        self,
        cells: Sequence[Cell],
        top_padding: float = 0,
        bottom_padding: float = 0,
        background_color: str | None = None,
        rule_color: str | None = None,
    ) -> list[Strip]:
        """Return a strip for each line of the tallest of `cells`."""
        styles = frozenset(style for cell in cells for _, style in cell.paragraph)
        ascent, line_height = self._get_line_metrics(styles)
        lines_by_cell = [self._get_lines(cell.paragraph, cell.width) for cell in cells]
        strips, last_index = [], max(map(len, lines_by_cell)) - 1
        for index, lines in enumerate(zip_longest(*lines_by_cell)):
            runs: list[TextRun] = []
            for cell, line in zip(cells, lines, strict=True):
                if line:
                    left = cell.left + cell.width - line.width if cell.is_right_aligned else cell.left
                    runs += [TextRun(left + offset, text, style) for offset, text, style in line.runs]
            top = top_padding if index == 0 else 0
            bottom, rule = (bottom_padding, rule_color) if index == last_index else (0, None)
            strips.append(Strip(top + line_height + bottom, top + ascent, runs, background_color, rule))
        return strips

    def _compute_line_metrics(self, styles: frozenset[TextStyle]) -> tuple[float, float]:
        """Return the ascent and the height of a line that has all of `styles`."""
        metrics = [*map(self._get_metrics, styles)]
        ascent = max(font_metrics.ascent() for font_metrics in metrics)
        return ascent, math.ceil(
            ascent + max(font_metrics.descent() + font_metrics.leading() for font_metrics in metrics)
        )

    def _break_lines(self, paragraph: Paragraph, width: float) -> list[_Line]:
        """Return at least one line. Each run of white space becomes one space."""
        spans = [(_WHITESPACE.sub(" ", text), style) for text, style in paragraph]
        line = self._build_line(spans)
        if line.width <= width + _WIDTH_TOLERANCE:
            return [line]
        return [*map(self._build_line, _wrap_spans(spans, width))]

    def _build_line(self, spans: Sequence[Span]) -> _Line:
        runs, left = [], 0.0
        for index, (text, style) in enumerate(spans):
            if text := text.rstrip(" ") if index == len(spans) - 1 else text:
                runs.append(TextRun(left, text, style))
                left += self._get_metrics(style).horizontalAdvance(text)
        return _Line(runs, left)


def _wrap_spans(spans: Sequence[Span], width: float) -> list[list[Span]]:
    """Return the parts of `spans` that are on each line. A word that is wider than `width` is broken."""
    encoded_texts = [text.encode("utf-16-le", "replace") for text, _ in spans]  # Qt counts in UTF-16 code units
    starts = [0, *accumulate(len(text) // 2 for text in encoded_texts)]
    layout, option = QTextLayout(b"".join(encoded_texts).decode("utf-16-le"), spans[0][1].create_font()), QTextOption()
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    layout.setTextOption(option)
    format_ranges = []
    for index, (_, style) in enumerate(spans[1:], 1):
        format_range, char_format = QTextLayout.FormatRange(), QTextCharFormat()
        char_format.setFont(style.create_font())
        format_range.start, format_range.length = starts[index], starts[index + 1] - starts[index]
        format_range.format = char_format
        format_ranges.append(format_range)
    layout.setFormats(format_ranges)
    lines = []
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
        line_start, line_end = line.textStart(), line.textStart() + line.textLength()
        parts = [
            (text[2 * max(line_start - start, 0) : 2 * max(line_end - start, 0)].decode("utf-16-le", "replace"), style)
            for text, start, (_, style) in zip(encoded_texts, starts, spans, strict=False)
        ]
        lines.append([(text, style) for text, style in parts if text])
    layout.endLayout()
    return lines


def paint_strips(painter: QPainter, strips: Iterable[Strip], width: float) -> None:
    """Paint `strips` downwards from the origin."""
    get_font_of_style, current_style, top = cache(TextStyle.create_font), None, 0.0
    for strip in strips:
        if strip.background_color:
            painter.fillRect(QRectF(0, top, width, strip.height), QColor(strip.background_color))
        if strip.rule_color:
            painter.fillRect(QRectF(0, top + strip.height - 1, width, 1), QColor(strip.rule_color))
        for left, text, style in strip.runs:
            if style != current_style:
                painter.setFont(get_font_of_style(style))
                painter.setPen(QColor(style.color))
                current_style = style
            painter.drawText(QPointF(left, top + strip.baseline), text)
        top += strip.height
