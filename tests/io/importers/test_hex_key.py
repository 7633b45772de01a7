import tracemalloc
import unicodedata
from itertools import product

import pytest

from planner.errors import InvalidInputError
from planner.io.importers.building import build_map
from planner.io.importers.formats import parse_map_files
from planner.io.importers.hex_key.labels import parse_hex_labels
from planner.io.importers.options import ImportOptions
from tests.support.map_files import encode_ods, encode_xlsx

CLEAN_KEY = "hex,terrain,place,notes\n0101,plains,Château Öd,A mill stands here.\n0102,forest,,\n1010,hills,,\n"


def summarize_map(world):
    layer = world.terrain_layer
    biomes = {
        world.grid.format_label(cell): layer.terrains[tile].biome
        for cell, tile in enumerate(layer.tiles.flat)
        if tile >= 0
    }
    return biomes, [(place.name, world.format_coordinates(place.point)) for place in world.places], layer.notes


EXPECTED = (
    {"0101": "plains", "0102": "forest", "1010": "hills"},
    [("Château Öd", "0101")],
    ((1, 1, "A mill stands here."),),
)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN_KEY,
        CLEAN_KEY.replace(",", ";"),
        CLEAN_KEY.replace(",", "\t").encode("utf-16"),
        CLEAN_KEY.replace("\n", "\r\n").encode("cp1252"),
        CLEAN_KEY.replace("\n", "\r").encode("utf-8-sig"),
        "The Northern Marches, 2nd draft\n,,,\n\n" + CLEAN_KEY,
        CLEAN_KEY.partition("\n")[2],
        CLEAN_KEY.replace("hex,terrain,place,notes", "HEX #, Terrain Type ,Name,Description"),
        CLEAN_KEY.replace("hex,terrain", "Key,Type"),
        CLEAN_KEY.replace("\n0", "\n"),
        CLEAN_KEY.replace("0101", "1.01").replace("0102", "1.02").replace("1010", "10.1"),
        CLEAN_KEY.replace("hex", "col,row").replace("0101", "1,1").replace("0102", "1,2").replace("1010", "10,10"),
        CLEAN_KEY.replace(
            "plains,Château Öd,A mill stands here.", "plains,,\n0101,,Château Öd,\n,,,A mill stands here."
        ),
        CLEAN_KEY + "Total,3,,\n",
        unicodedata.normalize("NFD", CLEAN_KEY),
        CLEAN_KEY.replace("here.", "here.\0").replace("forest", "\uff46orest"),
        "".join(f"| {line.replace(',', ' | ')} |\n" for line in CLEAN_KEY.splitlines()),
    ],
)
def test_formatting_variants_import_identically(files, content):
    assert summarize_map(files.open_map("key.csv", content, layout="even-q")) == EXPECTED


def test_utf8_is_not_detected_as_a_code_page(files):
    assert (
        files.open_map("key.csv", "hex,terrain,place\n0101,plains,Inn 👩‍💻 ✅", layout="odd-q").places[0].name
        == "Inn 👩‍💻 ✅"
    )


@pytest.mark.parametrize(
    ("labels", "hexes"),
    [
        (["1", "101", "1203"], [(0, 1), (1, 1), (12, 3)]),
        (["001002", "120130"], [(1, 2), (120, 130)]),
        (["1001", "1002", "2001", "10001", "10002"], [(1, 1), (1, 2), (2, 1), (10, 1), (10, 2)]),
        (["101.0", "102.0"], [(1, 1), (1, 2)]),
        (["3.1", "3.10", "-2.0"], [(3, 1), (3, 10), (-2, 0)]),
    ],
)
def test_hex_labels_are_parsed(labels, hexes):
    actual = parse_hex_labels(labels)
    assert [actual[label] for label in labels] == hexes


