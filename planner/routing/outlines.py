"""Converts sets of hexes, and values at scattered points, to polygons."""

from collections.abc import Callable, Sequence

import numpy as np
import shapely
from contourpy import FillType, contour_generator
from scipy.interpolate import LinearNDInterpolator
from shapely.geometry.base import BaseGeometry

from planner.model.base import BoolArray, Bounds, FloatArray, IndexArray
from planner.model.hexgrid import HexGrid

_RASTER_PIXEL_COUNT = 90_000


def outline_hexes(grid: HexGrid, cells: IndexArray) -> BaseGeometry:
    """Return the area that `cells` cover."""
    # Hex corners lie on a rectangular lattice. Rounding to it makes the sides of neighbours meet exactly.
    lattice_step = np.abs(grid.corners[1 if grid.flat_topped else 0])
    area: BaseGeometry = shapely.build_area(
        shapely.multilinestrings(np.round(grid.get_boundary_edges(cells) / lattice_step) * lattice_step)
    )
    return area


def trace_contours(
    points: FloatArray,
    values: FloatArray,
    levels: Sequence[float],
    bounds: Bounds,
    is_excluded: Callable[[FloatArray], BoolArray],
) -> list[BaseGeometry]:
    """For each of the ascending `levels`, return the area where the interpolated value is no higher (marching squares).

    Points for which `is_excluded` is true belong to no area.
    """
    origin, corner = np.reshape(bounds, (2, 2))
    pixel_size = np.sqrt((corner - origin).prod() / _RASTER_PIXEL_COUNT)
    xs, ys = (
        np.arange(start - pixel_size, stop + 2 * pixel_size, pixel_size)
        for start, stop in zip(origin, corner, strict=True)
    )
    pixels, outside_value = np.stack(np.meshgrid(xs, ys), axis=-1), 2 * levels[-1] + 1
    raster = LinearNDInterpolator(points, np.minimum(values, outside_value), fill_value=outside_value)(pixels)
    inside = np.nonzero(raster <= levels[-1])
    raster[inside] = np.where(is_excluded(pixels[inside]), outside_value, raster[inside])
    generator = contour_generator(xs, ys, raster, fill_type=FillType.OuterOffset)
    areas = []
    for level in levels:
        polygons = [
            np.split(vertices, offsets[1:-1]) for vertices, offsets in zip(*generator.filled(-1, level), strict=True)
        ]
        area = shapely.MultiPolygon([shapely.Polygon(shell, holes) for shell, *holes in polygons])
        areas.append(shapely.simplify(area, pixel_size / 5))
    return areas
