import gzip

import pytest

from planner.errors import InvalidInputError


def build_wxx(body="", orientation="COLUMNS", first_number=0, encoding="utf-16-be"):
    """Four columns of three hexes. The second hex of the second column is frozen sea; its third is GM-only."""
    columns = [["0\t1\t0\t0\t0\tZ"] * 3 for _ in range(4)]
    columns[1] = ["1\t1\t0\t0\t0\tZ", "2\t-1\t1\t0\t0\tZ", "1\t1\t0\t1\t0\tZ"]
    tiles = "".join("<tilerow>\n" + "\n".join(column) + "\n</tilerow>" for column in columns)
    text = f"""\ufeff<?xml version='1.1' encoding='utf-16'?>
<map type="WORLD" hexOrientation = "{orientation}">
<gridandnumbering numberFirstCol="{first_number}" numberFirstRow="{first_number}"/>
<terrainmap>Classic/Flat Farmland\t0\tClassic/Hills Forest Mixed\t1\tWater Sea\t2</terrainmap>
<tiles viewLevel="KINGDOM" tilesWide="4" tilesHigh="3">{tiles}</tiles>
<mapkey scaleText="1 Hex = 3 miles"/>{body}</map>"""
    return gzip.compress(text.encode(encoding))


def build_feature(kind, x, y, name="", attributes=""):
    label = f'<label><location viewLevel="KINGDOM" x="0" y="0"/>{name}</label>'
    return (
        f'<feature type="Classic/{kind}" {attributes}><location viewLevel="KINGDOM" x="{x}" y="{y}"/>{label}</feature>'
    )


def build_shape(points, attributes):
    return f'<shape type="Path" {attributes}>' + "".join(f'<p x="{x}" y="{y}"/>' for x, y in points) + "</shape>"


@pytest.mark.parametrize(
    ("orientation", "first_number", "point", "layout", "label"),
    [
        ("COLUMNS", 0, (375, 300), "odd-q", "0100"),
        ("COLUMNS", 1, (375, 300), "even-q", "0201"),
        ("ROWS", 0, (600, 375), "odd-r", "0101"),
        ("ROWS", 1, (450, 150), "even-r", "0201"),
    ],
)
def test_feature_is_placed_at_the_centre_of_its_printed_hex(files, orientation, first_number, point, layout, label):
    body = f"<features>{build_feature('Settlement Town', *point, 'Ash')}</features>"
    world = files.open_map("map.wxx", build_wxx(body, orientation, first_number, "utf-16-le"), scale=None)
    assert (world.grid.layout, world.scale, world.grid.columns, world.grid.rows) == (layout, 3, 4, 3)
    assert world.places[0].point == pytest.approx(world.resolve_point(label))
    assert world.get_terrain(world.resolve_point("Ash")).biome in ("forested hills", "snow")


def test_places_notes_and_secrecy_are_imported(files):
    features = [
        build_feature("Military Castle", 150, 150, "High\nKeep", 'uuid="k" isGMOnly="true"'),
        build_feature("Settlement Village", 825, 300),
        build_feature("Symbol Bridge", 150, 450),
        build_feature("Natural Cave", 375, 900, "Lair"),
    ]
    body = f"""<features>{"".join(features)}</features>
    <labels><label><location viewLevel="KINGDOM" x="830" y="420"/>Elm</label></labels>
    <notes><note key="KINGDOM,150,150" parent="k"><notetext><![CDATA[<p>Cold &amp; old</p>]]></notetext></note>
    <note key="KINGDOM,600,450" title="Well"><notetext>Dry</notetext></note></notes>"""
    world = files.open_map("map.wxx", build_wxx(body))
    assert [(place.name, place.kind, place.secret, place.notes) for place in world.places] == [
        ("High Keep", "outpost", True, "Cold & old"),
        ("Elm", "village", False, ""),
        ("Lair", "landmark", True, ""),
    ]
    assert (world.terrain_layer.secret, world.terrain_layer.notes) == (((1, 2),), ((2, 1, "Well\nDry"),))
    assert world.get_terrain(world.resolve_point("0101")).biome == "snow"


def test_road_skips_clipped_hexes_and_snaps_to_its_town(files):
    shapes = [
        build_shape([(150, 150), (260, 300), (150, 450), (150, 590)], 'tags="Stone road"'),
        build_shape([(0, 0), (900, 900)], 'tags="" strokeColor="0.5,0.7,0.9,1" isGMOnly="true"'),
        build_shape([(0, 0), (900, 0)], 'tags="border"'),
    ]
    content = build_wxx(
        f"<features>{build_feature('Settlement Town', 150, 750, 'Ash')}</features><shapes>{''.join(shapes)}</shapes>"
    )
    world = files.open_map("map.wxx", content)
    road, river = world.lines
    assert [world.format_coordinates(point) for point in road.points] == ["0000", "0001", "0002"]
    assert (river.kind, river.secret) == ("river", True)
    assert files.describe("map.wxx", content)["remarks"][-1].endswith("(1): border")


@pytest.mark.parametrize(
    ("content", "expected_message"),
    [
        (build_wxx(orientation="SQUARE"), "square"),
        (build_wxx()[:-30], "cut short"),
        (build_wxx("<a>" * 200 + "</a>" * 200), "nests"),
        (build_wxx(f"""<shapes>{build_shape([(0, 0), (5e8, 0)], 'tags="road"')}</shapes>"""), "limit"),
        (b'<?xml version="1.0"?><!DOCTYPE map [<!ENTITY a "b">]><map>&a;</map>', "not a map"),
    ],
    ids=["square", "short", "deep", "too long", "entities"],
)
def test_invalid_file_errors_name_the_cause(files, content, expected_message):
    with pytest.raises(InvalidInputError, match=expected_message):
        files.open_map("map.wxx", content)


def test_xml_1_1_control_characters_and_surrogate_pairs_are_read(files):
    name = "Ash&#11;Ford&#x1F;&#55356;&#57328;\x0c&#233;&#60;"
    body = f"<features>{build_feature('Settlement Town', 150, 150, name)}</features>"
    assert files.open_map("map.wxx", build_wxx(body)).places[0].name == "Ash Ford 🏰 é<"


def test_row_first_numbering_changes_labels_but_not_positions(files):
    content = build_wxx(f"<features>{build_feature('Settlement Town', 825, 300, 'Ash')}</features>")
    text = gzip.decompress(content).decode("utf-16").replace("numberFirstCol", 'numberOrder="ROW_COL" numberFirstCol')
    world = files.open_map("map.wxx", text.encode("utf-16"))
    assert (world.grid.columns, world.format_coordinates(world.resolve_point("Ash"))) == (4, "0003")
