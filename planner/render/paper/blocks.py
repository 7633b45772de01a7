"""Typesets each part of a printed report as a block. Lengths are in pixels of 1/96 inch."""

from collections.abc import Iterable, Sequence
from itertools import accumulate, batched
from typing import NamedTuple

from planner.export.report import Column, Note, Report, Table
from planner.render.fonts import MAP_FAMILY
from planner.render.paper.typesetting import Cell, Paragraph, Strip, TextStyle, Typesetter, measure_height

RULE_COLOR, MUTED_COLOR = "#ddd7cc", "#6b6258"
_HEADING_RULE_COLOR, _HIGHLIGHT_COLOR, _ACCENT_COLOR = "#8a8075", "#f3efe6", "#8f2a22"

_BODY = TextStyle(11, "#241d16")
_MUTED = _BODY._replace(color=MUTED_COLOR)
_ACCENT = TextStyle(11, _ACCENT_COLOR, is_bold=True)
_NAME = _BODY._replace(pixels=28, is_bold=True, family=MAP_FAMILY)
_TITLE = _ACCENT._replace(pixels=14)
_LABEL = TextStyle(9, MUTED_COLOR, is_bold=True)
_NOTE_STYLES = frozendict(gm=_BODY._replace(color="#33507a"), encounter=_ACCENT)

_CELL_PADDING = 4  # at the left and at the right
_PARAGRAPH_SPACING = 3
_MAX_NAME_LENGTH = 150
_WRITING_COLUMN = Column("\xa0 Notes", 14)
_MAX_PERCENT_WITH_WRITING_COLUMN = 70
_MAX_UNBROKEN_WORD_FRACTION = 0.2  # of the page's width; a column does not widen further for a long word


class RowSize(NamedTuple):
    font_pixels: int
    top_padding: int
    bottom_padding: int  # includes the rule


LARGE_ROWS, NORMAL_ROWS, COMPACT_ROWS = RowSize(12, 5, 5), RowSize(11, 2, 2), RowSize(9, 1, 1)


class Block(NamedTuple):
    """A block is split only if it is taller than a page, and likewise each of its rows."""

    rows: list[list[Strip]]
    repeated_heading: Sequence[Strip] = ()  # starts each further page

    @property
    def height(self) -> float:
        return sum(map(measure_height, self.rows))


