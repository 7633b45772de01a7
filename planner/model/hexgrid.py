"""Hex arithmetic for all four layouts.

A hex is identified by its offset coordinates (column, row), which never change.
`numbering` turns them into the labels of the GM's book.
In the plane, neighbouring centres are one unit apart and y runs down.
A *lane* is a column of flat-topped hexes or a row of pointy ones.
A *cell* is a hex's index in the grid's flattened, row-major layers.
"""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import Annotated

import numpy as np
from annotated_types import Ge, Le
from numpy.typing import ArrayLike

from planner.model.base import MAX_ARRAY_SIZE, Bounds, FloatArray, IndexArray, Model, Point, to_point
from planner.model.numbering import Hex as Hex
from planner.model.numbering import Layout as Layout
from planner.model.numbering import Numbering
from planner.model.numbering import parse_hex_label as parse_hex_label

MAX_HEXES = MAX_ARRAY_SIZE
OFF_GRID = -1
LANE_WIDTH = math.sqrt(3) / 2  # the distance between adjacent lanes
CORNER_RADIUS = 1 / math.sqrt(3)

_HexNumber = Annotated[int, Ge(-100_000), Le(100_000)]


@dataclass(frozen=True)
class HexGrid(Model):
    layout: Layout
    columns: Annotated[int, Ge(1)]
    rows: Annotated[int, Ge(1)]
    first_column: _HexNumber = 1
    first_row: _HexNumber = 1
    numbering: Numbering = Numbering()

    def __post_init__(self) -> None:
        if self.size > MAX_HEXES:
            raise ValueError(f"{self.columns} by {self.rows} hexes exceeds the limit of {MAX_HEXES:,}")

    @property
    def size(self) -> int:
        return self.columns * self.rows

    @property
    def flat_topped(self) -> bool:
        return self.layout.endswith("q")

    @cached_property
    def corners(self) -> FloatArray:
        """A hex's six corners, relative to its centre."""
        angles = np.radians(np.arange(6) * 60 + (0 if self.flat_topped else 30))
        return np.column_stack([CORNER_RADIUS * np.cos(angles), CORNER_RADIUS * np.sin(angles)])

    @cached_property
    def sides(self) -> FloatArray:
        """The step to each neighbour. Side i lies between corners i and i + 1."""
        return np.asarray(self.corners + np.roll(self.corners, -1, axis=0))

    @cached_property
    def bounds(self) -> Bounds:
        columns = np.clip([0, 1, self.columns - 2, self.columns - 1], 0, self.columns - 1)
        rows = np.clip([0, 1, self.rows - 2, self.rows - 1], 0, self.rows - 1)
        centres = self.get_centres(np.add.outer(rows * self.columns, columns).ravel())
        minimum, maximum = centres.min(0) + self.corners.min(0), centres.max(0) + self.corners.max(0)
        return float(minimum[0]), float(minimum[1]), float(maximum[0]), float(maximum[1])

    def get_cells(self, columns: ArrayLike, rows: ArrayLike) -> IndexArray:
        """Return the cell at each column and row, or OFF_GRID."""
        column_indices, row_indices = np.asarray(columns) - self.first_column, np.asarray(rows) - self.first_row
        inside = (
            (column_indices >= 0) & (column_indices < self.columns) & (row_indices >= 0) & (row_indices < self.rows)
        )
        cells: IndexArray = np.where(inside, row_indices * self.columns + column_indices, OFF_GRID).astype(np.intp)
        return cells

    def contains(self, offset: Hex) -> bool:
        return 0 <= offset[0] - self.first_column < self.columns and 0 <= offset[1] - self.first_row < self.rows

    def get_offset_coordinates(self, cells: ArrayLike) -> tuple[IndexArray, IndexArray]:
        """Return the column and row of each cell."""
        row_indices, column_indices = np.divmod(np.asarray(cells, dtype=np.intp), self.columns)
        return column_indices + self.first_column, row_indices + self.first_row

    def get_centres(self, cells: ArrayLike) -> FloatArray:
        return self.offset_to_centres(*self.get_offset_coordinates(cells))

    def offset_to_centres(self, columns: IndexArray, rows: IndexArray) -> FloatArray:
        """Return the centre of the hex at each column and row, on the grid or off it."""
        lane, along = (columns, rows) if self.flat_topped else (rows, columns)
        coordinates = [lane * LANE_WIDTH, along + self._get_stagger(lane)]
        return np.stack(coordinates if self.flat_topped else coordinates[::-1], axis=-1)

    def get_centre(self, cell: int) -> Point:
        return _get_centre(self, int(cell))

    def points_to_offset(self, points: ArrayLike) -> tuple[IndexArray, IndexArray]:
        """Return the column and row of the hex under each point: the nearer centre in the two adjacent lanes."""
        xy = np.asarray(points, dtype=float)
        across, along = (xy[..., 0], xy[..., 1]) if self.flat_topped else (xy[..., 1], xy[..., 0])
        lane = np.floor(across / LANE_WIDTH).astype(np.intp)
        stagger = self._get_stagger(lane)
        near, far = np.rint(along - stagger), np.rint(along - 0.5 + stagger)
        gap = across - lane * LANE_WIDTH
        squared_distance = gap**2 + (along - stagger - near) ** 2
        in_next_lane = (LANE_WIDTH - gap) ** 2 + (along - 0.5 + stagger - far) ** 2 < squared_distance
        lane, step = lane + in_next_lane, np.where(in_next_lane, far, near).astype(np.intp)
        return (lane, step) if self.flat_topped else (step, lane)

    def snap_points(self, points: ArrayLike) -> FloatArray:
        """Return the centre of the hex under each point, on the grid or off it."""
        return self.offset_to_centres(*self.points_to_offset(points))

    def find_cells(self, points: ArrayLike) -> IndexArray:
        return self.get_cells(*self.points_to_offset(points))

    def find_cell(self, point: Point) -> int:
        return _find_cell(self, float(point[0]), float(point[1]))

    def get_boundary_edges(self, cells: ArrayLike) -> FloatArray:
        """Return the endpoints of each side between one of `cells` and a hex that is not among them."""
        inside = np.asarray(cells, dtype=np.intp)
        cell, side = np.nonzero(~np.isin(self.get_neighbours(inside), inside))
        return np.asarray(
            self.get_centres(inside[cell])[:, None] + self.corners[np.column_stack([side, (side + 1) % 6])]
        )

    def get_neighbours(self, cells: ArrayLike) -> IndexArray:
        """Return the six neighbours of each cell, in the order of `sides`, or OFF_GRID."""
        columns, rows = self.get_offset_coordinates(cells)
        # Steps depend only on whether the lane is odd, so measure them from hexes 0,0 and 1,1.
        origins = np.arange(2)
        to_columns, to_rows = self.points_to_offset(self.offset_to_centres(origins, origins)[:, None] + self.sides)
        lane_parity = (columns if self.flat_topped else rows) & 1
        return self.get_cells(
            columns[..., None] + (to_columns - origins[:, None])[lane_parity],
            rows[..., None] + (to_rows - origins[:, None])[lane_parity],
        )

    def trace_cells(self, points: ArrayLike) -> IndexArray:
        """Return the cells of `trace_centres`."""
        return self.find_cells(self.trace_centres(points))

    def trace_centres(self, points: ArrayLike) -> FloatArray:
        """Return the centres of the connected hexes along a polyline (hex line drawing by interpolation)."""
        centres = self.snap_points(points)
        spans = np.diff(centres, axis=0)
        step_counts = np.rint(np.abs(spans @ self.corners.T).max(1, initial=0) * 2).astype(np.intp)
        span_indices = np.repeat(np.arange(len(step_counts)), step_counts)
        step_indices = np.arange(len(span_indices)) - np.repeat(np.cumsum(step_counts) - step_counts, step_counts)
        samples = np.vstack(
            [
                centres[span_indices] + spans[span_indices] * (step_indices / step_counts[span_indices])[:, None],
                centres[-1:],
            ]
        )
        # A line along a hex side could take either hex: always the same one, unless that is off the grid.
        bias = np.array([1e-6, 2e-6])
        samples += np.where(self.find_cells(samples + bias)[:, None] == OFF_GRID, -bias, bias)
        return self.snap_points(samples)

    def get_hex(self, cell: int) -> Hex:
        row_index, column_index = divmod(cell, self.columns)
        return column_index + self.first_column, row_index + self.first_row

    def format_label(self, cell: int) -> str:
        return self.numbering.format_label(self.get_hex(cell), self.digits)

    def parse_label(self, text: str) -> int:
        offset = self.numbering.parse_label(text)
        return int(self.get_cells(*offset)) if offset else OFF_GRID

    @cached_property
    def digits(self) -> int:
        """The digit count of each half of a label."""
        return self.numbering.digits or max(2, len(str(max(self.numbering.to_printed(self.get_hex(self.size - 1))))))

    @property
    def printed_layout(self) -> Layout:
        """The layout in terms of the printed columns and rows, whose parity a shift may have swapped."""
        is_parity_swapped = (self.numbering.column_shift if self.flat_topped else self.numbering.row_shift) % 2
        layouts: tuple[Layout, Layout] = ("even-q", "odd-q") if self.flat_topped else ("even-r", "odd-r")
        return layouts[layouts.index(self.layout) ^ is_parity_swapped]

    def _get_stagger(self, lanes: IndexArray) -> FloatArray:
        return ((lanes + self.layout.startswith("even")) & 1) * 0.5


# A plan asks about the same few points hundreds of times, and numpy is slow for a single point.
@lru_cache(maxsize=4096)
def _get_centre(grid: HexGrid, cell: int) -> Point:
    return to_point(grid.get_centres(cell))


@lru_cache(maxsize=4096)
def _find_cell(grid: HexGrid, x: float, y: float) -> int:
    return int(grid.find_cells((x, y)))
