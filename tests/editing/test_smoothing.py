import numpy as np
import pytest
import shapely

from planner.editing.items import ItemRef
from planner.editing.smoothing import smooth_item
from tests.support.maps import add_line, build_box_map

RIVER_POINTS = (2, 2), (10, 12), (20, 4), (30, 20), (38, 10)
WORLD = add_line(build_box_map((".", 0, 0, 40, 30)), "river", *RIVER_POINTS)


def measure_sharpest_turn(points):
    directions = np.diff(points, axis=0) @ [1, 1j]
    return np.abs(np.angle(directions[1:] / directions[:-1], deg=True)).max()


def test_smoothing_keeps_vertices_and_reduces_turn_angles():
    points = smooth_item(WORLD, ItemRef("lines", 0)).lines[0].points
    assert tuple(point for point in points if point in RIVER_POINTS) == RIVER_POINTS
    assert measure_sharpest_turn(points) < 0.6 * measure_sharpest_turn(RIVER_POINTS)


def test_short_bridge_still_crosses_the_smoothed_river():
    river, bridge = smooth_item(add_line(WORLD, "road", (12, 10.3), (12, 10.5)), ItemRef("lines", 0)).lines
    assert river.shape.crosses(bridge.shape)


def test_straight_line_is_unchanged():
    world = add_line(WORLD, "road", (1, 25), (5, 25), (30, 25))
    assert smooth_item(world, ItemRef("lines", 1)) is world


def test_smoothed_coast_leaves_no_gap_or_overlap_and_stays_within_map_bounds():
    world = build_box_map(("~", 0, 0, 40, 10), ("~", 0, 20, 40, 30), ("~", 20, 10, 40, 20), (".", 0, 10, 20, 20))
    shapes = [region.shape for region in smooth_item(world, ItemRef("regions", 3)).terrain_layer.regions]
    assert len(shapes[3].exterior.coords) > 10
    assert shapely.union_all(shapes).symmetric_difference(shapely.box(0, 0, 40, 30)).area == pytest.approx(0)
    assert sum(shape.area for shape in shapes) == pytest.approx(1200)