class BlockBuilder:
    def __init__(self, width: float) -> None:
        self._width, self._typesetter = width, Typesetter()

    def build_head(self, report: Report) -> Block:
        name = report.title if len(report.title) <= _MAX_NAME_LENGTH else f"{report.title[:_MAX_NAME_LENGTH]}…"
        spans = (report.edition.upper(), _ACCENT._replace(pixels=10)), (name, _NAME), (report.settings, _MUTED)
        return Block([self._typeset_paragraph((span,)) for span in spans])

    def build_summary(self, report: Report) -> Block:
        rows = []
        if report.warning:
            rows.append(self._typeset_paragraph(((report.warning, _ACCENT._replace(pixels=12)),), 0, 4))
        column_count = 5 if len(report.summary) == 5 else 3
        pitch, value_style = self._width / column_count, _BODY._replace(pixels=13)

        def build_cells(texts: Iterable[str], style: TextStyle) -> list[Cell]:
            return [
                Cell(((text, style),), index * pitch, pitch - 2 * _CELL_PADDING) for index, text in enumerate(texts)
            ]

        for facts in batched(report.summary, column_count, strict=False):
            labels, values = zip(*facts, strict=True)
            rows.append(
                self._typesetter.typeset_row(build_cells(map(str.upper, labels), _LABEL), _PARAGRAPH_SPACING)
                + self._typesetter.typeset_row(build_cells(values, value_style), 0, _PARAGRAPH_SPACING)
            )
        return Block([*rows, *self._typeset_remarks(report.remarks)])

    def build_small_print(self, report: Report) -> Block:
        rows = self._typeset_remarks(report.house_rules)
        if rows:
            rows[0] = self._typeset_title("House rules", "") + rows[0]
        if report.attribution:
            rows.append(self._typeset_paragraph(((report.attribution, _MUTED._replace(pixels=9)),), 8 if rows else 0))
        return Block(rows)

    def build_directions(self, report: Report, size: RowSize) -> Block:
        table = report.directions
        if report.is_handout and len(table.lines) > 1:
            table = table._replace(subtitle="A number on the map marks where that step ends.")
        body, muted, accent = (style._replace(pixels=size.font_pixels) for style in (_BODY, _MUTED, _ACCENT))
        boxes, rows = self._place_columns(table, body), []
        for line, step in zip(table.lines, report.formatter.directions, strict=False):
            number, _, distance, elapsed, arrival = line.cells
            way = (f"{step.instruction} to ", body), (step.destination_phrase, body._replace(is_bold=True))
            paragraphs = ((number, accent),), way, ((distance, body),), ((elapsed, body),), ((arrival, muted),)
            cells = [Cell(paragraph, *box) for paragraph, box in zip(paragraphs, boxes, strict=True)]
            rows.append(self._typesetter.typeset_row(cells, size.top_padding, size.bottom_padding, None, RULE_COLOR))
        return self._add_headings(table, boxes, rows)

    def build_table(self, table: Table, *, has_writing_space: bool = False) -> Block:
        """With `has_writing_space`, a blank column is added if there is width for one."""
        used_percent = sum(column.width_percent for column in table.columns)
        if has_writing_space and used_percent < _MAX_PERCENT_WITH_WRITING_COLUMN:
            table = table._replace(columns=[*table.columns, _WRITING_COLUMN])
        if not table.lines:
            return self._add_headings(table, [], [])
        boxes, rows = self._place_columns(table, _BODY), []
        _, top_padding, bottom_padding = NORMAL_ROWS
        notes_left = boxes[:2][-1][0]  # under the second column
        for line in table.lines:
            cell_rows = [[Cell(((text, _BODY),), *box) for text, box in zip(line.cells, boxes, strict=False)]]
            for note in line.notes:
                cell_rows += (
                    [Cell(paragraph, notes_left, self._width - notes_left - _CELL_PADDING)]
                    for paragraph in _format_note(note)
                )
            background_color, strips = _HIGHLIGHT_COLOR if line.is_highlighted else None, []
            for cells in cell_rows:
                is_first, is_last = cells is cell_rows[0], cells is cell_rows[-1]
                strips += self._typesetter.typeset_row(
                    cells,
                    top_padding if is_first else 0,
                    bottom_padding if is_last else 0,
                    background_color,
                    RULE_COLOR if is_last else None,
                )
            rows.append(strips)
        return self._add_headings(table, boxes, rows)

    def _add_headings(self, table: Table, boxes: list[_ColumnBox], rows: list[list[Strip]]) -> Block:
        """Return `rows` under the table's title and column headings, which stay with the first row."""
        title = self._typeset_title(table.title, table.subtitle)
        if not rows:
            return Block([title])
        cells = [
            Cell(((_format_heading(column), _LABEL),), *box) for column, box in zip(table.columns, boxes, strict=True)
        ]
        heading = self._typesetter.typeset_row(cells, 2, 3, None, _HEADING_RULE_COLOR)
        return Block([title + heading + rows[0], *rows[1:]], heading)

    def _place_columns(self, table: Table, style: TextStyle) -> list[_ColumnBox]:
        """Give each column its percentage, or a part of the rest, but room for its heading and longest word."""
        measure_width, max_word_width = self._typesetter.measure_width, _MAX_UNBROKEN_WORD_FRACTION * self._width
        min_widths = []
        for index, column in enumerate(table.columns):
            words = {word for line in table.lines if index < len(line.cells) for word in line.cells[index].split()}
            word_width = min(max((measure_width(word, style) for word in words), default=0), max_word_width)
            min_widths.append(max(word_width, measure_width(_format_heading(column), _LABEL)) + 2 * _CELL_PADDING)
        weights = [0 if column.width_percent else 1 if column.is_numeric else 3 for column in table.columns]
        percent_per_weight = max(100 - sum(column.width_percent for column in table.columns), 0) / max(sum(weights), 1)
        slacks = [
            max((column.width_percent or weight * percent_per_weight) / 100 * self._width - min_width, 0)
            for column, weight, min_width in zip(table.columns, weights, min_widths, strict=True)
        ]
        shrink_factor = min(self._width / sum(min_widths), 1)
        slack_factor = max(self._width - sum(min_widths), 0) / (sum(slacks) or 1)
        widths = [
            min_width * shrink_factor + slack * slack_factor
            for min_width, slack in zip(min_widths, slacks, strict=True)
        ]
        return [
            (left + _CELL_PADDING, width - 2 * _CELL_PADDING, column.is_numeric)
            for left, width, column in zip(accumulate(widths, initial=0.0), widths, table.columns, strict=False)
        ]

    def _typeset_title(self, title: str, subtitle: str) -> list[Strip]:
        return self._typeset_paragraph(((title, _TITLE), (subtitle and f"\xa0 \xa0{subtitle}", _MUTED)))

    def _typeset_remarks(self, remarks: Iterable[str]) -> list[list[Strip]]:
        return [self._typeset_paragraph(((remark, _BODY),), _PARAGRAPH_SPACING) for remark in remarks]

    def _typeset_paragraph(
        self, paragraph: Paragraph, top_padding: float = 0, bottom_padding: float = 0
    ) -> list[Strip]:
        return self._typesetter.typeset_row([Cell(paragraph, 0, self._width)], top_padding, bottom_padding)


type _ColumnBox = tuple[float, float, bool]  # the left edge and the width of its text, and whether it is right-aligned


def _format_heading(column: Column) -> str:
    """A unit, such as mph, stays in lower case."""
    return column.heading.upper() if column.heading.lstrip()[:1].isupper() else column.heading


def _format_note(note: Note) -> list[Paragraph]:
    """Return a paragraph for each line of `note`."""
    style = _NOTE_STYLES.get(note.kind, _BODY)
    first_line, *other_lines = note.text.splitlines() or [""]
    subject = (note.subject and f"{note.subject}: ", style._replace(is_bold=True))
    return [(subject, (first_line, style)), *(((line, style),) for line in other_lines)]
