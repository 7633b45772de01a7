"""Detection of a hex grid that is printed on a picture.

The autocorrelation of the picture's edges peaks at every lattice vector, and distant peaks give the spacing to a
fraction of a pixel. Folding the picture into one unit cell and matching a hex outline then gives the phase.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import combinations, islice, pairwise
from typing import NamedTuple

import numpy as np
from scipy import fft, ndimage

from planner.digitizing.lattice import Lattice, fit_lattice
from planner.digitizing.pixels import FeatureArray, PixelPyramid, to_opponent_colours
from planner.errors import InvalidInputError
from planner.model.base import FloatArray, Point

WINDOW_PIXELS = 1280  # the side of the analyzed crop
TARGET_PITCH_PIXELS = 28  # refinement uses the smallest pyramid level with at least this pitch
MIN_PITCH_PIXELS = 9
FOLD_BINS = 36  # along each side of the unit cell
# The edge strength on a hex's weakest side less that beside it, as a fraction of the mean. Printed grids give
# 0.5 and more; rows of tree symbols give up to 0.1.
MIN_CONTRAST = 0.18
CONCLUSIVE_CONTRAST = 0.5
MIN_COARSE_CONTRAST = 0.25  # on a coarser level, where rows of symbols blur into lines
MIN_BOLD_CONTRAST = 0.3  # of an outline's darkness or lightness
CLICK_TOLERANCE_HEXES = 0.25  # between a click and the detected centre


class _Match(NamedTuple):
    lattice: Lattice
    contrast: float


def find_grid(pyramid: PixelPyramid) -> Lattice | None:
    """Detect a grid automatically. Of nested grids, return the finer."""
    get_window = _build_window_cache(pyramid, pyramid.size / 2)
    for level_index in (0, 2, 4):
        for estimate in islice(get_window(level_index).generate_candidates(), 8):
            if lattice := _refine_across_levels(get_window, estimate, level_index):
                return lattice
        if pyramid.size.max() / 2**level_index <= WINDOW_PIXELS:
            break
    return None


def fit_grid(pyramid: PixelPyramid, clicks: Sequence[Point]) -> Lattice:
    """Fit a grid to the clicked centres, refined against the printed outlines if they can be detected."""
    estimate = fit_lattice(clicks[:3])
    for centre in (pyramid.size / 2, np.array(clicks[0])):
        level_index = _get_level_index(estimate, TARGET_PITCH_PIXELS)
        lattice = _refine_across_levels(_build_window_cache(pyramid, centre), estimate, level_index)
        if lattice and lattice.compute_residuals(clicks).max() < CLICK_TOLERANCE_HEXES:
            return lattice
    return fit_lattice(clicks)


def _build_window_cache(pyramid: PixelPyramid, centre: FloatArray) -> Callable[[int], _AnalysisWindow]:
    """Return a function from a pyramid level's index to its window about `centre`."""
    return cache(lambda level_index: _AnalysisWindow(pyramid, 2**level_index, centre))


def _get_level_index(lattice: Lattice, min_pitch_pixels: float) -> int:
    """Return the coarsest pyramid level on which the pitch of `lattice` is at least `min_pitch_pixels`."""
    return max(0, math.floor(math.log2(lattice.pitch_pixels / min_pitch_pixels)))


def _refine_across_levels(
    get_window: Callable[[int], _AnalysisWindow], estimate: Lattice, first_level: int
) -> Lattice | None:
    """Refine `estimate` on `first_level` and on coarser levels, and return the match with the highest contrast.

    A hairline shows only at high resolution. A bold outline is two separate edges there, and a line only when reduced.
    """
    coarse_levels = {_get_level_index(estimate, pitch) for pitch in (TARGET_PITCH_PIXELS, TARGET_PITCH_PIXELS / 2)}
    matches = []
    for level_index in (first_level, *sorted(index for index in coarse_levels if index > first_level)):
        match = get_window(level_index).refine_lattice(estimate)
        if match and match.contrast >= (MIN_CONTRAST if level_index == first_level else MIN_COARSE_CONTRAST):
            matches.append(match)
            level_pitch = match.lattice.pitch_pixels / 2**level_index
            if match.contrast >= CONCLUSIVE_CONTRAST and level_pitch < 4 * TARGET_PITCH_PIXELS:
                return match.lattice
    return max(matches, key=lambda match: match.contrast).lattice if matches else None


