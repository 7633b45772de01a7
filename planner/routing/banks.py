"""Finds a point on each side of the barriers (rivers, walls, cliffs) that pass near a position."""

import numpy as np

from planner.model.base import FloatArray
from planner.routing.segment_index import SegmentIndex

_CHORD_COUNT = 36
_CHORD_PHASE = 0.37  # keeps the circle's vertices off the directions in which barriers are usually drawn


def find_bank_points(barriers: SegmentIndex, centres: FloatArray, radius: float) -> dict[int, FloatArray]:
    """Map the index of each centre near a barrier to the midpoints of the arcs that barriers cut from its circle."""
    chord_angle = 2 * np.pi / _CHORD_COUNT
    angles = (np.arange(_CHORD_COUNT + 1) + _CHORD_PHASE) * chord_angle
    centre_indexes = np.unique(barriers.find_segments_near(centres, radius)[0])
    circles = centres[centre_indexes, None] + _to_cartesian(angles, radius)
    crossings, _ = barriers.find_intersections(circles[:, :-1].reshape(-1, 2), circles[:, 1:].reshape(-1, 2))
    circle, chord = np.divmod(np.unique(crossings.query), _CHORD_COUNT)
    first_arcs = np.flatnonzero(np.diff(circle, prepend=-1))
    arc_starts = angles[chord] + chord_angle / 2
    arc_ends = np.roll(arc_starts, -1)
    arc_ends[np.roll(first_arcs, -1) - 1] = arc_starts[first_arcs] + 2 * np.pi
    midpoints = centres[centre_indexes[circle]] + _to_cartesian((arc_starts + arc_ends) / 2, radius)
    return dict(zip(centre_indexes[circle[first_arcs]].tolist(), np.split(midpoints, first_arcs[1:]), strict=False))


def _to_cartesian(angles: FloatArray, radius: float) -> FloatArray:
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])
