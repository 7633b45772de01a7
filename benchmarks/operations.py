"""File operations and long trips, at a typical size and at ten times that size.

If BASELINE_CHECKOUT names a checkout of release 1.0.0, the largest are also run as commands of both releases.
"""

import json
from dataclasses import replace
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import (
    BASELINE_CHECKOUT,
    PLANNER_COMMAND,
    format_target,
    measure_ms,
    measure_process,
    print_table,
)
from planner.editing.hexes import paint_hexes
from planner.export.formats import FORMATS
from planner.export.formatter import ItineraryFormatter
from planner.export.map_geojson import format_geojson
from planner.export.options import ExportOptions
from planner.export.players import redact_itinerary
from planner.io.campaign_file import load_campaign, save_campaign
from planner.io.opening import ImportOptions, open_campaign
from planner.model.campaign import Campaign
from planner.model.party import DEFAULT_PARTY, Party
from planner.model.terrain import Terrain
from planner.render.paper.documents import encode_document
from planner.ui.document import Document
from tests.support.map_files import add_proportional_features, build_map_files
from tests.support.maps import PLANNER, build_box_map, build_trip, plan_trip
from tests.support.random_maps import generate_hex_map, generate_polygon_map


def print_report(samples_directory):
    with TemporaryDirectory() as directory:
        for title, sizes, list_operations in (
            ("Files", {"10,000 cells": 10_000, "100,000": 100_000}, partial(_list_file_operations, Path(directory))),
            ("Long trips", {"36 days": 36, "365 days": 365}, _list_long_trip_operations),
        ):
            small_size, *other_sizes = sizes.values()
            list(list_operations(small_size // 10))  # warm-up, so that imports are not timed
            print_table(
                f"{title} (ms)",
                ["Work", *sizes],
                _measure_columns([list_operations(size) for size in (small_size, *other_sizes)]),
            )
        if BASELINE_CHECKOUT:
            headings = ["Command", "1.0.0, CPU s", "Now, CPU s", "1.0.0, peak MB", "Now, peak MB", "Speed-up"]
            print_table("Files beside release 1.0.0", headings, _compare_commands(Path(directory)))


def _compare_commands(directory):
    """Run whole processes on the files that the last column of the Files table left in `directory`."""
    geojson_path, long_trip_path = directory / "map.geojson", directory / "long.geojson"
    _write_plain_geojson(geojson_path, geojson_path.read_text("utf-8"))
    _write_plain_geojson(long_trip_path, format_geojson(_build_long_trip_map(365)))
    # Each release writes files of its own, whose names have its name in place of {}.
    campaign_path, pdf_path = directory / "{}.overland", directory / "{}.pdf"
    for title, target_speedup, *arguments in (
        ("Import 100,000 Azgaar cells", 2, "info", directory / "azgaar.map"),
        ("Import 100,000 GeoJSON cells", 2, "info", geojson_path, "--scale=1"),
        ("Import and save them", None, "convert", geojson_path, "--scale=1", "-o", campaign_path),
        ("Open them", 2, "info", campaign_path),
        ("Plan 365 days, to a PDF", 3, "route", long_trip_path, "--scale=1", "--from=A", "--to=B", "-o", pdf_path),
    ):
        # `python -m` imports the package in the working directory.
        old, new = (
            measure_process(*PLANNER_COMMAND, *(str(text).format(name) for text in arguments), directory=checkout)
            for name, checkout in (("old", BASELINE_CHECKOUT), ("new", Path(__file__).parents[1]))
        )
        speedup = old.cpu_seconds / new.cpu_seconds
        verdict = f"{speedup:.1f}×"
        if target_speedup:
            verdict = format_target(f"{target_speedup}×: {verdict}", speedup >= target_speedup)
        yield title, old.cpu_seconds, new.cpu_seconds, old.megabytes, new.megabytes, verdict


def _write_plain_geojson(path, text):
    """Drop our own header, whose newer fields release 1.0.0 rejects."""
    path.write_text(json.dumps({"type": "FeatureCollection", "features": json.loads(text)["features"]}))


def _measure_columns(columns):
    for cells in zip(
        *[[(name, measure_ms(function)[0]) for name, function in column] for column in columns], strict=True
    ):
        yield cells[0][0], *(milliseconds for _, milliseconds in cells)


def _list_file_operations(directory, cells):
    for name, content in build_map_files(cells).items():
        (path := directory / name).write_bytes(content)
        yield f"Import {name}", partial(open_campaign, [path], ImportOptions(6, "odd-q"))
    path = directory / "saved.overland"
    for kind, game_map in {"polygons": generate_polygon_map(cells), "hexes": generate_hex_map(cells)}.items():
        campaign = Campaign(add_proportional_features(game_map, cells))
        yield f"Save or autosave {kind}", partial(save_campaign, campaign, path)
        yield f"Open {kind}", partial(load_campaign, path)
    ui_document = Document(campaign)
    ui_document.edit_map("Paint", paint_hexes(campaign.map, range(50), Terrain("desert")))
    yield "Undo a stroke", ui_document.undo_stack.undo


def _build_long_trip_map(days):
    miles = days * 16
    return build_box_map((".", 0, 0, miles + 2, miles / 2), A=(1, miles / 4), B=(miles + 1, miles / 4))


def _list_long_trip_operations(days):
    game_map = _build_long_trip_map(days)
    campaign = Campaign(game_map, trips=(trip := build_trip(game_map, "A", "B"),))
    yield "Plan it", lambda: plan_trip(campaign, trip)
    yield "Plan it at the best pace", lambda: plan_trip(campaign, replace(trip, pace="best"))
    army = Party("Host", tuple(replace(DEFAULT_PARTY.members[0], name=f"Soldier {index}") for index in range(100)))
    yield (
        "Plan it for 100, hurrying",
        lambda: plan_trip(replace(campaign, parties=(army,)), replace(trip, pace="hurried")),
    )
    itinerary = plan_trip(campaign, trip).itinerary
    yield "Players' copy", lambda: redact_itinerary(PLANNER, campaign, itinerary)
    for export_format in FORMATS.values():
        yield (
            f"Export: {export_format.title}",
            partial(encode_document, export_format, ItineraryFormatter(campaign, itinerary), ExportOptions()),
        )