def test_te_danger_and_kind_columns_are_read(files):
    key = (
        "hex,terrain,te,danger,Settlement,kind\n0101,forest,4,2,Ash,\n0101,,,,Elm,Castle\n0102,TE1,,,,\n0103,zorp,0,,,"
    )
    world = files.open_map("key.csv", key, layout="even-q")
    terrains = [world.get_terrain(world.resolve_point(label)) for label in ("0101", "0102", "0103")]
    assert [(terrain.biome, terrain.te) for terrain in terrains] == [("forest", 4), (None, 1), (None, 0)]
    assert world.terrain_layer.danger.ravel().tolist() == [2, 1, 1]
    assert [(place.name, place.kind) for place in world.places] == [("Ash", "village"), ("Elm", "outpost")]


def test_secret_column_with_prose_becomes_gm_notes(files):
    world = files.open_map("key.csv", "hex,terrain,place,secret\n0101,plains,Ash,The mayor is a wolf.", layout="even-q")
    assert world.terrain_layer.get_note(world.resolve_point("Ash")) == "The mayor is a wolf."


def test_title_row_supplies_the_scale(files):
    assert files.open_map("key.csv", "1 hex = 12 miles\n" + CLEAN_KEY, scale=None, layout="even-q").scale == 12


def test_missing_options_are_named(files):
    with pytest.raises(InvalidInputError, match=r"--scale.*--layout"):
        files.open_map("key.csv", CLEAN_KEY, scale=None)
    with pytest.raises(InvalidInputError, match=r"fin \(2\), zorp \(1\).*--terrain"):
        files.open_map("key.csv", "hex,terrain\n0101,fin\n0102,Fin\n0103,zorp", layout="even-q")


def test_info_lists_warnings(files):
    key = "hex,terrain,author\n0101,sea,A\n0101,hills,B\n0102,,\nTotal,2,\n0103,fin,"
    info = files.describe("key.csv", key, layout="even-q")
    assert (info["cells"], info["water_cells"], info["unknown_terrain"]) == (2, 1, {"fin": 1})
    assert info["remarks"] == [
        "Rows left out, having no hex number (1): row 5 Total",
        "Hexes given two terrains, of which the first is used (1): 0101",
        "Columns not used (1): author",
        "Hexes left out, having no terrain (1)",
    ]


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        ("hex,terrain,danger\n0101,plains,-2", "row 2, danger"),
        ("hex,te\n0101,7", "row 2, te"),
        ('hex,terrain,notes\n0101,plains,"A mill\n0102,forest,', "row 2 is never closed"),
        ("hex,terrain\n0101,plains\n9000.9000,plains", "mistyped"),
        ("hex,notes\n0101,A mill.", "column headed terrain"),
        ("name,age\nAsh,31", "no column of hex numbers"),
    ],
)
def test_invalid_key_errors_name_the_cause(files, content, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message):
        files.open_map("key.csv", content, layout="even-q")


ROWS = [
    ["hex", "terrain", "place", "notes"],
    [101, "plains", "Château Öd", "A mill stands here."],
    [102, "forest"],
    [1010, "hills"],
]


@pytest.mark.parametrize(
    ("name", "content"), [("key.xlsx", encode_xlsx(ROWS)), ("key.ods", encode_ods(ROWS))], ids=["xlsx", "ods"]
)
def test_spreadsheets_import_like_csv(files, name, content):
    assert summarize_map(files.open_map(name, content, layout="even-q")) == EXPECTED
    with pytest.raises(InvalidInputError, match="cut short"):
        files.open_map(name, content[:-80])


@pytest.mark.parametrize(
    "content",
    [
        encode_xlsx(ROWS, '<row r="1048576"><c r="XFD1048576"><v>1</v></c></row>'),
        encode_ods(ROWS, 'office:value-type="float" office:value="1"'),
    ],
    ids=["xlsx", "ods"],
)
def test_oversized_sheet_is_rejected(files, content):
    with pytest.raises(InvalidInputError, match="spans more than"):
        files.open_map("key.xlsx", content)


