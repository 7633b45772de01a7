"""Writes a report as aligned plain text for a terminal."""

from collections.abc import Iterator

from rich.cells import cell_len

from planner.export.formatter import ItineraryFormatter, strip_control_characters
from planner.export.journal import build_report
from planner.export.options import ExportOptions
from planner.export.report import Table

_COLUMN_GAP = "  "


def write_plain_text(formatter: ItineraryFormatter, options: ExportOptions) -> str:
    report = build_report(formatter, options)
    label_width = max((len(label) for label, _ in report.summary), default=0)
    lines = [report.title, report.settings, "", *([report.warning, ""] if report.warning else [])]
    lines += (f"{label:{label_width}}{_COLUMN_GAP}{value}" for label, value in report.summary)
    lines += report.remarks
    lines += format_aligned_tables([report.directions])
    lines += format_aligned_tables(report.days or [report.overview])
    for table in report.supplies:
        lines += format_aligned_tables([table])
    if report.house_rules:
        lines += ["", "House rules", *report.house_rules]
    return join_lines(lines)


def join_lines(lines: list[str]) -> str:
    """Join `lines`, without control characters or trailing spaces."""
    return "".join(strip_control_characters(line).rstrip() + "\n" for line in lines)


def format_aligned_tables(tables: list[Table]) -> Iterator[str]:
    """Yield the lines of `tables`, which must have the same columns, with shared column widths."""
    columns = tables[0].columns
    headings = [column.heading for column in columns]
    rows = [line.cells for table in tables for line in table.lines]
    widths = [max(map(cell_len, cells)) for cells in zip(headings, *rows, strict=True)]

    def format_row(cells: list[str]) -> str:
        paddings = [" " * (width - cell_len(cell)) for cell, width in zip(cells, widths, strict=True)]
        return _COLUMN_GAP.join(
            padding + cell if column.is_numeric else cell + padding
            for cell, padding, column in zip(cells, paddings, columns, strict=True)
        )

    for table in (table for table in tables if table.lines):
        yield from ("", f"{table.title} ({table.subtitle})" if table.subtitle else table.title, format_row(headings))
        for line in table.lines:
            yield format_row(line.cells)
            yield from (" " * widths[0] + f"{_COLUMN_GAP}· {note}" for note in line.notes)
