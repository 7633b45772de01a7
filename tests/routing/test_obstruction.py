"""A `NoRouteError` names the obstacle, its location and the remedy."""

import pytest

from planner.errors import NoRouteError
from planner.model.party import Member, Party
from tests.support.maps import build_box_map, build_hex_map, plan_itinerary


@pytest.mark.parametrize(
    ("ascii_art", "expected_message"),
    [
        ("A . ~ B", "no way from A to B: at 0301, ocean is closed to travel on the ground. .* allow travel by ship"),
        ("A # . B", "at 0201, no route enters a no-go area"),
        ("A _ . B", "at 0201, the map ends there"),
        ("A ~ ~ ~ B\n . . ~ . .", "at 0302, ocean"),
    ],
)
def test_error_names_the_first_obstacle(ascii_art, expected_message):
    with pytest.raises(NoRouteError, match=expected_message):
        plan_itinerary(build_hex_map(ascii_art), "A", "B")


@pytest.mark.parametrize("stops", [("A", "0301"), ("0301", "A"), ("A", "0301", "A")])
def test_error_names_a_waypoint_in_water(stops):
    with pytest.raises(NoRouteError, match="at 0301, ocean is closed"):
        plan_itinerary(build_hex_map("A . ~"), *stops)


@pytest.mark.parametrize("world", [build_hex_map("A . ."), build_box_map((".", 0, 0, 4, 2), A=(1, 1))])
@pytest.mark.parametrize("drawn", [False, True])
def test_error_names_a_waypoint_off_the_map(world, drawn):
    for stops in [("A", (9, 9)), ((9, 9), "A")]:
        with pytest.raises(NoRouteError, match="the map ends there"):
            plan_itinerary(world, *stops, drawn=drawn)


def test_error_names_the_strait_around_an_island():
    world = build_box_map(("~", 0, 0, 60, 20), (".", 0, 0, 20, 20), (".", 40, 5, 50, 15), A=(5, 10), B=(45, 10))
    with pytest.raises(NoRouteError, match=r"at a point W of B, ocean is closed"):
        plan_itinerary(world, "A", "B")


def test_drawn_leg_through_water_suggests_redrawing():
    with pytest.raises(NoRouteError, match=r"at 0201, ocean is closed .* A straight line cannot pass"):
        plan_itinerary(build_hex_map("A ~ B\n . . _"), "A", "B", drawn=True)


def test_error_names_an_immobile_member():
    with pytest.raises(NoRouteError, match="Bram"):
        plan_itinerary(
            build_hex_map("A . B"),
            "A",
            "B",
            party=Party("Two", (Member("Ash", spd=8), Member("Bram", spd=8, injury=3))),
        )
