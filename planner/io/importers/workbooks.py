"""Reads the sheets of an xlsx, xls or ods file as rows of text."""

import io
import re
import zipfile
import zlib

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from planner.io.importers.input_file import MAX_BYTES, DamagedFileError, InputFile, clean_text, iterate_with_progress
from planner.model.numbering import parse_column_letters

MAX_SHEET_CELLS = 20_000_000  # from the first filled cell to the last, empty ones included

_REPEAT_COUNT = re.compile(rb"""-repeated=["'](\d{1,18})""")


def read_sheets(file: InputFile) -> list[tuple[str, list[list[str]], bool]]:
    """Return each sheet's name, its rows and whether it is hidden. The rows of a hidden sheet are not read."""
    if file.content.startswith(b"PK"):
        _check_size(file)
    has_merged_cells = b"opendocument" not in file.content[:100]
    sheets = []
    try:
        workbook = CalamineWorkbook.from_filelike(io.BytesIO(file.content))
        for metadata in workbook.sheets_metadata:
            if metadata.visible == SheetVisibleEnum.Visible:
                sheet = workbook.get_sheet_by_name(metadata.name, load_merged_cells=has_merged_cells)
                sheets.append((metadata.name, _read_rows(sheet, has_merged_cells), False))
            else:
                sheets.append((metadata.name, [], True))
    except CalamineError:
        raise file.create_error(
            "is not a spreadsheet that can be read. Save the hex key as xlsx, ods or CSV, with no password."
        ) from None
    return sheets


def _read_rows(sheet: CalamineSheet, has_merged_cells: bool) -> list[list[str]]:
    """A cell that is merged down a column is repeated in each of its rows."""
    rows = [[*map(_format_cell, row)] for row in iterate_with_progress(sheet.to_python(skip_empty_area=False))]
    for (top, column), (bottom, _) in (has_merged_cells and sheet.merged_cell_ranges) or ():
        for row in rows[top + 1 : bottom + 1]:
            row[column : column + 1] = rows[top][column : column + 1]
    return rows


def _format_cell(cell: object) -> str:
    if cell == "":  # most cells are, since every row is padded to the width of the sheet
        return ""
    return f"{cell:.15g}" if isinstance(cell, float) else clean_text(cell)


def _check_size(file: InputFile) -> None:
    """A sheet is allocated as one block, so a stray cell in a far corner could exhaust memory."""
    try:
        with zipfile.ZipFile(io.BytesIO(file.content)) as archive:
            if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
                raise file.create_size_error()
            names = [name for name in archive.namelist() if name == "content.xml" or "worksheets/" in name]
            contents = {name: archive.read(name) for name in names}
    # zipfile raises RuntimeError for a password or an unknown compression, and ValueError for a bad offset or name.
    except zipfile.BadZipFile, zlib.error, EOFError, OSError, RuntimeError, ValueError:
        raise DamagedFileError from None
    for name, content in contents.items():
        cell_count = _count_ods_cells(content) if name == "content.xml" else _count_xlsx_cells(content)
        if cell_count > MAX_SHEET_CELLS:
            raise file.create_error(
                f"has a sheet that spans more than {MAX_SHEET_CELLS:,} cells. "
                "Delete whatever lies far below or beside the hex key."
            )


def _count_xlsx_cells(sheet: bytes) -> int:
    cells = re.findall(rb"""[<:]c\s[^<>]{0,200}?\br=["']([A-Za-z]{1,9})(\d{1,12})["'][^<>]{0,200}(?<!/)>""", sheet)
    columns = [parse_column_letters(letters.decode()) for letters in {column for column, _ in cells}]
    return max(columns, default=0) * max((int(row) for _, row in cells), default=0)


def _count_ods_cells(content: bytes) -> int:
    """Every ods file ends with a million repeats of an empty row, which are not allocated."""
    row = column = width = height = 0
    for name, attributes in re.findall(rb"<table:(table|table-row|(?:covered-)?table-cell)(\s[^<>]*|/?)>", content):
        repeat_count = int(match[1]) if (match := _REPEAT_COUNT.search(attributes)) else 1
        if name == b"table":
            row = 0
        elif name == b"table-row":
            row, column = row + repeat_count, 0
        else:
            column += repeat_count
            if b"value" in attributes:
                width, height = max(width, column), max(height, row)
    return width * height
