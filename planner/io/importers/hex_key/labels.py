"""Parses a key's hex labels, which spreadsheets alter. A label's meaning can depend on the other labels."""

import re
from collections.abc import Collection, Sequence
from itertools import compress, product

import numpy as np
from numpy.typing import ArrayLike

from planner.errors import InvalidInputError
from planner.model.base import IndexArray
from planner.model.hexgrid import Hex
from planner.model.numbering import Numbering, parse_column_letters

_JOINED = re.compile(r"-?(\d{1,8})(?:[.,]0)?")
_PAIR = re.compile(r"(-?\d{1,5}) ?([.,:;/x_ -]) ?(-?\d{1,5})")
_LETTERED = re.compile(r"([a-z]{1,2})[ .-]?(\d{1,3})")
_NUMBER_PAIR = re.compile(r"([-+]?\d{1,7}) ([-+]?\d{1,7})")
_MAX_DIGITS = 8
_SAMPLE_LABEL_COUNT = 200

type HexesByLabel = dict[str, Hex]
type _Reading = tuple[IndexArray, IndexArray]  # the column and the row of each label


def _strip_label(label: str) -> str:
    """Return 0304 for `Hex #0304`, `'0304` or `="0304"`."""
    return re.sub(r"^hex\b", "", label[:40].casefold().replace("−", "-").strip()).strip(" #'\"=()[]:*.")


def is_hex_label(label: str) -> bool:
    text = _strip_label(label)
    return bool(re.fullmatch(r"-?\d{3,8}", text) or _PAIR.fullmatch(text) or _LETTERED.fullmatch(text))


def parse_hex_column(labels: Sequence[str]) -> list[Hex | None]:
    """Return what `parse_hex_labels` gives for each label, or None."""
    # Nearly always, every label is blank or plain digits, and a key may have millions.
    filled_labels = [*filter(None, labels)]
    if all(map(str.isdecimal, filled_labels)) and max(map(len, filled_labels), default=0) <= _MAX_DIGITS:
        hexes = iter(_split_digits(filled_labels))
        return [next(hexes, None) if label else None for label in labels]
    return [*map(parse_hex_labels(labels).get, labels)]


def parse_hex_labels(labels: Sequence[str]) -> HexesByLabel:
    """Return the two halves of each label that is in the key's prevailing style: numeric or lettered."""
    digits = {label: label for label in labels if label.isdecimal() and len(label) <= _MAX_DIGITS}
    texts = {label: _strip_label(label) for label in labels if label not in digits}
    digits |= {label: match[1] for label, text in texts.items() if (match := _JOINED.fullmatch(text))}
    pairs = {label: match for label, text in texts.items() if (match := _PAIR.fullmatch(text))}
    hexes: HexesByLabel = {}
    if pairs.keys() - digits.keys():  # among pairs, 3.0 is a pair too
        hexes = _parse_pairs(pairs, digits)
        digits = {label: text for label, text in digits.items() if label not in hexes}
    joined = dict(zip(digits, _split_digits(digits.values()), strict=False))
    negative_labels = [label for label, text in texts.items() if label in joined and text.startswith("-")]
    joined |= {label: (-joined[label][0], joined[label][1]) for label in negative_labels}
    # Next to 0100, the hyphen of 01-01 is a minus sign rather than a separator.
    hyphenated_labels = [label for label, match in pairs.items() if match[2] == "-"]
    if hyphenated_labels and any(second == 0 for _, second in joined.values()):
        hexes |= {label: (hexes[label][0], -hexes[label][1]) for label in hyphenated_labels}
    joined |= hexes
    lettered = {label: match for label, text in texts.items() if (match := _LETTERED.fullmatch(text))}
    if len(lettered) > len(joined):
        return {label: (parse_column_letters(match[1]), int(match[2])) for label, match in lettered.items()}
    return joined


def parse_number_pair(label: str) -> Hex | None:
    """Parse two integers that a space separates."""
    match = _NUMBER_PAIR.fullmatch(label.replace("−", "-"))
    return (int(match[1]), int(match[2])) if match else None


