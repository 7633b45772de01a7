"""Hex labels are shown, typed and exported as the GM's key has them."""

import csv
import math
from itertools import combinations, product

import pytest

from planner.editing.map_properties import renumber_hexes
from planner.errors import InvalidInputError
from planner.export.map_geojson import format_geojson
from planner.export.map_hex_key import format_hex_key
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.importers.reimport import merge_maps
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign

LAYOUTS = ("even-q", "odd-q", "even-r", "odd-r")
AXIAL_HEXAGON = [(q, r) for q, r in product(range(-2, 3), repeat=2) if abs(q + r) <= 2]
AXIAL_RECTANGLE = [(q, row - q // 2) for q, row in product(range(6), range(4))]
IRREGULAR = [(0, 0), (1, 0), (2, 0), (2, 1), (2, 2), (3, 2), (5, 5)]


def open_key(files, *contents, layout="even-q", **options):
    paths = [files.write(f"key{index}.csv", content) for index, content in enumerate(contents)]
    return open_campaign(paths, ImportOptions(6, layout, **options)).map


def build_key(labels):
    return "hex,terrain\n" + "".join(f"{label},plains\n" for label in labels)


def build_qr_key(pairs, id_heading="id"):
    rows = "".join(f"{index},{q},{r},plains\n" for index, (q, r) in enumerate(pairs, 1000))
    return f"{id_heading},q,r,terrain\n{rows}"


def get_centres_by_label(world):
    tiles = world.terrain_layer.tiles.ravel()
    return {world.grid.format_label(cell): world.grid.get_centre(cell) for cell in (tiles >= 0).nonzero()[0].tolist()}


def reopen_export(files, world):
    return open_key(files, format_hex_key(world), layout=None)


@pytest.mark.parametrize("numbering", ["column-first", "row-first"])
@pytest.mark.parametrize(
    ("format_label", "firsts", "seconds"),
    [
        ("{:02}{:02}".format, range(1, 4), range(1, 5)),
        ("{:03}{:03}".format, range(1, 4), range(1, 5)),
        ("{:02}{:02}".format, range(1, 13), range(1, 104)),
        ("{:02}{:03}".format, range(1, 13), range(1, 104)),
        ("{:02}{:02}".format, range(1, 104), range(1, 13)),
        ("{}.{}".format, range(-2, 2), range(-1, 3)),
        (lambda first, second: f"{first:0{2 + (first < 0)}}{second:0{2 + (second < 0)}}", range(-2, 2), range(-1, 3)),
        (lambda first, second: f"{'ABC'[first - 1]}{second:02}", range(1, 4), range(1, 12)),
        (lambda first, second: f"{'ABC'[first - 1]}{second}", range(1, 4), range(1, 12)),
    ],
    ids=["0101", "001001", "01100", "01001", "10001", "-1.0", "-0100", "A01", "A1"],
)
def test_labels_are_shown_typed_and_exported_unchanged(files, format_label, firsts, seconds, numbering):
    halves_by_label = {format_label(*halves): halves for halves in product(firsts, seconds)}
    world = open_key(files, build_key(halves_by_label), numbering=numbering)
    assert get_centres_by_label(world).keys() == halves_by_label.keys()
    for label, halves in halves_by_label.items():
        assert world.grid.get_hex(world.grid.parse_label(label)) == (
            halves[::-1] if numbering == "row-first" else halves
        )
    exported_labels = {row["hex"].lstrip("'") for row in csv.DictReader(format_hex_key(world).splitlines())}
    assert exported_labels == halves_by_label.keys()
    assert get_centres_by_label(reopen_export(files, world)) == get_centres_by_label(world)


def test_negative_labels_that_lost_their_zeros_are_restored(files):
    assert get_centres_by_label(open_key(files, build_key([-100, 0, 100, 101]))).keys() == {
        "-0100",
        "0000",
        "0100",
        "0101",
    }


def test_export_is_dotted_when_labels_would_be_ambiguous(files):
    world = renumber_hexes(open_key(files, build_key(["0101", "0102"])), 0, "01-05", row_first=False)
    assert reopen_export(files, world).grid.get_hex(0) == (1, -5)


@pytest.mark.parametrize("labels", [["-0100", "00-01", "-01-01", "0100"], ["-01.00", "00.-01", "01.00"]])
def test_text_mapper_negative_labels_are_kept(files, labels):
    world = files.open_map("map.txt", "".join(f"{label} grass\n" for label in labels))
    assert get_centres_by_label(world) == {label: world.resolve_point(label) for label in labels}


def test_separate_column_and_row_numbers_reveal_row_first_labels(files):
    world = open_key(files, "hex,row,col,terrain\n0101,1,1,plains\n0102,1,2,plains\n0103,1,3,plains")
    assert (world.grid.columns, list(get_centres_by_label(world))) == (3, ["0101", "0102", "0103"])


def test_layers_that_may_differ_in_order_need_the_option(files):
    layers = "hex,terrain,numbering\n0101,plains,row-first\n0102,forest,", "hex,place\n0102,Ash"
    with pytest.raises(InvalidInputError, match="--numbering"):
        open_key(files, *layers)
    world = open_key(files, *layers, numbering="row-first")
    assert world.get_terrain(world.resolve_point("Ash")).biome == "forest"


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize(
    ("pairs", "option"),
    [(AXIAL_HEXAGON, None), (AXIAL_RECTANGLE, None), (AXIAL_RECTANGLE[1:], None), (IRREGULAR, "axial")],
)
def test_axial_keys_keep_their_distances_and_labels(files, layout, pairs, option):
    world = open_key(files, build_qr_key(pairs), layout=layout, hex_coordinates=option)
    centres = get_centres_by_label(world)
    assert centres == {f"{q},{r}": world.resolve_point(f"{q},{r}") for q, r in pairs}
    for (q1, r1), (q2, r2) in combinations(pairs, 2):
        expected = math.sqrt((q1 - q2) ** 2 + (q1 - q2) * (r1 - r2) + (r1 - r2) ** 2)
        assert math.dist(centres[f"{q1},{r1}"], centres[f"{q2},{r2}"]) == pytest.approx(expected)
    assert get_centres_by_label(reopen_export(files, world)) == centres
    save_campaign(Campaign(world), path := files.directory / "saved.overland")
    assert get_centres_by_label(load_campaign(path).map) == centres


@pytest.mark.parametrize("id_heading", ["id", "hex_id", "Hex"])
@pytest.mark.parametrize("pair_headings", ["q,r", "col,row"])
def test_serial_id_is_not_the_position(files, id_heading, pair_headings):
    key = build_qr_key(list(product(range(4), range(3))), id_heading).replace("q,r", pair_headings)
    grid = open_key(files, key).grid
    assert (grid.first_column, grid.columns, grid.rows, grid.numbering.axial_layout) == (0, 4, 3, None)


def test_offset_hexagon_is_not_taken_for_axial(files):
    pairs = [(q, r + q // 2) for q, r in AXIAL_HEXAGON]
    assert open_key(files, build_qr_key(pairs), layout="odd-q").grid.numbering.axial_layout is None


def test_irregular_shape_needs_the_option_or_a_cube_column(files):
    with pytest.raises(InvalidInputError, match="--hex-coordinates"):
        open_key(files, build_qr_key(IRREGULAR))
    world = open_key(files, build_qr_key(IRREGULAR), hex_coordinates="offset")
    assert get_centres_by_label(reopen_export(files, world)) == get_centres_by_label(world)
    cube_key = "q,r,s,terrain\n" + "".join(f"{q},{r},{-q - r},plains\n" for q, r in IRREGULAR)
    assert open_key(files, cube_key).grid.numbering.axial_layout == "even-q"


def test_places_follow_an_axial_key(files):
    terrain, places = build_qr_key(AXIAL_HEXAGON), "q,r,place\n2,-2,Ash\n"
    with pytest.raises(InvalidInputError, match="--hex-coordinates"):
        open_key(files, terrain, places)
    for world in (open_key(files, terrain, places, hex_coordinates="axial"), open_key(files, f"{terrain}\n{places}")):
        assert world.format_coordinates(world.resolve_point("Ash")) == "2,-2"


@pytest.mark.parametrize(
    ("key", "numbering"),
    [
        (build_key(["A01", "B01"]), None),
        (build_key(["0101", "0102"]), "row-first"),
        (build_qr_key(AXIAL_HEXAGON), None),
    ],
)
def test_geojson_export_keeps_labels_and_positions(files, key, numbering):
    world = open_key(files, key, numbering=numbering)
    assert get_centres_by_label(files.open_map("map.geojson", format_geojson(world))) == get_centres_by_label(world)


def test_reimport_follows_a_changed_numbering(files):
    current, incoming = (open_key(files, build_qr_key(AXIAL_HEXAGON), layout=layout) for layout in ("even-q", "odd-r"))
    assert get_centres_by_label(merge_maps(current, incoming).map) == get_centres_by_label(incoming)
