import pytest
from shapely import box

from planner.editing.brush_values import DangerValue, NoGoValue, build_terrain_filter
from planner.editing.items import ItemRef
from planner.editing.regions import cut_hole, fill_region, paint_area, restack_region
from planner.editing.reshaping import find_items_sharing_vertex, move_vertex, remove_vertex
from planner.editing.shapes import build_polygon
from planner.editing.visibility import set_visibility
from planner.errors import InvalidInputError
from planner.model.terrain import Terrain
from tests.support.maps import build_box_map

WORLD = build_box_map((".", 0, 0, 40, 30), ("f", 10, 10, 20, 20), ("~", 20, 10, 30, 20))
FOREST_REF, HILLS = ItemRef("regions", 1), Terrain("hills")


def get_areas(world):
    return [round(region.shape.area, 6) for region in world.terrain_layer.regions]


def test_terrain_filter_clips_the_new_region():
    world = paint_area(WORLD, box(15, 12, 25, 14), HILLS, build_terrain_filter("land", None))
    assert get_areas(world) == [1200, 100, 100, 10]


def test_new_terrain_stays_under_no_go_until_that_is_cleared():
    world = paint_area(paint_area(WORLD, box(1, 1, 5, 5), NoGoValue()), box(0, 0, 8, 8), HILLS)
    assert world.get_terrain((2, 2)).blocked
    assert paint_area(world, box(0, 0, 8, 8), NoGoValue(blocked=False)).get_terrain((2, 2)) == HILLS


def test_erasing_cuts_every_region_and_a_hole_only_the_top_one():
    assert get_areas(paint_area(WORLD, box(12, 12, 14, 14), None)) == [1196, 96, 100]
    assert get_areas(cut_hole(WORLD, box(12, 12, 14, 14))) == [1200, 96, 100]


def test_fill_covers_only_the_visible_part_of_a_region():
    assert get_areas(fill_region(WORLD, (1, 1), DangerValue(2))) == [1200, 100, 100, 1000]
    assert fill_region(WORLD, (15, 15), HILLS).get_terrain((11, 11)) == HILLS


def test_restacking_skips_regions_that_only_touch():
    assert restack_region(WORLD, 1, up=True) == (WORLD, 1)
    world, index = restack_region(WORLD, 2, up=False)
    assert (index, world.get_terrain((25, 15))) == (0, Terrain("plains"))


def test_self_intersecting_outline_encloses_both_lobes():
    assert build_polygon([(0, 0), (2, 2), (2, 0), (0, 2)]).area == 2


def test_shared_vertex_moves_in_both_regions():
    refs = find_items_sharing_vertex(WORLD, FOREST_REF, (20, 10))
    assert get_areas(move_vertex(WORLD, refs, (20, 10), (24, 10))) == [1200, 120, 80]


def test_region_keeps_at_least_three_vertices():
    triangle_world = remove_vertex(WORLD, FOREST_REF, (10, 10))
    assert get_areas(triangle_world)[1] == 50
    with pytest.raises(InvalidInputError, match="at least 3 points"):
        remove_vertex(triangle_world, FOREST_REF, (20, 20))


def test_pieces_and_overlays_of_a_gm_only_region_are_gm_only():
    world = set_visibility(WORLD, [FOREST_REF], "secret")
    world = cut_hole(fill_region(world, (15, 15), NoGoValue()), box(14, 9, 16, 21))
    world = paint_area(world, box(9, 14, 19.5, 16), None)
    public_regions = [region for region in world.terrain_layer.regions if not region.secret]
    assert [region.terrain.biome for region in public_regions] == ["plains", "ocean"]
    assert len(world.terrain_layer.regions) > 4


def test_neighbour_follows_the_border_of_a_gm_only_region():
    world = set_visibility(WORLD, [FOREST_REF], "secret")
    assert find_items_sharing_vertex(world, FOREST_REF, (20, 10)) == [FOREST_REF, ItemRef("regions", 2)]
