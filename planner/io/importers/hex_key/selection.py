"""Chooses which of a file's tables make up its hex key. A heading outranks an inference from content."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from planner.io.importers.hex_key.columns import Columns, find_columns, find_heading_rows
from planner.io.importers.tables import Table
from planner.io.importers.visibility import mentions_secrecy


@dataclass(frozen=True)
class KeyTable:
    table: Table
    columns: Columns


@dataclass(frozen=True)
class KeySelection:
    keys: list[KeyTable]  # the first is the main key; the others add to it
    unused_tables: list[Table]


def select_keys(tables: list[Table]) -> KeySelection:
    """The best table with terrain is the map. Others in its sheet extend it, and any may add places and notes."""
    tables = _join_equal_headings([section for table in tables for section in _split_at_headings(table)])
    candidates = [KeyTable(table, columns) for table in tables if (columns := find_columns(table.rows))]
    if not candidates:
        return KeySelection([], tables)
    main_key = max(candidates, key=_rank_key)
    keys = [main_key]
    for key in (key for key in candidates if key is not main_key):
        is_same_sheet = key.table.sheet_name == main_key.table.sheet_name
        if is_same_sheet and "hex" in key.columns.inferred_roles:
            continue
        if "terrain" in key.columns.inferred_roles and "terrain" not in main_key.columns.inferred_roles:
            key = KeyTable(key.table, find_columns(key.table.rows, infer_terrain=False) or key.columns)
        if is_same_sheet or not key.columns.has_terrain:
            keys.append(key)
    used_ids = {id(key.table) for key in keys}
    return KeySelection(keys, [table for table in tables if id(table) not in used_ids])


def _rank_key(key: KeyTable) -> tuple[bool, ...]:
    inferred_roles = key.columns.inferred_roles
    return (
        key.columns.has_terrain,
        "terrain" not in inferred_roles,
        "hex" not in inferred_roles,
        not mentions_secrecy(key.table.section_title),
    )


def _split_at_headings(table: Table) -> Iterator[Table]:
    """Yield one table for each heading row. Rows above the first are a table only if they could be a key."""
    starts = find_heading_rows(table.rows)
    if not starts:
        yield table
        return
    leading_rows = table.rows[: starts[0]]
    preamble = [*table.preamble, *map(" ".join, leading_rows)]
    if find_columns(leading_rows):
        starts.insert(0, 0)
    for start, end in pairwise([*starts, len(table.rows)]):
        yield replace(table, rows=table.rows[start:end], row_numbers=table.row_numbers[start:end], preamble=preamble)
        preamble = []


def _join_equal_headings(tables: list[Table]) -> list[Table]:
    """Concatenate a sheet's tables that have the same first row, such as one for each region or printed page."""
    groups: dict[object, list[Table]] = {}
    for table in tables:
        if table.rows:
            group_key = table.sheet_name, tuple(table.rows[0]), mentions_secrecy(table.section_title)
            groups.setdefault(group_key, []).append(table)
    return [
        replace(
            group[0],
            rows=[row for table in group for row in table.rows],
            row_numbers=[number for table in group for number in table.row_numbers],
        )
        if len(group) > 1
        else group[0]
        for group in groups.values()
    ]
