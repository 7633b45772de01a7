"""The quarry walks east from A at 2 mph, from 08:00."""

import pytest

from planner.analysis.pursuit import Pursuers, simulate_pursuit
from planner.errors import NoRouteError
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Member, Party
from tests.support.maps import PLANNER, build_box_map, build_hex_map, build_trip

RUNNERS = Party("Runners", (Member("Hound", spd=12, speed=40, feet=30),))  # 3 mph on plains in Legends
OPEN_MAP = build_box_map((".", -20, -20, 40, 20), ("~", -20, 10, 40, 15), A=(0, 0), B=(14, 0))


def run_pursuit(world, *pursuers, rules="legends", **fields):
    return simulate_pursuit(PLANNER, Campaign(world, rules), build_trip(world, "A", "B"), Pursuers(*pursuers, **fields))


@pytest.mark.parametrize("world", [OPEN_MAP, build_hex_map("A . . . B", scale=3.5)], ids=["polygons", "hexes"])
def test_faster_pursuers_overtake_at_the_calculated_point(world):
    result = run_pursuit(world, RUNNERS, world.resolve_point("A"), 10)  # 2t = 3(t - 2)
    assert (result.catch_clock, result.quarry.get_miles(result.catch_clock)) == pytest.approx((14, 12))
    assert result.measure_gap_miles(12) == pytest.approx(2)


def test_equal_speed_preserves_the_initial_gap():
    result = run_pursuit(OPEN_MAP, DEFAULT_PARTY, (0, 0), 10.5)
    assert (result.catch_clock, result.margin_hours) == (None, pytest.approx(2.5))


def test_interceptors_target_the_earliest_reachable_point():
    result = run_pursuit(OPEN_MAP, DEFAULT_PARTY, (8, 6), 8, strategy="intercept")  # 6.25 miles from both starts
    assert result.catch_clock == pytest.approx(8 + 6.25 / 2, abs=1 / 60)


def test_quarry_is_caught_in_camp():
    world = build_box_map((".", -1, -1, 41, 1), A=(0, 0), B=(40, 0))
    assert run_pursuit(world, DEFAULT_PARTY, (0, 0), 12).catch_clock == pytest.approx(20)


def test_unreachable_route_raises_no_route_error():
    with pytest.raises(NoRouteError, match="cannot get to the party's route"):
        run_pursuit(OPEN_MAP, RUNNERS, (0, 18), 8)


def test_gap_is_zero_at_the_catch_time(any_rules):
    world = build_hex_map("A . . . . . . . . . B")
    result = run_pursuit(world, DEFAULT_PARTY, world.resolve_point("A"), 10, rules=any_rules)
    assert 10 < result.catch_clock <= 18 + 1e-6 and result.measure_gap_miles(result.catch_clock) == pytest.approx(
        0, abs=1e-6
    )
