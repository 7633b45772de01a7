"""What `-o` may replace, and output to pipes and devices."""

import json
import os
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from PySide6.QtGui import QImage

from planner.bundled import RESOURCES_DIRECTORY
from planner.export.formats import FORMATS
from planner.io.campaign_file import load_campaign
from planner.io.file_kinds import identify_source_file
from tests.support.file_locks import simulate_excel_lock
from tests.support.map_files import build_map_files

VERSION_1_CAMPAIGN = Path(__file__).parents[1] / "io" / "version-1" / "mid-river-hexes.overland"
PARTY = 'name = "Scouts"\n[[member]]\nname = "Ash"\nspd = 8\n'
ANALYSES = [
    ("options",),
    ("paces",),
    ("deadline", "--arrive", "2 20:00"),
    ("reach",),
    ("pursuit",),
    ("times", "--place", "0101", "--place", "0102", "--place", "0103"),
]
SOURCE_FILES = {
    "my.overland": VERSION_1_CAMPAIGN.read_bytes(),
    "party.toml": PARTY.encode(),
    "rules.toml": (RESOURCES_DIRECTORY / "rules" / "examples" / "old-school.toml").read_bytes(),
    "other.csv": b"hex,terrain\n0101,marsh\n",
    "places.csv": "Hex;Place\r\n0101;Mill\r\n".encode("utf-16"),
    "mistyped.csv": b"0101,plains\nO102,plains\n",
    "roads.json": b'{"type": "LineString", "coordinates": [[0, 0], [1, 1]]}',
    "photo.jpg": b"\xff\xd8\xff\xe0\x00\x10JFIF",
}

posix_only = pytest.mark.skipif(os.name != "posix", reason="needs /dev/stdout and named pipes")


@pytest.mark.parametrize("rename", [False, True])
def test_source_files_are_never_replaced(run_planner, trip_arguments, tmp_path, rename):
    for name, content in (SOURCE_FILES | build_map_files(49)).items():
        (path := tmp_path / ("trip.txt" if rename else f"existing-{name}")).write_bytes(content)
        result = run_planner("route", *trip_arguments, "--format", "json", "-o", path)
        assert result.status == 2 and "--force" in result.stderr, name
        assert path.read_bytes() == content


@pytest.mark.parametrize("name", ["broken.overland", "broken.toml", "broken.geojson"])
def test_damaged_source_file_is_recognized_by_suffix(tmp_path, name):
    (tmp_path / name).write_text("[[cut short")
    assert identify_source_file(tmp_path / name)


@pytest.mark.parametrize("tags", [{}, {"Software": "A paint program"}])
def test_picture_from_another_program_is_a_map(qapp, tmp_path, tags):
    image = QImage(8, 8, QImage.Format.Format_RGB32)
    for key, text in tags.items():
        image.setText(key, text)
    image.save(str(tmp_path / "realm.png"))
    assert identify_source_file(tmp_path / "realm.png") == "map"


@pytest.mark.parametrize("arguments", [("route",), *ANALYSES], ids=lambda arguments: arguments[0])
def test_force_replaces_campaign(run_planner, trip_arguments, tmp_path, arguments):
    path = shutil.copy(VERSION_1_CAMPAIGN, tmp_path / "my.overland")
    command = arguments[0], *trip_arguments, *arguments[1:], "--format", "json", "-o", path
    assert run_planner(*command).status == 2
    assert run_planner(*command, "--force").status == 0
    assert json.loads(path.read_text())


def test_inputs_are_never_replaced(run_planner, trip_arguments, key_path, tmp_path):
    (party_path := tmp_path / "party.txt").write_text(PARTY)
    (link_path := tmp_path / "link.csv").hardlink_to(key_path)
    for command, option, output_path in [
        ("route", "--party", key_path),
        ("route", "--party", link_path),
        ("route", "--party", party_path),
        ("pursuit", "--pursuers", party_path),
    ]:
        result = run_planner(command, *trip_arguments, option, party_path, "-o", output_path)
        assert result.status == 2 and "a file that this command reads" in result.stderr


