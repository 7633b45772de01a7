import pytest

from planner.analysis.time_matrix import MAX_POINT_COUNT, compute_time_matrix, list_major_places
from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.trip import Trip
from tests.support.maps import PLANNER, add_shortcut, build_hex_map, plan_itinerary

WORLD = build_hex_map("A . B f C ~ D", A={"kind": "village"}, C={"kind": "city"}, B={"secret": True})
A, B, C, D = map(WORLD.resolve_point, "ABCD")


def test_elapsed_time_includes_nights_and_unreachable_cell_is_none():
    cells = compute_time_matrix(PLANNER, Campaign(WORLD), Trip(), [A, B, C, D]).cells
    assert [cells[ends].elapsed for ends in ((A, B), (C, B), (A, C))] == pytest.approx([6, 9 + 16, 15 + 16])
    assert cells[A, D] is None


def test_cell_matches_planned_itinerary(any_rules):
    summary = compute_time_matrix(PLANNER, Campaign(WORLD, any_rules), Trip(), [A, C]).cells[C, A]
    assert summary.elapsed == plan_itinerary(WORLD, "C", "A", rules=any_rules).elapsed


def test_one_way_shortcut_shortens_one_direction():
    world = add_shortcut(WORLD, "portal", "A", "B", minutes=30, one_way=True)
    cells = compute_time_matrix(PLANNER, Campaign(world), Trip(), [A, B]).cells
    assert (cells[A, B].elapsed, cells[B, A].elapsed) == pytest.approx((0.5, 6))


def test_known_cells_are_reused():
    known_cells = compute_time_matrix(PLANNER, Campaign(WORLD), Trip(), [A, B]).cells
    cells = compute_time_matrix(PLANNER, Campaign(WORLD), Trip(), [A, B, C], known_cells).cells
    assert len(cells) == 6 and cells[A, B] is known_cells[A, B]


def test_major_places_are_sorted_by_rank_and_exclude_secret_ones():
    assert list_major_places(WORLD) == [C, A, D]


def test_too_many_places_are_rejected():
    world = build_hex_map("." * (MAX_POINT_COUNT + 1))
    with pytest.raises(InvalidInputError, match="at most 30"):
        compute_time_matrix(
            PLANNER, Campaign(world), Trip(), [world.grid.get_centre(cell) for cell in range(world.grid.size)]
        )
