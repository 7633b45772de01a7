from collections import defaultdict

import numpy as np
import pytest

from planner.render import scale_bar
from planner.render.camera import Camera
from planner.render.collision import CELL_PIXELS
from planner.render.route import rasterize_route
from planner.render.route_marks import RouteMarks
from planner.render.shading import PatrolRasterizer
from planner.render.theme import Style
from tests.support.globes import WHOLE_GLOBE, build_globe_map, compute_haversine_miles

FORT = (170, 60)
WORLD = build_globe_map((".", *WHOLE_GLOBE), Fort=(FORT, {"patrol_miles": 1000}))
VIEW = Camera.fit_bounds(WHOLE_GLOBE, 720, 360, y_up=True)


def test_route_over_the_date_line_is_not_drawn_across_the_map():
    path = WORLD.geometry.densify_path([(150, 40), (-150, 40)])
    columns = np.flatnonzero(rasterize_route(VIEW, RouteMarks([("ground", path)], geometry=WORLD.geometry)).any(0))
    longitudes = (columns + 0.5) * CELL_PIXELS / 2 - 180
    assert longitudes.min() < -170 and longitudes.max() > 170 and np.abs(longitudes).min() > 140


def test_patrol_circle_has_its_true_shape_on_both_sides_of_the_date_line():
    mask = PatrolRasterizer(WORLD, defaultdict(float)).rasterize(VIEW)
    for row, column in np.ndindex(36, 72):
        miles = compute_haversine_miles(FORT, VIEW.pixel_to_point(column * 10 + 0.5, row * 10 + 0.5))
        assert mask[row * 10, column * 10] == (miles < 1000) or abs(miles - 1000) < 40


def test_scale_bar_is_for_the_latitude_in_view(monkeypatch):
    monkeypatch.setattr(scale_bar, "_render_bar", lambda miles_per_pixel, suffix, *_: (miles_per_pixel, suffix))
    view = Camera.fit_bounds((0, -61, 2, -59), 200, 200, y_up=True)
    expected = pytest.approx(compute_haversine_miles((0, -60), (0.01, -60)))
    assert scale_bar.render_scale_bar(view, WORLD, Style(), 1) == (expected, "mi east–west at 60°S")