def test_convert_needs_force_and_backs_up_version_1(run_planner, map_arguments, tmp_path):
    path = shutil.copy(VERSION_1_CAMPAIGN, tmp_path / "my.overland")
    assert run_planner("convert", *map_arguments, "-o", path).status == 2
    assert path.read_bytes() == VERSION_1_CAMPAIGN.read_bytes()
    assert "my.v1-backup.overland" in run_planner("convert", *map_arguments, "-o", path, "--force").stderr
    assert [backup.read_bytes() for backup in tmp_path.glob("*backup*")] == [VERSION_1_CAMPAIGN.read_bytes()]
    assert load_campaign(path).map.places[0].name == "Mill"


@pytest.mark.parametrize("export_format", FORMATS.values(), ids=FORMATS)
def test_earlier_export_is_replaced(qapp, run_planner, trip_arguments, tmp_path, export_format):
    path = tmp_path / f"trip{export_format.suffix}"
    for options in ([], ["--detail", "days", "--decimal-comma", "--date", "1 Winter 1023"], ["--players"], []):
        result = run_planner(
            "route", *trip_arguments, "--format", export_format.name, "--size", 200, "-o", path, *options
        )
        assert result.status == 0, result.stderr
    if export_format.supports_journal:
        command = "route", VERSION_1_CAMPAIGN, "--journal", "--format", export_format.name, "--size", 200, "-o", path
        assert run_planner(*command).status == 0
        assert identify_source_file(path) is None


@pytest.mark.parametrize("arguments", ANALYSES, ids=lambda arguments: arguments[0])
def test_earlier_analysis_is_not_a_source_file(run_planner, trip_arguments, tmp_path, arguments):
    for suffix in ("txt", "md", "csv", "json"):
        path = tmp_path / f"answer.{suffix}"
        assert run_planner(arguments[0], *trip_arguments, *arguments[1:], "-o", path).status == 0
        assert identify_source_file(path) is None


@pytest.mark.parametrize("content", ["", "old\n", "{}"])
def test_placeholder_file_is_replaced(run_planner, trip_arguments, tmp_path, content):
    (path := tmp_path / "trip.json").write_text(content)
    assert run_planner("route", *trip_arguments, "-o", path).status == 0


@posix_only
def test_dev_stdout_appends_to_redirected_file(trip_arguments, tmp_path):
    (log_path := tmp_path / "log.txt").write_text("earlier\n")
    with log_path.open("a") as log:
        command = [sys.executable, "-m", "planner", "route", *trip_arguments, "-o", "/dev/stdout"]
        subprocess.run(command, stdout=log, check=True)
    assert log_path.read_text().startswith("earlier\nMill → Ford")


@posix_only
def test_convert_writes_geojson_to_stdout(run_planner, map_arguments):
    assert json.loads(run_planner("convert", *map_arguments, "-o", "/dev/stdout").stdout)["features"]


@posix_only
def test_named_pipe_is_written_not_replaced(run_planner, trip_arguments, tmp_path):
    os.mkfifo(pipe_path := tmp_path / "trip.json")
    with ThreadPoolExecutor() as executor:
        content = executor.submit(pipe_path.read_text)
        assert run_planner("route", *trip_arguments, "-o", pipe_path).status == 0
    assert json.loads(content.result())["miles"] == pytest.approx(12)
    assert pipe_path.is_fifo()


@posix_only
def test_closed_pipe_exits_silently(map_arguments):
    read_descriptor, write_descriptor = os.pipe()
    os.close(read_descriptor)
    command = [sys.executable, "-m", "planner", "info", *map_arguments]
    result = subprocess.run(command, stdout=write_descriptor, stderr=subprocess.PIPE)
    os.close(write_descriptor)
    assert (result.returncode, result.stderr) == (141, b"")


def test_output_file_held_by_excel_is_explained(run_planner, tmp_path, monkeypatch):
    (key_path := tmp_path / "key.csv").write_text("hex,terrain\n0101,plains\n0102,plains\n")
    arguments = (
        "route",
        key_path,
        "--scale=6",
        "--layout=odd-q",
        "--from=0101",
        "--to=0102",
        "-o",
        tmp_path / "trip.csv",
    )
    assert run_planner(*arguments).status == 0
    simulate_excel_lock(monkeypatch)
    result = run_planner(*arguments)
    assert result.status == 2 and "such as Excel, has it open" in result.stderr
