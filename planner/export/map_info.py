"""Summarizes a map's contents and import warnings, for `planner info`."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from planner.io.importers.building import TerrainWord, count_cells
from planner.io.importers.vocabulary import get_terrain_class, is_water
from planner.io.opening import ImportOptions, load_map
from planner.io.text import strip_unprintable
from planner.model.map import Map
from planner.model.terrain import BIOMES, Terrain
from planner.model.terrain_layers import HexTerrainLayer

_MAX_WORD_COLUMN_WIDTH = 40


def describe_map(paths: Sequence[Path], options: ImportOptions) -> dict[str, Any]:
    """Return the JSON output of `planner info`."""
    loaded = load_map(paths, options)
    campaign = loaded.campaign
    world = loaded.campaign.map
    result = loaded.import_result
    words = result.words if result else _count_terrains(world)
    line_counts = result.parsed.line_counts if result else Counter(line.kind for line in world.lines)
    biome_counts: Counter[str] = Counter()
    for word in words:
        if word.terrain_class in BIOMES:
            biome_counts[word.terrain_class] += word.count
    info = {
        "name": world.name,
        "format": result.parsed.format if result else "campaign",
        "scale": world.scale,
        "planet_radius": world.planet_radius,
        "layout": world.grid.layout if world.grid else None,
        "cells": count_cells(words),
        "water_cells": sum(word.count for word in words if is_water(word.terrain_class)),
        "biomes": dict(biome_counts.most_common()),
        "unknown_terrain": {word.text: word.count for word in words if word.terrain_class is None},
        "terrain_words": [{"word": word.text, "count": word.count, "read_as": word.terrain_class} for word in words],
        "places": [
            {"name": place.name, "kind": place.kind}
            | ({"hex": world.format_coordinates(place.point)} if world.grid else {"point": list(place.point)})
            | {"port": place.port, "secret": place.secret, "discovered": place.discovered}
            for place in world.places
        ],
        "roads": line_counts["road"] + line_counts["trail"],
        "rivers": line_counts["river"],
        "lines": dict(line_counts.most_common()),
        "realms": [realm.name for realm in world.realms],
        "remarks": loaded.warnings,
    }
    if result:
        return info
    return info | {
        "parties": [party.name for party in campaign.parties],
        "trips": sum(len(trip.waypoints) > 1 for trip in campaign.trips),
    }


def format_map_info(info: dict[str, Any]) -> str:
    """Format the result of `describe_map` for a terminal."""
    cell_name, unit = ("hexes", "hex") if info["layout"] else ("polygons", "unit")
    kind_counts = Counter(place["kind"] for place in info["places"])
    level_counts = Counter(
        "GM only" if place["secret"] else "known" if place["discovered"] else "undiscovered" for place in info["places"]
    )
    width = min(_MAX_WORD_COLUMN_WIDTH, max((len(word["word"]) for word in info["terrain_words"]), default=0))
    lines = [
        f"{info['name']} ({info['format']})",
        f"{info['cells']:,} {cell_name}, {info['water_cells']:,} of them water",
        f"Scale: {info['scale']:g} miles per {unit}" + (f"; layout {info['layout']}" if info["layout"] else ""),
        f"Places: {_format_counts(kind_counts.most_common())}"
        + (f" ({_format_counts(level_counts.most_common())})" if level_counts else ""),
        f"Lines: {_format_counts(info['lines'].items())}",
        *([f"Realms: {', '.join(info['realms'])}"] if info["realms"] else []),
        "",
        "Terrain",
        *(
            f"  {word['word']:<{width}} {word['count']:>7,}  {word['read_as'] or 'NOT RECOGNISED'}"
            for word in info["terrain_words"]
        ),
    ]
    if info["unknown_terrain"]:
        lines += ["Give each word that is not recognised a meaning, with --terrain WORD=BIOME."]
    if info["remarks"]:
        lines += ["", "Left out or assumed", *(f"  {warning}" for warning in info["remarks"])]
    return "\n".join(map(strip_unprintable, lines))


def _format_counts(counts: Iterable[tuple[str, int]]) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in counts) or "none"


def _count_terrains(world: Map) -> list[TerrainWord]:
    layer = world.terrain_layer
    counts: Counter[Terrain] = Counter()
    if isinstance(layer, HexTerrainLayer):
        for tile, count in enumerate(np.bincount(layer.tiles[layer.tiles >= 0]).tolist()):
            counts[layer.terrains[tile]] += count
    else:
        counts.update(region.terrain for region in layer.regions if region.terrain)
    return [
        TerrainWord(terrain.label, count, get_terrain_class(terrain))
        for terrain, count in counts.most_common()
        if count
    ]