def test_merged_terrain_cell_applies_to_each_of_its_rows(files):
    rows = '<row r="5"><c r="A5"><v>1011</v></c></row>'
    world = files.open_map(
        "key.xlsx", encode_xlsx(ROWS, rows, '<mergeCells><mergeCell ref="B4:B5"/></mergeCells>'), layout="even-q"
    )
    assert world.get_terrain(world.resolve_point("1011")).biome == "hills"


@pytest.mark.parametrize(
    ("file_name", "content", "expected"),
    [
        ("key.csv", "hex,terrain\n0101,plains\nO102,plains\n0103,plains", "row 3: 'O102'"),
        ("key.csv", "hex,terrain\n0101,fin\n01O2,fin", "row 3: '01O2'"),
        ("key.csv", "hex,te\n0101,3\n,4\n0103,3", "row 3: there is no hex number"),
        ("key.csv", "01O1,plains\n0102,plains\n0103,plains", "row 1: '01O1'"),
        ("key.csv", "col,row,terrain\n1,1,plains\n1,Z,plains", "row 3: '1 Z'"),
        ("map.txt", "0101 forest\nO102 forest\n0103 forest", "line 2: 'O102'"),
    ],
)
def test_terrain_with_an_unreadable_position_is_an_error(files, file_name, content, expected):
    with pytest.raises(InvalidInputError, match=expected):
        files.open_map(file_name, content, layout="even-q")


@pytest.mark.parametrize(
    ("column_count", "row_count", "label_format"),
    [(30, 120, "{:02}{:02}"), (30, 120, "{:02}{:03}"), (120, 30, "{:02}{:02}"), (120, 30, "{:03}{:02}")],
)
def test_labels_past_99_are_parsed(column_count, row_count, label_format):
    hexes = product(range(1, column_count + 1), range(1, row_count + 1))
    expected = {label_format.format(*coordinates): coordinates for coordinates in hexes}
    assert parse_hex_labels(list(expected)) == expected


@pytest.mark.parametrize(("column_count", "label_format"), [(120, "{:02}{:02}"), (30, "{}{:02}")])
def test_ambiguous_labels_past_99_are_an_error(column_count, label_format):
    with pytest.raises(InvalidInputError, match="where the column ends"):
        parse_hex_labels(
            [label_format.format(*coordinates) for coordinates in product(range(1, column_count + 1), range(1, 121))]
        )


def test_thousands_of_unknown_words_give_a_short_error(files):
    rows = "".join(f"{index // 99:02}{index % 99:02},zorp{index}\n" for index in range(5000))
    with pytest.raises(InvalidInputError, match="4,970 more") as error:
        files.open_map("key.csv", f"hex,terrain\n{rows}", layout="even-q")
    assert len(str(error.value)) < 1000


def test_danger_words_become_factors_and_unknown_ones_become_notes(files):
    words = ["Calm", "PERILOUS", "2x", "3 (wolves)", "High (at night)", "none", "not safe", "1 in 6"]
    key = "hex,terrain,danger\n" + "".join(f"010{row},plains,{word}\n" for row, word in enumerate(words, 1))
    layer = files.open_map("key.csv", key, layout="even-q").terrain_layer
    assert layer.danger.ravel().tolist() == [0.5, 3, 2, 3, 2, 0, 1, 1]
    assert layer.notes == ((1, 7, "Danger: not safe"), (1, 8, "Danger: 1 in 6"))
    remarks = " ".join(files.describe("key.csv", key, layout="even-q")["remarks"])
    assert "Calm = 0.5" in remarks
    assert "(2): not safe, 1 in 6" in remarks


