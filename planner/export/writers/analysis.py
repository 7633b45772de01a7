"""Writes an analysis report as plain text, Markdown, CSV or JSON."""

import json
from collections.abc import Callable

from planner.errors import InvalidInputError
from planner.export.analysis_reports import AnalysisReport
from planner.export.formats import ExportFormat
from planner.export.writers.csv import format_csv
from planner.export.writers.markdown import escape_markdown, format_table, join_blocks
from planner.export.writers.plain_text import format_aligned_tables, join_lines


def write_analysis_report(report: AnalysisReport, output_format: ExportFormat) -> str:
    if output_format.name not in ANALYSIS_WRITERS:
        raise InvalidInputError(
            f"An answer cannot be written as {output_format.name}. Give --format one of: {', '.join(ANALYSIS_WRITERS)}."
        )
    return ANALYSIS_WRITERS[output_format.name](report)


def _write_plain_text(report: AnalysisReport) -> str:
    table_lines = (line for table in report.tables for line in format_aligned_tables([table]))
    return join_lines([report.headline, *report.remarks, *table_lines])


def _write_markdown(report: AnalysisReport) -> str:
    header = [[f"# {escape_markdown(report.headline)}"], *([escape_markdown(remark)] for remark in report.remarks)]
    return join_blocks([*header, *(block for table in report.tables for block in format_table(table))])


def _write_csv(report: AnalysisReport) -> str:
    rows = [[text] for text in (report.headline, *report.remarks)]
    for table in report.tables:
        rows += [[], [table.title], [column.heading for column in table.columns], *(line.cells for line in table.lines)]
    return format_csv(rows)


def _write_json(report: AnalysisReport) -> str:
    return json.dumps({"answer": report.headline, **report.build_json()}, indent=1) + "\n"


ANALYSIS_WRITERS: frozendict[str, Callable[[AnalysisReport], str]] = frozendict(
    csv=_write_csv, md=_write_markdown, table=_write_plain_text, json=_write_json
)
