import pytest
import shapely
from PySide6.QtCore import QRectF
from PySide6.QtGui import QColor

from planner.digitizing.region_growing import grow_region
from planner.model.background_image import AffineTransform
from tests.digitizing.pictures import MOUNTAIN_AREAS, build_pyramid, create_canvas, render_painted_map

pytestmark = pytest.mark.usefixtures("qapp")


def compute_overlap(area, rect):
    """Return the intersection over union of `area` and `rect`."""
    expected = shapely.box(*rect.getCoords())
    return (area & expected).area / (area | expected).area


def test_only_range_that_line_crosses_is_found():
    area = grow_region(render_painted_map("#b09c80"), AffineTransform(), shapely.LineString([(520, 150), (800, 150)]))
    assert compute_overlap(area, MOUNTAIN_AREAS[0]) > 0.65


def test_line_along_painted_road_finds_forest_on_both_sides():
    forest, (image, painter) = QRectF(200, 100, 300, 400), create_canvas("#e6dcb4")
    painter.fillRect(forest, QColor("#6f9a55"))
    painter.fillRect(QRectF(0, 298, 840, 4), QColor("#502010"))
    painter.end()
    transform = AffineTransform((1000, 0), (2, 0), (0, 2))
    area = grow_region(build_pyramid(image), transform, shapely.LineString([(1400, 600), (2000, 600)]))
    assert compute_overlap(shapely.transform(area, transform.to_pixels), forest) > 0.85
