"""Generated maps of any size in every format that the program reads, for fuzzing and timing."""

import gzip
import io
import json
import math
import zipfile

import numpy as np

from planner.export.map_geojson import format_geojson
from planner.io.importers.azgaar.terms import DEFAULT_BIOMES
from planner.model.hexgrid import LANE_WIDTH
from tests.support.random_maps import add_random_features, generate_hex_map, generate_polygon_map


def build_map_files(cell_count):
    """Return each format's content by file name, with about `cell_count` hexes or polygons."""
    world = add_proportional_features(generate_hex_map(cell_count, clump=min(5, cell_count / 50)), cell_count)
    rows = _build_key_rows(world)
    return {
        "key.csv": "".join(",".join(row) + "\n" for row in rows).encode(),
        "key.xlsx": encode_xlsx(rows),
        "key.ods": encode_ods(rows),
        "map.txt": _encode_text_mapper(world).encode(),
        "map.wxx": gzip.compress(_encode_worldographer(world).encode("utf-16"), 1, mtime=0),
        "map.geojson": format_geojson(add_proportional_features(generate_polygon_map(cell_count), cell_count)).encode(),
        "azgaar.map": _encode_azgaar_save(cell_count).encode(),
    }


def add_proportional_features(world, cell_count):
    """Add a place per 100 cells and a line per 200."""
    return add_random_features(world, places=max(cell_count // 100, 3), lines=max(cell_count // 200, 3))


def encode_zip(entries):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, text in entries.items():
            archive.writestr(zipfile.ZipInfo(name), text)
    return buffer.getvalue()


def encode_xlsx(rows, more_rows="", merges=""):
    def encode_cell(reference, value):
        if isinstance(value, int):
            return f'<c r="{reference}"><v>{value}</v></c>'
        return f'<c r="{reference}" t="inlineStr"><is><t>{value}</t></is></c>'

    def encode_row(row_number, row):
        return "".join(
            encode_cell(f"{column}{row_number}", value) for column, value in zip("ABCDEF", row, strict=False)
        )

    data = "".join(
        f'<row r="{row_number}">{encode_row(row_number, row)}</row>' for row_number, row in enumerate(rows, 1)
    )
    xmlns = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
    relationships = '<Relationships><Relationship Id="a" Type="' + xmlns + '/{}" Target="{}"/></Relationships>'
    return encode_zip(
        {
            "_rels/.rels": relationships.format("officeDocument", "xl/workbook.xml"),
            "xl/workbook.xml": f'<workbook xmlns:r="{xmlns}"><sheets><sheet name="Key" r:id="a"/></sheets></workbook>',
            "xl/_rels/workbook.xml.rels": relationships.format("worksheet", "worksheets/sheet1.xml"),
            "xl/worksheets/sheet1.xml": f"<worksheet><sheetData>{data}{more_rows}</sheetData>{merges}</worksheet>",
        }
    )


def encode_ods(rows, filler=""):
    """Like a real ODS file, the result ends in a million repeats of a row of `filler` cells."""

    def encode_cell(value):
        kind = f'"float" office:value="{value}"' if isinstance(value, int) else '"string"'
        return f"<table:table-cell office:value-type={kind}><text:p>{value}</text:p></table:table-cell>"

    data = "".join(f"<table:table-row>{''.join(map(encode_cell, row))}</table:table-row>" for row in rows)
    padding = (
        f'<table:table-row table:number-rows-repeated="{1_048_000 - len(rows)}">'
        f'<table:table-cell table:number-columns-repeated="1024" {filler}/></table:table-row>'
    )
    return encode_zip(
        {
            "mimetype": "application/vnd.oasis.opendocument.spreadsheet",
            "META-INF/manifest.xml": "<manifest:manifest/>",
            "content.xml": f'<office:body><table:table table:name="Key">{data}{padding}</table:table></office:body>',
        }
    )


def _build_key_rows(world):
    grid, biomes = world.grid, [terrain.biome for terrain in world.terrain_layer.terrains]
    places = {grid.find_cell(place.point): [place.name, place.kind, "2", "A note."] for place in world.places}
    tiles = enumerate(world.terrain_layer.tiles.ravel().tolist())
    rows = [[grid.format_label(cell), biomes[tile], *places.get(cell, ())] for cell, tile in tiles]
    return [["hex", "terrain", "place", "kind", "danger", "notes"], *rows]


def _encode_text_mapper(world):
    def format_label(cell):
        return "{:02}.{:02}".format(*world.grid.get_hex(cell))

    hexes = [
        f"{format_label(cell)} {terrain}" + (f' {place[1]} "{place[0]}"' if place else "")
        for cell, (_, terrain, *place) in enumerate(_build_key_rows(world)[1:])
    ]
    paths = [
        f"{'-'.join(map(format_label, world.grid.find_cells(line.points).tolist()))} {line.kind}"
        for line in world.lines
    ]
    return "\n".join(hexes + paths)


def _encode_worldographer(world):
    def format_xy(point):
        return f'x="{(point[0] / LANE_WIDTH - 1) * 225 + 150:.1f}" y="{(point[1] - 1) * 300 + 150:.1f}"'

    names = "\t".join(f"{terrain.biome}\t{index}" for index, terrain in enumerate(world.terrain_layer.terrains))
    columns = (
        "".join(f"{tile}\t1\t0\t0\t0\tZ\n" for tile in column) for column in world.terrain_layer.tiles.T.tolist()
    )
    features = (
        f'<feature type="Settlement {place.kind}"><location viewLevel="WORLD" {format_xy(place.point)}/>'
        f"<label>{place.name}</label></feature>"
        for place in world.places
    )
    shapes = (
        f'<shape type="Path" tags="{line.kind}">{"".join(f"<p {format_xy(point)}/>" for point in line.points)}</shape>'
        for line in world.lines
    )
    return f"""<?xml version='1.0' encoding='utf-16'?>
<map hexOrientation="COLUMNS"><gridandnumbering numberFirstCol="1" numberFirstRow="1"/><terrainmap>{names}</terrainmap>
<tiles viewLevel="WORLD" tilesWide="{world.grid.columns}" tilesHigh="{world.grid.rows}">
{"".join(f"<tilerow>{column}</tilerow>" for column in columns)}</tiles><mapkey scaleText="1 Hex = 6 miles"/>
<features>{"".join(features)}</features><shapes>{"".join(shapes)}</shapes></map>"""


def _encode_azgaar_save(cell_count):
    """The cells are the grid's points. The last is sea, since a coast makes the reader triangulate them."""
    side_count, rng = round(math.sqrt(cell_count)), np.random.default_rng(1)
    grid = np.indices((side_count + 2, side_count + 2)).reshape(2, -1).T[:, ::-1] * 10 - 5
    is_inside = ((grid > 0) & (grid < side_count * 10)).all(1)
    points = (grid[is_inside] + rng.uniform(-4, 4, (side_count**2, 2))).round(2).tolist()
    burg_count = max(cell_count // 100, 3)
    start_cells = rng.integers(0, side_count - 3, burg_count) + side_count * rng.integers(0, side_count, burg_count)
    courses = [[*range(start_cell, start_cell + 4)] for start_cell in start_cells.tolist()]
    burgs = [
        {
            "i": index,
            "name": f"Burg {index}",
            "x": points[cell][0],
            "y": points[cell][1],
            "cell": cell,
            "population": index % 9,
        }
        for index, (cell, *_) in enumerate(courses, 1)
    ]
    tiles = generate_hex_map(cell_count).terrain_layer.tiles.ravel().tolist()
    features = [0, {"i": 1, "type": "island"}]
    records = dict.fromkeys(range(38), "") | {
        0: f"1.99.12|notice|date|seed|{side_count * 10}|{side_count * 10}",
        1: "|".join(["mi", "1", *[""] * 10, "1000", "1", *[""] * 6, "Generated"]),
        3: f"colours|habitability|{','.join(DEFAULT_BIOMES)}",
        5: "<svg></svg>",
        6: json.dumps({"spacing": 10, "boundary": grid[~is_inside].tolist(), "points": points, "features": features}),
        7: ",".join(str(25 + 7 * tile) for tile in tiles),
        15: json.dumps([{}, *burgs]),
        16: ",".join(str(tile + 1) for tile in tiles),
        32: json.dumps([{"i": index, "name": "Run", "cells": course} for index, course in enumerate(courses[::2], 1)]),
        37: json.dumps([{"group": "roads", "points": [points[cell] for cell in course]} for course in courses[1::2]]),
    }
    records |= {
        record: ",".join(value * side_count**2) for record, value in [(9, "1"), (10, "2"), (20, "0"), (22, "0")]
    }
    records |= {record: f"{records[record].rpartition(',')[0]},{value}" for record, value in [(7, 10), (10, -1)]}
    return "\r\n".join(records.values())
