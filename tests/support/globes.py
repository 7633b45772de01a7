"""Maps on a globe, and a distance formula that is independent of the program's."""

import math
from dataclasses import replace

from tests.support.maps import build_box_map

EARTH_RADIUS_MILES = 3958.8
WHOLE_GLOBE = -180, -90, 180, 90


def build_globe_map(*boxes, radius_miles=EARTH_RADIUS_MILES, **places):
    """Like `build_box_map`; each box is (symbol, west, south, east, north)."""
    return replace(build_box_map(*boxes, scale=math.radians(radius_miles), **places), y_up=True, is_globe=True)


def compute_haversine_miles(start, end, radius_miles=EARTH_RADIUS_MILES):
    start_x, start_y, end_x, end_y = map(math.radians, (*start, *end))
    haversine = (
        math.sin((end_y - start_y) / 2) ** 2
        + math.cos(start_y) * math.cos(end_y) * math.sin((end_x - start_x) / 2) ** 2
    )
    return 2 * radius_miles * math.asin(min(math.sqrt(haversine), 1))
