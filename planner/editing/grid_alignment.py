"""Alignment of lines to a hex grid: from centre to centre, or along hex sides."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal

import numpy as np
import shapely
from numpy.typing import ArrayLike

from planner.editing.shapes import Path, to_path
from planner.model.base import FloatArray, Point
from planner.model.features import LineKind
from planner.model.hexgrid import CORNER_RADIUS, HexGrid

type GridAlignment = Literal["free", "centres", "sides"]
DEFAULT_ALIGNMENTS: dict[LineKind, GridAlignment] = {
    "road": "centres",
    "trail": "centres",
    "rail": "centres",
    "river": "sides",
    "wall": "sides",
    "cliff": "sides",
    "skyway": "free",
    "sea route": "free",
}
_CENTRE_CAPTURE_RADIUS = 0.4  # hexes; a stroke that passes this near a centre goes through the hex
_STROKE_SAMPLE_SPACING = 0.1
_NODE_TOLERANCE = 0.1  # well below the distance between any two nodes
_ALIGNMENT_TOLERANCE = 1e-4
_MIN_PROGRESS = 1e-6  # toward its target, for a step to be a candidate


def find_nearest_nodes(grid: HexGrid, points: ArrayLike, alignment: GridAlignment) -> FloatArray:
    """Return the hex centre or corner nearest to each point, according to `alignment`."""
    xy = np.asarray(points, dtype=float).reshape(-1, 2)
    if alignment == "free":
        return xy
    centres = grid.snap_points(xy)
    if alignment == "centres":
        return centres
    return _quantize_corners(grid, centres + grid.corners[((xy - centres) @ grid.corners.T).argmax(1)])


def snap_line_to_grid(grid: HexGrid, points: Sequence[Point], alignment: GridAlignment) -> Path:
    """Return the grid path through the node nearest to each point, with immediate backtracking removed."""
    nodes = find_nearest_nodes(grid, points, alignment)
    if alignment == "free" or len(nodes) < 2:
        return to_path(nodes)
    chain: list[Point] = []
    for node in to_path(grid.trace_centres(nodes) if alignment == "centres" else _trace_sides(grid, nodes)):
        if chain[-2:-1] == [node]:
            chain.pop()
        else:
            chain.append(node)
    return tuple(chain)


def find_stroke_nodes(grid: HexGrid, stroke: Sequence[Point], alignment: GridAlignment) -> Path:
    """Return the grid nodes that a freehand `stroke` passes."""
    line = shapely.LineString(stroke)
    xy = shapely.get_coordinates(shapely.segmentize(line, _STROKE_SAMPLE_SPACING) if line.length else line)
    nodes = find_nearest_nodes(grid, xy, alignment)
    is_captured = (np.hypot(*(xy - nodes).T) < _CENTRE_CAPTURE_RADIUS) | (alignment != "centres")
    is_captured[[0, -1]] = True
    return to_path(nodes[is_captured])


def detect_alignment(grid: HexGrid | None, points: Sequence[Point]) -> GridAlignment:
    """Return the alignment that all of `points` already satisfy."""
    alignments: tuple[GridAlignment, ...] = ("centres", "sides")
    matching = (
        alignment
        for alignment in alignments
        if grid and np.allclose(find_nearest_nodes(grid, points, alignment), points, 0, _ALIGNMENT_TOLERANCE)
    )
    return next(matching, "free")


def _trace_sides(grid: HexGrid, corners: FloatArray) -> FloatArray:
    """Connect `corners` by a greedy walk along hex sides, staying closest to each straight segment.

    Three sides leave each corner, and their negatives leave its neighbours, so the steps alternate in sign.
    """
    candidates = corners[0] + grid.corners
    is_corner = np.hypot(*(candidates - find_nearest_nodes(grid, candidates, "centres")).T) > _NODE_TOLERANCE
    steps: list[complex] = (grid.corners[is_corner] @ [1, 1j]).tolist()
    targets: list[complex] = (corners @ [1, 1j]).tolist()
    path = targets[:1]
    for start, end in pairwise(targets):
        while (remaining := abs(end - path[-1])) > _NODE_TOLERANCE:
            next_corners = [
                corner for step in steps if abs(end - (corner := path[-1] + step)) < remaining - _MIN_PROGRESS
            ]
            path.append(min(next_corners, key=lambda corner: round(abs(((corner - start) / (end - start)).imag), 9)))
            steps = [-step for step in steps]
    return _quantize_corners(grid, np.column_stack([np.real(path), np.imag(path)]))


def _quantize_corners(grid: HexGrid, corners: FloatArray) -> FloatArray:
    """Round `corners` to the corner lattice, so that each is bit-identical from any of its three hexes."""
    unit = np.array([CORNER_RADIUS / 2, 0.5] if grid.flat_topped else [0.5, CORNER_RADIUS / 2])
    return np.asarray(np.rint(corners / unit) * unit + 0)  # adding 0 turns -0.0 into 0.0
