import numpy as np
import pytest

from planner.digitizing.grid_detection import find_grid, fit_grid
from planner.digitizing.lattice import fit_lattice
from planner.errors import InvalidInputError
from planner.model.hexgrid import HexGrid
from tests.digitizing.pictures import render_hex_picture, render_painted_map

pytestmark = pytest.mark.usefixtures("qapp")


@pytest.mark.parametrize(
    ("layout", "pitch_pixels", "outline_pixels"),
    [("even-q", 40, 1), ("odd-r", 92, 2), ("odd-r", 92, 8), ("even-q", 100, 14), ("even-r", 60, 7)],
)
def test_grid_is_found_with_thin_or_bold_outlines(layout, pitch_pixels, outline_pixels):
    grid = HexGrid(layout, 750 // pitch_pixels, 580 // pitch_pixels)
    pyramid, centres = render_hex_picture(grid, pitch_pixels, outline_pixels)
    lattice = find_grid(pyramid)
    assert (lattice.flat_topped, lattice.pitch_pixels) == (grid.flat_topped, pytest.approx(pitch_pixels, rel=0.01))
    assert lattice.compute_residuals(centres).max() < 0.04


def test_rows_of_symbols_are_not_a_grid():
    assert find_grid(render_painted_map("#e6dcb4")) is None


def test_imprecise_clicks_are_corrected_by_bold_outlines():
    pyramid, centres = render_hex_picture(HexGrid("odd-r", 8, 6), 92, 10)
    clicks = centres[[18, 19, 27]] + [(4, -3), (-2, 4), (3, 3)]
    assert fit_grid(pyramid, clicks).compute_residuals(centres).max() < 0.04


def test_three_clicks_define_a_stretched_lattice():
    grid = HexGrid("even-q", 6, 6)
    pixels = grid.get_centres(np.arange(grid.size)) * (60, 50) + 7
    assert fit_lattice(pixels[[0, 1, 6]]).compute_residuals(pixels).max() == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("clicks", [[(0, 0), (50, 0), (100, 0)], [(0, 0), (0, 0), (50, 0)]])
def test_clicks_on_hexes_that_are_not_adjacent_are_rejected(clicks):
    with pytest.raises(InvalidInputError, match="touch one another"):
        fit_lattice(clicks)
