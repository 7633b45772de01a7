"""The lattice of a picture's hex centres, fitted to clicked points by least squares."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from planner.errors import InvalidInputError
from planner.model.background_image import AffineTransform
from planner.model.base import FloatArray, Point
from planner.model.hexgrid import HexGrid

MAX_STRETCH = 1.55  # the ratio of the longest step between neighbours to the shortest

_NOT_ADJACENT_MESSAGE = "Those three hexes do not all touch one another. Click three that meet at one corner."


@dataclass(frozen=True)
class Lattice:
    """`transform` maps the picture to a plane in which its hexes are regular and one is centred on the origin."""

    transform: AffineTransform
    flat_topped: bool

    @classmethod
    def fit(cls, pixels: ArrayLike, centres: ArrayLike, flat_topped: bool) -> Lattice:
        """Return the least-squares lattice that maps `pixels` to `centres`."""
        plane = np.asarray(centres, dtype=float)
        solution = np.linalg.lstsq(np.column_stack([plane, np.ones(len(plane))]), np.asarray(pixels, dtype=float))[0]
        steps = np.linalg.inv(solution[:2])
        return cls(AffineTransform.from_vectors(-solution[2] @ steps, steps), flat_topped)

    @property
    def grid(self) -> HexGrid:
        return _build_unit_grid(self.flat_topped)

    @property
    def pitch_pixels(self) -> float:
        """The distance between adjacent centres."""
        return 1 / self.transform.pixel_size

    def find_nearest_centres(self, pixels: ArrayLike) -> FloatArray:
        """Return the centre, in the plane, of the hex under each pixel."""
        return self.grid.snap_points(self.transform.to_map(pixels))

    def compute_residuals(self, pixels: ArrayLike) -> FloatArray:
        """Return the distance in hexes from each pixel to the nearest centre."""
        return np.asarray(np.linalg.norm(self.transform.to_map(pixels) - self.find_nearest_centres(pixels), axis=-1))


def fit_lattice(clicks: Sequence[Point] | FloatArray) -> Lattice:
    """Fit a lattice to `clicks`. The first three are mutually adjacent hexes; each later one refines the fit."""
    pixels = np.asarray(clicks, dtype=float)
    edges = pixels[[1, 2, 2]] - pixels[[0, 0, 1]]
    lengths = np.linalg.norm(edges, axis=1)
    if not 0 < lengths.max() <= MAX_STRETCH * lengths.min():
        raise InvalidInputError(_NOT_ADJACENT_MESSAGE)
    min_x_component, min_y_component = np.abs(edges / lengths[:, None]).min(0)
    flat_topped = bool(min_x_component < min_y_component)  # flat-topped hexes stand in columns
    sides = _build_unit_grid(flat_topped).sides
    first, second = (edges[:2] @ sides.T).argmax(1)
    if (first - second) % 6 not in (1, 5):
        raise InvalidInputError(_NOT_ADJACENT_MESSAGE)
    centres = [np.zeros(2), sides[first], sides[second]]
    lattice = Lattice.fit(pixels[:3], centres, flat_topped)
    for count, pixel in enumerate(pixels[3:], 4):
        centres.append(lattice.find_nearest_centres(pixel))
        lattice = Lattice.fit(pixels[:count], centres, flat_topped)
    return lattice


def _build_unit_grid(flat_topped: bool) -> HexGrid:
    """Return a one-hex grid, for coordinate arithmetic that does not depend on the grid's size."""
    return HexGrid("odd-q" if flat_topped else "odd-r", 1, 1)
