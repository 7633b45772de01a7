import numpy as np
import pytest
import shapely

from planner.routing.face_raster import FaceRaster

BOUNDS = (-10, 5, 90, 45)


def build_sampler(polygons):
    """Return a function that gives each point a bit mask of the `polygons` that contain it."""
    shapely.prepare(polygons)
    return lambda points: sum(shapely.intersects_xy(shape, points) * 2**bit for bit, shape in enumerate(polygons))


@pytest.mark.parametrize("seed", range(4))
def test_samples_equal_those_of_the_function(seed):
    generator = np.random.default_rng(seed)
    triangles = shapely.polygons(generator.uniform((-30, -10), (110, 60), (6, 3, 2)))
    subcell_box, huge_circle = shapely.box(20, 20, 20.01, 20.01), shapely.Point(1e9 + 40, 20).buffer(1e9)
    polygons = np.array([*triangles, subcell_box, huge_circle, shapely.box(*BOUNDS)])
    lines, sample = shapely.boundary(polygons), build_sampler(polygons)
    vertices = shapely.get_coordinates(shapely.segmentize(lines[:7], 0.2))
    near_lines = vertices + generator.normal(0, 0.05, vertices.shape)
    points = np.vstack([generator.uniform((-20, 0), (100, 50), (10_000, 2)), vertices, near_lines, (20.005, 20.005)])

    assert FaceRaster(BOUNDS, lines, sample).sample_points(points).tolist() == sample(points).tolist()


def test_only_points_near_a_line_are_passed_to_the_function():
    calls = []

    def sample(points):
        calls.append(points.tolist())
        return (points[:, 0] > 30).astype(np.intp)

    raster = FaceRaster(BOUNDS, np.array([shapely.LineString([(30, 0), (30, 50)])]), sample)

    assert raster.sample_points(np.array([(0, 20), (30.001, 20), (60, 20)])).tolist() == [0, 1, 1]
    assert calls[1:] == [[[30.001, 20]]]


def test_lines_through_every_cell_leave_all_points_to_the_function():
    lines = np.array([shapely.LineString([(x, 0), (x, 50)]) for x in np.arange(-10, 90, 0.1)])
    raster = FaceRaster(BOUNDS, lines, lambda points: (points[:, 0] // 0.1).astype(np.intp))

    assert raster.sample_points(np.array([(0.05, 20), (0.15, 20)])).tolist() == [0, 1]
