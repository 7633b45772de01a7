"""Hex numbering as printed in the GM's book. It affects labels only, never positions."""

import re
from dataclasses import dataclass, replace
from typing import Annotated, Literal

from annotated_types import Ge, Le

from planner.errors import InvalidInputError
from planner.model.base import IndexArray, Model

Hex = tuple[int, int]  # column, row
Layout = Literal["even-q", "odd-q", "even-r", "odd-r"]

_Shift = Annotated[int, Ge(-2_000_000), Le(2_000_000)]
_DigitCount = Annotated[int, Ge(1), Le(6)]
_LETTERED = re.compile(r"([a-z]{1,3})[ .-]?(\d{1,6})", re.IGNORECASE | re.ASCII)
_MAX_LABEL_LENGTH = 14


def parse_hex_label(text: str) -> Hex | None:
    """Parse `0304`, `003004`, `03.04`, `-0304` or `03-04` (row -4); return None for any other text."""
    text = text.strip().replace("−", "-")
    if dotted := re.fullmatch(r"(-?\d{1,7})\.(-?\d{1,7})", text):
        return int(dotted[1]), int(dotted[2])
    half_length = sum(map(str.isdecimal, text)) // 2
    joined = re.fullmatch(rf"(-?\d{{{half_length}}})(-?\d{{{half_length}}})", text) if 2 <= half_length <= 6 else None
    return (int(joined[1]), int(joined[2])) if joined else None


def parse_column_letters(letters: str) -> int:
    """Parse letters as a spreadsheet does: A is 1 and AA is 27."""
    return parse_column_letters(letters[:-1]) * 26 + ord(letters[-1].lower()) - ord("a") + 1 if letters else 0


def axial_to_offset[T: (int, IndexArray)](axial: tuple[T, T], layout: Layout) -> tuple[T, T]:
    """Convert axial (q, r) to (column, row) in `layout`. Both systems share hex 0,0."""
    return _shear(axial, layout, 1)


def offset_to_axial[T: (int, IndexArray)](offset: tuple[T, T], layout: Layout) -> tuple[T, T]:
    return _shear(offset, layout, -1)


def _shear[T: (int, IndexArray)](pair: tuple[T, T], layout: Layout, sign: int) -> tuple[T, T]:
    first, second = pair
    rounding = 1 if layout.startswith("even") else 0
    if layout.endswith("q"):
        return first, second + sign * ((first + rounding) // 2)
    return first + sign * ((second + rounding) // 2), second


@dataclass(frozen=True)
class Numbering(Model):
    style: Literal["joined", "dotted", "lettered", "pair"] = "joined"  # 0304, 03.04, C04 or 3,4
    digits: _DigitCount | None = None  # None uses the minimum that the grid needs
    row_first: bool = False
    column_shift: _Shift = 0  # from the grid's own numbers to the book's
    row_shift: _Shift = 0
    second_digits: _DigitCount | None = None  # of the second half, if not `digits`: 01001
    growing_half: Literal["first", "second"] | None = None  # may take one more digit: 0199 is followed by 01100
    axial_layout: Layout | None = None  # the grid's layout, if the book's numbers are axial coordinates

    @classmethod
    def from_label(cls, offset: Hex, text: str, *, row_first: bool) -> Numbering:
        """Return the numbering in which the hex at `offset` has the label `text`."""
        text = text.strip()
        notation = cls._infer_notation(text)
        pair = notation.parse_label(text)
        if pair is None or max(map(abs, pair)) >= 1_000_000:
            raise InvalidInputError(
                f"{text!r} is not a hex number. Write it as your book does: 0101, 00.00, A01 or A1."
            )
        column, row = pair[::-1] if row_first else pair
        return replace(notation, row_first=row_first, column_shift=column - offset[0], row_shift=row - offset[1])

    @classmethod
    def _infer_notation(cls, text: str) -> Numbering:
        if lettered := _LETTERED.fullmatch(text):
            return cls("lettered", _infer_digit_count(lettered[2]))
        if "," in text:
            return cls("pair")
        if "." in text:
            return cls("dotted", max(map(_infer_digit_count, text.split("."))))
        digit_count = sum(map(str.isdecimal, text))
        return cls("joined", 2, second_digits=3) if digit_count == 5 else cls("joined", max(digit_count // 2, 2))

    def to_printed(self, offset: Hex) -> Hex:
        """Convert the grid's column and row to the book's."""
        column, row = offset_to_axial(offset, self.axial_layout) if self.axial_layout else offset
        return column + self.column_shift, row + self.row_shift

    def from_printed(self, printed: Hex) -> Hex:
        pair = printed[0] - self.column_shift, printed[1] - self.row_shift
        return axial_to_offset(pair, self.axial_layout) if self.axial_layout else pair

    def format_label(self, offset: Hex, digits: int) -> str:
        """Return the label of a hex; the dotted style is used for numbers that the chosen style cannot express."""
        first, second = self.to_printed(offset)[:: -1 if self.row_first else 1]
        if self.style == "pair":
            return f"{first},{second}"
        first_text = _pad_number(first, digits)
        second_text = _pad_number(second, self.second_digits or digits)
        if self.style == "lettered" and first > 0 and second >= 0:
            return _format_column_letters(first) + second_text
        is_joined = self.style == "joined" and digits > 1 and self._can_join(first, second, digits)
        return f"{first_text}{'' if is_joined else '.'}{second_text}"

    def parse_label(self, text: str) -> Hex | None:
        """Return the grid's column and row for a label, or None if `text` is not a label."""
        text = text.strip()
        pair = self._parse_own_style(text) or parse_hex_label(text)
        return pair and self.from_printed(pair[::-1] if self.row_first else pair)

    def _can_join(self, first: int, second: int, digits: int) -> bool:
        first_width = digits + 1 if self.growing_half == "first" else digits
        second_width = (self.second_digits or digits) + (1 if self.growing_half == "second" else 0)
        return len(str(abs(first))) <= first_width and len(str(abs(second))) <= second_width

    def _parse_own_style(self, text: str) -> Hex | None:
        if len(text) > _MAX_LABEL_LENGTH:
            return None
        if self.style == "lettered" and (match := _LETTERED.fullmatch(text)):
            return parse_column_letters(match[1]), int(match[2])
        pattern = None
        if self.style == "pair":
            pattern = r"(-?\d+) ?, ?(-?\d+)"
        elif self.style == "joined" and self.digits:
            first_growth = r"[1-9]?" if self.growing_half == "first" else ""
            second_growth = r"[1-9]?" if self.growing_half == "second" else ""
            second_digits = self.second_digits or self.digits
            pattern = rf"(-?{first_growth}\d{{{self.digits}}})(-?{second_growth}\d{{{second_digits}}})"
        match = re.fullmatch(pattern, text) if pattern else None
        return (int(match[1]), int(match[2])) if match else None


def _pad_number(number: int, digits: int) -> str:
    return f"{'-' if number < 0 else ''}{abs(number):0{digits}}"


def _infer_digit_count(number: str) -> int:
    number = number.lstrip("-")
    return min(len(number), 6 if number.startswith("0") else 2)


def _format_column_letters(number: int) -> str:
    quotient, remainder = divmod(number - 1, 26)
    return (_format_column_letters(quotient) if quotient else "") + chr(ord("A") + remainder)
