"""Extracts the pipe tables of a Markdown note, with their cells as plain text."""

import re
from dataclasses import dataclass, field

from planner.io.importers.input_file import iterate_with_progress

_DELIMITER_ROW = re.compile(r"^(?=.*\|)(?=.*-)[ \t>|:-]++\r?$", re.MULTILINE)
_CELL_SEPARATOR = re.compile(r"(?<!\\)\|(?![^\[\]|]{0,200}\]\])")  # not the pipe of a [[target|text]] link
_MARKUP = re.compile(r"[*_`\[<\\]")
_REPLACEMENTS = (
    (re.compile(r"\\\|"), "|"),
    (re.compile(r"\[\[(?:[^\[\]|]*\|)?([^\[\]|]*)\]\]"), r"\1"),
    (re.compile(r"\[([^\[\]]*)\]\([^()]*\)"), r"\1"),
    (re.compile(r"(?<!\w)(\*{1,3}|_{1,3}|`)(?!\s)([^*_`]+)\1(?!\w)"), r"\2"),
    (re.compile(r"<br ?/?>", re.IGNORECASE), "\n"),
)


@dataclass
class MarkdownTable:
    section_titles: list[str]  # outermost first
    preamble: list[str]  # the other lines since the previous table
    rows: list[list[str]] = field(default_factory=list)
    line_numbers: list[int] = field(default_factory=list)


def has_markdown_table(text: str) -> bool:
    return "|" in text and bool(_DELIMITER_ROW.search(text))


def parse_markdown_tables(text: str) -> list[MarkdownTable]:
    """Rows that start with a pipe but have no heading row of their own continue the table above."""
    lines = [line.lstrip("> \t").rstrip() for line in re.split(r"\r\n?|\n", text)]
    tables: list[MarkdownTable] = []
    titles_by_level: dict[int, str] = {}
    preamble: list[str] = []
    is_in_table = False
    for line_number, line in enumerate(iterate_with_progress(lines), 1):
        if _DELIMITER_ROW.match(line):
            continue
        next_line = lines[line_number] if line_number < len(lines) else ""
        # Within a table, a row of dashes is a row of empty cells.
        is_heading_row = not is_in_table and "|" in line and bool(_DELIMITER_ROW.match(next_line))
        is_in_table = is_heading_row or line.startswith("|") or (is_in_table and "|" in line)
        if not is_in_table:
            if title := re.match(r"(#{1,6})\s+(.*)", line):
                titles_by_level = {level: name for level, name in titles_by_level.items() if level < len(title[1])}
                titles_by_level[len(title[1])] = _strip_markup(title[2])
            preamble.append(line)
            continue
        if is_heading_row or not tables:
            tables.append(MarkdownTable(list(titles_by_level.values()), preamble))
            preamble = []
        cells = _CELL_SEPARATOR.split(line.removeprefix("|"))
        tables[-1].rows.append([_strip_markup(cell) for cell in (cells if cells[-1] else cells[:-1])])
        tables[-1].line_numbers.append(line_number)
    return tables


def _strip_markup(text: str) -> str:
    if _MARKUP.search(text):
        for pattern, replacement in _REPLACEMENTS:
            text = pattern.sub(replacement, text)
    return text.strip()