LORE = '# The March\n\nOne hex is big, and the locals say "so be it.\n' + "Lore, of forest and hill.\n" * 400
WEATHER_TABLE = "\n| d6 | Terrain | Weather |\n|---|---|---|\n| 1-2 | forest | Rain |\n| 3-6 | swamp | Fog |\n\n"
TIMELINE_TABLE = "\n| Year | Battle |\n|--|--|\n| 1203 | Marsh |\n| 1204 | Hills |\n\n"
MARKDOWN_KEY = """
| **Hex** | Terrain | Place | Notes |
|:--|:-:|---|---|
| `0101` | plains | [[Castles/Od\\|Château Öd]] | A *mill* stands here. |
| 0102 | **forest** | | |
"""
SECOND_REGION = "\n## South\n\nMore lore.\n\n| Terrain | Hex |\n|---|---|\n| hills | 1010 |\n"


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("key.md", LORE + MARKDOWN_KEY + "| 1010 | hills |\n| - | - |\n"),
        ("key.md", LORE + WEATHER_TABLE + TIMELINE_TABLE + MARKDOWN_KEY + SECOND_REGION + WEATHER_TABLE),
        ("key.md", (MARKDOWN_KEY + "\n| 1010 | hills |\n").replace("\n|", "\n> |").replace("\n", "\r\n")),
        ("key.md", MARKDOWN_KEY.replace("**Hex**", "No.") + "| 1010 | hills |\n" + TIMELINE_TABLE),
        ("key.csv", "Lore\n" * 100 + CLEAN_KEY),
        ("key.csv", "year,battle\n1203,marsh\n1204,hills\n\n" + CLEAN_KEY + "\nd6,terrain\n1-2,forest\n3-6,swamp\n"),
        (
            "key.csv",
            "hex,place,notes\n0101,Château Öd,A mill stands here.\n\nhex,terrain\n0101,plains\n0102,forest\n1010,hills",
        ),
    ],
    ids=[
        "far down",
        "among tables",
        "callout",
        "unknown hex heading",
        "far down CSV",
        "among CSV tables",
        "places first",
    ],
)
def test_headed_table_is_found_at_any_position(files, name, content):
    assert summarize_map(files.open_map(name, content, layout="even-q")) == EXPECTED


def test_terrain_heading_outranks_terrain_words_in_other_columns_and_tables(files):
    note = (
        "| Hex | Encounter |\n|-|-|\n| 0101 | Swamp hag |\n| 0102 | Hill giant |\n\n1 hex = 12 miles\n"
        + LORE
        + "| Hex | Terrain | Sight |\n|-|-|-|\n| 0101 | Harrowdown | Marsh |\n| 0102 | Blackholt | Forest |\n"
    )
    info = files.describe("key.md", note, scale=None, layout="even-q")
    assert (info["unknown_terrain"], info["biomes"], info["scale"]) == ({"Harrowdown": 1, "Blackholt": 1}, {}, 12)


def test_table_under_a_secret_title_is_hidden(files):
    table = "| Hex | Terrain | Town |\n|-|-|-|\n| {} | plains | {} |\n"
    note = f"# March\n## GM only\n### East\n{table.format('0102', 'Lair')}## Known lands\n{table.format('0101', 'Ash')}"
    world = files.open_map("key.md", note, layout="even-q")
    assert {place.name: place.secret for place in world.places} == {"Ash": False, "Lair": True}


def test_markdown_error_names_its_line(files):
    with pytest.raises(InvalidInputError, match="row 6: 'O102'"):
        files.open_map(
            "key.md", "Lore\n\n| Hex | Terrain |\n|-|-|\n| 0101 | plains |\n| O102 | plains |", layout="odd-q"
        )


def test_sparse_key_allocates_little_beyond_its_grid(files):
    parsed = parse_map_files([files.write("key.csv", "hex,terrain\n1.1,plains\n1.2,plains\n1999.1999,plains")])
    tracemalloc.start()
    try:
        world = build_map(parsed, ImportOptions(6, "even-q")).map
        _, peak_bytes = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert world.grid.size == 1999**2
    assert peak_bytes < 12 * world.grid.size  # the tile and danger arrays take 10 bytes for each hex


def test_markdown_with_a_timeline_is_not_detected_as_text_mapper(files):
    note = "1203 saw a war.\n1204 saw peace.\n" + MARKDOWN_KEY + "| 1010 | hills |\n"
    assert summarize_map(files.open_map("key.md", note, layout="even-q")) == EXPECTED