class _AnalysisWindow:
    """The edge strength and its autocorrelation for a crop of one pyramid level."""

    def __init__(self, pyramid: PixelPyramid, detail_pixels: float, centre: FloatArray) -> None:
        level, self._pixel_size = pyramid.select_level(detail_pixels)
        max_corner = np.maximum(np.subtract(level.shape[::-1], WINDOW_PIXELS), 0)
        left, top = self._corner = np.clip(centre / self._pixel_size - WINDOW_PIXELS / 2, 0, max_corner).astype(int)
        lightness = to_opponent_colours(level[top : top + WINDOW_PIXELS, left : left + WINDOW_PIXELS])[..., 0]
        self._lightness = lightness
        edges = np.abs(lightness - ndimage.gaussian_filter(lightness, 1.5))
        # Compress the range, so that a faint line counts beside bold lettering.
        self._edge_strength = edges / (edges + max(float(edges.mean()), 1e-4))
        detrended = self._edge_strength - ndimage.uniform_filter(self._edge_strength, 15)
        self._max_lag = np.array(detrended.shape[::-1]) // 2
        shape = [fft.next_fast_len(length * 3 // 2 + 2, real=True) for length in detrended.shape]
        self._autocorrelation = fft.fftshift(fft.irfft2(np.abs(fft.rfft2(detrended, shape)) ** 2, shape))
        self._zero_lag = np.array(shape[::-1]) // 2

    def generate_candidates(self) -> Iterator[Lattice]:
        """Yield lattices from triangles of the strongest autocorrelation peaks, smallest first."""
        left, top = self._zero_lag - (max_lag := self._max_lag * 2 // 3)
        neighbourhood = self._autocorrelation[top : top + 2 * max_lag[1] + 1, left : left + 2 * max_lag[0] + 1]
        peaks = np.argwhere((neighbourhood == ndimage.maximum_filter(neighbourhood, 7)) & (neighbourhood > 0))
        steps = peaks[np.argsort(-neighbourhood[*peaks.T])[:81], ::-1] - max_lag
        steps = steps[(np.hypot(*steps.T) >= MIN_PITCH_PIXELS) & (steps @ (1, 0.9) > 0)]
        steps = steps[np.argsort(np.hypot(*steps.T))]
        for first, second in combinations(steps, 2):
            third = second - first
            triangle = np.array([(0, 0), first, second])
            is_closed = np.abs(np.vstack([steps, -steps]) - third).max(1).min() <= 2
            is_axis_aligned = any(min(abs(step)) < 0.1 * max(abs(step)) for step in (first, second, third))
            if is_closed and is_axis_aligned:
                with suppress(InvalidInputError):
                    yield fit_lattice(triangle * self._pixel_size)

    def refine_lattice(self, estimate: Lattice) -> _Match | None:
        """Refine the spacing and phase of `estimate`. Return None if the picture does not repeat at that spacing."""
        sides = estimate.grid.sides
        steps = self._measure_basis(sides[:3], np.linalg.inv(estimate.transform.steps) / self._pixel_size)
        if steps is None:
            return None
        basis = sides[:2] @ steps
        shift, contrast = _match_outline(self._fold(self._edge_strength, basis))
        if contrast >= MIN_CONTRAST:
            # Edge strength locks onto one side of a bold outline; its lightness gives the centre line.
            lightness = ndimage.gaussian_filter(self._fold(self._lightness, basis), 1, mode="wrap")
            bold_matches = _match_outline(1 - lightness), _match_outline(lightness)
            bold_shift, bold_contrast = max(bold_matches, key=lambda match: match[1])
            if bold_contrast >= MIN_BOLD_CONTRAST:
                shift = bold_shift
        centres = (self._corner + (shift + np.array([(0, 0), (1, 0), (0, 1)])) @ basis) * self._pixel_size
        return _Match(Lattice.fit(centres, [(0, 0), *sides[:2]], estimate.flat_topped), contrast)

    def _measure_basis(self, sides: FloatArray, steps: FloatArray) -> FloatArray | None:
        """Fit the pixels per plane unit to ever more distant peaks, each sought where the previous fit predicts it."""
        lags, peaks, lag_hexes = [], [], 1
        pitch = abs(np.linalg.det(steps)) ** 0.5
        while usable_lags := [
            lag for lag in sides * lag_hexes if (np.abs(lag @ steps) + pitch / 4 < self._max_lag).all()
        ]:
            radius = max(2, round(pitch * (0.2 if lag_hexes == 1 else 0.1)))
            lags += usable_lags
            peaks += [self._find_peak_near(lag @ steps, radius) for lag in usable_lags]
            steps, _, rank, _ = np.linalg.lstsq(lags, peaks)
            if rank < 2:
                return None
            lag_hexes = max(lag_hexes + 1, lag_hexes * 3 // 2)
        return steps if lags and abs(np.linalg.det(steps)) ** 0.5 >= max(0.7 * pitch, MIN_PITCH_PIXELS - 1) else None

    def _find_peak_near(self, lag: FloatArray, radius: int) -> FloatArray:
        left, top = corner = np.maximum(np.rint(lag).astype(int) + self._zero_lag - radius, 0)
        neighbourhood = self._autocorrelation[top : top + 2 * radius + 1, left : left + 2 * radius + 1]
        peak = _interpolate_peak(self._autocorrelation, corner[::-1] + _find_argmax(neighbourhood))
        return np.asarray(peak[::-1] - self._zero_lag)

    def _fold(self, values: FeatureArray, basis: FloatArray) -> FloatArray:
        """Return the mean of `values`, one per pixel, in each bin of the unit cell spanned by `basis`."""
        height, width = values.shape
        x = np.arange(width) + 0.5
        y = np.arange(height)[:, None] + 0.5
        inverse = np.linalg.inv(basis) * FOLD_BINS
        first, second = (
            np.rint(x * inverse[0, axis] + y * inverse[1, axis]).astype(int) % FOLD_BINS for axis in range(2)
        )
        bins = (first * FOLD_BINS + second).ravel()

        def sum_bins(weights: FeatureArray | None) -> FloatArray:
            histogram = np.bincount(bins, weights, FOLD_BINS**2).reshape(FOLD_BINS, FOLD_BINS).astype(float)
            return np.asarray(ndimage.gaussian_filter(histogram, 0.7, mode="wrap"))

        return np.asarray(sum_bins(values.ravel()) / np.maximum(sum_bins(None), 1e-9))


def _match_outline(folded: FloatArray) -> tuple[FloatArray, float]:
    """Return the hex centre in unit-cell coordinates, 0 to 1, and the contrast of the outline's weakest side."""
    corners = np.array([(1, 1), (-1, 2), (-2, 1), (-1, -1)]) * FOLD_BINS / 3
    spectrum = fft.rfft2(folded / max(folded.mean(), 1e-9))
    contrasts = []
    for start, end in pairwise(corners):
        side = np.zeros((FOLD_BINS, FOLD_BINS))
        line = np.linspace(start, end, FOLD_BINS)
        for outward, weight in ((0, 1), (0.2, -0.5), (-0.2, -0.5)):
            bins = np.rint(line + outward * (start + end) / 2).astype(int) % FOLD_BINS
            np.add.at(side, tuple(bins.T), weight / FOLD_BINS)
        contrasts.append(fft.irfft2(spectrum * fft.rfft2(side).conj(), side.shape))
    weakest_contrast = np.min(contrasts, axis=0)
    peak_index = _find_argmax(weakest_contrast + np.mean(contrasts, axis=0))
    return _interpolate_peak(np.mean(contrasts, axis=0), peak_index) / FOLD_BINS, float(weakest_contrast[*peak_index])


def _find_argmax(values: FloatArray) -> FloatArray:
    return np.array(np.unravel_index(values.argmax(), values.shape))


def _interpolate_peak(values: FloatArray, index: FloatArray) -> FloatArray:
    """Return the sub-pixel position of the peak at `index`, by parabolic interpolation along each axis."""
    before, peak, after = (
        values[*((index + direction * np.eye(2, dtype=int)) % values.shape).T] for direction in (-1, 0, 1)
    )
    return np.asarray(index + np.clip((after - before) / np.maximum(2 * (2 * peak - before - after), 1e-12), -0.5, 0.5))
