"""Reads rows of text from a CSV file, a Markdown note or a spreadsheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice

from planner.io.importers.input_file import MAX_BYTES, DamagedFileError, InputFile
from planner.io.importers.markdown_tables import has_markdown_table, parse_markdown_tables
from planner.progress import report_progress
lazy from planner.io.importers.workbooks import read_sheets

MAX_ROWS = 5_000_000
_DELIMITERS = "\t;|,"
_BATCH_ROW_COUNT = 4096
_SENTINEL = "\0"

type Rows = list[list[str]]


@dataclass(frozen=True)
class Table:
    rows: Rows
    row_numbers: Sequence[int]  # as the GM's editor shows them
    sheet_name: str = ""
    is_hidden: bool = False
    section_title: str = ""  # the Markdown titles that it is under
    preamble: Sequence[str] = ()  # the lines of text above it

    @property
    def name(self) -> str:
        return self.sheet_name or self.section_title


def read_tables(file: InputFile) -> list[Table]:
    if file.is_workbook:
        return [Table(rows, range(1, len(rows) + 1), name, is_hidden) for name, rows, is_hidden in read_sheets(file)]
    if file.suffix not in (".csv", ".tsv") and has_markdown_table(file.text):
        return _read_markdown(file)
    rows = _read_csv(file)
    return [Table(rows, range(1, len(rows) + 1))]


def _read_markdown(file: InputFile) -> list[Table]:
    if file.text.count("\n") > MAX_ROWS:
        raise file.create_limit_error(MAX_ROWS, "rows")
    tables = parse_markdown_tables(file.text)
    # A title that every table is under is the note's, and says nothing about any one table.
    start = 1 if len({tuple(table.section_titles[:1]) for table in tables}) == 1 else 0
    return [
        Table(
            table.rows,
            table.line_numbers,
            section_title=" / ".join(table.section_titles[start:]),
            preamble=table.preamble,
        )
        for table in tables
    ]


def _read_csv(file: InputFile) -> Rows:
    csv.field_size_limit(MAX_BYTES)
    delimiter = max(_DELIMITERS, key=lambda candidate: _score_delimiter(file.text, candidate))
    # A quotation mark that is never closed absorbs the sentinel row.
    reader = _iterate_rows(f"{file.text}\n{_SENTINEL}", delimiter)
    rows: Rows = []
    while batch := [*islice(reader, _BATCH_ROW_COUNT)]:
        cells = [*chain.from_iterable(batch)]
        is_stripped = cells == [*map(str.strip, cells)]  # much quicker to check than to copy every row
        rows += batch if is_stripped else ([*map(str.strip, row)] for row in batch)
        report_progress()
        if len(rows) > MAX_ROWS:
            raise file.create_limit_error(MAX_ROWS, "rows")
    if rows.pop() != [_SENTINEL]:
        raise DamagedFileError(f"a quotation mark in row {len(rows) + 1} is never closed")
    return [[*map(_unescape_formula, row)] for row in rows] if re.search(r"'[=+@-]", file.text) else rows


def _iterate_rows(text: str, delimiter: str) -> Iterator[list[str]]:
    return csv.reader(io.StringIO(text, newline=None), delimiter=delimiter, skipinitialspace=True)


def _score_delimiter(text: str, delimiter: str) -> int:
    """Count the rows of equal width and those with a short first cell. Titles and prose mislead csv.Sniffer."""
    sample = [row for row in islice(_iterate_rows(text[:100_000], delimiter), 200) if len(row) > 1]
    width_counts = Counter(map(len, sample))
    return max(width_counts.values(), default=0) + sum(len(row[0]) < 12 for row in sample)


def _unescape_formula(cell: str) -> str:
    """Remove the apostrophe that keeps a spreadsheet from running text as a formula."""
    return cell[1:] if cell.startswith("'") and re.match(r"'+[=+@-]", cell) else cell
