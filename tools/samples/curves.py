"""Procedural curves. Each is seeded by its own control points, so editing one changes no other."""

import zlib
from itertools import pairwise

import numpy as np
import shapely
from scipy.interpolate import CubicSpline


def round_points(points):
    return tuple((x, y) for x, y in np.round(points, 2).tolist())


def _create_rng(points):
    return np.random.default_rng(zlib.crc32(repr(round_points(points)).encode()))


def build_meander(points, step, amplitude=0.0):
    """Sample a cubic spline through `points` about every `step`, offset by sine noise of amplitude `amplitude`."""
    points = np.array(points, dtype=float)
    distances = np.concatenate([[0], np.hypot(*np.diff(points, axis=0).T).cumsum()])
    spline = CubicSpline(distances, points, bc_type="natural")
    rng = _create_rng(points)
    parts = []
    for start, end in pairwise(distances):
        sample_count = max(1, round((end - start) / step))
        fractions = np.arange(sample_count) / sample_count
        harmonics = np.arange(1, max(2, sample_count // 3) + 1)
        offsets = rng.normal(size=len(harmonics)) / harmonics**0.3 @ np.sin(np.pi * np.outer(harmonics, fractions))
        positions = start + fractions * (end - start)
        normals = spline(positions, 1)[:, ::-1] * (1, -1)
        parts.append(spline(positions) + normals * (amplitude * offsets * np.sin(np.pi * fractions) ** 0.5)[:, None])
    return round_points(np.vstack([*parts, points[-1:]]))


def build_fractal_polygon(corners, step, roughness=0.17):
    """Apply midpoint displacement until sides are about `step` long, then one round of Chaikin smoothing."""
    ring = np.array(corners, dtype=float)
    rng = _create_rng(ring)
    while True:
        sides = np.roll(ring, -1, axis=0) - ring
        long_indexes = np.flatnonzero(np.hypot(*sides.T) > 2.6 * step)
        if not len(long_indexes):
            break
        displacements = rng.normal(size=(len(long_indexes), 1)).clip(-1.7, 1.7) * roughness
        ring = np.insert(
            ring,
            long_indexes + 1,
            ring[long_indexes] + sides[long_indexes] / 2 + sides[long_indexes, ::-1] * (1, -1) * displacements,
            axis=0,
        )
    rounded = np.stack([ring + sides / 4, ring + sides * 3 / 4], axis=1).reshape(-1, 2)
    return get_largest_part(shapely.make_valid(shapely.Polygon(rounded)).simplify(step / 20))


def build_fractal_ellipse(x, y, radius_x, radius_y, step=2.2):
    angles = np.linspace(0, 2 * np.pi, 8, endpoint=False)
    radius_factors = _create_rng([(x, y)]).uniform(0.85, 1.18, len(angles))
    corners = np.column_stack(
        [x + radius_x * radius_factors * np.cos(angles), y + radius_y * radius_factors * np.sin(angles)]
    )
    return build_fractal_polygon(corners, min(step, radius_x / 5))


def get_largest_part(shape):
    return max(shapely.get_parts(shapely.get_parts(shape)), key=lambda part: part.area)
