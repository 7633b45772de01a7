"""Reads Azgaar's .map save: one record per line, except for a multi-line SVG drawing."""

import base64
import binascii
import re
from enum import IntEnum
from typing import Annotated, Any
from urllib.parse import unquote

from annotated_types import Ge, Le
from pydantic import AliasPath, Field

from planner.io.importers.azgaar.conversion import convert_world
from planner.io.importers.azgaar.mesh import Grid, compute_cell_shapes, compute_cell_sites
from planner.io.importers.azgaar.schema import (
    Biome,
    Entities,
    Entries,
    Length,
    Record,
    Settings,
    WaterBody,
    get_lake_types,
)
from planner.io.importers.azgaar.terms import SEA_LEVEL
from planner.io.importers.azgaar.world import World
from planner.io.importers.input_file import (
    DamagedFileError,
    InputFile,
    Position,
    clean_text,
    parse_json,
    validate_structure,
)
from planner.io.importers.parsed_map import ParsedMap
from planner.progress import report_progress

MAX_GRID_POINTS = 500_000  # Azgaar offers up to 100,000

# Coast distances for points whose distance the save leaves at 0
_INLAND_DISTANCE, _DEEP_WATER_DISTANCE = 2, -9
_LEGACY_SETTING_INDEXES = frozendict(distanceUnit=0, distanceScale=1, populationRate=12, urbanization=13, mapName=20)

type _Number = Annotated[float, Ge(-1e15), Le(1e15)]


class _RecordIndex(IntEnum):
    PARAMETERS = 0
    SETTINGS = 1
    BIOMES = 3
    NOTES = 4
    SVG = 5
    GRID = 6
    GRID_HEIGHTS = 7
    GRID_WATER_BODIES = 9
    GRID_COAST_DISTANCES = 10
    WATER_BODIES = 12
    STATES = 14
    BURGS = 15
    CELL_BIOMES = 16
    CELL_FLUX = 20
    CELL_RIVERS = 22
    CELL_STATES = 25
    RIVERS = 32
    MARKERS = 35
    ROUTES = 37
    MANUAL_EDITS = 51
    JOURNEYS = 52


class _ManualEdits(Record):
    moved_vertices: dict[str, tuple[Position, Position]] = Field(
        {}, validation_alias=AliasPath("pack", "vertices", "p")
    )


class _WaterBodies(Record):
    features: Entries[WaterBody] = Field([])


def read_save(file: InputFile) -> ParsedMap:
    records = _split_records(file.content)

    def has_record(index: _RecordIndex) -> bool:
        return index < len(records) and bool(records[index].strip())

    def get_json(index: _RecordIndex) -> Any:
        return parse_json(records[index]) if has_record(index) else None

    def get_integers(index: _RecordIndex) -> list[int]:
        texts = [text.strip() or "0" for text in records[index].split(",")]
        return list(map(int, validate_structure(list[_Number], texts, f"record {index}")))

    grid = validate_structure(Grid, get_json(_RecordIndex.GRID), "grid")
    if len(grid.points) + len(grid.boundary) > MAX_GRID_POINTS:
        raise file.create_limit_error(MAX_GRID_POINTS, "points")
    report_progress(0.2)
    heights, coast_distances = get_integers(_RecordIndex.GRID_HEIGHTS), get_integers(_RecordIndex.GRID_COAST_DISTANCES)
    grid_lake_types, body_ids = get_lake_types(grid.water_bodies), get_integers(_RecordIndex.GRID_WATER_BODIES)
    is_lake = [body_id in grid_lake_types for body_id in body_ids]
    if not len(grid.points) == len(heights) == len(coast_distances) == len(is_lake):
        raise DamagedFileError("its lists of grid values differ in length")
    coast_distances = [
        distance or (_INLAND_DISTANCE if height >= SEA_LEVEL else _DEEP_WATER_DISTANCE)
        for distance, height in zip(coast_distances, heights, strict=True)
    ]
    sites, grid_indexes = compute_cell_sites(grid, coast_distances, is_lake)
    biomes = get_integers(_RecordIndex.CELL_BIOMES)
    if len(sites) != len(biomes):
        raise file.create_error(
            "holds cells that do not fit its grid. Load it in Azgaar's generator and export it as full JSON."
        )
    report_progress(0.6)
    edits = validate_structure(_ManualEdits, get_json(_RecordIndex.MANUAL_EDITS) or {}, "manual edits")
    size = validate_structure(tuple[Length, Length], records[_RecordIndex.PARAMETERS].split("|")[4:6], "map size")
    entities = {
        "burgs": get_json(_RecordIndex.BURGS),
        "rivers": get_json(_RecordIndex.RIVERS),
        "routes": get_json(_RecordIndex.ROUTES) or _extract_svg_routes(records[_RecordIndex.SVG]),
        "markers": get_json(_RecordIndex.MARKERS) or _extract_svg_markers(records[_RecordIndex.SVG]),
        "notes": get_json(_RecordIndex.NOTES),
        "states": get_json(_RecordIndex.STATES),
        "journeys": get_json(_RecordIndex.JOURNEYS),
    }
    water_bodies = validate_structure(_WaterBodies, {"features": get_json(_RecordIndex.WATER_BODIES)}, "").features
    world = World(
        settings=_parse_settings(records[_RecordIndex.SETTINGS]),
        size=size,
        biome_names=_parse_biome_names(records[_RecordIndex.BIOMES]),
        entities=validate_structure(Entities, entities, ""),
        sites=sites,
        shapes=compute_cell_shapes(sites, size, dict(edits.moved_vertices.values())),
        heights=[heights[index] for index in grid_indexes],
        lake_types=_assign_lake_types([body_ids[index] for index in grid_indexes], grid_lake_types, water_bodies),
        biomes=biomes,
        river_ids=get_integers(_RecordIndex.CELL_RIVERS),
        flux=get_integers(_RecordIndex.CELL_FLUX),
        state_ids=get_integers(_RecordIndex.CELL_STATES) if has_record(_RecordIndex.CELL_STATES) else [0] * len(sites),
    )
    report_progress(0.8)
    return convert_world(world)


