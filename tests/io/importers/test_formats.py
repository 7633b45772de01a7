import gzip
import random

import pytest

from planner.errors import InvalidInputError
from planner.io.campaign_file import save_campaign
from planner.io.importers import formats, input_file
from planner.io.importers.formats import parse_map_files
from planner.io.opening import ImportOptions, open_campaign
from planner.progress import use_progress_callback

KEY = "hex,terrain\n0101,plains\n"
INVALID_FILES = {
    "empty": ("map.csv", b" \n", "is empty"),
    "picture": ("map.png", b"\x89PNG\r\n", "picture"),
    "hexographer": ("map.hxm", b"anything", "Worldographer"),
    "noise": ("map.map", random.Random(1).randbytes(5000), "not a map"),
    "prose": ("notes.txt", b"Dear diary,\nit rained.", "not a map"),
    "other JSON": ("map.json", b'{"name": "a package"}', "not a map"),
    "short JSON": ("map.geojson", b'{"features": [{"geo', "cut short"),
    "deep JSON": ("map.geojson", b"[" * 100_000, "nests"),
    "wrong nesting": ("map.geojson", b'{"type": "Polygon", "coordinates": [[1, 2]]}', "damaged"),
    "infinite": ("map.geojson", b'{"type": "Point", "coordinates": [1e999, 2]}', "feature 1 coordinates"),
    "too many features": (
        "map.geojson",
        b'{"type": "FeatureCollection", "features": [%s0]}' % (b"0," * 300_000),
        "limit of 300,000 features",
    ),
    "zero area": ("forest.geojson", b'{"type": "Polygon", "coordinates": [[[0, 0], [1, 1], [2, 2]]]}', "no terrain"),
}


@pytest.mark.parametrize("case", INVALID_FILES)
def test_invalid_file_error_names_the_cause(files, case):
    name, content, expected_message = INVALID_FILES[case]
    with pytest.raises(InvalidInputError, match=expected_message):
        files.open_map(name, content)


def test_vertex_limit_is_enforced(files, monkeypatch):
    monkeypatch.setattr(formats, "MAX_VERTICES", 3)
    with pytest.raises(InvalidInputError, match="past the limit of 3 points"):
        files.open_map("forest.geojson", b'{"type": "Polygon", "coordinates": [[[0, 0], [1, 0], [1, 1], [0, 1]]]}')


def test_decompression_stops_at_the_size_limit(files, monkeypatch):
    monkeypatch.setattr(input_file, "MAX_BYTES", 1000)
    with pytest.raises(InvalidInputError, match="unpacks past the limit"):
        files.open_map("map.gz", gzip.compress(b" " * 1001))


@pytest.mark.parametrize("scale", [0, -6, float("nan"), float("inf")])
def test_invalid_scale_is_rejected(files, scale):
    with pytest.raises(InvalidInputError, match="--scale"):
        files.open_map("key.csv", KEY, scale, "even-q")


def test_hex_key_adds_notes_to_another_hex_map(files):
    paths = [
        files.write("key.csv", "hex,place,notes\n0201,Elm,Sleepy."),
        files.write("map.txt", "option horizontal\n0201 hill"),
    ]
    world = open_campaign(paths, ImportOptions(6)).map
    assert (
        world.format_coordinates(world.resolve_point("Elm")),
        world.terrain_layer.get_note(world.resolve_point("Elm")),
    ) == ("0201", "Sleepy.")


def test_mixing_hex_and_polygon_files_is_rejected(files):
    with pytest.raises(InvalidInputError, match="not layers of one map"):
        parse_map_files(
            [files.write("key.csv", KEY), files.write_layer("land.geojson", {"box": [0, 0, 1, 1]})], ImportOptions()
        )


def test_campaign_accepts_a_new_scale_but_no_other_files(files):
    key, path = files.write("key.csv", KEY), files.directory / "saved.overland"
    save_campaign(open_campaign([key], ImportOptions(6, "odd-r")), path)
    assert open_campaign([path], ImportOptions(12)).map.scale == 12
    with pytest.raises(InvalidInputError, match="by itself"):
        open_campaign([path, key], ImportOptions())


def test_progress_increases_monotonically_across_files(files):
    fractions = []
    rows = "".join(f"{column:02}{row:02},plains\n" for column in range(70) for row in range(70))
    with use_progress_callback(fractions.append):
        parse_map_files([files.write(name, f"hex,terrain\n{rows}") for name in ("a.csv", "b.csv")], ImportOptions())
    assert fractions == sorted(fractions)
    assert 0.9 < fractions[-1] <= 1


@pytest.mark.parametrize(
    "content",
    [
        '{"layers": [{"tiles": []}], "coordinates": {"show": true}, "width": 9}',
        '{"features": ["snap"], "info": {}, "cells": [1]}',
        '[{"tile": 3}]',
        "{\\rtf1 A letter}",
    ],
)
def test_foreign_file_is_not_reported_as_damaged(files, content):
    with pytest.raises(InvalidInputError, match="is not a map"):
        files.open_map("other.map", content)


def test_reader_exception_is_not_reported_as_damage(files, monkeypatch):
    monkeypatch.setattr(formats, "READERS", [formats.Reader(lambda file: True, lambda file: file.missing_attribute)])
    with pytest.raises(AttributeError):
        files.open_map("key.csv", KEY)


@pytest.mark.parametrize(("name", "encoding"), [("Łódź", "cp1250"), ("Mühlbach", "mac-roman")])
def test_guessed_code_page_is_reported_and_can_be_overridden(files, caplog, name, encoding):
    paths = [
        files.write("key.csv", f"hex,terrain,place\n0101,plains,{name}\n".encode(encoding)),
        files.write("more.csv", "hex,place\n0101,Château Öd\n"),
    ]
    world = open_campaign(paths, ImportOptions(6, "even-q", encoding=encoding)).map
    assert ([place.name for place in world.places], caplog.messages) == ([name, "Château Öd"], [])
    open_campaign(paths, ImportOptions(6, "even-q"))
    assert "key.csv is not Unicode" in caplog.text and "--encoding" in caplog.text


def test_options_that_have_no_effect_are_reported(files, caplog, tmp_path):
    path = files.write_layer("map.geojson", {"box": [0, 0, 1, 1], "terrain": "Fin, Coast"})
    options = ImportOptions(6, "odd-r", {"swmap": "plains", "fin": "marsh"})
    save_campaign(open_campaign([path], options), campaign_path := tmp_path / "saved.overland")
    open_campaign([campaign_path], options)
    assert caplog.messages[1:] == [
        "--layout has no effect on a map of polygons",
        "--terrain has no effect for words that are in no cell (1): swmap",
        "--layout has no effect on a campaign file",
        "--terrain has no effect on a campaign file",
    ]
