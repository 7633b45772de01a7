import pytest

from planner.errors import InvalidInputError

MAP = """\
# The vale
include https://example.invalid/icons.txt
0101 light-green fir-forest thorp "Ashby" 20
0102 dark-grey swamp cliff1
0102 name=“Old Mire” rumour="wisps"
0201 soil
0202 hill "hill"
0301 water
0101-0403 road "King's Way"
0004-0102 river
0101-0201 border
road path attributes stroke="black"
"""


def test_hexes_places_and_paths_are_imported(files):
    world = files.open_map("vale.txt", MAP)
    biomes = [world.get_terrain(world.resolve_point(label)).biome for label in ("0101", "0102", "0201", "0202", "0301")]
    assert (biomes, world.grid.layout) == (["forest", "swamp", "farmland", "hills", "ocean"], "even-q")
    assert [(place.name, place.kind) for place in world.places] == [("Ashby", "hamlet"), ("Old Mire", "landmark")]
    assert world.terrain_layer.get_note(world.resolve_point("0102")) == "rumour: wisps"
    cliff, road, _ = world.lines
    # Each step goes to the neighbour nearest 0403 in raw numbers.
    assert list(zip(*world.grid.points_to_offset(road.points), strict=True)) == [(1, 1), (2, 1), (3, 2), (4, 2), (4, 3)]
    assert road.name == "King's Way"
    # Side 1 is the north, so the cliff lies halfway to 0101.
    assert cliff.shape.centroid.coords[0] == pytest.approx((world.resolve_point("0101")[0], 1.5))


def test_skipped_content_is_reported(files):
    remarks = " ".join(files.describe("vale.txt", MAP + "010101 forest\nnonsense\n")["remarks"])
    for expected in ("never fetched", "(1): border", "Lower levels, left out (1): 01", "line 14", "(1): hill"):
        assert expected in remarks


def test_code_block_in_an_obsidian_note_is_imported(files):
    block = 'option horizontal\noption swap-even-odd\n100.-01 forest "Places/Oak|The Oak"\n101.-01 hill\n'
    world = files.open_map(
        "note.md", f"# Notes\n1999 was a year.\n\n```text-mapper\n{block}```\n2024 too\n".replace("\n", "\r\n")
    )
    assert (world.grid.layout, world.grid.size, world.format_coordinates(world.resolve_point("The Oak"))) == (
        "odd-r",
        2,
        "100.-01",
    )


def test_bare_colour_or_unknown_word_is_reported_as_unknown_terrain(files):
    assert files.describe("map.txt", "0101 grey\r0102 fin keep\r")["unknown_terrain"] == {"grey": 1, "fin": 1}


@pytest.mark.parametrize(
    ("text", "expected_message"),
    [("include gridmapper.txt\n0101 empty", "square"), ("0101 forest\n" + "01.01-99999.01 road\n" * 6, "limit")],
    ids=["square", "too long"],
)
def test_invalid_file_errors_name_the_cause(files, text, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message):
        files.open_map("map.txt", text)