def _assign_lake_types(
    body_ids: list[int], grid_lake_types: dict[int, str], water_bodies: list[WaterBody]
) -> list[str | None]:
    """Return each cell's lake subtype, given the ID of its body in the grid.

    Subtypes are stored with `water_bodies`, whose IDs differ from the grid's, so each is matched by its first cell.
    """
    lake_types = dict(grid_lake_types)
    for body in water_bodies:
        if body.type == "lake" and 0 <= body.first_cell < len(body_ids) and body_ids[body.first_cell] in lake_types:
            lake_types[body_ids[body.first_cell]] = body.subtype
    return list(map(lake_types.get, body_ids))


def _split_records(content: bytes) -> list[str]:
    # A browser always writes UTF-8. The oldest saves wrap it in percent-encoding and base64.
    text = content.decode("utf-8-sig", "replace")
    if "|" not in text[:20]:
        try:
            text = unquote(base64.b64decode(content))
        except binascii.Error:
            raise DamagedFileError from None
    svg_start, grid_start = re.search(r"\n *<(?:svg|\?xml)", text), re.search(r'\n\{"spacing"', text)
    if not svg_start or not grid_start:
        raise DamagedFileError
    # Git often strips the CRs that separate the records, so any line ending is accepted.
    before, after = (re.split(r"\r*\n", part) for part in (text[: svg_start.start()], text[grid_start.start() + 1 :]))
    records = [*before, text[svg_start.start() : grid_start.start()], *after]
    if len(before) != _RecordIndex.SVG or len(records) <= _get_last_required_index(before[0].split("|")[0]):
        raise DamagedFileError
    return records


def _parse_version(text: str) -> tuple[int, ...]:
    """Return the major and minor version. A version in two parts is a decimal: 1.7 is 1.70, and 1.651 is 1.65.1."""
    parts = re.findall(r"\d{1,9}", text)
    if len(parts) == 2:
        parts[1] = parts[1].ljust(2, "0")[:2]
    return tuple(map(int, parts[:2]))


def _get_last_required_index(version_text: str) -> int:
    version = _parse_version(version_text)
    if version >= (1, 99):
        return _RecordIndex.ROUTES
    return _RecordIndex.RIVERS if version >= (1, 22) else _RecordIndex.CELL_RIVERS + 1


def _parse_settings(record: str) -> Settings:
    if record.startswith("{"):
        return validate_structure(Settings, parse_json(record), "settings")
    values = record.split("|")
    data = {key: values[index].strip() for key, index in _LEGACY_SETTING_INDEXES.items() if index < len(values)}
    return validate_structure(Settings, data, "settings")


def _parse_biome_names(record: str) -> list[str]:
    if record.startswith("["):
        return [biome.name for biome in validate_structure(list[Biome], parse_json(record), "biomes")]
    if record.count("|") < 2:
        raise DamagedFileError("its biomes have no names")
    return list(map(clean_text, record.split("|")[2].split(",")))


def _extract_svg_routes(svg: str) -> list[dict[str, Any]]:
    """Before version 1.99, routes are only in the SVG. Each command of a path ends on one of the route's points."""
    routes, group, depth = [], "", 0
    start = svg.find('<g id="routes"')
    for tag in re.finditer(r"<(/?g|path)\b([^<>]*)>", svg[start:] if start >= 0 else ""):
        attributes = dict(re.findall(r'\s([\w-]+)="([^"]*)"', tag[2]))
        if tag[1] == "path":
            commands = re.findall(r"[MLC]([^MLCZ]+)", attributes.get("d", ""))
            points = [re.findall(r"-?[\d.]+(?:e-?\d+)?", command)[-2:] for command in commands]
            routes.append({"group": group, "points": points})
        elif not tag[2].endswith("/"):
            depth += 1 if tag[1] == "g" else -1
            group = attributes.get("id", group)
        if depth == 0:
            break
    return routes


def _extract_svg_markers(svg: str) -> list[dict[str, Any]]:
    tags = [dict(re.findall(r'([\w-]+)="([^"]*)"', tag)) for tag in re.findall(r'<use (id="marker[^<>]*)>', svg)]
    return [
        {
            "id": tag.get("id"),
            "type": tag.get("data-id", "").removeprefix("#marker_"),
            "x": tag["data-x"],
            "y": tag.get("data-y"),
        }
        for tag in tags
        if "data-x" in tag
    ]
