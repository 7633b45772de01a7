import numpy as np
import pytest
from PySide6.QtGui import QIcon, QImage

from planner.render.drawing import get_pixels
from planner.ui.appearance import apply_appearance
from planner.ui.icons import get_icon

pytestmark = pytest.mark.usefixtures("qapp")


def render_icon(name, mode=QIcon.Mode.Normal):
    image = get_icon(name).pixmap(48, 48, mode).toImage().convertToFormat(QImage.Format.Format_ARGB32)
    return get_pixels(image).copy()


def test_flat_glyph_keeps_its_width_and_is_centred():
    rows, columns = np.nonzero(render_icon("minus") >> 24 > 128)
    assert np.ptp(columns) + 1 == pytest.approx(14 / 24 * 42, abs=1.5)  # 14 units of the font's 24-unit grid
    assert (rows.mean(), columns.mean()) == pytest.approx((23.5, 23.5), abs=1.5)


@pytest.mark.parametrize("appearance", ["dark", "light"])
def test_icon_follows_the_theme_and_is_dimmed_when_disabled(appearance):
    ink = apply_appearance(appearance).ink.rgba()
    assert ink in render_icon("close")
    assert ink not in render_icon("close", QIcon.Mode.Disabled)
