from dataclasses import replace

import pytest

from planner.editing.bearings import restore_bearings
from planner.model.wilderness import WildernessOptions
from planner.play.moves import Go
from planner.play.session import has_arrived
from tests.support.maps import build_hex_map
from tests.support.play import MANUAL_DICE, PlayDriver

WORLD = build_hex_map(". . . .\n . . . .\n. A B .\n . . . .\n. . . .")


@pytest.mark.parametrize("is_mid_move", [False, True], ids=["route", "free move"])
def test_party_that_is_lost_between_hexes_carries_on_from_its_true_position(is_mid_move):
    driver = PlayDriver(WORLD, "A", "B", rolls=MANUAL_DICE, wilderness=WildernessOptions(navigation=True)).play_hour(1)
    true_point = driver.state.point
    trip = restore_bearings(replace(driver.trip, play=replace(driver.trip.play, is_mid_move=is_mid_move)))
    assert (trip.initial_state.point, has_arrived(trip)) == (true_point, is_mid_move)
    driver.campaign = replace(driver.campaign, trips=(trip,))
    driver.play(Go(WORLD.resolve_point("A")), 20)
    assert (driver.true_hex, driver.state.miles) == ("0203", pytest.approx(4))  # 2 miles out, and the same way back