def infer_numbering(labels: Sequence[str], hexes: Sequence[Hex | None]) -> Numbering:
    """Return the column-first numbering that reproduces most labels, with any leading zeros that were lost.

    Labels with a separator, such as 03.04, are shown joined, unless some are negative.
    """
    labels, pairs = [*compress(labels, hexes)], [*filter(None, hexes)]
    if not labels:
        return Numbering()
    lengths = [*map(len, labels)]
    stride = len(labels) // _SAMPLE_LABEL_COUNT + 1
    indexes = [*range(0, len(labels), stride), lengths.index(min(lengths)), lengths.index(max(lengths))]
    sample = {_strip_label(labels[index]): pairs[index] for index in indexes}
    if lettered := [match for text in sample if (match := _LETTERED.fullmatch(text))]:
        return Numbering("lettered", min(len(match[2]) for match in lettered))
    # The default comes first, so that it wins a tie.
    candidates = [Numbering()]
    candidates += [
        Numbering("joined", first, second_digits=None if second == first else second)
        for first, second in product((2, 3, 4), repeat=2)
    ]
    candidates += [Numbering("joined", 2, growing_half="second"), Numbering("joined", 2, growing_half="first")]
    if any(min(pair) < 0 for pair in sample.values()):
        candidates += [Numbering("dotted", 1), Numbering("dotted", 2)]
    elif not any(map(str.isdecimal, sample)):
        return Numbering()
    return max(candidates, key=lambda numbering: _count_matches(numbering, sample))


def _count_matches(numbering: Numbering, sample: HexesByLabel) -> tuple[int, int]:
    """Count the labels that `numbering` reproduces apart from leading zeros, and those that it reproduces exactly."""
    comparisons = [(text, numbering.format_label(pair, numbering.digits or 2)) for text, pair in sample.items()]
    return (
        sum(expected.lstrip("-0") == actual.lstrip("-0") for expected, actual in comparisons),
        sum(expected == actual for expected, actual in comparisons),
    )


def _parse_pairs(pairs: dict[str, re.Match[str]], digits: dict[str, str]) -> HexesByLabel:
    # Stored as decimal numbers, 03.10 becomes 3.1 and 03.00 becomes 3. A label such as 3.09 reveals that.
    are_decimals = any(match[2] in ".," and re.fullmatch(r"0\d", match[3]) for match in pairs.values())
    hexes = {
        label: (int(match[1]), int(match[3].ljust(2, "0") if are_decimals and match[2] in ".," else match[3]))
        for label, match in pairs.items()
    }
    if are_decimals:
        hexes |= {label: (int(text), 0) for label, text in digits.items() if len(text) <= 2}
    return hexes


def _split_digits(digits: Collection[str]) -> list[Hex]:
    """Split labels that have no separator. Of the consistent readings, the most compact map is chosen."""
    label_lengths = np.fromiter(map(len, digits), np.intp)
    lengths = set(np.flatnonzero(np.bincount(label_lengths)).tolist())
    if max(lengths, default=0) < 3:
        return []  # serial numbers
    numbers = np.fromiter(map(int, digits), np.int64)
    padded_lengths = set(np.unique(label_lengths[numbers < 10 ** (label_lengths - 1)]).tolist())

    def to_hexes(reading: _Reading) -> list[Hex]:
        return [*zip(reading[0].tolist(), reading[1].tolist(), strict=True)]

    if all(length % 2 == 0 and length >= 4 for length in lengths) and (len(lengths) == 1 or padded_lengths):
        return to_hexes(np.divmod(numbers, 10 ** (label_lengths // 2)))

    # The row has a fixed width, and the column takes the rest.
    row_widths = list(range(2, (max(lengths) + 1) // 2 + 1))
    if 5 in padded_lengths and 4 in lengths:
        row_widths = []  # a label that kept its leading zero shows that the column has the fixed width
    elif 5 in padded_lengths:
        row_widths.reverse()  # on a tie, 01100 is column 1, row 100
    readings = [np.divmod(numbers, 10**width) for width in row_widths]

    # The column has two digits, and the row grows to three past 99: 0199, 01100.
    long_labels = [text for text in digits if len(text) > 4]
    has_growing_rows = max(lengths) == 5 and min(lengths) < 5 and all(text[2] != "0" for text in long_labels)
    if has_growing_rows:
        readings.append(np.divmod(numbers, np.where(label_lengths == 5, 1000, 100)))

    best = min(readings, key=lambda reading: compute_bounding_area(*reading), default=None)
    # Without leading zeros, 1101 is both column 1, row 101 and column 11, row 1.
    if best is None or (has_growing_rows and best is readings[-1] and min(lengths) < 4):
        example = next((text for text in long_labels if text[2] == "0"), long_labels[0])
        raise InvalidInputError(
            f"hex numbers such as {example} do not show where the column ends and the row begins. "
            "Write them all with six digits (001100), or with a dot between column and row (1.100), as text."
        )
    return to_hexes(best)


def compute_bounding_area(columns: ArrayLike, rows: ArrayLike) -> int:
    column_span, row_span = np.ptp(np.array([columns, rows]), axis=1).tolist()
    return int((column_span + 1) * (row_span + 1))
