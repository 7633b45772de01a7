"""Parses an encounter table pasted from a book, a web page, a note or a spreadsheet."""

import csv
import re
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from planner.errors import InvalidInputError
from planner.model.encounter_tables import MAX_ROWS, MAX_TEXT, EncounterTable, Outcome

MAX_CHARACTERS = 1_000_000

_FACE_RANGE = re.compile(r"(\d{1,4})(?:\.0+)?(?:\s*(?:[-–—−]|to|\.\.)\s*(\d{1,4}))?\+?")
_NUMBERED_LINE = re.compile(rf"({_FACE_RANGE.pattern})(?:\s*[.):=]\s*|\s+[-–—]\s+|\s+)(?P<text>\S.*)")
_DICE_NOTATION = re.compile(r"(?<!\w)(\d?)[dw](\d{1,3}|%)(?:\s*\+\s*1?d(\d{1,2}))?(?!\w)", re.IGNORECASE)
_WEIGHT_HEADING = re.compile(r"weights?|chances?|odds|frequency|share|%|percent", re.IGNORECASE)
_COLUMN_HEADING = re.compile(
    r"(\w+ )?(roll|result|encounter|outcome|event|die|dice|description)s?|#|no\.?", re.IGNORECASE
)
_BULLET = re.compile(r"^[-*•·–]\s+")


type _Line = tuple[int, list[str]]  # a line number and the cells of that line


class _NumberedRow(NamedTuple):
    line_number: int
    min_face: int
    max_face: int
    text: str


def read_pasted_table(text: str) -> EncounterTable:
    """Parse rows that are numbered by a die's faces, weighted under a heading that says so, or a plain list."""
    if len(text) > MAX_CHARACTERS:
        raise InvalidInputError(f"That is over the limit of {MAX_CHARACTERS:,} characters. Paste one table at a time.")
    lines = _split_cells(text)
    if len(lines) > MAX_ROWS + 10:
        raise _build_length_error()
    header_index = next((index for index, (_, cells) in enumerate(lines[:6]) if _is_header(cells)), None)
    headings = lines[header_index][1] if header_index is not None else []
    if len(headings) == 1 and _WEIGHT_HEADING.fullmatch(headings[0].split()[0]):  # space-separated columns
        headings, lines = (
            headings[0].split(),
            [(line_number, " ".join(cells).split(maxsplit=1)) for line_number, cells in lines],
        )
    body = lines[header_index + 1 :] if header_index is not None else lines
    title_lines = [" ".join(cells).strip() for _, cells in lines[: header_index or 0]]
    weight_column = next((index for index, heading in enumerate(headings) if _WEIGHT_HEADING.fullmatch(heading)), None)
    face_column = next((index for index, heading in enumerate(headings) if _DICE_NOTATION.search(heading)), 0)
    rows = [_parse_numbered_row(line_number, cells, face_column) for line_number, cells in body]
    first_row_index = next((index for index, row in enumerate(rows) if row), 0)

    if weight_column is not None and not any(map(_DICE_NOTATION.search, headings)):
        outcomes = [_parse_weighted_row(line_number, cells, weight_column) for line_number, cells in body]
    elif _has_die_faces(rows, body):
        title_lines += [" ".join(cells).strip() for _, cells in body[:first_row_index]]
        outcomes = _build_die_outcomes(
            _merge_wrapped_lines(rows[first_row_index:], body[first_row_index:]), " ".join([*headings, *title_lines])
        )
    else:
        title_line_count = 1 if body and header_index is None and _is_title(body) else 0
        title_lines += [_join_cells(cells) for _, cells in body[:title_line_count]]
        outcomes = [Outcome(_BULLET.sub("", _join_cells(cells))) for _, cells in body[title_line_count:]]

    if not outcomes:
        raise InvalidInputError("There is no table in that. Paste one encounter to a line, such as: 1-3 Wolves.")
    if len(outcomes) > MAX_ROWS:
        raise _build_length_error()
    if any(len(outcome.text) > MAX_TEXT for outcome in outcomes):
        raise InvalidInputError(
            f"One entry is over the limit of {MAX_TEXT:,} characters. Put each on a line of its own."
        )
    return EncounterTable(title_lines[0].strip("#*: ")[:200] if title_lines else "", tuple(outcomes), alone=True)


