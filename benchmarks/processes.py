"""Whole processes, from the command line to the answer."""

import json
import math
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.timing import PLANNER_COMMAND, SEED, format_target, measure_process, print_table
from planner.io.campaign_file import save_campaign
from planner.model.campaign import Campaign
from tests.support.random_maps import add_random_features, generate_hex_map, sample_land_points


def print_report(samples_directory):
    with TemporaryDirectory() as directory:
        print_table(
            "Whole processes",
            ["Work", "Seconds", "Peak MB", "Target"],
            _measure_rows(Path(directory), samples_directory),
        )


def _write_hex_key(game_map, path):
    """Write a hex key with only hex and terrain columns."""
    biomes = [terrain.biome for terrain in game_map.terrain_layer.terrains]
    rows = (
        f"{game_map.grid.format_label(cell)},{biomes[tile]}\n"
        for cell, tile in enumerate(game_map.terrain_layer.tiles.ravel().tolist())
    )
    path.write_text("hex,terrain\n" + "".join(rows))
    return path


def _measure_rows(directory, samples_directory):
    game_map = generate_hex_map(500_000, seed=SEED)
    key_path = _write_hex_key(game_map, directory / "key.csv")
    start, end = map(game_map.format_coordinates, sample_land_points(game_map, 2, seed=SEED))
    peer = measure_process(
        sys.executable, Path(__file__).with_name("plain_networkx.py"), key_path, start, end, repeat_count=3
    )
    result = _measure_route(key_path, start, end, "--scale", 6, "--layout", "odd-q", repeat_count=3)
    assert math.isclose(json.loads(result.output)["travel_hours"], float(peer.output)), "the script disagrees"
    yield "500,000 hexes, CSV to path: plain networkx script", peer.seconds, peer.megabytes, ""
    speedup = format_target(f"2×: {peer.seconds / result.seconds:.1f}×", peer.seconds >= 2 * result.seconds)
    yield "500,000 hexes, CSV to itinerary: `planner route`", result.seconds, result.megabytes, speedup

    game_map = add_random_features(generate_hex_map(1_000_000, seed=SEED), seed=SEED)
    save_campaign(Campaign(game_map), directory / "million.overland")
    result = _measure_route(directory / "million.overland", "Place 0", "Place 1")
    yield "1,000,000 hexes, campaign file to itinerary", *result[:2], format_target("1 GB", result.megabytes < 1000)

    if samples_directory:
        result = _measure_route(samples_directory / "azgaar/koberzar.map", "Timber", "Haulsmelmadi", repeat_count=3)
        yield "Koberzar, Azgaar save to itinerary", *result[:2], format_target("3 s", result.seconds <= 3)


def _measure_route(path, start, end, *options, repeat_count=1):
    return measure_process(
        *PLANNER_COMMAND,
        "route",
        path,
        "--from",
        start,
        "--to",
        end,
        "--format",
        "json",
        *options,
        repeat_count=repeat_count,
    )
