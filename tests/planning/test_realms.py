"""Realms in routes and directions. The default party walks 2 miles an hour on plains."""

import math
from dataclasses import replace

import pytest

from planner.export.directions import build_directions
from planner.model.avoidance import find_named_area
from planner.model.realms import Realm
from tests.support.maps import build_box_map, plan_itinerary

AZHOR = Realm("Kingdom of Azhor", ((((4, -4), (8, -4), (8, 3), (4, 3)),),), short_name="Azhor")
WORLD = replace(build_box_map((".", -1, -9, 13, 9), A=(0, 0), B=(12, 0)), realms=(AZHOR,))


def test_route_excludes_an_avoided_realm():
    itinerary = plan_itinerary(WORLD, "A", "B", avoid=(find_named_area(WORLD, "azhor"),))
    assert itinerary.miles == pytest.approx(4 + 2 * math.hypot(4, 3), rel=1e-3)
    assert all("Azhor" not in step.text for step in build_directions(itinerary))


def test_directions_name_the_realm_that_is_entered():
    [step] = build_directions(plan_itinerary(WORLD, "A", (6, 0)))
    assert "through plains, into Azhor, to " in step.text
