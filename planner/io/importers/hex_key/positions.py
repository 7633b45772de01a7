"""Finds the hex of each row of a key, and the numbering that reproduces the key's own labels."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from planner.io.importers.hex_key.columns import Columns, get_cell, get_pair_label
from planner.io.importers.hex_key.labels import infer_numbering, parse_hex_column, parse_number_pair
from planner.io.importers.hex_key.shapes import infer_coordinates
from planner.io.importers.hex_numbering import ParsedNumbering
from planner.io.importers.options import HexCoordinates, ImportOptions, LabelOrder
from planner.io.importers.tables import Rows
from planner.model.numbering import Hex, Numbering, axial_to_offset

_SAMPLE_ROW_COUNT = 300


@dataclass(frozen=True)
class Positions:
    labels: list[str]  # one for each row
    hexes: Sequence[Hex | None]  # likewise; None for an unreadable label
    numbering: ParsedNumbering


def find_positions(
    rows: Rows,
    columns: Columns,
    options: ImportOptions,
    stated_order: LabelOrder | None,
    stated_coordinates: HexCoordinates | None,
) -> Positions:
    """`options` overrides `stated_order` and `stated_coordinates`, which are what the file says."""
    if (index := columns.roles.get("hex")) is not None:
        labels = [row[index] if index < len(row) and row[index].isdecimal() else get_cell(row, index) for row in rows]
        hexes = parse_hex_column(labels)
        numbering = infer_numbering(labels, hexes)
        stated_order = stated_order or _infer_order(rows, columns, hexes)
        if (options.numbering or stated_order) == "row-first":
            hexes = [pair and (pair[1], pair[0]) for pair in hexes]
            numbering = replace(numbering, row_first=True)
        return Positions(labels, hexes, ParsedNumbering(numbering, has_unstated_order=stated_order is None))

    assert columns.pair_indexes
    labels = [get_pair_label(row, columns.pair_indexes) for row in rows]
    hexes = [*map(parse_number_pair, labels)]
    if not columns.has_qr:
        return Positions(labels, hexes, ParsedNumbering())
    coordinates = (
        stated_coordinates or _infer_from_cube_column(rows, columns) or infer_coordinates({*filter(None, hexes)})
    )
    numbering = Numbering("pair")
    if (options.hex_coordinates or coordinates) == "axial":
        layout = options.layout or "even-q"
        hexes = [pair and axial_to_offset(pair, layout) for pair in hexes]
        numbering = replace(numbering, axial_layout=layout)
    return Positions(labels, hexes, ParsedNumbering(numbering, has_qr_columns=True, coordinates=coordinates))


def _infer_order(rows: Rows, columns: Columns, hexes: Sequence[Hex | None]) -> LabelOrder | None:
    """Return the order in which the labels repeat the key's separate column and row numbers, if they do."""
    if not columns.pair_indexes:
        return None
    comparisons = [
        (halves, pair)
        for halves, row in zip(hexes, rows[:_SAMPLE_ROW_COUNT], strict=False)
        if halves and (pair := parse_number_pair(get_pair_label(row, columns.pair_indexes)))
    ]
    is_column_first = all(halves == pair for halves, pair in comparisons)
    is_row_first = all(halves == pair[::-1] for halves, pair in comparisons)
    return None if is_column_first == is_row_first else "row-first" if is_row_first else "column-first"


def _infer_from_cube_column(rows: Rows, columns: Columns) -> HexCoordinates | None:
    """Return axial if the key has the third cube coordinate, for which q + r + s = 0."""
    if "s" not in columns.roles:
        return None
    q_index, r_index, s_index = (columns.roles[role] for role in "qrs")
    sums = {
        sum(qr) + qs[1]
        for row in rows[:_SAMPLE_ROW_COUNT]
        if (qr := parse_number_pair(get_pair_label(row, (q_index, r_index))))
        and (qs := parse_number_pair(get_pair_label(row, (q_index, s_index))))
    }
    return "axial" if sums == {0} else None