def _build_length_error() -> InvalidInputError:
    return InvalidInputError(f"A table has at most {MAX_ROWS:,} entries. Paste it in parts.")


def _split_cells(text: str) -> list[_Line]:
    """Return the line number and the cells of each non-blank line."""
    lines = text.replace("\ufeff", "").replace("\0", "").splitlines()
    nonblank_lines = [line for line in lines if re.search(r"\w", line)]
    if delimiter := next((candidate for candidate in "\t|;," if _is_delimiter(candidate, nonblank_lines)), None):
        reader = csv.reader((line + "\n" for line in lines), delimiter=delimiter, skipinitialspace=True, strict=True)
        try:
            rows = [(reader.line_num, row) for row in reader]
        except csv.Error:  # the quotation marks are literal text, not CSV quoting
            rows = [(line_number, line.split(delimiter)) for line_number, line in enumerate(lines, 1)]
    else:
        rows = [(line_number, [line]) for line_number, line in enumerate(lines, 1)]
    rows = [(line_number, [" ".join(cell.replace("**", "").split()) for cell in row]) for line_number, row in rows]
    rows = [
        (line_number, row) for line_number, row in rows if re.search(r"\w", "".join(row)) and row[0].lower() != "sep="
    ]
    # Strip leading empty columns, such as the one before a Markdown table's first bar.
    empty_column_count = min(
        (next(index for index, cell in enumerate(row) if cell) for _, row in rows if len(row) > 1), default=0
    )
    return [(line_number, row[empty_column_count:] if len(row) > 1 else row) for line_number, row in rows]


def _is_delimiter(candidate: str, lines: list[str]) -> bool:
    """Whether `candidate` separates cells. Commas and semicolons occur in prose, so must delimit a number."""
    pattern = re.compile(
        rf'(^|{candidate})[\s"]*{_FACE_RANGE.pattern}[\s"%]*({candidate}|$)'
        if candidate in ";,"
        else re.escape(candidate)
    )
    return sum(candidate in line and bool(pattern.search(line)) for line in lines) * 2 >= max(1, min(len(lines), 4))


def _is_header(cells: list[str]) -> bool:
    words = [cell for cell in cells if cell]
    if len(words) == 1:
        words = [word for word in (_DICE_NOTATION.sub("", words[0]).strip(" ():"),) if word]
        return all(_COLUMN_HEADING.fullmatch(word) or _WEIGHT_HEADING.fullmatch(word) for word in words)
    has_heading = any(
        _COLUMN_HEADING.fullmatch(word) or _WEIGHT_HEADING.fullmatch(word) or _DICE_NOTATION.fullmatch(word)
        for word in words
    )
    return has_heading and not any(_FACE_RANGE.fullmatch(word) for word in words)


def _is_title(body: list[_Line]) -> bool:
    first_line, *other_lines = (_join_cells(cells) for _, cells in body)
    precedes_bullet_list = bool(other_lines) and all(map(_BULLET.match, other_lines)) and not _BULLET.match(first_line)
    return precedes_bullet_list or first_line.startswith("#") or first_line.endswith(":")


def _join_cells(cells: list[str]) -> str:
    return " – ".join(cell for cell in cells if cell)


def _parse_numbered_row(line_number: int, cells: list[str], column_index: int) -> _NumberedRow | None:
    if len(cells) > max(1, column_index) and (match := _FACE_RANGE.fullmatch(cells[column_index].rstrip(".):"))):
        min_text, max_text, text = match[1], match[2], _join_cells(cells[:column_index] + cells[column_index + 1 :])
    elif match := _NUMBERED_LINE.fullmatch(_BULLET.sub("", _join_cells(cells))):
        min_text, max_text, text = match[2], match[3], match["text"]
    else:
        return None
    min_face, max_face = (100 if face == "00" else int(face) for face in (min_text, max_text or min_text))
    return _NumberedRow(line_number, 0 if min_face > max_face and min_text == "00" else min_face, max_face, text)


