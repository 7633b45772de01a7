from dataclasses import replace

import numpy as np
import pytest
import shapely

from planner.editing.brush_values import DangerValue, NoGoValue, SecrecyValue, build_terrain_filter
from planner.editing.changes import compute_changed_bounds
from planner.editing.grid_alignment import detect_alignment, snap_line_to_grid
from planner.editing.hexes import (
    HexProperties,
    find_connected_cells,
    find_enclosed_cells,
    find_stroke_cells,
    get_hex_properties,
    paint_hexes,
    set_hex_properties,
)
from planner.editing.history import CampaignDelta
from planner.editing.map_properties import create_hex_map, renumber_hexes, resize_grid, set_scale
from planner.editing.terrains import define_terrain, delete_terrain, get_custom_terrains, replace_terrain
from planner.errors import InvalidInputError
from planner.model.campaign import Campaign
from planner.model.terrain import Terrain
from tests.support.maps import build_hex_map

LAYOUTS = ("even-q", "odd-q", "even-r", "odd-r")
PLAINS, FOREST, HILLS = map(Terrain, ("plains", "forest", "hills"))
WORLD = build_hex_map(". f ~ \n . A .")


def get_terrains(world):
    return [world.get_terrain(world.grid.get_centre(cell)) for cell in range(world.grid.size)]


def test_painting_changes_only_the_given_cells_and_not_the_original():
    assert get_terrains(paint_hexes(WORLD, [0, 5], HILLS)) == [HILLS, *get_terrains(WORLD)[1:5], HILLS]
    assert get_terrains(WORLD)[0] == PLAINS


@pytest.mark.parametrize("value", [PLAINS, DangerValue(1), NoGoValue(blocked=False), SecrecyValue(secret=False)])
def test_painting_that_changes_nothing_returns_the_same_map(value):
    assert paint_hexes(WORLD, [0], value) is WORLD


@pytest.mark.parametrize(
    ("coverage", "expected"), [("everything", [0, 1, 2]), ("land", [0, 1]), ("start_terrain", [1])]
)
def test_coverage_limits_the_painted_terrains(coverage, expected):
    terrains = get_terrains(paint_hexes(WORLD, [0, 1, 2], HILLS, build_terrain_filter(coverage, FOREST)))
    assert [cell for cell, terrain in enumerate(terrains) if terrain == HILLS] == expected


def test_no_go_survives_a_new_terrain_until_it_is_cleared():
    world = paint_hexes(paint_hexes(WORLD, [0], NoGoValue()), [0], HILLS)
    assert get_terrains(world)[0] == replace(HILLS, blocked=True)
    assert get_terrains(paint_hexes(world, [0], NoGoValue(blocked=False)))[0] == HILLS


def test_hex_properties_round_trip_and_an_empty_note_is_removed():
    properties = HexProperties(3, True, "Owlbear")
    world = set_hex_properties(WORLD, 4, properties)
    assert get_hex_properties(world, 4) == properties
    assert set_hex_properties(world, 4, replace(properties, notes="")).terrain_layer.notes == ()


@pytest.mark.parametrize("layout", LAYOUTS)
def test_brush_covers_the_centred_hexagonal_number_of_cells(layout):
    grid = create_hex_map("", layout, 9, 9, 6, PLAINS).grid
    centre = grid.get_centre(40)
    assert [len(find_stroke_cells(grid, centre, centre, radius)) for radius in range(4)] == [1, 7, 19, 37]
    assert len(find_enclosed_cells(grid, shapely.Point(centre).buffer(1.1))) == 7


@pytest.mark.parametrize("layout", LAYOUTS)
def test_flood_fill_matches_a_breadth_first_search(layout):
    forest_cells = np.flatnonzero(np.random.default_rng(3).random(72) < 0.5).tolist()
    world = paint_hexes(create_hex_map("", layout, 9, 8, 6, PLAINS), forest_cells, FOREST)
    for start in forest_cells:
        expected = [start]
        for cell in expected:
            expected += set(world.grid.get_neighbours(cell).tolist()) & set(forest_cells) - set(expected)
        assert find_connected_cells(world.terrain_layer, start).tolist() == sorted(expected)


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(("alignment", "step_length"), [("centres", 1), ("sides", 3**-0.5)])
def test_aligned_line_steps_between_adjacent_nodes(layout, alignment, step_length):
    grid = create_hex_map("", layout, 9, 9, 6, PLAINS).grid
    path = snap_line_to_grid(grid, [(1.2, 1.4), (6.3, 3.1), (2.2, 7.4)], alignment)
    assert np.hypot(*np.diff(path, axis=0).T) == pytest.approx(step_length)
    assert detect_alignment(grid, path) == alignment


def test_resizing_keeps_positions_and_labels_and_extends_the_edge_terrain():
    world = resize_grid(WORLD, left=1, bottom=2)
    assert (world.grid.columns, world.grid.rows) == (4, 4)
    assert world.resolve_point("0201") == WORLD.resolve_point("0201")
    assert world.get_terrain(world.resolve_point("0201")) == FOREST
    assert get_terrains(world)[-4:] == [PLAINS] * 4


def test_renumbering_one_hex_shifts_all_labels():
    grid = renumber_hexes(WORLD, 0, "1020", row_first=False).grid
    assert [grid.format_label(cell) for cell in (0, 1, 3)] == ["1020", "1120", "1021"]


def test_out_of_range_size_or_scale_is_rejected():
    with pytest.raises(InvalidInputError, match="at least one column"):
        resize_grid(WORLD, left=-3)
    with pytest.raises(InvalidInputError, match="limit"):
        create_hex_map("", "even-q", 10_000, 10_000, 6, PLAINS)
    with pytest.raises(InvalidInputError, match="out of range"):
        set_scale(WORLD, 0)


def test_custom_terrain_is_defined_replaced_and_deleted():
    thornwood, mirewood = Terrain("forest", name="Thornwood"), Terrain("swamp", name="Mirewood")
    world = replace_terrain(paint_hexes(define_terrain(WORLD, thornwood), [0], thornwood), thornwood, mirewood)
    assert (get_terrains(world)[0], get_custom_terrains(world)) == (mirewood, (mirewood,))
    world, builtin = delete_terrain(world, mirewood)
    assert (get_terrains(world)[0], builtin, get_custom_terrains(world)) == (Terrain("swamp"), Terrain("swamp"), ())


def test_changed_bounds_contain_the_painted_hex_and_no_other_centre():
    box = shapely.box(*compute_changed_bounds(WORLD, paint_hexes(WORLD, [0], HILLS)))
    assert shapely.contains_xy(box.buffer(1e-9), *(WORLD.grid.get_centre(0) + WORLD.grid.corners).T).all()
    assert find_enclosed_cells(WORLD.grid, box).tolist() == [0]
    assert compute_changed_bounds(WORLD, set_scale(WORLD, 12)) is None


@pytest.mark.parametrize("base_map", [WORLD, resize_grid(WORLD, top=1)], ids=["same size", "resized"])
def test_undo_delta_restores_a_discarded_map(base_map):
    base = Campaign(base_map)
    delta = CampaignDelta(Campaign(paint_hexes(paint_hexes(WORLD, [0], HILLS), [1], DangerValue(2))), base)
    world = delta.restore(base).map
    assert get_terrains(world) == [HILLS, *get_terrains(WORLD)[1:]]
    assert world.terrain_layer.danger.ravel().tolist() == [1, 2, 1, 1, 1, 1]