def _has_die_faces(rows: list[_NumberedRow | None], body: list[_Line]) -> bool:
    """Return whether leading numbers are die faces, rather than counts as in `3 wolves`."""
    numbered_rows = [row for row in rows if row]
    consecutive_count = sum(current.min_face == previous.max_face + 1 for previous, current in pairwise(numbered_rows))
    has_face_syntax = [
        row and (row.min_face != row.max_face or len(cells) > 1 or re.match(r"\d+[.):]", cells[0]))
        for row, (_, cells) in zip(rows, body, strict=True)
    ]
    return consecutive_count * 2 >= max(len(numbered_rows), 2) or sum(map(bool, has_face_syntax)) * 2 >= max(
        len(rows), 1
    )


def _merge_wrapped_lines(rows: list[_NumberedRow | None], body: list[_Line]) -> list[_NumberedRow]:
    """Append each unnumbered line to the row above, as needed for a table copied from a PDF."""
    merged_rows: list[_NumberedRow] = []
    for row, (_, cells) in zip(rows, body, strict=True):
        if row:
            merged_rows.append(row)
        elif not _is_header(cells):
            merged_rows[-1] = merged_rows[-1]._replace(text=f"{merged_rows[-1].text} {_join_cells(cells)}".strip())
    return merged_rows


def _build_die_outcomes(rows: list[_NumberedRow], heading: str) -> list[Outcome]:
    rows = sorted(rows, key=lambda row: row.min_face)
    for row in rows:
        if row.max_face < row.min_face or not row.text:
            problem = (
                "has no encounter after its number"
                if row.max_face >= row.min_face
                else "has a range that runs backward"
            )
            raise InvalidInputError(f"Line {row.line_number} {problem}. Correct it, and paste again.")
    is_d66 = all(re.fullmatch("[1-6]{2}", str(face)) for row in rows for face in (row.min_face, row.max_face))
    faces = [face for face in range(rows[0].min_face, rows[-1].max_face + 1) if not is_d66 or 1 <= face % 10 <= 6]
    next_face = dict(pairwise(faces))
    if all(row.min_face == row.max_face == 1 for row in rows):  # a Markdown list, which numbers itself
        return [Outcome(row.text) for row in rows]
    for previous, current in pairwise(rows):
        if current.min_face != next_face.get(previous.max_face):
            raise InvalidInputError(
                f"Line {current.line_number} begins at {current.min_face}, "
                f"but line {previous.line_number} ends at {previous.max_face}. "
                "Correct the numbers or, if they are weights, put the heading Weight above them."
            )
    combinations = _count_combinations(heading, faces[0], faces[-1]) or dict.fromkeys(faces, 1)
    return [
        Outcome(row.text, sum(combinations.get(face, 0) for face in range(row.min_face, row.max_face + 1)))
        for row in rows
    ]


def _count_combinations(heading: str, min_total: int, max_total: int) -> dict[int, int] | None:
    """Count the ways to roll each total of several dice, by convolution. A range of 2 to 12 implies 2d6."""
    side_counts = (
        [max_total // min_total] * min_total
        if 2 <= min_total <= 4 and max_total % min_total == 0 and max_total // min_total in range(4, 21, 2)
        else []
    )
    if (dice_match := _DICE_NOTATION.search(heading)) and dice_match[3] and dice_match[2] != "%":
        side_counts = [int(dice_match[2]), int(dice_match[3])]
    if (len(side_counts), sum(side_counts)) != (min_total, max_total) or not side_counts:
        return None
    combinations = np.ones(1, dtype=int)
    for side_count in side_counts:
        combinations = np.convolve(combinations, np.ones(side_count, dtype=int))
    return dict(enumerate(combinations.tolist(), min_total))


def _parse_weighted_row(line_number: int, cells: list[str], column_index: int) -> Outcome:
    weight_match = re.fullmatch(r"(\d{1,6})(?:[.,]0+)? ?%?", cells[column_index]) if column_index < len(cells) else None
    text = _join_cells(cells[:column_index] + cells[column_index + 1 :])
    if not weight_match or not text:
        raise InvalidInputError(
            f"Line {line_number} needs a whole number for its weight, and an encounter. Correct it."
        )
    return Outcome(text, int(weight_match[1]))
